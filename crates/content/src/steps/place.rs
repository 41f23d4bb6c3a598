//! Where an element stands in a [`Sketch`].

use std::ops::Range;

use ax::{Attr, Element as _, Role, Tag};
use protocol::page::steps::{AREA, CLICKABLE, Place, Ring, TEXT};
use reader::js;

use super::{
    cards::{are_alike, is_parked},
    sketch::{Kind, Node, Sketch, holds_choices, invites_clicks},
};

const MAX_RINGS: usize = 6;
const MAX_RING_PIECES: usize = 80;
/// With more twins than this they are rows, and what lies beyond a row would be sent once for each.
const FEW_TWINS: usize = 8;

struct Heading {
    node: usize,
    /// The element whose content it is the heading of.
    owner: usize,
}

impl Sketch {
    pub fn role_name(&self, index: usize) -> &'static str {
        if self.roves(index) { CLICKABLE } else { self.own_role(index) }
    }

    fn own_role(&self, index: usize) -> &'static str {
        Some(self.nodes[index].role).filter(|role| role.is_control()).map_or(CLICKABLE, Role::as_str)
    }

    /// Some lists make a button of whichever row has the focus. Its like in the other rows has no role.
    fn roves(&self, index: usize) -> bool {
        let own = &self.nodes[index].element;
        let is_plain_like = |other: &Node| {
            !other.role.is_control() && other.element.tag() == own.tag() && are_alike(own.web(), other.element.web())
        };
        self.nodes[index].role == Role::Button
            && self.lineage(index).any(|outer| matches!(self.nodes[outer].role, Role::Row | Role::Listitem))
            && self.nodes.iter().any(is_plain_like)
    }

    /// The elements with this role and name. Of nested clickables that say the same, the innermost stands for all.
    pub fn namesakes(&self, role: &str, name: &str) -> Vec<usize> {
        match role {
            AREA => return self.areas(name),
            TEXT => return self.labels(name),
            _ => {}
        }
        let mut found: Vec<usize> = Vec::new();
        for index in 0..self.nodes.len() {
            let may_rove = role == CLICKABLE && self.nodes[index].role == Role::Button;
            if self.own_role(index) != role && !may_rove || !self.name(index).eq_ignore_ascii_case(name) {
                continue;
            }
            if role == CLICKABLE {
                let control = self.lineage(index).find(|&outer| self.nodes[outer].role.is_control());
                let is_open = |it: usize| {
                    holds_choices(&self.nodes[it].element, self.nodes[it].role) || it == index && self.roves(it)
                };
                let in_control = control.is_some_and(|control| !is_open(control));
                if in_control || name.is_empty() && !invites_clicks(&self.nodes[index].element) {
                    continue;
                }
                found.pop_if(|last| self.lineage(index).any(|outer| outer == *last));
            }
            found.push(index);
        }
        found
    }

    /// The places of elements that are each other's twins.
    pub fn places(&self, twins: &[usize]) -> Vec<Place> {
        let headings = self.headings();
        (0..twins.len()).map(|nth| self.place(twins, nth, &headings)).collect()
    }

    fn place(&self, twins: &[usize], nth: usize, headings: &[Heading]) -> Place {
        let (index, node) = (twins[nth], &self.nodes[twins[nth]]);
        let start = node.pieces.start;
        let outer = || self.lineage(index).skip(1);
        let container = outer().find(|&outer| self.is_container(outer));
        let item = outer().find(|&outer| matches!(self.nodes[outer].role, Role::Row | Role::Listitem | Role::Article));
        let neighbours = [twins.get(nth.wrapping_sub(1)), twins.get(nth + 1)];
        let holds_twin = |outer| neighbours.into_iter().flatten().any(|&twin| self.lineage(twin).any(|it| it == outer));
        let reach = outer().take_while(|&outer| twins.len() <= FEW_TWINS || !holds_twin(outer));
        let above = headings.iter().rfind(|heading| self.nodes[heading.node].pieces.end <= start);
        let href =
            node.element.attr(Attr::Href).filter(|href| href.contains(['/', '?']) && !href.starts_with("javascript"));
        Place {
            target: None,
            within: container.map(|container| self.container_name(container)).unwrap_or_default(),
            heading: self.heading_over(index, headings).map(|heading| self.name(heading)).unwrap_or_default(),
            above: above.map(|heading| self.name(heading.node)).unwrap_or_default(),
            href: href.unwrap_or_default(),
            after: self.pieces[..start]
                .iter()
                .rfind(|it| it.kind != Kind::Label)
                .map(|it| it.text.clone())
                .unwrap_or_default(),
            shows: if self.name(index).is_empty() { self.shows(index) } else { String::new() },
            value: String::new(),
            disabled: js::is(node.element.web(), ":disabled,[aria-disabled=true]"),
            tucked_away: twins.len() <= FEW_TWINS && is_parked(node.element.web()),
            in_item: item.is_some(),
            rings: self.rings(index, reach, item.or(container).unwrap_or(0)),
        }
    }

    /// A field holds no text, but its form sends it under a name.
    fn shows(&self, index: usize) -> String {
        let Node { element, role, shows, .. } = &self.nodes[index];
        let is_typed_in = element.tag().is_field() && (role.is_text_entry() || *role == Role::Spinbutton);
        element.attr(Attr::Name).filter(|_| is_typed_in).unwrap_or_else(|| shows.clone())
    }

    /// How many of the node's rings lie in its own region. What another one shows, such as a sidebar, is not about it.
    pub fn rings_in_region(&self, index: usize) -> usize {
        let region = self.lineage(index).find(|&outer| matches!(self.nodes[outer].role, Role::Region | Role::Main));
        self.rings(index, self.lineage(index).skip(1).take_while(|&outer| outer >= region.unwrap_or(0)), 0).len()
    }

    /// `edge` is the last ancestor that is not outside.
    fn rings(&self, index: usize, ancestors: impl Iterator<Item = usize>, edge: usize) -> Vec<Ring> {
        let is_link = self.nodes[index].role == Role::Link;
        let (mut rings, mut inner) = (Vec::new(), self.nodes[index].pieces.clone());
        let card = self.card_of(index);
        for outer in ancestors {
            let Range { start, end } = self.nodes[outer].pieces;
            let mut ring =
                Ring { outside: outer < edge, in_card: card.is_some_and(|card| outer >= card), ..Ring::default() };
            for piece in
                self.pieces[start..inner.start].iter().chain(&self.pieces[inner.end..end]).take(MAX_RING_PIECES)
            {
                match piece.kind {
                    _ if piece.text.is_empty() => {}
                    Kind::Live | Kind::Muted => {}
                    Kind::Label => ring.labels.push(piece.text.clone()),
                    Kind::Link if is_link => ring.labels.push(piece.text.clone()),
                    Kind::Text | Kind::Heading | Kind::Link => ring.texts.push(piece.text.clone()),
                }
            }
            inner = start..end;
            if ring.texts.len() + ring.labels.len() > 0 {
                rings.push(ring);
            }
            if rings.len() == MAX_RINGS || inner.len() > MAX_RING_PIECES {
                break;
            }
        }
        rings
    }

    fn is_container(&self, index: usize) -> bool {
        use Role::*;
        let node = &self.nodes[index];
        matches!(node.element.tag(), Tag::Form | Tag::Fieldset)
            || node.role.is_dialog()
            || matches!(node.role, Form | Search | Radiogroup | Navigation | Banner | Contentinfo | Complementary)
    }

    fn container_name(&self, index: usize) -> String {
        let node = &self.nodes[index];
        let role = if node.element.tag() == Tag::Form { Role::Form } else { node.role };
        format!("{} {}", role.as_str(), ax::name(&node.element)).trim_end().into()
    }

    fn headings(&self) -> Vec<Heading> {
        let all = || (0..self.nodes.len()).filter(|&index| self.nodes[index].role == Role::Heading);
        let is_h1 = |&index: &usize| self.nodes[index].element.tag() == Tag::H1;
        let title = all().find(is_h1).filter(|_| all().filter(is_h1).count() == 1);
        let owner = |node: usize| {
            let holds_more = |&outer: &usize| {
                let (outer, own) = (&self.nodes[outer], &self.nodes[node]);
                outer.pieces != own.pieces && !matches!(outer.element.tag(), Tag::Header | Tag::Hgroup)
            };
            // The page's one title is over all of it, wherever it stands.
            self.lineage(node).find(holds_more).filter(|_| title != Some(node)).unwrap_or(0)
        };
        all().map(|node| Heading { node, owner: owner(node) }).collect()
    }

    /// The heading of the nearest ancestor that has one. None reaches into a dialog or a landmark.
    fn heading_over(&self, index: usize, headings: &[Heading]) -> Option<usize> {
        let own = &self.nodes[index].pieces;
        for outer in self.lineage(index).skip(1) {
            let (mut before, mut count, mut only) = (None, 0, None);
            for heading in headings.iter().filter(|heading| heading.owner == outer) {
                let pieces = &self.nodes[heading.node].pieces;
                if !pieces.contains(&own.start) {
                    (count, only) = (count + 1, Some(heading.node));
                    before = only.filter(|_| pieces.end <= own.start).or(before);
                }
            }
            let found = before.or(only.filter(|_| count == 1));
            let is_apart =
                self.is_container(outer) && !matches!(self.nodes[outer].element.tag(), Tag::Form | Tag::Fieldset);
            if found.is_some() || is_apart {
                return found;
            }
        }
        None
    }
}
