//! Reading a tab as a document: its main content, its data, or the PDF that it shows.

mod data;
mod export;
mod live;
pub mod paging;
pub mod pdf;

pub use data::{Kind as DataKind, extract_data, save_table};
use extract::{Builder, Format, Metadata, Page};
use gate::{Cx, Output};
pub use live::load;
use protocol::{Code, Result};
use runtime::ports::Frame;
use serde_json::json;

use crate::files::File;

const MAX_CHARS_AROUND_PDF: usize = 1_500;

/// What a tab turns out to hold.
enum Source {
    Page(Loaded),
    Pdf(File),
}

pub struct Loaded {
    pub page: Page,
    pub url: String,
    /// What the reader must know about how it was read.
    pub notes: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    pub format: Format,
    /// Navigation and the like too.
    pub whole: bool,
    pub max_chars: Option<usize>,
    pub page: Option<usize>,
}

/// The tab's main content. `data.text` is that content alone.
pub async fn extract(cx: &Cx, format: Format, max_chars: Option<usize>, page: Option<usize>) -> Result<Output> {
    read(cx, Request { format, whole: false, max_chars, page }).await
}

pub async fn read(cx: &Cx, request: Request) -> Result<Output> {
    match source(cx).await? {
        Source::Page(loaded) => present(cx, loaded, request).await,
        // A client has no `read_pdf` to go on with, so it gets every page that fits, from the one that it names.
        Source::Pdf(file) if cx.spec.audience == gate::Audience::Bridge => {
            let from = request.page.map(|page| page.try_into().unwrap_or(u32::MAX));
            pdf::read(cx, &file, pdf::Range { from, to: Some(u32::MAX), max_chars: request.max_chars }).await
        }
        Source::Pdf(file) => {
            pdf::read(cx, &file, pdf::Range { max_chars: request.max_chars, ..Default::default() }).await
        }
    }
}

async fn source(cx: &Cx) -> Result<Source> {
    let frame = cx.top_frame().await?;
    if let Some(loaded) = export::load(cx, &frame).await? {
        return Ok(Source::Page(loaded));
    }
    match live::walk(cx, &frame).await {
        Ok(Some(loaded)) => with_pdfs(cx, &frame, loaded).await,
        Ok(None) => pdf::shown(cx, &frame, &frame.url).await.map(Source::Pdf),
        // Firefox keeps extensions out of its viewers, so only the bytes can tell.
        Err(error)
            if error.code == Code::RestrictedPage && frame.url.trim_start_matches("blob:").starts_with("http") =>
        {
            match pdf::shown(cx, &frame, &frame.url).await {
                Ok(file) if file.is_pdf() => Ok(Source::Pdf(file)),
                Ok(file) if file.essence().ends_with("json") => as_text(file).map(Source::Page).ok_or(error),
                Err(unread) if matches!(unread.code, Code::Unsupported | Code::NotFound | Code::LimitExceeded) => {
                    Err(unread)
                }
                _ => Err(error),
            }
        }
        Err(error) => Err(error),
    }
}

/// A page that is little more than a frame around one PDF is read as that PDF. Any other names its PDFs.
async fn with_pdfs(cx: &Cx, frame: &Frame, mut loaded: Loaded) -> Result<Source> {
    let urls = pdf::embedded(cx, frame).await?;
    if let [url] = &urls[..] {
        let around = loaded.page.content(Format::default()).text;
        if around.chars().count() <= MAX_CHARS_AROUND_PDF {
            match pdf::shown(cx, frame, url).await {
                Ok(file) if file.is_pdf() => {
                    let around = (!around.is_empty()).then(|| format!("The page around this PDF says:\n{around}"));
                    let notes: Vec<_> = file.caveat.iter().cloned().chain(around).collect();
                    return Ok(Source::Pdf(File { caveat: Some(notes.join("\n")), ..file }));
                }
                Ok(_) => return Ok(Source::Page(loaded)),
                Err(error) => loaded.notes.push(format!("The PDF inside the page was not read. {}", error.message)),
            }
        }
    }
    let advice = if cx.spec.audience == gate::Audience::Bridge { "Open it in a tab" } else { "Use read_pdf" };
    let named = urls.iter().map(|url| protocol::text::clip(url, 2_000));
    loaded.notes.extend(named.map(|url| format!("The page shows a PDF inside itself: {url} {advice} to read it.")));
    Ok(Source::Page(loaded))
}

fn as_text(file: File) -> Option<Loaded> {
    let mut builder = Builder::default();
    builder.open("pre", Vec::new());
    builder.text(&extract::decode(&file.bytes, &file.mime)?);
    builder.close();
    Some(Loaded { page: builder.finish(&file.url), url: file.url, notes: file.caveat.into_iter().collect() })
}

pub(crate) async fn present(cx: &Cx, Loaded { page, url, mut notes }: Loaded, request: Request) -> Result<Output> {
    let whole = page.whole(request.format);
    let text = if request.whole { whole.clone() } else { page.content(request.format).text };
    let left_out = whole.chars().count().saturating_sub(text.chars().count());
    if left_out > 200 && cx.spec.name == "read_page" {
        notes.push(format!(
            "Main content only: includeChrome adds {left_out} characters of navigation, comments and such."
        ));
    }
    if page.partial {
        notes.push("The document is too large to read whole. This is its start.".into());
    }
    if text.is_empty() {
        notes.push("The page shows no text. It may still be loading.".into());
    }
    // A page could end in the middle of a secret, where the scrubbing of results would not know it.
    let text = cx.scrub(&text).await;
    let metadata = page.metadata();
    let evidence = cx.keep_evidence(&url, &metadata.title, metadata.published.as_deref(), &text).await;
    let part = paging::part(&text, request.page, request.max_chars.unwrap_or(cx.session.result_chars.get()))?;
    let data = json!({
        "text": part.text, "title": metadata.title, "url": url, "published": metadata.published,
        "author": metadata.author, "page": part.number, "pages": part.count, "evidence_id": evidence,
    });
    let sections = [heading(&metadata, &url, evidence), part.text.into(), notes.join("\n"), part.footer()];
    Ok(Output { data: Some(data), sized: true, ..Output::text(join(&sections)).about(metadata.title) })
}

fn heading(metadata: &Metadata, url: &str, evidence: Option<String>) -> String {
    let facts = [
        Some(metadata.title.clone()),
        Some(protocol::text::clip(url, 300).into()),
        metadata.author.as_ref().map(|author| format!("by {author}")),
        metadata.published.as_ref().map(|day| format!("published {day}")),
        evidence.map(|id| format!("evidence {id}")),
    ];
    facts.into_iter().flatten().filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · ")
}

/// The sections that are not empty, with a blank line between them.
pub(crate) fn join(sections: &[String]) -> String {
    sections.iter().filter(|section| !section.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n\n")
}
