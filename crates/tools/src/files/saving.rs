//! Writing files to the downloads folder, and remembering what they held.

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use futures::StreamExt;
use gate::{Cx, Output};
use protocol::{Event, Result, bail, error, files::Progress};
use runtime::{
    Env,
    ports::{Download, DownloadState, Downloads, HttpResponse},
    records::Record,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{File, MAX_DOWNLOAD_BYTES, names, size};
use crate::state;

/// The browser may be waiting for the user to confirm a dangerous type of file.
const WRITE_DEADLINE_MS: u64 = 60_000;
const STALL_MS: u64 = 60_000;
const POLL_MS: u64 = 40;
const REPORT_EVERY_MS: u64 = 200;

/// A file that is on the disk.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Saved {
    pub id: i64,
    /// As the browser named it, which differs from the wish if that name was taken.
    pub name: String,
    pub bytes: u64,
}

impl Saved {
    pub fn line(&self) -> String {
        format!("Saved {} ({}) as downloadId {}.", self.name, size(self.bytes), self.id)
    }

    pub fn data(&self) -> Value {
        json!({"downloadId": self.id, "filename": self.name, "bytes": self.bytes})
    }

    pub fn output(&self, more: &str) -> Output {
        Output {
            data: Some(self.data()),
            ..Output::text(format!("{} {more}", self.line()).trim_end()).about(&self.name)
        }
    }
}

/// Where a download came from. The browser knows only the `blob:` URL through which it was written.
#[derive(Serialize, Deserialize)]
pub(super) struct Origin {
    pub url: String,
}

impl Record for Origin {
    const TABLE: &'static str = "download_origins";
    const VERSION: u32 = 1;
}

/// The latest downloads' contents, newest last. An extension cannot read the disk.
#[derive(Default)]
pub(crate) struct Copies(RefCell<VecDeque<(i64, File)>>);

impl Copies {
    pub fn get(&self, id: i64) -> Option<File> {
        self.0.borrow().iter().find(|(own, _)| *own == id).map(|(_, file)| file.clone())
    }

    fn keep(&self, id: i64, file: File) {
        let mut copies = self.0.borrow_mut();
        copies.push_back((id, file));
        while copies.iter().map(|(_, file)| file.bytes.len()).sum::<usize>() > MAX_DOWNLOAD_BYTES / 2 {
            copies.pop_front();
        }
    }
}

/// Tells the panel how far a download has come, and that it is over when the last clone is dropped.
pub(super) struct Meter {
    env: Rc<Env>,
    progress: RefCell<Progress>,
    reported: std::cell::Cell<u64>,
}

impl Meter {
    pub fn start(cx: &Cx, name: &str) -> Rc<Self> {
        let (session, id) = (cx.session.id.clone(), cx.env.random_id());
        let progress = Progress { session, id, name: name.into(), received: 0, total: None, ended: false };
        Rc::new(Self { env: cx.env.clone(), progress: progress.into(), reported: 0.into() })
    }

    pub fn report(&self, received: u64, total: Option<u64>) {
        let mut progress = self.progress.borrow_mut();
        (progress.received, progress.total) = (received, total);
        if self.env.now() >= self.reported.get() + REPORT_EVERY_MS {
            self.reported.set(self.env.now());
            self.env.events.send(Event::Download { progress: progress.clone() });
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.env.events.send(Event::Download { progress: Progress { ended: true, ..self.progress.borrow().clone() } });
    }
}

/// Saves bytes that were made here. It returns once they are on the disk, and never overwrites.
pub async fn save(cx: &Cx, name: &str, mime: &str, bytes: Vec<u8>) -> Result<Saved> {
    save_file(cx, File { name: name.into(), mime: mime.into(), bytes: bytes.into(), ..File::default() }).await
}

/// Saves the body of a response that the caller was allowed to ask for.
pub async fn save_response(cx: &Cx, mut response: HttpResponse, name: Option<&str>, limit_bytes: u64) -> Result<Saved> {
    let limit = limit_bytes.min(MAX_DOWNLOAD_BYTES as u64);
    let mime = response.header("content-type").unwrap_or_default().to_owned();
    let name = name
        .map_or_else(|| names::of_response(response.header("content-disposition"), &response.url, &mime), Into::into);
    let total = response.header("content-length").and_then(|length| length.parse().ok());
    let (meter, mut bytes) = (Meter::start(cx, &name), Vec::new());
    loop {
        if total.unwrap_or(0).max(bytes.len() as u64) > limit {
            bail!(LimitExceeded, "{name} is larger than the limit of {} MB. Ask for a smaller version.", limit >> 20);
        }
        let stalled = || error!(Timeout, "The download of {name} stalled, and nothing was saved. Try again.");
        let Some(chunk) = cx.env.within(STALL_MS, response.body.next()).await.ok_or_else(stalled)? else { break };
        bytes.extend(chunk?);
        meter.report(bytes.len() as u64, total);
    }
    save(cx, &name, &mime, bytes).await
}

pub(super) async fn save_file(cx: &Cx, file: File) -> Result<Saved> {
    if !cx.spec.effect.mutates() {
        bail!(ReadonlyRejected, "{} may only read, and cannot save a file.", cx.spec.name);
    }
    save_for_user(&cx.env, file).await
}

/// Saves a file with no check, because the user asked for it in the panel.
pub async fn save_for_user(env: &Env, file: File) -> Result<Saved> {
    let downloads = env.ports.downloads.get()?;
    let name = names::safe(&file.name, &file.mime);
    let id = downloads.start(&name, &file.bytes).await?;
    let written = env.within(WRITE_DEADLINE_MS, written(env, &*downloads, id)).await.ok_or_else(|| {
        error!(
            OutcomeUnknown,
            "The browser has not finished saving {name}, and may be asking the user about it. Check list_downloads."
        )
    })??;
    let saved = Saved { id, name: base_name(&written.path).into(), bytes: file.bytes.len() as u64 };
    env.memory().put(&id.to_string(), &Origin { url: file.url.clone() }).await?;
    state::worker(env).downloads.keep(id, File { name: saved.name.clone(), ..file });
    Ok(saved)
}

async fn written(env: &Env, downloads: &dyn Downloads, id: i64) -> Result<Download> {
    loop {
        match downloads.get(id).await? {
            Some(download @ Download { state: DownloadState::Complete, .. }) => return Ok(download),
            Some(Download { state: DownloadState::InProgress, .. }) => env.ports.clock.sleep(POLL_MS).await,
            Some(Download { state: DownloadState::Interrupted(reason), .. }) => {
                bail!(NotApplied, "The browser did not save the file ({reason}). Tell the user.")
            }
            None => bail!(NotApplied, "The download was removed before it ended. Tell the user."),
        }
    }
}

/// The folders would tell a model the user's account name.
pub(super) fn base_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or_default()
}
