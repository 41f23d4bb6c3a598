//! Moving the focus and the caret.

use protocol::{
    Error, Result, error,
    page::act::{Caret, Focus},
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs,
};
use wasm_bindgen::JsValue;
use web_sys::Element;

use super::{aim, code, field, leave, rich, scroll};

pub const FOCUSABLE: &str = "a[href],button,input,select,textarea,summary,iframe,[tabindex],\
                             [contenteditable]:not([contenteditable=false]),audio[controls],video[controls]";

/// The element that keys go to.
pub fn current() -> Element {
    let document = dom::document();
    let fallback = || document.element("body").or_else(|| document.document_element());
    dom::focused().or_else(fallback).unwrap_or_else(|| wasm_bindgen::JsCast::unchecked_into(document.clone()))
}

pub fn focus(call: Focus) -> Result<Option<Error>> {
    let shown = refs::element(call.target)?;
    let element = field::control(&shown);
    let label = || dom::label(&shown);
    if let Some(obstacle) = aim::disabled(&element) {
        return Ok(Some(obstacle));
    }
    if aim::boxes(&shown).first().and_then(aim::Area::in_viewport).is_none() {
        scroll::into_view(&shown, "center");
    }
    scroll::note_interaction(&shown);
    // A frame can keep its active element while another frame has the keyboard.
    if dom::window().prop("top") != JsValue::from(dom::window()) {
        dom::window().invoke("focus", &[]);
    }
    if !has_focus(&element) {
        leave::note_entry(&element);
    }
    move_to(Some(&element));
    if !has_focus(&element) {
        return Ok(Some(match dom::top_dialog().filter(|dialog| !js::is_within(&element, dialog)) {
            Some(dialog) => {
                error!(Covered, "{} is behind {}. Close or answer that first.", label(), aim::describe(&dialog))
            }
            None if !dom::is_visible(&shown) => aim::hidden(&shown),
            None => error!(
                NotApplied,
                "{} does not take the focus, which is on {}. Click it first.",
                label(),
                dom::label(&current())
            ),
        }));
    }
    let is_code = code::is_input(&element);
    if element.flag("isContentEditable") && !is_code {
        rich::remember(&element);
    }
    if call.caret == Caret::Keep {
        return Ok(None);
    }
    // Checked after focusing, which is when pages that fight autofill lift the attribute.
    if element.flag("readOnly") {
        return Ok(Some(error!(NotApplied, "{} is read-only. Click it: it may open a picker.", label())));
    }
    if is_code {
        code::place_caret(call.caret)
    } else {
        place_caret(&element, call.caret)
    }
    Ok(None)
}

pub fn has_focus(element: &Element) -> bool {
    let focused = current();
    focused == *element || (focused.flag("isContentEditable") && js::is_within(element, &focused))
}

/// Focuses `next`, or nothing.
pub fn move_to(next: Option<&Element>) {
    let previous = current();
    if Some(&previous) == next {
        return;
    }
    with_events(|| match next {
        Some(next) => editing_host(next).invoke("focus", &[js::object(&[("preventScroll", true.into())])]),
        None => previous.invoke("blur", &[]),
    });
}

/// A document that lacks the system's focus is sent no focus events, so they are made up if `work` moves the focus.
pub fn with_events<T>(work: impl FnOnce() -> T) -> T {
    let is_silent = || !dom::document().invoke("hasFocus", &[]).is_truthy();
    let (previous, was_silent) = (current(), is_silent());
    let output = work();
    let now = current();
    if !was_silent || now == previous || !is_silent() {
        return output;
    }
    for (target, other, kinds) in [(&previous, &now, ["blur", "focusout"]), (&now, &previous, ["focus", "focusin"])] {
        for (kind, bubbles) in kinds.into_iter().zip([false, true]).filter(|_| target.local_name() != "body") {
            js::fire(target, "FocusEvent", kind, &[("bubbles", bubbles.into()), ("relatedTarget", other.into())]);
        }
    }
    output
}

fn editing_host(element: &Element) -> Element {
    js::ancestry(element).take_while(|part| part.flag("isContentEditable")).last().unwrap_or_else(|| element.clone())
}

