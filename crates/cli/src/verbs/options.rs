//! A tool's parameters as a verb's options: `full_page` is `--full-page`.

use clap::{Arg, ArgAction, ArgMatches, Command, builder::PossibleValuesParser};
use serde_json::{Map, Value};

use super::target;

const TARGETS: [&str; 3] = ["ref", "from", "to"];

fn properties(parameters: &Value) -> impl Iterator<Item = (&String, &Value)> {
    parameters["properties"].as_object().into_iter().flatten()
}

pub fn of(parameters: &Value) -> Vec<Arg> {
    let option = |(name, schema): (&String, &Value)| {
        let help = schema["description"].as_str().unwrap_or_default().to_owned();
        let option = Arg::new(name).long(name.replace('_', "-")).help(help);
        let option = if name.contains('_') { option.alias(name) } else { option };
        match (schema["type"].as_str(), schema["enum"].as_array()) {
            (Some("boolean"), _) => option.action(ArgAction::SetTrue),
            (_, Some(choices)) => {
                let choices = choices.iter().filter_map(Value::as_str).map(str::to_owned);
                option.value_parser(PossibleValuesParser::new(choices)).value_name("NAME")
            }
            (Some("integer" | "number"), _) => option.value_name("N"),
            (Some("array"), _) if schema["items"]["type"] == "string" => option.value_name("A,B"),
            (Some("array" | "object"), _) => option.value_name("JSON"),
            _ => option.value_name(if TARGETS.contains(&name.as_str()) { "TARGET" } else { "TEXT" }),
        }
    };
    properties(parameters).map(option).collect()
}

/// The options that were given, each in its parameter's type.
pub fn values(parameters: &Value, matches: &ArgMatches) -> Result<Map<String, Value>, String> {
    let mut values = Map::new();
    for (name, schema) in properties(parameters) {
        let value = match schema["type"].as_str() {
            Some("boolean") => matches.get_flag(name).then_some(true.into()),
            _ => matches.get_one::<String>(name).map(|text| value(name, schema, text)).transpose()?,
        };
        values.extend(value.map(|value| (name.clone(), value)));
    }
    Ok(values)
}

fn value(name: &str, schema: &Value, text: &str) -> Result<Value, String> {
    let wrong = |what| format!("--{} takes {what}.", name.replace('_', "-"));
    match schema["type"].as_str() {
        Some("integer" | "number") => text.parse().map(Value::Number).map_err(|_| wrong("a number")),
        Some("array") if schema["items"]["type"] == "string" => Ok(text.split(',').map(str::trim).collect()),
        Some("array" | "object") => serde_json::from_str(text).map_err(|_| wrong("JSON")),
        _ if TARGETS.contains(&name) => Ok(target::of(&[text.into()]).into()),
        _ => Ok(text.into()),
    }
}

/// Only `--name` and `-h` are options, so that a value may be `-5` or a Markdown list.
pub fn parse(command: Command, words: &[String]) -> clap::error::Result<ArgMatches> {
    let takes_a_value = |name: &str| {
        let option = command.get_arguments().find(|option| option.get_long() == Some(&name.replace('_', "-")));
        option.is_some_and(|option| option.get_action().takes_values())
    };
    let (mut options, mut bare, mut words) = (Vec::new(), vec!["--".to_owned()], words.iter().cloned());
    while let Some(word) = words.next() {
        match word.strip_prefix("--") {
            Some("") => bare.extend(words.by_ref()),
            Some(name) if takes_a_value(name) => {
                options.push(words.next().map_or_else(|| word.clone(), |value| format!("{word}={value}")));
            }
            Some(rest) if is_name(rest.split('=').next().unwrap_or_default()) => options.push(word),
            None if word == "-h" => options.push(word),
            _ => bare.push(word),
        }
    }
    command.no_binary_name(true).try_get_matches_from(options.into_iter().chain(bare))
}

fn is_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_lowercase())
        && text.chars().all(|letter| letter.is_ascii_lowercase() || "-_".contains(letter))
}
