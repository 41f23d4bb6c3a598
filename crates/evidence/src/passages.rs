//! The parts of a text that bear on a question or a search.

use std::{collections::BTreeSet, ops::Range};

use protocol::text::{clip, prefix, terms};

use crate::terms::topic_terms;

/// A longer sentence is cut into pieces of this many characters.
const MAX_SENTENCE_CHARS: usize = 500;

/// The byte after each sentence or line. The last is the end of the text.
pub(crate) fn sentence_ends(text: &str) -> impl Iterator<Item = usize> {
    let ends = text.char_indices().filter_map(move |(at, c)| {
        let end = at + c.len_utf8();
        let spaced = || text[end..].strip_prefix(' ').is_some_and(|next| !next.starts_with(char::is_lowercase));
        // Neither "1. " at the start of a line nor "Dr. " or "U.S. " ends a sentence.
        let abbreviation = || {
            let word = text[..at].rsplit([' ', '\n']).next().unwrap_or_default();
            let numbering = word.len() < 3 && (at == word.len() || text[..at - word.len()].ends_with('\n'));
            numbering || ["Dr", "Mr", "Mrs", "Ms", "St", "No", "vs", "e.g", "i.e", "U.S", "U.K"].contains(&word)
        };
        match c {
            '\n' | '。' | '！' | '？' => Some(end),
            '!' | '?' if spaced() => Some(end),
            '.' if spaced() && !abbreviation() => Some(end),
            _ => None,
        }
    });
    ends.chain([text.len()])
}

pub(crate) fn sentences(text: &str) -> Vec<&str> {
    let (mut sentences, mut start) = (Vec::new(), 0);
    for end in sentence_ends(text) {
        let mut rest = text[start..end].trim();
        while !rest.is_empty() {
            let piece = prefix(rest, MAX_SENTENCE_CHARS);
            // A piece that ended inside a word could not be quoted.
            let whole_words =
                piece.rfind(' ').filter(|_| piece.len() < rest.len()).map_or(piece, |space| &piece[..space]);
            sentences.push(whole_words);
            rest = rest[whole_words.len()..].trim_start();
        }
        start = end;
    }
    sentences
}

/// The share of the question's terms that the text has, from 0 to 1.
pub(crate) fn coverage(question_terms: &[String], text: &str) -> f64 {
    let terms = topic_terms(text);
    let shared = question_terms.iter().filter(|term| terms.binary_search(term).is_ok()).count();
    shared as f64 / question_terms.len().max(1) as f64
}

/// How much of the question each sentence has. A word or number counts for more the fewer sentences have it.
fn relevance(sentences: &[&str], question: &str) -> Vec<f64> {
    let words = |text: &str| {
        let numbers = terms(text).into_iter().filter(|term| term.starts_with(|c: char| c.is_ascii_digit()));
        topic_terms(text).into_iter().chain(numbers).collect::<BTreeSet<_>>()
    };
    let (sentences, mut scores) =
        (Vec::from_iter(sentences.iter().map(|text| words(text))), vec![0.0; sentences.len()]);
    for word in words(question) {
        let holders: Vec<usize> = (0..sentences.len()).filter(|index| sentences[*index].contains(&word)).collect();
        let weight = (1.0 + sentences.len() as f64 / holders.len().max(1) as f64).ln();
        holders.into_iter().for_each(|index| scores[index] += weight);
    }
    scores
}

/// The sentences of `text` that bear most on the question, in their own order, within `max_chars` in all.
pub fn best(text: &str, question: &str, max_chars: usize) -> Vec<String> {
    let sentences = sentences(text);
    let own = relevance(&sentences, question);
    // An answer often stands just after the sentence or heading that names its subject.
    let score = |index: usize| own[index] + index.checked_sub(1).map_or(0.0, |before| own[before] / 2.0);
    let mut order: Vec<usize> = (0..sentences.len()).collect();
    order.sort_by(|a, b| score(*b).total_cmp(&score(*a)));
    let mut room = max_chars;
    order.retain(|index| room.checked_sub(sentences[*index].chars().count()).map(|left| room = left).is_some());
    order.sort_unstable();
    order.into_iter().map(|index| sentences[index].to_owned()).collect()
}

/// Up to `chars` characters on each side of a range of `text`.
pub fn around(text: &str, range: Range<usize>, chars: usize) -> (&str, &str) {
    let before = &text[..range.start];
    let start = before.char_indices().rev().take(chars).last().map_or(before.len(), |(at, _)| at);
    (&before[start..], prefix(&text[range.end..], chars))
}

/// One line from `text` that shows the first word of `query`, for a list of search results.
pub fn snippet(text: &str, query: &str) -> String {
    let word = query.split_whitespace().next().unwrap_or_default().to_lowercase();
    // Lower case can have another length, so the place is counted in characters.
    let lower = text.to_lowercase();
    let place = lower.find(&word).map_or(0, |at| lower[..at].chars().count()).saturating_sub(50);
    let words: Vec<&str> = prefix(&text[prefix(text, place).len()..], 400).split_whitespace().collect();
    format!("{}{}", if place > 0 { "…" } else { "" }, clip(&words.join(" "), 200))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_sentences_but_not_numbers_or_abbreviations() {
        let text = "1. Dr. Who paid 3.5 in the U.S. Mint. Then he left!\n好。真的";
        assert_eq!(sentences(text), ["1. Dr. Who paid 3.5 in the U.S. Mint.", "Then he left!", "好。", "真的"]);
    }

    #[test]
    fn keeps_the_relevant_sentences_in_order() {
        let text = "We like cats. Parking permits are sold here. They cost £40. We like dogs.";
        assert_eq!(best(text, "price of a parking permit", 45), ["Parking permits are sold here.", "They cost £40."]);
    }

    #[test]
    fn a_rare_word_or_a_number_outweighs_the_subject_of_the_whole_text() {
        let text = format!("{}Nothing.\nA flood came.\nNothing.\nIt shut in 1998.", "The town mill ran.\n".repeat(30));
        assert_eq!(best(&text, "Did the town mill see a flood?", 18), ["A flood came."]);
        assert_eq!(best(&text, "The town mill in 1998", 18), ["It shut in 1998."]);
    }

    #[test]
    fn a_snippet_shows_the_word() {
        let text = format!("{} The Kettle\nboils.", "İ word ".repeat(5) + &"filler ".repeat(90));
        assert!(snippet(&text, "kettle").ends_with("The Kettle boils."));
    }
}
