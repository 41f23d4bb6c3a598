//! Gemini's generateContent.

use protocol::models::Effort;
use serde_json::{Map, Value, json};

use super::{Draft, DraftCall, append, count, effort_name, list, non_empty, text, thinking_budget};
use crate::{
    Finish, Kind, Model, Tokens, known,
    transcript::{Answered, Content, Item, Step, Transcript},
};

/// Stands in for the signature of a call that this model did not make.
const UNSIGNED: &str = "skip_thought_signature_validator";

pub fn body(model: &Model, transcript: &Transcript) -> Value {
    let mut contents = Vec::new();
    let mut push = |role: &str, parts: Vec<Value>| {
        contents.extend((!parts.is_empty()).then(|| json!({"role": role, "parts": parts})))
    };
    for item in &transcript.items {
        match item {
            Item::User(content) => push("user", parts(content)),
            Item::Step(step) => {
                push("model", said(step));
                push("user", step.calls.iter().map(response).collect());
                push("user", step.images().as_ref().map(parts).unwrap_or_default());
            }
        }
    }
    // `parameters` takes only a subset of JSON Schema.
    let declarations: Vec<_> = transcript
        .tools
        .iter()
        .map(
            |tool| json!({"name": tool.name, "description": tool.description, "parametersJsonSchema": tool.parameters}),
        )
        .collect();
    json!({
        "systemInstruction": non_empty(&transcript.system).map(|system| json!({"parts": [{"text": system}]})),
        "contents": contents,
        "tools": (!declarations.is_empty()).then(|| json!([{"functionDeclarations": declarations}])),
        "generationConfig": generation(model, transcript.max_output),
    })
}

fn generation(model: &Model, max_output: Option<u32>) -> Option<Value> {
    let mut config = Map::new();
    if let Some(max) = max_output {
        config.insert("maxOutputTokens".into(), max.into());
    }
    // An alias of the latest model has no version.
    let version = known::version(model.name());
    let thinks = model.name().contains("gemini") && (version >= (2, 5) || version == (0, 0));
    let thinking = match model.config.effort {
        None => thinks.then(|| json!({"includeThoughts": true})),
        Some(effort) if version.0 == 2 => {
            Some(json!({"includeThoughts": effort != Effort::Off, "thinkingBudget": thinking_budget(effort)}))
        }
        // Later models cannot stop thinking altogether.
        Some(Effort::Off) => Some(json!({"thinkingLevel": "minimal"})),
        Some(effort) => Some(json!({"includeThoughts": true, "thinkingLevel": effort_name(effort)})),
    };
    config.extend(thinking.map(|thinking| ("thinkingConfig".into(), thinking)));
    (!config.is_empty()).then(|| config.into())
}

fn parts(content: &Content) -> Vec<Value> {
    let images =
        content.images.iter().map(|image| json!({"inlineData": {"mimeType": image.mime, "data": image.base64}}));
    [json!({"text": content.text})].into_iter().chain(images).collect()
}

fn with_id(call: &Answered, mut fields: Value) -> Value {
    if call.own_id {
        fields["id"] = call.id.as_str().into();
    }
    fields
}

fn said(step: &Step) -> Vec<Value> {
    step.blocks(
        |part| part["functionCall"].is_object(),
        |text| json!({"text": text}),
        |call, sent| {
            let mut part = if sent.is_object() { sent.clone() } else { json!({"thoughtSignature": UNSIGNED}) };
            part["functionCall"] = with_id(call, json!({"name": call.name, "args": call.args}));
            part
        },
    )
}

fn response(call: &Answered) -> Value {
    let key = if call.failed { "error" } else { "output" };
    json!({"functionResponse": with_id(call, json!({"name": call.name, "response": {key: call.result.text}}))})
}

pub fn read(event: &Value, draft: &mut Draft) {
    let (candidate, usage) = (&event["candidates"][0], &event["usageMetadata"]);
    let blocked = event["promptFeedback"]["blockReason"].is_string();
    draft.recognised |= candidate.is_object() || blocked;
    list(&candidate["content"]["parts"]).iter().for_each(|part| add_part(part, draft));
    let reason = text(&candidate["finishReason"]);
    match reason {
        "MALFORMED_RESPONSE" | "OTHER" => draft.gave_up = Some((Kind::Transient { after_ms: None }, reason.into())),
        "MISSING_THOUGHT_SIGNATURE" => draft.gave_up = Some((Kind::StaleReasoning, reason.into())),
        _ => {}
    }
    draft.finish = match reason {
        "" if !blocked => draft.finish,
        "STOP" => Some(Finish::Complete),
        "MAX_TOKENS" => Some(Finish::CutOff),
        "MALFORMED_FUNCTION_CALL" | "UNEXPECTED_TOOL_CALL" | "TOO_MANY_TOOL_CALLS" => Some(Finish::BrokenCall),
        "CONTINUATION" => Some(Finish::Paused),
        _ => Some(Finish::Refused),
    };
    if usage["promptTokenCount"].is_number() {
        draft.tokens = Some(Tokens {
            input: count(&usage["promptTokenCount"]),
            cached: count(&usage["cachedContentTokenCount"]),
            output: count(&usage["candidatesTokenCount"]) + count(&usage["thoughtsTokenCount"]),
            ..Tokens::default()
        });
    }
}

fn add_part(part: &Value, draft: &mut Draft) {
    let call = &part["functionCall"];
    if call.is_object() {
        draft.calls.push(DraftCall::whole(&call["id"], &call["name"], &call["args"]));
    } else if part["thought"] == true {
        draft.think(&part["text"]);
    } else {
        draft.say(&part["text"]);
    }
    // A signature must stay on the very part that carried it, so only plain text is joined.
    let plain = |part: &Value| part["text"].is_string() && part.as_object().is_some_and(|fields| fields.len() == 1);
    match draft.blocks.last_mut() {
        Some(last) if plain(last) && plain(part) => append(last, "text", &part["text"]),
        _ if plain(part) && part["text"] == "" => {}
        _ => draft.blocks.push(part.clone()),
    }
}
