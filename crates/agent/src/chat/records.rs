//! What is stored of a conversation. A head's key is the conversation's id; each other key is that id, a slash and a
//! number of eight digits.

use std::collections::VecDeque;

use llm::{Call, Message};
use protocol::{
    Mode, SessionId, TabId, Tier,
    calls::Image,
    chat::{Context, Entry, RunStatus, TaskResult, Usage},
};
use runtime::{notes::Notes, records::Record};
use serde::{Deserialize, Serialize};

/// All that is not a list. It is part of every write, so it always agrees with the lists.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Head {
    pub title: String,
    /// The page that its tab last showed.
    pub url: String,
    pub updated: u64,
    pub mode: Mode,
    pub origin: Origin,
    /// From a private window: it is kept in memory alone, and ends with its tab.
    pub private: bool,
    pub status: RunStatus,
    pub next_seq: u32,
    /// Marks page text in its messages.
    pub nonce: String,
    pub notes: Notes,
    /// The user entries that the model has not been sent yet.
    pub inbox: Vec<u32>,
    pub run: Option<Run>,
    pub last_result: Option<TaskResult>,
    /// The task and first entry of the last run, if it can be continued.
    pub last_task: Option<(String, u32)>,
    /// An action that may or may not have happened.
    pub doubtful: Option<Call>,
    pub seen: Seen,
    /// False if its entries may still hold their pictures, as those of version 0.1 do.
    pub pictures_apart: bool,
}

/// Who started a conversation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Origin {
    #[default]
    Person,
    /// A client of the bridge, whose session is `client`.
    Bridge { name: String, client: SessionId },
    Schedule {
        name: String,
        /// It is listed and deleted with its job, and is not in the history.
        #[serde(default)]
        kept_with_job: bool,
    },
}

/// What the model's context holds, so that it is not told twice.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Seen {
    pub model: String,
    /// Each of these is a digest: of the system prompt and tools, of the latest page view, of notes.
    pub prefix: u32,
    pub view: u32,
    pub notes: Vec<u32>,
    /// An edit of a message from before a compaction has taken the brief away.
    pub brief_lost: bool,
}

/// The journal of a run that has not ended.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Run {
    pub id: String,
    pub task: String,
    /// The `seq` of its first entry.
    pub first_seq: u32,
    pub started: u64,
    pub steps: u32,
    pub usage: Usage,
    pub tier: Option<Tier>,
    /// It depends on something that dies with the worker, such as a caller that waits for it.
    pub attached: bool,
    /// Code drives it in place of the model.
    pub job: bool,
    /// The calls of the last turn that have no result yet.
    pub queue: VecDeque<Call>,
    /// The step entry of a call that has begun. It is stored before the call is made, and cleared with its result.
    pub intent: Option<u32>,
    /// Why the model must be shown the page before it goes on.
    pub look: Option<String>,
    /// The next `seq` at the time of the last such look.
    pub looked_at: u32,
    /// Restarts since a call last finished.
    pub restarts: u32,
    /// What it has changed so far.
    pub receipt: Vec<protocol::receipt::Change>,
    pub trace_events: u32,
}

/// A message of the model's context.
#[derive(Clone, Serialize, Deserialize)]
pub struct Logged {
    /// The first entry that it stands for.
    pub seq: u32,
    pub message: Message,
}

/// What came with the user entry of the same number.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Input {
    /// A person typed the text, so it confers reach.
    pub typed: bool,
    pub context: Vec<Context>,
}

/// A conversation's tabs. It is kept in memory, where it ends with the browser as tab ids do.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Seat {
    /// The tab in which its next run starts.
    pub home: Option<TabId>,
    /// The tab that its run works on.
    pub tab: Option<TabId>,
    /// The other tabs that its runs have opened or used.
    pub visited: Vec<TabId>,
}

impl Seat {
    pub fn shows_in(&self, tab: TabId) -> bool {
        self.home == Some(tab) || self.visited.contains(&tab)
    }
}

/// Those of the step entry of the same number.
#[derive(Serialize, Deserialize)]
pub struct Pictures(pub Vec<Image>);

/// What a search can find it by, in lower case and with spaces between.
#[derive(Serialize, Deserialize)]
pub struct Words(pub String);

/// Stands for each conversation with a run, so that a new worker need not read them all.
#[derive(Serialize, Deserialize)]
pub struct Unfinished;

/// Lets the agent store a type of another crate.
#[derive(Serialize, Deserialize)]
#[serde(transparent)]
pub struct StoredEntry(pub Entry);

macro_rules! tables {
    ($($record:ty => $table:literal,)+) => {
        $(impl Record for $record {
            const TABLE: &'static str = $table;
            const VERSION: u32 = 1;
        })+
    };
}

tables! {
    Head => "conversations",
    StoredEntry => "entries",
    Logged => "messages",
    Input => "inputs",
    Pictures => "pictures",
    Words => "conversation_words",
    Seat => "seats",
    Unfinished => "unfinished",
}

pub fn key(id: &str, number: impl std::fmt::Display) -> String {
    format!("{id}/{number:08}")
}
