//! The fields that a commitment would send, with their real values.

use std::cell::RefCell;

use protocol::{
    page::guard::{Field, MASK, secret_kind},
    safety::SecretKind,
    text::clip,
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs,
};
use web_sys::Element;

use super::{find, selection, surroundings::DIALOGS};

pub const FIELDS: &str = "input:not([type=submit i],[type=button i],[type=reset i],[type=image i]),select,textarea,\
    [contenteditable]:not([contenteditable=false])";
const MAX_FIELDS: usize = 200;
const MAX_VALUE_CHARS: usize = 20_000;
/// How far from a control without a form its fields are sought.
const MAX_CLIMB: usize = 6;

/// A field that input was aimed at, and what it held before the first. Frameworks keep the `value` attribute in step
/// with the value, which hides that a field was edited.
#[derive(Clone)]
struct Touched {
    field: Element,
    before: String,
}

thread_local!(static TOUCHED: RefCell<Vec<Touched>> = const { RefCell::new(Vec::new()) });

pub fn touch(field: &Element) {
    if TOUCHED.with_borrow(|touched| touched.iter().any(|known| known.field == *field)) {
        return;
    }
    let before = default_of(field).unwrap_or_else(|| value_of(field));
    TOUCHED.with_borrow_mut(|touched| {
        touched.retain(|known| known.field.is_connected());
        touched.truncate(MAX_FIELDS);
        touched.push(Touched { field: field.clone(), before });
    });
}

pub fn secret(element: &Element) -> Option<SecretKind> {
    let kind = || {
        let hints =
            [element.string("name"), element.id(), element.string("placeholder"), dom::name(element)].join(" | ");
        secret_kind(&element.string("type"), &element.get_attribute("autocomplete").unwrap_or_default(), &hints)
    };
    if !js::is(element, "input") { None } else { kind().or(dom::is_secret(element).then_some(SecretKind::Password)) }
}

/// Every field of `form` or, without one, those nearest to `control`, with any others that were typed into.
pub fn around(control: &Element, form: Option<&Element>) -> Vec<Field> {
    let scope = scope_of(control, form);
    describe_all(control, form, scope.as_ref(), |_| true)
}

/// As [`around`], as a person sees them: an editor in place of the hidden text area that it fills when the form is
/// sent, and none of the checkboxes that only select rows.
pub fn for_card(control: &Element, form: Option<&Element>) -> Vec<Field> {
    let scope = scope_of(control, form);
    let editors = scope.iter().flat_map(|scope| find(scope, "iframe,[contenteditable],.CodeMirror")).take(MAX_FIELDS);
    let pairs: Vec<(Element, Element)> = editors.filter_map(|editor| Some((twin_of(&editor)?, editor))).collect();
    let is_own = |field: &Element| {
        let is_paired = pairs.iter().any(|(twin, editor)| twin == field || js::is_within(field, editor));
        let picks_row = || js::is(field, "tr [type=checkbox i],:checked") && selection::row_picked_by(field).is_some();
        !is_paired && !picks_row()
    };
    let mut fields = describe_all(control, form, scope.as_ref(), is_own);
    fields.extend(pairs.iter().map(|(twin, editor)| describe_editor(twin, editor)));
    fields
}

fn scope_of(control: &Element, form: Option<&Element>) -> Option<Element> {
    let has_fields = |outer: &Element| find(outer, FIELDS).next().is_some();
    let scope = form.cloned().or_else(|| js::closest(control, DIALOGS)).or_else(|| js::closest(control, "[role=form]"));
    scope.or_else(|| js::ancestry(control).take(MAX_CLIMB).find(has_fields))
}

fn describe_all(
    control: &Element,
    form: Option<&Element>,
    scope: Option<&Element>,
    wanted: impl Fn(&Element) -> bool,
) -> Vec<Field> {
    // Another form's fields are sent by its own button, but a letter's Send often stands just outside its form.
    let written = TOUCHED.with_borrow(|touched| {
        let letters = touched.iter().filter(|known| js::is(&known.field, "textarea"));
        Vec::from_iter(letters.filter_map(|known| known.field.element("form")))
    });
    let is_ours = |field: &Element| {
        form.is_some()
            || field.element("form").is_none_or(|own| written.contains(&own))
            || js::closest(control, DIALOGS).is_some()
    };
    let near = scope.iter().flat_map(|scope| find(scope, FIELDS)).filter(is_ours).filter(&wanted);
    let mut elements: Vec<Element> = near.take(MAX_FIELDS).collect();
    if form.is_some() {
        let linked = find(&dom::document(), "[form]").filter(|field| js::is(field, FIELDS) && wanted(field));
        elements.extend(linked.filter(|field| field.element("form").as_ref() == form).take(MAX_FIELDS));
    }
    let near = elements.len();
    let touched = TOUCHED.with_borrow(Vec::clone);
    for Touched { field, .. } in touched.iter().filter(|known| known.field.is_connected() && wanted(&known.field)) {
        if !elements.contains(field) && form.is_none_or(|form| js::is_within(field, form)) {
            elements.push(field.clone());
        }
    }
    let is_near =
        |index, element| index < near || element == control || scope.is_some_and(|scope| js::is_within(element, scope));
    let enabled = elements.iter().enumerate().filter(|(_, element)| !element.flag("disabled"));
    let described = enabled.map(|(index, element)| {
        let before = touched.iter().find(|known| known.field == *element).map(|known| known.before.clone());
        Field { afar: !is_near(index, element), ..describe(element, before.or_else(|| default_of(element))) }
    });
    described.collect()
}

