//! The connected browsers, and which of them a client means.

use std::{sync::Arc, time::Duration};

use protocol::{
    Error, Result, bail,
    bridge::relay::{BrowserInfo, LAUNCHED},
    error,
    text::clip,
};

use super::{Held, Hub, Kind};
use crate::{launch::START_DEADLINE, lock, wire::Calls};

/// Chrome wakes a stopped worker by an alarm, which rings every 30 s.
const WAKE: Duration = Duration::from_secs(40);
/// A worker that is awake looks for the bridge every second.
const NOTICE: Duration = Duration::from_secs(3);

/// The answer of a bridge that is making way for another. Nothing has reached a browser, so the client may ask again.
pub fn moved() -> Error {
    error!(NotConnected, "The bridge is being replaced, and nothing was sent. Try again.")
}

pub struct Browser {
    pub info: BrowserInfo,
    pub calls: Calls,
}

impl Hub {
    pub(super) fn add_browser(&self, mut info: BrowserInfo, calls: Calls) -> Arc<Browser> {
        if info.name != LAUNCHED {
            self.home.mark_paired();
        }
        self.change(|state| {
            // A browser can be back before its old connection is seen to be dead.
            for stale in state.browsers.extract_if(.., |browser| browser.info.instance == info.instance) {
                stale.calls.close();
            }
            let asked = clip(&info.name, 60).into_owned();
            info.name = asked.clone();
            for number in 2.. {
                if state.browsers.iter().all(|browser| browser.info.name != info.name) {
                    break;
                }
                info.name = format!("{asked}-{number}");
            }
            let browser = Arc::new(Browser { info, calls });
            state.seats.values().for_each(|seat| seat.announce_to(&browser));
            state.browsers.push(browser.clone());
            state.refused = false;
            state.starting &= state.browsers.iter().all(|browser| browser.info.name != LAUNCHED);
            browser
        })
    }

    pub(super) fn remove_browser(&self, browser: &Arc<Browser>) {
        browser.calls.close();
        self.change(|state| {
            state.browsers.retain(|other| !Arc::ptr_eq(other, browser));
            state.held.values_mut().for_each(Held::forget_prompts);
            state.disturbed = tokio::time::Instant::now();
        });
    }

    /// Resolves once the launched browser has connected.
    pub async fn launched(&self) {
        let mut changes = self.changes.subscribe();
        while lock(&self.state).starting {
            let _ = changes.changed().await;
        }
    }

    /// Finds a browser, and waits if there is reason to think that it is about to connect.
    pub(super) async fn browser(&self, wanted: &Wanted) -> Result<Arc<Browser>> {
        let mut changes = self.changes.subscribe();
        loop {
            let (disturbed, starting) = {
                let state = lock(&self.state);
                if state.retired {
                    return Err(moved());
                }
                if let Some(browser) = pick(&state.browsers, wanted)? {
                    return Ok(browser.clone());
                }
                (state.disturbed, state.starting)
            };
            let expected = self.kind == Kind::Launching || self.home.is_paired() || matches!(wanted, Wanted::Same(_));
            let patience = match (starting, expected) {
                (true, _) => START_DEADLINE,
                (false, true) => WAKE,
                (false, false) => NOTICE,
            };
            if tokio::time::timeout_at(disturbed + patience, changes.changed()).await.is_err() {
                return Err(self.absence(wanted));
            }
        }
    }

    fn absence(&self, wanted: &Wanted) -> Error {
        let state = lock(&self.state);
        match wanted {
            Wanted::Named(name) if !state.browsers.is_empty() => error!(
                NotConnected,
                "No browser called \"{name}\" is connected. Open it, or choose from: {}.",
                names(&state.browsers)
            ),
            Wanted::Same(info) => {
                error!(NotConnected, "The browser \"{}\" has gone. Open it and try again.", info.name)
            }
            _ if state.refused => error!(
                NotConnected,
                "A browser tried to connect with another token or protocol version. Run `tabwright pair` and paste \
                 the code into the extension's settings again, or update both."
            ),
            _ => error!(
                NotConnected,
                "No paired browser is connected. Open your browser, pair it with `tabwright pair`, or start a \
                 separate one with --launch. `tabwright doctor` checks each link."
            ),
        }
    }
}

#[derive(Clone)]
pub enum Wanted {
    Any,
    Named(String),
    /// A client stays with the browser that it first used, since its tab numbers mean nothing in another.
    Same(BrowserInfo),
}

fn pick<'a>(browsers: &'a [Arc<Browser>], wanted: &Wanted) -> Result<Option<&'a Arc<Browser>>> {
    Ok(match wanted {
        Wanted::Named(name) => browsers.iter().find(|browser| browser.info.name == *name),
        Wanted::Same(info) => browsers.iter().find(|browser| browser.info.instance == info.instance),
        Wanted::Any if browsers.len() > 1 => {
            bail!(NotConnected, "Several browsers are connected: {}. Choose one with --paired NAME.", names(browsers))
        }
        Wanted::Any => browsers.first(),
    })
}

fn names(browsers: &[Arc<Browser>]) -> String {
    browsers.iter().map(|browser| browser.info.name.as_str()).collect::<Vec<_>>().join(", ")
}
