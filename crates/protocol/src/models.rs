//! Connecting a model.

use serde::{Deserialize, Serialize};

use crate::{Error, Tier, command, error};

/// A model that the user has connected. Its key is stored apart, and no command returns it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ModelConfig {
    /// Empty until saved.
    pub id: String,
    /// The [`Preset::id`] of its provider.
    pub provider: String,
    pub base_url: String,
    pub model: String,
    pub has_key: bool,
    /// Each of these is detected or defaulted when absent.
    pub tier: Option<Tier>,
    pub context_tokens: Option<u32>,
    pub vision: Option<bool>,
    pub native_tools: Option<bool>,
    pub price: Option<Price>,
    /// How many parameters the model has.
    pub parameters: Option<u64>,
    /// Whether the server is told the only replies that it may write.
    pub constrained: Option<bool>,
    /// Each of these is left to the provider when absent.
    pub effort: Option<Effort>,
    pub max_output: Option<u32>,
    /// Sent with each request. Their values are stored with the key, and an empty one means the stored one.
    pub headers: Vec<Header>,
}

/// How much a model reasons before it replies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effort {
    Off,
    Low,
    Medium,
    High,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub value: String,
}

impl std::str::FromStr for Header {
    type Err = Error;

    /// Reads `Name: value`. The error does not repeat the text, which may hold a key.
    fn from_str(line: &str) -> Result<Self, Error> {
        let (name, value) =
            line.split_once(':').ok_or_else(|| error!(InvalidArgument, "Write each header as Name: value."))?;
        Ok(Self { name: name.trim().into(), value: value.trim().into() })
    }
}

/// US dollars for a million tokens.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Price {
    pub input: f64,
    pub cached_input: f64,
    pub output: f64,
}

/// What the panel needs to offer a provider.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Preset {
    pub id: String,
    pub name: String,
    /// Empty where the user must give it.
    pub base_url: String,
    pub needs_key: bool,
    pub local: bool,
    /// The page where the user gets a key.
    pub key_url: Option<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ListPresets {}
command!(ListPresets => Vec<Preset>, "models.presets", Panel);

/// Looks for model servers at their usual ports on this computer.
#[derive(Debug, Serialize, Deserialize)]
pub struct DiscoverServers {}
command!(DiscoverServers => Vec<LocalServer>, "models.discover", Panel);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LocalServer {
    pub provider: String,
    pub base_url: String,
    pub models: Vec<String>,
    /// It lists no model until it is given a key.
    #[serde(default)]
    pub needs_key: bool,
}

/// Lists the models that a server offers. Here and below, an absent key means the one saved for `config.id`.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListModels {
    pub config: ModelConfig,
    pub key: Option<String>,
}
command!(ListModels => Vec<String>, "models.list", Panel);

/// Holds a real chat of two turns, with a tool call between them. Replies with the config, completed by what was detected.
#[derive(Debug, Serialize, Deserialize)]
pub struct TestModel {
    pub config: ModelConfig,
    pub key: Option<String>,
}
command!(TestModel => ModelConfig, "models.test", Panel);

/// Adds or replaces a model, and makes it the active one.
#[derive(Debug, Serialize, Deserialize)]
pub struct SaveModel {
    pub config: ModelConfig,
    pub key: Option<String>,
    /// Another model that is active stays so.
    #[serde(default)]
    pub keep_active: bool,
}
command!(SaveModel => ModelConfig, "models.save", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct RemoveModel {
    pub id: String,
}
command!(RemoveModel => (), "models.remove", Panel);

/// Starts a sign-in with OpenRouter, whose API is at `base_url`. The browser returns to an address under `callback`.
#[derive(Debug, Serialize, Deserialize)]
pub struct BeginSignIn {
    pub base_url: String,
    pub callback: String,
}
command!(BeginSignIn => SignIn, "models.begin_sign_in", Panel);

/// The panel keeps this, because the worker may end while the user signs in.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SignIn {
    /// The page to show the user.
    pub url: String,
    pub base_url: String,
    pub callback: String,
    pub verifier: String,
}

/// Trades the code in `returned` for a key, and stores that. Replies with the config that the key is saved for.
#[derive(Debug, Serialize, Deserialize)]
pub struct FinishSignIn {
    pub sign_in: SignIn,
    pub returned: String,
}
command!(FinishSignIn => ModelConfig, "models.finish_sign_in", Panel);
