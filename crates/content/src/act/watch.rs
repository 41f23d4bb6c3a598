//! Notes what an action sets off besides changes to the DOM, and swallows a press that would land on the wrong element.
//!
//! All of it lapses by itself, so a run that is stopped halfway never gets in the user's way.

use std::cell::RefCell;

use protocol::{
    Result,
    page::{
        act::{Aftermath, Arm, CHOOSER_EVENT, CheckHit, Disarm, Hit},
        guard::OWN_TAG,
    },
    text::clip,
};
use reader::{
    dom,
    js::{self, Dynamic},
    tap, timer,
    view::activity,
};
use wasm_bindgen::{JsValue, closure::Closure};
use web_sys::{Element, Event};

use super::{aim, focus, hooks};

const ARMED_MS: f64 = 20_000.0;
const GUARD_MS: f64 = 3_000.0;
const MAX_NOTES: usize = 10;
/// A click on one of these may open a tab or start a download, of which the page hears nothing.
const LEADS_AWAY: &str = "a[href],area[href],form [type=submit],form button:not([type])";

const EVENTS: [&str; 12] = [
    CHOOSER_EVENT,
    "pointermove",
    "pointerdown",
    "mousedown",
    "pointerup",
    "mouseup",
    "click",
    "auxclick",
    "dblclick",
    "contextmenu",
    "invalid",
    "submit",
];

#[derive(Default)]
struct Watch {
    armed_until: f64,
    aimed: Option<Element>,
    guard_until: f64,
    hit: Hit,
    pressed_at: f64,
    invalid: Vec<Element>,
    chooser: Option<Element>,
    blocked_tabs: Vec<String>,
}

thread_local! {
    static WATCH: RefCell<Watch> = RefCell::default();
    static LISTENER: JsValue = Closure::<dyn Fn(Event)>::new(on_event).into_js_value();
}

pub fn arm(call: Arm) -> Result<bool> {
    hooks::DIALOG_KEY.set(call.dialog_key);
    WATCH.take();
    stay_armed();
    Ok(tap::begin())
}

/// An action may have waited a long time for the user's approval between two of its steps.
pub fn stay_armed() {
    WATCH.with_borrow_mut(|watch| watch.armed_until = js_sys::Date::now() + ARMED_MS);
    listen(&dom::window(), "addEventListener");
    hooks::install();
    tap::stay();
}

pub fn disarm(_: Disarm) -> Result<Aftermath> {
    let watch = stand_down();
    let message = |field: &Element| format!("{}: {}", dom::label(field), clip(&field.string("validationMessage"), 200));
    Ok(Aftermath {
        // Scripts fire `invalid` too, with `checkValidity` on each key, and the field may have been put right since.
        invalid: watch.invalid.iter().filter(|field| js::is(field, ":invalid")).map(message).collect(),
        chooser: watch.chooser.map(|input| match reader::refs::of(in_document(&input)) {
            Some(id) => format!("file input [{id}]"),
            None => "a file input".into(),
        }),
        blocked_tabs: watch.blocked_tabs,
        hidden: dom::document().flag("hidden"),
        focused: Some(focus::current())
            .filter(|element| element.local_name() != "body")
            .map(|element| dom::label(&element)),
        script: tap::end(),
    })
}

/// Many pages make a file input for one click and keep it out of the document, where no ref can reach it. It is put
/// there, hidden, until it has had its files.
fn in_document(input: &Element) -> &Element {
    if !input.is_connected() {
        let holder = dom::document().invoke("createElement", &[OWN_TAG.into()]);
        holder.prop("style").put("display", "none");
        holder.invoke("append", &[input.invoke("getRootNode", &[])]);
        dom::document().prop("documentElement").invoke("append", &[holder]);
    }
    input
}

/// Tells whether this is a file input, which is then the action's chooser.
pub fn note_chooser(input: Element) -> bool {
    let takes_files = js::is(&input, "input[type=file]");
    if takes_files {
        WATCH.with_borrow_mut(|watch| watch.chooser = Some(input));
    }
    takes_files
}

fn stand_down() -> Watch {
    listen(&dom::window(), "removeEventListener");
    hooks::remove();
    WATCH.take()
}

pub fn is_armed() -> bool {
    WATCH.with_borrow(|watch| js_sys::Date::now() < watch.armed_until)
}

