//! Which conversation a tab's panel shows. A conversation has a home, where its next run starts, and also shows in
//! every tab that its runs have opened or used.

use std::rc::Rc;

use protocol::{
    Event, Result, TabId,
    chat::{RunStatus, Underway},
};
use runtime::{Env, ports::Tab};

use super::{
    Chat, Origin,
    records::Seat,
    registry::{in_memory, readable},
};
use crate::state;

impl Chat {
    /// The conversation that the panel shows for a tab. `fresh` starts a new one, and stops a run that works there.
    pub async fn of_tab(env: &Rc<Env>, tab: TabId, fresh: bool) -> Result<Rc<Self>> {
        let _turn = state::worker(env).conversations.seating.lock().await;
        let tab = env.ports.tabs.get(tab).await?;
        let chat = match shown_in(env, &tab).await? {
            Some(chat) if !fresh || chat.entries().is_empty() => chat,
            old => {
                if let Some(old) =
                    old.as_ref().filter(|old| [old.home(), old.session.tab.get()].contains(&Some(tab.id)))
                {
                    old.stop();
                }
                let mode = old.map(|old| old.session.mode.get()).unwrap_or_default();
                let chat = Self::create(env, env.random_id(), Origin::Person, mode, &tab);
                chat.seat(tab.id).await?;
                chat
            }
        };
        Ok(chat)
    }

    /// Makes `tab` its home, and it the only conversation that the tab shows.
    pub async fn seat(&self, tab: TabId) -> Result<()> {
        if self.home() == Some(tab) {
            return Ok(());
        }
        for other in seated(&self.env, |seat| seat.shows_in(tab)).await? {
            if other.id() != self.id() {
                other.leave(tab).await?;
            }
        }
        self.visited.borrow_mut().retain(|visited| *visited != tab);
        if let Some(former) = self.home.replace(Some(tab)) {
            self.visit(former);
        }
        if !self.is_busy() || self.session.tab.get().is_none() {
            self.session.tab.set(Some(tab));
        }
        self.flush().await
    }

    /// No longer shows in `tab`. If that was its last tab and it is empty or private, that is its end.
    pub(crate) async fn leave(self: &Rc<Self>, tab: TabId) -> Result<()> {
        self.visited.borrow_mut().retain(|visited| *visited != tab);
        if self.home() == Some(tab) {
            self.home.set(self.visited.borrow_mut().pop());
            if self.home().is_none() && (self.is_private() || self.entries().is_empty()) {
                return Self::delete(&self.env, self.id()).await;
            }
        }
        self.flush().await
    }

    /// Shows in `tab` too. The run of a client or a schedule shows only while it works there.
    fn visit(&self, tab: TabId) {
        if self.home().is_some_and(|home| home != tab) && !self.visited.borrow().contains(&tab) {
            self.visited.borrow_mut().push(tab);
        }
    }

    /// Stores its tabs, if they have changed.
    pub(super) async fn store_seat(&self) -> Result<()> {
        let (stored, tab) = (self.stored_seat.borrow().clone(), self.session.tab.get());
        let has_moved = stored.as_ref().is_some_and(|stored| stored.tab != tab);
        if let Some(tab) = tab.filter(|_| has_moved) {
            self.visit(tab);
        }
        let seat = Some(Seat { home: self.home(), tab, visited: self.visited.borrow().clone() });
        if let Some(seat) = seat.as_ref().filter(|_| seat != stored) {
            self.env.memory().put(self.id(), seat).await?;
        }
        self.stored_seat.replace(seat);
        if has_moved && self.is_busy() {
            self.env.events.send(Event::changed("seats"));
        }
        Ok(())
    }

    /// The conversations that work on `tab`, or show in it.
    pub(crate) async fn on_tab(env: &Rc<Env>, tab: TabId) -> Result<Vec<Rc<Self>>> {
        seated(env, |seat| seat.shows_in(tab) || seat.tab == Some(tab)).await
    }
}

/// Has a conversation show in each tab that one of its calls opens, in the background too.
pub(super) struct Follower;

impl gate::observer::Observer for Follower {
    fn opened_tab(&self, cx: &gate::Cx, tab: TabId) {
        if let Some(chat) = in_memory(&cx.env).into_iter().find(|chat| chat.session.id == cx.session.id) {
            chat.visit(tab);
        }
    }
}

async fn shown_in(env: &Rc<Env>, tab: &Tab) -> Result<Option<Rc<Chat>>> {
    let unfinished = Chat::unfinished(env).await?;
    let mut chats = seated(env, |seat| seat.shows_in(tab.id)).await?;
    // The panel may ask about a new tab before the call that opened it has returned.
    for chat in unfinished.iter().filter(|chat| chat.session.tab.get().is_some()) {
        let has_opened_it = chat.run(|run| run.intent.is_some()) && chat.session.tab.get() == tab.opener;
        if chat.session.tab.get() == Some(tab.id) || (has_opened_it && chats.is_empty()) {
            chat.visit(tab.id);
            chats.push(chat.clone());
        }
    }
    let rank =
        |chat: &Rc<Chat>| (chat.is_busy(), chat.is_busy() && chat.home() == Some(tab.id), chat.head.borrow().updated);
    let shown = chats.into_iter().max_by_key(rank);
    // A run that the browser's closing cut short waits for its page.
    let waits_here = |chat: &Rc<Chat>| {
        chat.status() == RunStatus::Interrupted && chat.home().is_none() && chat.head.borrow().url == tab.url
    };
    match unfinished.into_iter().find(waits_here) {
        Some(waiting) if !tab.incognito && shown.as_ref().is_none_or(|shown| shown.entries().is_empty()) => {
            waiting.seat(tab.id).await.map(|()| Some(waiting))
        }
        _ => Ok(shown),
    }
}

async fn seated(env: &Rc<Env>, wanted: impl Fn(&Seat) -> bool) -> Result<Vec<Rc<Chat>>> {
    let seats = env.memory().list::<Seat>("").await?;
    Ok(readable(env, seats.into_iter().filter(|(_, seat)| wanted(seat)).map(|(id, _)| id)).await)
}

/// Every run that has not ended, the oldest first.
pub(super) async fn underway(env: &Rc<Env>) -> Result<Vec<Underway>> {
    // That loads them. A run that has only just begun is in memory and not yet stored.
    let _stored = Chat::unfinished(env).await?;
    let mut chats = in_memory(env);
    chats.retain(|chat| chat.is_busy());
    chats.sort_by_key(|chat| chat.run(|run| run.started));
    let describe = |chat: Rc<Chat>| Underway {
        id: chat.id().into(),
        title: chat.head.borrow().title.clone(),
        status: chat.status(),
        tab: chat.session.tab.get(),
        private: chat.is_private(),
    };
    Ok(chats.into_iter().map(describe).collect())
}
