//! Why a request failed, what can be done about it, and how to say that to the user.

use protocol::{Code, Error, text::clip};
use serde_json::Value;

use crate::{
    Model,
    providers::Wire,
    retry_after, wire,
    wording::{self, Said},
};

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub kind: Kind,
    /// The cause and the next step. Never holds the key.
    pub message: String,
}

/// What would make the request succeed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Sending it again, no sooner than the server asked.
    Transient { after_ms: Option<u64> },
    /// Sending it again, once the server can be reached.
    Unreachable,
    /// Making it shorter. Some servers state their context size.
    Overflow { context: Option<u32> },
    /// Describing the tools in text.
    NoTools,
    /// Leaving out the images.
    NoVision,
    /// Leaving out the signed reasoning of earlier turns.
    StaleReasoning,
    /// Sending back the reasoning of each earlier turn.
    NeedsReasoning,
    /// Sending it as Responses, not as Chat Completions.
    NeedsResponses,
    /// Not asking for a summary of the reasoning.
    NoSummaries,
    /// Not constraining the reply.
    NoConstraint,
    /// Leaving out the oldest images. Most servers state how many they take.
    TooManyImages { max: Option<usize> },
    /// Asking for no more output than this.
    OutputLimit { max: u32 },
    /// A better reply: the server checked the model's call itself, and refused it.
    BrokenCall,
    /// A key, where none was given.
    NoKey,
    /// Only something that the user does.
    Fatal,
}

/// A balance that pays for fewer tokens of output than this is as good as spent.
const MIN_AFFORDABLE: u32 = 1000;

impl Failure {
    pub fn new(kind: Kind, message: impl Into<String>) -> Self {
        Self { kind, message: message.into() }
    }

    /// Explains a response whose status is not a success. `now` is in milliseconds since the Unix epoch.
    pub fn from_response(model: &Model, status: u16, headers: &[(String, String)], body: &[u8], now: u64) -> Self {
        let header = |name: &str| {
            headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
        };
        let body = serde_json::from_slice(body).unwrap_or_else(|_| Value::from(String::from_utf8_lossy(body).trim()));
        let body = body.get(0).unwrap_or(&body);
        let error = wire::error_in(body).unwrap_or(body);
        let retry = match header("x-should-retry") {
            Some(advice) => advice == "true",
            None => is_transient(status),
        };
        classify(
            model,
            status,
            error,
            retry.then(|| Kind::Transient { after_ms: retry_after::delay(header, error, now) }),
        )
    }

    /// Explains an error that came after the status 200.
    pub(crate) fn in_stream(model: &Model, error: &Value) -> Self {
        let stated = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let status = stated.unwrap_or(if error["type"] == "invalid_request_error" { 400 } else { 500 });
        classify(model, status, error, is_transient(status).then_some(Kind::Transient { after_ms: None }))
    }

    pub fn unreachable(model: &Model) -> Self {
        let next = match model.provider.id {
            "ollama" => "Start it with `ollama serve`, or check the address in Settings.",
            "lmstudio" => "Start its server with `lms server start --cors`, or check the address in Settings.",
            _ if model.is_local() => "Start the server, or check its address in Settings.",
            _ => "Check your connection, and the address in Settings.",
        };
        Self::new(Kind::Unreachable, format!("The model server at {} cannot be reached. {next}", model.origin()))
    }

    pub fn broken_off(model: &Model) -> Self {
        let message = format!("The reply from {} broke off before its end. Try again.", model.origin());
        Self::new(Kind::Transient { after_ms: None }, message)
    }

    /// A reply that ended with `reason`, which says that the provider failed.
    pub(crate) fn gave_up(model: &Model, kind: Kind, reason: &str) -> Self {
        Self::new(kind, format!("{} could not finish its reply ({reason}). Try again.", model.origin()))
    }

    pub(crate) fn not_a_model(model: &Model, said: Option<&Value>) -> Self {
        let said = said.map(|said| quote(model, &said["error"])).unwrap_or_default();
        let message =
            format!("{} answered, but not as a model server does{said}. {}", endpoint(model), check_url(model));
        Self::new(Kind::Fatal, message)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::new(if failure.kind == Kind::Unreachable { Code::Network } else { Code::Provider }, failure.message)
    }
}

