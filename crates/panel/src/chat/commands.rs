//! The slash commands that concern the panel alone. The background carries out all others.

use leptos::prelude::*;

use crate::{
    app::{self, app},
    i18n::t,
};

/// False if `text` is not one of them.
pub fn run_locally(text: &str) -> bool {
    let chat = app().chat;
    let lowered = text.to_lowercase();
    match lowered.split_whitespace().collect::<Vec<_>>().as_slice() {
        ["/export"] => chat.id.get_untracked().into_iter().for_each(super::export::save),
        ["/export", "--traces", ..] => app::go("traces"),
        ["/export", "--config"] | ["/import", ..] => app::go("backup"),
        ["/verbose"] => {
            let verbose = !chat.verbose.get_untracked();
            chat.verbose.set(verbose);
            app::toast(if verbose { t("chat.verbose_on") } else { t("chat.verbose_off") });
        }
        [word] => {
            let saved = untrack(super::saved::all);
            let Some(prompt) = saved.iter().find(|prompt| word.strip_prefix('/') == Some(&prompt.name)) else {
                return false;
            };
            super::saved::take_up(prompt);
        }
        _ => return false,
    }
    true
}
