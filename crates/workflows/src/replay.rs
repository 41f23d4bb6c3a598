//! One replay of a workflow. Each step finds its target, acts through the dispatcher, and checks its effect.

use std::rc::Rc;

use gate::{Cx, Effect, Output, Spec, dispatch::run_as};
use page::act::{self, Button, Destination, Pick};
use policy::urls::{host_of, origin_of};
use protocol::{
    Code, Error, Ref, Result, bail, error,
    ids::TOP_FRAME,
    page::{
        Target,
        steps::{GetLook, Look, Place, Sight, Survey},
    },
    workflows::{Action, Expect, Locator, RowStatus, Step, Values, Workflow},
};
use runtime::{Env, Session, ports::Frame};

use crate::{
    dialog, expect,
    locator::{self, Found},
    mend, template,
};

const LOOK: Spec = Spec::new("workflow", Effect::Read, "");
const ACT: Spec = Spec::new("workflow", Effect::Write, "");

/// How long a target, or an effect, may take to appear.
const TARGET_MS: u64 = 5000;
const EFFECT_MS: u64 = 10_000;
const PAGE_MS: u64 = 10_000;

/// How a replay ended.
#[derive(Debug)]
pub struct Ending {
    pub status: RowStatus,
    pub detail: String,
    pub code: Option<Code>,
}

pub struct Replay<'a> {
    env: &'a Rc<Env>,
    session: &'a Rc<Session>,
    /// A step that is mended changes here.
    workflow: &'a mut Workflow,
    values: &'a Values,
    /// Where the last target was, and what that frame showed before it was used.
    before: Option<(Frame, Look)>,
    seen: String,
}

/// Replays in the session's tab or, if it has none, in a new one. `values` has every parameter.
pub async fn replay(env: &Rc<Env>, session: &Rc<Session>, workflow: &mut Workflow, values: &Values) -> Ending {
    let mut replay = Replay { env, session, workflow, values, before: None, seen: String::new() };
    let (status, detail, code) = match replay.run().await {
        Ok(()) if replay.seen.is_empty() => (RowStatus::Done, "Made every step.".into(), None),
        Ok(()) => (RowStatus::Done, format!("Made every step, and saw: {}", replay.seen), None),
        Err(error) if error.code == Code::OutcomeUnknown => (RowStatus::Unknown, error.message, Some(error.code)),
        Err(error) => (RowStatus::Failed, error.message, Some(error.code)),
    };
    Ending { status, detail: gate::scrub(env, &detail).await, code }
}

