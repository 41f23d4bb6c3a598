//! The stages that search and read. Code chooses every query and every page; no model has a say.

use std::cell::RefCell;

use evidence::report::{Profile, date};
use futures::{StreamExt, future::join_all, stream};
use gate::{Cx, Fetch, captures};
use protocol::{
    Code, Result, bail, error,
    research::{SourceKind, Stage},
};
use tools::{files::File, read::pdf};

use crate::tasks::Job;

const PARALLEL_READS: usize = 4;
const MAX_PAGE_BYTES: usize = 8 << 20;
const MAX_PDF_CHARS: usize = 200_000;

/// How many pages a stage may read.
fn budget(stage: Stage) -> usize {
    if stage == Stage::Official { 6 } else { 3 }
}

pub async fn stage(cx: &Cx, job: &RefCell<Job>, profile: &Profile, stage: Stage) -> Result<()> {
    let mut urls = search(cx, job, profile, stage).await?;
    let wanted = if stage == Stage::Opinion { SourceKind::Opinion } else { SourceKind::Official };
    urls.sort_by_key(|url| profile.kind(url) != wanted);
    // A stage that was stopped halfway has spent part of its budget.
    let spent = job.borrow().tried.iter().filter(|(_, of)| **of == stage).count();
    urls.truncate(budget(stage).saturating_sub(spent));

    let mut reads = stream::iter(urls).map(async |url| (read(cx, &url).await, url)).buffer_unordered(PARALLEL_READS);
    while let Some((outcome, url)) = reads.next().await {
        if let Ok(id) = &outcome {
            captures::pin(&cx.env, &cx.session.id, &[id]).await?;
            captures::settled(&cx.env).await;
        }
        job.borrow_mut().note_read(url, stage, outcome);
        Job::save(&cx.env, job).await?;
    }
    Ok(())
}

/// The results of the stage's searches that have not been tried yet, with each search's best first.
async fn search(cx: &Cx, job: &RefCell<Job>, profile: &Profile, stage: Stage) -> Result<Vec<String>> {
    let (question, today) = (job.borrow().task.question.clone(), date(cx.env.now()));
    let templates = profile.queries.get(&stage).into_iter().flatten();
    let queries: Vec<String> =
        templates.map(|query| query.replace("{year}", &today[..4]).replace("{question}", &question)).collect();
    let answers = join_all(queries.iter().map(|query| cx.search(query))).await;
    job.borrow_mut().task.searches += queries.len() as u32;

    let (mut ranked, mut failures) = (Vec::new(), Vec::new());
    for answer in answers {
        match answer {
            Ok(hits) => ranked.extend(hits.into_iter().map(|hit| hit.url).enumerate()),
            Err(fault) => failures.push(fault),
        }
    }
    if let Some(fault) = failures.pop() {
        // With nothing to report on, or with the user's no, stop here. Otherwise say what is missing and go on.
        if fault.code == Code::PermissionDenied || (ranked.is_empty() && job.borrow().evidence.is_empty()) {
            return Err(fault);
        }
        job.borrow_mut().note_gap(format!("A search failed. {}", fault.message));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    let mut urls: Vec<String> = Vec::new();
    for (_, url) in ranked {
        if !urls.contains(&url) && !job.borrow().tried.contains_key(&url) {
            urls.push(url);
        }
    }
    Ok(urls)
}

/// Reads a page without the user's cookies, and returns its evidence id.
async fn read(cx: &Cx, url: &str) -> Result<String> {
    let page = cx.fetch(Fetch::get(url).fixed().without_cookies().limit(MAX_PAGE_BYTES)).await?;
    if page.status >= 400 {
        bail!(Network, "It answered with status {}.", page.status);
    }
    if page.bytes.starts_with(b"%PDF-") {
        let name = page.url.rsplit('/').next().unwrap_or_default().into();
        return read_pdf(cx, File { name, url: page.url, bytes: page.bytes.into(), ..File::default() }).await;
    }
    let text =
        extract::decode(&page.bytes, page.content_type()).ok_or_else(|| error!(Unsupported, "It is not text."))?;
    let kept = if page.content_type().contains("html") {
        let document = extract::Page::parse(&text, &page.url);
        let (about, text) = (document.metadata(), document.content(extract::Format::Text).text);
        cx.keep_evidence(&page.url, &about.title, about.published.as_deref(), &text).await
    } else {
        cx.keep_evidence(&page.url, "", None, &text).await
    };
    kept.ok_or_else(|| error!(Unsupported, "It has no text without running its scripts."))
}

/// Official rules and tables often come as PDFs.
async fn read_pdf(cx: &Cx, file: File) -> Result<String> {
    let range = pdf::Range { max_chars: Some(MAX_PDF_CHARS), ..Default::default() };
    let data = pdf::read(cx, &file, range).await?.data.unwrap_or_default();
    let id = data["evidence_id"].as_str().filter(|_| data["hasExtractableText"] == true);
    id.map(Into::into).ok_or_else(|| error!(Unsupported, "It is a PDF without text, probably a scan."))
}
