//! The conversation of the tab beside the panel.

mod attachments;
mod banners;
mod commands;
mod completion;
mod composer;
mod draft;
mod elsewhere;
mod entry;
pub mod export;
mod receipt;
mod routing;
mod run_bar;
pub mod saved;
mod state;
pub mod step;
mod transcript;
mod welcome;

use leptos::prelude::*;
use protocol::{
    chat::{Body, StepStatus},
    text::clip,
};

pub use self::{entry::usage_line, state::Chat};
use crate::{app::app, i18n::variant, prompts, ui::*};

pub fn view() -> AnyView {
    let dock = parts![elsewhere::view(), banners::view(), prompts::view(), run_bar::view(), composer::view()];
    parts![transcript::view(), div("dock", dock)].view()
}

/// The page shows what a step is about to touch. A screen reader hears each finished step and the whole answer, rather than every streamed word.
fn announce(chat: Chat, body: &Body) {
    let words = match body {
        Body::Step(step) if step.status == StepStatus::Running => return step::point_at(step, false),
        Body::Step(step) => format!("{}: {}", step::describe(step), variant("step.status", step.status)),
        Body::End { outcome, .. } => {
            let answer = chat.run_before(u32::MAX).into_iter().find_map(|entry| match entry.body {
                Body::Assistant { text, .. } => Some(crate::markdown::spoken(&text)),
                _ => None,
            });
            format!("{}. {}", variant("outcome", outcome), clip(&answer.unwrap_or_default(), 2000))
        }
        _ => return,
    };
    app().announcement.set(words);
}
