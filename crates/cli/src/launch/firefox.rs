//! Starting Firefox. It loads an unsigned extension only as a temporary one, which WebDriver BiDi can install.

use std::{
    fs,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use futures::FutureExt;
use protocol::Result;
use serde_json::{Value, json};

use super::{
    Install, Plan,
    bidi::Bidi,
    process::{Leash, Process},
    profile::Profile,
};
use crate::home::failed;

/// Where Firefox says which port it picked.
const ADDRESS_FILE: &str = "WebDriverBiDiServer.json";

const PREFERENCES: &[(&str, &str)] = &[
    // The preferences that drivers get by default turn off many protections.
    ("remote.prefs.recommended", "false"),
    // Synthetic input cannot open a pop-up past the blocker, and a sign-in needs one that knows its opener.
    ("dom.disable_open_during_load", "false"),
    // A temporary extension is uninstalled at each exit, and must find its data again.
    ("extensions.webextensions.keepStorageOnUninstall", "true"),
    ("extensions.webextensions.keepUuidOnUninstall", "true"),
    // Clients work in background tabs, which would get no animation frames and few timers.
    ("layout.testing.top-level-always-active", "true"),
    ("dom.min_background_timeout_value", "4"),
    ("dom.min_background_timeout_value_without_budget_throttling", "4"),
    ("dom.timeout.enable_budget_timer_throttling", "false"),
    // Its chat sidebar sets a timer in the page at each click, which would count as the page being at work.
    ("browser.ml.chat.page", "false"),
    ("browser.ml.chat.shortcuts", "false"),
    ("browser.ml.chat.shortcuts.smartwindow", "false"),
    ("browser.shell.checkDefaultBrowser", "false"),
    ("browser.aboutwelcome.enabled", "false"),
    ("browser.preonboarding.enabled", "false"),
    ("browser.startup.homepage_override.mstone", "\"ignore\""),
    ("datareporting.policy.dataSubmissionEnabled", "false"),
];

/// A profile that is thrown away has no use for the browser's own background traffic.
const TEMPORARY_PREFERENCES: &[(&str, &str)] = &[
    ("app.normandy.enabled", "false"),
    ("app.update.disabledForTesting", "true"),
    ("browser.newtabpage.enabled", "false"),
    ("browser.region.network.url", "\"\""),
    ("browser.safebrowsing.provider.mozilla.updateURL", "\"\""),
    ("browser.topsites.contile.enabled", "false"),
    ("datareporting.healthreport.uploadEnabled", "false"),
    ("dom.push.connection.enabled", "false"),
    ("extensions.getAddons.cache.enabled", "false"),
    ("extensions.systemAddon.update.enabled", "false"),
    ("extensions.update.enabled", "false"),
    ("media.gmp-manager.updateEnabled", "false"),
    ("network.captive-portal-service.enabled", "false"),
    ("network.connectivity-service.enabled", "false"),
];

/// The BiDi session. Firefox allows one at a time, so holding it keeps other programs off the port.
pub struct Driver {
    pub bidi: Arc<Bidi>,
    /// Firefox's major version.
    pub version: u32,
}

pub fn start(plan: &Plan, profile: &Profile, extension: PathBuf) -> Result<(Process, Install)> {
    write_preferences(profile)?;
    let address = profile.path.join(ADDRESS_FILE);
    let _ = fs::remove_file(&address);
    let mut arguments = ["--no-remote", "--remote-debugging-port=0", "--profile"].map(String::from).to_vec();
    arguments.push(profile.path.to_string_lossy().into_owned());
    if plan.headless {
        arguments.push("--headless".into());
    }
    arguments.extend(plan.arguments.iter().cloned());
    arguments.push("about:blank".into());
    let process = Process::spawn(&plan.executable, &arguments, Leash::Watched, profile)?;
    Ok((process, install(address, extension).boxed()))
}

/// Adds each preference that the profile's `user.js` does not set already.
fn write_preferences(profile: &Profile) -> Result<()> {
    let path = profile.path.join("user.js");
    let mut text =
        if path.exists() { fs::read_to_string(&path).map_err(failed("read", &path))? } else { String::new() };
    for (name, value) in PREFERENCES.iter().chain(if profile.temporary { TEMPORARY_PREFERENCES } else { &[] }) {
        if !text.contains(&format!("\"{name}\"")) {
            text += &format!("\nuser_pref(\"{name}\", {value});");
        }
    }
    fs::write(&path, text).map_err(failed("write", &path))
}

async fn install(address: PathBuf, extension: PathBuf) -> Result<Option<Driver>, String> {
    let port = loop {
        match read_port(&address) {
            Some(port) => break port,
            None => tokio::time::sleep(Duration::from_millis(25)).await,
        }
    };
    let bidi = Arc::new(Bidi::connect(port).await?);
    // A session dismisses the page's dialogs unless it is told to leave them.
    let prompts = json!({ "default": "ignore", "beforeUnload": "ignore" });
    let session = bidi
        .call("session.new", json!({ "capabilities": { "alwaysMatch": { "unhandledPromptBehavior": prompts } } }))
        .await?;
    let version =
        session["capabilities"]["browserVersion"].as_str().and_then(|text| text.split('.').next()?.parse().ok());
    let driver = Driver { bidi, version: version.unwrap_or_default() };
    let data = json!({ "type": "path", "path": extension.to_string_lossy() });
    driver.bidi.call("webExtension.install", json!({ "extensionData": data })).await?;
    Ok(Some(driver))
}

fn read_port(address: &Path) -> Option<u16> {
    serde_json::from_slice::<Value>(&fs::read(address).ok()?).ok()?["ws_port"].as_u64()?.try_into().ok()
}

impl Drop for Driver {
    /// Asks for an orderly exit. On Windows there is no signal that does.
    fn drop(&mut self) {
        let _ = self.bidi.call("browser.close", json!({})).now_or_never();
    }
}
