//! What happened in a tab besides the changes to its view: messages that came and went, downloads, failed requests,
//! new tabs and the browser's own prompts. Each is told once, by the first result that follows it.

use ax::escape::{NOTE, plain};
use futures::future::join_all;
use gate::Cx;
use protocol::{
    Result,
    page::news::{GetNews, News, Passed, ScriptNotes, Wish},
    text::clip,
};
use runtime::ports::{Frame, Reply};
use url::Url;

use super::{
    log::{Download, Failure, Late, SignIn},
    monitor::Monitor,
};
use crate::refs::{SUBFRAME_DEADLINE_MS, subframes_read};

const LOADING_POLL_MS: u64 = 100;
const MAX_FAILURES: usize = 3;
const MAX_MESSAGE_CHARS: usize = 300;
/// A larger file that a page made is read from the page when it is asked for.
const MAX_COPIED_BYTES: usize = 16 << 20;

/// Waits a while for a page that is still loading. Gives the notes that go at the head of its view, each on a new line.
pub(crate) async fn before_view(cx: &Cx, frame: &Frame) -> Result<String> {
    let (news, in_frames) = futures::join!(once_loaded(cx, frame), passed_in_subframes(cx));
    let news = news?;
    let mut notes = since_last_call(cx, frame).await;
    notes.extend(news.passed.iter().chain(&in_frames).map(|message| format!("A {}", came_and_went(message))));
    notes.extend(news.loading.map(|loading| match loading.undrawn {
        true => "The page has drawn nothing yet, and may still be loading. Wait, then look again.".into(),
        false => "The page is still loading, so this may not be all of it.".into(),
    }));
    if news.stopped {
        notes.push(
            "The document is too large for a tab, so only its start was loaded. Download it for the rest.".into(),
        );
    }
    notes.extend(news.pdfs.iter().map(|url| pdf_note(url)));
    if let Some(monitor) = Monitor::existing(&cx.env, frame.tab) {
        notes.extend(monitor.log().sign_in.as_ref().map(sign_in_note));
        monitor.edit().pdfs_told = news.pdfs;
    }
    Ok(notes.iter().map(|note| format!("\n{NOTE}{note}")).collect())
}

async fn once_loaded(cx: &Cx, frame: &Frame) -> Result<News> {
    let mut news = cx.page(frame, &GetNews {}).await?;
    let deadline = cx.env.now() + news.loading.map_or(0, |loading| loading.patience_ms.into());
    while news.loading.is_some() && cx.env.now() < deadline {
        cx.env.ports.clock.sleep(LOADING_POLL_MS).await;
        let newer = cx.page(frame, &GetNews {}).await?;
        news = News { passed: [news.passed, newer.passed].concat(), ..newer };
    }
    Ok(news)
}

/// A page that cannot be read has none.
pub(super) async fn news_of(cx: &Cx, top: &Frame) -> News {
    let of_top = async {
        match cx.may_show(top).await {
            true => cx.page_within(SUBFRAME_DEADLINE_MS, top, &GetNews {}).await.unwrap_or_default(),
            false => News::default(),
        }
    };
    let (mut news, in_frames) = futures::join!(of_top, passed_in_subframes(cx));
    news.passed.extend(in_frames);
    news
}

async fn passed_in_subframes(cx: &Cx) -> Vec<Passed> {
    let frames = subframes_read(cx).await.unwrap_or_default();
    let answers = join_all(frames.iter().map(|frame| cx.page_within(SUBFRAME_DEADLINE_MS, frame, &GetNews {}))).await;
    answers.into_iter().flatten().flat_map(|news| news.passed).collect()
}

