//! `Content-Type` and `Content-Disposition`, read as leniently as a browser reads them.

use data_url::mime::Mime;

/// The type and subtype in lower case, such as `text/html`. Empty if `content_type` names none.
pub fn essence(content_type: &str) -> String {
    content_type.parse::<Mime>().map(|mime| format!("{}/{}", mime.type_, mime.subtype)).unwrap_or_default()
}

pub fn charset(content_type: &str) -> Option<String> {
    content_type.parse::<Mime>().ok()?.get_parameter("charset").map(Into::into)
}

/// The file name in a `Content-Disposition` (RFC 6266), still percent-encoded.
pub fn file_name(disposition: &str) -> Option<String> {
    // Its parameters are written as those of a media type.
    let header: Mime = format!("any/any;{disposition}").parse().ok()?;
    let extended = header.get_parameter("filename*").and_then(|value| value.splitn(3, '\'').nth(2));
    extended.or(header.get_parameter("filename")).map(Into::into)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_what_servers_send() {
        assert_eq!(essence(" Text/HTML ; charset=utf-8;"), "text/html");
        assert_eq!(charset("text/csv;;Charset=\"gbk\"").as_deref(), Some("gbk"));
        for (header, name) in [
            ("attachment; filename=Q1 report.csv", "Q1 report.csv"),
            ("filename=a.txt", "a.txt"),
            (r#"attachment; filename="a \"b\";c.txt"; size=3"#, "a \"b\";c.txt"),
        ] {
            assert_eq!(file_name(header).as_deref(), Some(name));
        }
    }
}
