//! The headers that a user adds to each request.

use protocol::{Result, bail, models::Header, text::clip};

const MAX_HEADERS: usize = 20;
const MAX_VALUE_BYTES: usize = 8192;
/// A browser drops these in silence, or the body depends on them.
const FIXED: [&str; 12] = [
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "cookie",
    "date",
    "host",
    "origin",
    "referer",
    "transfer-encoding",
    "upgrade",
    "via",
];

/// `headers` with their names in lower case. No error holds a value, which may be a key.
pub fn checked(headers: &[Header]) -> Result<Vec<Header>> {
    if headers.len() > MAX_HEADERS {
        bail!(LimitExceeded, "A model takes at most {MAX_HEADERS} extra headers. Remove some.");
    }
    let mut all: Vec<Header> = Vec::new();
    for header in headers {
        let (name, value) = (header.name.trim().to_ascii_lowercase(), header.value.trim());
        let shown = clip(&name, 40);
        if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte)) {
            bail!(InvalidArgument, "A header's name holds only letters, digits and hyphens. Write Name: value.");
        }
        if FIXED.contains(&name.as_str()) || name.starts_with("sec-") || name.starts_with("proxy-") {
            bail!(InvalidArgument, "The header {shown} cannot be set. Remove it.");
        }
        if value.len() > MAX_VALUE_BYTES || !value.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            bail!(InvalidArgument, "The header {shown} is too long, or is not plain ASCII. Copy its value again.");
        }
        if all.iter().any(|earlier| earlier.name == name) {
            bail!(InvalidArgument, "The header {shown} is given twice. Remove one.");
        }
        all.push(Header { name, value: value.into() });
    }
    Ok(all)
}
