//! Putting an entry into a file of settings, with all else kept as it was: comments, order and spacing too.
//!
//! An entry that is there already gets this program's path, and keeps the arguments that its user gave it.

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstObject, CstRootNode},
};
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, value};

use super::clients::{Entry, Form};

const NAME: &str = "tabwright";
const ARGUMENT: &str = "mcp";

/// The error is a clause that says what is wrong with the text.
pub fn with_entry(text: &str, entry: &Entry) -> Result<String, String> {
    match entry.form {
        Form::Json { typed } => json(text, entry, typed),
        Form::Toml { passed } => toml(text, entry, passed),
    }
}

fn json(text: &str, entry: &Entry, typed: bool) -> Result<String, String> {
    let root =
        CstRootNode::parse(text, &ParseOptions::default()).map_err(|fault| format!("it is not JSON ({fault})"))?;
    let object =
        |parent: &CstObject, key| parent.object_value_or_create(key).ok_or(format!("\"{key}\" is not an object"));
    let settings = root.object_value_or_create().ok_or("it is not a JSON object")?;
    let server = object(&object(&settings, entry.table)?, NAME)?;
    let add = |object: &CstObject, key, value: CstInputValue| {
        if object.get(key).is_none() {
            object.append(key, value);
        }
    };
    if typed {
        add(&server, "type", "stdio".into());
    }
    match server.get("command") {
        Some(command) => command.set_value(entry.command.as_str().into()),
        None => add(&server, "command", entry.command.as_str().into()),
    }
    add(&server, "args", vec![ARGUMENT].into());
    for (name, setting) in &entry.environment {
        add(&object(&server, "env")?, name, setting.as_str().into());
    }
    Ok(root.to_string())
}

fn toml(text: &str, entry: &Entry, passed: &[&str]) -> Result<String, String> {
    let not_toml = |fault: toml_edit::TomlError| format!("it is not TOML ({})", fault.message().trim());
    let not_a_table = |key: &str| format!("\"{key}\" is not a table");
    let mut document: DocumentMut = text.parse().map_err(not_toml)?;
    let mut implied = Table::new();
    implied.set_implicit(true);
    let servers = document.entry(entry.table).or_insert(Item::Table(implied));
    let empty = if servers.is_inline_table() { value(InlineTable::new()) } else { Item::Table(Table::new()) };
    let server = servers.as_table_like_mut().ok_or(not_a_table(entry.table))?.entry(NAME).or_insert(empty);
    let server = server.as_table_like_mut().ok_or(not_a_table(NAME))?;
    if server.get("command").and_then(Item::as_str) != Some(&entry.command) {
        server.insert("command", value(&entry.command));
    }
    server.entry("args").or_insert(value(Array::from_iter([ARGUMENT])));
    if !passed.is_empty() {
        server.entry("env_vars").or_insert(value(Array::from_iter(passed.iter().copied())));
    }
    for (name, setting) in &entry.environment {
        let environment = server.entry("env").or_insert(value(InlineTable::new()));
        environment.as_table_like_mut().ok_or(not_a_table("env"))?.entry(name).or_insert(value(setting));
    }
    // The library ends every line with a line feed.
    let edited = document.to_string();
    Ok(if text.contains("\r\n") { edited.replace("\r\n", "\n").replace('\n', "\r\n") } else { edited })
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::setup::Client;

    const PROGRAM: &str = r#"C:\My "apps"\tabwright.exe"#;

    fn edit(client: Client, text: &str) -> Result<String, String> {
        with_entry(text, &client.entry(PROGRAM, vec![("TABWRIGHT_PORT", "4000".into())]))
    }

    #[test]
    fn the_rest_of_a_file_stays_and_a_second_run_changes_nothing() {
        let json =
            "{\n\t// mine\n\t\"big\": 1.0e400,\n\t\"servers\": {\n\t\t\"other\": {\"command\":\"x\"},\n\t},\n}\n";
        let toml =
            "# mine\r\nmodel   = 'a'\r\n\r\n[mcp_servers.other]\r\ncommand = \"x\" # why\r\n\r\n[tui]\r\nx = 1\r\n";
        for (client, before) in [(Client::Vscode, json), (Client::Codex, toml)] {
            let after = edit(client, before).unwrap();
            let mut lines = after.split_inclusive('\n');
            assert!(before.split_inclusive('\n').all(|line| lines.any(|kept| kept == line)), "{after}");
            assert!(after.contains("TABWRIGHT_PORT"), "{after}");
            assert_eq!(edit(client, &after).unwrap(), after);
        }
    }

    #[test]
    fn an_old_entry_gets_the_path_and_keeps_its_arguments() {
        let before = json!({"mcpServers": {"tabwright": {"command": "tabwright", "args": ["mcp", "--allow-js"]}}});
        let after: Value = serde_json::from_str(&edit(Client::Gemini, &before.to_string()).unwrap()).unwrap();
        let expected = json!({"command": PROGRAM, "args": ["mcp", "--allow-js"], "env": {"TABWRIGHT_PORT": "4000"}});
        assert_eq!(after["mcpServers"]["tabwright"], expected);

        for before in ["", "mcp_servers = { other = { command = 'x' } }", "[mcp_servers.tabwright]\ncommand = 'old'"] {
            let after: DocumentMut = edit(Client::Codex, before).unwrap().parse().unwrap();
            assert_eq!(after["mcp_servers"]["tabwright"]["command"].as_str(), Some(PROGRAM));
        }
    }

    #[test]
    fn a_file_that_is_not_understood_is_refused() {
        for text in ["{", "[]", r#"{"mcpServers": 1}"#] {
            assert!(edit(Client::Claude, text).is_err(), "{text}");
        }
        for text in ["[", "mcp_servers = 1"] {
            assert!(edit(Client::Codex, text).is_err(), "{text}");
        }
    }
}
