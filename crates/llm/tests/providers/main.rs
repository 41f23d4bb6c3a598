//! Each provider's format, as its documentation states it and as real llama.cpp and Ollama servers answered.

mod anthropic;
mod captures;
mod chat_completions;
mod constraint;
mod detection;
mod failures;
mod gemini;
mod ollama;
mod properties;
mod responses;
mod services;
mod settings;
mod small_models;

use llm::{Call, Chat, Decoder, Failure, Message, Model, Reply, Request, Turn};
use protocol::{
    calls::{Image, ToolSchema},
    models::ModelConfig,
};
use serde_json::{Value, json};

const KEY: &str = "sk-secret-1234";

fn configured(provider: &str, name: &str, change: impl FnOnce(&mut ModelConfig)) -> Model {
    let mut config = ModelConfig { provider: provider.into(), model: name.into(), ..ModelConfig::default() };
    if matches!(provider, "custom" | "azure") {
        config.base_url =
            if provider == "azure" { "https://acme.openai.azure.com" } else { "http://127.0.0.1:7/v1" }.into();
    }
    change(&mut config);
    Model::new(&config, Some(KEY)).unwrap()
}

fn model(provider: &str) -> Model {
    configured(provider, "m", |_| {})
}

fn tools() -> Vec<ToolSchema> {
    let properties = json!({"ref": {"type": "string"}, "count": {"type": "integer", "description": "Times"}});
    let parameters =
        json!({"type": "object", "properties": properties, "required": ["ref"], "additionalProperties": false});
    vec![ToolSchema { name: "click".into(), description: "Clicks.".into(), parameters }]
}

fn request(model: &Model, messages: &[Message]) -> Request {
    model.request(&Chat { system: "Be brief.", messages, tools: &tools(), ..Chat::default() })
}

fn body(model: &Model, messages: &[Message]) -> Value {
    request(model, messages).body.unwrap()
}

/// The request that follows `reply`, once each of its calls has been answered.
fn next_body(model: &Model, reply: &Reply) -> Value {
    let mut messages = vec![Message::user("Go"), Message::Assistant(reply.turn.clone())];
    messages.extend(reply.turn.calls.iter().map(|_| result("ok")));
    body(model, &messages)
}

fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}

fn result(text: &str) -> Message {
    Message::Result { text: text.into(), images: Vec::new(), failed: false }
}

fn screenshot() -> Message {
    Message::Result {
        text: "shot".into(),
        images: vec![Image { mime: "image/png".into(), base64: "AAAA".into() }],
        failed: false,
    }
}

/// A turn of `count` clicks, made by some other model.
fn foreign_clicks(count: usize) -> Message {
    let call = Call { id: "functions.click:0".into(), ..Call::new("click", json!({"ref": "e1"})) };
    Message::Assistant(Turn {
        calls: vec![call; count],
        author: "other/model".into(),
        replay: json!([{"type": "x"}]),
        ..Turn::default()
    })
}

fn decode(model: &Model, bytes: impl AsRef<[u8]>) -> Result<Reply, Failure> {
    let mut decoder = Decoder::new(model);
    decoder.push(bytes.as_ref());
    decoder.finish()
}

fn sse(events: &[Value]) -> String {
    events.iter().map(|event| format!("data: {event}\n\n")).collect()
}

fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn finish(reason: &str) -> Value {
    json!({"choices": [{"delta": {}, "finish_reason": reason}]})
}

fn calls(reply: &Reply) -> Value {
    reply.turn.calls.iter().map(|call| json!([call.name, call.args])).collect()
}
