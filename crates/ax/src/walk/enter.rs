//! What the walk does on meeting text or an element.

use super::{Host, Inherited, Level, Memory, Probe, Walk, handle};
use crate::{
    Attr, Css, Element, Flag, Keyword, Role, Tag,
    line::{Marker, weight},
    name::{Source, name_as, named},
    role,
    role::number,
    sight::{self, Look, Sight},
    state,
};

impl<E: Element> Walk<E> {
    pub(super) fn text(&mut self, text: &str) {
        self.nodes += 1;
        let Some(level) = self.stack.last_mut() else { return };
        if level.inner.clipped || level.inner.muted || level.only_summary || level.look.sight != Sight::Seen {
            return;
        }
        if level.inner.awaits_hover && !level.inner.in_control {
            return;
        }
        let blank = text.trim_ascii().is_empty();
        if !blank && !*level.legible.get_or_insert_with(|| sight::is_legible(&level.element)) {
            return;
        }
        // Most white space is the indentation of markup, and is not worth asking the browser about.
        let may_break = if blank { !self.sheet.is_between_lines() } else { true } && text.contains('\n');
        let preformatted = may_break
            && matches!(
                level.element.css(Css::WhiteSpace),
                Keyword::Pre | Keyword::PreWrap | Keyword::PreLine | Keyword::BreakSpaces
            );
        if !preformatted {
            return if blank { self.sheet.space() } else { self.sheet.words(text) };
        }
        for (index, row) in text.split('\n').enumerate() {
            if index > 0 {
                self.sheet.end_line();
            }
            self.sheet.indent(row.len() - row.trim_ascii_start().len());
            self.sheet.words(row);
            self.sheet.mark_draft_preformatted();
        }
    }

    pub(super) fn enter(&mut self, element: E, host: &mut dyn Host<E>) {
        self.nodes += 1;
        let tag = element.tag();
        if self.stack.last().is_some_and(|parent| parent.only_summary) && tag != Tag::Summary {
            return;
        }
        if tag == Tag::Br {
            return self.sheet.end_line();
        }
        let mut look = sight::look(&element);
        // An item is a block, however it lays out its parts.
        look.block |= tag == Tag::Li && (look.flex || element.css(Css::Display) == Keyword::InlineGrid);
        let outer = self.stack.last().map(|parent| parent.inner).unwrap_or_default();
        if outer.awaits_hover && look.sight == Sight::Invisible {
            look.sight = Sight::Seen;
        }
        let parent_is_invisible = self.stack.last().is_some_and(|parent| parent.look.sight == Sight::Invisible);
        let is_hidden = look.sight != Sight::Seen && !(look.sight == Sight::Invisible && parent_is_invisible);
        if is_hidden {
            host.watch(&element, Probe::Sight);
        }
        let is_permalink = self.stack.last().is_some_and(|parent| parent.role == Role::Heading);
        let awaits_hover = is_hidden && !is_permalink && shows_on_hover(&element, look, outer);
        if awaits_hover {
            (look.sight, look.spaced) = (Sight::Seen, true);
        } else if look.sight == Sight::Absent {
            return;
        }
        let mut level = self.level(element, look, Role::Generic);
        level.outer.awaits_hover |= awaits_hover;
        level.inner.awaits_hover |= awaits_hover;
        if level.incremental && self.reuse(&mut level, host) {
            return;
        }
        if self.options.incremental {
            host.forget(&level.element);
        }
        if self.classify(&mut level, host) {
            self.open(level, host);
        }
    }

