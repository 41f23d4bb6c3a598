//! Notes which controls came to show as the pointer moved, and what it was over then.

use std::cell::RefCell;

use js_sys::WeakMap;
use protocol::input::Point;
use reader::{
    dom,
    js::{self, Dynamic},
};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Element;

use super::cards::is_parked;

const CONTROLS: &str = "a,button,input,select,summary,[role],[onclick],[tabindex]";
const STILL_PIXELS: f64 = 3.0;
const MAX_CONTROLS: usize = 3000;

struct Pointer {
    /// For each control that shows: what revealed it, or null.
    shown: WeakMap,
    /// What the pointer is over.
    over: Option<Element>,
    /// A press or a key has come since it got there, and is the likelier cause of what shows next.
    has_acted: bool,
    /// Where it was pressed last.
    pressed_at: Option<Point>,
}

thread_local!(static POINTER: RefCell<Pointer> = RefCell::new(Pointer { shown: WeakMap::new(), over: None, has_acted: true, pressed_at: None }));

/// Notes what has come to show while the pointer rested.
pub fn look() {
    POINTER.with_borrow(|pointer| pointer.note(|_| pointer.resting_on()));
}

pub fn entered(element: Element, at: Point) {
    POINTER.with_borrow_mut(|pointer| {
        // The page has changed under a pointer that has not moved.
        if pointer.pressed_at.is_some_and(|pressed| pressed.distance(at) < STILL_PIXELS) && pointer.has_acted {
            return pointer.note(|_| None);
        }
        // Styles follow the pointer before the page hears of it, and scripts after.
        pointer.note(|control| {
            let is_beside = control.parent_element().is_some_and(|it| it != element && js::is_within(&element, &it));
            if is_beside { pointer.resting_on() } else { Some(element.clone()) }
        });
        pointer.over = Some(element);
        pointer.has_acted = false;
    });
}

pub fn pressed(at: Point) {
    acted();
    POINTER.with_borrow_mut(|pointer| pointer.pressed_at = Some(at));
}

pub fn acted() {
    POINTER.with_borrow_mut(|pointer| pointer.has_acted = true);
}

/// What the pointer was over when this element came to show.
pub fn revealer(element: &Element) -> Option<Element> {
    let control = js::closest(element, CONTROLS)?;
    js::as_element(POINTER.with_borrow(|pointer| pointer.shown.get(control.unchecked_ref())))
}

impl Pointer {
    fn resting_on(&self) -> Option<Element> {
        self.over.clone().filter(|_| !self.has_acted)
    }

    fn note(&self, cause: impl Fn(&Element) -> Option<Element>) {
        let controls = js::items(&dom::document().invoke("querySelectorAll", &[CONTROLS.into()]));
        for control in controls.iter().take(MAX_CONTROLS) {
            let key = control.unchecked_ref();
            if is_parked(control) {
                self.shown.delete(key);
            } else if !self.shown.has(key) {
                self.shown.set(key, &cause(control).map_or(JsValue::NULL, Into::into));
            }
        }
    }
}
