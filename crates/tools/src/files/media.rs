//! Saving what a page shows: one element's resource, or its pictures and videos.

use gate::{Cx, Fetch, Output};
use page::act::{self, Direction, Pick};
use protocol::{
    Code, Result, bail, error,
    page::transfer::{ListMedia, ListPlaylists, Media},
};
use runtime::ports::Frame;
use schemars::JsonSchema;
use serde::Deserialize;
use url::Url;

use super::{
    File, MAX_DOWNLOAD_BYTES,
    downloads::{fetch_with_progress, report},
    hls,
    saving::save_file,
};
use crate::sight;

/// Anything smaller is an icon or an avatar.
const MIN_SIDE: f64 = 100.0;
const MAX_ITEMS: usize = 100;
const MAX_SCROLLS: usize = 15;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum MediaKind {
    Image,
    Video,
    #[default]
    Media,
}

#[derive(Clone, Debug, Default)]
pub struct MediaRequest {
    pub kind: MediaKind,
    /// None for all of them.
    pub limit: Option<usize>,
    pub scroll: bool,
    /// Whether to fetch the original, and whether a crop of a screenshot may stand in for a picture.
    pub fetch: bool,
    pub crop: bool,
    pub name: Option<String>,
}

pub async fn save_resource(cx: &Cx, of: &Pick, name: Option<&str>) -> Result<Output> {
    let act::Located { frame, target, .. } = act::locate(cx, of).await?;
    let found = cx.page(&frame, &ListMedia { target: Some(target) }).await?.pop().filter(|media| !media.url.is_empty());
    let media = found.ok_or_else(|| {
        error!(NotFound, "That element has no src, href or data-src. Pick the link or the picture itself.")
    })?;
    // A link is checked as it is fetched. Picking one picture out of many can spell data just as well.
    if media.url.starts_with("http") && !matches!(media.tag.as_str(), "a" | "area") {
        cx.allow_link(&media.url).await?;
    }
    let file = original(cx, &frame, &media).await?;
    let name = name.or(Some(media.name.as_str()).filter(|name| !name.is_empty())).unwrap_or(&file.name).to_owned();
    Ok(save_file(cx, File { name, ..file }).await?.output(""))
}

pub async fn save_media(cx: &Cx, request: MediaRequest) -> Result<Output> {
    let frame = cx.top_frame().await?;
    let found = gather(cx, &frame, &request).await?;
    if found.is_empty() {
        bail!(NotFound, "The page shows no such media. Open the post, wait for it to load, and try again.");
    }
    let (mut results, mut cropped) = (Vec::new(), false);
    for media in &found {
        let mut file = if request.fetch {
            original(cx, &frame, media).await
        } else {
            Err(error!(Unsupported, "Only a picture in view can be cropped."))
        };
        let refused = file.as_ref().is_err_and(|error| error.code == Code::PermissionDenied);
        if file.is_err() && !refused && request.crop && !request.scroll && media.tag == "img" && media.prominence > 0.0
        {
            file = crop(cx, media).await;
            cropped |= file.is_ok();
        }
        let saved = match file {
            Ok(file) => save_file(cx, File { name: request.name.clone().unwrap_or(file.name.clone()), ..file }).await,
            Err(error) => Err(error),
        };
        results.push((media.url.clone(), saved));
    }
    let mut output = report(results)?;
    if cropped {
        output.text += "\nA crop of a screenshot stands in for the original picture.";
    }
    Ok(output)
}

/// The most prominent first where only some are wanted, and otherwise in the page's order.
async fn gather(cx: &Cx, frame: &Frame, request: &MediaRequest) -> Result<Vec<Media>> {
    let wanted = |media: &Media| {
        let kind = if media.tag == "video" { MediaKind::Video } else { MediaKind::Image };
        let large = media.tag == "meta" || media.rect.width.min(media.rect.height) >= MIN_SIDE;
        large && [kind, MediaKind::Media].contains(&request.kind) && (!media.url.is_empty() || media.tag == "video")
    };
    let (mut found, limit) = (Vec::<Media>::new(), request.limit.unwrap_or(MAX_ITEMS).clamp(1, MAX_ITEMS));
    for scrolls in 0.. {
        for media in cx.page(frame, &ListMedia { target: None }).await?.into_iter().filter(wanted) {
            if found.iter().all(|known| known.url != media.url) {
                found.push(media);
            }
        }
        let more = request.scroll && scrolls < MAX_SCROLLS && found.len() < limit;
        if !more || act::scroll(cx, None, Direction::Down, Some(800.0)).await.is_err() {
            break;
        }
    }
    // The picture that a page offers for previews stands in only where it shows none, as on a video's page.
    if found.iter().any(|media| media.tag != "meta") {
        found.retain(|media| media.tag != "meta");
    }
    if found.len() > limit && !request.scroll {
        let weight = |media: &Media| {
            (media.prominence + 0.01)
                * media.rect.width
                * media.rect.height
                * if media.tag == "video" { 2.0 } else { 1.0 }
        };
        found.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    }
    found.truncate(limit);
    Ok(found)
}

async fn crop(cx: &Cx, media: &Media) -> Result<File> {
    let bytes = sight::crop(cx, media.rect).await?.into();
    Ok(File { name: "crop.png".into(), mime: "image/png".into(), bytes, ..File::default() })
}

