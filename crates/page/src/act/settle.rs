//! Waiting until an action has played out: for its navigation, its requests and a quiet DOM.

use std::pin::pin;

use futures::future::{Either, select};
use protocol::{Code, page::news::StopIfHuge};

use super::{action::Action, log::Log};
use crate::Quiet;

/// A DOM that has been still for this long is done: it is two frames and a little more.
pub const QUIET_MS: u64 = 40;
/// A gesture that has left no timer, frame callback or request behind is done after one frame.
const IDLE_QUIET_MS: u64 = 17;
/// How long a DOM that keeps changing is given.
const RESTLESS_MS: u64 = 2_000;
/// How long the requests of an action are given, all together.
const REQUESTS_MS: u64 = 5_000;
/// How long a page is given to draw an answer that has just arrived.
const DRAW_MS: u64 = 100;
/// A page that polls, or answers each response with a request, is followed only so far.
const MAX_ROUNDS: u32 = 6;

const NAVIGATION_MS: u64 = 30_000;
/// A document that has begun to arrive and does not end is shown as far as it has come.
const PARSING_MS: u64 = 15_000;
/// How often a document that is still arriving is asked for its size.
const SIZE_POLL_MS: u64 = 400;
/// A parsed document is usable, so its images and the like get only a moment.
const LOAD_EVENT_MS: u64 = 500;
/// How long a navigation may be held up by starting the content module in its document.
const PREPARE_MS: u64 = 1_000;
const STATUS_POLL_MS: u64 = 100;
/// When the events and the tab's status have disagreed this often, the one that says "over" is believed.
const GIVE_UP_POLLS: u32 = 30;

