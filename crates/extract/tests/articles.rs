//! Scores the main content against Scrapinghub's article-extraction-benchmark, where a copy of it lies beside the
//! project. Pass `--nocapture` to see each page's score.

use std::{collections::HashMap, fs, io::Read, path::Path};

use extract::{Format, Page};
use flate2::read::GzDecoder;
use serde_json::{Map, Value};

const TARGET_F1: f64 = 0.96;

/// The benchmark's measure: runs of four `\w+` tokens, with their counts.
fn shingles(text: &str) -> HashMap<Vec<&str>, usize> {
    let tokens: Vec<_> = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|t| !t.is_empty()).collect();
    let mut counts = HashMap::new();
    for shingle in tokens.windows(tokens.len().clamp(1, 4)) {
        *counts.entry(shingle.to_vec()).or_default() += 1;
    }
    counts
}

fn precision_and_recall(found: &str, truth: &str) -> (f64, f64) {
    let (found, truth) = (shingles(found), shingles(truth));
    let shared: usize = found.iter().map(|(shingle, &count)| count.min(*truth.get(shingle).unwrap_or(&0))).sum();
    let share_of = |all: &HashMap<_, usize>| shared as f64 / all.values().sum::<usize>().max(1) as f64;
    (share_of(&found), share_of(&truth))
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "the public test data \"articles\" is not beside this checkout")]
fn the_main_content_matches_the_benchmark() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpora/articles");
    let truth = fs::read_to_string(folder.join("truth.json")).unwrap();
    let truth: Map<String, Value> = serde_json::from_str(&truth).unwrap();
    let (mut precision, mut recall) = (0.0, 0.0);
    for (name, expected) in &truth {
        let mut html = String::new();
        let file = fs::File::open(folder.join(format!("{name}.html.gz"))).unwrap();
        GzDecoder::new(file).read_to_string(&mut html).unwrap();
        let found = Page::parse(&html, expected["url"].as_str().unwrap()).content(Format::Text).text;
        let (p, r) = precision_and_recall(&found, expected["articleBody"].as_str().unwrap());
        println!("{name} precision {p:.3} recall {r:.3}");
        precision += p / truth.len() as f64;
        recall += r / truth.len() as f64;
    }
    let f1 = 2.0 * precision * recall / (precision + recall);
    println!("{} pages: precision {precision:.4} recall {recall:.4} F1 {f1:.4}", truth.len());
    assert!(f1 >= TARGET_F1, "F1 is {f1:.4}");
}
