//! Describing elements for workflows, and recording the user.

mod cards;
pub mod lists;
mod place;
pub mod pointing;
mod presses;
pub mod recorder;
mod reveal;
mod selector;
mod sketch;

use ax::{Attr, Element as _, Flag, Tag};
use protocol::{
    Result, error,
    input::Point,
    page::{
        Target,
        guard::secret_kind,
        steps::{FindEmptySpot, GetLook, GetStatus, Look, Place, Sight, Sighting, Survey, TEXT},
    },
    safety::SecretKind,
};
use reader::{
    dom::{self, El},
    js::{self, Dynamic},
    refs,
};
use sketch::{Sketch, holds_choices, invites_clicks};
use wasm_bindgen::prelude::*;
use web_sys::{Element, Event};

pub fn look(_: GetLook) -> Result<Look> {
    Ok(Sketch::new()?.look())
}

pub fn status(_: GetStatus) -> Result<u16> {
    let entries = dom::window().prop("performance").invoke("getEntriesByType", &["navigation".into()]);
    Ok(entries.prop("0").number("responseStatus") as u16)
}

pub fn survey(Survey { role, name }: Survey) -> Result<Vec<Place>> {
    let sketch = Sketch::new()?;
    let found = sketch.namesakes(&role, &name);
    let complete = |(place, &index): (Place, &usize)| {
        let element = &sketch.nodes[index].element;
        let value = match role.as_str() {
            TEXT => sketch.value_after(index, &name).unwrap_or_default(),
            _ if sketch.nodes[index].role.is_checkable() => element.is(Flag::Checked).to_string(),
            _ if element.tag().is_field() => dom::value(element.web()),
            "button" => js::is(element.web(), "[aria-expanded=true],details[open]>summary").to_string(),
            _ => String::new(),
        };
        Place { target: refs::of(element.web()), value, ..place }
    };
    Ok(sketch.places(&found).into_iter().zip(&found).map(complete).collect())
}

pub fn sight(Sight { target }: Sight) -> Result<Sighting> {
    let element = El::new(&match target {
        Target::Ref(target) => refs::element(target)?,
        other => refs::resolve(&other)?,
    });
    // An action brings the pointer to such a control by itself, and a replay must do so before it can find it.
    let is_hidden = !js::is(element.web(), "input,select") && cards::is_parked(element.web());
    let sketch = Sketch::showing(is_hidden.then_some(&element))?;
    let mut sighting = sketch.sight(&element)?;
    if is_hidden {
        let shown = js::ancestry(element.web()).find(|outer| !cards::is_parked(outer));
        sighting.revealer = shown.and_then(|shown| sketch.revealer(&element, &shown));
    }
    Ok(sighting)
}

pub fn empty_spot(_: FindEmptySpot) -> Result<Option<Point>> {
    const SHARES: [f64; 9] = [0.5, 0.3, 0.7, 0.15, 0.85, 0.05, 0.95, 0.01, 0.98];
    let (sketch, window) = (Sketch::new()?, dom::window());
    let (width, height) = (window.number("innerWidth"), window.number("innerHeight"));
    let mut points = SHARES.iter().rev().flat_map(|x| SHARES.map(|y| Point { x: x * width, y: y * height }));
    let is_empty = |element: Element| {
        let element = El::new(&element);
        let is_bare = |index| sketch.pieces.iter().all(|piece| piece.owner != index) && sketch.unit_at(index).is_none();
        pressed(&element).is_none()
            && !js::is(element.web(), "iframe,frame,embed,object,canvas,video,img")
            && sketch.node_of(&element).is_some_and(is_bare)
    };
    Ok(points.find(|at| dom::at_point(at.x, at.y).is_some_and(is_empty)))
}

impl Sketch {
    /// The element, or the control that it is part of.
    fn sight(&self, element: &El) -> Result<Sighting> {
        if matches!(element.tag(), Tag::Body | Tag::Html) && !dom::role(element.web()).is_text_entry() {
            return Ok(Sighting { look: self.look(), ..Sighting::default() });
        }
        let meant = control_of(element).unwrap_or(element.clone());
        let index = self.node_of(&meant).ok_or_else(hidden)?;
        let mut sighting = self.sight_as(index, self.role_name(index), self.name(index))?;
        sighting.place.target = refs::existing(meant.web());
        sighting.secret = secret_of(&meant, &sighting.name);
        let list = dom::parent(meant.web()).and_then(|outer| js::closest(&outer, "[role=combobox],[role=listbox]"));
        sighting.in_list = list.is_some();
        sighting.in_toolbar = js::closest(meant.web(), "[role=toolbar],[role=menubar]").is_some();
        sighting.value = match self.nodes[index].role {
            role if role.is_text_entry() && sighting.secret.is_none() => recorder::value_of(meant.web()),
            role if role.is_checkable() && matches!(meant.tag(), Tag::Input | Tag::Label) => {
                meant.control().as_ref().unwrap_or(&meant).is(Flag::Checked).to_string()
            }
            _ => String::new(),
        };
        Ok(sighting)
    }

