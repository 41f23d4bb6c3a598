//! Downloading by URL, listing downloads, and getting at what one holds.

use futures::{StreamExt, stream};
use gate::{Cx, Fetch, Output, Source};
use protocol::{Code, Error, Result, bail, error, text::clip};
use runtime::ports::{Download, DownloadState, Reply};
use serde_json::json;

use super::{
    File, MAX_DOWNLOAD_BYTES, fetch, media, names,
    saving::{Meter, Origin, Saved, base_name, save_file},
    shown::{answered_a_form, made_by_page},
    size,
};
use crate::state;

const MAX_URLS: usize = 50;
const AT_ONCE: usize = 3;

pub async fn list(cx: &Cx, limit: u32) -> Result<Output> {
    cx.note_private(Source::DOWNLOADS).await?;
    let (mut lines, mut data) = (Vec::new(), Vec::new());
    for download in cx.env.ports.downloads.get()?.list(limit).await? {
        let (url, name) = (source_of(cx, &download).await?, base_name(&download.path));
        let state = match &download.state {
            DownloadState::Complete => format!("complete, {}", size(download.received)),
            DownloadState::InProgress => {
                format!("in progress, {} of {}", size(download.received), download.total.map_or("?".into(), size))
            }
            DownloadState::Interrupted(reason) => format!("interrupted ({reason})"),
        };
        lines.push(format!("{}: {name} · {state} · {} · {}", download.id, download.mime, clip(&url, 200)));
        data.push(json!({
            "id": download.id, "filename": name, "url": clip(&url, 2_000), "state": state, "mime": download.mime,
            "bytesReceived": download.received, "totalBytes": download.total,
        }));
    }
    let text = if lines.is_empty() { "There are no downloads.".into() } else { lines.join("\n") };
    Ok(Output { data: Some(json!({"downloads": data})), ..Output::text(text) })
}

/// Empty for a file that was made here.
async fn source_of(cx: &Cx, download: &Download) -> Result<String> {
    Ok(match cx.env.memory().get::<Origin>(&download.id.to_string()).await? {
        Some(origin) => origin.url,
        None if download.url.contains("-extension://") => String::new(),
        None => download.url.clone(),
    })
}

/// What a finished download holds: the copy that was kept, or else its source, fetched again.
pub async fn download(cx: &Cx, id: i64) -> Result<File> {
    cx.note_private(Source::DOWNLOADS).await?;
    let found = cx.env.ports.downloads.get()?.get(id).await?;
    let download = found.ok_or_else(|| error!(NotFound, "There is no download {id}. Use list_downloads."))?;
    let name = base_name(&download.path);
    if download.state != DownloadState::Complete {
        bail!(InvalidArgument, "The download of {name} is not complete. See its state in list_downloads.");
    }
    let url = source_of(cx, &download).await?;
    let file = match state::worker(&cx.env).downloads.get(id) {
        Some(copy) => copy,
        None => match cx.saved_file(id, &url).await? {
            Some(Reply { mime, bytes: Some(bytes), .. }) => File { mime, bytes, ..File::default() },
            Some(Reply { posted: true, .. }) => return Err(answered_a_form(name)),
            _ => from_source(cx, &download, &url).await?,
        },
    };
    let url = if url.starts_with("http") { url } else { format!("download:{id}") };
    Ok(File { name: name.into(), mime: names::type_of(name, &file.mime), url, ..file })
}

async fn from_source(cx: &Cx, download: &Download, url: &str) -> Result<File> {
    let name = base_name(&download.path);
    let unreadable = |code, reason: &str| {
        let message = format!(
            "An extension cannot read {name} from the disk, and its source {reason} The user can attach the file."
        );
        Error::new(code, message)
    };
    let mut file = fetch_again(cx, url).await.map_err(|error| match error.code {
        Code::PermissionDenied | Code::Stopped => error,
        code => unreadable(code, &format!("gave nothing: {}", error.message)),
    })?;
    if file.bytes.len() as u64 != download.received {
        // This is what the address of a form's reply gives, and one that worked only once.
        if file.essence() == "text/html" && !download.mime.contains("html") {
            return Err(unreadable(Code::NotFound, "now gives a web page in its place."));
        }
        file.caveat = Some(format!("{name} was fetched again from its source, which has changed since it was saved."));
    }
    Ok(file)
}

async fn fetch_again(cx: &Cx, url: &str) -> Result<File> {
    match url.split_once(':') {
        Some(("http" | "https", _)) => {
            fetch(cx, Fetch::get(url).with_cookies().fixed().limit(MAX_DOWNLOAD_BYTES)).await
        }
        Some(("blob", _)) => made_by_page(cx, &cx.top_frame().await?, url, MAX_DOWNLOAD_BYTES).await,
        Some(("data", _)) => media::read_blob(cx, &cx.top_frame().await?, url).await,
        _ => bail!(NotFound, "It has no address."),
    }
}

pub(super) async fn fetch_with_progress(cx: &Cx, url: &str, request: Fetch) -> Result<File> {
    let meter = Meter::start(cx, &names::of_response(None, url, ""));
    fetch(cx, request.limit(MAX_DOWNLOAD_BYTES).on_progress(move |received, total| meter.report(received, total))).await
}

pub async fn download_all(cx: &Cx, urls: &[String], name: Option<&str>) -> Result<Output> {
    match urls.len() {
        0 => bail!(InvalidArgument, "Give url or urls."),
        2.. if name.is_some() => bail!(InvalidArgument, "filename goes with a single URL. Leave it out."),
        count if count > MAX_URLS => {
            bail!(LimitExceeded, "That is {count} URLs, and the limit is {MAX_URLS}. Split them.")
        }
        _ => {}
    }
    let one = async |url: &String| {
        let file = fetch_with_progress(cx, url, Fetch::get(url)).await?;
        save_file(cx, File { name: name.map_or(file.name.clone(), Into::into), ..file }).await
    };
    // The first goes alone, so that a question about its site is asked once.
    let mut results = vec![one(&urls[0]).await];
    results.extend(stream::iter(&urls[1..]).map(one).buffered(AT_ONCE).collect::<Vec<_>>().await);
    report(urls.iter().cloned().zip(results).collect())
}

/// A line for each source. It is a failure if nothing was saved.
pub(super) fn report(results: Vec<(String, Result<Saved>)>) -> Result<Output> {
    let line = |(url, result): &(String, Result<Saved>)| match result {
        Ok(saved) => saved.line(),
        Err(error) => format!("FAILED {}: {}", clip(url, 200), error.message),
    };
    let lines = results.iter().map(line).collect::<Vec<_>>().join("\n");
    let saved: Vec<_> = results.iter().filter_map(|(_, result)| result.as_ref().ok()).collect();
    let text = match (&results[..], saved.len()) {
        ([(_, Err(only))], _) => return Err(only.clone()),
        ([(_, Err(first)), ..], 0) => return Err(Error::new(first.code, format!("Nothing was saved.\n{lines}"))),
        ([_], _) => lines,
        (all, count) => format!("Saved {count} of {}.\n{lines}", all.len()),
    };
    let data = json!({
        "total": results.len(), "succeeded": saved.len(), "failed": results.len() - saved.len(),
        "downloads": saved.iter().map(|saved| saved.data()).collect::<Vec<_>>(),
    });
    let names = saved.iter().map(|saved| saved.name.as_str()).collect::<Vec<_>>().join(", ");
    Ok(Output { data: Some(data), ..Output::text(text).about(clip(&names, 80)) })
}
