//! An answer's table as data: its plain values, with the sources of each row in columns of their own.

use protocol::evidence::Verdict;

use crate::{
    i18n::{t, tf},
    markdown::{Node, plain_text},
    marks::{Marks, Piece},
};

/// The first row is the header. A table without citations gets no further columns.
pub fn values(rows: &[Node], marks: &Marks) -> Vec<Vec<String>> {
    let mut rows: Vec<_> = rows.iter().map(|row| Row::read(row, marks)).collect();
    let has_sources = rows.iter().any(|row| !row.sources.is_empty());
    let has_failures = rows.iter().any(|row| !row.failures.is_empty());
    // What the header cites stands for every row.
    if let Some((header, body)) = rows.split_first_mut() {
        for row in body {
            header.sources.iter().for_each(|source| add_once(&mut row.sources, source.clone()));
            row.failures.extend(header.failures.iter().cloned());
        }
        header.sources = vec![t("table.sources")];
        header.failures = vec![t("table.failed")];
    }
    let finish = |Row { mut cells, sources, failures }| {
        cells.extend(has_sources.then(|| sources.join(" ")));
        cells.extend(has_failures.then(|| failures.join("\n")));
        cells
    };
    rows.into_iter().map(finish).collect()
}

/// What the check of a citation found.
pub fn verdict(verdict: &Verdict) -> String {
    match verdict {
        Verdict::Verified => t("citation.verified"),
        Verdict::NumberNotQuoted { numbers } => tf("citation.numbers", &[("numbers", &numbers.join(", "))]),
        Verdict::NoQuote => t("citation.no_quote"),
        Verdict::QuoteNotFound => t("citation.not_found"),
        Verdict::UnknownEvidence => t("citation.unknown"),
    }
}

#[derive(Default)]
struct Row {
    cells: Vec<String>,
    sources: Vec<String>,
    failures: Vec<String>,
}

impl Row {
    fn read(node: &Node, marks: &Marks) -> Self {
        let mut row = Self::default();
        for cell in node.children() {
            let text = plain_text(cell.children());
            let (mut value, mut citations) = (String::new(), Vec::new());
            for piece in marks.pieces(&text) {
                match piece {
                    Piece::Text(words) => value += words,
                    Piece::Mark(_, citation) => {
                        value.truncate(value.trim_end().len());
                        citations.push(citation);
                    }
                }
            }
            let value = value.trim();
            for citation in citations {
                if let Some(source) = &citation.source {
                    add_once(&mut row.sources, source.url.clone());
                }
                if citation.verdict != Verdict::Verified {
                    row.failures.push(format!("“{value}”: {}", verdict(&citation.verdict)));
                }
            }
            row.cells.push(value.into());
        }
        row
    }
}

fn add_once(list: &mut Vec<String>, item: String) {
    if !list.contains(&item) {
        list.push(item);
    }
}

#[cfg(test)]
mod tests {
    use protocol::evidence::{About, Citation};

    use super::*;
    use crate::{markdown::parse, marks};

    /// Each `@` is a citation, with the next of `verdicts`.
    fn read(table: &str, verdicts: &[Verdict]) -> Vec<Vec<String>> {
        marks::seed(7);
        let source = About {
            id: String::new(),
            url: "https://shop.example/".into(),
            title: String::new(),
            captured: 0,
            published: None,
        };
        let citation = |((start, _), verdict): ((usize, &str), &Verdict)| Citation {
            start,
            end: start + 1,
            evidence_id: String::new(),
            quote: String::new(),
            verdict: verdict.clone(),
            source: Some(source.clone()),
        };
        let citations: Vec<_> = table.match_indices('@').zip(verdicts).map(citation).collect();
        let (placed, marks) = Marks::place(table, &citations, true);
        values(parse(&placed)[0].children(), &marks)
    }

    #[test]
    fn values_are_plain_and_sources_and_failed_checks_stand_beside_them() {
        let rows = read(
            "| Item | Price |\n|-|-|\n| Kettle | 25 @ |\n| Pot | 9 @ each |",
            &[Verdict::Verified, Verdict::QuoteNotFound],
        );
        assert_eq!(rows[0], ["Item", "Price", "Sources", "Failed checks"]);
        assert_eq!(rows[1], ["Kettle", "25", "https://shop.example/", ""]);
        assert_eq!(rows[2][1], "9 each");
        assert_eq!(rows[2][3], format!("“9 each”: {}", t("citation.not_found")));
    }

    #[test]
    fn a_table_without_citations_is_unchanged() {
        assert_eq!(read("| A |\n|-|\n| **1** |", &[]), [["A"], ["1"]]);
    }
}
