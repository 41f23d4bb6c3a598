use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use protocol::{Result, TabId};

/// Seeing a redirect before it is followed, which `fetch` and `tabs.update` do not allow by themselves.
#[async_trait(?Send)]
pub trait Redirects {
    /// The `Location` of the next answer to the extension's own request for `url`. It listens from this call on.
    fn location(&self, url: &str) -> LocalBoxFuture<'static, Option<String>>;
    /// Keeps the tab's top frame from requesting any host but `hosts`, until the fence is lowered or dropped.
    /// `url` is about to be loaded, so any bar on it is lifted.
    async fn fence(&self, tab: TabId, url: &str, hosts: &[String]) -> Result<Box<dyn Fence>>;
}

#[async_trait(?Send)]
pub trait Fence {
    /// Waits for a request to be stopped, and gives its URL.
    async fn stopped(&mut self) -> String;
    /// A `stopped` URL stays barred in the tab, since reloading its error page would send it.
    async fn lower(self: Box<Self>, stopped: Option<&str>) -> Result<()>;
}
