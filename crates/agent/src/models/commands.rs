//! The commands of [`protocol::models`].

use std::rc::Rc;

use futures::future::join_all;
use llm::{Kind, Model, providers};
use protocol::{
    Result, bail,
    models::{DiscoverServers, ListModels, ListPresets, LocalServer, ModelConfig, RemoveModel, SaveModel},
};
use runtime::{Env, Router};

use super::{SavedKey, built_in, client, forget_active, keys, open, sign_in, trial};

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
    router.on(trial::test);
    router.on(sign_in::begin);
    router.on(sign_in::finish);
    built_in::install(router);
    router.on(save);
    router.on(remove);
}

async fn discover(env: &Env) -> Vec<LocalServer> {
    let local = providers::ALL.iter().filter(|provider| provider.local);
    let places = local.flat_map(|provider| provider.base_urls.iter().map(|base_url| (provider.id, *base_url)));
    let found = join_all(places.map(async |(provider, base_url)| {
        let config = ModelConfig { provider: provider.into(), base_url: base_url.into(), ..ModelConfig::default() };
        let listed = env.within(DISCOVERY_MS, client::list(env, &Model::new(&config, None).ok()?)).await?;
        let needs_key = listed.as_ref().is_err_and(|failure| failure.kind == Kind::NoKey);
        let models = if needs_key { Vec::new() } else { listed.ok()? };
        Some(LocalServer { provider: config.provider, base_url: config.base_url, models, needs_key })
    }));
    found.await.into_iter().flatten().collect()
}

pub(super) async fn save(env: Rc<Env>, SaveModel { config, key, keep_active }: SaveModel) -> Result<ModelConfig> {
    let mut config = Model::new(&config, key.as_deref())?.config;
    if config.model.is_empty() {
        bail!(InvalidArgument, "No model is named. Pick one from the list, or type its name.");
    }
    if config.id.is_empty() {
        config.id = env.random_id();
    }
    let config = keys::store(&env, config, key.as_deref()).await?;
    env.update_settings(|settings| {
        match settings.models.iter_mut().find(|model| model.id == config.id) {
            Some(model) => *model = config.clone(),
            None => settings.models.push(config.clone()),
        }
        if !keep_active || settings.model().is_none() {
            settings.active_model = Some(config.id.clone());
        }
        Ok(())
    })
    .await?;
    forget_active(&env);
    Ok(config)
}

pub(super) async fn remove(env: Rc<Env>, RemoveModel { id }: RemoveModel) -> Result<()> {
    if id == protocol::built_in::ENGINE {
        built_in::discard(&env).await?;
    }
    env.disk().delete::<SavedKey>(&id).await?;
    env.update_settings(|settings| {
        settings.models.retain(|model| model.id != id);
        if settings.model().is_none() {
            settings.active_model = settings.models.last().map(|model| model.id.clone());
        }
        Ok(())
    })
    .await?;
    forget_active(&env);
    Ok(())
}
