//! The conversation on show, kept in step with the background's events.

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    Error, Event, Mode, SessionId, TabId,
    chat::{Body, Control, ControlRun, Conversation, Entry, GetConversation, OpenConversation, RunStatus, SetMode},
    files::Progress,
    wire::Request,
};

use super::draft::Draft;
use crate::{
    app::{self, app, set_if_changed},
    browser::{self, Tab},
    client,
};

/// Streamed text is drawn at most this often, in milliseconds.
const FRAME: u32 = 30;

/// How long a source may take to come to the front, in milliseconds.
const BRING_WITHIN: u64 = 10_000;

/// How many entries are fetched at a time.
pub const PAGE: usize = 100;

/// Each entry is a signal of its own, so that streaming into one costs the same however many there are.
#[derive(Clone)]
pub struct Line {
    pub seq: u32,
    pub entry: ArcRwSignal<Entry>,
}

/// A conversation that the panel has shown.
#[derive(Clone, PartialEq)]
pub struct Shown {
    pub id: SessionId,
    pub title: String,
}

#[derive(Clone, Copy)]
pub struct Chat {
    pub id: RwSignal<Option<SessionId>>,
    pub mode: RwSignal<Mode>,
    pub status: RwSignal<RunStatus>,
    pub lines: RwSignal<Vec<Line>>,
    /// How many entries at the start have not been fetched.
    pub hidden: RwSignal<usize>,
    /// The one whose tab was closed last.
    pub orphan: RwSignal<Option<Shown>>,
    /// Why the conversation could not be opened.
    pub failure: RwSignal<Option<Error>>,
    /// Steps show their detail without being opened.
    pub verbose: RwSignal<bool>,
    /// The transcript stays at its end as it grows.
    pub following: RwSignal<bool>,
    /// Those that have not ended, of any conversation.
    pub downloads: RwSignal<Vec<Progress>>,
    pub draft: Draft,
    inbox: StoredValue<Inbox>,
}

#[derive(Default)]
struct Inbox {
    /// Counts fetches, so that only the latest is shown.
    turn: u32,
    /// The tab before this one, and what it showed. A browser may tell of the next tab before that of a closed one.
    previous: Option<(TabId, Shown)>,
    /// Until this time, a tab that has no conversation takes the one that was on show.
    bring_until: u64,
    /// Events that came while a fetch was under way, and may be newer than its reply.
    held: Option<Vec<Event>>,
    /// Entries with streamed text that is not drawn yet.
    grown: Vec<ArcRwSignal<Entry>>,
}

impl Chat {
    pub fn new() -> Self {
        Self {
            id: RwSignal::default(),
            mode: RwSignal::default(),
            status: RwSignal::default(),
            lines: RwSignal::default(),
            hidden: RwSignal::default(),
            orphan: RwSignal::default(),
            failure: RwSignal::default(),
            verbose: RwSignal::default(),
            following: RwSignal::new(true),
            downloads: RwSignal::default(),
            draft: Draft::new(),
            inbox: StoredValue::default(),
        }
    }

    /// Shows the tab's conversation, or a `fresh` one.
    pub fn open(self, fresh: bool) {
        if let Some(tab) = app().tab.get_untracked() {
            if fresh {
                self.clear();
            }
            let last = Some(PAGE.max(self.lines.read_untracked().len()));
            self.fetch(Request::new(0, &OpenConversation { tab: tab.id, fresh, last }));
        }
    }

    /// Shows a stored conversation, and makes it the tab's.
    pub fn adopt(self, conversation: SessionId) {
        let tab = app().tab.get_untracked().map(|tab| tab.id);
        self.orphan.set(None);
        if self.id.get_untracked().as_ref() != Some(&conversation) {
            self.clear();
        }
        self.fetch(Request::new(0, &GetConversation { conversation, tab, before: None, last: Some(PAGE) }));
        app::go("");
    }

    /// The panel is beside another tab now.
    pub fn move_from(self, tab: Option<Tab>) {
        self.inbox.write_value().previous = tab.filter(|tab| !tab.incognito).map(|tab| tab.id).zip(self.shown());
        self.clear();
        self.open(false);
    }

