//! The mark that says that Tabwright is acting, with its Stop button.

use std::cell::{Cell, OnceCell};

use protocol::{
    Result,
    page::{
        PageNotice,
        guard::{OWN_TAG, SetMark},
    },
};
use reader::{background, dom, js::Dynamic, timer};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

/// The mark leaves by itself, in case the worker dies or a bridge client just falls silent.
const LINGER_MS: u32 = 60_000;
/// Drawing it takes as long as a short action does, which need not wait for that.
const DRAW_MS: u32 = 150;

// Styles are set through the CSSOM, which a page's content security policy does not restrict.
const HOST: &str = "all:initial!important;position:fixed!important;inset:0!important;z-index:2147483647!important;\
    pointer-events:none!important;box-shadow:inset 0 0 0 3px #0f9488!important";
const PILL: &str = "position:absolute;bottom:16px;left:50%;translate:-50%;display:flex;gap:12px;align-items:center;\
    padding:6px 6px 6px 16px;border-radius:20px;background:#0b4f49;color:#fff;white-space:nowrap;\
    font:500 13px system-ui,sans-serif;box-shadow:0 2px 12px #0006";
const STOP: &str =
    "border:0;border-radius:14px;padding:6px 14px;background:#fff;color:#0b4f49;font:inherit;cursor:pointer;";

struct Mark {
    host: Element,
    stop: Element,
    state: Cell<SetMark>,
    /// Whether it was set since its timer last looked. None while no timer runs.
    renewed: Cell<Option<bool>>,
}

thread_local!(static MARK: OnceCell<Option<Mark>> = const { OnceCell::new() });

fn with_mark<T>(work: impl FnOnce(&Mark) -> T) -> Option<T> {
    MARK.with(|mark| mark.get_or_init(build).as_ref().map(work))
}

pub fn set(state: SetMark) -> Result<()> {
    let unwatched = with_mark(|mark| {
        mark.state.set(state);
        if state == SetMark::Acting {
            mark.stop.prop("style").put("pointerEvents", "none");
            wasm_bindgen_futures::spawn_local(async {
                timer::sleep(DRAW_MS).await;
                with_mark(Mark::draw);
            });
        } else {
            mark.draw();
        }
        mark.renewed.replace(Some(true)).is_none()
    });
    if unwatched == Some(true) {
        wasm_bindgen_futures::spawn_local(remove_when_idle());
    }
    Ok(())
}

impl Mark {
    fn draw(&self) {
        let takes_clicks = if self.state.get() == SetMark::Waiting { "pointer-events:auto" } else { "opacity:.7" };
        self.stop.prop("style").put("cssText", [STOP, takes_clicks].concat());
        match dom::document().document_element() {
            _ if self.state.get() == SetMark::Gone => self.host.remove(),
            Some(root) if !self.host.is_connected() => drop(root.append_child(&self.host)),
            _ => {}
        }
    }
}

async fn remove_when_idle() {
    while with_mark(|mark| mark.renewed.replace(Some(false))) == Some(Some(true)) {
        timer::sleep(LINGER_MS).await;
    }
    with_mark(|mark| {
        mark.renewed.set(None);
        mark.state.set(SetMark::Gone);
        mark.host.remove();
    });
}

/// None in a document that is not HTML.
fn build() -> Option<Mark> {
    let make = |tag: &str, style: &str, text: &str| {
        let element = dom::document().create_element(tag).ok().filter(|element| element.flag("style"))?;
        element.prop("style").put("cssText", style);
        element.set_text_content(Some(text));
        Some(element)
    };
    let (host, pill, stop) =
        (make(OWN_TAG, HOST, "")?, make("div", PILL, "Tabwright is acting")?, make("button", STOP, "Stop")?);
    // The agent's own Tab and Enter must not land on it. The panel has the keyboard's way to stop.
    stop.put("tabIndex", -1);
    let pressed = Closure::<dyn Fn(Event)>::new(|event: Event| {
        event.stop_propagation();
        if event.is_trusted() {
            background::notify(&PageNotice::Stop);
            with_mark(|mark| (mark.state.set(SetMark::Gone), mark.draw()));
        }
    });
    stop.invoke("addEventListener", &["click".into(), pressed.into_js_value()]);
    pill.append_child(&stop).ok()?;
    let root = host.invoke("attachShadow", &[reader::js::object(&[("mode", "closed".into())])]);
    root.is_object().then(|| root.invoke("append", &[pill.into()]))?;
    Some(Mark { host, stop, state: Cell::new(SetMark::Gone), renewed: Cell::new(None) })
}
