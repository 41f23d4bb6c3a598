//! A tab's counter of refs, and which frame holds each. Both outlast the worker and every document.

use std::rc::Rc;

use futures::lock::Mutex;
use gate::Cx;
use protocol::{
    FrameId, Ref, Result, TabId, bail, error,
    ids::TOP_FRAME,
    page::{PageCall, view::Leased},
};
use runtime::{Env, Signal, ports::Frame, records::Record};
use serde::{Deserialize, Serialize};

use crate::state;

const TOP_DEADLINE_MS: u64 = 30_000;
/// One stuck advertisement must not hold up the view of a page.
pub(super) const SUBFRAME_DEADLINE_MS: u64 = 8_000;
const MAX_SPANS: usize = 2_000;
/// More than any one call can use. The page's process reports the counter, and must not be able to exhaust it.
const MAX_REFS_PER_CALL: u32 = 1_000_000;

/// The refs from `start` up to `end` are in `frame`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Span {
    frame: FrameId,
    start: u32,
    end: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Ledger {
    /// The last number that was given out.
    last: u32,
    /// The end of the top frame's latest refs. It holds all that no span accounts for.
    top_end: u32,
    spans: Vec<Span>,
}

impl Record for Ledger {
    const TABLE: &'static str = "refs";
    const VERSION: u32 = 1;
}

impl Ledger {
    fn end_of(&self, frame: FrameId) -> u32 {
        match frame {
            TOP_FRAME => self.top_end,
            _ => self.spans.iter().rfind(|span| span.frame == frame).map_or(0, |span| span.end),
        }
    }

    /// Notes that `frame` has been read, and has taken the refs up to `end`.
    fn note(&mut self, frame: FrameId, end: u32) {
        let start = self.last + 1;
        let end = end.clamp(start, start.saturating_add(MAX_REFS_PER_CALL));
        if end == start && self.end_of(frame) > 0 {
            return;
        }
        self.last = end - 1;
        match self.spans.last_mut() {
            _ if frame == TOP_FRAME => self.top_end = end,
            Some(span) if (span.frame, span.end) == (frame, start) => span.end = end,
            _ => self.spans.push(Span { frame, start, end }),
        }
        self.spans.drain(..self.spans.len().saturating_sub(MAX_SPANS));
    }
}

fn shared(env: &Env, tab: TabId) -> Rc<Mutex<Option<Ledger>>> {
    state::worker(env).ref_counters.borrow_mut().entry(tab).or_default().clone()
}

async fn stored(env: &Env, tab: TabId, cached: &mut Option<Ledger>) -> Result<Ledger> {
    if cached.is_none() {
        *cached = Some(env.memory().get(&tab.to_string()).await?.unwrap_or_default());
    }
    Ok(cached.clone().unwrap_or_default())
}

async fn ledger(cx: &Cx) -> Result<Ledger> {
    let tab = cx.tab()?;
    stored(&cx.env, tab, &mut *shared(&cx.env, tab).lock().await).await
}

/// Makes a call during which the frame can give out refs. Others of its kind in the tab wait for it, so it must not
/// wait for the page.
pub async fn with_refs<C: PageCall>(cx: &Cx, frame: &Frame, call: &C) -> Result<C::Reply> {
    // Any question to the user is asked before the lock is taken.
    cx.allow_read(frame).await?;
    let shared = shared(&cx.env, frame.tab);
    let mut cached = shared.lock().await;
    let mut ledger = stored(&cx.env, frame.tab, &mut cached).await?;
    let leased = Leased::new(ledger.last + 1, ledger.end_of(frame.id), call);
    let deadline = if frame.id == TOP_FRAME { TOP_DEADLINE_MS } else { SUBFRAME_DEADLINE_MS };
    let (end, reply) = cx.page_within(deadline, frame, &leased).await?;
    ledger.note(frame.id, end);
    if cached.as_ref() != Some(&ledger) {
        // If this call is dropped mid-write, the next one reads what the store has.
        *cached = None;
        cx.env.memory().put(&frame.tab.to_string(), &ledger).await?;
        *cached = Some(ledger);
    }
    reply
}

/// The frame in which a ref was given out.
pub async fn frame_of(cx: &Cx, target: Ref) -> Result<Frame> {
    frame_in_tab(&cx.env, cx.tab()?, target).await
}

/// As [`frame_of`], for the user.
pub async fn frame_in_tab(env: &Env, tab: TabId, target: Ref) -> Result<Frame> {
    let ledger = stored(env, tab, &mut *shared(env, tab).lock().await).await?;
    if target.0 == 0 || target.0 > ledger.last {
        bail!(StaleRef, "{target} was never shown in this tab. Look at the page for its refs.");
    }
    let Some(span) = ledger.spans.iter().find(|span| (span.start..span.end).contains(&target.0)) else {
        return env.ports.pages.frame(tab, TOP_FRAME).await;
    };
    (env.ports.pages.frame(tab, span.frame).await)
        .map_err(|_| error!(StaleRef, "{target} was in a frame that is gone. Look at the page again for current refs."))
}

/// Those of `refs` that still have an element in the tab. It asks the user nothing.
pub async fn present_refs(cx: &Cx, refs: &[Ref]) -> Result<Vec<Ref>> {
    let (top, mut present) = (cx.top_frame().await?, Vec::new());
    let call = protocol::page::view::PresentRefs { refs: refs.into() };
    if cx.may_show(&top).await {
        present = cx.page_within(SUBFRAME_DEADLINE_MS, &top, &call).await?;
    }
    for frame in subframes_read(cx).await? {
        present.extend(cx.page_within(SUBFRAME_DEADLINE_MS, &frame, &call).await.unwrap_or_default());
    }
    Ok(present)
}

/// The subframes that have been read, are still there, and are in reach.
pub(super) async fn subframes_read(cx: &Cx) -> Result<Vec<Frame>> {
    let ledger = ledger(cx).await?;
    let mut frames = Vec::new();
    if !ledger.spans.is_empty() {
        for frame in cx.env.ports.pages.frames(cx.tab()?).await? {
            if ledger.spans.iter().any(|span| span.frame == frame.id) && cx.may_show(&frame).await {
                frames.push(frame);
            }
        }
    }
    Ok(frames)
}

/// Drops a tab's ledger when the tab closes. Call it during start-up.
pub fn forget_closed_tabs(env: &Rc<Env>) {
    env.on_signal(async |env, signal| {
        if let Signal::TabRemoved(tab) = signal {
            state::worker(&env).ref_counters.borrow_mut().remove(&tab);
            env.memory().delete::<Ledger>(&tab.to_string()).await.ok();
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_take_turns_without_sharing_a_number() {
        let mut ledger = Ledger::default();
        for (frame, end) in [(TOP_FRAME, 5), (7, 8), (7, 10), (TOP_FRAME, 12), (9, 12), (7, 12)] {
            ledger.note(frame, end);
        }
        assert_eq!((ledger.last, ledger.end_of(TOP_FRAME), ledger.end_of(7)), (11, 12, 10));
        assert_eq!(ledger.spans, [Span { frame: 7, start: 5, end: 10 }, Span { frame: 9, start: 12, end: 12 }]);
    }

    #[test]
    fn a_page_cannot_turn_the_counter_back() {
        let mut ledger = Ledger { last: 50, ..Ledger::default() };
        ledger.note(TOP_FRAME, 3);
        assert_eq!(ledger.last, 50);
    }
}
