//! Waiting for the user to point an element out.

use protocol::{
    Result, TabId, error,
    page::steps::{AwaitPoint, Pointed},
};
use runtime::{Env, ports::Frame};

const POLL_MS: u64 = 100;
const DEADLINE_MS: u64 = 2000;
const PATIENCE_MS: u64 = 120_000;

/// Turns pointing on or off in every frame of the tab, and gives what was pointed at since the last call.
pub async fn poll(env: &Env, tab: TabId, on: bool) -> Option<(Frame, Pointed)> {
    let ask = async |frame: Frame| {
        let pointed = agent::direct(env).call_page(DEADLINE_MS, &frame, &AwaitPoint { on }).await.ok()??;
        Some((frame, pointed))
    };
    let frames = env.ports.pages.frames(tab).await.unwrap_or_default();
    futures::future::join_all(frames.into_iter().map(ask)).await.into_iter().flatten().next()
}

/// Keeps pointing on for as long as it is polled, and hands over each element.
pub async fn follow(env: &Env, tab: TabId, mut found: impl FnMut(Frame, Pointed)) {
    loop {
        if let Some((frame, pointed)) = poll(env, tab, true).await {
            found(frame, pointed);
        }
        env.ports.clock.sleep(POLL_MS).await;
    }
}

/// The next element that the user clicks in the tab.
pub async fn once(env: &Env, tab: TabId) -> Result<Pointed> {
    let _awake = env.ports.host.keep_awake();
    let look = async || {
        env.ports.tabs.get(tab).await?;
        Ok(poll(env, tab, true).await)
    };
    let found = env.poll(POLL_MS, PATIENCE_MS, look).await?;
    poll(env, tab, false).await;
    found.map(|(_, pointed)| pointed).ok_or_else(|| error!(Timeout, "Nothing was clicked in the page. Try again."))
}
