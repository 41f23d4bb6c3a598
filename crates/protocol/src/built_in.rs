//! The models that need no key and no other program: the browser's own, and open weights run inside the extension.

use serde::{Deserialize, Serialize};

use crate::{Error, command, models::ModelConfig};

/// The provider of weights that the extension's engine runs.
pub const ENGINE: &str = "builtin";
/// The provider of the browser's own model.
pub const BROWSER: &str = "browser";

pub const HUB: &str = "https://huggingface.co";
/// The weights that are offered. Their size and licence are shown before the hub is asked anything.
pub const OFFERED: &str = "openbmb/MiniCPM5-2B-GGUF/MiniCPM5-2B-Q4_K_M.gguf";
pub const OFFERED_NAME: &str = "MiniCPM5-2B";
pub const OFFERED_BYTES: u64 = 1_560_000_000;
pub const OFFERED_LICENCE: &str = "Apache-2.0";

impl ModelConfig {
    /// Such a model answers questions about a page, and uses no tool.
    pub fn is_built_in(&self) -> bool {
        [ENGINE, BROWSER].contains(&self.provider.as_str())
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GetBuiltIn {}
command!(GetBuiltIn => BuiltIn, "built_in.get", Panel);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BuiltIn {
    pub browser_model: Availability,
    pub fitness: Fitness,
    pub weights: Option<Weights>,
    /// Why the last installation stopped.
    pub fault: Option<Error>,
}

/// Of the browser's own model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Availability {
    Unavailable,
    /// The browser fetches it once a page asks, after a click.
    Downloadable,
    Available,
}

/// How well the engine would run the offered weights here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Fitness {
    NoEngine,
    LittleMemory,
    Processor,
    Graphics,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Weights {
    pub name: String,
    /// As the hub states it. Empty if it does not.
    pub licence: String,
    pub bytes: u64,
    pub received: u64,
    pub stage: Stage,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stage {
    Downloading,
    Copying,
    Checking,
    Starting,
    Paused,
    Stored,
}

/// Starts to fetch weights, which are then checked, tried and made the active model. It replies once that has begun.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "from", rename_all = "snake_case")]
pub enum InstallWeights {
    /// `name` is `owner/repository/file.gguf`.
    Hub { hub: String, name: String },
    /// `url` is the `blob:` URL of a file that the user chose.
    File { url: String, name: String, bytes: u64 },
    /// Goes on from what is stored.
    Stored,
}
command!(InstallWeights => (), "built_in.install", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct PauseWeights {}
command!(PauseWeights => (), "built_in.pause", Panel);

/// Deletes the weights, whole or not, and the model that they served.
#[derive(Debug, Serialize, Deserialize)]
pub struct RemoveWeights {}
command!(RemoveWeights => (), "built_in.remove", Panel);

/// Tries the browser's own model, and makes it the active one.
#[derive(Debug, Serialize, Deserialize)]
pub struct UseBrowserModel {}
command!(UseBrowserModel => (), "built_in.use_browser_model", Panel);
