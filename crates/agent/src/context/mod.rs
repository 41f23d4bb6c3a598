//! What the model is sent: the fixed prefix, the messages that open a run, and how they are kept within its window.

mod briefing;
mod compaction;
mod images;
mod passages;
mod prompt;
mod size;
pub(crate) mod small;
pub(crate) mod tiny;
pub mod untrusted;

use std::hash::{DefaultHasher, Hash, Hasher};

pub(crate) use prompt::Prefix;
pub use prompt::system_prompt;
pub(crate) use size::{Gauge, message_tokens, request_tokens, tokens};

/// Tells whether something has changed. A new version of Rust may give other values, which only repeats a note.
pub(crate) fn digest(value: impl Hash) -> u32 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as u32
}
