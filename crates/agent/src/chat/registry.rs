//! Making, finding and deleting conversations, and which tab each belongs to.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use protocol::{
    Event, Mode, Result, SessionId, TabId, bail,
    chat::{Body, RunStatus, Summary},
    error,
};
use runtime::{
    Env, Kind, Session,
    ports::{Tab, Write},
    records::{Record, Records, decode},
};

use super::{
    Chat, Origin,
    records::{Head, Input, Logged, Seat, StoredEntry, Unfinished},
};
use crate::{run::Driver, state, tasks::AskModel, traces};

/// Those in memory. There is never more than one [`Chat`] for a conversation.
#[derive(Default)]
pub(crate) struct Loaded {
    chats: RefCell<HashMap<SessionId, Rc<Chat>>>,
    /// Held while a tab's conversation is chosen, so that two panels get the same one.
    seating: futures::lock::Mutex<()>,
}

impl Chat {
    /// A new conversation that works on `tab`, but is not yet the one that the tab's panel shows.
    pub fn create(env: &Rc<Env>, id: SessionId, origin: Origin, mode: Mode, tab: &Tab) -> Rc<Self> {
        let head = Head {
            url: tab.url.clone(),
            mode,
            origin,
            private: tab.incognito,
            nonce: env.random_id()[..10].into(),
            ..Head::default()
        };
        keep(Self::assemble(env, id, head, Seat { home: None, tab: Some(tab.id) }))
    }

    fn assemble(env: &Rc<Env>, id: SessionId, mut head: Head, seat: Seat) -> Self {
        let kind = match &head.origin {
            Origin::Person => Kind::Chat,
            Origin::Bridge { name, .. } => Kind::Bridge { name: name.clone() },
            Origin::Schedule { name, .. } => Kind::Unattended { name: name.clone() },
        };
        let session = Session::new(id, kind, head.mode, seat.tab);
        session.notes.replace(std::mem::take(&mut head.notes));
        page::set_chooser(&session, Rc::new(AskModel(env.clone(), Rc::downgrade(&session))));
        Self {
            env: env.clone(),
            session,
            head: head.into(),
            entries: RefCell::default(),
            history: RefCell::default(),
            gauge: Cell::default(),
            driver: Driver::default(),
            home: seat.home.into(),
            stored_seat: Cell::default(),
            unwritten: RefCell::default(),
            writing: futures::lock::Mutex::default(),
            deleted: Cell::default(),
        }
    }

    /// The conversation, if it is in memory. One with a run always is.
    pub fn loaded(env: &Env, id: &str) -> Option<Rc<Self>> {
        state::worker(&env).conversations.chats.borrow().get(id).cloned()
    }

    pub async fn find(env: &Rc<Env>, id: &str) -> Result<Option<Rc<Self>>> {
        if let Some(chat) = Self::loaded(env, id) {
            return Ok(Some(chat));
        }
        let head = match env.disk().get::<Head>(id).await? {
            None => env.memory().get(id).await?,
            stored => stored,
        };
        let Some(head) = head else { return Ok(None) };
        let seat = env.memory().get::<Seat>(id).await?;
        let chat = Self::assemble(env, id.into(), head, seat.unwrap_or_default());
        chat.entries.replace(rows::<StoredEntry>(chat.records(), id).await?.into_iter().map(|entry| entry.0).collect());
        chat.history.replace(rows(chat.records(), id).await?);
        if let Some(raced) = Self::loaded(env, id) {
            return Ok(Some(raced));
        }
        let chat = keep(chat);
        chat.recover(seat.is_some());
        Ok(Some(chat))
    }

    pub async fn get(env: &Rc<Env>, id: &str) -> Result<Rc<Self>> {
        Self::find(env, id)
            .await?
            .ok_or_else(|| error!(NotFound, "That conversation no longer exists. Start a new one."))
    }

    /// The conversation that the panel shows for a tab. `fresh` starts a new one, and stops the old one's run.
    pub async fn of_tab(env: &Rc<Env>, tab: TabId, fresh: bool) -> Result<Rc<Self>> {
        let loaded = &state::worker(&env).conversations;
        let _turn = loaded.seating.lock().await;
        let tab = env.ports.tabs.get(tab).await?;
        let current = match seated(env, |seat| seat.home == Some(tab.id)).await?.pop() {
            Some(chat) => Some(chat),
            None => awaiting(env, &tab).await?,
        };
        let chat = match current {
            Some(chat) if !fresh || chat.entries().is_empty() => chat,
            old => {
                old.iter().for_each(|old| old.stop());
                let mode = old.map(|old| old.session.mode.get()).unwrap_or_default();
                Self::create(env, env.random_id(), Origin::Person, mode, &tab)
            }
        };
        chat.seat(tab.id).await?;
        Ok(chat)
    }

    /// Makes it the conversation that the panel shows for `tab`.
    pub async fn seat(&self, tab: TabId) -> Result<()> {
        if self.home() == Some(tab) {
            return Ok(());
        }
        for other in seated(&self.env, |seat| seat.home == Some(tab)).await? {
            other.unseat().await?;
        }
        self.home.set(Some(tab));
        if !self.is_busy() || self.session.tab.get().is_none() {
            self.session.tab.set(Some(tab));
        }
        self.flush().await
    }

    /// Takes it from its tab. If it is empty or private, that is its end.
    pub(crate) async fn unseat(self: &Rc<Self>) -> Result<()> {
        self.home.set(None);
        if self.is_private() || self.entries().is_empty() {
            Self::delete(&self.env, self.id()).await
        } else {
            self.flush().await
        }
    }

