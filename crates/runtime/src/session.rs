//! Whoever makes tool calls: a conversation, a bridge client or a scheduled run.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use protocol::{Mode, SessionId, TabId, Tier, chat::Outcome};

use crate::{SessionState, notes::Notes, state::CrateStates};

/// Output is paged at this many characters, unless the model's context is small.
const PAGE_CHARS: usize = 25_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A person's conversation, in the panel or through `tabwright run`.
    Chat,
    Bridge {
        name: String,
    },
    /// A schedule, which nobody is watching.
    Unattended {
        name: String,
    },
}

/// Lives in memory. What must outlast the worker is stored under `id`.
pub struct Session {
    pub id: SessionId,
    pub kind: Kind,
    pub mode: Cell<Mode>,
    pub tier: Cell<Tier>,
    /// The tab that a call means when it names none.
    pub tab: Cell<Option<TabId>>,
    /// The most characters that one result should hold.
    pub result_chars: Cell<usize>,
    /// The plan, the scratchpad and the items of its run.
    pub notes: RefCell<Notes>,
    /// Set by a tool that ends the run, and taken by the agent.
    pub ending: RefCell<Option<(Outcome, String)>>,
    /// The workflow that it is replaying, which its prompts name.
    pub acting_as: RefCell<Option<String>>,
    /// Set when the user says no to one of its questions, and taken by the agent.
    pub declined: Cell<bool>,
    above: CrateStates,
}

impl Session {
    pub fn new(id: SessionId, kind: Kind, mode: Mode, tab: Option<TabId>) -> Rc<Self> {
        Rc::new(Self {
            id,
            kind,
            mode: Cell::new(mode),
            tier: Cell::default(),
            tab: Cell::new(tab),
            result_chars: Cell::new(PAGE_CHARS),
            notes: RefCell::default(),
            ending: RefCell::default(),
            acting_as: RefCell::default(),
            declined: Cell::default(),
            above: CrateStates::default(),
        })
    }

    /// Its prompts name this workflow until the guard is dropped.
    pub fn act_as(&self, workflow: &str) -> impl Drop + use<'_> {
        self.acting_as.replace(Some(workflow.to_owned()));
        scopeguard::guard(&self.acting_as, |name| drop(name.take()))
    }

    /// The state of a crate above this one, for its `state.rs` alone.
    pub fn crate_state<T: SessionState>(&self) -> &T {
        self.above.get()
    }

    /// The name to show with its prompts. A chat needs none.
    pub fn name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Chat => None,
            Kind::Bridge { name } | Kind::Unattended { name } => Some(name),
        }
    }
}
