//! Searching the store. The size cap keeps it small enough to read through.

use std::cmp::Reverse;

use protocol::{
    Result, bail,
    evidence::{Found, Hit},
};
use runtime::Env;

use super::{Item, Text, items, pinned, settled, site_of};

const MAX_HITS: usize = 50;
const MAX_QUERY_BYTES: usize = 1_000;
/// How many texts are in memory at once.
const BATCH: usize = 32;

/// The captures that hold every word of the query, in any case: those with the words in their title first, then the
/// newest.
pub async fn search(env: &Env, query: &str) -> Result<Found> {
    if query.len() > MAX_QUERY_BYTES {
        bail!(LimitExceeded, "A search is at most {MAX_QUERY_BYTES} bytes long. Use a few words.");
    }
    settled(env).await;
    let words: Vec<String> = query.split_whitespace().map(str::to_lowercase).collect();
    let has_all = |text: &str| {
        let lower = text.to_lowercase();
        words.iter().all(|word| lower.contains(word))
    };
    let (mut items, pinned) = (items(env).await?, pinned(env).await?);
    items.sort_by_cached_key(|Item { about, .. }| (!has_all(&about.title), Reverse(about.captured)));
    let mut hits = Vec::new();
    for batch in items.chunks(BATCH) {
        let texts =
            futures::future::try_join_all(batch.iter().map(|item| env.disk().get::<Text>(&item.about.id))).await?;
        for (Item { about, .. }, text) in batch.iter().zip(texts) {
            let text = text.map_or_else(String::new, |Text(text)| text);
            if words.is_empty() || has_all(&format!("{} {} {text}", about.title, about.url)) {
                let (snippet, cited) = (evidence::passages::snippet(&text, query), pinned.contains(&about.id));
                hits.push(Hit { source: about.clone(), site: site_of(about), snippet, cited });
            }
        }
        if hits.len() >= MAX_HITS {
            break;
        }
    }
    hits.truncate(MAX_HITS);
    Ok(Found { hits, items: items.len(), bytes: items.iter().map(|item| item.bytes).sum() })
}
