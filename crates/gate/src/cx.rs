//! What a running tool holds.

use std::rc::Rc;

use protocol::{Result, TabId, error, ids::TOP_FRAME};
use runtime::{Env, Session, ports::Frame};

use crate::{Spec, state::PerCall};

/// The context of one call. Only the dispatcher makes one.
pub struct Cx {
    pub env: Rc<Env>,
    pub session: Rc<Session>,
    pub spec: Spec,
    tab: Option<TabId>,
    pub(crate) call: Rc<PerCall>,
}

impl Cx {
    pub(crate) fn new(env: Rc<Env>, session: Rc<Session>, spec: Spec, tab: Option<TabId>) -> Self {
        Self { env, session, spec, tab, call: Rc::default() }
    }

    /// The tab that this call works on.
    pub fn tab(&self) -> Result<TabId> {
        (self.tab.or(self.session.tab.get())).ok_or_else(|| error!(NotFound, "There is no tab yet. Open one first."))
    }

    /// The same call, turned to another tab.
    pub fn on_tab(&self, tab: TabId) -> Self {
        Self { call: self.call.clone(), ..Self::new(self.env.clone(), self.session.clone(), self.spec, Some(tab)) }
    }

    pub async fn top_frame(&self) -> Result<Frame> {
        self.env.ports.pages.frame(self.tab()?, TOP_FRAME).await
    }
}
