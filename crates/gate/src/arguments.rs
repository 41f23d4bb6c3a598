//! From the JSON that a model wrote to a tool's typed arguments.

use protocol::{Error, error};
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

/// What is wrong with a call's arguments.
pub struct BadArguments {
    tool: &'static str,
    cause: String,
}

impl BadArguments {
    /// Each pair is an argument's name in the struct, and the name that the caller used.
    pub fn renaming(mut self, names: &[(&str, &str)]) -> Self {
        if let Some((rest, used)) = names.iter().find_map(|(own, used)| Some((self.cause.strip_prefix(own)?, used))) {
            self.cause = format!("{used}{rest}");
        }
        self
    }

    /// With the arguments of the schema that the caller knows.
    pub fn told(self, schema: &Value) -> Error {
        error!(InvalidArgument, "Bad arguments for {}: {}. It takes: {}.", self.tool, self.cause, signature(schema))
    }
}

pub fn parse<T: DeserializeOwned>(tool: &'static str, schema: &Value, args: Value) -> Result<T, BadArguments> {
    let mut args = match args {
        Value::Null => Value::Object(Map::new()),
        Value::Object(_) => args,
        _ => return Err(BadArguments { tool, cause: "they must be a JSON object".into() }),
    };
    coerce(schema, &mut args);
    serde_path_to_error::deserialize(args).map_err(|fault| BadArguments { tool, cause: fault.to_string() })
}

/// Small models quote numbers, leave digits unquoted and send null for "not given". None of that is ambiguous.
fn coerce(schema: &Value, value: &mut Value) {
    match (schema["type"].as_str(), &mut *value) {
        (Some("string"), Value::Number(_) | Value::Bool(_)) => *value = Value::String(value.to_string()),
        (Some("integer"), Value::Number(number)) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|float| float.fract() == 0.0) {
                *value = Value::from(whole as i64);
            }
        }
        (Some("integer" | "number" | "boolean" | "array" | "object"), Value::String(text)) => {
            if let Some(parsed) = serde_json::from_str::<Value>(text).ok().filter(|parsed| !parsed.is_string()) {
                *value = parsed;
                coerce(schema, value);
            }
        }
        (Some("array"), Value::Array(items)) => items.iter_mut().for_each(|item| coerce(&schema["items"], item)),
        (Some("object"), Value::Object(fields)) => {
            fields.retain(|name, field| !field.is_null() || schema["properties"].get(name).is_none());
            fields.iter_mut().for_each(|(name, field)| coerce(&schema["properties"][name], field));
        }
        _ => {}
    }
}

fn signature(schema: &Value) -> String {
    let required = |name: &str| schema["required"].as_array().is_some_and(|names| names.iter().any(|n| n == name));
    let parameters: Vec<String> = (schema["properties"].as_object().into_iter().flatten())
        .map(|(name, property)| {
            let kind = property["type"].as_str().unwrap_or("any");
            format!("{name} ({kind}{})", if required(name) { ", required" } else { "" })
        })
        .collect();
    if parameters.is_empty() { "no arguments".into() } else { parameters.join(", ") }
}

#[cfg(test)]
mod tests {
    use schemars::JsonSchema;
    use serde::Deserialize;
    use serde_json::json;

    use super::*;

    #[derive(Debug, PartialEq, Deserialize, JsonSchema)]
    struct Args {
        text: String,
        count: Option<u32>,
        #[serde(default)]
        clear: bool,
    }

    fn read(args: Value) -> protocol::Result<Args> {
        let schema = crate::schema::of::<Args>();
        parse("fill", &schema, args).map_err(|fault| fault.told(&schema))
    }

    #[test]
    fn an_argument_is_named_as_the_caller_named_it() {
        let fault = parse::<Args>("fill", &Value::Null, json!({"text": []})).unwrap_err();
        let message = fault.renaming(&[("text", "value")]).told(&Value::Null).message;
        assert!(message.starts_with("Bad arguments for fill: value: invalid type"), "{message}");
    }

    #[test]
    fn forgives_quoting_and_nulls() {
        let args = read(json!({"text": 42, "count": "3", "clear": null})).unwrap();
        assert_eq!(args, Args { text: "42".into(), count: Some(3), clear: false });
    }

    #[test]
    fn names_the_bad_argument_and_the_right_ones() {
        let message = read(json!({"text": "a", "count": "many"})).unwrap_err().message;
        assert!(message.contains("count: invalid type"), "{message}");
        assert!(message.ends_with("text (string, required), count (integer), clear (boolean)."), "{message}");
        assert!(read(json!([1])).unwrap_err().message.contains("must be a JSON object"));
    }
}
