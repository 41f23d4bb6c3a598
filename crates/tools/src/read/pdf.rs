//! Reading a range of a PDF's pages.

use gate::{Cx, Fetch, Output};
use protocol::{Code, Error, Result, bail, error, page::news::ListPdfs, text::prefix};
use runtime::ports::{Frame, OpenPdf, PdfFault};
use serde_json::json;

use super::join;
use crate::files::{self, File};

const MAX_BYTES: usize = 64 << 20;
const PAGES_AT_ONCE: u32 = 50;
const MAX_CHARS: usize = 5_000_000;
/// Each crash means parsing the file again.
const MAX_CRASHES: usize = 3;

#[derive(Clone, Copy, Debug, Default)]
pub struct Range {
    pub from: Option<u32>,
    pub to: Option<u32>,
    pub max_chars: Option<usize>,
}

pub async fn at_url(cx: &Cx, url: &str) -> Result<File> {
    let top = cx.top_frame().await.ok();
    match top {
        Some(top) if url.starts_with("blob:") => files::made_by_page(cx, &top, url, MAX_BYTES).await,
        Some(top) if cx.shown_file(url).await?.is_some() => files::shown(cx, &top, url, MAX_BYTES).await,
        _ => files::fetch(cx, Fetch::get(url).limit(MAX_BYTES)).await,
    }
}

/// The PDF that the tab shows, as its page or inside it.
pub async fn of_tab(cx: &Cx) -> Result<File> {
    let top = cx.top_frame().await?;
    let inside = embedded(cx, &top).await?;
    shown(cx, &top, inside.first().unwrap_or(&top.url)).await
}

pub(super) async fn shown(cx: &Cx, top: &Frame, url: &str) -> Result<File> {
    files::shown(cx, top, url, MAX_BYTES).await
}

/// The addresses of the PDFs inside a page.
pub(super) async fn embedded(cx: &Cx, top: &Frame) -> Result<Vec<String>> {
    match cx.page(top, &ListPdfs {}).await {
        Err(error) if error.code == Code::RestrictedPage => Ok(Vec::new()),
        listed => listed,
    }
}

pub async fn read(cx: &Cx, file: &File, range: Range) -> Result<Output> {
    let max_chars = range.max_chars.unwrap_or(cx.session.result_chars.get()).clamp(1, MAX_CHARS);
    let pdf = open(cx, file).await?;
    let (count, title) = (pdf.page_count(), Some(pdf.title()).filter(|title| !title.is_empty()));
    let title = protocol::text::clip(title.as_ref().unwrap_or(&file.name), 200).into_owned();
    let from = range.from.unwrap_or(1);
    let to = range.to.unwrap_or(from.saturating_add(PAGES_AT_ONCE - 1)).min(count);
    if from == 0 || from > to {
        let advice = by_audience(cx, "a fromPage among them, and no toPage before it", "a page among them");
        bail!(InvalidArgument, "The PDF has pages 1 to {count}. Give {advice}.");
    }
    let reading = pages(cx, file, pdf, from..=to, max_chars).await?;
    let last = from + reading.sections.len() as u32 - 1;
    let mut notes: Vec<String> = file.caveat.iter().cloned().chain(reading.cut).collect();
    match (reading.with_text, reading.damaged) {
        (0, 0) => notes.push("These pages hold no text: they are probably scanned, and there is no OCR. Open the PDF in a tab and take a screenshot.".into()),
        (0, _) if (from, last) == (1, count) => return Err(explain(PdfFault::Damaged, file)),
        _ => {}
    }
    if last < count {
        let how = by_audience(cx, "Use read_pdf with fromPage", "Pass page");
        notes.push(format!("[Pages {} to {count} remain. {how}={}.]", last + 1, last + 1));
    }
    let text = reading.sections.join("\n\n");
    let evidence = cx.keep_evidence(&file.url, &title, None, &text).await;
    let kept = evidence.as_ref().map(|id| format!(" · evidence {id}")).unwrap_or_default();
    let heading = format!("{title} · {} · PDF, pages {from} to {last} of {count}{}", file.url, kept);
    let data = json!({
        "text": text, "title": title, "url": file.url, "pageCount": count, "fromPage": from, "toPage": last,
        "hasExtractableText": reading.with_text > 0, "evidence_id": evidence,
    });
    Ok(Output { data: Some(data), sized: true, ..Output::text(join(&[heading, text, notes.join("\n")])).about(title) })
}

/// Advice must name the arguments that the caller's own tool takes.
fn by_audience(cx: &Cx, agent: &'static str, bridge: &'static str) -> &'static str {
    if cx.spec.audience == gate::Audience::Bridge { bridge } else { agent }
}

#[derive(Default)]
struct Reading {
    /// One for each page that was read. There is always one.
    sections: Vec<String>,
    with_text: usize,
    damaged: usize,
    cut: Option<String>,
}

async fn pages(
    cx: &Cx,
    file: &File,
    mut pdf: Box<dyn OpenPdf>,
    numbers: std::ops::RangeInclusive<u32>,
    max_chars: usize,
) -> Result<Reading> {
    let (mut reading, mut room, mut crashes) = (Reading::default(), max_chars, 0);
    for number in numbers {
        let page = pdf.page(number);
        let text = match &page {
            Ok(text) if text.is_empty() => "(no text)",
            Ok(text) => text,
            Err(_) => "(This page is damaged or too complex, and could not be read.)",
        };
        let length = text.chars().count();
        if length > room && !reading.sections.is_empty() {
            break;
        }
        if length > room {
            let limit = by_audience(cx, "maxChars", "max_chars");
            reading.cut = Some(format!("Page {number} was cut. Pass {limit}={length} to read all of it."));
        }
        reading.sections.push(format!("--- page {number} ---\n{}", prefix(text, room)));
        room = room.saturating_sub(length + "\n\n--- page 000 ---\n".len());
        reading.with_text += usize::from(page.as_ref().is_ok_and(|text| !text.is_empty()));
        reading.damaged += usize::from(page.is_err());
        if page == Err(PdfFault::Crashed) {
            crashes += 1;
            if crashes == MAX_CRASHES {
                break;
            }
            pdf = open(cx, file).await?;
        }
    }
    Ok(reading)
}

async fn open(cx: &Cx, file: &File) -> Result<Box<dyn OpenPdf>> {
    if file.bytes.len() > MAX_BYTES {
        bail!(
            LimitExceeded,
            "{} is larger than the limit of {} MB for a PDF. Ask for a smaller copy.",
            file.name,
            MAX_BYTES >> 20
        );
    }
    cx.env.ports.pdf.get()?.open(&file.bytes).await?.map_err(|fault| explain(fault, file))
}

fn explain(fault: PdfFault, File { name, .. }: &File) -> Error {
    match fault {
        PdfFault::NotPdf => {
            error!(InvalidArgument, "{name} is not a PDF. It may be a login page: open it in a tab to see.")
        }
        PdfFault::Truncated => {
            error!(InvalidArgument, "The PDF {name} is truncated: its end is missing. Download it again.")
        }
        PdfFault::Encrypted => {
            error!(Unsupported, "The PDF {name} is encrypted with a password. Ask the user for a copy without one.")
        }
        PdfFault::Damaged | PdfFault::Crashed => error!(
            Unsupported,
            "The PDF {name} is damaged or too complex to read. Open it in a tab and take a screenshot."
        ),
    }
}
