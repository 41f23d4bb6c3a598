//! Conversations, as clients see them.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Error, Mode, SessionId, TabId, Tier, calls::Image, command, models::ModelConfig};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Conversation {
    pub id: SessionId,
    pub title: String,
    pub tab: Option<TabId>,
    pub mode: Mode,
    pub status: RunStatus,
    pub entries: Vec<Entry>,
    /// How many entries come before these.
    #[serde(default)]
    pub earlier: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Entry {
    /// Rises within a conversation.
    pub seq: u32,
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    #[serde(flatten)]
    pub body: Body,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Body {
    /// `context` holds a label for each thing that came with the message.
    User {
        text: String,
        context: Vec<String>,
    },
    Assistant {
        text: String,
        thinking: String,
    },
    Step(Step),
    Notice(Notice),
    /// Closes each run.
    End {
        outcome: Outcome,
        usage: Usage,
        /// What the run changed, oldest first.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        receipt: Vec<crate::receipt::Change>,
    },
}

/// One tool call.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub tool: String,
    pub args: Value,
    /// What it worked on, in a few words from the page: `button "Send"`.
    pub subject: String,
    pub status: StepStatus,
    /// The result, or the error, as the model saw it.
    pub detail: String,
    /// Their types alone. [`GetPictures`] has the data.
    pub images: Vec<Image>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepStatus {
    Running,
    Ok,
    Failed,
    Unknown,
    Skipped,
    /// The user said no.
    Declined,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "notice", rename_all = "snake_case")]
pub enum Notice {
    Error {
        error: Error,
    },
    /// `/research` started this task.
    Research {
        task: String,
    },
    Compacted,
    /// The run carried on after its worker died.
    Recovered,
    ModelChanged {
        model: String,
    },
    /// Markdown, such as the answer to a slash command.
    Info {
        text: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Success,
    Partial,
    Failed,
    Stopped,
    /// This and the next can be continued with [`Control::Resume`].
    StepLimit,
    SpendingCap,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Usage {
    pub model_calls: u32,
    /// Includes `cached_tokens`.
    pub input_tokens: u64,
    pub cached_tokens: u64,
    pub output_tokens: u64,
    /// US dollars, where the price is known.
    pub cost: Option<f64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum RunStatus {
    #[default]
    Idle,
    Running,
    /// Waiting until `until` to send a failed request again.
    Retrying {
        attempt: u32,
        until: u64,
        reason: String,
    },
    Paused,
    /// The browser closed during the run. [`Control::Resume`] carries on.
    Interrupted,
}

/// Something that comes with a message. It is data: unlike typed text, it confers no permission, except that a tab
/// which the user picked names its site.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Context {
    Selection { text: String, url: String },
    Tab { tab: TabId },
    File { name: String, mime: String, base64: String },
}

/// The conversation of a tab. `fresh` starts a new one, and leaves the old one in the history.
#[derive(Debug, Serialize, Deserialize)]
pub struct OpenConversation {
    pub tab: TabId,
    #[serde(default)]
    pub fresh: bool,
    /// Only this many entries, from the end.
    pub last: Option<usize>,
}
command!(OpenConversation => Conversation, "chat.open", Panel);

/// A stored conversation. With `tab`, it becomes that tab's conversation.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetConversation {
    pub conversation: SessionId,
    pub tab: Option<TabId>,
    /// Only the entries before this `seq`.
    pub before: Option<u32>,
    /// Only this many entries, from the end.
    pub last: Option<usize>,
}
command!(GetConversation => Conversation, "chat.get", Panel);

/// The pictures of the step `seq`.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetPictures {
    pub conversation: SessionId,
    pub seq: u32,
}
command!(GetPictures => Vec<Image>, "pictures.get", Panel);

/// Every run that has not ended.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListRuns {}
command!(ListRuns => Vec<Underway>, "runs.list", Panel);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Underway {
    pub id: SessionId,
    pub title: String,
    pub status: RunStatus,
    /// The tab that it works on.
    pub tab: Option<TabId>,
    /// It belongs to a private window.
    pub private: bool,
}

/// The key in session storage of the message that is being written in a conversation.
pub fn draft_key(conversation: &str) -> String {
    format!("drafts/{conversation}")
}

/// Starts a run, steers the one that is going, or carries out a slash command. Replies at once.
#[derive(Debug, Serialize, Deserialize)]
pub struct SendMessage {
    pub conversation: SessionId,
    pub text: String,
    #[serde(default)]
    pub context: Vec<Context>,
    /// Edit and resend: the user entry with this `seq`, and all after it, are dropped first.
    pub replace_from: Option<u32>,
}
command!(SendMessage => (), "chat.send", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct SetMode {
    pub conversation: SessionId,
    pub mode: Mode,
}
command!(SetMode => (), "chat.mode", Panel);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    Stop,
    Pause,
    /// Pauses, lets go of the tab and brings it to the front.
    TakeOver,
    Resume,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ControlRun {
    pub conversation: SessionId,
    pub control: Control,
}
command!(ControlRun => (), "chat.control", Panel);

/// The history, newest first. A query keeps the conversations that hold all its words.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListConversations {
    #[serde(default)]
    pub query: String,
    /// Only this many.
    pub limit: Option<usize>,
}
command!(ListConversations => Vec<Summary>, "chat.list", Panel);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub id: SessionId,
    pub title: String,
    pub url: String,
    pub updated: u64,
    pub status: RunStatus,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct DeleteConversation {
    pub conversation: SessionId,
}
command!(DeleteConversation => (), "chat.delete", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct ListSlashCommands {}
command!(ListSlashCommands => Vec<SlashCommand>, "chat.slash_commands", Panel);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SlashCommand {
    /// Without the slash.
    pub name: String,
    pub usage: String,
    pub summary: String,
}

/// `tabwright run`: a whole task in a new conversation and a new tab. The caller receives that conversation's
/// events, and the reply when the run ends. The run stops if the caller goes away.
#[derive(Debug, Serialize, Deserialize)]
pub struct RunTask {
    /// The id for the new conversation, so that the caller can tell its events from others.
    pub conversation: SessionId,
    pub task: String,
    pub url: Option<String>,
    pub mode: Mode,
    pub tier: Option<Tier>,
    /// Used for this run in place of the active model, and never stored. Empty fields come from its preset.
    pub model: Option<ModelConfig>,
    pub key: Option<String>,
}
command!(RunTask => TaskResult, "chat.run_task", Bridge);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TaskResult {
    pub outcome: Outcome,
    pub answer: String,
    pub error: Option<Error>,
    pub usage: Usage,
}
