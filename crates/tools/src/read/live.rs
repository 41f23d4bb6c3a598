//! From a live document, and the frames in it, to an [`extract::Page`].

use extract::{Builder, Page};
use gate::Cx;
use protocol::{
    Ref, Result, error,
    page::prose::{Prose, ReadProse, piece},
};
use runtime::ports::Frame;

use super::Loaded;

/// Advertisements can make frames by the hundred, and each costs an injection.
const MAX_FRAMES: usize = 8;
const FRAME_DEADLINE_MS: u64 = 5_000;

#[rustfmt::skip]
const WALL_PHRASES: &[&str] = &[
    "to continue reading", "to keep reading", "to read the full", "to read this article", "subscribe to continue",
    "subscribe to read", "sign in to continue", "log in to continue", "sign up to continue", "subscribers only",
    "already a subscriber", "free articles",
];

/// What a person can see in the tab, without any of it being kept or shown.
pub async fn load(cx: &Cx) -> Result<Page> {
    let loaded = walk(cx, &cx.top_frame().await?).await?;
    loaded.map(|loaded| loaded.page).ok_or_else(|| error!(Unsupported, "The tab shows a PDF. Use read_pdf."))
}

/// None if the frame shows a PDF.
pub(super) async fn walk(cx: &Cx, frame: &Frame) -> Result<Option<Loaded>> {
    let prose = page::with_refs(cx, frame, &ReadProse {}).await?;
    if prose.content_type == "application/pdf" {
        return Ok(None);
    }
    let mut walk = Walk { cx, builder: Builder::default(), frames_left: MAX_FRAMES, unread_frames: 0, partial: false };
    let mut notes = Vec::new();
    if is_wall(&prose.dialog) {
        walk.builder.text(&prose.dialog);
        notes.push("A login or pay wall covers the page, and the text behind it is withheld. Tell the user.".into());
    } else {
        walk.add(frame, &prose).await;
    }
    if prose.canvas {
        notes.push("Much of this page is drawn on a canvas, which cannot be read as text. Take a screenshot.".into());
    }
    if walk.unread_frames > 0 {
        notes.push(format!("{} frame(s) were not read. Use iframe_read if they matter.", walk.unread_frames));
    }
    let mut page = walk.builder.finish(&frame.url);
    page.partial = walk.partial;
    Ok(Some(Loaded { page, url: frame.url.clone(), notes }))
}

fn is_wall(dialog: &str) -> bool {
    let text = dialog.to_lowercase();
    WALL_PHRASES.iter().any(|phrase| text.contains(phrase))
}

struct Walk<'a> {
    cx: &'a Cx,
    builder: Builder,
    frames_left: usize,
    unread_frames: usize,
    partial: bool,
}

impl Walk<'_> {
    async fn add(&mut self, frame: &Frame, prose: &Prose) {
        self.partial |= prose.partial;
        let mut pieces = prose.pieces.iter().peekable();
        while let Some(text) = pieces.next() {
            let mut chars = text.chars();
            match (chars.next(), chars.as_str()) {
                (Some(piece::OPEN), tag) => {
                    let attributes = std::iter::from_fn(|| pieces.next_if(|next| next.starts_with(piece::ATTRIBUTE)));
                    let pairs = attributes.filter_map(|pair| pair[1..].split_once('='));
                    // A frame's title and dates are not the page's.
                    let tag = if frame.parent.is_some() && matches!(tag, "title" | "meta" | "script") {
                        "template"
                    } else {
                        tag
                    };
                    let pairs = pairs.filter(|_| tag != "template").map(|(name, value)| (name.into(), value.into()));
                    self.builder.open(tag, pairs.collect());
                }
                (Some(piece::TEXT), text) => self.builder.text(text),
                (Some(piece::CLOSE), _) => self.builder.close(),
                (Some(piece::FRAME), owner) => match self.read_frame(frame, owner).await {
                    Some((child, prose)) => Box::pin(self.add(&child, &prose)).await,
                    None => self.unread_frames += 1,
                },
                _ => {}
            }
        }
    }

    async fn read_frame(&mut self, parent: &Frame, owner: &str) -> Option<(Frame, Prose)> {
        self.frames_left = self.frames_left.checked_sub(1)?;
        let cx = self.cx;
        let read = async {
            let child = page::frame_within(cx, parent, owner.parse::<Ref>().ok()?).await.ok()??;
            cx.may_show(&child).await.then_some(())?;
            let prose = page::with_refs(cx, &child, &ReadProse {}).await.ok()?;
            Some((child, prose))
        };
        cx.env.within(FRAME_DEADLINE_MS, read).await?
    }
}
