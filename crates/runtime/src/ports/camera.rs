use async_trait::async_trait;
use protocol::{Result, TabId, page::Rect};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Png,
    Jpeg,
    /// Lossy, and so a VP8 key frame.
    Webp,
    /// Four bytes a pixel, row by row.
    Rgba,
}

/// Drawn over a picture, in the pixels of the result.
#[derive(Clone, Debug, PartialEq)]
pub enum Mark {
    Label { around: Rect, text: String },
    Click { x: f64, y: f64 },
}

/// Draws the part `from` of a picture into the part `to` of a white canvas.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawing {
    pub from: Rect,
    pub to: Rect,
    pub size: (u32, u32),
    pub marks: Vec<Mark>,
    pub encoding: Encoding,
}

/// A decoded image.
#[async_trait(?Send)]
pub trait Picture {
    fn size(&self) -> (u32, u32);
    async fn draw(&self, drawing: &Drawing) -> Result<Vec<u8>>;
}

/// Pictures of tabs, with no rule applied and no deadline.
#[async_trait(?Send)]
pub trait Camera {
    /// The viewport at the screen's full resolution, or else an `area` of the document at about one pixel for each
    /// CSS pixel. The tab need not be in front.
    async fn capture(&self, tab: TabId, area: Option<Rect>) -> Result<Box<dyn Picture>>;
    /// Fails with `INVALID_ARGUMENT` if the bytes are no image.
    async fn decode(&self, bytes: &[u8]) -> Result<Box<dyn Picture>>;
}
