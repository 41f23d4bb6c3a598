//! Notes the messages that a page shows for a moment, since a difference between two views misses them.

use std::cell::{Cell, RefCell};

use protocol::page::{PageNotice, news::Passed};
use wasm_bindgen::{JsCast, closure::Closure};
use web_sys::{Element, MutationRecord, Node};

use super::text::{shape, shown_text, tells_progress};
use crate::{
    background, dom,
    js::{self, Dynamic},
    timer,
    view::{self, restless},
};

const REGIONS: &str = "[role=alert],[role=status],[aria-live=polite],[aria-live=assertive],[class*=toast i],\
    [class*=snack i],[class*=notif i],[class*=notice i],[class*=flash i],[class*=growl i],[class*=alert i]";
/// What floats over a page and has one of these is no message.
const WIDGETS: &str = "input,select,textarea,nav,[role=menu],[role=listbox],[role=tooltip]";
/// How far below the body an unmarked message may float.
const FLOATING_DEPTH: usize = 4;
/// Of the nodes that one mutation adds.
const MAX_ADDED: usize = 10;
const MAX_WATCHED: usize = 20;
const MAX_PASSED: usize = 5;
/// A message that is transparent at first has faded in by then.
const FADE_IN_MS: u32 = 300;

struct Message {
    element: Element,
    /// Empty while it cannot be seen.
    text: String,
    appeared: f64,
    /// A view has been taken while it showed this text.
    told: bool,
    /// Only its look has changed, so the last view may hold it.
    may_be_old: bool,
    /// It has to be read again.
    changed: bool,
}

thread_local! {
    static WATCHED: RefCell<Vec<Message>> = const { RefCell::new(Vec::new()) };
    /// Each with the time at which it appeared.
    static PASSED: RefCell<Vec<(String, f64)>> = const { RefCell::new(Vec::new()) };
    static WILL_LOOK_AGAIN: Cell<bool> = const { Cell::new(false) };
    static HEARS_LEAVING: Cell<bool> = const { Cell::new(false) };
}

/// Takes in one mutation of `element`. Call [`read`] after the last.
pub fn note(record: &MutationRecord, element: &Element) {
    let is_watched = note_look(element);
    let mut added_elements = false;
    let added = dom::elements(&record.added_nodes()).filter(|node| node.node_type() == Node::ELEMENT_NODE);
    for added in added.take(MAX_ADDED) {
        added_elements = true;
        let is_part = WATCHED.with_borrow(|all| all.iter().any(|it| it.changed && is_same_message(it, &added)));
        if is_part {
            continue;
        }
        if is_in_region(&added) || floats(&added) {
            watch(added, false);
        } else if let Ok(Some(region)) = added.query_selector(REGIONS) {
            watch(region, false);
        }
    }
    if !added_elements && !is_watched && (is_in_region(element) || floats(element)) {
        watch(element.clone(), record.added_nodes().length() == 0 && record.type_() != "characterData");
    }
}

/// For a change that is too large to go through.
pub fn look_everywhere() {
    let regions = dom::document().query_selector_all("[role=alert],[role=status]");
    for region in regions.iter().flat_map(dom::elements).take(MAX_ADDED) {
        if !note_look(&region) {
            watch(region, true);
        }
    }
    read_all();
}

/// A message is often built piece by piece, before anything is drawn.
fn is_same_message(message: &Message, piece: &Element) -> bool {
    message.text.is_empty() && !message.may_be_old && message.element.contains(Some(piece))
}

/// Notes that `element` may look different. Tells whether it is part of a known message, or holds one.
pub fn note_look(element: &Element) -> bool {
    WATCHED.with_borrow_mut(|all| {
        let mut is_related = false;
        for message in all {
            if message.element.contains(Some(element)) || element.contains(Some(&message.element)) {
                message.changed = true;
                is_related = true;
            }
        }
        is_related
    })
}

fn is_in_region(element: &Element) -> bool {
    let region = element.closest(REGIONS).ok().flatten();
    region.is_some_and(|region| !js::is(&region, "html,body") && !restless::is_restless(&region))
}

