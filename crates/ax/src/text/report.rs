//! Changes, as a caller reads them.

use protocol::text::clip;

use super::size;
use crate::{
    Role,
    calls::{Change, ChangeKind, Changes},
    escape::NOTE,
    line::{Line, Part},
    print::{Printed, body},
};

/// What is gone only has to be recognised.
const MAX_REMOVED: usize = 5;
const REMOVED_CHARS: usize = 80;
const MAX_RESTLESS: usize = 2;
const LINE_CHARS: usize = 700;
/// A changed line that is longer is cut down to the change and its surroundings.
const WHOLE_LINE_BYTES: usize = 240;
const CONTEXT_BYTES: usize = 50;

/// Lines that start with `+`, `-` or `~`, in about `budget` characters, and a note of what did not fit.
pub fn report(changes: &Changes, budget: usize) -> Printed {
    let (mut rows, mut used) = (Vec::new(), 0);
    let (mut removed, mut left_out) = (0, changes.left_out);
    let mut base_depth = None;
    for change in &pair_edits(&changes.lines) {
        base_depth = (change.kind == ChangeKind::Added).then(|| base_depth.unwrap_or(u8::MAX).min(change.line.depth));
        let row = match change.kind {
            ChangeKind::Restless => continue,
            ChangeKind::Removed => {
                removed += 1;
                if removed > MAX_REMOVED {
                    continue;
                }
                // A ref in it does not count as shown.
                Printed::from(format!("- {}", body(&change.line).clip(REMOVED_CHARS).text))
            }
            ChangeKind::Added => {
                let indent = usize::from(change.line.depth - base_depth.unwrap_or_default());
                Printed::from(format!("+ {}", " ".repeat(indent))).then(body(&change.line).clip(LINE_CHARS))
            }
            ChangeKind::Changed => Printed::from("~ ").then(edit(change.other.as_ref(), &change.line)),
            ChangeKind::Moved => {
                let place = match &change.other {
                    Some(above) => Printed::from("after ").then(body(above).clip(60)),
                    None => "to the top".into(),
                };
                Printed::from("~ ").then(body(&change.line).clip(160)).then(" (moved ").then(place).then(")")
            }
        };
        used += size(&row.text) + 1;
        if used <= budget || rows.is_empty() { rows.push(row) } else { left_out += 1 }
    }
    if removed > MAX_REMOVED {
        rows.push(format!("{NOTE}{} more lines were removed.", removed - MAX_REMOVED).into());
    }
    if left_out > 0 {
        rows.push(format!("{NOTE}{left_out} more lines changed. Look at the page to see them.").into());
    }
    Printed::stack(rows)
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
    fn says_what_did_not_fit() {
        let rows = |word| (0..50).map(|row| format!("<p>{word} {row}")).collect::<String>();
        let text = reported(&rows("Old"), &rows("Row"), 80);
        assert!(
            text.ends_with(
                "+ Row 4\n>> 45 more lines were removed.\n>> 45 more lines changed. Look at the page to see them."
            ),
            "{text}"
        );
    }
}
