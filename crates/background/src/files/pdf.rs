//! The PDF module: compiled on first use, and started afresh for each file, so that a panic or a gigabyte of memory
//! ends with that file.

use std::cell::OnceCell;

use async_trait::async_trait;
use js_sys::{Object, Uint8Array};
use protocol::Result;
use runtime::ports::{OpenPdf, PdfFault, PdfReader};
use wasm_bindgen::JsValue;

use super::{set, settle};
use crate::api;

#[derive(Default)]
pub struct Module(OnceCell<JsValue>);

struct Instance {
    exports: JsValue,
    pages: u32,
}

impl Module {
    async fn compiled(&self) -> Result<&JsValue> {
        if let Some(module) = self.0.get() {
            return Ok(module);
        }
        let global = js_sys::global();
        let response = settle(&global, "fetch", &[api::extension_url("pdf_bg.wasm").into()]).await?;
        let module = settle(&global, "WebAssembly.compile", &[settle(&response, "arrayBuffer", &[]).await?]).await?;
        Ok(self.0.get_or_init(|| module))
    }
}

#[async_trait(?Send)]
impl PdfReader for Module {
    async fn open(&self, bytes: &[u8]) -> Result<Result<Box<dyn OpenPdf>, PdfFault>> {
        let options: JsValue = Object::new().into();
        set(&options, "module_or_path", self.compiled().await?);
        let exports = api::invoke(&js_sys::global(), "tabwrightPdf", &[])?;
        settle(&exports, "call", &[JsValue::NULL, options]).await?;
        Ok(match api::invoke(&exports, "open", &[Uint8Array::from(bytes).into()]) {
            Ok(pages) => Ok(Box::new(Instance { exports, pages: pages.as_f64().unwrap_or_default() as u32 })),
            Err(thrown) => Err(match thrown.message.as_str() {
                "NotPdf" => PdfFault::NotPdf,
                "Truncated" => PdfFault::Truncated,
                "Encrypted" => PdfFault::Encrypted,
                "Damaged" => PdfFault::Damaged,
                _ => PdfFault::Crashed,
            }),
        })
    }
}

impl OpenPdf for Instance {
    fn page_count(&self) -> u32 {
        self.pages
    }

    fn title(&self) -> String {
        api::invoke(&self.exports, "title", &[]).ok().and_then(|title| title.as_string()).unwrap_or_default()
    }

    fn page(&self, number: u32) -> Result<String, PdfFault> {
        let text = api::invoke(&self.exports, "page", &[number.into()]).map_err(|_| PdfFault::Crashed)?;
        text.as_string().ok_or(PdfFault::Damaged)
    }
}
