//! The command line.

use std::{path::PathBuf, time::Duration};

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum, builder::TypedValueParser};
use protocol::{Browser, Mode, Tier, models::Effort};
use serde::de::DeserializeOwned;

use crate::{approve::Rule, setup::Client, verbs};

const ENVIRONMENT: &str = "\
Environment:
  TABWRIGHT_HOME     Where all data is kept
  TABWRIGHT_TOKEN    The pairing token, in place of the stored one
  TABWRIGHT_PORT     The bridge's port, or a range to pick from [default: 9223-9227]
  TABWRIGHT_SESSION  The verbs' session, in place of --session
  TABWRIGHT_API_KEY  The model's key, for `run`

Exit status: 0 done, 1 failed, 2 usage.";

/// Lets coding agents and scripts use your browser, through the Tabwright extension. `tabwright skill` teaches the verbs.
#[derive(Parser)]
#[command(name = "tabwright", version, after_help = ENVIRONMENT)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

/// The commands below, and the verbs.
pub fn command() -> clap::Command {
    Cli::command().subcommands(verbs::all().iter().map(|verb| verb.command().display_order(1_000)))
}

#[derive(Subcommand)]
pub enum Command {
    /// Print SKILL.md, which is all that a coding agent needs to know
    Skill,
    /// Add Tabwright to the MCP servers of the coding agents on this computer
    Setup(SetupArgs),
    /// Serve MCP on stdio
    Mcp(McpArgs),
    /// Give a task to the extension's agent, and print its answer
    Run(RunArgs),
    /// Make one browser_* call; tabs and refs last between calls
    Call(CallArgs),
    /// Run the bridge and the HTTP API on 127.0.0.1
    Serve(ServeArgs),
    /// Serve the WebCodex plugin protocol on stdio
    Webcodex(BrowserArgs),
    /// List the tools that the agent's model is offered
    Tools(ToolsArgs),
    /// Print the name of the site adapter that matches a URL, or `none`
    Adapter { url: String },
    /// Replay a saved workflow
    Workflow(WorkflowArgs),
    /// Print the code that pairs a browser with this computer's bridge
    Pair(PairArgs),
    /// Check each link from this program to a page, and say how to mend it
    Doctor(Paired),
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// End a session of verbs: close the browser that it launched, or else its tabs
    Close(CloseArgs),
    /// Print the tool reference as Markdown
    #[command(hide = true)]
    ToolReference,
}

#[derive(Args, Clone, Default)]
pub struct Paired {
    /// Use this one of several paired browsers
    #[arg(long, value_name = "NAME")]
    pub paired: Option<String>,
}

pub const DEFAULT_SESSION: &str = "default";

#[derive(Args)]
pub struct SessionName {
    /// Keep tabs, refs, grants and a launched browser apart under this name
    #[arg(long, value_name = "NAME", env = "TABWRIGHT_SESSION", default_value = DEFAULT_SESSION, value_parser = session_name)]
    pub session: String,
}

/// It names a folder, on systems that ignore case too.
fn session_name(text: &str) -> Result<String, &'static str> {
    let is_plain = text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    if !is_plain || !(1..=40).contains(&text.len()) {
        return Err("give 1 to 40 letters, digits, - and _");
    }
    Ok(text.to_ascii_lowercase())
}

#[derive(Args)]
pub struct Patience {
    /// Answer PENDING after this long, while the call goes on; 0 waits for ever
    #[arg(long, value_name = "SECONDS", default_value_t = 50)]
    patience: u32,
}

impl Patience {
    pub fn duration(&self) -> Option<Duration> {
        (self.patience > 0).then(|| Duration::from_secs(self.patience.into()))
    }
}

