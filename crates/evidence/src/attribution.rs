//! Citations that code finds, for a model too small to copy an id and a quote.
//!
//! A claim is cited only to a sentence that has all of its numbers and most of its words. Any other stays uncited.

use protocol::{
    evidence::{Capture, Verdict},
    text::terms,
};

use crate::{
    citations::{check, claims, without_bullet},
    numbers::numbers,
    passages::{coverage, sentences},
    terms::topic_terms,
    without_markup,
};

const MIN_COVERAGE: f64 = 0.7;
/// Each is compared with every sentence of every capture.
const MAX_CLAIMS: usize = 20;
/// `t` is what the tokenizer leaves of "isn't".
const NEGATIONS: [&str; 11] =
    ["no", "not", "never", "none", "cannot", "t", "without", "pas", "jamais", "nicht", "kein"];

struct Sentence<'a> {
    id: &'a str,
    text: String,
    topics: Vec<String>,
}

/// `answer` with a citation after each claim that one of `captures` bears out. Earlier captures are preferred.
pub fn cite(answer: &str, question: &str, captures: &[Capture]) -> String {
    // A mark inside code would change the code.
    if answer.contains("[E:") || answer.contains("```") {
        return answer.into();
    }
    let mut pool = Vec::new();
    for capture in captures {
        for text in sentences(&without_markup(&capture.text)) {
            pool.push(Sentence { id: &capture.about.id, topics: topic_terms(text), text: text.into() });
        }
    }
    let (question, mut cited) = (topic_terms(question), answer.to_owned());
    for span in claims(answer, &[]).into_iter().take(MAX_CLAIMS).rev() {
        let claim = answer[span.clone()].trim_end();
        let Some(source) = source_of(without_bullet(claim), &question, &pool) else { continue };
        let mark = format!(" [E:{} \"{}\"]", source.id, source.text);
        let checked = check(&format!("{claim}{mark}"), captures);
        if matches!(&checked[..], [only] if only.verdict == Verdict::Verified) && !claim.ends_with('|') {
            cited.insert_str(span.start + claim.len(), &mark);
        }
    }
    cited
}

fn source_of<'a>(claim: &str, question: &[String], pool: &'a [Sentence<'a>]) -> Option<&'a Sentence<'a>> {
    let (topics, figures) = (topic_terms(claim), numbers(claim));
    // An answer repeats the words of the question, which the page need not have. What it adds must all be there.
    let added: Vec<String> = topics.iter().filter(|term| !question.contains(term)).cloned().collect();
    let share = |terms: &[String], sentence: &Sentence| {
        terms.iter().filter(|term| sentence.topics.binary_search(term).is_ok()).count() as f64
            / terms.len().max(1) as f64
    };
    let bears_out = |sentence: &&Sentence| {
        let restates = topics.len() > 1 && share(&topics, sentence) >= MIN_COVERAGE;
        let answers = share(question, sentence) > 0.0 && !(added.is_empty() && figures.is_empty());
        (restates || answers)
            && (added.is_empty() || share(&added, sentence) >= MIN_COVERAGE)
            && figures.iter().all(|figure| numbers(&sentence.text).contains(figure))
            && is_negated(claim) == is_negated(&sentence.text)
    };
    let score = |sentence: &Sentence| share(&topics, sentence) + coverage(question, &sentence.text);
    pool.iter().rev().filter(bears_out).max_by(|a, b| score(a).total_cmp(&score(b)))
}

fn is_negated(text: &str) -> bool {
    text.contains(['不', '没', '无']) || terms(text).iter().any(|term| NEGATIONS.contains(&term.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const PAGE: &str = "# Kettles\nA kettle costs £40. Delivery is free over £40.\nReturns are not accepted after 30 days.\n\
        The shop is run by Ada Lovelace.\n最低分为680分。";

    fn quotes(question: &str, answer: &str) -> Vec<String> {
        let captures = [crate::capture("https://a.example/", "Shop", None, PAGE, 0)];
        let citations = check(&cite(answer, question, &captures), &captures);
        assert!(citations.iter().all(|citation| citation.verdict == Verdict::Verified));
        citations.into_iter().map(|citation| citation.quote).collect()
    }

    #[test]
    fn each_claim_gets_the_sentence_that_bears_it_out() {
        assert_eq!(quotes("When is delivery free?", "£40"), ["Delivery is free over £40."]);
        assert_eq!(quotes("Who owns the shop?", "Ada Lovelace owns the shop."), ["The shop is run by Ada Lovelace."]);
        assert_eq!(quotes("最低分是多少", "最低分为680分。"), ["最低分为680分。"]);
        assert_eq!(
            quotes("Sum it up", "- A kettle costs £40.\n- Returns are not accepted after 30 days.\nHope that helps!"),
            ["A kettle costs £40.", "Returns are not accepted after 30 days."]
        );
    }

    #[test]
    fn a_claim_that_the_page_does_not_make_stays_uncited() {
        for (question, answer) in [
            ("What does a kettle cost?", "A kettle costs £45."),
            ("Can I return it?", "Returns are accepted after 30 days."),
            ("Who runs the shop?", "The shop is run by Grace Hopper."),
            ("Is delivery free?", "Yes."),
            ("How old is the cat?", "40"),
        ] {
            assert_eq!(quotes(question, answer), [""; 0], "{answer}");
        }
    }
}
