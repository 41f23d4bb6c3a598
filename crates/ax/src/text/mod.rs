//! From a view's lines to what a caller reads: filtering, folding, paging, ranking and reporting changes.

pub mod actions;
pub mod budget;
pub mod description;
pub mod digest;
pub mod filter;
pub mod fitting;
pub mod fold;
pub mod lean;
pub mod offers;
pub mod outline;
pub mod paging;
pub mod rank;
pub mod report;
mod reuse;
mod terms;

/// Sizes are counted in UTF-16 units, as JavaScript clients count them. That is never fewer than the characters.
pub fn size(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.encode_utf16().count() }
}
