//! The extension and DOM APIs that the panel uses, with JSON in and out.

use js_sys::{Array, Function, JSON, Promise, Reflect};
use leptos::prelude::{document, window};
use protocol::{Result, TabId, error};
use serde::Deserialize;
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::HtmlElement;

/// The value at a dotted path below `object`, or `undefined`.
pub fn property(object: &JsValue, path: &str) -> JsValue {
    path.split('.').fold(object.clone(), |value, key| Reflect::get(&value, &key.into()).unwrap_or_default())
}

/// Calls the method at a dotted path below `object`.
pub fn invoke(object: &JsValue, path: &str, arguments: &[JsValue]) -> Result<JsValue> {
    let this = path.rsplit_once('.').map_or_else(|| object.clone(), |(parent, _)| property(object, parent));
    let method: Function =
        property(object, path).dyn_into().map_err(|_| error!(Unsupported, "This browser lacks {path}."))?;
    method.apply(&this, &arguments.iter().collect::<Array>()).map_err(failure)
}

/// Waits for what [`invoke`] returned.
pub async fn settle(value: JsValue) -> Result<JsValue> {
    JsFuture::from(Promise::resolve(&value)).await.map_err(failure)
}

pub fn failure(thrown: JsValue) -> protocol::Error {
    error!(Internal, "{}", property(&thrown, "message").as_string().unwrap_or_else(|| format!("{thrown:?}")))
}

/// The extension API. In Firefox only `browser` returns promises.
pub fn extension() -> JsValue {
    let browser = property(&window(), "browser");
    if browser.is_undefined() { property(&window(), "chrome") } else { browser }
}

pub fn to_js(value: &Value) -> JsValue {
    JSON::parse(&value.to_string()).unwrap_or_default()
}

/// Calls an extension API, such as `tabs.query`.
pub async fn api(path: &str, arguments: &[Value]) -> Result<Value> {
    let arguments: Vec<_> = arguments.iter().map(to_js).collect();
    let result = settle(invoke(&extension(), path, &arguments)?).await?;
    let text = JSON::stringify(&result).ok().and_then(|text| text.as_string());
    Ok(text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default())
}

/// Adds a listener to the extension event at `path` below `object`, for as long as that object lives.
pub fn listen(object: &JsValue, path: &str, listener: impl Fn(JsValue) + 'static) {
    let listener = Closure::<dyn Fn(JsValue)>::new(listener).into_js_value();
    // An event that this browser lacks never fires, which is the same to the caller.
    let _ = invoke(object, &format!("{path}.addListener"), &[listener]);
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Tab {
    pub id: TabId,
    pub title: String,
    pub url: String,
    pub incognito: bool,
}

impl Tab {
    pub fn is_web_page(&self) -> bool {
        self.url.starts_with("http://") || self.url.starts_with("https://")
    }
}

pub async fn tabs(query: Value) -> Vec<Tab> {
    api("tabs.query", &[query]).await.ok().and_then(|tabs| serde_json::from_value(tabs).ok()).unwrap_or_default()
}

/// The tab that `?tab=` names, or else the active one of this window.
pub async fn own_tab() -> Option<Tab> {
    let query = web_sys::UrlSearchParams::new_with_str(&window().location().search().ok()?).ok()?;
    match query.get("tab").and_then(|id| id.parse::<TabId>().ok()) {
        Some(id) => serde_json::from_value(api("tabs.get", &[id.into()]).await.ok()?).ok(),
        None => tabs(json!({"active": true, "currentWindow": true})).await.pop(),
    }
}

pub fn open_tab(url: &str) {
    let options = json!({ "url": url });
    spawn_local(async move { crate::app::report(api("tabs.create", &[options]).await) });
}

/// Brings the tab, and its window, to the front.
pub fn show_tab(tab: TabId) {
    let show = async move {
        let shown = api("tabs.update", &[tab.into(), json!({"active": true})]).await?;
        api("windows.update", &[shown["windowId"].clone(), json!({"focused": true})]).await
    };
    spawn_local(async move { crate::app::report(show.await) });
}

pub fn copy(text: &str) {
    let written = window().navigator().clipboard().write_text(text);
    spawn_local(async move {
        match settle(written.into()).await {
            Ok(_) => crate::app::toast(crate::i18n::t("common.copied")),
            Err(error) => crate::app::fail(&error),
        }
    });
}

pub fn set_root_attribute(name: &str, value: &str) {
    if let Some(root) = document().document_element() {
        let _ = root.set_attribute(name, value);
    }
}

pub fn find(selector: &str) -> Option<HtmlElement> {
    document().query_selector(selector).ok()??.dyn_into().ok()
}

/// Moves the focus once the views that are due have been drawn.
pub fn focus(selector: &'static str) {
    later(0, move || {
        if let Some(element) = find(selector) {
            let _ = element.focus();
        }
    });
}

pub fn later(milliseconds: u32, action: impl FnOnce() + 'static) {
    gloo::timers::callback::Timeout::new(milliseconds, action).forget();
}

/// A short tone.
pub fn beep() {
    let context = AudioContext::new();
    let play = || {
        let tone = invoke(&context, "createOscillator", &[])?;
        invoke(&tone, "connect", &[property(&context, "destination")])?;
        invoke(&tone, "start", &[])?;
        invoke(&tone, "stop", &[0.25.into()])
    };
    crate::app::report(play());
    later(1000, move || drop(invoke(&context, "close", &[])));
}

#[wasm_bindgen]
extern "C" {
    type AudioContext;
    #[wasm_bindgen(constructor)]
    fn new() -> AudioContext;

    pub type ResizeObserver;
    #[wasm_bindgen(constructor)]
    pub fn new(callback: &JsValue) -> ResizeObserver;
    #[wasm_bindgen(method)]
    pub fn observe(this: &ResizeObserver, element: &web_sys::Element);
}
