//! The choice of a search engine, and its key.

use protocol::{
    safety::{SaveSecret, SecretInfo, SecretKind},
    search::{ENGINES, Engine},
};

use super::settings::setting_field;
use crate::{
    app::{self, setting},
    i18n::t,
    ui::*,
};

pub fn view() -> AnyView {
    keyed(
        || setting(|settings| ENGINES.iter().position(|engine| engine.url == settings.search_url)),
        |place| {
            let engine = place.map(|place| &ENGINES[place]);
            let named = ENGINES.iter().map(|engine| (engine.url.into(), engine.name.into()));
            let choice = field(t("search.engine"), input(engine.map_or(SEARXNG, |engine| engine.url)))
                .choices(named.chain([(SEARXNG.into(), t("search.other"))]).collect())
                .on_change(|url| app::update_setting("search_url", url.into()));
            let address =
                setting_field("search_url", |settings| settings.search_url.clone(), |_, text| Ok(text.trim().into()));
            parts![choice, address, engine.and_then(key_form)]
        },
    )
}

/// Where SearXNG listens when it is run on this computer.
const SEARXNG: &str = "http://localhost:8888/search?q={query}&format=json";

fn key_form(engine: &'static Engine) -> Option<AnyView> {
    let name = engine.secret?;
    let key = input("");
    let fields = parts![field(t("search.key"), key).kind("password").required().hint(t("search.key_about"))];
    Some(form(fields, t("common.save"), move || {
        let info = SecretInfo { name: name.into(), origin: engine.origin.into(), kind: SecretKind::ApiKey };
        let value = trimmed(key);
        async move {
            app::change(SaveSecret { info, value, only_new: false }).await?;
            clear_field(key);
            app::toast(t("search.key_saved"));
            Ok(())
        }
    }))
}
