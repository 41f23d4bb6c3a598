use runtime::Signal;

use super::*;

fn titles(rig: &Rig, query: &str) -> Vec<String> {
    let list = rig.ok("chat.list", json!({"query": query}));
    list.as_array().unwrap().iter().map(|summary| summary["title"].as_str().unwrap().into()).collect()
}

#[test]
fn a_tab_keeps_its_conversation_and_the_history_is_searchable() {
    let mut rig = Rig::new();
    assert!(titles(&rig, "").is_empty());
    rig.script([say("A Kettle 高考"), say("A toaster")]);
    rig.send("First\nmore");
    rig = rig.restart_worker();
    let again = rig.ok("chat.open", json!({"tab": rig.tab}));
    assert_eq!((&again["id"], &again["mode"]), (&json!(rig.id), &json!("act")));
    rig.id = rig.ok("chat.open", json!({"tab": rig.tab, "fresh": true}))["id"].as_str().unwrap().into();
    rig.send("Second");
    assert_eq!(
        (titles(&rig, ""), titles(&rig, "高考 kettle more")),
        (vec!["Second".into(), "First".into()], vec!["First".into()])
    );
}

#[test]
fn resending_drops_what_followed_and_keeps_what_came_with_the_message() {
    let rig = Rig::new();
    rig.script([say("Wrong"), say("Right")]);
    let selection = json!({"kind": "selection", "text": "chosen words", "url": SHOP});
    rig.ok("chat.send", json!({"conversation": rig.id, "text": "Former", "context": [selection]}));
    rig.settle();
    rig.ok("chat.send", json!({"conversation": rig.id, "text": "New", "replace_from": 0}));
    rig.settle();
    let rig = rig.restart_worker();
    assert_eq!(
        ["Former", "Wrong", "chosen words", "New"].map(|words| rig.sent().contains(words)),
        [false, false, true, true]
    );
    assert_eq!((rig.chat().title, rig.answers()), ("New".into(), vec!["Right".into()]));
}

#[test]
fn a_private_window_leaves_nothing() {
    let mut rig = Rig::new();
    rig.set(json!({"traces": true}));
    rig.tab = rig.world.browser.add_tab(SHOP);
    rig.world.browser.tabs.borrow_mut()[1].incognito = true;
    rig.id = rig.ok("chat.open", json!({"tab": rig.tab}))["id"].as_str().unwrap().into();
    rig.script([say("A surprise")]);
    rig.send("Hello");
    let rig = rig.restart_worker();
    assert!(rig.answers() == ["A surprise"] && !format!("{:?}", rig.world.disk.0).contains("surprise"));
    rig.world.env.signals.send(Signal::TabRemoved(rig.tab));
    rig.settle();
    assert!(!format!("{:?}", rig.world.memory.0).contains("surprise"));
}

#[test]
fn a_damaged_conversation_is_listed_can_be_deleted_and_blocks_nothing() {
    let rig = Rig::new();
    rig.script([silence()]);
    rig.send("Go");
    rig.world.disk.0.borrow_mut().insert(format!("conversations/{}", rig.id), "{\"v\":1,\"da".into());
    let rig = rig.restart_worker();
    assert_ne!(rig.ok("chat.open", json!({"tab": rig.tab}))["id"], rig.id.as_str());
    assert!(titles(&rig, "")[0].contains("damaged"));
    rig.ok("chat.delete", json!({"conversation": rig.id}));
    assert!(titles(&rig, "").is_empty());
}

#[test]
fn an_empty_or_huge_message_is_refused_before_anything_is_stored() {
    let rig = Rig::new();
    for text in [" ".into(), "x".repeat(400_001)] {
        assert!(rig.command("chat.send", json!({"conversation": rig.id, "text": text})).is_err());
    }
    assert!(rig.chat().entries.is_empty());
}

fn shown(rig: &Rig, tab: TabId) -> Value {
    rig.ok("chat.open", json!({"tab": tab}))["id"].clone()
}

