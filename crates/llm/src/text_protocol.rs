//! Tools for a model that has no tool calling: they are described in the prompt, and calls and results are text.

use std::fmt::Write;

use protocol::calls::ToolSchema;
use serde_json::{Value, json};

use crate::transcript::{Answered, Content, Item, Step, Transcript};

const HOW: &str = "\n\nTo use a tool, reply with this and then stop:\n\
<tool_call>{\"name\": \"tool_name\", \"arguments\": {\"key\": \"value\"}}</tool_call>\n\
The result comes back in <tool_response>. Arguments marked ? are optional. Tools:";

const HOW_CONSTRAINED: &str = "\n\nEach reply is one JSON object. To use a tool:\n\
{\"name\": \"tool_name\", \"arguments\": {\"key\": \"value\"}}\n\
Its result comes back in <tool_response>. To answer the user, which ends your work:\n\
{\"answer\": \"your words\"}\n\
Arguments marked ? are optional. Tools:";

pub fn lower(native: Transcript<'_>) -> Transcript<'_> {
    let constrained = native.constraint.is_some();
    let mut system = native.system;
    if !native.tools.is_empty() {
        system.push_str(if constrained { HOW_CONSTRAINED } else { HOW });
        native.tools.iter().for_each(|tool| describe(tool, &mut system));
    }
    let mut lowered = Transcript {
        system,
        items: Vec::new(),
        tools: &[],
        max_output: native.max_output,
        constraint: native.constraint,
    };
    for item in native.items {
        match item {
            Item::User(content) => lowered.push_user(content),
            Item::Step(Step { text, calls, .. }) => {
                let text = written(&text, &calls, constrained);
                lowered.items.push(Item::Step(Step { text, calls: Vec::new(), replay: &Value::Null }));
                for Content { text, images } in calls.into_iter().map(|call| call.result) {
                    lowered.push_user(Content { text: format!("<tool_response>\n{text}\n</tool_response>"), images });
                }
            }
        }
    }
    lowered
}

/// A turn in the form in which the model is to write its own.
fn written(text: &str, calls: &[Answered], constrained: bool) -> String {
    let objects = calls.iter().map(|call| json!({"name": call.name, "arguments": call.args}));
    match constrained {
        true if calls.is_empty() => json!({"answer": text}).to_string(),
        true => objects.map(|call| call.to_string()).collect::<Vec<_>>().join("\n"),
        false => {
            objects.fold(text.to_owned(), |text, call| format!("{text}\n<tool_call>{call}</tool_call>")).trim().into()
        }
    }
}

fn describe(tool: &ToolSchema, out: &mut String) {
    let _ = write!(out, "\n- {}({}): {}", tool.name, fields(&tool.parameters), tool.description);
}

fn fields(schema: &Value) -> String {
    let required = |name: &str| schema["required"].as_array().is_some_and(|names| names.iter().any(|n| n == name));
    let fields = schema["properties"].as_object().into_iter().flatten().map(|(name, field)| {
        let note = field["description"].as_str().map(|note| format!(" /* {note} */")).unwrap_or_default();
        format!("{name}{}: {}{note}", if required(name) { "" } else { "?" }, kind(field))
    });
    fields.collect::<Vec<_>>().join(", ")
}

fn kind(schema: &Value) -> String {
    if let Some(choices) = schema["enum"].as_array() {
        return choices.iter().map(Value::to_string).collect::<Vec<_>>().join("|");
    }
    match schema["type"].as_str() {
        Some("array") => format!("{}[]", kind(&schema["items"])),
        Some("object") if schema["properties"].is_object() => format!("{{{}}}", fields(schema)),
        other => other.unwrap_or("any").into(),
    }
}
