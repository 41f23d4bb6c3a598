//! The packages for the browsers' stores, and the source archive that Mozilla asks for with one. They are those of
//! `dist/`, without what a store would refuse: see `docs/stores.md`.

use std::{fmt::Write, fs, path::Path, process::Command};

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};

use crate::{
    assemble::{self, VERSION},
    files, notices, package,
    parts::{self, Edition, Part, Speed},
};

const PARTS: [Part; 2] = [Part::Content, Part::Background];
const DECODER: &str = "base64DecodeToExistingUint8Array(";
const COPIER: &str = "function copyBytes(array, offset, text) {
for (var i = 0; i < text.length; i++) array[offset + i] = text.charCodeAt(i);
return array;
}";

pub fn all(speed: Speed) -> Result<()> {
    parts::build(&PARTS, speed, Edition::Store)?;
    let (root, licences) = (Path::new("dist/store"), package::extension_notices()?);
    files::empty_dir(root)?;
    for (name, suffix) in package::EXTENSIONS {
        let out = root.join(name);
        files::copy_dir(&Path::new("dist").join(name), &out)?;
        for part in PARTS {
            assemble::copy_stage(part, Edition::Store, &out)?;
        }
        if name != "firefox" {
            without_base64(&out)?;
        }
        files::write(out.join(notices::FILE), &licences)?;
        package::save(&format!("store/tabwright-{VERSION}-{name}.{suffix}"), &package::zip(&out)?)?;
    }
    // A build from the source archive has no list of the sources, and needs no second archive.
    if Path::new(".git").exists() {
        package::save(&format!("store/tabwright-{VERSION}-source.zip"), &sources()?)?;
    }
    Ok(())
}

/// The Chrome Web Store takes Base64 for obfuscation. So the content module ships as JavaScript alone, with its data as
/// plain strings.
fn without_base64(extension: &Path) -> Result<()> {
    files::write(extension.join("content-wasm.js"), "// This package has only content-js.js.\nfalse;\n")?;
    let file = extension.join("content-js.js");
    let script = files::read_text(&file)?;
    let changed = "wasm2js no longer decodes its data as expected";
    let (head, rest) = script.split_once("var base64ReverseLookup").context(changed)?;
    let (_decoder, rest) = rest.split_once("return uint8Array;\n}").context(changed)?;
    let mut calls = rest.split(DECODER);
    let mut plain = format!("{head}{COPIER}{}", calls.next().unwrap_or_default());
    for call in calls {
        let (arguments, rest) = call.split_once('"').context(changed)?;
        let (encoded, rest) = rest.split_once('"').context(changed)?;
        write!(plain, "copyBytes({arguments}\"{}\"{rest}", BASE64_STANDARD.decode(encoded)?.escape_ascii())?;
    }
    files::write(file, plain)
}

/// The files that git tracks, and `tool-versions`, which makes `./dev` use the very tools of this build.
fn sources() -> Result<Vec<u8>> {
    let copy = files::target_dir().join("source");
    files::empty_dir(&copy)?;
    for file in output("git", &["ls-files", "-z"])?.split_terminator('\0') {
        fs::create_dir_all(copy.join(file).parent().unwrap_or(&copy))?;
        fs::copy(file, copy.join(file)).with_context(|| format!("cannot copy {file}"))?;
    }
    let (rust, binaryen) = (output("rustc", &["--version"])?, output("wasm-opt", &["--version"])?);
    let word =
        |text: &str, index| text.split_whitespace().nth(index).map(str::to_owned).context("no version was given");
    files::write(copy.join("tool-versions"), format!("rust={}\nbinaryen={}\n", word(&rust, 1)?, word(&binaryen, 2)?))?;
    package::zip(&copy)
}

fn output(program: &str, arguments: &[&str]) -> Result<String> {
    let output = Command::new(program).args(arguments).output().with_context(|| format!("cannot start {program}"))?;
    ensure!(output.status.success(), "{program} failed");
    Ok(String::from_utf8(output.stdout)?)
}
