//! What the extension is doing, as lines on stderr.

use protocol::{
    Event,
    chat::{Body, Notice, RunStatus, Step, StepStatus},
    text::clip,
};

use crate::note;

pub fn show(event: Event) {
    line(&event).into_iter().for_each(note);
}

fn line(event: &Event) -> Option<String> {
    match event {
        Event::Entry { entry, .. } => match &entry.body {
            Body::Step(step) => step_line(step),
            Body::End { receipt, .. } if !receipt.is_empty() => {
                Some(receipt.iter().map(|change| format!("Changed: {change}")).collect::<Vec<_>>().join("\n"))
            }
            Body::Notice(Notice::Compacted) => Some("The history was compacted.".into()),
            Body::Notice(Notice::ModelChanged { model }) => Some(format!("Now using {model}.")),
            _ => None,
        },
        Event::Run { status: RunStatus::Retrying { attempt, reason, .. }, .. } => {
            Some(format!("Retrying, attempt {attempt}: {reason}"))
        }
        Event::Run { status: RunStatus::Paused, .. } => Some("Paused in the panel.".into()),
        Event::PromptOpened { .. } => Some("Waiting for your answer in the Tabwright panel.".into()),
        _ => None,
    }
}

fn step_line(step: &Step) -> Option<String> {
    let reason = clip(step.detail.lines().next().unwrap_or_default(), 200);
    match step.status {
        StepStatus::Running => Some(format!("> {} {}", step.tool, clip(&step.args.to_string(), 120))),
        StepStatus::Ok => (!step.subject.is_empty()).then(|| format!("  ok: {}", clip(&step.subject, 120))),
        StepStatus::Failed | StepStatus::Unknown => Some(format!("  {reason}")),
        StepStatus::Declined => Some(format!("  declined: {}", step.tool)),
        StepStatus::Skipped => Some(format!("  skipped: {}", step.tool)),
    }
}
