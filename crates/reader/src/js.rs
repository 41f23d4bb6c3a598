//! Access by name to the long tail of DOM properties and events. Acting touches each of them once a gesture, so a
//! typed binding for each would only add size.

use js_sys::{Array, Function, Object, Reflect};
use protocol::input::Point;
pub use protocol::text::squeeze;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, Event, EventTarget};

use crate::dom;

/// Every method gives `undefined`, or its nearest Rust value, where the DOM would throw.
pub trait Dynamic: AsRef<JsValue> {
    fn prop(&self, name: &str) -> JsValue {
        get(self.as_ref(), name)
    }

    fn string(&self, name: &str) -> String {
        self.prop(name).as_string().unwrap_or_default()
    }

    fn number(&self, name: &str) -> f64 {
        self.prop(name).as_f64().unwrap_or_default()
    }

    fn flag(&self, name: &str) -> bool {
        self.prop(name).is_truthy()
    }

    fn element(&self, name: &str) -> Option<Element> {
        as_element(self.prop(name))
    }

    /// The items of an array-like property.
    fn elements(&self, name: &str) -> Vec<Element> {
        items(&self.prop(name))
    }

    fn put(&self, name: &str, value: impl Into<JsValue>) {
        set(self.as_ref(), name, &value.into());
    }

    fn invoke(&self, name: &str, args: &[JsValue]) -> JsValue {
        apply(&self.prop(name), self.as_ref(), args)
    }
}

impl<T: AsRef<JsValue>> Dynamic for T {}

fn get(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or(JsValue::UNDEFINED)
}

fn set(object: &JsValue, name: &str, value: &JsValue) {
    Reflect::set(object, &name.into(), value).ok();
}

pub fn apply(function: &JsValue, this: &JsValue, args: &[JsValue]) -> JsValue {
    let args: Array = args.iter().collect();
    Reflect::apply(function.unchecked_ref::<Function>(), this, &args).unwrap_or(JsValue::UNDEFINED)
}

pub fn as_element(value: JsValue) -> Option<Element> {
    value.is_truthy().then(|| value.unchecked_into())
}

pub fn items(list: &JsValue) -> Vec<Element> {
    if !list.is_truthy() {
        return Vec::new();
    }
    Array::from(list).iter().map(JsCast::unchecked_into).collect()
}

pub fn object(fields: &[(&str, JsValue)]) -> JsValue {
    let object = Object::new().into();
    fields.iter().for_each(|(name, value)| set(&object, name, value));
    object
}

pub fn construct(class: &str, args: &[JsValue]) -> JsValue {
    let class: Function = dom::window().prop(class).unchecked_into();
    Reflect::construct(&class, &args.iter().collect()).unwrap_or(JsValue::UNDEFINED)
}

/// Firefox hides from a page what an extension puts into a `DataTransfer`, unless the page's own methods put it there.
pub fn transfer_for_page() -> JsValue {
    let class: Function = dom::window().prop("wrappedJSObject").prop("DataTransfer").unchecked_into();
    let own = is_firefox().then(|| Reflect::construct(&class, &Array::new()).ok()).flatten();
    own.unwrap_or_else(|| construct("DataTransfer", &[]))
}

/// An event that bubbles, crosses shadow roots and can be cancelled, unless `fields` say otherwise.
pub fn event(class: &str, kind: &str, fields: &[(&str, JsValue)]) -> Event {
    let view = ("view", dom::window().into());
    let init = object(&[("bubbles", true.into()), ("cancelable", true.into()), ("composed", true.into()), view]);
    fields.iter().for_each(|(name, value)| set(&init, name, value));
    construct(class, &[kind.into(), init]).unchecked_into()
}

/// Dispatches an [`event`], and tells whether its default action should follow.
pub fn fire(target: &EventTarget, class: &str, kind: &str, fields: &[(&str, JsValue)]) -> bool {
    target.dispatch_event(&event(class, kind, fields)).unwrap_or(true)
}

/// Tells the page that a control's value was changed for good.
pub fn fire_change(element: &Element) {
    fire(element, "Event", "input", &[]);
    fire(element, "Event", "change", &[]);
}

/// Firefox shows a content script the page through wrappers, and that brings both its own limits and its own tools.
pub fn is_firefox() -> bool {
    dom::raw::words().is_firefox
}

pub fn is(element: &Element, selector: &str) -> bool {
    element.matches(selector).unwrap_or(false)
}

/// The element and its ancestors in the flat tree, innermost first.
pub fn ancestry(element: &Element) -> impl Iterator<Item = Element> + use<> {
    std::iter::successors(Some(element.clone()), |element| dom::parent(element))
}

pub fn closest(element: &Element, selector: &str) -> Option<Element> {
    ancestry(element).find(|ancestor| is(ancestor, selector))
}

pub fn is_within(inner: &Element, outer: &Element) -> bool {
    ancestry(inner).any(|ancestor| ancestor == *outer)
}

pub fn style(element: &Element, property: &str) -> String {
    dom::window().invoke("getComputedStyle", &[element.into()]).string(property)
}

pub fn centre(element: &Element) -> Point {
    let rect = element.get_bounding_client_rect();
    Point { x: rect.x() + rect.width() / 2.0, y: rect.y() + rect.height() / 2.0 }
}

pub fn event_point(event: &Event) -> Point {
    Point { x: event.number("clientX"), y: event.number("clientY") }
}

/// Text as it is compared: in lower case, with single spaces. JavaScript has the case tables already.
pub fn fold(text: &str) -> String {
    squeeze(&String::from(js_sys::JsString::from(text).to_lower_case()))
}
