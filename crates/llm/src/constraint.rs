//! Constrained decoding: the server is given a schema, and can write only one valid call or an answer.

use protocol::calls::ToolSchema;
use serde_json::{Map, Value, json};

/// Ways to point at an element that nothing can check beforehand. A tool that takes a ref does without them.
const OTHER_TARGETS: [&str; 4] = ["selector", "index", "x", "y"];
const OPENING: &str = "{\"answer\":\"";
/// A `\u` pair of surrogates.
const LONGEST_ESCAPE: usize = 12;

/// Every reply that is allowed. A tool that needs a ref is left out while there is none.
pub fn schema(tools: &[ToolSchema], refs: &[String]) -> Value {
    let call = |tool: &ToolSchema| {
        let arguments = narrowed(&tool.parameters, refs)?;
        Some(closed(json!({"name": {"enum": [tool.name]}, "arguments": arguments}), json!(["name", "arguments"])))
    };
    let answer = closed(json!({"answer": {"type": "string"}}), json!(["answer"]));
    json!({"anyOf": Vec::from_iter(tools.iter().filter_map(call).chain([answer]))})
}

fn closed(properties: Value, required: Value) -> Value {
    json!({"type": "object", "properties": properties, "required": required, "additionalProperties": false})
}

/// Whether the argument of this name points at an element.
fn takes_ref(name: &str) -> bool {
    matches!(name, "ref" | "ref_id" | "target") || name.ends_with("RefId")
}

/// `schema` in the few keywords that every server can make a grammar of. `None` if nothing fits it.
fn narrowed(schema: &Value, refs: &[String]) -> Option<Value> {
    if let Some(properties) = schema["properties"].as_object() {
        let required = schema["required"].as_array().cloned().unwrap_or_default();
        let mut kept = Map::new();
        let has_ref = properties.keys().any(|name| takes_ref(name));
        let is_spare =
            |name: &str| has_ref && OTHER_TARGETS.contains(&name) && required.iter().all(|needed| needed != name);
        for (name, property) in properties.iter().filter(|(name, _)| !is_spare(name)) {
            let property = if takes_ref(name) && property["enum"].is_null() {
                (!refs.is_empty()).then(|| json!({"enum": refs}))
            } else {
                narrowed(property, refs)
            };
            match property {
                Some(property) => drop(kept.insert(name.clone(), property)),
                None if required.iter().any(|needed| needed == name) => return None,
                None => {}
            }
        }
        return Some(closed(kept.into(), required.into()));
    }
    Some(if schema["enum"].is_array() {
        json!({"enum": schema["enum"]})
    } else if schema["items"].is_object() {
        json!({"type": "array", "items": narrowed(&schema["items"], refs)?})
    } else if schema["type"].is_null() {
        json!({"anyOf": [{"type": "string"}, {"type": "number"}, {"type": "boolean"}]})
    } else {
        json!({"type": schema["type"]})
    })
}

/// The answer that a reply holds, even if it was cut off. `None` for a call or for plain text.
pub fn answer_in(reply: &str) -> Option<String> {
    let mut live = LiveAnswer::default();
    let answer = live.push(reply);
    matches!(live.state, State::Answer | State::Closed).then_some(answer)
}

/// Reads the words of `{"answer": "…"}` while they stream, and shows nothing of a call.
#[derive(Default)]
pub struct LiveAnswer {
    state: State,
    /// The opening so far without its spaces, or an escape that is not yet whole.
    held: String,
}

#[derive(Clone, Copy, Default)]
enum State {
    #[default]
    Opening,
    Answer,
    Closed,
    Call,
    /// The server has ignored the schema.
    Plain,
}

impl LiveAnswer {
    /// Returns what `text` adds to the answer.
    pub fn push(&mut self, text: &str) -> String {
        let mut shown = String::new();
        for c in text.chars() {
            match self.state {
                State::Opening if c.is_whitespace() => {}
                State::Opening if self.held.is_empty() && c != '{' => {
                    self.state = State::Plain;
                    shown.push(c);
                }
                State::Opening => self.open(c),
                State::Answer if c == '\\' || !self.held.is_empty() => self.unescape(c, &mut shown),
                State::Answer if c == '"' => self.state = State::Closed,
                State::Answer | State::Plain => shown.push(c),
                State::Closed | State::Call => break,
            }
        }
        shown
    }

    fn open(&mut self, c: char) {
        self.held.push(c);
        if self.held == OPENING {
            self.held.clear();
            self.state = State::Answer;
        } else if !OPENING.starts_with(&self.held) {
            self.state = State::Call;
        }
    }

    fn unescape(&mut self, c: char, shown: &mut String) {
        self.held.push(c);
        match serde_json::from_str::<String>(&format!("\"{}\"", self.held)) {
            Ok(plain) => {
                shown.push_str(&plain);
                self.held.clear();
            }
            Err(_) if self.held.len() >= LONGEST_ESCAPE => shown.push_str(&std::mem::take(&mut self.held)),
            Err(_) => {}
        }
    }
}
