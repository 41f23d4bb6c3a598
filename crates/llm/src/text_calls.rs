//! Calls that a model wrote as text, in the forms that small models and their servers produce.

use protocol::calls::ToolSchema;
use serde_json::{Map, Value};

use crate::{Call, Finish, Reply};

/// Markup that can only mean a call.
pub(crate) const MARKERS: [&str; 5] = ["<tool_call>", "<function=", "[TOOL_REQUEST]", "[TOOL_CALLS]", "<|python_tag|>"];
const CLOSERS: [&str; 2] = ["</tool_call>", "[END_TOOL_REQUEST]"];
const NAME_KEYS: [&str; 3] = ["name", "tool", "tool_name"];
const ARGUMENT_KEYS: [&str; 4] = ["arguments", "parameters", "args", "input"];

/// Places where JSON might start that are tried in one reply. Each try can read to the end of the text.
const MAX_TRIES: usize = 200;

/// Moves the calls in the text of a reply that has none to its list of calls.
///
/// Only `tools` can be called. A call that also stands in one of `pages` is a quotation, and stays text. A call that
/// is unreadable, or only drafted in the reasoning, makes the reply a [`Finish::BrokenCall`].
pub fn recover(reply: &mut Reply, tools: &[ToolSchema], pages: &[&str]) {
    if !reply.turn.calls.is_empty() || tools.is_empty() || reply.finish == Finish::Refused {
        return;
    }
    let found = scan(&reply.turn.text, tools, pages);
    let only_drafted = reply.turn.text.trim().is_empty() && {
        let drafts = scan(&reply.thinking, tools, pages);
        drafts.broken || !drafts.calls.is_empty()
    };
    if found.broken || only_drafted {
        reply.finish = Finish::BrokenCall;
    } else if !found.calls.is_empty() {
        reply.turn.text = found.prose.trim().into();
        reply.turn.calls = found.calls;
    }
}

#[derive(Default)]
struct Found {
    prose: String,
    calls: Vec<Call>,
    broken: bool,
}

fn scan(text: &str, tools: &[ToolSchema], pages: &[&str]) -> Found {
    // What follows a result that the model made up was written without the real one.
    let mut rest = text.split("<tool_response>").next().unwrap_or(text);
    let mut found = Found::default();
    let mut page_letters = None;
    let mut quoted = |source: &str| {
        let page_letters =
            page_letters.get_or_insert_with(|| pages.iter().map(|page| letters(page)).collect::<String>());
        let source = letters(source);
        !source.is_empty() && page_letters.contains(&source)
    };
    for _ in 0..MAX_TRIES {
        let Some((at, marker)) = next_start(rest) else { break };
        let (before, from) = rest.split_at(at);
        found.prose.push_str(before);
        let marker = marker.filter(|_| !before.ends_with('`'));
        let body = marker.filter(|m| *m != "<function=").map_or(from, |m| unfenced(&from[m.len()..]));
        let offered = |call: &Call| tools.iter().any(|tool| tool.name == call.name);
        // A reply that is nothing but a call was meant as one, even of a tool that does not exist.
        let is_all = |calls: &[Call], after: &str| {
            from.len() == text.trim_start().len() && after.trim().is_empty() && calls.iter().all(is_named_like_tool)
        };
        let taken = match read_calls(body, tools) {
            Some((calls, after))
                if (marker.is_some() || calls.iter().all(offered) || is_all(&calls, after))
                    && !quoted(&body[..body.len() - after.len()]) =>
            {
                let check = |call| if offered(&call) { call } else { call.faulty("There is no tool of that name") };
                found.calls.extend(calls.into_iter().map(check));
                rest = close(after, &mut found.prose);
                continue;
            }
            Some((_, after)) => from.len() - after.len(),
            None => match json_prefix(body).filter(|_| marker.is_none()) {
                Some((_, after)) => from.len() - after.len(),
                None => {
                    let meant = marker.is_some() || starts_like_call(body, tools);
                    found.broken |= meant && !quoted(from.lines().next().unwrap_or(from));
                    1
                }
            },
        };
        found.prose.push_str(&from[..taken]);
        rest = &from[taken..];
    }
    found.prose.push_str(rest);
    found
}

/// A record with a name alone, or with a name that no tool could have, is data.
fn is_named_like_tool(call: &Call) -> bool {
    let has_arguments = call.args.as_object().is_some_and(|args| !args.is_empty());
    call.name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
        && (has_arguments || call.name.contains('_'))
}

