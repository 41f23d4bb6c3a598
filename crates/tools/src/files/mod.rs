//! Files: those that a run saves, reads and uploads, and those that the user attaches.

mod attachments;
mod check;
mod downloads;
mod hls;
mod media;
mod names;
mod reading;
mod saving;
mod shown;
mod upload;

use std::rc::Rc;

pub use attachments::{attach, attachment};
pub use check::check;
pub use downloads::{download, download_all, list};
use gate::{Cx, Fetch};
pub use media::{MediaKind, MediaRequest, save_media, save_resource};
pub use names::with_extension;
use protocol::{Result, bail, text::clip};
pub use reading::read;
pub(crate) use saving::Copies;
pub use saving::{Saved, save, save_for_user, save_response};
pub use shown::{made_by_page, shown};
pub use upload::{pick, upload, upload_files};

/// A download is held in memory on its way to the disk, so that every redirect can be checked.
pub const MAX_DOWNLOAD_BYTES: usize = 128 << 20;

#[derive(Clone, Debug, Default)]
pub struct File {
    pub name: String,
    /// With its charset, where the server gave one.
    pub mime: String,
    pub bytes: Rc<Vec<u8>>,
    /// Where it came from. `attachment:NAME` or `download:ID` for one without an address.
    pub url: String,
    /// Why these bytes may not be the ones that the user has.
    pub caveat: Option<String>,
}

impl File {
    pub fn is_pdf(&self) -> bool {
        self.bytes.starts_with(b"%PDF-") || self.essence() == "application/pdf"
    }

    pub fn is_picture(&self) -> bool {
        self.essence().starts_with("image/") && self.essence() != "image/svg+xml"
    }

    /// An Office or OpenDocument file, a zip or an email.
    pub fn is_document(&self) -> bool {
        protocol::tables::is_workbook(&self.bytes)
            || self.essence() == "message/rfc822"
            || self.name.to_lowercase().ends_with(".eml")
    }

    /// The type without its parameters.
    pub fn essence(&self) -> String {
        extract::headers::essence(&self.mime)
    }
}

/// A guarded fetch whose answer must be a success.
pub(crate) async fn fetch(cx: &Cx, request: Fetch) -> Result<File> {
    let fetched = cx.fetch(request).await?;
    if !(200..300).contains(&fetched.status) {
        let advice = if matches!(fetched.status, 401 | 403) {
            "It may need a login: open it in a tab."
        } else {
            "Check the address."
        };
        bail!(Network, "{} answered with status {}. {advice}", clip(&fetched.url, 200), fetched.status);
    }
    let mime = fetched.content_type().to_owned();
    let name = names::of_response(fetched.header("content-disposition"), &fetched.url, &mime);
    Ok(File { name, mime, url: fetched.url, bytes: fetched.bytes.into(), caveat: None })
}

/// `1.2 MB`, `830 bytes`.
pub(crate) fn size(bytes: u64) -> String {
    match bytes {
        0..10_000 => format!("{bytes} bytes"),
        10_000..1_000_000 => format!("{} kB", bytes / 1_000),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
