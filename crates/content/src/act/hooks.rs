//! In Firefox, stands in for the page's `alert`, `confirm`, `prompt` and `open`, for the two methods that open a file
//! chooser, and for those of pointer capture, while an action runs.
//!
//! Firefox gives an extension no way to answer a dialog. So the stand-in blocks the page's script with a synchronous
//! request, which the background holds until there is an answer. If the background declines, the real dialog opens.

use std::cell::{Cell, RefCell};

use protocol::page::act::DIALOG_PATH;
use reader::{
    dom,
    js::{self, Dynamic},
};
use wasm_bindgen::prelude::*;

use super::{synthetic, watch};

#[wasm_bindgen]
extern "C" {
    /// The content script's own global, which in Firefox is not the window.
    #[wasm_bindgen(thread_local_v2, js_name = globalThis)]
    static SANDBOX: JsValue;
}

fn sandbox() -> JsValue {
    SANDBOX.with(JsValue::clone)
}

/// How long after an action a dialog is still taken for its effect.
const LATE_DIALOG_MS: f64 = 30_000.0;
const DIALOGS: [&str; 3] = ["alert", "confirm", "prompt"];

const WINDOW: &str = "Window";
const INPUT: &str = "HTMLInputElement";
const ELEMENT: &str = "Element";

/// Each function with its class.
const FUNCTIONS: [(&str, &str); 9] = [
    (WINDOW, "alert"),
    (WINDOW, "confirm"),
    (WINDOW, "prompt"),
    (WINDOW, "open"),
    (INPUT, "click"),
    (INPUT, "showPicker"),
    (ELEMENT, "setPointerCapture"),
    (ELEMENT, "releasePointerCapture"),
    (ELEMENT, "hasPointerCapture"),
];

struct Hook {
    class: &'static str,
    name: &'static str,
    stand_in: JsValue,
    original: RefCell<JsValue>,
}

thread_local! {
    pub static DIALOG_KEY: RefCell<String> = const { RefCell::new(String::new()) };
    static ACTION_ENDED: Cell<f64> = const { Cell::new(0.0) };
    static HOOKS: [Hook; FUNCTIONS.len()] = FUNCTIONS.map(|(class, name)| {
        let closure = Closure::<dyn Fn(JsValue, JsValue, JsValue) -> JsValue>::new(move |_, this, args| stand_in(class, name, &this, &args));
        // A closure is not told its `this`, and a proxy's trap is.
        let proxy = js_sys::Proxy::new(&sandbox().prop("isNaN"), js::object(&[("apply", closure.into_js_value())]).unchecked_ref());
        let stand_in = sandbox().invoke("exportFunction", &[proxy.into(), dom::window().into()]);
        Hook { class, name, stand_in, original: RefCell::new(JsValue::UNDEFINED) }
    });
}

fn for_each_hook(change: impl Fn(&Hook, &JsValue, bool)) {
    if js::is_firefox() {
        let page = dom::window().prop("wrappedJSObject");
        HOOKS.with(|hooks| {
            for hook in hooks {
                let owner = if hook.class == WINDOW { page.clone() } else { page.prop(hook.class).prop("prototype") };
                let current = owner.prop(hook.name);
                change(hook, &owner, current == hook.stand_in || current == hook.stand_in.prop("wrappedJSObject"));
            }
        });
    }
}

pub fn install() {
    for_each_hook(|hook, page, installed| {
        // A page that has a function of its own under that name opens no dialog by it.
        let source =
            js::apply(&sandbox().prop("Function").prop("prototype").prop("toString"), &page.prop(hook.name), &[]);
        if !installed
            && hook.stand_in.is_function()
            && source.as_string().is_some_and(|source| source.contains("[native code]"))
        {
            hook.original.replace(page.prop(hook.name));
            page.put(hook.name, &hook.stand_in);
        }
    });
}

/// The stand-ins for dialogs stay, since one may open after its action has returned.
pub fn remove() {
    ACTION_ENDED.set(js_sys::Date::now());
    for_each_hook(|hook, page, installed| {
        if installed && !DIALOGS.contains(&hook.name) {
            page.put(hook.name, hook.original.borrow().clone());
        }
    });
}

fn stand_in(class: &str, name: &str, this: &JsValue, args: &JsValue) -> JsValue {
    let owner = if class == WINDOW { dom::window().into() } else { this.clone() };
    let real = || {
        js_sys::Reflect::apply(owner.prop(name).unchecked_ref::<js_sys::Function>(), &owner, args.unchecked_ref())
            .unwrap_or_default()
    };
    let is_late_dialog = DIALOGS.contains(&name) && follows_action();
    if !watch::is_armed() && !is_late_dialog {
        return real();
    }
    if class == ELEMENT {
        return synthetic::capture(name, this.unchecked_ref()).unwrap_or_else(real);
    }
    if class == INPUT {
        // The click of an input in the document is heard as an event.
        let unheard = name != "click" || !this.flag("isConnected");
        return if unheard && watch::note_chooser(this.clone().unchecked_into()) { JsValue::UNDEFINED } else { real() };
    }
    let args = ["0", "1", "2"].map(|index| args.prop(index));
    let text = |value: &JsValue| match value.is_undefined() {
        true => String::new(),
        false => sandbox().invoke("String", std::slice::from_ref(value)).as_string().unwrap_or_default(),
    };
    if name == "open" {
        let opened = real();
        if opened.is_null() && !text(&args[2]).contains("noopener") {
            let address = Some(text(&args[0])).filter(|address| !address.is_empty());
            let url = [address.as_deref().unwrap_or("about:blank").into(), dom::document().prop("baseURI")];
            watch::note_blocked_tab(js::construct("URL", &url).string("href"));
        }
        return opened;
    }
    match (name, ask(name, &text(&args[0]), &text(&args[1]))) {
        (_, None) => real(),
        ("confirm", Some(answer)) => answer.is_some().into(),
        ("prompt", Some(answer)) => answer.map_or(JsValue::NULL, JsValue::from),
        _ => JsValue::UNDEFINED,
    }
}

/// Synthetic input activates no page, so an active one is in the user's hands.
fn follows_action() -> bool {
    js_sys::Date::now() < ACTION_ENDED.get() + LATE_DIALOG_MS
        && !dom::window().prop("navigator").prop("userActivation").flag("isActive")
}

/// The text of an accepted dialog, or none for a dismissed one. Nothing at all if the background declines.
fn ask(kind: &str, message: &str, default: &str) -> Option<Option<String>> {
    let origin = Some(dom::window().string("origin")).filter(|origin| origin.starts_with("http"))?;
    let encode = |text| String::from(js_sys::encode_uri_component(protocol::text::prefix(text, 2_000)));
    let key = DIALOG_KEY.with_borrow(Clone::clone);
    let url =
        format!("{origin}{DIALOG_PATH}?key={key}&kind={kind}&message={}&default={}", encode(message), encode(default));
    // The content script's own class, which the page's CSP and service worker do not govern.
    let class: js_sys::Function = sandbox().prop("XMLHttpRequest").unchecked_into();
    let request = js_sys::Reflect::construct(&class, &js_sys::Array::new()).ok()?;
    request.invoke("open", &["GET".into(), url.into(), false.into()]);
    request.invoke("send", &[]);
    let answer = request.string("responseText");
    // The answer may have been long in coming, and the script may go on to ask something else.
    if !answer.is_empty() {
        watch::stay_armed();
    }
    match answer.strip_prefix("accept:") {
        Some(text) => Some(Some(text.into())),
        None => (answer == "dismiss").then_some(None),
    }
}
