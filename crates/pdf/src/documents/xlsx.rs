//! Writes a workbook that holds only numbers and text. No cell is ever a formula.

use std::io::{Cursor, Write};

use zip::{ZipWriter, result::ZipResult, write::SimpleFileOptions};

use super::Sheet;

const SCHEMAS: &str = "http://schemas.openxmlformats.org";
const TYPES: &str = "application/vnd.openxmlformats";
/// Excel's own limits.
const MAX_CELL_UNITS: usize = 32_767;
const MAX_NAME_CHARS: usize = 31;
const MAX_DIGITS: usize = 15;

/// Fails with the reason if a cell is longer than Excel allows.
pub fn write_workbook(sheets: &[Sheet]) -> Result<Vec<u8>, String> {
    if sheets.iter().flat_map(|sheet| &sheet.rows).flatten().any(|cell| cell.encode_utf16().count() > MAX_CELL_UNITS) {
        return Err("has a cell of more than 32,767 characters, which Excel refuses. Save it as CSV.".into());
    }
    let (mut parts, mut names) = (Vec::new(), Vec::new());
    let (mut types, mut listed, mut links) = (String::new(), String::new(), String::new());
    for (number, sheet) in (1..).zip(sheets) {
        let (file, name) = (format!("worksheets/sheet{number}.xml"), escaped(&new_name(&sheet.name, &mut names)));
        types += &content_type(&file, "worksheet");
        listed += &format!(r#"<sheet name="{name}" sheetId="{number}" r:id="rId{number}"/>"#);
        links += &link(number, "worksheet", &file);
        parts.push((format!("xl/{file}"), worksheet(&sheet.rows)));
    }
    types += &content_type("workbook.xml", "sheet.main");
    let types = format!(
        r#"<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="{TYPES}-package.relationships+xml"/>{types}</Types>"#
    );
    let workbook = format!(
        r#"<workbook xmlns="{SCHEMAS}/spreadsheetml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships"><sheets>{listed}</sheets></workbook>"#
    );
    let list =
        |links: &str| format!(r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{links}</Relationships>"#);
    let fixed = [
        ("[Content_Types].xml".into(), types),
        ("_rels/.rels".into(), list(&link(1, "officeDocument", "xl/workbook.xml"))),
        ("xl/workbook.xml".into(), workbook),
        ("xl/_rels/workbook.xml.rels".into(), list(&links)),
    ];
    packed(fixed.into_iter().chain(parts)).map_err(|fault| format!("could not be written: {fault}."))
}

fn packed(parts: impl Iterator<Item = (String, String)>) -> ZipResult<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, xml) in parts {
        zip.start_file(name, SimpleFileOptions::default())?;
        write!(zip, r#"<?xml version="1.0" encoding="UTF-8" standalone="yes"?>{xml}"#)?;
    }
    Ok(zip.finish()?.into_inner())
}

fn content_type(file: &str, kind: &str) -> String {
    format!(r#"<Override PartName="/xl/{file}" ContentType="{TYPES}-officedocument.spreadsheetml.{kind}+xml"/>"#)
}

fn link(number: u32, kind: &str, target: &str) -> String {
    format!(
        r#"<Relationship Id="rId{number}" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/>"#
    )
}

/// A name that Excel takes, and that is not among those `taken`, which it joins.
fn new_name(wanted: &str, taken: &mut Vec<String>) -> String {
    let wanted = wanted.replace(|letter: char| letter.is_control() || "[]:*?/\\'".contains(letter), " ");
    let mut name = wanted.trim().chars().take(MAX_NAME_CHARS).collect::<String>();
    let mut number = taken.len();
    while name.is_empty() || taken.contains(&name.to_lowercase()) {
        number += 1;
        name = format!("Sheet{number}");
    }
    taken.push(name.to_lowercase());
    name
}

fn worksheet(rows: &[Vec<String>]) -> String {
    let mut data = String::new();
    let mut widths = Vec::new();
    for (number, row) in (1..).zip(rows) {
        data += &format!(r#"<row r="{number}">"#);
        widths.resize(widths.len().max(row.len()), 0);
        for (column, text) in row.iter().enumerate().filter(|(_, text)| !text.is_empty()) {
            widths[column] = widths[column].max(text.chars().count());
            let place = format!("{}{number}", letters(column));
            data += &if is_number(text) {
                format!(r#"<c r="{place}"><v>{text}</v></c>"#)
            } else {
                format!(r#"<c r="{place}" t="inlineStr"><is><t xml:space="preserve">{}</t></is></c>"#, escaped(text))
            };
        }
        data += "</row>";
    }
    let mut columns = String::new();
    for (number, width) in (1..).zip(widths) {
        columns +=
            &format!(r#"<col min="{number}" max="{number}" width="{}" customWidth="1"/>"#, width.clamp(8, 60) + 2);
    }
    if !columns.is_empty() {
        columns = format!("<cols>{columns}</cols>");
    }
    format!(
        r#"<worksheet xmlns="{SCHEMAS}/spreadsheetml/2006/main">{columns}<sheetData>{data}</sheetData></worksheet>"#
    )
}

fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.into() } else { format!("{}{last}", letters(column / 26 - 1)) }
}

/// A number that loses nothing by becoming one. A code with a leading zero, a phone number and a long id stay text.
fn is_number(text: &str) -> bool {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, "0"));
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    is_digits(whole) && is_digits(fraction) && (whole == "0" || !whole.starts_with('0')) && unsigned.len() <= MAX_DIGITS
}

/// Excel writes what XML cannot hold as `_xHHHH_`, so text of that form needs an escape too.
fn escaped(text: &str) -> String {
    let mut xml = String::new();
    for (place, letter) in text.char_indices() {
        match letter {
            '&' => xml += "&amp;",
            '<' => xml += "&lt;",
            '>' => xml += "&gt;",
            '"' => xml += "&quot;",
            '_' if text[place..].starts_with("_x") && text.as_bytes().get(place + 6) == Some(&b'_') => xml += "_x005F_",
            '\t' | '\n' => xml.push(letter),
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => xml += &format!("_x{:04X}_", u32::from(letter)),
            _ => xml.push(letter),
        }
    }
    xml
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_numbers_become_numbers() {
        assert!(["25", "-0.50", "0"].into_iter().all(is_number));
        assert!(!["007", "+44", "1e5", "1.", "4111111111111111", "=1", "1,5", ""].into_iter().any(is_number));
    }

    #[test]
    fn columns_are_lettered() {
        assert_eq!([0, 25, 26, 701, 702].map(letters), ["A", "Z", "AA", "ZZ", "AAA"]);
    }
}
