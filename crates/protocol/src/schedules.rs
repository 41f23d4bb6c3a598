//! Work that runs later, or again and again. Times are milliseconds since the Unix epoch.

use serde::{Deserialize, Serialize};

use crate::{
    Mode, SessionId, TabId, command,
    workflows::{Damaged, Values},
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Schedule {
    pub title: String,
    pub task: Task,
    pub rule: Rule,
    #[serde(default)]
    pub grants: Grants,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Task {
    /// Runs in a background tab at `url`.
    Prompt { prompt: String, url: String, mode: Mode },
    Workflow {
        id: String,
        #[serde(default)]
        values: Values,
    },
    /// Checks `url` until `condition` holds. An empty condition is any change, and one in double quotes is that text
    /// appearing: neither needs a model. `keep` carries on after a match.
    Watch {
        url: String,
        condition: String,
        keep: bool,
        beep: bool,
        /// The CSS selector of the one element to watch.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        element: Option<String>,
    },
    /// Carries on in a conversation, in its tab.
    Resume { conversation: SessionId, instruction: String },
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Rule {
    Once {
        at: u64,
    },
    /// Counts from the end of a run. Without `first`, the first run is at once.
    Every {
        seconds: u32,
        first: Option<u64>,
    },
    /// At this time on the user's clock. Empty lists mean every day.
    Calendar {
        hour: u8,
        minute: u8,
        /// 1 is Monday and 7 is Sunday.
        #[serde(default)]
        weekdays: Vec<u8>,
        /// A day that a month lacks means its last day.
        #[serde(default)]
        month_days: Vec<u8>,
    },
}

/// All that an unattended run may do without asking. The user's standing grants do not apply to it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Grants {
    /// Sites that it may read and act on. It may always read the site that it starts on.
    pub sites: Vec<String>,
    /// It may submit, send and delete on those sites without a card, except on finance sites.
    pub commit: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    pub id: String,
    pub schedule: Schedule,
    pub state: JobState,
    pub next_run: Option<u64>,
    pub run_count: u32,
    /// The latest runs, newest first.
    pub history: Vec<JobRun>,
    /// A model wrote it, so its text confers nothing.
    pub by_model: bool,
    /// The latest run in which a watch matched.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub last_match: Option<JobRun>,
    /// The workflow that it replays has been deleted.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub orphaned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobState {
    Pending,
    /// Due, but its conversation is busy.
    Queued,
    Running,
    NeedsUserInput,
    Paused,
    Completed,
    Failed,
    Cancelled,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobRun {
    pub started: u64,
    pub ended: u64,
    pub ok: bool,
    pub result: String,
    /// Holds the whole run, where a model took part.
    pub conversation: Option<SessionId>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ListJobs {}
command!(ListJobs => Vec<Job>, "schedules.list", Panel);

/// Adds a job, or replaces the schedule of the one with `id`.
#[derive(Debug, Serialize, Deserialize)]
pub struct SaveJob {
    pub id: Option<String>,
    pub schedule: Schedule,
}
command!(SaveJob => Job, "schedules.save", Panel);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum JobControl {
    Pause,
    Resume,
    RunNow,
    Cancel,
    Delete,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ControlJob {
    pub id: String,
    pub control: JobControl,
}
command!(ControlJob => (), "schedules.control", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct ListDamagedJobs {}
command!(ListDamagedJobs => Vec<Damaged>, "schedules.damaged", Panel);

/// Waits for the user to click an element of the tab, which does nothing there, and replies with its CSS selector.
#[derive(Debug, Serialize, Deserialize)]
pub struct PointAtElement {
    pub tab: TabId,
}
command!(PointAtElement => String, "schedules.point", Panel);
