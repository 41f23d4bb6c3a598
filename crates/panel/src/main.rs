//! The side panel: a client of the background that holds no agent state of its own.
//!
//! [`ui`] has the components, [`chat`] the conversation, and [`pages`] everything behind the header's buttons.

#[macro_use]
mod ui;

mod app;
mod browser;
mod chat;
mod client;
mod files;
mod format;
mod markdown;
mod pages;
mod prompts;
mod shell;

use display::i18n;
use wasm_bindgen::prelude::wasm_bindgen;

/// Runs when the module is loaded.
fn main() {
    std::panic::set_hook(Box::new(|panic| {
        web_sys::console::error_1(&panic.to_string().into());
        // Nothing of this module may run after a panic, so the page holds the notice and a link that reloads it.
        browser::set_root_attribute("data-crashed", "");
    }));
}

#[wasm_bindgen]
pub fn start() {
    display::marks::seed(js_sys::Math::random().to_bits());
    leptos::mount::mount_to_body(|| {
        app::App::start();
        shell::view()
    });
}
