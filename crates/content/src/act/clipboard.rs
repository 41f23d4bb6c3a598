//! Pasting into a page and copying from it by events alone. The user's own clipboard is never touched.

use reader::{
    dom,
    js::{self, Dynamic},
};
use wasm_bindgen::JsValue;
use web_sys::{Element, Event};

/// Offers the page a paste, and tells whether it took it.
pub fn paste(element: &Element, text: &str, html: Option<&str>) -> bool {
    let (event, data) = event("paste");
    put(&data, text, html);
    let caret = || dom::window().invoke("getSelection", &[]).prop("anchorNode");
    let before = caret();
    // Some editors take a paste by moving the caret into a hidden box, which they empty a moment later.
    !element.dispatch_event(&event).unwrap_or(true) || caret() != before
}

/// As [`paste`], for editors that wait for the browser to announce the edit.
pub fn announce_paste(element: &Element, text: &str, html: &str) -> bool {
    let data = js::transfer_for_page();
    put(&data, text, Some(html));
    !js::fire(element, "InputEvent", "beforeinput", &[("inputType", "insertFromPaste".into()), ("dataTransfer", data)])
}

/// The text that the page gives for a copy, if it sees to that itself.
pub fn copy(element: &Element) -> Option<String> {
    let (event, data) = event("copy");
    let handled = !element.dispatch_event(&event).unwrap_or(true);
    data.invoke("getData", &["text/plain".into()]).as_string().filter(|_| handled)
}

fn put(data: &JsValue, text: &str, html: Option<&str>) {
    data.invoke("setData", &["text/plain".into(), text.into()]);
    if let Some(html) = html {
        data.invoke("setData", &["text/html".into(), html.into()]);
    }
}

/// An event, and its data as the page sees it. Firefox makes the data itself, and hides what an extension writes.
fn event(kind: &str) -> (Event, JsValue) {
    let event = js::event("ClipboardEvent", kind, &[("clipboardData", js::transfer_for_page())]);
    let as_seen = if js::is_firefox() { event.prop("wrappedJSObject") } else { event.clone().into() };
    (event, as_seen.prop("clipboardData"))
}
