//! What a page has to tell that its view does not show.

use serde::{Deserialize, Serialize};

use crate::page_call;

/// Each message that has passed is told once.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetNews {}
page_call!(GetNews => News, "news", Read);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct News {
    pub passed: Vec<Passed>,
    pub loading: Option<Loading>,
    /// [`StopIfHuge`] has left only the start of the document.
    pub stopped: bool,
    /// The addresses of the PDFs that the page shows inside itself.
    pub pdfs: Vec<String>,
}

/// Ends the load of a document that has more text than can be read, and would keep its tab busy for minutes. Replies
/// whether it did.
#[derive(Debug, Serialize, Deserialize)]
pub struct StopIfHuge {}
page_call!(StopIfHuge => bool, "stop_if_huge", Read);

/// [`News::pdfs`] alone.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListPdfs {}
page_call!(ListPdfs => Vec<String>, "pdfs", Read);

/// A message, such as a toast, that came and went with no view of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Passed {
    pub text: String,
    /// How long ago it appeared.
    pub age_ms: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loading {
    /// It shows nothing yet, or only a sign of waiting.
    pub undrawn: bool,
    /// How much longer it is worth waiting for. A document is given its time once, and not at every look.
    pub patience_ms: u32,
}

/// Something that the page asked of the browser, and that only the user can grant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wish {
    Print,
    Location,
    Notifications,
    Camera,
    Screen,
    Clipboard,
    Passkey,
    Device,
    Files,
    Share,
    Payment,
}

/// What the page's own scripts did during an action.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScriptNotes {
    /// Exceptions that nothing caught.
    pub errors: Vec<String>,
    /// Wishes that the browser has not answered.
    pub waiting: Vec<Wish>,
    pub refused: Vec<Wish>,
}
