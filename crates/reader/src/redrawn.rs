//! Finding the control that a page has drawn in place of one that it threw away.
//!
//! A wrong guess would act on another record, so the new control must be the only one that is like the old in every
//! way that can be told, in an item that reads the same.

use ax::line::hash;
use web_sys::Element;

use crate::{
    dom::{self, ITEMS},
    js,
};

/// What a control does, or to which record.
const TELLING: [&str; 8] = ["id", "name", "type", "href", "value", "form", "formaction", "onclick"];
const HEADINGS: &str = "h1,h2,h3,legend,[role=heading]";
const MAX_HEADINGS: usize = 12;

/// Stands for what the page is about, for controls that are in no item.
pub fn topic() -> u32 {
    let headings = dom::document().query_selector_all(HEADINGS).ok();
    let texts =
        (0..MAX_HEADINGS as u32).map_while(|at| headings.as_ref()?.get(at)).map(|heading| heading.text_content());
    hash(&(dom::document().url().ok(), texts.collect::<Vec<_>>()))
}

/// `old` has left the document, and was seen under `old_topic`. `is_namesake` says whether an element has its role and
/// name.
pub fn successor(old: &Element, old_topic: u32, is_namesake: impl Fn(&Element) -> bool) -> Option<Element> {
    let item =
        |element: &Element| js::closest(element, ITEMS).map(|item| js::fold(&item.text_content().unwrap_or_default()));
    let old_item = item(old);
    if old_topic != topic() {
        return None;
    }
    let mut alike = dom::query_all(&old.local_name()).ok()?.into_iter().filter(|new| {
        attributes(new) == attributes(old) && item(new) == old_item && dom::is_visible(new) && is_namesake(new)
    });
    alike.next().filter(|_| alike.next().is_none())
}

/// Data attributes often hold a record's id.
fn attributes(element: &Element) -> Vec<(String, String)> {
    let names = element.get_attribute_names().into_iter().filter_map(|name| name.as_string());
    let telling = names.filter(|name| TELLING.contains(&name.as_str()) || name.starts_with("data-"));
    telling.filter_map(|name| element.get_attribute(&name).map(|value| (name, value))).collect()
}
