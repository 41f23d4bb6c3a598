//! The controls of a view that fit a [`Description`].

use protocol::{Ref, text::squeeze};

use super::description::{Container, Description};
use crate::{
    Role,
    line::{Control, Kind, Layer, Line, Part, State, parents},
};

/// How well a control's words agree with those asked for. Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Agreement {
    Name,
    /// Its visible text, its placeholder or the option that it shows.
    OtherText,
    /// Its name starts with them, as whole words.
    Start,
    Part,
}

#[derive(Clone, Copy, Debug)]
pub struct Candidate<'a> {
    pub control: &'a Control,
    pub target: Ref,
    /// The index of its line.
    pub line: usize,
    pub agreement: Agreement,
    /// Its role is not the one asked for, but one that looks the same to a person.
    pub other_role: bool,
}

/// Every control that fits all of the description but `near`. With `fields_only`, what takes no value is left out.
pub fn candidates<'a>(lines: &'a [Line], description: &Description, fields_only: bool) -> Vec<Candidate<'a>> {
    let wanted = description.name.as_deref().map(fold);
    let parents = parents(lines);
    let mut found = Vec::new();
    for (at, line) in lines.iter().enumerate().filter(|(_, line)| line.has_ref()) {
        if description.within.as_ref().is_some_and(|container| !is_within(lines, &parents, at, container)) {
            continue;
        }
        for control in line.controls().filter(|control| !fields_only || takes_value(control.role)) {
            let other_role = description.role.is_some_and(|role| role != control.role);
            if other_role && !description.role.is_some_and(|role| look_alike(role, control.role)) {
                continue;
            }
            let agreement = wanted.as_deref().map_or(Some(Agreement::Name), |wanted| agreement(control, wanted));
            if let (Some(agreement), Some(target)) = (agreement, control.target) {
                found.push(Candidate { control, target, line: at, agreement, other_role });
            }
        }
    }
    found
}

/// The role and the content of the one container that fits. A landmark, a table or a dialog has no ref until it is
/// asked for.
pub fn container<'a>(lines: &'a [Line], description: &Description) -> Option<(Role, &'a [Line])> {
    let Description { role, name, near: None, within: None } = description else { return None };
    // A command line cannot tell `main` from `"main"`.
    let (role, name) = match role {
        Some(role) => (*role, name.as_deref()),
        None => (name.as_deref().and_then(|word| Role::parse(word).filter(|role| role.as_str() == word))?, None),
    };
    let fits = |head: &Control| {
        (head.role == role || look_alike(role, head.role))
            && name.is_none_or(|name| agreement(head, &fold(name)).is_some())
    };
    let mut heads =
        lines.iter().enumerate().filter_map(|(at, line)| Some((at, line.container().filter(|it| fits(it))?)));
    let (at, head) = heads.next().filter(|_| heads.next().is_none())?;
    let count = lines[at + 1..].iter().take_while(|line| line.depth > lines[at].depth).count();
    Some((head.role, &lines[at + 1..][..count]))
}

/// Those whose own line holds `text`. A line where it is a whole cell or name beats one where it is only a part.
pub fn on_line_with<'a>(lines: &[Line], found: &[Candidate<'a>], text: &str) -> Vec<Candidate<'a>> {
    let wanted = fold(text);
    let has_whole =
        |line: &Line| line.parts.iter().any(|part| part_text(part).is_some_and(|text| fold(text) == wanted));
    let has_words = |line: &Line| word_position(&fold(&line.words()), &wanted).is_some();
    let test: &dyn Fn(&Line) -> bool = if lines.iter().any(has_whole) { &has_whole } else { &has_words };
    found.iter().filter(|candidate| test(&lines[candidate.line])).copied().collect()
}

/// Whether the view holds `text` as whole words.
pub fn mentions(lines: &[Line], text: &str) -> bool {
    let wanted = fold(text);
    lines.iter().any(|line| word_position(&fold(&line.words()), &wanted).is_some())
}

