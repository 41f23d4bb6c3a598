//! Tells a page that has yet to draw itself from one that has little to show.

use std::cell::Cell;

use js_sys::JsString;
use protocol::{
    Result,
    page::news::{Loading, StopIfHuge},
};
use wasm_bindgen::JsCast;
use web_sys::Element;

use super::text::{shown_text, tells_progress};
use crate::{
    dom,
    js::{self, Dynamic},
    timer,
};

/// How long a document is waited for, from the first look at it.
const PATIENCE_MS: f64 = 5_000.0;
/// One that is older has had its time.
const YOUNG_MS: f64 = 15_000.0;
/// A browser lays out all of a plain text again for each piece that arrives.
const MAX_PLAIN_CHARS: u32 = 1_500_000;
const MAX_HTML_CHARS: u32 = 8_000_000;
/// An application's empty shell has fewer elements.
const MAX_SHELL_ELEMENTS: u32 = 150;

const CONTROLS: &str = "a[href],button,input,select,textarea,iframe,frame,embed,object,canvas,video,[contenteditable]";
const UNDRAWN: &str = "script,style,link,meta,noscript,template";

thread_local!(static STOPPED: Cell<bool> = const { Cell::new(false) });

pub fn stop_if_huge(_: StopIfHuge) -> Result<bool> {
    let document = dom::document();
    let content_type = document.content_type();
    let limit =
        if content_type.ends_with("html") || content_type.ends_with("xml") { MAX_HTML_CHARS } else { MAX_PLAIN_CHARS };
    let length = |body: Element| body.prop("textContent").unchecked_ref::<JsString>().length();
    if document.ready_state() == "loading" && document.element("body").is_some_and(|body| length(body) > limit) {
        dom::window().invoke("stop", &[]);
        STOPPED.set(true);
    }
    Ok(STOPPED.get())
}

pub fn was_stopped() -> bool {
    STOPPED.get()
}

pub fn loading() -> Option<Loading> {
    thread_local!(static FIRST_LOOK: f64 = timer::now());
    let document = dom::document();
    let undrawn = document.content_type().contains("html") && document.body().is_some_and(|body| is_shell(&body));
    let patience_ms = || FIRST_LOOK.with(|first| ((first + PATIENCE_MS).min(YOUNG_MS) - timer::now()).max(0.0) as u32);
    let is_loading = undrawn || document.ready_state() == "loading" || (has_empty_main() && patience_ms() > 0);
    is_loading.then(|| Loading { undrawn, patience_ms: patience_ms() })
}

/// An application may draw its menus well before its content.
fn has_empty_main() -> bool {
    let first = |css| dom::document().query_selector(css).ok().flatten();
    let is_empty = |main: Element| {
        few_parts(&main).is_some_and(|parts| !parts.iter().any(|part| js::is(part, CONTROLS) || js::is(part, "img")))
            && dom::is_visible(&main)
            && shown_text(&main).is_empty()
    };
    first("main,[role=main]").is_some_and(is_empty) && first("script[src]").is_some()
}

/// The elements in `outer`, unless there are more than an empty shell has.
fn few_parts(outer: &Element) -> Option<Vec<Element>> {
    let all = outer.invoke("getElementsByTagName", &["*".into()]);
    (!all.invoke("item", &[MAX_SHELL_ELEMENTS.into()]).is_object()).then(|| js::items(&all))
}

/// A place for a script to draw in, with nothing in it but perhaps a sign of waiting.
fn is_shell(body: &Element) -> bool {
    let Some(mut boxes) = few_parts(body).filter(|_| !dom::document().elements("scripts").is_empty()) else {
        return false;
    };
    let text = shown_text(body);
    if !text.is_empty() && !tells_progress(&text) {
        return false;
    }
    boxes.retain(|element| !js::is(element, UNDRAWN));
    let controls = dom::query_all(CONTROLS).unwrap_or_default();
    let spins = dom::document().invoke("getAnimations", &[]).number("length") > 0.0;
    let loads_program = matches!(dom::document().query_selector("script[src]"), Ok(Some(_)));
    (loads_program || !boxes.is_empty())
        && !controls.iter().any(dom::is_visible)
        && (!text.is_empty() || spins || !boxes.iter().any(is_painted))
}

fn is_painted(element: &Element) -> bool {
    let rect = element.get_bounding_client_rect();
    let has_paint = || {
        js::is(element, "img,svg")
            || js::style(element, "backgroundImage") != "none"
            || js::style(element, "backgroundColor") != "rgba(0, 0, 0, 0)"
    };
    rect.width() > 0.0 && rect.height() > 0.0 && has_paint()
}
