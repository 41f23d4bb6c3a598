//! `browser_task`, a run of the agent with a client's rights and no more, `browser_resume` and `browser_route`.

use agent::{Chat, chat::Origin, models};
use gate::{Cx, Effect, Opens, Output, Spec, Tool};
use protocol::{
    Code, Error, Mode, Result, bail,
    chat::{Outcome, TaskResult},
};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum TaskMode {
    Ask,
    Act,
}

#[derive(Deserialize, JsonSchema)]
pub struct Task {
    task: String,
    /// ask only reads; default act
    mode: Option<TaskMode>,
}

impl Tool for Task {
    const SPEC: Spec =
        Spec::new("browser_task", Effect::Write, "Hand a whole task to the browser's own agent, and get its answer.")
            .bridge()
            .not_in_batches();

    fn opens_tab(&self) -> Opens {
        if self.effect().mutates() { Opens::UnlessAny } else { Opens::Never }
    }

    fn effect(&self) -> Effect {
        if matches!(self.mode, Some(TaskMode::Ask)) { Effect::Read } else { Effect::Write }
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        let mode = if matches!(self.mode, Some(TaskMode::Ask)) { Mode::Ask } else { Mode::Act };
        let result = perform(cx, &self.task, mode).await?;
        let (code, what) = match (result.outcome, result.error) {
            (Outcome::Success, _) => return Ok(Output::text(result.answer)),
            (_, Some(error)) => return Err(error),
            (Outcome::Partial, _) => (Code::TaskFailed, "is only partly done"),
            (Outcome::Failed, _) => (Code::TaskFailed, "failed"),
            (Outcome::Stopped, _) => (Code::Stopped, "was stopped by the user"),
            (Outcome::StepLimit | Outcome::SpendingCap, _) => (Code::LimitExceeded, "reached the limit of a run"),
        };
        Err(Error::new(
            code,
            format!("The task {what}. Look at the page before you try again. {}", result.answer).trim_end(),
        ))
    }
}

/// The bridge holds the calls that have outlasted their client's patience, and answers this itself if it has one.
#[derive(Deserialize, JsonSchema)]
pub struct Resume {
    /// Give it up
    #[serde(default)]
    #[expect(dead_code, reason = "the bridge reads it")]
    stop: bool,
}

impl Tool for Resume {
    const SPEC: Spec = Spec::new("browser_resume", Effect::Local, "Go on waiting for a call that is PENDING.")
        .bridge()
        .not_in_batches();

    async fn run(self, _: &Cx) -> Result<Output> {
        bail!(NotFound, "No call is pending. If one was, look at the page before you repeat it.")
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct Route {
    text: String,
}

impl Tool for Route {
    const SPEC: Spec = Spec::new(
        "browser_route",
        Effect::Local,
        "Suggest what a request needs: quick_answer, page_qa, deep_research, controlled_browse, or null if unsure.",
    )
    .bridge_on_request();

    async fn run(self, _: &Cx) -> Result<Output> {
        let routed = json!(catalog::routing::route(&self.text));
        Ok(Output { text: routed.to_string(), data: Some(routed), ..Output::default() })
    }
}

/// Runs a task on the call's tab, or on a new one if it has none. Dropping the future stops the run.
async fn perform(cx: &Cx, task: &str, mode: Mode) -> Result<TaskResult> {
    if task.trim().is_empty() {
        bail!(InvalidArgument, "The task is empty. Say what to do.");
    }
    models::active(&cx.env).await?;
    let tab = match cx.tab() {
        Ok(tab) => cx.env.ports.tabs.get(tab).await?,
        Err(_) => {
            let tab = agent::direct(&cx.env).open_tab(None).await?;
            cx.adopt_tab(tab.id).await?;
            cx.session.tab.set(Some(tab.id));
            tab
        }
    };
    let origin = Origin::Bridge { name: cx.session.name().unwrap_or_default().into(), client: cx.session.id.clone() };
    // A program wrote the task, so no site that it names is granted by that.
    Chat::create(&cx.env, cx.env.random_id(), origin, mode, &tab).perform(task, false).await
}
