//! Asks `action-tap.js`, in the page's own world, what the page's scripts have done since an action began.
//!
//! The page can forge the answers. They hold nothing that it could not as well draw.

use std::cell::{Cell, RefCell};

use protocol::{page::news::ScriptNotes, text::clip};
use serde::Deserialize;
use wasm_bindgen::{JsValue, closure::Closure};
use web_sys::Event;

use crate::{
    dom,
    js::{self, Dynamic},
    json, timer,
    view::frames,
};

const ASK: &str = "tabwright-ask";
const TELL: &str = "tabwright-tell";
const MAX_ERRORS: usize = 2;
const MAX_ERROR_CHARS: usize = 200;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Answer {
    /// How many timers the tap saw set.
    timers: u32,
    busy: bool,
    notes: ScriptNotes,
}

/// A window numbers its timers, and its frame callbacks, in one row for all its worlds. So these count even what the
/// page set through a function that it put aside before the tap came.
#[derive(Clone, Copy)]
struct Counts {
    timers: u32,
    frames: u32,
}

thread_local! {
    static ANSWER: RefCell<Option<String>> = const { RefCell::new(None) };
    static HEAR: JsValue =
        Closure::<dyn Fn(Event)>::new(|event: Event| ANSWER.set(event.prop("detail").as_string())).into_js_value();
    /// As the action began. None between actions, and once the page is known to be leaving.
    static BEGAN: Cell<Option<Counts>> = const { Cell::new(None) };
    static LEAVE: JsValue = Closure::<dyn Fn()>::new(expect_more).into_js_value();
    /// A click or a submission whose default action would lead away.
    static LEADING: RefCell<Option<Event>> = const { RefCell::new(None) };
    static FRAME_PROBES: Cell<u32> = const { Cell::new(0) };
    /// The page's count of frame callbacks when one of Tabwright's was queued behind them.
    static FRAMES_AHEAD: Cell<Option<u32>> = const { Cell::new(None) };
    static FRAMES_RAN: JsValue = Closure::<dyn Fn()>::new(note_frames_ran).into_js_value();
}

fn ask(question: &str) -> Option<Answer> {
    let window = dom::window();
    HEAR.with(|hear| window.invoke("addEventListener", &[TELL.into(), hear.clone()]));
    js::fire(&window, "CustomEvent", ASK, &[("detail", question.into())]);
    json::read(&json::parse(&ANSWER.take()?))
}

/// Those that are not Tabwright's own.
fn counts() -> Counts {
    let frame = request_frame();
    dom::window().invoke("cancelAnimationFrame", std::slice::from_ref(&frame));
    let frames = (frame.as_f64().unwrap_or_default() as u32).wrapping_sub(FRAME_PROBES.get());
    Counts { timers: timer::set_by_page(), frames }
}

fn request_frame() -> JsValue {
    FRAME_PROBES.set(FRAME_PROBES.get() + 1);
    FRAMES_RAN.with(|callback| dom::window().invoke("requestAnimationFrame", std::slice::from_ref(callback)))
}

/// Callbacks run in order, so those that were ahead are over. Any that they asked for are still counted.
fn note_frames_ran() {
    if let (Some(frames), Some(began)) = (FRAMES_AHEAD.take(), BEGAN.get()) {
        BEGAN.set(Some(Counts { frames: frames.max(began.frames), ..began }));
    }
}

/// Tells whether the tap is there.
pub fn begin() -> bool {
    let navigation = dom::window().prop("navigation");
    LEAVE.with(|leave| navigation.invoke("addEventListener", &["navigate".into(), leave.clone()]));
    LEADING.take();
    BEGAN.set(navigation.is_object().then(counts));
    ask("begin").is_some()
}

pub fn stay() {
    ask("stay");
}

pub fn end() -> ScriptNotes {
    BEGAN.set(None);
    LEADING.take();
    let mut notes = ask("end").unwrap_or_default().notes;
    notes.errors.truncate(MAX_ERRORS);
    for error in &mut notes.errors {
        *error = clip(&dom::passwords::scrub(error.clone()), MAX_ERROR_CHARS).into();
    }
    notes
}

/// The browser has been given something to do, and will tell of it in its own time.
pub fn expect_more() {
    BEGAN.set(None);
}

/// As [`expect_more`], unless the page goes on to prevent the event's default action. A submission is that of a click.
pub fn expect_more_after(event: &Event) {
    if leads_away() && event.type_() != "submit" {
        expect_more();
    }
    LEADING.set(Some(event.clone()));
}

fn leads_away() -> bool {
    LEADING.with_borrow(|event| event.as_ref().is_some_and(|event| !event.default_prevented()))
}

/// Whether nothing that the action set off can still be at work. Another frame or a service worker could be, unseen.
pub fn is_idle() -> bool {
    let Some(began) = BEGAN.get().filter(|_| !leads_away()) else { return false };
    let window = dom::window();
    let is_alone = frames::is_top()
        && window.number("length") == 0.0
        && !window.prop("navigator").prop("serviceWorker").flag("controller");
    let now = counts();
    if now.frames != began.frames && FRAMES_AHEAD.get().is_none() {
        FRAMES_AHEAD.set(Some(now.frames));
        request_frame();
    }
    is_alone
        && now.frames == began.frames
        && ask("state").is_some_and(|tap| !tap.busy && now.timers.wrapping_sub(began.timers) <= tap.timers)
}
