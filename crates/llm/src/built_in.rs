//! What is said to the engine inside the extension, which is llama.cpp, and what its failures mean.

use protocol::{
    models::{Effort, ModelConfig},
    text::clip,
};
use serde_json::{Value, json};

use crate::{Chat, Failure, Kind, Model, providers::Provider};

/// The engine sets memory aside for all of it.
const CONTEXT: u32 = 4096;
/// A small model that starts to repeat itself does not stop.
const MAX_OUTPUT: u32 = 768;
const MAX_THREADS: u32 = 8;

/// Nothing but its name is the user's to set.
pub(crate) fn config(provider: &Provider, given: &ModelConfig) -> ModelConfig {
    ModelConfig {
        id: given.id.clone(),
        provider: provider.id.into(),
        model: Some(given.model.trim()).filter(|name| !name.is_empty()).unwrap_or(provider.name).into(),
        context_tokens: Some(CONTEXT),
        vision: Some(false),
        native_tools: Some(false),
        constrained: Some(false),
        effort: Some(Effort::Off),
        max_output: Some(MAX_OUTPUT),
        ..ModelConfig::default()
    }
}

/// How the weights are loaded.
pub fn options(gpu: bool, cores: u32) -> Value {
    // Its threads spin while they wait for each other, so one that has no core to itself holds up all the rest.
    let threads = (cores / 2).clamp(1, MAX_THREADS);
    // Stop is heard between batches, and a long one makes the desktop stutter.
    let (layers, batch) = if gpu { (999, 512) } else { (0, 64) };
    json!({"n_ctx": CONTEXT, "n_parallel": 1, "n_threads": threads, "n_gpu_layers": layers, "n_batch": batch, "n_ubatch": batch})
}

pub fn request(model: &Model, chat: &Chat) -> Value {
    let mut body = model.request(chat).body.unwrap_or_default();
    // An answer is cited only if it keeps to the page's words.
    body["temperature"] = 0.into();
    body
}

/// Explains what the engine said when it failed.
pub fn failure(model: &Model, said: &str) -> Failure {
    let (name, lower) = (model.name(), said.to_lowercase());
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| lower.contains(phrase));
    if says(&["exceeds the available context"]) {
        return overflow(model);
    }
    let (cause, next) = if says(&["allocate", "out of memory", "bad_alloc"]) {
        (format!("There is too little memory for {name}"), "Close other tabs and programs, or use a smaller model.")
    } else if says(&["failed to load"]) {
        (format!("The engine cannot read {name}"), "Remove it in Settings, and use a whole GGUF file of a chat model.")
    } else {
        (format!("The engine failed while running {name}"), "Try again, or connect another model.")
    };
    let first = said.lines().next().unwrap_or_default().trim_end_matches('.');
    Failure::new(Kind::Fatal, format!("{cause}: \"{}\". {next}", clip(first, 200)))
}

pub fn overflow(model: &Model) -> Failure {
    let message = format!("The conversation does not fit the context of {}. Start a new conversation.", model.name());
    Failure::new(Kind::Overflow { context: None }, message)
}
