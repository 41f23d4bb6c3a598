//! What is stored of a batch. A row is marked as running before its first step, so it can never run twice.

use gate::Source;
use protocol::{
    Event, Result, error,
    workflows::{Batch, Row, RowStatus, Values, Workflow},
};
use runtime::{Env, ports::Write, records::Record};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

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
        let is_over = |row: &Row| !matches!(row.status, RowStatus::Pending | RowStatus::Running);
        finished.extend(self::rows(env, &old.id).await?.iter().all(is_over).then_some(old.id));
    }
    for id in finished.iter().skip(MAX_FINISHED) {
        delete(env, id).await?;
    }
    let row = |(index, values)| Write::put(&key(&head.id, index), &StoredRow(Row { values, ..Row::default() }));
    write(env, rows.into_iter().enumerate().map(row).chain([Write::put(&head.id, head)]).collect()).await
}

/// Newest first.
pub async fn heads(env: &Env) -> Result<Vec<Head>> {
    let mut heads: Vec<Head> = env.disk().list("").await?.into_iter().map(|(_, head)| head).collect();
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

pub async fn row(env: &Env, id: &str, index: usize) -> Result<Row> {
    let row = env.disk().get(&key(id, index)).await?.map(|StoredRow(row)| row);
    row.ok_or_else(|| error!(NotFound, "The batch has no row {index}. Rows count from 0."))
}

pub async fn put_row(env: &Env, id: &str, index: usize, row: &Row) -> Result<()> {
    write(env, vec![Write::put(&key(id, index), &StoredRow(row.clone()))]).await
}

pub async fn delete(env: &Env, id: &str) -> Result<()> {
    gate::forget(env, id).await?;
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

/// Each row's values, status and detail.
pub fn to_csv(workflow: &Workflow, batch: &Batch) -> String {
    let names = || workflow.parameters.iter().map(|parameter| &parameter.name);
    let header = names().cloned().chain(["result".into(), "result_detail".into()]).collect();
    let line = |row: &Row| {
        let values = names().map(|name| row.values.get(name).cloned().unwrap_or_default());
        values.chain([format!("{:?}", row.status).to_lowercase(), row.detail.clone()]).collect()
    };
    protocol::csv::write(&std::iter::once(header).chain(batch.rows.iter().map(line)).collect::<Vec<_>>())
}
