//! Lets the user point an element out by a click that the page does not get.

use std::cell::{Cell, RefCell};

use protocol::{
    Result,
    page::{
        Target,
        dev::Highlight,
        steps::{AwaitPoint, Pointed, TEXT},
    },
};
use reader::{
    dom::{self, El},
    js::{self, Dynamic},
    timer,
};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

use super::{listen, lists, selector, sketch::Sketch};

const EVENTS: [&str; 7] = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick"];
/// The page gets its clicks back this long after the last call, in case the caller has died.
const LEASE_MS: f64 = 3000.0;

thread_local! {
    static LISTENER: Closure<dyn Fn(Event)> = Closure::new(hear);
    static UNTIL: Cell<f64> = const { Cell::new(0.0) };
    static POINTED: RefCell<Option<Pointed>> = const { RefCell::new(None) };
}

pub fn await_point(AwaitPoint { on }: AwaitPoint) -> Result<Option<Pointed>> {
    LISTENER.with(|listener| listen(&EVENTS, listener, on));
    UNTIL.set(if on { timer::now() + LEASE_MS } else { 0.0 });
    Ok(POINTED.take())
}

pub fn is_on() -> bool {
    timer::now() < UNTIL.get()
}

fn hear(event: Event) {
    if !event.is_trusted() || !is_on() {
        return;
    }
    event.prevent_default();
    event.stop_immediate_propagation();
    let at = js::event_point(&event);
    if event.type_() == "pointerup"
        && event.number("button") == 0.0
        && let Some(element) = dom::at_point(at.x, at.y)
    {
        let pointed = describe(&element);
        let target = Target::Point { x: at.x, y: at.y };
        let outline = Highlight { target, label: String::new(), color: "#7c3aed".into(), ms: 1500, scroll: false };
        wasm_bindgen_futures::spawn_local(async { drop(crate::dev::highlight(outline).await) });
        POINTED.set(Some(pointed));
    }
}

fn describe(element: &Element) -> Pointed {
    let mut pointed = Pointed { css: selector::of(element), list: lists::around(element), ..Pointed::default() };
    let Ok(sketch) = Sketch::new() else { return pointed };
    let element = El::new(element);
    pointed.target = sketch.sight(&super::pressed(&element).unwrap_or(element.clone())).ok();
    let labelled = || {
        let (index, label) = sketch.label_before(sketch.node_of(&element)?)?;
        sketch.sight_as(index, TEXT, label).ok()
    };
    pointed.value = if js::is(element.web(), "input,select,textarea") { pointed.target.clone() } else { labelled() };
    pointed
}
