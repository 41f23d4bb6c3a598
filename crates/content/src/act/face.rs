//! What a person uses in place of the element that has the role.

use ax::sight::{self, Sight};
use reader::{
    dom::{self, El},
    js::{self, Dynamic},
};
use web_sys::Element;

use super::{CONTROLS, aim, code};

/// How far around the input of a select its box may be.
const SELECT_LEVELS: usize = 3;
/// A taller box is a part of the page, and not a control.
const MAX_HEIGHT: f64 = 120.0;

/// The box that is drawn for an input which is itself tiny, transparent or under the value that it stands for.
pub fn of(element: &Element) -> Option<Element> {
    if code::is_input(element) {
        return code::editor_of(element);
    }
    let levels = match () {
        _ if js::is(element, "input[role=combobox]") => SELECT_LEVELS,
        _ if js::is(element, "input[type=checkbox],input[type=radio]") && is_unseen(element) => 1,
        _ => return None,
    };
    let is_own = |part: &Element| {
        let fields = js::items(&part.invoke("querySelectorAll", &["input:not([type=hidden]),select,textarea".into()]));
        !js::is(part, "body,form,td,li") && fields.len() == 1 && part.get_bounding_client_rect().height() <= MAX_HEIGHT
    };
    let mut wrappers = js::ancestry(element).skip(1).take(levels).take_while(is_own);
    // The innermost that holds what is drawn over the input, or else the innermost that can be pressed at all.
    let centre = js::centre(element);
    let over = dom::at_point(centre.x, centre.y).filter(|_| !aim::boxes(element).is_empty());
    wrappers.find(|part| !aim::boxes(part).is_empty() && over.as_ref().is_none_or(|over| js::is_within(over, part)))
}

/// Whether a press on `hit` goes to the element's face, and to no other control.
pub fn is_hit(hit: &Element, element: &Element) -> bool {
    of(element).is_some_and(|face| {
        js::is_within(hit, &face)
            && js::ancestry(hit).take_while(|part| !js::is_within(element, part)).all(|part| !js::is(&part, CONTROLS))
    })
}

/// The field of a widget that has been put after a hidden one, which only carries the value for the form.
pub fn substitute(field: &Element) -> Option<Element> {
    const TEXT: &str = "textarea,input[type=text],input[type=email],input:not([type])";
    if !js::is(field, TEXT) || field.number("tabIndex") >= 0.0 || !is_unseen(field) || dom::is_secret(field) {
        return None;
    }
    let mut fields = js::items(&field.next_element_sibling()?.invoke("querySelectorAll", &[TEXT.into()]));
    fields.retain(dom::is_visible);
    fields.pop().filter(|_| fields.is_empty())
}

fn is_unseen(element: &Element) -> bool {
    sight::look(&El::new(element)).sight != Sight::Seen || aim::boxes(element).is_empty()
}