    /// Keeps the conversation on show in the tab that is about to come to the front, unless that has its own.
    pub fn bring_along(self) {
        self.inbox.write_value().bring_until = crate::format::now() + BRING_WITHIN;
    }

    pub fn tab_closed(self, closed: TabId) {
        let own = app().tab.get_untracked().filter(|tab| !tab.incognito).map(|tab| tab.id).zip(self.shown());
        let previous = self.inbox.read_value().previous.clone();
        if let Some((_, shown)) = own.into_iter().chain(previous).find(|(tab, _)| *tab == closed) {
            self.orphan.set(Some(shown));
        }
    }

    /// Whether it has opened, and holds nothing.
    pub fn is_blank(self) -> bool {
        self.id.read_untracked().is_some() && self.lines.read_untracked().is_empty()
    }

    /// None if nothing has been said in it.
    fn shown(self) -> Option<Shown> {
        let said = self.lines.read_untracked().iter().rev().find_map(|line| match &line.entry.read_untracked().body {
            Body::User { text, context } => Some(format!("{text} {}", context.join(", "))),
            _ => None,
        });
        let title = said.or_else(|| (self.hidden.get_untracked() > 0).then(String::new))?;
        Some(Shown { id: self.id.get_untracked()?, title: protocol::text::clip(title.trim(), 80).into() })
    }

    /// Shows no conversation, so that nothing typed from now on can reach the last one.
    fn clear(self) {
        self.draft.leave(self.id.get_untracked());
        self.id.set(None);
        self.lines.set(Vec::new());
        self.hidden.set(0);
        self.failure.set(None);
        self.status.set(RunStatus::Idle);
    }

    pub fn show_earlier(self) {
        let first = move || self.lines.read_untracked().first().map(|line| line.seq);
        let (Some(conversation), before) = (self.id.get_untracked(), first()) else { return };
        let command = GetConversation { conversation, tab: None, before, last: Some(PAGE) };
        self.following.set(false);
        spawn_local(async move {
            app::report(client::call(command).await.map(|page| {
                if self.id.get_untracked() == Some(page.id) && first() == before {
                    let earlier: Vec<_> = page.entries.into_iter().map(|entry| self.line_for(entry)).collect();
                    self.lines.update(|lines| drop(lines.splice(..0, earlier)));
                    self.hidden.set(page.earlier);
                }
            }));
        });
    }

    pub fn reload(self) {
        self.open(false);
    }

    pub fn is_busy(self) -> bool {
        self.status.with(|status| !matches!(status, RunStatus::Idle | RunStatus::Interrupted))
    }

    pub fn control(self, control: Control) {
        if let Some(conversation) = self.id.get_untracked() {
            app::run(ControlRun { conversation, control });
        }
    }

    pub fn set_mode(self, mode: Mode) {
        let Some(conversation) = self.id.get_untracked() else { return };
        app::run_then(SetMode { conversation: conversation.clone(), mode }, move |()| {
            if self.id.get_untracked() == Some(conversation) {
                self.mode.set(mode);
            }
        });
    }

    fn fetch(self, request: Request) {
        let turn = {
            let mut inbox = self.inbox.write_value();
            inbox.held.get_or_insert_default();
            inbox.turn += 1;
            inbox.turn
        };
        spawn_local(async move {
            let reply = client::send(request).await.and_then(client::decode);
            if self.inbox.read_value().turn != turn {
                return;
            }
            let held = self.inbox.write_value().held.take().unwrap_or_default();
            set_if_changed(self.failure, reply.map(|conversation| self.show(conversation)).err());
            self.replay(held);
        });
    }

    /// The reply may already hold a delta, so one counts only if its entry starts afresh among the held events.
    fn replay(self, held: Vec<Event>) {
        let mut restarted = Vec::new();
        for event in held {
            match &event {
                Event::Entry { entry, .. } => restarted.push(entry.seq),
                Event::Delta { seq, .. } if !restarted.contains(seq) => continue,
                _ => {}
            }
            self.receive(event);
        }
    }

