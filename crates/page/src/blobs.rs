//! Reading the files that a page has made.

use base64::prelude::*;
use gate::Cx;
use protocol::{
    Result, bail, error,
    page::transfer::{PART_BYTES, ReadBlob},
};
use runtime::ports::Frame;

/// The type and the bytes at a `blob:` or `data:` address, as the document in `frame` can get them.
pub async fn read_blob(cx: &Cx, frame: &Frame, url: &str, limit: usize) -> Result<(String, Vec<u8>)> {
    let mut bytes = Vec::new();
    for index in 0..=(limit / PART_BYTES) as u32 {
        let (mime, total, part) = cx.page(frame, &ReadBlob { url: url.into(), index }).await?;
        if total as usize > limit {
            break;
        }
        let part = BASE64_STANDARD.decode(part);
        bytes.extend(part.map_err(|_| error!(Internal, "The page sent a malformed part. Try again."))?);
        if bytes.len() >= total as usize {
            return Ok((mime, bytes));
        }
    }
    bail!(LimitExceeded, "That resource is larger than the limit of {} MB.", limit >> 20)
}
