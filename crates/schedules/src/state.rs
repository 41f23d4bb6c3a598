//! All that this crate keeps in memory.

use crate::Engine;

/// It is lost when the worker dies.
#[derive(Default)]
pub(crate) struct Worker {
    pub engine: Engine,
}

impl runtime::WorkerState for Worker {}

pub(crate) fn worker(env: &runtime::Env) -> &Worker {
    env.crate_state()
}
