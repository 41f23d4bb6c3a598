//! File names and types. A name from a page, a server or a model can never leave the downloads folder.

use extract::headers::{self, essence};
use protocol::text::squeeze;
use url::Url;

const MAX_STEM_BYTES: usize = 150;

#[rustfmt::skip]
const TYPES: &[(&str, &str)] = &[
    ("csv", "text/csv"), ("gif", "image/gif"), ("html", "text/html"), ("htm", "text/html"), ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"), ("json", "application/json"), ("md", "text/markdown"), ("mp3", "audio/mpeg"),
    ("mp4", "video/mp4"), ("pdf", "application/pdf"), ("png", "image/png"), ("svg", "image/svg+xml"),
    ("avif", "image/avif"), ("ts", "video/mp2t"), ("txt", "text/plain"), ("webm", "video/webm"), ("webp", "image/webp"),
    ("xml", "application/xml"), ("zip", "application/zip"),
];

fn extension(name: &str) -> Option<&str> {
    let (_, extension) = name.rsplit_once('.')?;
    ((1..=10).contains(&extension.len()) && extension.chars().all(|c| c.is_ascii_alphanumeric())).then_some(extension)
}

/// The declared type or, failing a useful one, the type that the name suggests.
pub fn type_of(name: &str, declared: &str) -> String {
    let by_name = TYPES.iter().find(|(known, _)| extension(name).is_some_and(|own| own.eq_ignore_ascii_case(known)));
    match by_name {
        Some((_, mime)) if matches!(essence(declared).as_str(), "" | "application/octet-stream") => (*mime).into(),
        _ => declared.into(),
    }
}

/// `name`, made safe, and ending in `.wanted`.
pub fn with_extension(name: &str, wanted: &str) -> String {
    let name = safe(name, "");
    if extension(&name).is_some_and(|own| own.eq_ignore_ascii_case(wanted)) { name } else { format!("{name}.{wanted}") }
}

/// A name without directories that every system accepts. One without an extension gets that of `mime`.
pub fn safe(name: &str, mime: &str) -> String {
    // Direction marks and other invisible characters can disguise an extension.
    let forbidden = |c: char| {
        c.is_control()
            || "<>:\"|?*%".contains(c)
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{2069}' | '\u{feff}')
    };
    let base = name.rsplit(['/', '\\']).next().unwrap_or_default().replace(forbidden, "_");
    let base = squeeze(&base);
    let base = base.trim_matches(['.', ' ', '~']);
    let by_type = TYPES.iter().find(|(_, known)| *known == essence(mime)).map(|(extension, _)| *extension);
    let stem = extension(base).map_or(base, |own| &base[..base.len() - own.len() - 1]);
    let stem = stem[..stem.floor_char_boundary(MAX_STEM_BYTES)].trim_end_matches(['.', ' ']);
    let stem = match stem {
        "" => "download".into(),
        _ if is_device(stem) => format!("_{stem}"),
        _ => stem.to_owned(),
    };
    extension(base).or(by_type).map_or_else(|| stem.clone(), |extension| format!("{stem}.{extension}"))
}

/// Windows reserves these names, with any extension.
fn is_device(stem: &str) -> bool {
    let first = stem.split('.').next().unwrap_or_default().to_ascii_uppercase();
    matches!(
        first.as_bytes(),
        b"CON" | b"PRN" | b"AUX" | b"NUL" | [b'C', b'O', b'M', b'0'..=b'9'] | [b'L', b'P', b'T', b'0'..=b'9']
    )
}

/// The name that `Content-Disposition` gives (RFC 6266), else the last part of the URL.
pub fn of_response(disposition: Option<&str>, url: &str, mime: &str) -> String {
    let decoded = |text: &str| percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned();
    let from_url = || Url::parse(url).ok()?.path_segments()?.rfind(|part| !part.is_empty()).map(decoded);
    safe(&disposition.and_then(headers::file_name).as_deref().map(decoded).or_else(from_url).unwrap_or_default(), mime)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn names_lose_directories_and_disguises() {
        assert_eq!(safe("../../.bashrc", ""), "bashrc");
        assert_eq!(safe("C:\\temp\\a:b?.txt ", ""), "a_b_.txt");
        assert_eq!(safe("photo\u{202e}gpj.exe", ""), "photo_gpj.exe");
        assert_eq!(safe("nul.tar.gz", ""), "_nul.tar.gz");
        assert_eq!(safe("..", "application/pdf; v=1"), "download.pdf");
        assert_eq!(with_extension("Sales v1.2", "csv"), "Sales v1.2.csv");
    }

    #[test]
    fn a_response_is_named_by_its_header_and_then_its_url() {
        let name = |header| of_response(header, "https://a.example/files/Q1%20report?x=1", "text/csv");
        assert_eq!(name(Some("attachment; filename=\"a;b.txt\"; size=3")), "a;b.txt");
        assert_eq!(name(Some("attachment; filename=x.txt; FILENAME*=UTF-8''%E8%A1%A8.txt")), "表.txt");
        assert_eq!(name(Some("inline")), "Q1 report.csv");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_name_becomes_one_plain_part(name in "[./\\\\ aé😀:\0]{0,200}") {
            let name = safe(&name, "");
            prop_assert!(!name.is_empty() && name.len() < 200 && !name.contains(['/', '\\', ':', '\0']));
            prop_assert!(!name.starts_with(['.', ' ']) && !name.ends_with(['.', ' ']));
        }
    }
}
