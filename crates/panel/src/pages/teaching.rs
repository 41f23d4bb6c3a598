//! What shows above the message box while a task is taught, and after a run that could be repeated.

use leptos::prelude::*;
use protocol::workflows::{EndTeaching, GetTeaching, OffersSaving, PointWhileTeaching, Pointing, Teaching};

use super::workflows;
use crate::{
    app::{self, app},
    format,
    i18n::{t, tn, variant},
    ui::*,
};

pub fn banners() -> AnyView {
    parts![load_quietly(|| GetTeaching {}, |teaching| teaching.map(recording)), offer()].view()
}

fn recording(teaching: Teaching) -> AnyView {
    let count = format::joined(&[&t("workflows.teaching"), &tn("workflows.steps", teaching.steps as u64)]);
    let point = |label, at| button(label, sends(PointWhileTeaching { at }));
    let tools = match teaching.pointing {
        Some(at) => parts![text("p", "", variant("workflows.point_at", at)), point(t("common.cancel"), None)],
        None => parts![
            teaching.may_page.then(|| point(t("workflows.add_pager"), Some(Pointing::Pager))),
            point(t("workflows.read_value"), Some(Pointing::Value)),
            point(t("workflows.collect_list"), Some(Pointing::List)),
        ],
    };
    let finish = || app::run_then(EndTeaching { discard: false }, |saved| saved.into_iter().for_each(workflows::show));
    let discard = button(t("common.discard"), sends(EndTeaching { discard: true })).style("quiet");
    let words = parts![
        text("p", "", count),
        (!teaching.latest.is_empty()).then(|| hint(protocol::text::clip(&teaching.latest, 120).into())),
        each(teaching.warnings.into_iter().rev().take(2), warning),
        div("buttons", tools),
        actions(parts![discard, button(t("common.save"), finish).primary()]),
    ];
    div("run-bar banner warning", parts![icon("record"), div("run-words stack", words)])
}

fn offer() -> AnyView {
    let chat = app().chat;
    let dismissed = RwSignal::new(None);
    let idle = move || chat.id.get().filter(|id| !chat.is_busy() && dismissed.read().as_ref() != Some(id));
    keyed(idle, move |conversation| {
        let conversation = conversation?;
        let dismiss = move || dismissed.set(chat.id.get_untracked());
        Some(load_quietly(
            move || OffersSaving { conversation: conversation.clone() },
            move |offers| {
                let words = text("p", "run-words", t("workflows.offer"));
                let buttons = parts![
                    button(t("workflows.keep_run"), workflows::save_run),
                    icon_button("close", t("workflows.no_thanks"), dismiss)
                ];
                offers.then(|| div("run-bar offer", parts![icon("workflow"), words, buttons]))
            },
        ))
    })
}
