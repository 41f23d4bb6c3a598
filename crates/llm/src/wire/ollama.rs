//! Ollama's own API. Its OpenAI-style endpoint cannot set the context size, and drops the oldest messages in silence.

use protocol::models::Effort;
use serde_json::{Value, json};

use super::{Draft, DraftCall, chat_completions, count, effort_name, list};
use crate::{
    Finish, Model, Tokens,
    transcript::{Content, Item, Transcript},
};

pub fn body(model: &Model, transcript: &Transcript) -> Value {
    let mut messages = Vec::from_iter(chat_completions::system(transcript));
    for item in &transcript.items {
        match item {
            Item::User(content) => messages.push(user(content)),
            Item::Step(step) => {
                let calls = step
                    .calls
                    .iter()
                    .map(|call| json!({"id": call.id, "function": {"name": call.name, "arguments": call.args}}));
                messages.push(json!({"role": "assistant", "content": step.text, "tool_calls": Vec::from_iter(calls)}));
                messages.extend(step.calls.iter().map(|call| {
                    json!({"role": "tool", "tool_name": call.name, "tool_call_id": call.id, "content": call.result.text})
                }));
                messages.extend(step.images().as_ref().map(user));
            }
        }
    }
    let mut options = json!({"num_ctx": model.context()});
    if let Some(max) = transcript.max_output {
        options["num_predict"] = max.into();
    }
    // Only gpt-oss has levels. For the rest, thinking is on or off.
    let think = model.config.effort.map(|effort| match effort {
        Effort::Off => json!(false),
        _ if model.name().contains("gpt-oss") => json!(effort_name(effort)),
        _ => json!(true),
    });
    json!({
        "model": model.name(),
        "messages": messages,
        "tools": chat_completions::tools(transcript.tools),
        "format": transcript.constraint,
        "think": think,
        "options": options,
        "truncate": false,
        "shift": false,
        "stream": true,
    })
}

fn user(content: &Content) -> Value {
    json!({"role": "user", "content": content.text, "images": Vec::from_iter(content.images.iter().map(|image| &image.base64))})
}

pub fn read(event: &Value, draft: &mut Draft) {
    draft.recognised |= event["done"].is_boolean();
    let message = &event["message"];
    draft.think(&message["thinking"]);
    draft.say(&message["content"]);
    for call in list(&message["tool_calls"]) {
        draft.calls.push(DraftCall::whole(&call["id"], &call["function"]["name"], &call["function"]["arguments"]));
    }
    if event["done"] == true {
        draft.finish = Some(if event["done_reason"] == "length" { Finish::CutOff } else { Finish::Complete });
        draft.tokens = Some(Tokens {
            input: count(&event["prompt_eval_count"]),
            output: count(&event["eval_count"]),
            ..Tokens::default()
        });
        draft.closed = true;
    }
}
