//! The commands of [`protocol::built_in`]: getting weights, and making a built-in model the active one.

mod download;
mod reply;
mod source;

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use futures::{
    future::{AbortHandle, abortable},
    lock::Mutex,
};
use llm::{Chat, Message, Model};
use protocol::{
    Error, Event, Result, bail,
    built_in::*,
    error,
    models::{ModelConfig, RemoveModel, SaveModel},
};
pub use reply::{is_fast, reply};
use runtime::{
    Env, Kept, Router,
    ports::{Computer, Engine},
    records::Record,
};
use serde::{Deserialize, Serialize};
use source::Source;

use super::{client, commands};
use crate::state;

/// What the engine needs beside the weights: its context, and room to compute.
const WORKING_MEMORY: u64 = 1 << 30;

/// The weights whose pieces the engine keeps.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Stored {
    source: Option<Source>,
    /// All the pieces are there, and have their hash.
    checked: bool,
}

impl Record for Stored {
    const TABLE: &'static str = "built_in";
    const VERSION: u32 = 1;
}

impl Kept for Stored {}

#[derive(Default)]
pub struct Work {
    /// Held while an installation is being started or removed.
    turn: Mutex<()>,
    running: RefCell<Option<AbortHandle>>,
    /// With the bytes that the stage has got through.
    progress: Cell<Option<(Stage, u64)>>,
    fault: RefCell<Option<Error>>,
    /// The graphics card has failed with these weights, so the processor is used.
    gpu_failed: Cell<bool>,
}

fn work(env: &Env) -> &Work {
    &state::worker(env).built_in
}

fn engine(env: &Env) -> Result<Rc<dyn Engine>> {
    env.ports.engine.get().map_err(|_| {
        error!(
            Unsupported,
            "This browser, or this build of Tabwright, cannot run the built-in model. Connect another in Settings."
        )
    })
}

pub fn install(router: &mut Router) {
    router.on(async |env, _: GetBuiltIn| status(&env).await);
    router.on(begin);
    router.on(async |env, _: PauseWeights| {
        stop(&env, None);
        Ok(())
    });
    router.on(async |env, _: RemoveWeights| commands::remove(env, RemoveModel { id: ENGINE.into() }).await);
    router.on(async |env, _: UseBrowserModel| {
        let config = tried(&env, BROWSER, "").await?;
        commands::save(env, SaveModel { config, key: None, keep_active: false }).await.map(drop)
    });
}

async fn status(env: &Env) -> Result<BuiltIn> {
    let browser_model = match env.ports.browser_model.get() {
        Ok(model) => model.availability().await,
        Err(_) => Availability::Unavailable,
    };
    let Ok(engine) = engine(env) else {
        return Ok(BuiltIn { browser_model, fitness: Fitness::NoEngine, weights: None, fault: None });
    };
    let fitness = match engine.computer().await {
        computer if !has_memory(&computer, OFFERED_BYTES) => Fitness::LittleMemory,
        computer if computer.gpu && !work(env).gpu_failed.get() => Fitness::Graphics,
        _ => Fitness::Processor,
    };
    let Stored { source, checked } = (*env.kept::<Stored>().await?).clone();
    let (stage, received) = match work(env).progress.get() {
        Some(progress) => progress,
        None => (if checked { Stage::Stored } else { Stage::Paused }, engine.pieces().await?.iter().sum()),
    };
    let weights = source.map(|Source { name, licence, bytes, .. }| Weights { name, licence, bytes, received, stage });
    Ok(BuiltIn { browser_model, fitness, weights, fault: work(env).fault.borrow().clone() })
}

/// A quarter is left to the browser and the system.
fn has_memory(computer: &Computer, weights: u64) -> bool {
    computer.memory.is_none_or(|memory| weights + WORKING_MEMORY <= memory / 4 * 3)
}

/// In the units that the panel shows.
fn size(bytes: u64) -> String {
    if bytes < 1000 << 20 {
        format!("{} MB", bytes.div_ceil(1 << 20))
    } else {
        format!("{:.1} GB", bytes as f64 / f64::from(1 << 30))
    }
}

