//! Style sheets and element patches, with what is needed to undo them.

use std::cell::RefCell;

use protocol::{
    Result, bail, error,
    page::dev::{AddCss, Change, PatchElement, Revert, facet},
    text::clip,
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs,
};
use wasm_bindgen::JsCast;
use web_sys::Element;

use super::{add, supports};

struct Patch {
    id: String,
    element: Element,
    /// The old values. There are none for a style sheet, which is removed.
    undo: Vec<Change>,
}

thread_local!(static PATCHES: RefCell<Vec<Patch>> = const { RefCell::new(Vec::new()) });

pub fn is_patched() -> bool {
    PATCHES.with_borrow(|patches| !patches.is_empty())
}

pub fn add_css(AddCss { id, css }: AddCss) -> Result<u32> {
    dom::refuse_probe(&css)?;
    let element: Element = add("style", |style| style.put("textContent", css)).unchecked_into();
    let rules = element.prop("sheet").prop("cssRules").number("length") as u32;
    if rules == 0 {
        element.remove();
        bail!(NotApplied, "The page took no rule from that CSS. Check its syntax.");
    }
    PATCHES.with_borrow_mut(|patches| patches.push(Patch { id, element, undo: Vec::new() }));
    Ok(rules)
}

pub fn patch(PatchElement { id, target, changes }: PatchElement) -> Result<String> {
    let element = refs::resolve(&target)?;
    // These load code or move the page, and a secret field is known by its attributes.
    let guarded = dom::is_secret(&element) || js::is(&element, "script,meta,base");
    let is_guarded = |(name, _): &Change| {
        name.starts_with(facet::ATTRIBUTE) && !name.starts_with("@data-") || name.contains("text-security")
    };
    if guarded && changes.iter().any(is_guarded) {
        bail!(
            PermissionDenied,
            "The attributes of a secret field, or of a script, meta or base element, cannot be patched."
        );
    }
    let mut undo = Vec::new();
    for change in &changes {
        let old = (change.0.clone(), read(&element, &change.0));
        if !write(&element, change) {
            undo.iter().rev().for_each(|old| _ = write(&element, old));
            bail!(
                InvalidArgument,
                "The browser refuses the name or the value of {}. Nothing was changed.",
                shown(&change.0)
            );
        }
        undo.push(old);
    }
    let lines = report(&element, &undo);
    PATCHES.with_borrow_mut(|patches| patches.push(Patch { id, element, undo }));
    Ok(lines)
}

pub fn revert(Revert { id }: Revert) -> Result<String> {
    let found =
        PATCHES.with_borrow_mut(|patches| patches.iter().position(|patch| patch.id == id).map(|at| patches.remove(at)));
    let Patch { element, undo, .. } = found.filter(|patch| patch.element.is_connected()).ok_or_else(|| {
        error!(
            NotFound,
            "That patch is not in the page. It was undone already, or the page has since replaced what it changed."
        )
    })?;
    if undo.is_empty() {
        element.remove();
        return Ok("the style sheet is gone.".into());
    }
    let before: Vec<_> = undo.iter().map(|(name, _)| (name.clone(), read(&element, name))).collect();
    undo.iter().rev().for_each(|old| _ = write(&element, old));
    Ok(report(&element, &before))
}

fn report(element: &Element, before: &[Change]) -> String {
    let value = |value: &Option<String>| match value.as_deref() {
        None => "absent".into(),
        Some("") => "present".into(),
        Some(value) => clip(value, 200).into_owned(),
    };
    let mut lines = super::styles::describe(element);
    for (name, old) in before {
        lines += &format!("\n {}: {} → {}", shown(name), value(old), value(&read(element, name)));
    }
    dom::passwords::scrub(lines)
}

fn shown(name: &str) -> &str {
    name.trim_start_matches([facet::STYLE, facet::ATTRIBUTE])
}

fn read(element: &Element, name: &str) -> Option<String> {
    let key = name.get(1..)?;
    match name.chars().next()? {
        facet::STYLE => {
            let [value, priority] = ["getPropertyValue", "getPropertyPriority"]
                .map(|method| element.prop("style").invoke(method, &[key.into()]).as_string().unwrap_or_default());
            (!value.is_empty()).then(|| if priority.is_empty() { value } else { value + " !important" })
        }
        facet::CLASS => element.prop("classList").invoke("contains", &[key.into()]).is_truthy().then(String::new),
        _ => element.get_attribute(key),
    }
}

/// Tells whether the browser took it.
fn write(element: &Element, (name, value): &Change) -> bool {
    let key = name.get(1..).unwrap_or_default();
    match (name.chars().next(), value) {
        (Some(facet::STYLE), _) => {
            let value = value.as_deref().unwrap_or_default();
            let (value, priority) = value.strip_suffix("!important").map_or((value, ""), |value| (value, "important"));
            let valid = value.is_empty() || supports(key, value);
            if valid {
                element.prop("style").invoke("setProperty", &[key.into(), value.into(), priority.into()]);
            }
            valid
        }
        (Some(facet::CLASS), _) => {
            !element.prop("classList").invoke("toggle", &[key.into(), value.is_some().into()]).is_undefined()
        }
        (_, Some(value)) => element.set_attribute(key, value).is_ok(),
        (_, None) => element.remove_attribute(key).is_ok(),
    }
}
