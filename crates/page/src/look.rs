//! A look at a whole page: what it shows once it has loaded, and what there is to tell besides.

use ax::{calls::GetSnapshot, line::Line};
use gate::Cx;
use protocol::{Code, Error, Result};
use runtime::ports::Frame;

use crate::{
    act::news,
    stitch::{Stitched, stitch},
};

/// As [`stitch`], with [`Stitched::notes`].
pub(crate) async fn look(cx: &Cx, frame: &Frame, call: &GetSnapshot) -> Result<Stitched> {
    if call.root.is_some() || frame.parent.is_some() {
        return stitch(cx, frame, call).await;
    }
    let notes = match news::before_view(cx, frame).await {
        Err(error) if error.code == Code::RestrictedPage => return in_viewer(cx, frame, error).await,
        notes => notes?,
    };
    let mut page = stitch(cx, frame, call).await?;
    page.notes = notes;
    Ok(page)
}

/// Firefox shows PDFs and JSON in viewers that no extension may enter.
async fn in_viewer(cx: &Cx, frame: &Frame, refusal: Error) -> Result<Stitched> {
    let reply = cx.shown_file(&frame.url).await?.unwrap_or_default();
    let mut page = Stitched::default();
    page.lines = match extract::headers::essence(&reply.mime).as_str() {
        "application/pdf" => vec![Line::note(ax::plain::PDF_NOTE)],
        _ => ax::plain::lines(&reply.bytes.and_then(|bytes| extract::decode(&bytes, &reply.mime)).ok_or(refusal)?),
    };
    Ok(page)
}
