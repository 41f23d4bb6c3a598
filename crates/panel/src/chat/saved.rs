//! Messages that the user keeps behind `/`.

use display::blanks;
use leptos::prelude::*;
use protocol::{
    Code, Error, Result,
    chat::ListSlashCommands,
    settings::{SavedPrompt, UpdateSettings},
};
use serde_json::json;

use crate::{
    app::{self, app, setting},
    client,
    i18n::{t, tf},
    ui::*,
};

pub fn all() -> Vec<SavedPrompt> {
    setting(|settings| settings.saved_prompts.clone())
}

/// Asks for its blanks, and puts it into the message box for the user to send.
pub fn take_up(prompt: &SavedPrompt) {
    let (draft, text) = (app().chat.draft, prompt.text.clone());
    let labels = blanks::labels(&text);
    if labels.is_empty() {
        return draft.fill(text);
    }
    open_dialog(format!("/{}", prompt.name), move || {
        let values: Vec<_> = labels.iter().map(|label| (label.clone(), input(""))).collect();
        let fields = each(&values, |(label, value)| field(label.clone(), *value).required().view());
        let text = text.clone();
        form(parts![hint(text.clone()), fields], t("common.done"), move || {
            let value = |wanted: &str| {
                optional_text(values.iter().find(|(label, _)| label == wanted).map(|(_, value)| trimmed(*value)))
            };
            let filled = blanks::fill(&text, value);
            close_dialog();
            draft.fill(filled);
            async { Ok(()) }
        })
    });
}

/// A prompt without a name is a new one.
pub fn edit(original: SavedPrompt) {
    open_dialog(t("saved.title"), move || {
        let (name, text, former) = (input(&original.name), input(&original.text), original.name.clone());
        let fields = parts![
            field(t("common.name"), name).required().hint(t("saved.name_hint")),
            field(t("composer.label"), text).lines(6).required().hint(t("saved.blanks_hint")),
        ];
        form(fields, t("common.save"), move || {
            save(former.clone(), SavedPrompt { name: blanks::command_name(&trimmed(name)), text: trimmed(text) })
        })
    });
}

async fn save(former: String, prompt: SavedPrompt) -> Result<()> {
    let commands = client::call(ListSlashCommands {}).await?;
    let mut prompts = untrack(all);
    prompts.retain(|known| known.name != former);
    let name = prompt.name.clone();
    if name.is_empty()
        || commands.iter().any(|known| known.name == name)
        || prompts.iter().any(|known| known.name == name)
    {
        return Err(Error::new(Code::InvalidArgument, tf("saved.taken", &[("name", &name)])));
    }
    prompts.push(prompt);
    prompts.sort_by(|a, b| a.name.cmp(&b.name));
    app::change(UpdateSettings { patch: json!({ "saved_prompts": prompts }) }).await?;
    close_dialog();
    app::toast(tf("saved.done", &[("name", &name)]));
    Ok(())
}

/// The settings page.
pub fn page() -> AnyView {
    let add = button(t("saved.add"), || edit(SavedPrompt::default())).icon("plus");
    stack(parts![keyed(all, |prompts| list_or(each(prompts, line), t("saved.empty"))), add])
}

fn line(prompt: SavedPrompt) -> AnyView {
    let (title, name) = (format!("/{}", prompt.name), prompt.name.clone());
    let delete = move || {
        let kept: Vec<_> = untrack(all).into_iter().filter(|known| known.name != name).collect();
        app::update_setting("saved_prompts", json!(kept));
    };
    row(&title)
        .detail(protocol::text::clip(&prompt.text, 120))
        .button(delete_button(&title, delete))
        .opens(move || edit(prompt.clone()))
        .view()
}
