//! Checks that the core stays free of the browser, and that its dependencies point one way.

use anyhow::{Result, ensure};

use crate::{linked, wasm};

/// From the top down. A crate may depend only on those after it.
const CORE: [&str; 17] = [
    "app",
    "research",
    "schedules",
    "workflows",
    "agent",
    "tools",
    "page",
    "gate",
    "runtime",
    "policy",
    "catalog",
    "evidence",
    "extract",
    "llm",
    "ax",
    "display",
    "protocol",
];
const HOSTS_ONLY: [&str; 7] = ["web-sys", "js-sys", "wasm-bindgen", "gloo", "leptos", "idb", "tokio"];
/// Every page that the agent touches pays for what the content module links.
const TOO_LARGE_FOR_PAGES: [&str; 3] = ["regex", "scraper", "url"];

pub fn check() -> Result<()> {
    for (index, name) in CORE.into_iter().enumerate() {
        for dependency in dependencies(name)? {
            ensure!(
                !HOSTS_ONLY.contains(&dependency.as_str()),
                "the core crate {name} depends on {dependency}; use a port"
            );
            let below = dependency.strip_prefix("tabwright-").is_none_or(|ours| CORE[index..].contains(&ours));
            ensure!(below, "{name} depends on {dependency}, which is above it");
        }
    }
    for dependency in dependencies("content")? {
        ensure!(!TOO_LARGE_FOR_PAGES.contains(&dependency.as_str()), "the content module must not link {dependency}");
    }
    println!("The core depends on no browser crate.");
    Ok(())
}

/// All that the crate links when it is built for the browser.
fn dependencies(name: &str) -> Result<Vec<String>> {
    Ok(linked::crates(&[format!("tabwright-{name}")], wasm::TARGET)?.into_iter().map(|(name, _)| name).collect())
}
