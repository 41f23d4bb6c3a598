//! Editors of rich text: pasting structure, reading it back, and taking back an edit that went wrong.

use std::cell::RefCell;

use protocol::{
    Result,
    page::{
        act::{Caret, FieldKind, FieldState},
        edit::{Format, ReadBlocks},
    },
};
use reader::{
    dom,
    js::{self, Dynamic},
};
use wasm_bindgen::JsCast;
use web_sys::Element;

use super::{clipboard, focus, synthetic};

const FORMATS: [(Format, &str); 9] = [
    (Format::Heading, "h1,h2,h3,h4,h5,h6,[role=heading]"),
    (Format::List, "li,[role=listitem]"),
    (Format::Quote, "blockquote"),
    (Format::Code, "code,pre,[class*=code-block]"),
    (Format::Table, "table"),
    (Format::Link, "a[href]"),
    (Format::Bold, "b,strong,[style*='font-weight: bold'],[style*='font-weight: 700']"),
    (Format::Italic, "i,em,[style*='font-style: italic'],[class*=italic i]"),
    (Format::Strike, "s,del,strike,[style*=line-through],[class*=strikethrough i]"),
];

/// An editor as it was before it was written in.
struct Earlier {
    /// The editor and its ancestors, which it may have left since.
    lineage: Vec<Element>,
    copy: Element,
    text: String,
}

thread_local!(static EARLIER: RefCell<Option<Earlier>> = const { RefCell::new(None) });

pub fn remember(editor: &Element) {
    let copy = editor.invoke("cloneNode", &[true.into()]).unchecked_into();
    EARLIER.set(Some(Earlier { lineage: js::ancestry(editor).collect(), copy, text: text(editor) }));
}

/// `innerText` would include what editors draw in the text without it being text: placeholders and widgets.
pub fn text(editor: &Element) -> String {
    let mut text = editor.string("innerText");
    let ornaments = "[contenteditable=false][aria-hidden=true],[contenteditable=false][class*=placeholder i],[data-slate-placeholder]";
    for ornament in js::items(&editor.invoke("querySelectorAll", &[ornaments.into()])) {
        text = text.replacen(&ornament.string("innerText"), "", 1);
    }
    text
}

pub fn formats(editor: &Element) -> Vec<Format> {
    let is_used = |selector: &str| {
        let parts = js::items(&editor.invoke("querySelectorAll", &[selector.into()]));
        parts.iter().any(|part| !part.string("textContent").trim().is_empty())
    };
    FORMATS.iter().filter(|(_, selector)| is_used(selector)).map(|(format, _)| *format).collect()
}

/// It holds a title, a value or source text, in which Markdown means nothing.
pub fn is_plain(editor: &Element) -> bool {
    js::is(editor, "[contenteditable=plaintext-only i],[aria-multiline=false],[role=spinbutton],h1,pre,code")
        || js::style(editor, "display") == "inline"
        || (js::style(editor, "fontFamily").contains("monospace") && js::is(editor, "[spellcheck=false]"))
}

/// Replaces the selection. An editor that takes no markup gets `text`.
pub fn paste(editor: &Element, text: &str, html: &str) {
    if clipboard::paste(editor, text, Some(html)) || clipboard::announce_paste(editor, text, html) {
        return;
    }
    let command = |name: &str, value: &str| {
        dom::document().invoke("execCommand", &[name.into(), false.into(), value.into()]);
    };
    let selection = dom::window().invoke("getSelection", &[]);
    let selected = selection.invoke("toString", &[]).as_string().unwrap_or_default();
    // The browser would put the first new block inside the first old one.
    if !selection.flag("isCollapsed") && js::squeeze(&selected) == js::squeeze(&self::text(editor)) {
        command("delete", "");
        editor.invoke("replaceChildren", &[]);
    }
    command("insertHTML", html);
}

pub fn read_blocks(_: ReadBlocks) -> Result<Option<FieldState>> {
    let now = focus::current();
    let around = EARLIER.with_borrow(|earlier| {
        let (editor, ancestors) = earlier.as_ref()?.lineage.split_first()?;
        let moved_on = !js::is_within(&now, editor) && now.local_name() != "body";
        ancestors.iter().find(|part| moved_on && part.is_connected() && js::is_within(&now, part)).cloned()
    });
    Ok(around.map(|around| FieldState {
        kind: FieldKind::Rich,
        value: text(&around),
        formats: formats(&around),
        ..FieldState::default()
    }))
}

/// Uses the editor's own history. One without a history gets its old nodes back: the browser's undo is shared by
/// every field of the page.
pub fn undo(editor: &Element) {
    focus::move_to(Some(editor));
    if synthetic::offer(&synthetic::shortcut('z')) {
        return;
    }
    if let Some((copy, _)) = earlier_content(editor) {
        editor.invoke("replaceChildren", &copy.elements("childNodes").into_iter().map(Into::into).collect::<Vec<_>>());
        js::fire(editor, "InputEvent", "input", &[("inputType", "historyUndo".into())]);
    }
}

/// Pastes the old content over the new.
pub fn restore(editor: &Element) {
    if let Some((copy, text)) = earlier_content(editor) {
        focus::move_to(Some(editor));
        focus::place_caret(editor, Caret::SelectAll);
        match text.trim().is_empty() {
            true => synthetic::press_named("Backspace"),
            false => paste(editor, &text, &copy.string("innerHTML")),
        }
    }
}

fn earlier_content(editor: &Element) -> Option<(Element, String)> {
    EARLIER.with_borrow(|earlier| {
        let earlier = earlier.as_ref().filter(|earlier| earlier.lineage.first() == Some(editor))?;
        Some((earlier.copy.invoke("cloneNode", &[true.into()]).unchecked_into(), earlier.text.clone()))
    })
}
