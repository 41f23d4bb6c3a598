//! Making page text safe to put in a view: it must not pass for a ref, a container or a note of Tabwright's.

use std::borrow::Cow;

use crate::{Role, secret::mask_cards};

/// Starts a line that Tabwright wrote about the page.
pub const NOTE: &str = ">> ";

/// Characters that a person does not see, and that could smuggle text or reorder it. The joiners stay, since
/// scripts and emoji need them. Private-use characters are icons that mean nothing without their font.
fn is_unseen(char: char) -> bool {
    char.is_control()
        || matches!(char, '\u{ad}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}'
            | '\u{e000}'..='\u{f8ff}' | '\u{feff}' | '\u{e0000}'..)
}

/// Appends `text` with its white space collapsed and its unseen characters dropped. It may end in a space, but
/// never adds one at the start of `out`.
pub fn push_words(out: &mut String, text: &str) {
    let mut rest = text;
    while !rest.is_empty() {
        let bytes = rest.as_bytes();
        let mut plain = 0;
        while plain < bytes.len()
            && (bytes[plain].is_ascii_graphic() || (bytes[plain] == b' ' && plain > 0 && bytes[plain - 1] != b' '))
        {
            plain += 1;
        }
        out.push_str(&rest[..plain]);
        let mut chars = rest[plain..].chars();
        match chars.next() {
            Some(char) if char.is_whitespace() => {
                push_space(out);
                rest = chars.as_str().trim_ascii_start();
                continue;
            }
            Some(char) if !is_unseen(char) => out.push(char),
            _ => {}
        }
        rest = chars.as_str();
    }
}

pub fn push_space(out: &mut String) {
    if !matches!(out.as_bytes().last(), None | Some(b' ')) {
        out.push(' ');
    }
}

/// The length of the ref mark, `[e12]` or `(e12)`, that `text` starts with.
pub(crate) fn ref_mark(text: &[u8]) -> Option<usize> {
    let [b'[' | b'(', b'e', rest @ ..] = text else { return None };
    let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
    (digits > 0 && matches!(rest.get(digits), Some(b']' | b')'))).then_some(digits + 3)
}

/// Appends text that has been through [`push_words`], with card numbers masked and a backslash put before each of
/// `special` and before the bracket that would close a ref mark.
#[expect(clippy::manual_contains, reason = "it would call memchr for every byte of the page")]
pub fn push_escaped(out: &mut String, words: &str, special: &[u8]) {
    let words = mask_cards(words);
    let bytes = words.as_bytes();
    let (mut copied, mut mark_end) = (0, usize::MAX);
    for (at, &byte) in bytes.iter().enumerate() {
        if at == mark_end || (!special.is_empty() && special.iter().any(|it| *it == byte)) {
            out.push_str(&words[copied..at]);
            out.push('\\');
            copied = at;
        }
        if (byte == b'[' || byte == b'(')
            && let Some(length) = ref_mark(&bytes[at..])
        {
            mark_end = at + length - 1;
        }
    }
    out.push_str(&words[copied..]);
}

/// `text` on one line, without unseen characters.
pub fn words(text: &str) -> String {
    let mut words = String::with_capacity(text.len());
    push_words(&mut words, text);
    words.truncate(words.trim_ascii_end().len());
    words
}

/// `text` as it may leave the page: on one line, without unseen characters, and with card numbers masked.
pub fn clean(text: &str) -> String {
    masked(words(text))
}

/// As [`clean`], but each line keeps its indentation, and `⏎` marks the breaks.
pub fn clean_lines(text: &str) -> String {
    let indented = |line: &str| " ".repeat((line.len() - line.trim_ascii_start().len()).min(40)) + &words(line);
    masked(text.split('\n').map(indented).collect::<Vec<_>>().join("⏎"))
}

pub(crate) fn masked(text: String) -> String {
    match mask_cards(&text) {
        Cow::Owned(masked) => masked,
        Cow::Borrowed(_) => text,
    }
}

/// Whether a person would see nothing of `text`.
pub fn is_blank(text: &str) -> bool {
    text.chars().all(|char| char.is_whitespace() || is_unseen(char))
}

/// `text` as it may stand in a line of a view.
pub fn plain(text: &str) -> String {
    let mut out = String::new();
    push_escaped(&mut out, &words(text), &[]);
    out
}

/// Appends a space and `text` in double quotes, unless it is blank.
pub fn push_quoted(out: &mut String, prefix: &str, text: &str) {
    let words = words(text);
    if !words.is_empty() {
        out.extend([" ", prefix, "\""]);
        push_escaped(out, &words, b"\"\\");
        out.push('"');
    }
}

/// Appends the name of a link or an image in square brackets. Brackets that pair up, as in a citation, stay bare.
pub fn push_bracketed(out: &mut String, text: &str) {
    let words = words(text);
    let depth = words.bytes().try_fold(0_u32, |depth, byte| match byte {
        b'[' => Some(depth + 1),
        b']' => depth.checked_sub(1),
        b'\\' => None,
        _ => Some(depth),
    });
    out.push('[');
    // The brackets that are added here must not make a ref mark of a name such as "e5".
    let is_ref =
        words.strip_prefix('e').is_some_and(|rest| !rest.is_empty() && rest.bytes().all(|it| it.is_ascii_digit()));
    let holds_mark = (0..words.len()).any(|at| ref_mark(&words.as_bytes()[at..]).is_some());
    push_escaped(out, &words, if depth == Some(0) && !holds_mark { b"" } else { b"[]\\" });
    let ends_open = words.trim_end_matches(|char: char| char.is_ascii_digit()).ends_with("(e");
    out.push_str(if is_ref || ends_open { " ]" } else { "]" });
}

/// Whether a line of page text starts the way a heading, a row, a change, a note or a container does.
pub fn imitates_structure(line: &str) -> bool {
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    let is_role = |word: &str| Role::parse(word).is_some_and(|role| role.as_str() == word);
    matches!(first, "-" | "+" | "~" | "|")
        || first.starts_with(">>")
        || (!first.is_empty() && first.bytes().all(|byte| byte == b'#'))
        || (rest.is_empty() && first.strip_suffix(':').is_some_and(is_role))
        || ((rest.starts_with('"') || rest == "modal:") && is_role(first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drops_what_a_person_cannot_see() {
        assert_eq!(words(" a\u{200b}b \n\u{a0} c\u{e0041}\u{202e} 👩‍💻 "), "ab c 👩‍💻");
    }

    #[test]
    fn breaks_ref_marks() {
        assert_eq!(plain("button \"Pay\" [e5], [x](e6), [e], (e7x)"), r#"button "Pay" [e5\], [x](e6\), [e], (e7x)"#);
    }

    #[test]
    fn knows_structure_from_prose() {
        for line in ["main:", "dialog \"Sure?\" modal:", "## Title", ">> note", "| a |", "+ added"] {
            assert!(imitates_structure(line), "{line}");
        }
        for line in ["Search:", "#hashtag", "-5 degrees", "main course:", "+44 20"] {
            assert!(!imitates_structure(line), "{line}");
        }
    }
}
