//! A look at a whole page: what it shows once it has loaded, and what there is to tell besides.

use ax::{calls::GetSnapshot, line::Line, text::offers::Offer};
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

/// The page as it is now, with nothing marked as shown.
pub(crate) async fn peek(cx: &Cx) -> Result<Stitched> {
    stitch(cx, &cx.top_frame().await?, &GetSnapshot { peek: true, ..GetSnapshot::default() }).await
}

/// The controls that can be worked now. It asks the user nothing, so a page that is out of reach has none.
pub async fn offers(cx: &Cx) -> Result<Vec<Offer>> {
    if !cx.may_show(&cx.top_frame().await?).await {
        return Ok(Vec::new());
    }
    Ok(ax::text::offers::offers(&peek(cx).await?.lines))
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