#[test]
fn a_conversation_shows_in_the_tabs_that_its_run_used_and_in_no_other() {
    let rig = Rig::new();
    let [used, other] = [SHOP, SHOP].map(|url| rig.world.browser.add_tab(url));
    assert_ne!(shown(&rig, used), rig.id.as_str());
    rig.script([silence()]);
    rig.send("Go");
    let chat = agent::Chat::loaded(&rig.world.env, &rig.id).unwrap();
    chat.session.tab.set(Some(used));
    rig.world.run(chat.flush()).unwrap();
    assert_eq!([rig.tab, used, other].map(|tab| shown(&rig, tab) == rig.id.as_str()), [true, true, false]);
    assert_eq!(rig.ok("runs.list", json!({}))[0]["tab"], used);

    rig.ok("chat.control", json!({"conversation": rig.id, "control": "stop"}));
    rig.settle();
    drop(chat);
    let rig = rig.restart_worker();
    assert_eq!((shown(&rig, used), rig.ok("runs.list", json!({}))), (json!(rig.id), json!([])));
    rig.ok("chat.open", json!({"tab": used, "fresh": true}));
    assert_eq!([rig.tab, used].map(|tab| shown(&rig, tab) == rig.id.as_str()), [true, false]);
}

/// Rewrites what is stored as version 0.1 would have it, and adds `steps` that hold their pictures.
fn make_old(rig: &Rig, steps: u32) {
    let mut disk = rig.world.disk.0.borrow_mut();
    disk.retain(|key, _| !key.starts_with("conversation_words/"));
    let head = disk.get_mut(&format!("conversations/{}", rig.id)).unwrap();
    *head = head.replace(r#","pictures_apart":true"#, "");
    for seq in 100..100 + steps {
        let step = json!({
            "seq": seq, "time": 1, "kind": "step", "tool": "screenshot", "args": {}, "subject": "", "status": "ok",
            "detail": "", "images": [{"mime": "image/jpeg", "base64": format!("picture{seq}")}],
        });
        disk.insert(format!("entries/{}/{seq:08}", rig.id), json!({"v": 1, "data": step}).to_string());
    }
}

#[test]
fn an_old_conversation_is_found_comes_in_pages_and_gives_each_picture_apart() {
    let rig = Rig::new();
    rig.script([say("A kettle")]);
    rig.send("Look");
    let said = rig.chat().entries.len();
    make_old(&rig, 300);
    let rig = rig.restart_worker();
    assert_eq!(titles(&rig, "KETT"), ["Look"]);
    let page = rig.ok("chat.get", json!({"conversation": rig.id, "before": 350, "last": 2}));
    assert_eq!((&page["earlier"], &page["entries"][1]["seq"]), (&json!(said + 248), &json!(349)));
    assert!(!rig.ok("chat.get", json!({"conversation": rig.id})).to_string().contains("picture"));

    let rig = rig.restart_worker();
    assert_eq!(rig.ok("pictures.get", json!({"conversation": rig.id, "seq": 349}))[0]["base64"], "picture349");
    rig.ok("chat.delete", json!({"conversation": rig.id}));
    let left = rig.world.disk.0.borrow();
    assert!(!left.keys().any(|key| key.starts_with("pictures/") || key.starts_with("conversation_words/")));
}

#[test]
fn a_search_finds_attachments_and_forgets_what_an_edit_dropped() {
    let rig = Rig::new();
    rig.script([say("Wrong"), say("Right")]);
    let file = json!({"kind": "file", "name": "budget.txt", "mime": "text/plain", "base64": "NTU="});
    rig.ok("chat.send", json!({"conversation": rig.id, "text": "Former", "context": [file]}));
    rig.settle();
    rig.ok("chat.send", json!({"conversation": rig.id, "text": "New", "replace_from": 0}));
    rig.settle();
    assert_eq!(["budget right", "wrong", "former"].map(|query| titles(&rig, query).len()), [1, 0, 0]);
}

#[test]
fn a_damaged_entry_is_named_and_the_rest_of_its_conversation_opens() {
    let rig = Rig::new();
    rig.script([say("A kettle")]);
    rig.send("Look");
    rig.world.disk.0.borrow_mut().insert(format!("entries/{}/00000000", rig.id), "{\"v\":1,\"da".into());
    let rig = rig.restart_worker();
    assert!(rig.error().contains("entries is damaged") && rig.answers() == ["A kettle"]);
}
