//! API keys and the values of extra headers, kept apart from the settings and tied to the address that they were given for.

use protocol::{
    Result, error,
    models::{Header, ModelConfig},
};
use runtime::{Env, records::Record};
use serde::{Deserialize, Serialize};

/// Stored under the id of its model.
#[derive(Serialize, Deserialize)]
pub struct SavedKey {
    pub base_url: String,
    /// Empty if there are only headers.
    pub key: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub headers: Vec<Header>,
}

impl Record for SavedKey {
    const TABLE: &'static str = "model_keys";
    const VERSION: u32 = 1;
}

impl SavedKey {
    /// A page may show any of the user's keys, not only the one in use.
    fn protect(&self, env: &Env) {
        let is_secret =
            |header: &&Header| ["auth", "key", "secret", "token"].iter().any(|word| header.name.contains(word));
        let values = self.headers.iter().filter(is_secret).map(|header| header.value.trim_start_matches("Bearer "));
        for secret in values.chain([self.key.as_str()]).filter(|secret| !secret.is_empty()) {
            gate::protect(env, secret);
        }
    }
}

/// The key and headers for `config`: those given, and for the rest those that were saved.
///
/// Settings can be edited or imported, so the address in them proves nothing about where a saved one may go.
pub async fn complete(env: &Env, config: &ModelConfig, key: Option<&str>) -> Result<SavedKey> {
    let saved = env.disk().get::<SavedKey>(&config.id).await?.filter(|saved| saved.base_url == config.base_url);
    let mut headers = config.headers.clone();
    for header in headers.iter_mut().filter(|header| header.value.is_empty()) {
        let kept = saved.iter().flat_map(|saved| &saved.headers).find(|kept| kept.name == header.name);
        let name = &header.name;
        let missing = || error!(InvalidArgument, "The header {name} has no value. Give it in the model's settings.");
        header.value = kept.ok_or_else(missing)?.value.clone();
    }
    let key = key.or(saved.as_ref().map(|saved| saved.key.as_str())).unwrap_or_default().trim().into();
    let whole = SavedKey { base_url: config.base_url.clone(), key, headers };
    whole.protect(env);
    Ok(whole)
}

/// Stores the key and the headers' values of `config`, and returns it without them.
pub async fn store(env: &Env, mut config: ModelConfig, key: Option<&str>) -> Result<ModelConfig> {
    let whole = complete(env, &config, key).await?;
    config.has_key = !whole.key.is_empty();
    if config.has_key || !whole.headers.is_empty() {
        env.disk().put(&config.id, &whole).await?;
    } else {
        env.disk().delete::<SavedKey>(&config.id).await?;
    }
    for header in &mut config.headers {
        header.value.clear();
    }
    Ok(config)
}

pub async fn protect_all(env: &Env) -> Result<()> {
    for (_, saved) in env.disk().list::<SavedKey>("").await? {
        saved.protect(env);
    }
    Ok(())
}
