//! The lines of things that have a ref.

use super::{
    Host, Level, Probe, Walk,
    handle::Handle,
    sheet::{as_name, joined},
};
use crate::{
    Element, Extent, Flag, Role,
    escape::is_blank,
    line::{Control, Kind, Line, Part, State, weight},
    name::{Named, Source, name_as, named},
    state::{self, push_text},
};

/// A handle with more text is shown as a container.
const MAX_HANDLE_NAME_BYTES: usize = 100;
/// A pane with this much height for each line cannot have drawn all its rows.
const VIRTUAL_PIXELS_PER_LINE: f64 = 250.0;

/// Whether `name` has every word of `text`, so that showing the name loses nothing.
fn covers(name: &str, text: &str) -> bool {
    name == text || {
        let name = name.to_ascii_lowercase();
        let text = text.to_ascii_lowercase();
        text.split(|char: char| char.is_ascii() && !char.is_ascii_alphanumeric()).all(|word| name.contains(word))
    }
}

impl<E: Element> Walk<E> {
    pub(super) fn control(&mut self, level: &mut Level<E>, name: Option<Named>, host: &mut dyn Host<E>) {
        let mut inner = self.resume(level);
        let (element, role) = (&level.element, level.role);
        let Named { name, spaced, .. } = name.unwrap_or_else(|| named(element, role));
        let target = host.ref_for(element, role, &name);
        let field = state::stood_in_for(element).unwrap_or_else(|| element.clone());
        if element.tag().is_field() {
            host.watch(element, Probe::Field);
        }
        let mut states = state::describe(&field, role, &name, self.options.detail);
        if let Some(Handle { role: Role::Scrollable, state, .. }) = &level.handle {
            host.watch(element, Probe::Scroll);
            states.extend_from_slice(state);
        }

        // What a person reads on the control, which an author's label may not say.
        let own_lines = inner.iter().take_while(|line| !line.has_ref() && !line.stands_alone()).count();
        let drawn = as_name(&joined(&inner[..own_lines], " ").unwrap_or_default());
        inner.drain(..own_lines);
        inner.retain(|line| line.has_ref() || line.stands_alone() || !covers(&name, &line.words()));
        let shown = if name.is_empty() && role.is_pressable() { &drawn } else { &name };
        if role == Role::Combobox {
            let mut value = Vec::new();
            push_text(&mut value, State::Value, &drawn);
            states.splice(..0, value);
        } else if !covers(shown, &drawn) {
            push_text(&mut states, State::Text, &drawn);
        }
        if is_blank(shown) && (role != Role::Listbox || inner.is_empty()) {
            push_text(&mut states, State::Hint, &state::hint(element));
        }

        let control = Control::new(role, shown, Some(target)).with(states);
        if role == Role::Link {
            if spaced[0] {
                self.sheet.space();
            }
            self.sheet.inline(Part::Control(control));
            if spaced[1] {
                self.sheet.space();
            }
            if !inner.is_empty() {
                self.restore(level, inner);
            }
        } else if inner.is_empty() {
            self.sheet.add(Line::of(Kind::Control, control));
        } else {
            self.restore(level, inner);
            self.sheet.nest(level.first_line, control);
        }
    }

    pub(super) fn handle(&mut self, level: &mut Level<E>, handle: &Handle, host: &mut dyn Host<E>) {
        let inner = self.resume(level);
        let element = &level.element.clone();
        let is_short = inner.len() <= MAX_HANDLE_NAME_BYTES && !inner.iter().any(Line::has_ref);
        let text = is_short.then(|| joined(&inner, " ")).flatten().filter(|text| weight(text) <= MAX_HANDLE_NAME_BYTES);
        let only_wraps = handle.role == Role::Clickable
            && matches!(&inner[..], [only] if only.has_ref() && matches!(only.kind, Kind::Link | Kind::Control));
        let is_nothing = inner.is_empty() && { element.rect().width < 2.0 || element.rect().height < 2.0 };
        if only_wraps || is_nothing || (handle.doubtful && text.is_none() && level.role != Role::Row) {
            return match &inner[..] {
                [] => {}
                [only] if !level.look.block && matches!(only.kind, Kind::Link | Kind::Text) => self.sheet.splice(only),
                _ => self.restore(level, inner),
            };
        }
        let (name, source) = name_as(element, handle.role);
        let target = Some(host.ref_for(element, handle.role, &name));
        let label = if source == Source::Content && !inner.is_empty() { "" } else { name.as_str() };
        let mut states = handle.state.clone();
        if element.is(Flag::Marked) {
            states.extend(state::describe(element, handle.role, &name, self.options.detail));
        }
        if handle.role == Role::Scrollable {
            host.watch(element, Probe::Scroll);
        } else if let Some(text) = text {
            let text = as_name(&text);
            let shown = if label.is_empty() { &text } else { label };
            if is_blank(shown) {
                push_text(&mut states, State::Hint, &state::hint(element));
            } else if !covers(shown, &text) {
                push_text(&mut states, State::Text, &text);
            }
            self.restore(level, Vec::new());
            return self.sheet.add(Line::of(Kind::Control, Control::new(handle.role, shown, target).with(states)));
        }
        let lines = inner.len();
        self.restore(level, inner);
        if handle.role == Role::Scrollable && is_virtual(element.extent(true), lines) {
            self.sheet.add(Line::note("More rows exist than are drawn. Scroll this pane to list them."));
        }
        self.sheet.nest(level.first_line, Control::new(handle.role, label, target).with(states));
    }
}

/// Whether a pane scrolls over far more than its lines could fill.
pub fn is_virtual(extent: Extent, lines: usize) -> bool {
    extent.total > 3.0 * extent.visible && extent.total > VIRTUAL_PIXELS_PER_LINE * (lines + 1) as f64
}
