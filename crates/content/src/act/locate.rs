//! Picking elements by selector, text, point or focus.

use protocol::{
    Result,
    input::Point,
    page::act::{HasText, Locate, Match, TextMatch},
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs,
};
use web_sys::Element;

use super::{CONTROLS, aim, field};

/// Enough to show that a query is ambiguous, and to choose from.
const MAX_MATCHES: usize = 8;

/// An element with this much more text than was asked for is a container, not the thing meant.
const SLACK: usize = 200;

struct Candidate {
    element: Element,
    rank: u8,
    option: Option<String>,
}

impl Candidate {
    fn new(element: Element, rank: u8) -> Self {
        Self { element, rank, option: None }
    }
}

pub fn locate(call: Locate) -> Result<Vec<Match>> {
    let mut point = Point::default();
    let candidates = match call {
        Locate::Selector(css) => {
            let rank =
                |element: Element| Candidate { rank: (!dom::is_visible(&element)).into(), element, option: None };
            dom::query_all(&css)?.into_iter().map(rank).collect()
        }
        Locate::Text(text, loosest) => by_text(&js::fold(&text), loosest)?,
        Locate::Point(at) => {
            point = at;
            let hit = dom::at_point(at.x, at.y).map(|hit| js::closest(&hit, CONTROLS).unwrap_or(hit));
            hit.into_iter().map(|element| Candidate::new(element, 0)).collect()
        }
        Locate::Focused => vec![Candidate::new(super::leave::last_left().unwrap_or_else(super::focus::current), 0)],
        Locate::Submitter(field) => {
            let form = js::closest(&refs::element(field)?, "form");
            form.and_then(|form| field::submitter(&form)).into_iter().map(|button| Candidate::new(button, 0)).collect()
        }
    };
    let best = candidates.iter().map(|candidate| candidate.rank).min();
    let chosen = candidates.into_iter().filter(|candidate| Some(candidate.rank) == best).take(MAX_MATCHES);
    Ok(chosen.filter_map(|candidate| to_match(candidate, point)).collect())
}

fn to_match(Candidate { element, rank, option }: Candidate, at: Point) -> Option<Match> {
    let inside = js::is(&element, "iframe,frame").then(|| {
        let (origin, scale) = aim::frame_geometry(&element);
        Point { x: (at.x - origin.x) / scale, y: (at.y - origin.y) / scale }
    });
    let target = refs::of(&element)?;
    let label = match dom::name(&element).is_empty() && !js::is(&element, CONTROLS) {
        true => format!("{} [{target}]", aim::describe(&element)),
        false => dom::label(&element),
    };
    Some(Match { target, label, rank, option, inside })
}

/// A closer match beats a looser one. Between equals, a control beats an option, and an option plain text.
fn by_text(wanted: &str, loosest: TextMatch) -> Result<Vec<Candidate>> {
    let rank = |text: &str, kind: u8| {
        TextMatch::between(&js::fold(text), wanted)
            .filter(|found| *found <= loosest)
            .map(|found| found as u8 * 3 + kind)
    };
    let dialog = dom::top_dialog();
    let on_show = |element: &Element| {
        dom::is_visible(element) && dialog.as_ref().is_none_or(|top| js::is_within(element, top) || is_popup(element))
    };
    let mut found = Vec::new();
    for control in dom::query_all(CONTROLS)?.into_iter().filter(on_show) {
        found.extend(rank(&dom::name(&control), 0).map(|rank| Candidate::new(control.clone(), rank)));
        for option in control.elements("options").iter().map(|option| option.string("label")) {
            found.extend(rank(&option, 1).map(|rank| Candidate {
                element: control.clone(),
                rank,
                option: Some(option),
            }));
        }
    }
    if found.iter().all(|candidate| candidate.rank > 1) {
        for element in dom::query_all("*")? {
            let text = element.prop("textContent");
            let length = wasm_bindgen::JsCast::unchecked_ref::<js_sys::JsString>(&text).length() as usize;
            let rank = (length <= wanted.len() + SLACK).then(|| rank(&text.as_string()?, 2)).flatten();
            found.extend(rank.filter(|_| on_show(&element)).map(|rank| Candidate::new(element, rank)));
        }
    }
    Ok(innermost(found))
}

/// Menus and lists that a dialog opens are often put outside it.
fn is_popup(element: &Element) -> bool {
    js::closest(element, "[role=listbox],[role=menu]").is_some()
}

/// Drops each match that holds another as good, so that wrappers do not make a text ambiguous.
fn innermost(mut found: Vec<Candidate>) -> Vec<Candidate> {
    let best = found.iter().map(|candidate| candidate.rank).min();
    found.retain(|candidate| Some(candidate.rank) == best);
    // In document order, what an element holds comes straight after it.
    found.dedup_by(|next, kept| {
        let nested = next.element != kept.element && js::is_within(&next.element, &kept.element);
        if nested {
            std::mem::swap(next, kept);
        }
        nested
    });
    found
}

pub fn has_text(call: HasText) -> Result<bool> {
    let wanted = js::fold(&call.text);
    let shows = |element: &Element| js::fold(&element.string("innerText")).contains(&wanted);
    if dom::document().element("body").is_some_and(|body| shows(&body)) {
        return Ok(true);
    }
    // `innerText` stops at shadow roots.
    let roots = dom::query_all("*")?.into_iter().filter_map(|host| dom::shadow_root(&host));
    Ok(roots.flat_map(|root| root.elements("children")).any(|child| dom::is_visible(&child) && shows(&child)))
}
