//! The separately built parts of the product. Each leaves its files in a folder of its own under `target/stage/`.

use std::{
    env::consts::EXE_SUFFIX,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result};

use crate::{
    content, files, linked,
    wasm::{self, Glue},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Speed {
    /// What ships.
    Optimised,
    /// Larger and slower, for working on the code.
    Quick,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edition {
    Full,
    /// With the cargo feature `store`, which leaves out what the browsers' stores refuse.
    Store,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    Content,
    Background,
    Panel,
    Pdf,
    Cli,
}

impl Part {
    pub fn all() -> Vec<Self> {
        vec![Self::Content, Self::Background, Self::Panel, Self::Pdf, Self::Cli]
    }

    pub fn named(name: &str) -> Result<Self> {
        let part = Self::all().into_iter().find(|part| part.name() == name);
        part.with_context(|| format!("there is no part \"{name}\": try content, background, panel, pdf or cli"))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Content => "content",
            Self::Background => "background",
            Self::Panel => "panel",
            Self::Pdf => "pdf",
            Self::Cli => "cli",
        }
    }

    pub fn source(self) -> PathBuf {
        Path::new("crates").join(self.name())
    }

    pub fn stage(self, edition: Edition) -> PathBuf {
        files::target_dir().join(if edition == Edition::Store { "stage-store" } else { "stage" }).join(self.name())
    }

    /// Where the compiler leaves it.
    fn compiled(self, speed: Speed) -> PathBuf {
        match (self, speed) {
            (Self::Cli, Speed::Quick) => files::target_dir().join(format!("debug/tabwright{EXE_SUFFIX}")),
            (Self::Cli, Speed::Optimised) => files::target_dir().join(format!("release/tabwright{EXE_SUFFIX}")),
            _ => files::target_dir().join(wasm::TARGET).join(self.profile(speed)).join(format!("{}.wasm", self.name())),
        }
    }

    fn profile(self, speed: Speed) -> &'static str {
        match (self, speed) {
            (Self::Cli, Speed::Quick) => "dev",
            (Self::Cli, Speed::Optimised) => "release",
            (Self::Content, Speed::Optimised) => "content",
            _ => "wasm",
        }
    }

    /// Turns what the compiler made into the part's files.
    fn finish(self, speed: Speed, edition: Edition) -> Result<()> {
        let (compiled, stage) = (self.compiled(speed), self.stage(edition));
        // The steps after the compiler take longer than an incremental compilation, so skip them when they would
        // give the same files.
        let stamp = stage.join(".stamp");
        let inputs = self.fingerprint(&compiled)?;
        if fs::read(&stamp).is_ok_and(|earlier| earlier == inputs) {
            return Ok(());
        }
        files::empty_dir(&stage)?;
        match self {
            Self::Cli => drop(fs::copy(&compiled, stage.join(format!("tabwright{EXE_SUFFIX}")))?),
            Self::Content => content::build(&compiled, &stage, speed)?,
            Self::Panel => wasm::bind(&compiled, self.name(), Glue::Module, &stage, speed)?,
            Self::Background | Self::Pdf => wasm::bind(&compiled, self.name(), Glue::Factory, &stage, speed)?,
        }
        files::write(stamp, inputs)
    }

    fn fingerprint(self, compiled: &Path) -> Result<Vec<u8>> {
        let mut inputs = vec![compiled.to_owned(), std::env::current_exe()?];
        inputs.extend((self == Self::Content).then(|| content::LOADER.into()));
        let times = inputs.iter().map(|path| fs::metadata(path)?.modified()).collect::<Result<Vec<_>, _>>()?;
        Ok(format!("{times:?} {}", wasm::keeps_names()).into_bytes())
    }
}

/// These share their dependencies.
const LARGE_MODULES: [Part; 3] = [Part::Background, Part::Panel, Part::Pdf];

pub fn build(parts: &[Part], speed: Speed, edition: Edition) -> Result<()> {
    for group in [&[Part::Content][..], &LARGE_MODULES, &[Part::Cli]] {
        let wanted: Vec<Part> = group.iter().copied().filter(|part| parts.contains(part)).collect();
        match wanted[..] {
            [] => {}
            [Part::Cli] => compile_binary(speed)?,
            _ => compile_wasm(group, &wanted, speed, edition)?,
        }
        for part in wanted {
            part.finish(speed, edition)?;
        }
    }
    Ok(())
}

/// Cargo gives a dependency the features that all the named packages ask for. So the whole `group` is always named,
/// which keeps one compiled copy of each dependency, and the modules that are `wanted` are picked as targets.
fn compile_wasm(group: &[Part], wanted: &[Part], speed: Speed, edition: Edition) -> Result<()> {
    let mut cargo = cargo(group.iter().map(|part| format!("tabwright-{}", part.name())));
    for part in wanted {
        if edition == Edition::Store {
            cargo.args(["--features", &format!("tabwright-{}/store", part.name())]);
        }
        match part {
            Part::Background | Part::Panel => cargo.args(["--bin", part.name()]),
            _ => cargo.arg("--lib"),
        };
    }
    cargo.args(["--target", wasm::TARGET, "--profile", group[0].profile(speed)]).args(without_home_path());
    if speed == Speed::Quick {
        // Unoptimised, the content module is too large for wasm2js.
        let level = if group == [Part::Content] { 1 } else { 0 };
        for package in linked::members()? {
            for setting in [&format!("opt-level={level}"), "incremental=true", "codegen-units=256"] {
                cargo.args(["--config", &format!("profile.wasm.package.{package}.{setting}")]);
            }
        }
    }
    files::run(&mut cargo)
}

/// The binary links these for their tools' declarations, and runs none of the tools. Optimising them takes many minutes.
const DECLARING: [&str; 7] = ["agent", "app", "page", "research", "schedules", "tools", "workflows"];

fn compile_binary(speed: Speed) -> Result<()> {
    let mut cargo = cargo(["tabwright".into()]);
    cargo.args(["--profile", Part::Cli.profile(speed)]);
    // A quick build keeps the flags of `cargo test`, whose compiled dependencies it shares.
    if speed == Speed::Optimised {
        cargo.args(without_home_path());
        for name in DECLARING {
            cargo.args(["--config", &format!("profile.release.package.tabwright-{name}.opt-level=0")]);
        }
    }
    files::run(&mut cargo)
}

fn cargo(packages: impl IntoIterator<Item = String>) -> Command {
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.arg("build").args(packages.into_iter().flat_map(|package| ["--package".into(), package]));
    // For builds that tests make, such as the one that can switch a safety rule off.
    if let Ok(features) = std::env::var("TABWRIGHT_FEATURES") {
        cargo.args(["--features", &features]);
    }
    cargo
}

/// Panic messages hold the paths of dependencies, which would make the bytes depend on who builds them.
fn without_home_path() -> Vec<String> {
    let default = || Some(std::env::home_dir()?.join(".cargo"));
    let Some(home) = std::env::var_os("CARGO_HOME").map(PathBuf::from).or_else(default) else { return Vec::new() };
    let flags = serde_json::json!([format!("--remap-path-prefix={}=/cargo", home.display())]);
    vec!["--config".into(), format!("target.'cfg(all())'.rustflags={flags}")]
}
