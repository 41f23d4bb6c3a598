//! State that a page draws from a class, where no ARIA attribute tells it.

use crate::{Attr, Element, Flag, line::State};

/// Matches at least the elements for which [`states`] finds any.
pub const SELECTOR: &str = "[class*=selected i],[class*=checked i],[class*=ticked i],[class*=active i],\
    [class*=current i],[class*=unread i],[class*=unseen i],[class*=disabled i],[class~=on],[data-state]";

/// The words of a class name, in lower case: `is-active`, `Row_selected` and `isActive` have two each.
pub fn words(name: &str) -> Vec<String> {
    let mut words = vec![String::new()];
    let mut after_lower = false;
    for char in name.chars() {
        if !char.is_alphanumeric() || (char.is_uppercase() && after_lower) {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| char.is_alphanumeric()) {
            word.push(char.to_ascii_lowercase());
        }
        after_lower = char.is_lowercase();
    }
    words.retain(|word| !word.is_empty());
    words
}

pub fn states<E: Element>(element: &E) -> Vec<State> {
    let mut states = Vec::new();
    if !element.is(Flag::Marked) {
        return states;
    }
    let (class, data) = (element.attr(Attr::Class), element.attr_named("data-state"));
    // A name with a colon or a bracket is a rule for a state, and not the state.
    let names =
        class.iter().chain(&data).flat_map(|it| it.split_ascii_whitespace()).filter(|it| !it.contains([':', '[']));
    for state in names.filter_map(state_of) {
        if !states.contains(&state) {
            states.push(state);
        }
    }
    // ARIA has the last word on what it speaks of.
    let chooses = [Attr::AriaChecked, Attr::AriaPressed, Attr::AriaSelected, Attr::AriaCurrent, Attr::AriaExpanded];
    if !states.is_empty() && chooses.into_iter().any(|attr| element.has(attr)) {
        let is_tick = !element.has(Attr::AriaChecked) && !element.has(Attr::AriaPressed);
        states.retain(|it| matches!(it, State::Unread | State::Disabled) || (*it == State::Checked && is_tick));
    }
    if states.contains(&State::Selected) {
        states.retain(|state| *state != State::Current);
    }
    states
}

fn state_of(name: &str) -> Option<State> {
    // CSS modules end a name with a hash, as in `Row_selected__x7Kq2`.
    let stem = name.rsplit_once("__").filter(|(stem, _)| stem.contains('_')).map_or(name, |(stem, _)| stem);
    let words = words(stem);
    let (last, before) = words.split_last()?;
    let is_about_something_else = |word: &String| {
        ["not", "no", "non", "un", "in", "has", "if", "when", "show", "hide", "clear", "delete", "remove", "mark"]
            .into_iter()
            .chain([
                "text", "bg", "fill", "stroke", "border", "icon", "enter", "leave", "exit", "appear", "focus", "hover",
            ])
            .any(|it| it == word)
    };
    if before.iter().any(is_about_something_else) {
        return None;
    }
    Some(match last.as_str() {
        "checked" | "ticked" => State::Checked,
        "selected" => State::Selected,
        "active" | "current" => State::Current,
        "unread" | "unseen" => State::Unread,
        "disabled" => State::Disabled,
        "on" if before.is_empty() => State::Pressed,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_is_the_last_word_of_a_name() {
        for name in ["selected", "is-selected", "Mui-selected", "row--selected", "isSelected", "Row_selected__a1B2c"] {
            assert_eq!(state_of(name), Some(State::Selected), "{name}");
        }
        for name in ["unselected", "not-selected", "selected-count", "interactive", "text-current", "fade-enter-active"]
        {
            assert_eq!(state_of(name), None, "{name}");
        }
    }
}
