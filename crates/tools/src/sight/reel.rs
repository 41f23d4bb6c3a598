//! The frames of a recording. A GIF gets one for each action, and a video one at each tick.

use std::cell::{Cell, RefCell};

use async_trait::async_trait;
use gate::{Cx, Observer, Output, Role};
use protocol::{Result, input::Point, page::Rect};
use runtime::ports::{Drawing, Encoding, Mark};

use super::{
    capture::{Capture, Viewer, capture},
    geometry::{bounds, magnify},
    scaled, video,
};
use crate::state;

pub struct Still {
    /// Milliseconds since the Unix epoch.
    pub time: u64,
    pub webp: Vec<u8>,
}

#[derive(Default)]
pub struct Reel {
    pub stills: RefCell<Vec<Still>>,
    /// That of the first frame. Later ones are fitted into it.
    pub size: Cell<Option<(u32, u32)>>,
}

impl Reel {
    /// Adds a frame, unless it equals the last. `clicks` are in the CSS pixels of the viewport.
    pub async fn add(&self, capture: &Capture, clicks: &[(f64, f64)], max_width: f64, time: u64) -> Result<()> {
        let viewport = Rect { x: 0.0, y: 0.0, ..capture.area };
        let size = self
            .size
            .get()
            .unwrap_or_else(|| scaled(viewport, (max_width / viewport.width.max(viewport.height)).min(1.0)));
        self.size.set(Some(size));
        let scale = (f64::from(size.0) / viewport.width).min(f64::from(size.1) / viewport.height);
        let marks = clicks.iter().map(|(x, y)| Mark::Click { x: x * scale, y: y * scale }).collect();
        let from = bounds(capture.picture.size());
        let drawing = Drawing { from, to: magnify(viewport, scale), size, marks, encoding: Encoding::Webp };
        let webp = capture.picture.draw(&drawing).await?;
        let mut stills = self.stills.borrow_mut();
        if stills.last().is_none_or(|last| last.webp != webp) {
            stills.push(Still { time, webp });
        }
        Ok(())
    }
}

/// Gives the recordings that are rolling their frames.
pub(crate) struct Recorder;

#[async_trait(?Send)]
impl Observer for Recorder {
    async fn clicking(&self, cx: &Cx, at: Point) {
        video::note_click(cx, at.x, at.y);
        add_to_gif(cx, &[(at.x, at.y)]).await;
    }

    async fn after_call(&self, cx: &Cx, _: &Result<Output>) {
        if (cx.spec.effect.mutates() || cx.spec.role == Role::Scrolls) && cx.spec.role != Role::Records {
            add_to_gif(cx, &[]).await;
        }
    }
}

/// A frame that cannot be taken is counted, and never fails the action or raises a question.
async fn add_to_gif(cx: &Cx, clicks: &[(f64, f64)]) {
    let storyboard = &state::session(&cx.session).gif;
    if !storyboard.rolling.get() {
        return;
    }
    let add = async {
        cx.may_show(&cx.top_frame().await.ok()?).await.then_some(())?;
        storyboard.add(cx, &capture(Viewer::Model(cx), |_| None).await.ok()?, clicks).await.ok()
    };
    if cx.env.within(10_000, Box::pin(add)).await.flatten().is_none() {
        storyboard.missed.update(|missed| missed + 1);
    }
}
