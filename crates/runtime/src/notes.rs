//! What a run writes down for itself: its plan, its scratchpad and its ledger of items. They survive compaction.
//!
//! They live with the session. The agent stores them in the same write as the result of the call that changed them.

use std::fmt::Write;

use protocol::{Result, bail, chat::Outcome};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::Session;

const SCRATCHPAD_CHARS: usize = 8000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Notes {
    pub plan: Option<Plan>,
    pub scratchpad: String,
    pub ledger: Vec<Row>,
    /// The current task has written to the ledger, and so answers for it.
    pub tracking: bool,
    /// How often `done` was turned down in this run.
    pub refusals: u8,
    /// Those that the model has called up. They stay for the conversation, so that its prefix does.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub families: Vec<Family>,
}

/// Tools that the standard tier keeps out of sight until they are called up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    Files,
    Media,
    Web,
    Tabs,
    Frames,
    Pointer,
    Forms,
    Planning,
    Schedules,
    Workflows,
    Memory,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub steps: Vec<String>,
    pub sites: Vec<String>,
    /// How many of the steps are finished.
    pub done: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Row {
    pub id: String,
    pub status: Status,
    pub label: Option<String>,
    #[schemars(skip)]
    pub url: Option<String>,
    #[schemars(skip)]
    pub action: Option<String>,
    pub fields: Option<Map<String, Value>>,
    pub reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Pending,
    Acted,
    Processed,
    Skipped,
    Failed,
}

impl Session {
    /// Ends the run once the current call has succeeded. `answer` is the reply to the user.
    pub fn end_run(&self, outcome: Outcome, answer: String) {
        self.ending.replace(Some((outcome, answer)));
    }

    /// Adds a line to the scratchpad, or replaces it. A full pad refuses more, so that no note is lost unseen.
    pub fn write_scratchpad(&self, text: &str, replace: bool) -> Result<()> {
        let notes = &self.notes;
        let pad = &mut notes.borrow_mut().scratchpad;
        let next = if replace || pad.is_empty() { text.trim().to_owned() } else { format!("{pad}\n{}", text.trim()) };
        // The pad is always in the context, so a small context gets a small pad.
        let limit = SCRATCHPAD_CHARS.min(self.result_chars.get() / 2);
        if next.chars().count() > limit {
            bail!(LimitExceeded, "The scratchpad holds {limit} characters. Rewrite it shorter, with replace set.");
        }
        *pad = next;
        Ok(())
    }
}

impl Status {
    const ALL: [Self; 5] = [Self::Pending, Self::Acted, Self::Processed, Self::Skipped, Self::Failed];

    pub fn is_open(self) -> bool {
        matches!(self, Self::Pending | Self::Acted)
    }

    fn name(self) -> &'static str {
        ["pending", "acted", "processed", "skipped", "failed"][self as usize]
    }
}

impl Row {
    pub fn line(&self) -> String {
        let fields = self.fields.clone().map(|fields| Value::Object(fields).to_string());
        let details = [&self.label, &self.url, &self.action, &fields, &self.reason].into_iter().flatten();
        details.fold(format!("- {} ({})", self.id, self.status.name()), |line, detail| format!("{line} · {detail}"))
    }
}

impl Plan {
    pub fn lines(&self) -> String {
        let mut text = String::new();
        for (index, step) in self.steps.iter().enumerate() {
            let _ = writeln!(text, "{}. {step}{}", index + 1, if index < self.done { " (done)" } else { "" });
        }
        if !self.sites.is_empty() {
            let _ = write!(text, "Sites: {}", self.sites.join(", "));
        }
        text.trim_end().into()
    }
}

impl Notes {
    /// Such as `2 pending, 5 processed`.
    pub fn counts(&self) -> String {
        let count = |status: Status| self.ledger.iter().filter(|row| row.status == status).count();
        let present = Status::ALL.into_iter().filter(|status| count(*status) > 0);
        let counts: Vec<_> = present.map(|status| format!("{} {}", count(status), status.name())).collect();
        if counts.is_empty() { "no items".into() } else { counts.join(", ") }
    }

    /// A new task starts with no plan, and without the rows of a task that was finished.
    pub fn begin_task(&mut self) {
        (self.plan, self.tracking, self.refusals) = (None, false, 0);
        if !self.ledger.iter().any(|row| row.status.is_open()) {
            self.ledger.clear();
        }
    }
}
