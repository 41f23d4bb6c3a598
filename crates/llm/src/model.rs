//! A model that is ready to be called: the user's configuration, checked and completed.

use protocol::{Result, Tier, bail, error, models::ModelConfig, text::clip};
use serde_json::Value;
use url::{Host, Url};

use crate::{
    Chat, Tokens,
    adapt::Learned,
    built_in, headers, known,
    providers::{self, Provider, Quirk, Wire},
    transcript::Transcript,
    wire,
};

/// The smallest context in which the prompt, a page and a reply fit together.
const MIN_CONTEXT: u32 = 4096;
/// No call fits in fewer tokens.
const MIN_OUTPUT: u32 = 64;
/// Up to this many parameters, a model gets few tools and no ids that it cannot use.
const SMALL: u64 = 9_500_000_000;
/// Up to this many, it gets one way to do each thing, unless the user has set its tier.
const TINY: u64 = 4_500_000_000;

/// A POST if it has a body, else a GET.
#[derive(Clone, Debug, PartialEq)]
pub struct Request {
    pub url: String,
    pub headers: Vec<(String, String)>,
    pub body: Option<Value>,
}

/// Not `Debug`, so that the key cannot end up in a log.
#[derive(Clone)]
pub struct Model {
    pub provider: &'static Provider,
    /// With `provider` and `base_url` in their full form.
    pub config: ModelConfig,
    pub(crate) base: Url,
    /// What the server calls the model, where that is not its name.
    pub(crate) deployment: Option<String>,
    pub(crate) learned: Learned,
    key: Option<String>,
}

impl Model {
    pub fn new(config: &ModelConfig, key: Option<&str>) -> Result<Self> {
        let provider = providers::find(&config.provider).ok_or_else(|| {
            let known: Vec<_> = providers::ALL.iter().map(|provider| provider.id).collect();
            error!(
                InvalidArgument,
                "There is no provider \"{}\". Use one of: {}.",
                clip(&config.provider, 40),
                known.join(", ")
            )
        })?;
        if (ModelConfig { provider: provider.id.into(), ..ModelConfig::default() }).is_built_in() {
            let (config, base) = (built_in::config(provider, config), "about:blank".parse().expect("it is a URL"));
            return Ok(Self { provider, config, base, deployment: None, learned: Learned::default(), key: None });
        }
        let Address { base, responses } = address(provider, config.base_url.trim())?;
        let key = key.map(str::trim).filter(|key| !key.is_empty());
        if key.is_some_and(|key| !key.bytes().all(|byte| byte.is_ascii_graphic())) {
            bail!(InvalidArgument, "The API key holds a space or a character that no key has. Copy it again.");
        }
        if let Some(tokens) = config.context_tokens.filter(|tokens| *tokens < MIN_CONTEXT) {
            bail!(InvalidArgument, "A context of {tokens} tokens is too small. Give the model at least {MIN_CONTEXT}.");
        }
        if config.price.is_some_and(|price| ![price.input, price.cached_input, price.output].iter().all(|n| *n >= 0.0))
        {
            bail!(InvalidArgument, "A price cannot be negative. Give US dollars for a million tokens.");
        }
        if let Some(tokens) = config.max_output.filter(|tokens| *tokens < MIN_OUTPUT) {
            bail!(InvalidArgument, "An output limit of {tokens} tokens is too small. Allow at least {MIN_OUTPUT}.");
        }
        let mut shown = base.clone();
        if responses {
            shown.set_path(&format!("{}/responses", base.path().trim_end_matches('/')));
        }
        let config = ModelConfig {
            provider: provider.id.into(),
            base_url: shown.as_str().trim_end_matches('/').into(),
            headers: headers::checked(&config.headers)?,
            model: config.model.trim().into(),
            ..config.clone()
        };
        let learned = Learned { responses_only: responses, ..Learned::default() };
        Ok(Self { provider, config, base, deployment: None, learned, key: key.map(Into::into) })
    }

    /// The same model and key at another API of the same server.
    pub(crate) fn through(&self, provider: &str) -> Result<Self> {
        Self::new(&ModelConfig { provider: provider.into(), ..self.config.clone() }, self.key.as_deref())
    }

    pub fn name(&self) -> &str {
        &self.config.model
    }

    pub fn identity(&self) -> String {
        format!("{}/{}", self.provider.id, self.name())
    }

