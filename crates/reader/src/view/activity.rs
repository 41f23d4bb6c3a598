//! Listens to the page: what it touches, when it last moved, and which parts of it move by themselves.

use std::cell::{Cell, RefCell};

use ax::Tag;
use js_sys::{Array, Function};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event, MutationObserver, MutationObserverInit, MutationRecord, Node};

use super::restless;
use crate::{
    dom::{
        self, passwords,
        raw::{self, Numbers},
    },
    news::messages,
    timer,
};

/// Beyond this many touched elements, a whole walk is cheaper than keeping count.
const MAX_TOUCHED: u32 = 2_000;
/// How many later siblings a change is taken to restyle, for rules such as `:checked ~ .panel`.
const RESTYLED_SIBLINGS: usize = 4;
/// A page that nobody has looked at for this long is left in peace.
const IDLE_MS: f64 = 600_000.0;

/// How far a change to an element reaches.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    /// To its own lines.
    Own = 1,
    /// To the lines of everything in it.
    Subtree = 2,
}

thread_local! {
    static OBSERVER: MutationObserver = observer();
    /// From elements to their [`Reach`]. `None` when anything may have changed.
    static TOUCHED: RefCell<Option<Numbers>> = const { RefCell::new(None) };
    static LISTENING: Cell<bool> = const { Cell::new(false) };
    static LAST_LOOK: Cell<f64> = const { Cell::new(0.0) };
    static LAST_MOVE: Cell<f64> = const { Cell::new(0.0) };
}

fn observer() -> MutationObserver {
    let on_event: Function = Closure::<dyn Fn(JsValue)>::new(|event: JsValue| handle(event.unchecked_ref()))
        .into_js_value()
        .unchecked_into();
    for kind in ["input", "toggle", "transitionend", "animationend"] {
        dom::window().add_event_listener_with_callback_and_bool(kind, &on_event, true).ok();
    }
    let on_records =
        Closure::<dyn Fn(JsValue)>::new(|records: JsValue| absorb(records.unchecked_ref())).into_js_value();
    MutationObserver::new(on_records.unchecked_ref()).expect("the callback is a function")
}

/// Starts listening if need be, and takes in what has happened so far.
pub fn catch_up() {
    LAST_LOOK.set(timer::now());
    if !LISTENING.replace(true) {
        observe(&dom::document());
    }
    absorb(&OBSERVER.with(MutationObserver::take_records));
}

/// An observer does not see into shadow roots, so each is added as it is found.
pub fn observe(root: &Node) {
    let options = MutationObserverInit::new();
    options.set_subtree(true);
    options.set_child_list(true);
    options.set_character_data(true);
    options.set_attribute_old_value(true);
    OBSERVER.with(|observer| observer.observe_with_options(root, &options).ok());
}

/// The elements touched since the last walk began. `None` if nothing of that walk can be trusted.
pub fn touched() -> Option<Numbers> {
    TOUCHED.with_borrow(|touched| touched.as_ref().map(Numbers::share))
}

/// Starts counting afresh, for a walk that is about to begin.
pub fn reset() {
    TOUCHED.set(Some(Numbers::strong()));
}

pub fn distrust() {
    TOUCHED.set(None);
}

pub fn last_move() -> f64 {
    LAST_MOVE.get()
}

pub fn moved() {
    LAST_MOVE.set(timer::now());
}

pub fn touch(element: &Element, reach: Reach) {
    TOUCHED.with_borrow_mut(|touched| match touched {
        Some(elements) if elements.size() >= MAX_TOUCHED => *touched = None,
        Some(elements) => elements.set(element, elements.get(element).max(reach as u32)),
        None => {}
    });
}

pub fn restyle(element: &Element) {
    std::iter::successors(Some(element.clone()), Element::next_element_sibling)
        .take(1 + RESTYLED_SIBLINGS)
        .for_each(|element| touch(&element, Reach::Subtree));
}

/// Changes that no mutation tells of.
fn handle(event: &Event) {
    let target = event.composed_path().get(0);
    if !target.is_object() || target.unchecked_ref::<Node>().node_type() != Node::ELEMENT_NODE {
        return;
    }
    // Notes the new value, if it is a password's.
    passwords::is_password(target.unchecked_ref());
    touch(target.unchecked_ref(), Reach::Subtree);
    messages::note_look(target.unchecked_ref());
    messages::read();
}

