//! Making a turn's calls: in order, each journalled before and after, and none past a failure.

use gate::{Call, Effect, Outline, Role, TargetArg, registry};
use llm::Message;
use page::steps::{Stepped, Steps};
use protocol::{
    Code, Result, bail,
    calls::{Image, Output},
    chat::{Body, Step, StepStatus},
    error,
    prompts::{Answer, Question},
    receipt::{Change, Consent, Deed},
    text::clip,
    traces::TraceKind,
};
use runtime::Env;
use serde_json::json;

use super::{Ending, loops::Watch};
use crate::{Chat, context::untrusted};

/// A tool that the registry lacks, such as a skill's, may send anything.
pub(super) fn effect(env: &Env, tool: &str) -> Effect {
    registry::of(env).find(tool).map_or(Effect::Fetch, |tool| tool.spec.effect)
}

fn role(env: &Env, tool: &str) -> Role {
    registry::of(env).find(tool).map_or(Role::Ordinary, |tool| tool.spec.role)
}

fn plain(call: &llm::Call) -> Call {
    Call::new(call.name.clone(), call.args.clone())
}

impl Chat {
    /// Works through the run's queue. Returns how the run ends, if a call ended it.
    pub(super) async fn make_calls(&self, watch: &mut Watch) -> Result<Option<Ending>> {
        let mut acted = false;
        let mut steps = Steps::default();
        while let Some(call) = self.run(|run| run.queue.front().cloned()) {
            if !self.head.borrow().inbox.is_empty() {
                self.skip_queue("the user has sent a new message");
                break;
            }
            let outline = self.outline(&call);
            if outline.role == Role::EndsRun && acted {
                self.skip_queue(
                    "you had not seen the results above. If they show that the task is finished, call it again",
                );
                break;
            }
            let (seq, Stepped { result, stop }) = self.attempt(&call, &mut steps).await?;
            let warning = watch.observe(&call, outline.effect, &result);
            self.answer(seq, &call.name, &result, warning.as_ref().ok().copied().flatten());
            acted |= outline.effect != Effect::Local;
            if let Some((outcome, answer)) = self.session.ending.take().filter(|_| result.is_ok()) {
                self.skip_queue("the task has ended");
                return Ok(Some(Ending { outcome, answer, entry: None }));
            }
            match (result, stop) {
                (Err(fault), _) if fault.code == Code::Stopped => return Err(fault),
                (_, Some(because)) => self.skip_queue(because),
                (_, None) => {}
            }
            warning?;
            if self.driver.pausing.get() {
                self.pause_now();
                std::future::pending::<()>().await;
            }
        }
        Ok(None)
    }

    /// Makes one call for a job, with a step in the conversation. The model is not told of it.
    pub async fn step(&self, call: Call) -> Result<Output> {
        let (seq, stepped) = self.attempt(&llm::Call::new(call.tool, call.args), &mut Steps::default()).await?;
        self.close_step(seq, &stepped.result);
        stepped.result
    }

    pub(crate) fn outline(&self, call: &llm::Call) -> Outline {
        plain(call).outline(&self.env)
    }

    /// Journals the intent and makes the call. The outer error is a failure of the journal, before anything was done.
    async fn attempt(&self, call: &llm::Call, steps: &mut Steps) -> Result<(u32, Stepped)> {
        let ends_run = self.outline(call).role == Role::EndsRun;
        self.session.declined.set(false);
        let refusal = self.admit(call).await.err();
        let mut shown = call.clone();
        gate::scrub_json(&self.env, &mut shown.args).await;
        // The summary of `done` is shown as the answer, so it has a step only if it fails.
        let seq = if ends_run { self.head.borrow().next_seq } else { self.post_step(&shown, StepStatus::Running, "") };
        let started = self.env.now();
        let queued: Vec<_> = self.run(|run| run.queue.clone()).iter().map(|call| self.outline(call)).collect();
        let stepped = match refusal {
            Some(refusal) => steps.run(&self.env, &self.session, &queued, async { Err(refusal) }).await,
            None => {
                self.run(|run| run.intent = (!ends_run).then_some(seq));
                if let Err(fault) = self.flush().await {
                    self.close_step(seq, &Err(fault.clone()));
                    return Err(fault);
                }
                gate::expect_calls(&self.session, &queued);
                steps
                    .run(&self.env, &self.session, &queued, gate::dispatch(&self.env, &self.session, plain(call)))
                    .await
            }
        };
        let result = &stepped.result;
        let text = result.as_ref().map_or_else(ToString::to_string, |output| output.text.clone());
        self.trace(
            TraceKind::Tool,
            started,
            &clip(&call.name, 64),
            &text,
            json!({"args": call.args, "ok": result.is_ok()}),
        )
        .await;
        Ok((if ends_run && result.is_err() { self.post_step(&shown, StepStatus::Running, "") } else { seq }, stepped))
    }

