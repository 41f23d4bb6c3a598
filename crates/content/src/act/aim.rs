//! Bringing an element into view, and finding a point at which the pointer reaches it.

use protocol::{
    Error, Result, error,
    input::Point,
    page::act::{Aim, Aimed},
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs, timer,
    view::activity,
};
use web_sys::Element;

use super::{CONTROLS, face, field, leave, scroll, watch};

/// Where in a box to try, as shares of its size: the centre, then around it, then the very edges.
const SPOTS: [(f64, f64); 11] = [
    (0.5, 0.5),
    (0.25, 0.5),
    (0.75, 0.5),
    (0.5, 0.2),
    (0.5, 0.8),
    (0.1, 0.2),
    (0.9, 0.2),
    (0.1, 0.8),
    (0.9, 0.8),
    (0.1, 0.03),
    (0.02, 0.5),
];

/// A script that moves something does so at least this often.
const REST_MS: f64 = 50.0;

/// A sticky bar that covers an element at one alignment seldom does at all three.
const ALIGNMENTS: [&str; 3] = ["center", "end", "start"];

/// How far above a hidden element the row or the menu may be that shows it under the pointer.
const HOVER_LEVELS: usize = 6;

pub fn aim(call: Aim) -> Result<Aimed> {
    let element = refs::resolve(&call.target)?;
    let before = js::centre(&element);
    let found = match call.at {
        Some(at) if call.through => through_frame(&element, at),
        Some(at) => test_point(&element, at),
        None => bring_into_reach(&element),
    };
    let disabled = (call.press && call.at.is_none()).then(|| disabled(&element)).flatten();
    let hover_at = (found.is_err() && call.at.is_none()).then(|| revealing_point(&element)).flatten();
    if call.press {
        leave::note_entry(&field::control(&element));
    }
    if !call.through {
        scroll::note_interaction(&element);
        watch::expect_pointer(&element, call.press && found.is_ok() && disabled.is_none());
    }
    Ok(Aimed {
        at_rest: js::centre(&element).distance(before) < 0.5 && is_at_rest(&element),
        label: dom::label(&element),
        at: found.as_ref().ok().copied().or(hover_at).unwrap_or_default(),
        reveals: hover_at.is_some(),
        obstacle: disabled.or(found.err()),
        native_list: element.local_name() == "select" && !element.flag("multiple") && element.number("size") <= 1.0,
        editable: field::takes_text(&element),
    })
}

/// Where the pointer would be over the nearest ancestor that is on show, if the element itself is not.
fn revealing_point(element: &Element) -> Option<Point> {
    let is_shown = boxes(element).iter().any(|area| area.in_viewport().is_some())
        && dom::is_visible(element)
        && js::style(element, "pointerEvents") != "none";
    let ancestors = js::ancestry(element).skip(1).take(HOVER_LEVELS).take_while(|part| !js::is(part, "body"));
    ancestors.filter(|part| !is_shown && !boxes(part).is_empty()).find_map(|part| bring_into_reach(&part).ok())
}

/// Neither a script nor an animation is at work on the page's layout.
fn is_at_rest(element: &Element) -> bool {
    let animated = |part: Element| part.invoke("getAnimations", &[]).flag("length");
    timer::now() - activity::last_move() > REST_MS && !js::ancestry(element).any(animated)
}

pub fn disabled(element: &Element) -> Option<Error> {
    let off = js::is(&field::control(element), ":disabled") || js::closest(element, "[aria-disabled=true]").is_some();
    off.then(|| {
        error!(NotApplied, "{} is disabled, so nothing was done. Something else must enable it.", dom::label(element))
    })
}

pub fn hidden(element: &Element) -> Error {
    error!(NotApplied, "{} is not visible, so nothing was done. Open what holds it first.", dom::label(element))
}

/// Whether a press on `hit` is a press on `element`.
pub fn reaches(hit: &Element, element: &Element) -> bool {
    js::is_within(hit, element)
        || element.elements("labels").iter().any(|label| js::is_within(hit, label))
        || *hit == field::control(element)
        || face::is_hit(hit, element)
        // An icon that ignores the pointer is pressed through the control around it.
        || (js::is_within(element, hit) && js::is(hit, CONTROLS) && js::style(element, "pointerEvents") == "none")
}

fn bring_into_reach(element: &Element) -> Result<Point> {
    let first = match best_point(element) {
        Ok(at) => return Ok(at),
        Err(obstacle) => obstacle,
    };
    let mut last = first;
    for block in ALIGNMENTS {
        scroll::into_view(surfaces(element).iter().find(|part| !boxes(part).is_empty()).unwrap_or(element), block);
        match best_point(element) {
            Ok(at) => return Ok(at),
            Err(obstacle) => last = obstacle,
        }
    }
    Err(last)
}

/// What a person would press: the element, its children where it has no box itself, its labels, or its face.
fn surfaces(element: &Element) -> Vec<Element> {
    let children = if boxes(element).is_empty() { element.elements("children") } else { Vec::new() };
    let mut stand_ins = [element.elements("labels"), face::of(element).into_iter().collect()];
    // A label only focuses a select, where its face opens it.
    if js::is(element, "[role=combobox]") {
        stand_ins.reverse();
    }
    [vec![element.clone()], children, stand_ins.concat()].concat()
}

