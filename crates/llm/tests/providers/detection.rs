use llm::{detect, providers};
use protocol::{Tier, models::Price};

use super::*;

fn learned(provider: &str, answer: Value) -> ModelConfig {
    let mut model = model(provider);
    detect::learn(&mut model, &answer);
    model.config
}

#[test]
fn every_preset_makes_a_request() {
    for provider in providers::ALL {
        assert_eq!(providers::find(provider.name), Some(provider));
        assert!(request(&model(provider.id), &[Message::user("Go")]).body.unwrap().to_string().contains("\"Go\""));
    }
    assert_eq!(
        providers::find("llama.cpp").unwrap().base_urls,
        ["http://127.0.0.1:8080/v1", "http://127.0.0.1:9931/v1"]
    );
}

#[test]
fn a_bad_configuration_is_refused_with_its_cause() {
    let refusal = |provider: &str, base_url: &str, key: &str| {
        let config = ModelConfig { provider: provider.into(), base_url: base_url.into(), ..ModelConfig::default() };
        Model::new(&config, Some(key)).err().unwrap().message
    };
    assert!(refusal("acme", "", "").contains("openai, anthropic"));
    assert!(refusal("azure", "", "").contains("base URL"));
    assert!(refusal("", "localhost:8080", "").contains("http://"));
    assert!(!refusal("", "http://me:hunter2@localhost", "").contains("hunter2"));
    assert!(refusal("openai", "", "sk-1\r\nx-evil: 1").contains("Copy it again"));
}

#[test]
fn lm_studio_tells_the_loaded_context_not_the_largest() {
    let lmstudio = configured("lmstudio", "m", |config| config.base_url = "http://localhost:1234".into());
    assert_eq!(detect::probes(&lmstudio)[0].url, "http://localhost:1234/api/v1/models");
    assert_eq!(request(&lmstudio, &[]).url, "http://localhost:1234/v1/chat/completions");
    let answer = |loaded: Value| json!({"models": [{"key": "m", "max_context_length": 131_072, "loaded_instances": loaded, "capabilities": {"vision": true, "trained_for_tool_use": false}}]});
    let config = learned("lmstudio", answer(json!([{"config": {"context_length": 8192}}])));
    assert_eq!((config.context_tokens, config.vision, config.native_tools), (Some(8192), Some(true), Some(false)));
    assert_eq!(learned("lmstudio", answer(json!([]))).context_tokens, None);
}

#[test]
fn hosted_lists_tell_context_vision_tools_and_price() {
    let pricing = json!({"prompt": "0.000002", "completion": "0.000008"});
    let entry = json!({"id": "m", "context_length": 64_000, "architecture": {"input_modalities": ["text"]}, "supported_parameters": ["tools"], "pricing": pricing});
    let config = learned("openrouter", json!({"data": [{"id": "other", "context_length": 1}, entry]}));
    assert_eq!((config.context_tokens, config.vision, config.native_tools), (Some(64_000), Some(false), Some(true)));
    assert_eq!(config.price, Some(Price { input: 2.0, cached_input: 2.0, output: 8.0 }));
    assert_eq!(learned("vllm", json!({"data": [{"id": "m", "max_model_len": 9000}]})).context_tokens, Some(9000));
    let gemini = json!({"models": [
        {"name": "models/m", "inputTokenLimit": 1_000_000, "supportedGenerationMethods": ["generateContent"]},
        {"name": "models/imagen", "supportedGenerationMethods": ["predict"]},
    ]});
    assert_eq!(detect::names(&gemini).unwrap(), ["m"]);
    assert_eq!(learned("gemini", gemini).context_tokens, Some(1_000_000));
}

#[test]
fn what_the_user_set_is_kept_and_ollama_is_not_asked_for_a_huge_context() {
    let show =
        json!({"model_info": {"general.architecture": "q", "q.context_length": 262_144}, "capabilities": ["vision"]});
    assert_eq!(learned("ollama", show.clone()).context_tokens, Some(32_768));
    let mut model = configured("ollama", "m", |config| config.context_tokens = Some(65_536));
    detect::learn(&mut model, &show);
    assert_eq!((model.context(), model.vision(), model.native_tools()), (65_536, true, false));
}

#[test]
fn a_well_known_model_has_a_size_and_a_price_without_asking() {
    let assumed = |provider, name| {
        let mut model = configured(provider, name, |config| config.vision = Some(false));
        detect::assume(&mut model);
        (model.config.context_tokens, model.vision(), model.config.price)
    };
    assert_eq!(
        assumed("openai", "gpt-4o"),
        (Some(128_000), false, Some(Price { input: 2.5, cached_input: 1.25, output: 10.0 }))
    );
    assert_eq!(assumed("openai", "gpt-4o-of-my-own"), (None, false, None));
    assert_eq!(assumed("custom", "gpt-4o"), (None, false, None));
}

#[test]
fn the_tier_follows_the_place_and_the_context() {
    assert_eq!(
        (model("openai").tier(), model("ollama").tier(), model("custom").tier()),
        (Tier::Standard, Tier::Mid, Tier::Mid)
    );
    assert_eq!(configured("openai", "m", |config| config.context_tokens = Some(8192)).tier(), Tier::Compact);
}
