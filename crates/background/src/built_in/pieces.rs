//! The weights, as numbered files in the extension's private file system.

use js_sys::Uint8Array;
use protocol::{Code, Result};
use serde_json::json;
use wasm_bindgen::JsValue;

use super::call;
use crate::api;

pub const FOLDER: &str = "weights";

async fn root() -> Result<JsValue> {
    call(&js_sys::global(), "navigator.storage.getDirectory", &[]).await
}

async fn folder(create: bool) -> Result<JsValue> {
    call(&root().await?, "getDirectoryHandle", &[FOLDER.into(), api::to_js(&json!({"create": create}))]).await
}

async fn handle(folder: &JsValue, piece: usize, create: bool) -> Result<JsValue> {
    call(folder, "getFileHandle", &[piece.to_string().into(), api::to_js(&json!({"create": create}))]).await
}

async fn file(folder: &JsValue, piece: usize) -> Result<JsValue> {
    call(&handle(folder, piece, false).await?, "getFile", &[]).await
}

fn if_present(found: Result<JsValue>) -> Result<Option<JsValue>> {
    found.map(Some).or_else(|fault| if fault.code == Code::NotFound { Ok(None) } else { Err(fault) })
}

/// The size of each. A piece whose writing was cut off is empty, and ends the list.
pub async fn sizes() -> Result<Vec<u64>> {
    let mut pieces = Vec::new();
    let Some(folder) = if_present(folder(false).await)? else { return Ok(pieces) };
    while let Some(file) = if_present(file(&folder, pieces.len()).await)? {
        match api::get(&file, "size").as_f64().unwrap_or_default() as u64 {
            0 => break,
            size => pieces.push(size),
        }
    }
    Ok(pieces)
}

pub async fn write(piece: usize, bytes: &[u8]) -> Result<()> {
    let writer = call(&handle(&folder(true).await?, piece, true).await?, "createWritable", &[]).await?;
    call(&writer, "write", &[Uint8Array::from(bytes).into()]).await?;
    call(&writer, "close", &[]).await.map(drop)
}

pub async fn read(piece: usize) -> Result<Vec<u8>> {
    Ok(Uint8Array::new(&call(&file(&folder(false).await?, piece).await?, "arrayBuffer", &[]).await?).to_vec())
}

pub async fn remove() -> Result<()> {
    let all = api::to_js(&json!({"recursive": true}));
    if_present(call(&root().await?, "removeEntry", &[FOLDER.into(), all]).await).map(drop)
}
