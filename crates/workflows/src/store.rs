//! The saved workflows.

use gate::Source;
use protocol::{
    Event, Result, bail, error,
    text::clip,
    workflows::{SavedWorkflow, Step, Workflow},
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

/// In the order of their names.
pub async fn all(env: &Env) -> Result<Vec<Stored>> {
    let mut all: Vec<Stored> = env.disk().list("").await?.into_iter().map(|(_, stored)| stored).collect();
    all.sort_by_cached_key(|stored| stored.saved.workflow.name.to_lowercase());
    Ok(all)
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
    let id = env.random_id()[..8].into();
    put(env, Stored { saved: SavedWorkflow { id, workflow, mended: None }, sources }).await
}

pub async fn replace(env: &Env, id: &str, workflow: Workflow) -> Result<SavedWorkflow> {
    let Stored { saved, sources } = find(env, id).await?;
    put(env, Stored { saved: SavedWorkflow { workflow, mended: None, ..saved }, sources }).await
}

/// Offers `steps` in place of those of `replayed`, unless the user has edited the workflow meanwhile.
pub async fn offer_mend(env: &Env, id: &str, replayed: &Workflow, steps: &[Step]) {
    if replayed.steps != steps
        && let Ok(mut stored) = find(env, id).await
        && stored.saved.workflow == *replayed
    {
        stored.saved.mended = Some(steps.into());
        put(env, stored).await.map_or_else(|fault| env.ports.host.warn(&fault.message), drop);
    }
}

pub async fn settle_mend(env: &Env, id: &str, accept: bool) -> Result<()> {
    let mut stored = find(env, id).await?;
    if let Some(steps) = stored.saved.mended.take().filter(|_| accept) {
        stored.saved.workflow.steps = steps;
    }
    put(env, stored).await.map(drop)
}

pub async fn delete(env: &Env, id: &str) -> Result<()> {
    env.disk().delete::<Stored>(&find(env, id).await?.saved.id).await?;
    env.events.send(Event::changed(Stored::TABLE));
    Ok(())
}

async fn put(env: &Env, stored: Stored) -> Result<SavedWorkflow> {
    file::validate(&stored.saved.workflow)?;
    let text = file::export(&stored.saved.workflow);
    if gate::scrub(env, &text).await != text {
        bail!(
            InvalidArgument,
            "The workflow holds a secret's value, so it was not saved. Use {{{{secret:name}}}} for it."
        );
    }
    env.disk().put(&stored.saved.id, &stored).await?;
    env.events.send(Event::changed(Stored::TABLE));
    Ok(stored.saved)
}
