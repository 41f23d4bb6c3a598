//! What must hold for every tool.

use gate::{Call, dispatch};
use protocol::{Code, Mode, bridge::Approvals};
use runtime::{Kind, Session, testing::World};
use serde_json::json;

use super::*;

/// A declaration does not compile without an effect class. This pins each one, so that none can change unseen, and
/// fails for a tool that nobody has classed here.
#[test]
fn every_tool_has_the_effect_class_that_was_reviewed() {
    let reviewed = include_str!("effects.txt");
    for tool in registry().all() {
        let (name, class) = (tool.spec.name, format!("{:?}:", tool.spec.effect));
        let listed = reviewed.lines().any(|line| line.starts_with(&class) && line.split(' ').any(|word| word == name));
        assert!(listed, "check that {name} passes the gate, then list it under {class} in effects.txt");
    }
}

#[test]
fn ask_refuses_every_tool_that_changes_things() {
    let world = World::default();
    install(&world.env, world.raw_ports());
    world.env.set_approvals(Approvals { all: true, ..Approvals::default() });
    let tab = world.browser.add_tab("https://a.example/");
    let session = Session::new("s".into(), Kind::Bridge { name: "b".into() }, Mode::Ask, Some(tab));
    for tool in registry().all().iter().filter(|tool| tool.spec.effect.mutates()) {
        let result = world.run(dispatch(&world.env, &session, Call::new(tool.spec.name, json!({}))));
        assert_eq!(result.unwrap_err().code, Code::ReadonlyRejected, "{}", tool.spec.name);
    }
}