    /// The server's scheme, host and port, or the name of a model that has none.
    pub fn origin(&self) -> String {
        if self.config.is_built_in() { self.name().into() } else { self.base.origin().ascii_serialization() }
    }

    /// Whether it runs on the user's own computer or network.
    pub fn is_local(&self) -> bool {
        self.provider.local
            || self.provider.id == providers::CUSTOM
                && match self.base.host() {
                    Some(Host::Domain(name)) => {
                        !name.contains('.') || name.ends_with(".localhost") || name.ends_with(".local")
                    }
                    Some(Host::Ipv4(address)) => address.is_loopback() || address.is_private(),
                    Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unique_local(),
                    None => false,
                }
    }

    pub fn context(&self) -> u32 {
        self.config.context_tokens.unwrap_or(if self.is_local() { 16_384 } else { 128_000 })
    }

    /// Whether its server or its name says that it has few parameters.
    pub fn is_small(&self) -> bool {
        self.config.is_built_in() || self.parameters().is_some_and(|count| count <= SMALL)
    }

    /// Whether it gets the shortest prompt, which relies on the constraint.
    pub fn is_tiny(&self) -> bool {
        self.config.tier.is_none() && self.is_constrained() && self.parameters().is_some_and(|count| count <= TINY)
    }

    fn parameters(&self) -> Option<u64> {
        self.config.parameters.or_else(|| known::parameters(self.name()))
    }

    pub fn tier(&self) -> Tier {
        self.config.tier.unwrap_or(match self.context() {
            _ if self.is_small() => Tier::Compact,
            ..16_000 => Tier::Compact,
            context if context < 32_000 || self.is_local() => Tier::Mid,
            _ => Tier::Standard,
        })
    }

    /// A local model is presumed blind, because Ollama invents an answer about an image that it dropped.
    pub fn vision(&self) -> bool {
        self.config.vision.unwrap_or(!self.is_local())
    }

    pub fn native_tools(&self) -> bool {
        self.config.native_tools.unwrap_or(true)
    }

    /// Whether a reply can only be one valid call or an answer.
    pub fn is_constrained(&self) -> bool {
        let can = matches!(self.wire(), Wire::ChatCompletions | Wire::Ollama);
        can && self.config.constrained.unwrap_or(self.provider.local && self.is_small())
    }

    pub(crate) fn constrains(&self, chat: &Chat) -> bool {
        self.is_constrained() && !chat.tools.is_empty()
    }

    pub(crate) fn max_output(&self, chat: &Chat) -> Option<u32> {
        [chat.max_output, self.config.max_output, self.learned.max_output].into_iter().flatten().min()
    }

    /// How long it may say nothing. A local model can take minutes over a prompt; a built-in one, or Gemini, longer.
    pub fn silent_minutes(&self) -> u64 {
        if self.wire() == Wire::Gemini || self.config.is_built_in() { 25 } else { 10 }
    }

    /// Whether it is one of Anthropic's, by OpenRouter's name or alias.
    pub(crate) fn is_routed_to_anthropic(&self) -> bool {
        self.name().trim_start_matches('~').starts_with("anthropic/")
    }

    /// US dollars, if the provider stated the cost or the price is known.
    pub fn cost(&self, tokens: &Tokens) -> Option<f64> {
        const CACHE_WRITE_FACTOR: f64 = 1.25;
        tokens.cost.or_else(|| {
            let Some(price) = self.config.price else { return self.provider.local.then_some(0.0) };
            let plain = tokens.input.saturating_sub(tokens.cached).saturating_sub(tokens.cache_written);
            let input = (plain as f64 + tokens.cache_written as f64 * CACHE_WRITE_FACTOR) * price.input;
            let (input, output) =
                (input + tokens.cached as f64 * price.cached_input, tokens.output as f64 * price.output);
            Some(match known::find(self).and_then(|known| known.surcharge).filter(|more| tokens.input > more.above) {
                Some(more) => (input * more.input + output * more.output) / 1e6,
                None => (input + output) / 1e6,
            })
        })
    }

    /// The request for a streamed reply.
    pub fn request(&self, chat: &Chat) -> Request {
        self.http(self.chat_url(), Some(wire::body(self, &Transcript::new(self, chat))))
    }

    pub(crate) fn wire(&self) -> Wire {
        let reasons = ["gpt-5", "gpt-6"].iter().any(|family| self.name().starts_with(family));
        let azure_v1 = self.has(Quirk::Azure) && self.base.path().ends_with("/v1");
        if self.learned.responses_only || (azure_v1 && reasons) { Wire::Responses } else { self.provider.wire }
    }

