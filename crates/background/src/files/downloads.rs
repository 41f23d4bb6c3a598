//! The `downloads` API. Files are written from blobs, since their bytes have come through the gate.

use std::sync::Arc;

use async_trait::async_trait;
use futures::lock::Mutex;
use gloo::timers::future::TimeoutFuture;
use js_sys::Promise;
use protocol::{Result, error};
use runtime::ports::{Download, DownloadState, Downloads};
use serde_json::{Value, json};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use super::{blob, construct, set};
use crate::{api, debugger::within, offscreen};

const BLOB_PAGE_DEADLINE_MS: u32 = 20_000;
const POLL_MS: u32 = 50;
/// After this, a download that waits for the user's answer no longer holds up the next.
const MAX_POLLS: u32 = 1_200;

#[derive(Default)]
pub struct BrowserDownloads {
    /// An extension has one offscreen document, so files are written one at a time.
    turn: Arc<Mutex<()>>,
}

async fn search(query: Value) -> Result<Vec<Download>> {
    let found = api::call("downloads.search", &[query]).await?;
    Ok(found.as_array().into_iter().flatten().filter(|item| item["incognito"] != true).filter_map(parse).collect())
}

fn parse(item: &Value) -> Option<Download> {
    let text = |name: &str| item[name].as_str().unwrap_or_default().to_owned();
    let bytes = |name: &str| item[name].as_f64().filter(|bytes| *bytes > 0.0).map(|bytes| bytes as u64);
    let state = match item["state"].as_str()? {
        "complete" => DownloadState::Complete,
        "interrupted" if item["paused"] != true => DownloadState::Interrupted(text("error")),
        _ => DownloadState::InProgress,
    };
    Some(Download {
        id: item["id"].as_i64()?,
        url: text("url"),
        path: text("filename"),
        mime: text("mime"),
        received: bytes("fileSize")
            .filter(|_| state == DownloadState::Complete)
            .or(bytes("bytesReceived"))
            .unwrap_or(0),
        total: bytes("totalBytes"),
        state,
    })
}

#[async_trait(?Send)]
impl Downloads for BrowserDownloads {
    async fn list(&self, limit: u32) -> Result<Vec<Download>> {
        search(json!({"limit": limit, "orderBy": ["-startTime"]})).await
    }

    async fn get(&self, id: i64) -> Result<Option<Download>> {
        // The API throws for an id that is no 32-bit integer.
        Ok(if i32::try_from(id).is_ok() { search(json!({"id": id})).await?.pop() } else { None })
    }

    async fn start(&self, name: &str, bytes: &[u8]) -> Result<i64> {
        let turn = self.turn.clone().lock_owned().await;
        // Chrome would change the extension to suit any other type.
        let url = url_of(&blob(bytes, "application/octet-stream")?).await?;
        let options = json!({"url": url, "filename": name, "conflictAction": "uniquify", "saveAs": false});
        let id = api::call("downloads.download", &[options]).await.map(|id| id.as_i64().unwrap_or_default());
        let started = id.as_ref().ok().copied();
        spawn_local(async move {
            if let Some(id) = started {
                ended(id).await;
            }
            release(&url).await;
            drop(turn);
        });
        id.map_err(|fault| error!(NotApplied, "The browser did not save {name} ({}). Try another name.", fault.message))
    }
}

async fn ended(id: i64) {
    for _ in 0..MAX_POLLS {
        if search(json!({"id": id, "state": "in_progress"})).await.unwrap_or_default().is_empty() {
            return;
        }
        TimeoutFuture::new(POLL_MS).await;
    }
}

async fn url_of(blob: &JsValue) -> Result<String> {
    if !api::has("offscreen") {
        return Ok(api::invoke(&js_sys::global(), "URL.createObjectURL", std::slice::from_ref(blob))?
            .as_string()
            .unwrap_or_default());
    }
    offscreen::open().await;
    let channel = construct("BroadcastChannel", &["blobs".into()])?;
    let answer = JsFuture::from(Promise::new(&mut |resolve, _| set(&channel, "onmessage", resolve)));
    api::invoke(&channel, "postMessage", std::slice::from_ref(blob))?;
    let event = within(BLOB_PAGE_DEADLINE_MS, answer).await.and_then(Result::ok);
    api::invoke(&channel, "close", &[])?;
    let url = event.and_then(|event| api::get(&event, "data").as_string());
    url.ok_or_else(|| error!(Timeout, "The browser did not get the file ready, and nothing was saved. Try again."))
}

async fn release(url: &str) {
    if !api::has("offscreen") {
        api::invoke(&js_sys::global(), "URL.revokeObjectURL", &[url.into()]).ok();
    } else if !offscreen::close().await
        && let Ok(channel) = construct("BroadcastChannel", &["blobs".into()])
    {
        api::invoke(&channel, "postMessage", &[url.into()]).ok();
        api::invoke(&channel, "close", &[]).ok();
    }
}
