//! Showing a file to a model, in the way that suits its type.

use extract::Page;
use gate::{Cx, Output};
use protocol::Result;
use serde_json::json;

use super::{File, size};
use crate::{
    read::{self, Loaded, join, paging, pdf},
    sight,
};

pub async fn read(cx: &Cx, file: &File, page: Option<usize>) -> Result<Output> {
    if file.is_pdf() {
        return pdf::read(
            cx,
            file,
            pdf::Range { from: page.map(|page| page.try_into().unwrap_or(0)), ..Default::default() },
        )
        .await;
    }
    let essence = file.essence();
    let mut caveat = file.caveat.clone().unwrap_or_default();
    let heading = format!("{} · {}", file.name, size(file.bytes.len() as u64));
    if file.is_picture() {
        let images = vec![sight::for_model(&cx.env, &file.bytes).await?];
        return Ok(Output { images, ..Output::text(join(&[heading, caveat])).about(&file.name) });
    }
    let text = if file.is_document() {
        Some(cx.env.ports.documents.get()?.read(&file.bytes).await?)
    } else {
        let decoded = extract::decode_as(&file.bytes, extract::headers::charset(&file.mime).as_deref());
        if let Some(decoded) = decoded.as_ref().filter(|decoded| decoded.guessed) {
            let doubt = format!(
                "The file names no encoding, and was read as {}. Accents and currency signs may be wrong.",
                decoded.encoding
            );
            caveat = join(&[caveat, doubt]);
        }
        decoded.map(|decoded| decoded.text)
    };
    let Some(text) = text else {
        let note = "This file is not text, a document or a picture, so it cannot be read. It can be uploaded.".into();
        return Ok(Output::text(join(&[heading, note, caveat])).about(&file.name));
    };
    if !file.is_document() && matches!(essence.as_str(), "text/html" | "application/xhtml+xml") {
        let loaded = Loaded {
            page: Page::parse(&text, &file.url),
            url: file.url.clone(),
            notes: file.caveat.iter().cloned().collect(),
        };
        return read::present(cx, loaded, read::Request { whole: true, page, ..Default::default() }).await;
    }
    let text = cx.scrub(&text).await;
    let evidence = cx.keep_evidence(&file.url, &file.name, None, &text).await.map(|id| format!(" · evidence {id}"));
    let part = paging::part(&text, page, cx.session.result_chars.get())?;
    let body = if text.is_empty() { "The file is empty." } else { part.text };
    let shown = join(&[heading + &evidence.unwrap_or_default(), body.into(), caveat, part.footer()]);
    let data = json!({"text": part.text, "page": part.number, "pages": part.count});
    Ok(Output { data: Some(data), sized: true, ..Output::text(shown).about(&file.name) })
}
