//! The user's models: their keys, what they can do, and calling them.

pub(crate) mod built_in;
pub(crate) mod client;
mod commands;
mod keys;
mod sign_in;
mod trial;

use std::{cell::RefCell, rc::Rc};

pub(crate) use commands::install;
pub use keys::SavedKey;
use llm::{Model, detect};
use protocol::{Result, bail, error, models::ModelConfig};
use runtime::Env;

use crate::state;

/// A model in use. What its server's refusals teach about it is written here, and lasts as long as the worker.
pub type Connection = Rc<RefCell<Model>>;

pub async fn active(env: &Env) -> Result<Connection> {
    let settings = env.settings().await?;
    let config = settings.model().ok_or_else(|| {
        error!(
            NotConnected,
            "No model is connected. Connect one in Settings, or give --provider or --base-url on the command line."
        )
    })?;
    let active = &state::worker(env).active_model;
    if let Some((_, connection)) = active.borrow().as_ref().filter(|(known, _)| known == config) {
        return Ok(connection.clone());
    }

    let mut model = open(env, config, None).await?;
    let settled = learn(env, &mut model).await || !model.is_local();
    let connection = Rc::new(RefCell::new(model));
    // A local server that is down has told nothing, and is asked again next time.
    active.replace(settled.then(|| (config.clone(), connection.clone())));
    Ok(connection)
}

/// Call this when a key has changed, which the settings do not show.
fn forget_active(env: &Env) {
    state::worker(env).active_model.take();
}

/// A model ready for use. With no name, it is the first that its local server lists.
pub(crate) async fn connect(env: &Env, config: &ModelConfig, key: Option<&str>) -> Result<Model> {
    let mut model = open(env, config, key).await?;
    if model.name().is_empty() {
        if !model.is_local() {
            bail!(
                InvalidArgument,
                "No model is named. Pick one of {}'s, or give --model on the command line.",
                model.provider.name
            );
        }
        // A server of one model need not list it, and takes any name.
        let listed = client::list(env, &model).await.unwrap_or_default();
        model.config.model = listed.into_iter().next().unwrap_or_else(|| "default".into());
    }
    learn(env, &mut model).await;
    Ok(model)
}

/// An absent key means the one saved for this configuration.
async fn open(env: &Env, config: &ModelConfig, key: Option<&str>) -> Result<Model> {
    let config = Model::new(config, key)?.config;
    let SavedKey { key, headers, .. } = keys::complete(env, &config, key).await?;
    Model::new(&ModelConfig { headers, ..config }, Some(&key))
}

/// LM Studio loads a model for its first request, and only then can tell the size of its context.
pub(crate) async fn learn_once_loaded(env: &Env, connection: &Connection) {
    let mut model = connection.borrow().clone();
    if model.provider.id == "lmstudio" && model.config.context_tokens.is_none() {
        learn(env, &mut model).await;
        connection.borrow_mut().config.context_tokens = model.config.context_tokens;
    }
}

/// Fills in what the configuration leaves open. Returns whether the server could be reached.
async fn learn(env: &Env, model: &mut Model) -> bool {
    let (mut asked, mut reached) = (Vec::new(), true);
    // What one answer tells can make another question worth asking.
    while let Some(probe) = detect::probes(model).into_iter().find(|probe| reached && !asked.contains(probe)) {
        asked.push(probe.clone());
        match client::json(env, model, probe).await {
            Ok(answer) => detect::learn(model, &answer),
            Err(failure) => reached = failure.kind != llm::Kind::Unreachable,
        }
    }
    detect::assume(model);
    reached
}
