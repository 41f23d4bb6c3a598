//! OpenAI's Responses, with nothing stored on the server.

use protocol::models::Effort;
use serde_json::{Map, Value, json};

use super::{Draft, DraftCall, count, data_url, effort_name, list, non_empty, text};
use crate::{
    Finish, Model, Tokens,
    transcript::{Answered, Content, Item, Transcript},
};

pub fn body(model: &Model, transcript: &Transcript) -> Value {
    let mut input = Vec::new();
    for item in &transcript.items {
        match item {
            Item::User(content) => input.push(json!({"type": "message", "role": "user", "content": parts(content)})),
            Item::Step(step) => {
                input.extend(step.blocks(
                    |item| item["type"] == "function_call",
                    |text| json!({"type": "message", "role": "assistant", "content": text}),
                    function_call,
                ));
                input.extend(step.calls.iter().map(
                    |call| json!({"type": "function_call_output", "call_id": call.id, "output": parts(&call.result)}),
                ));
            }
        }
    }
    // Strict mode, the default, would make every optional argument required.
    let tools = transcript.tools.iter().map(|tool| {
        json!({"type": "function", "name": tool.name, "description": tool.description, "parameters": tool.parameters, "strict": false})
    });
    let reasons = !["gpt-3", "gpt-4", "chatgpt"].iter().any(|family| model.name().starts_with(family));
    let mut reasoning = Map::new();
    if let Some(effort) = model.config.effort {
        reasoning.insert("effort".into(), effort_name(effort).into());
    }
    if reasons && !model.learned.no_summaries && model.config.effort != Some(Effort::Off) {
        reasoning.insert("summary".into(), "auto".into());
    }
    json!({
        "model": model.deployment.as_deref().unwrap_or(model.name()),
        "reasoning": (!reasoning.is_empty()).then_some(reasoning),
        "instructions": non_empty(&transcript.system),
        "input": input,
        "tools": Vec::from_iter(tools),
        "max_output_tokens": transcript.max_output,
        "store": false,
        "include": reasons.then_some(["reasoning.encrypted_content"]),
        "stream": true,
    })
}

/// A sound call goes back exactly as it was `sent`, because a changed one may cost the reasoning before it.
fn function_call(call: &Answered, sent: &Value) -> Value {
    let same_args = serde_json::from_str::<Value>(text(&sent["arguments"])).is_ok_and(|args| args == *call.args);
    if same_args && sent["call_id"] == call.id.as_str() && sent["name"] == call.name.as_str() {
        return sent.clone();
    }
    let mut item =
        json!({"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.args.to_string()});
    // The id ties the call to the reasoning item before it.
    if sent["id"].is_string() {
        item["id"] = sent["id"].clone();
    }
    item
}

fn parts(content: &Content) -> Value {
    if content.images.is_empty() {
        return content.text.as_str().into();
    }
    let images = content.images.iter().map(|image| json!({"type": "input_image", "image_url": data_url(image)}));
    [json!({"type": "input_text", "text": content.text})].into_iter().chain(images).collect()
}

pub fn read(event: &Value, draft: &mut Draft) {
    let Some(kind) = text(&event["type"]).strip_prefix("response.") else { return };
    draft.recognised = true;
    let (item, index) = (&event["item"], event["output_index"].as_u64());
    match kind {
        "output_text.delta" | "refusal.delta" => draft.say(&event["delta"]),
        "reasoning_summary_text.delta" | "reasoning_text.delta" => draft.think(&event["delta"]),
        "function_call_arguments.delta" => {
            if let Some(call) = draft.calls.iter_mut().rfind(|call| call.index == index) {
                call.args.push_str(text(&event["delta"]));
            }
        }
        "output_item.added" | "output_item.done" => {
            if item["type"] == "function_call" {
                let call = DraftCall { index, ..DraftCall::whole(&item["call_id"], &item["name"], &item["arguments"]) };
                match draft.calls.iter_mut().rfind(|open| open.index == index && open.id == call.id) {
                    Some(open) => *open = call,
                    None => draft.calls.push(call),
                }
            }
            // The copy in `added` may be partial.
            if kind == "output_item.done" && item.is_object() {
                draft.blocks.push(item.clone());
            }
        }
        "completed" | "incomplete" => finish(&event["response"], kind == "completed", draft),
        _ => {}
    }
}

fn finish(response: &Value, completed: bool, draft: &mut Draft) {
    let refused = response["incomplete_details"]["reason"] == "content_filter"
        || draft.blocks.iter().any(|item| list(&item["content"]).iter().any(|part| part["type"] == "refusal"));
    draft.finish = Some(match (refused, completed) {
        (true, _) => Finish::Refused,
        (_, true) => Finish::Complete,
        _ => Finish::CutOff,
    });
    if !completed {
        // Reasoning is refused without the item that followed it.
        draft.blocks.clear();
    }
    complete_reasoning(list(&response["output"]), &mut draft.blocks);
    let usage = &response["usage"];
    draft.tokens = usage.is_object().then(|| Tokens {
        input: count(&usage["input_tokens"]),
        cached: count(&usage["input_tokens_details"]["cached_tokens"]),
        cache_written: count(&usage["input_tokens_details"]["cache_write_tokens"]),
        output: count(&usage["output_tokens"]),
        cost: None,
    });
    draft.closed = true;
}

/// Azure may give the content of reasoning only in the last event. Reasoning that has none refers to stored state, so
/// it is dropped, and so are the ids that tie other items to it.
fn complete_reasoning(output: &[Value], items: &mut Vec<Value>) {
    let is_hollow = |item: &Value| item["type"] == "reasoning" && !item["encrypted_content"].is_string();
    for item in items.iter_mut().filter(|item| is_hollow(item)) {
        if let Some(last) = output.iter().find(|last| last["type"] == "reasoning" && last["id"] == item["id"]) {
            item.clone_from(last);
        }
    }
    if items.iter().any(is_hollow) {
        items.retain(|item| item["type"] != "reasoning");
        for fields in items.iter_mut().filter_map(Value::as_object_mut) {
            fields.shift_remove("id");
        }
    }
}
