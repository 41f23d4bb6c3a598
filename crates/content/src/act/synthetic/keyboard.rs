//! Key events, and what a browser does for each key that the page lets through.

use protocol::{
    input::{Key, Modifiers},
    page::act::{Caret, Direction, FieldKind},
};
use reader::{
    dom,
    js::{self, Dynamic},
};
use wasm_bindgen::JsValue;
use web_sys::Element;

use super::{
    caret::{self, Unit},
    pointer,
};
use crate::act::{edit, field, focus, scroll};

const ARROW_SCROLL: f64 = 40.0;
const BUTTONS: &str = "button,summary,input[type=submit],input[type=button],input[type=reset],input[type=image]";

/// Tells whether the page let the key through.
pub fn down(key: &Key) -> bool {
    if !fire("keydown", key, key.key_code, 0) {
        return false;
    }
    let typed = key.character().map(u32::from).or((key.key == "Enter").then_some(13));
    if typed.is_some_and(|code| !fire("keypress", key, code, code)) {
        return false;
    }
    let target = focus::current();
    let editable = field::takes_text(&target) && !target.flag("readOnly");
    match key.key.as_str() {
        "Tab" => focus::tab(key.modifiers.has(Modifiers::SHIFT)),
        "Escape" => dismiss(),
        "Enter" => enter(&target, key),
        _ if key.is_shortcut("a") && editable => focus::place_caret(&target, Caret::SelectAll),
        _ if key.is_shortcut("a") => drop(dom::document().invoke("execCommand", &["selectAll".into()])),
        _ if editable => edit_with(&target, key),
        _ => operate(&target, key),
    }
    true
}

pub fn up(key: &Key, space_pressed: bool) {
    let target = focus::current();
    let pressable = js::is(&target, BUTTONS) || js::is(&target, "input[type=checkbox],input[type=radio]");
    if fire("keyup", key, key.key_code, 0) && space_pressed && pressable {
        click(&target);
    }
}

/// Presses and releases a key, with no events for its modifiers.
pub fn strike(key: &Key) {
    down(key);
    up(key, false);
}

pub fn press_named(name: &str) {
    if let Some(key) = Key::named(name) {
        strike(&key);
    }
}

/// As [`strike`], with no default action. Tells whether the page took the key.
pub fn offer(key: &Key) -> bool {
    let taken = !fire("keydown", key, key.key_code, 0);
    up(key, false);
    taken
}

/// A letter with Control, or with Command on a Mac.
pub fn shortcut(letter: char) -> Key {
    let key = Key { modifiers: Modifiers::CONTROL, ..Key::for_character(letter).expect("it is a letter") };
    if dom::window().prop("navigator").string("platform").starts_with("Mac") { key.on_mac() } else { key }
}

