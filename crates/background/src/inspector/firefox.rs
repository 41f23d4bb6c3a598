//! Firefox has no debugger for extensions. Requests come from `webRequest`, and console messages from a script in
//! the page's own world.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use async_trait::async_trait;
use futures::{channel::oneshot, future::OptionFuture};
use js_sys::Uint8Array;
use protocol::{Result, TabId, bail};
use runtime::ports::{
    ConsoleMessage, Emulation, Exchange, Inspector, Listener as PageListener, MAX_BODY_BYTES, Observation, Watch,
};
use serde_json::{Value, json};
use url::Url;
use wasm_bindgen::{JsValue, closure::Closure};

use super::{items, level, text};
use crate::{api, files::set, listener::Listener};

const TAP: &str = "console-tap.js";
const MAX_OPEN: usize = 1_000;

#[derive(Default)]
pub struct WebRequests {
    watches: Cell<u32>,
}

/// While this lasts, the tap starts with each document of one host, before the page's own scripts.
struct Registration(String);

impl Drop for Registration {
    fn drop(&mut self) {
        api::fire("scripting.unregisterContentScripts", &[json!({"ids": [self.0]})]);
    }
}

async fn url_of(tab: TabId) -> Result<String> {
    Ok(text(&api::call("tabs.get", &[json!(tab)]).await?["url"]))
}

#[async_trait(?Send)]
impl Inspector for WebRequests {
    async fn watch(&self, tab: TabId, sink: Rc<dyn Fn(Observation)>) -> Result<Watch> {
        self.watches.update(|count| count + 1);
        let registration = Registration(format!("console-{}", self.watches.get()));
        if let Some(host) = Url::parse(&url_of(tab).await?).ok().as_ref().and_then(Url::host_str) {
            let script = json!({
                "id": registration.0, "js": [TAP], "matches": [format!("*://{host}/*")], "runAt": "document_start",
                "world": "MAIN", "persistAcrossSessions": false,
            });
            api::call("scripting.registerContentScripts", &[json!([script])]).await.ok();
        }
        Ok(Box::new((registration, listen(tab, &Rc::new(Requests { sink, open: RefCell::default() })))))
    }

    async fn catch_up(&self, tab: TabId) -> Vec<ConsoleMessage> {
        let script = json!({"target": {"tabId": tab}, "files": [TAP], "world": "MAIN", "injectImmediately": true});
        let document = url_of(tab).await.unwrap_or_default();
        let results = api::call("scripting.executeScript", &[script]).await.unwrap_or_default();
        // The messages are of unknown origin if the tab has moved on meanwhile.
        let document = url_of(tab).await.ok().filter(|now| *now == document).unwrap_or_default();
        let kept: Vec<(f64, String, String, String)> =
            serde_json::from_str(&text(&results[0]["result"])).unwrap_or_default();
        let message = |(time, name, text, place): (_, String, _, _)| ConsoleMessage {
            time,
            level: level(&name),
            text,
            place,
            document: document.clone(),
        };
        kept.into_iter().map(message).collect()
    }

    async fn emulate(&self, _: TabId, _: &Emulation) -> Result<Watch> {
        bail!(Unsupported, "Firefox lets no extension emulate a screen. Use Chrome for it.")
    }

    async fn evaluate(&self, _: TabId, _: &str) -> Result<Option<String>> {
        bail!(Unsupported, "Firefox has no debugger for extensions.")
    }

    async fn listeners(&self, _: TabId, _: &str, _: bool) -> Result<Vec<PageListener>> {
        bail!(Unsupported, "Firefox gives extensions no way to list listeners. Use Chrome.")
    }
}

/// A response's first bytes, which may still be arriving when its request is said to have ended.
type Body = oneshot::Receiver<Vec<u8>>;

struct Open {
    exchange: Exchange,
    body: Option<Body>,
}

struct Requests {
    sink: Rc<dyn Fn(Observation)>,
    open: RefCell<HashMap<String, Open>>,
}

fn listen(tab: TabId, requests: &Rc<Requests>) -> Vec<Listener> {
    let filter = json!({"urls": ["*://*/*"], "tabId": tab});
    let on = |event, extra: Option<&str>, handle: fn(&Requests, &Value)| {
        let (requests, options) =
            (requests.clone(), [filter.clone()].into_iter().chain(extra.map(|extra| json!([extra]))));
        Listener::of_details(event, &options.collect::<Vec<_>>(), move |details| handle(&requests, details))
    };
    let beginning = requests.clone();
    vec![
        Listener::new(
            "webRequest.onBeforeRequest",
            &[filter.clone(), json!(["blocking", "requestBody"])],
            move |[details, ..]| {
                beginning.begin(&details);
                JsValue::UNDEFINED
            },
        ),
        on("webRequest.onSendHeaders", Some("requestHeaders"), |requests, details| {
            if let Some(open) = requests.open.borrow_mut().get_mut(&text(&details["requestId"])) {
                open.exchange.request_headers = headers(&details["requestHeaders"]);
            }
        }),
        on("webRequest.onBeforeRedirect", Some("responseHeaders"), Requests::end),
        on("webRequest.onCompleted", Some("responseHeaders"), Requests::end),
        on("webRequest.onErrorOccurred", None, Requests::end),
    ]
}

