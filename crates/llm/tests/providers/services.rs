//! Whole exchanges with mocks that refuse what the real services refuse, in those services' words.

use llm::{Finish, Kind, Tokens, detect};

use super::*;

/// A stream, or a status and an error.
type Answer = Result<String, (u16, Value)>;

/// Asks as a run does: again after each refusal that the model can adapt to.
fn ask(model: &mut Model, messages: &[Message], server: impl Fn(&Request, &Value) -> Answer) -> Result<Reply, Failure> {
    let tools = tools();
    let chat = Chat { messages, tools: &tools, ..Chat::default() };
    loop {
        let request = model.request(&chat);
        let failure = match server(&request, request.body.as_ref().unwrap()) {
            Ok(stream) => return decode(model, stream),
            Err((status, error)) => refusal(model, status, error),
        };
        if !model.adapt(failure.kind, &chat) {
            return Err(failure);
        }
    }
}

fn refusal(model: &Model, status: u16, error: Value) -> Failure {
    Failure::from_response(model, status, &[], json!({"error": error}).to_string().as_bytes(), 0)
}

fn refuse(status: u16, message: &str) -> Answer {
    Err((status, json!({"message": message})))
}

fn says(text: &str) -> Answer {
    Ok(sse(&[delta(json!({"content": text})), finish("stop")]))
}

fn go() -> Vec<Message> {
    vec![Message::user("Go")]
}

fn assistants(body: &Value) -> impl Iterator<Item = &Value> {
    body["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "assistant")
}

#[test]
fn an_anthropic_key_for_several_workspaces_works_with_the_header_that_the_error_names() {
    let server = |request: &Request, _: &Value| match header(request, "anthropic-workspace-id") {
        Some("wrkspc_1") => Ok(anthropic::stream()),
        _ => refuse(400, "anthropic-workspace-id is required when authenticating with an identity-linked API key"),
    };
    assert!(ask(&mut model("anthropic"), &go(), server).unwrap_err().message.contains("--header"));
    let header = "Anthropic-Workspace-Id: wrkspc_1".parse().unwrap();
    ask(&mut configured("anthropic", "m", |config| config.headers = vec![header]), &go(), server).unwrap();
}

#[test]
fn an_organisation_that_refuses_browsers_is_named_and_not_worked_round() {
    let server = |_: &Request, _: &Value| refuse(401, "CORS requests are not allowed for this Organization");
    let failure = ask(&mut model("anthropic"), &go(), server).unwrap_err();
    assert!(failure.kind == Kind::Fatal && failure.message.starts_with("Your organisation"), "{failure:?}");
}

#[test]
fn reasoning_goes_back_on_every_turn_to_a_server_that_sent_it() {
    let server = |_: &Request, body: &Value| match assistants(body).all(|turn| turn["reasoning_content"] == "Hm") {
        true => Ok(sse(&[delta(json!({"reasoning_content": "Hm", "content": "Yes"})), finish("stop")])),
        false => refuse(400, "The `reasoning_content` in the thinking mode must be passed back to the API."),
    };
    for provider in ["deepseek", "custom"] {
        let first = ask(&mut model(provider), &go(), server).unwrap();
        let messages = [Message::user("Go"), Message::Assistant(first.turn), Message::user("And?")];
        assert_eq!(ask(&mut model(provider), &messages, server).unwrap().turn.text, "Yes");
    }
}

#[test]
fn kimi_takes_over_the_calls_of_another_model() {
    let reasoned = |turn: &Value| turn["reasoning_content"].as_str().is_some_and(|text| !text.is_empty());
    let server = |_: &Request, body: &Value| match assistants(body).all(reasoned) {
        true => says("Yes"),
        false => refuse(400, "thinking is enabled but reasoning_content is missing in assistant tool call message"),
    };
    ask(&mut model("custom"), &[Message::user("Go"), foreign_clicks(1), result("ok")], server).unwrap();
}

#[test]
fn mistral_gets_its_thinking_back_as_parts() {
    let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]});
    let stream = sse(&[delta(json!({"content": [thinking]})), delta(json!({"content": "Yes"})), finish("stop")]);
    let reply = decode(&model("mistral"), stream).unwrap();
    let expected = json!({"role": "assistant", "content": [thinking, {"type": "text", "text": "Yes"}]});
    assert_eq!(next_body(&model("mistral"), &reply)["messages"][2], expected);
}

