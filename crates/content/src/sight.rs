//! Covering secrets for a screenshot, and measuring elements in it.

use std::cell::RefCell;

use ax::Element as _;
use protocol::{
    Result, bail,
    page::{
        Rect,
        sight::{Cover, Extent, Measure, Uncover},
    },
};
use reader::{
    dom::{self, El},
    js::{self, Dynamic},
    refs,
};
use wasm_bindgen::JsValue;
use web_sys::Element;

const FLAT: &str = "contrast(0)";

thread_local! {
    /// The elements that are covered, each with its animation.
    static COVERS: RefCell<Vec<(Element, JsValue)>> = const { RefCell::new(Vec::new()) };
}

/// An animation moves with its element, ends by itself, and leaves no trace in the DOM for a page or a diff to see.
pub fn cover(Cover { ms, frames_but }: Cover) -> Result<Extent> {
    if frames_but.is_some() && dom::document().string("contentType") == "application/pdf" {
        bail!(Unsupported, "This is the browser's PDF viewer. Use read_pdf.");
    }
    dom::passwords::note_all();
    let is_covered = |element: &Element| match element.local_name().as_str() {
        "input" | "textarea" => {
            let value = element.string("value");
            !value.is_empty() && (dom::is_secret(element) || ax::secret::mask_cards(&value) != value)
        }
        _ => frames_but.as_ref().is_some_and(|clear| refs::existing(element).is_none_or(|id| !clear.contains(&id))),
    };
    let grey = js::object(&[
        ("filter", FLAT.into()),
        ("background", "gray".into()),
        ("boxShadow", "inset 0 0 0 999px gray".into()),
    ]);
    let keyframes: JsValue = js_sys::Array::of2(&grey, &grey).into();
    let covers =
        dom::query_all("input,textarea,iframe,frame,object,embed")?.into_iter().filter(is_covered).map(|element| {
            let animation = element.invoke("animate", &[keyframes.clone(), ms.into()]);
            (element, animation)
        });
    for (_, earlier) in COVERS.replace(covers.collect()) {
        earlier.invoke("cancel", &[]);
    }
    Ok(extent())
}

pub fn uncover(Uncover { after_ms }: Uncover) -> Result<Extent> {
    let mut held = true;
    for (element, animation) in COVERS.take() {
        held &= !element.is_connected() || js::style(&element, "filter") == FLAT || !dom::is_visible(&element);
        animation.prop("effect").invoke("updateTiming", &[js::object(&[("duration", after_ms.into())])]);
        animation.put("currentTime", 0);
    }
    if !held {
        bail!(
            PermissionDenied,
            "The page kept a secret field or a frame from being covered, so there is no screenshot. Use a snapshot."
        );
    }
    Ok(extent())
}

fn extent() -> Extent {
    let (window, document) = (dom::window(), dom::document());
    let root =
        document.element("scrollingElement").or(document.document_element()).map(JsValue::from).unwrap_or_default();
    let [x, y, width, height] = ["scrollX", "scrollY", "innerWidth", "innerHeight"].map(|name| window.number(name));
    let whole = Rect { x: 0.0, y: 0.0, width: root.number("scrollWidth"), height: root.number("scrollHeight") };
    Extent { viewport: Rect { x, y, width, height }, document: whole }
}

pub fn measure(Measure { refs, reveal }: Measure) -> Result<Vec<Rect>> {
    let mut rects = Vec::new();
    for id in refs {
        let element = match refs::element(id) {
            Err(gone) if reveal => return Err(gone),
            found => found.ok(),
        };
        if let Some(element) = element.as_ref().filter(|_| reveal) {
            scroll_to(element);
        }
        rects.push(element.as_ref().map(inside).unwrap_or_default());
    }
    Ok(rects)
}

pub fn scroll_to(element: &Element) {
    let nearest = [("block", "nearest".into()), ("inline", "nearest".into()), ("behavior", "instant".into())];
    element.invoke("scrollIntoView", &[js::object(&nearest)]);
}

fn inside(element: &Element) -> Rect {
    let mut rect = El::new(element).rect();
    if element.local_name() == "iframe" {
        rect.x += element.number("clientLeft");
        rect.y += element.number("clientTop");
    }
    rect
}
