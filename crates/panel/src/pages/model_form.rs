//! The form that connects a model. Nothing is saved until the model has answered a real request.

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    Code, Error, Result, Tier,
    models::{ListModels, ModelConfig, Preset, Price, SaveModel, TestModel},
};
use serde_json::json;

use crate::{
    app::{self, app},
    browser, client,
    i18n::{t, tf, variant, variant_name},
    ui::*,
};

#[derive(Clone, Copy)]
struct Inputs {
    saved: StoredValue<ModelConfig>,
    provider: RwSignal<String>,
    base_url: RwSignal<String>,
    key: RwSignal<String>,
    model: RwSignal<String>,
    tier: RwSignal<String>,
    context: RwSignal<String>,
    vision: RwSignal<String>,
    native_tools: RwSignal<String>,
    /// Input, cached input and output.
    prices: [RwSignal<String>; 3],
}

const PRICE_LABELS: [&str; 3] = ["models.price_input", "models.price_cached", "models.price_output"];

impl Inputs {
    fn new(config: ModelConfig) -> Self {
        let prices = config.price.map_or([None; 3], |price| [price.input, price.cached_input, price.output].map(Some));
        Self {
            provider: input(&config.provider),
            base_url: input(&config.base_url),
            key: input(""),
            model: input(&config.model),
            tier: input(variant_name(config.tier)),
            context: input(optional_text(config.context_tokens)),
            vision: input(optional_text(config.vision)),
            native_tools: input(optional_text(config.native_tools)),
            prices: prices.map(|price| input(optional_text(price))),
            saved: StoredValue::new(config),
        }
    }

    /// What was found out about one model says nothing about another.
    fn forget_detected(self) {
        [self.tier, self.context, self.vision, self.native_tools].into_iter().chain(self.prices).for_each(clear_field);
    }

    fn read(self) -> Result<(ModelConfig, Option<String>)> {
        let price = |place: usize| optional_number::<f64>(&t(PRICE_LABELS[place]), &trimmed(self.prices[place]));
        let (input, cached, output) = (price(0)?, price(1)?, price(2)?);
        let config = ModelConfig {
            provider: trimmed(self.provider),
            base_url: trimmed(self.base_url),
            model: trimmed(self.model),
            tier: client::decode(trimmed(self.tier).into()).ok(),
            context_tokens: optional_number(&t("models.context"), &trimmed(self.context))?,
            vision: trimmed(self.vision).parse().ok(),
            native_tools: trimmed(self.native_tools).parse().ok(),
            price: input.or(output).map(|_| Price {
                input: input.unwrap_or_default(),
                cached_input: cached.or(input).unwrap_or_default(),
                output: output.unwrap_or_default(),
            }),
            ..self.saved.try_get_value().unwrap_or_default()
        };
        Ok((config, Some(trimmed(self.key)).filter(|key| !key.is_empty())))
    }
}

