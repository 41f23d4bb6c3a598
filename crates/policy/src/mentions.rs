//! Finding sites and values in what a person typed, and hosts in what a model wrote.

use std::net::Ipv4Addr;

use percent_encoding::percent_decode_str;
use protocol::text::is_unspaced;

use crate::{Place, urls::WebUrl};

/// Top-level domains that more often end the name of a file.
const FILE_ENDINGS: [&str; 9] = ["md", "py", "rs", "sh", "zip", "mov", "ps", "java", "map"];

/// The scheme that `text` lacks, if it begins with a bare host such as `example.com` or `localhost:3000`.
pub(crate) fn scheme_for(text: &str) -> Option<&'static str> {
    let authority = text.split(['/', '?', '#']).next()?.to_lowercase();
    let is_port = |port: &str| port.parse::<u16>().is_ok();
    let host = authority.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(&*authority, |(host, _)| host);
    if !host.chars().all(|c| c.is_alphanumeric() || c == '-' || c == '.') || host.starts_with('.') {
        return None;
    }
    if host == "localhost" || host.ends_with(".localhost") || host.parse::<Ipv4Addr>().is_ok() {
        return Some("http");
    }
    let ending = host.rsplit_once('.')?.1;
    let listed = psl::suffix(host.as_bytes()).is_some_and(|suffix| suffix.is_known());
    (listed && !FILE_ENDINGS.contains(&ending)).then_some("https")
}

/// In a script without spaces, any character may end a value. So may that script's punctuation and full-width forms.
fn may_end_value(c: char) -> bool {
    c.is_whitespace() || is_unspaced(c) || matches!(c, '\u{2e80}'..='\u{33ff}' | '\u{ff00}'..='\u{ffef}')
}

fn is_wrapping(c: char) -> bool {
    "\"'`<>()[]{},;:.!?*“”‘’„«»".contains(c)
}

/// The URLs and bare hosts in a person's message. The domain of an e-mail address is not one.
pub fn named_urls(message: &str) -> Vec<WebUrl> {
    let words = message.split(may_end_value);
    let candidates = words.flat_map(|word| {
        let word = word.find("https://").or(word.find("http://")).map_or(word, |start| &word[start..]);
        let bare = word.trim_matches(is_wrapping);
        // A closing bracket may be the URL's own.
        [Some(bare), word.ends_with(')').then_some(word).filter(|_| bare.contains('('))]
    });
    candidates.flatten().filter_map(|word| WebUrl::parse(word, None).ok()).collect()
}

/// Whether `value` stands in `message` as whole words, and not as a piece of one.
pub fn holds_whole(message: &str, value: &str) -> bool {
    let value = value.trim();
    let is_edge = |side: &mut dyn Iterator<Item = char>| {
        let mut beyond = side.skip_while(|&c| is_wrapping(c) && !"\"“”«»".contains(c));
        beyond.next().is_none_or(|c| may_end_value(c) || is_wrapping(c) || "=$£€".contains(c))
    };
    !value.is_empty()
        && message.match_indices(value).any(|(start, _)| {
            is_edge(&mut message[..start].chars().rev()) && is_edge(&mut message[start + value.len()..].chars())
        })
}

/// Every host that a browser could be led to by `text`, read as CSS, as an attribute or as plain text. It would
/// rather name a host too many than miss one.
pub fn hosts_in(text: &str) -> Vec<Place> {
    let mut places = Vec::new();
    for reading in [text.to_owned(), unescape_css(text)] {
        // URL parsers drop tabs and line breaks, and take a backslash for a slash.
        let reading = reading.replace(['\t', '\n', '\r'], "").replace('\\', "/").to_ascii_lowercase();
        for marker in ["//", "http:", "https:"] {
            for rest in reading.split(marker).skip(1) {
                let authority = rest.trim_start_matches('/').split(['/', '?', '#']).next().unwrap_or_default();
                for place in readings_of(authority) {
                    if !places.contains(&place) {
                        places.push(place);
                    }
                }
            }
        }
    }
    places
}