    /// Works on a conversation that is damaged too, as it reads nothing of it.
    pub async fn delete(env: &Rc<Env>, id: &str) -> Result<()> {
        let chat = state::worker(&env).conversations.chats.borrow_mut().remove(id);
        if let Some(chat) = chat {
            chat.stop();
            chat.deleted.set(true);
            drop(chat.writing.lock().await);
        }
        let prefix = format!("{id}/");
        let writes = vec![
            Write::delete::<Head>(id),
            Write::delete::<Seat>(id),
            Write::delete::<Unfinished>(id),
            Write::delete_all::<StoredEntry>(&prefix),
            Write::delete_all::<Logged>(&prefix),
            Write::delete_all::<Input>(&prefix),
            Write::delete_all::<protocol::files::FileData>(&prefix),
        ];
        env.memory().write(writes.clone()).await?;
        env.disk().write(writes).await?;
        traces::delete_where(env, |run| run.conversation == id).await?;
        gate::forget(env, id).await?;
        gate::captures::unpin(env, id).await?;
        env.events.send(Event::changed("chat"));
        Ok(())
    }

    /// The conversations that work on `tab`, or belong to it.
    pub(crate) async fn on_tab(env: &Rc<Env>, tab: TabId) -> Result<Vec<Rc<Self>>> {
        seated(env, |seat| seat.home == Some(tab) || seat.tab == Some(tab)).await
    }

    /// The conversations whose runs have not ended. Loading one is what carries its run on.
    pub(crate) async fn unfinished(env: &Rc<Env>) -> Result<Vec<Rc<Self>>> {
        let mut rows = env.disk().list::<Unfinished>("").await?;
        rows.extend(env.memory().list("").await?);
        Ok(readable(env, rows.into_iter().map(|(id, _)| id)).await)
    }
}

/// Also lets go of conversations that nothing uses, since Firefox's background never restarts.
fn keep(chat: Chat) -> Rc<Chat> {
    let chat = Rc::new(chat);
    let loaded = &state::worker(&chat.env).conversations;
    let mut chats = loaded.chats.borrow_mut();
    chats.retain(|_, chat| {
        Rc::strong_count(chat) > 1 || chat.home().is_some() || chat.is_busy() || !chat.unwritten.borrow().is_empty()
    });
    chats.insert(chat.id().into(), chat.clone());
    drop(chats);
    chat
}

async fn rows<R: Record>(records: Records<'_>, id: &str) -> Result<Vec<R>> {
    Ok(records.list(&format!("{id}/")).await?.into_iter().map(|(_, row)| row).collect())
}

async fn seated(env: &Rc<Env>, wanted: impl Fn(&Seat) -> bool) -> Result<Vec<Rc<Chat>>> {
    let seats = env.memory().list::<Seat>("").await?;
    Ok(readable(env, seats.into_iter().filter(|(_, seat)| wanted(seat)).map(|(id, _)| id)).await)
}

/// One damaged conversation must not keep a tab, or the other runs, from working.
async fn readable(env: &Rc<Env>, ids: impl Iterator<Item = SessionId>) -> Vec<Rc<Chat>> {
    let mut chats = Vec::new();
    for id in ids {
        match Chat::find(env, &id).await {
            Ok(chat) => chats.extend(chat),
            Err(fault) => env.ports.host.warn(&fault.message),
        }
    }
    chats
}

/// A run that the browser's closing cut short, on the page that this tab shows.
async fn awaiting(env: &Rc<Env>, tab: &Tab) -> Result<Option<Rc<Chat>>> {
    let waits_here = |chat: &Rc<Chat>| {
        chat.status() == RunStatus::Interrupted && chat.home().is_none() && chat.head.borrow().url == tab.url
    };
    Ok(Chat::unfinished(env).await?.into_iter().find(waits_here).filter(|_| !tab.incognito))
}

pub(super) async fn list(env: &Env, query: &str) -> Result<Vec<Summary>> {
    if query.len() > 1000 {
        bail!(LimitExceeded, "The search is longer than 1,000 characters. Use fewer words.");
    }
    let query = query.to_lowercase();
    let mut found = Vec::new();
    for (key, text) in env.ports.disk.scan(&format!("{}/", Head::TABLE)).await? {
        let id = key[Head::TABLE.len() + 1..].to_owned();
        // One that cannot be read is listed under the reason, so that it can be deleted.
        let head = decode(&text).unwrap_or_else(|fault| Head { title: fault.message, ..Head::default() });
        if matches!(head.origin, Origin::Schedule { kept_with_job: true, .. }) {
            continue;
        }
        if query.trim().is_empty() || holds(env, &id, &head, &query).await {
            let status = Chat::loaded(env, &id).map_or(head.status, |chat| chat.status());
            found.push(Summary { id, title: head.title, url: head.url, updated: head.updated, status });
        }
    }
    found.sort_by_key(|summary| std::cmp::Reverse(summary.updated));
    Ok(found)
}

async fn holds(env: &Env, id: &str, head: &Head, query: &str) -> bool {
    let entries = rows::<StoredEntry>(env.disk(), id).await.unwrap_or_default();
    let said = entries.iter().filter_map(|entry| match &entry.0.body {
        Body::User { text, .. } | Body::Assistant { text, .. } => Some(text),
        _ => None,
    });
    let texts: Vec<_> = said.chain([&head.url]).map(|text| text.to_lowercase()).collect();
    query.split_whitespace().all(|word| texts.iter().any(|text| text.contains(word)))
}
