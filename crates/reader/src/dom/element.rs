//! The browser's DOM as `ax` sees it.

use std::{
    cell::{OnceCell, RefCell},
    rc::Rc,
};

use ax::{Attr, Child, Css, Extent, Flag, Keyword, Tag};
use js_sys::Array;
use protocol::page::Rect;
use wasm_bindgen::prelude::*;

use super::{
    passwords,
    raw::{self, Style, words},
};

/// An element, with what has been read of it. Make a new one whenever the page may have changed.
#[derive(Clone)]
pub struct El(Rc<Known>);

struct Known {
    node: raw::Element,
    tag: Tag,
    marked: OnceCell<bool>,
    style: OnceCell<Option<Style>>,
}

thread_local!(static PAGE_COLOUR: RefCell<JsValue> = const { RefCell::new(JsValue::UNDEFINED) });

/// Notes the colour behind the page, for [`Flag::FaintText`].
pub fn read_page_colour() {
    let document = super::document();
    let layers = [document.body().map(web_sys::Element::from), document.document_element()];
    let painted = layers.iter().flatten().map(|layer| El::new(layer).property(Css::BackgroundColor));
    let colour = painted.into_iter().find(|colour| words().keyword(colour) != Keyword::Transparent);
    PAGE_COLOUR.set(colour.unwrap_or_else(|| "rgb(255, 255, 255)".into()));
}

impl El {
    pub fn new(element: &web_sys::Element) -> Self {
        let node: raw::Element = element.clone().unchecked_into();
        let tag = words().tag(&node);
        Self::tagged(node, tag)
    }

    fn tagged(node: raw::Element, tag: Tag) -> Self {
        Self(Rc::new(Known { node, tag, marked: OnceCell::new(), style: OnceCell::new() }))
    }

    pub fn web(&self) -> &web_sys::Element {
        self.0.node.unchecked_ref()
    }

    fn property(&self, property: Css) -> JsValue {
        let style = self.0.style.get_or_init(|| raw::computed_style(&self.0.node, &JsValue::NULL));
        let Some(style) = style else { return "".into() };
        match property {
            Css::Color => style.color(),
            Css::Cursor => style.cursor(),
            Css::Display => style.display(),
            Css::FontSize => style.font_size(),
            Css::Opacity => style.opacity(),
            Css::Overflow => style.overflow(),
            Css::Position => style.position(),
            Css::Visibility => style.visibility(),
            _ => style.value(words().property(property)),
        }
    }

    fn text_of(&self, property: &str) -> String {
        self.0.node.get(property).as_string().unwrap_or_default()
    }

    fn number_of(&self, property: &str) -> f64 {
        self.0.node.get(property).as_f64().unwrap_or_default()
    }

    fn file_names(&self) -> String {
        let files: raw::Element = self.0.node.get("files").unchecked_into();
        let names: Vec<_> = Array::from(&files)
            .iter()
            .filter_map(|file| file.unchecked_ref::<raw::Element>().get("name").as_string())
            .collect();
        names.join(", ")
    }
}

impl PartialEq for El {
    fn eq(&self, other: &Self) -> bool {
        self.0.tag == other.0.tag && self.0.node == other.0.node
    }
}

pub enum Children {
    Siblings(Option<raw::Element>),
    Assigned(Array, u32),
}

impl Iterator for Children {
    type Item = Child<El>;

    fn next(&mut self) -> Option<Child<El>> {
        loop {
            let node = match self {
                Self::Siblings(next) => {
                    let node = next.take()?;
                    *next = node.next_sibling();
                    node
                }
                Self::Assigned(nodes, taken) => {
                    *taken += 1;
                    (*taken <= nodes.length()).then(|| nodes.get(*taken - 1).unchecked_into())?
                }
            };
            match words().tag(&node) {
                // Asking a comment what one asks an element would throw.
                Tag::Comment => {}
                Tag::Text | Tag::Cdata => return Some(Child::Text(passwords::scrub(node.data()))),
                tag => return Some(Child::Element(El::tagged(node, tag))),
            }
        }
    }
}

impl ax::Element for El {
    type Children = Children;

    fn tag(&self) -> Tag {
        self.0.tag
    }

    fn children(&self) -> Children {
        let node = &self.0.node;
        if self.0.tag.may_host_shadow()
            && let Some(root) = super::root_of_host(self.web())
        {
            crate::view::activity::observe(&root);
            return Children::Siblings(root.unchecked_ref::<raw::Element>().first_child());
        }
        // In a document that is not HTML, <slot> is an element like any other.
        if self.0.tag == Tag::Slot && node.get("assignedNodes").is_function() {
            let assigned = node.assigned_nodes();
            if assigned.length() > 0 {
                return Children::Assigned(assigned, 0);
            }
        }
        Children::Siblings(node.first_child())
    }

