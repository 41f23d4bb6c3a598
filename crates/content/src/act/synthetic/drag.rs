//! The events of an HTML drag, from the processing model in the HTML standard.

use protocol::input::Point;
use reader::{
    dom,
    js::{self, Dynamic},
};
use wasm_bindgen::JsValue;
use web_sys::Element;

use super::pointer::position;

pub struct Drag {
    source: Element,
    data: JsValue,
    over: Option<Element>,
    /// The element under the pointer has said that it takes the drop.
    accepted: bool,
}

impl Drag {
    /// None if the page refuses the drag.
    pub fn start(source: Element, at: Point) -> Option<Self> {
        let drag = Self { source, data: js::transfer_for_page(), over: None, accepted: false };
        if drag.source.local_name() == "a" {
            for kind in ["text/uri-list", "text/plain"] {
                drag.data.invoke("setData", &[kind.into(), drag.source.prop("href")]);
            }
        }
        drag.fire(&drag.source, "dragstart", at).then_some(drag)
    }

    pub fn move_to(&mut self, at: Point) {
        self.fire(&self.source, "drag", at);
        let hit = dom::at_point(at.x, at.y);
        if hit != self.over {
            hit.as_ref().inspect(|entered| _ = self.fire(entered, "dragenter", at));
            self.over.as_ref().inspect(|left| _ = self.fire(left, "dragleave", at));
            self.over = hit;
        }
        self.accepted = self.over.as_ref().is_some_and(|over| !self.fire(over, "dragover", at));
    }

    pub fn finish(self, at: Point) {
        if let Some(over) = &self.over {
            self.fire(over, if self.accepted { "drop" } else { "dragleave" }, at);
        }
        self.fire(&self.source, "dragend", at);
    }

    fn fire(&self, target: &Element, kind: &str, at: Point) -> bool {
        let mut fields = position(at);
        fields.push(("dataTransfer", self.data.clone()));
        js::fire(target, "DragEvent", kind, &fields)
    }
}
