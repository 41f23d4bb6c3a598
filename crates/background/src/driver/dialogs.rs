//! Dialogs in Firefox. The content module turns a dialog into a synchronous request, which is held here until it has
//! an answer. Cancelling the request makes the content module show the real dialog.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use futures::channel::oneshot;
use protocol::{Result, TabId, error, page::act::DIALOG_PATH};
use runtime::ports::{Dialog, TabEvent};
use serde_json::json;
use url::Url;
use wasm_bindgen::JsValue;

use crate::{api, listener::Listener};

struct Held {
    /// Firefox does not say which tab a synchronous request is from.
    key: String,
    report: Rc<dyn Fn(TabEvent)>,
    waiting: Option<oneshot::Sender<String>>,
}

thread_local! {
    static TABS: RefCell<HashMap<TabId, Held>> = RefCell::default();
}

/// Takes a tab's dialogs until it is dropped. One that is still open then goes to the user.
pub struct Interceptor(TabId);

impl Interceptor {
    pub fn new(tab: TabId, report: Rc<dyn Fn(TabEvent)>) -> Self {
        let key = api::invoke(&js_sys::global(), "crypto.randomUUID", &[]).ok().and_then(|key| key.as_string());
        let key = key.expect("an extension's page is a secure context");
        TABS.with_borrow_mut(|tabs| tabs.insert(tab, Held { key, report, waiting: None }));
        Self(tab)
    }
}

impl Drop for Interceptor {
    fn drop(&mut self) {
        TABS.with_borrow_mut(|tabs| tabs.remove(&self.0));
    }
}

/// The listener stays for good, so that no such request ever reaches a server.
pub fn install() {
    let filter = json!({"urls": [format!("*://*{DIALOG_PATH}?*")], "types": ["xmlhttprequest"]});
    std::mem::forget(Listener::new("webRequest.onBeforeRequest", &[filter, json!(["blocking"])], |[details, ..]| {
        let answer = hold(&details);
        let verdict = async move {
            let answer = async { answer?.await.ok() }.await;
            let as_data =
                |answer: String| format!("data:text/plain;charset=utf-8,{}", js_sys::encode_uri_component(&answer));
            Ok(api::to_js(&answer.map_or(json!({"cancel": true}), |answer| json!({"redirectUrl": as_data(answer)}))))
        };
        wasm_bindgen_futures::future_to_promise(verdict).into()
    }));
}

fn hold(details: &JsValue) -> Option<oneshot::Receiver<String>> {
    let url = Url::parse(&api::get(details, "url").as_string()?).ok()?;
    let field = |name: &str| url.query_pairs().find(|(key, _)| key == name).map(|(_, value)| value.into_owned());
    let kind = field("kind").filter(|kind| matches!(kind.as_str(), "alert" | "confirm" | "prompt"))?;
    let dialog = Dialog { kind, message: field("message")?, default: field("default")? };
    let (key, (sender, receiver)) = (field("key")?, oneshot::channel());
    let report = TABS.with_borrow_mut(|tabs| {
        let held = tabs.values_mut().find(|held| held.key == key)?;
        held.waiting = Some(sender);
        Some(held.report.clone())
    })?;
    report(TabEvent::DialogOpened(dialog));
    Some(receiver)
}

pub fn key(tab: TabId) -> Option<String> {
    TABS.with_borrow(|tabs| tabs.get(&tab).map(|held| held.key.clone()))
}

pub fn answer(tab: TabId, accept: bool, text: &str) -> Result<()> {
    let waiting = TABS.with_borrow_mut(|tabs| tabs.get_mut(&tab)?.waiting.take());
    let answer = if accept { format!("accept:{text}") } else { "dismiss".into() };
    waiting
        .and_then(|waiting| waiting.send(answer).ok())
        .ok_or_else(|| error!(NotFound, "The dialog has closed. Look at the page."))
}
