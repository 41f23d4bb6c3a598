//! Taking a picture of a tab with its secrets covered.

use std::cell::RefCell;

use futures::future::join_all;
use gate::{Cx, Direct};
use protocol::{
    Code, Error, Ref, Result, TabId, bail, error,
    ids::TOP_FRAME,
    page::{
        Rect,
        sight::{Cover, Extent, Uncover},
    },
};
use runtime::{
    Env,
    ports::{Frame, Picture},
};

use super::geometry::{bounds, magnify, shift};
use crate::read::pdf;

const CAPTURE_DEADLINE_MS: u64 = 30_000;
const SUBFRAME_DEADLINE_MS: u64 = 5_000;
/// A cover lifts by itself, so a call that is stopped halfway leaves nothing behind.
const COVER_MS: u32 = 45_000;
/// Between the frames of a video the cover stays on, or it would flicker.
const LINGER_MS: u32 = 1_500;

#[derive(Clone, Copy)]
pub enum Viewer<'a> {
    /// Sees only the frames that are in the run's reach.
    Model(&'a Cx),
    /// Asked for the picture in the panel, to keep as a file.
    User { direct: Direct<'a>, tab: TabId, filming: bool },
}

pub struct Capture {
    pub picture: Box<dyn Picture>,
    /// What the picture shows, in the CSS pixels of the document.
    pub area: Rect,
    pub extent: Extent,
}

impl Capture {
    /// From the document's CSS pixels to the picture's own. Measuring this makes it right at any zoom and pixel ratio.
    pub fn in_picture(&self, rect: Rect) -> Rect {
        magnify(shift(rect, -self.area.x, -self.area.y), f64::from(self.picture.size().0) / self.area.width)
    }
}

/// `choose` picks an area of the document, or none for the viewport.
pub async fn capture(viewer: Viewer<'_>, choose: impl FnOnce(&Extent) -> Option<Rect>) -> Result<Capture> {
    let (env, tab) = match viewer {
        Viewer::Model(cx) => (&*cx.env, cx.tab()?),
        Viewer::User { direct, tab, .. } => (direct.env, tab),
    };

    let top = env.ports.pages.frame(tab, TOP_FRAME).await?;
    if let Viewer::Model(cx) = viewer {
        cx.allow_read(&top).await?;
    }
    let covers = Covers { viewer, env, frames: env.ports.pages.frames(tab).await?, covered: RefCell::default() };
    let before = match covers.cover(&top).await {
        Ok(extent) => extent,
        Err(error) => {
            covers.lift().await?;
            return match viewer {
                Viewer::Model(cx) if is_pdf_viewer(cx, &error).await => of_pdf_viewer(cx, &top).await,
                _ => Err(error),
            };
        }
    };
    let area = choose(&before);
    let picture = match viewer {
        Viewer::Model(cx) => env.within(CAPTURE_DEADLINE_MS, cx.capture(&top, area)).await,
        Viewer::User { direct, .. } => env.within(CAPTURE_DEADLINE_MS, direct.capture(tab, area)).await,
    };
    // Attaching the debugger shows a bar, which shortens the viewport.
    let extent = covers.lift().await?.unwrap_or(before);
    let picture = picture.ok_or_else(undrawn)??;
    if extent.viewport.width < 1.0 || extent.viewport.height < 1.0 {
        bail!(Unsupported, "The tab has no size, so there is nothing to picture. Switch to it and try again.");
    }
    Ok(Capture { picture, area: area.unwrap_or(extent.viewport), extent })
}

fn undrawn() -> Error {
    error!(Timeout, "The tab did not draw itself. It may be busy. Try again.")
}

/// Chrome's viewer says what it is. Firefox keeps extensions out of its own, so there only the bytes can tell.
async fn is_pdf_viewer(cx: &Cx, refusal: &Error) -> bool {
    match refusal.code {
        Code::Unsupported => true,
        Code::RestrictedPage => pdf::of_tab(cx).await.is_ok_and(|file| file.is_pdf()),
        _ => false,
    }
}

/// A scanned PDF can be read in no other way. Its viewer takes no covers, so it must show nothing but the file.
async fn of_pdf_viewer(cx: &Cx, top: &Frame) -> Result<Capture> {
    let is_alone = async || {
        let frames = cx.env.ports.pages.frames(top.tab).await?;
        match frames
            .iter()
            .all(|frame| frame.url == top.url || (frame.id != TOP_FRAME && !frame.url.starts_with("http")))
        {
            true => Ok(()),
            false => Err(error!(PageGone, "The tab shows more than its PDF, so there is no screenshot. Look again.")),
        }
    };
    is_alone().await?;
    let picture = cx.env.within(CAPTURE_DEADLINE_MS, cx.capture(top, None)).await.ok_or_else(undrawn)??;
    is_alone().await?;
    let area = bounds(picture.size());
    Ok(Capture { picture, area, extent: Extent { viewport: area, document: area } })
}

struct Covers<'a> {
    viewer: Viewer<'a>,
    env: &'a Env,
    frames: Vec<Frame>,
    covered: RefCell<Vec<Frame>>,
}

impl Covers<'_> {
    async fn cover(&self, frame: &Frame) -> Result<Extent> {
        let children = self.frames.iter().filter(|child| child.parent == Some(frame.id));
        let clear = join_all(children.map(|child| self.env.within(SUBFRAME_DEADLINE_MS, self.clear(child)))).await;
        let frames_but =
            matches!(self.viewer, Viewer::Model(_)).then(|| clear.into_iter().flatten().flatten().collect());
        let extent = gate::probe(self.env, CAPTURE_DEADLINE_MS, frame, &Cover { ms: COVER_MS, frames_but }).await?;
        self.covered.borrow_mut().push(frame.clone());
        Ok(extent)
    }

    /// Covers a subframe's secrets. Returns its `<iframe>` if a model may then see it.
    async fn clear(&self, child: &Frame) -> Option<Ref> {
        let Viewer::Model(cx) = self.viewer else { return Box::pin(self.cover(child)).await.ok().and(None) };
        cx.may_show(child).await.then_some(())?;
        Box::pin(self.cover(child)).await.ok()?;
        page::frame_owner(cx, child).await.ok().map(|(_, owner)| owner)
    }

    /// Fails unless every cover held throughout. Returns the top frame's extent, if that was covered.
    async fn lift(&self) -> Result<Option<Extent>> {
        let after_ms = if matches!(self.viewer, Viewer::User { filming: true, .. }) { LINGER_MS } else { 0 };
        let (frames, call) = (self.covered.take(), Uncover { after_ms });
        let lifted =
            join_all(frames.iter().map(|frame| gate::probe(self.env, SUBFRAME_DEADLINE_MS, frame, &call))).await;
        let extents = lifted.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(frames.iter().zip(extents).find(|(frame, _)| frame.id == TOP_FRAME).map(|(_, extent)| extent))
    }
}
