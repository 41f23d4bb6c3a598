//! `tabwright setup`: adds this program to the MCP servers of the coding agents on this computer.

mod clients;
mod edit;

use std::{
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

pub use clients::Client;
use clients::Entry;
use protocol::{Result, error};
use tokio::io::{AsyncBufReadExt, BufReader};

use crate::{
    Exit,
    args::SetupArgs,
    home::{Home, failed, setting, write_private},
    note, print,
};

struct Change {
    client: Client,
    file: PathBuf,
    entry: Entry,
}

pub async fn run(args: SetupArgs) -> Result<(), Exit> {
    let clients = if args.clients.is_empty() { Client::installed() } else { args.clients };
    if clients.is_empty() {
        let advice = "Name one, as in `tabwright setup codex`.";
        return Err(
            error!(NotFound, "Claude Code, Codex, Cursor, VS Code and Gemini CLI were not found. {advice}").into()
        );
    }
    let (mut changes, mut faults) = (Vec::new(), 0);
    for client in clients {
        match plan(client) {
            Ok(Some(change)) => {
                let shown = edit::with_entry("", &change.entry).unwrap_or_default();
                print(format_args!("{}: add to {}\n{}", client.name(), change.file.display(), shown))?;
                changes.push(change);
            }
            Ok(None) => print(format_args!("{}: set up already.", client.name()))?,
            Err(fault) => {
                note(format_args!("{}: {fault}", client.name()));
                faults += 1;
            }
        }
    }
    if !args.print && !changes.is_empty() {
        if !args.yes && !confirmed().await {
            return Err(error!(Stopped, "Nothing was changed. With --yes, nothing is asked.").into());
        }
        for change in &changes {
            apply(change)?;
            print(format_args!("Added to {}. Start it again to use Tabwright.", change.client.name()))?;
        }
        if !Home::open()?.is_paired() {
            print("Next, run `tabwright pair` and paste the code into the panel: Settings, Coding agents.")?;
        }
    }
    if faults > 0 { Err(Exit::Reported) } else { Ok(()) }
}

/// `None` if the client's file needs no change.
fn plan(client: Client) -> Result<Option<Change>> {
    let program = env::current_exe().map_err(|cause| error!(Internal, "This program's path is unknown: {cause}."))?;
    let file = client.file().ok_or_else(|| error!(NotFound, "This account has no home folder."))?;
    let change = Change { client, file, entry: client.entry(&program.to_string_lossy(), environment()?) };
    let before = read(&change.file)?;
    Ok((edited(&change, &before)? != before).then_some(change))
}

/// A client starts its servers without this shell's settings, and would then find another token or bridge.
fn environment() -> Result<Vec<(&'static str, String)>> {
    let mut settings = Vec::from_iter(setting("TABWRIGHT_PORT").map(|port| ("TABWRIGHT_PORT", port)));
    if setting("TABWRIGHT_HOME").or(setting("XDG_DATA_HOME")).is_some() {
        settings.push(("TABWRIGHT_HOME", Home::open()?.path().to_string_lossy().into_owned()));
    }
    Ok(settings)
}

fn read(file: &Path) -> Result<String> {
    match fs::read_to_string(file) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        text => text.map_err(failed("read", file)),
    }
}

fn edited(change: &Change, text: &str) -> Result<String> {
    edit::with_entry(text, &change.entry).map_err(|fault| {
        error!(InvalidArgument, "{} was left alone: {fault}. Mend it, and run this again.", change.file.display())
    })
}

async fn confirmed() -> bool {
    let _ = write!(io::stderr(), "Make these changes? [y/N] ");
    let answer = BufReader::new(tokio::io::stdin()).lines().next_line().await.ok().flatten().unwrap_or_default();
    ["y", "yes"].contains(&answer.trim().to_lowercase().as_str())
}

/// Reads the file again, since its client may have written to it while the question was open.
fn apply(change: &Change) -> Result<()> {
    // A link, as into a folder of dotfiles, stays a link.
    let file = change.file.canonicalize().unwrap_or_else(|_| change.file.clone());
    let permissions = file.metadata().map(|metadata| metadata.permissions());
    write_private(&file, edited(change, &read(&file)?)?.as_bytes())?;
    permissions.map_or(Ok(()), |permissions| fs::set_permissions(&file, permissions).map_err(failed("write", &file)))
}
