//! Office, OpenDocument, email and zip files that are made here.

use std::io::{Cursor, Write};

use pdf::documents::{MAX_UNPACKED_BYTES, Sheet, Unreadable, read, read_workbook, write_workbook};
use zip::{ZipArchive, ZipWriter, write::SimpleFileOptions};

fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn sheet(name: &str, rows: &[&[&str]]) -> Sheet {
    Sheet {
        name: name.into(),
        rows: rows.iter().map(|row| row.iter().map(|cell| cell.to_string()).collect()).collect(),
    }
}

/// The file with `old` replaced in each of its parts.
fn edited(bytes: &[u8], old: &str, new: &str) -> Vec<u8> {
    let mut zip = ZipArchive::new(Cursor::new(bytes)).unwrap();
    let part = |index| {
        let file = zip.by_index(index).unwrap();
        let name = file.name().unwrap().to_string();
        (name, std::io::read_to_string(file).unwrap().replace(old, new))
    };
    let parts: Vec<_> = (0..ZipArchive::new(Cursor::new(bytes)).unwrap().len()).map(part).collect();
    zipped(&parts.iter().map(|(name, content)| (name.as_str(), content.as_str())).collect::<Vec<_>>())
}

#[test]
fn a_written_workbook_reads_back_unchanged() {
    let rows: &[&[&str]] =
        &[&["Zoë <&>", "-0.5", "007"], &["=1+1", "", "+44 20 7946 0958"], &["two\nlines", " _x0041_", "\u{1}"]];
    let sheets = [sheet("Prices", rows), sheet("Sources", &[&["高考"]])];
    assert_eq!(read_workbook(&write_workbook(&sheets).unwrap()).unwrap(), sheets);
}

#[test]
fn sheets_get_names_that_excel_takes_and_an_overlong_cell_is_refused() {
    let sheets = ["a/b", "A B", ""].map(|name| sheet(name, &[&["1"]]));
    let names: Vec<_> =
        read_workbook(&write_workbook(&sheets).unwrap()).unwrap().into_iter().map(|sheet| sheet.name).collect();
    assert_eq!(names, ["a b", "Sheet2", "Sheet3"]);
    assert!(write_workbook(&[sheet("a", &[&[&"x".repeat(32_768)]])]).unwrap_err().contains("32,767"));
}

