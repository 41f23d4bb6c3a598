//! Each client's session: which tab a call means, one call at a time on a tab, and its tab group.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, HashMap},
    rc::{Rc, Weak},
};

use futures::lock::Mutex;
use gate::{Call, Opens, Role, registry};
use protocol::{
    Mode, Result, SessionId, TabId,
    bridge::{ClientCall, ConnectedClient, relay},
    calls::Output,
    error,
    text::clip,
};
use runtime::{Env, Kind, Session, records::Record};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::changed;
use crate::state;

/// A client that has made no call for this long lets go of the debugger and its marks. Its tabs and refs stay.
const IDLE_MS: u64 = 120_000;

#[derive(Default)]
pub(crate) struct Clients {
    connected: RefCell<BTreeMap<SessionId, Rc<Client>>>,
    turns: RefCell<HashMap<TabId, Weak<Mutex<()>>>>,
}

pub(super) struct Client {
    /// As the client knows it. That of `session` is different, so that no client can name a conversation's.
    pub id: SessionId,
    session: Rc<Session>,
    /// `None` until it has been read back.
    place: Mutex<Option<Place>>,
    /// When a call last ended, unless the session has been released since.
    last_call: Cell<Option<u64>>,
    /// Cloned by each running call.
    busy: Rc<()>,
}

/// What a client must find again after the worker has been stopped.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Place {
    latest: Option<TabId>,
    group: Option<i64>,
    /// Its tabs that have been put in the group. One that the user takes out again stays out.
    grouped: Vec<TabId>,
}

impl Record for Place {
    const TABLE: &'static str = "client";
    const VERSION: u32 = 1;
}

fn session_id(client: &str) -> SessionId {
    format!("bridge:{client}")
}

pub(super) fn join(env: &Env, client: &relay::Client) -> Rc<Client> {
    let clients = &state::worker(env).clients;
    let mut connected = clients.connected.borrow_mut();
    let joined = connected.entry(client.session.clone()).or_insert_with(|| {
        changed(env);
        // Which tools it is offered is for its command line to say. Each still passes the gate.
        let kind = Kind::Bridge { name: clip(&client.name, 60).into() };
        let session = Session::new(session_id(&client.session), kind, Mode::Dev, None);
        let (place, last_call, busy) = Default::default();
        Rc::new(Client { id: client.session.clone(), session, place, last_call, busy })
    });
    joined.clone()
}

/// Ends a session for good. Its tabs stay open, and are the user's from now on.
pub(super) fn leave(env: &Rc<Env>, id: &str) {
    let client = state::worker(env).clients.connected.borrow_mut().remove(id);
    let (worker, id) = (env.clone(), id.to_owned());
    env.spawn(async move {
        if let Some(client) = client {
            worker.release(&client.session).await;
        }
        let forgotten = gate::forget(&worker, &session_id(&id)).await;
        if let Err(error) = forgotten.and(worker.memory().delete::<Place>(&id).await) {
            worker.ports.host.warn(&format!("A client's session could not be removed. {error}"));
        }
        changed(&worker);
    });
}

/// The bridge has gone. Clients may come back through the next one, and find their tabs.
pub(super) fn disconnect_all(env: &Rc<Env>) {
    state::worker(env).clients.connected.take().values().for_each(|client| client.release(env));
}

pub(super) fn release_idle(env: &Rc<Env>) {
    for client in state::worker(env).clients.connected.borrow().values() {
        if Rc::strong_count(&client.busy) == 1 && client.last_call.get().is_some_and(|time| time + IDLE_MS < env.now())
        {
            client.release(env);
        }
    }
}

/// The client on whose behalf a session asks.
pub(super) fn asking(env: &Env, session: &str) -> Option<Rc<Client>> {
    let clients = &state::worker(env).clients;
    clients.connected.borrow().values().find(|client| client.owns(session)).cloned()
}

pub(super) async fn list(env: &Rc<Env>) -> Result<Vec<ConnectedClient>> {
    let clients: Vec<_> = state::worker(env).clients.connected.borrow().values().cloned().collect();
    let mut list = Vec::new();
    for client in clients {
        let tabs = gate::tabs_of(env, &client.session.id).await?;
        list.push(ConnectedClient { session: client.session.id.clone(), name: client.name().into(), tabs });
    }
    Ok(list)
}

impl Client {
    pub fn name(&self) -> &str {
        self.session.name().unwrap_or_default()
    }

    /// Whether the session is its own, or that of its `tabwright run`.
    pub fn owns(&self, session: &str) -> bool {
        self.id == session || self.session.id == session
    }

    fn release(&self, env: &Rc<Env>) {
        self.last_call.set(None);
        let (worker, session) = (env.clone(), self.session.clone());
        env.spawn(async move { worker.release(&session).await });
    }

