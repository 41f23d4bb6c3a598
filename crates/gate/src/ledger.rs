//! Each session's [`Ledger`]. A change is stored before the call that made it goes on, so no worker's death can make
//! a run forget what it has read.

use std::{
    cell::{Cell, Ref, RefCell},
    rc::Rc,
};

use futures::lock::Mutex;
use policy::{Ledger, Site, Source};
use protocol::{Result, SessionId, TabId, safety::Permission};
use runtime::{Env, Kind, Session};

use crate::{Cx, state};

/// A ledger in memory.
pub(crate) struct Book {
    id: SessionId,
    /// It is a bridge client's, and so bound by tab ownership.
    bridge: bool,
    /// It is a bridge client's or from a private window, and is kept only while the browser runs.
    volatile: bool,
    ledger: RefCell<Ledger>,
    changes: Cell<u64>,
    stored: Cell<u64>,
    /// Held while the user is asked, so that parallel calls put one question once.
    pub asking: Mutex<()>,
}

impl Book {
    /// The book that governs the session: its own, or that of the client that it acts for.
    pub async fn of(env: &Env, session: &Session) -> Result<Rc<Self>> {
        let own = Self::own(env, session).await?;
        let client = own.read().client.clone();
        match client {
            Some(client) => Ok(Self::open(env, &client, true, None).await?.0),
            None => Ok(own),
        }
    }

    async fn own(env: &Env, session: &Session) -> Result<Rc<Self>> {
        let bridge = matches!(session.kind, Kind::Bridge { .. });
        let (book, new) = Self::open(env, &session.id, bridge, session.tab.get()).await?;
        if new && session.kind == Kind::Chat {
            let url = tab_url(env, session).await;
            book.change(env, |ledger| ledger.begin_turn(url.as_deref())).await?;
        }
        Ok(book)
    }

    async fn open(env: &Env, id: &str, bridge: bool, tab: Option<TabId>) -> Result<(Rc<Self>, bool)> {
        let books = &state::worker(env).ledgers;
        if let Some(book) = books.borrow().get(id) {
            return Ok((book.clone(), false));
        }
        let (mut stored, mut volatile) = (env.memory().get::<Ledger>(id).await?, true);
        if stored.is_none() && !bridge {
            stored = env.disk().get::<Ledger>(id).await?;
            volatile = stored.is_none() && is_private(env, tab).await;
        }
        let new = stored.is_none() && !books.borrow().contains_key(id);
        let (changes, stored_changes, asking) = Default::default();
        let ledger = RefCell::new(stored.unwrap_or_default());
        let book = Self { id: id.into(), bridge, volatile, ledger, changes, stored: stored_changes, asking };
        Ok((books.borrow_mut().entry(id.into()).or_insert(Rc::new(book)).clone(), new))
    }

    /// The bridge client whose tabs the session may use, if it is bound to one.
    pub fn client(&self) -> Option<&str> {
        self.bridge.then_some(&self.id)
    }

    pub fn read(&self) -> Ref<'_, Ledger> {
        self.ledger.borrow()
    }

    pub async fn change<T>(&self, env: &Env, change: impl FnOnce(&mut Ledger) -> T) -> Result<T> {
        let before = self.read().clone();
        let outcome = change(&mut self.ledger.borrow_mut());
        self.changes.set(self.changes.get() + u64::from(*self.read() != before));
        self.store(env).await.map(|()| outcome)
    }

    /// Every page call comes here, so it costs nothing when the source is known.
    pub async fn note_private(&self, env: &Env, source: Source) -> Result<()> {
        if self.read().has_read(&source) {
            return self.store(env).await;
        }
        self.change(env, |ledger| ledger.note_private(source)).await
    }

    async fn store(&self, env: &Env) -> Result<()> {
        let changes = self.changes.get();
        if self.stored.get() < changes {
            let write = runtime::ports::Write::put(&self.id, &*self.read());
            let shelf = if self.volatile { env.memory() } else { env.disk() };
            shelf.write(vec![write]).await?;
            self.stored.set(self.stored.get().max(changes));
        }
        Ok(())
    }
}

async fn is_private(env: &Env, tab: Option<TabId>) -> bool {
    let Some(tab) = tab else { return false };
    env.ports.tabs.get(tab).await.is_ok_and(|tab| tab.incognito)
}

async fn tab_url(env: &Env, session: &Session) -> Option<String> {
    env.ports.tabs.get(session.tab.get()?).await.ok().map(|tab| tab.url)
}

async fn change<T>(env: &Env, session: &Session, change: impl FnOnce(&mut Ledger) -> T) -> Result<T> {
    Book::of(env, session).await?.change(env, change).await
}