fn listen(target: &JsValue, method: &str) {
    LISTENER.with(|listener| EVENTS.map(|kind| target.invoke(method, &[kind.into(), listener.clone(), true.into()])));
}

/// From now on, notes whether the pointer reaches `element`. With `guard`, a press that misses it is swallowed.
pub fn expect_pointer(element: &Element, guard: bool) {
    WATCH.with_borrow_mut(|watch| {
        (watch.aimed, watch.hit) = (Some(element.clone()), Hit::Nothing);
        watch.guard_until = if guard { js_sys::Date::now() + GUARD_MS } else { 0.0 };
    });
    stay_armed();
    // `invalid` does not leave a shadow root.
    let root = element.invoke("getRootNode", &[]);
    if root.flag("host") {
        LISTENER.with(|listener| root.invoke("addEventListener", &["invalid".into(), listener.clone(), true.into()]));
    }
}

pub fn check_hit(_: CheckHit) -> Result<Hit> {
    Ok(WATCH.with_borrow_mut(|watch| {
        if matches!(watch.hit, Hit::Pressed | Hit::Missed) {
            (watch.aimed, watch.guard_until) = (None, 0.0);
        }
        watch.hit
    }))
}

pub fn note_blocked_tab(url: String) {
    WATCH.with_borrow_mut(|watch| {
        if watch.blocked_tabs.len() < MAX_NOTES {
            watch.blocked_tabs.push(url);
        }
    });
}

fn on_event(event: Event) {
    if !is_armed() {
        stand_down();
        return;
    }
    let kind = event.type_();
    if kind == CHOOSER_EVENT {
        event.element("relatedTarget").map(note_chooser);
        return;
    }
    if kind == "submit" {
        return tap::expect_more_after(&event);
    }
    if kind.ends_with("click") && origin(&event).is_some_and(|target| js::closest(&target, LEADS_AWAY).is_some()) {
        tap::expect_more_after(&event);
    }
    WATCH.with_borrow_mut(|watch| {
        let guarding = js_sys::Date::now() < watch.guard_until;
        match (kind.as_str(), origin(&event)) {
            ("invalid", Some(field)) if watch.invalid.len() < MAX_NOTES && !watch.invalid.contains(&field) => {
                watch.invalid.push(field)
            }
            ("invalid", _) => return,
            ("pointermove", _) if watch.hit == Hit::Nothing && watch.is_on_target(&event) => watch.hit = Hit::Hovered,
            ("pointerdown", _) if matches!(watch.hit, Hit::Nothing | Hit::Hovered) => {
                watch.hit = if guarding && !watch.is_on_target(&event) { Hit::Missed } else { Hit::Pressed };
                watch.pressed_at = timer::now();
            }
            ("pointerup", Some(under)) if guarding && watch.has_slipped(&event, &under) => watch.hit = Hit::Missed,
            ("click", Some(input)) if js::is(&input, "input[type=file]") && watch.hit != Hit::Missed => {
                event.prevent_default();
                watch.chooser = Some(input);
            }
            _ => {}
        }
        if guarding && watch.hit == Hit::Missed {
            event.prevent_default();
            event.stop_immediate_propagation();
        }
    });
}

fn origin(event: &Event) -> Option<Element> {
    js::items(&event.invoke("composedPath", &[])).into_iter().next().filter(|node| node.number("nodeType") == 1.0)
}

impl Watch {
    fn is_on_target(&self, event: &Event) -> bool {
        // The event's own target counts, since `:hover` may have changed the layout by now. A closed root hides it.
        let at = js::event_point(event);
        let hit = origin(event).filter(|hit| dom::shadow_root(hit).is_none()).or_else(|| dom::at_point(at.x, at.y));
        self.aimed.as_ref().zip(hit).is_some_and(|(aimed, hit)| aim::reaches(&hit, aimed))
    }

    /// Styles alone took the element from under the button. The page has not answered the press, and gets no click.
    fn has_slipped(&self, release: &Event, under: &Element) -> bool {
        self.hit == Hit::Pressed
            && release.flag("isTrusted")
            && activity::last_move() < self.pressed_at
            && !self.is_on_target(release)
            && !under.invoke("hasPointerCapture", &[release.prop("pointerId")]).is_truthy()
    }
}
