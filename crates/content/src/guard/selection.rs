//! The rows of a list that are ticked or selected, which a button elsewhere may work on.

use protocol::{page::guard::Selection, text::clip};
use reader::{
    dom,
    js::{self, Dynamic},
};
use web_sys::Element;

use super::find;

pub const ROWS: &str = "tr,li,[role=row],[role=listitem]";
const BOXES: &str = "input[type=checkbox i],[role=checkbox]";
const TICKED: &str = "input[type=checkbox i]:checked,[role=checkbox][aria-checked=true]";
const SELECTED: &str = ":is(tr,li,[role=row],[role=listitem]):is([aria-selected=true],[class*=selected i])";
/// What is selected in one of these is a place or a value, and no record.
const NAVIGATION: &str = "nav,thead,tfoot,[role=navigation],[role=tablist],[role=tab],[role=tree],[role^=menu],\
    [role=listbox],[role=option],[contenteditable]";
const MAX_ROWS: usize = 100;
const MAX_ROW_CHARS: usize = 120;
/// How far up from a control the container that it shares with the list may be, for it to be the list's own.
const NEAR: usize = 7;

pub fn of(control: &Element, form: Option<&Element>) -> Selection {
    let document = dom::document();
    let ticks = find(&document, TICKED).filter(|tick| !tick.flag("defaultChecked") || js::is(tick, "tr *"));
    let mut rows: Vec<Element> = ticks.filter_map(|tick| row_picked_by(&tick)).collect();
    let ticked = !rows.is_empty();
    if !ticked {
        rows.extend(find(&document, SELECTED).filter(is_selected_record));
    }
    rows.dedup();
    // A form that is sent by itself takes no rows from outside it.
    if let Some(form) =
        form.filter(|form| find(form, "textarea,input[type=text i]").any(|field| dom::is_visible(&field)))
    {
        let in_dialog = js::closest(form, super::surroundings::DIALOGS).is_some();
        rows.retain(|row| in_dialog || js::is_within(row, form));
    }
    let names: Vec<String> = rows.iter().take(MAX_ROWS).map(name).collect();
    let holds_rows = |outer: &Element| rows.first().is_some_and(|row| js::is_within(row, outer));
    let keys: Vec<String> = rows.iter().map(|row| clip(&name_of_first_cell(row), 40).into()).collect();
    Selection {
        count: rows.len() as u32,
        ticked: ticked && !rows.is_empty(),
        near: js::ancestry(control).take(NEAR).any(|outer| holds_rows(&outer)),
        stamp: ax::line::hash(&keys.join("\0")),
        rows: names,
    }
}

fn is_selected_record(row: &Element) -> bool {
    let says_so = |class: &str| class.rsplit(['-', '_']).next() == Some("selected") && !class.contains("not");
    let is_selected = js::is(row, "[aria-selected=true]") || row.string("className").split(' ').any(says_so);
    // A table that calls itself a list box still holds records.
    is_selected
        && (js::is(row, "tbody>tr:not(nav *)") || js::closest(row, NAVIGATION).is_none())
        && dom::is_visible(row)
}

/// The row that a checkbox selects. One that is a setting, or an entry in a list of labelled options, selects none.
pub fn row_picked_by(tick: &Element) -> Option<Element> {
    if !js::is(tick, BOXES) || js::closest(tick, NAVIGATION).is_some() {
        return None;
    }
    // Lists that are built of plain boxes repeat the checkbox's container.
    let is_repeated = |outer: &Element| {
        let is_twin = |other: Element| other.string("className") == outer.string("className") && boxes_in(&other) == 1;
        outer.previous_element_sibling().into_iter().chain(outer.next_element_sibling()).any(is_twin)
    };
    let row = js::closest(tick, ROWS).or_else(|| {
        js::ancestry(tick).skip(1).take(5).find(|outer| is_repeated(outer) && find(outer, "a[href]").next().is_some())
    })?;
    let leads = find(&row, "input:not([type=hidden i]),select,textarea,[role=checkbox]").next().as_ref() == Some(tick);
    let labels = tick.elements("labels");
    let labelled: usize = labels.iter().map(|label| js::squeeze(&label.string("innerText")).len()).sum();
    let says_more = js::squeeze(&row.string("innerText")).len() > labelled + 2;
    let is_setting = js::is(&row, "tr")
        && row.first_element_child().is_some_and(|cell| !js::is_within(tick, &cell) && js::is(&cell, "th"));
    let is_header = find(&row, "th[scope=col i],[role=columnheader]").next().is_some();
    let nests_options = boxes_in(&row) > 1 && js::is(&row, "li");
    (leads && says_more && !is_setting && !is_header && !nests_options && dom::is_visible(&row)).then_some(row)
}

fn boxes_in(element: &Element) -> usize {
    find(element, BOXES).take(2).count()
}

/// Enough to tell the row from others, without the times and counts that change by themselves.
fn name_of_first_cell(row: &Element) -> String {
    let value = find(row, BOXES).next().map(|tick| tick.string("value")).unwrap_or_default();
    [value, name(row)].concat()
}

/// What a row says, without its controls: the first few texts that a person sees in it.
pub fn name(row: &Element) -> String {
    let mut parts = Vec::new();
    collect(row, &mut parts, 0);
    if !parts.is_empty() {
        parts.splice(..0, leading_button(row));
    }
    let name = ax::secret::mask_cards(&parts.join(" · ")).into_owned();
    clip(&dom::passwords::scrub(name), MAX_ROW_CHARS).into()
}

/// In a list of files, a row's name is often its one worded button, which stands before all its other text.
fn leading_button(row: &Element) -> Option<String> {
    let texts = find(row, "button,[role=button]").take(8).map(|button| js::squeeze(&button.string("innerText")));
    let [only] = <[String; 1]>::try_from(Vec::from_iter(texts.filter(|text| !text.is_empty()))).ok()?;
    js::squeeze(&row.string("innerText")).starts_with(&only).then_some(only)
}

fn collect(element: &Element, parts: &mut Vec<String>, depth: usize) {
    const MAX_PARTS: usize = 4;
    // A cell that is marked as having actions holds the record's name too.
    const CONTROLS: &str = "button,select,textarea,script,style,svg,[role=button],[role=menu],\
        [class*=actions i]:not([class*=has-],[class*=with-])";
    for node in element.elements("childNodes") {
        if parts.len() >= MAX_PARTS || depth > 12 {
            return;
        }
        match node.number("nodeType") as u16 {
            web_sys::Node::TEXT_NODE => {
                let text = js::squeeze(&node.string("data"));
                if text.chars().any(char::is_alphanumeric) && !parts.contains(&text) {
                    parts.push(text);
                }
            }
            web_sys::Node::ELEMENT_NODE if !js::is(&node, CONTROLS) && is_seen(&node) => {
                collect(&node, parts, depth + 1)
            }
            _ => {}
        }
    }
}

/// Text for screen readers alone is drawn in a box of one pixel, or far off the page.
fn is_seen(element: &Element) -> bool {
    let area = element.get_bounding_client_rect();
    (area.width() > 1.0 && area.right() > -5_000.0) || js::style(element, "display") == "contents"
}
