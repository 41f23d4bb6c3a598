//! The part of Tabwright that runs in a page. It answers the calls of [`protocol::page`].
#![cfg(target_arch = "wasm32")]

pub mod act;
mod calls;
mod dev;
pub mod dom;
mod files;
mod guard;
pub mod host;
mod news;
mod offered;
mod passage;
mod prose;
pub mod redrawn;
mod refs;
mod sight;
mod steps;
pub mod timer;
mod view;