fn best_point(element: &Element) -> Result<Point> {
    let (mut cover, mut last_resort) = (None, None);
    let areas: Vec<Area> = surfaces(element).iter().flat_map(boxes).collect();
    for at in areas.iter().filter_map(Area::in_viewport).take(8).flat_map(|area| SPOTS.map(|spot| area.at(spot))) {
        match dom::at_point(at.x, at.y) {
            Some(hit) if !reaches(&hit, element) => cover = cover.or(Some(hit)),
            Some(hit) if is_another_control(&hit, element) => last_resort = last_resort.or(Some(at)),
            Some(_) => return Ok(at),
            None => {}
        }
    }
    match (last_resort, cover) {
        (Some(at), _) => Ok(at),
        _ if areas.is_empty() || js::style(element, "visibility") != "visible" => Err(hidden(element)),
        (_, Some(cover)) => Err(covered(element, &cover)),
        _ => Err(out_of_view(element)),
    }
}

/// The middle of a row may be its Delete button, and the middle of a label a link to the terms.
fn is_another_control(hit: &Element, element: &Element) -> bool {
    let text = |element: &Element| js::squeeze(&element.text_content().unwrap_or_default());
    let own = |part: &Element| part == element || *part == field::control(element) || part.element("control").is_some();
    let mut between = js::ancestry(hit).take_while(|part| !own(part) && !js::is_within(element, part));
    between.any(|part| js::is(&part, CONTROLS) && text(&part) != text(element))
}

fn test_point(element: &Element, at: Point) -> Result<Point> {
    match dom::at_point(at.x, at.y) {
        Some(hit) if reaches(&hit, element) => Ok(at),
        Some(cover) => Err(covered(element, &cover)),
        None => Err(out_of_view(element)),
    }
}

fn through_frame(frame: &Element, inner: Point) -> Result<Point> {
    let test = || {
        let (origin, scale) = frame_geometry(frame);
        test_point(frame, Point { x: origin.x + inner.x * scale, y: origin.y + inner.y * scale })
    };
    test().or_else(|_| {
        // The frame may be taller than the window, so bring the point itself to the middle.
        scroll::into_view(frame, "nearest");
        test().or_else(|_| {
            let (origin, scale) = frame_geometry(frame);
            scroll::centre_on(frame, origin.y + inner.y * scale);
            test()
        })
    })
}

/// Where a frame's viewport begins in this one, and how a transform scales it.
pub fn frame_geometry(frame: &Element) -> (Point, f64) {
    let outer = frame.get_bounding_client_rect();
    let scale = match frame.number("offsetWidth") {
        0.0 => 1.0,
        width => outer.width() / width,
    };
    let inset = |border, padding| (frame.number(border) + js_sys::parse_float(&js::style(frame, padding))) * scale;
    let origin =
        Point { x: outer.x() + inset("clientLeft", "paddingLeft"), y: outer.y() + inset("clientTop", "paddingTop") };
    (origin, scale)
}

fn covered(element: &Element, cover: &Element) -> Error {
    let label = dom::label(element);
    let dialog = dom::top_dialog().filter(|dialog| !js::is_within(element, dialog));
    if dialog.is_none() && js::is_within(element, cover) {
        return error!(NotApplied, "{label} does not take the pointer, so nothing was done. It is clipped or inert.");
    }
    let floats = |part: &Element| matches!(js::style(part, "position").as_str(), "fixed" | "sticky" | "absolute");
    let layer = js::ancestry(cover).take_while(|part| !js::is_within(element, part)).filter(floats).last();
    let cover = describe(dialog.or(layer).as_ref().unwrap_or(cover));
    error!(Covered, "{label} is covered by {cover}, so nothing was done. Close or answer that first.")
}

fn out_of_view(element: &Element) -> Error {
    error!(NotApplied, "{} lies outside the window and cannot be scrolled to. Nothing was done.", dom::label(element))
}

/// A label for anything, since covers and panes often have neither role nor name.
pub fn describe(element: &Element) -> String {
    if !dom::name(element).is_empty() {
        return dom::label(element);
    }
    let mut markup = element.local_name();
    let class = element.get_attribute("class").unwrap_or_default();
    match (element.id(), class.split_whitespace().next()) {
        (id, _) if !id.is_empty() => markup = format!("{markup}#{id}"),
        (_, Some(class)) => markup = format!("{markup}.{class}"),
        _ => {}
    }
    let markup = protocol::text::clip(&markup, 40);
    match js::squeeze(protocol::text::prefix(&element.string("innerText"), 200)).replace('"', "'") {
        text if text.is_empty() => format!("<{markup}>"),
        text => format!("<{markup}> \"{}\"", protocol::text::clip(&ax::secret::mask_cards(&text), 60)),
    }
}

#[derive(Clone, Copy)]
pub struct Area {
    left: f64,
    top: f64,
    right: f64,
    bottom: f64,
}

impl Area {
    pub fn in_viewport(&self) -> Option<Self> {
        let window = dom::window();
        let (right, bottom) =
            (self.right.min(window.number("innerWidth")), self.bottom.min(window.number("innerHeight")));
        Some(Self { left: self.left.max(0.0), top: self.top.max(0.0), right, bottom }).filter(|area| area.size() > 0.0)
    }

    pub fn size(&self) -> f64 {
        (self.right - self.left).max(0.0) * (self.bottom - self.top).max(0.0)
    }

    fn at(&self, (across, down): (f64, f64)) -> Point {
        Point { x: self.left + (self.right - self.left) * across, y: self.top + (self.bottom - self.top) * down }
    }
}

/// One box for each line of an inline element. Boxes of a pixel are how pages hide things from all but screen readers.
pub fn boxes(element: &Element) -> Vec<Area> {
    let rects = element.get_client_rects();
    (0..rects.length())
        .filter_map(|index| rects.item(index))
        .map(|rect| Area { left: rect.left(), top: rect.top(), right: rect.right(), bottom: rect.bottom() })
        .filter(|area| area.size() > 1.0)
        .collect()
}