impl Requests {
    fn begin(&self, details: &JsValue) {
        let field = |name| api::get(details, name).as_string().unwrap_or_default();
        if self.open.borrow().len() >= MAX_OPEN {
            return;
        }
        let (id, url, kind) = (field("requestId"), field("url"), field("type"));
        let (kind, document) = match kind.as_str() {
            "main_frame" | "sub_frame" => ("document".into(), url.clone()),
            "xmlhttprequest" => ("fetch".into(), field("documentUrl")),
            _ => (kind, field("documentUrl")),
        };
        let body = (kind == "fetch").then(|| copy_response(&id)).flatten();
        let time = api::get(details, "timeStamp").as_f64().unwrap_or_default();
        let exchange = Exchange {
            time,
            method: field("method"),
            url,
            kind,
            document,
            request_body: request_body(details),
            ..Exchange::default()
        };
        self.open.borrow_mut().insert(id, Open { exchange, body });
    }

    fn end(&self, details: &Value) {
        let Some(Open { exchange, body }) = self.open.borrow_mut().remove(&text(&details["requestId"])) else { return };
        let exchange = Exchange {
            duration_ms: details["timeStamp"].as_f64().unwrap_or(exchange.time) - exchange.time,
            status: details["statusCode"].as_u64().map(|status| status as u16),
            error: details["error"].as_str().map(Into::into),
            bytes: details["responseSize"].as_f64().unwrap_or_default() as u64,
            response_headers: headers(&details["responseHeaders"]),
            ..exchange
        };
        let is_whole = exchange.error.is_none() && details["redirectUrl"].is_null();
        let sink = self.sink.clone();
        wasm_bindgen_futures::spawn_local(async move {
            let bytes = OptionFuture::from(body.filter(|_| is_whole)).await.and_then(std::result::Result::ok);
            sink(Observation::Network(Exchange { response_body: bytes.and_then(as_text), ..exchange }.into()));
        });
    }
}

fn as_text(bytes: Vec<u8>) -> Option<String> {
    String::from_utf8(bytes).ok().filter(|text| (1..=MAX_BODY_BYTES).contains(&text.len()))
}

fn headers(list: &Value) -> Vec<(String, String)> {
    items(list).map(|header| (text(&header["name"]), text(&header["value"]))).collect()
}

fn request_body(details: &JsValue) -> Option<String> {
    if let Value::Object(fields) = api::to_json(&api::get(details, "requestBody.formData")) {
        return Some(Value::Object(fields).to_string());
    }
    let buffer = Some(api::get(details, "requestBody.raw.0.bytes")).filter(JsValue::is_object)?;
    as_text(Uint8Array::new(&buffer).to_vec())
}

/// Passes a response on to the page unchanged, and keeps a copy of its start.
fn copy_response(id: &str) -> Option<Body> {
    let filter = api::call_sync("webRequest.filterResponseData", &[id.into()]).ok()?;
    let (sender, body) = oneshot::channel();
    let copy = Rc::<RefCell<Vec<u8>>>::default();
    let (kept, sender) = (copy.clone(), Cell::new(Some(sender)));
    // These reach the filter through the event, so that the garbage collector can free them all together.
    let finish = Rc::new(move |event: JsValue| {
        api::invoke(&event, "target.disconnect", &[]).ok();
        sender.take().map(|sender| sender.send(kept.take()));
    });
    for name in ["onstop", "onerror"] {
        let finish = finish.clone();
        set(&filter, name, Closure::<dyn Fn(JsValue)>::new(move |event| finish(event)).into_js_value());
    }
    let on_data = Closure::<dyn Fn(JsValue)>::new(move |event| {
        let data = api::get(&event, "data");
        copy.borrow_mut().extend(Uint8Array::new(&data).to_vec());
        api::invoke(&event, "target.write", &[data]).ok();
        if copy.borrow().len() > MAX_BODY_BYTES {
            finish(event);
        }
    });
    set(&filter, "ondata", on_data.into_js_value());
    Some(body)
}
