//! What comes with the message that is being written, and a warning for each file that the model would not get.

use leptos::prelude::*;
use protocol::{chat::Context, files::Legibility, panel::ModelSees};

use super::draft::Attachment;
use crate::{
    app::{app, setting},
    browser,
    i18n::{t, tf},
    ui::*,
};

pub fn view() -> AnyView {
    let draft = app().chat.draft;
    let attachments = draft.attachments;
    dynamic(move || {
        let chips = each(attachments.read().iter().enumerate(), |(place, attachment)| {
            let symbol = if matches!(attachment.context, Context::Tab { .. }) { "tab" } else { "clip" };
            let remove = icon_button("close", tf("common.remove_named", &[("name", &attachment.label)]), move || {
                attachments.write().remove(place);
                browser::focus("#message");
            });
            element("span", "chip", parts![icon(symbol), text("span", "", &attachment.label), remove])
        });
        let reading = (draft.reading.get() > 0).then(|| waiting(t("file.reading")));
        let warnings = each(attachments.read().iter(), notice);
        parts![
            div("chips", chips),
            reading,
            view! { <div class="file-notes" role="status">{warnings}</div> }.into_any()
        ]
    })
}

fn notice(attachment: &Attachment) -> AnyView {
    let reason = match &attachment.legibility {
        Legibility::Text => return Vec::new().view(),
        Legibility::Picture => return unless_seen(attachment.label.clone()),
        Legibility::Scanned => t("file.scanned"),
        Legibility::Locked => t("file.locked"),
        Legibility::Damaged => t("file.damaged"),
        Legibility::Binary => t("file.binary"),
        Legibility::Refused { reason } => reason.clone(),
    };
    unread(&attachment.label, &reason)
}

fn unless_seen(name: String) -> AnyView {
    let command = || {
        setting(|_| ());
        ModelSees {}
    };
    load_quietly(command, move |sees| (!sees).then(|| unread(&name, &t("file.unseen"))))
}

fn unread(name: &str, reason: &str) -> AnyView {
    warning(tf("file.unread", &[("name", name), ("reason", reason)]))
}
