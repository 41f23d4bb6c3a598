//! Elements that can be acted on although no role says so.

use crate::{Attr, Css, Element, Flag, Keyword, Role, Tag, line::State, role::number, sight::Look, state};

use super::Inherited;

#[derive(Clone, Debug)]
pub struct Handle {
    pub role: Role,
    pub state: Vec<State>,
    /// The evidence is thin, so the element counts only if it is small and holds no control.
    pub doubtful: bool,
    pub is_icon: bool,
}

/// A content script cannot see a page's listeners, so this goes by the cursor and by attributes.
pub fn of<E: Element>(element: &E, role: Role, look: Look, cursor: Keyword, outer: Inherited) -> Option<Handle> {
    let handle = |role, doubtful| Some(Handle { role, state: Vec::new(), doubtful, is_icon: false });
    if matches!(element.tag(), Tag::Html | Tag::Body) {
        return None;
    }
    if look.clips {
        let state = state::scroll(element);
        if !state.is_empty() {
            return Some(Handle { role: Role::Scrollable, state, doubtful: false, is_icon: false });
        }
    }
    if outer.in_control || outer.muted {
        return None;
    }
    let marked = element.is(Flag::Marked);
    if marked && let Some(role) = drag_role(element) {
        return handle(role, false);
    }
    if matches!(cursor, Keyword::Grab | Keyword::Move) && !outer.grab {
        return handle(Role::Draggable, false);
    }
    let pointer = cursor == Keyword::Pointer;
    if (pointer && !outer.pointer) || element.has(Attr::Onclick) || element.has(Attr::Onmousedown) {
        return handle(Role::Clickable, false);
    }
    // In a list that the arrow keys move through, only the current item is in the tab order.
    let is_item = matches!(role, Role::Row | Role::Listitem);
    let roves = role == Role::Gridcell || is_item || (outer.in_item && role == Role::Generic);
    let focusable = number(element, Attr::Tabindex).is_some_and(|index| index >= 0 || roves)
        || (is_item && element.has(Attr::AriaSelected));
    let plain = role.is_cell() || matches!(role, Role::Generic | Role::Img | Role::Listitem | Role::Row);
    // Scripts turn anchors without an address into buttons, and they leave no other trace.
    let scripted_anchor = || element.tag() == Tag::A && !element.has(Attr::Name) && !element.has(Attr::Id);
    // Some icons get their pointer only on hover. A span that style has replaced with a picture is seldom anything else.
    let replaced = || {
        element.tag() == Tag::Span && element.children().next().is_none() && element.css(Css::Content) == Keyword::Other
    };
    if (focusable && plain) || scripted_anchor() {
        return handle(Role::Clickable, true);
    }
    if (pointer || replaced()) && is_icon(element) {
        return Some(Handle { role: Role::Clickable, state: Vec::new(), doubtful: true, is_icon: true });
    }
    None
}

fn drag_role<E: Element>(element: &E) -> Option<Role> {
    let mut names = element.attr(Attr::Class).unwrap_or_default();
    names.extend([" ", &element.attr(Attr::Id).unwrap_or_default()]);
    let names = names.to_ascii_lowercase().replace(['-', '_'], "");
    let called = |ends: &[&str]| names.split_ascii_whitespace().any(|name| ends.iter().any(|end| name.ends_with(end)));
    if element.affirms(Attr::Draggable) || called(&["draggable", "draghandle", "sortablehandle"]) {
        return Some(Role::Draggable);
    }
    let takes_drops = [Attr::Ondrop, Attr::Ondragover, Attr::AriaDropeffect].into_iter().any(|attr| element.has(attr))
        || called(&["droppable", "dropzone", "droptarget", "droparea"])
        || names.split_ascii_whitespace().any(|name| name == "drop");
    takes_drops.then_some(Role::Droppable)
}

/// A small picture inside a clickable row, such as a star or a bin, usually has a listener of its own.
fn is_icon<E: Element>(element: &E) -> bool {
    let pictured = || {
        element.tag() == Tag::Svg
            || (element.children().next().is_none()
                && (matches!(element.tag(), Tag::I | Tag::Img)
                    || element.css(Css::BackgroundImage) != Keyword::None
                    || element.css(Css::Content) == Keyword::Other))
    };
    let small = || {
        let rect = element.rect();
        [rect.width, rect.height].iter().all(|side| (6.0..=32.0).contains(side))
    };
    pictured() && element.has(Attr::Class) && small()
}
