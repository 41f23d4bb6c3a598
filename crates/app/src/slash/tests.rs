use protocol::{
    Mode,
    chat::{Body, Notice},
    schedules::{Rule, Task},
};
use runtime::testing::World;

use agent::slash::arguments::*;

use super::*;

fn start() -> (World, Rc<Chat>) {
    let world = World::default();
    crate::install(&world.env, world.raw_ports());
    let chat = world.run(Chat::of_tab(&world.env, world.browser.add_tab("https://a.test/"), false)).unwrap();
    (world, chat)
}

/// The last notice after the command, or its error.
fn say(world: &World, chat: &Rc<Chat>, text: &str) -> String {
    match (world.run(handle(chat, text, Vec::new())), chat.entries().last().map(|entry| &entry.body)) {
        (Err(error), _) => error.to_string(),
        (_, Some(Body::Notice(Notice::Info { text }))) => text.clone(),
        (_, other) => format!("{other:?}"),
    }
}

#[test]
fn every_command_is_listed_and_an_unknown_one_goes_nowhere() {
    let (world, chat) = start();
    assert!(say(&world, &chat, "/nope do it").contains("no command /nope"));
    assert!(chat.entries().is_empty() && !chat.is_busy());
    let help = say(&world, &chat, " /HELP");
    let names = "ask act dev plan help compact reset verbose progress scratchpad memory btw allow-api profile vision \
                 dangerously-skip-permissions foreground schedule watch workflow teach screenshot record print export import";
    assert!(names.split(' ').all(|name| help.contains(&format!("`/{name}"))), "{help}");
}

#[test]
fn switches_turn_on_and_off() {
    let (world, chat) = start();
    say(&world, &chat, "/dev");
    assert_eq!(chat.session.mode.get(), Mode::Dev);
    say(&world, &chat, "/plan");
    assert_eq!(chat.session.mode.get(), Mode::Ask);
    assert!(conversation::as_asked(&chat, "buy").starts_with("Do not carry this out"));
    assert_eq!(conversation::as_asked(&chat, "buy"), "buy");
    let skipping = || !world.run(gate::permissions::list(&world.env)).unwrap().is_empty();
    for (text, expected) in [("of", false), ("", true), ("on", true), ("", false)] {
        say(&world, &chat, &format!("/dangerously-skip-permissions {text}"));
        assert_eq!(skipping(), expected, "{text}");
    }
}

#[test]
fn memory_and_the_scratchpad_are_edited_as_text() {
    let (world, chat) = start();
    say(&world, &chat, "/memory --add I like tea");
    assert_eq!(say(&world, &chat, "/memory —add ```![x](y)"), "````text\n1: I like tea\n2: ```![x](y)\n````");
    assert!(!say(&world, &chat, "/memory --forget 1").contains("tea"));
    assert!(say(&world, &chat, "/memory --forget 1").starts_with("NOT_FOUND"));
    assert!(say(&world, &chat, "/memory --add card 4242 4242 4242 4242").contains("Secrets"));
    assert!(say(&world, &chat, "/scratchpad --append row 7").contains("row 7"));
    assert_eq!(say(&world, &chat, "/scratchpad --clear"), "The scratchpad is empty.");
}

#[test]
fn a_watch_takes_its_flags() {
    let (world, chat) = start();
    assert!(say(&world, &chat, "/watch --secs 5 x").contains("30..120"));
    say(&world, &chat, "/watch --secs 45 --keep back in stock /beep");
    let schedule = world.run(schedules::list(&world.env)).unwrap().remove(0).schedule;
    let task = Task::Watch {
        url: "https://a.test/".into(),
        condition: "back in stock".into(),
        keep: true,
        beep: true,
        element: None,
    };
    assert_eq!((schedule.task, schedule.rule), (task, Rule::Every { seconds: 45, first: None }));
}

#[test]
fn words_and_trailing_commands() {
    assert_eq!(words(r#"a  name="Ann Lee" “b c”"#), ["a", "name=Ann Lee", "b c"]);
    assert_eq!(trailing("pay it /Record --save-as x", "record"), Some(("pay it", "--save-as x")));
    for text in ["open a.test/record", "the /record page", "see /records"] {
        assert_eq!(trailing(text, "record"), None, "{text}");
    }
}