fn is_transient(status: u16) -> bool {
    matches!(status, 408 | 409 | 429 | 500..)
}

fn classify(model: &Model, status: u16, error: &Value, retry: Option<Kind>) -> Failure {
    let said = Said::new(error);
    let (kind, cause, next) =
        remediable(model, status, error, &said).unwrap_or_else(|| other(model, status, error, &said, retry));
    Failure::new(kind, format!("{cause}{}. {next}", quote(model, error)))
}

/// A refusal that another form of the request can get past, with its cause and the user's next step if none does.
fn remediable(model: &Model, status: u16, error: &Value, said: &Said) -> Option<(Kind, String, String)> {
    let (server, name) = (model.origin(), model.name());
    let affordable = said.number_after(&["can only afford"]).filter(|tokens| *tokens >= MIN_AFFORDABLE);
    let longest = said.number_before(wording::LONGEST_OUTPUT).filter(|_| said.any(&["max_tokens"]));
    // This one quotes what the model wrote, which could be any words.
    let (kind, cause, next) = if error["code"] == "tool_use_failed" {
        (
            Kind::BrokenCall,
            format!("{name} made a call that {server} could not accept"),
            "Try again, or pick another model.",
        )
    } else if said.any(wording::TOO_MANY_IMAGES) {
        let max = said.number_after(wording::MOST_IMAGES).map(|max| max as usize);
        (
            Kind::TooManyImages { max },
            format!("{name} was sent too many images"),
            "Attach fewer, or start a new conversation.",
        )
    } else if let Some(tokens) = affordable {
        // The balance falls with each request.
        let max = (tokens / 4 * 3).min(16_000);
        (
            Kind::OutputLimit { max },
            format!("The credit at {server} is nearly used up"),
            "Add credit, or pick a cheaper model.",
        )
    } else if let Some(max) = longest {
        (Kind::OutputLimit { max }, format!("{name} cannot write that much"), "Lower its output limit in Settings.")
    } else if said.any(wording::OVERFLOW) || status == 413 {
        let stated = error["n_ctx"].as_u64().and_then(|n| u32::try_from(n).ok());
        let context = stated.or_else(|| said.number_after(wording::LOADED_CONTEXT));
        let next = "Give the model a larger context, or start a new conversation.";
        (Kind::Overflow { context }, format!("The conversation does not fit the context of {name}"), next)
    } else if said.any(wording::NEEDS_RESPONSES) && model.wire() == Wire::ChatCompletions {
        (Kind::NeedsResponses, format!("{name} needs the Responses API"), "End its address in /responses in Settings.")
    } else if said.any(wording::NO_TOOLS) {
        (Kind::NoTools, format!("{name} has no tool calling"), "Turn off native tools for it in Settings.")
    } else if said.any(wording::NO_VISION) {
        (Kind::NoVision, format!("{name} cannot see images"), "Turn off vision for it in Settings.")
    } else if said.any(wording::NO_CONSTRAINT) && model.is_constrained() {
        (Kind::NoConstraint, format!("{server} cannot constrain replies"), "Turn that off for the model in Settings.")
    } else if said.any(&["reasoning.summary", "reasoning summaries"]) {
        (Kind::NoSummaries, format!("{server} does not show this model's reasoning"), "Pick another model.")
    } else if said.any(&["reasoning_content"]) && said.any(&["passed back", "missing"]) {
        (
            Kind::NeedsReasoning,
            format!("{server} wants reasoning that this conversation lacks"),
            "Start a new conversation.",
        )
    } else if said.any(wording::STALE_REASONING) {
        (Kind::StaleReasoning, format!("{server} refused its earlier reasoning"), "Start a new conversation.")
    } else {
        return None;
    };
    Some((kind, cause, next.into()))
}

