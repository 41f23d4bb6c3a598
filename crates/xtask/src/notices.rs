//! The licences of the libraries in a package, which most of them require to travel with it.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use anyhow::{Context, Result};
use serde_json::Value;

use crate::{engine, files, linked};

pub const FILE: &str = "THIRD-PARTY-NOTICES.txt";

/// Each licence text once, under the libraries that carry it.
pub fn text(packages: &[&str], target: &str) -> Result<String> {
    let wanted = linked::crates(packages, target)?;
    let metadata = linked::ask_cargo(&["metadata", "--format-version", "1", "--filter-platform", target])?;
    let metadata: Value = serde_json::from_str(&metadata)?;
    let mut by_text = BTreeMap::<String, BTreeSet<String>>::new();
    for package in metadata["packages"].as_array().context("cargo metadata lists no packages")? {
        let field = |name: &str| package[name].as_str().unwrap_or_default().to_owned();
        if package["source"].is_null() || !wanted.contains(&(field("name"), field("version"))) {
            continue;
        }
        let library = format!("{} {} ({}) {}", field("name"), field("version"), field("license"), field("repository"));
        for text in licence_texts(&Path::new(&field("manifest_path")).with_file_name(""))? {
            by_text.entry(text).or_default().insert(library.trim().into());
        }
    }
    if target == crate::wasm::TARGET {
        for (library, text) in engine::notices()? {
            by_text.entry(text).or_default().insert(library);
        }
    }
    let rule = "=".repeat(80);
    let sections = by_text
        .into_iter()
        .map(|(text, libraries)| format!("\n{rule}\n{}\n{rule}\n\n{text}\n", Vec::from_iter(libraries).join("\n")));
    Ok(format!("Tabwright includes these libraries, under these licences.\n{}", String::from_iter(sections)))
}

fn licence_texts(folder: &Path) -> Result<Vec<String>> {
    let mut texts = Vec::new();
    for file in files::list(folder)? {
        let name = file.to_string_lossy().to_uppercase();
        if ["LICENSE", "LICENCE", "COPYING", "NOTICE"].iter().any(|start| name.starts_with(start)) {
            texts.push(String::from_utf8_lossy(&files::read(folder.join(file))?).trim().into());
        }
    }
    if texts.is_empty() {
        texts.push("These libraries ship no licence file. The licence that each declares is named above.".into());
    }
    Ok(texts)
}
