//! Chrome's one offscreen document, which downloads and the built-in model's engine share.

use std::cell::Cell;

use serde_json::json;

use crate::api;

thread_local! {
    static HOSTS_ENGINE: Cell<bool> = const { Cell::new(false) };
}

pub async fn open() {
    let why = "Makes a URL for a file that is being saved, and runs the built-in model.";
    let page = json!({"url": "offscreen.html", "reasons": ["BLOBS", "WORKERS"], "justification": why});
    // This fails if the document is open already, and then it serves as it is.
    api::call("offscreen.createDocument", &[page]).await.ok();
}

/// From now on this worker leaves the document open. The engine frees its memory by itself.
pub async fn open_for_engine() {
    HOSTS_ENGINE.set(true);
    open().await;
}

/// Returns whether there was one to close, that the engine does not need.
pub async fn close() -> bool {
    !HOSTS_ENGINE.get() && api::call("offscreen.closeDocument", &[]).await.is_ok()
}
