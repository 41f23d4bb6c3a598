//! Screenshots and recordings.

mod capture;
mod geometry;
mod gif;
mod reel;
mod shot;
mod video;
mod webm;

use base64::prelude::*;
pub(crate) use gif::Storyboard;
pub use gif::{Action as GifAction, control as control_gif};
use protocol::{Result, calls::Image, page::Rect};
pub(crate) use reel::Recorder;
use runtime::{Env, ports::Encoding};
pub use shot::{Shot, save_screenshot, screenshot};
pub(crate) use shot::{crop, recent};
pub(crate) use video::Film;
pub use video::{is_filming, start_video, stop_video};

/// Any picture, in a type and a size that every provider takes.
pub(crate) async fn for_model(env: &Env, bytes: &[u8]) -> Result<Image> {
    let picture = gate::browser::decode_picture(env, bytes).await?;
    let whole = geometry::bounds(picture.size());
    let drawing = geometry::drawing(whole, scaled(whole, geometry::fit(whole).min(1.0)), Encoding::Jpeg);
    Ok(jpeg(&picture.draw(&drawing).await?))
}

fn scaled(rect: Rect, scale: f64) -> (u32, u32) {
    let pixels = |length: f64| ((length * scale).round() as u32).max(1);
    (pixels(rect.width), pixels(rect.height))
}

fn jpeg(bytes: &[u8]) -> Image {
    Image { mime: "image/jpeg".into(), base64: BASE64_STANDARD.encode(bytes) }
}
