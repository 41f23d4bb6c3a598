//! Lasting states that the user must not forget, shown above the message box.

use leptos::prelude::*;
use protocol::{
    chat::{Body, StepStatus},
    safety::{ListPermissions, Permission, RevokePermission},
};

use crate::{
    app::app,
    client, format,
    i18n::{t, tf},
    pages,
    ui::*,
};

pub fn view() -> AnyView {
    parts![skipping(), pages::teaching::banners(), downloads(), plan(), super::routing::view()].view()
}

fn banner(symbol: &str, words: String, buttons: Vec<AnyView>) -> AnyView {
    div("run-bar banner warning", parts![icon(symbol), text("p", "run-words", words), buttons])
}

fn skipping() -> AnyView {
    load_quietly(
        || ListPermissions {},
        |permissions| {
            let end = button(t("common.turn_off"), sends(RevokePermission { permission: Permission::SkipPrompts }));
            permissions
                .contains(&Permission::SkipPrompts)
                .then(|| banner("alert", t("permissions.skipping"), parts![end]))
        },
    )
}

fn downloads() -> AnyView {
    let chat = app().chat;
    dynamic(move || {
        let own =
            chat.downloads.get().into_iter().filter(|download| chat.id.read().as_ref() == Some(&download.session));
        each(own, |download| {
            let words = text("p", "", format::joined(&[&download.name, &format::bytes(download.received)]));
            let bar = progress(download.name, download.received, download.total);
            div("run-bar banner", parts![icon("download"), div("run-words", parts![words, bar])])
        })
    })
}

/// The plan of the run that is going, with the steps that it has finished.
fn plan() -> AnyView {
    let chat = app().chat;
    let latest = move || {
        chat.lines.track();
        let run = if chat.is_busy() { chat.run_before(u32::MAX) } else { Vec::new() };
        run.into_iter().find_map(|entry| match entry.body {
            Body::Step(step) if step.tool == "update_plan" && step.status == StepStatus::Ok => Some(step.args),
            _ => None,
        })
    };
    keyed(latest, |args| {
        let mut args = args.filter(serde_json::Value::is_object)?;
        let steps: Vec<String> = client::decode(args["steps"].take()).ok()?;
        let done = steps.len().min(args["done"].as_u64().unwrap_or_default() as usize);
        let count = tf("run.plan", &[("done", &done.to_string()), ("total", &steps.len().to_string())]);
        let words = parts![text("b", "", count), format!(" {}", optional_text(steps.get(done)))];
        Some(disclosure("step", parts![icon("list"), element("span", "step-words", words)], move || {
            let items = steps.iter().enumerate();
            element("ol", "plan", each(items, |(place, step)| text("li", if place < done { "done" } else { "" }, step)))
        }))
    })
}
