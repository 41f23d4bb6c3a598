//! Cutting a view into pages, between lines where it can.

use super::size;
use crate::{escape::imitates_structure, print::Printed};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Page {
    pub printed: Printed,
    /// The number of the line that it starts in.
    pub first_line: usize,
}

/// Pages of at most `budget` each. There is always one.
pub fn pages(lines: impl IntoIterator<Item = Printed>, budget: usize) -> Vec<Page> {
    let budget = budget.max(8);
    let (mut pages, mut page, mut used) = (Vec::new(), Page::default(), 0);
    for (number, line) in lines.into_iter().enumerate() {
        let mut rest = line.text.as_str();
        let (mut left, mut continues) = (size(rest), false);
        loop {
            // The rest of a cut line may happen to start the way structure does.
            let prefix = if used > 0 {
                "\n"
            } else if continues && imitates_structure(rest) {
                "\\"
            } else {
                ""
            };
            let start = line.text.len() - rest.len();
            let room = budget.saturating_sub(used + prefix.len());
            if left <= room && used + prefix.len() <= budget {
                page.printed.push(prefix);
                page.printed.push(line.slice(start..line.text.len()));
                used += prefix.len() + left;
                break;
            }
            if left > budget - 1 && room > budget / 4 {
                let (head, tail) = split(rest, room);
                page.printed.push(prefix);
                page.printed.push(line.slice(start..start + head.len()));
                (rest, left, continues) = (tail, left - size(head), true);
            }
            pages.push(std::mem::replace(&mut page, Page { printed: Printed::default(), first_line: number }));
            used = 0;
        }
    }
    pages.push(page);
    pages
}

/// Cuts after at most `room` units: after a space if one is near, and never inside a character.
fn split(text: &str, room: usize) -> (&str, &str) {
    let mut used = 0;
    let fits = |(_, char): &(usize, char)| {
        used += char.len_utf16();
        used <= room
    };
    let end = text.char_indices().take_while(fits).last().map_or(0, |(at, char)| at + char.len_utf8());
    let space = text[..end].rfind(' ').filter(|at| *at > end / 2 && end - at < 200);
    text.split_at(space.map_or(end, |at| at + 1))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn breaks_between_lines() {
        let pages = pages(["first line", "second", "third line"].map(Printed::from), 18);
        assert_eq!(
            pages.iter().map(|page| (&*page.printed.text, page.first_line)).collect::<Vec<_>>(),
            [("first line\nsecond", 0), ("third line", 2)]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(42), ..ProptestConfig::default() })]

        #[test]
        fn pages_fit_and_lose_nothing(lines in prop::collection::vec("[ab😀語 ]{1,60}", 0..12), budget in 8_usize..70) {
            let pages = pages(lines.iter().map(Printed::from), budget);
            prop_assert!(pages.iter().all(|page| size(&page.printed.text) <= budget));
            prop_assert_eq!(pages.iter().map(|page| page.printed.text.replace('\n', "")).collect::<String>(), lines.concat());
        }
    }
}
