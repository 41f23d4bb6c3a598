//! Roles, names, rendering, diffs and search over a small DOM trait.
//!
//! The page's half: [`walk`] turns an [`Element`] into [lines](line::Line), and [`diff`] compares two sets of them.
//! The background's half: [`text`] filters, pages and ranks lines, and [`print`] writes them for the caller.

pub mod calls;
mod class;
pub mod diff;
mod element;
pub mod escape;
mod hint;
pub mod hover;
pub mod line;
pub mod markdown;
pub mod name;
pub mod opening;
pub mod plain;
pub mod print;
mod role;
pub mod secret;
pub mod sight;
pub mod state;
pub mod text;
mod vocabulary;
pub mod walk;

pub use element::{Child, Element, Extent, Flag};
pub use name::name;
pub use role::{Role, role};
pub use vocabulary::{Attr, Css, Keyword, Tag, marks_selector};
