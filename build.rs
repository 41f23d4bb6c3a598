//! Checks `adapters/` and `skills/`, and compiles them into the catalog crate.

#[path = "crates/catalog/src/skills/document.rs"]
mod document;
#[path = "crates/catalog/src/adapters/rules.rs"]
mod rules;

use std::{env, fmt::Write, fs, path::Path, process::ExitCode};

use document::Document;
use rules::{Address, Rules};
use serde::Deserialize;

type Result<T> = std::result::Result<T, String>;

/// The Chrome Web Store refuses whatever helps to download from YouTube.
const NOT_IN_STORES: &[&str] = &["freeskillz"];

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AdapterFile {
    category: Category,
    /// Lower ranks match first. Adapters of one rank may not overlap.
    #[serde(default)]
    rank: u8,
    rules: Vec<String>,
    matches: Vec<String>,
    misses: Vec<String>,
    notes: Vec<String>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Category {
    General,
    Finance,
}

struct Adapter {
    name: String,
    file: AdapterFile,
    rules: Rules,
}

fn main() -> ExitCode {
    let Err(fault) = build() else { return ExitCode::SUCCESS };
    eprintln!("{fault}");
    ExitCode::FAILURE
}

fn build() -> Result<()> {
    let mut adapters = read_all("adapters", "toml", parse_adapter)?;
    adapters.sort_by_key(|adapter| adapter.file.rank);
    for adapter in &adapters {
        check_examples(adapter, &adapters).map_err(|fault| format!("adapters/{}.toml: {fault}", adapter.name))?;
    }
    write("adapters.rs", &adapters_source(&adapters))?;
    let mut skills = read_all("skills", "md", parse_skill)?;
    if env::var_os("CARGO_FEATURE_STORE").is_some() {
        skills.retain(|(name, ..)| !NOT_IN_STORES.contains(&name.as_str()));
    }
    write("skills.rs", &format!("&{skills:?}"))
}

/// Parses each `folder/NAME.extension`, in the order of their names.
fn read_all<T>(folder: &str, extension: &str, parse: fn(&str, &str) -> Result<T>) -> Result<Vec<T>> {
    // Cargo runs this script in crates/catalog.
    let directory = Path::new("../..").join(folder);
    println!("cargo::rerun-if-changed={}", directory.display());
    let entries = fs::read_dir(&directory).map_err(|fault| format!("{folder}/: {fault}"))?;
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.retain(|path| path.extension().is_some_and(|found| found == extension));
    paths.sort();
    let read = |path: &Path, name: &str| {
        if !name.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-') {
            return Err("A file's name is lower-case letters, digits and hyphens.".into());
        }
        parse(name, &fs::read_to_string(path).map_err(|fault| fault.to_string())?)
    };
    paths
        .iter()
        .map(|path| {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            read(path, &name).map_err(|fault| format!("{folder}/{name}.{extension}: {fault}"))
        })
        .collect()
}

fn parse_adapter(name: &str, text: &str) -> Result<Adapter> {
    let file: AdapterFile = toml::from_str(text).map_err(|fault| fault.to_string())?;
    if !(4..=8).contains(&file.notes.len()) || file.notes.iter().any(|note| !(1..=200).contains(&note.len())) {
        return Err("An adapter has 4 to 8 notes of up to 200 bytes.".into());
    }
    if file.matches.is_empty() || file.misses.is_empty() {
        return Err("An adapter needs URLs under both `matches` and `misses`.".into());
    }
    Ok(Adapter { name: name.into(), rules: Rules::parse(&file.rules)?, file })
}

/// Checks the file's shape. The crate's tests check that none of its tools is skipped.
fn parse_skill(id: &str, text: &str) -> Result<(String, String)> {
    let text = text.replace("\r\n", "\n");
    let document = Document::parse(&text);
    if document.name.is_none() && document.title().is_none() || document.first_paragraph().is_empty() {
        return Err("A skill needs a heading and a paragraph.".into());
    }
    if document.unclosed || document.skill_blocks.len() != 1 {
        return Err("A skill needs one webbrain-skill block, and every block must be closed.".into());
    }
    Ok((id.into(), text))
}

fn check_examples(adapter: &Adapter, all: &[Adapter]) -> Result<()> {
    for url in &adapter.file.misses {
        if adapter.rules.matches(&address(url)) {
            return Err(format!("{url} is under `misses`, but matches."));
        }
    }
    if let Some(url) = adapter.file.matches.iter().find(|url| !adapter.rules.matches(&address(url))) {
        return Err(format!("{url} is under `matches`, but does not match."));
    }
    // A made-up address for each rule finds the shadowed ones that no example covers.
    let spelled = adapter.file.rules.iter().filter(|rule| !rule.starts_with('!')).flat_map(|rule| rules::expand(rule));
    let samples = spelled.flatten().map(|rule| rule.replace('*', "x").replace("/#", "/1").replace("/$", "/"));
    let rivals = || all.iter().filter(|other| other.name != adapter.name && other.file.rank <= adapter.file.rank);
    for url in adapter.file.matches.iter().cloned().chain(samples) {
        if let Some(rival) = rivals().find(|other| other.rules.matches(&address(&url))) {
            return Err(format!("{url} is shadowed by {}. Narrow a rule, or change a `rank`.", rival.name));
        }
    }
    Ok(())
}

/// Enough for the plain URLs of these files. The crate's tests put the same examples through the real parser.
fn address(url: &str) -> Address {
    let url = url.trim_start_matches("https://").split('#').next().unwrap_or_default();
    let (place, query) = url.split_once('?').unwrap_or((url, ""));
    let mut parts = place.split('/').filter(|part| !part.is_empty()).map(String::from);
    let query = query.split('&').filter_map(|pair| pair.split_once('=')).map(|(k, v)| (k.into(), v.into())).collect();
    Address { host: parts.next().unwrap_or_default(), segments: parts.collect(), query }
}

fn adapters_source(adapters: &[Adapter]) -> String {
    let mut source = String::from("&[\n");
    for Adapter { name, file: AdapterFile { category, rules, matches, misses, notes, .. }, .. } in adapters {
        let finance = *category == Category::Finance;
        let _ = writeln!(
            source,
            "Builtin {{ name: {name:?}, finance: {finance}, rules: &{rules:?}, notes: &{notes:?}, \
             #[cfg(test)] matches: &{matches:?}, #[cfg(test)] misses: &{misses:?} }},"
        );
    }
    source + "]"
}

fn write(name: &str, source: &str) -> Result<()> {
    let directory = env::var("OUT_DIR").map_err(|fault| fault.to_string())?;
    fs::write(Path::new(&directory).join(name), source).map_err(|fault| format!("{name}: {fault}"))
}
