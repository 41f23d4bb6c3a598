//! A launched browser's profile, and the copy of the extension that lives in it.

use std::{
    env,
    fs::{self, File},
    io,
    path::{Path, PathBuf},
    time::Duration,
};

use protocol::{
    Result, bail,
    bridge::{LAUNCH_FILE, Launch},
    text::clip,
};

use super::{snap::Snap, worker};
use crate::{
    home::{failed, random_hex, try_lock, write_private},
    note, os, wire,
};

const TEMPORARY: &str = "tabwright-profile-";
const LOCK: &str = "tabwright.lock";
/// Chrome derives an unpacked extension's id, and so its storage, from this path.
const EXTENSION: &str = "tabwright-extension";
const LOG: &str = "tabwright-browser.log";

pub struct Profile {
    pub path: PathBuf,
    pub temporary: bool,
    lock: Option<File>,
}

impl Profile {
    pub fn open(named: Option<&Path>, snap: Option<&Snap>) -> Result<Self> {
        let path = match named {
            Some(named) => within_sight(named, snap),
            None => {
                let folder = snap.map_or_else(env::temp_dir, Snap::folder);
                remove_abandoned(&folder);
                folder.join(format!("{TEMPORARY}{}", random_hex(6)))
            }
        };
        let path =
            os::create_private_dir(&path).and_then(|()| std::path::absolute(&path)).map_err(failed("create", &path))?;
        let lock = try_lock(&path.join(LOCK))?;
        if lock.is_none() {
            bail!(
                NotConnected,
                "The profile {} is in use by another command. End that, or use another.",
                path.display()
            );
        }
        Ok(Self { path, temporary: named.is_none(), lock })
    }

    /// Copies the extension, and adds the file that tells it where the hub is and who answers its prompts.
    pub fn add_extension(&self, source: &Path, launch: &Launch) -> Result<PathBuf> {
        let copy = self.path.join(EXTENSION);
        if let (Ok(profile), Ok(source)) = (self.path.canonicalize(), source.canonicalize())
            && (profile.starts_with(&source) || source.starts_with(profile.join(EXTENSION)))
        {
            bail!(InvalidArgument, "The profile and the extension lie inside each other. Give separate folders.");
        }
        let _ = fs::remove_dir_all(&copy);
        copy_dir(source, &copy).map_err(failed("copy the extension to", &copy))?;
        worker::name_after_scripts(&copy).map_err(failed("prepare the extension in", &copy))?;
        write_private(&copy.join(LAUNCH_FILE), wire::json(launch).as_bytes())?;
        Ok(copy)
    }

    /// The file for the browser's own output, which must stay off this program's.
    pub fn log(&self) -> Result<File> {
        let path = self.path.join(LOG);
        File::create(&path).map_err(failed("write", &path))
    }

    /// The end of the browser's output, as a sentence.
    pub fn last_words(&self) -> String {
        let log = fs::read(self.path.join(LOG)).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        // After its reason, Chromium goes on about its crash reporter.
        let reason = log.lines().find(|line| line.contains(":FATAL:") || line.contains("No usable sandbox"));
        let lines: Vec<_> = match reason {
            Some(reason) => vec![clip(reason, 800)],
            None => log.lines().filter(|line| !line.trim().is_empty()).map(|line| clip(line, 200)).collect(),
        };
        match &lines[lines.len().saturating_sub(3)..] {
            [] => String::new(),
            last => format!("It said: \"{}\". ", last.join(" / ")),
        }
    }

    pub fn is_roots(&self) -> bool {
        os::made_by_root(&self.path.join(EXTENSION))
    }
}

impl Drop for Profile {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.path.join(EXTENSION));
        self.lock = None;
        // The browser's helper processes can write a last file while the folder is being emptied.
        for _ in 0..20 {
            if !self.temporary || fs::remove_dir_all(&self.path).is_ok() || !self.path.exists() {
                break;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

fn within_sight(named: &Path, snap: Option<&Snap>) -> PathBuf {
    let Some(stand_in) = snap.and_then(|snap| snap.stand_in_for(&std::path::absolute(named).ok()?)) else {
        return named.to_owned();
    };
    note(format_args!("A snap cannot see {}, so that profile is kept in {}.", named.display(), stand_in.display()));
    stand_in
}

/// Removes the temporary profiles of commands that were killed.
fn remove_abandoned(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        if !entry.file_name().to_string_lossy().starts_with(TEMPORARY) {
            continue;
        }
        let lock = entry.path().join(LOCK);
        let age = lock.metadata().and_then(|lock| lock.modified()).ok().and_then(|time| time.elapsed().ok());
        if age > Some(Duration::from_secs(60)) && matches!(try_lock(&lock), Ok(Some(_))) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn copy_dir(source: &Path, target: &Path) -> io::Result<()> {
    os::create_private_dir(target)?;
    for entry in fs::read_dir(source)? {
        let entry = entry?;
        let (from, to) = (entry.path(), target.join(entry.file_name()));
        if from.is_dir() { copy_dir(&from, &to)? } else { fs::copy(&from, &to).map(drop)? }
    }
    Ok(())
}
