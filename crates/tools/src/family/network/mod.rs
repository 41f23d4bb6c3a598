//! Reading the web without moving the user's tab.

mod excerpt;
mod fetch;
mod research;
mod source;

pub(crate) use fetch::Document;
use gate::{Cx, Declaration, Effect, Output, Spec, Tool, declare};
use protocol::{Result, Tier};
pub use research::load_approved;
use runtime::notes::Family;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

const DEFAULT_RESULTS: usize = 8;

pub fn tools() -> Vec<Declaration> {
    vec![
        declare::<fetch::FetchUrl>(),
        declare::<WebSearch>(),
        declare::<research::ResearchUrl>(),
        declare::<source::ReadPageSource>(),
    ]
}

#[derive(Deserialize, JsonSchema)]
struct WebSearch {
    query: String,
    limit: Option<usize>,
}

impl Tool for WebSearch {
    const SPEC: Spec = Spec::new("web_search", Effect::Fetch, "Search the web. Read a result with fetch_url.")
        .ask()
        .tier(Tier::Mid)
        .family(Family::Web);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let mut hits = cx.search(&self.query).await?;
        hits.truncate(self.limit.unwrap_or(DEFAULT_RESULTS).max(1));
        let listed =
            hits.iter().zip(1..).map(|(hit, rank)| format!("{rank}. {}\n{}\n{}", hit.title, hit.url, hit.snippet));
        let text = match listed.map(|entry| entry.trim_end().to_owned()).collect::<Vec<_>>().join("\n") {
            text if text.is_empty() => "The engine's answer holds no results. Try other words.".into(),
            text => text,
        };
        Ok(Output { data: Some(json!({"results": hits})), ..Output::text(text).about(self.query) })
    }
}
