//! The form that connects a model. Nothing is saved until the model has answered a real request.

use futures::future::{AbortHandle, abortable};
use leptos::{prelude::*, task::spawn_local};
use protocol::{
    Code, Error, Result, Tier,
    models::{BeginSignIn, Effort, FinishSignIn, ListModels, ModelConfig, Preset, Price, SaveModel, TestModel},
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
    has_key: RwSignal<bool>,
    provider: RwSignal<String>,
    base_url: RwSignal<String>,
    key: RwSignal<String>,
    model: RwSignal<String>,
    tier: RwSignal<String>,
    context: RwSignal<String>,
    vision: RwSignal<String>,
    native_tools: RwSignal<String>,
    constrained: RwSignal<String>,
    effort: RwSignal<String>,
    max_output: RwSignal<String>,
    /// `Name: value` on each line.
    headers: RwSignal<String>,
    /// Input, cached input and output.
    prices: [RwSignal<String>; 3],
}

const OPENROUTER: &str = "openrouter";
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
            constrained: input(optional_text(config.constrained)),
            effort: input(variant_name(config.effort)),
            max_output: input(optional_text(config.max_output)),
            headers: input(config.headers.iter().map(|header| format!("{}:\n", header.name)).collect::<String>()),
            has_key: RwSignal::new(config.has_key),
            prices: prices.map(|price| input(optional_text(price))),
            saved: StoredValue::new(config),
        }
    }

    /// What was found out about one model says nothing about another.
    fn forget_detected(self) {
        let detected = [self.tier, self.context, self.vision, self.native_tools, self.constrained];
        detected.into_iter().chain(self.prices).for_each(clear_field);
        self.saved.update_value(|saved| saved.parameters = None);
    }

    /// A key or header that was given for one provider must not be sent to the next.
    fn turn_to(self, preset: &Preset) {
        self.provider.set(preset.id.clone());
        self.base_url.set(preset.base_url.clone());
        [self.key, self.model, self.headers].into_iter().for_each(clear_field);
        self.has_key.set(false);
        self.saved.set_value(ModelConfig::default());
    }

    fn read(self) -> Result<(ModelConfig, Option<String>)> {
        let price = |place: usize| optional_number::<f64>(&t(PRICE_LABELS[place]), &trimmed(self.prices[place]));
        let (input, cached, output) = (price(0)?, price(1)?, price(2)?);
        let headers = trimmed(self.headers);
        let config = ModelConfig {
            constrained: trimmed(self.constrained).parse().ok(),
            effort: client::decode(trimmed(self.effort).into()).ok(),
            max_output: optional_number(&t("models.max_output"), &trimmed(self.max_output))?,
            headers: headers.lines().filter(|line| !line.trim().is_empty()).map(str::parse).collect::<Result<_>>()?,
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
    let is_new = config.id.is_empty();
    let openrouter = presets.iter().find(|preset| preset.id == OPENROUTER).cloned();
    let inputs = Inputs::new(config);
    let names = presets.iter().map(|preset| (preset.id.clone(), preset.name.clone())).collect();
    let preset = Memo::new(move |_| presets.iter().find(|preset| *inputs.provider.read() == preset.id).cloned());
    let offered = RwSignal::new(Vec::new());
    let unlisted = RwSignal::new(None::<String>);
    let list_models = move || {
        let Ok((config, key)) = inputs.read() else { return };
        spawn_local(async move {
            let listed = client::call(ListModels { config, key }).await;
            unlisted.try_set(listed.as_ref().err().map(|error| error.message.clone()));
            offered.try_set(listed.unwrap_or_default());
        });
    };
    let provider = field(t("models.provider"), inputs.provider).choices(names).on_change(move |_| {
        if let Some(preset) = preset.get_untracked() {
            inputs.turn_to(&preset);
        }
        unlisted.set(None);
        offered.set(Vec::new());
        if preset.get_untracked().is_some_and(|preset| preset.local) {
            list_models();
        }
    });
    let address = move || field(t("models.address"), inputs.base_url).kind("url").on_change(move |_| list_models());
    // Few people change the address of a cloud provider, so there it is an advanced option.
    let is_usual = |preset: Option<Preset>| preset.is_some_and(|preset| !preset.local && !preset.base_url.is_empty());
    let server = keyed(
        move || (preset.get(), inputs.has_key.get()),
        move |(preset, has_key)| {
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
    let why_unlisted = dynamic(move || unlisted.get().map(|why| hint(tf("models.unlisted", &[("reason", &why)]))));
    let fields = parts![is_new.then_some(provider), server, model, why_unlisted, more(t("models.advanced"), extras)];
    let label = if is_new { t("models.connect") } else { t("models.test_and_save") };
    let details = connection_form(fields, label, is_new, move || inputs.read());
    // The read-only package has no leave to use the browser's sign-in window.
    let can_sign_in = is_new && !browser::property(&browser::extension(), "identity").is_undefined();
    let sign_in = openrouter.filter(|_| can_sign_in).map(|openrouter| {
        let start = move || {
            if inputs.provider.get_untracked() != OPENROUTER {
                inputs.turn_to(&openrouter);
            }
            let base_url = trimmed(inputs.base_url);
            spawn_local(async move {
                let config = match sign_in(base_url).await {
                    Ok(config) => config,
                    Err(error) => return app::fail(&error),
                };
                // The user may have left the form, or turned it to another provider.
                if inputs.provider.try_get_untracked().is_some_and(|provider| provider == OPENROUTER) {
                    clear_field(inputs.key);
                    inputs.has_key.set(true);
                    inputs.model.set(config.model.clone());
                    inputs.saved.set_value(config);
                    list_models();
                    app::toast(t("models.signed_in"));
                }
            });
        };
        button(t("models.sign_in"), start).icon("person")
    });
    stack(parts![sign_in, details])
}

/// Lets the user sign in with OpenRouter, and returns the config that now has a key.
async fn sign_in(base_url: String) -> Result<ModelConfig> {
    let callback = browser::invoke(&browser::extension(), "identity.getRedirectURL", &[])?;
    let sign_in = client::call(BeginSignIn { base_url, callback: callback.as_string().unwrap_or_default() }).await?;
    let returned =
        browser::api("identity.launchWebAuthFlow", &[json!({"url": sign_in.url, "interactive": true})]).await;
    let returned = returned.map_err(|error| {
        Error::new(Code::PermissionDenied, tf("models.not_signed_in", &[("reason", &error.message)]))
    })?;
    client::call(FinishSignIn { sign_in, returned: returned.as_str().unwrap_or_default().into() }).await
}

/// A form that tests and saves what `read` gives. It can be cancelled while the server keeps it waiting.
pub fn connection_form(
    fields: Vec<AnyView>,
    label: String,
    is_new: bool,
    read: impl Fn() -> Result<(ModelConfig, Option<String>)> + 'static,
) -> AnyView {
    let pending = RwSignal::new(None::<AbortHandle>);
    let form = form(fields, label, move || {
        let started = read().map(|(config, key)| abortable(connect(config, key, is_new)));
        async move {
            let (work, handle) = started?;
            pending.try_set(Some(handle));
            let result = work.await.unwrap_or(Ok(()));
            pending.try_set(None);
            result
        }
    });
    let cancel = dynamic(move || pending.get().map(|handle| button(t("common.cancel"), move || handle.abort())));
    stack(parts![form, cancel])
}

fn advanced(inputs: Inputs) -> Vec<AnyView> {
    let detect = || (String::new(), t("models.detect"));
    let yes_or_no = || vec![detect(), ("true".into(), t("common.yes")), ("false".into(), t("common.no"))];
    let tiers =
        [Tier::Compact, Tier::Mid, Tier::Standard, Tier::Full].map(|tier| (variant_name(tier), variant("tier", tier)));
    let prices = each(PRICE_LABELS.into_iter().zip(inputs.prices), |(label, price)| {
        field(t(label), price).kind("number").view()
    });
    let efforts = [Effort::Off, Effort::Low, Effort::Medium, Effort::High]
        .map(|effort| (variant_name(effort), variant("effort", effort)));
    parts![
        field(t("models.effort"), inputs.effort)
            .choices([(String::new(), t("models.provider_decides"))].into_iter().chain(efforts).collect()),
        field(t("models.max_output"), inputs.max_output).kind("number").placeholder(t("models.provider_decides")),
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
        field(t("models.constrained"), inputs.constrained).choices(yes_or_no()).hint(t("models.constrained_about")),
        div("pair", prices),
        hint(t("models.price_about")),
        field(t("models.headers"), inputs.headers).lines(2).code().hint(t("models.headers_about")),
    ]
}

/// Tests the model and saves it. Call it straight from a click, while the browser still allows a permission request.
fn connect(config: ModelConfig, key: Option<String>, is_new: bool) -> impl Future<Output = Result<()>> {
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
        let saved = app::change(SaveModel { config, key, keep_active: !is_new }).await?;
        app::toast(tf("models.connected", &[("model", &saved.model)]));
        app::go("");
        Ok(())
    }
}
