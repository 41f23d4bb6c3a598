//! Pausing a page's requests before they leave: by the debugger's `Fetch` domain in Chrome, and by a blocking
//! `webRequest` listener in Firefox.

use std::{
    cell::RefCell,
    collections::{BTreeSet, HashMap},
    rc::Rc,
};

use async_trait::async_trait;
use base64::prelude::*;
use js_sys::{Array, Uint8Array};
use policy::commit::request::{Request, meant_method};
use protocol::{Browser, Result, TabId, page::act::DIALOG_PATH};
use runtime::{
    Env,
    ports::{Holds, Passage, RawPorts, Sieve, Watching},
};
use serde_json::{Value, json};
use wasm_bindgen::{JsCast, JsValue};

use crate::{
    api,
    debugger::{self, Subscription},
    interception::{self, Pause, unawaited},
    listener::Listener,
};

/// A longer piece of a body is a file.
const MAX_PIECE_BYTES: u32 = 1 << 20;

pub fn install(env: &Env, raw: &RawPorts) {
    if debugger::is_available() {
        raw.holds.provide(Rc::new(ByDebugger));
    } else if env.build.browser == Browser::Firefox && api::has("webRequest") {
        raw.holds.provide(Rc::new(ByListener));
    }
}

fn text(details: &Value, key: &str) -> String {
    details[key].as_str().unwrap_or_default().into()
}

struct ByDebugger;

/// Chrome pauses a request once, however many calls watch its tab.
struct Watched {
    sieves: Vec<Rc<Watcher>>,
    _events: Subscription,
}

struct Watcher {
    sieve: Sieve,
    /// The ids of the requests that it holds.
    held: RefCell<BTreeSet<String>>,
}

thread_local!(static TABS: RefCell<HashMap<TabId, Watched>> = RefCell::default());

#[async_trait(?Send)]
impl Holds for ByDebugger {
    async fn watch(&self, tab: TabId, sieve: Sieve) -> Result<Watching> {
        let watcher = Rc::new(Watcher { sieve, held: RefCell::default() });
        let new = || Watched {
            sieves: Vec::new(),
            _events: debugger::subscribe(tab, move |method, params| hear(tab, method, params)),
        };
        let is_first = TABS.with_borrow(|tabs| !tabs.contains_key(&tab));
        TABS.with_borrow_mut(|tabs| tabs.entry(tab).or_insert_with(new).sieves.push(watcher.clone()));
        let watch = Watch { tab, watcher };
        if is_first {
            debugger::attach(tab).await?;
            interception::set(tab, Pause::Requests, true).await?;
        }
        Ok(Box::new(watch))
    }
}

struct Watch {
    tab: TabId,
    watcher: Rc<Watcher>,
}

impl Drop for Watch {
    fn drop(&mut self) {
        let tab = self.tab;
        // Chrome sends whatever is paused when the interception ends, so these must fail first.
        for id in self.watcher.held.take() {
            answer(tab, &id, false);
        }
        let unwatched = TABS.with_borrow_mut(|tabs| {
            let sieves = &mut tabs.get_mut(&tab)?.sieves;
            sieves.retain(|other| !Rc::ptr_eq(other, &self.watcher));
            if sieves.is_empty() { tabs.remove(&tab) } else { None }
        });
        if unwatched.is_some() {
            unawaited(interception::set(tab, Pause::Requests, false));
        }
    }
}

fn hear(tab: TabId, method: &str, paused: &Value) {
    if method != "Fetch.requestPaused" || interception::is_response(paused) {
        return;
    }
    let (id, request) = (text(paused, "requestId"), paused_request(paused));
    let watchers = TABS.with_borrow(|tabs| tabs.get(&tab).map(|watched| watched.sieves.clone()));
    for watcher in watchers.into_iter().flatten() {
        if let Passage::Held(release) = (watcher.sieve)(request.clone()) {
            watcher.held.borrow_mut().insert(id.clone());
            return wasm_bindgen_futures::spawn_local(async move {
                let released = release.await.is_ok();
                if watcher.held.borrow_mut().remove(&id) {
                    answer(tab, &id, released);
                }
            });
        }
    }
    answer(tab, &id, true);
}

