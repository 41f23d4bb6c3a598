//! The module for PDFs and other documents: compiled on first use, and started afresh for each file, so that a panic or a gigabyte of memory
//! ends with that file.

use std::cell::OnceCell;

use async_trait::async_trait;
use js_sys::{Object, Uint8Array};
use protocol::{Result, error, tables::Sheet};
use runtime::ports::{Documents, OpenPdf, PdfFault, PdfReader};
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

    /// The exports of a new instance.
    async fn start(&self) -> Result<JsValue> {
        let options: JsValue = Object::new().into();
        set(&options, "module_or_path", self.compiled().await?);
        let exports = api::invoke(&js_sys::global(), "tabwrightPdf", &[])?;
        settle(&exports, "call", &[JsValue::NULL, options]).await?;
        Ok(exports)
    }

    /// The module refuses a file by throwing the end of a sentence. Anything else that it throws is a trap.
    async fn convert(&self, export: &str, input: JsValue) -> Result<JsValue> {
        let export: js_sys::Function = api::get(&self.start().await?, export).into();
        export.call1(&JsValue::NULL, &input).map_err(|thrown| match thrown.as_string() {
            Some(reason) => error!(InvalidArgument, "The file {reason}"),
            None => error!(Unsupported, "The file is damaged, or too large or complex. Save a part of it."),
        })
    }
}

#[async_trait(?Send)]
impl Documents for Module {
    async fn read(&self, bytes: &[u8]) -> Result<String> {
        Ok(self.convert("read", Uint8Array::from(bytes).into()).await?.as_string().unwrap_or_default())
    }

    async fn read_workbook(&self, bytes: &[u8]) -> Result<Vec<Sheet>> {
        let sheets = self.convert("read_workbook", Uint8Array::from(bytes).into()).await?;
        serde_json::from_str(&sheets.as_string().unwrap_or_default()).map_err(|fault| error!(Internal, "{fault}"))
    }

    async fn write_workbook(&self, sheets: &[Sheet]) -> Result<Vec<u8>> {
        let sheets = serde_json::to_string(sheets).expect("sheets are plain data");
        Ok(Uint8Array::new(&self.convert("write_workbook", sheets.into()).await?).to_vec())
    }
}

#[async_trait(?Send)]
impl PdfReader for Module {
    async fn open(&self, bytes: &[u8]) -> Result<Result<Box<dyn OpenPdf>, PdfFault>> {
        let exports = self.start().await?;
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
