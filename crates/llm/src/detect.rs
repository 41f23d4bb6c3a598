//! Asking a server which models it has, and what one of them can do.

use protocol::models::Price;
use serde_json::{Value, json};

use crate::{
    Model, Request, known,
    providers::{self, Wire},
};

/// Ollama sets aside memory for the whole context, so a model's own limit is too much to ask for unbidden.
const OLLAMA_CONTEXT: u32 = 32_768;

pub fn list_request(model: &Model) -> Request {
    let (path, query) = match model.provider.wire {
        Wire::Ollama => ("api/tags", None),
        Wire::Anthropic => ("models", Some("limit=1000")),
        Wire::Gemini => ("models", Some("pageSize=1000")),
        _ => ("models", model.base.query()),
    };
    let mut url = model.url(path);
    url.set_query(query);
    model.http(url, None)
}

/// The models in the answer to [`list_request`] that can chat. `None` if it is no list of models.
pub fn names(answer: &Value) -> Option<Vec<String>> {
    const NOT_CHAT: &str =
        "audio dall-e embed -image imagen imagine moderation realtime rerank sora transcribe tts veo- whisper";
    let chats = |entry: &&Value| {
        let methods = &entry["supportedGenerationMethods"];
        let writes = has(&entry["architecture"]["output_modalities"], "text") != Some(false);
        writes && (methods.is_null() || has(methods, "generateContent") == Some(true))
    };
    let names = entries(answer)?.iter().filter(chats).filter_map(name_of);
    Some(names.filter(|name| !NOT_CHAT.split(' ').any(|word| name.contains(word))).map(Into::into).collect())
}

/// Requests whose answers, given to [`learn`], tell what the configuration leaves open. Any of them may fail.
pub fn probes(model: &Model) -> Vec<Request> {
    let config = &model.config;
    if config.is_built_in() {
        return Vec::new();
    }
    let has_size = config.parameters.is_some() || !model.is_local();
    if config.context_tokens.is_some() && config.vision.is_some() && config.native_tools.is_some() && has_size {
        return Vec::new();
    }
    let beside_v1 = |path: &str| {
        let mut url = model.base.clone();
        url.set_path(&format!("{}/{path}", model.base.path().trim_end_matches('/').trim_end_matches("/v1")));
        model.http(url, None)
    };
    match model.provider.id {
        "ollama" => vec![model.http(model.url("api/show"), Some(json!({"model": model.name()})))],
        "lmstudio" => vec![beside_v1("api/v1/models")],
        "llamacpp" => vec![beside_v1("props"), list_request(model)],
        providers::CUSTOM if model.is_local() => vec![beside_v1("props"), list_request(model)],
        _ => vec![list_request(model)],
    }
}

/// Fills in what `answer` tells and the configuration left open.
pub fn learn(model: &mut Model, answer: &Value) {
    let about = match entries(answer) {
        Some(entries) => entries.iter().find(|entry| name_of(entry) == Some(model.name())).unwrap_or(&Value::Null),
        None => answer,
    };
    // Ollama gives itself away, and its own API is the one that does not cut a conversation in silence.
    if model.provider.id == providers::CUSTOM
        && about["owned_by"] == "library"
        && let Ok(native) = model.through("ollama")
    {
        *model = native;
    }
    let config = &mut model.config;
    config.context_tokens = config.context_tokens.or(context(about));
    config.vision = config.vision.or(vision(about));
    config.native_tools = config.native_tools.or(tools(about));
    config.price = config.price.or(price(&about["pricing"]));
    config.parameters = config.parameters.or(parameters(about));
    // These two constrain decoding, whatever name the user knows them by.
    if model.provider.id == providers::CUSTOM
        && model.is_small()
        && matches!(about["owned_by"].as_str(), Some("llamacpp" | "vllm"))
    {
        model.config.constrained.get_or_insert(true);
    }
}

/// Fills in what is still open from a table of hosted models, since most providers state no price, and some no size.
pub fn assume(model: &mut Model) {
    let Some(known) = known::find(model) else { return };
    let config = &mut model.config;
    config.context_tokens.get_or_insert(known.context);
    config.vision.get_or_insert(known.vision);
    config.price.get_or_insert(known.price);
}

fn entries(answer: &Value) -> Option<&Vec<Value>> {
    answer["data"].as_array().or(answer["models"].as_array())
}

fn name_of(entry: &Value) -> Option<&str> {
    ["id", "key", "name"]
        .iter()
        .find_map(|field| entry[field].as_str())
        .map(|name| name.strip_prefix("models/").unwrap_or(name))
}

fn has(list: &Value, word: &str) -> Option<bool> {
    list.as_array().map(|list| list.iter().any(|item| item == word))
}

fn first<T>(about: &Value, pointers: &[&str], read: impl Fn(&Value) -> Option<T>) -> Option<T> {
    pointers.iter().find_map(|pointer| read(about.pointer(pointer)?))
}

fn context(about: &Value) -> Option<u32> {
    let size = |value: &Value| value.as_u64().and_then(|n| u32::try_from(n).ok()).filter(|n| *n > 0);
    if let Some(info) = about["model_info"].as_object() {
        let trained = info.get(&format!("{}.context_length", info.get("general.architecture")?.as_str()?))?;
        return size(trained).map(|trained| trained.min(OLLAMA_CONTEXT));
    }
    // LM Studio's `max_context_length` is what the model could take, not what it was loaded with.
    if about["loaded_instances"].is_array() {
        return size(&about["loaded_instances"][0]["config"]["context_length"]);
    }
    let pointers = [
        "/default_generation_settings/n_ctx",
        "/meta/n_ctx",
        "/max_model_len",
        "/context_length",
        "/context_window",
        "/max_context_length",
        "/max_input_tokens",
        "/inputTokenLimit",
    ];
    first(about, &pointers, size)
}

fn vision(about: &Value) -> Option<bool> {
    first(about, &["/modalities/vision", "/capabilities/vision", "/capabilities/image_input/supported"], Value::as_bool)
        .or(has(&about["capabilities"], "vision"))
        .or(has(&about["architecture"]["input_modalities"], "image"))
}

fn parameters(about: &Value) -> Option<u64> {
    first(about, &["/model_info/general.parameter_count", "/meta/n_params"], Value::as_u64)
        .or_else(|| known::parameters(about["params_string"].as_str()?))
}

fn tools(about: &Value) -> Option<bool> {
    // A template that shows the tools but not the calls made so far leaves the model to repeat itself.
    let template = about["template"].as_str().unwrap_or_default();
    let hides_calls = template.contains(".Tools") && !template.contains(".ToolCalls");
    if hides_calls || about["chat_template_caps"]["supports_tool_calls"] == false {
        return Some(false);
    }
    let pointers =
        ["/chat_template_caps/supports_tools", "/capabilities/trained_for_tool_use", "/capabilities/function_calling"];
    first(about, &pointers, Value::as_bool)
        .or(has(&about["capabilities"], "tools"))
        .or(has(&about["supported_parameters"], "tools"))
}

/// OpenRouter states dollars for one token, as text, and -1 where it cannot say.
fn price(pricing: &Value) -> Option<Price> {
    let per_million = |field: &str| pricing[field].as_str()?.parse::<f64>().ok().filter(|n| *n >= 0.0).map(|n| n * 1e6);
    let input = per_million("prompt")?;
    Some(Price {
        input,
        cached_input: per_million("input_cache_read").unwrap_or(input),
        output: per_million("completion")?,
    })
}
