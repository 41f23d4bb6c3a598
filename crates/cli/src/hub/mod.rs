//! The bridge itself: it knows which browsers and clients are connected, and relays between them.

mod browsers;
mod held;
mod member;
mod server;
mod socket;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, OnceLock},
    time::Duration,
};

pub use browsers::moved;
use held::Held;
pub use held::PatientCall;
pub use member::{EventSink, Member};
use protocol::{
    SessionId,
    bridge::{
        Token,
        relay::{BrowserInfo, Client, Order},
    },
    command,
};
use serde::{Deserialize, Serialize};
pub use server::{Server, listen};
use tokio::{sync::watch, time::Instant};

use crate::{home::Home, launch::input::Lender, lock, store::Store};

/// How long an on-demand bridge outlives its last client. It bridges the gap when a client restarts.
const LINGER: Duration = Duration::from_secs(1);
/// The same after `tabwright call`, so that the next call need not wait for the browser to reconnect.
const LINGER_AFTER_CALL: Duration = Duration::from_secs(120);
/// How long an on-demand bridge waits for the client that started it.
const FIRST_CLIENT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Started by a client, and ends with its last one.
    OnDemand,
    /// `tabwright serve`.
    Served,
    /// Has launched a browser, and so waits for that one and uses no other unless asked by name.
    Launching,
}

pub struct Hub {
    pub home: Home,
    pub token: Token,
    pub port: u16,
    pub store: Store,
    /// Set once it has launched a Firefox.
    pub lender: OnceLock<Lender>,
    kind: Kind,
    state: Mutex<State>,
    /// Ticks at each change of `state`.
    changes: watch::Sender<()>,
}

struct State {
    browsers: Vec<Arc<browsers::Browser>>,
    /// When the hub started, or last lost a browser.
    disturbed: Instant,
    /// A browser has tried a wrong token or version since one last connected.
    refused: bool,
    /// The browser that it launches has yet to connect.
    starting: bool,
    seats: HashMap<u64, Seat>,
    last_seat: u64,
    held: HashMap<SessionId, Held>,
    /// An on-demand bridge with no client ends at the later of these.
    empty_until: Instant,
    kept_until: Instant,
    retired: bool,
}

impl State {
    fn held_until(&self) -> Option<Instant> {
        self.held.values().filter_map(Held::kept_until).max()
    }
}

struct Seat {
    client: Client,
    /// The name of the browser that it asked for.
    browser: Option<String>,
    events: EventSink,
}

impl Seat {
    fn announce_to(&self, browser: &browsers::Browser) {
        if self.browser.as_ref().is_none_or(|name| *name == browser.info.name) {
            browser.calls.send(Order::Joined { client: self.client.clone() });
        }
    }
}

/// Answered by the bridge itself.
#[derive(Serialize, Deserialize)]
pub struct GetStatus {}
command!(GetStatus => Status, "hub.status", Bridge);

#[derive(Serialize, Deserialize)]
pub struct Status {
    pub port: u16,
    pub browsers: Vec<BrowserInfo>,
    pub clients: Vec<String>,
}

/// Asks an idle on-demand bridge to make way. Its clients find the next bridge by themselves. Replies whether it will.
#[derive(Serialize, Deserialize)]
pub struct Retire {}
command!(Retire => bool, "hub.retire", Bridge);

/// Ends the bridge of a session, and its browser. Replies whether this is such a bridge.
#[derive(Serialize, Deserialize)]
pub struct Quit {}
command!(Quit => bool, "hub.quit", Bridge);

impl Hub {
    fn new(home: Home, token: Token, port: u16, kind: Kind) -> Self {
        let now = Instant::now();
        let state = State {
            browsers: Vec::new(),
            disturbed: now,
            refused: false,
            starting: kind == Kind::Launching,
            seats: HashMap::new(),
            last_seat: 0,
            held: HashMap::new(),
            empty_until: now + FIRST_CLIENT,
            kept_until: now,
            retired: false,
        };
        Self {
            store: Store::new(&home),
            lender: OnceLock::new(),
            home,
            token,
            port,
            kind,
            state: Mutex::new(state),
            changes: watch::Sender::new(()),
        }
    }

    fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let result = change(&mut lock(&self.state));
        self.changes.send_replace(());
        result
    }

    pub fn status(&self) -> Status {
        let state = lock(&self.state);
        Status {
            port: self.port,
            browsers: state.browsers.iter().map(|browser| browser.info.clone()).collect(),
            clients: state.seats.values().map(|seat| seat.client.name.clone()).collect(),
        }
    }

    fn retire(&self) -> bool {
        self.change(|state| {
            let is_idle = state.browsers.iter().all(|browser| browser.calls.is_idle()) && state.held_until().is_none();
            state.retired |= self.kind == Kind::OnDemand && is_idle;
            state.retired
        })
    }

    fn quit(&self) -> bool {
        self.change(|state| state.retired |= self.home.is_of_session());
        self.home.is_of_session()
    }

    /// Resolves once the bridge has agreed to end.
    pub async fn retired(&self) {
        let mut changes = self.changes.subscribe();
        while !lock(&self.state).retired {
            let _ = changes.changed().await;
        }
    }

    fn with_held<T>(&self, session: &str, change: impl FnOnce(&mut Held) -> T) -> T {
        let mut state = lock(&self.state);
        let outcome = change(state.held.entry(session.into()).or_default());
        state.held.retain(|_, held| !held.is_empty());
        outcome
    }

    /// Resolves when an on-demand bridge is no longer needed.
    pub async fn unneeded(&self) {
        let mut changes = self.changes.subscribe();
        loop {
            let end = {
                let state = lock(&self.state);
                if state.retired {
                    break;
                }
                let end = state.empty_until.max(state.kept_until);
                state.seats.is_empty().then(|| state.held_until().map_or(end, |held| held.max(end)))
            };
            match end {
                Some(end) if tokio::time::timeout_at(end, changes.changed()).await.is_err() => return,
                Some(_) => {}
                None => drop(changes.changed().await),
            }
        }
        // Lets the reply to `Retire` out.
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}
