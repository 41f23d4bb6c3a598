//! Making, finding and deleting conversations.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use protocol::{
    Event, Mode, Result, SessionId, bail,
    chat::{Body, Entry, Notice, Summary, draft_key},
    error,
};
use runtime::{
    Env, Kind, Session,
    ports::{Tab, Write},
    records::{Record, Records, decode},
};

use super::{
    Chat, Origin, pictures,
    records::{Head, Input, Logged, Pictures, Seat, StoredEntry, Unfinished, Words},
    words::{self, Index},
};
use crate::{run::Driver, state, tasks::AskModel, traces};

/// Those in memory. There is never more than one [`Chat`] for a conversation.
#[derive(Default)]
pub(crate) struct Loaded {
    chats: RefCell<HashMap<SessionId, Rc<Chat>>>,
    /// Held while a tab's conversation is chosen, so that two panels get the same one.
    pub(super) seating: futures::lock::Mutex<()>,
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
            pictures_apart: true,
            ..Head::default()
        };
        keep(Self::assemble(env, id, head, Seat { tab: Some(tab.id), ..Seat::default() }))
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
            visited: seat.visited.into(),
            stored_seat: RefCell::default(),
            index: RefCell::default(),
            unwritten: RefCell::default(),
            writing: futures::lock::Mutex::default(),
            deleted: Cell::default(),
        }
    }

    /// The conversation, if it is in memory. One with a run always is.
    pub fn loaded(env: &Env, id: &str) -> Option<Rc<Self>> {
        state::worker(env).conversations.chats.borrow().get(id).cloned()
    }

    pub async fn find(env: &Rc<Env>, id: &str) -> Result<Option<Rc<Self>>> {
        if let Some(chat) = Self::loaded(env, id) {
            return Ok(Some(chat));
        }
        let head = match env.disk().get::<Head>(id).await? {
            None => env.memory().get(id).await?,
            stored => stored,
        };
        let Some(mut head) = head else { return Ok(None) };
        let is_old = !std::mem::replace(&mut head.pictures_apart, true);
        if is_old {
            pictures::move_apart(env, id).await?;
        }
        let seat = env.memory().get::<Seat>(id).await?;
        let chat = Self::assemble(env, id.into(), head, seat.clone().unwrap_or_default());
        chat.stored_seat.replace(seat.clone());
        chat.entries.replace(entries(chat.records(), id).await?);
        chat.history.replace(rows(chat.records(), id).await?);
        let words = chat.records().get(id).await.unwrap_or_default();
        chat.index.replace(Index::of(words, &chat.entries()));
        if let Some(raced) = Self::loaded(env, id) {
            return Ok(Some(raced));
        }
        let chat = keep(chat);
        chat.recover(seat.is_some());
        if is_old {
            // If this is not stored, the next worker looks for pictures again.
            chat.flush().await.ok();
        }
        Ok(Some(chat))
    }

    pub async fn get(env: &Rc<Env>, id: &str) -> Result<Rc<Self>> {
        Self::find(env, id)
            .await?
            .ok_or_else(|| error!(NotFound, "That conversation no longer exists. Start a new one."))
    }

    /// Works on a conversation that is damaged too, as it reads nothing of it.
    pub async fn delete(env: &Rc<Env>, id: &str) -> Result<()> {
        let chat = state::worker(env).conversations.chats.borrow_mut().remove(id);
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
            Write::delete_all::<Pictures>(&prefix),
            Write::delete::<Words>(id),
            Write::Delete { key: draft_key(id) },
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

    /// The conversations whose runs have not ended. Loading one is what carries its run on.
    pub(crate) async fn unfinished(env: &Rc<Env>) -> Result<Vec<Rc<Self>>> {
        let table = format!("{}/", Unfinished::TABLE);
        let keys = [env.ports.disk.keys(&table).await?, env.ports.memory.keys(&table).await?].concat();
        Ok(readable(env, keys.iter().map(|key| key[table.len()..].into())).await)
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

/// A damaged entry shows as the reason, and leaves the others readable.
async fn entries(records: Records<'_>, id: &str) -> Result<Vec<Entry>> {
    let prefix = format!("{id}/");
    let entry = |(key, stored): (String, Result<StoredEntry>)| match stored {
        Ok(StoredEntry(entry)) => Some(entry),
        Err(error) => {
            Some(Entry { seq: key[prefix.len()..].parse().ok()?, time: 0, body: Body::Notice(Notice::Error { error }) })
        }
    };
    Ok(records.list_each(&prefix).await?.into_iter().filter_map(entry).collect())
}

pub(super) fn in_memory(env: &Env) -> Vec<Rc<Chat>> {
    state::worker(env).conversations.chats.borrow().values().cloned().collect()
}

/// One damaged conversation must not keep a tab, or the other runs, from working.
pub(super) async fn readable(env: &Rc<Env>, ids: impl Iterator<Item = SessionId>) -> Vec<Rc<Chat>> {
    let mut chats = Vec::new();
    for id in ids {
        match Chat::find(env, &id).await {
            Ok(chat) => chats.extend(chat),
            Err(fault) => env.ports.host.warn(&fault.message),
        }
    }
    chats
}

pub(super) async fn list(env: &Env, query: &str, limit: Option<usize>) -> Result<Vec<Summary>> {
    if query.len() > 1000 {
        bail!(LimitExceeded, "The search is longer than 1,000 characters. Use fewer words.");
    }
    let query = query.to_lowercase();
    let mut found = Vec::new();
    let table = format!("{}/", Head::TABLE);
    let heads = env.ports.disk.scan(&table).await?;
    let index = match query.trim() {
        "" => HashMap::new(),
        _ => words::of_all(env, heads.iter().map(|(key, _)| &key[table.len()..])).await?,
    };
    for (key, text) in heads {
        let id = key[table.len()..].to_owned();
        // One that cannot be read is listed under the reason, so that it can be deleted.
        let head = decode(&text).unwrap_or_else(|fault| Head { title: fault.message, ..Head::default() });
        if matches!(head.origin, Origin::Schedule { kept_with_job: true, .. }) {
            continue;
        }
        if holds(index.get(&id), &head, &query) {
            let status = Chat::loaded(env, &id).map_or(head.status, |chat| chat.status());
            found.push(Summary { id, title: head.title, url: head.url, updated: head.updated, status });
        }
    }
    found.sort_by_key(|summary| std::cmp::Reverse(summary.updated));
    found.truncate(limit.unwrap_or(usize::MAX));
    Ok(found)
}

fn holds(words: Option<&String>, head: &Head, query: &str) -> bool {
    let url = head.url.to_lowercase();
    query.split_whitespace().all(|word| url.contains(word) || words.is_some_and(|words| words.contains(word)))
}
