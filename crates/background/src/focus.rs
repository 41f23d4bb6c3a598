//! Browsers bring the tab that a link opens to the front, even from a tab that the user is not looking at.

use std::{
    any::Any,
    cell::RefCell,
    collections::HashMap,
    rc::{Rc, Weak},
};

use protocol::TabId;
use runtime::{Env, ports::Focus};
use serde_json::json;

use crate::{api, listener::Listener};

pub struct UsersFocus(pub Weak<Env>);

/// For each window, the tab that is in front and the one that was before it.
type Fronts = Rc<RefCell<HashMap<i64, [TabId; 2]>>>;

impl Focus for UsersFocus {
    fn guard(&self) -> Box<dyn Any> {
        let Some(env) = self.0.upgrade() else { return Box::new(()) };
        let fronts = Fronts::default();
        env.spawn(note_present(fronts.clone()));
        let noted = fronts.clone();
        let activated = Listener::of_details("tabs.onActivated", &[], move |details| {
            if let (Some(window), Some(tab)) = (details["windowId"].as_i64(), details["tabId"].as_i64()) {
                noted.borrow_mut().entry(window).and_modify(|front| *front = [tab, front[0]]).or_insert([tab; 2]);
            }
        });
        let opened = Listener::of_details("webNavigation.onCreatedNavigationTarget", &[], move |details| {
            if let (Some(source), Some(tab)) = (details["sourceTabId"].as_i64(), details["tabId"].as_i64()) {
                let (worker, fronts) = (env.clone(), fronts.clone());
                env.spawn(async move { _ = give_back(&worker, &fronts, source, tab).await });
            }
        });
        Box::new([activated, opened])
    }
}

async fn note_present(fronts: Fronts) {
    let active = api::call("tabs.query", &[json!({"active": true})]).await.unwrap_or_default();
    for tab in active.as_array().into_iter().flatten() {
        if let (Some(window), Some(tab)) = (tab["windowId"].as_i64(), tab["id"].as_i64()) {
            fronts.borrow_mut().entry(window).or_insert([tab; 2]);
        }
    }
}

async fn give_back(env: &Env, fronts: &Fronts, source: TabId, opened: TabId) -> Option<()> {
    gate::is_clients_tab(env, source).await.ok()?.then_some(())?;
    let tab = env.ports.tabs.get(opened).await.ok().filter(|tab| tab.active)?;
    let before = fronts.borrow().get(&tab.window)?.iter().copied().find(|front| *front != opened)?;
    // A user who was watching the client's tab follows it to the new one.
    (before != source).then_some(())?;
    api::call("tabs.update", &[json!(before), json!({"active": true})]).await.ok().map(drop)
}