#[derive(Args, Clone)]
#[command(next_help_heading = "Browser (your paired one, unless --launch is given)")]
pub struct BrowserArgs {
    /// Start a browser that this command owns; `chrome` also finds Chromium and Edge
    #[arg(long, value_name = "BROWSER", conflicts_with = "paired")]
    pub launch: Option<Product>,
    /// Show no window
    #[arg(long, requires = "launch")]
    pub headless: bool,
    /// Keep the profile in this folder, in place of a temporary one
    #[arg(long, value_name = "DIR", requires = "launch")]
    pub profile: Option<PathBuf>,
    /// The browser's executable
    #[arg(long, value_name = "PATH", requires = "launch")]
    pub browser_path: Option<PathBuf>,
    /// Pass an argument to the browser; may be repeated
    #[arg(long, value_name = "ARG", requires = "launch", allow_hyphen_values = true)]
    pub browser_arg: Vec<String>,
    /// The unpacked extension [default: ../chrome or ../firefox, from this program's folder]
    #[arg(long, value_name = "DIR", requires = "launch")]
    pub extension: Option<PathBuf>,
    /// Attach no driver where the browser can load the extension without one. Some sites refuse a driven browser.
    #[arg(long, requires = "launch")]
    pub no_driver: bool,
    /// Who answers prompts: ask, none, site, site=HOST or all; may be repeated [default: ask, or none if headless]
    #[arg(long, value_name = "RULE", requires = "launch")]
    pub approve: Vec<Rule>,
    #[command(flatten)]
    pub choice: Paired,
}

impl BrowserArgs {
    /// The flags that give another process the same launch. `url` is what `--approve site` refers to.
    pub fn flags(&self, url: Option<&str>) -> Vec<String> {
        let product = self.launch.and_then(|product| product.to_possible_value());
        let mut flags = Vec::from_iter(product.map(|product| format!("--launch={}", product.get_name())));
        for (flag, is_set) in [("--headless", self.headless), ("--no-driver", self.no_driver)] {
            flags.extend(is_set.then(|| flag.to_owned()));
        }
        for (flag, path) in
            [("profile", &self.profile), ("browser-path", &self.browser_path), ("extension", &self.extension)]
        {
            flags.extend(path.iter().map(|path| format!("--{flag}={}", path.display())));
        }
        flags.extend(self.browser_arg.iter().map(|argument| format!("--browser-arg={argument}")));
        flags.extend(self.approve.iter().map(|rule| format!("--approve={}", rule.written(url))));
        flags
    }
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Product {
    #[value(alias = "chromium")]
    Chrome,
    Edge,
    Firefox,
}

/// What a client may do beyond the usual tools.
#[derive(Args, Clone, Default)]
pub struct Offer {
    /// Offer browser_evaluate, which runs JavaScript in the page
    #[arg(long)]
    pub allow_js: bool,
    /// `all` adds every tool of the extension, Dev included, and browser_route
    #[arg(long, value_name = "SET", default_value = "default")]
    pub tools: ToolSet,
    /// Let browser_upload read files inside this folder
    #[arg(long, value_name = "DIR")]
    pub upload_root: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, ValueEnum)]
pub enum ToolSet {
    #[default]
    Default,
    All,
}

#[derive(Args)]
pub struct SetupArgs {
    /// The clients to set up [default: those that are found]
    #[arg(value_name = "CLIENT")]
    pub clients: Vec<Client>,
    /// Only show what would be added
    #[arg(long, conflicts_with = "yes")]
    pub print: bool,
    /// Add it without asking
    #[arg(long, short)]
    pub yes: bool,
}

#[derive(Args)]
pub struct CloseArgs {
    #[command(flatten)]
    pub name: SessionName,
    #[command(flatten)]
    pub choice: Paired,
}

#[derive(Args)]
pub struct McpArgs {
    #[command(flatten)]
    pub patience: Patience,
    #[command(flatten)]
    pub offer: Offer,
    #[command(flatten)]
    pub browser: BrowserArgs,
}

