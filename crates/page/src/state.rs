//! All that this crate keeps in memory.

use std::{
    cell::{Cell, RefCell},
    collections::{HashMap, HashSet},
    rc::Rc,
};

use futures::lock::Mutex;
use protocol::{Ref, TabId};

use crate::{Chooser, act::Monitor, refs::Ledger, steps::Untold};

/// It is lost when the worker dies.
#[derive(Default)]
pub(crate) struct Worker {
    pub monitors: RefCell<HashMap<TabId, Rc<Monitor>>>,
    /// Those that have been read from storage. A tab's lock is held while its counter is lent.
    pub ref_counters: RefCell<HashMap<TabId, Rc<Mutex<Option<Ledger>>>>>,
}

impl runtime::WorkerState for Worker {}

pub(crate) fn worker(env: &runtime::Env) -> &Worker {
    env.crate_state()
}

/// One for each conversation, client or job.
#[derive(Default)]
pub(crate) struct PerSession {
    /// The role and name with which each ref was last shown.
    pub labels: RefCell<HashMap<Ref, String>>,
    /// The present call is an earlier one of several, and shows nothing of the page.
    pub silent: Cell<bool>,
    pub untold: Cell<Untold>,
    /// What it has been shown of each origin.
    pub sites: RefCell<HashMap<String, ax::text::fold::Site>>,
    /// It has been told how to use what is folded.
    pub folds_explained: Cell<bool>,
    pub chooser: RefCell<Option<Rc<dyn Chooser>>>,
    /// CSS pixels for each pixel of a tab's latest screenshot.
    pub screenshot_scales: RefCell<HashMap<TabId, f64>>,
    /// The fields that it has put a value into.
    pub written: RefCell<HashSet<Ref>>,
    /// What it last copied. A paste takes this and never the system's clipboard, which is the user's own.
    pub clipboard: RefCell<String>,
    /// See [`is_working_widget`](crate::act::is_working_widget).
    pub working_widget: std::cell::Cell<bool>,
}

impl runtime::SessionState for PerSession {}

pub(crate) fn session(session: &runtime::Session) -> &PerSession {
    session.crate_state()
}