pub fn view(presets: Vec<Preset>, config: ModelConfig) -> AnyView {
    let (is_new, has_key) = (config.id.is_empty(), config.has_key);
    let inputs = Inputs::new(config);
    let names = presets.iter().map(|preset| (preset.id.clone(), preset.name.clone())).collect();
    let preset = Memo::new(move |_| presets.iter().find(|preset| *inputs.provider.read() == preset.id).cloned());
    let offered = RwSignal::new(Vec::new());
    // The list is a convenience. Whatever keeps it from loading is reported by the test.
    let list_models = move || {
        let Ok((config, key)) = inputs.read() else { return };
        spawn_local(async move {
            drop(offered.try_set(client::call(ListModels { config, key }).await.unwrap_or_default()))
        });
    };
    let provider = field(t("models.provider"), inputs.provider).choices(names).on_change(move |_| {
        inputs.base_url.set(preset.get_untracked().map(|preset| preset.base_url).unwrap_or_default());
        // A key typed for one provider must not be sent to the next.
        inputs.key.set(String::new());
        inputs.model.set(String::new());
        offered.set(Vec::new());
        if preset.get_untracked().is_some_and(|preset| preset.local) {
            list_models();
        }
    });
    let address = move || field(t("models.address"), inputs.base_url).kind("url").on_change(move |_| list_models());
    // Few people change the address of a cloud provider, so there it is an advanced option.
    let is_usual = |preset: Option<Preset>| preset.is_some_and(|preset| !preset.local && !preset.base_url.is_empty());
    let server = keyed(
        move || preset.get(),
        move |preset| {
            let needs_key = preset.as_ref().is_some_and(|preset| preset.needs_key);
            let key =
                field(if needs_key { t("models.key") } else { t("models.key_optional") }, inputs.key).kind("password");
            let key = key
                .hint(if has_key { t("models.key_kept") } else { t("models.key_about") })
                .on_change(move |_| list_models());
            let address = (!is_usual(preset.clone())).then(|| address().required());
            let get_key = preset.and_then(|preset| preset.key_url).map(|url| {
                button(t("models.get_key"), move || browser::open_tab(&url)).icon("external").style("quiet")
            });
            parts![address, if needs_key && !has_key { key.required() } else { key }, get_key]
        },
    );
    let model = field(t("models.model"), inputs.model).required().suggestions(offered.into());
    let model = if is_new { model } else { model.on_change(move |_| inputs.forget_detected()) };
    let extras = move || parts![dynamic(move || is_usual(preset.get()).then(address)), advanced(inputs)];
    let fields = parts![is_new.then_some(provider), server, model, more(t("models.advanced"), extras)];
    form(fields, if is_new { t("models.connect") } else { t("models.test_and_save") }, move || {
        let read = inputs.read().map(|(config, key)| connect(config, key));
        async move { read?.await }
    })
}

fn advanced(inputs: Inputs) -> Vec<AnyView> {
    let detect = || (String::new(), t("models.detect"));
    let yes_or_no = || vec![detect(), ("true".into(), t("common.yes")), ("false".into(), t("common.no"))];
    let tiers =
        [Tier::Compact, Tier::Mid, Tier::Standard, Tier::Full].map(|tier| (variant_name(tier), variant("tier", tier)));
    let prices = each(PRICE_LABELS.into_iter().zip(inputs.prices), |(label, price)| {
        field(t(label), price).kind("number").view()
    });
    parts![
        field(t("models.tier"), inputs.tier)
            .choices([detect()].into_iter().chain(tiers).collect())
            .hint(t("models.tier_about")),
        field(t("models.context"), inputs.context).kind("number").placeholder(t("models.detect")),
        div(
            "pair",
            parts![
                field(t("models.vision"), inputs.vision).choices(yes_or_no()),
                field(t("models.native_tools"), inputs.native_tools).choices(yes_or_no())
            ]
        ),
        div("pair", prices),
        hint(t("models.price_about")),
    ]
}

/// Tests the model and saves it. Call it straight from a click, while the browser still allows a permission request.
pub fn connect(config: ModelConfig, key: Option<String>) -> impl Future<Output = Result<()>> {
    let server = web_sys::Url::new(&config.base_url).ok().filter(|_| app().build.get_untracked().read_only);
    let request = server.map(|url| {
        let origins = json!({"origins": [format!("{}//{}/*", url.protocol(), url.hostname())]});
        browser::invoke(&browser::extension(), "permissions.request", &[browser::to_js(&origins)])
    });
    async move {
        if let Some(request) = request
            && browser::settle(request?).await?.is_falsy()
        {
            return Err(Error::new(Code::PermissionDenied, t("models.access_refused")));
        }
        let config = client::call(TestModel { config, key: key.clone() }).await?;
        let saved = app::change(SaveModel { config, key }).await?;
        app::toast(tf("models.connected", &[("model", &saved.model)]));
        app::go("");
        Ok(())
    }
}
