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
