//! Effort, the output limit and extra headers, as each provider takes them.

use protocol::models::Effort::{High, Low, Off};

use super::*;

#[test]
fn each_provider_is_told_the_effort_in_its_own_way() {
    for (provider, name, effort, pointer, expected) in [
        ("openai", "gpt-5.2", High, "/reasoning", json!({"effort": "high", "summary": "auto"})),
        ("openai", "gpt-5.2", Off, "/reasoning", json!({"effort": "none"})),
        ("anthropic", "claude-opus-5-5", Low, "/output_config/effort", json!("low")),
        ("anthropic", "claude-opus-4-6", Off, "/thinking/type", json!("disabled")),
        ("anthropic", "claude-haiku-4-5", High, "/thinking", json!({"type": "enabled", "budget_tokens": 24_000})),
        ("gemini", "gemini-2.5-flash", Off, "/generationConfig/thinkingConfig/thinkingBudget", json!(0)),
        ("gemini", "gemini-3-pro", Low, "/generationConfig/thinkingConfig/thinkingLevel", json!("low")),
        ("openrouter", "m", Off, "/reasoning/effort", json!("none")),
        ("deepseek", "m", Off, "/thinking/type", json!("disabled")),
        ("groq", "m", Low, "/reasoning_effort", json!("low")),
        ("llamacpp", "m", Off, "/chat_template_kwargs/enable_thinking", json!(false)),
        ("ollama", "qwen3", Off, "/think", json!(false)),
        ("ollama", "gpt-oss:20b", High, "/think", json!("high")),
    ] {
        let body = body(&configured(provider, name, |config| config.effort = Some(effort)), &[Message::user("Go")]);
        assert_eq!(body.pointer(pointer), Some(&expected), "{provider} {name}");
    }
    let gemini = body(&configured("gemini", "gemini-3-pro", |_| {}), &[]);
    assert_eq!(gemini["generationConfig"], json!({"thinkingConfig": {"includeThoughts": true}}));
}

#[test]
fn the_output_limit_reaches_every_format() {
    for (provider, pointer) in [
        ("openai", "/max_output_tokens"),
        ("anthropic", "/max_tokens"),
        ("gemini", "/generationConfig/maxOutputTokens"),
        ("groq", "/max_tokens"),
        ("ollama", "/options/num_predict"),
    ] {
        let body = body(&configured(provider, "m", |config| config.max_output = Some(100_000)), &[]);
        assert_eq!(body.pointer(pointer), Some(&json!(100_000)), "{provider}");
    }
}

#[test]
fn an_extra_header_replaces_ours_and_its_value_is_in_no_error() {
    let with = |line: &str| {
        let config = ModelConfig { provider: "groq".into(), headers: vec![line.parse()?], ..ModelConfig::default() };
        Model::new(&config, Some(KEY))
    };
    let model = with("Authorization: Bearer gateway-token").unwrap();
    let sent = request(&model, &[]).headers;
    assert_eq!(sent[1..], [("authorization".into(), "Bearer gateway-token".into())]);
    assert!(Failure::from_response(&model, 401, &[], b"Bad gateway-token", 0).message.contains("Bad [key]"));
    for line in ["hunter2", "Origin: hunter2", "a b: hunter2", "x: hunter2\r\ny: 1", "x: hunter2é"] {
        assert!(!with(line).err().expect(line).message.contains("hunter2"), "{line}");
    }
}
