//! The models that need no key: the browser's own, and open weights.

use leptos::{prelude::*, task::spawn_local};
use protocol::{Result, built_in::*};
use wasm_bindgen::prelude::*;

use crate::{
    app::{self, setting},
    browser, client, format,
    i18n::{t, tf, variant},
    ui::*,
};

pub fn view() -> AnyView {
    // The bytes are kept apart, so that a button is not drawn again under the pointer.
    let (status, received) = (RwSignal::new(None), RwSignal::new(0));
    let latest = StoredValue::new(0_u32);
    Effect::new(move || {
        app::track("built_in");
        let turn = latest.get_value() + 1;
        latest.set_value(turn);
        spawn_local(async move {
            let mut now = client::call(GetBuiltIn {}).await;
            if let Some(weights) = now.as_mut().ok().and_then(|now| now.weights.as_mut()) {
                received.try_set(std::mem::take(&mut weights.received));
            }
            if latest.try_get_value() == Some(turn) {
                app::set_if_changed(status, Some(now));
            }
        });
    });
    let body = dynamic(move || match status.get() {
        None => waiting(t("common.loading")),
        Some(Err(error)) => error_box(&error, None),
        Some(Ok(status)) => untrack(|| choices(status, received)),
    });
    // What a click has started may be drawn above the part of the page that is in sight.
    Effect::new(move |was_shown: Option<bool>| {
        if was_shown == Some(true) {
            let nearest = browser::to_js(&serde_json::json!({"block": "nearest"}));
            let typing = || browser::find(":is(input, textarea, select):focus").is_some();
            browser::later(0, move || {
                if let Some(shown) = browser::find(".built-in").filter(|_| !typing()) {
                    browser::invoke(&shown, "scrollIntoView", &[nearest]).ok();
                }
            });
        }
        status.read().is_some()
    });
    section(t("built_in.title"), parts![div("built-in", parts![body])])
}

fn choices(BuiltIn { browser_model, fitness, weights, fault }: BuiltIn, received: RwSignal<u64>) -> AnyView {
    let own = (browser_model != Availability::Unavailable).then(|| own_model(browser_model));
    let can_add = weights.is_none() && fitness != Fitness::NoEngine;
    let is_fit = matches!(fitness, Fitness::Processor | Fitness::Graphics);
    let open = weights.map(|weights| stored(weights, received)).or_else(|| is_fit.then(|| offer(own.is_none())));
    let caveat = match fitness {
        Fitness::Graphics => None,
        Fitness::NoEngine if own.is_some() => None,
        _ => Some(note(Tone::Warning, variant("built_in.fitness", fitness))),
    };
    let rows: Vec<_> = own.into_iter().chain(open).collect();
    stack(parts![
        (!rows.is_empty()).then(|| parts![hint(t("built_in.about")), list(rows)]),
        fault.map(|fault| error_box(&fault, None)),
        caveat,
        can_add.then(|| more(t("built_in.other"), other_weights)),
    ])
}

fn own_model(availability: Availability) -> AnyView {
    let share = RwSignal::new(None);
    let bar = dynamic(move || share.get().map(|share| progress(t("built_in.own"), share, Some(100))));
    let connect = form(parts![bar], t("built_in.use_own"), move || {
        let download = (availability == Availability::Downloadable).then(|| download_own(share));
        async move {
            if let Some(download) = download {
                let session = browser::settle(download?).await;
                share.try_set(None);
                browser::invoke(&session?, "destroy", &[])?;
            }
            app::change(UseBrowserModel {}).await?;
            app::go("");
            Ok(())
        }
    });
    row(t("built_in.own"))
        .with(hint(variant("built_in.own", availability)))
        .with(div("inline-form", parts![connect]))
        .view()
}

/// The browser downloads its model only for a page, and only straight from a click.
fn download_own(share: RwSignal<Option<u64>>) -> Result<JsValue> {
    let monitor = Closure::once_into_js(move |monitor: JsValue| {
        let listener = Closure::<dyn Fn(JsValue)>::new(move |event| {
            share.try_set(browser::property(&event, "loaded").as_f64().map(|loaded| (loaded * 100.0) as u64));
        });
        browser::invoke(&monitor, "addEventListener", &["downloadprogress".into(), listener.into_js_value()]).ok();
    });
    let options = js_sys::Object::new();
    js_sys::Reflect::set(&options, &"monitor".into(), &monitor).map_err(browser::failure)?;
    browser::invoke(&window(), "LanguageModel.create", &[options.into()])
}

fn about(bytes: u64, licence: &str) -> String {
    let licence = if licence.is_empty() { String::new() } else { tf("built_in.licence", &[("name", licence)]) };
    format::joined(&[&format::bytes(bytes), &licence])
}

fn offer(is_first_choice: bool) -> AnyView {
    let install = || app::change(InstallWeights::Hub { hub: HUB.into(), name: OFFERED.into() });
    let download = form(Vec::new(), tf("built_in.download_from", &[("host", &format::host(HUB))]), install);
    let line = row(OFFERED_NAME).detail(about(OFFERED_BYTES, OFFERED_LICENCE));
    if is_first_choice {
        line.with(div("inline-form", parts![download])).view()
    } else {
        line.button(button(t("built_in.download"), move || spawn_local(async move { app::report(install().await) })))
            .view()
    }
}

fn other_weights() -> AnyView {
    let (name, hub) = (input(OFFERED), input(HUB));
    let fields = parts![
        field(t("built_in.name"), name).required().hint(t("built_in.name_about")),
        field(t("built_in.hub"), hub).kind("url").required()
    ];
    let download = form(fields, t("built_in.download"), move || {
        app::change(InstallWeights::Hub { hub: trimmed(hub), name: trimmed(name) })
    });
    let choose = file_button(button(t("built_in.choose_file"), || ()), ".gguf", false, |files| {
        let Some(file) = files.first() else { return };
        match web_sys::Url::create_object_url_with_blob(file) {
            Ok(url) => app::run(InstallWeights::File { url, name: file.name(), bytes: file.size() as u64 }),
            Err(thrown) => app::fail(&browser::failure(thrown)),
        }
    });
    stack(parts![download, choose])
}

fn stored(Weights { name, licence, bytes, stage, .. }: Weights, received: RwSignal<u64>) -> AnyView {
    let words = variant("built_in.stage", stage);
    let state = match stage {
        Stage::Stored => None,
        Stage::Starting => Some(waiting(words)),
        _ => Some(dynamic(move || {
            let done = format::joined(&[&words, &format::bytes(received.get())]);
            parts![progress(words.clone(), received.get(), Some(bytes)), hint(done)]
        })),
    };
    let go_on = |label| button(label, sends(InstallWeights::Stored)).style("quiet").view();
    let next = match stage {
        Stage::Downloading => Some(button(t("built_in.pause"), sends(PauseWeights {})).style("quiet").view()),
        Stage::Paused => Some(go_on(t("built_in.resume"))),
        Stage::Stored => Some(dynamic(move || {
            let in_use = setting(|settings| settings.model().is_some_and(|model| model.provider == ENGINE));
            if in_use && received.get() == bytes {
                badge(Tone::Good, t("models.in_use"))
            } else {
                go_on(t("models.use"))
            }
        })),
        _ => None,
    };
    let remove = delete_button(&name, sends(RemoveWeights {}));
    row(name).detail(about(bytes, &licence)).with(state).button(next).button(remove).view()
}
