//! From the compiler's module to one that a browser loads.

use std::{path::Path, process::Command};

use anyhow::{Context, Result};
use wasm_bindgen_cli_support::{Bindgen, Output};

use crate::{files, parts::Speed};

pub const TARGET: &str = "wasm32-unknown-unknown";

/// What the compiler uses, given the flags in `.cargo/config.toml`.
const FEATURES: [&str; 4] =
    ["--enable-bulk-memory", "--enable-nontrapping-float-to-int", "--enable-sign-ext", "--enable-mutable-globals"];

#[derive(Clone, Copy)]
pub enum Glue {
    /// An ES module.
    Module,
    /// A classic script that defines one name, such as `tabwrightContent`.
    Script,
    /// A classic script that defines one function, each call of which gives glue for another instance. After
    /// its `halt()`, no callback enters that instance again.
    Factory,
}

/// Writes `NAME_glue.js` and `NAME_bg.wasm` into `out`.
pub fn bind(compiled: &Path, name: &str, glue: Glue, out: &Path, speed: Speed) -> Result<()> {
    let (script, mut output) = generate(compiled, name, glue, speed)?;
    let path = out.join(format!("{name}_bg.wasm"));
    files::write(&path, output.wasm_mut().emit_wasm())?;
    if speed == Speed::Optimised {
        files::run(binaryen("wasm-opt", &path, &path).arg("-O1"))?;
    }
    files::write(out.join(format!("{name}_glue.js")), script)
}

pub fn generate(compiled: &Path, name: &str, glue: Glue, speed: Speed) -> Result<(String, Output)> {
    let mut bindgen = Bindgen::new();
    bindgen.input_bytes(name, without_feature_list(&files::read(compiled)?)?).typescript(false);
    bindgen.remove_name_section(speed == Speed::Optimised && !keeps_names()).remove_producers_section(true);
    match glue {
        Glue::Module => bindgen.web(true)?,
        Glue::Script | Glue::Factory => bindgen.no_modules(true)?,
    };
    let output = bindgen.generate_output()?;
    let global = format!("tabwright{}{}", name[..1].to_uppercase(), &name[1..]);
    let script = match glue {
        Glue::Module => output.js().to_owned(),
        Glue::Script => replace_once(output.js(), "let wasm_bindgen =", &format!("let {global} ="))?,
        Glue::Factory => format!(
            "function {global}() {{
{}
return wasm_bindgen;
}}
",
            replace_once(output.js(), "{ initSync }, exports", "{ initSync, halt() { wasm = undefined; } }, exports")?
        ),
    };
    Ok((script, output))
}

/// With `TABWRIGHT_NAMES` set, an optimised module keeps the names of its functions, for a profiler.
pub fn keeps_names() -> bool {
    std::env::var_os("TABWRIGHT_NAMES").is_some()
}

pub fn binaryen(tool: &str, input: &Path, output: &Path) -> Command {
    let mut command = Command::new(tool);
    command.args(FEATURES).arg(input).arg("-o").arg(output);
    command
}

/// Edits generated code, and fails if a new version of its generator has made the edit miss.
pub fn replace_once(text: &str, old: &str, new: &str) -> Result<String> {
    let count = text.matches(old).count();
    anyhow::ensure!(count == 1, "generated code holds `{old}` {count} times, not once; update this build step");
    Ok(text.replacen(old, new, 1))
}

/// The prebuilt standard library claims reference types, although our code is compiled without them. Seeing the
/// claim, wasm-bindgen would add a second table, which wasm2js refuses.
fn without_feature_list(module: &[u8]) -> Result<Vec<u8>> {
    const FEATURE_LIST: &[u8] = b"\x0ftarget_features";
    let (header, mut rest) = module.split_at_checked(8).context("the module has no header")?;
    let mut kept = header.to_vec();
    while let Some(&id) = rest.first() {
        let digits = 1 + rest[1..].iter().position(|byte| byte & 0x80 == 0).context("a section has no size")?;
        let size = rest[1..=digits].iter().rev().fold(0, |size, byte| size << 7 | usize::from(byte & 0x7f));
        let (section, after) = rest.split_at_checked(1 + digits + size).context("a section is cut short")?;
        if id != 0 || !section[1 + digits..].starts_with(FEATURE_LIST) {
            kept.extend(section);
        }
        rest = after;
    }
    Ok(kept)
}
