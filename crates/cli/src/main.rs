//! `tabwright`: the bridge between programs on this computer and the extension.
//!
//! It has no page or model logic. Every command is forwarded to the extension, whose dispatcher applies the rules.

mod api;
mod approve;
mod args;
mod client;
mod commands;
mod home;
mod hub;
mod launch;
mod mcp;
mod os;
mod setup;
mod store;
mod surrogates;
mod toolbox;
mod verbs;
mod webcodex;
mod wire;

use std::{
    fmt::Display,
    io::{self, Write},
    process::ExitCode,
    sync::{Mutex, MutexGuard, PoisonError},
};

use args::{Cli, Command};
use clap::{ArgMatches, FromArgMatches};
use protocol::{Error, error};
use verbs::Verb;

/// Why a command did not end with status 0.
pub enum Exit {
    Usage(String),
    Failed(Error),
    /// It failed, and has said so itself.
    Reported,
}

impl From<Error> for Exit {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

enum Job {
    Verb(Box<Verb>, ArgMatches),
    Command(Box<Command>),
}

impl Job {
    /// On a mistake or `--help`, this ends the process.
    fn from_command_line() -> Self {
        let words: Option<Vec<_>> = std::env::args_os().skip(1).map(|word| word.into_string().ok()).collect();
        if let Some([name, words @ ..]) = words.as_deref()
            && let Some(verb) = verbs::named(name)
        {
            let matches = verb.parse(words);
            return Self::Verb(Box::new(verb), matches);
        }
        let cli = Cli::from_arg_matches(&args::command().get_matches()).unwrap_or_else(|fault| fault.exit());
        Self::Command(Box::new(cli.command))
    }

    async fn run(self) -> Result<(), Exit> {
        match self {
            Self::Verb(verb, matches) => verb.run(&matches).await,
            Self::Command(command) => run(*command).await,
        }
    }
}

fn main() -> ExitCode {
    let job = Job::from_command_line();
    // All the work is waiting, and on one thread no message pays for a hand-over to another.
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().expect("a runtime starts");
    let is_server = matches!(&job, Job::Command(command) if matches!(**command, Command::Serve(_) | Command::Mcp(_)));
    let outcome = runtime.block_on(async {
        os::survive_file_limit();
        tokio::select! {
            biased;
            () = os::interrupted() => if is_server { Ok(()) } else { Err(error!(Stopped, "Interrupted.").into()) },
            outcome = job.run() => outcome,
        }
    });
    // This drops every task, and so closes a launched browser, without waiting for a read of stdin to end.
    runtime.shutdown_background();
    match outcome {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Exit::Usage(message)) => {
            note(format_args!("error: {message}"));
            return ExitCode::from(2);
        }
        Err(Exit::Failed(error)) => note(error),
        Err(Exit::Reported) => {}
    }
    ExitCode::FAILURE
}

async fn run(command: Command) -> Result<(), Exit> {
    match command {
        Command::Skill => print(verbs::SKILL.trim_end()),
        Command::Setup(args) => setup::run(args).await,
        Command::Close(args) => commands::session::close(args).await,
        Command::Mcp(args) => mcp::serve(args).await,
        Command::Run(args) => commands::run::run(args).await,
        Command::Call(args) => commands::call::run(args).await,
        Command::Serve(args) => commands::serve::run(args).await,
        Command::Webcodex(args) => webcodex::serve(&args).await,
        Command::Tools(args) => commands::lists::tools(&args),
        Command::Adapter { url } => commands::lists::adapter(&url),
        Command::Workflow(args) => commands::workflow::run(args).await,
        Command::Pair(args) => commands::pair::run(args).await,
        Command::Doctor(choice) => commands::doctor::run(choice).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut args::command(), "tabwright", &mut script);
            print(String::from_utf8_lossy(&script).trim_end())
        }
        Command::ToolReference => print(commands::reference::markdown().trim_end()),
    }
}

/// Writes a line to stdout. A reader that has seen enough, as `head` does, is no failure.
pub fn print(text: impl Display) -> Result<(), Exit> {
    match writeln!(io::stdout(), "{}", printable(&text.to_string())) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(error!(Storage, "Could not write the output: {cause}.").into())
        }
        _ => Ok(()),
    }
}

/// Writes a line to stderr.
pub fn note(text: impl Display) {
    let _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
}

/// Without control characters, by which a page's text could drive a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && !matches!(character, '\n' | '\t'), "")
}

/// No lock here is held across a step that can leave its data half changed.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
