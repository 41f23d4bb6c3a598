//! A part of a long text: a page of it, or the places where it says something. Offsets count characters.

use gate::Cx;
use protocol::{Result, bail, text::prefix};

const DEFAULT_CHARS: usize = 10_000;
const MIN_CHARS: usize = 200;
const MAX_MATCHES: usize = 20;
/// How much is shown on each side of a match.
const MARGIN_CHARS: usize = 120;
/// Room for the lines around an excerpt.
const FRAME_CHARS: usize = 500;

pub fn size(cx: &Cx, asked: Option<usize>) -> usize {
    asked.unwrap_or(DEFAULT_CHARS).min(cx.session.result_chars.get().saturating_sub(FRAME_CHARS)).max(MIN_CHARS)
}

/// `size` characters from `offset`, and how to get the rest.
pub fn page(text: &str, offset: usize, size: usize) -> Result<String> {
    let total = text.chars().count();
    if offset >= total && offset > 0 {
        bail!(
            InvalidArgument,
            "The text has {total} characters, so there is nothing at offset {offset}. Use a lower one."
        );
    }
    let part = prefix(&text[prefix(text, offset).len()..], size);
    Ok(match offset + part.chars().count() {
        end if end < total => format!("{part}\n[Characters {offset} to {end} of {total}. Continue with offset {end}.]"),
        _ => part.into(),
    })
}

/// Each place where `words` stand, in any case.
pub fn matches(text: &str, words: &str) -> String {
    // One character for one, so that offsets hold in both forms.
    let fold = |text: &str| text.chars().map(|c| c.to_lowercase().next().unwrap_or(c)).collect::<String>();
    let (folded, wanted) = (fold(text), fold(words));
    let total = folded.matches(&wanted).count();
    let show = |(start, _)| {
        let before: &str = &folded[..start];
        let (offset, line) = (before.chars().count(), before.matches('\n').count() + 1);
        let around =
            text.chars().skip(offset.saturating_sub(MARGIN_CHARS)).take(2 * MARGIN_CHARS + words.chars().count());
        format!("offset {offset}, line {line}: {}", protocol::text::squeeze(&String::from_iter(around)))
    };
    let lines: Vec<String> = folded.match_indices(&wanted).take(MAX_MATCHES).map(show).collect();
    match total {
        0 => "No match. Try other words, or read it without find.".into(),
        1..=MAX_MATCHES => lines.join("\n"),
        _ => format!("{}\n[The first {MAX_MATCHES} of {total} matches.]", lines.join("\n")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_join_up_and_end() {
        assert_eq!(page("a😀cde", 0, 2).unwrap(), "a😀\n[Characters 0 to 2 of 5. Continue with offset 2.]");
        assert_eq!(page("a😀cde", 2, 3).unwrap(), "cde");
        assert!(page("abc", usize::MAX, 3).is_err());
        assert_eq!(page("", 0, 3).unwrap(), "");
    }

    #[test]
    fn matches_ignore_case_and_count_characters() {
        assert_eq!(matches("İé\nThe TIDE", "tide"), "offset 7, line 2: İé The TIDE");
        assert!(matches(&"ab ".repeat(30), "AB").ends_with("[The first 20 of 30 matches.]"));
    }
}
