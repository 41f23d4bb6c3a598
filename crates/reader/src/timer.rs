//! Time and turns.

use std::cell::Cell;

use js_sys::{Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    /// Milliseconds since the document began.
    #[wasm_bindgen(js_namespace = performance)]
    pub fn now() -> f64;

    #[wasm_bindgen(js_name = setTimeout)]
    fn set_timeout(callback: &JsValue, ms: u32) -> u32;
    #[wasm_bindgen(js_name = clearTimeout)]
    fn clear_timeout(id: u32);

    type MessageChannel;
    #[wasm_bindgen(constructor)]
    fn new() -> MessageChannel;
    #[wasm_bindgen(method, getter)]
    fn port1(this: &MessageChannel) -> Port;
    #[wasm_bindgen(method, getter)]
    fn port2(this: &MessageChannel) -> Port;

    type Port;
    #[wasm_bindgen(method, setter)]
    fn set_onmessage(this: &Port, callback: &Function);
    #[wasm_bindgen(method, js_name = postMessage)]
    fn post(this: &Port, message: u32);
    #[wasm_bindgen(method)]
    fn close(this: &Port);
}

thread_local!(static OWN_TIMERS: Cell<u32> = const { Cell::new(0) });

fn set_own(callback: &JsValue, ms: u32) -> u32 {
    OWN_TIMERS.set(OWN_TIMERS.get() + 1);
    set_timeout(callback, ms)
}

/// How many timers the page has set, as the number of a new one tells.
pub fn set_by_page() -> u32 {
    thread_local!(static NOTHING: JsValue = Closure::<dyn Fn()>::new(|| {}).into_js_value());
    let id = NOTHING.with(|nothing| set_own(nothing, 0));
    clear_timeout(id);
    id.wrapping_sub(OWN_TIMERS.get())
}

/// A hidden tab may stretch this to a second.
pub async fn sleep(ms: u32) {
    until(&mut |wake| _ = set_own(wake, ms)).await;
}

/// Lets the page run. Unlike a timer, a message is not throttled in a hidden tab.
pub async fn give_way() {
    let channel = MessageChannel::new();
    until(&mut |wake| {
        channel.port1().set_onmessage(wake);
        channel.port2().post(0);
    })
    .await;
    channel.port1().close();
}

async fn until(arrange: &mut dyn FnMut(&Function)) {
    JsFuture::from(Promise::new(&mut |wake, _| arrange(&wake))).await.ok();
}