/// The next marker, or the next bracket that may open JSON.
fn next_start(text: &str) -> Option<(usize, Option<&'static str>)> {
    text.match_indices(['<', '[', '{']).find_map(|(at, bracket)| {
        let marker = MARKERS.into_iter().find(|marker| text[at..].starts_with(marker));
        let next = text[at + 1..].trim_start();
        let json = (bracket == "{" && next.starts_with('"')) || (bracket == "[" && next.starts_with('{'));
        (marker.is_some() || json).then_some((at, marker))
    })
}

fn unfenced(text: &str) -> &str {
    let text = text.trim_start();
    text.strip_prefix("```").map_or(text, |inner| inner.trim_start_matches(char::is_alphabetic).trim_start())
}

/// Takes away what enclosed a call: its closing tag from `after`, and a code fence from both sides.
fn close<'a>(after: &'a str, prose: &mut String) -> &'a str {
    let mut after = after.trim_start();
    for closer in ["```", CLOSERS[0], CLOSERS[1], "```"] {
        after = after.strip_prefix(closer).unwrap_or(after).trim_start();
    }
    if let Some(kept) = prose.trim_end().trim_end_matches(|c: char| c.is_alphabetic() || c == '_').strip_suffix("```") {
        prose.truncate(kept.len());
    }
    after
}

fn json_prefix(text: &str) -> Option<(Value, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let value = values.next()?.ok()?;
    Some((value, text.get(values.byte_offset()..)?))
}

/// The calls at the start of `text`, and what follows them.
fn read_calls<'a>(text: &'a str, tools: &[ToolSchema]) -> Option<(Vec<Call>, &'a str)> {
    if let Some(markup) = text.strip_prefix("<function=") {
        let (name, inner) = markup.split_once('>')?;
        let (inner, after) = inner.split_once("</function>")?;
        return Some((vec![markup_call(name.trim(), inner.trim(), tools)?], after));
    }
    let (value, after) = json_prefix(text)?;
    let calls: Vec<_> = match value.as_array().or(value["tool_calls"].as_array()) {
        Some(list) => list.iter().map(json_call).collect::<Option<_>>()?,
        None => vec![json_call(&value)?],
    };
    (!calls.is_empty()).then_some((calls, after))
}

fn json_call(value: &Value) -> Option<Call> {
    let fields = value["function"].as_object().or(value.as_object())?;
    let name = NAME_KEYS.iter().find_map(|key| fields.get(*key)?.as_str())?;
    match ARGUMENT_KEYS.iter().find_map(|key| fields.get(*key)) {
        Some(args) => Some(Call::parse("", name, args)),
        // A record that merely has a name among its fields is data.
        None => (fields.len() == 1).then(|| Call::new(name, Value::Null)),
    }
}

/// `<parameter=key>value</parameter>` for each argument, or a JSON object.
fn markup_call(name: &str, inner: &str, tools: &[ToolSchema]) -> Option<Call> {
    if !inner.starts_with('<') {
        return Some(Call::parse("", name, &inner.into()));
    }
    let schema = tools.iter().find(|tool| tool.name == name).map_or(&Value::Null, |tool| &tool.parameters);
    let mut args = Map::new();
    let mut rest = inner;
    while !rest.is_empty() {
        let (key, after) = rest.strip_prefix("<parameter=")?.split_once('>')?;
        let (text, after) = after.split_once("</parameter>")?;
        let text = text.strip_prefix('\n').unwrap_or(text);
        let text = text.strip_suffix('\n').unwrap_or(text);
        let typed = schema["properties"][key]["type"].as_str().is_some_and(|kind| kind != "string");
        args.insert(key.into(), serde_json::from_str(text).ok().filter(|_| typed).unwrap_or_else(|| text.into()));
        rest = after.trim_start();
    }
    Some(Call::new(name, args.into()))
}

/// Whether text that is not valid JSON opens as a call of one of `tools` does.
fn starts_like_call(text: &str, tools: &[ToolSchema]) -> bool {
    let mut strings = text.split('"').skip(1).step_by(2);
    strings.next().is_some_and(|key| NAME_KEYS.contains(&key))
        && strings.next().is_some_and(|name| tools.iter().any(|tool| tool.name == name))
}

/// Text without its spacing, quoting and escaping, all of which a quotation may change.
fn letters(text: &str) -> String {
    text.chars().filter(|c| c.is_alphanumeric()).collect()
}
