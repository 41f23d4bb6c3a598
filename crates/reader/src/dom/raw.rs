//! Bindings for the calls that a walk makes by the thousand.
//!
//! Unlike web-sys's, they take strings that already live in JavaScript and catch nothing. Methods are `final`, that
//! is, taken from the prototype, because a form's fields shadow its properties.

use ax::{Attr, Css, Keyword, Tag};
use js_sys::Array;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// Any node. Only an element may be asked for attributes.
    #[derive(Clone, PartialEq)]
    pub type Element;
    #[wasm_bindgen(method, getter, js_name = nodeName)]
    pub fn node_name(this: &Element) -> JsValue;
    #[wasm_bindgen(method, getter, js_name = nodeType)]
    pub fn node_type(this: &Element) -> u32;
    #[wasm_bindgen(method, getter, js_name = firstChild)]
    pub fn first_child(this: &Element) -> Option<Element>;
    #[wasm_bindgen(method, getter, js_name = nextSibling)]
    pub fn next_sibling(this: &Element) -> Option<Element>;
    #[wasm_bindgen(method, getter, js_name = childElementCount)]
    pub fn child_element_count(this: &Element) -> u32;
    #[wasm_bindgen(method, getter)]
    pub fn data(this: &Element) -> String;
    #[wasm_bindgen(method, final, js_name = getAttribute)]
    pub fn attribute(this: &Element, name: &JsValue) -> Option<String>;
    #[wasm_bindgen(method, final, js_name = hasAttribute)]
    pub fn has_attribute(this: &Element, name: &JsValue) -> bool;
    #[wasm_bindgen(method, final, js_name = hasAttributes)]
    pub fn has_attributes(this: &Element) -> bool;
    #[wasm_bindgen(method, final)]
    pub fn matches(this: &Element, selector: &JsValue) -> bool;
    #[wasm_bindgen(method, final, js_name = getBoundingClientRect)]
    pub fn rect(this: &Element) -> web_sys::DomRect;
    #[wasm_bindgen(method, js_name = assignedNodes)]
    pub fn assigned_nodes(this: &Element) -> Array;
    #[wasm_bindgen(method, getter)]
    pub fn labels(this: &Element) -> Option<web_sys::NodeList>;
    #[wasm_bindgen(method, indexing_getter)]
    pub fn get(this: &Element, property: &str) -> JsValue;
    /// Firefox only.
    #[wasm_bindgen(method, getter, js_name = openOrClosedShadowRoot)]
    pub fn any_shadow_root(this: &Element) -> Option<web_sys::ShadowRoot>;

    /// Chrome only. It throws for all but HTML elements.
    #[wasm_bindgen(catch, js_namespace = ["chrome", "dom"], js_name = openOrClosedShadowRoot)]
    pub fn chrome_shadow_root(element: &Element) -> Result<Option<web_sys::ShadowRoot>, JsValue>;

    pub type Style;
    #[wasm_bindgen(js_namespace = window, js_name = getComputedStyle)]
    pub fn computed_style(element: &Element, pseudo: &JsValue) -> Option<Style>;
    #[wasm_bindgen(method, js_name = getPropertyValue)]
    pub fn value(this: &Style, property: &JsValue) -> JsValue;
    // Nearly every element is asked for these, and a getter spares the browser looking up the name.
    #[wasm_bindgen(method, getter)]
    pub fn color(this: &Style) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn cursor(this: &Style) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn display(this: &Style) -> JsValue;
    #[wasm_bindgen(method, getter, js_name = fontSize)]
    pub fn font_size(this: &Style) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn opacity(this: &Style) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn overflow(this: &Style) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn position(this: &Style) -> JsValue;
    #[wasm_bindgen(method, getter)]
    pub fn visibility(this: &Style) -> JsValue;

    /// A `Map` or a `WeakMap` whose values are numbers. A missing key reads as 0.
    pub type Numbers;
    #[wasm_bindgen(method)]
    pub fn get(this: &Numbers, key: &JsValue) -> u32;
    #[wasm_bindgen(method)]
    pub fn set(this: &Numbers, key: &JsValue, value: u32);
    #[wasm_bindgen(method)]
    pub fn has(this: &Numbers, key: &JsValue) -> bool;
    #[wasm_bindgen(method)]
    pub fn delete(this: &Numbers, key: &JsValue);
    #[wasm_bindgen(method, getter)]
    pub fn size(this: &Numbers) -> u32;
    #[wasm_bindgen(method, js_name = keys)]
    fn key_iterator(this: &Numbers) -> JsValue;
}

impl Numbers {
    /// Keeps its keys alive, and can list them.
    pub fn strong() -> Self {
        js_sys::Map::new().unchecked_into()
    }

    pub fn weak() -> Self {
        js_sys::WeakMap::new().unchecked_into()
    }

    /// The same map, not a copy.
    pub fn share(&self) -> Self {
        JsValue::clone(self).unchecked_into()
    }

    pub fn keys(&self) -> Array {
        Array::from(&self.key_iterator())
    }
}

/// The vocabulary of `ax` as JavaScript strings, and back.
pub struct Words {
    tags: Numbers,
    keywords: Numbers,
    attrs: Vec<JsValue>,
    properties: Vec<JsValue>,
    pub marks: JsValue,
    pub pseudo: [JsValue; 2],
    pub style: JsValue,
    pub disabled: JsValue,
    pub is_firefox: bool,
}

thread_local!(static WORDS: &'static Words = Box::leak(Box::new(Words::new())));

pub fn words() -> &'static Words {
    WORDS.with(|words| *words)
}

impl Words {
    fn new() -> Self {
        let (tags, keywords) = (Numbers::strong(), Numbers::strong());
        for tag in Tag::ALL {
            // HTML elements report their names in upper case, and those of SVG and XHTML in lower.
            tags.set(&tag.as_str().into(), *tag as u32);
            tags.set(&tag.as_str().to_ascii_uppercase().into(), *tag as u32);
        }
        for keyword in Keyword::ALL {
            keywords.set(&keyword.as_str().into(), *keyword as u32);
        }
        Self {
            tags,
            keywords,
            attrs: Attr::ALL.iter().map(|attr| attr.as_str().into()).collect(),
            properties: Css::ALL.iter().map(|property| property.as_str().into()).collect(),
            marks: ax::marks_selector().into(),
            pseudo: ["::before".into(), "::after".into()],
            style: "style".into(),
            disabled: ":disabled".into(),
            is_firefox: super::window().unchecked_ref::<Element>().get("mozInnerScreenX").as_f64().is_some(),
        }
    }

    pub fn tag(&self, node: &Element) -> Tag {
        match Tag::ALL[self.tags.get(&node.node_name()) as usize] {
            Tag::Other if node.node_type() == u32::from(web_sys::Node::PROCESSING_INSTRUCTION_NODE) => Tag::Comment,
            tag => tag,
        }
    }

    pub fn keyword(&self, value: &JsValue) -> Keyword {
        Keyword::ALL[self.keywords.get(value) as usize]
    }

    pub fn attr(&self, attr: Attr) -> &JsValue {
        &self.attrs[attr as usize]
    }

    pub fn property(&self, property: Css) -> &JsValue {
        &self.properties[property as usize]
    }
}
