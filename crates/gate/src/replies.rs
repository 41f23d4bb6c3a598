//! The files that tabs have received. Reading one is reading the site that sent it.

use protocol::Result;
use runtime::ports::{Frame, Reply};

use crate::{Cx, state::raw};

impl Cx {
    /// What the call's tab, or a frame in it, got from `url`, if that is known.
    pub async fn shown_file(&self, url: &str) -> Result<Option<Reply>> {
        let tab = self.tab()?;
        self.allow_reply(url, raw(&self.env).replies.get().ok().and_then(|replies| replies.shown(tab, url))).await
    }

    /// What a download from `url` holds, if that is known.
    pub async fn saved_file(&self, download: i64, url: &str) -> Result<Option<Reply>> {
        self.allow_reply(url, raw(&self.env).replies.get().ok().and_then(|replies| replies.saved(download))).await
    }

    pub fn keep_download(&self, download: i64, reply: Reply) {
        if let Ok(replies) = raw(&self.env).replies.get() {
            replies.keep_saved(download, reply);
        }
    }

    async fn allow_reply(&self, url: &str, reply: Option<Reply>) -> Result<Option<Reply>> {
        if reply.is_some() {
            let tab = self.tab().unwrap_or_default();
            self.allow_read(&Frame { tab, url: url.into(), ..Frame::default() }).await?;
        }
        Ok(reply)
    }
}
