//! Remembers password fields and what they held, since a "show" toggle changes the field's type, swaps it for
//! another, or copies the value into plain text. None of this leaves the page.

use std::cell::RefCell;

use ax::secret::MASK;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};

/// A shorter value occurs in ordinary text by chance, where masking it would give it away.
const MIN_SCRUBBED_BYTES: usize = 6;
const MAX_FIELDS: usize = 32;

thread_local!(static FIELDS: RefCell<Vec<(Element, String)>> = const { RefCell::new(Vec::new()) });

/// Notes that `field` is or was a password field, and what it holds now.
pub fn note(field: &Element) {
    let value = field.unchecked_ref::<HtmlInputElement>().value();
    FIELDS.with_borrow_mut(|fields| match fields.iter().position(|(known, _)| known == field) {
        Some(_) if value.is_empty() => {}
        Some(at) => fields[at].1 = value,
        None => {
            if fields.len() == MAX_FIELDS {
                fields.remove(0);
            }
            fields.push((field.clone(), value));
        }
    });
}

/// Catches up with the document's password fields, so that a copy is masked even where it comes first.
pub fn note_all() {
    let fields = super::document().query_selector_all("input[type=password i]");
    fields.iter().flat_map(super::elements).take(MAX_FIELDS).for_each(|field| note(&field));
}

pub fn is_password(element: &Element) -> bool {
    if element.local_name() != "input" {
        return false;
    }
    let input = element.unchecked_ref::<HtmlInputElement>();
    let value = input.value();
    let known = input.type_() == "password"
        || FIELDS.with_borrow(|fields| {
            fields.iter().any(|(field, held)| field == element || (!value.is_empty() && *held == value))
        });
    if known {
        note(element);
    }
    known
}

/// Masks the passwords in `text`.
pub fn scrub(mut text: String) -> String {
    FIELDS.with_borrow(|fields| {
        for (_, held) in fields {
            if held.len() >= MIN_SCRUBBED_BYTES && text.contains(held.as_str()) {
                text = text.replace(held.as_str(), MASK);
            }
        }
    });
    text
}
