//! The commands of [`protocol::models`].

use std::rc::Rc;

use futures::future::join_all;
use llm::{Chat, Kind, Message, Model, providers};
use protocol::{
    Result, bail,
    calls::ToolSchema,
    models::{DiscoverServers, ListModels, ListPresets, LocalServer, ModelConfig, RemoveModel, SaveModel, TestModel},
};
use runtime::{Env, Router};
use serde_json::json;

use super::{SavedKey, client, connect, keys, open};
use crate::state;

const DISCOVERY_MS: u64 = 3000;

pub fn install(env: &Rc<Env>, router: &mut Router) {
    let worker = env.clone();
    env.spawn(async move {
        keys::protect_all(&worker).await.unwrap_or_else(|fault| worker.ports.host.warn(&fault.message))
    });
    router.on(async |_, _: ListPresets| Ok(providers::ALL.iter().map(providers::Provider::preset).collect()));
    router.on(async |env, _: DiscoverServers| Ok(discover(&env).await));
    router.on(async |env, ListModels { config, key }| {
        Ok(client::list(&env, &open(&env, &config, key.as_deref()).await?).await?)
    });
    router.on(test);
    router.on(save);
    router.on(remove);
}

async fn discover(env: &Env) -> Vec<LocalServer> {
    let local = providers::ALL.iter().filter(|provider| provider.local);
    let places = local.flat_map(|provider| provider.base_urls.iter().map(|base_url| (provider.id, *base_url)));
    let found = join_all(places.map(async |(provider, base_url)| {
        let config = ModelConfig { provider: provider.into(), base_url: base_url.into(), ..ModelConfig::default() };
        let models = env.within(DISCOVERY_MS, client::list(env, &Model::new(&config, None).ok()?)).await?.ok()?;
        Some(LocalServer { provider: config.provider, base_url: config.base_url, models })
    }));
    found.await.into_iter().flatten().collect()
}

/// Sends what a run would send, a streamed POST with a tool, because a server may allow a list and refuse that.
async fn test(env: Rc<Env>, TestModel { config, key }: TestModel) -> Result<ModelConfig> {
    let mut model = connect(&env, &config, key.as_deref()).await?;
    let parameters = json!({"type": "object", "properties": {"summary": {"type": "string"}}});
    let tools = [ToolSchema { name: "done".into(), description: "End the task.".into(), parameters }];
    let chat =
        Chat { system: "", messages: &[Message::user("Reply with the word OK.")], tools: &tools, max_output: Some(32) };
    loop {
        match client::stream(&env, &model, &chat, drop).await {
            Ok(_) => return Ok(model.config),
            Err(failure) if failure.kind == Kind::NoTools && model.native_tools() => {
                model.config.native_tools = Some(false)
            }
            Err(failure) => return Err(failure.into()),
        }
    }
}

async fn save(env: Rc<Env>, SaveModel { config, key }: SaveModel) -> Result<ModelConfig> {
    let mut config = Model::new(&config, key.as_deref())?.config;
    if config.model.is_empty() {
        bail!(InvalidArgument, "No model is named. Pick one from the list, or type its name.");
    }
    if config.id.is_empty() {
        config.id = env.random_id();
    }
    let key = match key {
        Some(key) => Some(key.trim().to_owned()).filter(|key| !key.is_empty()),
        None => keys::find(&env, &config).await?,
    };
    config.has_key = key.is_some();
    key.iter().for_each(|key| gate::protect(&env, key));
    match key {
        Some(key) => env.disk().put(&config.id, &SavedKey { base_url: config.base_url.clone(), key }).await?,
        None => env.disk().delete::<SavedKey>(&config.id).await?,
    }
    env.update_settings(|settings| {
        match settings.models.iter_mut().find(|model| model.id == config.id) {
            Some(model) => *model = config.clone(),
            None => settings.models.push(config.clone()),
        }
        settings.active_model = Some(config.id.clone());
        Ok(())
    })
    .await?;
    state::worker(&env).active_model.take();
    Ok(config)
}

async fn remove(env: Rc<Env>, RemoveModel { id }: RemoveModel) -> Result<()> {
    env.disk().delete::<SavedKey>(&id).await?;
    env.update_settings(|settings| {
        settings.models.retain(|model| model.id != id);
        if settings.model().is_none() {
            settings.active_model = settings.models.last().map(|model| model.id.clone());
        }
        Ok(())
    })
    .await?;
    state::worker(&env).active_model.take();
    Ok(())
}
