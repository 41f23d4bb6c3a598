//! JSON Schemas in the fewest tokens, and in the subset that every provider accepts.

use schemars::{JsonSchema, generate::SchemaSettings};
use serde_json::{Value, json};

pub fn of<T: JsonSchema>() -> Value {
    let generator = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true).into_generator();
    finish(generator.into_root_schema_for::<T>().to_value())
}

fn finish(mut schema: Value) -> Value {
    reduce(&mut schema);
    if let Some(root) = schema.as_object_mut() {
        root.shift_remove("description");
        root.entry("properties").or_insert(json!({}));
    }
    schema
}

fn reduce(schema: &mut Value) {
    // `true`, the schema of any value, is refused by several providers.
    let Some(node) = schema.as_object_mut() else { return *schema = json!({}) };
    for noise in ["$schema", "title", "format", "additionalProperties"] {
        node.shift_remove(noise);
    }
    if node.get("minimum") == Some(&json!(0)) {
        node.shift_remove("minimum");
    }
    if node.get("default").is_some_and(is_empty) {
        node.shift_remove("default");
    }
    // An optional argument is left out, not sent as null.
    if let Some(Value::Array(types)) = node.get("type") {
        let first = types.iter().find(|name| *name != "null").cloned().unwrap_or_default();
        node.insert("type".into(), first);
    }
    if let Some(Value::Array(values)) = node.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some(Value::Object(properties)) = node.get_mut("properties") {
        properties.values_mut().for_each(reduce);
    }
    if let Some(items) = node.get_mut("items") {
        reduce(items);
    }
}

fn is_empty(value: &Value) -> bool {
    [json!(null), json!(false), json!(0), json!(""), json!([]), json!({})].contains(value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(JsonSchema)]
    #[serde(rename_all = "snake_case")]
    #[expect(dead_code)]
    enum Side {
        Left,
        Right,
    }

    /// Not for the model.
    #[derive(JsonSchema)]
    #[expect(dead_code)]
    struct Args {
        /// Where
        title: String,
        count: Option<u32>,
        side: Option<Side>,
        #[serde(default)]
        force: bool,
    }

    #[test]
    fn keeps_only_what_a_model_needs() {
        let properties = json!({
            "title": {"type": "string", "description": "Where"},
            "count": {"type": "integer"},
            "side": {"type": "string", "enum": ["left", "right"]},
            "force": {"type": "boolean"},
        });
        assert_eq!(of::<Args>(), json!({"type": "object", "properties": properties, "required": ["title"]}));
    }
}
