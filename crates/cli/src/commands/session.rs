//! The browser of `open --launch`, which a bridge of its own keeps until `tabwright close`.

use std::{
    fs::{self, File},
    process::Stdio,
    time::Duration,
};

use protocol::{
    Result, bail,
    bridge::{ClientCall, ListedTab},
    error,
};
use serde_json::json;
use tokio::{process::Command, time::sleep};

use crate::{
    Exit,
    args::{BrowserArgs, CloseArgs},
    client::{Connection, Remote},
    home::{Home, failed, write_private},
    hub::Quit,
    launch::Plan,
    note, os, print, wire,
};

const POLL: Duration = Duration::from_millis(25);
/// A kept profile gets 20 s to be saved.
const CLOSE_POLLS: usize = 1_200;

/// Starts the session's browser, if `args` ask for one and it does not run yet. `url` is what `--approve site` means.
pub async fn launch(session: &str, args: &BrowserArgs, url: Option<&str>) -> Result<(), Exit> {
    // A mistake is better told here than found in the bridge's log.
    if Plan::of(args, url)?.is_none() {
        return Ok(());
    }
    let (home, flags) = (Home::open()?.of_session(session), args.flags(url));
    home.token()?;
    let wanted = wire::json(&flags);
    if home.launch_file().exists() && Remote::visit(&home).await?.is_some() {
        if fs::read_to_string(home.launch_file()).is_ok_and(|running| running == wanted) {
            return Ok(());
        }
        let advice = "Leave out --launch and its flags to use it, close it first, or name another --session.";
        return Err(Exit::Usage(format!("This session has a browser that was launched with other flags. {advice}")));
    }
    // From here on, and even if the launch fails, no verb of the session falls back on the user's own browser.
    write_private(&home.launch_file(), wanted.as_bytes())?;
    Ok(start(&home, session, &flags).await?)
}

async fn start(home: &Home, session: &str, flags: &[String]) -> Result<()> {
    let could_not = |cause| error!(NotConnected, "The bridge could not start: {cause}.");
    let log = File::create(home.log_file()).map_err(failed("write", &home.log_file()))?;
    let mut command = Command::new(std::env::current_exe().map_err(could_not)?);
    command.args(["serve", "--port=0", &format!("--for-session={session}")]).args(flags);
    command.env("TABWRIGHT_HOME", home.path()).env_remove("TABWRIGHT_API_KEY");
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
    os::detach(command.as_std_mut());
    let mut bridge = command.spawn().map_err(could_not)?;
    // The bridge gives up by itself on a browser that does not start.
    loop {
        let has_ended = bridge.try_wait().map_err(could_not)?.is_some();
        let log = fs::read_to_string(home.log_file()).unwrap_or_default();
        if has_ended {
            let reason = log.lines().last().unwrap_or("It gave no reason.");
            bail!(NotConnected, "{}", reason.trim_start_matches("NOT_CONNECTED: "));
        }
        if let Some((notes, _)) = log.split_once(super::serve::LISTENING) {
            notes.lines().for_each(note);
            return Ok(());
        }
        sleep(POLL).await;
    }
}

pub async fn close(args: CloseArgs) -> Result<(), Exit> {
    let session = args.name.session;
    let home = Home::open()?.of_session(&session);
    if args.choice.paired.is_none() && home.launch_file().exists() {
        close_browser(&home).await?;
        return print("Closed the browser.");
    }
    // When a client that does not last leaves, its session ends.
    let connection = Connection::of_session(&session, args.choice.paired)?.passing();
    let call = async |tool: &str, args| connection.send(&ClientCall { tool: tool.into(), args }).await;
    while call("browser_resume", json!({"stop": true})).await.is_ok() {}
    let listed = call("browser_get_tabs", json!({})).await?.data.unwrap_or_default();
    let mut tabs: Vec<ListedTab> = serde_json::from_value(listed["tabs"].clone()).unwrap_or_default();
    tabs.retain(|tab| tab.own);
    for tab in &tabs {
        print(call("browser_close_tab", json!({"tab": tab.id})).await?.text)?;
    }
    print("Ended the session.")
}

async fn close_browser(home: &Home) -> Result<()> {
    if let Some(bridge) = Remote::visit(home).await? {
        // Its lock tells when it has gone, whether or not its reply gets out.
        let _ = bridge.send(&Quit {}).await;
    }
    for _ in 0..CLOSE_POLLS {
        if home.lock_bridge()?.is_some() {
            return home.forget_session();
        }
        sleep(POLL).await;
    }
    bail!(Timeout, "The browser has not closed. Try again.")
}
