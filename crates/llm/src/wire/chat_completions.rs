//! OpenAI's Chat Completions, as the many servers that imitate it speak it.

use protocol::{calls::ToolSchema, models::Effort};
use serde_json::{Value, json};

use super::{Draft, DraftCall, append, count, data_url, effort_name, json_text, list, non_empty, text};
use crate::{
    Finish, Kind, Model, Tokens,
    providers::Quirk,
    transcript::{Content, Item, Step, Transcript},
};

/// Where a server put a reply's reasoning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Thought {
    /// In `reasoning_content`.
    Field,
    /// Among the parts of `content`, as Mistral does.
    Parts,
}

pub fn body(model: &Model, transcript: &Transcript) -> Value {
    let mut messages = Vec::from_iter(system(transcript));
    let push_user = |messages: &mut Vec<Value>, content: &Content| {
        if model.has(Quirk::Strict) && messages.last().is_some_and(|last| last["role"] == "tool") {
            messages.push(json!({"role": "assistant", "content": "Noted."}));
        }
        messages.push(user(content));
    };
    for item in &transcript.items {
        match item {
            Item::User(content) => push_user(&mut messages, content),
            Item::Step(step) => {
                messages.push(assistant(model, step));
                messages.extend(
                    step.calls
                        .iter()
                        .map(|call| json!({"role": "tool", "tool_call_id": call.id, "content": call.result.text})),
                );
                step.images().iter().for_each(|images| push_user(&mut messages, images));
            }
        }
    }
    let limit = if model.has(Quirk::Azure) { "max_completion_tokens" } else { "max_tokens" };
    let router = model.has(Quirk::Router);
    let format = |schema| json!({"type": "json_schema", "json_schema": {"name": "reply", "schema": schema}});
    let mut body = json!({
        "model": model.name(),
        "messages": messages,
        "tools": tools(transcript.tools),
        limit: transcript.max_output,
        "stream": true,
        "stream_options": (!model.has(Quirk::Strict)).then(|| json!({"include_usage": true})),
        "usage": router.then(|| json!({"include": true})),
        "cache_control": (router && model.is_routed_to_anthropic()).then(|| json!({"type": "ephemeral"})),
        "response_format": transcript.constraint.as_ref().map(format),
    });
    if let Some((field, value)) = model.config.effort.map(|effort| reasoning(model, effort)) {
        body[field] = value;
    }
    body
}

/// The field in which this server takes an effort, and its value.
fn reasoning(model: &Model, effort: Effort) -> (&'static str, Value) {
    match (model.provider.id, effort) {
        _ if model.has(Quirk::Router) => ("reasoning", json!({"effort": effort_name(effort)})),
        ("deepseek", Effort::Off) => ("thinking", json!({"type": "disabled"})),
        // There it is the chat template that decides.
        (_, Effort::Off) if model.is_local() && model.provider.id != "lmstudio" => {
            ("chat_template_kwargs", json!({"enable_thinking": false}))
        }
        _ => ("reasoning_effort", effort_name(effort).into()),
    }
}

pub fn system(transcript: &Transcript) -> Option<Value> {
    non_empty(&transcript.system).map(|system| json!({"role": "system", "content": system}))
}

pub fn tools(tools: &[ToolSchema]) -> Vec<Value> {
    tools.iter().map(|tool| json!({"type": "function", "function": tool})).collect()
}

fn user(content: &Content) -> Value {
    if content.images.is_empty() {
        return json!({"role": "user", "content": content.text});
    }
    let mut parts = vec![json!({"type": "text", "text": content.text})];
    parts
        .extend(content.images.iter().map(|image| json!({"type": "image_url", "image_url": {"url": data_url(image)}})));
    json!({"role": "user", "content": parts})
}