    fn parent(&self) -> Option<Self> {
        super::parent(self.web()).map(|parent| Self::new(&parent))
    }

    fn attr(&self, attr: Attr) -> Option<String> {
        if attr.is_mark() && !self.is(Flag::Marked) {
            return None;
        }
        self.0.node.attribute(words().attr(attr)).map(passwords::scrub)
    }

    fn has(&self, attr: Attr) -> bool {
        (!attr.is_mark() || self.is(Flag::Marked)) && self.0.node.has_attribute(words().attr(attr))
    }

    fn attr_named(&self, name: &str) -> Option<String> {
        self.0.node.attribute(&name.into()).map(passwords::scrub)
    }

    fn is(&self, flag: Flag) -> bool {
        let node = &self.0.node;
        match flag {
            Flag::Checked => node.get("checked").is_truthy(),
            Flag::Indeterminate => node.get("indeterminate").is_truthy(),
            Flag::Selected => node.get("selected").is_truthy(),
            Flag::Disabled => node.matches(&words().disabled),
            Flag::Invalid => self.web().matches(":user-invalid").unwrap_or(false),
            Flag::Modal => self.web().matches(":modal").unwrap_or(false),
            Flag::Marked => *self.0.marked.get_or_init(|| node.has_attributes() && node.matches(&words().marks)),
            Flag::Leaf => {
                node.child_element_count() == 0
                    && !(self.0.tag.may_host_shadow() && super::root_of_host(self.web()).is_some())
            }
            Flag::Password => passwords::is_password(self.web()),
            Flag::ShownOnHover => super::hover::shows(self),
            Flag::Framed => !crate::view::frames::is_top(),
            Flag::FaintText => {
                let colour = self.property(Css::Color);
                PAGE_COLOUR.with_borrow(|page| *page == colour)
                    || words().keyword(&colour) == Keyword::Transparent
                    || node.has_attribute(&words().style)
            }
        }
    }

    fn by_id(&self, id: &str) -> Option<Self> {
        let root = self.web().get_root_node();
        let found = (root.node_type() != web_sys::Node::ELEMENT_NODE)
            .then(|| root.unchecked_ref::<web_sys::DocumentFragment>().get_element_by_id(id))??;
        Some(Self::new(&found))
    }

    fn labels(&self) -> Vec<Self> {
        if !super::may_have_label(self.web()) {
            return Vec::new();
        }
        self.0.node.labels().iter().flat_map(super::elements).map(|label| Self::new(&label)).collect()
    }

    fn control(&self) -> Option<Self> {
        let control = self.0.node.get("control");
        control.is_object().then(|| Self::new(control.unchecked_ref()))
    }

    fn value(&self) -> String {
        passwords::scrub(match self.0.tag {
            Tag::Input if self.0.node.get("files").is_object() => self.file_names(),
            Tag::Input | Tag::Textarea => self.text_of("value"),
            Tag::Option => self.text_of("text"),
            _ => self.text_of("innerText"),
        })
    }

    fn css(&self, property: Css) -> Keyword {
        words().keyword(&self.property(property))
    }

    fn css_text(&self, property: Css) -> String {
        self.property(property).as_string().unwrap_or_default()
    }

    fn generated(&self, after: bool) -> Option<String> {
        if matches!(self.0.tag, Tag::Br | Tag::Img | Tag::Path | Tag::Svg) {
            return None;
        }
        let style = raw::computed_style(&self.0.node, &words().pseudo[usize::from(after)])?;
        let content = style.value(words().property(Css::Content));
        // Tabs keep room for their name in bold with an invisible copy of it.
        let shown = || {
            words().keyword(&style.display()) != Keyword::None
                && (words().keyword(&style.visibility()) != Keyword::Hidden || ax::sight::is_invisible(self))
        };
        (words().keyword(&content) == Keyword::Other && shown()).then(|| content.as_string())?
    }

    fn rect(&self) -> Rect {
        let rect = self.0.node.rect();
        Rect { x: rect.x(), y: rect.y(), width: rect.width(), height: rect.height() }
    }

    fn viewport(&self) -> Rect {
        let window = super::window();
        let side = |side: Result<JsValue, JsValue>| side.ok().and_then(|side| side.as_f64()).unwrap_or_default();
        Rect { x: 0.0, y: 0.0, width: side(window.inner_width()), height: side(window.inner_height()) }
    }

    fn extent(&self, vertical: bool) -> Extent {
        let properties = if vertical {
            ["scrollTop", "clientHeight", "scrollHeight"]
        } else {
            ["scrollLeft", "clientWidth", "scrollWidth"]
        };
        let [offset, visible, total] = properties.map(|property| self.number_of(property));
        Extent { offset, visible, total }
    }
}
