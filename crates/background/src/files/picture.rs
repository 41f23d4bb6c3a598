//! Decoding, cropping, marking and encoding pictures, on an `OffscreenCanvas`.

use std::f64::consts::TAU;

use async_trait::async_trait;
use js_sys::Uint8Array;
use protocol::{Result, error, page::Rect};
use runtime::ports::{Drawing, Encoding, Mark, Picture};
use serde_json::json;
use wasm_bindgen::JsValue;

use super::{blob, construct, set, settle};
use crate::api;

const MARK_COLOR: &str = "#e11d48";
const LABEL_HEIGHT: f64 = 14.0;
const CLICK_RADIUS: f64 = 14.0;

pub struct Bitmap(JsValue);

impl Bitmap {
    pub async fn decode(bytes: &[u8]) -> Result<Self> {
        let bitmap = settle(&js_sys::global(), "createImageBitmap", &[blob(bytes, "")?]).await;
        bitmap
            .map(Self)
            .map_err(|_| error!(InvalidArgument, "The browser cannot decode this picture. Use PNG, JPEG, WebP or GIF."))
    }
}

impl Drop for Bitmap {
    fn drop(&mut self) {
        api::invoke(&self.0, "close", &[]).ok();
    }
}

#[async_trait(?Send)]
impl Picture for Bitmap {
    fn size(&self) -> (u32, u32) {
        let side = |name| api::get(&self.0, name).as_f64().unwrap_or_default() as u32;
        (side("width"), side("height"))
    }

    async fn draw(&self, drawing: &Drawing) -> Result<Vec<u8>> {
        let (width, height) = drawing.size;
        let canvas = construct("OffscreenCanvas", &[width.into(), height.into()])?;
        let context = api::invoke(&canvas, "getContext", &["2d".into()])?;
        let whole = sides(Rect { x: 0.0, y: 0.0, width: width.into(), height: height.into() });
        set(&context, "fillStyle", "white");
        set(&context, "imageSmoothingQuality", "high");
        api::invoke(&context, "fillRect", &whole)?;
        api::invoke(
            &context,
            "drawImage",
            &[&[self.0.clone()][..], &sides(drawing.from), &sides(drawing.to)].concat(),
        )?;
        drawing.marks.iter().try_for_each(|mark| draw_mark(&context, mark))?;
        let mime = match drawing.encoding {
            Encoding::Png => "image/png",
            Encoding::Jpeg => "image/jpeg",
            Encoding::Webp => "image/webp",
            Encoding::Rgba => {
                return Ok(Uint8Array::new(&api::get(&api::invoke(&context, "getImageData", &whole)?, "data")).to_vec());
            }
        };
        let encoded = settle(&canvas, "convertToBlob", &[api::to_js(&json!({"type": mime, "quality": 0.85}))]).await?;
        Ok(Uint8Array::new(&settle(&encoded, "arrayBuffer", &[]).await?).to_vec())
    }
}

fn sides(Rect { x, y, width, height }: Rect) -> [JsValue; 4] {
    [x, y, width, height].map(JsValue::from)
}

fn draw_mark(context: &JsValue, mark: &Mark) -> Result<()> {
    let call = |method, args: &[JsValue]| api::invoke(context, method, args);
    set(context, "strokeStyle", MARK_COLOR);
    set(context, "fillStyle", MARK_COLOR);
    match mark {
        Mark::Click { x, y } => {
            set(context, "lineWidth", 4);
            for (radius, paint) in [(CLICK_RADIUS, "stroke"), (5.0, "fill")] {
                call("beginPath", &[])?;
                call("arc", &[*x, *y, radius, 0.0, TAU].map(JsValue::from))?;
                call(paint, &[])?;
            }
        }
        Mark::Label { around, text } => {
            set(context, "font", "bold 11px sans-serif");
            let width = api::get(&call("measureText", &[text.into()])?, "width").as_f64().unwrap_or_default() + 4.0;
            let tag = Rect { y: (around.y - LABEL_HEIGHT).max(0.0), width, height: LABEL_HEIGHT, ..*around };
            call("strokeRect", &sides(*around))?;
            call("fillRect", &sides(tag))?;
            set(context, "fillStyle", "white");
            call("fillText", &[text.into(), (tag.x + 2.0).into(), (tag.y + 11.0).into()])?;
        }
    }
    Ok(())
}
