//! Joins placed glyphs into words, lines, paragraphs and tables, in the order in which the file draws them.

use std::ops::Range;

use pdf_extract::{MediaBox, OutputDev, OutputError, Transform};
use unicode_normalization::UnicodeNormalization;

use crate::{
    columns::{self, Cell},
    documents,
};

/// Distances are in units of the font's size.
const WORD_GAP: f64 = 0.12;
const CELL_GAP: f64 = 0.9;
const LINE_GAP: f64 = 0.6;
const PARAGRAPH_GAP: f64 = 1.7;

#[derive(Default)]
pub struct Layout {
    lines: Vec<Line>,
    /// The glyphs of the line so far. One glyph can stand for several characters.
    line: Vec<String>,
    /// Its cells: the index of the first glyph of each, and where the cell lies.
    cells: Vec<(usize, Range<f64>)>,
    /// Where the last glyph ended.
    pen: Option<(f64, f64)>,
}

struct Line {
    text: String,
    cells: Vec<Cell>,
    /// What follows it.
    separator: &'static str,
}

impl Layout {
    pub fn finish(mut self) -> String {
        self.break_line("");
        let mut text = String::new();
        for block in self.lines.chunk_by(|above, below| above.cells.len() > 1 && below.cells.len() > 1) {
            match columns::rows(&block.iter().map(|line| line.cells.as_slice()).collect::<Vec<_>>()) {
                Some(rows) => text += &documents::table(&rows),
                None => block.iter().for_each(|line| append(&mut text, line)),
            }
        }
        text
    }

    fn break_line(&mut self, separator: &'static str) {
        let mut glyphs = std::mem::take(&mut self.line);
        let text = words(glyphs.clone());
        let mut cells = Vec::new();
        while let Some((first, span)) = self.cells.pop() {
            cells.push(Cell { text: words(glyphs.split_off(first)), span });
        }
        cells.reverse();
        if !text.is_empty() {
            self.lines.push(Line { text, cells, separator });
        }
    }

    /// Notes where the next glyph lies along the line.
    fn place(&mut self, span: Range<f64>, em: f64) {
        match self.cells.last_mut() {
            Some((_, cell)) if span.start - cell.end < CELL_GAP * em && cell.start - span.end < CELL_GAP * em => {
                *cell = cell.start.min(span.start)..cell.end.max(span.end);
            }
            _ => self.cells.push((self.line.len(), span)),
        }
    }
}

fn words(glyphs: Vec<String>) -> String {
    in_reading_order(glyphs).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn append(text: &mut String, line: &Line) {
    let broken_word = text.strip_suffix("-\n").filter(|before| before.ends_with(char::is_lowercase));
    if let Some(before) = broken_word.filter(|_| line.text.starts_with(char::is_lowercase)) {
        text.truncate(before.len());
    }
    text.push_str(&line.text);
    text.push_str(line.separator);
}

impl OutputDev for Layout {
    fn output_character(
        &mut self,
        at: &Transform,
        width: f64,
        _: f64,
        size: f64,
        text: &str,
    ) -> Result<(), OutputError> {
        let scale = at.m11.hypot(at.m12).max(f64::EPSILON);
        let (across, up) = (at.m11 / scale, at.m12 / scale);
        let em = (size * at.m21.hypot(at.m22)).abs();
        if let Some((x, y)) = self.pen {
            // Measured along the baseline and across it, so that rotated text reads like any other.
            let (dx, dy) = (at.m31 - x, at.m32 - y);
            let (along, off) = (dx * across + dy * up, (dy * across - dx * up).abs());
            if off > LINE_GAP * em {
                self.break_line(if off > PARAGRAPH_GAP * em { "\n\n" } else { "\n" });
            } else if along > WORD_GAP * em || along < -2.0 * em {
                self.line.push(" ".into());
            }
        }
        self.pen = Some((at.m31 + at.m11 * width * size, at.m32 + at.m12 * width * size));
        if !text.trim().is_empty() {
            let start = at.m31 * across + at.m32 * up;
            self.place(start..start + scale * width * size, em);
        }
        // Ligatures and Arabic presentation forms become ordinary letters, so that the text can be searched.
        let shaped = text.chars().any(|c| matches!(c, '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}'));
        self.line.push(if shaped { text.nfkc().collect() } else { text.replace('\0', "") });
        Ok(())
    }

    fn begin_page(&mut self, _: u32, _: &MediaBox, _: Option<(f64, f64, f64, f64)>) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}

/// Files draw Hebrew and Arabic from left to right like everything else, which is backwards.
fn in_reading_order(mut glyphs: Vec<String>) -> String {
    let is_rtl = |glyph: &String| glyph.starts_with(|c: char| matches!(c, '\u{590}'..='\u{8ff}') && !c.is_numeric());
    let is_ltr = |glyph: &String| !is_rtl(glyph) && glyph.starts_with(char::is_alphanumeric);
    if glyphs.iter().filter(|glyph| is_rtl(glyph)).count() > glyphs.iter().filter(|glyph| is_ltr(glyph)).count() {
        glyphs.reverse();
        reverse_runs(&mut glyphs, is_ltr, is_rtl);
    } else {
        reverse_runs(&mut glyphs, is_rtl, is_ltr);
    }
    glyphs.concat()
}

/// Reverses each stretch from one `member` to another that holds no `other`.
fn reverse_runs(glyphs: &mut [String], member: impl Fn(&String) -> bool, other: impl Fn(&String) -> bool) {
    for run in glyphs.split_mut(other) {
        if let (Some(first), Some(last)) = (run.iter().position(&member), run.iter().rposition(&member)) {
            run[first..=last].reverse();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn right_to_left_words_are_turned_round_and_numbers_are_not() {
        let read = |drawn: &str| in_reading_order(drawn.chars().map(String::from).collect());
        let backwards = |word: &str| word.chars().rev().collect::<String>();
        assert_eq!(read(&format!("12.5 {} {}", backwards("עולם"), backwards("שלום"))), "שלום עולם 12.5");
        assert_eq!(read(&format!("the word {} here", backwards("שלום"))), "the word שלום here");
    }
}
