//! What the walk does once an element's content is known.

use super::{Block, Host, Level, Walk, items::Piece, structure::shapes_lines};
use crate::{
    Element, Keyword, Role, Tag, hint,
    line::{Kind, Layer, Line},
    name::Named,
    sight,
};

/// A block is remembered once it holds this many nodes that no smaller block accounts for.
const NODES_PER_BLOCK: u32 = 8;
/// More than this is content, however often it changes.
const MAX_RESTLESS_LINES: usize = 12;

impl<E: Element> Walk<E> {
    pub(super) fn leave(&mut self, host: &mut dyn Host<E>) {
        self.leave_named(None, host);
    }

    pub(super) fn leave_named(&mut self, name: Option<Named>, host: &mut dyn Host<E>) {
        let Some(mut level) = self.stack.pop() else { return };
        let ends_line = level.look.block || shapes_lines(level.role);
        if ends_line || level.suspended.is_some() {
            self.sheet.end_line();
        }
        let pieces_apart = !(level.look.flex && self.phrase(&level));
        if pieces_apart && !level.inner.in_control {
            self.items(&level.pieces);
        }
        if level.role.is_control() {
            self.control(&mut level, name, host);
        } else if level.suspended.is_some() && level.is_inline_flex() {
            self.put_back(&mut level);
        } else {
            self.shape(&mut level, host);
        }
        if level.outer.in_control && level.outer.in_menu && level.look.sight == sight::Sight::Seen {
            self.note_tick(&level.element);
        }
        if level.restless {
            self.mark_restless(&level);
        }
        if ends_line {
            self.sheet.end_line();
        } else if level.look.spaced {
            self.sheet.space();
        }
        if level.look.position == Keyword::Fixed && fills_viewport(&level.element) {
            self.raise(level.first_line, Layer::Overlay);
        }
        if level.look.block {
            self.note_piece(&level.element, level.first_line);
        }
        let nodes = self.nodes - level.first_node;
        if level.look.block && nodes - level.remembered_nodes >= NODES_PER_BLOCK && !self.partial {
            let lines = self.sheet.lines[level.first_line..].into();
            host.remember(&level.element, Block { key: (level.outer, level.marker), lines, nodes });
            level.remembered_nodes = nodes;
        }
        if let Some(parent) = self.stack.last_mut() {
            parent.remembered_nodes += level.remembered_nodes;
            self.sheet.on_screen = parent.window.is_some();
        }
    }

    /// Tells the parent that the lines from `first` on are those of its child `element`.
    pub(super) fn note_piece(&mut self, element: &E, first: usize) {
        let lines = first..self.sheet.lines.len();
        if let Some(parent) = self.stack.last_mut().filter(|_| !lines.is_empty()) {
            parent.pieces.push(Piece { element: element.clone(), lines });
        }
    }

    fn note_tick(&mut self, element: &E) {
        let is_tick = matches!(element.tag(), Tag::Svg | Tag::I)
            && hint::icon(element).is_some_and(|icon| matches!(icon.as_str(), "check" | "checkmark" | "tick" | "done"));
        let control = self.stack.iter_mut().rfind(|level| level.role.is_pressable());
        if let Some(control) = control.filter(|it| is_tick && it.role != Role::Button) {
            control.ticked = true;
        }
    }

    /// Puts collected lines back as if they had not been collected, but for prose, which rejoins its line.
    fn put_back(&mut self, level: &mut Level<E>) {
        let inner = self.resume(level);
        self.unwrap(level, inner);
    }

    pub(super) fn unwrap(&mut self, level: &mut Level<E>, inner: Vec<Line>) {
        match &inner[..] {
            [] => {}
            [only]
                if !level.look.block && matches!(only.kind, Kind::Link | Kind::Text) && only.layer == Layer::Page =>
            {
                self.sheet.splice(only)
            }
            _ => self.restore(level, inner),
        }
    }

    fn mark_restless(&mut self, level: &Level<E>) {
        let lines = self.sheet.lines.get_mut(level.first_line..).unwrap_or_default();
        if lines.len() <= MAX_RESTLESS_LINES {
            lines.iter_mut().for_each(|line| line.restless = true);
            self.sheet.mark_draft_restless();
        }
    }

    /// Takes the element's collected lines off the sheet, and goes back to the line that it interrupted.
    pub(super) fn resume(&mut self, level: &mut Level<E>) -> Vec<Line> {
        let Some(draft) = level.suspended.take() else { return Vec::new() };
        self.sheet.draft = draft;
        self.sheet.lines.split_off(level.first_line)
    }

    /// Puts collected lines back, after whatever line they interrupted.
    pub(super) fn restore(&mut self, level: &mut Level<E>, lines: Vec<Line>) {
        self.sheet.end_line();
        level.first_line = self.sheet.lines.len();
        self.sheet.lines.extend(lines);
    }

    pub(super) fn raise(&mut self, first: usize, layer: Layer) {
        for line in self.sheet.lines.iter_mut().skip(first) {
            line.layer = line.layer.max(layer);
        }
    }
}

fn fills_viewport<E: Element>(element: &E) -> bool {
    let viewport = element.viewport();
    let covered = sight::intersection(element.rect(), viewport);
    covered.width * covered.height > 0.9 * viewport.width * viewport.height
}
