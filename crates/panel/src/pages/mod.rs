//! Everything behind the header's buttons. A page is a line in [`PAGES`], a function, and a `page.` message.

mod activity;
mod adapters;
mod backup;
mod batches;
pub mod bridge;
mod built_in;
mod evidence;
mod history;
mod memory;
mod model_form;
pub mod models;
mod permissions;
mod report;
pub mod research;
mod schedule_form;
mod schedules;
mod search_engine;
mod secrets;
mod settings;
mod skills;
pub mod teaching;
mod traces;
mod workflow_editor;
mod workflow_run;
mod workflow_step;
pub mod workflows;

use crate::{i18n::t, ui::*};

/// Where a page is listed in the settings.
#[derive(Clone, Copy, PartialEq)]
enum Group {
    /// It has a button in the chat's header.
    Header,
    Basics,
    Automation,
    Privacy,
}

pub struct Page {
    /// Its address, after `#`.
    pub name: &'static str,
    icon: &'static str,
    group: Group,
    main: fn() -> AnyView,
    /// The view of one of its items, at `#name/item`.
    item: Option<fn(String) -> AnyView>,
}

const fn page(name: &'static str, icon: &'static str, group: Group, main: fn() -> AnyView) -> Page {
    Page { name, icon, group, main, item: None }
}

static PAGES: &[Page] = &[
    page("history", "history", Group::Header, history::view),
    page("settings", "settings", Group::Header, settings::index),
    page("models", "spark", Group::Basics, models::view).with_items(models::edit),
    page("general", "settings", Group::Basics, settings::general),
    page("saved", "bookmark", Group::Basics, crate::chat::saved::page),
    page("memory", "person", Group::Basics, memory::view),
    page("workflows", "workflow", Group::Automation, workflows::view).with_items(workflow_editor::view),
    page("research", "search", Group::Automation, research::view).with_items(research::item),
    page("schedules", "clock", Group::Automation, schedules::view).with_items(schedule_form::view),
    page("skills", "book", Group::Automation, skills::view).with_items(skills::item),
    page("adapters", "globe", Group::Automation, adapters::view).with_items(adapters::edit),
    page("bridge", "terminal", Group::Automation, bridge::view),
    page("permissions", "shield", Group::Privacy, permissions::view),
    page("secrets", "key", Group::Privacy, secrets::view),
    page("activity", "list", Group::Privacy, activity::view).with_items(activity::site),
    page("evidence", "quote", Group::Privacy, evidence::view).with_items(evidence::item),
    page("traces", "history", Group::Privacy, traces::view).with_items(traces::item),
    page("backup", "download", Group::Privacy, backup::view),
];

/// The item that stands for one not yet made. No id or name holds this character.
pub const NEW: &str = "+";

pub fn find(name: &str) -> Option<&'static Page> {
    PAGES.iter().find(|page| page.name == name)
}

impl Page {
    const fn with_items(self, item: fn(String) -> AnyView) -> Self {
        Self { item: Some(item), ..self }
    }

    pub fn title(&self) -> String {
        t(&format!("page.{}", self.name))
    }

    pub fn parent(&self) -> &'static str {
        if self.group == Group::Header { "" } else { "settings" }
    }

    pub fn draw(&self, item: &str) -> AnyView {
        self.item.filter(|_| !item.is_empty()).map_or_else(self.main, |draw| draw(item.into()))
    }
}

fn add_button(label: String, page: &str) -> Button {
    button(label, goes(format!("{page}/{NEW}"))).icon("plus")
}

/// For an address whose item has been deleted.
fn gone() -> AnyView {
    text("p", "empty", t("common.gone"))
}

/// Whether `text` holds each word of `query`, in any case.
fn matches(query: &str, text: &str) -> bool {
    let text = text.to_lowercase();
    query.to_lowercase().split_whitespace().all(|word| text.contains(word))
}
