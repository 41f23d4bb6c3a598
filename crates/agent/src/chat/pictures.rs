//! A step's pictures are stored apart from its entry, which keeps their types alone. So a conversation of any length
//! is quick to open, and a picture is read only when it is shown.

use protocol::{
    Result,
    calls::Image,
    chat::{Body, Entry},
    error,
};
use runtime::{
    Env,
    ports::Write,
    records::{Record, decode},
};

use super::{
    Chat,
    records::{Pictures, StoredEntry, key},
};

/// Takes the pictures out of `entry`, and returns the write that stores them.
pub(super) fn take(conversation: &str, entry: &mut Entry) -> Option<Write> {
    let Body::Step(step) = &mut entry.body else { return None };
    if step.images.iter().all(|image| image.base64.is_empty()) {
        return None;
    }
    let taken = |image: &mut Image| Image { mime: image.mime.clone(), base64: std::mem::take(&mut image.base64) };
    let pictures = Pictures(step.images.iter_mut().map(taken).collect());
    Some(Write::put(&key(conversation, entry.seq), &pictures))
}

/// Version 0.1 kept pictures in the entries. They are moved one entry at a time, since all may not fit in memory.
pub(super) async fn move_apart(env: &Env, conversation: &str) -> Result<()> {
    let disk = &env.ports.disk;
    for stored in disk.keys(&format!("{}/{conversation}/", StoredEntry::TABLE)).await? {
        let Some(Ok(mut entry)) = disk.get(&stored).await?.as_deref().map(decode::<StoredEntry>) else { continue };
        if let Some(pictures) = take(conversation, &mut entry.0) {
            disk.write(vec![pictures, Write::put(&key(conversation, entry.0.seq), &entry)]).await?;
        }
    }
    Ok(())
}

impl Chat {
    pub(super) async fn pictures(&self, seq: u32) -> Result<Vec<Image>> {
        self.flush().await?;
        let stored = self.records().get::<Pictures>(&key(self.id(), seq)).await?;
        stored.map(|pictures| pictures.0).ok_or_else(|| error!(NotFound, "That step's picture is no longer stored."))
    }
}
