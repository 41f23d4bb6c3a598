//! The extension's own pages as clients: commands in, replies and events out.

use std::{cell::RefCell, rc::Rc};

use futures::StreamExt;
use protocol::wire::{Caller, Outgoing, PANEL_PORT, Request};
use runtime::{Env, Router};
use wasm_bindgen::JsValue;

use crate::api;

pub fn install(env: &Rc<Env>, router: &Rc<Router>) {
    let ports = Rc::<RefCell<Vec<JsValue>>>::default();

    let open = ports.clone();
    api::on("port.onConnect", move |args| match args {
        [port] if is_panel(port) => open.borrow_mut().push(port.clone()),
        [port] => drop(api::invoke(port, "disconnect", &[])),
        _ => {}
    });

    let open = ports.clone();
    api::on("port.onDisconnect", move |args| open.borrow_mut().retain(|port| Some(port) != args.first()));

    let (open, worker, router) = (ports.clone(), env.clone(), router.clone());
    api::on("port.onMessage", move |args| {
        let [port, message] = args else { return };
        if open.borrow().contains(port) {
            worker.spawn(serve(worker.clone(), router.clone(), port.clone(), message.as_string().unwrap_or_default()));
        }
    });

    let mut events = env.events.listen();
    env.spawn(async move {
        while let Some(event) = events.next().await {
            let message = Outgoing::Event(Box::new(event));
            ports.borrow().iter().for_each(|port| post(port, &message));
        }
    });
}

/// A content script can open a port too, and a page's process can speak for its content scripts. The browser fills
/// in the sender, so only the extension's own top-level pages pass.
fn is_panel(port: &JsValue) -> bool {
    let text = |path| api::get(port, path).as_string().unwrap_or_default();
    let top_level = api::get(port, "sender.frameId").as_f64().is_none_or(|frame| frame == 0.0);
    text("name") == PANEL_PORT && text("sender.url").starts_with(&api::extension_url("")) && top_level
}

async fn serve(env: Rc<Env>, router: Rc<Router>, port: JsValue, message: String) {
    match serde_json::from_str::<Request>(&message) {
        Ok(request) => post(&port, &router.handle(&env, Caller::Panel, request).await),
        Err(fault) => env.ports.host.warn(&format!("A panel sent a malformed request: {fault}")),
    }
}

/// A panel that has just closed misses the message, and fetches what it needs when it opens again.
fn post(port: &JsValue, message: &Outgoing) {
    let send = |message: &Outgoing| {
        let text = serde_json::to_string(message).expect("messages are plain data");
        api::invoke(port, "postMessage", &[text.into()])
    };
    // A reply that is too large for the browser must not leave its caller waiting.
    if let (Err(fault), Outgoing::Reply { id, .. }) = (send(message), message) {
        let result =
            Err(protocol::error!(LimitExceeded, "The browser would not pass this to the panel: {}", fault.message));
        send(&Outgoing::Reply { id: *id, result }).ok();
    }
}
