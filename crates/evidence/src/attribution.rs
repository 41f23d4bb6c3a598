//! Citations that code finds, for a model too small to copy an id and a quote.
//!
//! A claim is cited only to a sentence, or to two in a row, with all of its numbers and most of its words. Any other
//! stays uncited.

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

/// From two on. "One" is seldom a count.
const NUMBER_WORDS: &str = "two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen \
    sixteen seventeen eighteen nineteen twenty";

struct Sentence<'a> {
    id: &'a str,
    text: String,
    topics: Vec<String>,
    figures: Vec<String>,
    /// Those of the page's title, which its sentences need not repeat.
    subject: &'a [String],
}

impl<'a> Sentence<'a> {
    fn new(id: &'a str, text: String, subject: &'a [String]) -> Self {
        let (topics, figures) = topics_and_figures(&text);
        Self { id, text, topics, figures, subject }
    }
}

/// A number that is spelt out counts as a figure.
fn topics_and_figures(text: &str) -> (Vec<String>, Vec<String>) {
    let (mut topics, mut figures) = (topic_terms(text), numbers(text));
    topics.retain(|term| {
        let value = NUMBER_WORDS.split(' ').position(|word| word == term).map(|at| (at + 2).to_string());
        value.map(|value| figures.push(value)).is_none()
    });
    (topics, figures)
}

/// `answer` with a citation after each claim that one of `captures` bears out. Earlier captures are preferred.
pub fn cite(answer: &str, question: &str, captures: &[Capture]) -> String {
    // A mark inside code would change the code.
    if answer.contains("[E:") || answer.contains("```") {
        return answer.into();
    }
    let subjects: Vec<_> = captures.iter().map(|capture| topic_terms(&capture.about.title)).collect();
    let (mut singles, mut pairs) = (Vec::new(), Vec::new());
    for (capture, subject) in captures.iter().zip(&subjects) {
        for line in without_markup(&capture.text).lines() {
            let (own, id) = (sentences(line), &capture.about.id);
            singles.extend(own.iter().map(|text| Sentence::new(id, (*text).into(), subject)));
            pairs.extend(own.windows(2).map(|pair| Sentence::new(id, pair.join(" "), subject)));
        }
    }
    let (question, mut cited) = (topic_terms(question), answer.to_owned());
    for span in claims(answer, &[]).into_iter().take(MAX_CLAIMS).rev() {
        let claim = answer[span.clone()].trim_end();
        let source = [&singles, &pairs].into_iter().find_map(|pool| source_of(without_bullet(claim), &question, pool));
        let Some(source) = source else { continue };
        let mark = format!(" [E:{} \"{}\"]", source.id, source.text);
        let checked = check(&format!("{claim}{mark}"), captures);
        if matches!(&checked[..], [only] if only.verdict == Verdict::Verified) && !claim.ends_with('|') {
            cited.insert_str(span.start + claim.len(), &mark);
        }
    }
    cited
}

fn source_of<'a>(claim: &str, question: &[String], pool: &'a [Sentence<'a>]) -> Option<&'a Sentence<'a>> {
    let (topics, figures) = topics_and_figures(claim);
    // An answer repeats the words of the question, which the page need not have. What it adds must all be there.
    let added: Vec<String> = topics.iter().filter(|term| !question.contains(term)).cloned().collect();
    let share = |terms: &[String], sentence: &Sentence| {
        terms.iter().filter(|term| sentence.topics.binary_search(term).is_ok()).count() as f64
            / terms.len().max(1) as f64
    };
    let bears_out = |sentence: &&Sentence| {
        let restates = topics.len() > 1 && share(&topics, sentence) >= MIN_COVERAGE;
        let answers = share(question, sentence) > 0.0 && !(added.is_empty() && figures.is_empty());
        // Where a figure is the answer, the title may give a longer name to what was asked about.
        let in_title = |term: &String| sentence.subject.contains(term);
        let names_subject = !figures.is_empty() && question.iter().any(in_title) && added.iter().all(in_title);
        (restates || answers)
            && (added.is_empty() || names_subject || share(&added, sentence) >= MIN_COVERAGE)
            && figures.iter().all(|figure| sentence.figures.contains(figure))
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
        The shop is run by Ada Lovelace.\nThe warranty lasts 3 years. It covers the element and the lid.\n最低分为680分。";

    fn quotes(question: &str, answer: &str) -> Vec<String> {
        let captures = [crate::capture("https://a.example/", "Fenwick kettles", None, PAGE, 0)];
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
    fn a_claim_may_name_the_subject_spell_a_number_or_join_two_sentences() {
        assert_eq!(quotes("What does a kettle cost?", "The Fenwick kettle costs £40."), ["A kettle costs £40."]);
        assert_eq!(
            quotes("How long is the warranty?", "The warranty lasts three years and covers the element and the lid."),
            ["The warranty lasts 3 years. It covers the element and the lid."]
        );
    }

    #[test]
    fn a_claim_that_the_page_does_not_make_stays_uncited() {
        for (question, answer) in [
            ("What does a kettle cost?", "A kettle costs £45."),
            ("Can I return it?", "Returns are accepted after 30 days."),
            ("Who runs the shop?", "The shop is run by Grace Hopper."),
            ("Is delivery free?", "Yes."),
            ("How many years does the warranty last?", "The warranty lasts five years."),
            ("How old is the cat?", "40"),
        ] {
            assert_eq!(quotes(question, answer), [""; 0], "{answer}");
        }
    }
}
