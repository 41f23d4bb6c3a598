//! Anthropic's Messages. No sampling parameter or forced tool is ever sent: recent models refuse them.

use protocol::models::Effort;
use serde_json::{Value, json};

use super::{Draft, DraftCall, append, count, effort_name, non_empty, text, thinking_budget};
use crate::{
    Finish, Model, Tokens, known,
    transcript::{Content, Item, Transcript},
};

pub fn body(model: &Model, transcript: &Transcript) -> Value {
    let mut turns: Vec<(&str, Vec<Value>)> = Vec::new();
    let mut push = |role, blocks: Vec<Value>| match turns.last_mut() {
        _ if blocks.is_empty() => {}
        Some((last, so_far)) if *last == role => so_far.extend(blocks),
        _ => turns.push((role, blocks)),
    };
    for item in &transcript.items {
        match item {
            Item::User(content) => push("user", blocks(content)),
            Item::Step(step) => {
                let said = step.blocks(
                    |block| block["type"] == "tool_use",
                    text_block,
                    |call, _| json!({"type": "tool_use", "id": call.id, "name": call.name, "input": call.args}),
                );
                push("assistant", said);
                let results = step.calls.iter().map(|call| {
                    json!({"type": "tool_result", "tool_use_id": call.id, "content": blocks(&call.result), "is_error": call.failed})
                });
                push("user", results.collect());
            }
        }
    }
    // The newest mark writes the cache. The one before it finds what the last request wrote, however many blocks ago.
    let cache = json!({"type": "ephemeral"});
    for block in
        turns.iter_mut().rev().filter(|(role, _)| *role == "user").take(2).filter_map(|(_, blocks)| blocks.last_mut())
    {
        block["cache_control"] = cache.clone();
    }
    let tools = transcript
        .tools
        .iter()
        .map(|tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters}));
    let version = known::version(model.name());
    let max_tokens = transcript.max_output.unwrap_or(if version >= (4, 0) { 32_000 } else { 4096 });
    let effort = model.config.effort.filter(|effort| version >= (4, 6) && *effort != Effort::Off);
    json!({
        "model": model.name(),
        "max_tokens": max_tokens,
        "system": non_empty(&transcript.system).map(|system| json!([{"type": "text", "text": system, "cache_control": cache}])),
        "tools": Vec::from_iter(tools),
        "messages": Vec::from_iter(turns.into_iter().map(|(role, content)| json!({"role": role, "content": content}))),
        "thinking": thinking(version, model.config.effort, max_tokens),
        "output_config": effort.map(|effort| json!({"effort": effort_name(effort)})),
        "stream": true,
    })
}

fn thinking(version: (u8, u8), effort: Option<Effort>, max_tokens: u32) -> Option<Value> {
    const MIN_BUDGET: u32 = 1024;
    match effort {
        Some(Effort::Off) => Some(json!({"type": "disabled"})),
        // Without `display`, what a recent model says between calls comes back empty.
        _ if version >= (4, 6) => Some(json!({"type": "adaptive", "display": "summarized"})),
        // The budget is a part of the output limit.
        _ => Some(thinking_budget(effort?).min(max_tokens / 4 * 3))
            .filter(|budget| *budget >= MIN_BUDGET)
            .map(|budget| json!({"type": "enabled", "budget_tokens": budget})),
    }
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn blocks(content: &Content) -> Vec<Value> {
    let images = content.images.iter().map(
        |image| json!({"type": "image", "source": {"type": "base64", "media_type": image.mime, "data": image.base64}}),
    );
    [text_block(&content.text)].into_iter().chain(images).collect()
}

pub fn replay(draft: &Draft) -> Value {
    // Thinking that was cut off has no signature, and empty text is refused.
    let whole = |block: &&Value| match text(&block["type"]) {
        "thinking" => !text(&block["signature"]).is_empty(),
        "text" => !text(&block["text"]).trim().is_empty(),
        _ => true,
    };
    let blocks: Vec<_> = draft.blocks.iter().filter(whole).cloned().collect();
    if blocks.iter().any(|block| text(&block["type"]).ends_with("thinking")) { blocks.into() } else { Value::Null }
}

pub fn read(event: &Value, draft: &mut Draft) {
    match text(&event["type"]) {
        "message_start" => {
            draft.recognised = true;
            add_usage(&event["message"]["usage"], draft);
        }
        "content_block_start" => {
            let block = &event["content_block"];
            draft.say(&block["text"]);
            if block["type"] == "tool_use" {
                draft.calls.push(DraftCall::whole(&block["id"], &block["name"], &Value::Null));
            }
            draft.blocks.push(block.clone());
        }
        "content_block_delta" => add_delta(&event["delta"], draft),
        "message_delta" => {
            add_usage(&event["usage"], draft);
            draft.finish = match text(&event["delta"]["stop_reason"]) {
                "" => draft.finish,
                "max_tokens" | "model_context_window_exceeded" => Some(Finish::CutOff),
                "refusal" => Some(Finish::Refused),
                "pause_turn" => Some(Finish::Paused),
                _ => Some(Finish::Complete),
            };
        }
        "message_stop" => draft.closed = true,
        _ => {}
    }
}

/// Blocks are streamed one after another, so a delta belongs to the last.
fn add_delta(delta: &Value, draft: &mut Draft) {
    draft.say(&delta["text"]);
    draft.think(&delta["thinking"]);
    if let Some(call) = draft.calls.last_mut() {
        call.args.push_str(text(&delta["partial_json"]));
    }
    let field = ["text", "thinking", "signature"].into_iter().find(|field| delta[field].is_string());
    if let (Some(block), Some(field)) = (draft.blocks.last_mut(), field) {
        append(block, field, &delta[field]);
    }
}

/// Counts are running totals, and `input_tokens` leaves out what the cache read or wrote.
fn add_usage(usage: &Value, draft: &mut Draft) {
    let so_far = draft.tokens.unwrap_or_default();
    let cached = so_far.cached.max(count(&usage["cache_read_input_tokens"]));
    let cache_written = so_far.cache_written.max(count(&usage["cache_creation_input_tokens"]));
    let input = so_far.input.max(count(&usage["input_tokens"]) + cached + cache_written);
    draft.tokens = Some(Tokens {
        input,
        cached,
        cache_written,
        output: so_far.output.max(count(&usage["output_tokens"])),
        cost: None,
    });
}
