//! Editors of code. They keep their document and their selection to themselves, and draw only the lines in view, so
//! they are worked by keys, and read by a copy.

use protocol::{
    Result, bail,
    page::{act::Caret, edit::Selection},
    text::with_lf,
};
use reader::{
    dom,
    js::{self, Dynamic},
};
use web_sys::Element;

use super::{
    clipboard, focus,
    synthetic::{shortcut, strike},
};

const EDITORS: &str = ".cm-editor,.CodeMirror,.monaco-editor,.ace_editor";
/// What takes the keys.
const INPUTS: &str = ".cm-content,.CodeMirror>div>textarea,.CodeMirror-code[contenteditable],\
                      .monaco-editor textarea.inputarea,.native-edit-context,.ace_text-input";
const LINES: &str = ".cm-content,.CodeMirror-code,.view-lines,.ace_text-layer";
/// A selection is made with a key press for each character.
const MAX_STEPS: usize = 5_000;

pub fn is_input(element: &Element) -> bool {
    js::is(element, INPUTS) || element.flag("editContext")
}

/// The editor that an element is part of. Its search box and its buttons are not.
pub fn editor_of(element: &Element) -> Option<Element> {
    let editor = js::as_element(element.invoke("closest", &[EDITORS.into()]))?;
    let is_apart = js::is(element, "input,select,button,textarea:not([aria-hidden])") && !is_input(element);
    (!is_apart).then_some(editor)
}

pub fn input_of(element: &Element) -> Option<Element> {
    js::as_element(editor_of(element)?.invoke("querySelector", &[INPUTS.into()]))
}

/// The lines in view.
pub fn drawn(input: &Element) -> String {
    let lines = editor_of(input).and_then(|editor| js::as_element(editor.invoke("querySelector", &[LINES.into()])));
    lines.as_ref().unwrap_or(input).string("innerText")
}

pub fn place_caret(caret: Caret) {
    strike(&shortcut('a'));
    if caret == Caret::End {
        press("ArrowRight", 1);
    }
}

/// All of the text. It leaves the caret at the end.
pub fn document(input: &Element) -> String {
    focus::move_to(Some(input));
    place_caret(Caret::SelectAll);
    let text = selected(input);
    press("ArrowRight", 1);
    // With nothing to select, a copy takes the line that the caret is on.
    if text == "\n" { String::new() } else { text }
}

fn selected(input: &Element) -> String {
    let shown = || match js::is(input, "textarea") {
        true => input.string("value"),
        false => dom::window().invoke("getSelection", &[]).invoke("toString", &[]).as_string().unwrap_or_default(),
    };
    with_lf(&clipboard::copy(input).unwrap_or_else(shown))
}

/// Tells how often the passage occurs, and selects it if that is once.
pub fn select(input: &Element, passage: &str, place: Selection) -> Result<usize> {
    let text = document(input);
    let count = text.matches(passage).count();
    let Some((head, tail)) = text.split_once(passage).filter(|_| count == 1) else { return Ok(count) };
    let [head, length, tail] = [head, passage, tail].map(|part| part.chars().count());
    if head.min(tail) + length > MAX_STEPS {
        bail!(LimitExceeded, "That passage is too far into {} to select. Replace it instead.", dom::label(input));
    }
    if head < tail {
        place_caret(Caret::SelectAll);
        press("ArrowLeft", 1);
        press("ArrowRight", head);
        press("Shift+ArrowRight", length);
    } else {
        press("ArrowLeft", tail);
        press("Shift+ArrowLeft", length);
    }
    if selected(input) != passage {
        bail!(NotApplied, "The caret of {} did not reach that passage. Replace it instead.", dom::label(input));
    }
    match place {
        Selection::Whole => {}
        Selection::Before => press("ArrowLeft", 1),
        Selection::After => press("ArrowRight", 1),
    }
    Ok(1)
}

fn press(chord: &str, times: usize) {
    for key in protocol::input::parse_keys(chord).unwrap_or_default() {
        for _ in 0..times {
            strike(&key);
        }
    }
}