impl Replay<'_> {
    async fn run(&mut self) -> Result<()> {
        self.start().await.map_err(|fault| Error::new(fault.code, format!("The start page: {}", fault.message)))?;
        // A step can add another, for a dialog that it opened.
        let mut index = 0;
        while index < self.workflow.steps.len() {
            let (count, step) = (self.workflow.steps.len(), Box::pin(self.step(index)).await);
            step.map_err(|fault| Error::new(fault.code, format!("Step {} of {count}: {}", index + 1, fault.message)))?;
            index += 1;
        }
        Ok(())
    }

    async fn start(&self) -> Result<()> {
        let url = template::fill_url(&self.workflow.start_url, self.values);
        self.with(ACT, async |cx| {
            if cx.tab().is_ok() {
                return act::navigate(cx, &Destination::Url(url), false).await.map(drop);
            }
            cx.session.tab.set(Some(act::open_tab(cx, &url).await?.0));
            Ok(())
        })
        .await
    }

    async fn step(&mut self, index: usize) -> Result<()> {
        let Step { action, target, expect } = self.workflow.steps[index].clone();
        let next = self.workflow.steps.get(index + 1).cloned();
        let found = match target {
            Some(locator) => Some(self.target(index, &locator).await?),
            None => None,
        };
        // While a dialog is open the page answers nothing, so its effect is judged against the look before the click.
        let opens_dialog = matches!(next, Some(Step { action: Action::Dialog { .. }, .. }));
        if !matches!(action, Action::Dialog { .. }) {
            self.before = None;
            if opens_dialog || !expect.is_empty() {
                self.before = Some(self.look(found.as_ref().map(|(frame, _)| frame)).await?);
            }
        }
        self.with(ACT, async |cx| self.perform(cx, &action, found.as_ref(), next.as_ref()).await).await?;
        let seen = if expect.is_empty() { None } else { Some(self.await_effect(expect).await) };
        if !opens_dialog && self.shows_dialog() {
            let agreed =
                self.with(ACT, async |cx| dialog::propose(cx, self.workflow, index, self.values).await).await?;
            if let Some(action) = agreed {
                let expect = std::mem::take(&mut self.workflow.steps[index].expect);
                self.workflow.steps.insert(index + 1, Step { action, target: None, expect });
                return Ok(());
            }
        }
        if let Some(seen) = seen {
            self.seen = seen.map_err(|missing| {
                let step = &self.workflow.steps[index];
                error!(OutcomeUnknown, "The step ({step}) was made, but {missing}. Check on the site what it did.")
            })?;
        }
        Ok(())
    }

    fn shows_dialog(&self) -> bool {
        self.session.tab.get().is_some_and(|tab| act::shows_dialog(self.env, tab))
    }

    async fn perform(
        &self,
        cx: &Cx,
        action: &Action,
        found: Option<&(Frame, Ref)>,
        next: Option<&Step>,
    ) -> Result<Output> {
        let pick = found.map_or(Pick::Focused, |(_, target)| Pick::Ref(*target));
        match action {
            Action::Navigate { url } => {
                act::navigate(cx, &Destination::Url(template::fill_url(url, self.values)), true).await
            }
            Action::Click => act::click(cx, &pick, Button::Left, 1, act::Modifiers::NONE).await,
            Action::Hover => act::hover(cx, &pick).await,
            Action::Dialog { accept, message } => {
                let mut pauses = pauses(self.env.now() + TARGET_MS);
                while !self.shows_dialog() && pauses(self.env).await {}
                dialog::answer(cx, *accept, message.as_deref(), self.values).await
            }
            Action::Fill { value } if next.is_some_and(ends_typing) => {
                let value = template::fill(value, self.values);
                match act::type_text(cx, &pick, &value, true).await {
                    Err(fault) if fault.code == Code::InvalidArgument => act::fill(cx, &[(pick, value)], false).await,
                    typed => typed,
                }
            }
            Action::Fill { value } => act::fill(cx, &[(pick, template::fill(value, self.values))], false).await,
            Action::Press { key } => {
                if let Some((frame, target)) = found {
                    focus(cx, frame, *target).await?;
                }
                act::press(cx, key, 1).await
            }
        }
    }

    async fn target(&mut self, index: usize, locator: &Locator) -> Result<(Frame, Ref)> {
        let wanted = template::fill_locator(locator, self.values);
        let mut pauses = pauses(self.env.now() + TARGET_MS);
        loop {
            let candidates = match self.with(LOOK, async |cx| self.survey(cx, &wanted).await).await {
                Err(fault) if fault.code == Code::PageGone => Vec::new(),
                candidates => candidates?,
            };
            match locator::find(&wanted, &candidates, |(_, place)| place) {
                Found::One((frame, Place { target: Some(target), .. })) => return Ok((frame.clone(), *target)),
                Found::Several(count) => {
                    bail!(
                        NotFound,
                        "{count} elements fit {wanted}, so none was used. Edit the step to tell them apart."
                    )
                }
                _ if pauses(self.env).await => {}
                _ => break,
            }
        }
        let mended = self.with(LOOK, async |cx| mend::propose(cx, self.workflow, index, self.values).await).await?;
        let Some(mended) = mended else {
            bail!(
                NotFound,
                "The page has no {wanted}, so nothing more was done. Edit the step, or record the task again."
            )
        };
        self.workflow.steps[index].target = Some(mended.locator);
        Ok((mended.frame, mended.target))
    }

    async fn survey(&self, cx: &Cx, wanted: &Locator) -> Result<Vec<(Frame, Place)>> {
        let host = wanted.host.clone().or_else(|| host_of(&template::fill_url(&self.workflow.start_url, self.values)));
        let mut found = Vec::new();
        for frame in cx.env.ports.pages.frames(cx.tab()?).await? {
            let is_inline = frame.id != TOP_FRAME && frame.url.starts_with("about:") && cx.may_show(&frame).await;
            if is_inline || host_of(&frame.url) == host {
                let call = Survey { role: wanted.role.clone(), name: wanted.name.clone() };
                match page::with_refs(cx, &frame, &call).await {
                    Err(_) if is_inline => {}
                    places => found.extend(places?.into_iter().map(|place| (frame.clone(), place))),
                }
            }
        }
        Ok(found)
    }

    /// The frame as it is now or, once it has gone, the top one.
    async fn look(&self, frame: Option<&Frame>) -> Result<(Frame, Look)> {
        self.with(LOOK, async |cx| {
            let frame = match cx.env.ports.pages.frame(cx.tab()?, frame.map_or(TOP_FRAME, |frame| frame.id)).await {
                Ok(frame) => frame,
                Err(_) => cx.top_frame().await?,
            };
            let look = cx.page_within(PAGE_MS, &frame, &GetLook {}).await?;
            Ok((frame, look))
        })
        .await
    }

    async fn await_effect(&self, mut expect: Expect) -> Result<String, String> {
        let origin = origin_of(&template::fill_url(&self.workflow.start_url, self.values));
        expect.url.iter_mut().filter(|url| url.starts_with('/')).for_each(|url| url.insert_str(0, &origin));
        let (frame, before) = self.before.clone().unzip();
        let (before, mut pauses) = (before.unwrap_or_default(), pauses(self.env.now() + EFFECT_MS));
        loop {
            let seen = match self.look(frame.as_ref()).await {
                Ok((_, after)) => expect::check(&expect, self.values, &before, &after),
                Err(fault) => Err(format!("the page could not be read ({})", fault.message)),
            };
            if seen.is_ok() || self.shows_dialog() || !pauses(self.env).await {
                return seen;
            }
        }
    }

    /// Runs `work` as a call of its own.
    async fn with<T>(&self, spec: Spec, work: impl AsyncFnOnce(&Cx) -> Result<T>) -> Result<T> {
        let mut made = None;
        let call = async |cx: &Cx| {
            made = Some(Box::pin(work(cx)).await?);
            Ok(Output::default())
        };
        run_as(self.env, self.session, spec, None, call).await?;
        made.ok_or_else(|| error!(Internal, "A step gave no result. Run the workflow again."))
    }
}

