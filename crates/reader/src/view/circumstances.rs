//! All that decides how a document looks, besides its nodes. While neither it nor a node has changed, a walk would give
//! the lines that the last one gave.

use std::cell::{Cell, RefCell};

use js_sys::{Array, JsString, Object, Set};
use wasm_bindgen::prelude::*;
use web_sys::Element;

use crate::{
    dom,
    js::{self, Dynamic},
    timer,
};

/// What a selector can ask of an element that no attribute tells.
const STATES: &str = ":hover :active :focus :focus-visible :target :not(:defined) :modal :popover-open :fullscreen \
    :open :checked :indeterminate :invalid :user-invalid :user-valid :autofill :playing :muted";
/// What a media query can ask that the window's size does not tell.
const MEDIA: &str = "print (prefers-color-scheme:dark) (prefers-reduced-motion) (prefers-contrast) (forced-colors) \
    (hover) (pointer:coarse)";
/// These tell of a new layout: a picture, a sheet or a font has come, or a pane has moved.
const EVENTS: &str = "load error loadeddata loadingdone scroll contentvisibilityautostatechange";
/// Reading more of the style rules than this would save little of a walk.
const RULE_CHARS: u32 = 50_000;
const RULE_CHARS_PER_ELEMENT: u32 = 100;
/// The sheets of the user and of other extensions cannot be read, so nothing is trusted for longer.
const MAX_AGE_MS: f64 = 60_000.0;

#[wasm_bindgen]
extern "C" {
    type Rule;
    #[wasm_bindgen(method, getter, js_name = cssText)]
    fn text(this: &Rule) -> JsString;
    #[wasm_bindgen(method, getter, js_name = styleSheet)]
    fn imported(this: &Rule) -> JsValue;

    type Searchable;
    #[wasm_bindgen(method)]
    fn includes(this: &Searchable, part: &JsValue) -> bool;
}

thread_local! {
    static HEARD: Cell<u32> = const { Cell::new(0) };
    static HEAR: JsValue = Closure::<dyn Fn()>::new(|| HEARD.set(HEARD.get().wrapping_add(1))).into_js_value();
    /// The elements that the present walk has found without a shadow root. No mutation tells of a new one.
    static BARE: RefCell<Option<Set>> = const { RefCell::new(None) };
    /// The document has a shadow root, a custom state or too many rules, and so is walked every time.
    static INTRICATE: Cell<bool> = const { Cell::new(false) };
}

pub struct Circumstances {
    facts: Array,
    bare: Set,
    noted_at: f64,
}

impl Circumstances {
    /// Notes them as they are when `walk` begins. None if they cannot all be known.
    pub async fn around<T>(walk: impl Future<Output = T>) -> (T, Option<Self>) {
        let (facts, noted_at) = (facts(), timer::now());
        BARE.set(facts.is_some().then(|| Set::new(&JsValue::UNDEFINED)));
        let walked = walk.await;
        (walked, facts.zip(BARE.take()).map(|(facts, bare)| Self { facts, bare, noted_at }))
    }

    pub fn hold(&self) -> bool {
        let is_same = |now: Array| {
            now.length() == self.facts.length() && now.iter().zip(self.facts.iter()).all(|(a, b)| Object::is(&a, &b))
        };
        timer::now() - self.noted_at < MAX_AGE_MS
            && facts().is_some_and(is_same)
            && Array::from(&self.bare).iter().all(|host| dom::root_of_host(host.unchecked_ref()).is_none())
    }
}

/// Call this for each element that is asked for its shadow root.
pub fn note_host(host: &Element, has_root: bool) {
    BARE.with_borrow(|bare| match bare {
        Some(_) if has_root => INTRICATE.set(true),
        Some(bare) => drop(bare.add(host)),
        None => {}
    });
}

fn facts() -> Option<Array> {
    let (window, document) = (dom::window(), dom::document());
    let (root, fonts) = (document.document_element()?, document.prop("fonts"));
    let facts = Array::new();
    let mut room = RULE_CHARS + RULE_CHARS_PER_ELEMENT * dom::element_count();
    for sheet in [document.elements("styleSheets"), document.elements("adoptedStyleSheets")].concat() {
        if INTRICATE.get() || add_sheet(&facts, &sheet, &mut room).is_none() {
            INTRICATE.set(true);
        }
    }
    if INTRICATE.get() {
        return None;
    }
    for animation in js::items(&document.invoke("getAnimations", &[])) {
        if animation.prop("playState") == "running" {
            return None;
        }
        facts.push(&animation);
        add(&facts, &animation, "currentTime");
    }
    for kind in EVENTS.split(' ') {
        let args = [kind.into(), HEAR.with(JsValue::clone), true.into()];
        document.invoke("addEventListener", &args);
        fonts.invoke("addEventListener", &args);
    }
    facts.push(&HEARD.get().into());
    add(&facts, &window, "innerWidth innerHeight devicePixelRatio scrollX scrollY");
    add(&facts, &document, "readyState designMode URL");
    add(&facts, &root, "scrollWidth scrollHeight");
    add(&facts, &fonts, "size status");
    for query in MEDIA.split(' ') {
        add(&facts, &window.invoke("matchMedia", &[query.into()]), "matches");
    }
    for state in STATES.split(' ') {
        facts.push(&state.into());
        document.query_selector_all(state).iter().flat_map(dom::elements).for_each(|element| _ = facts.push(&element));
    }
    for field in document.query_selector_all("input,textarea").iter().flat_map(dom::elements) {
        add(&facts, &field, "value");
    }
    Some(facts)
}

fn add(facts: &Array, object: &JsValue, properties: &str) {
    properties.split(' ').for_each(|property| _ = facts.push(&object.prop(property)));
}

/// The rules of a sheet from another origin cannot be read, and so the page cannot change them either.
fn add_sheet(facts: &Array, sheet: &JsValue, room: &mut u32) -> Option<()> {
    facts.push(sheet);
    add(facts, sheet, "disabled");
    add(facts, &sheet.prop("media"), "mediaText");
    let custom_state = JsValue::from(":state(");
    for rule in sheet.elements("cssRules") {
        let rule: &Rule = rule.unchecked_ref();
        let (text, imported) = (rule.text(), rule.imported());
        *room =
            room.checked_sub(text.length()).filter(|_| !text.unchecked_ref::<Searchable>().includes(&custom_state))?;
        facts.push(&text);
        if imported.is_object() {
            add_sheet(facts, &imported, room)?;
        }
    }
    Some(())
}
