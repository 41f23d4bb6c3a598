//! Where the browser and the extension are.

use std::{
    env,
    path::{Path, PathBuf},
};

use protocol::{Result, bail, error};

use crate::args::Product;

/// One browser's names on `PATH`, and its place under macOS's and Windows's folders for programs.
struct Known {
    commands: &'static [&'static str],
    macos: &'static str,
    windows: &'static str,
}

const CHROME: Known = Known {
    commands: &["google-chrome", "google-chrome-stable"],
    macos: "Google Chrome.app/Contents/MacOS/Google Chrome",
    windows: r"Google\Chrome\Application\chrome.exe",
};
const CHROMIUM: Known = Known {
    commands: &["chromium", "chromium-browser"],
    macos: "Chromium.app/Contents/MacOS/Chromium",
    windows: r"Chromium\Application\chrome.exe",
};
const EDGE: Known = Known {
    commands: &["microsoft-edge", "microsoft-edge-stable"],
    macos: "Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
    windows: r"Microsoft\Edge\Application\msedge.exe",
};
const FIREFOX: Known = Known {
    commands: &["firefox", "firefox-esr"],
    macos: "Firefox.app/Contents/MacOS/firefox",
    windows: r"Mozilla Firefox\firefox.exe",
};

pub fn browser(product: Product, given: Option<&Path>) -> Result<PathBuf> {
    if let Some(path) = given {
        let candidates = std::path::absolute(path).into_iter().chain(on_path(path));
        return candidates
            .into_iter()
            .find(|path| path.is_file())
            .ok_or_else(|| error!(NotFound, "There is no program at {}. Check --browser-path.", path.display()));
    }
    let (name, known): (_, &[Known]) = match product {
        Product::Chrome => ("Chrome, Chromium or Edge", &[CHROME, CHROMIUM, EDGE]),
        Product::Edge => ("Edge", &[EDGE]),
        Product::Firefox => ("Firefox", &[FIREFOX]),
    };
    known
        .iter()
        .flat_map(places)
        .find(|path| path.is_file())
        .ok_or_else(|| error!(NotFound, "{name} was not found. Install it, or give --browser-path."))
}

fn places(known: &Known) -> Vec<PathBuf> {
    let mut places: Vec<_> = known.commands.iter().flat_map(|command| on_path(Path::new(command))).collect();
    if cfg!(target_os = "macos") {
        let roots = [Some(PathBuf::from("/")), dirs::home_dir()];
        places.extend(roots.into_iter().flatten().map(|root| root.join("Applications").join(known.macos)));
    }
    if cfg!(windows) {
        let roots = ["ProgramFiles", "ProgramFiles(x86)", "LocalAppData"].into_iter().filter_map(env::var_os);
        places.extend(roots.map(|root| Path::new(&root).join(known.windows)));
    }
    places
}

pub fn on_path(command: &Path) -> Vec<PathBuf> {
    let folders = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&folders).filter(|folder| folder.is_absolute()).map(|folder| folder.join(command)).collect()
}

pub fn extension(product: Product, given: Option<&Path>) -> Result<PathBuf> {
    let name = if product == Product::Firefox { "firefox" } else { "chrome" };
    let beside = || Some(env::current_exe().ok()?.canonicalize().ok()?.parent()?.parent()?.join(name));
    let folder = given.map(Path::to_owned).or_else(beside).unwrap_or_else(|| name.into());
    if !folder.join("manifest.json").is_file() {
        bail!(NotFound, "There is no unpacked extension in {}. Give its folder with --extension.", folder.display());
    }
    Ok(folder)
}
