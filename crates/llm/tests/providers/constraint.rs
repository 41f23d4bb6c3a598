//! Small models: their tier, and replies that can only be a valid call or an answer.

use llm::{Kind, detect, text_calls};
use protocol::Tier;

use super::*;

fn small(provider: &str) -> Model {
    configured(provider, "smollm3:3b", |_| {})
}

fn sent(model: &Model, messages: &[Message], refs: &[String]) -> Value {
    model.request(&Chat { messages, tools: &tools(), refs, ..Chat::default() }).body.unwrap()
}

/// What is shown while `text` streams a character at a time, and the reply.
fn streamed(text: &str) -> (String, Reply) {
    let (model, tools) = (small("llamacpp"), tools());
    let mut decoder = Decoder::for_chat(&model, &Chat { tools: &tools, ..Chat::default() });
    let events: Vec<_> = text.chars().map(|c| delta(json!({"content": c}))).chain([finish("stop")]).collect();
    let shown = decoder.push(sse(&events).as_bytes()).into_iter().map(|delta| delta.text).collect();
    let mut reply = decoder.finish().unwrap();
    text_calls::recover(&mut reply, &tools, &[]);
    (shown, reply)
}

#[test]
fn the_tier_follows_the_size_in_the_name_or_from_the_server() {
    let tier = |name| configured("ollama", name, |config| config.context_tokens = Some(32_768)).tier();
    for name in ["qwen3:1.7b", "SmolLM2-135M-Instruct", "gemma-4-E4B-it", "Llama-3.1-8B.gguf"] {
        assert_eq!(tier(name), Tier::Compact, "{name}");
    }
    for name in ["qwen3:30b-a3b", "qwen-turbo-1m", "mixtral:8x7b", "llama3"] {
        assert_eq!(tier(name), Tier::Mid, "{name}");
    }
    for (provider, capture) in [("ollama", "ollama-api-show"), ("custom", "llama-v1-models")] {
        let mut model = configured(provider, "smol", |config| config.context_tokens = Some(32_768));
        detect::learn(&mut model, &serde_json::from_str(&captures::capture(capture).1).unwrap());
        assert_eq!((model.tier(), model.is_constrained()), (Tier::Compact, true), "{provider}");
    }
    assert!(!small("groq").is_constrained() && !model("ollama").is_constrained());
}

#[test]
fn llama_cpp_is_still_asked_for_the_size_once_it_has_told_the_rest() {
    let mut model = configured("llamacpp", "smol", |_| {});
    for (capture, is_settled) in [("llama-props", false), ("llama-v1-models", true)] {
        detect::learn(&mut model, &serde_json::from_str(&captures::capture(capture).1).unwrap());
        assert_eq!((detect::probes(&model).is_empty(), model.is_constrained()), (is_settled, is_settled));
    }
}

#[test]
fn a_template_that_hides_earlier_calls_gets_the_text_protocol() {
    for about in [
        json!({"chat_template_caps": {"supports_tools": true, "supports_tool_calls": false}}),
        json!({"capabilities": ["tools"], "template": "{{ .Tools }}{{ range .Messages }}{{ .Content }}{{ end }}"}),
    ] {
        let mut model = model("llamacpp");
        detect::learn(&mut model, &about);
        assert!(!model.native_tools(), "{about}");
    }
}

#[test]
fn only_refs_that_exist_can_be_written() {
    let refs = ["e1".to_owned(), "e7".to_owned()];
    for (provider, pointer) in [("ollama", "/format/anyOf"), ("vllm", "/response_format/json_schema/schema/anyOf")] {
        let body = sent(&small(provider), &[], &refs);
        let replies = body.pointer(pointer).unwrap();
        let arguments = &replies[0]["properties"]["arguments"];
        assert_eq!(arguments["properties"], json!({"ref": {"enum": refs}, "count": {"type": "integer"}}));
        assert_eq!((&replies[1]["required"], body.get("tools")), (&json!(["answer"]), None));
        assert_eq!(*sent(&small(provider), &[], &[]).pointer(pointer).unwrap(), json!([replies[1]]));
    }
    assert!(small("ollama").request(&Chat::default()).body.unwrap().get("format").is_none());
}

#[test]
fn the_history_is_in_the_form_that_the_model_must_write() {
    let answer = Message::Assistant(Turn { text: "Done".into(), ..Turn::default() });
    let body = sent(&small("vllm"), &[Message::user("Go"), foreign_clicks(1), result("ok"), answer], &[]);
    assert_eq!(body["messages"][2]["content"], r#"{"name":"click","arguments":{"ref":"e1"}}"#);
    assert_eq!(body["messages"][4]["content"], r#"{"answer":"Done"}"#);
}

#[test]
fn an_answer_streams_as_words_and_a_call_is_not_shown() {
    for (text, words) in [
        (r#" { "answer" : "Say \"hi\"\n\u00e9 \ud83d\ude00 \\" }"#, "Say \"hi\"\né 😀 \\"),
        (r#"{"answer": "Cut o"#, "Cut o"),
        ("The schema was ignored.", "The schema was ignored."),
    ] {
        let (shown, reply) = streamed(text);
        assert_eq!((shown.as_str(), reply.turn.text.as_str()), (words, words));
    }
    let (shown, reply) = streamed(r#"{"name": "click", "arguments": {"ref": "e1"}}"#);
    assert_eq!((shown + &reply.turn.text, calls(&reply)), (String::new(), json!([["click", {"ref": "e1"}]])));
}

#[test]
fn a_call_of_an_unknown_tool_is_not_taken_for_the_answer() {
    let (_, reply) = streamed(r#"{"name": "submit_form", "arguments": {"ref": "e1"}}"#);
    assert!(reply.turn.text.is_empty() && reply.turn.calls[0].fault.as_ref().unwrap().contains("no tool"));
}

#[test]
fn a_server_that_cannot_constrain_gets_plain_tools() {
    let (mut model, tools) = (small("vllm"), tools());
    let kind = Failure::from_response(&model, 400, &[], b"response_format is not supported", 0).kind;
    assert!(kind == Kind::NoConstraint && model.adapt(kind, &Chat { tools: &tools, ..Chat::default() }));
    assert!(sent(&model, &[], &[])["tools"].is_array());
}
