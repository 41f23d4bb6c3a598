//! The words that an element shows, read at once and with no refs.

use ax::{
    Child, Element as _, Tag, escape,
    sight::{self, Sight},
};
use web_sys::Element;

use crate::dom::{self, El};

/// Reading stops after about this much.
const MAX_BYTES: usize = 600;
const MAX_ELEMENTS: u32 = 300;
const MAX_PROGRESS_WORDS: usize = 4;

/// Empty if it cannot be seen. The names of buttons inside it are left out.
pub fn shown_text(element: &Element) -> String {
    let mut reading = Reading { text: String::new(), elements_left: MAX_ELEMENTS };
    if element.is_connected() && dom::is_visible(element) {
        reading.add(&El::new(element));
    }
    reading.text.trim_end().into()
}

/// Such as "Saving…", which says only that something is under way.
pub fn tells_progress(text: &str) -> bool {
    let trails_off = text.ends_with('…') || text.ends_with("...");
    let says_loading = text.get(..7).is_some_and(|start| start.eq_ignore_ascii_case("loading")) && text.len() < 10;
    says_loading || (trails_off && text.split(' ').count() <= MAX_PROGRESS_WORDS)
}

/// The same for two texts that differ in their digits alone.
pub fn shape(text: &str) -> u32 {
    let letters = text.bytes().filter(|byte| !byte.is_ascii_digit());
    letters.fold(0, |hash: u32, byte| hash.wrapping_mul(31).wrapping_add(byte.into()))
}

struct Reading {
    text: String,
    elements_left: u32,
}

impl Reading {
    fn add(&mut self, element: &El) {
        self.elements_left -= 1;
        let look = sight::look(element);
        if element.tag() == Tag::Own || look.sight != Sight::Seen {
            return;
        }
        if look.spaced {
            escape::push_space(&mut self.text);
        }
        for child in element.children() {
            if self.text.len() > MAX_BYTES || self.elements_left == 0 {
                return;
            }
            match child {
                Child::Text(text) if sight::is_legible(element) => escape::push_words(&mut self.text, &text),
                Child::Element(child) if child.tag() == Tag::Br => escape::push_space(&mut self.text),
                Child::Element(child) if !matches!(child.tag(), Tag::Button | Tag::Textarea | Tag::Select) => {
                    self.add(&child);
                }
                _ => {}
            }
        }
        if look.spaced {
            escape::push_space(&mut self.text);
        }
    }
}