fn absorb(records: &Array) {
    let now = timer::now();
    if now - LAST_LOOK.get() > IDLE_MS {
        OBSERVER.with(MutationObserver::disconnect);
        LISTENING.set(false);
        return distrust();
    }
    if records.length() > MAX_TOUCHED {
        distrust();
        messages::look_everywhere();
        return moved();
    }
    let mut previous: Option<Element> = None;
    for record in records.iter().map(JsCast::unchecked_into::<MutationRecord>) {
        let Some(element) = note(&record) else { continue };
        // Slides take turns, so that none of them changes as often as their carousel does.
        let shared_parent = previous
            .filter(|previous| *previous != element && record.attribute_name().is_some())
            .and_then(|previous| {
                element.parent_element().filter(|parent| {
                    previous.parent_element().as_ref() == Some(parent) && previous.local_name() == element.local_name()
                })
            });
        let in_carousel = shared_parent.is_some_and(|parent| restless::tick(&parent, now));
        if !restless::tick(&element, now)
            && !in_carousel
            && !element.parent_element().is_some_and(|parent| restless::is_restless(&parent))
        {
            LAST_MOVE.set(now);
        }
        messages::note(&record, &element);
        previous = Some(element);
    }
    messages::read();
}

/// Marks what a mutation reaches, and returns the element that it changed. Nothing, if it cannot matter.
fn note(record: &MutationRecord) -> Option<Element> {
    let target = record.target()?;
    let tag = |node: &Node| raw::words().tag(node.unchecked_ref());
    let element = match target.node_type() {
        Node::ELEMENT_NODE => target.unchecked_into(),
        Node::DOCUMENT_NODE => {
            distrust();
            return dom::document().document_element();
        }
        _ => dom::host(&target).or_else(|| dom::parent(&target))?,
    };
    if let Some(name) = record.attribute_name() {
        let old = record.old_value();
        if tag(&element) == Tag::Own || old == element.get_attribute(&name) {
            return None;
        }
        super::looks::note_attribute(&element, &name, old.clone());
        if name == "type" && tag(&element) == Tag::Input && old.is_some_and(|old| old.eq_ignore_ascii_case("password"))
        {
            passwords::note(&element);
        }
        restyle(&element);
    } else {
        let (added, removed) = (record.added_nodes(), record.removed_nodes());
        let nodes = || dom::elements(&added).chain(dom::elements(&removed)).take(MAX_TOUCHED as usize);
        if nodes().next().is_some() && nodes().all(|node| tag(&node) == Tag::Own) {
            return None;
        }
        if nodes().any(|node| matches!(tag(&node), Tag::Style | Tag::Link)) {
            distrust();
        }
        if dom::elements(&added).take(MAX_TOUCHED as usize).any(|node| matches!(tag(&node), Tag::Script | Tag::Link)) {
            crate::tap::expect_more();
        }
        // A node that has moved may be styled differently, and a host's children decide what its slots show.
        dom::elements(&added).take(MAX_TOUCHED as usize).for_each(|node| touch(&node, Reach::Subtree));
        touch(&element, if dom::shadow_root(&element).is_some() { Reach::Subtree } else { Reach::Own });
    }
    if matches!(tag(&element), Tag::Style | Tag::Link) {
        distrust();
    }
    Some(element)
}

/// Whether something that began at `since` or later is still fading, sliding or unfolding.
pub fn is_animating(since: f64) -> bool {
    #[wasm_bindgen]
    extern "C" {
        type Animated;
        #[wasm_bindgen(method, js_name = getAnimations)]
        fn animations(this: &Animated) -> Array;
        #[wasm_bindgen(method, js_name = getComputedTiming)]
        fn timing(this: &Animated) -> raw::Element;
    }
    // An animation starts on a frame, which may lie a little before the call that noted the time.
    const FRAME_MS: f64 = 20.0;
    dom::document().unchecked_ref::<Animated>().animations().iter().take(50).any(|animation| {
        let get = |property| animation.unchecked_ref::<raw::Element>().get(property);
        let decorates = get("transitionProperty").as_string().is_some_and(|property| {
            ["color", "shadow", "border", "outline", "background", "fill", "stroke"]
                .iter()
                .any(|part| property.contains(part))
        });
        let ends = || {
            get("effect").unchecked_ref::<Animated>().timing().get("endTime").as_f64().is_some_and(|end| end <= 1_000.0)
        };
        get("playState") == "running"
            && !decorates
            && get("startTime").as_f64().is_none_or(|start| start + FRAME_MS >= since)
            && ends()
    })
}
