//! Sending a tab to a URL.

use std::pin::pin;

use futures::{
    FutureExt,
    future::{Either, select},
};
use policy::{Level, Place, Provenance, Rule, urls::WebUrl};
use protocol::{Error, Result, TabId, bail, error, safety::ActivityKind, text::clip};
use runtime::ports::Fence;

use crate::{Cx, Output, state};

const MAX_HOPS: usize = 10;
/// The browser may report a failed load just before it says which request was stopped.
const REPORT_MS: u64 = 300;
const WIND_DOWN_MS: u64 = 2_000;

/// Permission to load one URL. [`Cx::travel`] uses it.
pub struct Route {
    url: WebUrl,
    provenance: Provenance,
    /// The tab is a tool's own, and is only read.
    reading: bool,
}

impl Route {
    pub fn url(&self) -> &str {
        self.url.as_str()
    }
}

impl Cx {
    /// Before `tab`, or a new tab, is sent to `url`, which may be relative to the call's page.
    pub async fn allow_navigation(&self, tab: Option<TabId>, url: &str) -> Result<Route> {
        match tab {
            Some(tab) => self.allow_write(tab).await?,
            None => self.allow_change()?,
        }
        let route = self.route(url, false).await?;
        if tab.is_some() {
            self.note_intent(crate::observer::Intent::Navigate { url: route.url() }).await;
        }
        Ok(route)
    }

    /// Before `url` is rendered in a background tab that the tool reads and closes. Ask may do this.
    pub async fn allow_rendering(&self, url: &str) -> Result<Route> {
        self.route(url, true).await
    }

    /// Before a tab is opened in place of a pop-up that the browser refused. Such a tab carries cookies that a page's
    /// own navigation would not.
    pub(crate) async fn allow_popup(&self, url: &str) -> Result<()> {
        let url = WebUrl::resolve(url, None)?;
        url.check_navigation()?;
        self.require("", |judge| judge.reach(&url.place.site, Level::Act)).await
    }

    /// For a URL that a model composed and that the user approved earlier. Where it redirects to was not approved.
    pub async fn approved_route(&self, url: &str) -> Result<Route> {
        let url = WebUrl::parse(url, None)?;
        self.require("", |judge| judge.unblocked(&url.place.site)).await?;
        Ok(Route { url, provenance: Provenance::Composed, reading: false })
    }

    async fn route(&self, url: &str, reading: bool) -> Result<Route> {
        let base = self.page_in_reach().await.map(|(frame, _)| frame.url);
        let url = WebUrl::parse(url, base.as_deref())?;
        let route = Route { provenance: self.provenance(&url).await?, url, reading };
        self.allow_route(&route).await.map(|()| route)
    }

    async fn allow_route(&self, Route { url, provenance, reading }: &Route) -> Result<()> {
        let (site, mode) = (&url.place.site, self.session.mode.get());
        self.note_concern(&url.place);
        if *reading {
            policy::commit::request::refuse_command(url.as_str())?;
            self.allow_address(url).await?;
            self.require("", |judge| judge.cookies(site, *provenance, mode)).await?;
        } else {
            url.check_navigation()?;
            self.require("", |judge| judge.opening(url, *provenance)).await?;
            self.note_acting(&url.place);
        }
        self.allow_url(url, *provenance).await?;
        self.clear_address(url).await?;
        if *provenance == Provenance::Composed {
            self.log(ActivityKind::Sent, site, url.as_str());
        }
        Ok(())
    }

    /// Runs `load`, which sends the tab along the route that it is given and waits for the page. A composed URL, and any
    /// that is rendered in the background, is fenced in: a redirect to another host is stopped before it is sent,
    /// and is loaded in turn only if it passes the same checks.
    pub async fn travel<T>(&self, tab: TabId, mut route: Route, load: impl AsyncFn(&Route) -> Result<T>) -> Result<T> {
        if !route.reading && (route.provenance != Provenance::Composed || !Rule::Flow.holds()) {
            return load(&route).await;
        }
        let redirects = state::raw(&self.env).redirects.get()?;
        for _ in 0..MAX_HOPS {
            let mut fence = redirects.fence(tab, route.url(), &aliases(&route.url.place)).await?;
            let outcome = match select(fence.stopped(), pin!(load(&route))).await {
                Either::Left((stopped, _)) => Err(stopped),
                Either::Right((loaded, stopped)) => {
                    let patience = if loaded.is_ok() { 0 } else { REPORT_MS };
                    self.env.within(patience, stopped).await.map_or(Ok(loaded), Err)
                }
            };
            match outcome {
                Ok(loaded) => {
                    self.call.fences.borrow_mut().push(fence);
                    return loaded;
                }
                Err(stopped) => {
                    route.url = self.bar(fence, &stopped).await?;
                    // A stopped load reports its failure late, where the next load would take it for its own.
                    self.env.wait_for_tab(tab, WIND_DOWN_MS, |_| true).await.ok();
                }
            }
            self.allow_route(&route).await.map_err(|error| stopped_redirect(&route.url, error))?;
        }
        bail!(LimitExceeded, "The URL redirected across hosts more than {MAX_HOPS} times. Use another.")
    }

    /// Keeps a stopped URL from being sent by a reload, or by a tool that fetches the tab's own address.
    async fn bar(&self, fence: Box<dyn Fence>, stopped: &str) -> Result<WebUrl> {
        fence.lower(Some(stopped)).await?;
        let url = WebUrl::resolve(stopped, None)?;
        self.write_ledger(|ledger| ledger.note_stopped(&url)).await.map(|()| url)
    }

    /// Ends the call's fences. One that has stopped something since the load replaces the result.
    pub(crate) async fn lower_fences(&self, mut result: Result<Output>) -> Result<Output> {
        for mut fence in self.call.fences.take() {
            let Some(stopped) = fence.stopped().now_or_never() else {
                fence.lower(None).await?;
                continue;
            };
            self.bar(fence, &stopped).await?;
            let url = clip(&stopped, 2_000);
            result = Err(error!(
                PermissionDenied,
                "The page then sent the tab to {url}, which was stopped. Open that URL if the task needs it."
            ));
        }
        result
    }
}

pub(crate) fn stopped_redirect(to: &WebUrl, error: Error) -> Error {
    Error::new(error.code, format!("A redirect to {} was stopped. {}", to.place.host, error.message))
}

/// The host, with and without `www.`.
fn aliases(place: &Place) -> Vec<String> {
    let other = place.host.strip_prefix("www.").map_or_else(|| format!("www.{}", place.host), str::to_owned);
    let other = Place::parse(&other).ok().filter(|other| other.is_alias_of(place));
    [place.host.clone()].into_iter().chain(other.map(|other| other.host)).collect()
}