impl Action<'_> {
    /// Waits for the page to settle. If nothing at all happens, that takes `patience_ms`. It cannot fail: what did
    /// not finish is in the report.
    pub async fn settle(&mut self, patience_ms: u64) {
        let mut patience_ms = patience_ms;
        let mut requests_deadline = self.cx.env.now() + REQUESTS_MS;
        let mut commits = 0;
        for _ in 0..MAX_ROUNDS {
            self.finish_navigation().await;
            let navigation = self.monitor.log().action.navigation.clone();
            if self.monitor.log().is_blocked() || navigation.is_under_way() || navigation.failure.is_some() {
                return;
            }
            if navigation.commits > commits {
                (commits, patience_ms) = (navigation.commits, 0);
                requests_deadline = self.cx.env.now() + REQUESTS_MS;
                self.follow_frame().await;
            }
            let answers = self.monitor.log().action.answers;
            let frame_lives = self.quiet_dom(patience_ms, commits).await;
            let log = self.monitor.log().action.navigation.clone();
            if log.is_under_way() || log.commits > commits {
                continue;
            }
            if frame_lives && !self.finish_requests(answers, requests_deadline).await {
                return;
            }
            patience_ms = DRAW_MS;
        }
    }

    /// Tells whether the document is still there.
    async fn quiet_dom(&mut self, patience_ms: u64, commits: u32) -> bool {
        if !self.cx.may_show(&self.frame).await {
            return true;
        }
        let patience_ms = if self.monitor.log().is_eventful() { 0 } else { patience_ms };
        let overtaken = |log: &Log| {
            let navigation = &log.action.navigation;
            log.is_blocked()
                || navigation.is_under_way()
                || navigation.commits > commits
                || (patience_ms > 0 && log.is_eventful())
        };
        let quiet_ms = std::mem::replace(&mut self.quiet_ms, QUIET_MS);
        // What follows an answer, a new document or an entered value is not all seen by the tap.
        let is_plain = quiet_ms == QUIET_MS && patience_ms > DRAW_MS && self.monitor.log().action.answers == 0;
        let quiet = crate::wait_quiet(
            self.cx,
            &self.frame,
            Quiet {
                quiet_ms: quiet_ms as _,
                idle_quiet_ms: if is_plain { IDLE_QUIET_MS } else { quiet_ms } as _,
                patience_ms: patience_ms as _,
                max_ms: RESTLESS_MS as _,
            },
        );
        match self.monitor.unless(overtaken, quiet).await {
            Some(Ok(quieted)) => self.restless = !quieted.quiet,
            Some(Err(fault)) if fault.code == Code::PageGone => {
                self.follow_frame().await;
                return false;
            }
            _ => {}
        }
        true
    }

    /// Turns to the document that has taken the place of the action's own.
    async fn follow_frame(&mut self) {
        self.armed = false;
        let frame = match self.cx.env.ports.pages.frame(self.frame.tab, self.frame.id).await {
            Err(_) => self.cx.top_frame().await,
            found => found,
        };
        if let Ok(frame) = frame {
            self.frame = frame;
        }
    }

    /// Waits for the requests that are open now. Tells whether any has ended since there were `answers`.
    async fn finish_requests(&self, answers: u32, deadline: u64) -> bool {
        let open = self.monitor.log().action.requests.clone();
        let done = |log: &Log| {
            log.is_blocked() || log.action.navigation.is_under_way() || log.action.requests.is_disjoint(&open)
        };
        self.cx.env.within(deadline.saturating_sub(self.cx.env.now()), self.monitor.until(done)).await;
        let log = self.monitor.log();
        log.action.navigation.is_under_way() || (log.action.answers > answers && self.cx.env.now() < deadline)
    }

    fn parsing_since(&self) -> Option<u64> {
        let navigation = &self.monitor.log().action.navigation;
        (navigation.commits > 0 && navigation.pending.is_none()).then_some(navigation.committed_at)
    }

    async fn stop_if_huge(&self) {
        let Ok(top) = self.cx.top_frame().await else { return };
        if !self.cx.may_show(&top).await {
            return;
        }
        let over = |log: &Log| log.is_blocked() || !log.action.navigation.is_under_way();
        if self.monitor.unless(over, self.cx.page_within(PARSING_MS, &top, &StopIfHuge {})).await == Some(Ok(true)) {
            let navigation = &mut self.monitor.edit().action.navigation;
            (navigation.parsed, navigation.loaded) = (true, true);
        }
    }

    /// Waits until a navigation that is under way has a parsed document, or has come to nothing.
    pub async fn finish_navigation(&self) {
        if !self.monitor.log().action.navigation.is_under_way() {
            return;
        }
        let mut loading = pin!(self.await_document());
        let preparing = async {
            self.monitor
                .until(|log| log.action.navigation.commits > 0 && log.action.navigation.pending.is_none())
                .await;
            if let Ok(top) = self.cx.top_frame().await {
                self.cx.prepare_page(PREPARE_MS, &top).await;
            }
        };
        match select(pin!(preparing), &mut loading).await {
            Either::Left(((), loading)) => loading.await,
            // To go on without it would inject the module a second time.
            Either::Right(((), preparing)) if self.parsing_since().is_some() => {
                self.cx.env.within(PREPARE_MS, preparing).await;
            }
            Either::Right(_) => {}
        }
    }

    async fn await_document(&self) {
        let env = &self.cx.env;
        let deadline = env.now() + NAVIGATION_MS;
        let over = |log: &Log| log.is_blocked() || !log.action.navigation.is_under_way();
        let (mut aborted_polls, mut idle_polls) = (0, 0);
        let mut size_asked_at = env.now();
        if over(&self.monitor.log()) {
            return;
        }
        while env.within(STATUS_POLL_MS, self.monitor.until(over)).await.is_none() && env.now() < deadline {
            if let Some(committed_at) = self.parsing_since() {
                if env.now() > committed_at + PARSING_MS {
                    return;
                }
                if env.now() > size_asked_at.max(committed_at) + SIZE_POLL_MS {
                    self.stop_if_huge().await;
                    size_asked_at = env.now();
                }
            }
            // No event ends a load that became a download, got a 204, was stopped or came from the back-forward cache.
            let loading = env.ports.tabs.get(self.frame.tab).await.is_ok_and(|tab| tab.loading);
            idle_polls = if loading { 0 } else { idle_polls + 1 };
            let navigation = &mut self.monitor.edit().action.navigation;
            aborted_polls = if navigation.aborted { aborted_polls + 1 } else { 0 };
            let ended = navigation.aborted || navigation.pending.is_none();
            if (ended && idle_polls >= 2) || aborted_polls.max(idle_polls) >= GIVE_UP_POLLS {
                (navigation.pending, navigation.parsed, navigation.loaded) = (None, true, true);
            }
        }
        let loaded = |log: &Log| {
            let navigation = &log.action.navigation;
            log.is_blocked() || navigation.loaded || navigation.commits == 0 || navigation.failure.is_some()
        };
        env.within(LOAD_EVENT_MS, self.monitor.until(loaded)).await;
    }
}
