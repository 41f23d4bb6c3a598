//! Calls from the background to the content module in one frame.
//!
//! A call travels as the text `NAME`, a line feed, and its JSON. The answer is the JSON of `Result<Reply>`.

pub mod act;
pub mod dev;
pub mod edit;
pub mod guard;
pub mod news;
pub mod offered;
pub mod prose;
pub mod sight;
pub mod steps;
pub mod transfer;
pub mod view;

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::Ref;

/// What a call does to the page. The dispatcher checks it against the mode and the tool's declared effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// Leaves the page as it is, but for scrolling and Tabwright's own marks.
    Read,
    /// Changes the page.
    Write,
    /// Stands in for the user's pointer or keyboard, and so needs a clearance.
    Input,
}

/// Declare one with [`page_call!`](crate::page_call), and route it in the content crate.
pub trait PageCall: Serialize + DeserializeOwned {
    const NAME: &'static str;
    const ACCESS: Access;
    type Reply: Serialize + DeserializeOwned;
}

/// Makes a type a [`PageCall`]: `page_call!(GetDocument => Document, "document", Read)`.
#[macro_export]
macro_rules! page_call {
    ($call:ty => $reply:ty, $name:literal, $access:ident) => {
        impl $crate::page::PageCall for $call {
            const NAME: &'static str = $name;
            const ACCESS: $crate::page::Access = $crate::page::Access::$access;
            type Reply = $reply;
        }
    };
}

/// An element within one frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    Ref(Ref),
    /// Whatever has the keyboard focus.
    Focused,
    /// Whatever lies on top at this point of the frame's viewport, in CSS pixels.
    Point {
        x: f64,
        y: f64,
    },
}

/// A box in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

/// All that a content module may say unasked. A page's process can forge these, so none may confer anything.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PageNotice {
    /// The user pressed Stop on the mark in the page.
    Stop,
    /// The user did something while teaching a workflow.
    Taught(Box<steps::Taught>),
    /// The document has been left, with messages that nobody was told of.
    Left { passed: Vec<news::Passed> },
}

/// Opens the browser's print dialog, for the user.
#[derive(Debug, Serialize, Deserialize)]
pub struct Print {}
page_call!(Print => (), "print", Write);

#[derive(Debug, Serialize, Deserialize)]
pub struct GetDocument {}
page_call!(GetDocument => Document, "document", Read);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub url: String,
    pub title: String,
    pub content_type: String,
}

/// Selects the first place where the page shows this text, and scrolls to it. Replies whether there is one.
#[derive(Debug, Serialize, Deserialize)]
pub struct SelectText {
    pub text: String,
}
page_call!(SelectText => bool, "select_text", Read);
