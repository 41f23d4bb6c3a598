//! Puts the staged parts together as `dist/`.

use std::{fs, path::Path};

use anyhow::Result;
use serde_json::{Value, json};

use crate::{
    engine, files,
    parts::{Edition, Part},
};

pub const VERSION: &str = env!("CARGO_PKG_VERSION");

pub fn all() -> Result<()> {
    let chrome = manifest("extension-chrome/manifest.json")?;
    let read_only = patched(chrome.clone(), manifest("extension-chrome/manifest.readonly.json")?);
    extension("chrome", "extension-chrome", chrome)?;
    extension("chrome-readonly", "extension-chrome", read_only)?;
    extension("firefox", "extension-firefox", manifest("extension-firefox/manifest.json")?)?;
    let bin = Path::new("dist/bin");
    files::empty_dir(bin)?;
    copy_stage(Part::Cli, Edition::Full, bin)
}

fn manifest(path: &str) -> Result<Value> {
    Ok(serde_json::from_slice(&files::read(path)?)?)
}

/// Replaces the top-level keys that `patch` has. A null removes the key.
fn patched(mut manifest: Value, patch: Value) -> Value {
    if let (Some(keys), Value::Object(changes)) = (manifest.as_object_mut(), patch) {
        keys.extend(changes);
        keys.retain(|_, value| !value.is_null());
    }
    manifest
}

fn extension(name: &str, source: &str, mut manifest: Value) -> Result<()> {
    let out = Path::new("dist").join(name);
    files::empty_dir(&out)?;
    for part in Part::all().into_iter().filter(|part| *part != Part::Cli) {
        copy_stage(part, Edition::Full, &out)?;
        // The content module's loader is already inside its two scripts.
        if part != Part::Content {
            files::copy_dir(&part.source().join("static"), &out)?;
        }
    }
    // The engine runs in an offscreen document.
    if manifest["permissions"].as_array().is_some_and(|all| all.contains(&json!("offscreen"))) {
        engine::add_to(&out)?;
    } else {
        fs::remove_file(out.join("engine.js"))?;
        fs::remove_file(out.join("offscreen.js"))?;
        fs::remove_file(out.join("offscreen.html"))?;
    }
    files::copy_dir(Path::new("extension-chrome/icons"), &out.join("icons"))?;
    fs::copy(Path::new(source).join("shim.js"), out.join("shim.js"))?;
    fs::copy("LICENSE", out.join("LICENSE"))?;
    manifest["version"] = json!(VERSION);
    files::write(out.join("manifest.json"), format!("{manifest:#}\n"))
}

pub fn copy_stage(part: Part, edition: Edition, out: &Path) -> Result<()> {
    files::copy_dir(&part.stage(edition), out)?;
    fs::remove_file(out.join(".stamp")).ok();
    Ok(())
}
