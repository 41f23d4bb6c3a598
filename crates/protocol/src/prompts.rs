//! Questions that only the user can answer. They never time out.

use serde::{Deserialize, Serialize};

use crate::{
    SessionId, TabId, command,
    receipt::{Consequence, Deed, Spot},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prompt {
    pub id: String,
    pub session: SessionId,
    /// The name of the bridge client, schedule or workflow that asks. Absent for a chat.
    pub asker: Option<String>,
    pub tab: Option<TabId>,
    pub question: Question,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Question {
    /// May the run read, or act on, this site? Takes `Once`, `Always` or `Deny`.
    Grant { site: String, act: bool },
    /// May `data` go to the host `to`, after reading `from`? Takes `Once`, `Always` or `Deny`.
    Flow { from: Vec<String>, to: String, data: String },
    /// May this be submitted, sent, bought, deleted or run? `Always` waives cards on the site, if `waivable`.
    /// `Task` also approves the ordinary saves on the site until the user's next message, if `for_task`.
    Commit {
        site: String,
        card: Box<Card>,
        waivable: bool,
        #[serde(default)]
        for_task: bool,
    },
    /// Takes `Text`.
    Clarify { question: String, options: Vec<String>, reason: String },
    /// Takes `Plan`, as the user edited it, or `Deny`.
    Plan { steps: Vec<String>, sites: Vec<String> },
    /// The user must do something in the tab. `Once` says that it is done.
    Handover { site: String, reason: Handover },
    /// Which files should be uploaded to the site? Takes `Files` or `Deny`.
    PickFiles { site: String },
    /// May this be stored or started: a memory, a schedule? Takes `Once` or `Deny`.
    Confirm { title: String, detail: String },
}

/// Built from the page's real element and values, never from the model's description.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Card {
    pub deed: Deed,
    pub consequence: Consequence,
    /// What will be set off, such as `button "Place order"`.
    pub target: String,
    pub page_url: String,
    /// Where the data goes, when the page says: `POST https://shop.example/orders`.
    pub destination: Option<String>,
    /// Labels and values. Secret values are masked.
    pub fields: Vec<(String, String)>,
    /// The rows that it works on. Of very many, the first.
    pub items: Vec<String>,
    pub edits: Vec<Edit>,
    /// Hidden fields, those that were left as they were, and raw data.
    pub folded: Vec<(String, String)>,
    pub remarks: Vec<Remark>,
    pub spot: Option<Spot>,
    /// The later steps that the same approval covers.
    pub then: Vec<Card>,
}

/// A value that takes the place of another.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub label: String,
    pub before: String,
    pub after: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Remark {
    /// The page has made this request already, and it waits in the browser.
    Held,
    /// The run has patched the page, and may have renamed the control.
    Patched,
    /// Only the model says that it is grave.
    SaidGrave,
    /// It covers the same step for the later rows of a file.
    LaterRows { count: u32 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Handover {
    Captcha,
    Login,
    SecondFactor,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Answer {
    Once,
    Always,
    Task,
    Deny,
    /// For any question but `Clarify`, the user has withdrawn it by sending this message.
    Text {
        text: String,
    },
    Files {
        files: Vec<crate::files::FileData>,
    },
    Plan {
        steps: Vec<String>,
        sites: Vec<String>,
    },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ListPrompts {}
command!(ListPrompts => Vec<Prompt>, "prompts.list", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct AnswerPrompt {
    pub id: String,
    pub answer: Answer,
}
command!(AnswerPrompt => (), "prompts.answer", Panel);
