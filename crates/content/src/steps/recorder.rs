//! Reports what the user does, while they teach a workflow. Each element is described before the page can react.

use std::cell::{Cell, RefCell};

use ax::{Element as _, Flag, Role, Tag, secret::MASK};
use protocol::{
    Result,
    page::{
        PageNotice,
        steps::{Deed, Sighting, Taught, Teach},
    },
    safety::SecretKind,
    workflows::Clicking,
};
use reader::{
    background,
    dom::{self, El},
    js::{self, Dynamic},
    timer,
};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

use super::{control_of, listen, pointing, presses, reveal, sketch::Sketch};

const EVENTS: [&str; 13] = [
    "pointerover",
    "pointerdown",
    "pointerup",
    "drop",
    "dragend",
    "click",
    "beforeinput",
    "paste",
    "input",
    "keydown",
    "focusout",
    "pagehide",
    "beforeunload",
];
/// With Control, these edit a field's text, and its value tells of that.
const EDITING_KEYS: &str = "a b c i u v x y z Backspace Delete Home End ArrowLeft ArrowRight ArrowUp ArrowDown";
/// One that takes its text literally.
const CODE_EDITOR: &str = ".cm-content,[contenteditable=plaintext-only]";
/// A page that sets off a navigation is unloaded sooner than this.
const UNLOAD_MS: f64 = 3000.0;

/// A field, as it was before it was typed in.
#[derive(Clone)]
struct Field {
    element: Element,
    sighting: Sighting,
}

thread_local! {
    static LISTENER: Closure<dyn Fn(Event)> = Closure::new(hear);
    static TYPING: RefCell<Option<Field>> = const { RefCell::new(None) };
    /// The value that has been reported of it meanwhile.
    static TOLD: RefCell<Option<String>> = const { RefCell::new(None) };
    /// The rich editor that was typed in last, and the value that was reported of it.
    static EDITED: RefCell<Option<(Field, String)>> = const { RefCell::new(None) };
    /// When the page itself last began a navigation.
    static NAVIGATED: Cell<f64> = const { Cell::new(f64::MIN) };
}

pub async fn teach(Teach { on }: Teach) -> Result<Option<Taught>> {
    LISTENER.with(|listener| {
        listen(&EVENTS, listener, on);
        let method = if on { "addEventListener" } else { "removeEventListener" };
        dom::window().prop("navigation").invoke(method, &["navigate".into(), listener.as_ref().clone()]);
    });
    if !on {
        return Ok(typed().or_else(restyled));
    }
    reveal::look();
    report(typed_so_far().or_else(restyled));
    Ok(None)
}

fn hear(event: Event) {
    if !event.is_trusted() || pointing::is_on() {
        return;
    }
    match event.type_().as_str() {
        "pointerover" => reveal::entered(event.composed_path().get(0).unchecked_into(), js::event_point(&event)),
        "pointerdown" => {
            report(typed());
            report(presses::down(&event));
            reveal::pressed(js::event_point(&event));
        }
        "drop" if !event.prop("dataTransfer").elements("files").is_empty() => {
            report(origin(&event).map(|element| deed(&element, Deed::Upload)));
        }
        "pointerup" | "drop" | "dragend" => report(presses::up(&event)),
        // A key set it off. Enter in a field clicks the form's button too, but that field has the focus.
        "click" if event.number("detail") == 0.0 => {
            let focused = dom::focused().filter(|it| Some(it) == origin(&event).as_ref());
            report(focused.and_then(|it| presses::click(&Sketch::new().ok()?, &El::new(&it), Clicking::default())));
        }
        // Many editors take the text from these two, and let no `input` follow.
        "beforeinput" | "paste" => {
            if let Some(field) = dom::focused().filter(|it| it.flag("isContentEditable")) {
                input(field);
            }
        }
        "input" => {
            if let Some(field) = origin(&event) {
                input(field);
            }
        }
        "keydown" if !event.flag("isComposing") => {
            reveal::acted();
            key(&event);
        }
        "focusout" | "pagehide" => report(typed()),
        "navigate"
            if event.string("navigationType") != "traverse" && !event.prop("destination").flag("sameDocument") =>
        {
            NAVIGATED.set(timer::now())
        }
        "beforeunload" => {
            report(typed());
            report(leave());
        }
        _ => {}
    }
}

