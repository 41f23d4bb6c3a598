use std::rc::Rc;

use protocol::TabId;

/// A file as the browser received it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Reply {
    /// It answered a form, so a GET of its address is another request.
    pub posted: bool,
    pub mime: String,
    /// None if it was too large, came too late, or has made way for newer ones.
    pub bytes: Option<Rc<Vec<u8>>>,
}

/// The files that tabs have received while a [`Driver::watch`](super::Driver::watch) held them, with no rule applied.
/// Nothing is known of any other.
pub trait Replies {
    /// The one that the tab, or a frame in it, last got from `url`.
    fn shown(&self, tab: TabId, url: &str) -> Option<Reply>;
    fn saved(&self, download: i64) -> Option<Reply>;
    /// Keeps the content of a download that came by no request.
    fn keep_saved(&self, download: i64, reply: Reply);
}
