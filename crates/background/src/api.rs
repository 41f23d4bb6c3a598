//! The WebExtension API by dotted name, such as `tabs.query`. Chrome and Firefox both return promises.

use std::{cell::RefCell, rc::Rc};

use js_sys::{Array, Function, Promise, Reflect};
use protocol::{Error, Result, error};
use serde::Serialize;
use serde_json::Value;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

type Handler = Rc<dyn Fn(&[JsValue])>;

thread_local! {
    static ROOT: JsValue = {
        let browser = get(&js_sys::global(), "browser");
        if browser.is_undefined() { get(&js_sys::global(), "chrome") } else { browser }
    };
    static HANDLERS: RefCell<Vec<(&'static str, Handler)>> = RefCell::default();
}

/// The property at a dotted path, or `undefined`.
pub fn get(object: &JsValue, path: &str) -> JsValue {
    path.split('.').fold(object.clone(), |object, key| Reflect::get(&object, &key.into()).unwrap_or_default())
}

/// Whether this browser, with this manifest, has the API.
pub fn has(path: &str) -> bool {
    ROOT.with(|root| !get(root, path).is_undefined())
}

pub fn to_js(value: &Value) -> JsValue {
    value.serialize(&serde_wasm_bindgen::Serializer::json_compatible()).unwrap_or_default()
}

pub fn to_json(value: &JsValue) -> Value {
    serde_wasm_bindgen::from_value(value.clone()).unwrap_or_default()
}

/// The browser's own words for a failure.
pub fn reason(thrown: &JsValue) -> String {
    (get(thrown, "message").as_string().or_else(|| thrown.as_string())).unwrap_or_else(|| format!("{thrown:?}"))
}

/// An `INTERNAL` error whose message is [`reason`], for the caller to translate.
pub fn thrown(value: JsValue) -> Error {
    error!(Internal, "{}", reason(&value))
}

/// Calls the method at a dotted path of `object`.
pub fn invoke(object: &JsValue, path: &str, args: &[JsValue]) -> Result<JsValue> {
    let this = path.rsplit_once('.').map_or_else(|| object.clone(), |(owner, _)| get(object, owner));
    let method: Function = (get(object, path).dyn_into())
        .map_err(|_| error!(Unsupported, "This browser, or this build of Tabwright, lacks {path}. Try another way."))?;
    method.apply(&this, &args.iter().collect::<Array>()).map_err(thrown)
}

pub fn call_sync(path: &str, args: &[JsValue]) -> Result<JsValue> {
    ROOT.with(|root| invoke(root, path, args))
}

pub async fn call_js(path: &str, args: &[JsValue]) -> Result<JsValue> {
    JsFuture::from(Promise::resolve(&call_sync(path, args)?)).await.map_err(thrown)
}

pub async fn call(path: &str, args: &[Value]) -> Result<Value> {
    Ok(to_json(&call_js(path, &args.iter().map(to_js).collect::<Vec<_>>()).await?))
}

/// Makes a call whose result, and failure, do not matter.
pub fn fire(path: &'static str, args: &[Value]) {
    if let Ok(result) = call_sync(path, &args.iter().map(to_js).collect::<Vec<_>>()) {
        spawn_local(async move { drop(JsFuture::from(Promise::resolve(&result)).await) });
    }
}

pub fn extension_url(path: &str) -> String {
    call_sync("runtime.getURL", &[path.into()]).ok().and_then(|url| url.as_string()).unwrap_or_default()
}

/// Handles an event that the loader forwards, and that therefore wakes the worker.
pub fn on(name: &'static str, handle: impl Fn(&[JsValue]) + 'static) {
    HANDLERS.with_borrow_mut(|handlers| handlers.push((name, Rc::new(handle))));
}

pub fn dispatch(name: &str, args: &[JsValue]) {
    let handlers: Vec<Handler> = HANDLERS
        .with_borrow(|all| all.iter().filter(|(event, _)| *event == name).map(|(_, handle)| handle.clone()).collect());
    handlers.iter().for_each(|handle| handle(args));
}

pub fn is_mac() -> bool {
    get(&get(&js_sys::global(), "navigator"), "platform").as_string().is_some_and(|name| name.starts_with("Mac"))
}
