//! Page calls and their replies as JSON, in the forms that `serde_json` has for them.
//!
//! That library spells out its errors for each of the module's types, which costs a fifth of the module's budget. Only
//! the background reads and writes the other end, so here a value fits or does not.

mod read;
mod write;

pub use read::{parse, read};
pub use write::{Writer, to_string};