    /// The loop's own rules, which come before the dispatcher's.
    async fn admit(&self, call: &llm::Call) -> Result<()> {
        if let Some(fault) = &call.fault {
            bail!(InvalidArgument, "{fault}");
        }
        let spec = registry::of(&self.env).find(&call.name).map(|tool| tool.spec);
        if spec.is_some_and(|spec| spec.audience != gate::Audience::Agent) {
            bail!(InvalidArgument, "There is no tool \"{}\". Use a listed one.", call.name);
        }
        let from_model = self.run(|run| !run.queue.is_empty());
        let acts = spec.is_some_and(|spec| spec.effect.mutates() && self.session.mode.get() >= spec.mode);
        if from_model && acts && self.env.settings().await?.always_plan && self.session.notes.borrow().plan.is_none() {
            bail!(PermissionDenied, "The user wants to approve a plan first. Call update_plan.");
        }
        if self.head.borrow().doubtful.as_ref().is_some_and(|doubtful| self.is_same_action(doubtful, call)) {
            let title = "Repeat an action that may already have happened?".into();
            let detail = format!(
                "The run was cut short during {} {}. Check the page before you allow it again.",
                call.name, call.args
            );
            if !matches!(
                self.env.ask(&self.session, Question::Confirm { title, detail }).await,
                Answer::Once | Answer::Always
            ) {
                bail!(
                    OutcomeUnknown,
                    "This may already have happened, and the user did not allow it again. Tell them what the page shows."
                );
            }
            self.head.borrow_mut().doubtful = None;
        }
        Ok(())
    }

    fn post_step(&self, call: &llm::Call, status: StepStatus, detail: &str) -> u32 {
        let (tool, args) = (clip(&call.name, 64).into(), call.args.clone());
        let target = self.outline(call).target;
        let subject = target.and_then(|target| match target.as_ref_id() {
            Some(id) => page::last_shown(&self.session, id),
            None => Some(clip(&target.text, 160).into()),
        });
        self.post(Body::Step(Step {
            tool,
            args,
            subject: subject.unwrap_or_default(),
            status,
            detail: detail.into(),
            images: Vec::new(),
        }))
    }

    fn close_step(&self, seq: u32, result: &Result<Output>) {
        self.run(|run| (run.intent, run.restarts) = (None, 0));
        self.run(|run| run.receipt.extend(gate::take_changes(&self.session)));
        let declined = self.session.declined.take();
        self.amend(seq, |body| {
            let Body::Step(step) = body else { return };
            match result {
                Ok(output) => {
                    (step.status, step.subject) = (StepStatus::Ok, output.subject.clone());
                    (step.detail, step.images) = (output.text.clone(), output.images.clone());
                    // The panel shows the plan as the user edited it.
                    if let Some(plan) = output.data.as_ref().filter(|_| role(&self.env, &step.tool) == Role::Plans) {
                        step.args = plan.clone();
                    }
                }
                Err(fault) => {
                    step.detail = fault.to_string();
                    step.status = match fault.code {
                        Code::OutcomeUnknown => StepStatus::Unknown,
                        Code::Stopped => StepStatus::Skipped,
                        Code::PermissionDenied if declined => StepStatus::Declined,
                        _ => StepStatus::Failed,
                    };
                }
            }
        });
    }

