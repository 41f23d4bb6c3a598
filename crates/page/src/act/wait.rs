//! Waiting for something that the caller names.

use ax::{
    line::{Line, State},
    text::description::Description,
};
use gate::{Cx, Output, TargetArg};
use protocol::{
    Code, Result, bail,
    page::act::{GetViewport, HasText},
    text::clip,
};

use super::{
    Pick,
    action::{Action, STEP_MS},
    described,
    pick::{by_selector, frames_in_reach},
    report::{Silence, hidden_note},
};
use crate::{Quiet, look::peek};

const MAX_WAIT_MS: u64 = 120_000;
const POLL_MS: u64 = 100;

pub async fn wait_for_element(cx: &Cx, selector: &str, timeout_ms: u64) -> Result<Output> {
    let look = async || {
        let visible = by_selector(cx, selector, None).await?.into_iter().find(|(rank, _)| *rank == 0);
        Ok(visible.map(|(_, element)| format!("{} is there.", element.label)))
    };
    wait(cx, &format!("Nothing visible matched {}", clip(selector, 80)), timeout_ms, look).await
}

/// A description that is only words is also met by those words anywhere in the page.
pub async fn wait_for_target(cx: &Cx, target: TargetArg, timeout_ms: u64) -> Result<Output> {
    let wanted = match Pick::from(target) {
        Pick::Described(wanted) => wanted,
        Pick::Awaited { css } => return wait_for_element(cx, &css, timeout_ms).await,
        _ => bail!(InvalidArgument, "A ref is there already. Describe what to wait for, such as button \"Save\"."),
    };
    if let Description { role: None, name: Some(text), near: None, within: None } = &wanted.description {
        return wait_for_text(cx, text, timeout_ms).await;
    }
    let shown = clip(&wanted.text, 120);
    let look = async || Ok(described::any_fits(cx, &wanted).await?.then(|| format!("{shown} is there.")));
    wait(cx, &format!("Nothing fitted {shown}"), timeout_ms, look).await
}

pub async fn wait_for_text(cx: &Cx, text: &str, timeout_ms: u64) -> Result<Output> {
    if text.trim().is_empty() {
        bail!(InvalidArgument, "The text is empty. Say what to wait for.");
    }
    let shown = format!("{:?}", clip(text, 80));
    let look = async || {
        for frame in frames_in_reach(cx).await? {
            match cx.page_within(STEP_MS, &frame, &HasText { text: text.into() }).await {
                Ok(true) => return Ok(Some(format!("{shown} is on the page."))),
                Err(fault) if frame.parent.is_none() => return Err(fault),
                _ => {}
            }
        }
        Ok(is_in_field(cx, text).await.then(|| format!("{shown} is in a field.")))
    };
    wait(cx, &format!("{shown} did not appear"), timeout_ms, look).await
}

/// What the caller has typed itself, as into a search box, is not what it waits for.
async fn is_in_field(cx: &Cx, text: &str) -> bool {
    let Ok(page) = peek(cx).await else { return false };
    let (wanted, written) = (text.trim().to_lowercase(), crate::state::session(&cx.session).written.borrow());
    let holds_it = |state: &State| matches!(state, State::Value(value) if value.to_lowercase().contains(&wanted));
    page.lines.iter().flat_map(Line::controls).any(|field| {
        field.role.is_text_entry()
            && field.target.is_some_and(|target| !written.contains(&target))
            && field.states.iter().any(holds_it)
    })
}

/// Repeats `look` until it gives a headline, across navigations too.
async fn wait(
    cx: &Cx,
    missed: &str,
    timeout_ms: u64,
    look: impl AsyncFn() -> Result<Option<String>>,
) -> Result<Output> {
    if timeout_ms > MAX_WAIT_MS {
        bail!(LimitExceeded, "A wait may last {MAX_WAIT_MS} ms at most. Wait several times.");
    }
    let action = Action::passive(cx, &cx.top_frame().await?).await?;
    let deadline = cx.env.now() + timeout_ms;
    loop {
        let started = cx.env.now();
        match look().await {
            Ok(Some(headline)) => return action.report(&headline, Silence::Fine).await,
            Err(fault) if fault.code == Code::DialogOpen => return action.fail(fault).await,
            Err(fault) if fault.code != Code::PageGone => return Err(fault),
            _ if started >= deadline => break,
            // On a huge page a look is slow, and the page must keep most of the time for its own work.
            _ => cx.env.ports.clock.sleep(POLL_MS.max(3 * (cx.env.now() - started)).min(deadline - started)).await,
        }
    }
    let note = hidden_note(is_hidden(cx).await);
    action
        .fail(protocol::error!(Timeout, "{missed} within {timeout_ms} ms. Look at the page, or wait longer.{note}"))
        .await
}

/// Waits until the DOM has been still for `quiet_ms` with no request open. Running out of time is no failure.
pub async fn wait_for_stable(cx: &Cx, timeout_ms: u64, quiet_ms: u64, check_network: bool) -> Result<Output> {
    let mut action = Action::passive(cx, &cx.top_frame().await?).await?;
    action.monitor.edit().take_over_requests();
    let started = cx.env.now();
    let left = || (started + timeout_ms).saturating_sub(cx.env.now());
    let is_idle = |log: &super::log::Log| {
        !log.action.navigation.is_under_way() && (!check_network || log.action.requests.is_empty())
    };
    let stable = loop {
        cx.env.within(left(), action.monitor.until(|log| is_idle(log) || log.is_blocked())).await;
        action.frame = cx.top_frame().await?;
        let answers = action.monitor.log().action.answers;
        let quiet = Quiet {
            quiet_ms: quiet_ms as _,
            idle_quiet_ms: quiet_ms as _,
            patience_ms: quiet_ms as _,
            max_ms: left().max(quiet_ms) as _,
        };
        let quiet = match crate::wait_quiet(cx, &action.frame, quiet).await {
            Ok(quieted) => quieted.quiet,
            Err(fault) if fault.code == Code::PageGone => false,
            Err(fault) => return action.fail(fault).await,
        };
        let log = action.monitor.log();
        let stable = quiet && is_idle(&log) && (!check_network || log.action.answers == answers);
        if stable || left() == 0 {
            break stable;
        }
    };
    let waited = cx.env.now() - started;
    let state = if stable { "is stable" } else { "is still busy" };
    action
        .report(&format!("The page {state} after {waited} ms.{}", hidden_note(is_hidden(cx).await)), Silence::Fine)
        .await
}

async fn is_hidden(cx: &Cx) -> bool {
    let Ok(top) = cx.top_frame().await else { return false };
    cx.page_within(STEP_MS, &top, &GetViewport {}).await.is_ok_and(|viewport| viewport.hidden)
}