/// A closed shadow root hides where an event began, but that is where the focus is.
fn origin(event: &Event) -> Option<Element> {
    let first: Element = event.composed_path().get(0).unchecked_into();
    if dom::shadow_root(&first).is_some() { dom::focused() } else { Some(first) }
}

/// Tells of a navigation that the page did not begin.
fn leave() -> Option<Taught> {
    let by_page = match dom::window().flag("Navigation") {
        true => timer::now() - NAVIGATED.get() < UNLOAD_MS,
        false => dom::document().has_focus().unwrap_or(true),
    };
    let look = (!by_page).then(|| Sketch::new().map(|sketch| sketch.look()).unwrap_or_default())?;
    Some(Taught { deed: Deed::Leave, sighting: Sighting { look, ..Sighting::default() } })
}

fn input(element: Element) {
    let field = El::new(&element);
    if field.input_type() == "file" {
        let is_shown = control_of(&field).is_some_and(|control| dom::is_visible(control.web()));
        let unseen = || Taught { deed: Deed::Upload, sighting: Sighting::default() };
        return report(Some(if is_shown { deed(&element, Deed::Upload) } else { unseen() }));
    }
    if TYPING.with_borrow(|typing| typing.as_ref().is_none_or(|typed_in| typed_in.element != element)) {
        report(typed());
        match deed(&element, Deed::Touch) {
            Taught { deed: Deed::Touch, sighting } => TYPING.set(Some(Field { element: element.clone(), sighting })),
            unfit => report(Some(unfit)),
        }
    }
    if field.tag() == Tag::Select || ax::role(&field).is_checkable() {
        report(typed());
    }
}

/// Control stands for Meta too, which does its job on a Mac.
pub fn held_keys(event: &Event) -> Vec<&'static str> {
    let control = event.flag("ctrlKey") || event.flag("metaKey");
    let keys = [(control, "Control"), (event.flag("altKey"), "Alt"), (event.flag("shiftKey"), "Shift")];
    keys.into_iter().filter_map(|(is_held, name)| is_held.then_some(name)).collect()
}

fn key(event: &Event) {
    let (Some(element), key) = (dom::focused(), event.string("key")) else { return };
    let field = El::new(&element);
    let (role, is_line, held) = (ax::role(&field), field.tag() == Tag::Input, held_keys(event));
    let takes_text = role.is_text_entry() || is_line && role != Role::Button;
    // Control with Alt is how some keyboards type a letter.
    let is_shortcut = held.contains(&"Control") && !held.contains(&"Alt");
    let counts = match key.as_str() {
        "Control" | "Meta" | "Alt" | "Shift" | "AltGraph" | "Tab" => Counts::Never,
        _ if is_shortcut && takes_text && EDITING_KEYS.split(' ').any(|it| it.eq_ignore_ascii_case(&key)) => {
            Counts::Never
        }
        _ if is_shortcut => Counts::IfTaken,
        "Escape" => Counts::Always,
        "Enter" if takes_text && is_line => Counts::Always,
        // In a rich editor it is a new block, which the value holds.
        "Enter" if takes_text => Counts::IfTaken,
        "ArrowDown" | "ArrowUp" if is_line && role == Role::Combobox => Counts::Always,
        "Enter" | " " if js::is(&element, "a,button,summary,input") => Counts::Never,
        _ if takes_text || field.tag() == Tag::Select => Counts::Never,
        _ => Counts::IfTaken,
    };
    if counts == Counts::Never {
        return;
    }
    let chord = [&held[..], &[if key == " " { "Space" } else { &key }]].concat().join("+");
    let (typing, press) = (TYPING.with_borrow(Clone::clone), deed(&element, Deed::Press(chord)));
    let typed = typed();
    if counts == Counts::Always {
        report(typed);
        return report(Some(press));
    }
    let (event, words) = (event.clone(), dom::value(&element));
    wasm_bindgen_futures::spawn_local(async move {
        timer::sleep(0).await;
        // An editor takes Enter to make a new block, and a chat to send what it then no longer holds.
        let stays_in_editor = key == "Enter"
            && !is_shortcut
            && element.flag("isContentEditable")
            && dom::focused().as_ref() == Some(&element)
            && dom::value(&element).len() > words.len();
        if event.default_prevented() && !stays_in_editor {
            report(typed);
            report(Some(press));
        } else if TYPING.with_borrow(Option::is_none) {
            TYPING.set(typing);
        }
    });
}

