//! A tool call as one readable line, which opens to what the model sent and saw.

use leptos::prelude::*;
use protocol::{
    Ref,
    chat::{Body, Entry, GetPictures, Step, StepStatus},
    panel::PointAt,
    text::clip,
};

use crate::{
    app::app,
    client, format,
    i18n::{lookup, t, variant, variant_name},
    ui::*,
};

/// A tool without a message, such as a skill's, goes by its own name.
pub fn tool_name(tool: &str) -> String {
    lookup(&format!("tool.{tool}")).map_or_else(|| tool.replace('_', " "), String::from)
}

/// What the step works on. Until the page has named that, the most telling argument stands in.
fn subject(step: &Step) -> String {
    let argument = |names: &[&str]| names.iter().find_map(|name| step.args[name].as_str()).unwrap_or_default();
    let typed = argument(&["text", "value"]);
    let words = match without_role(&step.subject) {
        "" => argument(&["url", "query", "question", "key", "text", "selector", "direction", "name", "title"]).into(),
        subject if typed.is_empty() || subject.contains(typed) => subject.into(),
        subject => format!("{subject} ← {typed}"),
    };
    clip(&protocol::text::squeeze(&words), 160).into()
}

/// `"Send"` for `button "Send"`: a person knows a control by its name, and roles are not translated.
fn without_role(subject: &str) -> &str {
    let named = subject
        .split_once(' ')
        .filter(|(role, name)| role.bytes().all(|c| c.is_ascii_lowercase()) && name.starts_with('"'));
    named.map(|(_, name)| name).filter(|name| *name != "\"\"").unwrap_or(subject)
}

pub fn describe(step: &Step) -> String {
    format!("{} {}", tool_name(&step.tool), subject(step)).trim_end().into()
}

pub fn view(entry: Signal<Entry>) -> AnyView {
    let step = Memo::new(move |_| match &entry.read().body {
        // The summary of `done` is the answer, which has an entry of its own.
        Body::Step(step) if step.tool != "done" || step.status == StepStatus::Failed => Some(step.clone()),
        _ => None,
    });
    let point = move |scroll| step.try_get_untracked().flatten().into_iter().for_each(|step| point_at(&step, scroll));
    keyed(
        move || (step.read().is_some(), app().chat.verbose.get()),
        move |(is_shown, verbose)| {
            let summary = dynamic(move || step.get().as_ref().map(line));
            let body = move || dynamic(move || step.get().map(|step| detail(&step, entry.read_untracked().seq)));
            let content = if verbose {
                div("step open", parts![div("step-line", parts![summary]), stack(parts![body()])])
            } else {
                disclosure("step", parts![summary], body)
            };
            let entry = view! {
                <div class="entry tight" on:mouseenter=move |_| point(false) on:click=move |_| point(true)>{content}</div>
            };
            is_shown.then(|| entry.into_any())
        },
    )
}

fn line(step: &Step) -> AnyView {
    let mark = match step.status {
        StepStatus::Running => element("span", "spinner", Vec::new()),
        StepStatus::Ok => icon("check"),
        StepStatus::Failed => icon("close"),
        StepStatus::Unknown => icon("alert"),
        StepStatus::Skipped | StepStatus::Declined => icon("minus"),
    };
    let status = variant("step.status", step.status);
    let status = match step.status {
        StepStatus::Running | StepStatus::Ok => text("span", "unseen", status),
        StepStatus::Failed => badge(Tone::Bad, status),
        StepStatus::Unknown => badge(Tone::Warning, status),
        StepStatus::Skipped | StepStatus::Declined => badge(Tone::Plain, status),
    };
    let mark = view! { <span class="step-mark" data-status=variant_name(step.status)>{mark}</span> }.into_any();
    let words = parts![text("b", "", tool_name(&step.tool)), format!(" {}", subject(step))];
    parts![mark, element("span", "step-words", words), status].view()
}

fn detail(step: &Step, seq: u32) -> AnyView {
    let result = (!step.detail.is_empty()).then(|| parts![hint(t("step.result")), verbatim(&step.detail)]);
    let pictures = app().chat.id.get_untracked().filter(|_| !step.images.is_empty()).map(|conversation| {
        load_once(GetPictures { conversation, seq }, |pictures| each(&pictures, |picture| image(picture).view()))
    });
    parts![verbatim(format!("{} {}", step.tool, format::json(&step.args))), result, pictures].view()
}

/// Outlines the step's element in the page. If it has gone there is nothing to show, and nothing to report.
pub fn point_at(Step { args, .. }: &Step, scroll: bool) {
    let target = ["ref_id", "ref", "fromRefId"].iter().find_map(|name| client::decode::<Ref>(args[name].clone()).ok());
    if let (Some(target), Some(conversation)) = (target, app().chat.id.get_untracked()) {
        leptos::task::spawn_local(async move { drop(client::call(PointAt { conversation, target, scroll }).await) });
    }
}
