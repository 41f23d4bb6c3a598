//! What a person can see.

use protocol::page::Rect;

use crate::{Attr, Css, Element, Flag, Keyword, Tag};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sight {
    Seen,
    /// `visibility: hidden`, which a descendant can undo.
    Invisible,
    /// Its box is too small to show anything, but a positioned descendant can lie outside it.
    Clipped,
    /// Transparent, or parked outside the page.
    Concealed,
    /// Not rendered.
    Absent,
}

/// How an element is laid out, as far as that is known without asking its ancestors.
#[derive(Clone, Copy, Debug)]
pub struct Look {
    pub sight: Sight,
    /// Starts and ends a line.
    pub block: bool,
    /// Stands apart from the words beside it.
    pub spaced: bool,
    /// Lays its children out as a flex box.
    pub flex: bool,
    pub position: Keyword,
    /// Its `overflow` is not `visible`.
    pub clips: bool,
}

pub fn look<E: Element>(element: &E) -> Look {
    use Keyword::*;
    let display = element.css(Css::Display);
    let boxed = !matches!(display, Inline | Contents | Ruby | RubyText | None | Unknown);
    let block = boxed && !matches!(display, InlineBlock | InlineFlex | InlineGrid | Math);
    let mut look = Look {
        sight: Sight::Absent,
        block,
        spaced: boxed,
        flex: matches!(display, Flex | InlineFlex),
        position: Static,
        clips: false,
    };
    if display == None || display == Unknown {
        return look;
    }
    // The root's overflow belongs to the viewport.
    if boxed && !matches!(element.tag(), Tag::Html | Tag::Body) {
        look.position = element.css(Css::Position);
        look.clips = element.css(Css::Overflow) != Visible;
    }
    look.sight = if element.has(Attr::Hidden) && element.css(Css::ContentVisibility) == Hidden {
        Sight::Absent
    } else if element.css(Css::Opacity) == Zero || is_parked(element, look.position) {
        Sight::Concealed
    } else if look.clips && is_speck(element.rect()) {
        Sight::Clipped
    } else if is_invisible(element) {
        Sight::Invisible
    } else {
        Sight::Seen
    };
    look
}

fn is_speck(rect: Rect) -> bool {
    rect.width <= 1.0 || rect.height <= 1.0
}

/// The ways to keep a positioned element for screen readers, or for later.
fn is_parked<E: Element>(element: &E, position: Keyword) -> bool {
    if !matches!(position, Keyword::Absolute | Keyword::Fixed) {
        return false;
    }
    if element.css(Css::Clip) != Keyword::Auto
        && ["rect(0px, 0px, 0px, 0px)", "rect(1px, 1px, 1px, 1px)"].contains(&element.css_text(Css::Clip).as_str())
    {
        return true;
    }
    let rect = element.rect();
    if position == Keyword::Fixed {
        let viewport = element.viewport();
        return !is_speck(rect) && !is_speck(viewport) && !overlaps(rect, viewport);
    }
    // Scrolling also moves a box before the viewport, so it must have been put there.
    let far_before = |side| {
        let offset = element.css_text(side);
        offset.strip_prefix('-').is_some_and(|digits| digits.bytes().take_while(u8::is_ascii_digit).count() >= 3)
    };
    (rect.x + rect.width < 0.0 && far_before(Css::Left)) || (rect.y + rect.height < 0.0 && far_before(Css::Top))
}

pub fn is_invisible<E: Element>(element: &E) -> bool {
    matches!(element.css(Css::Visibility), Keyword::Hidden | Keyword::Collapse)
}

/// Whether neither `display` nor `visibility` hides the element.
pub fn is_rendered<E: Element>(element: &E) -> bool {
    !is_invisible(element)
        && element.lineage().all(|it| !matches!(it.css(Css::Display), Keyword::None | Keyword::Unknown))
}

/// Whether the element's own text is large enough to read, and differs from what lies behind it.
pub fn is_legible<E: Element>(element: &E) -> bool {
    if matches!(element.css(Css::FontSize), Keyword::ZeroPixels | Keyword::OnePixel) {
        return false;
    }
    if !element.is(Flag::FaintText) {
        return true;
    }
    let colour = element.css_text(Css::Color);
    for layer in element.lineage() {
        if layer.css(Css::BackgroundImage) != Keyword::None {
            return true;
        }
        if layer.css(Css::BackgroundColor) != Keyword::Transparent {
            return layer.css_text(Css::BackgroundColor) != colour && colour != Keyword::Transparent.as_str();
        }
        // Anything may be painted behind a positioned box, so the text gets the benefit of the doubt.
        if layer.css(Css::Position) != Keyword::Static {
            return true;
        }
    }
    // Nothing is painted behind it. That means white, but for a frame, which shows its parent, and for a dark
    // colour scheme, in which the root's own text is white.
    const WHITE: &str = "rgb(255, 255, 255)";
    let on_white =
        || !element.is(Flag::Framed) && element.lineage().last().is_some_and(|root| root.css_text(Css::Color) != WHITE);
    colour != Keyword::Transparent.as_str() && !(colour == WHITE && on_white())
}

pub fn overlaps(a: Rect, b: Rect) -> bool {
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height
}

pub fn intersection(a: Rect, b: Rect) -> Rect {
    let (x, y) = (a.x.max(b.x), a.y.max(b.y));
    let width = ((a.x + a.width).min(b.x + b.width) - x).max(0.0);
    Rect { x, y, width, height: ((a.y + a.height).min(b.y + b.height) - y).max(0.0) }
}
