//! Conversations. Each change is made in memory and announced at once, and [`Chat::flush`] stores all changes so far
//! in one write. So what is stored is always a state that the conversation was really in.

mod commands;
mod messages;
mod pictures;
pub(crate) mod records;
mod registry;
mod seats;
mod words;

use std::{
    cell::{Cell, Ref, RefCell, RefMut},
    rc::Rc,
};

pub(crate) use commands::install;
use futures::lock::Mutex;
use llm::Message;
use protocol::{
    Event, Mode, Result, TabId,
    chat::{Body, Conversation, Entry, Notice, RunStatus},
};
pub use records::Origin;
use records::{Head, Logged, Run, Seat, StoredEntry, Unfinished, key};
pub(crate) use registry::Loaded;
use runtime::{Env, Session, ports::Write, records::Records};

use crate::{context::Gauge, run::Driver};

pub struct Chat {
    pub env: Rc<Env>,
    /// Its id is the conversation's.
    pub session: Rc<Session>,
    pub(crate) head: RefCell<Head>,
    entries: RefCell<Vec<Entry>>,
    history: RefCell<Vec<Logged>>,
    pub(crate) gauge: Cell<Gauge>,
    pub(crate) driver: Driver,
    home: Cell<Option<TabId>>,
    visited: RefCell<Vec<TabId>>,
    stored_seat: RefCell<Option<Seat>>,
    index: RefCell<words::Index>,
    unwritten: RefCell<Vec<Write>>,
    writing: Mutex<()>,
    deleted: Cell<bool>,
}

impl Chat {
    pub fn id(&self) -> &str {
        &self.session.id
    }

    /// The tab in which its next run starts.
    pub fn home(&self) -> Option<TabId> {
        self.home.get()
    }