    pub(super) fn level(&mut self, element: E, look: Look, role: Role) -> Level<E> {
        let parent = self.stack.last_mut();
        let mut outer = parent.as_ref().map(|parent| parent.inner).unwrap_or_default();
        outer.clipped &=
            !(look.position == Keyword::Fixed || (look.position == Keyword::Absolute && outer.clip_is_static));
        let incremental = parent.as_ref().map_or(self.options.incremental, |parent| parent.incremental);
        let window = match &parent {
            _ if !self.options.locate => None,
            Some(parent) if look.position != Keyword::Fixed => parent.window,
            _ => Some(element.viewport()),
        };
        let marker = match parent.and_then(|parent| parent.counter.as_mut()).filter(|_| element.tag() == Tag::Li) {
            Some(next) => Marker::Number(std::mem::replace(next, next.saturating_add(1))),
            None => Marker::Dash,
        };
        Level {
            element,
            children: None,
            look,
            role,
            handle: None,
            outer,
            inner: outer,
            marker,
            counter: None,
            suspended: None,
            first_line: self.sheet.lines.len(),
            first_node: self.nodes,
            remembered_nodes: 0,
            window,
            incremental,
            restless: false,
            only_summary: false,
            legible: None,
            pieces: Vec::new(),
            ticked: false,
        }
    }

    fn reuse(&mut self, level: &mut Level<E>, host: &mut dyn Host<E>) -> bool {
        match host.recall(&level.element) {
            Memory::Unchanged(block) if block.key == (level.outer, level.marker) && level.look.sight == Sight::Seen => {
                self.sheet.end_line();
                self.sheet.bytes += block.lines.iter().map(|line| weight(&line.parts)).sum::<usize>();
                let first = self.sheet.lines.len();
                self.sheet.lines.extend_from_slice(&block.lines);
                self.note_piece(&level.element, first);
                self.nodes += block.nodes;
                if let Some(parent) = self.stack.last_mut() {
                    parent.remembered_nodes += block.nodes;
                }
                return true;
            }
            Memory::Restyled => level.incremental = false,
            _ => {}
        }
        false
    }

    /// Decides what the element is, and tells whether anything of it can show.
    fn classify(&mut self, level: &mut Level<E>, host: &mut dyn Host<E>) -> bool {
        let Level { element, look, outer, inner, .. } = level;
        let role = role(element);
        let operable = role.is_control() && !outer.clipped && !sight_is_invisible(element, *look);
        match look.sight {
            // Pages hide the real control under a drawn one, or until it is hovered or focused.
            Sight::Concealed | Sight::Clipped if operable => inner.muted = true,
            Sight::Concealed | Sight::Absent => return false,
            Sight::Clipped => {
                *inner = Inherited { clipped: true, clip_is_static: look.position == Keyword::Static, ..*inner };
                return true;
            }
            Sight::Invisible => return true,
            Sight::Seen if outer.clipped => return true,
            Sight::Seen => {}
        }
        inner.in_item |= matches!(role, Role::Row | Role::Listitem | Role::Article);
        inner.in_menu |= matches!(role, Role::Menu | Role::Listbox);
        inner.in_navigation |= matches!(role, Role::Navigation | Role::Menubar | Role::Banner);
        inner.in_svg |= element.tag() == Tag::Svg;
        inner.inert |= element.has(Attr::Inert);
        level.role = role;
        if element.tag() == Tag::Label && self.classify_label(level, host) {
            return true;
        }
        let Level { element, look, outer, inner, .. } = level;
        if role.is_control() && role != Role::Listbox {
            inner.in_control = true;
        } else if !outer.in_control || look.clips {
            let cursor = element.css(Css::Cursor);
            inner.pointer = cursor == Keyword::Pointer;
            inner.grab = matches!(cursor, Keyword::Grab | Keyword::Move);
            level.handle = handle::of(element, role, *look, cursor, *outer);
        }
        true
    }

    /// A label is either its control's name, and so not repeated, or all that is drawn of its control.
    fn classify_label(&mut self, level: &mut Level<E>, host: &mut dyn Host<E>) -> bool {
        let Some(control) = level.element.control() else { return false };
        if state::stood_in_for(&level.element).is_some() {
            host.watch(&control, Probe::Field);
            level.role = role(&control);
            level.inner.in_control = true;
        } else {
            let named_otherwise = control.has(Attr::AriaLabel) || control.has(Attr::AriaLabelledby);
            let repeated =
                !named_otherwise || name_as(&control, role(&control)).0 == name_as(&level.element, Role::Generic).0;
            level.inner.muted = repeated && role(&control).is_control() && sight::is_rendered(&control);
            level.inner.pointer = true;
        }
        true
    }

