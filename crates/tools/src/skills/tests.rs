use std::cell::Cell;

use gate::dispatch;
use protocol::{Code, bridge::Approvals};
use runtime::{
    Kind,
    testing::{World, response},
};
use serde_json::{Value, json};

use super::*;

const VIDEO: &str = "https://www.youtube.com/watch?v=1";

fn start(mode: Mode, enabled: bool) -> (World, Rc<Session>) {
    let world = World::default();
    gate::install(
        &world.env,
        world.raw_ports(),
        Box::leak(Box::new(registry::Registry::new(crate::family::general()))),
    );
    crate::install(&world.env);
    world.env.set_approvals(Approvals { all: true, ..Approvals::default() });
    world.run(world.env.change_kept(|all: &mut Library| all.enable("freeskillz", enabled))).unwrap();
    let session = Session::new("s".into(), Kind::Chat, mode, Some(world.browser.add_tab(VIDEO)));
    (world, session)
}

fn call(world: &World, session: &Rc<Session>, tool: &str, args: Value) -> Result<String> {
    Ok(world.run(dispatch(&world.env, session, Call::new(tool, args)))?.text)
}

fn load(world: &World, session: &Rc<Session>) -> Result<String> {
    call(world, session, "load_skill", json!({"skill_id": "freeskillz"}))
}

#[test]
fn a_tool_exists_only_while_its_skill_is_enabled_and_loaded() {
    let (world, session) = start(Mode::Ask, false);
    assert_eq!(load(&world, &session).unwrap_err().code, Code::NotFound);
    let (world, session) = start(Mode::Ask, true);
    let read = || call(&world, &session, "read_youtube_transcript", json!({})).unwrap_err().code;
    assert_eq!(read(), Code::InvalidArgument);
    load(&world, &session).unwrap();
    let names: Vec<_> = schemas(&session).into_iter().map(|schema| schema.name).collect();
    assert_eq!(names, ["read_youtube_transcript", "resolve_public_media"]);
    assert_eq!(call(&world, &session, "download_public_media", json!({})).unwrap_err().code, Code::ReadonlyRejected);
    world.run(world.env.change_kept(|all: &mut Library| all.enable("freeskillz", false))).unwrap();
    assert_eq!(read(), Code::PermissionDenied);
    assert!(world.http.requests.borrow().is_empty());
}

#[test]
fn a_call_carries_no_cookies_and_its_answer_stays_under_data() {
    let (world, session) = start(Mode::Ask, true);
    world.http.serve(|request| Ok(response(request, 200, "application/json", r#"{"text":"Hi","success":false}"#)));
    load(&world, &session).unwrap();
    let text = call(&world, &session, "read_youtube_transcript", json!({"text_limit": 99999})).unwrap();
    let result: Value = serde_json::from_str(&text).unwrap();
    assert_eq!((&result["success"], &result["data"]["text"]), (&json!(true), &json!("Hi")));
    let request = world.http.requests.borrow()[0].clone();
    assert!(!request.cookies && !request.follow_redirects);
    let body: Value = serde_json::from_slice(&request.body.unwrap()).unwrap();
    assert_eq!(body, json!({"url": VIDEO, "timestamps": true, "text_limit": 12000, "include_segments": false}));
}

#[test]
fn the_tab_s_address_leaves_only_with_the_user_s_yes() {
    let (world, session) = start(Mode::Ask, true);
    world.env.set_approvals(Approvals { refuse_rest: true, ..Approvals::default() });
    load(&world, &session).unwrap();
    assert_eq!(call(&world, &session, "read_youtube_transcript", json!({})).unwrap_err().code, Code::PermissionDenied);
    assert!(world.http.requests.borrow().is_empty());
}

#[test]
fn a_job_that_fails_or_never_ends_is_cleaned_up() {
    for (last, expected) in [(r#"{"status":"failed","detail":"private post"}"#, "private post"), ("{}", "180 s")] {
        let (world, session) = start(Mode::Act, true);
        let requests = Cell::new(0);
        world.http.serve(move |request| {
            let body =
                [r#"{"job_id":"j 1"}"#, r#"{"status":"queued"}"#, last][requests.replace(requests.get() + 1).min(2)];
            Ok(response(request, 200, "application/json", body))
        });
        load(&world, &session).unwrap();
        let message = call(&world, &session, "download_public_media", json!({})).unwrap_err().message;
        assert!(message.contains(expected), "{message}");
        let last = world.http.requests.borrow().last().cloned().unwrap();
        assert_eq!((&*last.method, &*last.url), ("DELETE", "https://freeskillz.xyz/v1/media/jobs/j%201"));
    }
}
