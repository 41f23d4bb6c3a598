//! The loop: ask the model, make its calls, record the results, repeat.
//!
//! All that a run needs in order to go on is in its journal, so the loop can be dropped at any `await` and entered
//! again. Stop, Pause and the death of the worker all rest on that.

mod calls;
mod control;
mod idle;
mod loops;
pub(crate) mod quick;
mod recovery;
pub(crate) mod retry;
mod turn;

pub(crate) use control::Driver;
pub(crate) use idle::asks_for_change;
use loops::Watch;
use protocol::{
    Mode, Result, bail,
    chat::{Body, Notice, Outcome, StepStatus},
};
pub(crate) use recovery::install;
use runtime::notes::Status;
use turn::Said;

use crate::{Chat, context::Prefix, extension};

/// A model gets this many more tries after a reply that was empty or held a broken call.
const MAX_NUDGES: u32 = 2;

/// How a run ends, short of an error.
struct Ending {
    outcome: Outcome,
    answer: String,
    /// The entry that shows the answer already.
    entry: Option<u32>,
}

impl Ending {
    fn at(limit: Outcome) -> Self {
        Self { outcome: limit, answer: String::new(), entry: None }
    }
}

impl Chat {
    async fn work(&self) -> Result<Ending> {
        let (mut watch, mut nudges) = (Watch::default(), 0);
        self.find_tab().await?;
        loop {
            let ending = match self.make_calls(&mut watch).await? {
                Some(ending) => Some(ending),
                None if self.is_over_cap().await? => return Ok(Ending::at(Outcome::SpendingCap)),
                None if self.is_out_of_steps().await? => return Ok(Ending::at(Outcome::StepLimit)),
                None => self.take_turn(&mut nudges).await?,
            };
            if let Some(ending) = ending {
                let ending = self.deliver(ending).await;
                // A message that came in the meantime keeps the run going.
                if self.head.borrow().inbox.is_empty() {
                    return Ok(ending);
                }
            }
        }
    }

    async fn is_out_of_steps(&self) -> Result<bool> {
        let max = self.env.settings().await?.max_steps.max(1);
        Ok(self.run(|run| run.steps >= max))
    }

    async fn is_over_cap(&self) -> Result<bool> {
        let cap = self.env.settings().await?.spending_cap;
        Ok(cap.zip(self.run(|run| run.usage.cost)).is_some_and(|(cap, cost)| cost > 0.0 && cost >= cap))
    }

    /// Counts a request that a tool or a job makes of the model as a step, if the run's limits allow one more.
    pub(crate) async fn admit_request(&self) -> Result<()> {
        if self.is_over_cap().await? {
            bail!(LimitExceeded, "This run has reached the spending cap. Raise the cap in Settings to go further.");
        }
        if self.is_out_of_steps().await? {
            bail!(LimitExceeded, "This run has reached its limit of model calls. Raise it in Settings to go further.");
        }
        self.run(|run| run.steps += 1);
        Ok(())
    }

    /// Brings the context up to date, and asks the model once.
    async fn take_turn(&self, nudges: &mut u32) -> Result<Option<Ending>> {
        let connection = self.connection().await?;
        let model = connection.borrow().clone();
        self.session.tier.set(self.run(|run| run.tier).unwrap_or(model.tier()));
        let settings = self.env.settings().await?;
        // Quick mode has no command for a plan.
        let quick =
            settings.quick_mode && !settings.always_plan && model.vision() && self.session.mode.get() != Mode::Ask;
        let is_plain =
            !settings.always_plan && self.session.mode.get() != Mode::Dev && self.run(|run| run.tier.is_none());
        let prefix = match model.config.is_built_in() {
            true if self.session.mode.get() != Mode::Ask => bail!(
                Unsupported,
                "A built-in model only answers questions about a page. Switch to Ask, or connect a larger model in Settings."
            ),
            true => Prefix::built_in(),
            false if quick => Prefix::quick(self),
            false if is_plain && model.is_tiny() => Prefix::tiny(self),
            false => Prefix::of(self, settings.always_plan),
        };
        self.notice_changes(&model.identity(), &prefix);
        self.size_results(&model, &prefix);
        self.look_again().await;
        self.read_inbox().await?;
        let seq = self.head.borrow().next_seq.saturating_sub(1);
        self.add_notes(seq).await;
        if quick {
            self.show_screen(seq).await;
        }
        match self.ask(&connection, &prefix).await? {
            Said::Calls => *nudges = 0,
            Said::Answer(ending) => return Ok(Some(ending)),
            Said::Nothing(_) if *nudges == MAX_NUDGES => {
                bail!(
                    Provider,
                    "{} keeps sending replies that are empty or hold a broken call. Try a stronger model.",
                    model.name()
                )
            }
            Said::Nothing(nudge) => {
                *nudges += 1;
                self.tell_model(nudge);
            }
        }
        Ok(None)
    }

