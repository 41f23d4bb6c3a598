//! All that this crate keeps in memory.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::{BTreeMap, BTreeSet, HashMap},
    rc::Rc,
};

use futures::{
    future::{LocalBoxFuture, Shared},
    lock::Mutex,
};
use policy::{Place, Site};
use protocol::{SessionId, TabId, evidence::Capture, receipt::Change, safety::Activity};
use runtime::{
    hub::Hub,
    ports::{Fence, Frame, RawPorts, Watching},
};

use crate::{
    Observer,
    cards::{Cover, Finder},
    dispatch::RunTimeTools,
    holding::Holding,
    ledger::Book,
    mark::Marks,
    pages::Blocker,
    receipt::{Doing, Receipt},
    registry::Registry,
};

/// It is lost when the worker dies.
#[derive(Default)]
pub(crate) struct Worker {
    /// No other crate can name this struct, which is what keeps these ports from them.
    pub raw: OnceCell<RawPorts>,
    pub registry: OnceCell<&'static Registry>,
    pub run_time_tools: Cell<Option<RunTimeTools>>,
    pub observers: RefCell<Vec<Rc<dyn Observer>>>,
    pub blocker: Cell<Option<Blocker>>,
    pub finder: Cell<Option<Finder>>,
    pub ledgers: RefCell<HashMap<SessionId, Rc<Book>>>,
    /// Those that this worker has loaded.
    pub api_keys: RefCell<BTreeSet<String>>,
    /// The earliest time for the next query to a public search engine.
    pub next_search: Cell<u64>,
    /// How many entries this worker has added to the activity log.
    pub logged_entries: Cell<u32>,
    /// Those that wait to be written, each with its number and its tab. Whoever writes them holds `log_writer`.
    pub unwritten: RefCell<Vec<(u32, Option<TabId>, Activity)>>,
    pub log_writer: Mutex<()>,
    /// The size of the evidence store, once counted. Whoever changes the store holds the lock.
    pub evidence_bytes: Mutex<Option<u64>>,
    /// The latest write of evidence, which waits for the one before it.
    pub evidence_write: RefCell<Option<Shared<LocalBoxFuture<'static, ()>>>>,
    /// Each capture, with the session that read it.
    pub evidence_kept: Hub<(SessionId, Rc<Capture>)>,
}

impl runtime::WorkerState for Worker {}

pub(crate) fn worker(env: &runtime::Env) -> &Worker {
    env.crate_state()
}

/// One for each conversation, client or job.
#[derive(Default)]
pub(crate) struct PerSession {
    pub cover: Cover,
    pub receipt: Receipt,
    /// The watches on the requests of tabs that wait on a dialog.
    pub lingering_watches: RefCell<BTreeMap<TabId, Watching>>,
    pub marks: Rc<Marks>,
    /// A page is read by dozens of calls, and is logged once a run.
    pub logged_reads: RefCell<BTreeSet<String>>,
    /// What the caller itself typed into secret fields, which there is no hiding from it.
    pub typed_secrets: RefCell<BTreeSet<String>>,
}

impl runtime::SessionState for PerSession {}

pub(crate) fn session(session: &runtime::Session) -> &PerSession {
    session.crate_state()
}

/// One for each call, whichever tabs it turns to.
#[derive(Default)]
pub(crate) struct PerCall {
    /// Where it has been cleared to act.
    pub acting_on: RefCell<Option<Site>>,
    /// The site that it last sought to reach, which a refusal concerns.
    pub concerned: RefCell<Option<Site>>,
    /// The sites whose text its result may hold.
    pub sites_read: RefCell<BTreeSet<Site>>,
    /// The caller has said that it is grave.
    pub said_grave: Cell<bool>,
    /// The gestures that it has cleared.
    pub doing: RefCell<Vec<Rc<Doing>>>,
    /// The controls of those gestures, for the log.
    pub controls: RefCell<Vec<String>>,
    pub own_changes: RefCell<Vec<Rc<RefCell<Change>>>>,
    pub holding: Holding,
    pub dragged_from: RefCell<Option<Place>>,
    pub marks: Marks,
    /// A page can forward a URL by script or by `<meta>` too, so a fence stands until its call ends.
    pub fences: RefCell<Vec<Box<dyn Fence>>>,
    /// The frames that it has asked for the values of their secret fields.
    pub asked_for_secrets: RefCell<Vec<Frame>>,
}

pub(crate) fn raw(env: &runtime::Env) -> &RawPorts {
    worker(env).raw.get().expect("the gate is installed when the worker starts")
}
