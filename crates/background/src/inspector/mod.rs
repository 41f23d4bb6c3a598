//! The developer tools' port: the debugger in Chrome, and `webRequest` with a script in the page in Firefox.

mod chrome;
mod chrome_emulation;
mod chrome_network;
mod firefox;

use std::rc::Rc;

use protocol::Browser;
use runtime::{Env, ports::RawPorts};
use serde_json::Value;

pub fn install(env: &Rc<Env>, raw: &RawPorts) {
    raw.inspector.provide(match env.build.browser {
        Browser::Chrome => Rc::new(chrome::Devtools),
        Browser::Firefox => Rc::new(firefox::WebRequests::default()),
    });
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// The five levels, from the names that the console's methods and the browser's log use.
fn level(name: &str) -> String {
    match name {
        "warn" | "warning" => "warning",
        "error" | "assert" => "error",
        "debug" | "verbose" => "debug",
        "info" => "info",
        _ => "log",
    }
    .into()
}
