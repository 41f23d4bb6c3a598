//! What every part of the content module asks of the DOM. Shadow roots, open or closed, are no boundary here.

mod element;
pub mod hover;
pub mod passwords;
mod query;
pub mod raw;

use ax::{Element as _, Role, Tag, sight::Sight};
pub use element::{El, read_page_colour};
pub use query::{at_point, focused, query_all, refuse_probe, top_dialog};
use wasm_bindgen::prelude::*;
use web_sys::{Document, Element, Node, NodeList, ShadowRoot, Window};

/// The rows of lists, tables and trees.
pub const ITEMS: &str = "tr,li,article,[role=row],[role=listitem],[role=article],[role=treeitem],[role=option]";

pub fn window() -> Window {
    thread_local!(static WINDOW: Window = window_object());
    WINDOW.with(Window::clone)
}

/// In Firefox a content script's global is not the window.
fn window_object() -> Window {
    js_sys::global().unchecked_ref::<raw::Element>().get("window").unchecked_into()
}

pub fn document() -> Document {
    window().document().expect("a window has a document")
}

pub fn elements(list: &NodeList) -> impl Iterator<Item = Element> + use<> {
    let list = list.clone();
    (0..list.length()).filter_map(move |at| list.item(at).map(JsCast::unchecked_into))
}

/// The root that the page attached to `element`. The browser's own roots, such as an input's, are left alone.
pub fn shadow_root(element: &Element) -> Option<ShadowRoot> {
    // Chrome goes through each index of its argument, and a select has one for every option.
    raw::words().tag(element.unchecked_ref()).may_host_shadow().then(|| root_of_host(element))?
}

/// As [`shadow_root`], for an element of a kind that can have one.
pub(crate) fn root_of_host(host: &Element) -> Option<ShadowRoot> {
    let root = match raw::words().is_firefox {
        true => host.unchecked_ref::<raw::Element>().any_shadow_root(),
        false => raw::chrome_shadow_root(host.unchecked_ref()).ok().flatten(),
    };
    crate::view::circumstances::note_host(host, root.is_some());
    root
}

/// Those of shadow roots are not counted.
pub fn element_count() -> u32 {
    document().get_elements_by_tag_name("*").length()
}

/// The parent in the flat tree: the slot of a slotted node, and the host of a shadow root's child.
pub fn parent(node: &Node) -> Option<Element> {
    let parent = node.parent_node()?;
    match parent.node_type() {
        Node::ELEMENT_NODE => {
            let parent: Element = parent.unchecked_into();
            shadow_root(&parent).and_then(|root| slot_of(node, &root)).or(Some(parent))
        }
        Node::DOCUMENT_FRAGMENT_NODE => host(&parent),
        _ => None,
    }
}

/// The host of a shadow root. Any other node has none.
pub fn host(root: &Node) -> Option<Element> {
    let host = root.unchecked_ref::<raw::Element>().get("host");
    (root.node_type() == Node::DOCUMENT_FRAGMENT_NODE && host.is_object()).then(|| host.unchecked_into())
}

/// `assignedSlot` is blind to closed roots.
fn slot_of(node: &Node, root: &ShadowRoot) -> Option<Element> {
    let slots = root.query_selector_all("slot").ok()?;
    elements(&slots).find(|slot| slot.unchecked_ref::<raw::Element>().assigned_nodes().includes(node, 0))
}

/// Asking an element for its `labels` searches the whole document, which is too slow to do for every button of a
/// long table. Fields nearly always have one, so only they go unchecked.
fn may_have_label(element: &Element) -> bool {
    thread_local!(static LABELLABLE: JsValue = "input,select,textarea,[id],label *".into());
    LABELLABLE.with(|selector| element.unchecked_ref::<raw::Element>().matches(selector))
}

/// The role that a view shows. A label that is drawn in place of its control has the control's.
pub fn role(element: &Element) -> Role {
    let element = El::new(element);
    ax::role(&ax::state::stood_in_for(&element).unwrap_or(element))
}

/// The accessible name or, for an element whose role has none, the start of its text. Not escaped.
pub fn name(element: &Element) -> String {
    let shown_as = match role(element) {
        Role::Generic | Role::Listitem | Role::Paragraph => Role::Clickable,
        role => role,
    };
    ax::secret::mask_cards(&ax::name::name_as(&El::new(element), shown_as).0).into()
}

/// `button "Send" [e3]`. The ref is left out if the element has none and cannot be given one.
pub fn label(element: &Element) -> String {
    let target = crate::refs::existing(element).or_else(|| crate::refs::of(element));
    let role = target.and_then(crate::refs::role).unwrap_or_else(|| role(element));
    ax::print::head(role, &protocol::text::clip(&name(element), 80), target)
}

/// The value as a person reads it, with secrets masked.
pub fn value(element: &Element) -> String {
    let element = El::new(element);
    ax::state::value(&element, ax::role(&element))
}

pub fn is_secret(element: &Element) -> bool {
    ax::secret::is_secret(&El::new(element))
}

/// Whether the element is rendered, wherever the page is scrolled to. A control counts even when it is transparent
/// or tiny, as it is under a drawn one.
pub fn is_visible(element: &Element) -> bool {
    let own = El::new(element);
    let shows = |layer: &El| match ax::sight::look(layer).sight {
        Sight::Absent => false,
        Sight::Concealed | Sight::Clipped if *layer == own => ax::role(layer).is_control(),
        Sight::Concealed => false,
        _ => true,
    };
    let folded = element.matches("details:not([open]) > :not(summary), details:not([open]) > :not(summary) *");
    folded != Ok(true)
        && !ax::sight::is_invisible(&own)
        && own.lineage().all(|layer| layer.tag() != Tag::Own && shows(&layer))
}
