//! Keeps the files that a watched tab receives. Asking for one again may give another answer, or none: it may have
//! been the reply to a form, or have had an address that works once.

use std::{
    cell::RefCell,
    collections::{HashMap, VecDeque},
    rc::Rc,
};

use base64::prelude::*;
use js_sys::Uint8Array;
use protocol::TabId;
use runtime::ports::{Replies, Reply};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;

use crate::interception::{self, Pause};
use crate::{api, debugger, files::set, listener::Listener};

const MAX_FILE_BYTES: usize = 32 << 20;
/// Chrome holds a file back until all of it is here, so one that can be fetched again is kept only if it is small.
const MAX_HELD_BYTES: usize = 4 << 20;
const MAX_KEPT_BYTES: usize = 64 << 20;
const MAX_KEPT: usize = 50;
const DOCUMENTS: [&str; 3] = ["main_frame", "sub_frame", "object"];

#[derive(Clone, PartialEq)]
enum Place {
    Tab { tab: TabId, url: String },
    Download(i64),
}

struct Kept {
    place: Place,
    /// Its bytes can arrive after it has become a download.
    reply: Rc<RefCell<Reply>>,
}

thread_local! {
    /// Newest last.
    static KEPT: RefCell<VecDeque<Kept>> = RefCell::default();
    /// For each tab that has a file kept, the listener that notices when its address is asked for again.
    static GUARDS: RefCell<HashMap<TabId, Listener>> = RefCell::default();
}

pub struct KeptReplies;

impl Replies for KeptReplies {
    fn shown(&self, tab: TabId, url: &str) -> Option<Reply> {
        find(&in_tab(tab, url)).map(|reply| reply.borrow().clone())
    }

    fn saved(&self, download: i64) -> Option<Reply> {
        find(&Place::Download(download)).map(|reply| reply.borrow().clone())
    }

    fn keep_saved(&self, download: i64, reply: Reply) {
        keep(Place::Download(download), reply);
    }
}

pub fn install() {
    api::on("tabs.onRemoved", |args| {
        let Some(closed) = args.first().and_then(JsValue::as_f64).map(|tab| tab as TabId) else { return };
        GUARDS.with_borrow_mut(|guards| guards.remove(&closed));
        KEPT.with_borrow_mut(|all| all.retain(|kept| !matches!(kept.place, Place::Tab { tab, .. } if tab == closed)));
    });
}

fn in_tab(tab: TabId, url: &str) -> Place {
    Place::Tab { tab, url: url.split('#').next().unwrap_or_default().into() }
}

fn text<'a>(details: &'a Value, key: &str) -> &'a str {
    details[key].as_str().unwrap_or_default()
}

fn find(place: &Place) -> Option<Rc<RefCell<Reply>>> {
    KEPT.with_borrow(|all| all.iter().rfind(|kept| kept.place == *place).map(|kept| kept.reply.clone()))
}

fn keep(place: Place, reply: Reply) -> Rc<RefCell<Reply>> {
    let reply = Rc::new(RefCell::new(reply));
    KEPT.with_borrow_mut(|all| {
        all.push_back(Kept { place, reply: reply.clone() });
        all.drain(..all.len().saturating_sub(MAX_KEPT));
    });
    trim();
    reply
}

/// The oldest files lose their bytes. How they came is still known.
fn trim() {
    let mut total = 0;
    KEPT.with_borrow(|all| {
        for kept in all.iter().rev() {
            let bytes = &mut kept.reply.borrow_mut().bytes;
            total += bytes.as_ref().map_or(0, |bytes| bytes.len());
            bytes.take_if(|_| total > MAX_KEPT_BYTES);
        }
    });
}

fn filter(tab: TabId) -> Value {
    json!({"urls": ["http://*/*", "https://*/*"], "tabId": tab, "types": DOCUMENTS})
}

/// Notes a file that has begun to arrive, unless that has been done.
fn begin(tab: TabId, url: &str, method: &str, headers: &Headers) -> Rc<RefCell<Reply>> {
    let forget_earlier = move |request: &Value| {
        let (place, posted) = (in_tab(tab, text(request, "url")), request["method"] != "GET");
        if let Some(earlier) = find(&place) {
            let mime = earlier.borrow().mime.clone();
            KEPT.with_borrow_mut(|all| all.retain(|kept| kept.place != place));
            keep(place, Reply { posted, mime, bytes: None });
        }
    };
    GUARDS.with_borrow_mut(|guards| {
        guards
            .entry(tab)
            .or_insert_with(|| Listener::of_details("webRequest.onBeforeRequest", &[filter(tab)], forget_earlier));
    });
    let place = in_tab(tab, url);
    let reply = find(&place).unwrap_or_else(|| keep(place, Reply::default()));
    reply.borrow_mut().posted = method != "GET";
    reply.borrow_mut().mime = headers.get("content-type").into();
    reply
}

/// A list of names and values, as both `webRequest` and the debugger give it.
pub(super) struct Headers<'a>(pub &'a Value);

