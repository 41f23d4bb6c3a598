//! Several calls that were planned together: a model's turn, or a batch of the bridge.
//!
//! Each passes the dispatcher by itself. They go on across navigations until one fails, or the page does something that
//! the plan cannot have foreseen. An earlier step tells only what it did, and the page is shown once, at the end.

use std::{cell::Cell, rc::Rc};

use gate::{Cx, Effect, Outline, Output, Role, Spec, dispatch::run_as};
use protocol::{Error, Result, TabId, page::view::GetPulse, text::clip};
use runtime::{Env, Session};

use crate::{act::Monitor, state};

const CATCH_UP: Spec = Spec::new("view", Effect::Read, "").ask().role(Role::Looks);

/// What earlier steps have left untold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Untold {
    #[default]
    Nothing,
    Changes,
    NewPage,
}

#[derive(Default)]
pub struct Steps {
    /// The tab has shown another document since they were planned.
    moved: bool,
}

pub struct Stepped {
    pub result: Result<Output>,
    /// Why the later steps must not run.
    pub stop: Option<&'static str>,
}

/// Ends the step's silence, however the step ends.
struct Silence<'a>(&'a Cell<bool>);

impl Drop for Silence<'_> {
    fn drop(&mut self) {
        self.0.set(false);
    }
}

impl Steps {
    /// Runs `call`, which is the first of `steps`.
    pub async fn run(
        &mut self,
        env: &Rc<Env>,
        session: &Rc<Session>,
        steps: &[Outline],
        call: impl Future<Output = Result<Output>>,
    ) -> Stepped {
        let Some((this, later)) = steps.split_first() else { return Stepped { result: call.await, stop: None } };
        let state = state::session(session);
        let is_last = later.iter().all(|step| step.effect == Effect::Local);
        let silence = Silence(&state.silent);
        state.silent.set(!is_last);
        let result = call.await;
        drop(silence);

        if this.role == Role::Looks && result.is_ok() {
            state.untold.take();
        }
        let stop = match &result {
            Ok(output) => {
                self.moved |= output.navigated;
                match later.first() {
                    Some(next) => self.obstacle(env, session.tab.get(), this, next).await,
                    None => None,
                }
            }
            Err(_) => Some("the call before it failed"),
        };
        if !is_last && stop.is_none() {
            return Stepped { result, stop };
        }
        let result = match (catch_up(env, session).await, result) {
            (None, result) => result,
            (Some(view), Ok(output)) => {
                Ok(Output { text: format!("{}\n{view}", output.text).trim_start().into(), ..output })
            }
            (Some(view), Err(error)) => Err(Error::new(error.code, format!("{}\n{view}", error.message))),
        };
        Stepped { result, stop }
    }

    async fn obstacle(&self, env: &Env, tab: Option<TabId>, done: &Outline, next: &Outline) -> Option<&'static str> {
        let tab = env.ports.tabs.get(tab?).await.ok()?;
        if let Some(monitor) = Monitor::existing(env, tab.id).filter(|_| done.effect.mutates()) {
            let log = monitor.log();
            if (log.dialog.is_some() || log.leaving.is_some()) && next.role != Role::AnswersDialog {
                return Some("the page shows a dialog");
            }
            if log.action.has_failed(&tab.url) && next.effect > Effect::Fetch {
                return Some("a request of the page failed");
            }
        }
        (self.moved && next.needs_same_page)
            .then_some("the tab has moved to another page, where its ref or point means nothing")
    }
}

/// What the earlier steps did not show. A page that cannot be read must not change their results.
async fn catch_up(env: &Rc<Env>, session: &Rc<Session>) -> Option<String> {
    let untold = state::session(session).untold.take();
    if untold == Untold::Nothing {
        return None;
    }
    let show = async |cx: &Cx| {
        if untold == Untold::NewPage {
            return crate::short_view(cx).await.map(Output::text);
        }
        let effect = crate::effect(cx).await?;
        Ok(Output::text(format!("{}\n{}", effect.earlier, effect.text).trim()))
    };
    Some(run_as(env, session, CATCH_UP, None, show).await.ok()?.text).filter(|text| !text.is_empty())
}

/// In an earlier step, the line that stands for the view of a new page.
pub(crate) async fn in_place_of_view(cx: &Cx) -> Result<Option<String>> {
    let state = state::session(&cx.session);
    // The view of a tab that is opened on the side is not caught up on.
    if cx.session.tab.get().is_some_and(|own| cx.tab() != Ok(own)) {
        return Ok(None);
    }
    if !state.silent.get() {
        state.untold.take();
        return Ok(None);
    }
    state.untold.set(Untold::NewPage);
    let tab = cx.env.ports.tabs.get(cx.tab()?).await?;
    Ok(Some(format!("Now on {}", ax::escape::plain(&clip(&cx.describe_page(&tab.url, &tab.title).await, 200)))))
}

pub(crate) fn has_untold_changes(cx: &Cx) -> bool {
    state::session(&cx.session).untold.get() == Untold::Changes
}

/// In an earlier step, whether anything has changed. What has is told with a later step.
pub(crate) async fn in_place_of_effect(cx: &Cx, frames: &[runtime::ports::Frame]) -> Option<crate::Effect> {
    let state = state::session(&cx.session);
    // Changes to a page that has not been shown yet would mean nothing.
    if !state.silent.get() && state.untold.get() != Untold::NewPage {
        state.untold.take();
        return None;
    }
    for frame in frames {
        if cx.page(frame, &GetPulse { quiet_ms: 0 }).await.is_ok_and(|pulse| pulse.changed) {
            state.untold.update(|untold| untold.max(Untold::Changes));
            return Some(crate::Effect { changed: true, ..crate::Effect::default() });
        }
    }
    // Only a whole walk can say that nothing has changed.
    None
}
