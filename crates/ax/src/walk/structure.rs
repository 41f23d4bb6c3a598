//! The lines of headings, lists, tables and containers.

use super::{
    Host, Level, Walk,
    items::as_item,
    sheet::{indent, joined},
};
use crate::{
    Attr, Element, Flag, Role, Tag,
    escape::clean,
    line::{Control, Kind, Layer, Line, Marker, Origin, Part, State, weight},
    name::name_as,
    role::number,
    state,
};

/// A cell with more, on several lines, is page layout rather than data.
const MAX_CELL_BYTES: usize = 700;

/// Whether an element of this role has lines of its own, whatever its `display`.
pub fn shapes_lines(role: Role) -> bool {
    role.is_cell() || matches!(role, Role::Heading | Role::Row) || container(role).is_some()
}

/// Whether a role is shown as a container: always (`true`), only when it has a name (`false`), or never.
fn container(role: Role) -> Option<bool> {
    use Role::*;
    match role {
        Alert | Alertdialog | Banner | Complementary | Contentinfo | Dialog | Main | Menu | Menubar | Navigation
        | Radiogroup | Search | Tablist | Tooltip | Tree => Some(true),
        Form | Grid | Group | Region | Table | Tabpanel | Toolbar | Treegrid => Some(false),
        _ => std::option::Option::None,
    }
}

impl<E: Element> Walk<E> {
    pub(super) fn shape(&mut self, level: &mut Level<E>, host: &mut dyn Host<E>) {
        // A handle wraps a row, but stands inside a cell, an item or a landmark.
        if level.role == Role::Row {
            self.row(&level.element, level.first_line);
        }
        let mut has_ref = false;
        if let Some(handle) = level.handle.take() {
            if level.role == Role::Img {
                level.role = Role::Generic;
            }
            has_ref = self.handle(level, &handle, host);
        }
        if level.role == Role::Listitem && level.look.block {
            self.join_item(level.first_line);
        }
        let may_have_state = matches!(level.role, Role::Row | Role::Listitem | Role::Generic | Role::Article);
        if may_have_state && !has_ref && !level.outer.in_control {
            self.item_states(level);
        }
        let (element, first) = (&level.element, level.first_line);
        match level.role {
            Role::Generic if level.outer.in_svg && !level.outer.in_control => self.connection(element),
            Role::Generic | Role::Row => {}
            // A closed menu is only what opens it.
            Role::Menu if has_ref && self.sheet.lines.len() == first + 1 => {}
            Role::Heading => self.heading(element, first),
            Role::Listitem if level.look.block => self.item(first, level.marker),
            Role::Deletion => self.deletion(level),
            Role::Img => self.image(element),
            Role::Iframe | Role::Canvas | Role::Audio | Role::Video => self.embedded(element, level.role, host),
            Role::Meter | Role::Progressbar => {
                let name = name_as(element, level.role).0;
                let states = state::describe(element, level.role, &name, self.options.detail);
                self.sheet.add(Line::of(Kind::Control, Control::new(level.role, &name, None).with(states)));
            }
            role if role.is_cell() => self.cell(element, first),
            role => {
                if let Some(always) = container(role) {
                    self.container(element, role, first, always);
                }
            }
        }
    }

    fn heading(&mut self, element: &E, first: usize) {
        let Some(text) = joined(&self.sheet.lines[first..], " ").filter(|text| !text.is_empty()) else { return };
        let native = (Tag::H1..=Tag::H6).contains(&element.tag()).then(|| element.tag() as i32 - Tag::H1 as i32 + 1);
        let stated = if element.is(Flag::Marked) { number(element, Attr::AriaLevel) } else { None };
        let level = stated.or(native).unwrap_or(2).clamp(1, 6) as u8;
        self.sheet.fold(first, Kind::Heading(level), text);
    }

    /// An item of nothing but links is a menu with its submenu.
    fn join_item(&mut self, first: usize) {
        let lines = &self.sheet.lines[first..];
        let is_pieces = lines.len() > 1 && lines.iter().any(|line| line.kind != Kind::Link);
        if let Some(parts) = is_pieces.then(|| as_item(lines)).flatten() {
            self.sheet.fold(first, Kind::Item, parts);
        }
    }

    fn item(&mut self, first: usize, marker: Marker) {
        let Some((head, rest)) = self.sheet.lines[first..].split_first_mut() else { return };
        // A dash before a lone control says nothing, and an item that only holds a list needs no level of its own.
        let bare = rest.is_empty() && matches!(head.kind, Kind::Link | Kind::Control) && marker == Marker::Dash;
        if !bare && head.marker == Marker::None && head.layer == Layer::Page {
            head.marker = marker;
            indent(rest);
        }
    }

