//! What Cargo says a part links.

use std::{collections::BTreeSet, process::Command};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// The name and version of each crate in any of `packages` when it is built for `target`, themselves included.
pub fn crates(packages: &[impl AsRef<str>], target: &str) -> Result<BTreeSet<(String, String)>> {
    let name_and_version = |line: &str| {
        let (name, rest) = line.split_once(" v")?;
        Some((name.into(), rest.split(' ').next()?.into()))
    };
    let (edges, mut found) = ("normal,no-proc-macro", BTreeSet::new());
    for package in packages.iter().map(AsRef::as_ref) {
        let tree =
            ask_cargo(&["tree", "--prefix", "none", "--edges", edges, "--target", target, "--package", package])?;
        found.extend(tree.lines().filter_map(name_and_version));
    }
    Ok(found)
}

/// The names of the workspace's own packages.
pub fn members() -> Result<Vec<String>> {
    let metadata: Value = serde_json::from_str(&ask_cargo(&["metadata", "--format-version", "1", "--no-deps"])?)?;
    let packages = metadata["packages"].as_array().context("cargo metadata lists no packages")?;
    Ok(packages.iter().filter_map(|package| Some(package["name"].as_str()?.to_owned())).collect())
}

pub fn ask_cargo(args: &[&str]) -> Result<String> {
    let output = Command::new(env!("CARGO")).args(args).arg("--locked").output()?;
    ensure!(output.status.success(), "cargo {} failed: {}", args[0], String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
