//! The connected models, and the first run.

use leptos::prelude::*;
use protocol::models::{DiscoverServers, ListPresets, LocalServer, ModelConfig, Preset, RemoveModel};

use super::{NEW, add_button, built_in, gone, model_form};
use crate::{
    app::{self, app, setting},
    format,
    i18n::{t, tn},
    ui::*,
};

pub fn view() -> AnyView {
    let models = keyed(
        || setting(|settings| (settings.models.clone(), settings.active_model.clone())),
        |(models, active)| {
            list_or(each(models, |model| line(active.as_ref() == Some(&model.id), model)), t("models.empty"))
        },
    );
    stack(parts![models, add_button(t("models.add"), "models")])
}

fn line(is_active: bool, model: ModelConfig) -> AnyView {
    let id = model.id.clone();
    let choose = button(t("models.use"), move || app::update_setting("active_model", id.clone().into()));
    row(&model.model)
        .detail(if model.is_built_in() { t("built_in.title") } else { format::host(&model.base_url) })
        .button(if is_active { badge(Tone::Good, t("models.in_use")) } else { choose.style("quiet").view() })
        .button(delete_button(&model.model, sends(RemoveModel { id: model.id.clone() })))
        .opens(goes(format!("models/{}", model.id)))
        .view()
}

pub fn edit(id: String) -> AnyView {
    if id == NEW {
        return connect();
    }
    let Some(model) = setting(|settings| settings.models.iter().find(|model| model.id == id).cloned()) else {
        return gone();
    };
    if model.is_built_in() {
        return built_in::view();
    }
    load_once(ListPresets {}, move |presets| model_form::view(presets, model.clone()))
}

pub fn first_run() -> AnyView {
    let greeting = parts![text("h2", "", t("first_run.title")), text("p", "", t("first_run.about"))];
    stack(parts![div("welcome", greeting), connect(), button(t("first_run.bridge"), goes("bridge")).style("quiet")])
}

/// Offers the servers on this computer, the built-in models, and a form for any other.
fn connect() -> AnyView {
    load_once(ListPresets {}, |presets| {
        let known = presets.clone();
        let searches = RwSignal::new(0);
        // The read-only package may reach no server until the user has named one.
        let local = (!app().build.get().read_only).then(|| {
            let found = keyed(
                move || searches.get(),
                move |_| {
                    let known = known.clone();
                    load_once(DiscoverServers {}, move |servers| {
                        list_or(each(servers, |server| found(&known, server)), t("models.none_found"))
                    })
                },
            );
            let again = button(t("models.search_again"), move || *searches.write() += 1).icon("retry").style("quiet");
            section(t("models.on_this_computer"), parts![found, again])
        });
        let provider = presets.iter().find(|preset| !preset.local).or(presets.first());
        let blank = provider.map(|preset| ModelConfig {
            provider: preset.id.clone(),
            base_url: preset.base_url.clone(),
            ..Default::default()
        });
        parts![
            local,
            built_in::view(),
            section(t("models.with_key"), parts![model_form::view(presets, blank.unwrap_or_default())])
        ]
    })
}

fn found(presets: &[Preset], server: LocalServer) -> AnyView {
    let preset = presets.iter().find(|preset| preset.id == server.provider);
    let count = match server.models.len() {
        _ if server.needs_key => t("models.needs_key"),
        0 => t("models.none_installed"),
        count => tn("models.count", count as u64),
    };
    let line = row(preset.map_or(&server.provider, |preset| &preset.name))
        .detail(format::joined(&[&format::host(&server.base_url), &count]));
    if server.models.is_empty() && !server.needs_key {
        return line.view();
    }
    // With no name, the server's first model is taken.
    let (chosen, key) = (input(server.models.first().cloned().unwrap_or_default()), input(""));
    let asked = if server.needs_key {
        field(t("models.key"), key).kind("password").required()
    } else {
        field(t("models.model"), chosen)
            .choices(server.models.iter().map(|name| (name.clone(), name.clone())).collect())
    };
    let config = ModelConfig { provider: server.provider, base_url: server.base_url, ..Default::default() };
    let use_it = model_form::connection_form(parts![asked], t("models.connect"), true, move || {
        Ok((ModelConfig { model: chosen.get_untracked(), ..config.clone() }, Some(trimmed(key))))
    });
    line.with(div("inline-form", parts![use_it])).view()
}
