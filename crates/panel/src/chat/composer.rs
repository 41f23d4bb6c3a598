//! The message box, with its attachments, the mode switch and the model.

use leptos::{
    ev::{ClipboardEvent, DragEvent, KeyboardEvent},
    prelude::*,
};
use protocol::{Mode, chat::Control};
use web_sys::DataTransfer;

use super::completion::Completion;
use crate::{
    app::{self, app, setting},
    browser, files,
    i18n::{t, variant, variant_name},
    ui::*,
};

/// The key code of every key that an input method has taken, including the Enter that ends a composition.
const INPUT_METHOD_KEY: u32 = 229;

pub fn view() -> AnyView {
    let chat = app().chat;
    let draft = chat.draft;
    let completion = Completion::new();
    let on_key = move |event: KeyboardEvent| {
        if event.is_composing() || event.key_code() == INPUT_METHOD_KEY {
            return;
        }
        match event.key().as_str() {
            key if completion.key(key) => {}
            "Enter" if !event.shift_key() => draft.send(),
            "Escape" if untrack(|| chat.is_busy()) => chat.control(Control::Stop),
            _ => return,
        }
        event.prevent_default();
    };
    let take_files = move |event: &web_sys::Event, data: Option<DataTransfer>| {
        let given = files::listed(data.and_then(|data| data.files()));
        if !given.is_empty() {
            event.prevent_default();
            draft.attach_files(given);
        }
    };
    let placeholder =
        move || if chat.is_busy() { t("composer.steer") } else { variant("composer.placeholder", chat.mode.get()) };
    let attach = file_button(icon_button("clip", t("composer.attach"), || ()), "", true, move |chosen| {
        draft.attach_files(chosen)
    });
    browser::focus("#message");
    view! {
        <div class="composer" data-mode=move || variant_name(chat.mode.get())
            on:dragover=|event: DragEvent| event.prevent_default()
            on:drop=move |event: DragEvent| take_files(&event, event.data_transfer())>
            {parts![completion.view(), super::attachments::view()]}
            <div class="grower" data-text=move || draft.text.get()>
                <textarea id="message" rows="1" aria-label=t("composer.label") placeholder=placeholder aria-autocomplete="list"
                    aria-controls=move || completion.active().map(|_| "choices") aria-activedescendant=move || completion.active()
                    prop:value=move || draft.text.get() on:input=move |event| draft.text.set(event_target_value(&event))
                    on:keydown=on_key on:paste=move |event: ClipboardEvent| take_files(&event, event.clipboard_data()) />
            </div>
            {div("composer-bar", parts![modes(), model(), attach, send_or_stop()])}
        </div>
    }
    .into_any()
}

fn modes() -> AnyView {
    let chat = app().chat;
    keyed(
        || app().build.get().read_only,
        move |read_only| {
            let offered = if read_only { &[Mode::Ask][..] } else { &[Mode::Ask, Mode::Act, Mode::Dev] };
            let buttons = each(offered, |&mode| {
                let about = Some(variant("mode.about", mode));
                segment(variant("mode", mode), about, move || chat.mode.get() == mode, move || chat.set_mode(mode))
            });
            segments(t("mode.label"), buttons)
        },
    )
}

fn model() -> AnyView {
    keyed(
        || setting(|settings| (settings.models.clone(), settings.active_model.clone())),
        |(models, active)| {
            let choices = models.into_iter().map(|model| (model.id, model.model)).collect();
            let picker = field(t("models.model"), input(active.unwrap_or_default())).choices(choices);
            div("model-picker", parts![picker.on_change(|id| app::update_setting("active_model", id.into()))])
        },
    )
}

fn send_or_stop() -> AnyView {
    let chat = app().chat;
    keyed(
        move || (chat.is_busy(), !chat.draft.is_empty()),
        move |(is_busy, has_text)| {
            let stop = icon_button("stop", t("run.stop"), move || {
                chat.control(Control::Stop);
                browser::focus("#message");
            });
            let send = icon_button("send", t("composer.send"), move || {
                chat.draft.send();
                browser::focus("#message");
            });
            let send = send.style(if has_text { "icon-only primary round" } else { "icon-only round idle" });
            parts![(has_text || !is_busy).then_some(send), is_busy.then(|| stop.style("icon-only round stop"))]
        },
    )
}
