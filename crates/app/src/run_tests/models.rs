use super::*;

fn keys_sent(rig: &Rig) -> Vec<String> {
    let requests = rig.world.http.requests.borrow();
    requests
        .iter()
        .filter(|request| format!("{:?}", request.headers).contains("sk-secret"))
        .map(|request| request.url.clone())
        .collect()
}

#[test]
fn a_key_goes_only_to_the_address_that_it_was_saved_for() {
    let rig = Rig::new();
    let mut config = rig.use_model(json!({"key": "sk-secret"}));
    assert!(config["has_key"] == true && !rig.ok("settings.get", json!({})).to_string().contains("sk-secret"));
    rig.play(|_| say("OK"));
    rig.ok("models.test", json!({"config": config}));
    assert_eq!(keys_sent(&rig), vec![format!("{MODEL}/chat/completions"); 2]);

    rig.play(|_| say("OK"));
    config["base_url"] = "https://elsewhere.example/v1".into();
    rig.ok("models.test", json!({"config": config}));
    rig.command("models.list", json!({"config": config})).unwrap_err();
    rig.set(json!({"models": [config]}));
    rig.send("Go");
    assert_eq!((rig.requests().len(), keys_sent(&rig).len()), (3, 0));
    assert_eq!(rig.ok("models.save", json!({"config": config}))["has_key"], false);
    assert!(!format!("{:?}", rig.world.disk.0).contains("sk-secret"));
}

#[test]
fn discovery_lists_only_servers_that_answer_with_models() {
    let rig = Rig::new();
    rig.world.http.serve(|request| match request.url.as_str() {
        "http://127.0.0.1:11434/api/tags" => {
            Ok(response(request, 200, "application/json", r#"{"models":[{"name":"a"}]}"#))
        }
        "http://127.0.0.1:9931/v1/models" => Ok(response(request, 200, "application/json", r#"{"data":[{"id":"b"}]}"#)),
        "http://127.0.0.1:8080/v1/models" => Ok(response(request, 200, "text/html", "<h1>My web app</h1>")),
        "http://127.0.0.1:8000/v1/models" => Ok(serve(request, silence())),
        "http://127.0.0.1:1234/v1/models" => Ok(serve(request, Turn::Refuse(401, json!("Give a token")))),
        _ => Err(protocol::error!(Network, "Refused.")),
    });
    let expected = json!([
        {"provider": "ollama", "base_url": "http://127.0.0.1:11434", "models": ["a"], "needs_key": false},
        {"provider": "lmstudio", "base_url": "http://127.0.0.1:1234/v1", "models": [], "needs_key": true},
        {"provider": "llamacpp", "base_url": "http://127.0.0.1:9931/v1", "models": ["b"], "needs_key": false},
    ]);
    assert_eq!(rig.ok("models.discover", json!({})), expected);
}

#[test]
fn a_model_that_refuses_tools_is_given_the_text_protocol() {
    let rig = Rig::new();
    rig.play(|request| match request.get("tools") {
        Some(_) => Turn::Refuse(400, json!("m does not support tools")),
        None if text_of(request).contains("<tool_response>\nNoted.") => say("Done"),
        None => say(r#"<tool_call>{"name": "scratchpad_write", "arguments": {"text": "hi"}}</tool_call>"#),
    });
    rig.send("Go");
    assert_eq!((rig.scratchpad(), rig.answers(), rig.requests().len()), ("hi".into(), vec!["Done".into()], 3));
    assert_eq!(rig.ok("models.test", json!({"config": {"base_url": MODEL, "model": "m"}}))["native_tools"], false);
}

#[test]
fn the_model_can_be_changed_in_mid_run() {
    let rig = Rig::new();
    rig.script([call("clarify", json!({"question": "Sure?"})), say("Yes")]);
    rig.send("Go");
    rig.use_model(json!({"provider": "mistral", "model": "other"}));
    rig.reply(Answer::Text { text: "Sure".into() });
    let request = &rig.requests()[1];
    assert_eq!((&request["model"], &request["messages"][3]["tool_call_id"]), (&json!("other"), &json!("c00002000")));
    assert_eq!(rig.notices(), [Notice::ModelChanged { model: "mistral/other".into() }]);
}

#[test]
fn without_a_model_the_message_waits_for_one() {
    let rig = Rig::new();
    rig.ok("models.remove", json!({"id": rig.ok("settings.get", json!({}))["active_model"]}));
    rig.send("Hello there");
    assert!(rig.error().contains("Connect one in Settings"));
    rig.use_model(json!({}));
    rig.script([say("Hi")]);
    rig.control("resume");
    assert!(rig.outcome() == Outcome::Success && rig.sent().ends_with("Hello there"));
}

#[test]
fn the_smallest_models_get_one_way_to_do_each_thing_unless_a_tier_is_set() {
    let offered = |mode: &str, changes: Value| {
        let rig = Rig::with(changes);
        rig.ok("chat.mode", json!({"conversation": rig.id, "mode": mode}));
        rig.play(|_| say(r#"{"answer": "No."}"#));
        rig.send("Go");
        let system = rig.requests()[0]["messages"][0]["content"].as_str().unwrap().to_owned();
        Vec::from_iter(system.lines().filter_map(|line| Some(line.strip_prefix("- ")?.split_once("):")?.0.to_owned())))
    };
    let tiny = json!({"model": "smollm3-3b", "constrained": true});
    let acting = offered("act", tiny.clone());
    assert_eq!((acting.len(), acting[0].as_str()), (7, "set_field(ref_id: string, text: string"), "{acting:?}");
    assert_eq!(offered("ask", tiny).len(), 4);
    assert!(offered("act", json!({"model": "smollm3-3b", "constrained": true, "tier": "compact"})).len() > 15);
    assert!(offered("act", json!({"model": "qwen3-8b", "constrained": true})).len() > 15);
}
