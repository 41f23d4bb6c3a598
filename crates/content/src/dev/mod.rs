//! Dev mode's work in the page.

pub mod patch;
pub mod styles;

use ax::Element as _;
use js_sys::Promise;
use protocol::{
    Result, bail,
    page::{
        dev::{Highlight, RunScript},
        guard::OWN_TAG,
    },
};
use reader::{
    dom::{self, El},
    js::{self, Dynamic},
    refs, timer,
};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use crate::sight;

/// Adds an element at the end of the document, after `prepare` has filled it.
fn add(tag: &str, prepare: impl FnOnce(&JsValue)) -> JsValue {
    let document = dom::document();
    let element = document.invoke("createElement", &[tag.into()]);
    prepare(&element);
    document.prop("documentElement").invoke("append", std::slice::from_ref(&element));
    element
}

fn supports(property: &str, value: &str) -> bool {
    dom::window().prop("CSS").invoke("supports", &[property.into(), value.into()]).is_truthy()
}

pub async fn highlight(Highlight { target, label, color, ms, scroll }: Highlight) -> Result<String> {
    let element = refs::resolve(&target)?;
    if !supports("color", &color) {
        bail!(InvalidArgument, "That is not a CSS colour. Use one such as #7c3aed.");
    }
    if scroll {
        sight::scroll_to(&element);
    }
    let rect = El::new(&element).rect();
    let window = dom::window();
    let [x, y, width, height] =
        [rect.x + window.number("scrollX"), rect.y + window.number("scrollY"), rect.width, rect.height]
            .map(|n| n as i32);
    let outline = add(OWN_TAG, |outline| {
        let css = format!(
            "all:initial;position:absolute;left:{x}px;top:{y}px;width:{width}px;height:{height}px;pointer-events:none;\
             outline:3px solid;font:bold 13px/0 sans-serif;white-space:nowrap;text-shadow:0 0 3px #fff"
        );
        outline.prop("style").put("cssText", css);
        outline.prop("style").put("color", color);
        outline.put("popover", "manual");
        let caption = dom::document().invoke("createElement", &["div".into()]);
        caption.prop("style").put("marginTop", "-12px");
        caption.put("textContent", label);
        outline.invoke("attachShadow", &[js::object(&[("mode", "closed".into())])]).invoke("append", &[caption]);
    });
    // The top layer lies over modal dialogs too.
    outline.invoke("showPopover", &[]);
    spawn_local(async move {
        timer::sleep(ms).await;
        outline.invoke("remove", &[]);
    });
    Ok(dom::label(&element))
}

/// A script element runs in the page's world, so the code never holds this module's rights. Firefox exempts one from
/// the page's content security policy if an extension gave it its `src`.
pub async fn run_script(RunScript { source }: RunScript) -> Result<Option<String>> {
    // The stores allow code from elsewhere only through Chrome's debugger. The compiler drops all that follows.
    if cfg!(feature = "store") {
        bail!(Unsupported, "This package from a store cannot run script here. Use Chrome, or the full package.");
    }
    let (mut answer, mut loaded) = (None, None);
    let script = add("script", |script| {
        let first_of = |events: &[&str]| {
            JsFuture::from(Promise::new(&mut |resolve, _| {
                for &event in events {
                    script.invoke("addEventListener", &[event.into(), resolve.clone().into()]);
                }
            }))
        };
        answer = Some(first_of(&["answer"]));
        let code = format!(
            "(s=>{{s.title=1;s.remove();({source}).then(detail=>s.dispatchEvent(new CustomEvent('answer',{{detail}})))}})(document.currentScript)"
        );
        if js::is_firefox() {
            loaded = Some(first_of(&["load", "error"]));
            let encoded = String::from(js_sys::encode_uri_component(&code));
            script.put("src", format!("data:text/javascript;charset=utf-8,{encoded}"));
        } else {
            script.put("textContent", code);
        }
    });
    if let Some(loaded) = loaded {
        loaded.await.ok();
    }
    script.invoke("remove", &[]);
    match answer.filter(|_| script.flag("title")) {
        Some(answer) => Ok(answer.await.ok().map(|event| event.string("detail"))),
        None => Ok(None),
    }
}
