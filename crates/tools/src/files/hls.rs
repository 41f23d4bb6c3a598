//! Joining an unencrypted HLS stream (RFC 8216) into one file.

use gate::{Cx, Fetch};
use protocol::{Result, bail, error};
use url::Url;

use super::{File, MAX_DOWNLOAD_BYTES, fetch, saving::Meter};

const MAX_PLAYLIST_BYTES: usize = 2 << 20;
const MAX_SEGMENTS: usize = 3_000;

#[derive(Debug, PartialEq, Eq)]
enum Playlist {
    /// The variant with the most bandwidth.
    Master(String),
    /// With `fragmented`, the parts are MP4 and the first is the header.
    Media { parts: Vec<String>, fragmented: bool },
}

pub(super) async fn join(cx: &Cx, url: &str) -> Result<File> {
    let mut playlist = load(cx, url).await?;
    if let Playlist::Master(variant) = &playlist {
        playlist = load(cx, variant).await?;
    }
    let Playlist::Media { parts, fragmented } = playlist else {
        bail!(Unsupported, "The stream's playlists only point to one another, so it cannot be saved.");
    };
    let (name, mime) = if fragmented { ("video.mp4", "video/mp4") } else { ("video.ts", "video/mp2t") };
    let (meter, mut bytes) = (Meter::start(cx, name), Vec::new());
    for part in parts {
        bytes.extend_from_slice(&fetch(cx, Fetch::get(&part).fixed().limit(MAX_DOWNLOAD_BYTES)).await?.bytes);
        if bytes.len() > MAX_DOWNLOAD_BYTES {
            bail!(
                LimitExceeded,
                "The video is larger than the limit of {} MB, so it was not saved.",
                MAX_DOWNLOAD_BYTES >> 20
            );
        }
        meter.report(bytes.len() as u64, None);
    }
    Ok(File { name: name.into(), mime: mime.into(), bytes: bytes.into(), ..File::default() })
}

async fn load(cx: &Cx, url: &str) -> Result<Playlist> {
    let file = fetch(cx, Fetch::get(url).fixed().limit(MAX_PLAYLIST_BYTES)).await?;
    parse(&extract::decode(&file.bytes, "").unwrap_or_default(), &file.url)
}

fn parse(text: &str, url: &str) -> Result<Playlist> {
    let malformed = || error!(Unsupported, "The stream's playlist is malformed, so it cannot be saved.");
    let base = Url::parse(url).ok().filter(|_| text.starts_with("#EXTM3U")).ok_or_else(malformed)?;
    let resolve = |reference: &str| base.join(reference).map(String::from).map_err(|_| malformed());
    let (mut variants, mut parts, mut bandwidth, mut fragmented) = (Vec::new(), Vec::new(), None, false);
    for line in text.lines().skip(1).map(str::trim).filter(|line| !line.is_empty()) {
        let (tag, list) = line.split_once(':').unwrap_or((line, ""));
        match tag {
            "#EXT-X-KEY" | "#EXT-X-SESSION-KEY" if attribute(list, "METHOD") != Some("NONE") => {
                bail!(Unsupported, "The stream is encrypted, and Tabwright does not work around that. Tell the user.")
            }
            "#EXT-X-MEDIA" if attribute(list, "TYPE") == Some("AUDIO") && attribute(list, "URI").is_some() => {
                bail!(
                    Unsupported,
                    "The stream has separate audio and video, which cannot be merged here. Tell the user."
                )
            }
            "#EXT-X-BYTERANGE" => {
                bail!(Unsupported, "The stream is cut into byte ranges, which cannot be joined here.")
            }
            "#EXT-X-STREAM-INF" => {
                bandwidth = Some(attribute(list, "BANDWIDTH").and_then(|bits| bits.parse().ok()).unwrap_or(0u64))
            }
            "#EXT-X-MAP" => {
                fragmented = true;
                parts.push(resolve(attribute(list, "URI").ok_or_else(malformed)?)?);
            }
            _ if line.starts_with('#') => {}
            _ => match bandwidth.take() {
                Some(bandwidth) => variants.push((bandwidth, resolve(line)?)),
                None => parts.push(resolve(line)?),
            },
        }
    }
    match variants.into_iter().max() {
        Some((_, best)) => Ok(Playlist::Master(best)),
        None if !text.contains("#EXT-X-ENDLIST") => {
            bail!(Unsupported, "The stream is live, so it has no end to save up to.")
        }
        None if parts.len() > MAX_SEGMENTS => {
            bail!(LimitExceeded, "The stream has more than {MAX_SEGMENTS} parts, so it was not saved.")
        }
        None if parts.is_empty() => Err(malformed()),
        None => Ok(Playlist::Media { parts, fragmented }),
    }
}

fn attribute<'a>(list: &'a str, name: &str) -> Option<&'a str> {
    let mut quoted = false;
    let mut pairs = list.split(move |c| {
        quoted ^= c == '"';
        c == ',' && !quoted
    });
    pairs.find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('=')).map(|value| value.trim_matches('"'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn playlist(lines: &str) -> Result<Playlist> {
        parse(&format!("#EXTM3U\r\n{lines}"), "https://cdn.example/v/main.m3u8")
    }

    #[test]
    fn picks_the_best_variant_and_lists_its_parts() {
        let master = "#EXT-X-STREAM-INF:CODECS=\"a,BANDWIDTH=99\",BANDWIDTH=5\nlow.m3u8\n#EXT-X-STREAM-INF:BANDWIDTH=20\n/high.m3u8";
        assert_eq!(playlist(master), Ok(Playlist::Master("https://cdn.example/high.m3u8".into())));
        let parts = vec!["https://cdn.example/v/init.mp4".into(), "https://cdn.example/v/1.m4s".into()];
        let media = "#EXT-X-MAP:URI=\"init.mp4\"\n#EXTINF:4,\n1.m4s\n#EXT-X-ENDLIST";
        assert_eq!(playlist(media), Ok(Playlist::Media { parts, fragmented: true }));
    }

    #[test]
    fn says_why_a_stream_cannot_be_saved() {
        for (lines, cause) in [
            ("#EXT-X-KEY:METHOD=AES-128,URI=\"k\"\n1.ts\n#EXT-X-ENDLIST", "encrypted"),
            ("#EXT-X-MEDIA:TYPE=AUDIO,URI=\"a.m3u8\"", "separate audio"),
            ("1.ts", "live"),
            ("#EXT-X-ENDLIST", "malformed"),
        ] {
            assert!(playlist(lines).unwrap_err().message.contains(cause), "{cause}");
        }
    }
}