    fn sight_as(&self, index: usize, role: &str, name: String) -> Result<Sighting> {
        let found = self.namesakes(role, &name);
        let own = found.iter().position(|&it| self.lineage(it).any(|outer| outer == index)).ok_or_else(hidden)?;
        let mut twins = self.places(&found);
        let mut place = twins.remove(own);
        if twins.is_empty() {
            place.rings.truncate(self.rings_in_region(found[own]));
        }
        Ok(Sighting { role: role.into(), name, place, twins, look: self.look(), ..Sighting::default() })
    }

    /// Something to hover over for `control` to show, given that it showed with the pointer over `over`. What a row
    /// says first is taken for the row, as that stays the same whichever cell the pointer came in by.
    fn revealer(&self, control: &El, over: &Element) -> Option<Box<Sighting>> {
        let (own, over) = (self.node_of(control)?, self.node_of(&El::new(over))?);
        let card = self.card_of(own).filter(|&card| self.lineage(over).any(|outer| outer == card));
        let scope = card.or_else(|| self.lineage(over).find(|&outer| !self.nodes[outer].pieces.is_empty()))?;
        let first = self.title(scope).or(self.pieces.get(self.nodes[scope].pieces.start))?;
        let sighting = self.sight(&self.nodes[first.owner].element).ok().filter(|_| first.owner != own)?;
        Some(Box::new(Sighting { look: Look::default(), ..sighting }))
    }

    /// The row or card that the node is, or is in.
    fn unit_at(&self, index: usize) -> Option<usize> {
        let is_small = |&outer: &usize| self.nodes[outer].pieces.len() <= cards::MAX_CARD_PIECES;
        self.lineage(index).take_while(is_small).find(|&outer| self.title(outer).is_some() && self.is_unit(outer))
    }
}

fn hidden() -> protocol::Error {
    error!(NotFound, "The element is not shown, so a workflow cannot describe it.")
}

fn listen(events: &[&str], listener: &Closure<dyn Fn(Event)>, on: bool) {
    let method = if on { "addEventListener" } else { "removeEventListener" };
    for &name in events {
        dom::window().invoke(method, &[name.into(), listener.as_ref().clone(), true.into()]);
    }
}

/// What a click on `element` is meant for, if that shows that it takes clicks.
fn pressed(element: &El) -> Option<El> {
    control_of(element).or_else(|| within_list(element).take_while(invites_clicks).last())
}

/// The element and its ancestors, short of a list box that it is a choice of.
fn within_list(element: &El) -> impl Iterator<Item = El> {
    element.lineage().take_while(move |it| it == element || !holds_choices(it, dom::role(it.web())))
}

/// The control that input to `element` goes to: one that holds it, or the one that it labels.
fn control_of(element: &El) -> Option<El> {
    within_list(element).find_map(|it| match it.tag() {
        _ if dom::role(it.web()).is_control() => Some(shown_for(it)),
        Tag::Label => it.control(),
        _ => None,
    })
}

/// A hidden checkbox is known by the label that is drawn in its place.
fn shown_for(control: El) -> El {
    let is_hidden = control.tag() == Tag::Input && !ax::sight::is_rendered(&control);
    is_hidden.then(|| control.labels().into_iter().next()).flatten().unwrap_or(control)
}

fn secret_of(field: &El, name: &str) -> Option<SecretKind> {
    let attr = |attr| field.attr(attr).unwrap_or_default();
    let hints = [attr(Attr::Name), attr(Attr::Id), name.into()].join(" ");
    let known =
        (field.tag() == Tag::Input).then(|| secret_kind(&field.input_type(), &attr(Attr::Autocomplete), &hints));
    known.flatten().or_else(|| dom::is_secret(field.web()).then_some(SecretKind::Password))
}