fn answer(tab: TabId, id: &str, leaves: bool) {
    unawaited(match leaves {
        true => debugger::start(tab, "Fetch.continueRequest", json!({"requestId": id})),
        // Any other reason would put an error page in the place of a form.
        false => debugger::start(tab, "Fetch.failRequest", json!({"requestId": id, "errorReason": "Aborted"})),
    });
}

fn paused_request(paused: &Value) -> Request {
    let request = &paused["request"];
    let pieces =
        request["postDataEntries"].as_array().into_iter().flatten().filter_map(|entry| entry["bytes"].as_str());
    let pieces = pieces.filter(|piece| piece.len() <= MAX_PIECE_BYTES as usize);
    let bytes: Vec<u8> = pieces.flat_map(|piece| BASE64_STANDARD.decode(piece).unwrap_or_default()).collect();
    let headers = request["headers"].as_object().into_iter().flatten();
    let headers = headers.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)));
    Request {
        method: meant_method(&text(request, "method"), headers),
        url: text(request, "url"),
        body: String::from_utf8_lossy(&bytes).into(),
        navigates: paused["resourceType"] == "Document",
    }
}

struct ByListener;

#[async_trait(?Send)]
impl Holds for ByListener {
    async fn watch(&self, tab: TabId, sieve: Sieve) -> Result<Watching> {
        let types = ["main_frame", "sub_frame", "xmlhttprequest", "beacon", "ping"];
        let filter = json!({"urls": ["http://*/*", "https://*/*"], "tabId": tab, "types": types});
        let (options, by_header) = ([filter.clone(), json!(["blocking", "requestBody"])], sieve.clone());
        let bodies = Listener::new("webRequest.onBeforeRequest", &options, move |[details, ..]| {
            let request = blocked_request(&details);
            if request.url.contains(DIALOG_PATH) && request.method == "GET" {
                return JsValue::UNDEFINED;
            }
            verdict(sieve(request))
        });
        // Firefox tells of the headers only after the body, and one of them may turn the request into a deletion.
        let options = [filter, json!(["blocking", "requestHeaders"])];
        let headers = Listener::new("webRequest.onBeforeSendHeaders", &options, move |[details, ..]| {
            let (known, mut request) = (api::to_json(&details), blocked_request(&details));
            let headers = known["requestHeaders"].as_array().into_iter().flatten();
            let headers = headers.filter_map(|header| header["name"].as_str().zip(header["value"].as_str()));
            let method = meant_method(&request.method, headers);
            if method == std::mem::replace(&mut request.method, method.clone()) {
                return JsValue::UNDEFINED;
            }
            verdict(by_header(request))
        });
        Ok(Box::new([bodies, headers]))
    }
}

fn verdict(passage: Passage) -> JsValue {
    let Passage::Held(release) = passage else { return JsValue::UNDEFINED };
    let verdict = async move { Ok(api::to_js(&json!({"cancel": release.await.is_err()}))) };
    wasm_bindgen_futures::future_to_promise(verdict).into()
}

/// Read member by member, since details that hold the bytes of a body are no JSON.
fn blocked_request(details: &JsValue) -> Request {
    let member = |name| api::get(details, name).as_string().unwrap_or_default();
    let (mut body, sent) = (String::new(), api::get(details, "requestBody"));
    if sent.is_object() {
        let (fields, raw) = (api::to_json(&api::get(&sent, "formData")), api::get(&sent, "raw"));
        let mut form = url::form_urlencoded::Serializer::new(String::new());
        for (name, values) in fields.as_object().into_iter().flatten() {
            form.extend_pairs(
                values.as_array().into_iter().flatten().filter_map(|value| Some((name, value.as_str()?))),
            );
        }
        body = form.finish();
        if raw.is_object() {
            let raw: Array = raw.unchecked_into();
            let pieces = raw.iter().map(|piece| api::get(&piece, "bytes")).filter(JsValue::is_object);
            let pieces = pieces.map(|bytes| Uint8Array::new(&bytes)).filter(|piece| piece.length() <= MAX_PIECE_BYTES);
            body += &String::from_utf8_lossy(&pieces.flat_map(|piece| piece.to_vec()).collect::<Vec<u8>>());
        }
    }
    Request { method: member("method"), url: member("url"), body, navigates: member("type").ends_with("_frame") }
}
