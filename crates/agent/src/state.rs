//! All that this crate keeps in memory.

use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
};

use gate::DirectKey;
use protocol::models::ModelConfig;

use crate::{
    Extension,
    chat::Loaded,
    models::{Connection, built_in::Work},
    slash::Slash,
};

/// It is lost when the worker dies.
#[derive(Default)]
pub(crate) struct Worker {
    pub direct: OnceCell<DirectKey>,
    pub conversations: Loaded,
    /// With the settings that it was made from.
    pub active_model: RefCell<Option<(ModelConfig, Connection)>>,
    pub built_in: Work,
    pub extensions: RefCell<Vec<Rc<dyn Extension>>>,
    pub slash_commands: RefCell<Vec<Slash>>,
}

impl runtime::WorkerState for Worker {}

pub(crate) fn worker(env: &runtime::Env) -> &Worker {
    env.crate_state()
}
