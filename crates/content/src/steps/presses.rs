//! What the user does with the pointer while they teach: clicks of every kind, and drags.

use std::cell::RefCell;

use ax::{Element as _, Role, Tag};
use protocol::{
    input::{Button, Point},
    page::steps::{AREA, Deed, Sighting, Taught},
    workflows::Clicking,
};
use reader::{
    dom::{self, El},
    js::{self, Dynamic},
    timer,
};
use web_sys::{Element, Event};

use super::{
    cards::are_alike,
    pressed,
    recorder::{held_keys, taught, unfit},
    reveal,
    sketch::Sketch,
};

const DOUBLE_CLICK_MS: f64 = 450.0;
/// A press that ends further from where it began is a drag.
const DRAG_PIXELS: f64 = 12.0;
/// An element that says no more than this is known by what it says.
const FEW_PIECES: usize = 4;

struct Press {
    element: Element,
    at: Point,
    when: f64,
    /// The text that was selected before it. A press on what cannot be selected leaves that as it is.
    selected: String,
    /// The page before it could react. It is dropped when the press ends.
    sketch: Option<Sketch>,
}

thread_local!(static PRESS: RefCell<Option<Press>> = const { RefCell::new(None) });

pub fn down(event: &Event) -> Option<Taught> {
    let at = js::event_point(event);
    let (element, earlier) = (dom::at_point(at.x, at.y)?, PRESS.take());
    let button = match event.number("button") as i32 {
        0 => Button::Left,
        1 => Button::Middle,
        2 => Button::Right,
        _ => return None,
    };
    let is_again = |earlier: Press| earlier.element == element && timer::now() - earlier.when < DOUBLE_CLICK_MS;
    if button == Button::Left && earlier.is_some_and(is_again) {
        return Some(Taught { deed: Deed::Again, sighting: Sighting::default() });
    }
    let Ok(sketch) = Sketch::new() else { return Some(unfit("a click in a page that is too large")) };
    let clicking = Clicking { button, double: false, holding: held_keys(event).join("+") };
    let click = click(&sketch, &El::new(&element), clicking)?;
    let is_on_field = pressed(&El::new(&element)).is_some_and(|target| dom::role(target.web()).is_text_entry());
    if button == Button::Left && click.deed != Deed::ClickAway && !is_on_field {
        PRESS.set(Some(Press { element, at, when: timer::now(), selected: selected(), sketch: Some(sketch) }));
    }
    Some(click)
}

pub fn click(sketch: &Sketch, element: &El, clicking: Clicking) -> Option<Taught> {
    if js::is(element.web(), "canvas") {
        return Some(unfit("a click in a drawing"));
    }
    let is_plain = clicking == Clicking::default();
    let Some(target) = pressed(element).filter(|target| !is_backdrop(sketch, target)) else {
        let deed = if is_plain { Deed::Touch } else { Deed::Click(clicking) };
        return Some(match wording_at(sketch, element) {
            Some(wording) => taught(sketch, &wording, deed),
            None if is_plain => {
                Taught { deed: Deed::ClickAway, sighting: Sighting { look: sketch.look(), ..<_>::default() } }
            }
            None => unfit("a click with a key held, or a right-click, on an empty part of the page"),
        });
    };
    let role = dom::role(target.web());
    if role.is_text_entry() || role == Role::Combobox && js::is(target.web(), "input,textarea") {
        return is_plain.then(|| taught(sketch, &target, Deed::Touch));
    }
    // Their values are what counts, and `input` tells of those.
    let holds_value = matches!(target.tag(), Tag::Input | Tag::Label) && role != Role::Button && role != Role::Combobox;
    let takes_files = js::is(&target.web().element("control").unwrap_or(target.web().clone()), "[type=file]");
    if holds_value || takes_files || target.tag() == Tag::Select {
        return None;
    }
    let mut click = taught(sketch, &target, Deed::Click(clicking));
    click.sighting.revealer = reveal::revealer(target.web()).and_then(|over| sketch.revealer(&target, &over));
    Some(click)
}

/// A list or a pane that holds the real targets, and was hit between them.
fn is_backdrop(sketch: &Sketch, target: &El) -> bool {
    dom::role(target.web()) == Role::Listbox
        && target.tag() != Tag::Select
        && sketch.node_of(target).is_some_and(|index| sketch.nodes[index].pieces.len() > FEW_PIECES)
}

