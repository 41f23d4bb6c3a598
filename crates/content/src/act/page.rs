//! Questions about the document as a whole.

use protocol::{
    Result,
    page::act::{CheckLeave, FieldKind, GetViewport, PeekCopy, Traverse, Unsaved, Viewport},
};
use reader::{
    dom,
    js::{self, Dynamic},
};
use wasm_bindgen::JsCast;
use web_sys::Element;

use super::{field, focus};

pub fn check_leave(call: CheckLeave) -> Result<Unsaved> {
    let fields = dom::query_all("input,textarea")?;
    Ok(Unsaved {
        edited_fields: fields.iter().filter(|field| is_edited(field)).count() as u32,
        files: fields.iter().map(|field| field.prop("files").number("length") as u32).sum(),
        page_objects: call.ask_page && objects_to_leaving(),
    })
}

fn is_edited(field: &Element) -> bool {
    let is_search = js::closest(field, "[type=search],[role=search],[role=searchbox],search,[name=q]").is_some();
    let value = field.string("value");
    matches!(field::kind(field), FieldKind::Line | FieldKind::Area | FieldKind::Suggest)
        && !value.is_empty()
        && value != field.string("defaultValue")
        && !is_search
        && dom::is_visible(field)
}

/// A browser shows its own "Leave page?" only after real input, so after synthetic input the page is asked directly.
fn objects_to_leaving() -> bool {
    let event = dom::document().invoke("createEvent", &["BeforeUnloadEvent".into()]);
    event.invoke("initEvent", &["beforeunload".into(), false.into(), true.into()]);
    !dom::window().dispatch_event(event.unchecked_ref()).unwrap_or(true) || !event.string("returnValue").is_empty()
}

pub fn traverse(call: Traverse) -> Result<()> {
    dom::window().prop("history").invoke("go", &[call.delta.into()]);
    Ok(())
}

pub fn peek_copy(_: PeekCopy) -> Result<String> {
    let focused = focus::current();
    if dom::is_secret(&focused) {
        return Ok(String::new());
    }
    let text = match focused.prop("selectionStart").as_f64() {
        Some(start) => {
            let value: js_sys::JsString = focused.prop("value").unchecked_into();
            value.slice(start as u32, focused.number("selectionEnd") as u32).into()
        }
        None => dom::window().invoke("getSelection", &[]).invoke("toString", &[]),
    };
    Ok(text.as_string().unwrap_or_default())
}

pub fn viewport(_: GetViewport) -> Result<Viewport> {
    let window = dom::window();
    Ok(Viewport {
        width: window.number("innerWidth"),
        height: window.number("innerHeight"),
        pixel_ratio: window.number("devicePixelRatio"),
        hidden: dom::document().flag("hidden"),
    })
}
