//! Why an element looks the way it does.

use ax::Element as _;
use protocol::{Result, page::dev::InspectStyles, text::clip};
use reader::{
    dom::El,
    js::{self, Dynamic},
    refs,
};
use wasm_bindgen::JsValue;
use web_sys::Element;

const LAYOUT: &str = "display position inset margin padding border-width overflow gap flex-direction flex-wrap \
    align-items justify-content grid-template-columns transform";
const LOOKS: &str = "width height min-width max-width min-height max-height box-sizing flex float z-index opacity \
    visibility color background-color font-family font-size font-weight line-height text-align white-space pointer-events";
/// Values that say nothing.
const USUAL: [&str; 10] = ["", "auto", "none", "normal", "0px", "static", "visible", "row", "nowrap", "0 1 auto"];
const MAX_RULES: usize = 40;

pub fn inspect(InspectStyles { target, rules, ancestors }: InspectStyles) -> Result<String> {
    let element = refs::resolve(&target)?;
    let mut lines = vec![layout(&element), ["computed:", &computed(&element, LOOKS)].concat()];
    lines.extend(element.get_attribute("style").map(|inline| ["inline: ", &clip(&inline, 1_000)].concat()));
    if rules {
        let (root, mut matched) = (element.get_root_node(), Vec::new());
        for sheet in root.elements("styleSheets").into_iter().chain(root.elements("adoptedStyleSheets")) {
            if !sheet.flag("disabled") {
                collect(&element, &sheet, &sheet.string("href"), "", &mut matched);
            }
        }
        lines.push("matched rules, in source order:".into());
        lines.extend(matched.drain(matched.len().saturating_sub(MAX_RULES)..));
    }
    lines.extend(
        js::ancestry(&element).skip(1).take(ancestors as usize).map(|ancestor| ["in ", &layout(&ancestor)].concat()),
    );
    Ok(lines.join("\n"))
}

/// `div#cart.open`.
pub fn describe(element: &Element) -> String {
    let mut selector = element.local_name();
    for (mark, attribute) in [("#", "id"), (".", "class")] {
        for name in element.get_attribute(attribute).unwrap_or_default().split_ascii_whitespace().take(6) {
            selector.extend([mark, &clip(name, 60)]);
        }
    }
    selector
}

fn layout(element: &Element) -> String {
    let rect = El::new(element).rect();
    let [x, y, width, height] = [rect.x, rect.y, rect.width, rect.height].map(|n| n as i32);
    format!("{} {width}×{height} at {x},{y}:{}", describe(element), computed(element, LAYOUT))
}

fn computed(element: &Element, properties: &str) -> String {
    let mut out = String::new();
    for property in properties.split(' ') {
        let value = js::style(element, property);
        if property == "display" || !USUAL.contains(&value.as_str()) {
            out.extend([" ", property, ": ", &clip(&value, 120), ";"]);
        }
    }
    out
}

/// `parent` is the selector that `&` stands for, in nested rules.
fn collect(element: &Element, group: &JsValue, source: &str, parent: &str, matched: &mut Vec<String>) {
    let media = group.prop("media").string("mediaText");
    if !media.is_empty() && !reader::dom::window().invoke("matchMedia", &[media.into()]).flag("matches") {
        return;
    }
    if !group.flag("cssRules") && group.flag("href") && !group.flag("styleSheet") {
        matched.push([" (", &clip(source, 200), " is from another origin, and cannot be read)"].concat());
    }
    for rule in group.elements("cssRules") {
        let selector = rule.string("selectorText").replace('&', &[":is(", parent, ")"].concat());
        if !selector.is_empty() && js::is(element, &selector) {
            matched.push(format!(
                " {} {{ {} }} {}",
                clip(&selector, 200),
                clip(&rule.prop("style").string("cssText"), 600),
                clip(source, 200)
            ));
        }
        let imported = rule.prop("styleSheet");
        match imported.is_truthy() {
            true => collect(element, &imported, &imported.string("href"), "", matched),
            false => collect(element, &rule, source, if selector.is_empty() { parent } else { &selector }, matched),
        }
    }
}
