//! JavaScript dialogs in a replay. One is accepted only if the workflow or the user knows what it says.

use gate::{Cx, Output};
use page::act;
use protocol::{
    Code, Error, Result,
    prompts::{Answer, Question},
    text::clip,
    workflows::{Action, Values, Workflow},
};
use runtime::ports::Dialog;

use crate::{expect, template};

/// Answers the open dialog, if it says `message`.
pub async fn answer(cx: &Cx, accept: bool, message: Option<&str>, values: &Values) -> Result<Output> {
    if let (Some(open), Some(message)) = (act::open_dialog(cx).await?, message)
        && !expect::matches(message, values, &protocol::text::squeeze(&open.message))
    {
        return Err(refuse(cx, &open, &format!("not \"{}\"", template::fill(message, values))).await);
    }
    act::answer_dialog(cx, accept, None).await
}

/// Asks the user about a dialog that the step at `index` opened, and returns the action that accepts it. There is
/// none if the dialog has closed meanwhile.
pub async fn propose(cx: &Cx, workflow: &Workflow, index: usize, values: &Values) -> Result<Option<Action>> {
    let Some(open) = act::open_dialog(cx).await? else { return Ok(None) };
    if open.kind == "prompt" {
        return Err(refuse(cx, &open, "and a workflow cannot type into one").await);
    }
    let message = cx.scrub(&open.message).await;
    let question = Question::Confirm {
        title: format!("Accept this dialog, as a new step of \"{}\"?", workflow.name),
        detail: format!("After step {}, the page says: {}", index + 1, clip(&message, 1000)),
    };
    if !matches!(cx.env.ask(&cx.session, question).await, Answer::Once | Answer::Always) {
        return Err(refuse(cx, &open, "which no step answers").await);
    }
    Ok(Some(Action::Dialog { accept: true, message: Some(expect::pattern(&message, values)) }))
}

/// Dismisses the dialog, and says why.
async fn refuse(cx: &Cx, dialog: &Dialog, why: &str) -> Error {
    if let Err(fault) = act::answer_dialog(cx, false, None).await {
        return fault;
    }
    // Dismissing a question calls its action off. An alert tells of something that may have been done.
    let (code, advice) = match dialog.kind.as_str() {
        "alert" => (Code::OutcomeUnknown, "Check on the site what was done."),
        _ => (Code::NotApplied, "Nothing more was done."),
    };
    Error::new(code, format!("A dialog says \"{}\", {why}, so it was dismissed. {advice}", clip(&dialog.message, 200)))
}
