//! The folder that holds all of the bridge's data, and the settings that come from the environment.

use std::{
    env,
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::{Path, PathBuf},
};

use protocol::{
    Error, Result,
    bridge::{Ports, Token},
    error,
};

use crate::os;

#[derive(Clone)]
pub struct Home {
    data: PathBuf,
    /// Where a running bridge keeps its address, locks and log: in `data`, unless it serves one session.
    bridge: PathBuf,
}

impl Home {
    pub fn open() -> Result<Self> {
        let path = setting("TABWRIGHT_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(dirs::data_local_dir()?.join("tabwright")))
            .ok_or_else(|| error!(Storage, "This account has no folder for data. Set TABWRIGHT_HOME."))?;
        Self::at(&path)
    }

    pub fn at(path: &Path) -> Result<Self> {
        let data =
            os::create_private_dir(path).and_then(|()| std::path::absolute(path)).map_err(failed("create", path))?;
        Ok(Self { bridge: data.clone(), data })
    }

    /// The same data, with the bridge of a session that has launched its own browser.
    pub fn of_session(&self, session: &str) -> Self {
        Self { data: self.data.clone(), bridge: self.data.join("sessions").join(session) }
    }

    pub fn is_of_session(&self) -> bool {
        self.bridge != self.data
    }

    /// The flags with which a session's browser was launched. It is there from `open --launch` until `close`.
    pub fn launch_file(&self) -> PathBuf {
        self.bridge.join("launch.json")
    }

    pub fn forget_session(&self) -> Result<()> {
        fs::remove_file(self.launch_file()).map_err(failed("remove", &self.launch_file()))
    }

    pub fn path(&self) -> &Path {
        &self.data
    }

    pub fn token_file(&self) -> PathBuf {
        self.data.join("token")
    }

    pub fn log_file(&self) -> PathBuf {
        self.bridge.join("bridge.log")
    }

    /// The pairing token, which is made on first use.
    pub fn token(&self) -> Result<Token> {
        if let Some(fixed) = setting("TABWRIGHT_TOKEN") {
            return fixed
                .parse()
                .map_err(|_| error!(InvalidArgument, "TABWRIGHT_TOKEN must be 64 hexadecimal digits."));
        }
        let path = self.token_file();
        if !path.exists() {
            // Of several first uses at once, one wins and all read its token.
            match staged(&self.data, new_token().reveal().as_bytes())
                .and_then(|file| Ok(file.persist_noclobber(&path)?))
            {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
                    return Err(failed("write", &path)(error));
                }
                _ => {}
            }
        }
        let text = fs::read(&path).map_err(failed("read", &path))?;
        String::from_utf8_lossy(&text).parse().map_err(|_| {
            error!(Storage, "{} holds no valid token. Run `tabwright pair --reset` and pair again.", path.display())
        })
    }

    pub fn reset_token(&self) -> Result<()> {
        write_private(&self.token_file(), new_token().reveal().as_bytes())
    }

    /// Whether a browser has been paired, or offered the code, so that it is worth waiting for one to wake.
    pub fn is_paired(&self) -> bool {
        self.data.join("paired").exists()
    }

    pub fn mark_paired(&self) {
        // Without the mark, a sleeping browser is only waited for less patiently.
        let _ = File::create(self.data.join("paired"));
    }

    /// Held by the shared bridge for as long as it runs. `None` means that another process holds it.
    pub fn lock_bridge(&self) -> Result<Option<File>> {
        try_lock(&self.bridge.join("bridge.lock"))
    }

    /// Held while `serve` waits for an on-demand bridge to leave, so that no client starts another in the gap.
    pub fn lock_takeover(&self) -> Result<Option<File>> {
        try_lock(&self.bridge.join("takeover.lock"))
    }

    /// Where the shared bridge last listened. It may have gone since.
    pub fn bridge_port(&self) -> Option<u16> {
        let address: serde_json::Value =
            serde_json::from_slice(&fs::read(self.bridge.join("bridge.json")).ok()?).ok()?;
        address["port"].as_u64()?.try_into().ok()
    }

    pub fn publish_bridge(&self, port: u16) -> Result<()> {
        let address = serde_json::json!({ "port": port, "pid": std::process::id() });
        write_private(&self.bridge.join("bridge.json"), address.to_string().as_bytes())
    }

    pub fn withdraw_bridge(&self) {
        let _ = fs::remove_file(self.bridge.join("bridge.json"));
    }
}

/// An environment variable, unless it is empty.
pub fn setting(name: &str) -> Option<String> {
    env::var_os(name).filter(|value| !value.is_empty()).map(|value| value.to_string_lossy().into_owned())
}

pub fn ports() -> Result<Ports> {
    setting("TABWRIGHT_PORT").map_or(Ok(Ports::default()), |text| {
        text.parse().map_err(|error: Error| error!(InvalidArgument, "TABWRIGHT_PORT is not valid. {}", error.message))
    })
}

pub fn random_hex(bytes: usize) -> String {
    let mut buffer = vec![0; bytes];
    getrandom::fill(&mut buffer).expect("the operating system supplies random bytes");
    hex(&buffer)
}

pub fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

pub fn new_token() -> Token {
    random_hex(32).parse().expect("32 bytes are 64 digits")
}

/// Locks a file until the result is dropped or the process ends, however it ends.
pub fn try_lock(path: &Path) -> Result<Option<File>> {
    let file = File::options().create(true).write(true).truncate(false).open(path).map_err(failed("open", path))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(failed("lock", path)(error)),
    }
}

/// Replaces a file in one step, with one that only this user can read.
pub fn write_private(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    staged(folder, bytes).and_then(|file| Ok(file.persist(path)?)).map(drop).map_err(failed("write", path))
}

fn staged(folder: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    os::create_private_dir(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.as_file().sync_all()?;
    Ok(file)
}

/// Words a file system error: `.map_err(failed("read", path))`.
pub fn failed(verb: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Error {
    move |error| {
        let advice = match error.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
                "The disk is full: free some space and try again."
            }
            _ => "Check the path and its permissions.",
        };
        error!(Storage, "Could not {verb} {}: {error}. {advice}", path.display())
    }
}
