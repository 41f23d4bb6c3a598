//! Workbooks, text documents, slides, emails and archives, as Markdown. A file is known by its content.

mod mail;
mod package;
mod prose;
mod workbook;
mod xlsx;

use std::fmt;

use package::Package;
pub use workbook::{Sheet, read_workbook};
pub use xlsx::write_workbook;

/// What the parts of one file may add up to once they are unpacked.
pub const MAX_UNPACKED_BYTES: u64 = 64 << 20;

const ZIP: &[u8] = b"PK";
/// The container of Office's older formats, and of its newer ones when they have a password.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

/// Why a file cannot be read. It is shown as a sentence that follows the file's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unreadable {
    Damaged,
    Encrypted,
    TooLarge,
    OldFormat,
    NotAWorkbook,
    /// With the sheet's name and the row's number.
    Uncalculated(String, u32),
}

impl fmt::Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Damaged => write!(out, "is damaged or cut short. Save or download it again."),
            Self::Encrypted => write!(out, "is protected by a password. Save a copy without one."),
            Self::TooLarge => write!(out, "unpacks to more than {} MB. Save a part of it.", MAX_UNPACKED_BYTES >> 20),
            Self::OldFormat => write!(out, "is in an old Office format. Save it as .docx, .pptx or PDF."),
            Self::NotAWorkbook => write!(out, "is not a workbook. Save it as .xlsx or CSV."),
            Self::Uncalculated(sheet, row) => write!(
                out,
                "has a formula without a result in row {row} of \"{sheet}\". Open it in a spreadsheet and save it again."
            ),
        }
    }
}

/// The file as Markdown. What is neither a zip nor an Office file is taken to be an email.
pub fn read(bytes: &[u8]) -> Result<String, Unreadable> {
    if bytes.starts_with(COMPOUND_FILE) {
        return workbook::markdown(bytes).map_err(|fault| match fault {
            Unreadable::NotAWorkbook => Unreadable::OldFormat,
            other => other,
        });
    }
    if !bytes.starts_with(ZIP) {
        return mail::markdown(bytes);
    }
    let mut package = Package::open(bytes)?;
    if package.is_workbook() {
        workbook::markdown(bytes)
    } else if package.has("word/document.xml") {
        prose::word(&mut package)
    } else if package.has("ppt/presentation.xml") {
        prose::slides(&mut package)
    } else if package.has("mimetype") && package.has("content.xml") {
        prose::open_document(&mut package)
    } else {
        package.listing()
    }
}

/// Rows of a Markdown table, all as wide as the widest. The first is its header.
pub(crate) fn table(rows: &[Vec<String>]) -> String {
    let width = rows.iter().map(Vec::len).max().unwrap_or_default();
    let mut text = String::new();
    for (number, row) in rows.iter().enumerate() {
        for column in 0..width {
            let cell = row.get(column).map_or("", |cell| cell.trim());
            text += &format!("| {} ", cell.replace('|', "\\|").replace('\n', "<br>"));
        }
        text += "|\n";
        if number == 0 {
            text += &("|---".repeat(width) + "|\n");
        }
    }
    text
}
