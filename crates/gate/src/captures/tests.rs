use protocol::{Mode, settings::Settings};
use runtime::{Kind, Session, testing::World};

use super::*;
use crate::{Effect, Spec, dispatch::enter};

fn keep(world: &World, url: &str, text: &str) -> Option<String> {
    world.runtime.now.set(world.env.now() + 1);
    let tab = world.browser.tabs.borrow().first().map(|tab| tab.id);
    let session = Session::new("chat".into(), Kind::Chat, Mode::Ask, tab);
    let cx = enter(&world.env, &session, Spec::new("read", Effect::Read, "").ask(), None).unwrap();
    world.run(cx.keep_evidence(url, "Title", None, text))
}

fn set(world: &World, change: impl FnOnce(&mut Settings)) {
    let update = world.env.update_settings(|settings| {
        change(settings);
        Ok(())
    });
    world.run(update).unwrap();
}

fn found(world: &World, query: &str) -> Vec<String> {
    world.run(search(&world.env, query)).unwrap().hits.into_iter().map(|hit| hit.source.url).collect()
}

#[test]
fn finds_words_in_any_case_and_inside_chinese() {
    let world = World::default();
    keep(&world, "https://a.example/", "The Kettle boils");
    keep(&world, "https://b.example/", "今年的高考分数线");
    assert_eq!(found(&world, "kettle BOILS"), ["https://a.example/"]);
    assert_eq!(found(&world, "高考"), ["https://b.example/"]);
    assert!(found(&world, "kettle 高考").is_empty());
}

#[test]
fn the_cap_evicts_the_oldest_but_never_what_is_cited() {
    let world = World::default();
    set(&world, |settings| settings.evidence_cap_mb = 1);
    let large = "x".repeat(400_000);
    let cited = keep(&world, "https://a.example/1", &large).unwrap();
    world.run(pin(&world.env, "chat", &[cited])).unwrap();
    keep(&world, "https://a.example/2", &large);
    keep(&world, "https://a.example/3", &large);
    assert_eq!(found(&world, ""), ["https://a.example/3", "https://a.example/1"]);

    world.run(unpin(&world.env, "chat")).unwrap();
    keep(&world, "https://a.example/4", &large);
    assert_eq!(found(&world, ""), ["https://a.example/4", "https://a.example/3"]);
}

#[test]
fn deletes_by_site_with_its_subdomains() {
    let world = World::default();
    for url in ["https://shop.com/", "https://www.shop.com/", "https://notshop.com/"] {
        keep(&world, url, "text");
    }
    assert_eq!(world.run(delete(&world.env, &DeleteEvidence::Site { site: "shop.com".into() })), Ok(2));
    assert_eq!(found(&world, ""), ["https://notshop.com/"]);
}

#[test]
fn keeps_nothing_when_off_or_in_a_private_window() {
    let off = World::default();
    set(&off, |settings| settings.keep_evidence = false);
    let private = World::default();
    private.browser.add_tab("https://a.example/");
    private.browser.tabs.borrow_mut()[0].incognito = true;
    for world in [off, private] {
        assert_eq!(keep(&world, "https://a.example/", "text"), None);
        assert!(found(&world, "").is_empty());
    }
}
