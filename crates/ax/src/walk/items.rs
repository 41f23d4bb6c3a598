//! One line for what a person takes in as one thing: a phrase that a flex box lays out, or an item of a list.

use std::ops::Range;

use super::{Level, Walk, sheet::joined};
use crate::{
    Attr, Css, Element, Keyword, Role, Tag, class,
    line::{Control, Kind, Layer, Line, Marker, Origin, Part, State, weight},
};

const MAX_PHRASE_BYTES: usize = 300;
const MAX_ITEM_BYTES: usize = 600;
const MAX_ITEM_LINES: usize = 14;
/// A longer line is a paragraph.
const MAX_PIECE_BYTES: usize = 250;
/// So many alike are a list. Two may only be layout.
const MIN_LIST: usize = 3;

/// A child that is a block, and its lines.
pub struct Piece<E> {
    pub element: E,
    pub lines: Range<usize>,
}

/// The lines as one item's, unless they are a form, a section, a list or too much for a line.
pub fn as_item(lines: &[Line]) -> Option<Vec<Part>> {
    let fits = |line: &Line| {
        matches!(line.kind, Kind::Text | Kind::Link | Kind::Control | Kind::Item | Kind::Heading(3..))
            && (line.marker, line.depth) == (Marker::None, 0)
            && line.origin != Origin::Preformatted
            && (line.kind != Kind::Text || weight(&line.parts) <= MAX_PIECE_BYTES)
            && !line.controls().any(|it| it.role.is_control() && !it.role.is_pressable())
    };
    let is_small = || lines.iter().map(|line| weight(&line.parts)).sum::<usize>() <= MAX_ITEM_BYTES;
    (lines.len() <= MAX_ITEM_LINES && lines.iter().all(fits) && !holds_items(lines) && is_small())
        .then(|| joined(lines, "; "))?
}

/// Whether the lines are those of a list or of a board's column.
fn holds_items(lines: &[Line]) -> bool {
    let controls = || lines.iter().flat_map(Line::controls);
    let is_card = |line: &Line| line.kind == Kind::Item && line.controls().next().is_some_and(|it| it.role.is_handle());
    controls().filter(|it| it.role.is_checkable()).count() > 1
        || controls().filter(|it| it.role == Role::Draggable).count() > 1
        || lines.iter().any(is_card)
}

/// Siblings of the same kind are taken for items.
fn kind_of<E: Element>(element: &E) -> Option<(Tag, String)> {
    use Tag::{A, Article, Div, Label, Li, Other, Span, Tr};
    let class = || element.attr(Attr::Class).unwrap_or_default().split_ascii_whitespace().next().unwrap_or("").into();
    // An item that has kept its role is joined as one already.
    let is_plain_item = element.tag() == Li && crate::role(element) != Role::Listitem;
    (is_plain_item || matches!(element.tag(), A | Article | Div | Label | Other | Span | Tr))
        .then(|| (element.tag(), class()))
}

impl<E: Element> Walk<E> {
    /// Joins a flex row of short texts, each of which the layout has made a block.
    pub(super) fn phrase(&mut self, level: &Level<E>) -> bool {
        let lines = &self.sheet.lines[level.first_line..];
        let is_words = |line: &Line| {
            matches!(line.kind, Kind::Text | Kind::Link) && line.marker == Marker::None && line.origin == Origin::Plain
        };
        let is_phrase = (2..=MAX_ITEM_LINES).contains(&lines.len())
            && level.pieces.iter().all(|piece| piece.lines.len() == 1)
            && lines.iter().all(is_words)
            && lines.iter().any(|line| line.kind == Kind::Text)
            && lines.iter().map(|line| weight(&line.parts)).sum::<usize>() <= MAX_PHRASE_BYTES
            && level.element.css(Css::FlexDirection) == Keyword::Row;
        // Bare text among the blocks makes a sentence of them.
        let separator = if lines.len() == 2 || lines.len() > level.pieces.len() { " " } else { "; " };
        let Some(parts) = is_phrase.then(|| joined(lines, separator)).flatten() else { return false };
        self.sheet.fold(level.first_line, Kind::Text, parts);
        true
    }

    /// Gives one line to each child that has siblings of its kind. The parent does this, so that what is remembered
    /// of a child does not depend on its siblings.
    pub(super) fn items(&mut self, pieces: &[Piece<E>]) {
        if pieces.len() < 2 || pieces.iter().all(|piece| piece.lines.len() < 2) {
            return;
        }
        let kinds: Vec<_> = pieces.iter().map(|piece| kind_of(&piece.element)).collect();
        let start = pieces[0].lines.start;
        let old = self.sheet.lines.split_off(start);
        let mut copied = 0;
        for (at, (piece, kind)) in pieces.iter().zip(&kinds).enumerate() {
            let range = piece.lines.start - start..piece.lines.end - start;
            let (Some((tag, class)), Some(lines)) = (kind, old.get(range.clone())) else { continue };
            let near = &kinds[at.saturating_sub(4)..kinds.len().min(at + 5)];
            let alike = near.iter().filter(|other| *other == kind).count();
            let is_pair = alike == 2
                && (*tag == Tag::Article || !class.is_empty())
                && lines.iter().any(Line::has_ref)
                && !lines.iter().any(|line| matches!(line.kind, Kind::Heading(_)));
            if lines.len() < 2 || range.start < copied || !(alike >= MIN_LIST || is_pair) {
                continue;
            }
            self.sheet.lines.extend_from_slice(&old[copied..range.end]);
            copied = range.end;
            let first = self.sheet.lines.len() - lines.len();
            let is_toolbar = lines.iter().all(|line| line.kind == Kind::Control);
            match as_item(lines).filter(|_| !is_toolbar) {
                Some(parts) => {
                    self.sheet.fold(first, Kind::Item, parts);
                    self.sheet.lines[first].marker = if is_pair { Marker::None } else { Marker::Dash };
                }
                None => self.sheet.lines[first].opens = true,
            }
        }
        self.sheet.lines.extend_from_slice(&old[copied..]);
    }

