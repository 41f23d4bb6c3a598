//! CSS selectors for what is read rather than acted on, and so cannot be known by its text.

use reader::{
    dom,
    js::{self, Dynamic},
};
use web_sys::Element;

use super::cards::classes;

/// One that matches this element alone.
pub fn of(element: &Element) -> String {
    let own = own_step(element);
    let is_only = dom::query_all(&own).is_ok_and(|all| all.len() == 1);
    let Some(parent) = element.parent_element().filter(|_| !is_only) else { return own };
    let siblings = parent.elements("children");
    if siblings.iter().filter(|sibling| js::is(sibling, &own)).count() == 1 {
        return format!("{} > {own}", of(&parent));
    }
    let place = siblings.iter().position(|sibling| sibling == element).unwrap_or_default();
    format!("{} > {own}:nth-child({})", of(&parent), place + 1)
}

/// One that matches the row and its like among its siblings.
pub fn of_rows(row: &Element) -> String {
    let (Some(parent), tag) = (row.parent_element(), row.local_name()) else { return of(row) };
    if tag == "tr" {
        let table = js::closest(row, "table").unwrap_or(parent);
        return format!("{} > tbody > tr", of(&table));
    }
    let siblings = parent.elements("children");
    let sharers = |class: &String| siblings.iter().filter(|sibling| classes(sibling).contains(class)).count();
    let class = classes(row).into_iter().rev().max_by_key(sharers).filter(|_| tag != "li");
    format!("{} > {tag}{}", of(&parent), class.map(|class| format!(".{}", escape(&class))).unwrap_or_default())
}

/// A name with a digit in it is likely to be made up anew for each page.
fn own_step(element: &Element) -> String {
    let lasts = |name: &String| !name.is_empty() && !name.contains(|c: char| c.is_ascii_digit());
    let id = element.get_attribute("id").filter(lasts).map(|id| format!("#{}", escape(&id)));
    let class = || classes(element).into_iter().find(lasts).map(|class| format!(".{}", escape(&class)));
    element.local_name() + &id.or_else(class).unwrap_or_default()
}

fn escape(name: &str) -> String {
    dom::window().prop("CSS").invoke("escape", &[name.into()]).as_string().unwrap_or_default()
}
