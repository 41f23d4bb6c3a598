//! Leaves out what a view says twice. Every word of the page stays, and every control that does something of its own.

use crate::{
    Role,
    line::{Control, Kind, Line, Marker, Part, State},
};

/// In a list of so many items, long names cost more than they tell.
pub(super) const MIN_ITEMS: usize = 5;
const MAX_OPTIONS: usize = 8;
/// A shorter name may stand in another by chance.
const MIN_ECHO_BYTES: usize = 8;

pub fn is_item(line: &Line) -> bool {
    matches!(line.kind, Kind::Row | Kind::Item) || line.marker != Marker::None
}

pub fn lean(lines: &[Line]) -> Vec<Line> {
    let is_list = lines.iter().filter(|line| is_item(line)).count() >= MIN_ITEMS;
    let mut kept = Vec::with_capacity(lines.len());
    let mut at = 0;
    while let Some(line) = lines.get(at) {
        if let gutter @ MIN_ITEMS.. = line_numbers(&lines[at..]) {
            at += gutter - 1;
        } else if let Some(single) = unwrapped(&lines[at..]) {
            kept.push(single);
            at += 1;
        } else if !repeats_header(lines, at) {
            kept.push(with_few_options(if is_list && is_item(line) { shortened(line) } else { line.clone() }));
        }
        at += 1;
    }
    kept
}

/// How many of the first lines count upwards and say nothing else, if an editor follows them.
fn line_numbers(lines: &[Line]) -> usize {
    let number = |line: &Line| match &line.parts[..] {
        [Part::Text(text)] => text.parse::<usize>().ok(),
        _ => None,
    };
    let Some(first) = number(&lines[0]) else { return 0 };
    let count = lines.iter().enumerate().take_while(|(at, line)| number(line) == first.checked_add(*at)).count();
    let is_editor = |line: &Line| line.controls().any(|it| it.role.is_text_entry());
    if lines.get(count).is_some_and(is_editor) { count } else { 0 }
}

/// One line for a control that holds nothing but another of the same name, as a menu item holds its link.
fn unwrapped(lines: &[Line]) -> Option<Line> {
    let [head, child, rest @ ..] = lines else { return None };
    let outer = head.container().filter(|it| it.role.is_control() && !it.name.is_empty())?;
    let [Part::Control(inner)] = &child.parts[..] else { return None };
    let is_only = child.depth > head.depth && rest.first().is_none_or(|next| next.depth <= head.depth);
    if !is_only || inner.name != outer.name || inner.target.is_none() {
        return None;
    }
    // The inner one takes the click, but for the text that a drop-down list shows.
    let (mut control, other) = match inner.role {
        Role::Textbox if inner.states.contains(&State::Readonly) => (outer.clone(), inner),
        role if role.is_pressable() => (inner.clone(), outer),
        _ => return None,
    };
    control.add_states(other.states.iter().filter(|it| !matches!(it, State::Readonly | State::Value(_))).cloned());
    Some(Line { kind: Kind::Control, parts: [Part::Control(control)].into(), ..head.clone() })
}

/// A long table may end with its row of sorting links again.
fn repeats_header(lines: &[Line], at: usize) -> bool {
    let is_row = |line: &Line| line.kind == Kind::Row;
    if !is_row(&lines[at]) || !lines[at].has_ref() || lines.get(at + 1).is_some_and(is_row) {
        return false;
    }
    let above = lines[..at].iter().rev().take_while(|line| is_row(line)).count();
    above >= 2
        && !lines[at].words().contains(|it: char| it.is_ascii_digit())
        && lines[at - above].without_refs().reads_as(&lines[at].without_refs())
}