/// A person started a run by typing `typed`. What was allowed once expires, and the tab's site and the sites that
/// they named come into reach. Text that a model wrote must not be passed.
pub async fn begin_turn(env: &Env, session: &Session, typed: &str) -> Result<()> {
    let book = Book::of(env, session).await?;
    // A program's text confers nothing, and its grants last as long as it does.
    if book.bridge {
        return Ok(());
    }
    let url = tab_url(env, session).await;
    book.change(env, |ledger| {
        ledger.begin_turn(url.as_deref().filter(|_| session.kind == Kind::Chat));
        ledger.note_typed(typed);
    })
    .await
}

/// A timer started a run. What was allowed once expires, and wherever the tab is by now comes into no reach.
pub async fn begin_unprompted_turn(env: &Env, session: &Session) -> Result<()> {
    change(env, session, |ledger| ledger.begin_turn(None)).await
}

/// Whether `url` is that of a redirect which was stopped. A tab can be left with such an address.
pub async fn was_stopped(env: &Env, session: &Session, url: &str) -> Result<bool> {
    let book = Book::of(env, session).await?;
    Ok(url::Url::parse(url).is_ok_and(|url| book.read().was_stopped(&url)))
}

/// A person typed more during a run.
pub async fn note_typed(env: &Env, session: &Session, typed: &str) -> Result<()> {
    change(env, session, |ledger| ledger.note_typed(typed)).await
}

/// A person added this tab to their message, so its site may be read.
pub async fn bring_in(env: &Env, session: &Session, tab: TabId) -> Result<()> {
    let url = env.ports.tabs.get(tab).await?.url;
    change(env, session, |ledger| ledger.bring_in(&url)).await
}

/// Something private is about to reach the model by a way other than a tool.
pub async fn note_private(env: &Env, session: &Session, source: Source) -> Result<()> {
    Book::of(env, session).await?.note_private(env, source).await
}

/// A person approved a plan with these sites. Text that names no site is passed over.
pub async fn approve_sites(env: &Env, session: &Session, sites: &[String]) -> Result<()> {
    let sites = sites.iter().filter_map(|site| Site::parse(site).ok());
    let grants: Vec<_> = sites.map(|site| Permission::Grant { site: site.to_string(), act: true }).collect();
    grant_for_run(env, session, &grants).await
}

/// Gives the session what a person approved for it, until the next [`begin_turn`].
pub async fn grant_for_run(env: &Env, session: &Session, permissions: &[Permission]) -> Result<()> {
    change(env, session, |ledger| permissions.iter().try_for_each(|permission| ledger.allow(permission.clone())))
        .await?
}

/// What the session has read. Store it with anything that its model writes for later.
pub async fn history(env: &Env, session: &Session) -> Result<Vec<Source>> {
    Ok(Book::of(env, session).await?.read().history())
}

/// The session is about to see something that was written after reading `history`.
pub async fn inherit(env: &Env, session: &Session, history: &[Source]) -> Result<()> {
    change(env, session, |ledger| history.iter().for_each(|source| ledger.note_private(source.clone()))).await
}

pub async fn set_allow_api(env: &Env, session: &Session, allowed: bool) -> Result<()> {
    change(env, session, |ledger| ledger.allow_api = allowed).await
}

/// Makes the session work for a bridge client: with its tabs, its grants and its history, and no more.
pub async fn act_for(env: &Env, session: &Session, client: &str) -> Result<()> {
    Book::own(env, session).await?.change(env, |ledger| ledger.client = Some(client.into())).await
}

/// Deletes what is known of a session that will never run again.
pub async fn forget(env: &Env, session: &str) -> Result<()> {
    state::worker(env).ledgers.borrow_mut().remove(session);
    super::tabs::disown(env, session).await?;
    env.memory().delete::<Ledger>(session).await?;
    env.disk().delete::<Ledger>(session).await
}

impl Cx {
    pub(crate) async fn book(&self) -> Result<Rc<Book>> {
        Book::of(&self.env, &self.session).await
    }

    pub(crate) async fn write_ledger<T>(&self, write: impl FnOnce(&mut Ledger) -> T) -> Result<T> {
        change(&self.env, &self.session, write).await
    }

    /// Before a tool returns, or uses, something from one of the user's stores.
    pub async fn note_private(&self, source: Source) -> Result<()> {
        note_private(&self.env, &self.session, source).await
    }

    /// Notes links that a page or a response really holds, and that the caller is about to see.
    pub async fn note_links(&self, urls: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
        self.write_ledger(|ledger| urls.into_iter().take(500).for_each(|url| ledger.note_link(url.as_ref()))).await
    }
}