    fn show(self, conversation: Conversation) {
        let (previous, is_empty) = (self.id.get_untracked(), conversation.entries.is_empty());
        let is_other = previous.as_ref() != Some(&conversation.id);
        if is_other {
            if previous.is_some() {
                self.clear();
            }
            self.following.set(true);
            self.id.set(Some(conversation.id.clone()));
        }
        set_if_changed(self.hidden, conversation.earlier);
        set_if_changed(self.mode, conversation.mode);
        set_if_changed(self.status, conversation.status);
        let lines = conversation.entries.into_iter().map(|entry| self.line_for(entry)).collect();
        self.lines.set(lines);
        if is_other {
            self.draft.enter(conversation.id);
            let until = std::mem::take(&mut self.inbox.write_value().bring_until);
            let brought = self.inbox.read_value().previous.clone();
            let is_private = app().tab.get_untracked().is_some_and(|tab| tab.incognito);
            if let Some((_, shown)) = brought.filter(|_| is_empty && !is_private && crate::format::now() < until) {
                self.adopt(shown.id);
            }
        }
    }

    fn find(self, seq: u32) -> Option<Line> {
        let lines = self.lines.read_untracked();
        lines.binary_search_by_key(&seq, |line| line.seq).ok().map(|place| lines[place].clone())
    }

    /// Keeps the line that is already there, so that what the user has opened in it stays open.
    fn line_for(self, entry: Entry) -> Line {
        let Some(line) = self.find(entry.seq) else { return Line { seq: entry.seq, entry: ArcRwSignal::new(entry) } };
        if line.entry.with_untracked(|known| *known != entry) {
            line.entry.set(entry);
        }
        line
    }

    pub fn receive(self, event: Event) {
        if let Some(held) = &mut self.inbox.write_value().held {
            return held.push(event);
        }
        let is_shown = |conversation: &SessionId| self.id.read_untracked().as_ref() == Some(conversation);
        match event {
            Event::Entry { conversation, entry } if is_shown(&conversation) => self.put(entry),
            Event::Delta { conversation, seq, text, thinking } if is_shown(&conversation) => {
                self.grow(seq, &text, thinking)
            }
            Event::Run { conversation, status } if is_shown(&conversation) => self.status.set(status),
            Event::Reload { conversation } if is_shown(&conversation) => self.reload(),
            Event::Download { progress } => self.downloads.update(|downloads| {
                downloads.retain(|known| known.id != progress.id);
                downloads.extend((!progress.ended).then_some(progress));
                downloads.sort_by(|a, b| a.id.cmp(&b.id));
            }),
            _ => {}
        }
    }

    fn put(self, entry: Entry) {
        super::announce(self, &entry.body);
        let is_new = self.find(entry.seq).is_none();
        let is_unfetched = self.lines.read_untracked().first().is_some_and(|first| entry.seq < first.seq);
        if is_unfetched && self.hidden.get_untracked() > 0 {
            return;
        }
        let line = self.line_for(entry);
        if is_new {
            self.lines.update(|lines| lines.insert(lines.partition_point(|known| known.seq < line.seq), line));
        }
    }

    fn grow(self, seq: u32, more: &str, is_thinking: bool) {
        let Some(line) = self.find(seq) else { return self.reload() };
        line.entry.update_untracked(|entry| {
            if let Body::Assistant { text, thinking } = &mut entry.body {
                if is_thinking { thinking } else { text }.push_str(more);
            }
        });
        let mut inbox = self.inbox.write_value();
        if inbox.grown.is_empty() {
            browser::later(FRAME, move || {
                let grown = std::mem::take(&mut self.inbox.write_value().grown);
                grown.iter().for_each(Notify::notify);
            });
        }
        if inbox.grown.last() != Some(&line.entry) {
            inbox.grown.push(line.entry);
        }
    }

    /// The entries of the run that holds `seq` and comes before it, newest first, back to the user's message.
    pub fn run_before(self, seq: u32) -> Vec<Entry> {
        let lines = self.lines.read_untracked();
        let earlier = lines[..lines.partition_point(|line| line.seq < seq)].iter().rev();
        earlier
            .map(|line| line.entry.get_untracked())
            .take_while(|entry| !matches!(entry.body, Body::End { .. }))
            .collect()
    }
}
