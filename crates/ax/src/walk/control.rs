//! The lines of things that have a ref.

use super::{
    Host, Level, Probe, Walk,
    handle::Handle,
    items::as_item,
    sheet::{as_name, joined},
};
use crate::{
    Attr, Element, Extent, Flag, Role,
    escape::{clean, is_blank},
    hint,
    line::{Control, Kind, Line, Origin, Part, State, weight},
    name::{Named, Source, name_as, named},
    state::{self, push_text},
};

/// A handle with more text is shown as a container.
const MAX_HANDLE_NAME_BYTES: usize = 100;
/// A wider handle is a row, whose icons may each do something else.
const MAX_BUTTON_WIDTH: f64 = 240.0;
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

fn has_no_room<E: Element>(element: &E) -> bool {
    let rect = element.rect();
    rect.width < 2.0 || rect.height < 2.0
}

impl<E: Element> Walk<E> {
    pub(super) fn control(&mut self, level: &mut Level<E>, name: Option<Named>, host: &mut dyn Host<E>) {
        let mut inner = self.resume(level);
        let (element, role) = (&level.element, level.role);
        let Named { name, spaced, .. } = name.unwrap_or_else(|| named(element, role));
        // A menu keeps items for what it shows at other times.
        if role == Role::Menuitem && name.is_empty() && inner.is_empty() && has_no_room(element) {
            return;
        }
        let target = host.ref_for(element, role, &name);
        let field = state::stood_in_for(element).unwrap_or_else(|| element.clone());
        if element.tag().is_field() {
            host.watch(element, Probe::Field);
        }
        let mut states = state::describe(&field, role, &name, self.options.detail);
        if level.ticked && !states.contains(&State::Checked) {
            states.push(State::Checked);
        }
        states.extend(level.inner.inert.then_some(State::Inert));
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
        let is_known_by_content = if role == Role::Listbox { !inner.is_empty() } else { !is_blank(&drawn) };
        if is_blank(shown) && !is_known_by_content {
            push_text(&mut states, State::Hint, &hint::of(element));
        }

        let mut control = Control::new(role, shown, Some(target)).with(states);
        if role.is_pressable() && drawn.len() < shown.len() && covers(shown, &drawn) {
            control.caption = clean(&drawn);
        }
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

    /// Tells whether the element got a ref.
    pub(super) fn handle(&mut self, level: &mut Level<E>, handle: &Handle, host: &mut dyn Host<E>) -> bool {
        let mut inner = self.resume(level);
        let element = &level.element.clone();
        if handle.role == Role::Clickable && icons_decorate(element, &inner) {
            inner.retain(|line| line.origin != Origin::Icon);
        }
        let is_short = inner.len() <= MAX_HANDLE_NAME_BYTES && !inner.iter().any(Line::has_ref);
        let text = is_short.then(|| joined(&inner, " ")).flatten().filter(|text| weight(text) <= MAX_HANDLE_NAME_BYTES);
        let is_control = |line: &Line| line.has_ref() && matches!(line.kind, Kind::Link | Kind::Control);
        let is_real = |line: &Line| is_control(line) && line.controls().all(|control| !control.role.is_handle());
        let only_wraps = handle.role == Role::Clickable
            && match &inner[..] {
                [] => false,
                [only] => is_control(only),
                all => all.iter().all(is_real) && !element.has(Attr::Onclick),
            };
        let is_nothing = inner.is_empty() && has_no_room(element);
        // A row or an item may be chosen apart from what its controls do.
        let is_item = level.role == Role::Row || (level.role == Role::Listitem && element.has(Attr::AriaSelected));
        if only_wraps || is_nothing || (handle.doubtful && text.is_none() && !is_item) {
            self.unwrap(level, inner);
            return false;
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
        } else if level.inner.inert {
            states.push(State::Inert);
        }
        if handle.role != Role::Scrollable
            && let Some(text) = text
        {
            let text = as_name(&text);
            let shown = if label.is_empty() { &text } else { label };
            if is_blank(shown) {
                push_text(&mut states, State::Hint, &hint::of(element));
            } else if !covers(shown, &text) {
                push_text(&mut states, State::Text, &text);
            }
            self.restore(level, Vec::new());
            let origin = if handle.is_icon { Origin::Icon } else { Origin::Plain };
            let control = Control::new(handle.role, shown, target).with(states);
            self.sheet.add(Line { origin, ..Line::of(Kind::Control, control) });
            return true;
        }
        let control = Control::new(handle.role, label, target).with(states);
        let lines = inner.len();
        let one_line = if handle.role == Role::Scrollable { None } else { on_one_line(&control, &inner) };
        self.restore(level, inner);
        if let Some((kind, parts)) = one_line {
            let origin = self.sheet.lines[level.first_line].origin;
            self.sheet.fold(level.first_line, kind, parts);
            self.sheet.lines[level.first_line].origin = if kind == Kind::Row { origin } else { Origin::Plain };
            return true;
        }
        if handle.role == Role::Scrollable && is_virtual(element.extent(true), lines) {
            self.sheet.add(Line::note("More rows exist than are drawn. Scroll this pane to list them."));
        }
        self.sheet.nest(level.first_line, control);
        true
    }
}

/// A handle with what it holds: after a row's cells, so that those stay under their headers, and before anything else.
fn on_one_line(handle: &Control, inner: &[Line]) -> Option<(Kind, Vec<Part>)> {
    let handle = Part::Control(handle.clone());
    match inner {
        [] => None,
        [row] if row.kind == Kind::Row => {
            Some((Kind::Row, [&row.parts[..], &[Part::Text(" ".into()), handle]].concat()))
        }
        _ => Some((Kind::Item, [vec![handle, Part::Text(": ".into())], as_item(inner)?].concat())),
    }
}

/// Whether the icons in a clickable are only its picture: it is an icon itself, opens a menu, or is a small button
/// with its icon before its words and perhaps an arrow after them.
fn icons_decorate<E: Element>(element: &E, inner: &[Line]) -> bool {
    let is_icon = |line: &Line| line.origin == Origin::Icon;
    let icons = inner.iter().filter(|line| is_icon(line)).count();
    if icons == 0 || inner.len() > icons + 1 || inner.iter().any(|line| !is_icon(line) && line.has_ref()) {
        return false;
    }
    let is_arrow = |line: &Line| {
        let points = |hint: &str| ["caret", "chevron", "triangle", "angle", "arrow"].iter().any(|it| hint.contains(it));
        line.controls().flat_map(|it| &it.states).any(|state| matches!(state, State::Hint(hint) if points(hint)))
    };
    let is_button = match inner.iter().position(|line| !is_icon(line)) {
        None => inner[1..].iter().all(is_arrow),
        Some(words) => words <= 1 && !inner[..words].iter().any(is_arrow) && inner[words + 1..].iter().all(is_arrow),
    };
    element.has(Attr::AriaExpanded) || (is_button && element.rect().width <= MAX_BUTTON_WIDTH)
}

/// Whether a pane scrolls over far more than its lines could fill.
pub fn is_virtual(extent: Extent, lines: usize) -> bool {
    extent.total > 3.0 * extent.visible && extent.total > VIRTUAL_PIXELS_PER_LINE * (lines + 1) as f64
}
