//! Which hidden elements the page's style rules show when the pointer is over something around them.

use std::cell::RefCell;

use ax::{Css, Element as _, Keyword};
use js_sys::{JsString, RegExp};
use wasm_bindgen::prelude::*;

use super::El;
use crate::js::Dynamic;

/// Not as part of an escaped class name, such as `.md\:hover\:block`.
const PSEUDO_CLASS: &str = r":not\(:hover\)|(?<!\\):hover(?![\w\\-])";
/// Each property that can hide, with the value that does.
const WAYS: [(Css, Keyword); 3] =
    [(Css::Display, Keyword::None), (Css::Opacity, Keyword::Zero), (Css::Visibility, Keyword::Hidden)];
const MAX_SELECTORS: usize = 300;

// A page may have tens of thousands of rules, so their selectors are searched without being copied.
#[wasm_bindgen]
extern "C" {
    type Rule;
    #[wasm_bindgen(method, getter, js_name = selectorText)]
    fn selector(this: &Rule) -> Option<JsString>;

    type Searchable;
    #[wasm_bindgen(method)]
    fn includes(this: &Searchable, part: &JsString) -> bool;
}

#[derive(Default)]
struct Rules {
    /// How many rules the sheets had at their top level.
    count: u32,
    /// That is known to hold for the present walk.
    is_fresh: bool,
    /// For each of the [`WAYS`], what a rule shows on hover, as selectors that match wherever the pointer is.
    selectors: [Vec<String>; 3],
}

thread_local!(static RULES: RefCell<Rules> = RefCell::default());

/// Call this before a walk. The sheets are read only if it comes to need them.
pub fn doubt() {
    RULES.with_borrow_mut(|rules| rules.is_fresh = false);
}

pub fn shows(element: &El) -> bool {
    let Some(way) = WAYS.iter().position(|(property, hides)| element.css(*property) == *hides) else { return false };
    RULES.with_borrow_mut(|rules| {
        rules.refresh();
        !rules.selectors[way].is_empty() && element.web().matches(&rules.selectors[way].join(",")) == Ok(true)
    })
}

impl Rules {
    fn refresh(&mut self) {
        if std::mem::replace(&mut self.is_fresh, true) {
            return;
        }
        let sheets = super::document().elements("styleSheets");
        let count: u32 = sheets.iter().map(|sheet| sheet.prop("cssRules").number("length") as u32).sum();
        if std::mem::replace(&mut self.count, count) != count {
            self.selectors = Default::default();
            for sheet in &sheets {
                self.collect(sheet);
            }
        }
    }

    /// Takes a sheet or a group of rules.
    fn collect(&mut self, group: &JsValue) {
        let hover = JsString::from(":hover");
        for rule in group.elements("cssRules").into_iter().chain(group.element("styleSheet")) {
            match rule.unchecked_ref::<Rule>().selector() {
                Some(list) if list.unchecked_ref::<Searchable>().includes(&hover) => {
                    self.add(&String::from(list), &rule.prop("style"))
                }
                Some(_) => {}
                None => self.collect(&rule),
            }
        }
    }

    fn add(&mut self, list: &str, style: &JsValue) {
        for selector in ax::hover::of_descendants(list) {
            let is_inverse = selector.contains(":not(:hover)");
            for ((property, hides), selectors) in WAYS.iter().zip(&mut self.selectors) {
                let value = style.string(property.as_str());
                if !value.is_empty() && (value == hides.as_str()) == is_inverse && selectors.len() < MAX_SELECTORS {
                    let always = JsString::from(selector).replace_by_pattern(&RegExp::new(PSEUDO_CLASS, "g"), ":is(*)");
                    selectors.push(String::from(always));
                }
            }
        }
    }
}
