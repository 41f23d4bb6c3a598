//! The extension's background: the ports on browser APIs, wired to the agent.

mod api;
mod bridge;
mod debugger;
mod driver;
mod files;
mod focus;
mod inspector;
mod listener;
mod origin;
mod panels;
mod ports;
mod redirects;
mod shortcuts;
mod signals;

use std::rc::Rc;

use agent::Router;
use protocol::{Browser, settings::Build};
use tools::Env;
use wasm_bindgen::prelude::*;

/// Runs when the module is loaded.
fn main() {
    std::panic::set_hook(Box::new(|panic| web_sys::console::error_1(&panic.to_string().into())));
}

/// Called once at each start of the worker, before any [`dispatch`].
#[wasm_bindgen]
pub fn start() {
    let env = Env::new(build(), ports::all());

    let mut router = Router::default();
    agent::install(&env, &mut router);
    research::install(&env, &mut router);
    let router = Rc::new(router);

    redirects::install(&env);
    origin::install(&env);
    files::install(&env);
    inspector::install(&env);
    tools::page::forget_closed_tabs(&env);
    shortcuts::install(&env);
    signals::install(&env);
    driver::install(&env);
    panels::install(&env, &router);
    bridge::install(&env, &router);
}

/// Takes an event from the loader.
#[wasm_bindgen]
pub fn dispatch(name: &str, args: Vec<JsValue>) {
    api::dispatch(name, &args);
}

fn build() -> Build {
    let browser = if api::extension_url("").starts_with("moz-") { Browser::Firefox } else { Browser::Chrome };
    let manifest = api::call_sync("runtime.getManifest", &[]).map(|value| api::to_json(&value)).unwrap_or_default();
    let read_only = manifest["permissions"].as_array().is_some_and(|all| all.iter().any(|name| name == "activeTab"));
    Build { browser, read_only }
}
