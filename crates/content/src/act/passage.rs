//! Selecting a passage by its text.

use protocol::{
    Result, bail,
    page::{
        act::FieldKind,
        edit::{SelectPassage, Selection},
    },
};
use reader::{
    dom,
    js::{self, Dynamic},
    refs,
};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, Node};

use super::{code, field, scroll};

/// Deeper text is not searched.
const MAX_DEPTH: usize = 100;

pub fn select_passage(SelectPassage { target, passage, place }: SelectPassage) -> Result<usize> {
    let element = field::control(&refs::element(target)?);
    // How often a guess occurs would spell the secret out.
    if dom::is_secret(&element) {
        bail!(PermissionDenied, "{} holds a secret, which is not searched. Set all of it.", dom::label(&element));
    }
    match field::kind(&element) {
        FieldKind::Code => code::select(&element, &passage, place),
        _ if js::is(&element, "input,textarea") => in_value(&element, &passage, place),
        _ => Ok(in_nodes(&element, &js::squeeze(&passage), place)),
    }
}

fn ends<T: Clone>(start: T, end: T, place: Selection) -> (T, T) {
    match place {
        Selection::Whole => (start, end),
        Selection::Before => (start.clone(), start),
        Selection::After => (end.clone(), end),
    }
}

fn in_value(field: &Element, passage: &str, place: Selection) -> Result<usize> {
    if field.prop("selectionStart").is_null() {
        bail!(Unsupported, "The browser cannot select part of {}. Set all of it.", dom::label(field));
    }
    let value = field.string("value");
    let count = value.matches(passage).count();
    if let Some((head, _)) = value.split_once(passage).filter(|_| count == 1) {
        let start = head.encode_utf16().count() as u32;
        let (start, end) = ends(start, start + passage.encode_utf16().count() as u32, place);
        field.invoke("setSelectionRange", &[start.into(), end.into()]);
    }
    Ok(count)
}

/// The text under an element with single spaces, and where each of its characters is.
#[derive(Default)]
struct Text {
    shown: String,
    nodes: Vec<Node>,
    places: Vec<Place>,
}

struct Place {
    /// In `Text::shown`.
    byte: usize,
    /// In `Text::nodes`.
    node: usize,
    /// In the node's UTF-16 units.
    start: u32,
    end: u32,
}

impl Text {
    fn read(&mut self, parent: &Element, depth: usize) {
        for child in std::iter::successors(parent.first_child(), Node::next_sibling) {
            match child.node_type() {
                Node::TEXT_NODE => self.read_text(child),
                Node::ELEMENT_NODE if depth < MAX_DEPTH => {
                    let element: &Element = child.unchecked_ref();
                    let display = js::style(element, "display");
                    let stands_apart = !display.starts_with("inline") || element.local_name() == "br";
                    if display != "none" {
                        self.space_if(stands_apart);
                        self.read(element, depth + 1);
                        self.space_if(stands_apart);
                    }
                }
                _ => {}
            }
        }
    }

    fn read_text(&mut self, node: Node) {
        let mut start = 0;
        for character in node.string("data").chars() {
            let end = start + character.len_utf16() as u32;
            if character.is_whitespace() {
                self.space_if(true);
            } else if !matches!(character, '\u{200b}' | '\u{feff}') {
                self.places.push(Place { byte: self.shown.len(), node: self.nodes.len(), start, end });
                self.shown.push(character);
            }
            start = end;
        }
        self.nodes.push(node);
    }

    fn space_if(&mut self, wanted: bool) {
        if wanted && !self.shown.ends_with(' ') {
            self.shown.push(' ');
        }
    }
}

fn in_nodes(element: &Element, passage: &str, place: Selection) -> usize {
    let mut text = Text::default();
    text.read(element, 0);
    let count = text.shown.matches(passage).count();
    let Some(from) = text.shown.find(passage).filter(|_| count == 1) else { return count };
    let mut within = text.places.iter().filter(|place| (from..from + passage.len()).contains(&place.byte));
    let Some(first) = within.next() else { return 0 };
    let last = within.next_back().unwrap_or(first);
    let point = |node: usize, offset: u32| [JsValue::from(&text.nodes[node]), offset.into()];
    let (start, end) = ends(point(first.node, first.start), point(last.node, last.end), place);
    dom::window().invoke("getSelection", &[]).invoke("setBaseAndExtent", &[start, end].concat());
    super::focus::announce_selection();
    if let Some(line) = text.nodes[first.node].parent_element() {
        scroll::into_view(&line, "nearest");
    }
    1
}
