//! Reads PDFs that are made here, and py-pdf's sample files where a copy of them lies beside the project.

use std::{collections::HashMap, fs, path::PathBuf, process::Command};

use pdf::{Document, Fault};
use pdf_extract::{Dictionary, Object, Stream, dictionary, xref::XrefType};

/// A file with one page for each content stream.
fn file(contents: &[String]) -> Vec<u8> {
    file_with(contents, dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" }, &[])
}

fn file_with(contents: &[String], font: Dictionary, annotations: &[Dictionary]) -> Vec<u8> {
    let mut document = pdf_extract::Document::with_version("1.5");
    document.reference_table.cross_reference_type = XrefType::CrossReferenceTable;
    let tree = document.new_object_id();
    let font = document.add_object(font);
    let annotations: Vec<Object> = annotations.iter().map(|each| document.add_object(each.clone()).into()).collect();
    let mut add_page = |content: &String| {
        let content = document.add_object(Stream::new(Dictionary::new(), content.clone().into_bytes()));
        document.add_object(dictionary! { "Type" => "Page", "Parent" => tree, "Contents" => content, "Annots" => annotations.clone() }).into()
    };
    let kids: Vec<Object> = contents.iter().map(&mut add_page).collect();
    let pages = dictionary! {
        "Type" => "Pages", "Count" => kids.len() as i64, "Kids" => kids,
        "MediaBox" => [0, 0, 595, 842].map(Object::from).to_vec(),
        "Resources" => dictionary! { "Font" => dictionary! { "F" => font } },
    };
    document.objects.insert(tree, pages.into());
    let catalog = document.add_object(dictionary! { "Type" => "Catalog", "Pages" => tree });
    document.trailer.set("Root", catalog);
    let mut bytes = Vec::new();
    document.save_to(&mut bytes).unwrap();
    bytes
}

fn text(operators: &str) -> String {
    format!("BT /F 12 Tf 14 TL 50 700 Td {operators} ET")
}

#[test]
fn any_page_of_a_long_file_is_read_alone() {
    let pages: Vec<_> = (1..=500).map(|number| text(&format!("(Page {number}) Tj"))).collect();
    let mut document = Document::open(&file(&pages)).unwrap();
    assert_eq!(document.page_count(), 500);
    assert_eq!(document.page(437).unwrap(), "Page 437");
    assert_eq!((document.page(0), document.page(501)), (None, None));
}

#[test]
fn lines_are_kept_and_broken_words_joined_whatever_else_is_drawn() {
    let content = format!("/Unknown cs 1 2 v {}", text("(High) Tj (wa-) ' 0 0 (ter at noon) \""));
    assert_eq!(Document::open(&file(&[content])).unwrap().page(1).unwrap(), "High\nwater at noon");
}

#[test]
fn a_table_keeps_its_columns_where_a_cell_is_empty() {
    let rows = [
        ["Item", "Debit", "Credit", "Balance"],
        ["May rent", "900.00", "", "100.00"],
        ["Refund", "", "50.00", "150.00"],
    ];
    let mut content = text("(Statement) Tj");
    for (y, row) in [660, 640, 620].into_iter().zip(rows) {
        for (x, cell) in [50, 150, 220, 290].into_iter().zip(row) {
            content += &format!(" BT /F 12 Tf {x} {y} Td ({cell}) Tj ET");
        }
    }
    let table = "| Item | Debit | Credit | Balance |\n|---|---|---|---|\n| May rent | 900.00 |  | 100.00 |\n| Refund |  | 50.00 | 150.00 |";
    assert_eq!(Document::open(&file(&[content])).unwrap().page(1).unwrap(), format!("Statement\n\n{table}"));
}

#[test]
fn text_typed_on_a_page_and_comments_are_read_unless_they_are_hidden() {
    let note = |kind: &str, words: &str, flags: i64| dictionary! { "Subtype" => kind, "Contents" => Object::string_literal(words), "F" => flags };
    let notes = [note("FreeText", "Ada Lovelace", 4), note("Text", "Is this right?", 0), note("Text", "Unseen", 2)];
    let font = dictionary! { "Type" => "Font", "Subtype" => "Type1", "BaseFont" => "Helvetica" };
    let page = Document::open(&file_with(&[text("(Name:) Tj")], font, &notes)).unwrap().page(1).unwrap();
    assert_eq!(page, "Name:\n[typed on the page] Ada Lovelace\n[comment] Is this right?");
}

#[test]
fn predefined_cjk_encodings_are_read() {
    for (encoding, codes, expected) in [
        ("UniJIS-UCS2-H", "65E5672C00200041", "日本 A"),
        ("UniKS-UCS2-H", "D55CAD6D", "한국"),
        ("90ms-RKSJ-H", "93FA967B41B1", "日本Aｱ"),
        ("GBK-EUC-H", "B8DFBFBC31", "高考1"),
    ] {
        let glyphs = dictionary! { "Subtype" => "CIDFontType0", "FontDescriptor" => Dictionary::new() };
        let font = dictionary! {
            "Type" => "Font", "Subtype" => "Type0", "BaseFont" => "Song", "Encoding" => encoding,
            "DescendantFonts" => vec![glyphs.into()],
        };
        let bytes = file_with(&[text(&format!("<{codes}> Tj"))], font, &[]);
        assert_eq!(Document::open(&bytes).unwrap().page(1).unwrap(), expected);
    }
}

#[test]
fn a_file_whose_index_is_wrong_is_mended() {
    let bytes = file(&[text("(Mended) Tj")]);
    let shifted = [&bytes[..9], b"% a line that moves every object\n", &bytes[9..]].concat();
    assert_eq!(Document::open(&shifted).unwrap().page(1).unwrap(), "Mended");
}

#[test]
fn faults_are_told_apart() {
    let bytes = file(&[text("(A) Tj")]);
    assert_eq!(Document::open(&bytes[..bytes.len() / 2]).err(), Some(Fault::Truncated));
    assert_eq!(Document::open(b"<html>Sign in</html>").err(), Some(Fault::NotPdf));
    assert_eq!(Document::open(b"%PDF-1.4\nnothing\n%%EOF").err(), Some(Fault::Damaged));
}

fn words(text: &str) -> HashMap<&str, usize> {
    let mut counts = HashMap::new();
    for word in text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        *counts.entry(word).or_default() += 1;
    }
    counts
}

