//! Lists what a person can see of the flat tree. The background finds the article and the tables in it.

use ax::{
    Child, Element as _, Tag,
    sight::{self, Sight},
};
use protocol::{
    Result,
    page::prose::{Prose, ReadProse, piece},
};
use web_sys::Element;

use crate::{
    dom::{self, El},
    js::{self, Dynamic},
    refs, timer,
};

const MAX_NODES: u32 = 400_000;
const MAX_BYTES: usize = 12 << 20;
const NODES_BETWEEN_BREAKS: u32 = 4_096;
/// A longer value is inline data.
const MAX_ATTRIBUTE_BYTES: usize = 4_096;
const MIN_FRAME_SIDE: f64 = 50.0;
const CANVAS_SHARE: f64 = 0.35;

const METADATA: &str = "head > title,meta[content],script[type='application/ld+json']";
const ATTRIBUTES: &str = "alt aria-colspan aria-label aria-level aria-rowindex aria-rowspan class colspan content data-src datetime \
    id itemprop lang name open property role rowspan start title type";

struct Open {
    children: <El as ax::Element>::Children,
    /// Its own text can be read.
    legible: bool,
    /// Only its `<summary>` shows.
    folded: bool,
    /// How many tags close with it.
    tags: usize,
}

#[derive(Default)]
struct Walk {
    prose: Prose,
    bytes: usize,
}

pub async fn read(_: ReadProse) -> Result<Prose> {
    dom::passwords::note_all();
    dom::read_page_colour();
    let document = dom::document();
    let mut walk = Walk::default();
    for element in document.query_selector_all(METADATA).iter().flat_map(dom::elements) {
        walk.start(&element.local_name(), &element);
        walk.push(piece::TEXT, &element.string("textContent"));
        walk.push(piece::CLOSE, "");
    }
    let mut stack = Vec::new();
    if let Some(source) = crate::news::xml_source() {
        walk.push(piece::OPEN, "pre");
        walk.push(piece::TEXT, protocol::text::prefix(&source, MAX_BYTES));
        walk.push(piece::CLOSE, "");
        walk.prose.partial = source.len() > MAX_BYTES;
    } else if let Some(root) = document.document_element() {
        stack.extend(walk.enter(&El::new(&root)));
    }
    for count in 1.. {
        let Some(open) = stack.last_mut() else { break };
        match open.children.next() {
            Some(Child::Text(text)) if open.legible && !open.folded => walk.push(piece::TEXT, &text),
            Some(Child::Element(child)) if !open.folded || child.tag() == Tag::Summary => {
                stack.extend(walk.enter(&child))
            }
            Some(_) => {}
            None => (0..stack.pop().map_or(0, |open| open.tags)).for_each(|_| walk.push(piece::CLOSE, "")),
        }
        if count == MAX_NODES || walk.bytes > MAX_BYTES {
            walk.prose.partial = true;
            break;
        }
        if count % NODES_BETWEEN_BREAKS == 0 {
            timer::give_way().await;
        }
    }
    walk.prose.partial |= crate::news::was_stopped();
    walk.prose.content_type = document.content_type();
    walk.prose.dialog =
        dom::top_dialog().map(|dialog| dom::passwords::scrub(dialog.string("innerText"))).unwrap_or_default();
    Ok(walk.prose)
}

impl Walk {
    fn push(&mut self, kind: char, text: &str) {
        self.bytes += text.len();
        self.prose.pieces.push([kind.encode_utf8(&mut [0; 4]), text].concat());
    }

    fn attribute(&mut self, name: &str, value: &str) {
        if value.len() < MAX_ATTRIBUTE_BYTES {
            self.push(piece::ATTRIBUTE, &[name, value].join("="));
        }
    }

    fn start(&mut self, tag: &str, element: &Element) {
        self.push(piece::OPEN, tag);
        if !element.has_attributes() {
            return;
        }
        for name in element.get_attribute_names().iter().filter_map(|name| name.as_string()) {
            if is_in(ATTRIBUTES, &name) {
                self.attribute(&name, &dom::passwords::scrub(element.get_attribute(&name).unwrap_or_default()));
            }
        }
    }

    /// Starts an element. None if nothing inside it is to be read.
    fn enter(&mut self, el: &El) -> Option<Open> {
        let (element, look) = (el.web(), sight::look(el));
        if el.tag() == Tag::Own || !matches!(look.sight, Sight::Seen | Sight::Invisible) {
            return None;
        }
        let (name, seen) = (element.local_name(), look.sight == Sight::Seen);
        if is_in("audio canvas frame iframe img input noscript object select svg textarea video", &name) {
            if seen {
                self.replaced(el, &name);
            }
            return None;
        }
        // `extract` has no styles, so it is told where they make a block of an inline tag.
        let wrapped = look.block && (name.contains('-') || is_in("a b em i label small span strong time", &name));
        if wrapped {
            self.push(piece::OPEN, "div");
        } else if look.spaced && !look.block {
            self.push(piece::TEXT, " ");
        }
        self.start(&name, element);
        if name == "a" {
            self.attribute("href", &element.string("href"));
        }
        let folded = name == "details" && !element.flag("open");
        Some(Open {
            children: el.children(),
            legible: seen && sight::is_legible(el),
            folded,
            tags: 1 + usize::from(wrapped),
        })
    }

    /// An element whose children are not what it shows.
    fn replaced(&mut self, el: &El, name: &str) {
        let element = el.web();
        match name {
            "img" => {
                self.start(name, element);
                let current = element.string("currentSrc");
                self.attribute("src", &if current.is_empty() { element.string("src") } else { current });
                for (side, property) in [("width", "naturalWidth"), ("height", "naturalHeight")] {
                    let pixels =
                        Some(element.number(property)).filter(|&pixels| pixels > 0.0).unwrap_or(element.number(side));
                    self.attribute(side, &(pixels as u32).to_string());
                }
                self.push(piece::CLOSE, "");
            }
            "canvas" => {
                let (viewport, shown) = (el.viewport(), sight::intersection(el.rect(), el.viewport()));
                self.prose.canvas |= shown.width * shown.height > viewport.width * viewport.height * CANVAS_SHARE;
            }
            "frame" | "iframe" if el.rect().width.min(el.rect().height) >= MIN_FRAME_SIDE => {
                self.push(piece::FRAME, &refs::of(element).map(|id| id.to_string()).unwrap_or_default());
            }
            "input" | "select" | "textarea" if !js::is(element, "[type=checkbox],[type=radio]") => {
                self.push(piece::TEXT, &[" ", &dom::value(element), " "].concat());
            }
            _ => {}
        }
    }
}

fn is_in(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}