#[test]
fn a_hidden_sheet_and_a_formula_without_a_result_are_named() {
    let bytes =
        write_workbook(&[sheet("Open", &[&["Item", "Price"], &["Pot", "9"]]), sheet("Back", &[&["x"]])]).unwrap();
    let bytes = edited(&bytes, r#"name="Back""#, r#"name="Back" state="hidden""#);
    assert_eq!(
        read(&bytes).unwrap(),
        "## Open\n\n| Item | Price |\n|---|---|\n| Pot | 9 |\n\nHidden sheets, not read: Back"
    );
    let bytes = edited(&bytes, "<v>9</v>", "<f>4+5</f>");
    assert!(read(&bytes).unwrap().contains("| Pot | =4+5 |\n\nSome formulas were saved without"));
    assert_eq!(read_workbook(&bytes), Err(Unreadable::Uncalculated("Open".into(), 2)));
}

#[test]
fn a_word_document_gives_what_a_reader_sees() {
    let document = r#"<document><body>
        <p><pPr><pStyle val="Heading2"/><tabs><tab/></tabs></pPr><r><t>Terms</t></r></p>
        <p><r><t>Pay </t></r><del><r><t>9</t></r></del><ins><r><t>12</t></r></ins><r><rPr><vanish/></rPr><t>unseen</t></r><r><instrText>PAGE</instrText></r></p>
        <p><pPr><numPr/></pPr><r><t>Soon</t></r></p>
        <tbl><tr><tc><tcPr><gridSpan val="2"/></tcPr><p><r><t>A|B</t></r></p></tc><tc><p><r><t>C</t></r></p></tc></tr></tbl>
    </body></document>"#;
    let bytes =
        zipped(&[("word/document.xml", document), ("word/footer1.xml", "<ftr><p><r><t>Draft</t></r></p></ftr>")]);
    assert_eq!(
        read(&bytes).unwrap(),
        "## Terms\n\nPay 12\n\n- Soon\n\n| A\\|B |  | C |\n|---|---|---|\n\n[Footer]\nDraft"
    );
}

#[test]
fn slides_come_in_the_order_of_the_deck_with_their_notes() {
    let bytes = zipped(&[
        ("ppt/presentation.xml", r#"<deck xmlns:r="r"><sldId id="1" r:id="b"/><sldId id="2" r:id="a"/></deck>"#),
        (
            "ppt/_rels/presentation.xml.rels",
            r#"<all><link Id="a" Target="slides/1.xml"/><link Id="b" Target="slides/2.xml"/></all>"#,
        ),
        ("ppt/slides/1.xml", "<sld><p><r><t>Last</t></r></p></sld>"),
        ("ppt/slides/2.xml", "<sld><p><r><t>First</t></r></p></sld>"),
        ("ppt/slides/_rels/2.xml.rels", r#"<all><link Type="x/notesSlide" Target="../notesSlides/n.xml"/></all>"#),
        ("ppt/notesSlides/n.xml", "<notes><p><r><t>Smile</t></r></p></notes>"),
    ]);
    assert_eq!(read(&bytes).unwrap(), "--- slide 1 ---\nFirst\n\n[Speaker notes]\nSmile\n\n--- slide 2 ---\nLast");
}

#[test]
fn an_open_document_is_read_unless_it_has_a_password() {
    let content = r#"<body xmlns="urn:oasis:names:tc:opendocument:xmlns:text:1.0"><h outline-level="1">Plan</h>
        <list><list-item><p>Buy<s c="2"/><span>tea</span></p></list-item></list></body>"#;
    let parts = [
        ("mimetype", "application/vnd.oasis.opendocument.text"),
        ("content.xml", content),
        ("META-INF/manifest.xml", "<encryption-data/>"),
    ];
    assert_eq!(read(&zipped(&parts[..2])).unwrap(), "# Plan\n\n- Buy  tea");
    assert_eq!(read(&zipped(&parts)), Err(Unreadable::Encrypted));
}

#[test]
fn an_email_is_decoded_and_its_attachments_are_named() {
    let mail = "Subject: =?utf-8?q?Gr=C3=BC=C3=9Fe?=\r\nFrom: Ada <ada@example.test>\r\nContent-Type: multipart/mixed; boundary=b\r\n\r\n\
        --b\r\nContent-Type: text/plain; charset=iso-8859-1\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\nK=F6ln\r\n\
        --b\r\nContent-Type: application/pdf; name=bill.pdf\r\nContent-Transfer-Encoding: base64\r\n\r\nAAEC\r\n--b--\r\n";
    let expected = "Subject: Grüße\nFrom: Ada <ada@example.test>\nAttachment, not read: bill.pdf (3 bytes)\n\nKöln";
    assert_eq!(read(mail.as_bytes()).unwrap(), expected);
}

#[test]
fn an_archive_is_listed_and_a_document_that_unpacks_too_far_is_refused() {
    let huge = " ".repeat(MAX_UNPACKED_BYTES as usize + 1);
    assert_eq!(read(&zipped(&[("word/document.xml", &huge)])), Err(Unreadable::TooLarge));
    let archive = zipped(&[("notes/a.txt", "four")]);
    assert!(read(&archive).unwrap().ends_with("Files: 1\n- notes/a.txt (4 bytes)"));
    assert_eq!(read_workbook(&archive), Err(Unreadable::NotAWorkbook));
}

#[test]
fn a_cut_or_corrupted_workbook_is_refused_or_read_rightly() {
    let sheets = [sheet("Prices", &[&["Kettle", "25"]])];
    let bytes = write_workbook(&sheets).unwrap();
    for place in (0..bytes.len()).step_by(7) {
        assert!(read_workbook(&bytes[..place]).is_err());
        let mut corrupted = bytes.clone();
        corrupted[place] ^= 0x55;
        assert!(read_workbook(&corrupted).is_err() || read_workbook(&corrupted).unwrap() == sheets, "at {place}");
    }
}
