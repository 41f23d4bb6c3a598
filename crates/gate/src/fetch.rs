//! Requests from the background, one checked hop at a time.

use std::rc::Rc;

use policy::{
    Level, Provenance, Source, Verdict,
    commit::{
        Act,
        request::{self, Request},
    },
    secrets::has_placeholder,
    urls::WebUrl,
};
use protocol::{Result, bail, prompts::Card, safety::ActivityKind};
use runtime::ports::HttpRequest;

use crate::{
    Cx,
    navigation::stopped_redirect,
    transfer::{Fetched, Progress, redirect_of},
};

const DEFAULT_LIMIT: usize = 10 << 20;
const MAX_HOPS: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cookies {
    /// Where the rules allow them without a question.
    IfInReach,
    Required,
    Never,
}

/// A request that a tool wants to make.
#[derive(Clone)]
pub struct Fetch {
    /// It may be relative to the call's page.
    pub url: String,
    pub method: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<String>,
    cookies: Cookies,
    fixed: bool,
    limit: usize,
    progress: Option<Rc<Progress>>,
}

impl Fetch {
    pub fn get(url: impl Into<String>) -> Self {
        let (method, cookies) = ("GET".into(), Cookies::IfInReach);
        Self {
            url: url.into(),
            method,
            headers: Vec::new(),
            body: None,
            cookies,
            fixed: false,
            limit: DEFAULT_LIMIT,
            progress: None,
        }
    }

    /// The most bytes to accept.
    pub fn limit(self, limit: usize) -> Self {
        Self { limit, ..self }
    }

    pub fn on_progress(self, progress: impl Fn(u64, Option<u64>) + 'static) -> Self {
        Self { progress: Some(Rc::new(progress)), ..self }
    }

    /// Asks for a grant, if sending the user's cookies needs one.
    pub fn with_cookies(self) -> Self {
        Self { cookies: Cookies::Required, ..self }
    }

    pub fn without_cookies(self) -> Self {
        Self { cookies: Cookies::Never, ..self }
    }

    /// Says that code chose the URL, and that no model had a say in it.
    pub fn fixed(self) -> Self {
        Self { fixed: true, ..self }
    }

    /// What it carries besides its URL.
    fn payload(&self) -> Vec<(String, String)> {
        self.headers.iter().cloned().chain(self.body.clone().map(|body| ("Body".into(), body))).collect()
    }
}

impl Cx {
    /// Makes a request under every rule. A GET follows redirects, each checked before it is sent.
    pub async fn fetch(&self, mut fetch: Fetch) -> Result<Fetched> {
        let base = self.page_in_reach().await.map(|(frame, _)| frame.url);
        let mut url = WebUrl::parse(&fetch.url, base.as_deref())?;
        self.note_concern(&url.place);
        let changes = request::changes_things(&fetch.method, &url.url, &fetch.headers);
        if changes {
            self.allow_change()?;
        } else {
            request::refuse_command(url.as_str())?;
        }
        self.allow_address(&url).await?;
        let provenance = self.clear_request(&fetch, &url, changes).await?;
        let mut paid = self.allow_url(&url, provenance).await?;
        if changes {
            self.show_request(&fetch, &url).await?;
        }
        for _ in 0..MAX_HOPS {
            let cookies = self.sends_cookies(&fetch, &url, provenance).await?;
            if cookies {
                self.note_private(Source::of(&url.place)).await?;
            }
            self.call.sites_read.borrow_mut().insert(url.place.site.clone());
            let kind = if changes { ActivityKind::Sent } else { ActivityKind::Read };
            self.log(kind, &url.place.site, &format!("{} {}", fetch.method, url.as_str()));
            let (headers, body) = (fetch.headers.clone(), fetch.body.clone().map(String::into_bytes));
            let request = HttpRequest { headers, body, cookies, ..HttpRequest::new(&fetch.method, url.as_str()) };
            let fetched = self.send(request, fetch.limit, fetch.progress.as_deref()).await?;
            let Some(location) = redirect_of(&fetched).filter(|_| !changes) else { return Ok(fetched) };
            let next = WebUrl::resolve(location, Some(url.as_str()))?;
            if !next.place.is_alias_of(&url.place) {
                // One choice of a link costs one free link, however many hosts it passes.
                let carried = if paid { Provenance::Fixed } else { provenance };
                let carried = if self.echoed_hosts(&next).await?.is_empty() { carried } else { Provenance::Composed };
                let allowed = async {
                    self.allow_address(&next).await?;
                    self.allow_url(&next, carried).await
                };
                paid |= allowed.await.map_err(|error| stopped_redirect(&next, error))?;
                fetch.headers.clear();
            }
            if next.place.site != url.place.site && fetch.cookies == Cookies::Required {
                fetch.cookies = Cookies::IfInReach;
            }
            url = next;
        }
        bail!(LimitExceeded, "The URL redirected more than {MAX_HOPS} times. Open it in a tab, or use another.")
    }

