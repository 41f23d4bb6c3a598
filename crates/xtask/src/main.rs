//! Build and packaging steps. `./dev` runs them.

mod assemble;
mod content;
mod engine;
mod files;
mod layers;
mod linked;
mod notices;
mod package;
mod parts;
mod store;
mod wasm;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use parts::{Edition, Part, Speed};

fn main() -> Result<()> {
    std::env::set_current_dir(root()?)?;
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args.split_first().map(|(step, rest)| (step.as_str(), rest)) {
        Some(("build", names)) => build(names, Speed::Optimised),
        Some(("quick", names)) => build(names, Speed::Quick),
        Some(("assemble", [])) => assemble::all(),
        Some(("package", [])) => package::all(),
        Some(("store", [])) => store::all(Speed::Optimised),
        Some(("store", [speed])) if speed == "quick" => store::all(Speed::Quick),
        Some(("layers", [])) => layers::check(),
        _ => bail!("usage: xtask build [PART]... | quick [PART]... | assemble | package | store [quick] | layers"),
    }
}

/// The checkout that xtask is run in, which need not be the one that it was compiled in.
fn root() -> Result<PathBuf> {
    let here = std::env::current_dir()?;
    let root = here.ancestors().find(|folder| folder.join("crates/xtask").is_dir());
    Ok(root.context("run xtask inside a checkout of Tabwright")?.to_owned())
}

fn build(names: &[String], speed: Speed) -> Result<()> {
    let parts = if names.is_empty() {
        Part::all()
    } else {
        names.iter().map(|name| Part::named(name)).collect::<Result<_>>()?
    };
    parts::build(&parts, speed, Edition::Full)?;
    assemble::all()
}
