//! Changing a control's value from within the page, along the paths that frameworks and editors listen to.

use protocol::{
    Result, bail,
    page::act::{Edit, EditKind, Edited, MANY_LINES},
    text::clip,
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs,
};
use wasm_bindgen::JsValue;
use web_sys::Element;

use super::{aim, clipboard, code, field, focus, leave, rich, scroll, select};

pub fn edit(call: Edit) -> Result<Edited> {
    let element = field::control(&refs::element(call.target)?);
    match call.edit {
        EditKind::Assign(value) => return assign(&element, value.trim()),
        EditKind::Insert(_) | EditKind::Paste { .. } if !focus::has_focus(&element) => {
            bail!(NotApplied, "{} lost the focus, so nothing was typed. Try again.", dom::label(&element))
        }
        EditKind::Insert(text) => insert(&element, &text),
        EditKind::Paste { text, html } => rich::paste(&element, &text, &html),
        EditKind::Leave { force } => leave::leave(&element, force),
        EditKind::ComeBack => leave::come_back(),
        EditKind::ReadDocument => return Ok(Ok(code::document(&element))),
        EditKind::Undo => rich::undo(&element),
        EditKind::Restore => rich::restore(&element),
    }
    Ok(Ok(String::new()))
}

fn assign(element: &Element, value: &str) -> Result<Edited> {
    if let Some(obstacle) = aim::disabled(element) {
        return Ok(Err(obstacle));
    }
    if element.flag("readOnly") {
        bail!(NotApplied, "{} is read-only. Click it: it may open a picker.", dom::label(element));
    }
    if dom::top_dialog().is_some_and(|dialog| !js::is_within(element, &dialog)) {
        bail!(Covered, "{} is behind a dialog. Close or answer that first.", dom::label(element));
    }
    scroll::into_view(element, "nearest");
    focus::move_to(Some(element));
    if element.local_name() == "select" {
        return Ok(select::select(element, value));
    }
    let kind = element.string("type");
    let before = element.prop("value");
    // A content script's setter is the browser's own, so React's record of the value stays old and it sees a change.
    element.put("value", value);
    let held = element.string("value");
    let accepted = match kind.as_str() {
        "range" => JsValue::from(value).unchecked_into_f64() == element.number("valueAsNumber") && !value.is_empty(),
        "color" => held.eq_ignore_ascii_case(value),
        _ => held.is_empty() == value.is_empty(),
    };
    if !accepted {
        element.put("value", before);
        bail!(
            InvalidArgument,
            "{} cannot hold \"{}\". Give {}.",
            dom::label(element),
            clip(value, 40),
            format_of(element, &kind)
        );
    }
    js::fire_change(element);
    Ok(Ok(held))
}

fn format_of(input: &Element, kind: &str) -> String {
    let limit = |name, default: &str| input.get_attribute(name).unwrap_or_else(|| default.into());
    match kind {
        "range" => {
            format!("a number from {} to {} in steps of {}", limit("min", "0"), limit("max", "100"), limit("step", "1"))
        }
        "color" => "a colour as #rrggbb".into(),
        "time" => "a time as HH:MM, in 24 hours".into(),
        "month" => "a month as YYYY-MM".into(),
        "week" => "a week as YYYY-Www".into(),
        "date" => "a real date as YYYY-MM-DD".into(),
        _ => "a date and time as YYYY-MM-DDTHH:MM".into(),
    }
}

/// Replaces the selection with `text`, which may be empty or have several lines.
pub fn insert(element: &Element, text: &str) {
    if text.is_empty() {
        return command(element, "delete", "deleteContentBackward", None);
    }
    // Code that is typed sets off closing brackets and completions. One character is meant as a key.
    let is_key = text.chars().nth(1).is_none() && text != "\n" && !element.flag("editContext");
    if code::is_input(element) && !is_key && clipboard::paste(element, text, None) {
        return;
    }
    if element.local_name() == "textarea" && text.lines().nth(MANY_LINES).is_some() {
        return insert_lines(element, text);
    }
    if !element.flag("isContentEditable") || !text.contains('\n') {
        return command(element, "insertText", "insertText", Some(text));
    }
    // Pasting is the one way to give an editor several lines that neither sends a chat message nor sets off
    // automatic indenting.
    if clipboard::paste(element, text, None) {
        return;
    }
    for (index, line) in text.split('\n').enumerate() {
        if index > 0 {
            command(element, "insertParagraph", "insertParagraph", None);
        }
        if !line.is_empty() {
            command(element, "insertText", "insertText", Some(line));
        }
    }
}

/// Chrome lays a text area out again for each line that a command inserts.
fn insert_lines(area: &Element, text: &str) {
    let fields = [("inputType", "insertFromPaste".into()), ("data", text.into())];
    if !js::fire(area, "InputEvent", "beforeinput", &fields) {
        return;
    }
    let (start, end) = (area.number("selectionStart"), area.number("selectionEnd"));
    // The limit binds a person, and not a script.
    let room = match area.number("maxLength") {
        limit if limit < 0.0 => u32::MAX,
        limit => (limit - area.number("textLength") + end - start) as u32,
    };
    let text = js_sys::JsString::from(text).substring(0, room);
    area.invoke("setRangeText", &[text.into(), start.into(), end.into(), "end".into()]);
    js::fire(area, "InputEvent", "input", &fields);
}

/// Runs an editing command as the browser would for a key: `beforeinput`, then the edit, then `input`.
pub fn command(element: &Element, name: &str, input_type: &str, text: Option<&str>) {
    let fields = [("inputType", input_type.into()), ("data", text.map_or(JsValue::NULL, JsValue::from))];
    // Firefox sends `beforeinput` itself for an extension's commands.
    if !js::is_firefox() && !js::fire(element, "InputEvent", "beforeinput", &fields) {
        return;
    }
    dom::document().invoke("execCommand", &[name.into(), false.into(), text.unwrap_or_default().into()]);
}
