//! The extension's background: the ports on browser APIs, wired to the agent.

mod api;
mod bridge;
mod built_in;
mod debugger;
mod driver;
mod files;
mod focus;
mod holds;
mod inspector;
mod interception;
mod listener;
mod offscreen;
mod origin;
mod panels;
mod ports;
mod redirects;
mod shortcuts;
mod signals;
mod welcome;

use std::rc::Rc;

use protocol::{Browser, settings::Build};
use runtime::Env;
use wasm_bindgen::prelude::*;

/// Runs when the module is loaded.
fn main() {
    std::panic::set_hook(Box::new(|panic| {
        web_sys::console::error_1(&panic.to_string().into());
        // No state of this instance can be trusted now. The next one finds the runs in their journals.
        api::invoke(&js_sys::global(), "tabwrightLoader.restart", &[]).ok();
    }));
}

/// Called once at each start of the worker, before any [`dispatch`].
#[wasm_bindgen]
pub fn start() {
    let env = Env::new(build(), ports::all());

    let raw = ports::raw();
    redirects::install(&env, &raw);
    origin::install(&raw);
    files::install(&env, &raw);
    built_in::install(&env);
    inspector::install(&env, &raw);
    driver::install(&env, &raw);
    holds::install(&env, &raw);
    bridge::install(&env, &raw);
    welcome::install(&env, raw.http.clone());
    let launch_file = bridge::launch_file(raw.http.clone());

    let router = Rc::new(app::install(&env, raw));
    shortcuts::install(&env);
    signals::install(&env);
    panels::install(&env, &router);
    app::bridge::start(&env, router, launch_file);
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
