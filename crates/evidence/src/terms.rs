//! The words by which texts are compared.

use protocol::text::terms;

/// The terms that say what a text is about: no numbers, no function words, and no plural endings.
pub fn topic_terms(text: &str) -> Vec<String> {
    const FUNCTION_WORDS: &str = "a an and are as at be but by can do does for from has have how i if in is it its my of \
        on or should so than that the their there this to was we were what when which who will with you your";
    let topical = |term: &String| {
        !term.starts_with(|c: char| c.is_ascii_digit()) && !FUNCTION_WORDS.split(' ').any(|word| word == term)
    };
    let singular =
        |term: String| term.strip_suffix('s').filter(|stem| stem.len() > 2).map_or_else(|| term.clone(), Into::into);
    let mut terms: Vec<String> = terms(text).into_iter().filter(topical).map(singular).collect();
    terms.sort();
    terms.dedup();
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn topics_leave_out_what_every_sentence_has() {
        assert_eq!(topic_terms("The fees are 40 for a fee"), ["fee"]);
    }
}
