use async_trait::async_trait;
use protocol::{Result, TabId};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tab {
    pub id: TabId,
    pub window: i64,
    pub url: String,
    pub title: String,
    pub active: bool,
    pub loading: bool,
    pub discarded: bool,
    /// In a private window.
    pub incognito: bool,
    pub opener: Option<TabId>,
}

/// What the browser says of its tabs.
#[async_trait(?Send)]
pub trait Tabs {
    /// Fails with `NOT_FOUND` if the tab has been closed.
    async fn get(&self, tab: TabId) -> Result<Tab>;
    async fn list(&self) -> Result<Vec<Tab>>;
    /// The tab that the user is looking at, or last looked at.
    async fn active(&self) -> Result<Option<Tab>>;
}

/// Changing tabs, with no rule applied. None of these waits for a page to load.
#[async_trait(?Send)]
pub trait TabControl {
    /// Opens a tab in the background.
    async fn open(&self, url: &str) -> Result<Tab>;
    async fn navigate(&self, tab: TabId, url: &str) -> Result<()>;
    /// Brings the tab and its window to the front.
    async fn activate(&self, tab: TabId) -> Result<()>;
    async fn close(&self, tab: TabId) -> Result<()>;
}
