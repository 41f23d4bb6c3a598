//! Cutting, tidying and splitting text.

use std::borrow::Cow;

/// The first `max` characters of `text`.
pub fn prefix(text: &str, max: usize) -> &str {
    text.char_indices().nth(max).map_or(text, |(end, _)| &text[..end])
}

/// `text` in at most `max` characters, ending in `…` where it was cut.
pub fn clip(text: &str, max: usize) -> Cow<'_, str> {
    if prefix(text, max).len() == text.len() {
        return Cow::Borrowed(text);
    }
    Cow::Owned(format!("{}…", prefix(text, max.saturating_sub(1))))
}

/// `text` with each run of white space as one space, and none at the ends.
pub fn squeeze(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` with every line end as LF.
pub fn with_lf(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Whether the character is Chinese or Japanese.
pub fn is_cjk(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3134f}')
}

/// Whether the character's script puts no spaces between words: Chinese, Japanese, Thai or Lao.
pub fn is_unspaced(c: char) -> bool {
    is_cjk(c) || matches!(c, '\u{e00}'..='\u{eff}')
}

/// The words of `text` in order and in lower case. A run in a script without spaces gives its overlapping pairs of
/// characters, so that a word is found inside a sentence.
pub fn terms(text: &str) -> Vec<String> {
    terms_pairing(text, is_unspaced)
}

/// [`terms`] for a stored index, which must keep pairing the characters that it was built with.
pub fn terms_pairing(text: &str, is_paired: fn(char) -> bool) -> Vec<String> {
    let mut terms = Vec::new();
    for word in text.split(|c: char| !c.is_alphanumeric()) {
        let chars: Vec<char> = word.chars().flat_map(char::to_lowercase).collect();
        for run in chars.chunk_by(|a, b| is_paired(*a) == is_paired(*b)) {
            if is_paired(run[0]) && run.len() > 1 {
                terms.extend(run.windows(2).map(String::from_iter));
            } else {
                terms.push(String::from_iter(run));
            }
        }
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn cuts_between_characters() {
        assert_eq!(prefix("a😀b", 2), "a😀");
        assert_eq!(clip("a😀b", 3), "a😀b");
        assert_eq!(clip("a😀bc", 3), "a😀…");
    }

    #[test]
    fn splits_mixed_scripts() {
        assert_eq!(terms("2026年高考 Café-au-lait 的"), ["2026", "年高", "高考", "café", "au", "lait", "的"]);
        assert_eq!(terms("ไทย"), ["ไท", "ทย"]);
        assert_eq!(terms_pairing("ไทย", is_cjk), ["ไทย"]);
    }
}
