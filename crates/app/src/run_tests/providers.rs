//! Runs and connection tests against servers that refuse what real ones refuse, and the limits on a model's requests.

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use sha2::{Digest, Sha256};

use super::*;

fn has_role(request: &Value, role: &str) -> bool {
    request["messages"].as_array().unwrap().iter().any(|message| message["role"] == role)
}

#[test]
fn the_test_fails_on_a_server_that_refuses_the_second_turn() {
    let rig = Rig::new();
    for first in [call("get_word", json!({})), say("I will not call it")] {
        rig.play(
            move |request| {
                if has_role(request, "tool") { Turn::Refuse(400, json!("Unknown role")) } else { first.clone() }
            },
        );
        let error = rig.command("models.test", json!({"config": {"base_url": MODEL, "model": "m"}})).unwrap_err();
        assert!(error.message.contains("Unknown role"), "{error}");
    }
}

#[test]
fn the_value_of_a_header_is_kept_like_a_key() {
    let rig = Rig::new();
    let mut config = rig.use_model(json!({"headers": [{"name": "X-Gateway-Key", "value": "gate-secret"}]}));
    rig.play(|_| say("OK"));
    let tested = rig.ok("models.test", json!({"config": config}));
    assert!(!format!("{config}{tested}{}", rig.ok("settings.get", json!({}))).contains("gate-secret"));
    rig.ok("models.save", json!({"config": tested}));
    rig.send("Go");
    let header = ("x-gateway-key".to_owned(), "gate-secret".to_owned());
    assert!(rig.world.http.requests.borrow().iter().all(|request| request.headers.contains(&header)));
    assert_eq!(rig.outcome(), Outcome::Success);

    config["base_url"] = "https://elsewhere.example/v1".into();
    assert!(rig.command("models.test", json!({"config": config})).unwrap_err().message.contains("has no value"));
}

#[test]
fn saving_another_model_can_leave_the_active_one() {
    let rig = Rig::new();
    let active = || rig.ok("settings.get", json!({}))["active_model"].clone();
    let before = active();
    rig.ok("models.save", json!({"config": {"base_url": MODEL, "model": "other"}, "keep_active": true}));
    assert_eq!(active(), before);
}

#[test]
fn a_call_that_the_server_faults_is_asked_for_again() {
    let rig = Rig::new();
    rig.script([
        Turn::Refuse(400, json!({"code": "tool_use_failed", "message": "Failed to call a function."})),
        say("Hi"),
    ]);
    rig.send("Go");
    assert!(rig.outcome() == Outcome::Success && rig.sent().ends_with("outside your reasoning."));
}

#[test]
fn lm_studio_is_asked_for_the_context_once_it_has_loaded_the_model() {
    let rig = Rig::with(json!({"provider": "lmstudio", "context_tokens": null}));
    let loaded = RefCell::new(json!([]));
    rig.world.http.serve(move |request| {
        if request.body.is_none() {
            let list = json!({"models": [{"key": "m", "loaded_instances": *loaded.borrow()}]});
            return Ok(response(request, 200, "application/json", list.to_string()));
        }
        // One of its engines answers an overflow with an empty reply.
        let first = loaded.replace(json!([{"config": {"context_length": 8192}}])) == json!([]);
        Ok(serve(request, say(if first { "" } else { "Hi" })))
    });
    rig.send("Go");
    let connection = rig.world.run(agent::models::active(&rig.world.env)).unwrap();
    assert_eq!((rig.outcome(), connection.borrow().context()), (Outcome::Success, 8192));
}

#[test]
fn a_turn_holds_at_most_fifty_calls() {
    let rig = Rig::new();
    rig.script([calls(&Vec::from_iter((0..500).map(|number| note(&number.to_string())))), say("Stopped")]);
    rig.send("Go");
    assert_eq!((rig.scratchpad().lines().count(), rig.steps().len()), (50, 51));
    assert!(rig.sent().contains("the last 450 were not run"));
}

#[test]
fn a_request_that_a_tool_makes_counts_against_the_step_limit() {
    let rig = Rig::new();
    rig.set(json!({"max_steps": 3}));
    rig.script([call("clarify", json!({"question": "Sure?"})), say("a"), say("b")]);
    rig.send("Go");
    let chat = agent::Chat::loaded(&rig.world.env, &rig.id).unwrap();
    let ask = || rig.world.run(agent::tasks::complete(&rig.world.env, Some(&chat.session), "", "Which?"));
    assert!(ask().is_ok() && ask().is_ok());
    assert_eq!(ask().unwrap_err().code, protocol::Code::LimitExceeded);
    rig.reply(Answer::Text { text: "Sure".into() });
    assert_eq!((rig.outcome(), rig.end().1.model_calls), (Outcome::StepLimit, 3));
}

#[test]
fn a_run_that_was_to_change_something_and_did_not_is_no_success() {
    let rig = Rig::new();
    for claim in [say("I clicked it."), call("done", json!({"summary": "Clicked", "outcome": "success"}))] {
        rig.script([calls(&[note("Thinking")]), claim]);
        rig.send("Click Save");
        assert_eq!(rig.outcome(), Outcome::Partial);
    }
    rig.script([say("At the top.")]);
    rig.send("Where do I click?");
    assert_eq!(rig.outcome(), Outcome::Success);
}

#[test]
fn signing_in_with_openrouter_stores_a_key_that_no_command_returns() {
    let rig = Rig::new();
    let begin = || rig.ok("models.begin_sign_in", json!({"base_url": MODEL, "callback": "https://id.example/"}));
    let (sign_in, other) = (begin(), begin());
    let page = url::Url::parse(sign_in["url"].as_str().unwrap()).unwrap();
    let asked = |name: &str| page.query_pairs().find(|(key, _)| key == name).unwrap().1.into_owned();
    let (challenge, returned) = (asked("code_challenge"), format!("{}?code=once", asked("callback_url")));
    rig.world.http.serve(move |request| {
        let body: Value = serde_json::from_slice(request.body.as_ref().unwrap()).unwrap();
        let proof = BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(body["code_verifier"].as_str().unwrap()));
        let right = request.url == format!("{MODEL}/auth/keys") && body["code"] == "once" && proof == challenge;
        Ok(response(request, if right { 200 } else { 403 }, "application/json", r#"{"key": "sk-or-secret"}"#))
    });
    let finish = |sign_in: &Value, returned: &str| {
        rig.command("models.finish_sign_in", json!({"sign_in": sign_in, "returned": returned}))
    };
    assert!(finish(&other, &returned).unwrap_err().message.contains("did not confirm"));
    let wrong_verifier = finish(&other, &format!("{}?code=once", other["callback"].as_str().unwrap()));
    assert!(wrong_verifier.unwrap_err().message.contains("Sign in again"));

    let config = finish(&sign_in, &returned).unwrap();
    assert!(config["has_key"] == true && !config.to_string().contains("sk-or-secret"));
    rig.play(|_| say("OK"));
    rig.ok("models.test", json!({"config": config}));
    assert!(format!("{:?}", rig.world.http.requests.borrow().last().unwrap().headers).contains("Bearer sk-or-secret"));
}
