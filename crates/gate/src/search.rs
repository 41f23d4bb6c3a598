//! Web search, through the engine that the user chose.

pub use extract::Hit;
use policy::{
    address::{Network, network_of},
    secrets::Vault,
    urls::{WebUrl, origin_of},
};
use protocol::{
    Result, bail,
    safety::ActivityKind,
    search::{ENGINES, TAVILY},
};
use runtime::ports::HttpRequest;
use serde_json::json;

use crate::{Cx, state, transfer::redirect_of};

const MAX_QUERY_CHARS: usize = 500;
const MAX_BYTES: usize = 4 << 20;
const MAX_HOPS: usize = 4;
/// Free plans allow a query a second, and engines take a faster caller for a robot.
const GAP_MS: u64 = 1100;
const OTHER_ENGINE: &str = "Try later, or the user can choose another engine in the settings: Brave or Tavily with a key, or a SearXNG address.";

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
        if network_of(&engine.host) == Network::Public {
            self.wait_for_turn().await;
        }
        self.log(ActivityKind::Sent, &engine.site, query);
        for _ in 0..MAX_HOPS {
            let page = self.send(self.search_request(&url, query).await?, MAX_BYTES, None).await?;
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
            let text = extract::decode(&page.bytes, page.content_type()).unwrap_or_default();
            let hits = if page.status == 200 { extract::search_results(&text, &page.url) } else { Vec::new() };
            let (host, status) = (&engine.host, page.status);
            if hits.is_empty() && extract::is_challenge(&text, query) {
                bail!(
                    Network,
                    "{host} asked for proof that a person is searching, so it gave no results. {OTHER_ENGINE}"
                );
            }
            match status {
                200 => {}
                401 => bail!(Network, "{host} did not accept its key. The user can enter it again in the settings."),
                429 => bail!(Network, "{host} is limiting searches (status 429). {OTHER_ENGINE}"),
                _ => bail!(Network, "{host} answered with status {status}. {OTHER_ENGINE}"),
            }
            self.note_links(hits.iter().map(|hit| &hit.url)).await?;
            return Ok(hits);
        }
        bail!(Network, "{} keeps redirecting. The user can change the engine in the settings.", engine.host)
    }

    async fn wait_for_turn(&self) {
        let (next, now) = (&state::worker(&self.env).next_search, self.env.now());
        let turn = next.get().max(now);
        next.set(turn + GAP_MS);
        if turn > now {
            self.env.ports.clock.sleep(turn - now).await;
        }
    }

    /// An engine's key goes to its own origin alone.
    async fn search_request(&self, url: &WebUrl, query: &str) -> Result<HttpRequest> {
        let (request, origin) = (HttpRequest::new("GET", url.as_str()), origin_of(url.as_str()));
        let engine = ENGINES.iter().find(|engine| engine.origin == origin);
        let Some(secret) = engine.and_then(|engine| engine.secret) else { return Ok(request) };
        let vault = self.env.kept::<Vault>().await?;
        let Some(key) = vault.api_key(secret, &origin) else {
            bail!(
                InvalidArgument,
                "{} needs a key. The user can enter it beside the engine in the settings.",
                url.place.host
            );
        };
        if origin != TAVILY.origin {
            let headers =
                vec![("accept".into(), "application/json".into()), ("x-subscription-token".into(), key.into())];
            return Ok(HttpRequest { headers, ..request });
        }
        let headers =
            vec![("content-type".into(), "application/json".into()), ("authorization".into(), format!("Bearer {key}"))];
        let body = Some(json!({"query": query, "max_results": 10}).to_string().into_bytes());
        Ok(HttpRequest { headers, body, ..HttpRequest::new("POST", format!("{origin}{}", url.url.path())) })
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
