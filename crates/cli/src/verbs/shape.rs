//! What a verb's bare words mean.

use serde_json::{Value, json};

use super::target;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Nothing,
    /// All the words are one target.
    Target,
    /// All the words are the text of this parameter.
    Text(&'static str),
    Tab,
    Fields,
    Typing,
    Drag,
    Scroll,
    Dialog,
    Files,
    /// Each is a line of a batch.
    Lines,
}

type Arguments = Vec<(&'static str, Value)>;

impl Shape {
    pub fn of(tool: &str, parameters: &Value) -> Self {
        let has = |name: &&str| parameters["properties"].get(name).is_some();
        match tool {
            "switch_tab" | "close_tab" => Self::Tab,
            "fill" => Self::Fields,
            "type" => Self::Typing,
            "drag" => Self::Drag,
            "scroll" => Self::Scroll,
            "dialog" => Self::Dialog,
            "upload" => Self::Files,
            "batch" => Self::Lines,
            "wait" => Self::Text("text"),
            _ if has(&"ref") => Self::Target,
            _ => ["url", "query", "key", "task", "name", "code", "device"]
                .into_iter()
                .find(has)
                .map_or(Self::Nothing, Self::Text),
        }
    }

    /// How the words are written, and their help.
    pub fn usage(self) -> Option<(String, &'static str)> {
        const TARGET: &str =
            r#"A target is a ref or a description: e7, Save, button Save, Delete near Kettle, css=.row"#;
        let (usage, help) = match self {
            Self::Nothing => return None,
            Self::Text(name) => return Some((name.to_uppercase(), "")),
            Self::Target => ("TARGET", TARGET),
            Self::Tab => ("TAB", "The tab's number"),
            Self::Fields => ("TARGET VALUE", TARGET),
            Self::Typing => ("[TARGET] TEXT", TARGET),
            Self::Drag => ("TARGET to TARGET", TARGET),
            Self::Scroll => ("[DIRECTION] [TARGET]", TARGET),
            Self::Dialog => ("accept|dismiss [TEXT]", ""),
            Self::Files => ("TARGET PATH", "One target, in one word, and the files"),
            Self::Lines => {
                ("STEP", "A verb with its words, such as 'click Save' [default: the lines of standard input]")
            }
        };
        Some((usage.into(), help))
    }

    /// The error is a sentence for the user.
    pub fn read(self, words: &[String]) -> Result<Arguments, String> {
        let aimed = |name, words: &[String]| (!words.is_empty()).then(|| (name, json!(target::of(words))));
        let arguments = match (self, words) {
            (Self::Nothing | Self::Lines, _) | (_, []) => Some(Vec::new()),
            (Self::Target, _) => Some(Vec::from_iter(aimed("ref", words))),
            (Self::Text(name), _) => Some(vec![(name, json!(words.join(" ")))]),
            (Self::Tab, [tab]) => tab.parse::<i64>().ok().map(|tab| vec![("tab", json!(tab))]),
            (Self::Fields, _) if is_pairs(words) => {
                let field = |pair: &[String]| json!({"ref": target::of(&pair[..1]), "value": pair[1]});
                Some(vec![("fields", words.chunks(2).map(field).collect())])
            }
            (Self::Fields, [target @ .., value]) => {
                Some(aimed("ref", target).into_iter().chain([("value", json!(value))]).collect())
            }
            (Self::Typing, [target @ .., text]) => {
                Some(aimed("ref", target).into_iter().chain([("text", json!(text))]).collect())
            }
            (Self::Drag, _) => ends(words).and_then(|(from, to)| Some(vec![aimed("from", from)?, aimed("to", to)?])),
            (Self::Scroll, [first, target @ ..]) if is_direction(first) => {
                Some(aimed("ref", target).into_iter().chain([("direction", json!(first))]).collect())
            }
            (Self::Scroll, _) => Some(Vec::from_iter(aimed("ref", words))),
            (Self::Dialog, [answer, text @ ..]) if answer == "accept" || answer == "dismiss" => {
                let text = (!text.is_empty()).then(|| ("text", json!(text.join(" "))));
                Some(text.into_iter().chain([("accept", json!(answer == "accept"))]).collect())
            }
            (Self::Files, [_, paths @ ..]) => {
                aimed("ref", &words[..1]).map(|target| vec![target, ("paths", json!(paths))])
            }
            (Self::Tab | Self::Dialog, _) => None,
        };
        arguments.ok_or_else(|| format!("This verb takes {}.", self.usage().unwrap_or_default().0))
    }
}

/// Whether the words are several fields, each with a target of one word, rather than one with a long description.
fn is_pairs(words: &[String]) -> bool {
    words.len() >= 4
        && words.len().is_multiple_of(2)
        && words.chunks(2).all(|pair| !target::is_grammar(&pair[0]) && !target::is_joint(&pair[1]))
}

fn ends(words: &[String]) -> Option<(&[String], &[String])> {
    match words.iter().position(|word| word == "to") {
        Some(at) => Some((&words[..at], &words[at + 1..])),
        None => (words.len() == 2).then(|| words.split_at(1)),
    }
}

fn is_direction(word: &str) -> bool {
    ["down", "up", "left", "right", "top", "bottom"].contains(&word)
}
