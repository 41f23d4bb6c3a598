//! Turns a DOM into lines.
//!
//! The walk keeps its own stack, so that it can pause between slices of work and no depth overflows anything. An
//! element's lines are shaped when the walk leaves it. Those of larger blocks are offered to the [`Host`] to keep, so
//! that the next walk passes over whatever has not changed.

mod control;
mod enter;
#[cfg(test)]
pub(crate) mod fake;
mod handle;
mod items;
mod leave;
mod sheet;
mod structure;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use protocol::{Ref, page::Rect};

pub use self::control::is_virtual;
use self::sheet::{Draft, Sheet};
use crate::{
    Child, Element, Role, Tag,
    line::{self, Control, Kind, Line, Marker, Part},
    sight::{self, Look},
    state::{self, Detail},
};

/// Elements nested deeper than this are left for a view of their own.
pub const MAX_DEPTH: usize = 400;

/// What can change about an element without any change to the DOM.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    Sight,
    Field,
    Scroll,
}

impl Probe {
    /// A number that changes when that aspect of the element does.
    pub fn read<E: Element>(self, element: &E) -> u32 {
        match self {
            Self::Sight => sight::look(element).sight as u32,
            Self::Field => {
                let checked = [crate::Flag::Checked, crate::Flag::Indeterminate, crate::Flag::Invalid];
                let value = match element.tag() {
                    Tag::Select => state::value(element, Role::Listbox),
                    _ => element.value(),
                };
                checked.iter().fold(line::hash(&value), |hash, flag| hash.rotate_left(1) ^ u32::from(element.is(*flag)))
            }
            Self::Scroll => line::hash(&state::scroll(element)),
        }
    }
}

/// The lines that a block gave, and the circumstances in which it gave them.
#[derive(Clone, Debug)]
pub struct Block {
    key: (Inherited, Marker),
    lines: Rc<[Line]>,
    nodes: u32,
}

/// What the host knows of an element from earlier walks.
pub enum Memory {
    Nothing,
    Unchanged(Block),
    /// It changed in a way that can restyle everything in it.
    Restyled,
}

/// Keeps what outlasts a walk.
pub trait Host<E> {
    fn ref_for(&mut self, element: &E, role: Role, name: &str) -> Ref;
    fn recall(&mut self, element: &E) -> Memory;
    fn remember(&mut self, element: &E, block: Block);
    /// What was remembered of the element no longer holds.
    fn forget(&mut self, element: &E);
    /// The element's lines hold only while the probe reads the same.
    fn watch(&mut self, element: &E, probe: Probe);
    /// Whether the element keeps changing by itself.
    fn is_restless(&mut self, element: &E) -> bool;
}

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub max_nodes: u32,
    pub max_bytes: usize,
    /// Where a limit cuts the view short, give refs from which it goes on.
    pub resumable: bool,
    /// Use what the host remembers.
    pub incremental: bool,
    /// Find out which lines are on screen, which costs a measurement for each block.
    pub locate: bool,
    pub detail: Detail,
}

impl Default for Options {
    fn default() -> Self {
        let detail = Detail::BRIEF;
        Self { max_nodes: 200_000, max_bytes: 4_500_000, resumable: true, incremental: false, locate: false, detail }
    }
}

/// What an element's lines depend on, besides the element.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Inherited {
    /// Inside a box that shows nothing.
    clipped: bool,
    /// That box is not positioned, so absolute descendants lie outside it.
    clip_is_static: bool,
    /// Inside a label, whose text its control already shows.
    muted: bool,
    /// The parent's cursor.
    pointer: bool,
    grab: bool,
    in_control: bool,
    /// Inside a row, an item of a list or an article.
    in_item: bool,
    /// Inside a menu or a list of options, where a tick marks what is chosen.
    in_menu: bool,
    in_navigation: bool,
    in_svg: bool,
    /// Inside a box that shows on hover, of which only the controls are listed.
    awaits_hover: bool,
    inert: bool,
}

