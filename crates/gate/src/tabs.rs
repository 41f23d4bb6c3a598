//! The tabs of bridge clients, and the tab list.

use std::rc::Rc;

use policy::{Place, Source, Verdict, tabs::Ownership};
use protocol::{Result, TabId, page::PageNotice};
use runtime::{Env, Signal, ports::Tab};

use crate::Cx;

async fn change(env: &Env, change: impl FnOnce(&mut Ownership)) -> Result<()> {
    let change = |tabs: &mut Ownership| {
        change(tabs);
        Ok(())
    };
    env.change_kept(change).await
}

/// The user lets every bridge client write to one of their tabs, or takes that back.
pub async fn share_tab(env: &Env, tab: TabId, shared: bool) -> Result<()> {
    change(env, |tabs| _ = if shared { tabs.shared.insert(tab) } else { tabs.shared.remove(&tab) }).await
}

pub async fn shared_tabs(env: &Env) -> Result<Vec<TabId>> {
    Ok(env.kept::<Ownership>().await?.shared.iter().copied().collect())
}

/// The tabs that a bridge client opened.
pub async fn tabs_of(env: &Env, client: &str) -> Result<Vec<TabId>> {
    let tabs = env.kept::<Ownership>().await?;
    Ok(tabs.opened.iter().filter(|(_, owner)| *owner == client).map(|(tab, _)| *tab).collect())
}

pub async fn is_clients_tab(env: &Env, tab: TabId) -> Result<bool> {
    Ok(env.kept::<Ownership>().await?.opened.contains_key(&tab))
}

pub(crate) async fn disown(env: &Env, client: &str) -> Result<()> {
    change(env, |tabs| tabs.opened.retain(|_, owner| owner != client)).await
}

/// Stop on the mark takes a tab back from the bridge: it is the user's from then on.
pub(crate) async fn on_signal(env: Rc<Env>, signal: Signal) {
    let tab = match signal {
        Signal::TabRemoved(tab) => tab,
        Signal::Page { frame, notice: PageNotice::Stop } => frame.tab,
        _ => return,
    };
    if let Err(error) = change(&env, |tabs| tabs.forget_tab(tab)).await {
        env.ports.host.warn(&error.to_string());
    }
}

impl Cx {
    /// After this call has opened a tab, or an action of it has.
    pub async fn adopt_tab(&self, tab: TabId) -> Result<()> {
        for observer in self.observers() {
            observer.opened_tab(self, tab);
        }
        match self.book().await?.client() {
            Some(client) => change(&self.env, |tabs| _ = tabs.opened.entry(tab).or_insert(client.into())).await,
            None => Ok(()),
        }
    }

    /// Before a tab goes back or forward, is reloaded, or has its window changed.
    pub async fn allow_tab_change(&self, tab: TabId) -> Result<()> {
        self.allow_write(tab).await?;
        // Leaving a page needs no grant for it: a run must be able to back out of a site that it was refused.
        if let Some(place) = Place::of_url(&self.env.ports.tabs.get(tab).await?.url) {
            self.note_acting(&place);
        }
        Ok(())
    }

    /// Before a tab is closed, which loses whatever was unsaved in it.
    pub(crate) async fn allow_close(&self, tab: TabId) -> Result<()> {
        self.allow_change()?;
        let place = Place::of_url(&self.env.ports.tabs.get(tab).await?.url);
        match (self.book().await?.client(), &place) {
            (Some(client), _) => self.env.kept::<Ownership>().await?.check_close(client, tab)?,
            (None, Some(place)) => self.require("", |judge| judge.reach(&place.site, policy::Level::Act)).await?,
            (None, None) => {}
        }
        place.inspect(|place| self.note_acting(place));
        Ok(())
    }

    /// The tabs that the caller may be shown: all but those on blocked sites. The list is a private source, unless
    /// it holds only hosts that the session has read.
    pub async fn allow_tab_list(&self, tabs: Vec<Tab>) -> Result<Vec<Tab>> {
        let (book, mut shown) = (self.book().await?, Vec::new());
        for mut tab in tabs {
            if let Some(place) = Place::of_url(&tab.url) {
                if self.judge(|judge| judge.unblocked(&place.site)).await? != Verdict::Allow {
                    continue;
                }
                if !book.read().has_read(&Source::of(&place)) {
                    self.note_private(Source::TABS).await?;
                }
            }
            tab.title = crate::scrub_from(&self.env, &tab.url, &tab.title).await;
            tab.url = crate::scrub_from(&self.env, &tab.url, &tab.url).await;
            shown.push(tab);
        }
        Ok(shown)
    }

    /// The mode and, for a bridge client, whose tab it is.
    pub(crate) async fn allow_write(&self, tab: TabId) -> Result<()> {
        self.allow_change()?;
        match self.book().await?.client() {
            Some(client) => self.env.kept::<Ownership>().await?.check_write(client, tab),
            None => Ok(()),
        }
    }

    pub(crate) async fn may_write(&self, tab: TabId) -> bool {
        self.allow_write(tab).await.is_ok()
    }
}
