//! CSS `:hover` for a synthetic pointer, which the browser applies to the real one alone.
//!
//! Each rule that uses it is made to match an attribute too, in place, so the cascade stays as it was.

use std::cell::RefCell;

use js_sys::{JsString, RegExp};
use reader::{
    dom,
    js::{self, Dynamic},
};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

const MARK: &str = "data-tabwright-hover";
const EITHER: &str = ":is(:hover,[data-tabwright-hover])";
/// Not as part of an escaped class name, such as `.md\:hover\:underline`.
const PSEUDO_CLASS: &str = r"(?<!\\):hover(?![\w\\-])";

thread_local! {
    static MARKED: RefCell<Vec<Element>> = const { RefCell::new(Vec::new()) };
    static ON_MOVE: JsValue = Closure::<dyn Fn(Event)>::new(|event: Event| {
        if event.flag("isTrusted") {
            leave_for(None);
        }
    })
    .into_js_value();
}

/// Styles the element and its ancestors as hovered, until this pointer leaves them or the user moves theirs.
pub fn enter(element: &Element) {
    let pattern = RegExp::new(PSEUDO_CLASS, "g");
    let mut root = JsValue::UNDEFINED;
    for part in js::ancestry(element).filter(|part| !js::is(part, "html,body") && !part.has_attribute(MARK)) {
        let own_root = part.invoke("getRootNode", &[]);
        if own_root != root {
            root = own_root;
            let sheets = [root.elements("styleSheets"), root.elements("adoptedStyleSheets")].concat();
            sheets.iter().for_each(|sheet| widen(sheet, &pattern));
        }
        part.set_attribute(MARK, "").ok();
        MARKED.with_borrow_mut(|marked| marked.push(part));
    }
    ON_MOVE.with(|listener| {
        dom::window().invoke("addEventListener", &["mousemove".into(), listener.clone(), true.into()])
    });
}

/// Unmarks all that does not hold `next`.
pub fn leave_for(next: Option<&Element>) {
    let mut marked = MARKED.take();
    marked.retain(|part| next.is_some_and(|next| js::is_within(next, part)) || part.remove_attribute(MARK).is_err());
    MARKED.set(marked);
}

/// Takes a sheet or a rule, and all that is nested or imported in it.
fn widen(rule: &JsValue, pattern: &RegExp) {
    let selector = rule.prop("selectorText");
    if selector.is_string() {
        let selector: &JsString = selector.unchecked_ref();
        if selector.includes(":hover", 0) && !selector.includes(MARK, 0) {
            rule.put("selectorText", selector.replace_by_pattern(pattern, EITHER));
        }
    }
    for inner in rule.elements("cssRules").into_iter().chain(rule.element("styleSheet")) {
        widen(&inner, pattern);
    }
}
