//! All that this crate keeps in memory.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use futures::lock::Mutex;
use protocol::{TabId, workflows::RowStatus};

use crate::{batch::Live, lesson::Lesson, trail::Trail};

/// It is lost when the worker dies.
#[derive(Default)]
pub(crate) struct Worker {
    /// Those that are running, by id.
    pub batches: RefCell<HashMap<String, Rc<Live>>>,
    /// Of each row of the batches that have been read, by id.
    pub statuses: Mutex<HashMap<String, Vec<RowStatus>>>,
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
    /// The tabs that its actions have had pages open, in order. Not all of them know their opener.
    pub popups: RefCell<Vec<TabId>>,
}

impl runtime::SessionState for PerSession {}

pub(crate) fn session(session: &runtime::Session) -> &PerSession {
    session.crate_state()
}