/// For screen readers, each control of a row repeats the row's title. The line says that already.
fn shortened(line: &Line) -> Line {
    let drawn = |control: &Control| {
        let is_word = control.caption.chars().filter(|it| it.is_alphabetic()).count() > 1;
        if is_word { control.caption.clone() } else { control.name.clone() }
    };
    let titles: Vec<_> = line.controls().filter(|it| it.role == Role::Link).map(drawn).collect();
    let mut parts: Vec<Part> = Vec::new();
    for part in line.parts.iter() {
        match part {
            Part::Control(control) if control.role == Role::Checkbox => {
                let echoes = titles.iter().any(|title| title.len() >= MIN_ECHO_BYTES && control.name.contains(title));
                let states = control.states.iter().filter(|state| !matches!(state, State::Hint(_))).cloned().collect();
                let name = if echoes { String::new() } else { control.name.clone() };
                parts.push(Part::Control(Control { name, states, ..control.clone() }));
            }
            Part::Control(control) if repeats_link(&parts, control) => drop(parts.pop()),
            Part::Control(control) => {
                let is_telling = |state: &&State| control.role != Role::Button || **state != State::Collapsed;
                let states = control.states.iter().filter(is_telling).cloned().collect();
                parts.push(Part::Control(Control { name: drawn(control), states, ..control.clone() }));
            }
            Part::Text(text) if text.chars().all(|it| " |;".contains(it)) => {
                if !matches!(parts.last(), Some(Part::Text(last)) if last.ends_with(' ')) {
                    parts.push(Part::Text(if text.contains('|') { " ".into() } else { text.clone() }));
                }
            }
            other => parts.push(other.clone()),
        }
    }
    Line { parts: parts.into(), ..line.clone() }
}

/// A card's picture and its title are two links to one place, of which the second may be cut short.
fn repeats_link(before: &[Part], link: &Control) -> bool {
    let [.., Part::Control(first), Part::Text(gap)] = before else { return false };
    (first.role, link.role, gap.as_str()) == (Role::Link, Role::Link, " ")
        && link.name.len() >= MIN_ECHO_BYTES
        && link.states.is_empty()
        && (first.name == link.name
            || link.name.strip_suffix('…').is_some_and(|it| first.name.starts_with(it.trim_end())))
}

fn with_few_options(mut line: Line) -> Line {
    if let [Part::Control(control)] = &line.parts[..]
        && matches!(control.role, Role::Combobox)
    {
        let mut control = control.clone();
        for state in &mut control.states {
            if let State::Options { shown, more } = state
                && shown.len() > MAX_OPTIONS + 2
            {
                *more += shown.split_off(MAX_OPTIONS).len() as u32;
            }
        }
        line.parts = [Part::Control(control)].into();
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{print, walk::fake::lines_of};

    fn view(html: &str) -> String {
        print::lines(&lean(&lines_of(html))).text
    }

    #[test]
    fn an_editors_line_numbers_are_left_out_and_other_numbers_stay() {
        let numbers: String = (1..=6).map(|n| format!("<p>{n}</p>")).collect();
        assert_eq!(view(&format!("{numbers}<textarea title=Code></textarea>")), "textbox \"Code\" [e1]");
        assert_eq!(view(&format!("{numbers}<button>Go</button>")).lines().count(), 7);
    }

    #[test]
    fn the_controls_of_a_long_list_do_not_repeat_its_titles() {
        let head = "<tr><th><a href=/>Title</a><th>Do";
        let row = "<tr><td><input type=checkbox aria-label='Select Spring sale'><a href=/>Spring sale</a>
            <td><a href=/ aria-label='Edit Spring sale'>Edit</a> | <a href=/ aria-label='Bin Spring sale'>Bin</a>";
        let long = view(&format!("<table>{head}{}{head}</table>", row.repeat(5)));
        assert_eq!(long.lines().nth(1), Some("| checkbox [e2] [Spring sale](e3) | [Edit](e4) [Bin](e5) |"));
        assert_eq!(long.lines().count(), 6);
        assert!(view(&format!("<table>{row}</table>")).contains("[Edit Spring sale](e3)"));
    }

    #[test]
    fn a_wrapper_and_its_control_are_one() {
        assert_eq!(view("<li role=treeitem aria-selected=true><a href=/>Inbox</a></li>"), "[Inbox](e1) (selected)");
        assert_eq!(view("<li role=treeitem>Inbox <button>Empty</button></li>").lines().count(), 2);
    }

    #[test]
    fn a_card_has_its_link_once() {
        let card = "<li><p><a href=/><img alt='Green tea tin'></a><h3><a href=/>Green tea …</a></h3>£5";
        assert!(view(&format!("<ul>{}</ul>", card.repeat(5))).starts_with("- [Green tea tin](e1); £5\n"));
    }
}
