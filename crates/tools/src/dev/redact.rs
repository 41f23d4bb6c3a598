//! Takes credentials out of console messages and requests before they are kept.

use protocol::page::guard::{MASK, secret_kind, words};
use runtime::ports::Exchange;

#[rustfmt::skip]
const SECRET_WORDS: &[&str] = &[
    "auth", "authentication", "authorization", "bearer", "cookie", "credential", "credentials", "csrf", "csrftoken",
    "jsessionid", "jwt", "key", "phpsessid", "pin", "secret", "session", "sessionid", "sid", "sig", "signature", "token",
    "tokens", "xsrf",
];

fn is_secret(name: &str) -> bool {
    let lower = name.to_ascii_lowercase();
    // These name other headers, or say whether cookies may be sent.
    !lower.starts_with("access-control-")
        && (words(name).iter().any(|word| SECRET_WORDS.contains(&word.as_str()))
            || lower.ends_with("token")
            || secret_kind("text", "", name).is_some())
}

pub fn exchange(mut exchange: Exchange) -> Exchange {
    let multipart = exchange.request_headers.iter().any(|(_, value)| value.starts_with("multipart/"));
    for (name, value) in exchange.request_headers.iter_mut().chain(&mut exchange.response_headers) {
        *value = if is_secret(name) { MASK.into() } else { text(value) };
    }
    exchange.url = text(&exchange.url);
    exchange.request_body =
        exchange.request_body.map(|body| if multipart { "(multipart, not kept)".into() } else { text(&body) });
    exchange.response_body = exchange.response_body.map(|body| text(&body));
    exchange
}

/// Masks the value after each secret name, as in JSON, a query or a log line, and bearer tokens and card numbers
/// wherever they stand.
pub fn text(text: &str) -> String {
    let in_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-' | '%');
    let (mut out, mut rest) = (String::with_capacity(text.len()), text);
    while let Some(start) = rest.find(in_name) {
        out.push_str(&rest[..start]);
        rest = &rest[start..];
        let (name, after) = rest.split_at(rest.find(|c| !in_name(c)).unwrap_or(rest.len()));
        let kept = if name.starts_with("eyJ") && after.starts_with(".eyJ") {
            Some(0)
        } else if name == "Bearer" && after.starts_with(' ') {
            Some(name.len() + 1)
        } else {
            // `code` is a credential in the query of an OAuth redirect, and an error's number anywhere else.
            let secret = || {
                is_secret(&name.replace("%5B", "_").replace("%5D", "")) || (name == "code" && out.ends_with(['?', '&']))
            };
            separator(after).filter(|_| secret()).map(|length| name.len() + length)
        };
        let (head, tail) = rest.split_at(kept.unwrap_or(name.len()));
        out.push_str(head);
        let length = if kept.is_some() { value_length(tail) } else { 0 };
        if length > 0 {
            let quote = tail.get(..1).filter(|first| ["\"", "'"].contains(first)).unwrap_or("");
            out.extend([quote, MASK, quote]);
        }
        rest = &tail[length..];
    }
    out.push_str(rest);
    ax::secret::mask_cards(&out).into_owned()
}

/// The length of `": `, `=` or the like.
fn separator(text: &str) -> Option<usize> {
    let value = text.trim_start_matches(['\\', '"', '\'', ']', ' ']).strip_prefix([':', '='])?.trim_start_matches(' ');
    Some(text.len() - value.len())
}

/// A quoted string, a bracketed group, or anything up to a delimiter. A value that is never closed runs to the end.
fn value_length(text: &str) -> usize {
    if !text.starts_with(['"', '\'', '[', '{']) {
        let scheme =
            ["Bearer ", "Basic "].iter().find(|scheme| text.starts_with(**scheme)).map_or(0, |scheme| scheme.len());
        let end = text[scheme..].find(|c: char| c.is_whitespace() || "&,;}])<#".contains(c));
        return end.map_or(text.len(), |end| scheme + end);
    }
    let (mut depth, mut quote, mut escaped) = (0, None, false);
    for (at, c) in text.char_indices() {
        match (c, quote) {
            _ if std::mem::take(&mut escaped) => {}
            ('\\', _) => escaped = true,
            (_, Some(open)) => quote = (c != open).then_some(open),
            ('"' | '\'', None) => quote = Some(c),
            ('[' | '{', None) => depth += 1,
            (']' | '}', None) => depth -= 1,
            _ => {}
        }
        if depth == 0 && quote.is_none() {
            return at + c.len_utf8();
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn masks_values_by_their_names() {
        for (raw, expected) in [
            (r#"{"user":"ann","password":"a\"b c","n":1}"#, r#"{"user":"ann","password":"*","n":1}"#),
            (r#"{"accessToken": {"v":["x}"]}, "ok":true}"#, r#"{"accessToken": *, "ok":true}"#),
            ("/cb?code=abc&state=1&api_key=k#top", "/cb?code=*&state=1&api_key=*#top"),
            ("user%5Bpassword%5D=x&user%5Bname%5D=y", "user%5Bpassword%5D=*&user%5Bname%5D=y"),
            ("sent Authorization: Bearer abc.def to it", "sent Authorization: * to it"),
            ("got eyJhbGc.eyJzdWI.c2ln back", "got * back"),
        ] {
            assert_eq!(text(raw), expected.replace('*', MASK));
        }
    }

    #[test]
    fn leaves_the_rest_alone() {
        let plain =
            r#"Unexpected token < in JSON: {"code":404,"author":"desk","keyboard":"uk"} at https://a.example/x?page=2"#;
        assert_eq!(text(plain), plain);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_json_string_survives_under_a_secret_name(value in "[é😀\"'\\\\{}\\[\\] ,:=a]{0,20}", noise in "[é\"'{\\[\\\\ =]{0,8}") {
            let json = serde_json::json!({"token": format!("{value}MARK{value}")});
            let redacted = text(&format!("{noise}{json}{noise}"));
            prop_assert!(!redacted.contains("MARK"));
        }
    }
}