    fn notice_changes(&self, model: &str, prefix: &Prefix) {
        let earlier = std::mem::replace(&mut self.head.borrow_mut().seen.model, model.into());
        if earlier != model {
            self.gauge.take();
            if !earlier.is_empty() {
                self.post(Body::Notice(Notice::ModelChanged { model: model.into() }));
            }
        }
        let digest = prefix.digest();
        if std::mem::replace(&mut self.head.borrow_mut().seen.prefix, digest) != digest {
            let history = self.history().clone();
            self.rewrite_history(history);
        }
    }

    /// Shows the answer, and holds a claim of success against what the run recorded.
    async fn deliver(&self, Ending { mut outcome, mut answer, entry }: Ending) -> Ending {
        for extension in extension::all(&self.env) {
            answer = extension.answer(self, answer).await;
        }
        let seq = entry.unwrap_or_else(|| self.post(Body::Assistant { text: answer.clone(), thinking: String::new() }));
        self.amend(seq, |body| {
            if let Body::Assistant { text, .. } = body {
                text.clone_from(&answer);
            }
        });
        if let Some(doubt) = self.doubt().or_else(|| self.idleness()).filter(|_| outcome == Outcome::Success) {
            outcome = Outcome::Partial;
            self.inform(doubt);
        }
        Ending { outcome, answer, entry: Some(seq) }
    }

    fn doubt(&self) -> Option<String> {
        if self.session.mode.get() == Mode::Ask {
            return None;
        }
        if self.session.tab.get().is_some_and(|tab| page::act::shows_dialog(&self.env, tab)) {
            return Some("The page is still waiting on a dialog, so the task may be unfinished.".into());
        }
        let first = self.run(|run| run.first_seq);
        let entries = self.entries();
        let mut steps = entries.iter().filter(|entry| entry.seq >= first).filter_map(|entry| match &entry.body {
            Body::Step(step) if step.status != StepStatus::Skipped => Some((entry.seq, step)),
            _ => None,
        });
        let notes = &self.session.notes;
        let notes = notes.borrow();
        if notes.tracking && notes.ledger.iter().any(|row| row.status != Status::Processed) {
            return Some(format!("Not every item was processed: {}.", notes.counts()));
        }
        let Some((seq, last)) = steps.rfind(|(_, step)| calls::effect(&self.env, &step.tool) != gate::Effect::Local)
        else {
            return notes.plan.as_ref().map(|_| "A plan was made, but none of it was carried out.".into());
        };
        let verdict = match last.status {
            StepStatus::Declined => return Some("You declined the last step, so it was not done.".into()),
            StepStatus::Failed if calls::effect(&self.env, &last.tool).mutates() => "failed",
            // A restart is followed by a look at the page. Otherwise the model has only guessed.
            StepStatus::Unknown if self.run(|run| run.looked_at <= seq) => "has an unknown outcome",
            _ => return None,
        };
        Some(format!("The last action {verdict}, so the task may be unfinished."))
    }
}
