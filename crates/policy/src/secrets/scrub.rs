//! Removing known values from text.

use std::{borrow::Cow, collections::BTreeSet, ops::Range};

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use protocol::{page::guard::MASK, text::squeeze};

use crate::Rule;

/// A shorter value, such as a card's code, is masked only where it stands alone: `123` is in too many other numbers.
pub(super) const SHORT: usize = 6;

/// The automaton holds only this many bytes of each form, since a page chooses how long its fields' values are.
const SOUGHT_BYTES: usize = 64;

/// Masks values as they stand, and as a URL, JSON, HTML, Markdown or a card form spells them.
#[derive(Default)]
pub struct Scrubber(Vec<Forms>);

impl Scrubber {
    pub(super) fn new<'a>(values: impl Iterator<Item = &'a str>) -> Self {
        let forms: BTreeSet<String> = values.filter(|value| !value.trim().is_empty()).flat_map(spellings).collect();
        let (long, short): (Vec<_>, Vec<_>) = forms.into_iter().partition(|form| form.len() >= SHORT);
        // Long ones first, because a short one may stand alone only once its neighbour is masked.
        Self([long, short].into_iter().filter(|forms| !forms.is_empty()).map(Forms::new).collect())
    }

    pub fn scrub<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut text = Cow::Borrowed(text);
        for forms in self.0.iter().filter(|_| Rule::Secrets.holds()) {
            let spans = forms.spans_in(&text);
            if !spans.is_empty() {
                text = Cow::Owned(mask(&text, &spans));
            }
        }
        text
    }
}

/// Texts that are found in one pass.
struct Forms {
    forms: Vec<String>,
    starts: AhoCorasick,
}

impl Forms {
    fn new(forms: Vec<String>) -> Self {
        let starts = AhoCorasick::builder()
            // The quickest kind to build.
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(forms.iter().map(|form| &form.as_bytes()[..form.len().min(SOUGHT_BYTES)]))
            .expect("short patterns are far below the automaton's limits");
        Self { forms, starts }
    }

    /// In the order of their starts. They may overlap.
    fn spans_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut spans = Vec::new();
        for found in self.starts.find_overlapping_iter(text) {
            let form = &self.forms[found.pattern().as_usize()];
            let Some(after) = text[found.start()..].strip_prefix(form.as_str()) else { continue };
            let touches =
                text[..found.start()].ends_with(char::is_alphanumeric) || after.starts_with(char::is_alphanumeric);
            if form.len() >= SHORT || !touches {
                spans.push(found.start()..found.start() + form.len());
            }
        }
        spans.sort_by_key(|span| span.start);
        spans
    }
}

/// Spans that overlap get one mask, so that no part of either shows.
fn mask(text: &str, spans: &[Range<usize>]) -> String {
    let (mut masked, mut done) = (String::new(), 0);
    for span in spans {
        if span.start >= done {
            masked.extend([&text[done..span.start], MASK]);
        }
        done = done.max(span.end);
    }
    masked + &text[done..]
}

fn spellings(value: &str) -> Vec<String> {
    let form_encoded: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
    let spaced = form_encoded.replace('+', "%20");
    // What `encodeURIComponent` leaves alone.
    let marks = [("%21", "!"), ("%27", "'"), ("%28", "("), ("%29", ")"), ("%7E", "~")];
    let component = marks.iter().fold(spaced.clone(), |text, (code, mark)| text.replace(code, mark));
    let json = serde_json::Value::from(value).to_string();
    let html = value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    let escaped =
        |marks: &str| value.chars().flat_map(|c| marks.contains(c).then_some('\\').into_iter().chain([c])).collect();
    let mut forms = vec![
        value.into(),
        squeeze(value),
        form_encoded,
        spaced,
        component,
        json[1..json.len() - 1].into(),
        html.replace('"', "&quot;").replace('\'', "&#39;"),
        html,
        escaped("\\[]"),
        escaped("\\[]|*_`"),
    ];
    let digits: Vec<char> = value.chars().filter(|c| !" -".contains(*c)).collect();
    if digits.len() >= 12 && digits.iter().all(char::is_ascii_digit) {
        let groups: Vec<String> = digits.chunks(4).map(String::from_iter).collect();
        forms.extend(["", " ", "-"].map(|gap| groups.join(gap)));
    }
    forms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_each_spelling() {
        let scrubber = Scrubber::new(["p&ss \"w\"!", "4000 1234 5678 9010", "737"].into_iter());
        let spellings = [
            "p&ss \"w\"!",
            "p%26ss+%22w%22%21",
            "p%26ss%20%22w%22!",
            "p&ss \\\"w\\\"!",
            "p&amp;ss &quot;w&quot;!",
            "4000-1234-5678-9010",
            "737",
        ];
        for text in spellings {
            assert_eq!(scrubber.scrub(&format!("a={text};")), format!("a={MASK};"));
        }
        assert_eq!(scrubber.scrub("[e737] 17370"), "[e737] 17370");
    }

    #[test]
    fn no_part_of_overlapping_adjacent_or_long_values_shows() {
        let long = "é".repeat(100);
        let scrubber = Scrubber::new(["abcdefgh", "efghijkl", "737", &long].into_iter());
        assert_eq!(scrubber.scrub("x abcdefghijkl y"), format!("x {MASK} y"));
        assert_eq!(scrubber.scrub("abcdefgh737"), format!("{MASK}{MASK}"));
        assert_eq!(scrubber.scrub(&format!("{long} {}", &long[2..])), format!("{MASK} {}", &long[2..]));
    }
}
