//! A page view as WebCodex wants it: with a list of its elements, and good for one action.

use std::time::{Duration, Instant};

use protocol::calls::Output;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Failure, cut};
use crate::home::random_hex;

const LIFE: Duration = Duration::from_secs(120);
/// Above either of these, a page shrinks to its controls unless the caller has chosen.
const LARGE_BYTES: usize = 8_000;
const LARGE_ELEMENTS: usize = 64;
/// These keep a result inside the runner's limits of 128 KiB and 4,096 JSON nodes.
const MAX_BYTES: usize = 24_000;
const MAX_ELEMENTS: usize = 400;

pub struct Snapshot {
    pub id: String,
    pub text: String,
    pub elements: Vec<Element>,
    pub truncated: bool,
    url: String,
    taken: Instant,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Element {
    #[serde(alias = "ref")]
    element_id: String,
    role: String,
    name: String,
    /// Where it ends in the text.
    #[serde(skip_serializing)]
    end: usize,
}

impl Snapshot {
    /// From a view that lists its controls.
    pub fn of(url: &str, view: &Output) -> Self {
        let listed = view.data.as_ref().and_then(|data| Vec::<Element>::deserialize(&data["controls"]).ok());
        let mut elements = listed.unwrap_or_default();
        let room = elements.get(MAX_ELEMENTS).map_or(MAX_BYTES, |surplus| surplus.end.min(MAX_BYTES));
        let shown = cut(&view.text, room);
        let (text, truncated) = (format!("{shown}\n"), shown.len() < view.text.len() || elements.len() > MAX_ELEMENTS);
        elements.retain(|element| element.end <= room);
        elements.truncate(MAX_ELEMENTS);
        Self { id: format!("s{}", random_hex(8)), text, elements, truncated, url: url.into(), taken: Instant::now() }
    }

    pub fn is_large(&self) -> bool {
        self.text.len() > LARGE_BYTES || self.elements.len() > LARGE_ELEMENTS
    }

    pub fn serves(&self, id: &Value, url: &str) -> bool {
        *id == self.id && self.url == url && self.taken.elapsed() < LIFE
    }

    pub fn element(&self, id: &Value) -> Result<String, Failure> {
        let found = self.elements.iter().find(|element| *id == element.element_id);
        found.map(|element| element.element_id.clone()).ok_or_else(|| {
            Failure::known(
                "unknown_element",
                format!("The snapshot has no element {id}."),
                "Use one of its element ids.",
            )
        })
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn links(count: usize) -> Output {
        let line = "[😀](e1)\n";
        let link = |at: usize| json!({"ref": "e1", "role": "link", "name": "😀", "end": at * line.len() - 1});
        let controls: Vec<_> = (1..=count).map(link).collect();
        Output { data: Some(json!({"controls": controls})), ..Output::text(line.repeat(count)) }
    }

    #[test]
    fn lists_the_controls_of_a_view_and_nothing_in_its_text() {
        let elements = json!(Snapshot::of("", &links(1)).elements);
        assert_eq!(elements, json!([{"element_id": "e1", "role": "link", "name": "😀"}]));
        assert!(Snapshot::of("", &Output::text("button \"Pay\" [e9]")).elements.is_empty());
    }

    #[test]
    fn a_huge_page_is_cut_and_says_so() {
        let snapshot = Snapshot::of("", &links(9_000));
        assert!(snapshot.truncated && snapshot.elements.len() == MAX_ELEMENTS);
        assert!(Snapshot::of("", &Output::text("😀".repeat(MAX_BYTES))).text.len() <= MAX_BYTES + 1);
    }

    #[test]
    fn serves_its_own_page_for_a_while() {
        let mut snapshot = Snapshot::of("https://a.test/", &Output::default());
        let id = json!(snapshot.id);
        assert!(snapshot.serves(&id, "https://a.test/"));
        assert!(!snapshot.serves(&id, "https://a.test/next") && !snapshot.serves(&json!("s1"), "https://a.test/"));
        snapshot.taken -= LIFE;
        assert!(!snapshot.serves(&id, "https://a.test/"));
    }
}