    /// Shows the state of a row, an item or a wrapper, which has no line of its own to show it on.
    pub(super) fn item_states(&mut self, level: &Level<E>) {
        let (element, is_item) = (&level.element, matches!(level.role, Role::Row | Role::Listitem));
        let lines = self.sheet.lines.get_mut(level.first_line..).unwrap_or_default();
        if lines.is_empty() || (!is_item && (lines.len() > 4 || !level.look.block)) || lines[0].layer != Layer::Page {
            return;
        }
        let mut states = class::states(element);
        states.extend(element.affirms(Attr::AriaSelected).then_some(State::Selected));
        let is_bold = |it: &E| matches!(it.css(Css::FontWeight), Keyword::SemiBold | Keyword::Bold);
        let stands_out =
            is_item && states.is_empty() && is_bold(element) && !element.parent().is_some_and(|it| is_bold(&it));
        states.extend(stands_out.then_some(State::Bold));
        if states.is_empty() {
            return;
        }
        let is_one = lines.len() == 1;
        let line = &mut lines[0];
        let mut parts = line.parts.to_vec();
        let (is_row, is_leading) =
            (line.kind == Kind::Row, matches!(line.kind, Kind::Link | Kind::Control | Kind::Container));
        match &mut parts[..] {
            [Part::Control(only)] if is_leading && (is_one || is_item) && only.target.is_some() => {
                // A field keeps its own state, whatever its wrapper is called.
                if only.role.is_checkable() || (only.role.is_control() && !only.role.is_pressable()) {
                    return;
                }
                only.add_states(states);
            }
            _ => {
                // Panes and slides are "active" too, which their being shown says already.
                states.retain(|state| is_item || matches!(state, State::Selected | State::Checked | State::Unread));
                if states.is_empty() || (line.stands_alone() && !is_row) {
                    return;
                }
                let role = if is_row { Role::Row } else { Role::Listitem };
                parts.extend([Part::Text(" ".into()), Part::Control(Control::new(role, "", None).with(states))]);
                if line.kind == Kind::Link {
                    line.kind = Kind::Text;
                }
            }
        }
        line.parts = parts.into();
    }

    /// A grid with pinned columns draws each row in parts, which have the same `aria-rowindex`. Grids also reuse
    /// their rows, in any order.
    pub(super) fn mend_rows(&mut self, first: usize) {
        let index = |line: &Line| match line.origin {
            Origin::Row(index) => Some(index),
            _ => None,
        };
        if !self.sheet.lines[first..].iter().any(|line| index(line).is_some()) {
            return;
        }
        let mut lines = self.sheet.lines.split_off(first);
        // The places of the rows, each after a number that sorts as its index does.
        let by_index = |lines: &[Line]| {
            let keyed = |(at, line)| Some((index(line)?.abs_diff(i32::MIN) as usize, at));
            crate::diff::sorted(lines.iter().enumerate().filter_map(keyed).collect())
        };
        for pair in by_index(&lines).windows(2) {
            if let [(one, earlier), (other, at)] = *pair
                && one == other
            {
                let left = std::mem::take(&mut lines[earlier]);
                let end = left.parts.iter().rposition(|part| *part == Part::Border).unwrap_or(0);
                let tail = if lines[at].parts.last() == Some(&Part::Border) { &left.parts[end + 1..] } else { &[] };
                lines[at].parts = [&left.parts[..end], &lines[at].parts[..], tail].concat().into();
                lines[at].on_screen |= left.on_screen;
            }
        }
        lines.retain(|line| !line.parts.is_empty());
        for run in lines.chunk_by_mut(|a, b| index(a).is_some() && index(b).is_some() && a.depth == b.depth) {
            let rows: Vec<_> = by_index(run).into_iter().map(|(_, at)| std::mem::take(&mut run[at])).collect();
            run.iter_mut().zip(rows).for_each(|(line, row)| *line = row);
        }
        // A grid around this one counts its own rows.
        self.sheet.lines.extend(lines.into_iter().map(|line| Line { origin: Origin::Plain, ..line }));
    }

    /// A connection in a diagram, where the markup tells its ends.
    pub(super) fn connection(&mut self, element: &E) {
        let ends = |from, to| Some([element.attr_named(from)?, element.attr_named(to)?].join(" → "));
        let titled = || {
            let title = element.child_elements().next().filter(|it| it.tag() == Tag::Title)?;
            let Some(crate::Child::Text(text)) = title.children().next() else { return None };
            (text.contains("->") || text.contains("--")).then(|| text.replace("->", " → ").replace("--", " — "))
        };
        if let Some(text) = ends("data-source", "data-target").or_else(|| ends("data-from", "data-to")).or_else(titled)
        {
            self.sheet.end_line();
            self.sheet.words(&text);
            self.sheet.end_line();
        }
    }
}
