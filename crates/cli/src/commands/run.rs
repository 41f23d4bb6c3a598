//! `tabwright run`: a whole task for the extension's agent.

use std::sync::Arc;

use protocol::{
    chat::{Outcome, RunTask, TaskResult},
    error,
    models::ModelConfig,
};
use serde_json::json;

use super::progress;
use crate::{
    Exit,
    args::RunArgs,
    client::{Connection, Target},
    home, note, print,
};

pub async fn run(args: RunArgs) -> Result<(), Exit> {
    if args.task.trim().is_empty() {
        return Err(Exit::Usage("The task is empty. Say what to do.".into()));
    }
    let model = model(&args)?;
    let target = Target::of(&args.browser, args.url.as_deref())?;
    let connection = Connection::new(target)?.with_events(Arc::new(progress::show));
    connection.introduce("tabwright run");

    let task = RunTask {
        conversation: connection.session().into(),
        // A key that was exported for one provider must not go to whichever model is active in the panel.
        key: model.as_ref().and_then(|_| home::setting("TABWRIGHT_API_KEY")),
        model,
        task: args.task,
        url: args.url,
        mode: args.mode,
        tier: args.tier,
    };
    let result = connection.attend(&task).await.unwrap_or_else(|error| TaskResult {
        outcome: Outcome::Failed,
        answer: String::new(),
        error: Some(error),
        usage: Default::default(),
    });
    report(result, args.json)
}

fn model(args: &RunArgs) -> Result<Option<ModelConfig>, Exit> {
    if args.provider.is_none() && args.base_url.is_none() && args.model.is_none() {
        if args.effort.is_some() || args.max_output.is_some() || !args.header.is_empty() {
            let flags = "--effort, --max-output and --header";
            return Err(Exit::Usage(format!(
                "{flags} go with --provider or --base-url. The panel's model has its own settings."
            )));
        }
        return Ok(None);
    }
    let headers = args.header.iter().map(|line| line.parse()).collect::<protocol::Result<_>>();
    Ok(Some(ModelConfig {
        effort: args.effort,
        max_output: args.max_output,
        headers: headers.map_err(|error| Exit::Usage(error.message))?,
        provider: args.provider.clone().or_else(|| args.base_url.as_ref().map(|_| "custom".into())).unwrap_or_default(),
        base_url: args.base_url.clone().unwrap_or_default(),
        model: args.model.clone().unwrap_or_default(),
        ..ModelConfig::default()
    }))
}

fn report(result: TaskResult, as_json: bool) -> Result<(), Exit> {
    if as_json {
        print(json!(result))?;
    } else if !result.answer.is_empty() {
        print(&result.answer)?;
    }
    let reason = match (result.outcome, result.error) {
        (Outcome::Success, _) => return Ok(()),
        (_, Some(error)) => error,
        (Outcome::Stopped, _) => error!(Stopped, "The run was stopped in the browser."),
        (Outcome::StepLimit, _) => {
            error!(LimitExceeded, "The run reached its step limit. Split the task, or raise the limit.")
        }
        (Outcome::SpendingCap, _) => {
            error!(LimitExceeded, "The run reached its spending cap. Raise that in the settings.")
        }
        (outcome, _) => {
            note(if outcome == Outcome::Partial { "The task is only partly done." } else { "The task failed." });
            return Err(Exit::Reported);
        }
    };
    Err(reason.into())
}
