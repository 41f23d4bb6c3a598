//! Some lists keep their rows and move the content through them. By refs, such a list always loses its last rows.

use super::lean::is_item;
use crate::{
    calls::{Change, ChangeKind},
    line::Line,
};

fn name(line: &Line) -> Option<&str> {
    line.controls().next().map(|control| control.name.as_str()).filter(|name| is_item(line) && !name.is_empty())
}

/// What the row showed before, if it now shows another item.
fn replaced(change: &Change) -> Option<&Line> {
    let was = change.other.as_ref().filter(|_| change.kind == ChangeKind::Changed)?;
    (name(was)? != name(&change.line)?).then_some(was)
}

/// The changes, with those items as removed that have really left the list.
pub fn by_content(changes: &[Change]) -> Vec<Change> {
    let of_kind = |kind| changes.iter().filter(move |change| change.kind == kind).map(|change| &change.line);
    let refilled: Vec<_> = changes.iter().filter(|it| replaced(it).is_some()).filter_map(|it| name(&it.line)).collect();
    let has_shifted = |line: &Line| name(line).is_some_and(|name| refilled.contains(&name));
    let earlier = || changes.iter().filter_map(replaced);
    if !earlier().chain(of_kind(ChangeKind::Removed)).any(has_shifted) {
        return changes.to_vec();
    }
    let stays = |line: &Line| has_shifted(line) || of_kind(ChangeKind::Added).any(|added| name(added) == name(line));
    let removal = |line: &Line| Change { kind: ChangeKind::Removed, line: line.without_refs(), other: None };
    let others = changes.iter().filter(|change| change.kind != ChangeKind::Removed || !has_shifted(&change.line));
    earlier().filter(|line| !stays(line)).map(removal).chain(others.cloned()).collect()
}

#[cfg(test)]
mod tests {
    use crate::{diff::changes, text::report::report, walk::fake::lines_of};

    fn reported(old: &[&str], new: &[&str]) -> String {
        let list = |names: &[&str]| {
            let items: String = names.iter().map(|name| format!("<li><button>{name}</button> today</li>")).collect();
            lines_of(&format!("<ul>{items}</ul>"))
        };
        report(&changes(&list(old), &list(new)), 500).text
    }

    #[test]
    fn the_item_that_left_is_named_and_not_the_last_row() {
        let expected = "- button \"a\" today\n~ button \"b\" [e1] today\n~ button \"c\" [e2] today";
        assert_eq!(reported(&["a", "b", "c"], &["b", "c"]), expected);
    }

    #[test]
    fn a_renamed_item_is_no_removal() {
        assert_eq!(reported(&["a", "b"], &["a", "x"]), "~ button \"x\" [e2] today");
    }
}
