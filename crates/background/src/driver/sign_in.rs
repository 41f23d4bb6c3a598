//! The browser's own prompt for a password. Firefox does not always send `onAuthRequired`, so there a challenge that
//! nothing follows is taken for an open prompt. With a known password the request would be sent again at once.

use std::{cell::RefCell, collections::HashSet, rc::Rc};

use gloo::timers::future::TimeoutFuture;
use protocol::TabId;
use runtime::ports::TabEvent;
use serde_json::{Value, json};

use super::replies::Headers;
use crate::{debugger, listener::Listener};

const SILENCE_MS: u32 = 600;
const PROMPTING_SCHEMES: [&str; 3] = ["basic", "digest", "ntlm"];

pub fn listen(tab: TabId, report: &Rc<dyn Fn(TabEvent)>) -> Vec<Listener> {
    let types = ["main_frame", "sub_frame", "xmlhttprequest"];
    let filter = [json!({"urls": ["http://*/*", "https://*/*"], "tabId": tab, "types": types})];
    let report = report.clone();
    if debugger::is_available() {
        return vec![Listener::of_details("webRequest.onAuthRequired", &filter, move |details| report(asked(details)))];
    }
    let challenged = Rc::<RefCell<HashSet<String>>>::default();
    let mut listeners = Vec::new();
    for event in ["webRequest.onSendHeaders", "webRequest.onResponseStarted", "webRequest.onErrorOccurred"] {
        let challenged = challenged.clone();
        listeners.push(Listener::of_details(event, &filter, move |details| {
            challenged.borrow_mut().remove(&request(details));
        }));
    }
    let options = [filter[0].clone(), json!(["responseHeaders"])];
    listeners.push(Listener::of_details("webRequest.onHeadersReceived", &options, move |details| {
        let challenge = Headers(&details["responseHeaders"]).get("www-authenticate").to_ascii_lowercase();
        if details["statusCode"] != 401 || !PROMPTING_SCHEMES.iter().any(|scheme| challenge.contains(scheme)) {
            return;
        }
        challenged.borrow_mut().insert(request(details));
        let (challenged, report, details) = (challenged.clone(), report.clone(), details.clone());
        wasm_bindgen_futures::spawn_local(async move {
            TimeoutFuture::new(SILENCE_MS).await;
            if challenged.borrow_mut().remove(&request(&details)) {
                report(asked(&details));
            }
        });
    }));
    listeners
}

fn request(details: &Value) -> String {
    details["requestId"].as_str().unwrap_or_default().into()
}

fn asked(details: &Value) -> TabEvent {
    let url = details["url"].as_str().and_then(|url| url::Url::parse(url).ok());
    let host = url.as_ref().and_then(url::Url::host_str).unwrap_or_default().into();
    TabEvent::SignInAsked { request: request(details), host, for_page: details["type"] == "main_frame" }
}