pub fn place_caret(element: &Element, caret: Caret) {
    if js::is(element, "input,textarea") {
        element.invoke("select", &[]);
        if caret == Caret::End {
            move_to_end(element);
        }
        return;
    }
    open_line(element);
    let selection = dom::window().invoke("getSelection", &[]);
    let (start, end) = (edge(element, false), edge(element, true));
    match caret {
        Caret::End => selection.invoke("collapse", &end),
        _ => selection.invoke("setBaseAndExtent", &[start, end].concat()),
    };
    announce_selection();
}

/// The browser's own event comes later, and an editor must know before the next input arrives.
pub fn announce_selection() {
    js::fire(&dom::document(), "Event", "selectionchange", &[]);
}

/// An editor that holds only an empty paragraph has no line for the caret to be on.
fn open_line(editor: &Element) {
    let innermost = std::iter::successors(editor.first_element_child(), Element::first_element_child).last();
    if let Some(block) = innermost.filter(|block| js::is(block, "p,div,li") && block.flag("isContentEditable"))
        && editor.string("textContent").trim().is_empty()
    {
        block.invoke("append", &[dom::document().invoke("createElement", &["br".into()])]);
    }
}

fn move_to_end(input: &Element) {
    if input.prop("selectionStart").is_null() {
        // Email and number inputs have no selection API, but a new value puts the caret at its end.
        let value = input.prop("value");
        input.put("value", "");
        input.put("value", value);
    } else {
        // An offset past the end means the end.
        let end = JsValue::from(i32::MAX);
        input.invoke("setSelectionRange", &[end.clone(), end]);
    }
}

/// The node and the offset of an editor's start or end. Editors map a selection to their model only when its ends
/// lie in the leaves.
pub fn edge(editor: &Element, end: bool) -> [JsValue; 2] {
    if !end {
        return [leaf(editor, "firstChild"), 0.into()];
    }
    let last = leaf(editor, "lastChild");
    let offset = match last.prop("length").as_f64() {
        Some(characters) => characters,
        // A `br` at the end only holds the line open.
        None => last.prop("childNodes").number("length") - f64::from(last.prop("lastChild").prop("localName") == "br"),
    };
    [last, offset.into()]
}

/// The outermost node at one end of an editor that can hold a caret.
fn leaf(element: &Element, side: &str) -> JsValue {
    let mut node = JsValue::from(element);
    loop {
        let child = node.prop(side);
        let is_text = child.number("nodeType") == 3.0;
        let holds_caret = is_text || (child.flag("isContentEditable") && child.flag("firstChild"));
        if !holds_caret {
            return node;
        }
        node = child;
    }
}

/// Moves the focus as Tab would, within this document.
pub fn tab(backwards: bool) {
    let from = current();
    let dialog = dom::top_dialog();
    let stops = |element: &Element| {
        let in_order = element.number("tabIndex") >= 0.0
            || (element.flag("isContentEditable") && !element.has_attribute("tabindex"));
        in_order
            && !js::is(element, ":disabled")
            && js::closest(element, "[inert]").is_none()
            && dom::is_visible(element)
    };
    let mut order = dom::query_all(FOCUSABLE).unwrap_or_default();
    order.retain(|element| {
        *element == from || (stops(element) && dialog.as_ref().is_none_or(|top| js::is_within(element, top)))
    });
    let mut ranked: Vec<(u32, usize)> = (order.iter().enumerate())
        .map(|(index, element)| {
            (Some(element.number("tabIndex") as u32).filter(|&rank| rank > 0).unwrap_or(u32::MAX), index)
        })
        .collect();
    if backwards {
        ranked.iter_mut().for_each(|(rank, index)| (*rank, *index) = (!*rank, !*index));
    }
    let place = |entry: &(u32, usize)| &order[if backwards { !entry.1 } else { entry.1 }];
    let here = ranked.iter().find(|entry| *place(entry) == from);
    let next = ranked.iter().filter(|entry| here.is_none_or(|here| *entry > here)).min().or(ranked.iter().min());
    if let Some(next) = next.map(place) {
        move_to(Some(next));
        scroll::into_view(next, "nearest");
        if next.local_name() == "input" {
            next.invoke("select", &[]);
        }
    }
}
