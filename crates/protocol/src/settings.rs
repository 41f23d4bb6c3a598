//! The user's settings, and the small enums that they and everything else use.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{command, models::ModelConfig};

/// What a session may do. Each mode includes the one before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    #[default]
    Ask,
    Act,
    Dev,
}

/// Which tools a model is offered at first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Compact,
    Mid,
    /// For a capable model: one tool for each job, and the rest in families that it calls up.
    Standard,
    #[default]
    Full,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Browser {
    #[default]
    Chrome,
    Firefox,
}

/// Which package of the extension is running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Build {
    pub browser: Browser,
    /// The package that asks for `activeTab` alone and refuses every write.
    pub read_only: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Theme {
    #[default]
    System,
    Light,
    Dark,
}

/// Holds no key or other secret. A field that stored settings lack takes its default.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    /// The models that the user has connected.
    pub models: Vec<ModelConfig>,
    /// The id of the one in use.
    pub active_model: Option<String>,
    /// A run stops after this many model calls, and offers to continue.
    pub max_steps: u32,
    /// A run stops when it has cost this many US dollars.
    pub spending_cap: Option<f64>,
    pub traces: bool,
    /// In Act and Dev, a model that can see gets screenshots and one-line commands in place of tools.
    pub quick_mode: bool,
    /// Every task in Act and Dev starts with a plan for the user to approve, not only a long one.
    pub always_plan: bool,

    /// Each of these is given to the model only while it is on.
    pub use_adapters: bool,
    pub use_memory: bool,
    pub use_profile: bool,
    /// While it is off, a job that falls due is paused.
    pub scheduling: bool,
    /// Hands a workflow's step to the model when its target cannot be found.
    pub mend_workflows: bool,

    /// Keeps what is read, so that answers can cite it.
    pub keep_evidence: bool,
    /// Above this many megabytes, the oldest evidence that nothing cites is deleted.
    pub evidence_cap_mb: u32,
    /// Hosts that research treats as official, besides those of its profile.
    pub official_hosts: Vec<String>,

    /// Messages that the user keeps behind `/`.
    pub saved_prompts: Vec<SavedPrompt>,

    pub theme: Theme,
    /// A language tag, or none to follow the browser.
    pub language: Option<String>,

    /// Lets background fetches reach loopback and private addresses.
    pub allow_private_networks: bool,
    /// The search engine's URL, with `{query}` where the words go. It may answer in HTML, RSS or JSON.
    pub search_url: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedPrompt {
    /// Without the slash.
    pub name: String,
    /// Each `{{label}}` is a blank to fill.
    pub text: String,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            models: Vec::new(),
            active_model: None,
            max_steps: 130,
            spending_cap: None,
            traces: false,
            quick_mode: false,
            always_plan: false,

            use_adapters: true,
            use_memory: true,
            use_profile: false,
            scheduling: true,
            mend_workflows: true,

            keep_evidence: true,
            evidence_cap_mb: 50,
            official_hosts: Vec::new(),

            saved_prompts: Vec::new(),

            theme: Theme::System,
            language: None,

            allow_private_networks: false,
            search_url: crate::search::DUCKDUCKGO.url.into(),
        }
    }
}

impl Settings {
    pub fn model(&self) -> Option<&ModelConfig> {
        self.models.iter().find(|model| Some(&model.id) == self.active_model.as_ref())
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GetBuild {}
command!(GetBuild => Build, "build.get", Panel | Bridge);

#[derive(Debug, Serialize, Deserialize)]
pub struct GetSettings {}
command!(GetSettings => Settings, "settings.get", Panel);

/// Replaces the top-level fields that `patch` names, so that two open panels cannot undo each other's changes.
#[derive(Debug, Serialize, Deserialize)]
pub struct UpdateSettings {
    pub patch: Value,
}
command!(UpdateSettings => Settings, "settings.update", Panel);
