//! One view from the views of a frame and all the frames in it.

use ax::{
    calls::GetSnapshot,
    line::{Control, Kind, Layer, Line, Part},
};
use futures::{FutureExt, future::LocalBoxFuture};
use gate::Cx;
use protocol::{Code, Ref, Result};
use runtime::ports::Frame;

use crate::{frames, shown::Renamed, with_refs};

/// Frames beyond these are left for a view of their own.
const MAX_FRAMES: usize = 24;
/// Once a view has taken this long, so are the frames that are left.
const FRAMES_MS: u64 = 3_000;
const MIN_FRAMES: usize = 6;
const MAX_NESTING: usize = 8;

#[derive(Default)]
pub(super) struct Stitched {
    pub title: String,
    /// What belongs under the header, each note on a new line. See [`look`](crate::look::look).
    pub notes: String,
    pub lines: Vec<Line>,
    pub onwards: bool,
    pub partial: bool,
    pub renamed: Renamed,
    frames: usize,
    /// When the first subframe was read.
    frames_began: Option<u64>,
}

/// Where a frame's lines go.
#[derive(Clone, Copy)]
struct Place {
    indent: u8,
    layer: Layer,
    nesting: usize,
    on_screen: bool,
}

pub(super) async fn stitch(cx: &Cx, frame: &Frame, call: &GetSnapshot) -> Result<Stitched> {
    let mut stitched = Stitched::default();
    stitched.add_frame(cx, frame, call, Place { indent: 0, layer: Layer::Page, nesting: 0, on_screen: true }).await?;
    Ok(stitched)
}

/// The lines that stand for the line of a frame element in `parent`.
pub(super) async fn expand(cx: &Cx, parent: &Frame, line: Line) -> Stitched {
    let mut stitched = Stitched::default();
    let place = Place { indent: 0, layer: Layer::Page, nesting: 0, on_screen: false };
    stitched.add_lines(cx, parent, &GetSnapshot::default(), vec![line], place).await;
    stitched
}

impl Stitched {
    fn push(&mut self, place: Place, line: Line) {
        let (depth, layer) = (line.depth.saturating_add(place.indent), line.layer.max(place.layer));
        self.lines.push(Line { depth, layer, on_screen: line.on_screen && place.on_screen, ..line });
    }

    fn add_frame<'a>(
        &'a mut self,
        cx: &'a Cx,
        frame: &'a Frame,
        call: &'a GetSnapshot,
        place: Place,
    ) -> LocalBoxFuture<'a, Result<()>> {
        async move {
            let snapshot = with_refs(cx, frame, call).await?;
            if place.nesting == 0 {
                (self.title, self.onwards) = (snapshot.title, snapshot.onwards);
            }
            self.partial |= snapshot.partial;
            self.renamed.add(frame, snapshot.renamed);
            self.add_lines(cx, frame, call, snapshot.lines, place).await;
            Ok(())
        }
        .boxed_local()
    }

    async fn add_lines(&mut self, cx: &Cx, frame: &Frame, call: &GetSnapshot, lines: Vec<Line>, place: Place) {
        let mut children = None;
        for line in lines {
            let Some(element @ Control { target: Some(owner), .. }) = line.frame().cloned() else {
                self.push(place, line);
                continue;
            };
            // To ask for a frame by its ref is to ask for its site.
            let asked_for = call.root == Some(owner);
            if children.is_none() {
                children = Some(frames::children(cx, frame, asked_for).await.unwrap_or_default());
            }
            let child = children.iter().flatten().find(|(it, _)| *it == owner).map(|(_, child)| child);
            let first = self.lines.len();
            let inside = Place {
                indent: place.indent.saturating_add(line.depth).saturating_add(1),
                layer: place.layer.max(line.layer),
                nesting: place.nesting + 1,
                on_screen: place.on_screen && line.on_screen,
            };
            let head = [Part::Control(Control { target: None, ..element })].into();
            self.push(place, Line { kind: Kind::Container, parts: head, ..line });
            if let Err(reason) = self.add_child(cx, child, owner, call, inside).await {
                // Only a frame that is not shown needs its ref.
                self.lines[first].parts = line.parts;
                self.push(inside, Line { on_screen: true, ..Line::note(format!("Not shown: {reason}")) });
            }
        }
    }

    /// Fails with the reason why the frame is not shown.
    async fn add_child(
        &mut self,
        cx: &Cx,
        child: Option<&Frame>,
        owner: Ref,
        call: &GetSnapshot,
        place: Place,
    ) -> Result<(), String> {
        let asked_for = call.root == Some(owner);
        let child =
            child.ok_or_else(|| format!("it is empty, or of a site that is not granted. View {owner} to ask."))?;
        if !asked_for && !cx.may_show(child).await {
            return Err(format!("{}. View {owner} to ask for it.", cx.describe_page(&child.url, "").await));
        }
        self.frames += 1;
        let began = *self.frames_began.get_or_insert(cx.env.now());
        let is_late = self.frames > MIN_FRAMES && cx.env.now() > began + FRAMES_MS;
        if self.frames > MAX_FRAMES || is_late || place.nesting > MAX_NESTING {
            return Err(format!("the page has too many frames. View {owner} to see it."));
        }
        self.add_frame(cx, child, &GetSnapshot { root: None, ..call.clone() }, place).await.map_err(|error| match error
            .code
        {
            Code::RestrictedPage => "the browser keeps extensions out of it.".into(),
            _ => ax::escape::clean(&error.message),
        })
    }
}
