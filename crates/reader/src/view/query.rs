//! Reads single things: the selection, matches of a selector, and the addresses of links.

use ax::{Element as _, Tag, secret::mask_cards};
use protocol::{
    Result,
    page::view::{GetAddresses, GetSelection, Match, Matches, Query},
    text::clip,
};
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::{
    dom::{self, El, passwords, raw},
    refs,
};

pub fn selection(_: GetSelection) -> Result<String> {
    Ok(selected())
}

/// The selected text, with secrets masked.
pub fn selected() -> String {
    passwords::note_all();
    let in_page =
        || Some(String::from(dom::window().get_selection().ok()??.unchecked_ref::<js_sys::Object>().to_string()));
    let text = dom::focused().and_then(|field| selected_in(&field)).or_else(in_page).unwrap_or_default();
    mask_cards(&passwords::scrub(text)).into()
}

/// A field keeps its selection to itself in Firefox, and would give away a secret in Chrome.
fn selected_in(field: &Element) -> Option<String> {
    if !matches!(El::new(field).tag(), Tag::Input | Tag::Textarea) {
        return None;
    }
    let get = |property| field.unchecked_ref::<raw::Element>().get(property);
    let (start, end) = (get("selectionStart").as_f64()? as u32, get("selectionEnd").as_f64()? as u32);
    let value: js_sys::JsString = get("value").unchecked_into();
    (start < end).then(|| if dom::is_secret(field) { ax::secret::MASK.into() } else { value.slice(start, end).into() })
}

pub fn query(call: Query) -> Result<Matches> {
    passwords::note_all();
    let mut found = dom::query_all(&call.selector)?;
    if call.only_hosts {
        found.retain(|element| El::new(element).tag().may_host_shadow() && dom::shadow_root(element).is_some());
    }
    Ok(Matches { total: found.len(), elements: found.iter().take(call.limit).map(describe).collect() })
}

fn describe(element: &Element) -> Match {
    let own = El::new(element);
    let rendered = ax::sight::is_rendered(&own);
    let visible = dom::is_visible(element);
    let mode = dom::shadow_root(element).and_then(|root| root.unchecked_ref::<raw::Element>().get("mode").as_string());
    let name = if rendered { clip(&mask_cards(&ax::name(&own)), 200).into() } else { String::new() };
    let text = match own.tag().is_field() {
        _ if !visible => String::new(),
        true => dom::value(element),
        false => Some(dom::name(element)).filter(|_| name.is_empty()).unwrap_or_default(),
    };
    Match {
        target: refs::of(element),
        tag: element.local_name(),
        id: own.attr(ax::Attr::Id).unwrap_or_default(),
        role: dom::role(element).as_str().into(),
        name,
        visible,
        text: clip(&text, 200).into(),
        shadow: mode.unwrap_or_default(),
    }
}

pub fn addresses(call: GetAddresses) -> Result<Vec<String>> {
    let address = |target| refs::element(target).ok()?.unchecked_ref::<raw::Element>().get("href").as_string();
    Ok(call.refs.into_iter().map(|target| address(target).unwrap_or_default()).collect())
}
