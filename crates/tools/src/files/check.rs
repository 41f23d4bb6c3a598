//! Tells the user, before a message is sent, what a model would get of a file.

use protocol::{
    Result,
    files::{FileData, Legibility},
};
use runtime::{Env, ports::PdfFault};

use super::File;
use crate::sight;

/// A PDF counts as scanned if this many pages at its start hold no text.
const PAGES_TRIED: u32 = 10;

pub async fn check(env: &Env, data: &FileData) -> Result<Legibility> {
    let file = File::try_from(data)?;
    Ok(if file.is_pdf() {
        of_pdf(env, &file).await?
    } else if file.is_picture() {
        sight::for_model(env, &file.bytes).await.map_or(Legibility::Damaged, |_| Legibility::Picture)
    } else if file.is_document() {
        let read = env.ports.documents.get()?.read(&file.bytes).await;
        read.map_or_else(|fault| Legibility::Refused { reason: fault.message }, |_| Legibility::Text)
    } else {
        extract::decode(&file.bytes, &file.mime).map_or(Legibility::Binary, |_| Legibility::Text)
    })
}

async fn of_pdf(env: &Env, file: &File) -> Result<Legibility> {
    let pdf = match env.ports.pdf.get()?.open(&file.bytes).await? {
        Ok(pdf) => pdf,
        Err(PdfFault::Encrypted) => return Ok(Legibility::Locked),
        Err(_) => return Ok(Legibility::Damaged),
    };
    let mut verdict = Legibility::Scanned;
    for number in 1..=pdf.page_count().min(PAGES_TRIED) {
        match pdf.page(number) {
            Ok(text) if text.is_empty() => {}
            Ok(_) => return Ok(Legibility::Text),
            Err(PdfFault::Crashed) => return Ok(Legibility::Damaged),
            Err(_) => verdict = Legibility::Damaged,
        }
    }
    Ok(verdict)
}
