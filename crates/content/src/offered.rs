//! WebMCP: the tools that the page has registered with `document.modelContext`.

use js_sys::{Array, JSON, Promise};
use protocol::{
    Result, bail,
    page::offered::{CallOffered, Called, ListOffered, Offered},
};
use reader::{
    dom,
    js::{self, Dynamic},
};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

fn context() -> JsValue {
    dom::document().prop("modelContext")
}

/// Those of this origin. Their attributes must be read by name, since newer browsers keep them on a prototype.
async fn tools() -> Option<Vec<JsValue>> {
    let listed = JsFuture::from(Promise::resolve(&context().invoke("getTools", &[]))).await.ok()?;
    let origin = dom::window().string("origin");
    listed.is_object().then(|| Array::from(&listed).iter().filter(|tool| tool.string("origin") == origin).collect())
}

fn text_of(value: &JsValue) -> String {
    value.as_string().or_else(|| JSON::stringify(value).ok()?.as_string()).unwrap_or_default()
}

pub async fn list(_: ListOffered) -> Result<Option<Vec<Offered>>> {
    let describe = |tool: &JsValue| Offered {
        name: tool.string("name"),
        description: tool.string("description"),
        schema: text_of(&tool.prop("inputSchema")),
    };
    Ok(tools().await.map(|tools| tools.iter().map(describe).collect()))
}

pub async fn call(CallOffered { name, input }: CallOffered) -> Result<Called> {
    let Some(tool) = tools().await.into_iter().flatten().find(|tool| tool.string("name") == name) else {
        bail!(NotFound, "The page no longer offers that tool, so nothing was called. List its tools again.");
    };
    let forms =
        js::items(&dom::document().invoke("querySelectorAll", &["form[toolname]:not([toolautosubmit])".into()]));
    let running = context().invoke("executeTool", &[tool, JSON::parse(&input).unwrap_or_default()]);
    // Such a form's answer comes only once somebody has sent it.
    if forms.iter().any(|form| form.get_attribute("toolname").as_ref() == Some(&name)) {
        return Ok(Called::Filled);
    }
    Ok(match JsFuture::from(Promise::resolve(&running)).await {
        Ok(answer) if answer.is_null() || answer.is_undefined() => Called::Silent,
        Ok(answer) => Called::Answered(text_of(&answer)),
        Err(thrown) => Called::Threw(thrown.string("message")),
    })
}
