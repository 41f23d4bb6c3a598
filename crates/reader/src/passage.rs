//! Shows a cited passage in the live page.

use protocol::{Result, page::SelectText};
use wasm_bindgen::prelude::*;

use crate::{
    dom,
    js::{Dynamic, object},
};

#[wasm_bindgen]
extern "C" {
    /// The browser's own find-in-page, which reads across inline elements.
    #[wasm_bindgen(js_namespace = window)]
    fn find(text: &str) -> bool;
}

pub fn select(SelectText { text }: SelectText) -> Result<bool> {
    let Some(selection) = dom::window().get_selection().ok().flatten() else { return Ok(false) };
    // The search starts at the selection.
    selection.remove_all_ranges().ok();
    let found = find(&text);
    if let Some(element) = selection.anchor_node().and_then(|node| dom::parent(&node)) {
        element.invoke("scrollIntoView", &[object(&[("block", "center".into())])]);
    }
    Ok(found)
}
