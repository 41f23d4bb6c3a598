//! Chrome keeps a service worker's scripts for as long as the worker's address stays the same, whatever has become of
//! the files or the version. Old scripts would then meet new WebAssembly, so the worker is named after the scripts.

use std::{fs, io, path::Path};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::home::hex;

pub fn name_after_scripts(extension: &Path) -> io::Result<()> {
    let manifest_file = extension.join("manifest.json");
    let mut manifest: Value = serde_json::from_slice(&fs::read(&manifest_file)?)?;
    let Some(Value::String(worker)) = manifest.pointer_mut("/background/service_worker") else { return Ok(()) };
    let renamed = format!("{}-{}.js", worker.trim_end_matches(".js"), digest_of_scripts(extension)?);
    fs::rename(extension.join(&worker), extension.join(&renamed))?;
    *worker = renamed;
    fs::write(manifest_file, manifest.to_string())
}

fn digest_of_scripts(extension: &Path) -> io::Result<String> {
    let mut scripts = fs::read_dir(extension)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    // The content module's scripts are large, and are read afresh for each page.
    scripts.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".js") && !name.starts_with("content-")
    });
    scripts.sort();
    let mut digest = Sha256::new();
    for script in scripts {
        digest.update(fs::read(script)?);
    }
    Ok(hex(&digest.finalize()[..8]))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn worker_with(glue: &str) -> String {
        let folder = tempfile::tempdir().unwrap();
        let manifest = r#"{"background": {"service_worker": "shim.js"}}"#;
        for (name, text) in [("manifest.json", manifest), ("shim.js", "shim"), ("glue.js", glue)] {
            fs::write(folder.path().join(name), text).unwrap();
        }
        name_after_scripts(folder.path()).unwrap();
        let manifest: Value = serde_json::from_slice(&fs::read(folder.path().join("manifest.json")).unwrap()).unwrap();
        let worker = manifest["background"]["service_worker"].as_str().unwrap();
        assert_eq!(fs::read_to_string(folder.path().join(worker)).unwrap(), "shim");
        worker.into()
    }

    #[test]
    fn the_name_changes_with_an_imported_script_and_only_then() {
        assert_eq!(worker_with("one"), worker_with("one"));
        assert_ne!(worker_with("one"), worker_with("two"));
    }
}
