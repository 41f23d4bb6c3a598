//! What stands around a control: its row, dialog or section, and what kind of editor it is.

use protocol::{
    page::guard::{Control, Editor, Within},
    text::clip,
};
use reader::{
    dom,
    js::{self, Dynamic},
};
use web_sys::Element;

use super::{find, selection};

pub const DIALOGS: &str = "dialog,[role$=dialog],[aria-modal=true],.modal";
const HEADINGS: &str = "h1,h2,h3,h4,legend,[role=heading],.header,[class*=modal-title],[class*=dialog-title]";
const CODE_EDITORS: &str = ".cm-editor,.CodeMirror,.monaco-editor,.ace_editor";
const MENUS: &str = "nav,[role=navigation],[role^=menu],[role=tablist],[role=toolbar]";
const MAX_CONTEXT_CHARS: usize = 800;
/// A container with more text than this is a page, not a row or a dialog.
const MAX_GROUP_CHARS: usize = 4_000;
const MAX_CLIMB: usize = 8;
/// An editor of this height, in pixels, is made for several lines.
const TALL: f64 = 90.0;

pub fn describe(control: &Element, form: Option<&Element>, facts: &mut Control) {
    let dialog = js::closest(control, DIALOGS);
    let is_inside = |row: &Element| dialog.as_ref().is_none_or(|dialog| js::is_within(row, dialog));
    let row = js::ancestry(control)
        .filter(|outer| js::is(outer, selection::ROWS))
        .filter(is_inside)
        .find(|row| is_record(row, control));
    let group = if let Some(row) = row {
        facts.within = Within::Row;
        facts.subject = selection::name(&row);
        facts.context.clone_from(&facts.subject);
        Some(row).filter(|row| !js::is(row, "tr"))
    } else if let Some(dialog) = dialog {
        facts.within = Within::Dialog;
        facts.subject = heading_in(&dialog, control).unwrap_or_default();
        Some(dialog)
    } else {
        if js::closest(control, "[role=toolbar],[class*=toolbar i]").is_some() {
            facts.within = Within::Toolbar;
        }
        let headed = js::ancestry(control).skip(1).find_map(|outer| heading_in(&outer, control));
        facts.subject = edited_title().filter(|_| form.is_none()).or(headed).unwrap_or_default();
        section(control, form).filter(|_| js::closest(control, "[class*=tabs i],[role=tablist],[role^=menu]").is_none())
    };
    if let Some(group) = group.filter(|group| size(group) <= MAX_GROUP_CHARS) {
        facts.context = text_of(&group, form.filter(|_| facts.within == Within::Page && has_fields(form)));
    }
}

/// An editor that fills the page has its record's name in a heading that can be typed into.
fn edited_title() -> Option<String> {
    let title = find(&dom::document(), "h1[contenteditable=true]").find(dom::is_visible)?;
    let text = js::squeeze(&title.string("innerText"));
    text.contains(char::is_alphanumeric).then(|| clip(&text, 120).into())
}

/// A text that is far above every limit is not copied to be measured exactly.
fn size(element: &Element) -> usize {
    let text = element.prop("innerText");
    match text.is_string().then(|| js_sys::JsString::from(text.clone()).length() as usize) {
        Some(length) if length > 10 * MAX_GROUP_CHARS => length,
        _ => js::squeeze(&text.as_string().unwrap_or_default()).len(),
    }
}

fn has_fields(form: Option<&Element>) -> bool {
    form.is_some_and(|form| find(form, "input:not([type=hidden i],[type=submit i]),select,textarea").next().is_some())
}

/// A row stands for a record if it says more than its controls do. An item of a menu does not.
fn is_record(row: &Element, control: &Element) -> bool {
    let name = selection::name(row);
    let says_more = !name.is_empty() && !js::squeeze(&control.string("textContent")).contains(&name);
    let is_editor = find(row, "textarea,input[type=text i]").filter(dom::is_visible).nth(1).is_some();
    says_more && !is_editor && js::closest(row, MENUS).is_none() && size(row) <= MAX_GROUP_CHARS
}

