//! All that this crate keeps in memory.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use futures::lock::Mutex;

use crate::{batch::Live, teach::Lesson, trail::Trail};

/// It is lost when the worker dies.
#[derive(Default)]
pub(crate) struct Worker {
    /// Those that are running, by id.
    pub batches: RefCell<HashMap<String, Rc<Live>>>,
    /// What the user is teaching.
    pub lesson: Mutex<Option<Lesson>>,
}

impl runtime::WorkerState for Worker {}

pub(crate) fn worker(env: &runtime::Env) -> &Worker {
    env.crate_state()
}

/// One for each conversation, client or job.
#[derive(Default)]
pub(crate) struct PerSession {
    pub trail: Trail,
}

impl runtime::SessionState for PerSession {}

pub(crate) fn session(session: &runtime::Session) -> &PerSession {
    session.crate_state()
}
