//! The one place where the bytes of a file or a response become text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use protocol::text::with_lf;

use crate::headers;

/// Text, and how it was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decoded {
    /// With LF line ends, and no byte-order mark.
    pub text: String,
    /// The encoding's standard name, such as `windows-1252`. It is also a label.
    pub encoding: &'static str,
    /// Nothing named the encoding and the bytes are not UTF-8, so another reading may be the right one.
    pub guessed: bool,
    /// Some bytes mean nothing in this encoding, and became U+FFFD.
    pub malformed: bool,
}

/// Whether `label` names an encoding, as `utf-8`, `latin1` or `Shift_JIS` do.
pub fn is_encoding(label: &str) -> bool {
    Encoding::for_label_no_replacement(label.as_bytes()).is_some()
}

/// Reads `bytes` by their byte-order mark, else by `label`, else by chardetng's guess. `None` if they hold a NUL
/// character, and so are no text.
pub fn decode_as(bytes: &[u8], label: Option<&str>) -> Option<Decoded> {
    let labelled = label.and_then(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    let named = Encoding::for_bom(bytes).map(|(marked, _)| marked).or(labelled);
    let (text, encoding, malformed) = named.unwrap_or_else(|| guess(bytes)).decode(bytes);
    let guessed = named.is_none() && encoding != UTF_8;
    (!text.contains('\0')).then(|| Decoded { text: with_lf(&text), encoding: encoding.name(), guessed, malformed })
}

/// The text of [`decode_as`], labelled by a `Content-Type`.
pub fn decode(bytes: &[u8], content_type: &str) -> Option<String> {
    decode_as(bytes, headers::charset(content_type).as_deref()).map(|decoded| decoded.text)
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Allow)
}

#[cfg(test)]
mod tests {
    use encoding_rs::{GBK, WINDOWS_1252};

    use super::*;

    const FRENCH: &str = "nom,ville\nZoé,Besançon\nHélène,Orléans — 12 €\n";
    const CHINESE: &str = "姓名,城市\n张伟,北京市海淀区\n王芳,上海市浦东新区\n";

    fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    }

    #[test]
    fn every_encoding_and_line_end_reads_the_same() {
        for (text, legacy) in [(FRENCH, WINDOWS_1252), (CHINESE, GBK)] {
            for saved in [text.to_owned(), text.replace('\n', "\r\n"), text.replace('\n', "\r")] {
                let forms = [
                    saved.clone().into_bytes(),
                    format!("\u{feff}{saved}").into_bytes(),
                    utf16(&saved, u16::to_le_bytes),
                    utf16(&saved, u16::to_be_bytes),
                    legacy.encode(&saved).0.into_owned(),
                ];
                for bytes in forms {
                    assert_eq!(decode(&bytes, "text/csv").as_deref(), Some(text));
                }
            }
        }
    }

    #[test]
    fn a_mark_beats_the_header_and_the_header_beats_a_guess() {
        assert_eq!(decode(b"\xef\xbb\xbf\xc3\xa9", "text/plain; charset=gbk").unwrap(), "é");
        assert_eq!(decode(b"\xe9", "text/plain; Charset=\"windows-1251\"").unwrap(), "й");
    }

    #[test]
    fn the_caller_learns_how_the_bytes_were_read() {
        let how = |bytes: &[u8], label| decode_as(bytes, label).map(|it| (it.encoding, it.guessed, it.malformed));
        let legacy = WINDOWS_1252.encode(FRENCH).0;
        assert_eq!(how(FRENCH.as_bytes(), None), Some(("UTF-8", false, false)));
        assert_eq!(how(&legacy, None), Some(("windows-1252", true, false)));
        assert_eq!(how(&legacy, Some("latin1")), Some(("windows-1252", false, false)));
        assert_eq!(how(&legacy, Some("utf-8")), Some(("UTF-8", false, true)));
        assert_eq!(how(&utf16(FRENCH, u16::to_le_bytes), Some("gbk")), Some(("UTF-16LE", false, false)));
        assert!(is_encoding("Shift_JIS") && !is_encoding("klingon"));
    }

    #[test]
    fn binary_data_is_no_text() {
        assert_eq!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", ""), None);
    }
}
