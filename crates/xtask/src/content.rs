//! The two forms of the content module, each a single script. Chrome refuses WebAssembly in a content script under
//! a strict content security policy, so the second form is the same module translated to JavaScript.

use std::{fs, path::Path};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};

use crate::{
    files,
    parts::Speed,
    wasm::{self, Glue, binaryen, replace_once},
};

pub const LOADER: &str = "crates/content/static/loader.js";

/// Every page that the agent touches pays for the module.
const MAX_BYTES: usize = 600_000;

/// Low memory is the far end of the stack, and so unused.
const SHRINK: &[&str] = &["--low-memory-unused", "--zero-filled-memory", "-Oz"];

pub fn build(compiled: &Path, out: &Path, speed: Speed) -> Result<()> {
    let (glue, mut output) = wasm::generate(compiled, "content", Glue::Script, speed)?;
    let glue = replace_once(&glue, "queueMicrotask(getObject(", "runSoon(getObject(")?;
    let (binary, translated) = (out.join("content.wasm"), out.join("content.js"));
    files::write(&binary, output.wasm_mut().emit_wasm())?;
    let mut translate = binaryen("wasm2js", &binary, &translated);
    if speed == Speed::Optimised {
        files::run(binaryen("wasm-opt", &binary, &binary).args(SHRINK))?;
        translate.arg("-O");
    }
    files::run(&mut translate)?;

    let module = files::read(&binary)?;
    let shared = format!("{glue}\n{}", files::read_text(LOADER)?);
    files::write(out.join("content-wasm.js"), script(&shared, &wasm_form(&module)))?;
    files::write(out.join("content-js.js"), script(&shared, &js_form(&files::read_text(&translated)?)?))?;
    fs::remove_file(binary)?;
    fs::remove_file(translated)?;
    if speed == Speed::Optimised {
        println!("The content module is {} bytes, of a budget of {MAX_BYTES}.", module.len());
        ensure!(module.len() <= MAX_BYTES, "the content module is over its budget; move some work to the background");
    }
    Ok(())
}

/// Injecting the glue twice would throw, so it sits in a function that runs once.
fn script(shared: &str, form: &str) -> String {
    format!("globalThis.tabwrightLoaded || (() => {{\n{shared}\n{form}\n}})();\n")
}

/// A content script cannot fetch a file of its extension unless pages can too, so the module is embedded.
fn wasm_form(module: &[u8]) -> String {
    format!(
        "const encoded = '{}';
return load(() => {{
  // Compiling the empty module finds out, before any decoding, whether the page allows WebAssembly.
  new WebAssembly.Module(Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0));
  return Uint8Array.fromBase64?.(encoded) ?? Uint8Array.from(atob(encoded), (byte) => byte.charCodeAt(0));
}});",
        BASE64_STANDARD.encode(module)
    )
}

/// Turns wasm2js's ES module into a stand-in for the two `WebAssembly` classes that the glue uses.
fn js_form(translated: &str) -> Result<String> {
    let (code, _exports) = translated.split_once("var retasmFunc =").context("wasm2js no longer ends as expected")?;
    let code: Vec<&str> =
        code.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("import ")).collect();
    let code = code.join("\n");
    ensure!(code.contains("function asmFunc(imports)"), "wasm2js no longer defines asmFunc(imports)");
    // The glue notices that memory has grown only when the old buffer is detached, and wasm2js merely copies it.
    let code =
        replace_once(&code, "var newBuffer = new ArrayBuffer(", "var newBuffer = buffer.transferToFixedLength(")?;
    let code = replace_once(&code, "newHEAP8.set(HEAP8);", "")?;
    Ok(format!(
        "{code}
const WebAssembly = {{ Module: class {{}}, Instance: class {{ constructor(_, imports) {{ this.exports = asmFunc(imports); }} }} }};
return load(() => new WebAssembly.Module());"
    ))
}
