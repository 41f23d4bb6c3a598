//! A table of contents for a page that does not fit.

use protocol::text::clip;

use super::{paging::Page, size};
use crate::{
    Role,
    line::{Kind, Line, Part},
    print,
};

/// The landmarks and headings, grouped by the page that they are on. Lower headings give way until it fits.
pub fn outline(lines: &[Line], pages: &[Page], budget: usize) -> String {
    let entries: Vec<_> = lines.iter().enumerate().filter_map(|(at, line)| Some((at, entry(line)?))).collect();
    let down_to = |level: usize| {
        let mut rows: Vec<(usize, String)> = Vec::new();
        for (at, (_, text)) in entries.iter().filter(|(_, (rank, _))| *rank <= level) {
            let page = pages.partition_point(|page| page.first_line <= *at);
            match rows.last_mut() {
                Some((last, row)) if *last == page => row.extend([" · ", text]),
                _ => rows.push((page, format!("page {page}: {text}"))),
            }
        }
        rows.into_iter().map(|(_, row)| row).collect::<Vec<_>>().join("\n")
    };
    let fitting = (2..=6).rev().map(down_to).find(|outline| size(outline) <= budget);
    // Half the budget in characters is within it in any script.
    fitting.unwrap_or_else(|| clip(&down_to(2), budget / 2).into())
}

fn entry(line: &Line) -> Option<(usize, String)> {
    let text = || clip(print::body(line).text.trim_end_matches(':'), 70).into_owned();
    if let Kind::Heading(level) = line.kind {
        return Some((level.into(), without_trailing_links(line).map_or_else(text, |title| clip(&title, 70).into())));
    }
    match line.container()?.role {
        Role::Main | Role::Dialog | Role::Alertdialog | Role::Form | Role::Search | Role::Iframe => Some((1, text())),
        Role::Banner | Role::Complementary | Role::Contentinfo | Role::Navigation | Role::Region => Some((3, text())),
        _ => None,
    }
}

/// A heading's own words, if links such as "edit" or "#" follow them.
fn without_trailing_links(line: &Line) -> Option<String> {
    let first_link = line.parts.iter().position(|part| matches!(part, Part::Control(_)))?;
    let title = print::body(&Line::new(line.kind, &line.parts[..first_link])).text;
    let title = title.trim_end_matches([' ', '[']);
    title.contains(' ').then(|| title.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{text::paging::pages, walk::fake::lines_of};

    #[test]
    fn says_where_each_section_is_and_sheds_detail_to_fit() {
        let lines =
            lines_of("<main><h1>Rust</h1>Some long opening words.<h2>History [<a href=/>edit</a>]</h2><h3>Early years");
        let pages = pages(lines.iter().map(print::line), 45);
        assert_eq!(outline(&lines, &pages, 200), "page 1: main · # Rust\npage 2: ## History · ### Early years");
        assert_eq!(outline(&lines, &pages, 45), "page 1: main · # Rust\npage 2: ## History");
    }
}