    pub async fn call(&self, env: &Rc<Env>, ClientCall { tool, mut args }: ClientCall) -> Result<Output> {
        let _busy = self.busy.clone();
        self.last_call.set(Some(env.now()));
        self.recall(env).await?;
        let on_a_tab = registry::of(env).find(&tool).is_some_and(gate::clients::works_on_a_tab);
        let named = if on_a_tab { take_tab(&mut args)? } else { None };
        let mut call = Call::new(tool, args);
        let outline = call.outline(env);
        call.tab = match named {
            None if on_a_tab => self.implied_tab(env, outline.opens_tab).await?,
            named => named,
        };

        // A wait must not hold up the call that would end it.
        let turn = call.tab.filter(|_| outline.role != Role::Waits).map(|tab| turn_on(env, tab)).unwrap_or_default();
        let turn = turn.lock().await;

        let result = gate::dispatch(env, &self.session, call).await;
        drop(turn);

        // Refs belong to a tab, so a later call with no `tab` must mean the one that they came from.
        if named.is_some() && result.is_ok() && outline.role != Role::ClosesTab {
            self.session.tab.set(named);
        }
        self.last_call.set(Some(env.now()));
        // The call has been made, so nothing that follows may turn it into a failure.
        if let Err(error) = self.remember(env).await {
            env.ports.host.warn(&format!("A client's tabs could not be noted. {error}"));
        }
        result
    }

    /// The tab that a call means when it names none. `None` makes the tool open one.
    async fn implied_tab(&self, env: &Rc<Env>, opens: Opens) -> Result<Option<TabId>> {
        let latest = self.session.tab.get();
        let opens_one = match opens {
            Opens::Never => false,
            Opens::UnlessOwn => true,
            Opens::UnlessAny => latest.is_none() && !self.may_write_active(env).await?,
        };
        if opens_one {
            if let Some(tab) = latest
                && !self.may_write(env, tab).await?
            {
                self.session.tab.set(None);
            }
            return Ok(self.session.tab.get());
        }
        if latest.is_some() { Ok(latest) } else { Ok(env.ports.tabs.active().await?.map(|tab| tab.id)) }
    }

    async fn may_write_active(&self, env: &Rc<Env>) -> Result<bool> {
        let Some(active) = env.ports.tabs.active().await? else { return Ok(false) };
        self.may_write(env, active.id).await
    }

    async fn may_write(&self, env: &Rc<Env>, tab: TabId) -> Result<bool> {
        let allowed =
            gate::tabs_of(env, &self.session.id).await?.contains(&tab) || gate::shared_tabs(env).await?.contains(&tab);
        Ok(allowed && env.ports.tabs.get(tab).await.is_ok())
    }

    async fn recall(&self, env: &Env) -> Result<()> {
        let mut place = self.place.lock().await;
        if place.is_none() {
            self.session.tab.set(place.insert(env.memory().get(&self.id).await?.unwrap_or_default()).latest);
        }
        Ok(())
    }

    /// Groups the tabs that the call has opened, and stores what has changed.
    async fn remember(&self, env: &Rc<Env>) -> Result<()> {
        let mut stored = self.place.lock().await;
        let before = stored.clone().unwrap_or_default();
        let tabs = gate::tabs_of(env, &self.session.id).await?;
        let new: Vec<_> = tabs.iter().copied().filter(|tab| !before.grouped.contains(tab)).collect();
        let mut group = before.group;
        if let (false, Ok(groups)) = (new.is_empty(), env.ports.tab_groups.get()) {
            // A pop-up window cannot hold a group, and its tab works as well without.
            group = groups.gather(&new, group, self.name()).await.ok().or(group);
        }
        let place = Place { latest: self.session.tab.get(), group, grouped: tabs };
        if place != before {
            env.memory().put(&self.id, stored.insert(place)).await?;
        }
        Ok(())
    }
}

pub(super) fn take_tab(args: &mut Value) -> Result<Option<TabId>> {
    let Some(tab) = args.as_object_mut().and_then(|args| args.remove("tab")).filter(|tab| !tab.is_null()) else {
        return Ok(None);
    };
    let number = tab.as_i64().or_else(|| tab.as_str()?.trim().parse().ok());
    number
        .map(Some)
        .ok_or_else(|| error!(InvalidArgument, "`tab` must be a tab's number. browser_get_tabs lists them."))
}

/// Calls that a client sends together would otherwise mix their input and their effects.
fn turn_on(env: &Env, tab: TabId) -> Rc<Mutex<()>> {
    let clients = &state::worker(env).clients;
    let mut turns = clients.turns.borrow_mut();
    turns.retain(|_, turn| turn.strong_count() > 0);
    let turn = turns.get(&tab).and_then(Weak::upgrade).unwrap_or_default();
    turns.insert(tab, Rc::downgrade(&turn));
    turn
}