fn assistant(model: &Model, step: &Step) -> Value {
    let mut message = json!({"role": "assistant", "content": step.text});
    let reasoning = text(&step.replay["reasoning"]);
    if !reasoning.is_empty() || model.has(Quirk::EchoReasoning) {
        message["reasoning_content"] = reasoning.into();
    } else if model.learned.echo_reasoning {
        // Kimi takes an empty one for a missing one.
        message["reasoning_content"] = " ".into();
    }
    if let Some(thought) = step.replay["thinking"].as_str() {
        let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": thought}]});
        let said = non_empty(&step.text).map(|text| json!({"type": "text", "text": text}));
        message["content"] = [thinking].into_iter().chain(said).collect();
    }
    if step.calls.is_empty() {
        return message;
    }
    let calls = step.calls.iter().enumerate().map(|(index, call)| {
        let mut sent = json!({"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.args.to_string()}});
        if !step.replay["extra"][index].is_null() {
            sent["extra_content"] = step.replay["extra"][index].clone();
        }
        sent
    });
    message["tool_calls"] = calls.collect();
    if !list(&step.replay["details"]).is_empty() {
        message["reasoning_details"] = step.replay["details"].clone();
    }
    message
}

pub fn replay(draft: &Draft) -> Value {
    if draft.thought_in.is_none() && draft.blocks.is_empty() && draft.calls.iter().all(|call| call.extra.is_null()) {
        return Value::Null;
    }
    let thought = |place| (draft.thought_in == Some(place)).then_some(&draft.thinking);
    json!({
        "reasoning": thought(Thought::Field),
        "thinking": thought(Thought::Parts),
        "details": draft.blocks,
        "extra": Vec::from_iter(draft.calls.iter().map(|call| &call.extra)),
    })
}

fn tokens(usage: &Value) -> Tokens {
    let (input, details) = (count(&usage["prompt_tokens"]), &usage["prompt_tokens_details"]);
    let dollars = |value: &Value| value.as_f64().filter(|cost| *cost >= 0.0);
    // With the user's own key for the upstream, OpenRouter's `cost` is only its fee.
    let upstream = dollars(&usage["cost_details"]["upstream_inference_cost"]).filter(|_| usage["is_byok"] == true);
    Tokens {
        input,
        cached: count(&details["cached_tokens"]).max(count(&usage["prompt_cache_hit_tokens"])),
        cache_written: count(&details["cache_write_tokens"]),
        // xAI counts reasoning in the total alone.
        output: count(&usage["completion_tokens"]).max(count(&usage["total_tokens"]).saturating_sub(input)),
        cost: dollars(&usage["cost"]).map(|cost| cost + upstream.unwrap_or(0.0)),
    }
}

pub fn read(event: &Value, draft: &mut Draft) {
    draft.recognised |= event["choices"].is_array();
    if let Some(usage) = [&event["usage"], &event["x_groq"]["usage"]].into_iter().find(|usage| usage.is_object()) {
        draft.tokens = Some(tokens(usage));
    }
    let choice = &event["choices"][0];
    // A server that ignores `stream` sends the whole message.
    let whole = !choice["delta"].is_object() && choice["message"].is_object();
    let delta = &choice[if whole { "message" } else { "delta" }];
    if text(&delta["reasoning_content"]).is_empty() {
        draft.think(&delta["reasoning"]);
    } else {
        draft.thought_in = Some(Thought::Field);
        draft.think(&delta["reasoning_content"]);
    }
    draft.say(&delta["content"]);
    draft.say(&delta["refusal"]);
    // Mistral's reasoning models send a list of parts.
    for part in list(&delta["content"]) {
        for thought in list(&part["thinking"]) {
            draft.thought_in = Some(Thought::Parts);
            draft.think(&thought["text"]);
        }
        draft.say(&part["text"]);
    }
    list(&delta["reasoning_details"]).iter().for_each(|detail| add_detail(detail, &mut draft.blocks));
    list(&delta["tool_calls"]).iter().for_each(|fragment| add_fragment(fragment, whole, &mut draft.calls));
    if choice["finish_reason"] == "error" {
        draft.gave_up = Some((Kind::Transient { after_ms: None }, "error".into()));
    }
    draft.finish = match text(&choice["finish_reason"]) {
        "" if !whole => draft.finish,
        "length" | "model_length" => Some(Finish::CutOff),
        "content_filter" => Some(Finish::Refused),
        _ => Some(Finish::Complete),
    };
}

/// Fragments are joined by `index`. Servers that omit it, or give every call the same one, name the tool again.
fn add_fragment(fragment: &Value, whole: bool, calls: &mut Vec<DraftCall>) {
    let (index, id, name) = (fragment["index"].as_u64(), text(&fragment["id"]), text(&fragment["function"]["name"]));
    let args = json_text(&fragment["function"]["arguments"]);
    let is_another = |call: &DraftCall| {
        let ids_differ = !id.is_empty() && !call.id.is_empty() && id != call.id;
        let args_restart = || args.starts_with('{') && serde_json::from_str::<Value>(&call.args).is_ok();
        whole || !name.is_empty() && !call.name.is_empty() && (ids_differ || args_restart())
    };
    let open = calls.iter().rposition(|call| index.is_none() || call.index == index);
    let at = open.filter(|at| !is_another(&calls[*at])).unwrap_or_else(|| {
        calls.push(DraftCall { index, ..DraftCall::default() });
        calls.len() - 1
    });
    let call = &mut calls[at];
    for (field, value) in [(&mut call.id, id), (&mut call.name, name)] {
        if field.is_empty() {
            value.clone_into(field);
        }
    }
    call.args.push_str(&args);
    if !fragment["extra_content"].is_null() {
        call.extra = fragment["extra_content"].clone();
    }
}

/// OpenRouter streams each reasoning block in pieces, with its signature in the last.
fn add_detail(detail: &Value, details: &mut Vec<Value>) {
    let Some(fields) = detail.as_object() else { return };
    let continues = |last: &&mut Value| {
        last["type"] == detail["type"] && last["index"] == detail["index"] && last["data"].is_null()
    };
    let Some(last) = details.last_mut().filter(continues) else { return details.push(detail.clone()) };
    for (key, value) in fields.iter().filter(|(_, value)| !value.is_null() && *value != "") {
        match key.as_str() {
            "text" | "summary" => append(last, key, value),
            _ => last[key] = value.clone(),
        }
    }
}
