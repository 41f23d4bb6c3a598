//! How long a server asks to be left alone.

use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;

/// In milliseconds, from the headers or else from Gemini's `RetryInfo`.
pub fn delay<'a>(header: impl Fn(&str) -> Option<&'a str>, error: &Value, now: u64) -> Option<u64> {
    let scaled =
        |text: &str, unit: f64| text.trim().parse::<f64>().ok().filter(|n| *n >= 0.0).map(|n| (n * unit).ceil() as u64);
    let in_body = || error["details"].as_array()?.iter().find_map(|detail| detail["retryDelay"].as_str());
    header("retry-after-ms")
        .and_then(|ms| scaled(ms, 1.0))
        .or_else(|| scaled(header("retry-after")?, 1000.0))
        .or_else(|| Some(http_date(header("retry-after")?)?.saturating_sub(now)))
        .or_else(|| scaled(in_body()?.trim_end_matches('s'), 1000.0))
}

/// `Sun, 06 Nov 1994 08:49:37 GMT` as milliseconds since the Unix epoch.
fn http_date(text: &str) -> Option<u64> {
    u64::try_from(DateTimeParser::new().parse_timestamp(text).ok()?.as_millisecond()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_http_dates() {
        assert_eq!(http_date("Thu, 01 Jan 1970 00:00:00 GMT"), Some(0));
        assert_eq!(http_date("Sun, 06 Nov 1994 08:49:37 GMT"), Some(784_111_777_000));
        assert_eq!(http_date("Thu, 29 Feb 2024 12:00:00 GMT"), Some(1_709_208_000_000));
        assert_eq!(http_date("soon"), None);
    }
}
