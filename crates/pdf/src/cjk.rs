//! Fonts with one of the predefined Chinese, Japanese or Korean encodings, which pdf-extract does not know.
//!
//! Each such encoding is Unicode or a legacy charset, so the font is given the two maps that spell it out.

use encoding_rs::{BIG5, EUC_JP, EUC_KR, Encoding, GBK, SHIFT_JIS, UTF_16BE};
use pdf_extract::{Dictionary, Document, Object, ObjectId, Stream};

/// By a part of the encoding's name, as in `UniJIS-UCS2-H` or `90ms-RKSJ-V`. The first that fits counts.
static CHARSETS: [(&str, &Encoding); 7] = [
    ("UCS2", UTF_16BE),
    ("UTF16", UTF_16BE),
    ("RKSJ", SHIFT_JIS),
    ("GB", GBK),
    ("B5", BIG5),
    ("KSC", EUC_KR),
    ("EUC", EUC_JP),
];

pub fn spell_out_encodings(document: &mut Document) {
    let fonts: Vec<_> = document.objects.iter().filter_map(|(id, object)| Some((*id, charset(object)?))).collect();
    for (id, charset) in fonts {
        spell_out(document, id, charset);
    }
}

fn charset(font: &Object) -> Option<&'static Encoding> {
    let font = font.as_dict().ok().filter(|font| font.has(b"DescendantFonts"))?;
    let name = String::from_utf8_lossy(font.get(b"Encoding").and_then(Object::as_name).ok()?);
    CHARSETS.iter().find(|(part, _)| name.contains(part)).map(|(_, charset)| *charset)
}

fn spell_out(document: &mut Document, id: ObjectId, charset: &'static Encoding) -> Option<()> {
    let font = document.get_dictionary(id).ok()?;
    let descendants = font.get_deref(b"DescendantFonts", document).and_then(Object::as_array).ok()?;
    let mut glyphs = document.dereference(descendants.first()?).ok()?.1.as_dict().ok()?.clone();
    // The font's own widths go by glyph, and those are unknown here. Latin letters are about half as wide as the rest.
    glyphs.set("W", vec![Object::Integer(0), Object::Array(vec![Object::Integer(500); 256])]);
    glyphs.set("DW", 1000);

    let mut add = |map: String| document.add_object(Stream::new(Dictionary::new(), map.into_bytes()));
    let (codes, letters) = (add(codes(charset)), add(letters(charset)));
    let font = document.get_dictionary_mut(id).ok()?;
    font.set("DescendantFonts", vec![Object::Dictionary(glyphs)]);
    font.set("Encoding", codes);
    font.set("ToUnicode", letters);
    Some(())
}

/// How a string divides into codes. pdf-extract takes a bound to be half as wide as it is written, hence the zeros.
fn codes(charset: &'static Encoding) -> String {
    let ranges = if charset == UTF_16BE {
        "1 begincodespacerange <00000000> <0000FFFF>"
    } else if charset == SHIFT_JIS {
        "3 begincodespacerange <0000> <0080> <00A0> <00DF> <00008100> <0000FFFF>"
    } else {
        "2 begincodespacerange <0000> <0080> <00008100> <0000FFFF>"
    };
    format!("{ranges} endcodespacerange\n1 begincidrange <0000> <FFFF> 0 endcidrange\n")
}

/// The character of each code.
fn letters(charset: &'static Encoding) -> String {
    if charset == UTF_16BE {
        return "1 beginbfrange <0000> <FFFF> <0000> endbfrange\n".into();
    }
    let pair = |code: u16| {
        let bytes = code.to_be_bytes();
        let text = charset.decode_without_bom_handling_and_without_replacement(&bytes[usize::from(code < 256)..])?;
        let units: String = text.encode_utf16().map(|unit| format!("{unit:04X}")).collect();
        (text.chars().count() == 1).then(|| format!("<{code:04X}> <{units}>"))
    };
    let pairs: Vec<_> = (0x20..=0xff).chain(0x8140..=0xfefe).filter_map(pair).collect();
    format!("{} beginbfchar\n{}\nendbfchar\n", pairs.len(), pairs.join("\n"))
}
