//! The rows, cards and columns of a [`Sketch`], and its labelled values.

use ax::{Element as _, Role, Tag};
use reader::{
    dom,
    js::{self, Dynamic},
};
use web_sys::Element;

use super::{
    lists::text_of,
    sketch::{Kind, Piece, Sketch},
};

/// An element that says more than this is a part of the page.
pub const MAX_CARD_PIECES: usize = 80;

impl Sketch {
    /// Whether the node is one of several that are built alike.
    pub fn is_unit(&self, index: usize) -> bool {
        let node = &self.nodes[index];
        matches!(node.role, Role::Row | Role::Listitem | Role::Article)
            || !node.role.is_cell() && has_lookalike(node.element.web())
    }

    /// The nearest unit around the node that has words besides the node's own.
    pub fn card_of(&self, index: usize) -> Option<usize> {
        let own = &self.nodes[index].pieces;
        let says_more = |&outer: &usize| {
            self.nodes[outer].pieces.clone().any(|at| !own.contains(&at) && is_wording(&self.pieces[at]))
        };
        let small = self.lineage(index).skip(1).take_while(|&outer| self.nodes[outer].pieces.len() <= MAX_CARD_PIECES);
        small.filter(says_more).find(|&outer| self.is_unit(outer))
    }

    /// The first piece in the node that has words.
    pub fn title(&self, index: usize) -> Option<&Piece> {
        self.pieces[self.nodes[index].pieces.clone()].iter().find(|piece| is_wording(piece))
    }

    /// The units with this title. Of nested ones, the innermost stands for all.
    pub fn areas(&self, name: &str) -> Vec<usize> {
        let mut found: Vec<usize> = Vec::new();
        for index in 0..self.nodes.len() {
            if self.title(index).is_some_and(|title| title.text.eq_ignore_ascii_case(name)) && self.is_unit(index) {
                found.pop_if(|last| self.lineage(index).any(|outer| outer == *last));
                found.push(index);
            }
        }
        found
    }

    /// The nodes that say this label, and have a value after it.
    pub fn labels(&self, label: &str) -> Vec<usize> {
        let saying = self.pieces.iter().filter(|piece| as_label(piece).eq_ignore_ascii_case(label));
        saying.map(|piece| piece.owner).filter(|&owner| self.value_after(owner, label).is_some()).collect()
    }

    /// The label of the value that the node is part of, and the node that says it.
    pub fn label_before(&self, index: usize) -> Option<(usize, String)> {
        let cell = self.lineage(index).find(|&outer| js::is(self.nodes[outer].element.web(), "td,dd"));
        let own = self.nodes[index].pieces.clone();
        // In `<p><b>Total:</b> 7</p>` the label is inside what was pointed at.
        let inside = own.clone().find(|&at| at + 1 < own.end && self.pieces[at].text.ends_with(':'));
        let at = inside.or(self.nodes[cell.unwrap_or(index)].pieces.start.checked_sub(1))?;
        Some((self.pieces[at].owner, as_label(&self.pieces[at]).into()))
    }

    /// The value that follows the label which this node says.
    pub fn value_after(&self, index: usize, label: &str) -> Option<String> {
        let at = self.nodes[index].pieces.clone().find(|&at| as_label(&self.pieces[at]).eq_ignore_ascii_case(label))?;
        let element = self.nodes[index].element.web();
        let cell = self.lineage(index).find(|&outer| js::is(self.nodes[outer].element.web(), "th,td,dt"));
        if let Some(cell) = cell.map(|cell| &self.nodes[cell]).filter(|cell| cell.pieces.end == at + 1) {
            let next = cell.element.web().next_element_sibling().filter(|next| js::is(next, "td,dd"));
            return next.as_ref().map(text_of);
        }
        let next = self.pieces.get(at + 1)?;
        let owner = &self.nodes[next.owner];
        // Where the value is missing, the next label follows at once.
        let is_label = next.text.ends_with(':')
            || next.kind == Kind::Heading
            || next.owner != index && are_alike(element, owner.element.web());
        match (is_label, owner.pieces.start > at) {
            (true, _) => None,
            (false, true) => Some(text_of(owner.element.web())),
            (false, false) => Some(next.text.clone()),
        }
    }
}

fn as_label(piece: &Piece) -> &str {
    piece.text.trim_end_matches([':', '：', ' '])
}

fn is_wording(piece: &Piece) -> bool {
    matches!(piece.kind, Kind::Text | Kind::Heading | Kind::Link)
        && (piece.text.len() > 3 && piece.text.contains(char::is_alphanumeric)
            || piece.text.contains(char::is_alphabetic))
}

pub fn classes(element: &Element) -> Vec<String> {
    element.get_attribute("class").unwrap_or_default().split_ascii_whitespace().map(Into::into).collect()
}

pub fn are_alike(one: &Element, other: &Element) -> bool {
    let first = classes(one).into_iter().next();
    one.local_name() == other.local_name() && first.is_some() && first == classes(other).into_iter().next()
}

pub fn has_lookalike(element: &Element) -> bool {
    let neighbours = [element.previous_element_sibling(), element.next_element_sibling()];
    neighbours.iter().flatten().any(|neighbour| are_alike(element, neighbour))
}

/// Whether the element is hidden, transparent, or lies where no scrolling reaches.
pub fn is_parked(element: &Element) -> bool {
    let options = js::object(&[("opacityProperty", true.into()), ("visibilityProperty", true.into())]);
    element.invoke("checkVisibility", &[options]).as_bool() == Some(false) || is_off_the_page(element)
}

pub fn is_off_the_page(element: &Element) -> bool {
    /// Further than this from the page, it was put there. A pane that is scrolled moves things less far sideways.
    const FAR: f64 = -2000.0;
    let rect = dom::El::new(element).rect();
    let is_lifted = |it: Element| it.number("offsetTop") < FAR;
    dom::El::new(element).tag() != Tag::Html
        && (rect.x + dom::window().number("scrollX") < FAR || rect.y < FAR && js::ancestry(element).any(is_lifted))
}