#[test]
fn a_limit_on_images_is_learned_from_each_wording() {
    let messages = vec![screenshot(); 12];
    for (message, count) in [
        ("Total number of images exceeds the maximum allowed of 8.", 8),
        ("Too many images provided.  This model supports up to 5 images", 5),
        ("At most 1 image(s) may be provided in one request.", 1),
        ("Request contains 12 images, exceeding the maximum of 10 allowed per request", 10),
        ("Too many images", 6),
    ] {
        let mut model = model("custom");
        let kind = refusal(&model, 400, json!({"message": message})).kind;
        assert!(model.adapt(kind, &Chat { messages: &messages, ..Chat::default() }), "{message}");
        assert_eq!(model.image_limit().count, count, "{message}");
    }
}

#[test]
fn azure_works_at_each_address_that_its_portal_shows() {
    let server = |request: &Request, body: &Value| {
        let path = request.url.split_once(".com").unwrap().1;
        let items = body["input"].as_array();
        if path.contains("/chat/completions") && (path.contains("/v1/") || path.contains("/deployments/")) {
            refuse(
                400,
                "Function tools with reasoning_effort are not supported in /v1/chat/completions. Please use /v1/responses instead.",
            )
        } else if !(path.ends_with("/openai/v1/responses") || path.starts_with("/openai/responses?api-version=")) {
            refuse(404, "Resource not found")
        } else if body["model"] != "prod" {
            refuse(404, "The API deployment for this resource does not exist.")
        } else if items.unwrap().iter().any(|item| item["type"].is_null()) {
            refuse(400, "Invalid value: ''. Supported values are: 'message', 'function_call'")
        } else {
            Ok(responses::stream())
        }
    };
    let answer = Message::Assistant(Turn { text: "Hi".into(), ..Turn::default() });
    for (path, name) in [
        ("", "prod"),
        ("/openai/responses?api-version=2025-04-01-preview", "prod"),
        ("/openai/deployments/prod/chat/completions?api-version=2025-01-01-preview", "gpt-6-sol"),
        ("/api/projects/p/openai/v1/responses", "prod"),
    ] {
        let typed = configured("azure", name, |config| config.base_url = format!("https://acme.azure.com{path}"));
        let mut saved = Model::new(&typed.config, Some(KEY)).unwrap();
        let reply = ask(&mut saved, &[Message::user("Go"), answer.clone(), Message::user("And?")], server);
        assert_eq!(reply.map(|reply| reply.turn.calls.len()), Ok(1), "{path}");
    }
}

#[test]
fn openrouter_is_asked_for_no_more_than_the_balance_pays() {
    let with_balance = |tokens: u64| {
        move |_: &Request, body: &Value| match body["max_tokens"].as_u64().unwrap_or(65_536) {
            asked if asked <= tokens => says("Yes"),
            asked => refuse(402, &format!("You requested up to {asked} tokens, but can only afford {tokens}.")),
        }
    };
    let mut model = model("openrouter");
    ask(&mut model, &go(), with_balance(4000)).unwrap();
    ask(&mut model, &go(), with_balance(2000)).unwrap();
    assert!(ask(&mut model, &go(), with_balance(200)).unwrap_err().message.contains("is used up"));
}

#[test]
fn openrouter_caches_for_aliases_and_passes_on_its_upstreams_reason_and_cost() {
    let alias = configured("openrouter", "~anthropic/claude-opus-latest", |_| {});
    assert_eq!(body(&alias, &go())["cache_control"]["type"], "ephemeral");
    let raw = json!({"error": {"message": "Image is too wide"}}).to_string();
    let failure = refusal(&alias, 400, json!({"message": "Provider returned error", "metadata": {"raw": raw}}));
    assert!(failure.message.contains("\"Image is too wide\""), "{failure:?}");
    let usage = json!({"cost": 0.25, "is_byok": true, "cost_details": {"upstream_inference_cost": 5.0}});
    let reply = decode(&alias, sse(&[finish("stop"), json!({"choices": [], "usage": usage})])).unwrap();
    assert_eq!((reply.turn.bound, reply.tokens.unwrap().cost), (true, Some(5.25)));
}

#[test]
fn faults_that_pass_are_not_fatal_and_half_an_answer_is_no_answer() {
    let again = Kind::Transient { after_ms: None };
    let bad_call = json!({"code": "tool_use_failed", "failed_generation": "the prompt is too long"});
    assert_eq!(refusal(&model("groq"), 400, bad_call).kind, Kind::BrokenCall);
    let half = sse(&[delta(json!({"content": "The total is"})), finish("error")]);
    assert_eq!(decode(&model("mistral"), half).unwrap_err().kind, again);
    let gemini = |reason| decode(&model("gemini"), sse(&[json!({"candidates": [{"finishReason": reason}]})]));
    assert_eq!(gemini("MALFORMED_RESPONSE").unwrap_err().kind, again);
    assert_eq!(gemini("OTHER").unwrap_err().kind, again);
    assert_eq!(gemini("MISSING_THOUGHT_SIGNATURE").unwrap_err().kind, Kind::StaleReasoning);
    assert_eq!(gemini("CONTINUATION").unwrap().finish, Finish::Paused);
}

