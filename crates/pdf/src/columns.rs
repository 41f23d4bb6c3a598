//! Finds the tables among a page's lines, so that a value stays in its column when its neighbour is empty.

use std::ops::Range;

/// Words with a wide gap on each side.
pub struct Cell {
    pub text: String,
    /// Where it lies along its line.
    pub span: Range<f64>,
}

/// Lines that follow one another, as rows with a place for each column. None if they do not line up.
pub fn rows(lines: &[&[Cell]]) -> Option<Vec<Vec<String>>> {
    let widest = lines.iter().map(|cells| cells.len()).max()?;
    // A heading over several columns would join them, so the fullest lines say where the columns are.
    let mut by_fullness = lines.to_vec();
    by_fullness.sort_by_key(|cells| std::cmp::Reverse(cells.len()));
    let mut columns: Vec<Range<f64>> = Vec::new();
    for Cell { span, .. } in by_fullness.into_iter().flatten() {
        let mut touched = columns.iter_mut().filter(|column| overlap(column, span) > 0.0);
        match (touched.next(), touched.next()) {
            (None, _) => columns.push(span.clone()),
            (Some(column), None) => *column = column.start.min(span.start)..column.end.max(span.end),
            _ => {}
        }
    }
    // Two lines of two parts are as likely a letterhead, and gaps that seldom meet are those of justified prose.
    if lines.len() < 2 || lines.len() + widest < 5 || columns.len() > widest + widest / 2 {
        return None;
    }
    columns.sort_by(|a, b| a.start.total_cmp(&b.start));
    lines.iter().map(|cells| row(cells, &columns)).collect()
}

fn row(cells: &[Cell], columns: &[Range<f64>]) -> Option<Vec<String>> {
    let mut row = vec![String::new(); columns.len()];
    for Cell { text, span } in cells {
        let place =
            (0..columns.len()).max_by(|&a, &b| overlap(&columns[a], span).total_cmp(&overlap(&columns[b], span)))?;
        row[place] = format!("{} {text}", row[place]).trim_start().into();
    }
    Some(row)
}

/// Negative if they lie apart.
fn overlap(a: &Range<f64>, b: &Range<f64>) -> f64 {
    a.end.min(b.end) - a.start.max(b.start)
}
