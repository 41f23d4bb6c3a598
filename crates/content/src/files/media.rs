//! The pictures, videos and other resources that the page shows.

use std::cell::RefCell;

use ax::{Element as _, sight};
use base64::prelude::*;
use js_sys::{Promise, Uint8Array};
use protocol::{
    Result, error,
    page::transfer::{ListMedia, ListPlaylists, Media, PART_BYTES, ReadBlob},
};
use reader::{
    dom::{self, El},
    js::{self, Dynamic},
    refs,
};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::Element;

const MAX_MEDIA: usize = 500;

thread_local! {
    /// The blob that is being read, between its parts.
    static BLOB: RefCell<JsValue> = const { RefCell::new(JsValue::UNDEFINED) };
}

pub fn list(ListMedia { target }: ListMedia) -> Result<Vec<Media>> {
    let dialog = dom::top_dialog();
    let elements = match target {
        Some(target) => vec![refs::resolve(&target)?],
        None => {
            let mut found = dom::query_all("img,video,meta[property='og:image']")?;
            found.retain(|element| element.local_name() == "meta" || dom::is_visible(element));
            found
        }
    };
    Ok(elements.iter().take(MAX_MEDIA).map(|element| describe(element, dialog.as_ref())).collect())
}

fn describe(element: &Element, dialog: Option<&Element>) -> Media {
    let attribute = |name| element.get_attribute(name).unwrap_or_default();
    let base = element.string("baseURI");
    let live = ["currentSrc", "src", "href", "data", "content"].map(|name| element.string(name));
    let written = live.into_iter().chain(["data-src", "data-url"].map(attribute)).find(|url| !url.is_empty());
    let url = written.map(|url| js::construct("URL", &[url.into(), base.as_str().into()]).string("href"));
    let el = El::new(element);
    let (rect, shown) = (el.rect(), sight::intersection(el.rect(), el.viewport()));
    let in_dialog = dialog.is_some_and(|dialog| js::is_within(element, dialog));
    Media {
        tag: element.local_name(),
        url: url.unwrap_or_default(),
        srcset: attribute("srcset"),
        base,
        name: attribute("download"),
        rect,
        prominence: shown.width * shown.height / (rect.width * rect.height).max(1.0)
            * if in_dialog { 2.0 } else { 1.0 },
        protected: element.flag("mediaKeys"),
    }
}

pub fn playlists(_: ListPlaylists) -> Result<Vec<String>> {
    let loaded = dom::window().prop("performance").invoke("getEntriesByType", &["resource".into()]);
    Ok(js::items(&loaded).iter().map(|entry| entry.string("name")).filter(|url| url.contains(".m3u8")).collect())
}

pub async fn read_blob(ReadBlob { url, index }: ReadBlob) -> Result<(String, u32, String)> {
    let settle = async |promise: JsValue| {
        let value = JsFuture::from(Promise::resolve(&promise)).await.ok().filter(JsValue::is_truthy);
        value.ok_or_else(|| error!(NotFound, "The page no longer holds that data, or never held it as a file."))
    };
    if index == 0 {
        let response = settle(js_sys::global().invoke("fetch", &[url.into()])).await?;
        BLOB.set(settle(response.invoke("blob", &[])).await?);
    }
    let (blob, start) = (BLOB.take(), f64::from(index) * PART_BYTES as f64);
    let (end, size) = (start + PART_BYTES as f64, blob.number("size"));
    let buffer = settle(blob.invoke("slice", &[start.into(), end.into()]).invoke("arrayBuffer", &[])).await?;
    let bytes = Uint8Array::new(buffer.unchecked_ref::<JsValue>()).to_vec();
    let mime = blob.string("type");
    if end < size {
        BLOB.set(blob);
    }
    Ok((mime, size as u32, BASE64_STANDARD.encode(bytes)))
}
