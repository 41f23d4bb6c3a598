//! The index for searching the history: each conversation's distinct words, in one small record.

use std::collections::{BTreeSet, HashMap};

use protocol::{
    Result,
    chat::{Body, Entry},
};
use runtime::{
    Env,
    ports::Write,
    records::{Record, decode},
};

use super::records::{Head, StoredEntry, Words};

#[derive(Default)]
pub(super) struct Index {
    words: BTreeSet<String>,
    is_stored: bool,
}

impl Index {
    pub fn of(stored: Option<Words>, entries: &[Entry]) -> Self {
        let mut index = Self::default();
        match stored {
            Some(Words(words)) => {
                index.add(&words);
                index.is_stored = true;
            }
            None => entries.iter().for_each(|entry| index.add_entry(entry)),
        }
        index
    }

    pub fn add(&mut self, text: &str) {
        for word in text.to_lowercase().split_whitespace() {
            self.is_stored &= !self.words.insert(word.into());
        }
    }

    pub fn add_entry(&mut self, entry: &Entry) {
        match &entry.body {
            Body::User { text, context } => self.add(&format!("{text} {}", context.join(" "))),
            Body::Assistant { text, .. } => self.add(text),
            _ => {}
        }
    }

    fn record(&self) -> Words {
        Words(self.words.iter().map(String::as_str).collect::<Vec<_>>().join(" "))
    }

    /// The write that stores it, if it has changed since the last.
    pub fn take_write(&mut self, conversation: &str) -> Option<Write> {
        (!std::mem::replace(&mut self.is_stored, true)).then(|| Write::put(conversation, &self.record()))
    }
}

/// The words of each of `conversations`. Those that have no index, as after an upgrade or a restore, get one now.
pub(super) async fn of_all(env: &Env, conversations: impl Iterator<Item = &str>) -> Result<HashMap<String, String>> {
    let stored = env.ports.disk.scan(&format!("{}/", Words::TABLE)).await?;
    let readable = |(key, text): (String, String)| {
        Some((key[Words::TABLE.len() + 1..].to_owned(), decode::<Words>(&text).ok()?.0))
    };
    let mut all: HashMap<_, _> = stored.into_iter().filter_map(readable).collect();
    for id in conversations {
        if !all.contains_key(id) {
            all.insert(id.into(), build(env, id).await?);
        }
    }
    Ok(all)
}

async fn build(env: &Env, id: &str) -> Result<String> {
    let (disk, mut index) = (&env.ports.disk, Index::default());
    for key in disk.keys(&format!("{}/{id}/", StoredEntry::TABLE)).await? {
        if let Some(Ok(StoredEntry(entry))) = disk.get(&key).await?.as_deref().map(decode) {
            index.add_entry(&entry);
        }
    }
    // One that is in use stores its own, and one that was deleted meanwhile must leave no words behind.
    if disk.get(&format!("{}/{id}", Head::TABLE)).await?.is_some() && super::Chat::loaded(env, id).is_none() {
        env.disk().put(id, &index.record()).await?;
    }
    Ok(index.record().0)
}