#[test]
#[cfg_attr(not(has_corpus), ignore = "the public test data \"pdf\" is not beside this checkout")]
fn the_samples_yield_the_words_that_pdftotext_finds() {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../../shared/corpora/pdf");
    let entries = fs::read_dir(&folder).unwrap();
    let (mut found, mut expected) = (0, 0);
    for path in entries.map(|entry| entry.unwrap().path()).filter(|path| path.extension() == Some("pdf".as_ref())) {
        let reference = Command::new("pdftotext").arg(&path).arg("-").output().expect("pdftotext is installed");
        let opened = Document::open(&fs::read(&path).unwrap());
        if !reference.status.success() {
            assert_eq!(opened.err(), Some(Fault::Encrypted));
            continue;
        }
        let mut document = opened.unwrap();
        let text: String = (1..=document.page_count()).map(|page| document.page(page).unwrap() + "\n").collect();
        let reference = String::from_utf8(reference.stdout).unwrap();
        let (ours, theirs) = (words(&text), words(&reference));
        let shared: usize = theirs.iter().map(|(word, &count)| count.min(*ours.get(word).unwrap_or(&0))).sum();
        let total: usize = theirs.values().sum();
        println!("{}: {shared} of {total}", path.file_name().unwrap().display());
        (found, expected) = (found + shared, expected + total);
    }
    println!("{found} of {expected} words");
    assert!(found * 100 >= expected * 98);
}
