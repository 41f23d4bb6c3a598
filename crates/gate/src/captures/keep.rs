//! Adding to the store, within its size cap.

use std::rc::Rc;

use futures::{FutureExt, channel::mpsc::UnboundedReceiver};
use protocol::{Event, Result, SessionId, evidence::Capture};
use runtime::{Env, ports::Write};

use super::{Item, Text, items, pinned, remove};
use crate::{Cx, state};

/// Receives every capture that is kept from now on, with the session that read it.
pub fn listen(env: &Env) -> UnboundedReceiver<(SessionId, Rc<Capture>)> {
    state::worker(env).evidence_kept.listen()
}

/// Waits until all that has been kept so far is stored.
pub async fn settled(env: &Env) {
    let latest = state::worker(env).evidence_write.borrow().clone();
    if let Some(write) = latest {
        write.await;
    }
}

impl Cx {
    /// Keeps text that was read as evidence. Returns its id, or none where nothing may be kept. The call does not
    /// wait for the disk; whoever reads the store does.
    pub async fn keep_evidence(&self, url: &str, title: &str, published: Option<&str>, text: &str) -> Option<String> {
        let env = &self.env;
        if text.trim().is_empty() || !self.keeps_evidence().await {
            return None;
        }
        let (url, title, text) = (self.scrub(url).await, self.scrub(title).await, self.scrub(text).await);
        let capture = Rc::new(evidence::capture(&url, &title, published, &text, env.now()));
        state::worker(env).evidence_kept.send((self.session.id.clone(), capture.clone()));
        let id = capture.about.id.clone();
        enqueue(env, capture);
        Some(id)
    }

    /// False when the user has turned evidence off, and in a private window.
    pub async fn keeps_evidence(&self) -> bool {
        let private = match self.tab() {
            // A tab that has closed cannot say that it was not private.
            Ok(tab) => self.env.ports.tabs.get(tab).await.map_or(true, |tab| tab.incognito),
            Err(_) => false,
        };
        !private && self.env.settings().await.is_ok_and(|settings| settings.keep_evidence)
    }
}

fn enqueue(env: &Rc<Env>, capture: Rc<Capture>) {
    let (queue, worker) = (&state::worker(env).evidence_write, env.clone());
    let earlier = queue.take();
    let write = async move {
        if let Some(earlier) = earlier {
            earlier.await;
        }
        if let Err(fault) = store(&worker, &capture).await {
            worker.ports.host.warn(&format!("Evidence from {} was not kept. {fault}", capture.about.url));
        }
    };
    let write = write.boxed_local().shared();
    queue.replace(Some(write.clone()));
    env.spawn(write);
}

async fn store(env: &Env, Capture { about, text }: &Capture) -> Result<()> {
    let size = &state::worker(env).evidence_bytes;
    let mut size = size.lock().await;
    let item = Item { about: about.clone(), bytes: text.len() as u64 };
    if env.disk().get::<Item>(&about.id).await?.is_some() {
        // Read again and unchanged: it is as fresh as now, and the last to be evicted.
        return env.disk().put(&about.id, &item).await;
    }
    env.disk().write(vec![Write::put(&about.id, &item), Write::put(&about.id, &Text(text.clone()))]).await?;
    let cap = u64::from(env.settings().await?.evidence_cap_mb) * 1_000_000;
    *size = match size.take().map(|known| known + item.bytes) {
        Some(total) if total <= cap => Some(total),
        _ => Some(evict(env, cap, &about.id).await?),
    };
    env.events.send(Event::changed("evidence"));
    Ok(())
}

/// Deletes the oldest uncited captures while the store is over `cap`. Returns the bytes that remain.
async fn evict(env: &Env, cap: u64, newest: &str) -> Result<u64> {
    let mut items = items(env).await?;
    let mut total: u64 = items.iter().map(|item| item.bytes).sum();
    if total > cap {
        let pinned = pinned(env).await?;
        items.sort_by_key(|item| item.about.captured);
        items.retain(|item| {
            let goes = total > cap && item.about.id != newest && !pinned.contains(&item.about.id);
            total -= if goes { item.bytes } else { 0 };
            goes
        });
        remove(env, &items).await?;
    }
    Ok(total)
}
