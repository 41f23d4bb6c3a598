//! What this crate needs of a DOM.

use protocol::page::Rect;

use crate::{Attr, Css, Keyword, Tag};

pub enum Child<E> {
    Text(String),
    Element(E),
}

/// A fact about an element that no attribute tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flag {
    Checked,
    Indeterminate,
    /// An option that is chosen.
    Selected,
    /// Matches `:disabled`.
    Disabled,
    /// Matches `:user-invalid`.
    Invalid,
    /// Matches `:modal`.
    Modal,
    /// Matches [`marks_selector`](crate::marks_selector).
    Marked,
    /// Has no child but text.
    Leaf,
    /// Is or was a password field, or holds what one held.
    Password,
    /// Its text may have the colour of what is behind it. This is a quick test, which spares most text a slow one.
    FaintText,
    /// It is hidden, and a style rule shows it when the pointer is over something around it.
    ShownOnHover,
    /// Is in a subframe.
    Framed,
}

/// How far a box is scrolled along one axis, in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Extent {
    pub offset: f64,
    pub visible: f64,
    pub total: f64,
}

/// An element of the flat tree: shadow roots stand in for their hosts' children, and slots hold what is assigned to
/// them. A value is short-lived, so it may cache what it has read.
pub trait Element: Clone + PartialEq {
    type Children: Iterator<Item = Child<Self>>;

    fn tag(&self) -> Tag;
    fn children(&self) -> Self::Children;
    fn parent(&self) -> Option<Self>;
    fn attr(&self, attr: Attr) -> Option<String>;
    /// Any attribute, for CSS's `attr()`.
    fn attr_named(&self, name: &str) -> Option<String>;
    fn is(&self, flag: Flag) -> bool;
    /// Looks in this element's own document or shadow root.
    fn by_id(&self, id: &str) -> Option<Self>;
    fn labels(&self) -> Vec<Self>;
    /// The control of a `<label>`.
    fn control(&self) -> Option<Self>;
    /// The live value of a field, the names of a file input's files, and otherwise the rendered text. Not masked.
    fn value(&self) -> String;
    fn css(&self, property: Css) -> Keyword;
    fn css_text(&self, property: Css) -> String;
    /// The computed `content` of `::before` or `::after`, unless there is none.
    fn generated(&self, after: bool) -> Option<String>;
    /// The border box, relative to the viewport.
    fn rect(&self) -> Rect;
    /// The size of the viewport that this element is in.
    fn viewport(&self) -> Rect;
    fn extent(&self, vertical: bool) -> Extent;

    fn has(&self, attr: Attr) -> bool {
        self.attr(attr).is_some()
    }

    /// Whether an ARIA attribute says `true`.
    fn affirms(&self, attr: Attr) -> bool {
        self.attr(attr).is_some_and(|value| value.eq_ignore_ascii_case("true"))
    }

    /// The `type` attribute in lower case, or nothing.
    fn input_type(&self) -> String {
        self.attr(Attr::Type).unwrap_or_default().to_ascii_lowercase()
    }

    fn child_elements(&self) -> impl Iterator<Item = Self> {
        self.children().filter_map(|child| match child {
            Child::Element(element) => Some(element),
            Child::Text(_) => None,
        })
    }

    /// This element, then its ancestors.
    fn lineage(&self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }
}
