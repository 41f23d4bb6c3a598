//! What is stored of a batch. A row is marked as running before its first step, so it can never run twice.

use gate::Source;
use protocol::{
    Event, Result, error,
    workflows::{Row, RowStatus, Values, Workflow},
};
use runtime::{Env, ports::Write, records::Record};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::state;

/// How many batches that have no row left are kept.
const MAX_FINISHED: usize = 20;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Head {
    pub id: String,
    /// As it was when the batch began.
    pub workflow: Workflow,
    /// The saved workflow that it came from. Without one, the bridge drives the batch.
    pub saved: Option<String>,
    pub sources: Vec<Source>,
    pub fingerprint: String,
    pub started: u64,
    #[serde(default)]
    pub dry: bool,
}

impl Record for Head {
    const TABLE: &'static str = "batches";
    const VERSION: u32 = 1;
}

#[derive(Serialize, Deserialize)]
struct StoredRow(Row);

impl Record for StoredRow {
    const TABLE: &'static str = "batch-rows";
    const VERSION: u32 = 1;
}

fn key(id: &str, index: usize) -> String {
    format!("{id}/{index:05}")
}

pub fn fingerprint(workflow: &Workflow, rows: &[Values]) -> String {
    let text = serde_json::to_string(&(&workflow.start_url, &workflow.steps, rows)).expect("workflows are plain data");
    format!("{:x}", Sha256::digest(text))[..32].into()
}

pub async fn create(env: &Env, head: &Head, rows: Vec<Values>) -> Result<()> {
    let mut finished = Vec::new();
    for old in heads(env).await? {
        let is_over = |status: &RowStatus| !matches!(status, RowStatus::Pending | RowStatus::Running);
        finished.extend(statuses(env, &old.id).await.is_ok_and(|all| all.iter().all(is_over)).then_some(old.id));
    }
    for id in finished.iter().skip(MAX_FINISHED) {
        delete(env, id).await?;
    }
    let row = |(index, values)| Write::put(&key(&head.id, index), &StoredRow(Row { values, ..Row::default() }));
    write(env, rows.into_iter().enumerate().map(row).chain([Write::put(&head.id, head)]).collect()).await
}

/// Newest first.
pub async fn heads(env: &Env) -> Result<Vec<Head>> {
    let mut heads: Vec<Head> = env.disk().list_each("").await?.into_iter().filter_map(|(_, head)| head.ok()).collect();
    heads.sort_by_key(|head| std::cmp::Reverse(head.started));
    Ok(heads)
}

pub async fn head(env: &Env, id: &str) -> Result<Head> {
    env.disk()
        .get(id)
        .await?
        .ok_or_else(|| error!(NotFound, "That run of a workflow no longer exists. Start it again."))
}

pub async fn rows(env: &Env, id: &str) -> Result<Vec<Row>> {
    Ok(env.disk().list(&format!("{id}/")).await?.into_iter().map(|(_, StoredRow(row))| row).collect())
}

/// Of each row. The rows are read once in a worker's life, so that one row's cost does not grow with their number.
pub async fn statuses(env: &Env, id: &str) -> Result<Vec<RowStatus>> {
    let mut known = state::worker(env).statuses.lock().await;
    if !known.contains_key(id) {
        known.insert(id.into(), rows(env, id).await?.iter().map(|row| row.status).collect());
    }
    Ok(known[id].clone())
}

pub async fn row(env: &Env, id: &str, index: usize) -> Result<Row> {
    let row = env.disk().get(&key(id, index)).await?.map(|StoredRow(row)| row);
    row.ok_or_else(|| error!(NotFound, "The batch has no row {index}. Rows count from 0."))
}

pub async fn put_row(env: &Env, id: &str, index: usize, row: &Row) -> Result<()> {
    let mut known = state::worker(env).statuses.lock().await;
    // If this is dropped or fails, the rows are read again.
    let mut statuses = known.remove(id);
    write(env, vec![Write::put(&key(id, index), &StoredRow(row.clone()))]).await?;
    if let Some(status) = statuses.as_mut().and_then(|all| all.get_mut(index)) {
        *status = row.status;
    }
    known.extend(statuses.map(|all| (id.into(), all)));
    Ok(())
}

pub async fn delete(env: &Env, id: &str) -> Result<()> {
    gate::forget(env, id).await?;
    state::worker(env).statuses.lock().await.remove(id);
    write(env, vec![Write::delete::<Head>(id), Write::delete_all::<StoredRow>(&format!("{id}/"))]).await
}

async fn write(env: &Env, writes: Vec<Write>) -> Result<()> {
    env.disk().write(writes).await?;
    env.events.send(Event::changed(Head::TABLE));
    Ok(())
}

/// A row that is stored as running, and that nothing runs, was cut short.
pub fn interrupted(row: Row) -> Row {
    if row.status != RowStatus::Running {
        return row;
    }
    let detail = "Interrupted. It may have been submitted, so it was not run again. Check it on the site.".into();
    Row { status: RowStatus::Unknown, detail, ..row }
}

#[cfg(test)]
mod tests {
    use runtime::testing::World;

    use super::*;

    #[test]
    fn a_row_is_run_and_counted_without_reading_the_others() {
        let world = World::default();
        agent::install_for_test(&world);
        let env = &world.env;
        let head = Head {
            id: "b".into(),
            workflow: Workflow::default(),
            saved: None,
            sources: Vec::new(),
            fingerprint: String::new(),
            started: 0,
            dry: false,
        };
        world.run(create(env, &head, vec![Values::new(); 5000])).unwrap();
        world.run(crate::batch::summary(env, head.clone())).unwrap();
        // From here on, to read them is to fail.
        world
            .run(env.disk().write(vec![Write::Put { key: "batch-rows/b/04999".into(), value: "cut".into() }]))
            .unwrap();
        let row = world.run(crate::batch::run_row(env, "b", 0)).unwrap();
        let counts = world.run(crate::batch::summary(env, head)).unwrap().counts;
        assert_eq!(counts, [(row.status, 1), (RowStatus::Pending, 4999)]);
    }
}
