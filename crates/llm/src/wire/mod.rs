//! The wire formats. Each writes a request body, and reads one event of a response into a [`Draft`].
//!
//! Events are read as loose JSON, because "compatible" servers leave out fields, add others and change their types.

mod anthropic;
mod chat_completions;
mod gemini;
mod ollama;
mod responses;

use protocol::{calls::Image, models::Effort};
use serde_json::Value;

use crate::{Call, Delta, Finish, Kind, Model, Tokens, providers::Wire, think::Live, transcript::Transcript};

pub fn body(model: &Model, transcript: &Transcript) -> Value {
    let mut body = match model.wire() {
        Wire::ChatCompletions => chat_completions::body(model, transcript),
        Wire::Responses => responses::body(model, transcript),
        Wire::Anthropic => anthropic::body(model, transcript),
        Wire::Gemini => gemini::body(model, transcript),
        Wire::Ollama => ollama::body(model, transcript),
    };
    // Providers refuse a null or an empty list where they would accept nothing at all.
    if let Some(fields) = body.as_object_mut() {
        fields.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|list| !list.is_empty()));
    }
    body
}

pub fn read(wire: Wire, event: &Value, draft: &mut Draft) {
    match wire {
        Wire::ChatCompletions => chat_completions::read(event, draft),
        Wire::Responses => responses::read(event, draft),
        Wire::Anthropic => anthropic::read(event, draft),
        Wire::Gemini => gemini::read(event, draft),
        Wire::Ollama => ollama::read(event, draft),
    }
}

/// What the provider will want back with this turn.
pub fn replay(model: &Model, draft: &Draft) -> Value {
    match model.wire() {
        Wire::ChatCompletions => chat_completions::replay(draft),
        Wire::Anthropic => anthropic::replay(draft),
        Wire::Responses | Wire::Gemini if !draft.blocks.is_empty() => draft.blocks.clone().into(),
        _ => Value::Null,
    }
}

pub fn error_in(event: &Value) -> Option<&Value> {
    let nested = [&event["error"], &event["response"]["error"], &event["choices"][0]["error"]];
    nested
        .into_iter()
        .find(|error| error.is_object() || error.is_string())
        .or((event["type"] == "error").then_some(event))
}

/// A reply that is still arriving.
#[derive(Default)]
pub struct Draft {
    pub text: String,
    pub thinking: String,
    pub calls: Vec<DraftCall>,
    /// The provider's own pieces of the turn, kept to be sent back.
    pub blocks: Vec<Value>,
    pub finish: Option<Finish>,
    /// The reply ended with a reason that means a fault of the provider's.
    pub gave_up: Option<(Kind, String)>,
    /// The form in which Chat Completions sent the reasoning, if that is one that it wants back.
    pub thought_in: Option<chat_completions::Thought>,
    pub tokens: Option<Tokens>,
    /// An event of this format was seen.
    pub recognised: bool,
    /// The format's last event was seen.
    pub closed: bool,
    pub deltas: Vec<Delta>,
    live: Live,
}

#[derive(Default)]
pub struct DraftCall {
    pub index: Option<u64>,
    pub id: String,
    pub name: String,
    pub args: String,
    /// Gemini's signature, on its OpenAI-style endpoint.
    pub extra: Value,
}

impl DraftCall {
    /// `args` is an object, or JSON text.
    fn whole(id: &Value, name: &Value, args: &Value) -> Self {
        Self { id: text(id).into(), name: text(name).into(), args: json_text(args), ..Self::default() }
    }

    pub fn call(&self) -> Call {
        Call::parse(&self.id, &self.name, &self.args.as_str().into())
    }
}

impl Draft {
    fn say(&mut self, piece: &Value) {
        self.text.push_str(text(piece));
        self.live.push(text(piece), &mut self.deltas);
    }

    fn think(&mut self, piece: &Value) {
        if !text(piece).is_empty() {
            self.thinking.push_str(text(piece));
            self.deltas.push(Delta { text: text(piece).into(), thinking: true });
        }
    }
}

/// An effort in the words of OpenAI, which most others use too.
fn effort_name(effort: Effort) -> &'static str {
    match effort {
        Effort::Off => "none",
        Effort::Low => "low",
        Effort::Medium => "medium",
        Effort::High => "high",
    }
}

/// An effort for older models, which take a number of tokens.
fn thinking_budget(effort: Effort) -> u32 {
    match effort {
        Effort::Off => 0,
        Effort::Low => 1024,
        Effort::Medium => 8192,
        Effort::High => 24_576,
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn json_text(value: &Value) -> String {
    if value.is_string() || value.is_null() { text(value).into() } else { value.to_string() }
}

/// Small enough that sums cannot overflow, whatever a server claims.
fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or(0).min(u32::MAX.into())
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Adds to the string `key` of the object `block`.
fn append(block: &mut Value, key: &str, piece: &Value) {
    if let Some(fields) = block.as_object_mut() {
        match fields.get_mut(key) {
            Some(Value::String(so_far)) => so_far.push_str(text(piece)),
            _ => drop(fields.insert(key.into(), text(piece).into())),
        }
    }
}

fn data_url(image: &Image) -> String {
    format!("data:{};base64,{}", image.mime, image.base64)
}

fn non_empty(text: &str) -> Option<&str> {
    Some(text).filter(|text| !text.is_empty())
}
