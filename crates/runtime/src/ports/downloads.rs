use async_trait::async_trait;
use protocol::Result;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Download {
    pub id: i64,
    pub url: String,
    /// Where it lies on the disk.
    pub path: String,
    pub mime: String,
    pub state: DownloadState,
    pub received: u64,
    pub total: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum DownloadState {
    #[default]
    InProgress,
    Complete,
    /// With the browser's reason.
    Interrupted(String),
}

/// The browser's downloads, with no rule applied.
#[async_trait(?Send)]
pub trait Downloads {
    /// Newest first. Those of private windows are left out.
    async fn list(&self, limit: u32) -> Result<Vec<Download>>;
    async fn get(&self, id: i64) -> Result<Option<Download>>;
    /// Starts to write a file into the downloads folder, under another name if `name` is taken. Returns its id.
    async fn start(&self, name: &str, bytes: &[u8]) -> Result<i64>;
}