/// Waits a little longer each time, and says whether the deadline leaves time for another try.
fn pauses(deadline: u64) -> impl AsyncFnMut(&Env) -> bool {
    let mut ms = 25;
    async move |env| {
        ms = (ms * 2).min(500);
        let in_time = env.now() < deadline;
        env.ports.clock.sleep(if in_time { ms } else { 0 }).await;
        in_time
    }
}

/// Whether the step submits what was typed or picks a suggestion for it, so that the fill must do neither.
fn ends_typing(step: &Step) -> bool {
    matches!(step.action, Action::Press { .. }) || step.target.as_ref().is_some_and(|target| target.role == "option")
}

/// A key goes wherever the focus is, so that must be on the step's target.
async fn focus(cx: &Cx, frame: &Frame, target: Ref) -> Result<()> {
    let is_focused = async || {
        let focused = cx.page_within(PAGE_MS, frame, &Sight { target: Target::Focused }).await;
        focused.is_ok_and(|sighting| sighting.place.target == Some(target))
    };
    if !is_focused().await {
        act::type_text(cx, &Pick::Ref(target), "", false).await.ok();
        if !is_focused().await {
            bail!(
                NotApplied,
                "The key's target does not have the focus, so it was not pressed. Add a click before it."
            );
        }
    }
    Ok(())
}
