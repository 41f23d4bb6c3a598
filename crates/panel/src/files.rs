//! Files that the user gives to the panel, and files that it saves.

use base64::{Engine, engine::general_purpose::STANDARD};
use display::untrusted::file_stem;
use js_sys::{Array, Uint8Array};
use leptos::prelude::document;
use protocol::{
    Code, Error, Result,
    files::FileData,
    tables::{Sheet, WriteWorkbook},
};
use wasm_bindgen::JsCast;
use web_sys::{Blob, BlobPropertyBag, File, FileList, HtmlAnchorElement, Url};

use crate::{app, browser, format, i18n::tf};

#[derive(Clone, Debug, PartialEq)]
pub struct Picked {
    pub name: String,
    pub mime: String,
    pub bytes: Vec<u8>,
}

impl Picked {
    pub fn base64(&self) -> String {
        STANDARD.encode(&self.bytes)
    }

    pub fn data(&self) -> FileData {
        FileData { name: self.name.clone(), mime: self.mime.clone(), base64: self.base64() }
    }
}

pub fn listed(list: Option<FileList>) -> Vec<File> {
    list.map(|list| (0..list.length()).filter_map(|index| list.get(index)).collect()).unwrap_or_default()
}

/// Reads files that, with `taken` bytes from earlier ones, may hold `limit` bytes.
pub async fn read_all(files: &[File], taken: usize, limit: usize) -> Result<Vec<Picked>> {
    if taken as f64 + files.iter().map(|file| file.size()).sum::<f64>() > limit as f64 {
        let limit = format::bytes(limit as u64);
        return Err(Error::new(Code::LimitExceeded, tf("file.too_large", &[("limit", &limit)])));
    }
    futures::future::try_join_all(files.iter().map(read)).await
}

async fn read(file: &File) -> Result<Picked> {
    let buffer = browser::settle(file.array_buffer().into()).await?;
    Ok(Picked { name: file.name(), mime: file.type_(), bytes: Uint8Array::new(&buffer).to_vec() })
}

/// Up to `length` bytes of a file, from `start`.
pub async fn read_part(file: &File, start: usize, length: usize) -> Result<Vec<u8>> {
    let part = file.slice_with_f64_and_f64(start as f64, start as f64 + length as f64).map_err(browser::failure)?;
    Ok(Uint8Array::new(&browser::settle(part.array_buffer().into()).await?).to_vec())
}

/// A file in the making. The browser holds its parts, on the disk if need be.
#[derive(Default)]
pub struct Parts(Array);

impl Parts {
    pub fn add(&self, bytes: &[u8]) -> Result<()> {
        let part = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).map_err(browser::failure)?;
        self.0.push(&part);
        Ok(())
    }

    /// Offers it as a download called `title.extension`.
    pub fn save(self, title: &str, extension: &str) -> Result<()> {
        download(&format!("{}.{extension}", file_stem(title)), &self.0).map_err(browser::failure)
    }
}

/// Offers `content` as a download called `title.extension`.
pub fn save(title: &str, extension: &str, content: &[u8]) {
    app::report(Parts(Array::of1(&Uint8Array::from(content))).save(title, extension));
}

/// Offers `sheets` as a download called `title.xlsx`.
pub fn save_workbook(title: &str, sheets: Vec<Sheet>) {
    let title = title.to_owned();
    app::run_then(WriteWorkbook { sheets }, move |file| {
        save(&title, "xlsx", &STANDARD.decode(file).unwrap_or_default())
    });
}

fn download(name: &str, parts: &Array) -> Result<(), wasm_bindgen::JsValue> {
    // With this type the browser saves the file, and never shows it with the extension's origin.
    let options = BlobPropertyBag::new();
    options.set_type("application/octet-stream");
    let blob = Blob::new_with_blob_sequence_and_options(parts, &options)?;
    let url = Url::create_object_url_with_blob(&blob)?;
    let link: HtmlAnchorElement = document().create_element("a")?.unchecked_into();
    link.set_href(&url);
    link.set_download(name);
    link.click();
    browser::later(60_000, move || drop(Url::revoke_object_url(&url)));
    Ok(())
}
