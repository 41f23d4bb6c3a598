//! What ties frame elements to frames.

use protocol::{
    Ref, Result,
    page::view::{GetFraming, Placement},
};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Element;

use crate::{
    dom::{self, raw},
    refs,
};

pub fn framing(_: GetFraming) -> Result<Vec<(Ref, Placement)>> {
    let child = |element: &Element| Some((refs::existing(element).or_else(|| refs::of(element))?, placement(element)));
    Ok(dom::query_all("iframe,frame")?.iter().filter_map(child).collect())
}

pub fn is_top() -> bool {
    let window = dom::window();
    window.unchecked_ref::<raw::Element>().get("parent") == JsValue::from(window)
}

fn placement(element: &Element) -> Placement {
    let get = |property| element.unchecked_ref::<raw::Element>().get(property);
    Placement {
        index: index_in(&dom::window(), &get("contentWindow")),
        url: get("src").as_string().unwrap_or_default(),
        name: get("name").as_string().unwrap_or_default(),
        size: (element.client_width(), element.client_height()),
    }
}

/// A window tells its length and its indexed frames to any origin.
fn index_in(parent: &JsValue, child: &JsValue) -> Option<u32> {
    let length = js_sys::Reflect::get(parent, &"length".into()).ok()?.as_f64()? as u32;
    (0..length).find(|index| js_sys::Reflect::get_u32(parent, *index).is_ok_and(|frame| frame == *child))
}
