//! All that this crate keeps in memory.

use std::{
    cell::RefCell,
    collections::{HashMap, VecDeque},
    rc::Rc,
};

use catalog::skills::Skill;
use protocol::SessionId;

use crate::{
    dev::{Watched, emulation::Emulated},
    family::Document,
    files::Copies,
    sight::{Film, Storyboard},
};

/// It is lost when the worker dies.
#[derive(Default)]
pub(crate) struct Worker {
    pub downloads: Copies,
    pub films: RefCell<HashMap<SessionId, Rc<Film>>>,
}

impl runtime::WorkerState for Worker {}

pub(crate) fn worker(env: &runtime::Env) -> &Worker {
    env.crate_state()
}

/// One for each conversation, client or job.
#[derive(Default)]
pub(crate) struct PerSession {
    /// Those that its run has loaded.
    pub skills: RefCell<Vec<Rc<Skill>>>,
    pub dev_logs: Watched,
    pub emulated: Emulated,
    pub gif: Storyboard,
    /// The latest, with their numbers, newest last.
    pub screenshots: RefCell<VecDeque<(u32, Rc<Vec<u8>>)>>,
    /// By the URL that was asked for. Its later pages need no request, and cannot have shifted.
    pub last_fetched: RefCell<Option<(String, Rc<Document>)>>,
}

impl runtime::SessionState for PerSession {}

pub(crate) fn session(session: &runtime::Session) -> &PerSession {
    session.crate_state()
}
