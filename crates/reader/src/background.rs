//! What the page tells the background unasked.

use std::cell::OnceCell;

use js_sys::Function;
use protocol::page::PageNotice;
use wasm_bindgen::JsValue;

thread_local!(static NOTIFY: OnceCell<Function> = const { OnceCell::new() });

/// Keeps the loader's function that carries a notice.
pub fn connect(notify: Function) {
    NOTIFY.with(|slot| drop(slot.set(notify)));
}

pub fn notify(notice: &PageNotice) {
    let message = crate::json::to_string(notice);
    NOTIFY.with(|slot| slot.get().map(|notify| notify.call1(&JsValue::NULL, &message.into())));
}
