use super::*;

/// A server whose tokenizer spends a token on every three bytes, and that refuses what does not fit.
fn server(context: usize, refusal: Value, model: impl Fn(&Value) -> Turn) -> impl Fn(&Value) -> Turn {
    move |request| {
        let tokens = text_of(request).len() / 3
            + request["tools"].to_string().len() / 4
            + request["messages"].as_array().unwrap().len() * 30;
        if tokens > context { Turn::Refuse(400, refusal.clone()) } else { model(request) }
    }
}

/// Keeps writing and reading long rows, `steps` times.
fn busywork(steps: usize) -> impl Fn(&Value) -> Turn {
    let count = counter();
    move |_| match count() {
        0 => calls(&[note("the code is 7421"), ("update_plan", json!({"steps": ["Count the stock"]}))]),
        step if step >= steps => say("Finished"),
        step if step % 2 == 0 => call("progress_read", json!({})),
        step => call(
            "progress_update",
            json!({"items": [{"id": (step % 7).to_string(), "status": "processed", "label": format!("{step} {}", "lorem ipsum ".repeat(70))}]}),
        ),
    }
}

fn compactions(rig: &Rig) -> usize {
    rig.notices().iter().filter(|notice| **notice == Notice::Compacted).count()
}

#[test]
fn three_hundred_steps_fit_a_small_context_that_keeps_the_task_the_plan_and_the_notes() {
    let rig = Rig::with(json!({"context_tokens": 8192}));
    rig.set(json!({"max_steps": 400}));
    rig.play(server(8192 - 1000, json!("overflowed"), busywork(300)));
    rig.send("Count the stock of kettles");
    rig.reply(Answer::Once);
    assert_eq!((rig.outcome(), rig.requests().len()), (Outcome::Success, 301));
    assert!(compactions(&rig) > 20);
    for request in &rig.requests()[1..] {
        let sent = request["messages"].to_string();
        assert!(
            ["stock of kettles", "the code is 7421", "1. Count the stock"].iter().all(|kept| sent.contains(kept)),
            "{sent}"
        );
        assert_eq!(
            sent.matches("<untrusted_page_content id").count(),
            sent.matches("</untrusted_page_content id").count()
        );
    }
}

#[test]
fn an_overflow_shrinks_the_request_whether_or_not_the_server_states_its_size() {
    for refusal in
        [json!({"type": "exceed_context_size_error", "n_ctx": 9000}), json!({"message": "prompt is too long"})]
    {
        let rig = Rig::with(json!({"tier": "compact"}));
        rig.play(server(9000, refusal, busywork(30)));
        rig.send("Count the stock of kettles");
        rig.reply(Answer::Once);
        assert_eq!((rig.outcome(), rig.end().1.model_calls), (Outcome::Success, 31));
        assert!(
            (32..=34).contains(&rig.requests().len()) && rig.sent().contains("stock of kettles"),
            "{}",
            rig.requests().len()
        );
    }
}

#[test]
fn long_page_text_is_cut_but_a_long_task_is_refused_and_does_not_block_the_next() {
    let rig = Rig::with(json!({"context_tokens": 8192}));
    rig.play(server(8192, json!("overflowed"), |_| say("Read")));
    let selection = json!({"kind": "selection", "text": "高考 ".repeat(50_000), "url": SHOP});
    rig.ok("chat.send", json!({"conversation": rig.id, "text": "Translate", "context": [selection]}));
    rig.settle();
    assert!(
        rig.outcome() == Outcome::Success && rig.sent().contains("Cut to fit") && rig.sent().ends_with("Translate")
    );
    rig.send(&"word ".repeat(20_000));
    assert!(rig.error().contains("Shorten the message") && rig.requests().len() == 1);
    rig.send("Hello");
    assert_eq!(rig.outcome(), Outcome::Success);
}

#[test]
fn editing_a_message_from_before_a_compaction_keeps_what_came_before_it_and_nothing_after() {
    let rig = Rig::new();
    rig.play(|_| say("Yes"));
    ["Alpha", "Bravo", "Charlie"].iter().for_each(|text| rig.send(text));
    let chat = agent::Chat::loaded(&rig.world.env, &rig.id).unwrap();
    assert!(rig.world.run(chat.compact()));
    let bravo = rig
        .chat()
        .entries
        .iter()
        .find(|entry| matches!(&entry.body, Body::User { text, .. } if text == "Bravo"))
        .unwrap()
        .seq;
    rig.ok("chat.send", json!({"conversation": rig.id, "text": "Delta", "replace_from": bravo}));
    rig.settle();
    assert_eq!(
        ["Alpha", "Bravo", "Charlie", "Delta"].map(|word| rig.sent().contains(word)),
        [true, false, false, true]
    );
}

#[test]
fn a_full_scratchpad_refuses_more_and_loses_nothing() {
    let rig = Rig::new();
    rig.script([calls(&[note("first"), note(&"x".repeat(8000))]), say("Oh")]);
    rig.send("Go");
    assert!(rig.scratchpad() == "first" && rig.sent().contains("Rewrite it shorter"));
}