#[test]
fn each_wording_of_a_request_that_is_too_long_compacts() {
    for (status, message, context) in [
        (429, "Request too large for gpt-4o on tokens per min (TPM): Limit 30000, Requested 41000.", None),
        (400, "The model is loaded with context length of only 4096 tokens, which is not enough.", Some(4096)),
        (500, "Reached context length of 8192 tokens with model (arch: gemma3)", Some(8192)),
        (500, "Context size has been exceeded.", None),
        (400, "The input (9000 tokens) is longer than the model's context length (8192 tokens).", None),
        (400, "Invalid request: Your request exceeded model token limit: 262144", None),
        (400, "Range of input length should be [1, 30720]", None),
        (400, "Input is too long for requested model.", None),
    ] {
        assert_eq!(refusal(&model("custom"), status, json!(message)).kind, Kind::Overflow { context }, "{message}");
    }
}

#[test]
fn the_cost_counts_reasoning_cache_writes_long_prompts_and_new_releases() {
    let usage = json!({"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 410});
    let xai = decode(&model("xai"), sse(&[finish("stop"), json!({"choices": [], "usage": usage})]));
    assert_eq!(xai.unwrap().tokens.unwrap().output, 310);
    let usage = json!({"input_tokens": 100, "input_tokens_details": {"cache_write_tokens": 80}});
    let openai = decode(&model("openai"), sse(&[json!({"type": "response.completed", "response": {"usage": usage}})]));
    assert_eq!(openai.unwrap().tokens.unwrap().cache_written, 80);

    let cents = |provider, name, input| {
        let mut model = configured(provider, name, |_| {});
        detect::assume(&mut model);
        model.cost(&Tokens { input, ..Tokens::default() }).map(|dollars| (dollars * 100.0).round())
    };
    assert_eq!(cents("anthropic", "claude-haiku-5-5", 100_000), Some(1.0));
    assert_eq!(cents("anthropic", "claude-haiku-5-5", 160_000), Some(8.0));
    assert_eq!(cents("anthropic", "claude-opus-5-99", 100_000), Some(40.0));
    assert_eq!(cents("openai", "gpt-6.99-astra", 100_000), Some(80.0));
    assert_eq!(cents("anthropic", "claude-opus-99", 100_000), None);
}

#[test]
fn responses_get_a_call_back_unchanged_and_never_without_its_reasoning() {
    let call = json!({"type": "function_call", "id": "fc_1", "status": "completed", "call_id": "c", "name": "click", "arguments": "{ \"ref\": \"e1\" }"});
    let hollow = json!({"type": "reasoning", "id": "rs_1", "summary": []});
    let whole = json!({"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "x"});
    let replayed = |last: &Value| {
        let done = |item| json!({"type": "response.output_item.done", "item": item});
        let end = json!({"type": "response.completed", "response": {"output": [last, call]}});
        let reply = decode(&model("openai"), sse(&[done(&hollow), done(&call), end])).unwrap();
        next_body(&model("openai"), &reply)["input"].take()
    };
    let input = replayed(&whole);
    assert_eq!((&input[1], &input[2]), (&whole, &call));
    let input = replayed(&hollow);
    assert_eq!((&input[1]["type"], input[1].get("id")), (&json!("function_call"), None));
}

#[test]
fn a_summary_or_an_output_limit_that_is_refused_is_given_up() {
    let openai = |_: &Request, body: &Value| match body["reasoning"]["summary"].is_null() {
        true => Ok(responses::stream()),
        false => refuse(400, "Your organization must be verified to generate reasoning summaries."),
    };
    assert_eq!(body(&model("openai"), &go())["reasoning"], json!({"summary": "auto"}));
    ask(&mut model("openai"), &go(), openai).unwrap();
    let anthropic = |_: &Request, body: &Value| match body["max_tokens"].as_u64().unwrap() {
        ..=8192 => Ok(anthropic::stream()),
        asked => {
            refuse(400, &format!("max_tokens: {asked} > 8192, which is the maximum allowed number of output tokens"))
        }
    };
    ask(&mut configured("anthropic", "claude-haiku-4-5", |_| {}), &go(), anthropic).unwrap();
}

#[test]
fn the_list_offers_only_models_that_chat() {
    let names = ["gpt-6-sol", "gpt-image-2", "gpt-audio", "gpt-realtime", "gpt-4o-transcribe", "sora-2"];
    let mut data = Vec::from_iter(names.map(|id| json!({"id": id})));
    data.push(json!({"id": "painter", "architecture": {"output_modalities": ["image"]}}));
    assert_eq!(detect::names(&json!({"data": data})).unwrap(), ["gpt-6-sol"]);
}
