//! The reference page of the tools, from their declarations.

use gate::{Audience, Declaration, Effect, Spec, Standard};
use protocol::{Mode, Tier, calls::ToolSchema};
use serde_json::Value;

const INTRODUCTION: &str = "\
# Tools

`./dev tool-docs` writes this page from the declarations. Change those, not this page.

**Modes** are those that offer a tool. **Tier** is the lowest tier that offers it in Act; Ask offers all of its tools at
every tier, and so does Dev with those that only read. **Standard** is its place in the standard tier: a main tool, or
the family that `more_tools` calls up. Any tool can be called at any tier. Every argument that takes a ref also takes a
[description](actions.md#descriptions). **Effect** is the most that a tool can do:

| Effect | Meaning |
|---|---|
| local | Touches only the run's own notes, or asks the user |
| read | Reads a page or stored data |
| fetch | Sends a request of its own; only GET in Ask |
| navigate | Opens, closes, moves or navigates a tab or a window |
| write | Sends input to a page, changes it, or stores something that outlasts the run |
| script | Runs the caller's script in a page |

Ask and the read-only build refuse the last three.
";

pub fn markdown() -> String {
    let of = |audience| app::registry().all().iter().filter(move |tool| tool.spec.audience == audience);
    let mut page = format!(
        "{INTRODUCTION}\n## The agent's tools\n\n| Tool | Modes | Tier | Standard | Effect | Firefox |\n|---|---|---|---|---|---|\n"
    );
    page.extend(of(Audience::Agent).map(|tool| row(&tool.spec)));
    page.extend(of(Audience::Agent).map(|tool| section(tool, tool.schema())));
    page += "\n## The bridge's tools\n\nThese serve MCP clients and `tabwright call`: see [the bridge](bridge.md).\n";
    page.extend(
        of(Audience::Bridge)
            .chain(of(Audience::BridgeOnRequest))
            .map(|tool| section(tool, gate::clients::schema(tool))),
    );
    page
}

fn row(spec: &Spec) -> String {
    let modes = match spec.mode {
        Mode::Ask => "Ask, Act, Dev",
        Mode::Act => "Act, Dev",
        Mode::Dev => "Dev",
    };
    let tier = match spec.tier {
        Tier::Compact => "compact",
        Tier::Mid => "mid",
        Tier::Standard => "standard",
        Tier::Full => "full",
    };
    let standard = match spec.standard {
        Standard::Main { .. } => "main".into(),
        Standard::In(family) => format!("{family:?}").to_lowercase(),
        Standard::Twin => String::new(),
    };
    let firefox = if spec.chrome_only { "absent" } else { spec.firefox_note.map_or("same", |_| "differs") };
    format!("| [`{0}`](#{0}) | {modes} | {tier} | {standard} | {1} | {firefox} |\n", spec.name, effect(spec.effect))
}

fn effect(effect: Effect) -> String {
    format!("{effect:?}").to_lowercase()
}

fn section(tool: &Declaration, schema: ToolSchema) -> String {
    let mut text =
        format!("\n### {}\n\n{}\n\nEffect: {}.", schema.name, escape(&schema.description), effect(tool.spec.effect));
    if let Standard::Main { arguments, .. } = tool.spec.standard {
        for (shown, own) in arguments.iter().filter(|(shown, own)| shown != own) {
            text += &format!(" `{shown}` is another name for `{own}`.");
        }
    }
    if tool.spec.chrome_only {
        text += " Chrome only.";
    }
    if let Some(note) = tool.spec.firefox_note {
        text += &format!(" In Firefox: {}", escape(note));
    }
    match arguments("", &schema.parameters) {
        rows if rows.is_empty() => text + " No arguments.\n",
        rows => format!("{text}\n\n| Argument | Type | Required | Meaning |\n|---|---|---|---|\n{rows}"),
    }
}

fn arguments(prefix: &str, object: &Value) -> String {
    let mut rows = String::new();
    for (name, schema) in object["properties"].as_object().into_iter().flatten() {
        let required = object["required"].as_array().is_some_and(|names| names.iter().any(|other| other == name));
        let mut meaning = escape(schema["description"].as_str().unwrap_or_default());
        if let Some(default) = schema.get("default") {
            meaning += &format!(" (default `{default}`)");
        }
        let required = if required { "yes" } else { "" };
        rows += &format!("| `{prefix}{name}` | {} | {required} | {} |\n", kind(schema), meaning.trim());
        rows += &arguments(&format!("{prefix}{name}."), schema);
        rows += &arguments(&format!("{prefix}{name}[]."), &schema["items"]);
    }
    rows
}

fn kind(schema: &Value) -> String {
    if let Some(values) = schema["enum"].as_array() {
        let values = values.iter().map(|value| format!("`{}`", value.to_string().trim_matches('"')));
        return values.collect::<Vec<_>>().join(", ");
    }
    match schema["type"].as_str() {
        Some("array") => format!("list of {}", kind(&schema["items"])),
        other => other.unwrap_or("any").into(),
    }
}

/// Descriptions are plain text, in which a model's notation can look like a table cell, a tag or a link.
fn escape(text: &str) -> String {
    text.replace('\n', " ").replace('|', "\\|").replace('<', "&lt;").replace("](", "]\\(")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_tool_has_one_section() {
        let page = markdown();
        for tool in app::registry().all() {
            assert_eq!(page.matches(&format!("\n### {}\n", tool.spec.name)).count(), 1, "{}", tool.spec.name);
        }
    }

    #[test]
    fn nested_arguments_get_rows_of_their_own() {
        let item = json!({"type": "object", "properties": {"side": {"enum": ["l", "r"], "description": "a|b"}}});
        let schema = json!({"properties": {"fields": {"type": "array", "items": item}}, "required": ["fields"]});
        assert_eq!(
            arguments("", &schema),
            "| `fields` | list of object | yes |  |\n| `fields[].side` | `l`, `r` |  | a\\|b |\n"
        );
    }
}
