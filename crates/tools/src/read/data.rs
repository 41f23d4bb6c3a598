//! A page's tables, links, headings and images.

use extract::Page;
use gate::{Cx, Output};
use protocol::{Result, bail, csv, error};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{Loaded, Source, join, paging, source};
use crate::files;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Tables,
    Links,
    Headings,
    Images,
}

pub async fn extract_data(cx: &Cx, kind: Kind, page_number: Option<usize>) -> Result<Output> {
    let Loaded { page, url, mut notes } = loaded(cx).await?;
    let (entries, data) = list(&page, kind);
    match kind {
        Kind::Links => cx.note_links(page.links().into_iter().map(|link| link.url)).await?,
        Kind::Images => cx.note_links(page.images().into_iter().map(|image| image.src)).await?,
        _ => {}
    }
    if page.partial {
        notes.push("The page is too large to read whole, so more may follow.".into());
    }
    let name = json!(kind).as_str().unwrap_or_default().to_owned();
    let text = entries.join(if kind == Kind::Tables { "\n\n" } else { "\n" });
    let text = cx.scrub(&text).await;
    let metadata = page.metadata();
    let evidence = cx.keep_evidence(&url, &metadata.title, metadata.published.as_deref(), &text).await;
    let part = paging::part(&text, page_number, cx.session.result_chars.get())?;
    let heading = format!("{name}: {} · {}", entries.len(), super::heading(&metadata, &url, evidence));
    let output = Output::text(join(&[heading, part.text.into(), notes.join("\n"), part.footer()]));
    Ok(Output { data: Some(json!({ &name: data })), sized: true, ..output.about(name) })
}

/// Saves a table, numbered as [`extract_data`] numbers them.
pub async fn save_table(cx: &Cx, number: usize, name: Option<&str>) -> Result<Output> {
    let page = loaded(cx).await?.page;
    let tables = page.tables();
    let table = tables.get(number.wrapping_sub(1)).ok_or_else(|| {
        error!(NotFound, "There is no table {number}: the page has {}. List them with extract_data.", tables.len())
    })?;
    let name = name.or(Some(table.caption.as_str()).filter(|caption| !caption.is_empty())).unwrap_or("table");
    let plain = format!("{}{}", csv::BYTE_ORDER_MARK, csv::write(&table.rows));
    let text = cx.scrub(&plain).await;
    let masked = if text == plain { "" } else { " Card numbers or other secrets in it are masked." };
    let saved = files::save(cx, &files::with_extension(name, "csv"), "text/csv", text.into_bytes()).await?;
    let caveat = if table.partial || page.partial {
        " The page is too large to read whole, so rows may be missing."
    } else {
        ""
    };
    Ok(saved.output(&format!("It has {} rows.{caveat}{masked}", table.rows.len())))
}

async fn loaded(cx: &Cx) -> Result<Loaded> {
    match source(cx).await? {
        Source::Page(loaded) => Ok(loaded),
        Source::Pdf(_) => bail!(Unsupported, "The tab shows a PDF, which has no such structure. Use read_pdf."),
    }
}

/// An entry for each item, and the items as data.
fn list(page: &Page, kind: Kind) -> (Vec<String>, Value) {
    fn both<T: Serialize>(items: Vec<T>, entry: impl Fn(usize, &T) -> String) -> (Vec<String>, Value) {
        (items.iter().zip(1..).map(|(item, number)| entry(number, item)).collect(), json!(items))
    }
    match kind {
        Kind::Tables => both(page.tables(), |number, table| {
            let cut = if table.partial { ", cut because it is too large" } else { "" };
            let title = format!("Table {number} ({} rows{cut}) {}", table.rows.len(), table.caption);
            format!("{}\n{}", title.trim_end(), table.markdown())
        }),
        Kind::Links => both(page.links(), |_, link| format!("[{}]({})", link.text, link.url)),
        Kind::Headings => both(page.headings(), |_, heading| format!("{} {}", "#".repeat(heading.level), heading.text)),
        Kind::Images => both(page.images(), |_, image| {
            let size = image.width.zip(image.height).map(|(width, height)| format!(" {width}×{height}"));
            format!("![{}]({}){}", image.alt, image.src, size.unwrap_or_default())
        }),
    }
}
