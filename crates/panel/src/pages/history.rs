use leptos::prelude::*;
use protocol::chat::{DeleteConversation, ListConversations, RunStatus, Summary};

use crate::{
    app::{self, app},
    browser, chat, format,
    i18n::{t, tf},
    ui::*,
};

const PAGE: usize = 100;
/// How long the user must stop typing, in milliseconds.
const PAUSE: u32 = 150;

pub fn view() -> AnyView {
    let (typed, query, limit) = (input(""), input(""), RwSignal::new(PAGE));
    Effect::new(move || {
        let text = typed.get();
        browser::later(PAUSE, move || {
            if typed.try_get_untracked().as_ref() == Some(&text) {
                app::set_if_changed(query, text);
            }
        });
    });
    let found = load(
        // One more than is shown tells whether there are more.
        move || ListConversations { query: query.get(), limit: Some(limit.get() + 1) },
        move |found| {
            let advice = if query.read().trim().is_empty() { t("history.empty") } else { t("common.no_match") };
            let more =
                (found.len() > limit.get()).then(|| button(t("common.show_more"), move || *limit.write() += PAGE));
            parts![list_or(each(found.into_iter().take(limit.get()), line), advice), more]
        },
    );
    stack(parts![search_field(t("history.search"), typed), found])
}

fn line(summary: Summary) -> AnyView {
    let Summary { id, title, url, updated, status } = summary;
    let title = if title.is_empty() { t("history.untitled") } else { title };
    let state = match status {
        RunStatus::Idle => None,
        RunStatus::Running | RunStatus::Retrying { .. } => Some(badge(Tone::Good, t("history.running"))),
        RunStatus::Paused | RunStatus::Interrupted => Some(badge(Tone::Warning, t("history.paused"))),
    };
    let (to_export, to_delete) = (id.clone(), id.clone());
    let export = move || chat::export::save(to_export.clone());
    let delete =
        move || app::run_then(DeleteConversation { conversation: to_delete.clone() }, |()| app().chat.reload());
    row(&title)
        .detail(format::joined(&[&format::time(updated), &format::host(&url)]))
        .with(state)
        .button(icon_button("download", tf("common.export_named", &[("name", &title)]), export))
        .button(delete_button(&title, delete))
        .opens(move || app().chat.adopt(id.clone()))
        .view()
}
