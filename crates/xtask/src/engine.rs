//! The built-in model's engine, from the npm package of wllama.
//!
//! wllama makes its workers from strings and can load a fallback from a CDN. An extension may do neither, so the
//! workers become files and the addresses go. The build fails if an edit no longer applies.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::{files, wasm::replace_once};

const PACKAGE: &str = "node_modules/@wllama/wllama";

const NEW_WORKER: &str = r#"new Worker(new URL("worker.js", import.meta.url), { type: "module", name: JSON.stringify({ ...runOptions, noWebGPU: this.resources.noWebGPU }) })"#;
const WORKER_START: &str = r#"const RUN_OPTIONS = JSON.parse(self.name);
if (RUN_OPTIONS.noWebGPU) Object.defineProperty(navigator, "gpu", { value: { requestAdapter: async () => null } });"#;

fn source(file: &str) -> Result<String> {
    files::read_text(Path::new(PACKAGE).join(file)).context("wllama is not installed; `npm ci` installs it")
}

pub fn add_to(extension: &Path) -> Result<()> {
    let out = extension.join("wllama");
    fs::create_dir_all(&out)?;
    files::write(out.join("index.js"), library(&source("esm/index.js")?)?)?;
    let (glue, worker) = (source("src/wasm/wllama.js")?, source("src/workers-code/llama-cpp.js")?);
    let inner = replace_once(&glue, "var Module=", "var ___Module=")?;
    files::write(
        out.join("worker.js"),
        format!("{WORKER_START}\nfunction wModuleInit() {{ {inner}; return Module; }}\n{worker}"),
    )?;
    files::write(out.join("thread.js"), glue)?;
    files::write(out.join("wllama.wasm"), files::read(Path::new(PACKAGE).join("esm/wasm/wllama.wasm"))?)
}

fn library(script: &str) -> Result<String> {
    let lines = script.lines().map(|line| match (line.split_once("_CODE = "), line.split_once("\"https://cdn.")) {
        (Some((name, _)), _) if name.starts_with("var ") => format!("{name}_CODE = \"\";\n"),
        (_, Some((field, _))) => format!("{field}\"\",\n"),
        _ => format!("{line}\n"),
    });
    let script = replace_once(&String::from_iter(lines), "createWorker(completeCode)", NEW_WORKER)?;
    ensure!(!script.contains("jsdelivr"), "wllama still names a CDN");
    let threads = r#"new Blob([moduleCode], { type: "text/javascript" })"#;
    replace_once(&script, threads, r#"new URL("thread.js", import.meta.url).href"#)
}

/// Each library with its licence. The package holds llama.cpp compiled, without the file of its like licence.
pub fn notices() -> Result<[(String, String); 2]> {
    let (about, licence): (Value, _) = (serde_json::from_str(&source("package.json")?)?, source("LICENCE")?);
    let version = about["version"].as_str().unwrap_or_default();
    let holder = licence.lines().find(|line| line.starts_with("Copyright")).context("wllama's licence has changed")?;
    let of_llama = licence.replace(holder, "Copyright (c) 2023-2026 The ggml authors");
    Ok([
        (format!("wllama {version} (MIT) https://github.com/ngxson/wllama"), licence.trim().into()),
        ("llama.cpp (MIT) https://github.com/ggml-org/llama.cpp".into(), of_llama.trim().into()),
    ])
}