    pub(crate) fn has(&self, quirk: Quirk) -> bool {
        self.provider.quirk == Some(quirk)
    }

    pub(crate) fn chat_url(&self) -> Url {
        match self.wire() {
            Wire::ChatCompletions => self.url("chat/completions"),
            Wire::Responses => self.url("responses"),
            Wire::Anthropic => self.url("messages"),
            Wire::Ollama => self.url("api/chat"),
            Wire::Gemini => {
                let name = self.name().trim_start_matches("models/");
                let mut url = self.url(&format!("models/{name}:streamGenerateContent"));
                url.query_pairs_mut().append_pair("alt", "sse");
                url
            }
        }
    }

    /// `path` under the base URL, whose query (Azure's `api-version`) is kept.
    pub(crate) fn url(&self, path: &str) -> Url {
        let mut url = self.base.clone();
        url.set_path(&format!("{}/{path}", self.base.path().trim_end_matches('/')));
        url
    }

    pub(crate) fn http(&self, url: Url, body: Option<Value>) -> Request {
        let mut headers = Vec::new();
        let mut add = |name: &str, value: &str| headers.push((name.to_owned(), value.to_owned()));
        if body.is_some() {
            add("content-type", "application/json");
        }
        if self.wire() == Wire::Anthropic {
            add("anthropic-version", "2023-06-01");
            add("anthropic-dangerous-direct-browser-access", "true");
        }
        match (&self.key, self.wire()) {
            (None, _) => {}
            (Some(key), Wire::Anthropic) => add("x-api-key", key),
            (Some(key), Wire::Gemini) => add("x-goog-api-key", key),
            (Some(key), _) if self.has(Quirk::Azure) => add("api-key", key),
            (Some(key), _) => add("authorization", &format!("Bearer {key}")),
        }
        headers.retain(|(name, _)| self.config.headers.iter().all(|extra| extra.name != *name));
        headers.extend(self.config.headers.iter().map(|extra| (extra.name.clone(), extra.value.clone())));
        Request { url: url.into(), headers, body }
    }

    pub(crate) fn has_key(&self) -> bool {
        self.key.is_some()
    }

    /// Servers quote the key in their errors, and errors are stored and exported.
    pub(crate) fn without_key(&self, text: &str) -> String {
        // Local servers take any word for a key, and such a word is no secret.
        let values = self.key.iter().chain(self.config.headers.iter().map(|header| &header.value));
        let secrets = values.map(|value| value.trim_start_matches("Bearer ")).filter(|value| value.len() >= 8);
        secrets.fold(text.into(), |text: String, secret| text.replace(secret, "[key]"))
    }
}

struct Address {
    base: Url,
    /// It names Responses, where the provider's usual format is Chat Completions.
    responses: bool,
}

/// Accepts what people paste: a bare host, or the address of the chat endpoint itself.
fn address(provider: &Provider, given: &str) -> Result<Address> {
    let usual = provider.base_urls.first().copied();
    let Some(text) = Some(given).filter(|given| !given.is_empty()).or(usual) else {
        bail!(InvalidArgument, "{} has no usual address. Give the server's base URL.", provider.name);
    };
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let Some(mut url) = url else {
        bail!(InvalidArgument, "\"{}\" is not a server's address. Start it with http:// or https://.", clip(text, 80));
    };
    if !url.username().is_empty() || url.password().is_some() {
        bail!(InvalidArgument, "The base URL holds a user name or password. Remove it, and give the key by itself.");
    }
    let endpoints: &[&str] = match provider.wire {
        Wire::Ollama => &["/api/chat", "/api", "/v1"],
        _ => &["/chat/completions", "/responses", "/messages"],
    };
    let path = url.path().trim_end_matches('/');
    let responses = provider.wire == Wire::ChatCompletions && path.ends_with("/responses");
    let mut path = endpoints.iter().find_map(|endpoint| path.strip_suffix(endpoint)).unwrap_or(path).to_owned();
    if path.is_empty() && provider.quirk == Some(Quirk::Azure) {
        path = "/openai/v1".into();
    } else if let Some(usual) = usual.and_then(|usual| Url::parse(usual).ok()).filter(|_| path.is_empty()) {
        path = usual.path().into();
    }
    url.set_path(&path);
    url.set_fragment(None);
    Ok(Address { base: url, responses })
}
