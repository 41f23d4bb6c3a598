//! The tools that a page offers through WebMCP. All of their text is the page's.

use serde::{Deserialize, Serialize};

use crate::page_call;

/// `None` where the browser gives the page no way to offer any.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListOffered {}
page_call!(ListOffered => Option<Vec<Offered>>, "offered.list", Read);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Offered {
    pub name: String,
    pub description: String,
    /// A JSON Schema, as text.
    pub schema: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct CallOffered {
    pub name: String,
    /// A JSON object, as text.
    pub input: String,
}
page_call!(CallOffered => Called, "offered.call", Input);

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Called {
    Answered(String),
    Threw(String),
    /// It gave no answer, as when it has sent the tab to another page.
    Silent,
    /// It is a form that only a press on its button sends.
    Filled,
}