/// Whether `text` holds a `data:` URL of anything but an image or a font. A document or a style sheet can hide other
/// URLs, and script, inside one.
pub fn embeds_document(text: &str) -> bool {
    [text.to_owned(), unescape_css(text)].iter().any(|reading| {
        let reading = reading.replace(['\t', '\n', '\r'], "").to_ascii_lowercase();
        let is_plain = |rest: &str| {
            ["image/png", "image/jpeg", "image/gif", "image/webp", "font/"].iter().any(|kind| rest.starts_with(kind))
        };
        !reading.split("data:").skip(1).all(is_plain)
    })
}

/// Where a URL ends depends on the quotes around it, so every possible end is tried.
fn readings_of(authority: &str) -> impl Iterator<Item = Place> {
    let is_end = |c: char| c.is_whitespace() || "\"'`(),;<>{}".contains(c);
    authority.split('@').flat_map(move |part| {
        let unbroken = part.split(' ').next().unwrap_or_default();
        let ends = part.match_indices(is_end).map(|(end, _)| &part[..end]).take(1);
        let candidates = ends.chain([unbroken]).map(move |host| host.trim_end_matches(is_end));
        candidates.filter_map(|host| Place::of_url(&format!("http://{host}")))
    })
}

/// <https://www.w3.org/TR/css-syntax-3/#consume-escaped-code-point>
fn unescape_css(css: &str) -> String {
    let (mut plain, mut chars) = (String::new(), css.chars().peekable());
    while let Some(c) = chars.next() {
        if c != '\\' {
            plain.push(c);
            continue;
        }
        let digits: String = std::iter::from_fn(|| chars.next_if(char::is_ascii_hexdigit)).take(6).collect();
        match u32::from_str_radix(&digits, 16) {
            Ok(code) => {
                plain.push(char::from_u32(code).unwrap_or(char::REPLACEMENT_CHARACTER));
                chars.next_if(char::is_ascii_whitespace);
            }
            Err(_) => plain.extend(chars.next().filter(|&c| c != '\u{c}')),
        }
    }
    plain
}

/// `text` as a server reads it in a query: with its `%XX` escapes decoded, and `+` as a space.
pub fn percent_decoded(text: &str) -> String {
    percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_sites_that_a_person_named() {
        let message =
            "Compare (amazon.de), <https://a.example/x?y=1>. 打开jd.com看看. Mail ada@corp.com README.md v1.2 e.g.";
        let urls: Vec<_> = named_urls(message).iter().map(|url| url.as_str().to_owned()).collect();
        assert_eq!(urls, ["https://amazon.de/", "https://a.example/x?y=1", "https://jd.com/"]);
    }

    #[test]
    fn a_value_is_whole_or_it_is_not_typed() {
        let message = "Name: \"Ada Lovelace\", mail ada@corp.com, pay £40.50. 名字是张三";
        for value in ["Ada Lovelace", "ada@corp.com", "40.50", "张三", "Ada"] {
            assert!(holds_whole(message, value), "{value}");
        }
        for value in ["", "a", "Love", "corp.com", "40", "50", "ada@corp", "Ada Lovelace 4711"] {
            assert!(!holds_whole(message, value), "{value}");
        }
    }

    #[test]
    fn finds_hosts_however_css_spells_them() {
        let spellings = [
            "a{background:url(https://far.net/x)}",
            "@import '//far.net';",
            r#"a{background:u\72l("\2f\2f f\61r.net/x")}"#,
            "a{background:image-set(\"ht\\\ntps:far.net\" 1x)}",
            r"/\far.net/x",
            "/\t/FAR.net",
            "url(\"//near.com' @far.net/\")",
            "/a.png 1x, //f%61r.net/b.png 2x",
        ];
        for text in spellings {
            assert!(hosts_in(text).iter().any(|place| place.host == "far.net"), "{text}");
        }
        assert!(
            embeds_document(r"@import 'd\61ta:text/css;base64,'") && !embeds_document("url(data:image/png;base64,)")
        );
        assert_eq!(hosts_in("a{color:red;background:url(/a.png)} /* note */"), []);
        assert_eq!(hosts_in("a{background:url('https://near.com')}").len(), 1);
    }
}
