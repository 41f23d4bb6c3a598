//! One entry of the transcript.

use leptos::prelude::*;
use protocol::{
    Code, Mode,
    chat::{Body, Control, Entry, Notice, Outcome, SendMessage, Usage},
    settings::SavedPrompt,
};

use super::{state::Line, step};
use crate::{
    app::{self, app},
    format,
    i18n::{t, tf, tn, variant},
    markdown, pages,
    ui::*,
};

pub fn view(Line { seq, entry }: Line) -> AnyView {
    let entry = Signal::<Entry>::from(entry);
    // Answers and steps change as they go, and follow their signal. The rest are drawn once.
    let shape = move || match &entry.read().body {
        Body::Assistant { .. } => Shape::Answer,
        Body::Step(_) => Shape::Step,
        fixed => Shape::Fixed(Box::new(fixed.clone())),
    };
    keyed(shape, move |shape| match shape {
        Shape::Answer => Some(answer(entry)),
        Shape::Step => Some(step::view(entry)),
        Shape::Fixed(body) => match *body {
            Body::User { text, context } => Some(message(seq, text, context)),
            Body::Notice(what) => Some(div("entry", parts![notice(what)])),
            Body::End { outcome, usage, receipt } => {
                Some(parts![super::receipt::view(receipt), end(seq, outcome, usage)].view())
            }
            Body::Assistant { .. } | Body::Step(_) => None,
        },
    })
}

#[derive(Clone, PartialEq)]
enum Shape {
    Answer,
    Step,
    Fixed(Box<Body>),
}

fn resend(seq: u32, text: String) -> impl Future<Output = protocol::Result<()>> {
    let conversation = app().chat.id.get_untracked().unwrap_or_default();
    app().chat.following.set(true);
    super::draft::deliver(SendMessage { conversation, text, context: Vec::new(), replace_from: Some(seq) })
}

fn message(seq: u32, words: String, context: Vec<String>) -> AnyView {
    let original = words.clone();
    let edit = icon_button("edit", t("chat.edit"), move || edit(seq, original.clone()));
    let prompt = SavedPrompt { name: String::new(), text: words.clone() };
    let keep = icon_button("bookmark", t("saved.keep"), move || super::saved::edit(prompt.clone()));
    let chips = each(context, |label| element("span", "chip", parts![icon("clip"), text("span", "", label)]));
    let bubble =
        div("bubble", parts![text("span", "unseen", t("chat.you")), div("chips", chips), text("p", "", &words)]);
    div("entry user", parts![div("entry-buttons", parts![edit, keep, copy_button(words)]), bubble])
}

fn edit(seq: u32, original: String) {
    open_dialog(t("chat.edit"), move || {
        let words = input(&original);
        let editor = field(t("composer.label"), words).lines(6).required().hint(t("chat.edit_hint"));
        form(parts![editor], t("composer.send"), move || {
            let message = resend(seq, words.get_untracked());
            async move {
                message.await?;
                close_dialog();
                Ok(())
            }
        })
    });
}

fn answer(entry: Signal<Entry>) -> AnyView {
    let part = move |wants_thinking: bool| match entry.try_read().as_deref().map(|entry| &entry.body) {
        Some(Body::Assistant { text, thinking }) => if wants_thinking { thinking } else { text }.clone(),
        _ => String::new(),
    };
    let thoughts = keyed(
        move || part(true).is_empty(),
        move |is_empty| {
            let line = || parts![icon("spark"), text("span", "step-words", t("chat.thinking"))];
            (!is_empty)
                .then(|| disclosure("step", line(), move || div("thoughts", parts![dynamic(move || part(true))])))
        },
    );
    div("entry answer", parts![thoughts, markdown::citation::cited_answer(move || part(false))])
}

fn notice(notice: Notice) -> AnyView {
    match notice {
        Notice::Error { error } => {
            let settings = (error.code == Code::Provider).then(|| button(t("chat.check_model"), goes("models")));
            error_box(&error, settings)
        }
        Notice::Info { text } => div("info", parts![markdown::markdown(&text)]),
        Notice::Research { task } => pages::research::in_chat(task),
        Notice::Compacted => text("p", "aside", t("notice.compacted")),
        Notice::Recovered => text("p", "aside", t("notice.recovered")),
        Notice::ModelChanged { model } => text("p", "aside", tf("notice.model_changed", &[("model", &model)])),
    }
}

fn end(seq: u32, outcome: Outcome, usage: Usage) -> AnyView {
    let chat = app().chat;
    let run = chat.run_before(seq);
    let has_steps = run.iter().any(|entry| matches!(entry.body, Body::Step(_)));
    let answer = run.iter().find_map(|entry| match &entry.body {
        Body::Assistant { text, .. } if !text.is_empty() => Some(text.clone()),
        _ => None,
    });
    let asked = run.into_iter().rev().find_map(|entry| match entry.body {
        Body::User { text, .. } => Some((entry.seq, text)),
        _ => None,
    });
    let resume = move || button(t("run.continue"), move || chat.control(Control::Resume)).icon("play");
    let is_latest = move || !chat.is_busy() && chat.lines.read().last().is_some_and(|line| line.seq == seq);
    let next = keyed(is_latest, move |is_latest| match outcome {
        _ if !is_latest => None,
        Outcome::StepLimit | Outcome::SpendingCap => Some(resume().primary()),
        Outcome::Success if has_steps && chat.mode.get() != Mode::Ask => {
            Some(icon_button("workflow", t("workflows.save_run"), pages::workflows::save_run))
        }
        // Sending the message again would drop the record of what was done, and might do it twice.
        Outcome::Stopped | Outcome::Failed if has_steps => Some(resume()),
        _ if has_steps => None,
        _ => asked.clone().map(|(seq, words)| {
            let again = move || {
                let message = resend(seq, words.clone());
                leptos::task::spawn_local(async move { app::report(message.await) });
            };
            if outcome == Outcome::Failed {
                button(t("common.retry"), again)
            } else {
                icon_button("retry", t("chat.again"), again)
            }
        }),
    });
    let verdict = match outcome {
        Outcome::Success => None,
        Outcome::Failed => Some(Tone::Bad),
        Outcome::Stopped => Some(Tone::Plain),
        Outcome::Partial | Outcome::StepLimit | Outcome::SpendingCap => Some(Tone::Warning),
    };
    let verdict = verdict.map(|tone| badge(tone, variant("outcome", outcome)));
    div("entry end", parts![verdict, answer.map(copy_button), next, text("span", "usage", usage_line(&usage))])
}

pub fn usage_line(usage: &Usage) -> String {
    let tokens = |key, count| if count == 0 { String::new() } else { tf(key, &[("count", &format::count(count))]) };
    format::joined(&[
        &if usage.model_calls == 0 { String::new() } else { tn("usage.calls", usage.model_calls.into()) },
        &tokens("usage.input", usage.input_tokens),
        &tokens("usage.cached", usage.cached_tokens),
        &tokens("usage.output", usage.output_tokens),
        &usage.cost.map(format::dollars).unwrap_or_default(),
    ])
}