    /// Gives the first call of the queue its result.
    fn answer(&self, seq: u32, tool: &str, result: &Result<Output>, warning: Option<&str>) {
        self.close_step(seq, result);
        let (mut text, images) = match result {
            Ok(output) if output.sized => (output.text.clone(), output.images.clone()),
            Ok(output) => (untrusted::cut(&output.text, self.session.result_chars.get()), output.images.clone()),
            Err(fault) => (untrusted::cut(&fault.to_string(), self.session.result_chars.get()), Vec::new()),
        };
        if effect(&self.env, tool) != Effect::Local {
            text = self.wrap(&text);
            self.head.borrow_mut().seen.view = 0;
        }
        text.extend(warning.map(|warning| format!("\n{warning}")));
        self.pop_queue(seq, text, images, result.is_err());
    }

    fn pop_queue(&self, seq: u32, text: String, images: Vec<Image>, failed: bool) {
        if self.run(|run| run.queue.pop_front()).is_some() {
            self.log(seq, Message::Result { text, images, failed });
        }
    }

    pub(super) fn skip_queue(&self, because: &str) {
        while let Some(call) = self.run(|run| run.queue.front().cloned()) {
            let text = format!("Not run, because {because}.");
            let seq = if self.outline(&call).role == Role::EndsRun {
                self.head.borrow().next_seq.saturating_sub(1)
            } else {
                self.post_step(&call, StepStatus::Skipped, &text)
            };
            self.pop_queue(seq, text, Vec::new(), true);
        }
    }

    /// What the gate knew of a step dies with the worker, and the receipt must still say that it may have been done.
    fn note_lost_change(&self, seq: u32) {
        let step = self.entries().iter().rfind(|entry| entry.seq == seq).map(|entry| entry.body.clone());
        let Some(Body::Step(step)) = step else { return };
        let deed = Deed::of(if step.subject.is_empty() { step.tool } else { step.subject });
        let site = policy::urls::host_of(&self.head.borrow().url).unwrap_or_default();
        self.run(|run| {
            run.receipt.push(Change { site, deed, consent: Consent::Unknown, unsure: true, ..Change::default() })
        });
    }

    /// Closes the journal's open call and its queue, after the loop was dropped `because` of something.
    pub(super) fn abandon_calls(&self, because: &str) {
        let open = self.run(|run| run.intent).and_then(|seq| {
            match self.entries().iter().rfind(|entry| entry.seq == seq).map(|entry| &entry.body) {
                Some(Body::Step(step)) => Some((seq, llm::Call::new(step.tool.clone(), step.args.clone()))),
                _ => None,
            }
        });
        if let Some((seq, call)) = open {
            let waits_for_leave = self
                .env
                .open_prompts()
                .iter()
                .any(|prompt| prompt.session == self.id() && !matches!(prompt.question, Question::Handover { .. }));
            let has_acted = gate::has_acted(&self.session);
            let fault = if effect(&self.env, &call.name) <= Effect::Read || (waits_for_leave && !has_acted) {
                error!(Stopped, "This call did not finish, because {because}.")
            } else {
                if !self.outline(&call).is_repeatable {
                    if !has_acted {
                        self.note_lost_change(seq);
                    }
                    self.head.borrow_mut().doubtful = Some(call);
                }
                let what = if waits_for_leave { "was done only in part" } else { "may or may not have happened" };
                error!(OutcomeUnknown, "This {what}, because {because}. Check the page before you repeat it.")
            };
            self.close_step(seq, &Err(fault.clone()));
            self.pop_queue(seq, fault.to_string(), Vec::new(), true);
            self.head.borrow_mut().seen.view = 0;
        }
        self.skip_queue(because);
    }

    /// Whether `again` would do once more what `first` may have done, by whichever tool or spelling of the target.
    fn is_same_action(&self, first: &llm::Call, again: &llm::Call) -> bool {
        let (earlier, later) = (self.outline(first), self.outline(again));
        let same_tool = first.name == again.name;
        let both_click = earlier.role == Role::Clicks && later.role == Role::Clicks;
        // A description and a ref can mean one element, and only the page could tell.
        let may_be_same = |a: &TargetArg, b: &TargetArg| a.named == b.named || a.is_ref() != b.is_ref();
        let same_target = earlier.target.as_ref().zip(later.target.as_ref()).is_some_and(|(a, b)| may_be_same(a, b));
        !later.is_repeatable && ((same_tool && first.args == again.args) || ((same_tool || both_click) && same_target))
    }
}