    pub fn entries(&self) -> Ref<'_, Vec<Entry>> {
        self.entries.borrow()
    }

    pub fn status(&self) -> RunStatus {
        self.head.borrow().status.clone()
    }

    /// Whether it has a run that has not ended, even a paused one.
    pub fn is_busy(&self) -> bool {
        self.head.borrow().run.is_some()
    }

    /// With the `last` entries of those `before` a `seq`.
    pub fn snapshot(&self, before: Option<u32>, last: Option<usize>) -> Conversation {
        let (head, entries) = (self.head.borrow(), self.entries());
        let end = entries.partition_point(|entry| before.is_none_or(|before| entry.seq < before));
        let earlier = end.saturating_sub(last.unwrap_or(end));
        Conversation {
            id: self.id().into(),
            title: head.title.clone(),
            tab: self.home(),
            mode: self.session.mode.get(),
            status: head.status.clone(),
            entries: entries[earlier..end].to_vec(),
            earlier,
        }
    }

    /// Lets a search of the history find it by `text`.
    pub(crate) fn index(&self, text: &str) {
        self.index.borrow_mut().add(text);
    }

    /// Takes effect at the next call, even in mid-run.
    pub async fn set_mode(&self, mode: Mode) -> Result<()> {
        self.session.mode.set(mode);
        self.reload();
        self.flush().await
    }

    /// Adds an entry for the user to see, and returns its `seq`. The model is not sent it.
    pub fn post(&self, body: Body) -> u32 {
        let (seq, time) = (self.head.borrow().next_seq, self.env.now());
        self.head.borrow_mut().next_seq += 1;
        self.head.borrow_mut().updated = time;
        self.entries.borrow_mut().push(Entry { seq, time, body });
        self.amend(seq, |_| {});
        seq
    }

    /// Posts Markdown as a notice.
    pub fn inform(&self, text: impl Into<String>) {
        self.post(Body::Notice(Notice::Info { text: text.into() }));
    }

    pub fn amend(&self, seq: u32, change: impl FnOnce(&mut Body)) {
        let mut entries = self.entries.borrow_mut();
        let Some(entry) = entries.iter_mut().rfind(|entry| entry.seq == seq) else { return };
        change(&mut entry.body);
        self.unwritten.borrow_mut().extend(pictures::take(self.id(), entry));
        self.index.borrow_mut().add_entry(entry);
        self.write(Write::put(&key(self.id(), seq), &StoredEntry(entry.clone())));
        self.env.events.send(Event::Entry { conversation: self.id().into(), entry: entry.clone() });
    }

    /// Adds to an assistant entry. It is stored when it is next amended.
    pub(crate) fn stream(&self, seq: u32, llm::Delta { text, thinking }: llm::Delta) {
        let mut entries = self.entries.borrow_mut();
        if let Some(Body::Assistant { text: said, thinking: thought }) =
            entries.iter_mut().rfind(|e| e.seq == seq).map(|e| &mut e.body)
        {
            (if thinking { thought } else { said }).push_str(&text);
            self.env.events.send(Event::Delta { conversation: self.id().into(), seq, text, thinking });
        }
    }

    pub(crate) fn set_status(&self, status: RunStatus) {
        if std::mem::replace(&mut self.head.borrow_mut().status, status.clone()) != status {
            self.env.events.send(Event::Run { conversation: self.id().into(), status });
        }
    }

    /// Has the panel read the conversation again.
    pub fn reload(&self) {
        self.env.events.send(Event::Reload { conversation: self.id().into() });
    }

    /// Reads or changes the run's journal. Without a run, nothing happens.
    pub(crate) fn run<T: Default>(&self, change: impl FnOnce(&mut Run) -> T) -> T {
        RefMut::filter_map(self.head.borrow_mut(), |head| head.run.as_mut())
            .map(|mut run| change(&mut run))
            .unwrap_or_default()
    }

    pub(crate) fn history(&self) -> Ref<'_, Vec<Logged>> {
        self.history.borrow()
    }

    /// Adds a message to the model's context.
    pub(crate) fn log(&self, seq: u32, message: Message) {
        let logged = Logged { seq, message };
        self.write(Write::put(&key(self.id(), self.history().len()), &logged));
        self.history.borrow_mut().push(logged);
    }

    /// Adds text for the model that stands for no entry.
    pub fn tell_model(&self, text: impl Into<String>) {
        let seq = self.head.borrow().next_seq.saturating_sub(1);
        self.log(seq, Message::user(text));
    }

    /// Starts a new prefix, in which reasoning that was signed over the old one is void.
    pub(crate) fn rewrite_history(&self, history: Vec<Logged>) {
        page::forget_shown(&self.session);
        self.history.take();
        self.write(Write::delete_all::<Logged>(&format!("{}/", self.id())));
        for Logged { seq, mut message } in history {
            if let Message::Assistant(turn) = &mut message {
                turn.unbind();
            }
            self.log(seq, message);
        }
    }

    /// Adds to the next [`Chat::flush`].
    pub(crate) fn write(&self, write: Write) {
        self.unwritten.borrow_mut().push(write);
    }

    pub fn is_private(&self) -> bool {
        self.head.borrow().private
    }

    /// Each tab that a panel is opened on gets a conversation, so an empty one is not kept past the browser either.
    pub(crate) fn records(&self) -> Records<'_> {
        if self.is_private() || self.head.borrow().next_seq == 0 { self.env.memory() } else { self.env.disk() }
    }

    /// Stores every change so far. If it fails or is dropped, the next call makes the same writes again.
    pub async fn flush(&self) -> Result<()> {
        let _turn = self.writing.lock().await;
        if self.deleted.get() {
            return Ok(());
        }
        self.store_seat().await?;
        if !self.entries().is_empty() {
            self.unwritten.borrow_mut().extend(self.index.borrow_mut().take_write(self.id()));
        }
        let mut writes = self.unwritten.borrow().clone();
        let count = writes.len();
        let head = Head {
            mode: self.session.mode.get(),
            notes: self.session.notes.borrow().clone(),
            ..self.head.borrow().clone()
        };
        writes.push(Write::put(self.id(), &head));
        writes.push(if head.run.is_some() {
            Write::put(self.id(), &Unfinished)
        } else {
            Write::delete::<Unfinished>(self.id())
        });
        self.records().write(writes).await?;
        self.unwritten.borrow_mut().drain(..count);
        Ok(())
    }
}
