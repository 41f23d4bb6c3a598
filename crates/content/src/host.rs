//! The link to the loader script.

use js_sys::Function;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
pub fn start(notify: Function) {
    // The loader answers the waiting calls with what is thrown. A bare trap would say only "unreachable".
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    reader::background::connect(notify);
}

#[wasm_bindgen]
pub fn call(message: String, respond: Function) {
    wasm_bindgen_futures::spawn_local(async move {
        respond.call1(&JsValue::NULL, &crate::calls::answer(&message).await.into()).ok();
    });
}
