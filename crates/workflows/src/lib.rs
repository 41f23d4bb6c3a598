//! Workflows: recorded from a run or from the user, and replayed without a model.

mod batch;
mod declarations;
mod dialog;
mod draft;
mod expect;
mod file;
mod journal;
mod lesson;
mod locator;
mod mend;
mod parameters;
pub mod pointing;
mod replay;
mod row_file;
mod rows;
mod slash;
mod state;
pub mod store;
mod teach;
mod template;
mod trail;

use std::rc::Rc;

use agent::{Chat, text_file};
use base64::{Engine, prelude::BASE64_STANDARD};
pub use declarations::tools;
pub use file::{complete, export};
use protocol::{
    Code, Error, Result,
    text::clip,
    workflows::{
        Batch, DeleteBatch, DeleteWorkflow, EndTeaching, ExportBatch, ExportWorkflow, GetBatch, GetTeaching,
        ImportWorkflow, ListBatches, ListDamagedWorkflows, ListWorkflows, MakeParameter, OffersSaving, OpenBatch,
        PointWhileTeaching, PreviewRows, ResumeBatch, RowStatus, RunRow, RunWorkflow, SaveRun, SaveWorkflow,
        SavedWorkflow, SettleMend, StartTeaching, StopBatch, SummariseBatches, Values, Workflow, WriteResults,
        results_table,
    },
};
use replay::Manner;
use row_file::Source;
use runtime::{Env, Router, Session};

/// Routes this crate's commands and starts its listeners. It is called at each start of the worker.
pub fn install(env: &Rc<Env>, router: &mut Router) {
    agent::slash::register(env, slash::COMMANDS);
    trail::install(env);
    env.spawn(teach::recover(env.clone(), env.signals.listen()));
    batch::install(env);

    router.on(async |env, _: ListWorkflows| Ok(store::all(&env).await?.into_iter().map(|it| it.saved).collect()));
    router.on(async |env, SaveWorkflow { id, workflow }| match id {
        Some(id) => store::replace(&env, &id, workflow).await,
        None => store::add(&env, workflow, Vec::new()).await,
    });
    router.on(async |env, SaveRun { conversation, name }| {
        trail::save(&*Chat::get(&env, &conversation).await?, &name).await
    });
    router.on(async |env, DeleteWorkflow { id }| store::delete(&env, &id).await);
    router.on(async |env, ExportWorkflow { id }| Ok(export(&store::find(&env, &id).await?.saved.workflow)));
    router.on(async |env, ImportWorkflow { base64 }| import(&env, &base64).await);
    router.on(async |env, SettleMend { id, accept }| store::settle_mend(&env, &id, accept).await);
    router.on(async |env, StartTeaching { tab, name }| teach::start(&env, tab, &name).await);
    router.on(async |env, EndTeaching { discard }| teach::end(&env, discard).await);
    router.on(async |env, _: GetTeaching| Ok(teach::status(&env).await));
    router.on(async |env, PointWhileTeaching { at }| teach::point(&env, at).await);
    router.on(async |_, MakeParameter { workflow, step, text, name }| parameters::make(workflow, step, &text, &name));
    router.on(async |env, OffersSaving { conversation }| {
        trail::offers_saving(&*Chat::get(&env, &conversation).await?).await
    });
    router.on(async |env, _: ListDamagedWorkflows| store::damaged::<store::Stored>(&env).await);
    router.on(async |env, PreviewRows(command)| row_file::preview(&env, &command).await);
    router.on(start_batch);

    router.on(list_batches);
    router.on(async |env, _: SummariseBatches| {
        let mut summaries = Vec::new();
        for head in journal::heads(&env).await? {
            summaries.push(batch::summary(&env, head).await?);
        }
        Ok(summaries)
    });
    router.on(async |env, GetBatch { id }| batch::snapshot(&env, journal::head(&env, &id).await?).await);
    router.on(async |env, StopBatch { id }| batch::stop(&env, &id).await);
    router.on(async |env, ResumeBatch { id }| batch::resume(&env, &id).await);
    router.on(async |env, DeleteBatch { id }| {
        batch::stop(&env, &id).await?;
        journal::delete(&env, &id).await
    });
    router.on(async |env, ExportBatch { id }| {
        let batch = batch::snapshot(&env, journal::head(&env, &id).await?).await?;
        Ok(protocol::csv::write(&results_table(&batch.parameters, &batch.rows)))
    });
    router.on(async |env, OpenBatch { workflow_base64, csv_base64, encoding }| {
        let workflow = read_workflow(&workflow_base64)?;
        let source = Source { given: &Values::new(), base64: csv_base64.as_deref(), encoding: encoding.as_deref() };
        let rows = row_file::read(&env, &workflow, &source).await?;
        batch::open_file(&env, workflow, rows).await
    });
    router.on(async |env, WriteResults { cells }| {
        let sheet = protocol::tables::Sheet { name: "Results".into(), rows: cells };
        Ok(BASE64_STANDARD.encode(env.ports.documents.get()?.write_workbook(&[sheet]).await?))
    });
    router.on(async |env, RunRow { id, row }| batch::run_row(&env, &id, row).await);
}

pub(crate) async fn import(env: &Env, base64: &str) -> Result<SavedWorkflow> {
    store::add(env, read_workflow(base64)?, Vec::new()).await
}

pub(crate) async fn start_batch(env: Rc<Env>, command: RunWorkflow) -> Result<Batch> {
    let stored = store::find(&env, &command.id).await?;
    let rows = row_file::read(&env, &stored.saved.workflow, &Source::of(&command)).await?;
    batch::start(&env, stored, rows, command.dry).await
}

/// Replays a saved workflow once, in the session's tab or a new one, and says what was seen.
pub async fn run_once(env: &Rc<Env>, session: &Rc<Session>, id: &str, given: &Values) -> Result<String> {
    let store::Stored { saved, sources } = store::find(env, id).await?;
    let (values, mut workflow) = (complete(&saved.workflow, given)?, saved.workflow.clone());
    gate::inherit(env, session, &sources).await?;
    let ending = replay::replay(env, session, &mut workflow, &values, Manner { may_point: true, dry: false }).await;
    // Nobody has read the results of its steps.
    page::forget_shown(session);
    if ending.status != RowStatus::Done {
        return Err(Error::new(ending.code.unwrap_or(Code::Internal), ending.detail));
    }
    store::offer_mend(env, &saved.id, &saved.workflow, &workflow.steps).await;
    if ending.collected.is_empty() {
        return Ok(ending.detail);
    }
    let table = protocol::csv::write(&[vec![ending.collected.columns], ending.collected.rows].concat());
    Ok(format!("{}\n{}", ending.detail, clip(&protocol::text::with_lf(&table), session.result_chars.get())))
}

async fn list_batches(env: Rc<Env>, _: ListBatches) -> Result<Vec<Batch>> {
    let mut batches = Vec::new();
    for head in journal::heads(&env).await? {
        batches.push(batch::snapshot(&env, head).await?);
    }
    Ok(batches)
}

fn read_workflow(base64: &str) -> Result<Workflow> {
    file::import(&text_file::from_base64("workflow file", base64, file::MAX_BYTES)?)
}