/// Whether it is in a box that is fixed to the window, at the top of the document, as a toast without a role is.
fn floats(element: &Element) -> bool {
    let lineage = std::iter::successors(Some(element.clone()), |inner| inner.parent_element());
    let layers: Vec<_> = lineage.take_while(|layer| layer.local_name() != "body").take(FLOATING_DEPTH + 1).collect();
    layers.len() <= FLOATING_DEPTH
        && layers.iter().find(|layer| js::style(layer, "position") == "fixed").is_some_and(could_hold_toasts)
        && !restless::is_restless(element)
}

/// A stack of toasts is small, or lets the pointer through. An application's own frame does neither.
fn could_hold_toasts(layer: &Element) -> bool {
    let is_small = f64::from(layer.client_height()) < dom::window().number("innerHeight") / 2.0;
    (is_small || js::style(layer, "pointerEvents") == "none")
        && !js::is(layer, WIDGETS)
        && !matches!(layer.query_selector(WIDGETS), Ok(Some(_)))
}

fn watch(element: Element, may_be_old: bool) {
    if !HEARS_LEAVING.replace(true) {
        let on_leave = Closure::<dyn Fn()>::new(hand_over).into_js_value();
        dom::window().add_event_listener_with_callback("pagehide", on_leave.unchecked_ref()).ok();
    }
    WATCHED.with_borrow_mut(|all| {
        // A list that is read out as it fills would otherwise be looked over once for each row.
        if all.len() == MAX_WATCHED {
            let Some(spare) = all.iter().position(|it| !it.changed && (it.told || it.text.is_empty())) else { return };
            all.remove(spare);
        }
        all.push(Message { element, text: String::new(), appeared: 0.0, told: false, may_be_old, changed: true });
    });
    if !WILL_LOOK_AGAIN.replace(true) {
        wasm_bindgen_futures::spawn_local(async {
            timer::sleep(FADE_IN_MS).await;
            WILL_LOOK_AGAIN.set(false);
            read_all();
        });
    }
}

/// Reads the messages that may have changed.
pub fn read() {
    WATCHED.with_borrow_mut(|all| {
        for message in all.iter_mut().filter(|it| it.changed || !it.element.is_connected()) {
            message.read();
        }
        all.retain(|message| message.element.is_connected());
    });
}

fn read_all() {
    WATCHED.with_borrow_mut(|all| all.iter_mut().for_each(|message| message.changed = true));
    read();
}

impl Message {
    fn read(&mut self) {
        self.changed = false;
        let text = shown_text(&self.element);
        // A count that runs on, or a text that is still being written, is the same message.
        let goes_on = !self.text.is_empty() && (shape(&text) == shape(&self.text) || text.starts_with(&self.text));
        if !goes_on {
            self.pass();
            self.appeared = timer::now();
            self.told = !text.is_empty() && std::mem::take(&mut self.may_be_old) && view::has_shown(&text);
        } else if shape(&text) != shape(&self.text) {
            self.told = false;
        }
        self.text = text;
    }

    fn pass(&self) {
        if self.told || self.text.is_empty() || tells_progress(&self.text) {
            return;
        }
        PASSED.with_borrow_mut(|passed| {
            if !passed.iter().any(|(text, _)| text.contains(&self.text)) {
                passed.retain(|(text, _)| !self.text.contains(text));
                passed.push((self.text.clone(), self.appeared));
                passed.drain(..passed.len().saturating_sub(MAX_PASSED));
            }
        });
    }
}

/// A view has been taken, so what shows now needs no telling.
pub fn mark_shown() {
    read_all();
    WATCHED.with_borrow_mut(|all| all.iter_mut().for_each(|message| message.told = !message.text.is_empty()));
}

pub fn take_passed() -> Vec<Passed> {
    read_all();
    let mut passed = PASSED.take();
    // A page may draw one message again and again.
    WATCHED.with_borrow(|all| passed.retain(|(text, _)| !all.iter().any(|it| it.text.contains(text))));
    let now = timer::now();
    passed.into_iter().map(|(text, appeared)| Passed { text, age_ms: (now - appeared) as u32 }).collect()
}

/// The document is going, and its messages would go with it.
fn hand_over() {
    for message in WATCHED.take() {
        message.pass();
    }
    let passed = take_passed();
    if !passed.is_empty() {
        background::notify(&PageNotice::Left { passed });
    }
}
