//! The ports of the built-in models.

mod browser_model;
mod engine;
mod pieces;

use std::rc::Rc;

use js_sys::Promise;
use protocol::{Code, Error, Result};
use runtime::Env;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use crate::api;

pub fn install(env: &Env) {
    env.ports.browser_model.provide(Rc::new(browser_model::PromptApi));
    // The engine suspends its WebAssembly to read the weights, which Chrome allows from version 137.
    if api::has("offscreen") && !api::get(&js_sys::global(), "WebAssembly.Suspending").is_undefined() {
        env.ports.engine.provide(Rc::new(engine::Wllama::default()));
    }
}

/// Calls a method and waits for it. The code of an error tells what the browser threw.
async fn call(object: &JsValue, method: &str, args: &[JsValue]) -> Result<JsValue> {
    JsFuture::from(Promise::resolve(&api::invoke(object, method, args)?)).await.map_err(|thrown| {
        let code = match api::get(&thrown, "name").as_string().as_deref() {
            Some("QuotaExceededError") => Code::LimitExceeded,
            Some("NotFoundError") => Code::NotFound,
            _ => Code::Internal,
        };
        Error::new(code, api::reason(&thrown))
    })
}
