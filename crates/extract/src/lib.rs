//! Reads documents: the main content of a page, its tables, links, headings and images, and text in any charset.
//!
//! A [`Page`] comes from HTML ([`Page::parse`]) or from a walk of a live document ([`Builder`]).

mod article;
mod charset;
pub mod headers;
mod lists;
mod metadata;
mod parse;
mod render;
mod results;
mod table;
mod tree;

pub use article::Content;
pub use charset::{Decoded, decode, decode_as, is_encoding};
pub use lists::{Assets, Heading, Image, Link};
pub use metadata::Metadata;
pub use render::Format;
pub use results::{Hit, is_challenge, search_results};
pub use table::Table;
pub use tree::{Builder, Page};
