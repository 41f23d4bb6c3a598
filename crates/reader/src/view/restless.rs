//! Tells the parts of a page that change by themselves, such as clocks and carousels, from those that answer actions.

use std::cell::{Cell, RefCell};

use js_sys::JsString;
use wasm_bindgen::JsCast;
use web_sys::Element;

use crate::{dom::raw::Numbers, js::Dynamic, news::text::shape, timer};

/// Changes between actions that make an element restless, for as long as it keeps their pace.
const IDLE_TICKS: u32 = 3;
/// Mutations closer together than this are one change.
const TICK_MS: f64 = 8.0;
/// An element that was not known to be restless may hold up an action's result for this long.
const PATIENCE_MS: f64 = 400.0;
/// An action whose effect was never asked for is over after this long.
const MAX_ACTION_MS: f64 = 30_000.0;
const MAX_TRACKED: usize = 200;
/// How many of an element's latest texts are remembered.
const MAX_SHAPES: usize = 24;
/// An element with more text is no clock or carousel.
const MAX_NOISE_CHARS: u32 = 2_000;

#[derive(Clone)]
struct Pace {
    element: Element,
    idle_ticks: u32,
    last: f64,
    /// The longest recent gap between changes.
    gap: f64,
    /// When it first changed during the present action.
    busy_since: f64,
    /// The [`shape`] of its text at each of its latest changes. None once the text has been too long.
    shapes: Option<Vec<u32>>,
}

impl Pace {
    fn note_shape(&mut self) {
        let Some(shapes) = &mut self.shapes else { return };
        match shape_of(&self.element) {
            Some(shape) => {
                shapes.push(shape);
                shapes.drain(..shapes.len().saturating_sub(MAX_SHAPES));
            }
            None => self.shapes = None,
        }
    }

    /// Whether it has said before what it says now, but for the digits.
    fn repeats_itself(&self) -> bool {
        let (Some([earlier @ .., _]), Some(now)) = (self.shapes.as_deref(), shape_of(&self.element)) else {
            return false;
        };
        earlier.contains(&now)
    }

    fn keeps_up(&self, now: f64) -> bool {
        now - self.last <= 2.0 * self.gap + 250.0
    }

    fn is_restless(&self, now: f64) -> bool {
        self.idle_ticks >= IDLE_TICKS && self.keeps_up(now)
    }
}

fn shape_of(element: &Element) -> Option<u32> {
    let text: JsString = element.prop("textContent").unchecked_into();
    (text.length() <= MAX_NOISE_CHARS).then(|| shape(&String::from(text)))
}

thread_local! {
    static PACES: RefCell<Vec<Pace>> = const { RefCell::new(Vec::new()) };
    /// From elements to their places in `PACES`, plus one.
    static PLACES: Numbers = Numbers::weak();
    static ACTION_BEGAN: Cell<Option<f64>> = const { Cell::new(None) };
}

pub fn set_acting(acting: bool) {
    ACTION_BEGAN.set(acting.then(timer::now));
}

pub fn action_began() -> Option<f64> {
    ACTION_BEGAN.get().filter(|began| timer::now() - began < MAX_ACTION_MS)
}

fn place(element: &Element) -> Option<usize> {
    (PLACES.with(|places| places.get(element)) as usize).checked_sub(1)
}

/// Counts a change of `element`, and tells whether to stop waiting for it.
pub fn tick(element: &Element, now: f64) -> bool {
    let action = action_began();
    PACES.with_borrow_mut(|paces| {
        let Some(pace) = place(element).and_then(|at| paces.get_mut(at)) else {
            let idle_ticks = u32::from(action.is_none());
            let shapes = Some(Vec::new());
            track(paces, Pace { element: element.clone(), idle_ticks, last: now, gap: 0.0, busy_since: now, shapes });
            return false;
        };
        if now - pace.last > TICK_MS {
            if pace.idle_ticks >= 2 && !pace.keeps_up(now) {
                (pace.idle_ticks, pace.gap) = (0, 0.0);
            } else {
                pace.gap = (now - pace.last).max(pace.gap * 0.8).min(10_000.0);
            }
            pace.idle_ticks = pace.idle_ticks.saturating_add(u32::from(action.is_none()));
            pace.last = now;
            pace.note_shape();
        }
        if action.is_some_and(|began| pace.busy_since < began) {
            pace.busy_since = now;
        }
        pace.is_restless(now)
            || (action.is_some() && now - pace.busy_since > PATIENCE_MS && pace.gap < PATIENCE_MS / 2.0)
    })
}

/// Adds a pace, if need be in place of the one that has been still for longest.
fn track(paces: &mut Vec<Pace>, pace: Pace) {
    let stalest = || (0..paces.len()).reduce(|a, b| if paces[b].last < paces[a].last { b } else { a });
    let at = if paces.len() < MAX_TRACKED { paces.len() } else { stalest().unwrap_or_default() };
    PLACES.with(|places| {
        places.set(&pace.element, at as u32 + 1);
        match paces.get_mut(at) {
            Some(slot) => places.delete(&std::mem::replace(slot, pace).element),
            None => paces.push(pace),
        }
    });
}

/// What holds the target of an action must be heard out, however much it has changed by itself.
pub fn heed(element: &Element) {
    PACES.with_borrow_mut(|paces| {
        paces.iter_mut().filter(|pace| pace.element.contains(Some(element))).for_each(|pace| pace.idle_ticks = 0);
    });
}

pub fn any() -> bool {
    let now = timer::now();
    PACES.with_borrow(|paces| paces.iter().any(|pace| pace.is_restless(now)))
}

/// Scripts add and remove things at the top of a page all the time, which says nothing about the rest of it.
pub fn is_restless(element: &Element) -> bool {
    let restless =
        |at: usize| PACES.with_borrow(|paces| paces.get(at).is_some_and(|pace| pace.is_restless(timer::now())));
    place(element).is_some_and(restless) && element.matches("html,body,main") != Ok(true)
}

/// Whether its changes are not worth a line each. New words always are, wherever they appear.
pub fn is_noise(element: &Element) -> bool {
    is_restless(element)
        && place(element).is_some_and(|at| PACES.with_borrow(|paces| paces.get(at).is_some_and(Pace::repeats_itself)))
}