async fn begin(env: Rc<Env>, from: InstallWeights) -> Result<()> {
    let engine = engine(&env)?;
    let _turn = work(&env).turn.lock().await;
    let source = match (from, env.kept::<Stored>().await?.source.clone()) {
        (InstallWeights::Stored, _) if work(&env).running.borrow().is_some() => return Ok(()),
        (InstallWeights::Stored, Some(source)) => source,
        (InstallWeights::Stored, None) => bail!(NotFound, "No weights are stored. Download some, or choose a file."),
        (_, Some(kept)) => bail!(InvalidArgument, "{} is stored already. Remove it first.", kept.name),
        (InstallWeights::Hub { hub, name }, None) => source::on_hub(&env, &hub, &name).await?,
        (InstallWeights::File { url, name, bytes }, None) => source::of_file(url, &name, bytes)?,
    };
    let is_new = env.kept::<Stored>().await?.source.is_none();
    if is_new {
        engine.remove().await?;
    }
    let held: u64 = engine.pieces().await?.iter().sum();
    check_room(&engine.computer().await, &source, held)?;
    env.change_kept(|stored: &mut Stored| {
        *stored = Stored { source: Some(source.clone()), checked: stored.checked && held == source.bytes };
        Ok(())
    })
    .await?;

    let (worker, stage) = (env.clone(), source.stage());
    let (job, handle) = abortable(async move {
        let _awake = worker.ports.host.keep_awake();
        let fault = set_up(&worker, &source).await.err();
        stop(&worker, fault);
    });
    work(&env).running.replace(Some(handle));
    work(&env).fault.take();
    report(&env, stage, held);
    env.spawn(async move { job.await.unwrap_or_default() });
    Ok(())
}

fn check_room(computer: &Computer, Source { name, bytes, .. }: &Source, held: u64) -> Result<()> {
    if !has_memory(computer, *bytes) {
        let (needed, memory) = (size(bytes + WORKING_MEMORY), size(computer.memory.unwrap_or_default()));
        bail!(
            LimitExceeded,
            "There is too little memory for {name}: it needs {needed} to itself, and this computer has about {memory} in all. Use a smaller model."
        );
    }
    let missing = bytes.saturating_sub(held);
    if let Some(free) = computer.free_disk.filter(|free| *free < missing) {
        let (missing, free) = (size(missing), size(free));
        bail!(
            LimitExceeded,
            "There is too little disk space for {name}: it needs {missing}, and the browser has {free}. Free some, and try again."
        );
    }
    Ok(())
}

async fn set_up(env: &Rc<Env>, source: &Source) -> Result<()> {
    let active = env.settings().await?.active_model.clone();
    if !env.kept::<Stored>().await?.checked {
        download::complete(env, source).await?;
        env.change_kept(|stored: &mut Stored| Ok(std::mem::replace(&mut stored.checked, true))).await?;
    }
    report(env, Stage::Starting, source.bytes);
    let config = tried(env, ENGINE, &source.name).await?;
    // A model that the user has chosen in the meantime stays in use.
    let keep_active = env.settings().await?.active_model != active;
    commands::save(env.clone(), SaveModel { config, key: None, keep_active }).await.map(drop)
}

/// The configuration of a model that has just written something.
async fn tried(env: &Env, provider: &str, name: &str) -> Result<ModelConfig> {
    let _awake = env.ports.host.keep_awake();
    let config =
        ModelConfig { id: provider.into(), provider: provider.into(), model: name.into(), ..Default::default() };
    let model = Model::new(&config, None)?;
    let chat = Chat { messages: &[Message::user("Say OK.")], max_output: Some(2), ..Chat::default() };
    client::stream(env, &model, &chat, drop).await?;
    Ok(model.config)
}

fn report(env: &Env, stage: Stage, bytes: u64) {
    work(env).progress.set(Some((stage, bytes)));
    env.events.send(Event::changed(Stored::TABLE));
}

fn stop(env: &Env, fault: Option<Error>) {
    let work = work(env);
    work.running.take().inspect(AbortHandle::abort);
    work.progress.take();
    work.fault.replace(fault);
    env.events.send(Event::changed(Stored::TABLE));
}

/// Ends an installation, and deletes the weights.
pub async fn discard(env: &Env) -> Result<()> {
    let _turn = work(env).turn.lock().await;
    stop(env, None);
    forget(env).await
}

async fn forget(env: &Env) -> Result<()> {
    if let Ok(engine) = engine(env) {
        engine.remove().await?;
    }
    work(env).gpu_failed.take();
    env.change_kept(|stored: &mut Stored| Ok(std::mem::take(stored))).await.map(drop)
}
