//! An animated GIF of a run, with a frame for each action and its clicks marked.

use std::cell::Cell;

use gate::{Cx, Output};
use protocol::{Result, bail, error};
use runtime::ports::Encoding;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    capture::{Capture, Viewer, capture},
    geometry::{bounds, drawing},
    reel::Reel,
};
use crate::{files, state};

const MAX_FRAMES: usize = 120;
const WIDTH: f64 = 800.0;
/// In hundredths of a second.
const DELAY: u16 = 80;
const LAST_DELAY: u16 = 250;
/// From 1, the best colours, to 30, the fastest.
const QUANTIZER_SPEED: i32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    StartRecording,
    StopRecording,
    Export,
    Clear,
}

#[derive(Default)]
pub(crate) struct Storyboard {
    reel: Reel,
    pub rolling: Cell<bool>,
    pub missed: Cell<usize>,
}

impl Storyboard {
    pub async fn add(&self, cx: &Cx, capture: &Capture, clicks: &[(f64, f64)]) -> Result<()> {
        if self.count() >= MAX_FRAMES {
            bail!(LimitExceeded, "A GIF holds at most {MAX_FRAMES} frames. Export it.");
        }
        self.reel.add(capture, clicks, WIDTH, cx.env.now()).await
    }

    fn count(&self) -> usize {
        self.reel.stills.borrow().len()
    }

    fn clear(&self) {
        self.reel.stills.take();
        self.reel.size.take();
        self.rolling.take();
        self.missed.take();
    }
}

pub async fn control(cx: &Cx, action: Action, name: Option<&str>) -> Result<Output> {
    let storyboard = &state::session(&cx.session).gif;
    match action {
        Action::StartRecording => {
            let first = capture(Viewer::Model(cx), |_| None).await?;
            storyboard.clear();
            storyboard.add(cx, &first, &[]).await?;
            storyboard.rolling.set(true);
            Ok(Output::text("Recording. Each action adds a frame. End with export."))
        }
        Action::Clear => {
            storyboard.clear();
            Ok(Output::text("The recording was discarded."))
        }
        _ if storyboard.count() == 0 => {
            bail!(
                NotFound,
                "There is no recording: none was started, or the browser has since unloaded it. Use start_recording."
            )
        }
        Action::StopRecording => {
            storyboard.rolling.set(false);
            Ok(Output::text(format!("Stopped at {} frames. Use export to save them.", storyboard.count())))
        }
        Action::Export => {
            storyboard.rolling.set(false);
            let name = files::with_extension(name.unwrap_or("recording"), "gif");
            let saved = files::save(cx, &name, "image/gif", encode(cx, &storyboard.reel).await?).await?;
            let missed = match storyboard.missed.get() {
                0 => String::new(),
                count => format!(" {count} more could not be taken, or were past the limit of {MAX_FRAMES}."),
            };
            Ok(saved.output(&format!("It has {} frames.{missed}", storyboard.count())))
        }
    }
}

async fn encode(cx: &Cx, reel: &Reel) -> Result<Vec<u8>> {
    let failed =
        |fault: gif::EncodingError| error!(Internal, "The GIF could not be written ({fault}). Record it again.");

    let size = reel.size.get().unwrap_or((1, 1));
    let (width, height) = (size.0 as u16, size.1 as u16);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[]).map_err(failed)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
    let stills: Vec<_> = reel.stills.borrow().iter().map(|still| still.webp.clone()).collect();
    for (index, webp) in stills.iter().enumerate() {
        let mut pixels = gate::browser::decode_picture(&cx.env, webp)
            .await?
            .draw(&drawing(bounds(size), size, Encoding::Rgba))
            .await?;
        let mut frame = gif::Frame::from_rgba_speed(width, height, &mut pixels, QUANTIZER_SPEED);
        frame.delay = if index + 1 == stills.len() { LAST_DELAY } else { DELAY };
        encoder.write_frame(&frame).map_err(failed)?;
    }
    encoder.into_inner().map_err(failed)
}
