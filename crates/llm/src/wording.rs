//! How providers word their refusals. They have no codes for these, so the words are all there is to go by.

use serde_json::Value;

pub const OVERFLOW: &[&str] = &[
    "exceed_context_size_error",
    "context_length_exceeded",
    "prompt is too long",
    "prompt too long",
    "input is too long",
    "exceeds the context window",
    "exceeds the context length",
    "maximum context length",
    "maximum prompt length",
    "greater than the context length",
    "longer than the model's context length",
    "exceeds the maximum number of tokens",
    "exceeded model token limit",
    "prompt exceeds max length",
    "range of input length should be",
    "reduce the length of the messages",
    "request_too_large",
    // One request that is over a limit of tokens a minute, which no wait will mend.
    "request too large",
    "context length of only",
    "reached context length of",
    "context size has been exceeded",
];
/// Each is followed by the context that a local model was loaded with.
pub const LOADED_CONTEXT: &[&str] = &["context length of only", "reached context length of", "n_ctx:"];
pub const TOO_MANY_IMAGES: &[&str] =
    &["too many images", "number of images exceeds", "image(s) may be provided", "images, exceeding the maximum"];
/// Each is followed by how many images a request may hold.
pub const MOST_IMAGES: &[&str] = &["maximum allowed of", "maximum of", "supports up to", "at most", "max allowed is"];
/// It follows the highest output limit that a model has.
pub const LONGEST_OUTPUT: &str = ", which is the maximum allowed";
pub const NEEDS_RESPONSES: &[&str] = &["/v1/responses", "responses api", "chatcompletion operation does not work"];
pub const NO_TOOLS: &[&str] = &[
    "does not support tools",
    "support tool use",
    "requires --jinja",
    "enable-auto-tool-choice",
    "tool calling is not supported",
];
pub const NO_VISION: &[&str] = &[
    "image input is not supported",
    "support image",
    "not a multimodal model",
    "image_url is only supported",
    "unknown variant `image_url`",
    "content must be a string",
];
pub const NO_CONSTRAINT: &[&str] = &["response_format", "json_schema", "json schema", "grammar", "required for format"];
pub const STALE_REASONING: &[&str] = &[
    "invalid `signature`",
    "bound to a different conversation",
    "invalid_encrypted_content",
    "corrupted thought signature",
    // From a server that sends this field, but does not take it.
    "reasoning_content",
];
pub const SPENT: &[&str] = &["insufficient_quota", "perday", "credit balance is too low"];

/// All of an error, in lower case.
pub struct Said(String);

impl Said {
    pub fn new(error: &Value) -> Self {
        Self(error.to_string().to_lowercase())
    }

    pub fn any(&self, phrases: &[&str]) -> bool {
        phrases.iter().any(|phrase| self.0.contains(phrase))
    }

    pub fn number_after(&self, phrases: &[&str]) -> Option<u32> {
        phrases
            .iter()
            .find_map(|phrase| self.0.split_once(phrase)?.1.trim_start().split(is_no_digit).next()?.parse().ok())
    }

    pub fn number_before(&self, phrase: &str) -> Option<u32> {
        self.0.split_once(phrase)?.0.rsplit(is_no_digit).next()?.parse().ok()
    }
}

fn is_no_digit(c: char) -> bool {
    !c.is_ascii_digit()
}
