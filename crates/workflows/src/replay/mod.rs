//! One replay of a workflow. Each step finds its target, acts through the dispatcher, and checks its effect.

mod collect;
mod tabs;
mod target;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use gate::{Cx, Effect, Output, Spec, dispatch::run_as};
use page::act::{self, Destination, Pick};
use policy::urls::origin_of;
use protocol::{
    Code, Error, Ref, Result, TabId, bail, error,
    ids::TOP_FRAME,
    page::{
        Target,
        steps::{FindEmptySpot, GetLook, Look, Sight},
    },
    prompts::{Answer, Question},
    workflows::{Action, Clicking, Collected, Expect, RowStatus, Step, Values, Workflow},
};
use runtime::{Env, Kind, Session, ports::Frame};
use target::Found;

use crate::{dialog, expect, template};

const LOOK: Spec = Spec::new("workflow", Effect::Read, "").role(gate::Role::Looks);
const ACT: Spec = Spec::new("workflow", Effect::Write, "");

/// How long a target, or an effect, may take to appear.
const TARGET_MS: u64 = 5000;
const EFFECT_MS: u64 = 10_000;
const PAGE_MS: u64 = 10_000;

const DRAG_STEPS: u32 = 10;

/// How a replay ended.
#[derive(Debug)]
pub struct Ending {
    pub status: RowStatus,
    pub detail: String,
    pub code: Option<Code>,
    pub collected: Collected,
}

#[derive(Clone, Copy, Default)]
pub struct Manner {
    /// The user may be asked to point out a target that is not found.
    pub may_point: bool,
    /// It shows each target, and stops before the first commitment.
    pub dry: bool,
}

pub struct Replay<'a> {
    env: &'a Rc<Env>,
    session: &'a Rc<Session>,
    /// A step that is mended changes here.
    workflow: &'a mut Workflow,
    values: &'a Values,
    manner: Manner,
    /// Where the last target was, and what that frame showed before it was used.
    before: Option<(Frame, Look)>,
    seen: String,
    tabs: tabs::Tabs,
    results: collect::Results,
}

/// Replays in the session's tab or, if it has none, in a new one. `values` has every parameter.
pub async fn replay(
    env: &Rc<Env>,
    session: &Rc<Session>,
    workflow: &mut Workflow,
    values: &Values,
    manner: Manner,
) -> Ending {
    let borrowed_tab: Option<TabId> = session.tab.get();
    let _named = session.act_as(&workflow.name);
    let mut replay = Replay {
        env,
        session,
        workflow,
        values,
        manner,
        before: None,
        seen: String::new(),
        tabs: tabs::Tabs::default(),
        results: collect::Results::default(),
    };
    let (status, detail, code) = match replay.run().await {
        Ok(detail) => (RowStatus::Done, detail, None),
        Err(error) if error.code == Code::OutcomeUnknown => (RowStatus::Unknown, error.message, Some(error.code)),
        Err(error) => (RowStatus::Failed, error.message, Some(error.code)),
    };
    if borrowed_tab.is_none() {
        replay.close_later_tabs().await;
    }
    Ending { status, detail: gate::scrub(env, &detail).await, code, collected: replay.results.into_collected() }
}