/// The words that were clicked or, in an empty part of a row or card, its first ones that are no control.
fn wording_at(sketch: &Sketch, element: &El) -> Option<El> {
    let index = sketch.node_of(element)?;
    let (node, says) = (&sketch.nodes[index], |owner| sketch.pieces.iter().any(|piece| piece.owner == owner));
    if says(index) && node.pieces.len() <= FEW_PIECES {
        return Some(node.element.clone());
    }
    let owners = sketch.pieces[sketch.nodes[sketch.unit_at(index)?].pieces.clone()].iter();
    let worded =
        owners.filter(|piece| piece.text.contains(char::is_alphabetic)).map(|piece| &sketch.nodes[piece.owner]);
    worded.map(|node| node.element.clone()).find(|element| pressed(element).is_none())
}

/// Ends a press, by the button's release or by the end of a drag that the browser ran.
pub fn up(event: &Event) -> Option<Taught> {
    let (source, from, sketch) = PRESS
        .with_borrow_mut(|press| press.as_mut().and_then(|it| Some((it.element.clone(), it.at, it.sketch.take()?))))?;
    let at = js::event_point(event);
    let now = selected();
    let is_new = PRESS.with_borrow(|press| press.as_ref().is_some_and(|press| press.selected != now));
    let selects_text = event.type_() == "pointerup" && !now.is_empty() && is_new;
    if at.distance(from) < DRAG_PIXELS || selects_text {
        return None;
    }
    let destination = destination(&sketch, &source, &beneath_drag(&sketch, at)?)?;
    Some(destination.map_or_else(
        |_| unfit("a drag to something that has no words"),
        |sighting| Taught { deed: Deed::Drop, sighting },
    ))
}

/// What lies at the point, but for the picture or the sheet that the page has put over it for the drag.
fn beneath_drag(sketch: &Sketch, at: Point) -> Option<Element> {
    let was_there = |element: &Element| sketch.nodes.iter().any(|node| node.element.web() == element);
    let top = dom::at_point(at.x, at.y)?;
    let all = js::items(&dom::document().invoke("elementsFromPoint", &[at.x.into(), at.y.into()]));
    let is_overlay = !was_there(&top) && js::ancestry(&top).find(was_there).is_none_or(|it| js::is(&it, "body,html"));
    all.into_iter().find(|element| is_overlay && was_there(element)).or(Some(top))
}

fn selected() -> String {
    dom::window().invoke("getSelection", &[]).invoke("toString", &[]).as_string().unwrap_or_default()
}

/// Where a drag ended, in terms of the page as it was before. None if nothing was moved.
fn destination(sketch: &Sketch, source: &Element, under: &Element) -> Option<protocol::Result<Sighting>> {
    let start = sketch.node_of(&El::new(source))?;
    let moved = sketch.unit_at(start).unwrap_or(start);
    let card = sketch.nodes[moved].element.web();
    let home = sketch.nodes[moved].parent.map(|parent| sketch.nodes[parent].element.web().clone());
    let over_card = js::ancestry(under).find(|it| it == card || are_alike(it, card));
    let aim = match over_card {
        // In another list, the list is meant and not the card that happens to be there.
        Some(other) if other.parent_element() != home => other.parent_element()?,
        // A sortable list has put the card under the pointer. It took the place of the one that is now beside it.
        Some(other) if other == *card => {
            let was_at = |neighbour: &Element| sketch.node_of(&El::new(neighbour));
            let earlier = card.next_element_sibling().filter(|next| was_at(next).is_some_and(|at| at < moved));
            earlier.or(card.previous_element_sibling().filter(|last| was_at(last).is_some_and(|at| at > moved)))?
        }
        _ => under.clone(),
    };
    let (aim, is_small) = (El::new(&aim), |index: usize| (1..=FEW_PIECES).contains(&sketch.nodes[index].pieces.len()));
    let index = sketch.node_of(&aim)?;
    let area =
        sketch.lineage(index).find_map(|outer| Some((outer, sketch.title(outer).filter(|_| sketch.is_unit(outer))?)));
    Some(match area {
        _ if pressed(&aim).is_some_and(|target| sketch.node_of(&target).is_some_and(is_small)) => sketch.sight(&aim),
        Some((outer, title)) => sketch.sight_as(outer, AREA, title.text.clone()),
        None if is_small(index) => sketch.sight(&aim),
        None => Err(super::hidden()),
    })
}
