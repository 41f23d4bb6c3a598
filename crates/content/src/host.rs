//! The link to the loader script.

use std::cell::OnceCell;

use js_sys::Function;
use protocol::page::PageNotice;
use wasm_bindgen::prelude::*;

thread_local!(static NOTIFY: OnceCell<Function> = const { OnceCell::new() });

#[wasm_bindgen]
pub fn start(notify: Function) {
    // The loader answers the waiting calls with what is thrown. A bare trap would say only "unreachable".
    std::panic::set_hook(Box::new(|panic| wasm_bindgen::throw_str(&panic.to_string())));
    NOTIFY.with(|slot| drop(slot.set(notify)));
}

#[wasm_bindgen]
pub fn call(message: String, respond: Function) {
    wasm_bindgen_futures::spawn_local(async move {
        respond.call1(&JsValue::NULL, &crate::calls::answer(&message).await.into()).ok();
    });
}

/// Tells the background something unasked.
pub fn notify(notice: &PageNotice) {
    let message = crate::calls::to_json(notice);
    NOTIFY.with(|slot| slot.get().map(|notify| notify.call1(&JsValue::NULL, &message.into())));
}