impl<'a> Headers<'a> {
    pub fn get(&self, name: &str) -> &'a str {
        let mut all = self.0.as_array().into_iter().flatten();
        all.find(|header| text(header, "name").eq_ignore_ascii_case(name)).map_or("", |header| text(header, "value"))
    }

    /// A page can be read where it stands, and sound, video and endless streams are not waited for.
    fn is_file(&self) -> bool {
        let mime = self.get("content-type").to_ascii_lowercase();
        let is_kept_type = mime.starts_with("application/") && !mime.contains("xml") && !mime.contains("script");
        self.get("content-disposition").to_ascii_lowercase().starts_with("attachment")
            || is_kept_type
            || ["text/csv", "application/vnd.openxml"].iter().any(|kept| mime.starts_with(kept))
    }

    fn length(&self) -> Option<usize> {
        self.get("content-length").parse().ok()
    }
}

/// Keeps the tab's files until the result is dropped.
pub fn watch(tab: TabId) -> Box<dyn std::any::Any> {
    let can_copy = api::has("webRequest.filterResponseData");
    let extra = if can_copy { json!(["responseHeaders", "blocking"]) } else { json!(["responseHeaders"]) };
    let responses = Listener::of_details("webRequest.onHeadersReceived", &[filter(tab), extra], move |details| {
        let headers = Headers(&details["responseHeaders"]);
        if is_success(&details["statusCode"]) && headers.is_file() {
            let reply = begin(tab, text(details, "url"), text(details, "method"), &headers);
            if can_copy && headers.length().is_none_or(|length| length <= MAX_FILE_BYTES) {
                copy_as_it_passes(text(details, "requestId"), reply);
            }
        }
    });
    let downloads = Listener::of_details("downloads.onCreated", &[], move |item| {
        let place = in_tab(tab, item["finalUrl"].as_str().unwrap_or(text(item, "url")));
        if let Some(id) = item["id"].as_i64().filter(|_| item["byExtensionId"].is_null()) {
            KEPT.with_borrow_mut(|all| {
                if let Some(kept) = all.iter_mut().rfind(|kept| kept.place == place) {
                    kept.place = Place::Download(id);
                }
            });
        }
    });
    let paused = debugger::is_available().then(|| {
        debugger::subscribe(tab, move |method, params| {
            if method == "Fetch.requestPaused" && interception::is_response(params) {
                wasm_bindgen_futures::spawn_local(copy_and_resume(tab, params.clone()));
            }
        })
    });
    Box::new((responses, downloads, paused))
}

fn is_success(status: &Value) -> bool {
    matches!(status.as_u64(), Some(200 | 201))
}

/// Has Chrome pause the tab's documents when their headers have come. That lasts only as long as an action, because
/// they would stay paused if the worker died.
pub fn pause_documents(tab: TabId, on: bool) {
    interception::unawaited(interception::set(tab, Pause::Responses, on));
}

async fn copy_and_resume(tab: TabId, paused: Value) {
    let (request, headers) = (&paused["request"], Headers(&paused["responseHeaders"]));
    let id = json!({"requestId": paused["requestId"]});
    let fits = match headers.length() {
        Some(length) if request["method"] == "GET" => length <= MAX_HELD_BYTES,
        Some(length) => length <= MAX_FILE_BYTES,
        None => request["method"] != "GET",
    };
    if is_success(&paused["responseStatusCode"]) && headers.is_file() && fits {
        let reply = begin(tab, text(request, "url"), text(request, "method"), &headers);
        if let Ok(answer) = debugger::start(tab, "Fetch.getResponseBody", id.clone()).await {
            let body = text(&answer, "body");
            let bytes =
                if answer["base64Encoded"] == true { BASE64_STANDARD.decode(body).ok() } else { Some(body.into()) };
            reply.borrow_mut().bytes = bytes.filter(|bytes| bytes.len() <= MAX_FILE_BYTES).map(Rc::new);
            trim();
        }
    }
    debugger::start(tab, "Fetch.continueRequest", id).await.ok();
}

/// Firefox lets a response through unchanged, piece by piece. It shows none of one that becomes a download.
fn copy_as_it_passes(request: &str, reply: Rc<RefCell<Reply>>) {
    let Ok(filter) = api::call_sync("webRequest.filterResponseData", &[request.into()]) else { return };
    let body = Rc::<RefCell<Vec<u8>>>::default();
    let copy = body.clone();
    // These reach the filter through the event, so that the garbage collector can free all three together.
    let on_data = Closure::<dyn Fn(JsValue)>::new(move |event| {
        let data = api::get(&event, "data");
        copy.borrow_mut().extend(Uint8Array::new(&data).to_vec());
        api::invoke(&event, "target.write", &[data]).ok();
        if copy.borrow().len() > MAX_FILE_BYTES {
            api::invoke(&event, "target.disconnect", &[]).ok();
        }
    });
    let on_stop = Closure::<dyn Fn(JsValue)>::new(move |event| {
        reply.borrow_mut().bytes = Some(Rc::new(body.take())).filter(|bytes| bytes.len() <= MAX_FILE_BYTES);
        trim();
        api::invoke(&event, "target.close", &[]).ok();
    });
    set(&filter, "ondata", on_data.into_js_value());
    set(&filter, "onstop", on_stop.into_js_value());
}