async fn original(cx: &Cx, frame: &Frame, media: &Media) -> Result<File> {
    let Media { url, tag, .. } = media;
    if media.protected {
        bail!(Unsupported, "The video is protected by DRM, and Tabwright does not work around that. Tell the user.");
    }
    if url.starts_with("http") {
        return match tag.as_str() {
            // Which link is followed is the caller's choice, so the usual rules for links hold.
            "a" | "area" => fetch_with_progress(cx, url, Fetch::get(url)).await,
            "video" if url.contains(".m3u8") => hls::join(cx, url).await,
            _ => best_copy(cx, media).await,
        };
    }
    match read_blob(cx, frame, url).await {
        Err(error) if tag == "video" && error.code == Code::NotFound => stream(cx, frame).await,
        other => other,
    }
}

/// A script feeds this video, so the only way to it is the playlist that the script loaded.
async fn stream(cx: &Cx, frame: &Frame) -> Result<File> {
    let videos = cx.page(frame, &ListMedia { target: None }).await?.iter().filter(|media| media.tag == "video").count();
    match cx.page(frame, &ListPlaylists {}).await?.first() {
        Some(playlist) if videos == 1 => hls::join(cx, playlist).await,
        Some(_) => bail!(
            Unsupported,
            "The page streams several videos, which cannot be told apart. Open the one post and reload it."
        ),
        None => bail!(
            Unsupported,
            "The page streams this video in parts that cannot be joined here. A skill for public media may get it."
        ),
    }
}

async fn best_copy(cx: &Cx, media: &Media) -> Result<File> {
    let largest = largest_source(&media.srcset, &media.base).unwrap_or_else(|| media.url.clone());
    let mut urls: Vec<_> = full_size(&largest).into_iter().chain([largest]).filter(|url| *url != media.url).collect();
    urls.dedup();
    for url in urls {
        match fetch_with_progress(cx, &url, Fetch::get(&url).fixed()).await {
            Err(error) if error.code == Code::Network => {}
            other => return other,
        }
    }
    fetch_with_progress(cx, &media.url, Fetch::get(&media.url).fixed()).await
}

/// A URL in a `srcset` may hold commas, but never a space.
fn largest_source(srcset: &str, base: &str) -> Option<String> {
    let (mut sources, mut rest) = (Vec::new(), srcset);
    while let Some((url, after)) = rest.trim_start_matches([',', ' ', '\n', '\t']).split_once(char::is_whitespace) {
        let (descriptor, after) =
            if url.ends_with(',') { ("1x", after) } else { after.split_once(',').unwrap_or((after, "")) };
        sources.push((
            descriptor.trim().trim_end_matches(['w', 'x']).parse().unwrap_or(1.0f64),
            url.trim_end_matches(','),
        ));
        rest = after;
    }
    let (_, largest) = sources.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Url::parse(base).ok()?.join(largest).ok()?.into())
}

/// Where the large sites keep the picture of which this is a smaller copy.
fn full_size(url: &str) -> Option<String> {
    let url = Url::parse(url).ok()?;
    let parts: Vec<_> = url.path_segments()?.collect();
    match (url.host_str()?, &parts[..]) {
        ("pbs.twimg.com", ["media", id]) => {
            let format =
                url.query_pairs().find(|(key, _)| key == "format").map(|(_, format)| format!("format={format}&"));
            Some(format!("https://pbs.twimg.com/media/{id}?{}name=orig", format.unwrap_or_default()))
        }
        ("i.pinimg.com", [_size, rest @ ..]) => Some(format!("https://i.pinimg.com/originals/{}", rest.join("/"))),
        ("preview.redd.it", [name]) => Some(format!("https://i.redd.it/{}", name.rsplit('-').next()?)),
        ("i.ytimg.com", ["vi" | "vi_webp", id, _]) => Some(format!("https://i.ytimg.com/vi/{id}/maxresdefault.jpg")),
        _ => None,
    }
}

pub(super) async fn read_blob(cx: &Cx, frame: &Frame, url: &str) -> Result<File> {
    if !url.starts_with("blob:") && !url.starts_with("data:") {
        bail!(NotFound, "The element points to nothing that can be saved. Pick another.");
    }
    let (mime, bytes) = page::read_blob(cx, frame, url, MAX_DOWNLOAD_BYTES).await?;
    Ok(File { mime, bytes: bytes.into(), ..File::default() })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn takes_the_largest_of_a_srcset() {
        let largest = |srcset| largest_source(srcset, "https://a.example/p/");
        assert_eq!(largest("s.jpg 320w,w_1,h_2/l.jpg 1080w, m.jpg 640w").unwrap(), "https://a.example/p/w_1,h_2/l.jpg");
        assert_eq!(largest("s.jpg, /l.jpg 2x").unwrap(), "https://a.example/l.jpg");
        assert_eq!(largest(""), None);
    }

    #[test]
    fn knows_where_originals_are_kept() {
        for (small, large) in [
            (
                "https://pbs.twimg.com/media/Ab?format=jpg&name=small",
                "https://pbs.twimg.com/media/Ab?format=jpg&name=orig",
            ),
            ("https://i.pinimg.com/236x/a/b.jpg", "https://i.pinimg.com/originals/a/b.jpg"),
            ("https://preview.redd.it/a-title-v0-k3.png?width=640", "https://i.redd.it/k3.png"),
            ("https://i.ytimg.com/vi/Xy/hqdefault.jpg", "https://i.ytimg.com/vi/Xy/maxresdefault.jpg"),
        ] {
            assert_eq!(full_size(small).unwrap(), large);
        }
        assert_eq!(full_size("https://a.example/media/Ab"), None);
    }
}