pub fn modifier_fields(held: Modifiers) -> [(&'static str, JsValue); 4] {
    [
        ("altKey", held.has(Modifiers::ALT).into()),
        ("ctrlKey", held.has(Modifiers::CONTROL).into()),
        ("metaKey", held.has(Modifiers::META).into()),
        ("shiftKey", held.has(Modifiers::SHIFT).into()),
    ]
}

fn fire(kind: &str, key: &Key, key_code: u32, char_code: u32) -> bool {
    let mut fields = vec![
        ("key", key.key.as_str().into()),
        ("code", key.code.as_str().into()),
        ("keyCode", key_code.into()),
        ("which", key_code.into()),
        ("charCode", char_code.into()),
    ];
    fields.extend(modifier_fields(key.modifiers));
    js::fire(&focus::current(), "KeyboardEvent", kind, &fields)
}

fn click(element: &Element) {
    pointer::activate(element, false, || element.invoke("click", &[]).is_undefined());
}

fn dismiss() {
    if let Some(popover) = dom::query_all(":popover-open:not([popover=manual])").unwrap_or_default().pop() {
        popover.invoke("hidePopover", &[]);
    } else if let Some(dialog) = dom::top_dialog().filter(|dialog| js::is(dialog, "dialog:modal"))
        && js::fire(&dialog, "Event", "cancel", &[("bubbles", false.into())])
    {
        dialog.invoke("close", &[]);
    }
}

fn enter(target: &Element, key: &Key) {
    match field::kind(target) {
        FieldKind::Rich if !key.modifiers.has(Modifiers::SHIFT) => {
            edit::command(target, "insertParagraph", "insertParagraph", None)
        }
        FieldKind::Rich | FieldKind::Area | FieldKind::Code => {
            edit::command(target, "insertLineBreak", "insertLineBreak", None)
        }
        _ if js::is(target, BUTTONS) || js::is(target, "a[href]") => click(target),
        _ if target.local_name() == "input" => target.element("form").iter().for_each(submit_implicitly),
        _ => {}
    }
}

/// <https://html.spec.whatwg.org/multipage/form-control-infrastructure.html#implicit-submission>
fn submit_implicitly(form: &Element) {
    let is_line = |control: &&Element| matches!(field::kind(control), FieldKind::Line | FieldKind::Suggest);
    match field::default_button(form) {
        Some(button) => click(&button),
        None if field::controls_of(form).iter().filter(is_line).count() <= 1 => {
            js::apply(&dom::window().prop("HTMLFormElement").prop("prototype").prop("requestSubmit"), form, &[]);
        }
        None => {}
    }
}

fn edit_with(target: &Element, key: &Key) {
    let shift = key.modifiers.has(Modifiers::SHIFT);
    let by_word = key.modifiers.has(Modifiers::CONTROL) || key.modifiers.has(Modifiers::ALT);
    let command = key.modifiers.has(Modifiers::META);
    let forward = matches!(key.key.as_str(), "ArrowDown" | "ArrowRight" | "End" | "PageDown" | "Delete");
    let go = |unit| caret::go(target, shift, forward, unit);
    let run = |name, input_type| edit::command(target, name, input_type, None);
    match key.key.as_str() {
        _ if key.character().is_some() => edit::insert(target, &key.key),
        "Backspace" | "Delete" => {
            if by_word {
                caret::go(target, true, forward, Unit::Word);
            }
            if forward { run("forwardDelete", "deleteContentForward") } else { run("delete", "deleteContentBackward") }
        }
        _ if key.is_shortcut("y") || (key.is_shortcut("z") && shift) => run("redo", "historyRedo"),
        _ if key.is_shortcut("z") => run("undo", "historyUndo"),
        _ if key.is_shortcut("x") => run("delete", "deleteByCut"),
        _ if key.is_shortcut("b") => run("bold", "formatBold"),
        _ if key.is_shortcut("i") => run("italic", "formatItalic"),
        _ if key.is_shortcut("u") => run("underline", "formatUnderline"),
        "ArrowUp" | "ArrowDown" if target.string("type") == "number" => step(target, key.key == "ArrowUp"),
        "ArrowUp" | "ArrowDown" => go(if command { Unit::Document } else { Unit::Line }),
        "ArrowLeft" | "ArrowRight" if command => go(Unit::LineEnd),
        "ArrowLeft" | "ArrowRight" => go(if by_word { Unit::Word } else { Unit::Character }),
        "Home" | "End" => go(if key.modifiers.has_shortcut() { Unit::Document } else { Unit::LineEnd }),
        "PageUp" | "PageDown" => {
            for _ in 0..caret::lines_in_view(target) {
                go(Unit::Line);
            }
        }
        _ => {}
    }
}

/// Keys on anything that takes no text: arrows work a control, and otherwise keys scroll.
fn operate(target: &Element, key: &Key) {
    let (direction, amount) = match key.key.as_str() {
        "ArrowUp" => (Direction::Up, Some(ARROW_SCROLL)),
        "ArrowDown" => (Direction::Down, Some(ARROW_SCROLL)),
        "ArrowLeft" => (Direction::Left, Some(ARROW_SCROLL)),
        "ArrowRight" => (Direction::Right, Some(ARROW_SCROLL)),
        "PageUp" => (Direction::Up, None),
        "PageDown" => (Direction::Down, None),
        " " if !js::is(target, "button,summary,input,select") => (Direction::Down, None),
        "Home" => (Direction::Top, None),
        "End" => (Direction::Bottom, None),
        _ => return,
    };
    let onwards = matches!(direction, Direction::Down | Direction::Right);
    match target.string("type").as_str() {
        "range" if amount.is_some() => step(target, matches!(direction, Direction::Up | Direction::Right)),
        "select-one" if amount.is_some() => {
            let usable = |option: &Element| !js::is(option, ":disabled");
            if let Some(next) = neighbour(target.elements("options"), |option| option.flag("selected"), usable, onwards)
            {
                next.put("selected", true);
                js::fire_change(target);
            }
        }
        "radio" if amount.is_some() => {
            let in_group = |radio: &Element| {
                radio.prop("name") == target.prop("name")
                    && radio.prop("form") == target.prop("form")
                    && !js::is(radio, ":disabled")
            };
            let radios = dom::query_all("input[type=radio]").unwrap_or_default();
            if let Some(next) = neighbour(radios, |radio| radio == target, in_group, onwards) {
                focus::move_to(Some(&next));
                click(&next);
            }
        }
        _ => scroll::from_keyboard(target, direction, amount),
    }
}

fn neighbour(
    mut all: Vec<Element>,
    is_current: impl Fn(&Element) -> bool,
    usable: impl Fn(&Element) -> bool,
    onwards: bool,
) -> Option<Element> {
    if !onwards {
        all.reverse();
    }
    all.into_iter().skip_while(|element| !is_current(element)).skip(1).find(usable)
}

fn step(input: &Element, up: bool) {
    let before = input.prop("value");
    input.invoke(if up { "stepUp" } else { "stepDown" }, &[]);
    if input.prop("value") != before {
        js::fire_change(input);
    }
}
