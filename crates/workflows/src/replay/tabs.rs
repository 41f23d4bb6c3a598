//! The tabs of a replay.

use protocol::{Result, TabId, error};

use super::{ACT, PAGE_MS, Replay, TARGET_MS};
use crate::state;

const POLL_MS: u64 = 100;

#[derive(Default)]
pub struct Tabs {
    /// The first, and then those that were opened from them.
    own: Vec<TabId>,
    /// Those that were open when it began.
    older: Vec<TabId>,
}

impl Replay<'_> {
    pub(super) async fn note_first_tab(&mut self) -> Result<()> {
        let older = self.env.ports.tabs.list().await?.iter().map(|tab| tab.id).collect();
        state::session(self.session).popups.take();
        self.tabs = Tabs { own: self.session.tab.get().into_iter().collect(), older };
        Ok(())
    }

    pub(super) async fn go_to_tab(&mut self, number: usize) -> Result<()> {
        let (env, tabs, popups) = (self.env, &mut self.tabs, &state::session(self.session).popups);
        let opened = async || {
            for tab in env.ports.tabs.list().await? {
                let is_new = !tabs.own.contains(&tab.id) && !tabs.older.contains(&tab.id);
                let is_own = popups.borrow().contains(&tab.id) || tab.opener.is_some_and(|it| tabs.own.contains(&it));
                if is_new && is_own {
                    tabs.own.push(tab.id);
                }
            }
            Ok(tabs.own.get(number - 1).copied())
        };
        let none = || error!(NotFound, "No step has opened a tab {number}, so nothing more was done.");
        let tab = env.poll(POLL_MS, TARGET_MS, opened).await?.ok_or_else(none)?;
        env.wait_for_tab(tab, PAGE_MS, |tab| tab.url.starts_with("http")).await?;
        self.with(ACT, async |cx| cx.adopt_tab(tab).await).await?;
        self.session.tab.set(Some(tab));
        Ok(())
    }

    /// Leaves the session with its first tab alone.
    pub(super) async fn close_later_tabs(&self) {
        if let [first, later @ ..] = &self.tabs.own[..] {
            self.session.tab.set(Some(*first));
            for &tab in later {
                agent::direct(self.env).close_tab(tab).await.ok();
            }
        }
    }

    pub(super) async fn bring_to_front(&self) {
        if let Some(tab) = self.session.tab.get().filter(|_| self.is_attended()) {
            agent::direct(self.env).activate_tab(tab).await.ok();
        }
    }
}
