//! Ending a run, asking the user, and agreeing on a plan.

use gate::{Cx, Declaration, Effect, Output, Role, Spec, Tool, declare};
use page::act::shows_dialog;
use protocol::{
    Result, Tier, bail,
    chat::Outcome,
    prompts::{Answer, Question},
    text::clip,
};
use runtime::{
    Kind,
    notes::{Family, Plan, Status},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

/// A model that cannot put things right must still be able to stop.
const MAX_REFUSALS: u8 = 2;
const ROWS_IN_ANSWER: usize = 20;
const MAX_PLAN_ITEMS: usize = 20;

pub fn tools() -> Vec<Declaration> {
    vec![declare::<Done>(), declare::<Clarify>(), declare::<UpdatePlan>()]
}

#[derive(Deserialize, JsonSchema)]
struct Done {
    summary: String,
    outcome: Option<Claim>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Claim {
    Success,
    Partial,
    Failed,
}

impl Tool for Done {
    const SPEC: Spec = Spec::new("done", Effect::Local, "End the task. The summary is your reply to the user.")
        .ask()
        .role(Role::EndsRun)
        .main("", &[("summary", "summary"), ("outcome", "outcome")]);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let notes = &cx.session.notes;
        let mut notes = notes.borrow_mut();
        let outcome = match self.outcome {
            None | Some(Claim::Success) => Outcome::Success,
            Some(Claim::Partial) => Outcome::Partial,
            Some(Claim::Failed) => Outcome::Failed,
        };
        let open = notes.tracking && notes.ledger.iter().any(|row| row.status.is_open());
        if outcome == Outcome::Success && open && notes.refusals < MAX_REFUSALS {
            notes.refusals += 1;
            bail!(
                NotApplied,
                "Items are still open ({}). Finish them, or mark them skipped or failed.",
                notes.counts()
            );
        }
        if outcome == Outcome::Success
            && cx.tab().is_ok_and(|tab| shows_dialog(&cx.env, tab))
            && notes.refusals < MAX_REFUSALS
        {
            notes.refusals += 1;
            bail!(DialogOpen, "The page is still waiting on a dialog. Answer it, or end the task as partial.");
        }
        if self.summary.trim().is_empty() {
            bail!(InvalidArgument, "The summary is empty. Tell the user what happened.");
        }
        let mut answer = self.summary;
        if notes.tracking {
            // Those that need the user's attention come first.
            let mut rows: Vec<_> = notes.ledger.iter().collect();
            rows.sort_by_key(|row| row.status == Status::Processed);
            let lines: Vec<_> = rows.iter().take(ROWS_IN_ANSWER).map(|row| row.line()).collect();
            answer = format!("{answer}\n\n{}:\n{}", notes.counts(), lines.join("\n"));
        }
        cx.session.end_run(outcome, answer);
        Ok(Output::text("Ended."))
    }
}

#[derive(Deserialize, JsonSchema)]
struct Clarify {
    question: String,
    #[serde(default)]
    options: Vec<String>,
    #[serde(default)]
    #[schemars(skip)]
    reason: String,
}

impl Tool for Clarify {
    const SPEC: Spec = Spec::new("clarify", Effect::Local, "Ask the user, with up to 4 options.")
        .main("", &[("question", "question"), ("options", "options")]);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let options = tidy(&self.options[..self.options.len().min(4)]);
        let (question, reason) = (clip(&self.question, 1000).into(), clip(&self.reason, 300).into());
        let Answer::Text { text } =
            cx.env.ask(&cx.session, Question::Clarify { question, options: options.clone(), reason }).await
        else {
            bail!(
                PermissionDenied,
                "The user did not answer, which is no consent. Do only what the task plainly asks, or end it."
            );
        };
        // The model wrote the options, so picking one names no site and types no value.
        if !options.contains(&text) {
            gate::note_typed(&cx.env, &cx.session, &text).await?;
        }
        Ok(Output::text(format!("The user answered: {text}")).about(clip(&self.question, 80)))
    }
}

#[derive(Deserialize, JsonSchema)]
struct UpdatePlan {
    #[serde(default)]
    steps: Vec<String>,
    /// Domains to visit
    #[serde(default)]
    sites: Vec<String>,
    /// Steps finished
    #[serde(default)]
    done: usize,
}

impl Tool for UpdatePlan {
    const SPEC: Spec =
        Spec::new("update_plan", Effect::Local, "Propose a plan for the user to approve, or report progress on it.")
            .tier(Tier::Mid)
            .role(Role::Plans)
            .family(Family::Planning);

    async fn run(self, cx: &Cx) -> Result<Output> {
        if self.steps.len().max(self.sites.len()) > MAX_PLAN_ITEMS {
            bail!(
                LimitExceeded,
                "A plan has at most {MAX_PLAN_ITEMS} steps and {MAX_PLAN_ITEMS} sites. Make it coarser."
            );
        }
        let agreed = cx.session.notes.borrow().plan.clone().unwrap_or_default();
        let (steps, sites) = (tidy(&self.steps), tidy(&self.sites));
        let steps = if steps.is_empty() { agreed.steps.clone() } else { steps };
        if steps.is_empty() {
            bail!(InvalidArgument, "There is no plan yet. Give its steps.");
        }
        let unchanged = steps == agreed.steps && sites.iter().all(|site| agreed.sites.contains(site));
        let mut plan = if unchanged { agreed } else { propose(cx, steps, sites).await? };
        plan.done = self.done.min(plan.steps.len());
        let progress = format!("{}/{}", plan.done, plan.steps.len());
        let text = if unchanged {
            format!("Steps finished: {progress}.")
        } else {
            format!("Follow this plan:\n{}", plan.lines())
        };
        let output = Output { data: Some(json!(plan)), ..Output::text(text).about(progress) };
        cx.session.notes.borrow_mut().plan = Some(plan);
        Ok(output)
    }
}

async fn propose(cx: &Cx, steps: Vec<String>, sites: Vec<String>) -> Result<Plan> {
    // Nobody is there to approve it, so it grants nothing.
    if matches!(cx.session.kind, Kind::Unattended { .. }) {
        return Ok(Plan { steps, sites, done: 0 });
    }
    let (steps, sites) =
        match cx.env.ask(&cx.session, Question::Plan { steps: steps.clone(), sites: sites.clone() }).await {
            Answer::Plan { steps, sites } => (tidy(&steps), tidy(&sites)),
            Answer::Once | Answer::Always => (steps, sites),
            Answer::Text { .. } => bail!(PermissionDenied, "The plan was not approved. Follow the user's new message."),
            _ => bail!(Stopped, "The user turned the plan down. Wait for what they say next."),
        };
    gate::approve_sites(&cx.env, &cx.session, &sites).await?;
    Ok(Plan { steps, sites, done: 0 })
}

fn tidy(lines: &[String]) -> Vec<String> {
    lines.iter().map(|line| clip(line.trim(), 200).into_owned()).filter(|line| !line.is_empty()).collect()
}
