use protocol::page::PageNotice;
use runtime::{Signal, ports::Frame};

use super::*;

#[test]
fn stop_ends_a_stream_at_once_and_keeps_what_was_said() {
    let rig = Rig::new();
    let call = json!({"content": "Let me", "tool_calls": [{"function": {"name": "scratchpad_write", "arguments": "{\"text\":\"x\"}"}}]});
    rig.script([Turn::Hang(event(call, None))]);
    rig.send("Go");
    assert_eq!(rig.chat().status, RunStatus::Running);
    rig.control("stop");
    let rig = rig.restart_worker();
    assert_eq!((rig.outcome(), rig.answers(), rig.steps().len()), (Outcome::Stopped, vec!["Let me".into()], 0));
}

#[test]
fn stop_withdraws_a_question_and_no_later_call_runs() {
    let rig = Rig::new();
    rig.script([calls(&[("clarify", json!({"question": "Sure?"})), note("later")]), say("Next")]);
    rig.send("Go");
    rig.control("stop");
    assert!(rig.world.env.open_prompts().is_empty() && rig.world.runtime.alarms.borrow().get("runs").is_none());
    assert_eq!(
        (rig.outcome(), rig.statuses(), rig.scratchpad()),
        (Outcome::Stopped, vec![StepStatus::Skipped; 2], String::new())
    );
    rig.send("Something else");
    assert_eq!(
        rig.requests()[1]["messages"].as_array().unwrap().iter().filter(|message| message["role"] == "tool").count(),
        2
    );
}

#[test]
fn a_retry_is_shown_waits_as_long_as_asked_and_can_be_stopped() {
    let rig = Rig::new();
    let busy = Turn::Refuse(429, json!({"message": "Slow down", "details": [{"retryDelay": "20s"}]}));
    rig.script([busy.clone(), Turn::Stream(event(json!({"content": "Half"}), None)), say("Whole"), busy]);
    rig.send("Go");
    assert!(
        matches!(rig.chat().status, RunStatus::Retrying { attempt: 1, reason, .. } if reason.contains("Slow down"))
    );
    rig.pass(19_000);
    assert_eq!(rig.requests().len(), 1);
    rig.pass(10_000);
    assert_eq!((rig.outcome(), rig.answers()), (Outcome::Success, vec!["Whole".into()]));
    rig.send("Again");
    rig.control("stop");
    rig.pass(600_000);
    assert_eq!((rig.outcome(), rig.requests().len()), (Outcome::Stopped, 4));
}

#[test]
fn retries_and_silence_have_an_end() {
    let rig = Rig::new();
    rig.play(|_| Turn::Refuse(503, json!("Down")));
    rig.send("Go");
    rig.pass(120_000);
    assert!(rig.requests().len() == 6 && rig.error().contains("HTTP 503"));
    rig.script([silence()]);
    rig.send("Go");
    rig.pass(599_000);
    assert_eq!(rig.chat().status, RunStatus::Running);
    rig.pass(2000);
    assert!(rig.error().contains("said nothing for 10 minutes"));
}

#[test]
fn a_message_in_mid_run_comes_before_the_calls_that_were_planned_without_it() {
    let rig = Rig::new();
    rig.script([calls(&[("update_plan", json!({"steps": ["Buy"]})), note("bought red")]), say("Blue it is")]);
    rig.send("Buy the red one");
    rig.send("No, the blue one");
    // The message withdraws the plan's card.
    assert_eq!((rig.statuses(), rig.scratchpad()), (vec![StepStatus::Declined, StepStatus::Skipped], String::new()));
    assert!(rig.sent().ends_with("No, the blue one"), "{}", rig.sent());
    assert_eq!(rig.end().1.model_calls, 2);
}

#[test]
fn a_paused_run_outlasts_the_worker_and_resumes_with_a_fresh_look() {
    for control in ["pause", "take_over"] {
        let rig = Rig::new();
        rig.world.run(agent::direct(&rig.world.env).activate_tab(rig.world.browser.add_tab("about:blank"))).unwrap();
        rig.script([silence(), say("Finished")]);
        rig.send("Go");
        rig.control(control);
        assert_eq!(rig.world.browser.tabs.borrow()[0].active, control == "take_over");
        let rig = rig.restart_worker();
        rig.pass(3_600_000);
        assert_eq!((rig.chat().status, rig.requests().len()), (RunStatus::Paused, 1));
        rig.control("resume");
        assert!(rig.outcome() == Outcome::Success && rig.sent().contains("may have changed the page. The page now:"));
    }
}

