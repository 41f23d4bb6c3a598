//! Changes, as a caller reads them.

use protocol::text::clip;

use super::{
    lean::{is_item, lean},
    size,
};
use crate::{
    Role,
    calls::{Change, ChangeKind, Changes},
    escape::NOTE,
    line::{Kind, Layer, Line, Part},
    print::{Printed, body},
};

/// What is gone only has to be recognised.
const MAX_REMOVED: usize = 3;
const REMOVED_CHARS: usize = 80;
/// What tells a deleted row from its namesake may stand at its end.
const FIRST_ITEM_CHARS: usize = 260;
const MAX_RESTLESS: usize = 2;
const LINE_CHARS: usize = 700;
const ITEM_CHARS: usize = 2_000;
/// A changed line that is longer is cut down to the change and its surroundings.
const WHOLE_LINE_BYTES: usize = 240;
const CONTEXT_BYTES: usize = 50;

/// Lines that start with `+`, `-` or `~`, in about `budget` characters, and a note of what did not fit.
pub fn report(changes: &Changes, budget: usize) -> Printed {
    let mut rows = Vec::new();
    let mut alert_depth = None;
    let (mut removed, mut left_out) = (0, changes.left_out);
    let (mut base_depth, mut item_chars) = (None, FIRST_ITEM_CHARS);
    for change in &pair_edits(&leaner(&super::reuse::by_content(&changes.lines))) {
        let line = &change.line;
        let is_alert = line.container().is_some_and(|head| head.role == Role::Alert);
        alert_depth = alert_depth.filter(|depth| line.depth > *depth).or(is_alert.then_some(line.depth));
        base_depth = (change.kind == ChangeKind::Added).then(|| base_depth.unwrap_or(u8::MAX).min(change.line.depth));
        let row = match change.kind {
            ChangeKind::Restless => continue,
            ChangeKind::Removed => {
                removed += 1;
                if removed > MAX_REMOVED {
                    continue;
                }
                // A ref in it does not count as shown.
                let chars =
                    if is_item(line) { std::mem::replace(&mut item_chars, REMOVED_CHARS) } else { REMOVED_CHARS };
                Printed::from(format!("- {}", body(line).clip(chars).text))
            }
            ChangeKind::Added => {
                let indent = usize::from(change.line.depth - base_depth.unwrap_or_default());
                Printed::from(format!("+ {}", " ".repeat(indent))).then(body(line).clip(if is_item(line) {
                    ITEM_CHARS
                } else {
                    LINE_CHARS
                }))
            }
            ChangeKind::Changed => Printed::from("~ ").then(edit(change.other.as_ref(), &change.line)),
            ChangeKind::Redrawn => Printed::from("~ ").then(body(line).clip(ITEM_CHARS)).then(" (new ref)"),
            ChangeKind::Noted if line.kind == Kind::Note => body(line),
            ChangeKind::Noted => Printed::from("~ ").then(body(line)),
            ChangeKind::Moved => {
                let place = match &change.other {
                    Some(above) => Printed::from("after ").then(body(above).clip(60)),
                    None => "to the top".into(),
                };
                Printed::from("~ ").then(body(&change.line).clip(160)).then(" (moved ").then(place).then(")")
            }
        };
        let urgency = match change.kind {
            ChangeKind::Redrawn => Urgency::Low,
            ChangeKind::Noted => Urgency::High,
            _ if line.layer != Layer::Page || alert_depth.is_some() => Urgency::High,
            _ => Urgency::Usual,
        };
        rows.push((urgency, row));
    }
    let count = rows.len();
    let mut rows = within(rows, budget);
    left_out += (count - rows.len()) as u32;
    if removed > MAX_REMOVED {
        rows.push(format!("{NOTE}{} more lines were removed.", removed - MAX_REMOVED).into());
    }
    if left_out > 0 {
        rows.push(format!("{NOTE}{left_out} more lines changed. Look at the page to see them.").into());
    }
    Printed::stack(rows)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Urgency {
    /// Dialogs and messages.
    High,
    Usual,
    Low,
}

/// The most urgent rows that fit, and at least one, in their order.
fn within(rows: Vec<(Urgency, Printed)>, budget: usize) -> Vec<Printed> {
    let mut order: Vec<_> = (0..rows.len()).collect();
    order.sort_by_key(|at| rows[*at].0);
    let (mut kept, mut used) = (vec![false; rows.len()], 0);
    for (count, at) in order.into_iter().enumerate() {
        used += size(&rows[at].1.text) + 1;
        kept[at] = used <= budget || count == 0;
    }
    rows.into_iter().zip(kept).filter_map(|((_, row), kept)| kept.then_some(row)).collect()
}

/// New content is as lean as in a view.
fn leaner(changes: &[Change]) -> Vec<Change> {
    let mut all = Vec::new();
    for run in changes.chunk_by(|a, b| a.kind == b.kind) {
        match run[0].kind {
            kind @ (ChangeKind::Added | ChangeKind::Redrawn) => {
                let lines: Vec<_> = run.iter().map(|change| change.line.clone()).collect();
                all.extend(lean(&lines).into_iter().map(|line| Change { kind, line, other: None }));
            }
            _ => all.extend_from_slice(run),
        }
    }
    all
}

/// Leaves out the controls that came in `earlier` and went in `later`, such as a menu that a plan opened and used.
/// Text stays, since it may be a message.
pub fn cancel_passing(earlier: &mut Changes, later: &mut Changes) {
    earlier.lines.retain(|came| {
        let is_control = came.line.has_ref() || came.line.kind == Kind::Container;
        let is_its_end = |went: &Change| went.kind == ChangeKind::Removed && went.line.reads_as(&came.line);
        let end = later.lines.iter().position(is_its_end).filter(|_| came.kind == ChangeKind::Added && is_control);
        end.map(|at| later.lines.remove(at)).is_none()
    });
}

/// One note for all that changes by itself.
pub fn restless(changes: &Changes) -> Option<Printed> {
    let lines = changes.lines.iter().filter(|change| change.kind == ChangeKind::Restless);
    let shown = lines.take(MAX_RESTLESS).map(|change| body(&change.line).clip(REMOVED_CHARS));
    let listed = shown.reduce(|all, next| all.then("; ").then(next))?;
    Some(Printed::from(format!("{NOTE}Keeps changing by itself: ")).then(listed))
}

/// A long line that gives way to one much like it has been edited.
fn pair_edits(lines: &[Change]) -> Vec<Change> {
    let mut paired: Vec<Change> = Vec::new();
    for change in lines {
        match paired.last_mut() {
            Some(old)
                if (old.kind, change.kind) == (ChangeKind::Removed, ChangeKind::Added)
                    && is_edit(&body(&old.line).text, &body(&change.line).text) =>
            {
                *old =
                    Change { kind: ChangeKind::Changed, other: Some(std::mem::take(&mut old.line)), ..change.clone() };
            }
            _ => paired.push(change.clone()),
        }
    }
    paired
}

fn is_edit(old: &str, new: &str) -> bool {
    let (prefix, suffix) = shared_ends(old, new);
    old.len() > WHOLE_LINE_BYTES && prefix + suffix > old.len() / 2
}

/// The lengths in bytes of the start and the end that two lines share.
fn shared_ends(old: &str, new: &str) -> (usize, usize) {
    let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| {
        pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum()
    };
    let prefix: usize = shared(&mut old.chars().zip(new.chars()));
    (prefix, shared(&mut old[prefix..].chars().rev().zip(new[prefix..].chars().rev())))
}

fn edit(old: Option<&Line>, line: &Line) -> Printed {
    let (old, printed) = (old.map(body).unwrap_or_default().text, body(line));
    let new = printed.text.as_str();
    let (prefix, suffix) = shared_ends(&old, new);
    let mut text = if new.len() <= WHOLE_LINE_BYTES {
        printed.clone()
    } else {
        excerpt(line, &printed, prefix, new.len() - suffix)
    };
    // A state that has ended leaves no trace in the new line.
    if prefix + suffix == new.len() {
        let lost = old[prefix..old.len() - suffix].trim();
        if old[..prefix].ends_with(' ') || old[prefix..].starts_with(' ') {
            text.push(format!(" (no longer: {})", clip(lost, 40)));
        }
    }
    text
}

/// The line's first control or words, then the part from `start` to `end` with some context.
fn excerpt(whole: &Line, printed: &Printed, start: usize, end: usize) -> Printed {
    let line = printed.text.as_str();
    let word_start = |at: usize| line[..line.floor_char_boundary(at)].rfind(' ').map_or(0, |space| space + 1);
    let head = match (whole.parts.first(), printed.mentions.first()) {
        (Some(Part::Control(first)), Some(mention)) if first.role != Role::Link => {
            line.ceil_char_boundary(mention.end + 1)
        }
        _ => 0,
    };
    let from = word_start(start.saturating_sub(CONTEXT_BYTES))
        .max(line.floor_char_boundary(start.saturating_sub(2 * CONTEXT_BYTES)));
    let to = line.ceil_char_boundary(end + CONTEXT_BYTES);
    let (opening, from) =
        if from > head { (printed.slice(0..head).then("…"), from) } else { (Printed::default(), 0) };
    opening.then(printed.slice(from..to).clip(LINE_CHARS)).then(if to < line.len() { "…" } else { "" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{diff, walk::fake::lines_of};

    fn reported(old: &str, new: &str, budget: usize) -> String {
        report(&diff::changes(&lines_of(old), &lines_of(new)), budget).text
    }

    #[test]
    fn a_menu_that_a_plan_opened_and_closed_is_not_told_but_a_message_is() {
        let (before, open) = (lines_of("<h1>Files</h1>"), lines_of("<h1>Files</h1><button>Rename</button><p>Locked"));
        let (mut earlier, mut later) = (diff::changes(&before, &open), diff::changes(&open, &before));
        cancel_passing(&mut earlier, &mut later);
        assert_eq!([report(&earlier, 500).text, report(&later, 500).text], ["+ Locked", "- Locked"]);
    }

    #[test]
    fn an_ended_state_is_named() {
        let text = reported("<input type=checkbox title=Gift checked>", "<input type=checkbox title=Gift>", 500);
        assert_eq!(text, "~ checkbox \"Gift\" [e1] (no longer: checked)");
    }

    #[test]
    fn an_edit_to_a_long_line_is_shown_in_its_context() {
        let line = |word| format!("{}{word} {}", "before ".repeat(200), "after ".repeat(200));
        let text = reported(&line("old"), &line("new"), 500);
        assert!(text.starts_with("~ …before") && text.contains("before new after") && text.len() < 160, "{text}");
    }

    #[test]
    fn a_message_is_not_crowded_out() {
        let text = reported("", &format!("{}<p role=alert>Not saved", "<p>Some new row</p>".repeat(40)), 80);
        assert!(text.contains("+ alert:\n+  Not saved\n>> 37 more lines changed"), "{text}");
    }

    #[test]
    fn says_what_did_not_fit() {
        let rows = |word| (0..50).map(|row| format!("<p>{word} {row}")).collect::<String>();
        let text = reported(&rows("Old"), &rows("Row"), 80);
        assert!(
            text.ends_with(
                "+ Row 6\n>> 47 more lines were removed.\n>> 43 more lines changed. Look at the page to see them."
            ),
            "{text}"
        );
    }
}
