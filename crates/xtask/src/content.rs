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
    let names = wasm::keeps_names().then_some("-g");
    let mut translate = binaryen("wasm2js", &binary, &translated);
    translate.args(names);
    if speed == Speed::Optimised {
        files::run(binaryen("wasm-opt", &binary, &binary).args(SHRINK).args(names))?;
        translate.arg("-O");
    }
    files::run(&mut translate)?;

    let module = files::read(&binary)?;
    let shared = format!("{glue}\n{}", files::read_text(LOADER)?);
    files::write(out.join("content-wasm.js"), script(&shared, &wasm_form(&module)))?;
    files::write(out.join("content-js.js"), script(&shared, &js_form(&files::read_text(&translated)?)?))?;
    fs::remove_file(binary)?;
    fs::remove_file(translated)?;
    if speed == Speed::Optimised && names.is_none() {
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
    ensure!(code.contains("function asmFunc(imports)"), "wasm2js no longer defines asmFunc(imports)");
    // The glue notices that memory has grown only when the old buffer is detached, and wasm2js merely copies it.
    let code = replace_once(code, "var newBuffer = new ArrayBuffer(", "var newBuffer = buffer.transferToFixedLength(")?;
    let code = replace_once(&code, "newHEAP8.set(HEAP8);", "")?;
    let lines = code.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("import "));
    let code = lines.map(shorten).collect::<Vec<_>>().join("\n");
    Ok(format!(
        "{code}
const WebAssembly = {{ Module: class {{}}, Instance: class {{ constructor(_, imports) {{ this.exports = asmFunc(imports); }} }} }};
return load(() => new WebAssembly.Module());"
    ))
}

/// One line of wasm2js's with no needless space, and its commonest words cut. The browser reads the script from the
/// disk and sends it to the page for each document, which takes time by the byte.
fn shorten(line: &str) -> String {
    const WORDS: [(&str, &str); 3] = [("HEAP32", "H"), ("HEAPU8", "U"), ("HEAP8", "B")];
    const STARTS: [(&str, &str); 4] =
        [("global$", "g$"), ("wasm2js_i32$", "w$"), ("i64toi32_i32$", "x$"), ("block", "b$")];
    if line.contains(['"', '\'', '`']) {
        return line.into();
    }
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '$' | '.');
    let (mut short, mut rest) = (String::new(), line);
    while let Some(first) = rest.chars().next() {
        let length = if is_word(first) { rest.find(|it| !is_word(it)).unwrap_or(rest.len()) } else { first.len_utf8() };
        let (token, after) = rest.split_at(length);
        rest = after;
        let (head, tail) = token.split_at(token.find('.').unwrap_or(token.len()));
        let numbered = |(long, brief): &(&str, &str)| {
            let number = head.strip_prefix(long).filter(|number| number.bytes().all(|byte| byte.is_ascii_digit()))?;
            Some(format!("{brief}{number}{tail}"))
        };
        if token == " " {
            let (before, next) = (short.chars().next_back().unwrap_or(' '), rest.chars().next().unwrap_or(' '));
            if (is_word(before) && is_word(next)) || (before == next && matches!(next, '+' | '-')) {
                short.push(' ');
            }
        } else if let Some((_, brief)) = WORDS.iter().find(|(long, _)| *long == head) {
            short.extend([brief, tail]);
        } else if let Some(local) = token.strip_prefix('$').and_then(|name| name.strip_suffix("_1")) {
            short.extend(["_", local]);
        } else {
            short += STARTS.iter().find_map(numbered).as_deref().unwrap_or(token);
        }
    }
    short
}
