//! API keys, kept apart from the settings and tied to the address that they were given for.

use protocol::{Result, models::ModelConfig};
use runtime::{Env, records::Record};
use serde::{Deserialize, Serialize};

/// Stored under the id of its model.
#[derive(Serialize, Deserialize)]
pub struct SavedKey {
    pub base_url: String,
    pub key: String,
}

impl Record for SavedKey {
    const TABLE: &'static str = "model_keys";
    const VERSION: u32 = 1;
}

/// Settings can be edited or imported, so the address in them proves nothing about where a key may go.
pub async fn find(env: &Env, config: &ModelConfig) -> Result<Option<String>> {
    let saved = env.disk().get::<SavedKey>(&config.id).await?;
    Ok(saved.filter(|saved| saved.base_url == config.base_url).map(|saved| saved.key))
}

/// A page may show any of the user's keys, not only the one in use.
pub async fn protect_all(env: &Env) -> Result<()> {
    env.disk().list::<SavedKey>("").await?.iter().for_each(|(_, saved)| gate::protect(env, &saved.key));
    Ok(())
}
