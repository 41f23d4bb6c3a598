//! Reads the page that it runs in: elements, their refs, the view, and what happens between calls.
#![cfg(target_arch = "wasm32")]

pub mod background;
pub mod dom;
pub mod js;
pub mod json;
pub mod news;
pub mod passage;
pub mod prose;
pub mod redrawn;
pub mod refs;
pub mod tap;
pub mod timer;
pub mod view;
