//! The actions that every item of a list has, said once.

use super::{
    digest::{Entry, lists},
    lean::MIN_ITEMS,
};
use crate::{
    Role,
    line::{Control, Kind, Line, Part},
};

/// Fewer are part of what an item is, such as a product's "Add to basket". So many are a toolbar.
const MIN_ACTIONS: usize = 3;

/// Leaves them on the first item alone, and says how to name those of the others.
pub fn share(mut entries: Vec<Entry>) -> Vec<Entry> {
    for list in lists(&entries).into_iter().rev().filter(|list| list.len() > MIN_ITEMS) {
        // The first row of a table may be its header.
        let rows: Vec<_> = list.iter().skip(usize::from(entries[list[0].start].line.kind == Kind::Row)).collect();
        let is_action =
            |control: &&Control| matches!(control.role, Role::Button | Role::Link) && !control.name.is_empty();
        let is_in_all = |action: &&Control| {
            rows.iter().all(|row| entries[row.start].line.controls().filter(|it| is_same(it, action)).count() == 1)
        };
        let first = &entries[rows[0].start].line;
        let shared: Vec<_> = first.controls().filter(is_action).filter(is_in_all).cloned().collect();
        let shared = longest_run(first, &shared);
        if shared.len() < MIN_ACTIONS {
            continue;
        }
        let names: Vec<_> = shared.iter().map(|action| action.name.as_str()).collect();
        let text =
            format!("Those below also have {}. Name one as \"{}\" near \"its text\".", names.join(", "), names[0]);
        let note = Line { depth: first.depth.saturating_add(1), layer: first.layer, ..Line::note(text) };
        for row in &rows[1..] {
            entries[row.start].line = without(&entries[row.start].line, &shared);
        }
        entries.insert(rows[0].end, note.into());
    }
    entries
}

fn is_same(a: &Control, b: &Control) -> bool {
    (a.role, &a.name, &a.states) == (b.role, &b.name, &b.states)
}

/// The most of `shared` that stand together. An author or a label that all items happen to have stands apart, and
/// is data. So are links alone, which may all be labels.
fn longest_run(line: &Line, shared: &[Control]) -> Vec<Control> {
    let runs = line.parts.split(|part| !matches!(part, Part::Control(_)) && !is_gap(part));
    let actions = runs.map(|run| -> Vec<Control> {
        shared
            .iter()
            .filter(|it| run.iter().any(|part| matches!(part, Part::Control(own) if own == *it)))
            .cloned()
            .collect()
    });
    actions.filter(|run| run.iter().any(|it| it.role == Role::Button)).max_by_key(Vec::len).unwrap_or_default()
}

fn is_gap(part: &Part) -> bool {
    matches!(part, Part::Text(text) if text.chars().all(|it| " ;".contains(it)))
}

fn without(line: &Line, actions: &[Control]) -> Line {
    let mut parts: Vec<Part> = Vec::new();
    for part in line.parts.iter() {
        if !matches!(part, Part::Control(control) if actions.iter().any(|it| is_same(it, control))) {
            parts.push(part.clone());
        } else if parts.last().is_some_and(is_gap) {
            parts.pop();
        }
    }
    Line { parts: parts.into(), ..line.clone() }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        print,
        text::digest::{entries, opened},
        walk::fake::lines_of,
    };

    fn view(actions: &str) -> String {
        let rows: String = (1..=6).map(|n| format!("<li>Note {n} by <a href=/>Ada</a> today {actions}")).collect();
        print::lines(&opened(share(entries(lines_of(&format!("<ul>{rows}</ul>")))), Vec::new())).text
    }

    #[test]
    fn a_toolbar_on_every_item_is_shown_once() {
        let view = view("<button>Pin</button> <button>Copy</button> <a href=/>Edit</a>");
        let lines: Vec<_> = view.lines().take(3).collect();
        assert!(lines[0].ends_with("button \"Copy\" [e3] [Edit](e4)"), "{view}");
        assert_eq!(lines[1], " >> Those below also have Pin, Copy, Edit. Name one as \"Pin\" near \"its text\".");
        assert_eq!(lines[2], "- Note 2 by [Ada](e5) today");
    }

    #[test]
    fn one_action_and_shared_labels_stay() {
        assert_eq!(view("<button>Buy</button>").matches("Buy").count(), 6);
        assert_eq!(view("<a href=/>red</a> <a href=/>big</a> <a href=/>new</a>").matches("red").count(), 6);
    }
}
