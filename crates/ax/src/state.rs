//! What follows a control's ref: its value and its states.

use protocol::text::clip;

use crate::{
    Attr, Element, Flag, Role, Tag, class,
    escape::{clean, clean_lines, is_blank},
    line::{Choice, State},
    name::flatten,
    role,
    role::is_editing_host,
    secret,
};

/// How much of a long value or a long list of options is shown.
#[derive(Clone, Copy, Debug)]
pub struct Detail {
    pub value_chars: usize,
    pub editor_chars: usize,
    pub options: usize,
}

impl Detail {
    pub const BRIEF: Self = Self { value_chars: 400, editor_chars: 4_000, options: 25 };
    /// For a view of one element.
    pub const FULL: Self = Self { value_chars: 200_000, editor_chars: 200_000, options: 5_000 };
}

/// Input types that the role does not tell, and that decide what may be entered.
const SHOWN_TYPES: &[&str] = &["color", "date", "datetime-local", "file", "month", "password", "time", "week"];

/// The value of a control as a person reads it, with secrets masked.
pub fn value<E: Element>(element: &E, role: Role) -> String {
    let value = match element.tag() {
        Tag::Select => join(options(element).iter().filter(|option| option.is(Flag::Selected)).map(option_label)),
        _ if role == Role::Listbox => {
            join(element.child_elements().filter(|it| it.affirms(Attr::AriaSelected)).map(|it| it.value()))
        }
        _ if role.is_range() => {
            let stated = element.attr(Attr::AriaValuetext).or_else(|| element.attr(Attr::AriaValuenow));
            stated
                .or_else(|| (element.tag() != Tag::Input).then(|| element.attr(Attr::Value))?)
                .unwrap_or_else(|| element.value())
        }
        _ => element.value(),
    };
    if !value.is_empty() && secret::is_secret(element) {
        secret::MASK.into()
    } else {
        secret::mask_cards(&value).into()
    }
}

fn join(parts: impl Iterator<Item = String>) -> String {
    parts.collect::<Vec<_>>().join(", ")
}

fn options<E: Element>(select: &E) -> Vec<E> {
    let mut options = Vec::new();
    for child in select.child_elements() {
        match child.tag() {
            Tag::Option => options.push(child),
            Tag::Optgroup => options.extend(child.child_elements().filter(|it| it.tag() == Tag::Option)),
            _ => {}
        }
    }
    options
}

fn option_label<E: Element>(option: &E) -> String {
    flatten(&option.attr(Attr::Label).filter(|label| !label.is_empty()).unwrap_or_else(|| option.value()))
}

/// Whether the element keeps a value apart from its children, which are then not listed.
pub fn holds_value<E: Element>(element: &E, role: Role) -> bool {
    element.tag().is_field() || role.is_text_entry() || role.is_range() || is_editing_host(element)
}

/// Adds a state that holds page text, unless that is blank.
pub(crate) fn push_text(out: &mut Vec<State>, state: fn(String) -> State, text: &str) {
    let text = clean(text);
    if !text.is_empty() {
        out.push(state(text));
    }
}

/// Everything that is said of a control after its ref.
pub fn describe<E: Element>(element: &E, role: Role, name: &str, detail: Detail) -> Vec<State> {
    let mut out = Vec::new();
    let tag = element.tag();
    let kind = if tag == Tag::Input { element.input_type() } else { String::new() };
    if SHOWN_TYPES.contains(&kind.as_str()) {
        out.push(State::Type(kind.clone()));
    }
    if holds_value(element, role) && (!role.is_pressable() || kind == "file") {
        push_value(&mut out, element, role, name, detail);
    }
    if role.is_range() {
        let min: fn(String) -> State = State::Min;
        for (state, native, aria) in [(min, Attr::Min, Attr::AriaValuemin), (State::Max, Attr::Max, Attr::AriaValuemax)]
        {
            let bound = element.attr(native).or_else(|| element.attr(aria)).unwrap_or_default();
            if !bound.is_empty()
                && bound.len() < 24
                && bound.bytes().all(|it| it.is_ascii_digit() || b"-.".contains(&it))
            {
                out.push(state(bound));
            }
        }
    }
    if tag.is_field() || tag == Tag::Button || tag == Tag::Summary || element.is(Flag::Marked) {
        push_states(&mut out, element, matches!(kind.as_str(), "checkbox" | "radio"));
    }
    if !tag.is_field() && (role.is_pressable() || role.is_handle()) && role != Role::Scrollable {
        // A button that is called "unread" shows what is.
        let is_news = |state: &State| !(out.contains(state) || (role == Role::Button && *state == State::Unread));
        let drawn: Vec<_> = class::states(element).into_iter().filter(is_news).collect();
        out.extend(drawn);
    }
    if tag == Tag::Select {
        out.push(choices(element, detail.options));
    }
    out
}

