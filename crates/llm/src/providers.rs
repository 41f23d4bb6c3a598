//! The providers that Tabwright knows. Adding one is adding a row.

use protocol::{built_in, models::Preset};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wire {
    ChatCompletions,
    Responses,
    Anthropic,
    Gemini,
    Ollama,
}

/// A way in which a server departs from OpenAI's Chat Completions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    /// Takes the key in an `api-key` header, and refuses `max_tokens`.
    Azure,
    /// Wants `reasoning_content` back on each turn, even if it is empty.
    EchoReasoning,
    /// Refuses `stream_options`, and a user message straight after a tool's.
    Strict,
    /// States each reply's cost, and caches for Anthropic's models, when asked to.
    Router,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Provider {
    pub id: &'static str,
    pub name: &'static str,
    pub wire: Wire,
    /// Where it is usually found. The first is the default.
    pub base_urls: &'static [&'static str],
    /// The page where the user gets a key. Absent if none is needed.
    pub key_url: Option<&'static str>,
    pub local: bool,
    pub quirk: Option<Quirk>,
}

const fn hosted(
    id: &'static str,
    name: &'static str,
    wire: Wire,
    base_urls: &'static [&'static str],
    key_url: &'static str,
) -> Provider {
    Provider { id, name, wire, base_urls, key_url: Some(key_url), local: false, quirk: None }
}

const fn local(id: &'static str, name: &'static str, wire: Wire, base_urls: &'static [&'static str]) -> Provider {
    Provider { id, name, wire, base_urls, key_url: None, local: true, quirk: None }
}

/// Any other server that speaks Chat Completions.
pub const CUSTOM: &str = "custom";

#[rustfmt::skip]
pub static ALL: &[Provider] = {
    use Wire::{Anthropic, ChatCompletions as Chat, Gemini, Ollama, Responses};
    &[
        // Recent OpenAI models refuse tools together with reasoning on Chat Completions.
        hosted("openai", "OpenAI", Responses, &["https://api.openai.com/v1"], "https://platform.openai.com/api-keys"),
        hosted("anthropic", "Anthropic", Anthropic, &["https://api.anthropic.com/v1"], "https://platform.claude.com/settings/keys"),
        hosted("gemini", "Gemini", Gemini, &["https://generativelanguage.googleapis.com/v1beta"], "https://aistudio.google.com/apikey"),
        hosted("openrouter", "OpenRouter", Chat, &["https://openrouter.ai/api/v1"], "https://openrouter.ai/keys").with(Quirk::Router),
        hosted("azure", "Azure OpenAI", Chat, &[], "https://ai.azure.com").with(Quirk::Azure),
        hosted("deepseek", "DeepSeek", Chat, &["https://api.deepseek.com/v1"], "https://platform.deepseek.com/api_keys").with(Quirk::EchoReasoning),
        hosted("mistral", "Mistral", Chat, &["https://api.mistral.ai/v1"], "https://console.mistral.ai/api-keys").with(Quirk::Strict),
        hosted("groq", "Groq", Chat, &["https://api.groq.com/openai/v1"], "https://console.groq.com/keys"),
        hosted("xai", "xAI", Chat, &["https://api.x.ai/v1"], "https://console.x.ai"),
        local("ollama", "Ollama", Ollama, &["http://127.0.0.1:11434"]),
        local("lmstudio", "LM Studio", Chat, &["http://127.0.0.1:1234/v1"]),
        // Its default port is moving from the first to the second.
        local("llamacpp", "llama.cpp", Chat, &["http://127.0.0.1:8080/v1", "http://127.0.0.1:9931/v1"]),
        local("vllm", "vLLM", Chat, &["http://127.0.0.1:8000/v1"]),
        Provider { id: CUSTOM, name: "OpenAI-compatible", wire: Chat, base_urls: &[], key_url: None, local: false, quirk: None },
    ]
};

/// These have no server, so no form or search for servers lists them.
static BUILT_IN: [Provider; 2] = [
    local(built_in::ENGINE, "Built-in model", Wire::ChatCompletions, &[]),
    local(built_in::BROWSER, "Browser's model", Wire::ChatCompletions, &[]),
];

/// Ignores case and punctuation, so `llama.cpp` and `LM-Studio` are found. No name at all means [`CUSTOM`].
pub fn find(name: &str) -> Option<&'static Provider> {
    let plain = |text: &str| text.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "");
    let name = if name.is_empty() { CUSTOM.into() } else { plain(name) };
    ALL.iter().chain(&BUILT_IN).find(|provider| provider.id == name || plain(provider.name) == name)
}

impl Provider {
    const fn with(self, quirk: Quirk) -> Self {
        Self { quirk: Some(quirk), ..self }
    }

    pub fn preset(&self) -> Preset {
        Preset {
            id: self.id.into(),
            name: self.name.into(),
            base_url: self.base_urls.first().copied().unwrap_or_default().into(),
            needs_key: self.key_url.is_some(),
            local: self.local,
            key_url: self.key_url.map(Into::into),
        }
    }
}
