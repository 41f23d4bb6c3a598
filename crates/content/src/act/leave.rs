//! Leaving a field, which is when many pages take its value, and coming back to it for the next key.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use protocol::page::act::Caret;
use reader::{
    dom,
    js::{self, Dynamic},
};
use wasm_bindgen::closure::Closure;
use web_sys::Element;

use super::{focus, options::LISTS};

/// How far under a field its suggestions are looked for.
const POPUP_GAP: f64 = 16.0;

thread_local! {
    /// The field that an action put the focus in, and not the page.
    static ENTERED: RefCell<Option<Element>> = const { RefCell::new(None) };
    static LEFT: RefCell<Option<Element>> = const { RefCell::new(None) };
}

pub fn note_entry(element: &Element) {
    ENTERED.set(Some(element.clone()));
    LEFT.take();
}

/// Fires `change` and takes the focus away. Unless `force`d, it keeps the focus where losing it would close something.
pub fn leave(field: &Element, force: bool) {
    let changed = Rc::new(Cell::new(!js::is(field, "input,textarea")));
    let fire_change = || changed.replace(true) || js::fire(field, "Event", "change", &[]);
    let focused = focus::current();
    if force || (focus::has_focus(field) && !must_stay(field)) {
        // The browser fires `change` itself, but only after typing, and only where it fires `blur`.
        if !dom::document().invoke("hasFocus", &[]).is_truthy() {
            fire_change();
        }
        let heard = changed.clone();
        let listener = Closure::<dyn Fn()>::new(move || heard.set(true));
        let listening = ["change".into(), listener.as_ref().clone()];
        field.invoke("addEventListener", &listening);
        focus::move_to(None);
        field.invoke("removeEventListener", &listening);
        LEFT.set(Some(focused));
    }
    fire_change();
}

/// The field that keys are meant for, though it has been left.
pub fn last_left() -> Option<Element> {
    let nowhere = focus::current().local_name() == "body";
    LEFT.with_borrow(Clone::clone).filter(|field| nowhere && field.is_connected() && dom::is_visible(field))
}

pub fn come_back() {
    if let Some(field) = last_left() {
        note_entry(&field);
        focus::move_to(Some(&field));
        if field.flag("isContentEditable") {
            focus::place_caret(&field, Caret::End);
        }
    }
}

fn must_stay(field: &Element) -> bool {
    let is_search = js::is(field, "[type=search],[role=searchbox]") || js::closest(field, LISTS).is_some();
    // Editors of a cell or a name, and palettes of commands, take the focus as they open, and close without it.
    let took_focus =
        ENTERED.with_borrow(|entered| entered.as_ref() != Some(field)) && !field.has_attribute("autofocus");
    // A toolbar works on the selection of an editor.
    let is_document =
        field.flag("isContentEditable") && js::is(field, "body,[aria-multiline=true],:has(p,div,li,h1,h2,h3,pre)");
    is_search || took_focus || is_document || shows_suggestions(field)
}

/// Something floats just under the field, and it is no calendar.
fn shows_suggestions(field: &Element) -> bool {
    let rect = field.get_bounding_client_rect();
    let Some(under) = dom::at_point(rect.x() + rect.width().min(100.0) / 2.0, rect.bottom() + POPUP_GAP) else {
        return false;
    };
    let floats = |part: &Element| matches!(js::style(part, "position").as_str(), "fixed" | "absolute");
    let layer = js::ancestry(&under).take_while(|part| !js::is_within(field, part)).filter(floats).last();
    layer.is_some_and(|layer| !js::is(&layer, "label,:has(table,[role=grid])"))
}
