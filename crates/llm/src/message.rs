//! A conversation with a model, in no provider's format.

use protocol::calls::{Image, ToolSchema};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, Default)]
pub struct Chat<'a> {
    pub system: &'a str,
    pub messages: &'a [Message],
    pub tools: &'a [ToolSchema],
    /// A limit for this request alone. When absent, the model's own applies.
    pub max_output: Option<u32>,
    /// The refs that a call may name, where decoding is constrained.
    pub refs: &'a [String],
    /// The calls that it may make in this turn, there too, if they are fewer than `tools` describes. A tool may stand
    /// in it several times.
    pub choices: Option<&'a [ToolSchema]>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User {
        text: String,
        images: Vec<Image>,
    },
    Assistant(Turn),
    /// Answers the first call of the last turn that has no answer yet.
    Result {
        text: String,
        images: Vec<Image>,
        failed: bool,
    },
}

impl Message {
    pub fn user(text: impl Into<String>) -> Self {
        Self::User { text: text.into(), images: Vec::new() }
    }

    pub fn text(&self) -> &str {
        match self {
            Self::User { text, .. } | Self::Result { text, .. } | Self::Assistant(Turn { text, .. }) => text,
        }
    }

    pub fn images(&self) -> &[Image] {
        match self {
            Self::User { images, .. } | Self::Result { images, .. } => images,
            Self::Assistant(_) => &[],
        }
    }
}

/// What a model said.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    pub text: String,
    pub calls: Vec<Call>,
    /// The [`Model::identity`](crate::Model::identity) of its author. No other model is sent its ids or `replay`.
    pub author: String,
    /// What the provider must be sent back unchanged, such as signed reasoning, in its own format.
    pub replay: Value,
    /// `replay` is signed over everything before this turn.
    pub bound: bool,
}

impl Turn {
    /// Call this when the system prompt, the tools or an earlier message has changed.
    pub fn unbind(&mut self) {
        if std::mem::take(&mut self.bound) {
            self.replay = Value::Null;
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Call {
    /// The provider's id, if it gave one.
    pub id: String,
    pub name: String,
    /// Always an object, because some servers fail on every later turn once the history holds anything else.
    pub args: Value,
    /// Why the call must not be run.
    pub fault: Option<String>,
}

impl Call {
    pub fn new(name: impl Into<String>, args: Value) -> Self {
        Self::parse("", &name.into(), &args)
    }

    /// `args` is an object, or JSON text that holds one. Nothing is repaired: a guess could act on half a value.
    pub(crate) fn parse(id: &str, name: &str, args: &Value) -> Self {
        let parsed = match args {
            Value::String(text) if text.trim().is_empty() => Ok(Value::Null),
            Value::String(text) => serde_json::from_str(text),
            other => Ok(other.clone()),
        };
        let call = Self { id: id.into(), name: name.into(), args: json!({}), fault: None };
        match parsed {
            Ok(Value::Null) => call,
            Ok(args @ Value::Object(_)) => Self { args, ..call },
            Ok(_) => call.faulty("The arguments are not a JSON object"),
            Err(error) => call.faulty(&format!("The arguments are not valid JSON ({error})")),
        }
    }

    pub(crate) fn faulty(self, why: &str) -> Self {
        Self { args: json!({}), fault: Some(format!("{why}, so the call was not run. Send it again.")), ..self }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reply {
    pub turn: Turn,
    pub thinking: String,
    pub finish: Finish,
    /// Absent when the server did not say.
    pub tokens: Option<Tokens>,
}

/// Why a reply ended. Whether it holds calls is a separate matter: providers disagree on how to say so.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    #[default]
    Complete,
    /// It ran out of tokens.
    CutOff,
    /// The provider's filter, or the model, declined.
    Refused,
    /// The provider wants to be asked to go on.
    Paused,
    /// The model tried to make a call, and it could not be read.
    BrokenCall,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tokens {
    /// Includes `cached` and `cache_written`.
    pub input: u64,
    pub cached: u64,
    pub cache_written: u64,
    /// Includes reasoning.
    pub output: u64,
    /// US dollars, if the provider states it.
    pub cost: Option<f64>,
}
