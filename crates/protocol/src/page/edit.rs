//! What editors and pickers add to fields: formats, passages, blocks and calendars.

use serde::{Deserialize, Serialize};

use super::act::FieldState;
use crate::{Ref, page_call};

/// Structure that Markdown can express, and that an editor may keep or drop.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Heading,
    List,
    Quote,
    Code,
    Table,
    Link,
    Bold,
    Italic,
    Strike,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Heading => "headings",
            Self::List => "lists",
            Self::Quote => "quotes",
            Self::Code => "code",
            Self::Table => "tables",
            Self::Link => "links",
            Self::Bold => "bold",
            Self::Italic => "italics",
            Self::Strike => "strikethrough",
        }
    }
}

/// What to select of a passage: all of it, or the place before or after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Selection {
    #[default]
    Whole,
    Before,
    After,
}

/// Replies how often the element holds the passage, and selects it if that is once. A field must have the focus.
#[derive(Debug, Serialize, Deserialize)]
pub struct SelectPassage {
    pub target: Ref,
    pub passage: String,
    pub place: Selection,
}
page_call!(SelectPassage => usize, "edit.select", Write);

/// A block editor makes a field of each block that is pasted. Replies with all that stands around the editor that was
/// last written in, if the caret has gone on to another.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReadBlocks {}
page_call!(ReadBlocks => Option<FieldState>, "edit.blocks", Read);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Day {
    pub year: u32,
    /// From 1.
    pub month: u32,
    pub day: u32,
}

impl Day {
    /// Reads `2030-03-12`.
    pub fn parse(text: &str) -> Option<Self> {
        let numbers = text.split('-').map(|part| part.parse().ok()).collect::<Option<Vec<u32>>>()?;
        match numbers[..] {
            [year @ 1000..=9999, month @ 1..=12, day @ 1..=31] => Some(Self { year, month, day }),
            _ => None,
        }
    }

    pub fn months_to(self, other: Self) -> u32 {
        let months = |day: Self| day.year.saturating_mul(12).saturating_add(day.month);
        months(self).abs_diff(months(other))
    }
}

/// Looks for a day in the calendar that is on show.
#[derive(Debug, Serialize, Deserialize)]
pub struct FindDay {
    pub day: Day,
}
page_call!(FindDay => DayStep, "edit.day", Read);

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DayStep {
    Day(Ref),
    /// The button that turns the calendar towards the day, and the last day that it shows now.
    Turn(Ref, Day),
    /// No calendar is on show, or it cannot be turned.
    None,
}
