//! Finding elements through shadow roots.

use ax::Tag;
use protocol::{Result, bail, error, page::guard::tests_values, text::clip};
use wasm_bindgen::JsCast;
use web_sys::{DocumentFragment, Element, Node};

use super::{document, elements, is_secret, is_visible, raw, shadow_root};

/// The search for shadow roots gives up after this many elements, rather than freeze the tab.
const MAX_SEARCHED: usize = 100_000;
/// Leaves out the commonest elements that cannot have a shadow root, which the browser does far sooner than we can.
const POSSIBLE_HOSTS: &str = ":not(a,b,br,button,i,img,li,option,path,sup,td,tr,ul)";

fn tag(element: &Element) -> Tag {
    raw::words().tag(element.unchecked_ref())
}

/// Frameworks copy a field's value into its attribute, where selectors could guess a password letter by letter.
pub fn refuse_probe(css: &str) -> Result<()> {
    let shows_secret =
        |input: &Element| input.get_attribute("value").is_some_and(|value| !value.is_empty()) && is_secret(input);
    if tests_values(css) && query_all("input")?.iter().any(shows_secret) {
        bail!(PermissionDenied, "While a secret field is filled, no selector may test values. Use a ref or a text.");
    }
    Ok(())
}

/// Every match in the document and in all its shadow roots. `a >>> b` looks for `b` in the roots of `a`.
pub fn query_all(selector: &str) -> Result<Vec<Element>> {
    refuse_probe(selector)?;
    let mut scopes: Vec<Node> = vec![document().into()];
    let mut found = Vec::new();
    for step in selector.split(">>>") {
        found.clear();
        for root in with_nested_roots(scopes) {
            let matches = root.unchecked_ref::<DocumentFragment>().query_selector_all(step).map_err(|_| {
                error!(
                    InvalidArgument,
                    "\"{}\" is not a CSS selector. Use standard CSS, or a ref.",
                    clip(step.trim(), 80)
                )
            })?;
            found.extend(elements(&matches).filter(|element| tag(element) != Tag::Own));
        }
        let is_last = step.as_bytes().as_ptr_range().end == selector.as_bytes().as_ptr_range().end;
        scopes = found.iter().filter(|_| !is_last).filter_map(shadow_root).map(Node::from).collect();
    }
    Ok(found)
}

fn with_nested_roots(mut roots: Vec<Node>) -> Vec<Node> {
    let (mut next, mut budget) = (0, MAX_SEARCHED);
    while let Some(root) = roots.get(next) {
        next += 1;
        let Ok(all) = root.unchecked_ref::<DocumentFragment>().query_selector_all(POSSIBLE_HOSTS) else { continue };
        let hosts = elements(&all).take(budget).filter(|element| tag(element).may_host_shadow());
        roots.extend(hosts.filter_map(|host| shadow_root(&host)).map(Node::from));
        budget = budget.saturating_sub(all.length() as usize);
    }
    roots
}

/// The element that has the keyboard focus, which is the body if no other has.
pub fn focused() -> Option<Element> {
    let inner = |host: &Element| shadow_root(host)?.active_element();
    std::iter::successors(document().active_element(), inner).last()
}

/// What lies on top at a point of the viewport, Tabwright's own elements aside.
pub fn at_point(x: f64, y: f64) -> Option<Element> {
    let (x, y) = (x as f32, y as f32);
    if !x.is_finite() || !y.is_finite() {
        return None;
    }
    let stack = document().elements_from_point(x, y);
    let top = stack.iter().map(JsCast::unchecked_into).find(|element| tag(element) != Tag::Own);
    let inner = |host: &Element| {
        let root = shadow_root(host)?;
        root.element_from_point(x, y).filter(|hit| hit.get_root_node() == *root.unchecked_ref())
    };
    std::iter::successors(top, inner).last()
}

/// The modal dialog in front, if one is open.
pub fn top_dialog() -> Option<Element> {
    let dialogs = query_all("dialog:modal,[role=dialog][aria-modal=true],[role=alertdialog]").ok()?;
    dialogs.into_iter().rev().find(is_visible)
}
