//! The file that a tab, or a frame in it, shows.

use gate::{Cx, Fetch};
use policy::{Place, urls::origin_of};
use protocol::{Code, Result, bail, error, ids::TOP_FRAME};
use runtime::ports::{Frame, Reply};

use super::{File, fetch, names};

/// Of the tabs that could have made a file.
const MAX_MAKERS: usize = 4;

/// The file at `url`, which the tab of `top` shows. Only one that a GET brought is asked for again.
pub async fn shown(cx: &Cx, top: &Frame, url: &str, limit: usize) -> Result<File> {
    cx.allow_read(top).await?;
    if url.starts_with("blob:") {
        return made_by_page(cx, top, url, limit).await;
    }
    if !url.starts_with("http") {
        bail!(UrlRejected, "Only a file from a site can be read from its tab. Ask the user to attach it.");
    }
    match cx.shown_file(url).await? {
        Some(Reply { mime, bytes: Some(bytes), .. }) => {
            Ok(File { name: names::of_response(None, url, &mime), mime, bytes, url: url.into(), caveat: None })
        }
        Some(Reply { posted: true, .. }) => Err(answered_a_form("The tab's file")),
        known => {
            // A page can name any address, so one of another site is judged as if the model had.
            let site = |url| Place::of_url(url).map(|place| place.site);
            let request = Fetch::get(url).limit(limit);
            let request = if site(url) == site(&top.url) { request.with_cookies().fixed() } else { request };
            let caveat = "This was fetched again from its address. If a form led to it, the tab may show another.";
            Ok(File { caveat: known.is_none().then(|| caveat.into()), ..fetch(cx, request).await? })
        }
    }
}

pub(super) fn answered_a_form(name: &str) -> protocol::Error {
    error!(
        Unsupported,
        "{name} was the reply to a form, and no copy of it was kept. Its address alone gives something else. Ask the \
         user to attach the file."
    )
}

/// A viewer may be closed to extensions, but any page of the file's origin can read it while its maker lives.
pub async fn made_by_page(cx: &Cx, top: &Frame, url: &str, limit: usize) -> Result<File> {
    let origin = origin_of(url.trim_start_matches("blob:"));
    let opener = cx.env.ports.tabs.get(top.tab).await?.opener;
    let mut tabs = cx.env.ports.tabs.list().await?;
    tabs.retain(|tab| tab.id == top.tab || (!tab.discarded && origin_of(&tab.url) == origin));
    tabs.sort_by_key(|tab| (tab.id != top.tab, Some(tab.id) != opener));
    for tab in tabs.iter().take(MAX_MAKERS) {
        let frame = cx.env.ports.pages.frame(tab.id, TOP_FRAME).await?;
        match page::read_blob(cx, &frame, url, limit).await {
            Ok((mime, bytes)) => {
                let name = names::safe("file", &mime);
                return Ok(File { name, mime, bytes: bytes.into(), url: url.into(), caveat: None });
            }
            Err(error) if matches!(error.code, Code::NotFound | Code::RestrictedPage | Code::PageGone) => {}
            Err(error) => return Err(error),
        }
    }
    bail!(NotFound, "The page that made this file has let go of it, or has been left. Ask the user to attach the file.")
}
