//! One action, from the choice of an input backend to its result.

use std::rc::Rc;

use gate::{Clearance, Cx, Gesture, Output, TrustedInput};
use protocol::{
    Code, Error, Mode, Result, bail,
    input::InputEvent,
    page::{
        PageCall,
        act::{Arm, Disarm, Synthesize},
    },
};
use runtime::ports::{Frame, InputScope};

use super::{
    Located,
    monitor::{Monitor, dialog_open},
    settle::QUIET_MS,
};

/// How long a page may take over one step. A page answers each at once unless its own script is busy.
pub const STEP_MS: u64 = 10_000;

/// How long to wait for a first change after a gesture that should cause one.
pub const PATIENCE_MS: u64 = 800;

/// An action goes on without the tap if the page does not take it.
const TAP_MS: u64 = 2_000;

/// How long an obstacle, such as a cover or a disabled state, gets to pass.
pub const OBSTACLE_MS: u64 = 1_500;
pub const OBSTACLE_POLL_MS: u64 = 50;

pub struct Action<'a> {
    pub cx: &'a Cx,
    pub monitor: Rc<Monitor>,
    /// Where the action happens.
    pub frame: Frame,
    pub began_at: u64,
    /// When the last input was sent.
    pub acted_at: u64,
    /// Why Chrome has to use synthetic input.
    pub fallback: Option<String>,
    /// Whether the frame's content module is still noting side effects.
    pub armed: bool,
    /// The DOM was still changing when the wait for it ended.
    pub restless: bool,
    /// How long the DOM must be still to count as settled.
    pub quiet_ms: u64,
    trusted: Option<TrustedInput>,
    /// That of the latest gesture.
    clearance: Option<Clearance>,
}

impl<'a> Action<'a> {
    /// For what changes `frame`. Without a clearance it sends no input until [`Action::clear`] has given it one.
    pub async fn begin(cx: &'a Cx, frame: &Frame, clearance: Option<Clearance>) -> Result<Self> {
        let mut action = Self::outside(cx, frame)?;
        action.clearance = clearance;
        action.refuse_if_blocked()?;
        action.connect().await?;
        action.armed = true;
        let dialog_key = gate::browser::dialog_key(&cx.env, frame.tab);
        let arm = Arm { dialog_key: dialog_key.unwrap_or_default() };
        let arming = async {
            if !cx.page_within(STEP_MS, frame, &arm).await? && cx.tap_page(TAP_MS, frame).await? {
                cx.page_within(STEP_MS, frame, &arm).await?;
            }
            Ok(())
        };
        futures::try_join!(arming, crate::begin_action(cx, frame))?;
        action.acted_at = cx.env.now();
        Ok(action)
    }

    /// For what only scrolls or waits. Ask never attaches the debugger; other modes do so to wake a background tab.
    pub async fn passive(cx: &'a Cx, frame: &Frame) -> Result<Self> {
        let mut action = Self::outside(cx, frame)?;
        action.refuse_if_blocked()?;
        cx.allow_read(frame).await?;
        if cx.session.mode.get() != Mode::Ask && !cx.env.ports.tabs.get(frame.tab).await?.active {
            action.connect().await?;
            action.fallback = None;
        }
        Ok(action)
    }

    /// For what works on the tab without a word to its page.
    pub fn outside(cx: &'a Cx, frame: &Frame) -> Result<Self> {
        let monitor = Monitor::of(cx)?;
        monitor.edit().begin_action();
        let (frame, acted_at) = (frame.clone(), cx.env.now());
        Ok(Self {
            cx,
            monitor,
            frame,
            began_at: acted_at,
            acted_at,
            fallback: None,
            armed: false,
            restless: false,
            quiet_ms: QUIET_MS,
            trusted: None,
            clearance: None,
        })
    }

    pub fn refuse_if_blocked(&self) -> Result<()> {
        let log = self.monitor.log();
        match log.dialog {
            _ if log.cancelled => bail!(Stopped, "The user cancelled Tabwright's control of this tab. Do not go on."),
            _ if log.action.crashed => Err(crashed()),
            Some(_) => Err(dialog_open(&log)),
            None => Ok(()),
        }
    }

    /// Takes up trusted input if the browser has it and allows it on this tab.
    pub async fn connect(&mut self) -> Result<()> {
        self.trusted = None;
        let Some(input) = self.cx.trusted_input(self.frame.tab) else { return Ok(()) };
        match input.prepare().await {
            Ok(()) => {
                input.set_acting(true);
                (self.trusted, self.fallback) = (Some(input), None);
            }
            Err(fault) if fault.code == Code::Stopped => return Err(fault),
            Err(fault) => self.fallback = Some(fault.message),
        }
        Ok(())
    }

    /// Passes the gate for a further gesture.
    pub async fn clear(&mut self, element: &Located, gesture: &Gesture) -> Result<()> {
        self.clearance = Some(self.cx.clear_action(&element.frame, &element.target, gesture).await?);
        Ok(())
    }

    fn clearance(&self) -> Result<&Clearance> {
        self.clearance
            .as_ref()
            .ok_or_else(|| protocol::error!(Internal, "No gesture was cleared, so nothing was sent."))
    }

