//! The events of a mouse, in the order of the UI Events and Pointer Events specifications.

use std::cell::RefCell;

use protocol::{
    Result,
    input::{Button, Modifiers, Point},
    page::act::TurnWheel,
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs,
};
use wasm_bindgen::JsValue;
use web_sys::Element;

use super::drag::Drag;
use crate::act::{field, focus, watch};

thread_local! {
    pub static STATE: RefCell<Pointer> = RefCell::default();
    /// While a button is down, the element that has captured the pointer, if any.
    static CAPTOR: RefCell<Option<Option<Element>>> = const { RefCell::new(None) };
}

/// Answers a page's call of a method of pointer capture, unless the press is the user's own. Firefox would throw,
/// since it knows of no such pointer.
pub fn capture(method: &str, element: &Element) -> Option<JsValue> {
    CAPTOR.with_borrow_mut(|captor| {
        let captor = captor.as_mut()?;
        match method {
            "setPointerCapture" => *captor = Some(element.clone()),
            "releasePointerCapture" => drop(captor.take_if(|captor| captor == element)),
            _ => return Some((captor.as_ref() == Some(element)).into()),
        }
        Some(JsValue::UNDEFINED)
    })
}

#[derive(Default)]
pub struct Pointer {
    /// The modifier keys that are down.
    pub held: Modifiers,
    at: Point,
    over: Option<Element>,
    pressed: Option<Element>,
    buttons: u8,
    /// A cancelled `pointerdown` silences mouse events until the button comes up.
    silenced: bool,
    /// What would be dragged if the pointer moved now.
    draggable: Option<Element>,
    drag: Option<Drag>,
}

impl Pointer {
    pub fn move_to(&mut self, at: Point) {
        let from = std::mem::replace(&mut self.at, at);
        if let Some(source) = self.draggable.take() {
            self.drag = Drag::start(source, from);
            if let Some(pressed) = self.pressed.take_if(|_| self.drag.is_some()) {
                self.fire(&pressed, "pointercancel", None, 0, &[]);
            }
        }
        if let Some(drag) = &mut self.drag {
            return drag.move_to(at);
        }
        let Some(hit) = dom::at_point(at.x, at.y) else { return };
        self.cross_into(&hit);
        let movement = [("movementX", (at.x - from.x).into()), ("movementY", (at.y - from.y).into())];
        self.fire(&self.receiver(&hit), "pointermove", None, 0, &movement);
        if !self.silenced {
            self.fire(&hit, "mousemove", None, 0, &movement);
        }
    }

    pub fn press(&mut self, at: Point, button: Button, count: u8) {
        let Some(hit) = dom::at_point(at.x, at.y) else { return };
        (self.at, self.buttons, self.pressed) = (at, button.bit(), Some(hit.clone()));
        CAPTOR.set(Some(None));
        self.silenced = !self.fire(&hit, "pointerdown", Some(button), 0, &[]);
        // A widget may give the focus to its own input, and open only when that hears of it.
        if self.silenced || focus::with_events(|| self.fire(&hit, "mousedown", Some(button), count, &[])) {
            take_focus(&hit, at, count, self.held);
            self.draggable = js::ancestry(&hit).find(|part| part.flag("draggable")).filter(|_| button == Button::Left);
        }
        if button == Button::Right {
            self.fire(&hit, "contextmenu", Some(button), 0, &[]);
        }
    }