#[derive(Clone, Copy, PartialEq)]
enum Counts {
    Always,
    /// Only if the page takes the key for itself.
    IfTaken,
    Never,
}

/// A rich editor's is Markdown.
pub fn value_of(element: &Element) -> String {
    let field = El::new(element);
    match ax::role(&field) {
        role if role.is_checkable() => field.is(Flag::Checked).to_string(),
        _ if element.flag("isContentEditable") && !js::is(element, CODE_EDITOR) => {
            ax::secret::mask_cards(&ax::markdown::of(&field)).into()
        }
        _ => dom::value(element),
    }
}

/// Ends the typing, if there is any, with the value that it left.
fn typed() -> Option<Taught> {
    let field = TYPING.take()?;
    let value = value_of(&field.element);
    let taught = filled(&field, &value);
    EDITED.set(is_rich(&field, &taught).then(|| (field, value.clone())));
    (TOLD.take() != Some(value)).then_some(taught)
}

/// A frame does not hear of a click in the page around it until that has been reported, so it tells as the user types.
fn typed_so_far() -> Option<Taught> {
    let is_framed = dom::window().prop("top") != dom::window().prop("self");
    let field = TYPING.with_borrow(Clone::clone).filter(|_| is_framed)?;
    let value = value_of(&field.element);
    let taught = filled(&field, &value);
    match TOLD.replace(Some(value.clone())) {
        Some(told) if told == value => None,
        Some(told) if is_rich(&field, &taught) && letters(&told) == letters(&value) => {
            Some(Taught { deed: Deed::Restyle(value), ..taught })
        }
        _ => Some(taught),
    }
}

fn filled(field: &Field, value: &str) -> Taught {
    let mut sighting = field.sighting.clone();
    if value.contains(MASK) {
        sighting.secret.get_or_insert(SecretKind::CardNumber);
    }
    Taught { deed: Deed::Fill(if sighting.secret.is_some() { String::new() } else { value.into() }), sighting }
}

fn is_rich(field: &Field, filled: &Taught) -> bool {
    field.element.flag("isContentEditable") && filled.sighting.secret.is_none()
}

fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphabetic()).collect()
}

/// An editor's toolbar changes its formatting with no event to tell of it.
fn restyled() -> Option<Taught> {
    EDITED.with_borrow_mut(|edited| {
        let (field, reported) = edited.as_mut().filter(|_| TYPING.with_borrow(Option::is_none))?;
        let now = value_of(&field.element);
        (now != *reported && letters(&now) == letters(reported)).then(|| {
            reported.clone_from(&now);
            Taught { deed: Deed::Restyle(now), sighting: field.sighting.clone() }
        })
    })
}

fn deed(element: &Element, deed: Deed) -> Taught {
    Sketch::new()
        .map_or_else(|_| unfit("a step in a page that is too large"), |it| taught(&it, &El::new(element), deed))
}

pub fn taught(sketch: &Sketch, element: &El, deed: Deed) -> Taught {
    sketch
        .sight(element)
        .map_or_else(|_| unfit("a step on something that is not shown"), |sighting| Taught { deed, sighting })
}

pub fn unfit(what: &str) -> Taught {
    Taught { deed: Deed::Unfit(what.into()), sighting: Sighting::default() }
}

fn report(taught: Option<Taught>) {
    if let Some(taught) = taught {
        background::notify(&PageNotice::Taught(Box::new(taught)));
    }
}
