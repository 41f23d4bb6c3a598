//! Completion in the message box: `/` for commands and saved prompts, and `@` for tabs.

use display::typed::{Wanted, wanted};
use leptos::{prelude::*, task::spawn_local};
use protocol::{
    chat::{ListSlashCommands, SlashCommand},
    settings::SavedPrompt,
    text::clip,
};
use serde_json::json;

use crate::{
    app::app,
    browser::{self, Tab},
    client, format,
    i18n::{lookup, t},
    ui::*,
};

#[derive(Clone, PartialEq)]
enum Choice {
    Command(SlashCommand),
    Saved(SavedPrompt),
    Tab(Tab),
}

#[derive(Clone, Copy)]
pub struct Completion {
    choices: Memo<Vec<Choice>>,
    selected: RwSignal<usize>,
    dismissed: RwSignal<bool>,
}

impl Completion {
    pub fn new() -> Self {
        let wanted = Memo::new(|_| wanted(&app().chat.draft.text.read()));
        let (selected, dismissed) = (RwSignal::new(0), RwSignal::new(false));
        let known = RwSignal::new(Vec::new());
        Effect::new(move || {
            wanted.track();
            selected.set(0);
            dismissed.set(false);
        });
        let kind = Memo::new(move |_| wanted.read().as_ref().map(|wanted| matches!(wanted, Wanted::Command(_))));
        Effect::new(move || {
            if let Some(commands) = kind.get() {
                spawn_local(async move { drop(known.try_set(fetch(commands).await)) });
            }
        });
        let choices = Memo::new(move |_| match wanted.get().filter(|_| !dismissed.get()) {
            Some(wanted) => known.read().iter().filter(|choice| fits(choice, &wanted)).cloned().collect(),
            None => Vec::new(),
        });
        Self { choices, selected, dismissed }
    }

    /// The id of the selected option, while the list is open.
    pub fn active(self) -> Option<String> {
        (!self.choices.read().is_empty()).then(|| format!("choice-{}", self.selected.get()))
    }

    /// True if the list used the key.
    pub fn key(self, key: &str) -> bool {
        let (choices, selected) = (self.choices.get_untracked(), self.selected.get_untracked());
        let Some(choice) = choices.get(selected) else { return false };
        let typed = app().chat.draft.text.get_untracked();
        let is_named = |choice: &Choice| matches!(choice, Choice::Command(command) if typed[1..] == command.name);
        // A saved prompt whose name begins with a command's is listed before it.
        let is_typed = is_named(choice) || (selected == 0 && choices.iter().any(is_named));
        match key {
            "ArrowDown" => self.select((selected + 1) % choices.len()),
            "ArrowUp" => self.select((selected + choices.len() - 1) % choices.len()),
            "Escape" => self.dismissed.set(true),
            "Enter" if is_typed => return false,
            "Enter" | "Tab" => accept(choice),
            _ => return false,
        }
        true
    }

    fn select(self, place: usize) {
        self.selected.set(place);
        if let Some(option) = browser::find(&format!("#choice-{place}")) {
            let _ = browser::invoke(&option, "scrollIntoView", &[browser::to_js(&json!({"block": "nearest"}))]);
        }
    }

    pub fn view(self) -> AnyView {
        dynamic(move || {
            let options = each(self.choices.get().into_iter().enumerate(), |(place, choice)| {
                let (name, about) = labels(&choice);
                view! {
                    <li role="option" id=format!("choice-{place}") aria-selected=move || (self.selected.get() == place).to_string()
                        on:click=move |_| accept(&choice)>
                        {parts![text("b", "", name), text("span", "hint", about)]}
                    </li>
                }
                .into_any()
            });
            (!options.is_empty()).then(|| {
                view! { <ul id="choices" role="listbox" tabindex="0" aria-label=t("composer.choices")>{options}</ul> }.into_any()
            })
        })
    }
}

async fn fetch(commands: bool) -> Vec<Choice> {
    if commands {
        let saved = untrack(super::saved::all).into_iter().map(Choice::Saved);
        let commands = client::call(ListSlashCommands {}).await.unwrap_or_default();
        return saved.chain(commands.into_iter().map(Choice::Command)).collect();
    }
    let own = app().tab.get_untracked().map(|tab| tab.id);
    let tabs = browser::tabs(json!({})).await.into_iter();
    tabs.filter(|tab| tab.is_web_page() && Some(tab.id) != own).map(Choice::Tab).collect()
}

fn fits(choice: &Choice, wanted: &Wanted) -> bool {
    match (choice, wanted) {
        (Choice::Command(command), Wanted::Command(start)) => command.name.starts_with(start),
        (Choice::Saved(prompt), Wanted::Command(start)) => prompt.name.starts_with(start),
        (Choice::Tab(tab), Wanted::Tab(part)) => format!("{} {}", tab.title, tab.url).to_lowercase().contains(part),
        _ => false,
    }
}

fn labels(choice: &Choice) -> (String, String) {
    match choice {
        Choice::Command(SlashCommand { name, usage, summary }) => {
            let form = if usage.starts_with('/') { usage.clone() } else { format!("/{name} {usage}") };
            (form, lookup(&format!("slash.{name}")).unwrap_or(summary).into())
        }
        Choice::Saved(prompt) => (format!("/{}", prompt.name), clip(&prompt.text, 80).into()),
        Choice::Tab(tab) => (tab.title.clone(), format::host(&tab.url)),
    }
}

/// A tab becomes a chip. Its title stays out of the text, where it would count as something that the user typed.
fn accept(choice: &Choice) {
    let draft = app().chat.draft;
    match choice {
        Choice::Command(command) => draft.fill(format!("/{} ", command.name)),
        Choice::Saved(prompt) => super::saved::take_up(prompt),
        Choice::Tab(tab) => {
            draft.attach_tab(tab);
            draft.fill(draft.text.get_untracked().rsplit_once('@').unwrap_or_default().0.into());
        }
    }
}
