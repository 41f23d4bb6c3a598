//! Web search, through the engine that the user chose.

pub use extract::Hit;
use policy::urls::WebUrl;
use protocol::{Result, bail, safety::ActivityKind};
use runtime::ports::HttpRequest;

use crate::{Cx, transfer::redirect_of};

const MAX_QUERY_CHARS: usize = 500;
const MAX_BYTES: usize = 4 << 20;
const MAX_HOPS: usize = 4;

impl Cx {
    /// The engine's results, best first. No cookies are sent.
    pub async fn search(&self, query: &str) -> Result<Vec<Hit>> {
        let query = query.trim();
        if !(1..=MAX_QUERY_CHARS).contains(&query.chars().count()) {
            bail!(InvalidArgument, "A query is 1 to {MAX_QUERY_CHARS} characters long. Use a few key words.");
        }
        let mut url = self.search_url(query).await?;
        let engine = url.place.clone();
        self.require(query, |judge| judge.search(&engine)).await?;
        // An engine may turn a URL in the query into a link. A bare domain is only a word to search for.
        if query.contains('/') {
            self.write_ledger(|ledger| ledger.note_composed(query)).await?;
        }
        self.log(ActivityKind::Sent, &engine.site, query);
        for _ in 0..MAX_HOPS {
            let page = self.send(HttpRequest::new("GET", url.as_str()), MAX_BYTES, None).await?;
            if let Some(location) = redirect_of(&page) {
                url = WebUrl::resolve(location, Some(&page.url))?;
                // An engine may offer shortcuts that forward the query to any site.
                if !url.place.is_alias_of(&engine) {
                    bail!(
                        Network,
                        "{} redirected the search to {}, which was not followed. Use plain words.",
                        engine.host,
                        url.place.host
                    );
                }
                continue;
            }
            // DuckDuckGo answers 202 with a challenge when it takes the browser for a robot.
            if page.status != 200 {
                let (host, status) = (&engine.host, page.status);
                bail!(
                    Network,
                    "{host} answered with status {status}. Try later, or the user can change the engine in the settings."
                );
            }
            let text = extract::decode(&page.bytes, page.content_type()).unwrap_or_default();
            let hits = extract::search_results(&text, &page.url);
            self.note_links(hits.iter().map(|hit| &hit.url)).await?;
            return Ok(hits);
        }
        bail!(Network, "{} keeps redirecting. The user can change the engine in the settings.", engine.host)
    }

    /// The user entered this address, so it may be on their own network.
    async fn search_url(&self, query: &str) -> Result<WebUrl> {
        let template = self.env.settings().await?.search_url.clone();
        let with = |words: &str| WebUrl::resolve(&template.trim().replace("{query}", words), None).ok();
        let words: String = url::form_urlencoded::byte_serialize(query.as_bytes()).collect();
        match (with(&words), with("")) {
            (Some(url), Some(bare)) if template.contains("{query}") && url.place == bare.place => {
                url.check_navigation().map(|()| url)
            }
            _ => bail!(
                InvalidArgument,
                "The search engine must be an http(s) URL with {{query}} in it. The user can mend it in the settings."
            ),
        }
    }
}
