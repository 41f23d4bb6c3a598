use async_trait::async_trait;
use protocol::{FrameId, Result, TabId, page::view::Placement};

/// A frame and the document in it, as the browser reports them. The page has no say in these values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Frame {
    pub tab: TabId,
    pub id: FrameId,
    pub parent: Option<FrameId>,
    pub url: String,
    /// Where the browser gives one, a message reaches this document or none, whatever the frame has loaded since.
    pub document: Option<String>,
}

/// What the browser says of a tab's frames.
#[async_trait(?Send)]
pub trait Pages {
    async fn frame(&self, tab: TabId, frame: FrameId) -> Result<Frame>;
    async fn frames(&self, tab: TabId) -> Result<Vec<Frame>>;
}

/// The content modules in pages, with no rule applied and no deadline.
#[async_trait(?Send)]
pub trait PageLink {
    /// Delivers a message at most once, after injecting the content module if the document lacks it. Fails with
    /// `RESTRICTED_PAGE` where the browser forbids that, and with `PAGE_GONE` if the document goes away first.
    async fn send(&self, frame: &Frame, message: String) -> Result<String>;
    /// Injects the content module into a new document, without first asking whether it is there.
    async fn start(&self, frame: &Frame) -> Result<()>;
    /// Where the frame stands in its parent. It needs no content module, and gives no address.
    async fn placement(&self, frame: &Frame) -> Result<Placement>;
    /// Puts `action-tap.js` into the page's own world.
    async fn tap(&self, frame: &Frame) -> Result<()>;
}