    /// Calls an endpoint of a skill that the user enabled, which approves its method but not its data. `arguments`
    /// is all that the caller composed. It sends no cookies and follows no redirect.
    pub async fn call_skill(&self, request: HttpRequest, arguments: &str, limit: usize) -> Result<Fetched> {
        let url = WebUrl::resolve(&request.url, None)?;
        self.allow_address(&url).await?;
        self.require("", |judge| judge.unblocked(&url.place.site)).await?;
        if !arguments.is_empty() {
            self.allow_flow(&url.place, arguments).await?;
            self.log(ActivityKind::Sent, &url.place.site, arguments);
        }
        let fetched =
            self.send(HttpRequest { cookies: false, follow_redirects: false, ..request }, limit, None).await?;
        if redirect_of(&fetched).is_some() {
            bail!(
                Network,
                "{} redirected the skill's request, which is never followed. Mend the skill.",
                url.place.host
            );
        }
        Ok(fetched)
    }

    pub(crate) async fn allow_address(&self, url: &WebUrl) -> Result<()> {
        let tab_host = self.page_in_reach().await.map(|(_, place)| place.host);
        url.check_fetch(tab_host.as_deref(), self.env.settings().await?.allow_private_networks)
    }

    /// Checks all of a request but its URL, and says who chose it.
    async fn clear_request(&self, fetch: &Fetch, url: &WebUrl, changes: bool) -> Result<Provenance> {
        let payload: Vec<String> = fetch.payload().iter().map(|(name, value)| format!("{name}: {value}")).collect();
        if has_placeholder(&fetch.url) || payload.iter().any(|line| has_placeholder(line)) {
            bail!(
                PermissionDenied,
                "A secret resolves only in a page's field, never in a request. Use the site's form."
            );
        }
        if changes {
            if !self.book().await?.read().allow_api {
                bail!(
                    PermissionDenied,
                    "Requests that change things are off. Use the page, or the user can type /allow-api."
                );
            }
            self.require("", |judge| judge.reach(&url.place.site, Level::Act)).await?;
        }
        if changes || !payload.is_empty() {
            self.allow_flow(&url.place, &format!("{} {}\n{}", fetch.method, url.as_str(), payload.join("\n"))).await?;
            return Ok(Provenance::Composed);
        }
        let stopped = self.book().await?.read().was_stopped(&url.url);
        if fetch.fixed && !stopped && self.echoed_hosts(url).await?.is_empty() {
            Ok(Provenance::Fixed)
        } else {
            self.provenance(url).await
        }
    }

    async fn show_request(&self, fetch: &Fetch, url: &WebUrl) -> Result<()> {
        let body = fetch.body.clone().unwrap_or_default();
        let request = Request { method: fetch.method.clone(), url: url.as_str().into(), body, navigates: false };
        // The caller wrote all of it, so nothing is folded, and no approval of a task's saves covers it.
        let act = request.act().filter(|act| *act != Act::Save).unwrap_or(Act::Risk);
        let card = Card { fields: fetch.payload(), folded: Vec::new(), ..request.card(act, url.as_str()) };
        let deed = card.deed.clone();
        let consent = self.show_card(&url.place.site, card, !self.is_finance_url(url.as_str()).await).await?;
        self.note_own_request(&url.place.site, deed, consent, request.line());
        self.note_acting(&url.place);
        Ok(())
    }

    async fn sends_cookies(&self, fetch: &Fetch, url: &WebUrl, provenance: Provenance) -> Result<bool> {
        let (site, mode) = (&url.place.site, self.session.mode.get());
        match fetch.cookies {
            Cookies::Never => Ok(false),
            Cookies::Required => self.require("", |judge| judge.cookies(site, provenance, mode)).await.map(|()| true),
            Cookies::IfInReach => {
                self.judge(|judge| judge.is_familiar(site) && judge.cookies(site, provenance, mode) == Verdict::Allow)
                    .await
            }
        }
    }
}
