//! The part of Tabwright that runs in a page. It answers the calls of [`protocol::page`], and acts on the page.
#![cfg(target_arch = "wasm32")]

mod act;
mod calls;
mod dev;
mod files;
mod guard;
mod host;
mod offered;
mod sight;
mod steps;
