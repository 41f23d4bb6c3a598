//! The mark that tells the user that Tabwright is acting in a tab.

use std::{cell::RefCell, collections::BTreeMap, rc::Rc};

use policy::Place;
use protocol::{TabId, ids::TOP_FRAME, page::guard::SetMark};
use runtime::{Env, Session, ports::Frame};

use crate::{Cx, pages::call_page, state};

const DEADLINE_MS: u64 = 5_000;

/// The state that the mark of each tab is meant to be in.
pub(crate) type Marks = RefCell<BTreeMap<TabId, SetMark>>;

/// Brings a tab's mark to its latest state. No action fails for want of its mark.
async fn update(env: &Env, marks: &Marks, tab: TabId) {
    if let Ok(top) = env.ports.pages.frame(tab, TOP_FRAME).await {
        update_in(env, marks, &top).await;
    }
}

async fn update_in(env: &Env, marks: &Marks, top: &Frame) {
    if Place::of_url(&top.url).is_some() {
        let state = marks.borrow().get(&top.tab).copied().unwrap_or(SetMark::Gone);
        call_page(env, DEADLINE_MS, top, &state).await.ok();
    }
}

fn update_soon(env: &Rc<Env>, marks: &Rc<Marks>, tab: TabId) {
    let (task_env, marks) = (env.clone(), marks.clone());
    env.spawn(async move { update(&task_env, &marks, tab).await });
}

/// Whether the session's present run has put its mark on the tab.
pub fn has_marked(session: &Session, tab: TabId) -> bool {
    state::session(session).marks.borrow().contains_key(&tab)
}

pub(crate) async fn remove_all(env: Rc<Env>, session: Rc<Session>) {
    let marks = &state::session(&session).marks;
    marks.take().into_keys().for_each(|tab| update_soon(&env, marks, tab));
}

impl Cx {
    /// Shows the mark, and lets input through it until the call ends.
    pub(crate) async fn show_mark(&self, frame: &Frame) {
        let tab = frame.tab;
        if self.call.marks.borrow_mut().insert(tab, SetMark::Acting).is_none() {
            let marks = &state::session(&self.session).marks;
            marks.borrow_mut().insert(tab, SetMark::Acting);
            match frame.id {
                TOP_FRAME => update_in(&self.env, marks, frame).await,
                _ => update(&self.env, marks, tab).await,
            }
        }
    }

    pub(crate) fn rest_marks(&self) {
        let marks = &state::session(&self.session).marks;
        for tab in self.call.marks.take().into_keys() {
            marks.borrow_mut().entry(tab).and_modify(|state| *state = SetMark::Waiting);
            update_soon(&self.env, marks, tab);
        }
    }
}