    pub fn release(&mut self, at: Point, button: Button, count: u8) {
        (self.at, self.buttons, self.draggable) = (at, 0, None);
        let silenced = std::mem::take(&mut self.silenced);
        let hit = dom::at_point(at.x, at.y).filter(|_| self.drag.is_none());
        hit.as_ref().inspect(|hit| _ = self.fire(&self.receiver(hit), "pointerup", Some(button), 0, &[]));
        CAPTOR.take().flatten().inspect(|captor| _ = self.fire(captor, "lostpointercapture", None, 0, &[]));
        if let Some(drag) = self.drag.take() {
            return drag.finish(at);
        }
        let Some(hit) = hit else { return };
        if !silenced {
            self.fire(&hit, "mouseup", Some(button), count, &[]);
        }
        let pressed = self.pressed.take();
        let common = pressed.and_then(|pressed| js::ancestry(&hit).find(|part| js::is_within(&pressed, part)));
        let Some(target) = common.filter(|target| js::closest(target, "button:disabled,input:disabled").is_none())
        else {
            return;
        };
        if button == Button::Left {
            self.click(&target, count);
        } else if self.fire(&target, "auxclick", Some(button), count, &[]) && button == Button::Middle {
            js::closest(&target, "a[href]").inspect(|link| watch::note_blocked_tab(link.string("href")));
        }
    }

    fn click(&self, target: &Element, count: u8) {
        activate(target, self.held.has_shortcut() || self.held.has(Modifiers::SHIFT), || {
            self.fire(target, "click", Some(Button::Left), count, &[])
        });
        if count == 2 {
            self.fire(target, "dblclick", Some(Button::Left), count, &[]);
        }
    }

    /// Where pointer events go: to the element that has captured the pointer, if one has.
    fn receiver(&self, hit: &Element) -> Element {
        let captures = |part: &Element| part.invoke("hasPointerCapture", &[pointer_id()]).is_truthy();
        let captor = CAPTOR.with_borrow(Clone::clone).flatten();
        captor.or_else(|| self.pressed.iter().flat_map(js::ancestry).find(captures)).unwrap_or_else(|| hit.clone())
    }

    fn cross_into(&mut self, hit: &Element) {
        let left = self.over.replace(hit.clone()).filter(|left| left.is_connected());
        if left.as_ref() == Some(hit) {
            return;
        }
        super::hover::leave_for(Some(hit));
        let related = |element: Option<&Element>| ("relatedTarget", element.map_or(JsValue::NULL, JsValue::from));
        let alone = || [("bubbles", false.into()), ("composed", false.into())];
        let mut entered: Vec<Element> =
            js::ancestry(hit).take_while(|part| left.as_ref().is_none_or(|left| !js::is_within(left, part))).collect();
        entered.reverse();
        for device in ["pointer", "mouse"] {
            if let Some(left) = &left {
                self.fire(left, &format!("{device}out"), None, 0, &[related(Some(hit))]);
                for part in js::ancestry(left).take_while(|part| !js::is_within(hit, part)) {
                    self.fire(&part, &format!("{device}leave"), None, 0, &alone());
                }
            }
            self.fire(hit, &format!("{device}over"), None, 0, &[related(left.as_ref())]);
            for part in &entered {
                self.fire(part, &format!("{device}enter"), None, 0, &alone());
            }
        }
    }

    fn fire(&self, target: &Element, kind: &str, button: Option<Button>, count: u8, more: &[(&str, JsValue)]) -> bool {
        let is_pointer = !kind.starts_with("mouse") && kind != "dblclick";
        let no_button = if kind.starts_with("pointer") { -1 } else { 0 };
        let mut fields = position(self.at);
        fields.extend([
            ("button", button.map_or(no_button, |button| button as i32).into()),
            ("buttons", self.buttons.into()),
            ("detail", count.into()),
            ("pointerId", pointer_id()),
            ("pointerType", "mouse".into()),
            ("isPrimary", true.into()),
            ("pressure", (if self.buttons == 0 { 0.0 } else { 0.5 }).into()),
        ]);
        fields.extend(super::keyboard::modifier_fields(self.held));
        fields.extend_from_slice(more);
        js::fire(target, if is_pointer { "PointerEvent" } else { "MouseEvent" }, kind, &fields)
    }
}

pub fn turn_wheel(call: TurnWheel) -> Result<bool> {
    let element = refs::element(call.target)?;
    let at = call.at.unwrap_or_else(|| js::centre(&element));
    let hit = dom::at_point(at.x, at.y).filter(|hit| js::is_within(hit, &element)).unwrap_or(element);
    let mut fields = position(at);
    fields.extend([("deltaX", call.right.into()), ("deltaY", call.down.into())]);
    Ok(!js::fire(&hit, "WheelEvent", "wheel", &fields))
}