/// What the tab's monitor has heard since the last result.
pub(super) async fn since_last_call(cx: &Cx, page: &Frame) -> Vec<String> {
    let Some(monitor) = Monitor::existing(&cx.env, page.tab) else { return Vec::new() };
    let Late { tabs, downloads, failures, messages } = std::mem::take(&mut monitor.edit().late);
    let mut notes = Vec::new();
    for opened in tabs {
        cx.adopt_tab(opened.tab).await.ok();
        let place = cx.describe_page(&opened.url, "").await;
        notes.push(format!("Since the last action, the page opened tab {}: {place}", opened.tab));
    }
    for download in downloads.iter().filter(|download| download.is_from(&page.url)) {
        notes.push(format!("Since the last action, the page started {}", take_download(cx, page, download).await));
    }
    notes.extend(failed_requests(&failures, &page.url).map(|failure| format!("Since the last action, a {failure}")));
    for (frame, message) in messages {
        if cx.may_show(&frame).await {
            notes.push(format!("Before the page was left, a {}", came_and_went(&message)));
        }
    }
    notes
}

pub(super) fn came_and_went(message: &Passed) -> String {
    format!("message came and went: \"{}\"", plain(&clip(&message.text, MAX_MESSAGE_CHARS)))
}

/// Names a download. If the page made the file, it is copied now, while the page is still there.
pub(super) async fn take_download(cx: &Cx, page: &Frame, download: &Download) -> String {
    let Download { id, url, .. } = download;
    if url.starts_with("blob:")
        && cx.may_show(page).await
        && let Ok((mime, bytes)) = crate::read_blob(cx, page, url, MAX_COPIED_BYTES).await
    {
        cx.keep_download(*id, Reply { posted: false, mime, bytes: Some(bytes.into()) });
    }
    let listed = async { cx.env.ports.downloads.get().ok()?.get(*id).await.ok()? }.await;
    let path = listed.map(|listed| listed.path).filter(|path| !path.is_empty());
    let address = Url::parse(url).ok().filter(|url| !url.cannot_be_a_base()).map(|url| url.path().to_owned());
    match path.or(address).as_deref().and_then(|path| path.rsplit(['/', '\\']).next()) {
        Some(name) if !name.is_empty() => format!("download {id}: {}", plain(&clip(name, 80))),
        _ => format!("download {id}."),
    }
}

/// Those of other sites are left out: they are trackers.
pub(super) fn failed_requests(failures: &[Failure], page_url: &str) -> impl Iterator<Item = String> {
    failures.iter().filter(|failure| failure.is_from(page_url)).take(MAX_FAILURES).map(
        |Failure { method, url, cause }| {
            let path = Url::parse(url).map(|url| url.path().to_owned()).unwrap_or_default();
            format!("request failed: {method} {} ({cause})", clip(&path, 80))
        },
    )
}

pub(super) fn pdf_note(url: &str) -> String {
    format!("The page shows a PDF inside itself: {} Read or extract the page to get its text.", plain(&clip(url, 300)))
}

pub(super) fn sign_in_note(sign_in: &SignIn) -> String {
    format!(
        "{} asks for a user name and password (HTTP 401) in the browser's own sign-in prompt, which only the user can \
         answer. Ask them to sign in in this tab.",
        sign_in.host
    )
}

pub(super) fn script_errors(script: &ScriptNotes) -> impl Iterator<Item = String> {
    script.errors.iter().map(|error| format!("The page's script failed: {}", plain(&clip(error, MAX_MESSAGE_CHARS))))
}

pub(super) fn wishes(script: &ScriptNotes) -> impl Iterator<Item = String> {
    let waiting = script.waiting.iter().map(|wish| {
        format!("The page asked to {}. Only the user can answer the browser's own prompt for that.", purpose(*wish))
    });
    waiting.chain(script.refused.iter().map(|wish| {
        match wish {
            Wish::Print => "The page asked to print. The print dialog is the user's to answer, so none was opened and \
                        nothing was printed. They can do this step themselves."
                .into(),
            _ => format!("The page asked to {}, and the browser did not allow it. Only the user can.", purpose(*wish)),
        }
    }))
}

fn purpose(wish: Wish) -> &'static str {
    match wish {
        Wish::Print => "print",
        Wish::Location => "know the location",
        Wish::Notifications => "show notifications",
        Wish::Camera => "use the camera or microphone",
        Wish::Screen => "share the screen",
        Wish::Clipboard => "read the clipboard",
        Wish::Passkey => "use a passkey or saved sign-in",
        Wish::Device => "connect to a device",
        Wish::Files => "open or save a file",
        Wish::Share => "share with another application",
        Wish::Payment => "take a payment",
    }
}
