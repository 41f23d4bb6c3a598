//! Choosing a pane and scrolling it.

use std::cell::RefCell;

use protocol::{
    Result,
    page::act::{Direction, Scroll, Scrolled},
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs,
};
use web_sys::Element;

use super::aim;

/// A step keeps this share of the pane in sight, so that no line is skipped under a sticky header.
const OVERLAP: f64 = 0.15;

thread_local! {
    static LAST_USED: RefCell<Option<Element>> = const { RefCell::new(None) };
}

pub fn note_interaction(element: &Element) {
    LAST_USED.set(Some(element.clone()));
    reader::view::restless::heed(element);
}

pub fn scroll(call: Scroll) -> Result<Vec<Scrolled>> {
    let axis = Axis::of(call.direction);
    let pane = match &call.target {
        Some(target) => {
            let element = refs::resolve(target)?;
            note_interaction(&element);
            axis.pane_around(&element).or_else(|| axis.largest_pane(Some(&element))).or_else(|| axis.document())
        }
        None => default_pane(axis),
    };
    let window = axis.document().filter(|root| call.also_window && Some(root) != pane.as_ref());
    Ok(pane.iter().chain(&window).map(|pane| step(pane, call.direction, call.amount)).collect())
}

/// Scrolls as a key would, from the focused element.
pub fn from_keyboard(element: &Element, direction: Direction, amount: Option<f64>) {
    let axis = Axis::of(direction);
    if let Some(pane) = axis.pane_around(element).or_else(|| axis.document()) {
        step(&pane, direction, amount);
    }
}

/// Tells whether the list moved.
pub fn list_onwards(pane: &Element) -> bool {
    step(pane, Direction::Down, None).moved != 0
}

/// Tells whether the list moved.
pub fn list_to_start(pane: &Element) -> bool {
    step(pane, Direction::Top, None).moved != 0
}

fn default_pane(axis: Axis) -> Option<Element> {
    let dialog = dom::top_dialog();
    let usable = |element: &Element| {
        element.is_connected()
            && dom::is_visible(element)
            && dialog.as_ref().is_none_or(|top| js::is_within(element, top))
    };
    let last = LAST_USED
        .with_borrow(Clone::clone)
        .filter(usable)
        .and_then(|element| dom::parent(&element).map(|up| (element, up)));
    // A text area that was typed in is not what "scroll down" means.
    let around = last
        .and_then(|(element, up)| axis.pane_around(if js::is(&element, "textarea,select") { &up } else { &element }));
    around
        .or_else(|| dialog.as_ref().and_then(|top| axis.pane_around(top).or_else(|| axis.largest_pane(Some(top)))))
        .or_else(|| axis.document())
        .or_else(|| axis.largest_pane(None))
}

fn step(pane: &Element, direction: Direction, amount: Option<f64>) -> Scrolled {
    let axis = Axis::of(direction);
    let before = pane.number(axis.position);
    let amount = amount.unwrap_or_else(|| pane.number(axis.client) * (1.0 - OVERLAP));
    let distance = match direction {
        Direction::Down | Direction::Right => amount,
        Direction::Up | Direction::Left => -amount,
        Direction::Top => -pane.number(axis.content),
        Direction::Bottom => pane.number(axis.content),
    };
    pane.invoke("scrollBy", &[js::object(&[(axis.edge, distance.into()), ("behavior", "instant".into())])]);
    let position = pane.number(axis.position);
    let is_document = Some(pane) == root().as_ref();
    // Scroll events come with the next frame, and a hidden tab draws none.
    if position != before && dom::document().flag("hidden") {
        let target = if is_document { dom::document().into() } else { web_sys::EventTarget::from(pane.clone()) };
        js::fire(&target, "Event", "scroll", &[("bubbles", is_document.into())]);
    }
    let range = axis.range(pane);
    Scrolled {
        pane: (!is_document).then(|| pane_label(pane)),
        moved: (position - before).round() as i32,
        // Panes that start at their far end, as chats do, count downwards from zero.
        position: (if position < 0.0 { range + position } else { position }).round() as i32,
        range: range as i32,
    }
}

fn pane_label(pane: &Element) -> String {
    match refs::of(pane) {
        Some(id) if dom::name(pane).is_empty() => format!("pane [{id}]"),
        _ => aim::describe(pane),
    }
}

pub fn into_view(element: &Element, block: &str) {
    let options = js::object(&[("block", block.into()), ("inline", "nearest".into()), ("behavior", "instant".into())]);
    element.invoke("scrollIntoView", &[options]);
}

/// Scrolls the pane around `element` so that what is now at height `y` comes to the middle of the window.
pub fn centre_on(element: &Element, y: f64) {
    from_keyboard(element, Direction::Down, Some(y - dom::window().number("innerHeight") / 2.0));
}

fn root() -> Option<Element> {
    dom::document().element("scrollingElement")
}

/// The DOM's names for one axis.
#[derive(Clone, Copy)]
struct Axis {
    position: &'static str,
    content: &'static str,
    client: &'static str,
    overflow: &'static str,
    edge: &'static str,
}

impl Axis {
    fn of(direction: Direction) -> Self {
        let [position, content, client, overflow, edge] = if direction.is_sideways() {
            ["scrollLeft", "scrollWidth", "clientWidth", "overflowX", "left"]
        } else {
            ["scrollTop", "scrollHeight", "clientHeight", "overflowY", "top"]
        };
        Self { position, content, client, overflow, edge }
    }

    fn range(self, element: &Element) -> f64 {
        element.number(self.content) - element.number(self.client)
    }

    fn is_pane(self, element: &Element) -> bool {
        // The body hands its overflow to the window, unless the root element has one of its own.
        let is_window = match element.local_name().as_str() {
            "html" => true,
            "body" => dom::parent(element).is_some_and(|html| js::style(&html, self.overflow) == "visible"),
            _ => false,
        };
        !is_window
            && self.range(element) > 1.0
            && matches!(js::style(element, self.overflow).as_str(), "auto" | "scroll")
    }

    fn pane_around(self, element: &Element) -> Option<Element> {
        js::ancestry(element).find(|ancestor| self.is_pane(ancestor))
    }

    /// The document, if a person could scroll it.
    fn document(self) -> Option<Element> {
        let overflow = |part| dom::document().element(part).map(|element| js::style(&element, self.overflow));
        let overflow = overflow("documentElement").filter(|value| value != "visible").or_else(|| overflow("body"));
        root().filter(|root| self.range(root) > 1.0 && !matches!(overflow.as_deref(), Some("hidden" | "clip")))
    }

    /// The pane with the most area on show. A grid of hit tests finds it without a walk of the document.
    fn largest_pane(self, inside: Option<&Element>) -> Option<Element> {
        const GRID: u8 = 7;
        let window = dom::window();
        let (width, height) = (window.number("innerWidth"), window.number("innerHeight"));
        let share = |index: u8| (f64::from(index) + 0.5) / f64::from(GRID);
        let shown = |pane: &Element| {
            aim::boxes(pane).first().and_then(aim::Area::in_viewport).map_or(0, |area| area.size() as u32)
        };
        (0..GRID * GRID)
            .filter_map(|cell| dom::at_point(width * share(cell % GRID), height * share(cell / GRID)))
            .filter_map(|hit| self.pane_around(&hit))
            .filter(|pane| inside.is_none_or(|outer| js::is_within(pane, outer)))
            .max_by_key(shown)
    }
}
