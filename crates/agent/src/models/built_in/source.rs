//! Where weights come from, and what they must turn out to be.

use protocol::{Result, bail, built_in::Stage, error, text::clip};
use runtime::{Env, ports::HttpRequest};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;

use super::size;

/// The engine cannot address a larger file.
const MAX_BYTES: u64 = (1 << 31) - 1;
const LOOKUP_MS: u64 = 20_000;
const MAX_JSON_BYTES: usize = 4 << 20;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Source {
    pub name: String,
    /// On a hub it names a commit, so a download that goes on later gets the same file.
    pub url: String,
    pub bytes: u64,
    /// In hexadecimal. A file of the user's has none.
    pub sha256: Option<String>,
    pub licence: String,
}

impl Source {
    pub fn stage(&self) -> Stage {
        if self.sha256.is_some() { Stage::Downloading } else { Stage::Copying }
    }

    fn new(file: &str, url: String, bytes: u64) -> Result<Self> {
        let name = clip(file.trim_end_matches(".gguf"), 80).into_owned();
        if bytes == 0 {
            bail!(InvalidArgument, "{name} is empty. Choose a model in the GGUF format.");
        }
        if bytes > MAX_BYTES {
            let (size, most) = (size(bytes), size(MAX_BYTES));
            bail!(
                LimitExceeded,
                "{name} has {size}, and the built-in engine takes at most {most}. Use a smaller file, or run this one in Ollama or llama.cpp."
            );
        }
        Ok(Self { name, url, bytes, sha256: None, licence: String::new() })
    }
}

pub fn of_file(url: String, name: &str, bytes: u64) -> Result<Source> {
    if !url.starts_with("blob:") {
        bail!(InvalidArgument, "That is no file from this computer. Choose it again.");
    }
    Source::new(name, url, bytes)
}

/// Pins `owner/repository/file.gguf` to the commit and the hash that the hub states now.
pub async fn on_hub(env: &Env, hub: &str, name: &str) -> Result<Source> {
    let hub = Url::parse(hub.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    let hub = hub.ok_or_else(|| error!(InvalidArgument, "The hub's address is not valid. Start it with https://."))?;
    let (hub, name) = (hub.as_str().trim_end_matches('/'), name.trim());
    let is_plain = |part: &&str| {
        part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) && !part.trim_matches('.').is_empty()
    };
    let parts: Vec<&str> = name.split('/').collect();
    let (repository, path, folder, file) = match &parts[..] {
        [owner, repository, folder @ .., file] if parts.iter().all(is_plain) && file.ends_with(".gguf") => {
            (format!("{owner}/{repository}"), parts[2..].join("/"), folder, *file)
        }
        _ => bail!(InvalidArgument, "\"{}\" names no weights. Write owner/repository/file.gguf.", clip(name, 120)),
    };

    let about = look_up(env, hub, &repository, "").await?;
    let commit = hex(&about["sha"])
        .ok_or_else(|| error!(Network, "{hub} does not answer as a model hub does. Check its address."))?;
    let listed = look_up(env, hub, &repository, &[&["/tree", commit], folder].concat().join("/")).await?;
    let entry = listed.as_array().into_iter().flatten().find(|entry| entry["path"] == path);
    let entry = entry.ok_or_else(|| error!(NotFound, "{repository} has no file {path}. Check the name."))?;
    let (Some(sha256), Some(bytes)) = (hex(&entry["lfs"]["oid"]), entry["lfs"]["size"].as_u64()) else {
        bail!(
            Network,
            "{hub} states no hash for {path}, so a download could not be checked. Use another hub, or choose a file."
        );
    };
    let card = &about["cardData"];
    let licence = card["license_name"].as_str().or(card["license"].as_str()).unwrap_or_default();
    let source = Source::new(file, format!("{hub}/{repository}/resolve/{commit}/{path}"), bytes)?;
    Ok(Source { sha256: Some(sha256.to_lowercase()), licence: clip(licence, 60).into(), ..source })
}

fn hex(value: &Value) -> Option<&str> {
    value.as_str().filter(|text| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

async fn look_up(env: &Env, hub: &str, repository: &str, rest: &str) -> Result<Value> {
    let request = HttpRequest::new("GET", format!("{hub}/api/models/{repository}{rest}"));
    let fetch = async {
        let unreached =
            |_| error!(Network, "{hub} cannot be reached. Check your connection, name a mirror, or choose a file.");
        let request = HttpRequest { follow_redirects: true, ..request };
        let mut response = crate::direct(env).send(request).await.map_err(unreached)?;
        match response.status {
            200 => Ok(serde_json::from_slice(&response.bytes(MAX_JSON_BYTES).await?).unwrap_or_default()),
            status @ (401 | 403 | 404) => bail!(
                NotFound,
                "{hub} has no public model {repository} (HTTP {status}). Check the name, or choose a file."
            ),
            status => bail!(Network, "{hub} failed (HTTP {status}). Try again later."),
        }
    };
    env.within(LOOKUP_MS, fetch)
        .await
        .ok_or_else(|| error!(Timeout, "{hub} did not answer. Try again, or name a mirror."))?
}
