//! Browsers that are snaps, as Ubuntu's are. A snap has a `/tmp` of its own, and sees no hidden folder of the home.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

use crate::home::hex;

const COMMANDS: &str = "/snap/bin/";
const MAX_WRAPPER_BYTES: u64 = 16 * 1024;

pub struct Snap {
    name: String,
    home: PathBuf,
}

impl Snap {
    pub fn of(executable: &Path) -> Option<Self> {
        Some(Self { name: name_of(executable)?, home: dirs::home_dir()? })
    }

    /// A folder that both the snap and this program can use.
    pub fn folder(&self) -> PathBuf {
        self.home.join("snap").join(&self.name).join("common/tabwright")
    }

    /// Where to keep the profile that was asked for at the absolute path `asked`, if the snap cannot see that.
    pub fn stand_in_for(&self, asked: &Path) -> Option<PathBuf> {
        let in_home = asked.strip_prefix(&self.home).is_ok_and(|rest| !rest.to_string_lossy().starts_with('.'));
        let on_a_drive = ["/media", "/mnt", "/run/media"].iter().any(|root| asked.starts_with(root));
        let digest = Sha256::digest(asked.as_os_str().as_encoded_bytes());
        (!in_home && !on_a_drive).then(|| self.folder().join(format!("profile-{}", hex(&digest[..6]))))
    }
}

/// A snap's command is a link to `snap` itself. Ubuntu's `/usr/bin/firefox` is a script that runs such a command.
fn name_of(executable: &Path) -> Option<String> {
    if executable.canonicalize().ok()?.ends_with("snap") {
        return Some(executable.file_stem()?.to_string_lossy().into_owned());
    }
    let mut script = String::new();
    File::open(executable).ok()?.take(MAX_WRAPPER_BYTES).read_to_string(&mut script).ok()?;
    let command = script.lines().find_map(|line| line.trim().strip_prefix("exec ")?.strip_prefix(COMMANDS))?;
    command.split([' ', '.']).next().map(str::to_owned)
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_snap_is_known_by_its_link_or_its_wrapper() {
        let folder = tempfile::tempdir().unwrap();
        let file = |name: &str, text: &str| {
            fs::write(folder.path().join(name), text).unwrap();
            folder.path().join(name)
        };
        std::os::unix::fs::symlink(file("snap", ""), folder.path().join("chromium")).unwrap();
        assert_eq!(name_of(&folder.path().join("chromium")).as_deref(), Some("chromium"));
        assert_eq!(name_of(&file("a", "#!/bin/sh\nexec /snap/bin/firefox \"$@\"\n")).as_deref(), Some("firefox"));
        assert_eq!(name_of(&file("b", "#!/bin/sh\n# not /snap/bin/firefox\nexec /usr/lib/firefox \"$@\"\n")), None);
    }

    #[test]
    fn only_a_profile_out_of_its_sight_is_moved() {
        let snap = Snap { name: "chromium".into(), home: "/home/a".into() };
        let moved = |path: &str| snap.stand_in_for(Path::new(path));
        assert_eq!([moved("/home/a/work/.profile"), moved("/mnt/disk/p")], [None, None]);
        assert!(moved("/home/a/.cache/p").unwrap().starts_with("/home/a/snap/chromium/common/tabwright"));
        assert_ne!(moved("/tmp/p").unwrap(), moved("/tmp/q").unwrap());
    }
}