    fn open(&mut self, mut level: Level<E>, host: &mut dyn Host<E>) {
        let (element, look, role) = (&level.element, level.look, level.role);
        let collected = role.is_control() || level.handle.is_some() || role == Role::Deletion || level.is_inline_flex();
        if look.block || super::structure::shapes_lines(role) {
            self.sheet.end_line();
        } else if look.spaced {
            self.sheet.space();
        }
        if collected {
            level.suspended = Some(std::mem::take(&mut self.sheet.draft));
        }
        level.first_line = self.sheet.lines.len();
        level.restless = host.is_restless(element);
        if let Some(window) = level.window {
            self.locate(&mut level, window);
        } else {
            self.sheet.on_screen = false;
        }
        let element = &level.element;
        match element.tag() {
            Tag::Details => level.only_summary = !element.has(Attr::Open),
            Tag::Ol if element.css(Css::ListStyleType) == Keyword::Decimal => {
                level.counter = Some(number(element, Attr::Start).unwrap_or(1));
            }
            _ => {}
        }
        // The commonest control is a link of plain text, whose content need not be read again after its name.
        if role.is_pressable() && element.is(Flag::Leaf) && element.tag() != Tag::Label {
            let name = named(element, role);
            if name.source == Source::Content {
                self.nodes += 1;
                self.stack.push(level);
                return self.leave_named(Some(name), host);
            }
        }
        let opaque = matches!(role, Role::Img | Role::Iframe | Role::Canvas | Role::Audio | Role::Video)
            || (element.tag() == Tag::Svg && (level.outer.in_control || level.handle.is_some()))
            || matches!(element.tag(), Tag::Iframe | Tag::Textarea | Tag::Select)
            || (role != Role::Generic && state::holds_value(element, role));
        level.children = (!opaque).then(|| element.children());
        self.stack.push(level);
    }

    fn locate(&mut self, level: &mut Level<E>, window: protocol::page::Rect) {
        self.sheet.on_screen = true;
        if !level.look.block || matches!(level.element.tag(), Tag::Html | Tag::Body) {
            return;
        }
        let rect = level.element.rect();
        // A box without height may hold floats or positioned content anywhere.
        if rect.height > 0.0 && rect.width > 0.0 {
            self.sheet.on_screen = sight::overlaps(rect, window);
            // Content can overflow downwards into view, unless the box clips it.
            let may_reach = !level.look.clips && rect.y < window.y + window.height && level.overflows(rect);
            level.window = match (self.sheet.on_screen, level.look.clips) {
                (true, true) => Some(sight::intersection(rect, window)),
                (true, false) => Some(window),
                (false, _) => may_reach.then_some(window),
            };
        }
    }
}

/// Whether a hidden element is, or holds, controls that come into view under the pointer, as a row's often do. A menu
/// that drops down is left until it has.
fn shows_on_hover<E: Element>(element: &E, look: Look, outer: Inherited) -> bool {
    let may = match look.sight {
        Sight::Absent => outer.in_item && element.css(Css::Position) == Keyword::Static,
        // A transparent control is listed anyway.
        Sight::Concealed => !role(element).is_control(),
        Sight::Invisible => true,
        Sight::Seen | Sight::Clipped => false,
    };
    may && !outer.in_control
        && !outer.in_navigation
        && !outer.clipped
        && !matches!(element.tag(), Tag::Ul | Tag::Nav)
        && !matches!(role(element), Role::Menu | Role::Tooltip | Role::Dialog)
        && element.is(Flag::ShownOnHover)
}

impl<E: Element> Level<E> {
    /// Its children are blocks, and yet it stands in a line.
    pub(super) fn is_inline_flex(&self) -> bool {
        self.look.flex && !self.look.block && self.role == Role::Generic && self.handle.is_none()
    }

    fn overflows(&self, rect: protocol::page::Rect) -> bool {
        self.element.extent(true).total > rect.height + 100.0
    }
}

fn sight_is_invisible<E: Element>(element: &E, look: Look) -> bool {
    look.sight != Sight::Seen && sight::is_invisible(element)
}