#[test]
fn the_step_limit_offers_to_continue() {
    let rig = Rig::new();
    rig.set(json!({"max_steps": 2}));
    rig.script([calls(&[note("1")]), calls(&[note("2")]), say("Finished")]);
    rig.send("Go");
    assert_eq!((rig.outcome(), rig.scratchpad()), (Outcome::StepLimit, "1\n2".into()));
    rig.control("resume");
    assert_eq!(rig.outcome(), Outcome::Success);
    assert!(rig.command("chat.control", json!({"conversation": rig.id, "control": "resume"})).is_err());
}

#[test]
fn tokens_and_cost_add_up_until_the_cap() {
    let rig = Rig::with(json!({"price": {"input": 100.0, "cached_input": 10.0, "output": 1000.0}}));
    rig.set(json!({"spending_cap": 0.5}));
    let count = counter();
    rig.play(move |_| {
        let Turn::Stream(turn) = calls(&[note(&count().to_string())]) else { unreachable!() };
        let usage =
            json!({"prompt_tokens": 2000, "completion_tokens": 100, "prompt_tokens_details": {"cached_tokens": 1000}});
        Turn::Stream(format!("{turn}data: {}\n\n", json!({"choices": [], "usage": usage})))
    });
    rig.send("Go");
    let (outcome, usage) = rig.end();
    assert_eq!(
        (outcome, usage.model_calls, usage.input_tokens, usage.cached_tokens, usage.output_tokens),
        (Outcome::SpendingCap, 3, 6000, 3000, 300)
    );
    assert!((usage.cost.unwrap() - 0.63).abs() < 1e-9);
}

#[test]
fn a_cap_that_cannot_apply_is_pointed_out() {
    let rig = Rig::new();
    rig.set(json!({"spending_cap": 1.0}));
    rig.script([say("Hi")]);
    rig.send("Go");
    assert!(matches!(&rig.notices()[..], [Notice::Info { text }] if text.contains("price is not known")));
}

#[test]
fn tabs_run_at_once_and_closing_one_ends_only_its_run() {
    let rig = Rig::new();
    rig.script([silence(), silence()]);
    rig.send("First");
    let tab = rig.world.browser.add_tab("https://other.example/");
    let other = rig.ok("chat.open", json!({"tab": tab}))["id"].clone();
    rig.ok("chat.send", json!({"conversation": other, "text": "Second"}));
    rig.settle();
    assert!(rig.requests().len() == 2 && !rig.sent().contains("First"));
    rig.world.env.signals.send(Signal::TabRemoved(rig.tab));
    rig.settle();
    assert!(rig.outcome() == Outcome::Stopped && rig.error().contains("tab was closed"));
    assert_eq!(rig.ok("chat.get", json!({"conversation": other}))["status"]["state"], "running");
}

#[test]
fn stop_on_a_page_ends_the_run_in_that_tab_alone() {
    let rig = Rig::new();
    rig.script([silence()]);
    rig.send("Go");
    for (tab, status) in [(rig.tab + 1, RunStatus::Running), (rig.tab, RunStatus::Idle)] {
        rig.world.env.signals.send(Signal::Page { frame: Frame { tab, ..Frame::default() }, notice: PageNotice::Stop });
        rig.settle();
        assert_eq!(rig.chat().status, status);
    }
    assert_eq!(rig.outcome(), Outcome::Stopped);
}

#[test]
fn a_task_from_the_bridge_uses_its_own_model_and_stops_when_its_caller_leaves() {
    let rig = Rig::new();
    let env = &rig.world.env;
    let model = json!({"base_url": "http://127.0.0.1:9/v1", "model": "theirs"});
    let task = |id: &str| json!({"conversation": id, "task": "Go", "url": SHOP, "mode": "ask", "model": model, "key": "sk-for-this-run"});
    let run = |id: &str| rig.router.run(env, Caller::Bridge, "chat.run_task", task(id));
    rig.script([say("Answer"), silence()]);
    for _ in 0..2 {
        assert_eq!(rig.world.run(run("one")).unwrap()["answer"], "Answer");
    }
    assert_eq!(Vec::from_iter(rig.requests().iter().map(|request| &request["model"])), ["theirs"]);
    assert!(rig.world.run(env.within(5000, run("two"))).is_none());
    rig.settle();
    assert!(!format!("{:?}{:?}", rig.world.disk.0, rig.world.memory.0).contains("sk-for-this-run"));
    assert_eq!(Rig { id: "two".into(), ..rig }.outcome(), Outcome::Stopped);
}
