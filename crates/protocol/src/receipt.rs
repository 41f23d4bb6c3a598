//! What an action does, in the page's own words: the sentence of a card, and the lines of a run's receipt.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Ref, TabId};

/// From the least to the most at stake.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consequence {
    /// Navigating, searching, selecting, opening a form or drafting.
    Harmless,
    /// Saving one record, which can be edited again. So is whatever is unsure.
    #[default]
    Ordinary,
    /// Deleting, sending to people, publishing, changing who has access, or changing many records.
    Grave,
    /// As grave, and covered by nothing but a card of its own.
    Money,
}

/// The parts of a sentence such as `Send to Ines: Friday tasting`. Any but the verb may be empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Deed {
    pub verb: String,
    pub recipients: String,
    /// What it is done to, if that is one thing.
    pub subject: String,
    /// How many things it is done to, if they are several.
    pub count: u32,
    pub amount: String,
}

impl Deed {
    pub fn of(verb: impl Into<String>) -> Self {
        Self { verb: verb.into(), ..Self::default() }
    }
}

impl fmt::Display for Deed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.verb)?;
        if !self.recipients.is_empty() {
            write!(f, " to {}", self.recipients)?;
        }
        let things = if self.count > 1 { format!("{} items", self.count) } else { self.subject.clone() };
        match (self.amount.as_str(), things.as_str()) {
            ("", "") => Ok(()),
            (only, "") | ("", only) => write!(f, ": {only}"),
            (amount, things) => write!(f, ": {amount} for {things}"),
        }
    }
}

/// An element that the panel can point at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spot {
    pub tab: TabId,
    pub target: Ref,
}

/// One line of a receipt.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Change {
    pub site: String,
    pub deed: Deed,
    pub consent: Consent,
    /// The requests that were seen to leave, such as `POST /orders`.
    pub requests: Vec<String>,
    /// It may not have been carried out: it was cut short, or a request failed or went unanswered.
    pub unsure: bool,
    /// The name of the control with which the page then offered to take it back.
    pub undo: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Consent {
    /// The user approved a card that showed it.
    Card,
    /// The user approved the ordinary saves of the task.
    Task,
    Waived,
    #[default]
    Unasked,
    /// The step was cut short before that was recorded.
    Unknown,
}

impl fmt::Display for Change {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let consent = match self.consent {
            Consent::Card => "approved",
            Consent::Task => "approved for the task",
            Consent::Waived => "cards waived",
            Consent::Unknown => "cut short",
            Consent::Unasked => "no card",
        };
        write!(f, "{} ({}, {consent}{})", self.deed, self.site, if self.unsure { ", unsure" } else { "" })
    }
}
