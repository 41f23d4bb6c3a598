//! What an action changes for the eye without changing a line: the selection, and how an element is drawn.

use std::cell::RefCell;

use ax::{
    Role,
    calls::{Change, ChangeKind},
    escape::clean,
    line::{Control, Kind, Line, Part},
};
use protocol::text::clip;
use web_sys::Element;

use super::{query, restless};
use crate::{dom, refs};

/// These decide how an element is drawn.
const ATTRIBUTES: [&str; 8] = ["class", "style", "src", "d", "fill", "href", "transform", "data-state"];
/// Classes with these words only follow the pointer and the focus.
const FLEETING: [&str; 9] = ["hover", "focus", "ripple", "wave", "anim", "press", "touch", "dirty", "pristine"];
const MAX_NOTED: usize = 40;
const MAX_TOLD: usize = 3;
const MAX_SELECTION_CHARS: usize = 200;

struct Before {
    element: Element,
    /// The attribute and its first value. None if style rules have shown or hidden the element.
    attribute: Option<(String, String)>,
}

thread_local! {
    static NOTED: RefCell<Vec<Before>> = const { RefCell::new(Vec::new()) };
    static SELECTED: RefCell<String> = const { RefCell::new(String::new()) };
}

pub fn begin() {
    NOTED.take();
    SELECTED.set(query::selected());
}

/// Whether there is anything to tell, which is left to be told.
pub fn have_changed() -> bool {
    SELECTED.with_borrow(|before| *before != query::selected())
        || NOTED.with_borrow(|noted| noted.iter().any(|before| how(before).is_some()))
}

/// The action has changed a line, so its other marks need no telling.
pub fn forget() {
    NOTED.take();
}

pub fn note_attribute(element: &Element, name: &str, old: Option<String>) {
    if ATTRIBUTES.contains(&name) {
        note(Before { element: element.clone(), attribute: Some((name.into(), old.unwrap_or_default())) });
    }
}

pub fn note_sight(element: &Element) {
    note(Before { element: element.clone(), attribute: None });
}

fn note(before: Before) {
    fn name(it: &Before) -> Option<&str> {
        it.attribute.as_ref().map(|(name, _)| name.as_str())
    }
    NOTED.with_borrow_mut(|noted| {
        let is_known = || noted.iter().any(|it| it.element == before.element && name(it) == name(&before));
        if restless::action_began().is_some() && noted.len() < MAX_NOTED && !is_known() {
            noted.push(before);
        }
    });
}

fn noted(line: Line) -> Change {
    Change { kind: ChangeKind::Noted, line, other: None }
}

/// The note of what is selected, if anything is.
pub fn selection() -> Option<Line> {
    let text = clean(&clip(&query::selected(), MAX_SELECTION_CHARS));
    (!text.is_empty()).then(|| Line::note(format!("Selected text: \"{text}\"")))
}

/// How the selection has changed since this was last asked. That it has ended is told only for want of `other_news`.
pub fn selection_change(other_news: bool) -> Option<Change> {
    let now = query::selected();
    if SELECTED.replace(now.clone()) == now {
        return None;
    }
    selection().or_else(|| (!other_news).then(|| Line::note("No text is selected any more."))).map(noted)
}

/// The elements that are now drawn differently. This is for an action that has changed no line.
pub fn restyled() -> Vec<Change> {
    let mut told: Vec<Element> = Vec::new();
    let mut changes = Vec::new();
    for before in NOTED.take() {
        let Some(how) = how(&before) else { continue };
        // An icon is known by the control that it is on.
        let near = std::iter::successors(Some(before.element.clone()), |it| dom::parent(it)).take(4);
        let element = near.into_iter().find(|it| refs::existing(it).is_some()).unwrap_or(before.element);
        if told.len() < MAX_TOLD && !told.contains(&element) {
            let target = refs::existing(&element).or_else(|| refs::of(&element));
            let role = target.and_then(refs::role).unwrap_or(Role::Generic);
            let control = Control::new(role, &clip(&dom::name(&element), 80), target);
            let parts = [Part::Control(control), Part::Text(format!(" looks different ({})", clean(&clip(&how, 80))))];
            changes.push(noted(Line::new(Kind::Control, parts)));
            told.push(element);
        }
    }
    changes
}

fn how(Before { element, attribute }: &Before) -> Option<String> {
    let rect = element.get_bounding_client_rect();
    let is_drawn = rect.width() > 1.0 && rect.height() > 1.0 && dom::is_visible(element);
    if !is_drawn || restless::is_restless(element) || element.matches("html,body") == Ok(true) {
        return None;
    }
    let Some((name, old)) = attribute else { return Some("it is now drawn".into()) };
    let new = element.get_attribute(name).unwrap_or_default();
    if name != "class" {
        return (*old != new).then(|| format!("its {name} changed"));
    }
    let only_in = |these: &str, those: &str, sign: char| -> Vec<String> {
        let is_lasting = |class: &&str| !FLEETING.iter().any(|word| class.to_ascii_lowercase().contains(word));
        let own = these.split_ascii_whitespace().filter(|class| !those.split_ascii_whitespace().any(|it| it == *class));
        own.filter(is_lasting).map(|class| format!("{sign}{class}")).collect()
    };
    let differing = [only_in(&new, old, '+'), only_in(old, &new, '-')].concat();
    (!differing.is_empty()).then(|| dom::passwords::scrub(format!("class {}", differing.join(" "))))
}
