//! Files, pictures and the developer tools, on the fake ports.

use std::{rc::Rc, sync::LazyLock};

use gate::{Call, Cx, Effect, Output, Spec, dispatch, registry::Registry};
use protocol::{
    Code, Mode, Result,
    bridge::Approvals,
    page::{
        Rect,
        sight::{Cover, Extent, Uncover},
    },
};
use runtime::{
    Kind, Session,
    ports::{ConsoleMessage, Observation, PdfFault},
    testing::{World, response},
};
use serde_json::{Value, json};

use crate::{family, files::File, read::pdf};

const HOME: &str = "https://shop.example/";

static TOOLS: LazyLock<Registry> =
    LazyLock::new(|| Registry::new(family::general().into_iter().chain(family::for_dev()).collect()));

fn start(mode: Mode) -> (World, Rc<Session>) {
    let world = World::default();
    gate::install(&world.env, world.all_ports(), &TOOLS);
    crate::install(&world.env);
    world.env.set_approvals(Approvals { all: true, ..Approvals::default() });
    let session = Session::new("s".into(), Kind::Chat, mode, Some(world.browser.add_tab(HOME)));
    (world, session)
}

fn call(world: &World, session: &Rc<Session>, tool: &str, args: Value) -> String {
    world.run(dispatch(&world.env, session, Call::new(tool, args))).unwrap().text
}

fn run(world: &World, session: &Rc<Session>, work: impl AsyncFnOnce(&Cx) -> Result<Output>) -> Result<Output> {
    world.run(dispatch::run_as(&world.env, session, Spec::new("test", Effect::Read, "").ask(), None, work))
}

#[test]
fn a_download_is_saved_and_listed() {
    let (world, session) = start(Mode::Act);
    world.http.serve(|request| Ok(response(request, 200, "text/plain", "kettle")));
    call(&world, &session, "download_files", json!({"urls": [format!("{HOME}list.txt")]}));
    assert_eq!(world.downloads.files.borrow()[0].1, b"kettle");
    assert!(call(&world, &session, "list_downloads", json!({})).contains("1: list.txt · complete"));
}

#[test]
fn a_page_that_crashes_the_pdf_reader_does_not_hide_the_next() {
    let (world, session) = start(Mode::Ask);
    world.pdf.pages.replace(vec![Ok("First".into()), Err(PdfFault::Crashed), Ok("Third".into())]);
    let read = |bytes: &[u8]| {
        let file = File { name: "a.pdf".into(), bytes: Rc::new(bytes.into()), url: HOME.into(), ..File::default() };
        run(&world, &session, async |cx| pdf::read(cx, &file, pdf::Range::default()).await)
    };
    let text = read(b"%PDF-1.7").unwrap().text;
    assert!(["First", "damaged", "Third"].iter().all(|word| text.contains(word)), "{text}");
    assert_eq!(world.pdf.opened.get(), 2);
    assert_eq!(read(b"<html>").unwrap_err().code, Code::InvalidArgument);
}

#[test]
fn a_screenshot_is_drawn_only_if_the_cover_over_secrets_held() {
    let (world, session) = start(Mode::Ask);
    let viewport = Rect { x: 0.0, y: 0.0, width: 800.0, height: 600.0 };
    let extent = Extent { viewport, document: viewport };
    world.browser.answer(move |_, _: Cover| Ok(extent));
    world.browser.answer(|_, _: Uncover| Err(protocol::error!(NotApplied, "The cover did not hold.")));
    let shoot = || run(&world, &session, async |cx| crate::sight::screenshot(cx, &Default::default()).await);
    assert!(shoot().is_err() && world.camera.drawings.borrow().is_empty());
    world.browser.answer(move |_, _: Uncover| Ok(extent));
    shoot().unwrap();
    assert_eq!(world.camera.drawings.borrow()[0].size, (800, 600));
}

#[test]
fn the_console_is_watched_from_the_first_call_in_dev() {
    let (world, session) = start(Mode::Dev);
    call(&world, &session, "read_console", json!({}));
    let (level, text) = ("error".into(), "kettle is undefined".into());
    let message = ConsoleMessage { time: 1.0, level, text, document: HOME.into(), ..ConsoleMessage::default() };
    world.inspector.emit(session.tab.get().unwrap(), Observation::Console(message));
    assert!(call(&world, &session, "read_console", json!({})).contains("kettle is undefined"));
}