/// The last heading of `outer` that comes before the control, or else its only one.
fn heading_in(outer: &Element, control: &Element) -> Option<String> {
    const FOLLOWING: u16 = 4;
    let is_heading = |heading: &&Element| {
        let is_bar = js::is(heading, "div.header") && find(heading, "a,button").next().is_some();
        !is_bar && dom::is_visible(heading) && !js::is_within(control, heading) && js::closest(heading, MENUS).is_none()
    };
    let headings: Vec<Element> = find(outer, HEADINGS).take(40).collect();
    let precedes = |heading: &&Element| heading.compare_document_position(control) & FOLLOWING != 0;
    let is_page = js::is(outer, "main,body,html,[role=main]");
    let title = headings.iter().filter(|heading| is_page && js::is(heading, "h1")).find(is_heading);
    let before = || headings.iter().filter(precedes).rfind(is_heading);
    let only = || {
        let mut real = headings.iter().filter(is_heading);
        real.next().filter(|_| real.next().is_none())
    };
    let text = js::squeeze(&title.or_else(before).or_else(only)?.string("innerText"));
    Some(clip(&text, 120).to_string()).filter(|text| !text.is_empty())
}

/// The nearest container that says more than the control does. A form with fields of its own speaks for itself.
fn section(control: &Element, form: Option<&Element>) -> Option<Element> {
    if has_fields(form) {
        return form.cloned();
    }
    let said_by_controls = |outer: &Element| -> usize {
        find(outer, "button,a[href],[role=button]")
            .take(20)
            .filter(|other| !js::is(other, "li a,td a"))
            .map(|other| size(&other) + 1)
            .sum()
    };
    let says_more = |outer: &Element| size(outer) > said_by_controls(outer).max(size(control)) + 8;
    js::ancestry(form.unwrap_or(control)).take(MAX_CLIMB).find(says_more)
}

/// The labels of `form` are on the card already, but its totals are not. A long text keeps its end, where they are.
fn text_of(group: &Element, form: Option<&Element>) -> String {
    // The options that were not chosen say nothing.
    let options = find(group, "select").map(|list| list.string("innerText")).filter(|options| options.contains('\n'));
    let text = options.fold(group.string("innerText"), |text, options| text.replacen(&options, "", 1));
    let is_telling = |line: &&str| line.contains(['$', '€', '£', '¥', '₹', '?']) || is_sum(line);
    // Nor do the names of the buttons, unless they hold a sum.
    let buttons: Vec<String> = find(group, "button").take(20).map(|button| button.string("innerText")).collect();
    let is_button = |line: &str| buttons.iter().any(|name| name.trim() == line.trim());
    let lines = text.lines().filter(|line| is_telling(line) || (form.is_none() && !is_button(line)));
    let text = dom::passwords::scrub(js::squeeze(&lines.collect::<Vec<_>>().join(" ")));
    let length = text.chars().count();
    if length <= MAX_CONTEXT_CHARS {
        return text;
    }
    let end: String = text.chars().skip(length - MAX_CONTEXT_CHARS / 2).collect();
    [&*clip(&text, MAX_CONTEXT_CHARS / 2), " ", &end].concat()
}

/// Whether the line has a number with two decimals.
fn is_sum(line: &str) -> bool {
    let is_cents = |at: &[u8]| b".,".contains(&at[1]) && [at[0], at[2], at[3]].iter().all(u8::is_ascii_digit);
    line.as_bytes().windows(4).any(is_cents)
}

pub fn editor(element: &Element) -> Editor {
    const EDITABLE: &str = "[contenteditable]:not([contenteditable=false])";
    let nearby = |levels: usize| js::ancestry(element).take(levels).last();
    let has = |outer: Option<Element>, selector: &str, count: usize| {
        outer.is_some_and(|outer| find(&outer, selector).take(count).count() == count)
    };
    let is_rich = element.flag("isContentEditable");
    // In a form with a button of its own, a text area's Enter is a line break.
    let in_posted_form = js::is(element, "form[method=post i] textarea") && element.number("rows") > 2.0;
    let is_block = js::is(element, "body,p,h1,h2,h3,h4,li,li *,td *") || has(nearby(4), EDITABLE, 2);
    if js::closest(element, CODE_EDITORS).is_some() {
        Editor::Code
    } else if js::is(element, "[enterkeyhint=send i]") || has(nearby(5), "[role=log]", 1) {
        Editor::Chat
    } else if element.get_bounding_client_rect().height() >= TALL
        || in_posted_form
        || (is_rich && (is_block || has(Some(element.clone()), "h1,h2,h3,table", 1)))
    {
        Editor::Document
    } else {
        Editor::Box
    }
}
