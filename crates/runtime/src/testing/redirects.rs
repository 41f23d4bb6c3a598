use async_trait::async_trait;
use futures::{
    FutureExt,
    future::{LocalBoxFuture, pending, ready},
};
use protocol::{Result, TabId};

use crate::ports::{Fence, Redirects};

/// A browser in which no navigation is redirected. A fake response gives its own `location` header.
pub struct NoRedirects;

#[async_trait(?Send)]
impl Redirects for NoRedirects {
    fn location(&self, _url: &str) -> LocalBoxFuture<'static, Option<String>> {
        ready(None).boxed_local()
    }

    async fn fence(&self, _tab: TabId, _url: &str, _hosts: &[String]) -> Result<Box<dyn Fence>> {
        Ok(Box::new(Self))
    }
}

#[async_trait(?Send)]
impl Fence for NoRedirects {
    async fn stopped(&mut self) -> String {
        pending().await
    }

    async fn lower(self: Box<Self>, _stopped: Option<&str>) -> Result<()> {
        Ok(())
    }
}