    fn deletion(&mut self, level: &mut Level<E>) {
        let inner = self.resume(level);
        match &inner[..] {
            [] => {}
            [only] if matches!(only.kind, Kind::Text | Kind::Link) => {
                let parts = [&[Part::Strike], &only.parts[..], &[Part::Strike]].concat().into();
                self.sheet.splice(&Line { parts, kind: Kind::Text, ..only.clone() });
            }
            _ => self.restore(level, inner),
        }
    }

    fn image(&mut self, element: &E) {
        let outer = self.stack.last().map(|parent| parent.inner).unwrap_or_default();
        if outer.in_control || outer.muted || outer.awaits_hover {
            return;
        }
        let name = clean(&name_as(element, Role::Img).0);
        if !name.is_empty() {
            self.sheet.space();
            self.sheet.inline(Part::Image(name));
            self.sheet.space();
        }
    }

    fn embedded(&mut self, element: &E, role: Role, host: &mut dyn Host<E>) {
        let rect = element.rect();
        let least = if role == Role::Canvas { 48.0 } else { 4.0 };
        if rect.width < least || rect.height < least {
            return;
        }
        let name = name_as(element, role).0;
        let control = Control::new(role, &name, Some(host.ref_for(element, role, &name)));
        self.sheet.add(match role {
            Role::Iframe => Line::of(Kind::Frame, control),
            Role::Canvas => Line::of(Kind::Control, control.with(vec![State::Drawn])),
            _ => Line::of(Kind::Control, control),
        });
    }

    fn cell(&mut self, element: &E, first: usize) {
        let lines = &self.sheet.lines[first..];
        if let [only] = lines
            && !only.stands_alone()
            && !matches!(only.kind, Kind::Heading(_))
        {
            self.sheet.lines[first] = Line { kind: Kind::Cell, marker: Marker::None, ..only.clone() };
        } else if let Some(text) = joined(lines, "; ").filter(|text| weight(text) <= MAX_CELL_BYTES) {
            self.sheet.fold(first, Kind::Cell, text);
        } else {
            return;
        }
        // Empty cells keep the later ones under their headers.
        for _ in 1..number(element, Attr::Colspan).unwrap_or(1).min(12) {
            self.sheet.fold(self.sheet.lines.len(), Kind::Cell, Vec::new());
        }
    }

    fn row(&mut self, element: &E, first: usize) {
        let index = if element.is(Flag::Marked) { number(element, Attr::AriaRowindex) } else { None };
        let cells = &self.sheet.lines[first..];
        let used = cells.iter().rposition(|cell| !cell.parts.is_empty()).map_or(0, |last| last + 1);
        if used > usize::from(index.is_none())
            && cells.iter().all(|cell| cell.kind == Kind::Cell && cell.layer == Layer::Page)
        {
            let mut parts = vec![Part::Border];
            for cell in &cells[..used] {
                parts.extend_from_slice(&cell.parts);
                parts.push(Part::Border);
            }
            self.sheet.fold(first, Kind::Row, parts);
            self.sheet.lines[first].origin = index.map_or(Origin::Plain, Origin::Row);
            return;
        }
        for mut line in self.sheet.lines.split_off(first).into_iter().filter(|line| !line.parts.is_empty()) {
            if line.kind == Kind::Cell {
                line.kind = Kind::Text;
            }
            self.sheet.lines.push(line);
        }
    }

    fn container(&mut self, element: &E, role: Role, first: usize, always: bool) {
        if self.sheet.lines[first..].iter().all(|line| line.layer != Layer::Page) {
            return;
        }
        let is_table = matches!(role, Role::Grid | Role::Table | Role::Treegrid);
        if is_table {
            self.mend_rows(first);
        }
        if is_table
            && let Some(rows) = number(element, Attr::AriaRowcount)
            && usize::try_from(rows).is_ok_and(|rows| rows > self.sheet.lines.len() - first)
        {
            self.sheet.add(Line::note(format!("The table has {rows} rows, and only these are drawn.")));
        }
        let name = name_as(element, role).0;
        if !always && name.is_empty() {
            return;
        }
        let opening = &self.sheet.lines[first];
        let repeats = !name.is_empty() && !opening.has_ref() && opening.words().trim_ascii_start() == name;
        let label = match opening.kind {
            Kind::Heading(_) if repeats && !role.is_dialog() => "",
            Kind::Text if repeats && self.sheet.lines.len() > first + 1 => {
                self.sheet.lines.remove(first);
                &name
            }
            _ => &name,
        };
        if !always && label.is_empty() {
            return;
        }
        let modal = role.is_dialog() && (element.affirms(Attr::AriaModal) || element.is(Flag::Modal));
        self.sheet.nest(first, Control::new(role, label, None).with(Vec::from_iter(modal.then_some(State::Modal))));
        if role.is_dialog() {
            self.raise(first, if modal { Layer::Modal } else { Layer::Overlay });
        }
    }
}
