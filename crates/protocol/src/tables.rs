//! Workbooks.

use serde::{Deserialize, Serialize};

use crate::command;

/// Cells are text as a person would type it: a date is in ISO 8601, and a number has no separators.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    pub rows: Vec<Vec<String>>,
}

/// Whether the file is a zip or a compound file, as every workbook is and no CSV file.
pub fn is_workbook(bytes: &[u8]) -> bool {
    [b"PK\x03\x04", b"PK\x05\x06", b"\xd0\xcf\x11\xe0"].iter().any(|start| bytes.starts_with(*start))
}

/// Replies with an `.xlsx` file, in base64.
#[derive(Debug, Serialize, Deserialize)]
pub struct WriteWorkbook {
    pub sheets: Vec<Sheet>,
}
command!(WriteWorkbook => String, "tables.workbook", Panel);
