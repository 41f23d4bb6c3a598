//! The extension's store of evidence: everything that was read as text.

mod keep;
mod search;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

pub use keep::{listen, settled};
use protocol::{
    Event, Result,
    evidence::{About, Capture, Citation, DeleteEvidence},
};
use runtime::{Env, ports::Write, records::Record};
pub use search::search;
use serde::{Deserialize, Serialize};

use crate::state;

/// Kept apart from the text, so that listing and eviction read little.
#[derive(Serialize, Deserialize)]
struct Item {
    #[serde(flatten)]
    about: About,
    bytes: u64,
}

impl Record for Item {
    const TABLE: &'static str = "evidence";
    const VERSION: u32 = 1;
}

#[derive(Serialize, Deserialize)]
struct Text(String);

impl Record for Text {
    const TABLE: &'static str = "evidence_text";
    const VERSION: u32 = 1;
}

/// Under `owner/id`: a conversation or a research task relies on this evidence.
#[derive(Serialize, Deserialize)]
struct Pin(String);

impl Record for Pin {
    const TABLE: &'static str = "evidence_pins";
    const VERSION: u32 = 1;
}

pub async fn get(env: &Env, id: &str) -> Result<Option<Capture>> {
    settled(env).await;
    let (item, text) = futures::try_join!(env.disk().get::<Item>(id), env.disk().get::<Text>(id))?;
    Ok(item.zip(text).map(|(item, Text(text))| Capture { about: item.about, text }))
}

/// Those of the captures that are still stored.
pub async fn get_all(env: &Env, ids: &[impl AsRef<str>]) -> Result<Vec<Capture>> {
    Ok(futures::future::try_join_all(ids.iter().map(|id| get(env, id.as_ref()))).await?.into_iter().flatten().collect())
}

pub async fn check(env: &Env, answer: &str) -> Result<Vec<Citation>> {
    Ok(evidence::citations::check(answer, &get_all(env, &evidence::citations::cited_ids(answer)).await?))
}

/// Keeps the size cap away from this evidence until [`unpin`] is called for `owner`.
pub async fn pin(env: &Env, owner: &str, ids: &[impl AsRef<str>]) -> Result<()> {
    let pin = |id: &str| Write::put(&format!("{owner}/{id}"), &Pin(id.into()));
    env.disk().write(ids.iter().map(|id| pin(id.as_ref())).collect()).await
}

pub async fn unpin(env: &Env, owner: &str) -> Result<()> {
    env.disk().write(vec![Write::delete_all::<Pin>(&format!("{owner}/"))]).await
}

/// Deletes at the user's wish, cited or not. Returns how many captures went.
pub async fn delete(env: &Env, which: &DeleteEvidence) -> Result<usize> {
    settled(env).await;
    let site = match which {
        DeleteEvidence::Site { site } => Some(policy::Site::parse(site)?),
        _ => None,
    };
    let size = &state::worker(env).evidence_bytes;
    let mut size = size.lock().await;
    let mut items = items(env).await?;
    items.retain(|Item { about, .. }| match which {
        DeleteEvidence::Item { id } => about.id == *id,
        DeleteEvidence::Site { .. } => site.as_ref().is_some_and(|site| site_of(about) == site.as_str()),
        DeleteEvidence::All => true,
    });
    remove(env, &items).await?;
    *size = None;
    env.events.send(Event::changed("evidence"));
    Ok(items.len())
}

async fn items(env: &Env) -> Result<Vec<Item>> {
    Ok(env.disk().list::<Item>("").await?.into_iter().map(|(_, item)| item).collect())
}

async fn pinned(env: &Env) -> Result<HashSet<String>> {
    Ok(env.disk().list::<Pin>("").await?.into_iter().map(|(_, Pin(id))| id).collect())
}

async fn remove(env: &Env, items: &[Item]) -> Result<()> {
    let both = |item: &Item| [Write::delete::<Item>(&item.about.id), Write::delete::<Text>(&item.about.id)];
    env.disk().write(items.iter().flat_map(both).collect()).await
}

fn site_of(about: &About) -> String {
    policy::Place::of_url(&about.url).map_or_else(String::new, |place| place.site.as_str().into())
}
