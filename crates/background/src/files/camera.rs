//! Pictures of tabs: through the debugger in Chrome, and `tabs.captureTab` in Firefox.

use async_trait::async_trait;
use base64::prelude::*;
use protocol::{Code, Result, TabId, bail, error, page::Rect};
use runtime::ports::{Camera, Picture};
use serde_json::{Value, json};

use super::picture::Bitmap;
use crate::{api, debugger};

pub struct TabCamera;

#[async_trait(?Send)]
impl Camera for TabCamera {
    async fn capture(&self, tab: TabId, area: Option<Rect>) -> Result<Box<dyn Picture>> {
        let picture = if api::has("tabs.captureTab") {
            let options = area.map_or(json!({}), |rect| json!({"rect": rect, "scale": 1}));
            api::call("tabs.captureTab", &[json!(tab), options]).await?
        } else {
            match through_debugger(tab, area).await {
                Err(fault) if fault.code == Code::Unsupported && area.is_none() => in_front(tab).await?,
                result => result?,
            }
        };
        let base64 = picture.as_str().and_then(|text| text.rsplit(',').next()).unwrap_or_default();
        self.decode(&BASE64_STANDARD.decode(base64).unwrap_or_default()).await
    }

    async fn decode(&self, bytes: &[u8]) -> Result<Box<dyn Picture>> {
        Ok(Box::new(Bitmap::decode(bytes).await?))
    }
}

async fn through_debugger(tab: TabId, area: Option<Rect>) -> Result<Value> {
    let mut params = json!({"format": "png", "optimizeForSpeed": true});
    if let Some(Rect { x, y, width, height }) = area {
        // The clip counts in pixels that include the zoom, and the result also has the screen's pixel ratio.
        let metrics = debugger::send(tab, "Page.getLayoutMetrics", json!({})).await?;
        let number = |viewport: &str, name: &str| metrics[viewport][name].as_f64().filter(|n| *n > 0.0).unwrap_or(1.0);
        let zoom = number("cssVisualViewport", "zoom");
        let scale = number("cssVisualViewport", "clientWidth") / number("visualViewport", "clientWidth");
        params["clip"] =
            json!({"x": x * zoom, "y": y * zoom, "width": width * zoom, "height": height * zoom, "scale": scale});
        params["captureBeyondViewport"] = true.into();
    }
    Ok(debugger::send(tab, "Page.captureScreenshot", params).await?["data"].take())
}

/// Without the debugger, only the front tab of a window can be pictured. The user may switch at any moment.
async fn in_front(tab: TabId) -> Result<Value> {
    let window = async || {
        let tab = api::call("tabs.get", &[json!(tab)]).await?;
        if tab["active"] != true {
            bail!(
                Unsupported,
                "Without Chrome's debugger, only the tab in front can be pictured. Ask the user to show it."
            );
        }
        Ok(tab["windowId"].clone())
    };
    // This takes the last frame that was drawn, which must be one with the covers on.
    gloo::timers::future::TimeoutFuture::new(200).await;
    let picture = api::call("tabs.captureVisibleTab", &[window().await?, json!({"format": "png"})]).await;
    window().await?;
    picture
        .map_err(|fault| error!(Unsupported, "The browser gave no picture of the tab ({}). Try again.", fault.message))
}
