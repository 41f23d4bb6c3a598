//! All that this crate keeps in memory.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    rc::Rc,
};

use protocol::SessionId;
use runtime::Session;

use crate::{
    backup::Transfers,
    bridge::{Bridge, Clients},
};

/// It is lost when the worker dies.
#[derive(Default)]
pub(crate) struct Worker {
    pub bridge: Bridge,
    pub clients: Clients,
    pub transfers: Transfers,
    /// The sessions that make single tool calls from an extension page.
    pub single_callers: RefCell<HashMap<SessionId, Rc<Session>>>,
}

impl runtime::WorkerState for Worker {}

pub(crate) fn worker(env: &runtime::Env) -> &Worker {
    env.crate_state()
}

/// One for each conversation, client or job.
#[derive(Default)]
pub(crate) struct PerSession {
    /// The adapter that the model was last told of, and how often that has changed.
    pub adapter_told: RefCell<(Option<String>, u32)>,
    /// The next task is only to be planned.
    pub plan_only: Cell<bool>,
}

impl runtime::SessionState for PerSession {}

pub(crate) fn session(session: &runtime::Session) -> &PerSession {
    session.crate_state()
}
