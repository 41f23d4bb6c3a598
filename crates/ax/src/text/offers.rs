//! A page's controls as a list to choose from, for a model that cannot match a ref to its name.

use protocol::{Ref, text::prefix};

use crate::{
    Role,
    line::{Control, Line, Part, State},
};

const MAX_LABEL_CHARS: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Offer {
    pub target: Ref,
    /// Such as `Last name [e4]`, which every tool reads as the ref.
    pub label: String,
    pub takes: Takes,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Takes {
    Click,
    Text,
    /// A picker that the page has made itself.
    ClickOrText,
    OneOf(Vec<String>),
}

/// The controls that can be worked now, in the page's order.
pub fn offers(lines: &[Line]) -> Vec<Offer> {
    let (mut offers, mut text_before) = (Vec::new(), "");
    for part in lines.iter().flat_map(|line| line.parts.iter()) {
        match part {
            Part::Text(text) if !text.trim().is_empty() => text_before = text,
            Part::Control(control) => offers.extend(offer(control, std::mem::take(&mut text_before))),
            _ => {}
        }
    }
    offers
}

fn offer(control: &Control, text_before: &str) -> Option<Offer> {
    let (target, takes) = (control.target?, takes(control)?);
    let clue = control.states.iter().find_map(|state| match state {
        State::Placeholder(text) | State::Text(text) | State::Hint(text) => Some(text.as_str()),
        _ => None,
    });
    let caption = if takes == Takes::Click { "" } else { text_before };
    let names = [&control.name, caption, clue.unwrap_or_default(), control.role.as_str()];
    let name = names.into_iter().map(plain_words).find(|name| !name.is_empty())?;
    Some(Offer { target, label: format!("{name} [{target}]"), takes })
}

fn takes(control: &Control) -> Option<Takes> {
    if control.states.iter().any(|state| matches!(state, State::Disabled | State::Inert)) {
        return None;
    }
    let options = control.states.iter().find_map(|state| match state {
        State::Options { shown, more } => Some((shown, *more)),
        _ => None,
    });
    Some(match (control.role, options) {
        (_, Some((shown, 0))) => {
            let open: Vec<_> = shown.iter().filter(|it| !it.disabled).map(|it| it.label.clone()).collect();
            (!open.is_empty()).then_some(Takes::OneOf(open))?
        }
        (_, Some(_)) => Takes::Text,
        (Role::Combobox | Role::Listbox, None) => Takes::ClickOrText,
        (role, None) if role.is_control() && !role.is_pressable() && !control.states.contains(&State::Readonly) => {
            Takes::Text
        }
        (Role::Canvas | Role::Iframe | Role::Scrollable | Role::Droppable | Role::More, None) => return None,
        _ => Takes::Click,
    })
}

/// Without the quotes and brackets that would make a label read as something else.
fn plain_words(name: &str) -> String {
    let words: Vec<_> = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    prefix(&words.join(" "), MAX_LABEL_CHARS).trim_end().into()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::{
        line::{Choice, Kind},
        text::description::Named,
    };

    fn control(role: Role, name: &str, number: u32, states: Vec<State>) -> Line {
        Line::of(Kind::Control, Control::new(role, name, Some(Ref(number))).with(states))
    }

    #[test]
    fn each_control_is_offered_for_what_it_takes() {
        let choice = |label: &str, disabled| Choice { label: label.into(), disabled };
        let options = |more| State::Options { shown: vec![choice("S", false), choice("M", true)], more };
        let lines = [
            Line::new(Kind::Text, [Part::Text("User name:".into())]),
            control(Role::Textbox, "", 1, vec![]),
            control(Role::Textbox, "", 2, vec![]),
            control(Role::Combobox, "Size", 3, vec![options(0)]),
            control(Role::Combobox, "Town", 4, vec![options(90)]),
            control(Role::Button, "", 5, vec![State::Hint("close".into())]),
            control(Role::Button, "Pay", 6, vec![State::Disabled]),
            control(Role::Canvas, "", 7, vec![]),
        ];
        let found: Vec<_> = offers(&lines).into_iter().map(|offer| (offer.label, offer.takes)).collect();
        let expected = [
            ("User name [e1]", Takes::Text),
            ("textbox [e2]", Takes::Text),
            ("Size [e3]", Takes::OneOf(vec!["S".into()])),
            ("Town [e4]", Takes::Text),
            ("close [e5]", Takes::Click),
        ];
        assert_eq!(found, expected.map(|(label, takes)| (label.to_owned(), takes)));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_label_means_its_own_ref_whatever_the_name(name in r#"(css=|\[e9\]|\(e9\)|e9|[ -~é世]){0,12}"#) {
            let offered = offers(&[control(Role::Button, &name, 7, vec![])]);
            prop_assert_eq!(offered[0].label.parse(), Ok(Named::Ref(Ref(7))));
        }
    }
}
