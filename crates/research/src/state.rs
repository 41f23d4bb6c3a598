//! All that this crate keeps in memory.

use std::{cell::RefCell, collections::HashMap};

use futures::future::{AbortHandle, LocalBoxFuture, Shared};

/// It is lost when the worker dies.
#[derive(Default)]
pub(crate) struct Worker {
    /// Each running task: how to stop it, and its end.
    pub running: RefCell<HashMap<String, (AbortHandle, End)>>,
}

impl runtime::WorkerState for Worker {}

pub(crate) fn worker(env: &runtime::Env) -> &Worker {
    env.crate_state()
}

type End = Shared<LocalBoxFuture<'static, ()>>;