fn kind_of(element: &Element) -> String {
    match () {
        () if js::is(element, "input") => element.string("type"),
        () if element.flag("isContentEditable") => "editor".into(),
        () => element.local_name(),
    }
}

fn value_of(element: &Element) -> String {
    match kind_of(element).as_str() {
        "checkbox" | "radio" => tick(element.flag("checked")),
        "file" => element.elements("files").iter().map(|file| file.string("name")).collect::<Vec<_>>().join(", "),
        "select" => options(element.elements("selectedOptions")),
        // An empty block may hold a character of no width, to keep its caret.
        "editor" => element.string("innerText").replace('\u{feff}', "").trim().into(),
        _ => element.string("value"),
    }
}

/// What the markup gave the field, where it says.
fn default_of(element: &Element) -> Option<String> {
    match kind_of(element).as_str() {
        "checkbox" | "radio" => Some(tick(element.flag("defaultChecked"))),
        "select" => {
            let all = element.elements("options");
            let marked: Vec<Element> = all.iter().filter(|option| option.flag("defaultSelected")).cloned().collect();
            let takes_first = marked.is_empty() && !element.flag("multiple");
            Some(options(if takes_first { all.into_iter().take(1).collect() } else { marked }))
        }
        "editor" => None,
        _ => element.prop("defaultValue").as_string(),
    }
}

fn tick(checked: bool) -> String {
    if checked { "checked" } else { "" }.into()
}

fn options(chosen: Vec<Element>) -> String {
    chosen.iter().map(|option| js::squeeze(&option.string("label"))).collect::<Vec<_>>().join(", ")
}

fn describe(element: &Element, before: Option<String>) -> Field {
    let (kind, value, secret) = (kind_of(element), value_of(element), secret(element));
    let before = before.filter(|before| *before != value);
    // A widget hides the select or the checkbox that it stands for, and that is still what the user set.
    let is_drawn = matches!(kind.as_str(), "select" | "checkbox" | "radio" | "file") && before.is_some();
    let hidden = kind == "hidden" || !(is_drawn || dom::is_visible(element));
    let shown = |text: &str| match secret {
        Some(_) if !text.is_empty() => MASK.into(),
        _ => clip(text, MAX_VALUE_CHARS).to_string(),
    };
    Field {
        label: if kind == "hidden" { String::new() } else { dom::name(element) },
        name: element.string("name"),
        stamp: ax::line::hash(&[&value, "\0", &element.string("value")].concat()),
        edited: before.is_some() && (kind != "radio" || !value.is_empty()),
        before: shown(&before.unwrap_or_default()),
        value: shown(&value),
        problem: element.string("validationMessage"),
        target: refs::existing(element),
        afar: false,
        hidden,
        kind,
        secret,
    }
}

/// The hidden text area that a visible editor has been put beside.
fn twin_of(editor: &Element) -> Option<Element> {
    let is_editor = !js::is(editor, "iframe") || framed_body(editor).is_some();
    let is_twin = |other: &Element| js::is(other, "textarea[name]") && !dom::is_visible(other);
    let before = |outer: Element| outer.previous_element_sibling().filter(is_twin);
    js::ancestry(editor).take(MAX_CLIMB).find_map(before).filter(|_| is_editor && dom::is_visible(editor))
}

fn framed_body(frame: &Element) -> Option<Element> {
    frame.element("contentDocument")?.element("body").filter(|body| body.flag("isContentEditable"))
}

fn describe_editor(twin: &Element, editor: &Element) -> Field {
    let body = framed_body(editor).unwrap_or_else(|| editor.clone());
    let (value, written) = (body.string("innerText").trim().to_owned(), twin.string("defaultValue"));
    // A parsed document runs no script and loads nothing.
    let parsed =
        js::construct("DOMParser", &[]).invoke("parseFromString", &[written.as_str().into(), "text/html".into()]);
    let before = parsed.element("body").map_or(written, |body| body.string("textContent"));
    let letters = |text: &str| text.split_whitespace().collect::<String>();
    let edited = letters(&before) != letters(&value);
    let label = twin.elements("labels").first().map(|label| js::squeeze(&label.string("textContent")));
    Field {
        label: label.unwrap_or_default(),
        name: twin.string("name"),
        kind: "editor".into(),
        stamp: ax::line::hash(&value),
        value: clip(&value, MAX_VALUE_CHARS).into(),
        before: if edited { clip(before.trim(), MAX_VALUE_CHARS).into() } else { String::new() },
        edited,
        ..Field::default()
    }
}
