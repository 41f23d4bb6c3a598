//! Starting Chrome, Chromium and Edge.

use std::{
    io::{self, BufRead, BufReader, PipeReader, Write},
    path::{Path, PathBuf},
    process::Command,
};

use futures::FutureExt;
use protocol::{Result, error};
use serde_json::{Value, json};

use super::{
    Install, Plan,
    process::{Leash, Process},
    profile::Profile,
};

pub fn start(plan: &Plan, profile: &Profile, extension: PathBuf) -> Result<(Process, Install)> {
    let driver = ["--remote-debugging-pipe", "--enable-unsafe-extension-debugging"];
    let process = Process::spawn(&plan.executable, &arguments(plan, profile, &driver), Leash::DevTools, profile)?;
    // Branded Chrome ignores --load-extension, but every Chromium takes this command on its pipe.
    let load =
        json!({ "id": 1, "method": "Extensions.loadUnpacked", "params": { "path": extension.to_string_lossy() } });
    if let Some(mut leash) = process.leash.as_ref() {
        // A browser that has exited already is reported, with its last words, by whoever waits for it.
        let _ = leash.write_all(format!("{load}\0").as_bytes());
    }
    let answers = process.answers.try_clone().map_err(|cause| error!(Internal, "Could not use a pipe: {cause}."))?;
    let install = tokio::task::spawn_blocking(move || read_answer(answers)).map(|answer| match answer {
        Ok(Ok(answer)) => answer["error"]["message"].as_str().map_or(Ok(None), |message| Err(message.to_owned())),
        _ => Err("it exited".into()),
    });
    Ok((process, install.boxed()))
}

/// Whether the browser takes `--load-extension`. On Windows it would open a window in place of saying what it is.
pub fn loads_by_flag(executable: &Path) -> bool {
    let says = |name: &str, version: &[u8]| version.starts_with(name.as_bytes());
    cfg!(unix)
        && (Command::new(executable).arg("--version").output()).is_ok_and(|version| {
            says("Chromium", &version.stdout) || says("Google Chrome for Testing", &version.stdout)
        })
}

/// Starts a browser that nothing drives from outside, as if the user had loaded the extension.
pub fn start_undriven(plan: &Plan, profile: &Profile, extension: &Path) -> Result<(Process, Install)> {
    let load = format!("--load-extension={}", extension.display());
    let process = Process::spawn(&plan.executable, &arguments(plan, profile, &[&load]), Leash::Watched, profile)?;
    Ok((process, async { Ok(None) }.boxed()))
}

fn read_answer(answers: PipeReader) -> io::Result<Value> {
    for message in BufReader::new(answers).split(0) {
        let message: Value = serde_json::from_slice(&message?)?;
        if message["id"] == 1 {
            return Ok(message);
        }
    }
    Err(io::ErrorKind::UnexpectedEof.into())
}

fn arguments(plan: &Plan, profile: &Profile, loading: &[&str]) -> Vec<String> {
    let mut arguments = vec![format!("--user-data-dir={}", profile.path.display())];
    let mut add = |flags: &[&str]| arguments.extend(flags.iter().map(|flag| flag.to_string()));
    add(loading);
    if cfg!(windows) {
        // Chrome under an administrator, and Edge at times, would start again as a process that lacks our pipes.
        add(&["--do-not-de-elevate", "--edge-skip-compat-layer-relaunch"]);
    }
    add(&["--no-first-run", "--no-default-browser-check", "--disable-search-engine-choice-screen"]);
    // Clients work in background tabs.
    add(&["--disable-background-timer-throttling", "--disable-renderer-backgrounding"]);
    if profile.temporary {
        // Nothing in it is worth an update, a sync or a keyring prompt.
        add(&["--disable-background-networking", "--disable-component-update", "--disable-sync"]);
        add(&["--password-store=basic", "--use-mock-keychain"]);
    }
    if plan.headless {
        add(&["--headless", "--window-size=1280,800"]);
    }
    if profile.is_roots() {
        // Chromium refuses to start as root with its sandbox on.
        add(&["--no-sandbox"]);
    }
    arguments.extend(plan.arguments.iter().cloned());
    if plan.arguments.iter().all(|argument| argument.starts_with('-')) {
        arguments.push("about:blank".into());
    }
    arguments
}