fn push_value<E: Element>(out: &mut Vec<State>, element: &E, role: Role, name: &str, detail: Detail) {
    let is_editor = !element.tag().is_field() && is_editing_host(element);
    let value = if is_editor { secret::mask_cards(&crate::markdown::of(element)).into() } else { value(element, role) };
    if is_blank(&value) {
        let placeholder = element.attr(Attr::Placeholder).or_else(|| element.attr(Attr::AriaPlaceholder));
        let placeholder = placeholder.filter(|placeholder| flatten(placeholder) != name).unwrap_or_default();
        return push_text(out, State::Placeholder, &clip(&placeholder, 80));
    }
    let shown = clip(value.trim(), if is_editor { detail.editor_chars } else { detail.value_chars });
    out.push(State::Value(clean_lines(&shown)));
    if shown.len() != value.trim().len() {
        out.push(State::Length(value.chars().count() as u32));
    }
}

fn push_states<E: Element>(out: &mut Vec<State>, element: &E, natively_checkable: bool) {
    let field = element.tag().is_field();
    let says = |attr, word: &str| element.attr(attr).is_some_and(|value| value.eq_ignore_ascii_case(word));
    let set = |attr| element.attr(attr).is_some_and(|value| !value.is_empty() && !value.eq_ignore_ascii_case("false"));
    let (checked, mixed) = if natively_checkable {
        (element.is(Flag::Checked), element.is(Flag::Indeterminate))
    } else {
        (element.affirms(Attr::AriaChecked), says(Attr::AriaChecked, "mixed"))
    };
    let open = (element.tag() == Tag::Summary).then(|| element.parent().is_some_and(|details| details.has(Attr::Open)));
    let states = [
        (State::Checked, checked && !mixed),
        (State::Mixed, mixed || says(Attr::AriaPressed, "mixed")),
        (State::Pressed, element.affirms(Attr::AriaPressed)),
        (State::Selected, element.affirms(Attr::AriaSelected)),
        (State::Current, set(Attr::AriaCurrent)),
        (State::Expanded, open.unwrap_or_else(|| element.affirms(Attr::AriaExpanded))),
        (State::Collapsed, open.map_or_else(|| says(Attr::AriaExpanded, "false"), |open| !open)),
        (State::Disabled, element.affirms(Attr::AriaDisabled) || element.is(Flag::Disabled)),
        (State::Readonly, element.affirms(Attr::AriaReadonly) || (field && element.has(Attr::Readonly))),
        (State::Required, element.affirms(Attr::AriaRequired) || (field && element.has(Attr::Required))),
        (State::Invalid, set(Attr::AriaInvalid) || (field && element.is(Flag::Invalid))),
        (State::Multiple, field && element.has(Attr::Multiple)),
    ];
    out.extend(states.into_iter().filter_map(|(state, holds)| holds.then_some(state)));
}

fn choices<E: Element>(select: &E, max: usize) -> State {
    let options = options(select);
    let listed = options.iter().take(max).filter(|option| !option.has(Attr::Hidden));
    let choice = |option: &E| Choice { label: clean(&option_label(option)), disabled: option.is(Flag::Disabled) };
    let shown = listed.map(choice).filter(|choice| !choice.label.is_empty()).collect();
    State::Options { shown, more: options.len().saturating_sub(max) as u32 }
}

/// Where a pane's hidden content lies. Empty if it cannot scroll.
pub fn scroll<E: Element>(pane: &E) -> Vec<State> {
    use crate::{Css, Keyword};
    // Rounding and focus rings overflow by a pixel or two.
    const SLACK: f64 = 4.0;
    let mut out = Vec::new();
    for (vertical, overflow) in [(true, Css::OverflowY), (false, Css::OverflowX)] {
        if !matches!(pane.css(overflow), Keyword::Auto | Keyword::Scroll) {
            continue;
        }
        let extent = pane.extent(vertical);
        let (room, offset) = (extent.total - extent.visible, extent.offset.abs());
        if room > SLACK {
            // Offsets are negative where a pane starts at its far end, as in right-to-left text.
            let before = if extent.offset < 0.0 { room - offset } else { offset };
            let percent = (before / room * 100.0) as u32;
            out.push(State::Scroll { vertical, percent, before: before >= 1.0, after: room - before >= 1.0 });
        }
    }
    out
}

/// The hidden checkbox, radio button or file input that a label is drawn in place of.
pub fn stood_in_for<E: Element>(label: &E) -> Option<E> {
    if label.tag() != Tag::Label {
        return None;
    }
    label.control().filter(|control| {
        control.tag() == Tag::Input && role(control).is_pressable() && !crate::sight::is_rendered(control)
    })
}
