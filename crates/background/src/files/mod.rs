//! The ports for downloads, PDFs and pictures.

mod camera;
mod downloads;
mod pdf;
mod picture;

use std::rc::Rc;

use js_sys::{Array, Promise, Reflect, Uint8Array};
use protocol::Result;
use runtime::{Env, ports::RawPorts};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, BlobPropertyBag};

use crate::api;

pub fn install(env: &Rc<Env>, raw: &RawPorts) {
    raw.camera.provide(Rc::new(camera::TabCamera));
    let module = Rc::new(pdf::Module::default());
    env.ports.pdf.provide(module.clone());
    env.ports.documents.provide(module);
    if api::has("downloads") {
        env.ports.downloads.provide(Rc::new(downloads::BrowserDownloads::default()));
    }
}

/// Calls a method and waits for its promise.
async fn settle(object: &JsValue, method: &str, args: &[JsValue]) -> Result<JsValue> {
    JsFuture::from(Promise::resolve(&api::invoke(object, method, args)?)).await.map_err(api::thrown)
}

pub fn construct(class: &str, args: &[JsValue]) -> Result<JsValue> {
    Reflect::construct(api::get(&js_sys::global(), class).unchecked_ref::<js_sys::Function>(), &args.iter().collect())
        .map_err(api::thrown)
}

pub fn set(object: &JsValue, name: &str, value: impl Into<JsValue>) {
    Reflect::set(object, &name.into(), &value.into()).ok();
}

fn blob(bytes: &[u8], mime: &str) -> Result<JsValue> {
    let options = BlobPropertyBag::new();
    options.set_type(mime);
    Blob::new_with_u8_array_sequence_and_options(&Array::of1(&Uint8Array::from(bytes)), &options)
        .map(Into::into)
        .map_err(api::thrown)
}
