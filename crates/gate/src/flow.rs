//! What the caller composed, on its way out.

use policy::{Place, Provenance, Verdict, mentions, urls::WebUrl};
use protocol::{Result, bail, page::guard::HasLink, safety::ActivityKind};
use runtime::ports::Frame;

use crate::{Cx, pages::call_page};

/// Markup that names more hosts than this is refused, in place of a question for each.
const MAX_HOSTS: usize = 8;
const LINK_DEADLINE_MS: u64 = 5_000;

impl Cx {
    /// Before data that the caller composed goes to the host of `url` in a way that has no check of its own.
    pub async fn allow_send(&self, url: &str, data: &str) -> Result<()> {
        let to = WebUrl::parse(url, None)?.place;
        self.allow_value(&to, data).await?;
        self.log(ActivityKind::Sent, &to.site, data);
        Ok(())
    }

    /// Before CSS or an attribute enters the frame.
    pub async fn allow_markup(&self, frame: &Frame, text: &str) -> Result<()> {
        if mentions::embeds_document(text) {
            self.allow_script(frame, text).await.map(drop)
        } else {
            self.allow_source(frame, text).await
        }
    }

    /// Source text reaches the page, and every host that it names.
    pub(crate) async fn allow_source(&self, frame: &Frame, text: &str) -> Result<()> {
        let page = self.allow_act_on(frame).await?;
        let mut hosts = mentions::hosts_in(text);
        if hosts.len() > MAX_HOSTS {
            bail!(LimitExceeded, "The text names more than {MAX_HOSTS} hosts. Use fewer URLs.");
        }
        hosts.retain(|host| *host != page);
        for to in [&page].into_iter().chain(&hosts) {
            self.allow_flow(to, text).await?;
            self.log(ActivityKind::Sent, &to.site, text);
        }
        Ok(())
    }

    /// Before an address that the page holds is requested because the caller picked its element.
    pub async fn allow_link(&self, href: &str) -> Result<()> {
        let url = WebUrl::resolve(href, None)?;
        url.check_navigation()?;
        self.note_links([href]).await?;
        let provenance = self.book().await?.read().provenance(&url.url);
        self.allow_url(&url, provenance).await.map(drop)
    }

    /// The other hosts that `url` may reach because the page built it from the caller's own text.
    pub(crate) async fn echoed_hosts(&self, url: &WebUrl) -> Result<Vec<Place>> {
        let mut hosts = self.book().await?.read().planted_in(url);
        if !hosts.is_empty() {
            let page = self.page_in_reach().await.map(|(_, place)| place);
            hosts.retain(|host| Some(host) != page.as_ref());
        }
        Ok(hosts)
    }

    /// One value, which is exempt if the user typed it whole for this site.
    pub(crate) async fn allow_value(&self, to: &Place, value: &str) -> Result<()> {
        let unsettled = matches!(self.judge(|judge| judge.flow(to)).await?, Verdict::Ask(_));
        if unsettled && self.write_ledger(|ledger| ledger.take_typed_value(value, to)).await? {
            return Ok(());
        }
        self.allow_flow(to, value).await
    }

    pub(crate) async fn allow_flow(&self, to: &Place, data: &str) -> Result<()> {
        self.note_concern(to);
        self.require(data, |judge| judge.flow(to)).await?;
        self.write_ledger(|ledger| ledger.note_composed(data)).await
    }

    /// A URL, which can carry as much as the caller's part in choosing it. Returns whether it spent a free link.
    pub(crate) async fn allow_url(&self, url: &WebUrl, provenance: Provenance) -> Result<bool> {
        let to = &url.place;
        self.note_concern(to);
        self.require("", |judge| judge.unblocked(&to.site)).await?;
        match provenance {
            Provenance::Fixed => {}
            Provenance::Link => {
                let unsettled = matches!(self.judge(|judge| judge.flow(to)).await?, Verdict::Ask(_));
                if unsettled && self.write_ledger(|ledger| ledger.take_free_link()).await? {
                    return Ok(true);
                }
                self.require(url.as_str(), |judge| judge.flow(to)).await?;
            }
            Provenance::Composed => {
                self.require(url.as_str(), |judge| judge.flow(to)).await?;
                self.write_ledger(|ledger| ledger.note_composed(&url.url[url::Position::BeforePath..])).await?;
            }
        }
        Ok(false)
    }

    /// Who chose `url`. A snapshot shows no link's address, so the session's page is asked too.
    pub(crate) async fn provenance(&self, url: &WebUrl) -> Result<Provenance> {
        let book = self.book().await?;
        let unknown = book.read().provenance(&url.url) == Provenance::Composed;
        if unknown && self.page_links_to(url).await {
            self.note_links([url.as_str()]).await?;
        }
        Ok(book.read().provenance(&url.url))
    }

    async fn page_links_to(&self, url: &WebUrl) -> bool {
        let Some((frame, place)) = self.page_in_reach().await else { return false };
        let read = self.book().await.is_ok_and(|book| book.read().has_read(&policy::Source::of(&place)));
        let call = HasLink { url: url.as_str().into() };
        read && (frame.url == call.url || call_page(&self.env, LINK_DEADLINE_MS, &frame, &call).await == Ok(true))
    }

    /// The top frame of the call's tab, unless the session may not know what it holds.
    pub(crate) async fn page_in_reach(&self) -> Option<(Frame, Place)> {
        let frame = self.top_frame().await.ok()?;
        let place = Place::of_url(&frame.url)?;
        self.in_reach(&place).await.then_some((frame, place))
    }
}
