//! The saved workflows.

use gate::Source;
use protocol::{
    Event, Result, bail, error,
    text::clip,
    workflows::{Damaged, SavedWorkflow, Step, Workflow},
};
use runtime::{Env, records::Record};
use serde::{Deserialize, Serialize};

use crate::file;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stored {
    #[serde(flatten)]
    pub saved: SavedWorkflow,
    /// What had been read in the run that it came from.
    pub sources: Vec<Source>,
}

impl Record for Stored {
    const TABLE: &'static str = "workflows";
    const VERSION: u32 = 1;
}

/// Those that can be read, in the order of their names.
pub async fn all(env: &Env) -> Result<Vec<Stored>> {
    let mut all: Vec<Stored> =
        env.disk().list_each("").await?.into_iter().filter_map(|(_, stored)| stored.ok()).collect();
    all.sort_by_cached_key(|stored| stored.saved.workflow.name.to_lowercase());
    Ok(all)
}

/// The records of a table that cannot be read.
pub async fn damaged<R: Record>(env: &Env) -> Result<Vec<Damaged>> {
    let all = env.disk().list_each::<R>("").await?.into_iter();
    Ok(all.filter_map(|(id, record)| Some(Damaged { id, reason: record.err()?.message })).collect())
}

/// By its id, or by a name that only it has.
pub async fn find(env: &Env, id: &str) -> Result<Stored> {
    if let Some(stored) = env.disk().get(id).await? {
        return Ok(stored);
    }
    let mut named = all(env).await?;
    named.retain(|stored| stored.saved.workflow.name.to_lowercase() == id.to_lowercase());
    if named.len() > 1 {
        bail!(InvalidArgument, "{} workflows are named \"{id}\". Give the id of one.", named.len());
    }
    named
        .pop()
        .ok_or_else(|| error!(NotFound, "There is no workflow \"{}\". List them to see their ids.", clip(id, 80)))
}

pub async fn add(env: &Env, workflow: Workflow, sources: Vec<Source>) -> Result<SavedWorkflow> {
    check(env, &workflow).await?;
    let saved = SavedWorkflow { id: env.random_id()[..8].into(), workflow, mended: None };
    let stored = Stored { saved: saved.clone(), sources };
    env.change_record(&saved.id, |record| Ok(record.replace(stored))).await?;
    Ok(saved)
}

pub async fn replace(env: &Env, id: &str, workflow: Workflow) -> Result<SavedWorkflow> {
    check(env, &workflow).await?;
    let replace = |saved: &mut SavedWorkflow| {
        saved.workflow = workflow;
        saved.mended = None;
    };
    change(env, id, replace).await
}

/// Offers `steps` in place of those of `replayed`, unless the user has edited the workflow meanwhile.
pub async fn offer_mend(env: &Env, id: &str, replayed: &Workflow, steps: &[Step]) {
    if replayed.steps == steps || check(env, &Workflow { steps: steps.into(), ..replayed.clone() }).await.is_err() {
        return;
    }
    let offer = |saved: &mut SavedWorkflow| {
        if saved.workflow == *replayed {
            saved.mended = Some(steps.into());
        }
    };
    if let Err(fault) = change(env, id, offer).await {
        env.ports.host.warn(&fault.message);
    }
}

pub async fn settle_mend(env: &Env, id: &str, accept: bool) -> Result<()> {
    let settle = |saved: &mut SavedWorkflow| {
        if let Some(steps) = saved.mended.take().filter(|_| accept) {
            saved.workflow.steps = steps;
        }
    };
    change(env, id, settle).await.map(drop)
}

/// Works on a damaged one too.
pub async fn delete(env: &Env, id: &str) -> Result<()> {
    let id = if env.disk().get::<Stored>(id).await.is_err() { id.into() } else { find(env, id).await?.saved.id };
    env.disk().delete::<Stored>(&id).await?;
    env.events.send(Event::changed(Stored::TABLE));
    // The list of jobs shows which have lost their workflow.
    env.events.send(Event::changed("schedules"));
    Ok(())
}

async fn change(env: &Env, id: &str, change: impl FnOnce(&mut SavedWorkflow)) -> Result<SavedWorkflow> {
    let change = |record: &mut Option<Stored>| {
        let stored = record.as_mut().ok_or_else(|| error!(NotFound, "The workflow has been deleted."))?;
        change(&mut stored.saved);
        Ok(stored.saved.clone())
    };
    env.change_record(&find(env, id).await?.saved.id, change).await
}

async fn check(env: &Env, workflow: &Workflow) -> Result<()> {
    file::validate(workflow)?;
    let text = file::export(workflow);
    if gate::scrub(env, &text).await != text {
        bail!(
            InvalidArgument,
            "The workflow holds a secret's value, so it was not saved. Use {{{{secret:name}}}} for it."
        );
    }
    Ok(())
}
