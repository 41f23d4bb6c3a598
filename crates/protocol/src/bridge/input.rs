//! Firefox gives an extension no trusted input. The launcher's WebDriver session has it, and lends it to the extension.

use serde::{Deserialize, Serialize};

use crate::input::InputEvent;

/// Takes a POST of an [`InputOrder`], with the launch's `input_key` as a bearer. Answers with a `Result<String>`.
pub const PATH: &str = "/input";

/// A custom CSS property. The two sides have different names for a tab, and find it by this.
pub const MARK: &str = "--tabwright-tab";

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputOrder {
    /// Answers with the driver's name for the one tab whose root element has this value for [`MARK`].
    Find { mark: String },
    /// `UNSUPPORTED` means that nothing was sent.
    Send { context: String, events: Vec<InputEvent> },
}