/// Those that stand under a heading which holds `text`, before the next heading.
pub fn under_heading<'a>(lines: &[Line], found: &[Candidate<'a>], text: &str) -> Vec<Candidate<'a>> {
    let wanted = fold(text);
    let is_under = |candidate: &&Candidate| {
        let heading = lines[..=candidate.line].iter().rfind(|line| matches!(line.kind, Kind::Heading(_)));
        heading.is_some_and(|heading| word_position(&fold(&heading.words()), &wanted).is_some())
    };
    found.iter().filter(is_under).copied().collect()
}

/// Those that fit best. What a modal dialog covers and what is disabled cannot be used, and so is no rival.
pub fn best<'a>(lines: &[Line], mut found: Vec<Candidate<'a>>) -> Vec<Candidate<'a>> {
    let rank = |candidate: &Candidate| {
        let is_covered = lines[candidate.line].layer != Layer::Modal;
        let is_disabled = candidate.control.states.iter().any(|it| matches!(it, State::Disabled | State::Inert));
        let is_container = lines[candidate.line].kind == Kind::Container;
        (candidate.agreement, is_covered, candidate.other_role, is_container, is_disabled)
    };
    let least = found.iter().map(rank).min();
    found.retain(|candidate| Some(rank(candidate)) == least);
    found
}

fn part_text(part: &Part) -> Option<&str> {
    match part {
        Part::Control(Control { caption, .. }) if !caption.is_empty() => Some(caption),
        Part::Text(text) | Part::Control(Control { name: text, .. }) => Some(text),
        _ => None,
    }
}

fn agreement(control: &Control, wanted: &str) -> Option<Agreement> {
    let name = fold(&control.name);
    let mut other_texts = control.states.iter().filter_map(|state| match state {
        State::Text(text) | State::Placeholder(text) | State::Hint(text) => Some(text),
        State::Value(text) if control.role == Role::Combobox => Some(text),
        _ => None,
    });
    if name == wanted {
        Some(Agreement::Name)
    } else if other_texts.any(|text| fold(text) == wanted)
        || (!control.caption.is_empty() && fold(&control.caption) == wanted)
    {
        Some(Agreement::OtherText)
    } else {
        word_position(&name, wanted).map(|at| if at == 0 { Agreement::Start } else { Agreement::Part })
    }
}

/// Without case, and without what labels end in.
fn fold(text: &str) -> String {
    let text = squeeze(text).to_lowercase().replace(['‘', '’'], "'").replace(['“', '”'], "\"");
    let bare = text.trim_end_matches([':', '*', '…', '.', ' ']);
    if bare.is_empty() { text } else { bare.into() }
}

/// Where `wanted` stands in `text` without cutting a word or a number, so that "row 1" is not found in "row 12".
fn word_position(text: &str, wanted: &str) -> Option<usize> {
    let is_letter = |char: char| char.is_alphanumeric() && !protocol::text::is_unspaced(char);
    text.match_indices(wanted).map(|(at, _)| at).find(|&at| {
        let cuts_start = text[..at].ends_with(is_letter) && wanted.starts_with(is_letter);
        let cuts_end = text[at + wanted.len()..].starts_with(is_letter) && wanted.ends_with(is_letter);
        !cuts_start && !cuts_end
    })
}

fn takes_value(role: Role) -> bool {
    is_typed_into(role) || role.is_checkable() || matches!(role, Role::Listbox | Role::Slider)
}

fn is_typed_into(role: Role) -> bool {
    role.is_text_entry() || matches!(role, Role::Combobox | Role::Spinbutton)
}

/// A caller that names a control before it has seen the page can only guess which of these the markup uses.
fn look_alike(asked: Role, actual: Role) -> bool {
    let is_pressed = |role: Role| (role.is_pressable() && !role.is_checkable()) || role == Role::Clickable;
    let kinds: [&dyn Fn(Role) -> bool; 4] = [&is_pressed, &is_typed_into, &Role::is_checkable, &Role::is_dialog];
    let is_drop_down = matches!(asked, Role::Button | Role::Clickable) && actual == Role::Combobox;
    is_drop_down || kinds.iter().any(|is_of_kind| is_of_kind(asked) && is_of_kind(actual))
}

