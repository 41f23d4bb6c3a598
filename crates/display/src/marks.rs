//! Carries citations through the Markdown parser, as placeholders that an answer cannot imitate.

use std::sync::OnceLock;

use protocol::evidence::Citation;

/// Stands before and after a citation's number. It is random, and a model never sees it.
static FENCE: OnceLock<String> = OnceLock::new();

/// Call it with a random number before any citation is placed.
pub fn seed(noise: u64) {
    FENCE.get_or_init(|| format!("\u{2045}{noise:x}\u{2046}"));
}

fn fence() -> &'static str {
    FENCE.get().expect("the marks are seeded at start-up")
}

/// The citations of one text.
#[derive(Clone, Default)]
pub struct Marks(Vec<Citation>);

pub enum Piece<'a> {
    Text(&'a str),
    /// With its number, from 1.
    Mark(usize, &'a Citation),
}

impl Marks {
    /// `text` with a placeholder for each citation. Until it `is_settled`, those not yet checked are hidden.
    pub fn place(text: &str, citations: &[Citation], is_settled: bool) -> (String, Self) {
        let (mut placed, mut marks, mut done) = (String::new(), Vec::new(), 0);
        for citation in citations {
            let (Some(before), true) =
                (text.get(done..citation.start), text.get(citation.start..citation.end).is_some())
            else {
                continue;
            };
            placed += &format!("{before}{fence}{}{fence}", marks.len(), fence = fence());
            marks.push(citation.clone());
            done = citation.end;
        }
        let mut rest = &text[done..];
        while let Some((before, mark)) = rest.split_once("[E:").filter(|_| !is_settled) {
            placed += before;
            rest = mark.split_once(']').unwrap_or_default().1;
        }
        (placed + rest, Self(marks))
    }

    pub fn pieces<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Piece<'a>> {
        text.split(fence()).enumerate().map(|(place, part)| {
            let index = part.parse::<usize>().ok().filter(|_| place % 2 == 1);
            index.and_then(|index| Some(Piece::Mark(index + 1, self.0.get(index)?))).unwrap_or(Piece::Text(part))
        })
    }

    /// For where there can be no button, such as code.
    pub fn plain(&self, text: &str) -> String {
        let plain = |piece| match piece {
            Piece::Text(text) => text.to_string(),
            Piece::Mark(number, _) => format!("[{number}]"),
        };
        self.pieces(text).map(plain).collect()
    }

    /// Changes when the verdict of a citation in `text` does.
    pub fn verdicts(&self, text: &str) -> String {
        let verdict = |piece| match piece {
            Piece::Text(_) => String::new(),
            Piece::Mark(_, citation) => format!("{:?}", citation.verdict),
        };
        self.pieces(text).map(verdict).collect()
    }
}

#[cfg(test)]
mod tests {
    use protocol::evidence::Verdict;

    use super::*;

    fn shown(text: &str, ranges: &[(usize, usize)], is_settled: bool) -> String {
        seed(7);
        let citation = |&(start, end)| Citation {
            start,
            end,
            evidence_id: String::new(),
            quote: String::new(),
            verdict: Verdict::Verified,
            source: None,
        };
        let (placed, marks) = Marks::place(text, &ranges.iter().map(citation).collect::<Vec<_>>(), is_settled);
        marks.plain(&placed)
    }

    #[test]
    fn unchecked_marks_are_hidden_only_while_the_answer_grows() {
        let text = "a [E:ev_1] b [E:ev_2] c [E:ev_3 \"cut";
        assert_eq!(shown(text, &[(2, 10)], false), "a [1] b  c ");
        assert_eq!(shown("a [E:unverified:ev_1 \"no\"].", &[], false), "a .");
        assert_eq!(shown(text, &[(2, 10)], true), "a [1] b [E:ev_2] c [E:ev_3 \"cut");
    }

    #[test]
    fn a_range_that_does_not_fit_the_text_is_ignored() {
        assert_eq!(shown("é abc", &[(1, 2), (3, 4), (0, 3), (5, 99)], true), "é [1]bc");
    }
}
