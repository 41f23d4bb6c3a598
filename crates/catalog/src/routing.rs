//! Which kind of work a request asks for, judged with no model: naive Bayes over the examples in `skills/routing/`.

use std::{
    collections::{BTreeSet, HashMap},
    sync::LazyLock,
};

use protocol::text::{is_cjk, terms};
use protocol::{
    research::{Label, Routed},
    text::prefix,
};

const POOL: [(Label, &str); 4] = [
    (Label::QuickAnswer, include_str!("../../../skills/routing/quick_answer.txt")),
    (Label::PageQa, include_str!("../../../skills/routing/page_qa.txt")),
    (Label::DeepResearch, include_str!("../../../skills/routing/deep_research.txt")),
    (Label::ControlledBrowse, include_str!("../../../skills/routing/controlled_browse.txt")),
];

/// A request says what it wants at its start; the rest is usually pasted material.
const READ_CHARS: usize = 300;
const MIN_CONFIDENCE: f64 = 0.7;
const SMOOTHING: f64 = 0.3;

pub fn route(text: &str) -> Routed {
    static MODEL: LazyLock<Model> = LazyLock::new(|| Model::learn(examples()));
    MODEL.route(text)
}

fn examples() -> impl Iterator<Item = (usize, &'static str)> {
    let lines = POOL.iter().enumerate().flat_map(|(class, (_, file))| file.lines().map(move |line| (class, line)));
    lines.filter(|(_, line)| !line.is_empty() && !line.starts_with('#'))
}

/// Words, pairs of words, single Chinese characters, and the opening word, which tells an order from a question.
fn features(text: &str) -> BTreeSet<String> {
    let words = terms(prefix(text, READ_CHARS));
    let pairs = words.windows(2).filter(|pair| pair[0].is_ascii()).map(|pair| pair.join(" "));
    let characters = words.iter().flat_map(|word| word.chars()).filter(|c| is_cjk(*c)).map(String::from);
    pairs.chain(characters).chain(words.first().map(|first| format!("^{first}"))).chain(words.iter().cloned()).collect()
}

#[derive(Default)]
struct Model {
    counts: HashMap<String, [f64; POOL.len()]>,
    totals: [f64; POOL.len()],
}

impl Model {
    fn learn<'a>(examples: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let mut model = Self::default();
        for (class, example) in examples {
            for feature in features(example) {
                model.counts.entry(feature).or_default()[class] += 1.0;
                model.totals[class] += 1.0;
            }
        }
        model
    }

    fn route(&self, text: &str) -> Routed {
        let known: Vec<_> = features(text).iter().filter_map(|feature| self.counts.get(feature)).collect();
        // The features overlap, so the plain product would be far too sure of itself.
        let damping = (known.len().max(1) as f64).powf(-0.25);
        let scores: [f64; POOL.len()] = std::array::from_fn(|class| {
            let total = self.totals[class] + SMOOTHING * self.counts.len() as f64;
            damping * known.iter().map(|counts| ((counts[class] + SMOOTHING) / total).ln()).sum::<f64>()
        });
        let best = (0..POOL.len()).max_by(|a, b| scores[*a].total_cmp(&scores[*b])).unwrap_or_default();
        let confidence = 1.0 / scores.iter().map(|score| (score - scores[best]).exp()).sum::<f64>();
        let sure = confidence >= MIN_CONFIDENCE && known.len() > 1;
        Routed { label: sure.then_some(POOL[best].0), confidence: (confidence * 100.0).round() / 100.0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pool_has_no_repeats_and_enough_of_each_language() {
        let distinct: BTreeSet<_> = examples().map(|(_, example)| terms(example)).collect();
        assert_eq!(distinct.len(), examples().count());
        for (class, chinese) in (0..POOL.len()).flat_map(|class| [(class, false), (class, true)]) {
            assert!(examples().filter(|(of, text)| *of == class && text.contains(is_cjk) == chinese).count() >= 20);
        }
    }

    #[test]
    fn every_example_gets_its_own_label() {
        let astray: Vec<_> =
            examples().filter(|(class, example)| route(example).label != Some(POOL[*class].0)).collect();
        assert_eq!(astray, []);
    }

    #[test]
    fn examples_that_it_has_not_seen_are_seldom_mislabelled() {
        const FOLDS: usize = 10;
        let (mut right, mut wrong, mut unsure) = (0, 0, 0);
        for fold in 0..FOLDS {
            let part = |held_out| {
                examples().enumerate().filter(move |(index, _)| (index % FOLDS == fold) == held_out).map(|(_, e)| e)
            };
            let model = Model::learn(part(false));
            for (class, example) in part(true) {
                match model.route(example).label {
                    None => unsure += 1,
                    Some(label) if label == POOL[class].0 => right += 1,
                    Some(_) => wrong += 1,
                }
            }
        }
        println!("{right} right, {wrong} wrong, {unsure} unsure");
        assert!(right > unsure && wrong * 10 < right, "{right} right, {wrong} wrong, {unsure} unsure");
    }

    #[test]
    fn it_is_unsure_of_what_it_cannot_read_and_never_refuses() {
        for text in ["", "zxqv blorp", "🙂", "Привет, как дела", &"x".repeat(1_000_000)] {
            assert_eq!(route(text).label, None);
        }
    }
}