fn other(model: &Model, status: u16, error: &Value, said: &Said, retry: Option<Kind>) -> (Kind, String, String) {
    let says = |phrases: &[&str]| said.any(phrases);
    let (server, name) = (model.origin(), model.name());
    let fatal = |cause: String, next: &str| (Kind::Fatal, cause, next.to_owned());
    if status == 402 || says(wording::SPENT) {
        fatal(
            format!("The credit or quota at {server} is used up"),
            "Add credit, wait for the quota, or pick another model.",
        )
    } else if says(&["anthropic-workspace-id"]) {
        fatal(
            "This key must name a workspace".into(),
            "Add the header \"anthropic-workspace-id: wrkspc_…\" under Advanced in the model's settings or with --header, or make a key for one workspace.",
        )
    } else if says(&["cors requests are not allowed"]) {
        fatal(
            format!("Your organisation at {server} does not allow requests from a browser, so no new key will help"),
            "Ask its administrator, or use another account or provider.",
        )
    } else if status == 400 && model.config.effort.is_some() && says(&["effort", "think"]) {
        fatal(
            format!("{name} does not take that reasoning effort"),
            "Choose another in Settings, or leave it to the provider.",
        )
    } else if status == 401 && !model.has_key() {
        let next = "Add one in Settings, or set TABWRIGHT_API_KEY for the command line.";
        (Kind::NoKey, format!("{server} needs an API key"), next.into())
    } else if status == 401 || says(&["api_key_invalid", "incorrect api key"]) {
        fatal(format!("{server} did not accept the API key"), "Check the key in Settings, or make a new one.")
    } else if status == 403 && (error == "" || (model.is_local() && (!model.has_key() || says(&["origin", "cors"])))) {
        let next = "If it is Ollama, set OLLAMA_ORIGINS=chrome-extension://*,moz-extension://* and restart it.";
        fatal(format!("{server} refuses requests from this extension (HTTP 403)"), next)
    } else if status == 403 {
        fatal(format!("{server} does not allow this request"), "Check what the key may use, or reword the message.")
    } else if status == 404 && says(&["model"]) {
        let pull = format!("Run `ollama pull {name}`, or pick another model in Settings.");
        fatal(
            format!("{server} has no model \"{name}\""),
            if model.wire() == Wire::Ollama { &pull } else { "Pick another in Settings." },
        )
    } else if matches!(status, 404 | 405 | ..400) {
        fatal(format!("There is no model server at {} (HTTP {status})", endpoint(model)), &check_url(model))
    } else if let Some(kind) = retry {
        let cause = if status == 429 { "is limiting requests" } else { "failed" };
        (kind, format!("{server} {cause} (HTTP {status})"), "Wait and try again, or pick another model.".into())
    } else {
        fatal(
            format!("{server} refused the request (HTTP {status})"),
            "Check the model's settings, or pick another model.",
        )
    }
}

/// The server's own words, ready to follow a clause. A page of HTML says nothing worth showing.
fn quote(model: &Model, error: &Value) -> String {
    // A router's own message says only that its upstream failed.
    let raw = &error["metadata"]["raw"];
    let upstream: Value = raw.as_str().and_then(|raw| serde_json::from_str(raw).ok()).unwrap_or_default();
    let places = [&upstream["error"]["message"], &upstream["message"], raw, &error["message"], &error["detail"], error];
    let said = places.into_iter().find_map(Value::as_str).unwrap_or_default();
    if said.is_empty() || said.starts_with('<') {
        return String::new();
    }
    format!(": \"{}\"", clip(model.without_key(said).trim_end_matches('.'), 300))
}

/// Without the query, where some gateways take a key.
fn endpoint(model: &Model) -> String {
    format!("{}{}", model.origin(), model.chat_url().path())
}

fn lacks_v1(model: &Model) -> bool {
    model.wire() == Wire::ChatCompletions && !model.base.path().contains("/v1")
}

/// Whether an error under the status 200 is the answer to a wrong path, as LM Studio and some gateways give it.
pub(crate) fn is_wrong_path(model: &Model, error: &Value) -> bool {
    let said = error.to_string().to_lowercase();
    let unknown =
        ["not found", "unknown", "no route", "endpoint", "invalid url"].iter().any(|word| said.contains(word));
    said.contains("unexpected endpoint") || (lacks_v1(model) && unknown && !said.contains("model"))
}

fn check_url(model: &Model) -> String {
    if lacks_v1(model) {
        format!("The base URL probably lacks /v1: try {}{}.", model.origin(), model.url("v1").path())
    } else {
        "Check the provider and the base URL in Settings.".into()
    }
}