#[derive(Args)]
pub struct RunArgs {
    /// What to do, in your own words
    pub task: String,
    /// The page to start on
    #[arg(long)]
    pub url: Option<String>,
    /// Ask reads, Act does, Dev debugs
    #[arg(long, default_value = "act", value_parser = named::<Mode>(MODES))]
    pub mode: Mode,
    /// How many tools the model is offered [default: by the model]
    #[arg(long, value_parser = named::<Tier>(TIERS))]
    pub tier: Option<Tier>,
    /// Print the outcome, the answer and the usage as JSON
    #[arg(long)]
    pub json: bool,
    /// The model's provider [default: the model that is active in the extension]
    #[arg(long, value_name = "NAME")]
    pub provider: Option<String>,
    /// The model's server; alone, it means an OpenAI-compatible one
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// The model's name at its provider
    #[arg(long, value_name = "NAME")]
    pub model: Option<String>,
    /// How much that model reasons [default: the provider's choice]
    #[arg(long, value_parser = named::<Effort>(EFFORTS))]
    pub effort: Option<Effort>,
    /// The most tokens that it may write in one reply
    #[arg(long, value_name = "TOKENS")]
    pub max_output: Option<u32>,
    /// An extra header for its server; may be repeated
    #[arg(long, value_name = "NAME: VALUE")]
    pub header: Vec<String>,
    #[command(flatten)]
    pub browser: BrowserArgs,
}

#[derive(Args)]
pub struct CallArgs {
    /// Such as browser_snapshot
    pub tool: String,
    /// The arguments, as a JSON object
    #[arg(value_name = "JSON", default_value = "{}")]
    pub arguments: String,
    #[command(flatten)]
    pub name: SessionName,
    #[command(flatten)]
    pub offer: Offer,
    #[command(flatten)]
    pub choice: Paired,
}

#[derive(Args)]
pub struct ServeArgs {
    /// Listen on this port and no other; 0 picks a free one [default: the first free one from 9223]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// Exit once no client is left. This is how clients start the bridge.
    #[arg(long, hide = true)]
    pub on_demand: bool,
    /// Be the bridge of this session alone. This is how `open --launch` starts its browser.
    #[arg(long, hide = true, requires = "launch", value_parser = session_name)]
    pub for_session: Option<String>,
    #[command(flatten)]
    pub browser: BrowserArgs,
}

#[derive(Args)]
pub struct ToolsArgs {
    /// Ask reads, Act does, Dev debugs
    #[arg(long, default_value = "act", value_parser = named::<Mode>(MODES))]
    pub mode: Mode,
    /// How many tools the model is offered
    #[arg(long, default_value = "full", value_parser = named::<Tier>(TIERS))]
    pub tier: Tier,
    /// Leave out the tools that this browser lacks
    #[arg(long, default_value = "chrome", value_parser = named::<Browser>(&["chrome", "firefox"]))]
    pub browser: Browser,
    /// Print [{name, description, parameters}]
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct WorkflowArgs {
    /// A workflow, as the panel exports it
    pub file: PathBuf,
    /// Replay once for each row of a CSV file or workbook; the header names the workflow's parameters
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// The encoding of a CSV file that is not UTF-8, such as windows-1252
    #[arg(long, value_name = "NAME", requires = "csv")]
    pub encoding: Option<String>,
    /// Show the first rows as they would be typed, and run none
    #[arg(long)]
    pub preview: bool,
    /// Save each row's result, and what was collected, as CSV or .xlsx
    #[arg(long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub browser: BrowserArgs,
}

#[derive(Args)]
pub struct PairArgs {
    /// Make a new token, which unpairs every browser
    #[arg(long)]
    pub reset: bool,
}

const MODES: &[&str] = &["ask", "act", "dev"];
const EFFORTS: &[&str] = &["off", "low", "medium", "high"];
const TIERS: &[&str] = &["compact", "mid", "full"];

/// Parses one of the protocol's enums by the names that it has on the wire.
fn named<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    names: &[&'static str],
) -> impl TypedValueParser<Value = T> {
    clap::builder::PossibleValuesParser::new(names).try_map(|name| serde_json::from_value(name.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parses(line: &str) -> bool {
        Cli::try_parse_from(std::iter::once("tabwright").chain(line.split(' '))).is_ok()
    }

    #[test]
    fn the_declaration_is_consistent() {
        Cli::command().debug_assert();
    }

    #[test]
    fn launch_flags_need_a_launch() {
        assert!(parses("mcp --launch chrome --headless --browser-arg --disable-gpu --approve site=a.test"));
        assert!(parses("run --mode dev --tier mid --paired work task"));
        for line in ["mcp --headless", "mcp --approve all", "mcp --launch chrome --paired work", "run --mode x task"] {
            assert!(!parses(line), "{line}");
        }
    }
}
