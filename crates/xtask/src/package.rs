//! The files of a release. The same sources and toolchain give the same bytes: entries are sorted, and carry no time
//! or owner.

use std::{
    env::consts::{ARCH, OS},
    io::{Cursor, Write},
    path::Path,
};

use anyhow::{Result, ensure};
use flate2::{Compression, write::GzEncoder};
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::{assemble::VERSION, files, notices, wasm};

pub const EXTENSIONS: [(&str, &str); 3] = [("chrome", "zip"), ("chrome-readonly", "zip"), ("firefox", "xpi")];
const MAX_EXTENSION_BYTES: usize = 15_000_000;

pub fn all() -> Result<()> {
    let in_extension = extension_notices()?;
    files::write(Path::new("dist/bin").join(notices::FILE), notices::text(&["tabwright"], "host-tuple")?)?;
    for (name, suffix) in EXTENSIONS {
        files::write(Path::new("dist").join(name).join(notices::FILE), &in_extension)?;
        let package = zip(&Path::new("dist").join(name))?;
        ensure!(package.len() < MAX_EXTENSION_BYTES, "the {name} package is {} bytes, over its budget", package.len());
        save(&format!("tabwright-{VERSION}-{name}.{suffix}"), &package)?;
    }
    let name = format!("tabwright-{VERSION}-{OS}-{ARCH}");
    save(&format!("{name}.tar.gz"), &archive(&name)?)
}

pub fn extension_notices() -> Result<String> {
    notices::text(&["tabwright-content", "tabwright-background", "tabwright-panel", "tabwright-pdf"], wasm::TARGET)
}

pub fn save(name: &str, bytes: &[u8]) -> Result<()> {
    println!("dist/{name}: {} bytes", bytes.len());
    files::write(Path::new("dist").join(name), bytes)
}

fn portable(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

pub fn zip(root: &Path) -> Result<Vec<u8>> {
    let options = SimpleFileOptions::default().last_modified_time(zip::DateTime::default());
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for file in files::list(root)? {
        let bytes = files::read(root.join(&file))?;
        let mode = if bytes.starts_with(b"#!/") { 0o755 } else { 0o644 };
        zip.start_file(portable(&file), options.unix_permissions(mode))?;
        zip.write_all(&bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// Laid out as `dist/` is, because the binary looks for the extensions beside its own folder.
fn archive(name: &str) -> Result<Vec<u8>> {
    let mut tar = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::best()));
    let mut add = |from: &Path, to: &Path, mode| -> Result<()> {
        let bytes = files::read(from)?;
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(mode);
        // Some tools take a time of zero for an error.
        header.set_mtime(1_000_000_000);
        header.set_uid(0);
        header.set_gid(0);
        Ok(tar.append_data(&mut header, Path::new(name).join(to), bytes.as_slice())?)
    };
    for folder in ["bin"].into_iter().chain(EXTENSIONS.map(|(name, _)| name)) {
        let root = Path::new("dist").join(folder);
        for file in files::list(&root)? {
            let is_program = folder == "bin" && file != Path::new(notices::FILE);
            add(&root.join(&file), &Path::new(folder).join(file), if is_program { 0o755 } else { 0o644 })?;
        }
    }
    let docs = files::list(Path::new("docs"))?.into_iter().map(|file| Path::new("docs").join(file));
    for file in docs.chain(["LICENSE".into(), "README.md".into()]) {
        add(&file, &file, 0o644)?;
    }
    Ok(tar.into_inner()?.finish()?)
}