/// An element that the walk is inside.
struct Level<E: Element> {
    element: E,
    children: Option<E::Children>,
    look: Look,
    role: Role,
    handle: Option<handle::Handle>,
    outer: Inherited,
    inner: Inherited,
    marker: Marker,
    /// The number of the next item, in a numbered list.
    counter: Option<i32>,
    /// The line that was being written outside, if this element's content is collected apart.
    suspended: Option<Draft>,
    first_line: usize,
    first_node: u32,
    /// Nodes in here that remembered blocks account for.
    remembered_nodes: u32,
    /// The part of the viewport in which this element's content can show. `None` if it is off screen.
    window: Option<Rect>,
    incremental: bool,
    restless: bool,
    /// A closed `<details>`.
    only_summary: bool,
    /// Whether its own text can be read, once that has been asked.
    legible: Option<bool>,
    /// Its children that are blocks.
    pieces: Vec<items::Piece<E>>,
    /// A control that shows a tick.
    ticked: bool,
}

pub struct Walk<E: Element> {
    options: Options,
    stack: Vec<Level<E>>,
    sheet: Sheet,
    nodes: u32,
    partial: bool,
}

impl<E: Element> Walk<E> {
    /// Starts at `root`. With `onwards`, the walk also takes in the siblings that follow it.
    pub fn new(root: &E, onwards: bool, options: Options, host: &mut dyn Host<E>) -> Self {
        let mut walk = Self { options, stack: Vec::new(), sheet: Sheet::default(), nodes: 0, partial: false };
        if let Some(parent) = root.parent().filter(|_| onwards) {
            let mut siblings = parent.children();
            siblings.find(|child| matches!(child, Child::Element(it) if it == root));
            let mut level = walk.level(parent.clone(), sight::look(&parent), Role::Generic);
            level.children = Some(siblings);
            walk.stack.push(level);
        }
        walk.enter(root.clone(), host);
        walk
    }

    /// Visits up to `nodes` nodes, and tells whether the walk is over.
    pub fn advance(&mut self, nodes: u32, host: &mut dyn Host<E>) -> bool {
        for _ in 0..nodes {
            let spent = self.nodes >= self.options.max_nodes || self.sheet.bytes >= self.options.max_bytes;
            let Some(level) = self.stack.last_mut() else { return true };
            match level.children.as_mut().and_then(Iterator::next) {
                Some(Child::Text(text)) => self.bounded_text(&text),
                Some(Child::Element(element)) if element.tag().is_metadata() => {}
                Some(Child::Element(element)) if spent => {
                    level.children = None;
                    self.cut(&element, "the page is too large to show at once", host);
                }
                Some(Child::Element(element)) if self.stack.len() >= MAX_DEPTH => {
                    self.stack[MAX_DEPTH - 1].children = None;
                    self.cut(&element, "the page is nested too deeply to show at once", host);
                }
                Some(Child::Element(element)) => self.enter(element, host),
                None => self.leave(host),
            }
        }
        self.stack.is_empty()
    }

    fn bounded_text(&mut self, text: &str) {
        // A sentence that crosses the limit is worth finishing.
        let room = self.options.max_bytes.saturating_sub(self.sheet.bytes).max(2_000);
        if text.len() <= room {
            return self.text(text);
        }
        self.text(&text[..text.floor_char_boundary(room)]);
        self.partial = true;
        if self.options.resumable {
            self.sheet.add(Line::note("Partial view: this text is too long to show whole."));
        }
    }

    fn cut(&mut self, next: &E, reason: &str, host: &mut dyn Host<E>) {
        self.partial = true;
        if self.options.resumable {
            let more = Control::new(Role::More, "", Some(host.ref_for(next, Role::More, "")));
            let text = format!("Partial view: {reason}. For what follows, view ");
            self.sheet.add(Line::new(Kind::Note, [Part::Text(text), Part::Control(more)]));
        }
    }

    /// The lines, and whether a limit cut them short.
    pub fn finish(mut self) -> (Vec<Line>, bool) {
        self.sheet.end_line();
        (line::front_first(self.sheet.lines), self.partial)
    }
}