impl Replay<'_> {
    /// Says what was done.
    async fn run(&mut self) -> Result<String> {
        if self.manner.dry {
            gate::rehearse(self.session);
        }
        let is_manual = |step: &Step| matches!(step.action, Action::Manual { .. });
        if let Some(index) = self.workflow.steps.iter().position(is_manual).filter(|_| !self.is_attended()) {
            bail!(Unsupported, "Step {} is done by hand, so nothing was started. Run it from the panel.", index + 1);
        }
        self.start().await.map_err(|fault| Error::new(fault.code, format!("The start page: {}", fault.message)))?;
        self.note_first_tab().await?;
        // A step can add another, for a dialog that it opened.
        let mut index = 0;
        while index < self.workflow.steps.len() {
            let (count, number) = (self.workflow.steps.len(), index + 1);
            match Box::pin(self.step(index)).await {
                Err(fault) if self.manner.dry && fault.code == Code::Stopped => {
                    let step = template::fill(&self.workflow.steps[index].to_string(), self.values);
                    return Ok(format!("A dry run. It stopped before step {number} of {count}: {step}."));
                }
                Err(fault) => {
                    return Err(Error::new(fault.code, format!("Step {number} of {count}: {}", fault.message)));
                }
                Ok(()) => index += 1,
            }
        }
        let lead = if self.manner.dry { "A dry run. It met no commitment, and made" } else { "Made" };
        Ok(if self.seen.is_empty() {
            format!("{lead} every step.")
        } else {
            format!("{lead} every step, and saw: {}", self.seen)
        })
    }

    fn is_attended(&self) -> bool {
        !matches!(self.session.kind, Kind::Unattended { .. } | Kind::Bridge { .. })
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
        let Step { action, target, .. } = self.workflow.steps[index].clone();
        match action {
            Action::Tab { number } => self.go_to_tab(number).await,
            Action::Collect { list } => self.collect(&list, target.as_ref()).await,
            Action::Read { column } => self.read(index, column).await,
            Action::Manual { .. } | Action::Upload | Action::Dialog { accept: true, .. } if self.manner.dry => {
                bail!(Stopped, "A dry run goes no further.")
            }
            Action::Manual { what } => self.hand_over(index, &what).await,
            // The page drew the element anew between its being found and used, and so nothing was sent to it.
            _ => match self.act(index).await {
                Err(fault) if fault.code == Code::StaleRef => self.act(index).await,
                acted => acted,
            },
        }
    }

    async fn hand_over(&self, index: usize, what: &str) -> Result<()> {
        self.bring_to_front().await;
        let question = Question::Confirm {
            title: format!("Have you done step {} of \"{}\"?", index + 1, self.workflow.name),
            detail: format!("It could not be recorded: {what}. Do it in the tab, and then approve."),
        };
        match self.env.ask(self.session, question).await {
            Answer::Once | Answer::Always => Ok(()),
            _ => bail!(PermissionDenied, "It is done by hand, and you said that it was not. Nothing more was done."),
        }
    }

    async fn act(&mut self, index: usize) -> Result<()> {
        let Step { action, expect, .. } = self.workflow.steps[index].clone();
        let next = self.workflow.steps.get(index + 1).cloned();
        let found = self.target(index).await?;
        let to = if let Action::Drag { to } = &action { Some(self.find(to).await??) } else { None };
        // While a dialog is open the page answers nothing, so its effect is judged against the look before the click.
        let opens_dialog = matches!(next, Some(Step { action: Action::Dialog { .. }, .. }));
        if !matches!(action, Action::Dialog { .. }) {
            self.before = None;
            if opens_dialog || to.is_some() || !expect.is_empty() {
                self.before = Some(self.look(found.as_ref().map(|found| &found.frame)).await?);
            }
        }
        let is_open = found.as_ref().is_some_and(|found| found.place.value == "true");
        let may_fold = is_open && action == Action::Click(Clicking::default()) && expect.is_empty();
        let next_showed = may_fold && self.shows_target(next.as_ref()).await?;
        self.with(ACT, async |cx| self.perform(cx, &action, found.as_ref(), to.as_ref(), next.as_ref()).await).await?;
        // The page remembered that a section was open, so the click that was to open it has folded it.
        if next_showed && !self.shows_dialog() && !self.shows_target(next.as_ref()).await? {
            self.unfold(index).await?;
        }
        let seen = if expect.is_empty() && to.is_none() { None } else { Some(self.await_effect(expect).await) };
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

    async fn shows_target(&self, step: Option<&Step>) -> Result<bool> {
        let Some(target) = step.and_then(|step| step.target.as_ref()) else { return Ok(false) };
        Ok(self.find_now(&template::fill_locator(target, self.values)).await?.is_ok())
    }

    /// Clicks the step's target again, if that is folded now.
    async fn unfold(&self, index: usize) -> Result<()> {
        let Some(toggle) = &self.workflow.steps[index].target else { return Ok(()) };
        match self.find_now(&template::fill_locator(toggle, self.values)).await? {
            Ok(toggle) if toggle.place.value == "false" => {
                self.with(ACT, async |cx| click(cx, &toggle.pick(), &Clicking::default()).await).await.map(drop)
            }
            _ => Ok(()),
        }
    }

    fn shows_dialog(&self) -> bool {
        self.session.tab.get().is_some_and(|tab| act::shows_dialog(self.env, tab))
    }

    async fn perform(
        &self,
        cx: &Cx,
        action: &Action,
        found: Option<&Found>,
        to: Option<&Found>,
        next: Option<&Step>,
    ) -> Result<Output> {
        let pick = found.map_or(Pick::Focused, Found::pick);
        match action {
            Action::Navigate { url } => {
                act::navigate(cx, &Destination::Url(template::fill_url(url, self.values)), true).await
            }
            Action::Click(clicking) => click(cx, &pick, clicking).await,
            Action::ClickAway => click_away(cx).await,
            Action::Drag { .. } => act::drag(cx, &pick, &to.map_or(Pick::Focused, Found::pick), DRAG_STEPS).await,
            Action::Upload if !self.is_attended() => {
                bail!(Unsupported, "An upload asks for its files. Run it from the panel.")
            }
            Action::Upload => tools::files::upload_files(cx, &pick, &tools::files::pick(cx, &pick).await?).await,
            Action::Tab { .. } | Action::Read { .. } | Action::Collect { .. } | Action::Manual { .. } => {
                bail!(Internal, "That step is no gesture.")
            }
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
                // The shortcut for saving is the document's, whichever of its parts has the focus.
                let saves = ["Control+s", "Meta+s"].iter().any(|chord| chord.eq_ignore_ascii_case(key));
                if let Some(Found { frame, target, .. }) = found.filter(|_| !saves) {
                    focus(cx, frame, *target).await?;
                }
                act::press(cx, key, 1).await
            }
        }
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
                // A drag need show no new text, but it must move something.
                Ok((_, after)) if expect.is_empty() && after == before => Err("nothing in the page moved".into()),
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

async fn click(cx: &Cx, pick: &Pick, Clicking { button, double, holding }: &Clicking) -> Result<Output> {
    act::click(cx, pick, *button, 1 + u8::from(*double), act::Modifiers::parse(holding)?).await
}

async fn click_away(cx: &Cx) -> Result<Output> {
    let Some(at) = cx.page_within(PAGE_MS, &cx.top_frame().await?, &FindEmptySpot {}).await? else {
        bail!(NotFound, "The page has no empty part to click on, so nothing more was done.");
    };
    // The point is in CSS pixels, whatever picture the session was given last.
    act::note_screenshot(cx, 1.0);
    click(cx, &Pick::Point { x: at.x, y: at.y }, &Clicking::default()).await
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
