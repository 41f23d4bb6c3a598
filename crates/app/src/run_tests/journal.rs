use protocol::prompts::Question;

use super::*;

fn order() -> (&'static str, Value) {
    ("fetch_url", json!({"url": format!("{SHOP}/orders"), "method": "POST", "body": "kettle"}))
}

fn orders(rig: &Rig) -> usize {
    rig.world.http.requests.borrow().iter().filter(|request| request.url.ends_with("/orders")).count()
}

/// A run whose order has been sent, and not answered.
fn ordering(then: impl IntoIterator<Item = Turn>) -> Rig {
    let rig = Rig::new();
    rig.script([calls(&[note("before"), order(), note("after")])].into_iter().chain(then));
    let chat = agent::Chat::loaded(&rig.world.env, &rig.id).unwrap();
    rig.world.run(gate::set_allow_api(&rig.world.env, &chat.session, true)).unwrap();
    rig.send("Order a kettle");
    while !rig.world.env.open_prompts().is_empty() {
        rig.reply(Answer::Once);
    }
    assert_eq!(orders(&rig), 1, "{:?}", rig.steps());
    rig
}

#[test]
fn a_new_worker_carries_on_and_says_what_is_unknown() {
    let rig = ordering([say("It may have gone through")]);
    assert!(rig.world.runtime.alarms.borrow().contains_key("runs"), "something will wake a dead worker");
    let rig = rig.restart_worker();
    rig.pass(30_000);
    assert_eq!(
        (rig.statuses(), rig.notices()[0].clone()),
        (vec![StepStatus::Ok, StepStatus::Unknown, StepStatus::Skipped], Notice::Recovered)
    );
    assert_eq!((orders(&rig), rig.scratchpad(), rig.answers().len()), (1, "before".into(), 1));
    assert!(rig.sent().contains("OUTCOME_UNKNOWN") && rig.sent().contains("extension restarted. The page now:"));
}

#[test]
fn only_the_user_can_have_an_unknown_action_repeated() {
    let rig = ordering([calls(&[order()]), say("Please check")]).restart_worker();
    rig.pass(30_000);
    assert!(matches!(rig.prompt().question, Question::Confirm { detail, .. } if detail.contains("/orders")));
    rig.reply(Answer::Deny);
    assert_eq!((orders(&rig), rig.outcome()), (1, Outcome::Partial));
}

#[test]
fn stop_during_an_action_does_not_pretend_to_know_its_outcome() {
    let rig = ordering([]);
    rig.control("stop");
    assert_eq!(
        (rig.outcome(), rig.statuses()),
        (Outcome::Stopped, vec![StepStatus::Ok, StepStatus::Unknown, StepStatus::Skipped])
    );
}

#[test]
fn pause_lets_an_action_finish() {
    let rig = ordering([]);
    rig.control("pause");
    assert_eq!(rig.statuses()[1], StepStatus::Running);
    rig.pass(600_000);
    assert_eq!(
        (rig.chat().status, rig.statuses()[2], rig.requests().len()),
        (RunStatus::Paused, StepStatus::Skipped, 1)
    );
}

#[test]
fn a_message_that_was_accepted_is_never_lost() {
    let rig = Rig::new();
    rig.script([silence(), say("Both")]);
    rig.send("First");
    rig.ok("chat.send", json!({"conversation": rig.id, "text": "Second"}));
    let rig = rig.restart_worker();
    rig.settle();
    assert_eq!(
        (rig.sent().matches("First").count(), rig.sent().matches("Second").count(), rig.outcome()),
        (1, 1, Outcome::Success)
    );
}

#[test]
fn after_the_browser_restarts_the_run_is_only_offered() {
    let rig = ordering([say("Checked")]);
    rig.world.memory.0.borrow_mut().clear();
    rig.world.browser.tabs.borrow_mut().clear();
    let rig = rig.restart_worker();
    rig.pass(600_000);
    assert_eq!(
        (rig.requests().len(), &rig.ok("chat.list", json!({}))[0]["status"]["state"]),
        (1, &json!("interrupted"))
    );
    assert!(rig.world.runtime.notifications.borrow()[0].contains("interrupted"));
    let restored = rig.world.browser.add_tab(&format!("{SHOP}/"));
    assert_eq!(rig.ok("chat.open", json!({"tab": restored}))["id"], rig.id.as_str());
    rig.control("resume");
    rig.pass(30_000);
    assert!(rig.answers() == ["Checked"] && orders(&rig) == 1 && rig.sent().contains("the browser closed"));
}

#[test]
fn a_run_that_keeps_killing_the_worker_is_left_to_the_user() {
    let mut rig = Rig::new();
    rig.play(|_| silence());
    rig.send("Go");
    for _ in 0..8 {
        rig = rig.restart_worker();
        rig.settle();
    }
    assert_eq!((rig.chat().status, rig.requests().len()), (RunStatus::Interrupted, 6));
}
