//! Which of several elements belongs with a piece of text, by the page's own grouping.

use protocol::{Ref, Result, page::act::FindNearest};
use reader::{dom::ITEMS, js, refs};
use web_sys::Element;

pub fn find_nearest(FindNearest { refs: candidates, text }: FindNearest) -> Result<Vec<Ref>> {
    let wanted = js::fold(&text);
    let mut groups: Vec<(Ref, Element)> = Vec::new();
    for target in candidates {
        groups.extend(group_with(&refs::element(target)?, &wanted).map(|group| (target, group)));
    }
    let holds_a_smaller =
        |group: &Element| groups.iter().any(|(_, other)| other != group && js::is_within(other, group));
    Ok(groups.iter().filter(|(_, group)| !holds_a_smaller(group)).map(|(target, _)| *target).collect())
}

/// The smallest ancestor that holds the text, unless the text is in a sibling of the element's own item.
fn group_with(element: &Element, wanted: &str) -> Option<Element> {
    let mut branch = element.clone();
    loop {
        let group = branch.parent_element()?;
        if !holds(&group, wanted) {
            branch = group;
            continue;
        }
        let mut siblings = std::iter::successors(group.first_element_child(), Element::next_element_sibling);
        let is_elsewhere = siblings.any(|other| other != branch && are_items(&other, &branch) && holds(&other, wanted));
        return (!is_elsewhere).then_some(group);
    }
}

fn holds(element: &Element, wanted: &str) -> bool {
    js::fold(&element.text_content().unwrap_or_default()).contains(wanted)
}

/// Items of one list: marked up as such, or cards that are built alike.
fn are_items(a: &Element, b: &Element) -> bool {
    let class = |element: &Element| element.get_attribute("class").filter(|class| !class.is_empty());
    let has_parts = |element: &Element| element.child_element_count() > 1;
    let alike = a.tag_name() == b.tag_name() && class(a).is_some() && class(a) == class(b);
    (js::is(a, ITEMS) && js::is(b, ITEMS)) || (alike && has_parts(a) && has_parts(b) && !js::is(a, "td,th"))
}