fn is_within(lines: &[Line], parents: &[Option<usize>], at: usize, Container { role, name }: &Container) -> bool {
    // Many dialogs are no more than a box in front of the page.
    if role.is_some_and(Role::is_dialog) && name.is_none() && lines[at].layer != Layer::Page {
        return true;
    }
    let mut heads =
        std::iter::successors(parents[at], |&line| parents[line]).filter_map(|line| lines[line].container());
    heads.any(|head| {
        role.is_none_or(|role| role == head.role || look_alike(role, head.role))
            && name.as_deref().is_none_or(|name| agreement(head, &fold(name)).is_some())
    })
}

#[cfg(test)]
mod tests {
    use super::{super::description::Named, *};

    fn control(role: Role, name: &str, number: u32) -> Part {
        Part::Control(Control::new(role, name, Some(Ref(number))))
    }

    fn page() -> Vec<Line> {
        let row = |name: &str, number| {
            Line::new(Kind::Row, [Part::Text(name.into()), Part::Border, control(Role::Button, "Delete", number)])
        };
        vec![
            Line::new(Kind::Link, [control(Role::Link, "Title", 1), control(Role::Link, "Save draft", 2)]),
            Line::new(Kind::Control, [control(Role::Textbox, "Title: *", 3), control(Role::Button, "Save", 4)]),
            row("Kettle lid", 5),
            row("Kettle", 6),
            row("Order 12", 7),
            Line::of(Kind::Container, Control::new(Role::Form, "Billing address", None)),
            Line { depth: 1, ..Line::new(Kind::Control, [control(Role::Textbox, "Town", 8)]) },
            Line::new(Kind::Control, [control(Role::Combobox, "Town", 9)]),
        ]
    }

    fn fitting(lines: &[Line], text: &str, fields_only: bool) -> Vec<u32> {
        let Ok(Named::Described(description)) = text.parse() else { panic!("{text}") };
        let mut found = candidates(lines, &description, fields_only);
        if let Some(near) = &description.near {
            found = on_line_with(lines, &found, near);
        }
        best(lines, found).iter().map(|candidate| candidate.target.0).collect()
    }

    #[test]
    fn a_container_is_found_by_what_it_holds() {
        let page = page();
        let found = |text: &str| match text.parse() {
            Ok(Named::Described(description)) => container(&page, &description),
            _ => None,
        };
        assert!(matches!(found(r#"form "Billing""#), Some((Role::Form, [only])) if only.words().contains("Town")));
        assert!(found(r#"form "Delivery""#).is_none());
        assert!(found(r#""form""#).is_some() && found(r#""Form""#).is_none());
    }

    #[test]
    fn the_closest_name_wins_and_equals_stay_rivals() {
        for (text, expected) in [
            (r#""save""#, &[4][..]),
            (r#"link "Save""#, &[4]),
            (r#"clickable "Town""#, &[9]),
            (r#"button "draft""#, &[2]),
            (r#""Sav""#, &[]),
            (r#"checkbox "Save""#, &[]),
            (r#""Delete""#, &[5, 6, 7]),
            (r#""Title""#, &[1, 3]),
            (r#"combobox "Town""#, &[9]),
            (r#""Town" in form "Billing""#, &[8]),
            (r#""Town" in dialog"#, &[]),
        ] {
            assert_eq!(fitting(&page(), text, false), expected, "{text}");
        }
        assert_eq!(fitting(&page(), r#""Title""#, true), [3]);
    }

    #[test]
    fn a_neighbour_is_a_whole_cell_or_whole_words() {
        for (near, expected) in [("Kettle", &[6][..]), ("lid", &[5]), ("Order 12", &[7]), ("Order 1", &[])] {
            assert_eq!(fitting(&page(), &format!(r#""Delete" near "{near}""#), false), expected, "{near}");
        }
    }

    #[test]
    fn a_modal_dialog_comes_before_the_page_that_it_covers() {
        let mut lines = page();
        lines.push(Line { layer: Layer::Modal, ..Line::new(Kind::Control, [control(Role::Button, "Delete", 10)]) });
        assert_eq!(fitting(&lines, r#"button "Delete""#, false), [10]);
    }
}
