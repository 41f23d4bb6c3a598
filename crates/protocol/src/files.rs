//! Files that pass between the user and a run.

use serde::{Deserialize, Serialize};

use crate::SessionId;

/// The most that one attached or uploaded file may hold.
pub const MAX_FILE_BYTES: usize = 32 << 20;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileData {
    pub name: String,
    /// Empty where it is not known.
    #[serde(default)]
    pub mime: String,
    pub base64: String,
}

/// How far a download has come.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Progress {
    pub session: SessionId,
    /// The same for every report of one download.
    pub id: String,
    pub name: String,
    pub received: u64,
    pub total: Option<u64>,
    /// It is over, saved or not. The step's result says which.
    pub ended: bool,
}

/// What a model would get of a file, if it were attached.
#[derive(Debug, Serialize, Deserialize)]
pub struct CheckFile {
    pub file: FileData,
}
crate::command!(CheckFile => Legibility, "files.check", Panel);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Legibility {
    Text,
    /// Only a model that sees gets it.
    Picture,
    /// A PDF without text.
    Scanned,
    /// A PDF with a password.
    Locked,
    Damaged,
    Binary,
    Refused {
        reason: String,
    },
}
