//! Runs that the panel is not showing, and a conversation whose tab has gone.

use leptos::prelude::*;
use protocol::chat::{Control, ControlRun, ListRuns, RunStatus, Underway};

use crate::{app::app, browser, i18n::t, ui::*};

/// More would crowd out the conversation. The history lists them all.
const MAX_SHOWN: usize = 3;

pub fn view() -> AnyView {
    parts![runs(), orphan()].view()
}

fn runs() -> AnyView {
    let is_other = |run: &Underway| {
        let is_private = app().tab.read().as_ref().is_some_and(|tab| tab.incognito);
        app().chat.id.read().as_ref().is_some_and(|shown| *shown != run.id) && (is_private || !run.private)
    };
    load_quietly(
        || ListRuns {},
        move |runs| {
            dynamic(move || {
                let others: Vec<_> = runs.iter().filter(|run| is_other(run)).cloned().collect();
                let more =
                    (others.len() > MAX_SHOWN).then(|| button(t("common.show_more"), goes("history")).style("quiet"));
                parts![each(others.into_iter().take(MAX_SHOWN), run), more]
            })
        },
    )
}

fn run(Underway { id, title, status, tab, .. }: Underway) -> AnyView {
    let state = match status {
        RunStatus::Paused => t("elsewhere.paused"),
        RunStatus::Interrupted => t("elsewhere.interrupted"),
        _ => t("elsewhere.running"),
    };
    let stop = sends(ControlRun { conversation: id.clone(), control: Control::Stop });
    let show = move || tab.map_or_else(|| app().chat.adopt(id.clone()), browser::show_tab);
    bar("tab", state, title, parts![button(t("elsewhere.show"), show), icon_button("stop", t("elsewhere.stop"), stop)])
}

fn orphan() -> AnyView {
    let chat = app().chat;
    dynamic(move || {
        let orphan =
            chat.orphan.get().filter(|orphan| chat.id.read().as_ref().is_some_and(|shown| *shown != orphan.id))?;
        let open = button(t("elsewhere.show"), move || chat.adopt(orphan.id.clone()));
        let dismiss = icon_button("close", t("common.close"), move || chat.orphan.set(None));
        Some(bar("history", t("elsewhere.closed"), orphan.title, parts![open, dismiss]))
    })
}

fn bar(symbol: &str, state: String, title: String, buttons: Vec<AnyView>) -> AnyView {
    let words = div("run-words", parts![text("p", "one-line", title), hint(state)]);
    div("run-bar banner elsewhere", parts![icon(symbol), words, buttons])
}
