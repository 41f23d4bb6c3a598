//! Google Docs and Sheets draw on a canvas, so they are read through their export URLs.

use extract::Page;
use gate::{Cx, Fetch};
use protocol::{Result, error};
use runtime::ports::Frame;
use url::Url;

use super::Loaded;

const MAX_BYTES: usize = 32 << 20;

#[derive(Debug, PartialEq, Eq)]
enum Export {
    Document(String),
    Sheet(String),
}

/// None if the frame shows neither.
pub(super) async fn load(cx: &Cx, frame: &Frame) -> Result<Option<Loaded>> {
    let Some(export) = export_of(&frame.url) else { return Ok(None) };
    let (Export::Document(url) | Export::Sheet(url)) = &export;
    cx.allow_read(frame).await?;
    let fetched = cx.fetch(Fetch::get(url).with_cookies().fixed().limit(MAX_BYTES)).await?;
    // A visitor who is not signed in is sent to a login page, with status 200.
    let exported = fetched.status == 200 && fetched.header("content-disposition").is_some();
    let text = extract::decode(&fetched.bytes, fetched.content_type()).filter(|_| exported).ok_or_else(|| {
        error!(
            PermissionDenied,
            "Google did not export this file (status {}), and the page draws it on a canvas. Its owner may have turned \
             downloads off. Take a screenshot instead.",
            fetched.status
        )
    })?;
    let title = cx.env.ports.tabs.get(frame.tab).await?.title;
    let (page, note) = match export {
        Export::Document(_) => (Page::parse(&text, &frame.url), "Read through the document's export."),
        Export::Sheet(_) => (Page::from_csv(&text), "Read through the export of the sheet that is showing."),
    };
    Ok(Some(Loaded { page: page.exported_as(&title), url: frame.url.clone(), notes: vec![note.into()] }))
}

fn export_of(page: &str) -> Option<Export> {
    let url =
        Url::parse(page).ok().filter(|url| url.scheme() == "https" && url.host_str() == Some("docs.google.com"))?;
    let segments: Vec<_> = url.path_segments()?.collect();
    // `/u/1` picks one of several accounts. `/d/e/…` is a published copy, which is ordinary HTML.
    let (app, account, id) = match segments[..] {
        [app, "u", account, "d", id, ..] => (app, format!("/u/{account}"), id),
        [app, "d", id, ..] => (app, String::new(), id),
        _ => return None,
    };
    let export = format!("https://docs.google.com/{app}{account}/d/{id}/export?format=");
    let parameters = [url.fragment(), url.query()].into_iter().flatten().flat_map(|part| part.split('&'));
    let sheet = parameters.filter_map(|pair| pair.strip_prefix("gid=")).find_map(|gid| gid.parse::<u64>().ok());
    match (app, id) {
        (_, "" | "e") => None,
        ("document", _) => Some(Export::Document(export + "html")),
        ("spreadsheets", _) => {
            Some(Export::Sheet(export + &sheet.map_or("csv".into(), |gid| format!("csv&gid={gid}"))))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn documents_and_sheets_have_export_urls() {
        assert_eq!(
            export_of("https://docs.google.com/document/u/1/d/AbC/edit?tab=t.0"),
            Some(Export::Document("https://docs.google.com/document/u/1/d/AbC/export?format=html".into()))
        );
        assert_eq!(
            export_of("https://docs.google.com/spreadsheets/d/AbC/edit?gid=1#gid=77"),
            Some(Export::Sheet("https://docs.google.com/spreadsheets/d/AbC/export?format=csv&gid=77".into()))
        );
    }

    #[test]
    fn other_pages_have_none() {
        for url in [
            "https://docs.google.com/document/u/0/",
            "https://docs.google.com/document/d/e/AbC/pub",
            "https://docs.google.com/forms/d/AbC/edit",
            "https://docs.google.com.example/document/d/AbC/edit",
        ] {
            assert_eq!(export_of(url), None, "{url}");
        }
    }
}
