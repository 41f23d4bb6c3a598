//! What the bridge needs of the browser: WebSockets, tab groups and the launch file.

use std::rc::Rc;

use async_trait::async_trait;
use futures::{
    StreamExt,
    channel::mpsc::{UnboundedReceiver, unbounded},
    lock::Mutex,
};
use gloo::events::EventListener;
use protocol::{
    Result, TabId,
    bridge::{LAUNCH_FILE, Launch},
    error,
};
use runtime::{
    Env,
    ports::{Http, HttpRequest, RawPorts, Socket, Sockets, TabGroups},
};
use serde_json::json;
use wasm_bindgen::JsCast;
use web_sys::{CloseEvent, MessageEvent, WebSocket};

use crate::{api, focus::UsersFocus};

/// What a socket reports when it has closed with no code.
const ABNORMAL_CLOSE: u16 = 1006;

pub fn install(env: &Rc<Env>, raw: &RawPorts) {
    raw.sockets.provide(Rc::new(Browser));
    env.ports.focus.provide(Rc::new(UsersFocus(Rc::downgrade(env))));
    if api::has("tabGroups") {
        env.ports.tab_groups.provide(Rc::new(Browser));
    }
}

/// Only a launched browser has one.
pub async fn launch_file(http: Rc<dyn Http>) -> Option<Launch> {
    let mut response = http.send(HttpRequest::new("GET", api::extension_url(LAUNCH_FILE))).await.ok()?;
    serde_json::from_slice(&response.bytes(1 << 20).await.ok()?).ok()
}

struct Browser;

struct BrowserSocket {
    socket: WebSocket,
    incoming: Mutex<UnboundedReceiver<Result<String, u16>>>,
    _listeners: [EventListener; 2],
}

impl Sockets for Browser {
    fn open(&self, url: &str) -> Result<Box<dyn Socket>> {
        let socket = WebSocket::new(url).map_err(api::thrown)?;
        api::invoke(&js_sys::global(), "tabwrightLoader.closeAtRestart", &[socket.clone().into()])?;
        let (messages, incoming) = unbounded();
        let closings = messages.clone();
        let on_message = EventListener::new(&socket, "message", move |event| {
            messages
                .unbounded_send(Ok(event.unchecked_ref::<MessageEvent>().data().as_string().unwrap_or_default()))
                .ok();
        });
        let on_close = EventListener::new(&socket, "close", move |event| {
            closings.unbounded_send(Err(event.unchecked_ref::<CloseEvent>().code())).ok();
            closings.close_channel();
        });
        Ok(Box::new(BrowserSocket { socket, incoming: Mutex::new(incoming), _listeners: [on_message, on_close] }))
    }
}

#[async_trait(?Send)]
impl Socket for BrowserSocket {
    async fn receive(&self) -> Result<String, u16> {
        self.incoming.lock().await.next().await.unwrap_or(Err(ABNORMAL_CLOSE))
    }

    fn send(&self, text: &str) {
        self.socket.send_with_str(text).ok();
    }

    fn close(&self, code: u16) {
        self.socket.close_with_code(code).ok();
    }
}

impl Drop for BrowserSocket {
    fn drop(&mut self) {
        self.socket.close().ok();
    }
}

#[async_trait(?Send)]
impl TabGroups for Browser {
    async fn gather(&self, tabs: &[TabId], group: Option<i64>, title: &str) -> Result<i64> {
        if let Some(group) = group
            && api::call("tabGroups.get", &[json!(group)]).await.is_ok()
        {
            return api::call("tabs.group", &[json!({"tabIds": tabs, "groupId": group})]).await.map(|_| group);
        }
        // Without a window, the group would be made in whichever one the user is working in.
        let window = &api::call("tabs.get", &[json!(tabs.first())]).await?["windowId"];
        let group =
            api::call("tabs.group", &[json!({"tabIds": tabs, "createProperties": {"windowId": window}})]).await?;
        api::call("tabGroups.update", &[group.clone(), json!({"title": title})]).await?;
        group.as_i64().ok_or_else(|| error!(Internal, "The browser gave the tab group no id."))
    }
}
