//! What the user, or the agent's own machinery, asks of the browser: no model and no page has a say in it.

use policy::{Judge, Ledger, Standing, Verdict, urls::WebUrl};
use protocol::{
    Result, TabId, bail,
    page::{PageCall, Rect},
};
use runtime::{
    Env,
    ports::{Frame, HttpRequest, HttpResponse, Picture, Socket, Tab},
};

use crate::{pages::call_page, state::raw};

const LOAD_MS: u64 = 30_000;

/// Made once, by [`install`](crate::install). The agent keeps it, and so the crates below the agent, where the tools
/// are, cannot come by one.
#[derive(Clone, Copy)]
pub struct DirectKey(pub(crate) ());

impl DirectKey {
    pub fn open(self, env: &Env) -> Direct<'_> {
        Direct { env, key: self }
    }
}

#[derive(Clone, Copy)]
pub struct Direct<'a> {
    pub env: &'a Env,
    pub key: DirectKey,
}

impl Direct<'_> {
    /// Calls a content module with no check. The answer must reach no model.
    pub async fn call_page<C: PageCall>(self, deadline_ms: u64, frame: &Frame, call: &C) -> Result<C::Reply> {
        call_page(self.env, deadline_ms, frame, call).await
    }

    /// Opens a tab in the background, and gives its page time to load. The address rules and the user's blocks hold
    /// here too, since a schedule or a restored run loads its page with nobody watching.
    pub async fn open_tab(self, url: Option<&str>) -> Result<Tab> {
        let tabs = &raw(self.env).tabs;
        let Some(url) = url else { return tabs.open("about:blank").await };
        let Ok(url) = WebUrl::resolve(url, None) else {
            bail!(UrlRejected, "A task starts on an http or https address without a password in it. Check the URL.");
        };
        url.check_navigation()?;
        let standing = self.env.kept::<Standing>().await?;
        let judge = Judge { standing: &standing, ledger: &Ledger::default(), unattended: true, for_client: false };
        if let Verdict::Refuse(refusal) = judge.unblocked(&url.place.site) {
            return Err(refusal);
        }
        let tab = tabs.open(url.as_str()).await?.id;
        // A new tab shows a finished blank page until its navigation begins.
        self.env.wait_for_tab(tab, LOAD_MS, |tab| tab.url.starts_with("http")).await?;
        self.env.ports.tabs.get(tab).await
    }

    pub async fn activate_tab(self, tab: TabId) -> Result<()> {
        raw(self.env).tabs.activate(tab).await
    }

    pub async fn close_tab(self, tab: TabId) -> Result<()> {
        raw(self.env).tabs.close(tab).await
    }

    pub async fn capture(self, tab: TabId, area: Option<Rect>) -> Result<Box<dyn Picture>> {
        raw(self.env).camera.get()?.capture(tab, area).await
    }

    /// A request to an address that the user gave, such as their model's.
    pub async fn send(self, request: HttpRequest) -> Result<HttpResponse> {
        raw(self.env).http.send(request).await
    }

    /// Where the browser can, leaves `Origin` out of the extension's own requests to exactly this URL.
    pub async fn hide_origin(self, url: &str) {
        if let Ok(rewrite) = raw(self.env).origin_rewrite.get() {
            rewrite.hide_origin(url).await;
        }
    }

    pub fn open_socket(self, url: &str) -> Result<Box<dyn Socket>> {
        raw(self.env).sockets.get()?.open(url)
    }
}
