//! Giving files to a file input or a drop zone. A `DataTransfer` needs no access to the disk, unlike the debugger.

use std::cell::RefCell;

use base64::prelude::*;
use js_sys::{Array, Uint8Array};
use protocol::{
    Result, bail, error,
    page::{
        guard::OWN_TAG,
        transfer::{AttachFiles, HoldPart},
    },
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs,
};
use wasm_bindgen::JsValue;
use web_sys::Element;

const FILE_INPUT: &str = "input[type=file i]";
const BUTTON: &str = "button,a,[role=button],input";

thread_local!(static PARTS: RefCell<Vec<JsValue>> = const { RefCell::new(Vec::new()) });

pub fn hold(HoldPart { index, base64 }: HoldPart) -> Result<()> {
    let bytes =
        BASE64_STANDARD.decode(base64).map_err(|_| error!(Internal, "A part of the file is malformed. Try again."))?;
    PARTS.with_borrow_mut(|parts| {
        parts.truncate(index as usize);
        parts.push(Uint8Array::from(&bytes[..]).into());
    });
    Ok(())
}

pub fn attach(AttachFiles { target, files }: AttachFiles) -> Result<String> {
    let mut parts = PARTS.take().into_iter();
    if parts.len() < files.iter().map(|(.., count)| *count as usize).sum() {
        bail!(NotApplied, "The page was reloaded while the file was on its way. Nothing was uploaded. Try again.");
    }
    let element = refs::resolve(&target)?;
    let input = input_of(&element)?;
    let transfer = if input.is_some() { js::construct("DataTransfer", &[]) } else { js::transfer_for_page() };
    for (name, mime, count) in &files {
        let content: Array = parts.by_ref().take(*count as usize).collect();
        let file = js::construct("File", &[content.into(), name.into(), js::object(&[("type", mime.into())])]);
        transfer.prop("items").invoke("add", &[file]);
    }
    match input {
        Some(input) => fill(&input, &transfer, files.len()),
        None => drop_on(&element, &transfer),
    }
}

/// The input that the element is, labels or holds or, for a button, the one nearest to it.
fn input_of(element: &Element) -> Result<Option<Element>> {
    let own = element.element("control").unwrap_or(element.clone());
    if js::is(&own, FILE_INPUT) {
        return Ok(Some(own));
    }
    let inputs = dom::query_all(FILE_INPUT)?;
    for scope in js::ancestry(element).take(if js::is(element, BUTTON) { usize::MAX } else { 1 }) {
        let mut within = inputs.iter().filter(|input| js::is_within(input, &scope));
        match (within.next(), within.next()) {
            (None, _) => {}
            (only, None) => return Ok(only.cloned()),
            _ => bail!(
                InvalidArgument,
                "Several file inputs lie around that element. Give the ref or a selector of one."
            ),
        }
    }
    Ok(None)
}

fn fill(input: &Element, transfer: &JsValue, count: usize) -> Result<String> {
    let label = dom::label(input).replacen("button", "file input", 1);
    if js::is(input, ":disabled") {
        bail!(NotApplied, "{label} is disabled, so nothing was uploaded. Find what enables it.");
    }
    if count > 1 && !input.flag("multiple") {
        bail!(InvalidArgument, "{label} takes one file, not {count}. Upload them one at a time.");
    }
    input.put("files", transfer.prop("files"));
    if input.elements("files").len() != count {
        bail!(NotApplied, "{label} did not take the file. Ask the user to upload it.");
    }
    // Many pages empty the input as soon as they have the file, so it is read back before they are told.
    js::fire_change(input);
    js::closest(input, OWN_TAG).inspect(Element::remove);
    Ok(label)
}

fn drop_on(element: &Element, transfer: &JsValue) -> Result<String> {
    let at = js::centre(element);
    let fields = [("dataTransfer", transfer.clone()), ("clientX", at.x.into()), ("clientY", at.y.into())];
    let taken = |kind| !js::fire(element, "DragEvent", kind, &fields);
    let label = dom::label(element);
    taken("dragenter");
    // An editor takes drops without saying so first.
    if (taken("dragover") || element.flag("isContentEditable")) && taken("drop") {
        return Ok([&label, " by a drop"].concat());
    }
    taken("dragleave");
    bail!(
        NotApplied,
        "{label} is no file input, and did not take a drop. If it opens a file chooser, click it to learn the input's ref."
    )
}
