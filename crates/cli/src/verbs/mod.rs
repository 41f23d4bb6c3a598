//! The short verbs, such as `tabwright click Save`. Each tool of the bridge is one: its declaration gives the verb's
//! help and options, and [`Shape`] says what its bare words mean.

mod lines;
mod options;
mod shape;
mod target;
#[cfg(test)]
mod tests;

use std::io::{IsTerminal, stdin};

use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use gate::{Audience, Declaration, Effect};
use protocol::text::clip;
use serde_json::{Map, Value, json};
use shape::Shape;
use tokio::io::AsyncReadExt;

use crate::{
    Exit,
    args::{BrowserArgs, Offer, Paired, Patience, SessionName, ToolSet},
    commands::{call, session},
};

pub const SKILL: &str = include_str!("SKILL.md");

/// The verbs that are not just their tool's name, and other names for them.
const NAMES: &[(&str, &[&str])] = &[
    ("navigate", &["open", "goto"]),
    ("get_tabs", &["tabs"]),
    ("switch_tab", &["tab"]),
    ("find_in_snapshot", &["find"]),
    ("fill", &["fill", "select"]),
    ("press_key", &["press"]),
    ("extract", &["read"]),
    ("evaluate", &["eval"]),
];
const WORDS: &str = "words";
const MAX_INPUT_BYTES: u64 = 10 << 20;

pub struct Verb {
    tool: &'static Declaration,
    /// The first is the usual one.
    names: Vec<String>,
    parameters: Value,
    shape: Shape,
}

pub fn all() -> Vec<Verb> {
    let tools = app::registry().all().iter().filter(|tool| tool.spec.audience == Audience::Bridge);
    tools.map(Verb::of).collect()
}

pub fn named(name: &str) -> Option<Verb> {
    all().into_iter().find(|verb| verb.names.iter().any(|known| known == name))
}

impl Verb {
    fn of(tool: &'static Declaration) -> Self {
        let short = tool.spec.name.trim_start_matches("browser_");
        let mut names = match NAMES.iter().find(|(tool, _)| *tool == short) {
            Some((_, names)) => names.iter().map(|name| name.to_string()).collect(),
            None => vec![short.replace('_', "-")],
        };
        // Results speak of tools by these names.
        names.push(tool.spec.name.into());
        let parameters = gate::clients::schema(tool).parameters;
        Self { tool, names, shape: Shape::of(short, &parameters), parameters }
    }

    /// As a line of a batch takes it.
    fn step_command(&self) -> Command {
        let command = Command::new(&self.names[0]).aliases(&self.names[1..]).about(self.tool.spec.description);
        let words = self.shape.usage().map(|(usage, help)| Arg::new(WORDS).num_args(1..).value_name(usage).help(help));
        command.args(words).args(options::of(&self.parameters))
    }

    pub fn command(&self) -> Command {
        let command = Patience::augment_args(SessionName::augment_args(self.step_command()));
        let command = if self.launches() { BrowserArgs::augment_args(command) } else { Paired::augment_args(command) };
        let command = if self.needs_an_offer() { Offer::augment_args(command) } else { command };
        // Each of those structs brings its own description.
        command.about(self.tool.spec.description)
    }

    fn launches(&self) -> bool {
        self.tool.spec.name == "browser_navigate" || self.shape == Shape::Lines
    }

    fn needs_an_offer(&self) -> bool {
        self.tool.spec.effect == Effect::Script || self.shape == Shape::Files
    }

    /// Reads the verb's own command line. On a mistake or `--help`, this ends the process.
    pub fn parse(&self, words: &[String]) -> ArgMatches {
        let command = self.command().bin_name(format!("tabwright {}", self.names[0]));
        options::parse(command, words).unwrap_or_else(|error| error.exit())
    }

    /// The tool's arguments. The error is a sentence for the user.
    fn arguments(&self, matches: &ArgMatches) -> Result<Map<String, Value>, String> {
        let mut arguments = options::values(&self.parameters, matches)?;
        for (name, value) in self.shape.read(&words_of(matches))? {
            if arguments.insert(name.into(), value).is_some() {
                return Err(format!("`{name}` is given twice, as a word and as an option."));
            }
        }
        Ok(arguments)
    }

    pub async fn run(&self, matches: &ArgMatches) -> Result<(), Exit> {
        let mut arguments = self.arguments(matches).map_err(Exit::Usage)?;
        if self.shape == Shape::Lines && !arguments.contains_key("steps") {
            let given = words_of(matches);
            let texts = if given.is_empty() { vec![read_input().await?] } else { given };
            arguments.insert("steps".into(), steps(&texts).map_err(Exit::Usage)?.into());
        }
        let session = flags::<SessionName>(matches)?.session;
        let paired = if self.launches() {
            let browser: BrowserArgs = flags(matches)?;
            let url = arguments.get("url").or_else(|| arguments.get("steps")?.pointer("/0/args/url"));
            session::launch(&session, &browser, url.and_then(Value::as_str)).await?;
            browser.choice
        } else {
            flags(matches)?
        };
        let mut offer = if self.needs_an_offer() { flags(matches)? } else { Offer::default() };
        offer.tools = ToolSet::Default;
        let toolbox = call::toolbox(&session, paired, &offer)?.with_patience(flags::<Patience>(matches)?.duration());
        call::make(&toolbox, self.tool.spec.name, arguments).await
    }
}

fn flags<T: FromArgMatches>(matches: &ArgMatches) -> Result<T, Exit> {
    T::from_arg_matches(matches).map_err(|fault| Exit::Usage(fault.to_string()))
}

fn words_of(matches: &ArgMatches) -> Vec<String> {
    // A verb that takes no words has no such argument.
    matches.try_get_many(WORDS).ok().flatten().into_iter().flatten().cloned().collect()
}

async fn read_input() -> Result<String, Exit> {
    let mut text = String::new();
    if !stdin().is_terminal() {
        let read = tokio::io::stdin().take(MAX_INPUT_BYTES + 1).read_to_string(&mut text).await;
        read.map_err(|cause| Exit::Usage(format!("The steps could not be read: {cause}.")))?;
    }
    if text.len() as u64 > MAX_INPUT_BYTES {
        return Err(Exit::Usage(format!("The steps are over {} MiB.", MAX_INPUT_BYTES >> 20)));
    }
    Ok(text)
}

/// The steps of a batch, from texts that hold one verb to a line. All are checked before any runs.
fn steps(texts: &[String]) -> Result<Vec<Value>, String> {
    let mut steps = Vec::new();
    for text in texts {
        for line in lines::split(text).map_err(|fault| format!("{fault} Nothing was done."))? {
            let number = steps.len() + 1;
            steps.push(step(&line).map_err(|fault| format!("Step {number}: {fault} Nothing was done."))?);
        }
    }
    if steps.is_empty() {
        return Err("Give the steps, one to an argument or to a line of standard input.".into());
    }
    Ok(steps)
}

fn step(line: &[String]) -> Result<Value, String> {
    let [name, words @ ..] = line else { return Err("It is empty.".into()) };
    let verb = named(name).filter(|verb| verb.tool.spec.batchable);
    let verb = verb.ok_or_else(|| format!("\"{}\" is not a verb that a batch can hold.", clip(name, 40)))?;
    let matches = options::parse(verb.step_command().disable_help_flag(true), words).map_err(|fault| {
        format!("{}.", fault.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "))
    })?;
    Ok(json!({"tool": verb.tool.spec.name, "args": verb.arguments(&matches)?}))
}