    /// Makes a page call that stands in for the pointer or the keyboard.
    pub async fn input_to_page<C: PageCall>(&self, frame: &Frame, call: &C) -> Result<C::Reply> {
        self.cx.input_to_page(self.clearance()?, STEP_MS, frame, call).await
    }

    /// Whether all of its input is trusted, as it is with the debugger.
    pub fn is_trusted(&self) -> bool {
        self.trusted.as_ref().is_some_and(|input| input.scope() == InputScope::Whole)
    }

    pub fn has_trusted_clicks(&self) -> bool {
        self.trusted.is_some()
    }

    /// Sends events that have no position, or the same one in the frame as in the tab.
    pub async fn send(&mut self, frame: &Frame, events: &[InputEvent]) -> Result<()> {
        if self.is_trusted() || !self.has_trusted_clicks() {
            return self.send_either(frame, events, events).await;
        }
        let is_text = |event: &InputEvent| matches!(event, InputEvent::Text(_));
        for run in events.chunk_by(|one, next| is_text(one) == is_text(next)) {
            // Firefox goes on sending keys to the top frame when script has moved the focus into another.
            match is_text(&run[0]) || frame.parent.is_some() {
                true => self.synthesize(frame, run).await?,
                false => self.send_either(frame, run, run).await?,
            }
        }
        Ok(())
    }

    /// Sends `in_tab` as trusted input, or else `in_frame` as synthetic events. If the debugger has been dropped, it
    /// attaches again or falls back, and repeats the events only if none of them can have arrived.
    pub async fn send_either(&mut self, frame: &Frame, in_tab: &[InputEvent], in_frame: &[InputEvent]) -> Result<()> {
        for _ in 0..2 {
            let Some(input) = self.trusted.clone() else { break };
            self.refuse_if_blocked()?;
            let sending = self.cx.env.within(STEP_MS, input.send(self.clearance()?, in_tab));
            let sent = self.monitor.unless(|log| log.is_blocked(), sending).await;
            self.acted_at = self.cx.env.now();
            match sent {
                None | Some(Some(Ok(()))) => return Ok(()),
                Some(None) => return Err(unresponsive()),
                Some(Some(Err(fault))) => {
                    self.connect().await?;
                    if fault.code == Code::OutcomeUnknown {
                        return Err(fault);
                    }
                }
            }
        }
        self.synthesize(frame, in_frame).await
    }

    pub async fn synthesize(&mut self, frame: &Frame, events: &[InputEvent]) -> Result<()> {
        self.refuse_if_blocked()?;
        let sent = self.input_to_page(frame, &Synthesize { events: events.into() }).await;
        self.acted_at = self.cx.env.now();
        match sent {
            // Both are what the input caused, and the result will say so.
            Err(fault) if matches!(fault.code, Code::DialogOpen | Code::PageGone) => Ok(()),
            Err(fault) if fault.code == Code::Timeout => Err(unresponsive()),
            other => other,
        }
    }
}

impl Drop for Action<'_> {
    fn drop(&mut self) {
        self.monitor.edit().idle_since = Some(self.cx.env.now());
        if let Some(input) = &self.trusted {
            input.set_acting(false);
        }
        if self.armed {
            let (env, frame, monitor) = (self.cx.env.clone(), self.frame.clone(), self.monitor.clone());
            self.cx.env.spawn(async move {
                if monitor.log().idle_since.is_some() {
                    gate::probe(&env, STEP_MS, &frame, &Disarm {}).await.ok();
                }
            });
        }
    }
}

fn crashed() -> Error {
    protocol::error!(
        OutcomeUnknown,
        "The tab crashed during the action, and what was unsaved in it is lost. Reload it, and check what was done."
    )
}

fn unresponsive() -> Error {
    protocol::error!(
        OutcomeUnknown,
        "The input was sent, but the page has not answered since. It is busy, or shows a dialog that only the user \
         can answer. Look at it before you repeat anything."
    )
}

/// Repeats `attempt` while it meets an obstacle, and fails with that obstacle if it does not pass.
pub async fn retry_past_obstacles<T>(cx: &Cx, attempt: impl AsyncFn() -> Result<Result<T>>) -> Result<T> {
    let mut obstacle = None;
    let look = async || Ok(attempt().await?.map_err(|met| obstacle = Some(met)).ok());
    let passed = cx.env.poll(OBSTACLE_POLL_MS, OBSTACLE_MS, look).await?;
    passed.ok_or_else(|| obstacle.expect("a poll looks at least once"))
}

/// Runs `work`, which changes the page in some way of its own and gives the result's first line, as an action: it
/// waits for the page to settle, and reports the effect.
pub async fn observe(cx: &Cx, frame: &Frame, work: impl Future<Output = Result<String>>) -> Result<Output> {
    let mut action = Action::begin(cx, frame, None).await?;
    let headline = work.await?;
    action.acted_at = cx.env.now();
    action.settle(PATIENCE_MS).await;
    action.report(&headline, super::report::Silence::Fine).await
}