/// The id of the real mouse, which `setPointerCapture` insists on.
fn pointer_id() -> JsValue {
    u8::from(!js::is_firefox()).into()
}

pub fn position(at: Point) -> Vec<(&'static str, JsValue)> {
    let window = dom::window();
    let screen = Point { x: window.number("screenX") + at.x, y: window.number("screenY") + at.y };
    vec![("clientX", at.x.into()), ("clientY", at.y.into()), ("screenX", screen.x.into()), ("screenY", screen.y.into())]
}

/// Runs `click`. A pop-up blocker stops a link to a new tab that no person pressed, so the background opens it instead.
pub fn activate(target: &Element, in_new_tab: bool, click: impl FnOnce() -> bool) {
    let opens_tab =
        |link: &Element| (in_new_tab || link.string("target") == "_blank") && !link.has_attribute("download");
    let link =
        js::closest(target, "a[href]").filter(|link| opens_tab(link) && link.string("protocol").starts_with("http"));
    let Some(link) = link else {
        click();
        return;
    };
    let take_over = wasm_bindgen::closure::Closure::<dyn Fn(web_sys::Event)>::new(move |event: web_sys::Event| {
        if !event.default_prevented() {
            event.prevent_default();
            watch::note_blocked_tab(link.string("href"));
        }
    });
    let listener = ["click".into(), take_over.as_ref().clone()];
    dom::window().invoke("addEventListener", &listener);
    click();
    dom::window().invoke("removeEventListener", &listener);
}

/// What a press does by default: it moves the focus and the caret, and chooses in a list.
fn take_focus(hit: &Element, at: Point, count: u8, held: Modifiers) {
    let focusable = js::closest(hit, focus::FOCUSABLE);
    focus::move_to(focusable.as_ref());
    if let Some(select) = focusable.as_ref().filter(|_| hit.local_name() == "option") {
        choose_in_list(select, hit, held);
        return js::fire_change(select);
    }
    if js::is(hit, "input,textarea") {
        if field::takes_text(hit) {
            use protocol::page::act::Caret;
            focus::place_caret(hit, if count > 1 { Caret::SelectAll } else { Caret::End });
        }
    } else if hit.flag("isContentEditable") && held.has(Modifiers::SHIFT) {
        let caret = dom::document().invoke("caretPositionFromPoint", &[at.x.into(), at.y.into()]);
        dom::window().invoke("getSelection", &[]).invoke("extend", &[caret.prop("offsetNode"), caret.prop("offset")]);
    } else if count > 1 || hit.flag("isContentEditable") {
        select_text(hit, at, count);
    }
}

fn choose_in_list(select: &Element, option: &Element, held: Modifiers) {
    let (first, pressed) = (select.number("selectedIndex"), option.number("index"));
    if select.flag("multiple") && held.has_shortcut() {
        option.put("selected", !option.flag("selected"));
    } else if select.flag("multiple") && held.has(Modifiers::SHIFT) && first >= 0.0 {
        for other in select.elements("options") {
            other.put("selected", (first.min(pressed)..=first.max(pressed)).contains(&other.number("index")));
        }
    } else {
        select.put("selectedIndex", pressed);
    }
}

fn select_text(hit: &Element, at: Point, count: u8) {
    let selection = dom::window().invoke("getSelection", &[]);
    let caret = dom::document().invoke("caretPositionFromPoint", &[at.x.into(), at.y.into()]);
    if count > 2 {
        selection.invoke("selectAllChildren", &[hit.into()]);
        return;
    }
    selection.invoke("collapse", &[caret.prop("offsetNode"), caret.prop("offset")]);
    if count == 2 {
        selection.invoke("modify", &["move".into(), "backward".into(), "word".into()]);
        selection.invoke("modify", &["extend".into(), "forward".into(), "word".into()]);
    }
}
