//! Running a workflow once for each row. The panel's batches run by themselves; the bridge asks for each row.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use futures::{
    future::{AbortHandle, Abortable, abortable},
    lock::Mutex,
};
use protocol::{
    Code, Event, Mode, Result, bail, error,
    workflows::{Batch, BatchSummary, Row, RowStatus, Values, Workflow},
};
use runtime::{Env, Kind, Session, records::Record};
use serde::{Deserialize, Serialize};

use crate::{
    journal::{self, Head},
    replay::{Manner, replay},
    state,
    store::{self, Stored},
};

/// After this many rows in a row that did not succeed, the rest would fail too.
const MAX_FAILURES: usize = 3;
/// Marks a batch that runs by itself. It is kept in memory, so the batch outlasts the worker but not the browser.
#[derive(Serialize, Deserialize)]
struct Going;

impl Record for Going {
    const TABLE: &'static str = "batches-going";
    const VERSION: u32 = 1;
}

pub(crate) struct Live {
    head: Head,
    session: Rc<Session>,
    /// With what has been mended. It is held while a row runs.
    workflow: Mutex<Workflow>,
    row: Cell<Option<usize>>,
    /// Once a row has run, a missing target is more likely a fault of a row than of the workflow.
    has_run: Cell<bool>,
    abort: RefCell<Option<AbortHandle>>,
}

/// Clears [`Live::row`], however the row ends.
struct Unmark<'a>(&'a Live);

impl Drop for Unmark<'_> {
    fn drop(&mut self) {
        self.0.row.set(None);
    }
}

pub fn install(env: &Rc<Env>) {
    let env = env.clone();
    env.clone().spawn(async move {
        for (id, Going) in env.memory().list("").await.unwrap_or_default() {
            resume(&env, &id).await.unwrap_or_else(|fault| env.ports.host.warn(&fault.message));
        }
    });
}

/// Starts a saved workflow on `rows`.
pub async fn start(env: &Rc<Env>, stored: Stored, mut rows: Vec<Values>, dry: bool) -> Result<Batch> {
    let Stored { saved, sources } = stored;
    if dry {
        rows.truncate(1);
    }
    let head =
        open(env, Head { saved: Some(saved.id), sources, dry, ..new_head(env, saved.workflow, &rows) }, rows).await?;
    resume(env, &head.id).await?;
    snapshot(env, head).await
}

/// A batch for the bridge to drive.
pub async fn open_file(env: &Env, workflow: Workflow, rows: Vec<Values>) -> Result<Batch> {
    snapshot(env, open(env, new_head(env, workflow, &rows), rows).await?).await
}

fn new_head(env: &Env, workflow: Workflow, rows: &[Values]) -> Head {
    let fingerprint = journal::fingerprint(&workflow, rows);
    Head {
        id: env.random_id(),
        workflow,
        saved: None,
        sources: Vec::new(),
        fingerprint,
        started: env.now(),
        dry: false,
    }
}

/// The same file, handed in again after a break, carries on its batch: a new one would repeat the finished rows.
async fn open(env: &Env, head: Head, rows: Vec<Values>) -> Result<Head> {
    // The rows are stored, shown and exported as they are.
    let values = Vec::from_iter(rows.iter().flat_map(|row| row.values()).map(String::as_str));
    gate::secrets::refuse_in(env, &values.join("\n")).await?;
    if let Some(Earlier::Unfinished(earlier)) = earlier(env, head.saved.as_deref(), &head.fingerprint).await?
        && !head.dry
    {
        return Ok(*earlier);
    }
    journal::create(env, &head, rows).await?;
    Ok(head)
}

pub enum Earlier {
    Unfinished(Box<Head>),
    /// When it started.
    Finished(u64),
}

/// The latest run of the same steps and rows.
pub async fn earlier(env: &Env, saved: Option<&str>, fingerprint: &str) -> Result<Option<Earlier>> {
    let is_same = |old: &Head| old.fingerprint == fingerprint && old.saved.as_deref() == saved && !old.dry;
    let Some(head) = journal::heads(env).await?.into_iter().find(is_same) else { return Ok(None) };
    let statuses = journal::statuses(env, &head.id).await?;
    let is_left =
        statuses.contains(&RowStatus::Pending) || statuses.contains(&RowStatus::Running) && statuses.len() > 1;
    Ok(Some(if is_left { Earlier::Unfinished(Box::new(head)) } else { Earlier::Finished(head.started) }))
}

pub async fn summary(env: &Env, head: Head) -> Result<BatchSummary> {
    use RowStatus::*;
    let going = env.memory().get::<Going>(&head.id).await?.is_some();
    let mut statuses = journal::statuses(env, &head.id).await?;
    let live = live(env, &head.id);
    for (index, status) in statuses.iter_mut().enumerate() {
        if *status == Running && live.as_ref().and_then(|live| live.row.get()) != Some(index) {
            *status = Unknown;
        }
    }
    let count = |status| (status, statuses.iter().filter(|&&own| own == status).count());
    let counts =
        [Done, Failed, Unknown, Running, Pending].map(count).into_iter().filter(|(_, count)| *count > 0).collect();
    let Head { id, workflow, started, .. } = head;
    Ok(BatchSummary { id, name: workflow.name, started, running: going || live.is_some(), counts })
}

pub async fn snapshot(env: &Env, head: Head) -> Result<Batch> {
    // A new worker can be asked before it has taken its batches up again.
    let going = env.memory().get::<Going>(&head.id).await?.is_some();
    let row_now = || live(env, &head.id).and_then(|live| live.row.get());
    // A row can end, or the next begin, while the rows are read.
    let (before, rows, after) = (row_now(), journal::rows(env, &head.id).await?, row_now());
    let is_going = |index| before.or(after).is_some_and(|first| (first..=after.unwrap_or(usize::MAX)).contains(&index));
    let rows =
        rows.into_iter().enumerate().map(|(index, row)| if is_going(index) { row } else { journal::interrupted(row) });
    let (rows, running) = (rows.collect(), going || live(env, &head.id).is_some());
    let Head { id, workflow, fingerprint, started, .. } = head;
    let parameters = workflow.parameters.into_iter().map(|parameter| parameter.name).collect();
    Ok(Batch { id, name: workflow.name, fingerprint, started, running, rows, parameters })
}

fn live(env: &Env, id: &str) -> Option<Rc<Live>> {
    state::worker(env).batches.borrow().get(id).cloned()
}

/// The running batch, and whether it was running already.
fn find_or_open(env: &Env, head: Head) -> (Rc<Live>, bool) {
    if let Some(live) = live(env, &head.id) {
        return (live, true);
    }
    let kind = if head.saved.is_some() { Kind::Chat } else { Kind::Bridge { name: "tabwright workflow".into() } };
    let (session, workflow) = (Session::new(head.id.clone(), kind, Mode::Act, None), Mutex::new(head.workflow.clone()));
    let live = Rc::new(Live { head, session, workflow, row: None.into(), has_run: false.into(), abort: None.into() });
    state::worker(env).batches.borrow_mut().insert(live.head.id.clone(), live.clone());
    (live, false)
}

/// Runs the pending rows in a task of their own.
pub async fn resume(env: &Rc<Env>, id: &str) -> Result<()> {
    let head = journal::head(env, id).await?;
    if head.saved.is_none() {
        bail!(Unsupported, "`tabwright workflow` started this run. Give that command again to carry on.");
    }
    env.memory().put(id, &Going).await?;
    let (live, false) = find_or_open(env, head) else { return Ok(()) };
    let watchdog = env.watchdog("batches");
    let env = env.clone();
    env.clone().spawn(async move {
        let _watchdog = watchdog;
        if let Ok(ended) = live.stoppable(live.run_all(&env)).await {
            let title = format!("Workflow: {}", live.head.workflow.name);
            env.ports.host.notify(&title, &ended.unwrap_or_else(|fault| fault.message));
            stop(&env, &live.head.id).await.ok();
        }
    });
    Ok(())
}

pub async fn run_row(env: &Rc<Env>, id: &str, index: usize) -> Result<Row> {
    let head = journal::head(env, id).await?;
    if head.saved.is_some() {
        bail!(TargetDenied, "The user started that run in the panel. Open a batch of your own.");
    }
    let (live, _) = find_or_open(env, head);
    let statuses = journal::statuses(env, id).await?;
    let later = statuses.iter().skip(index.saturating_add(1)).filter(|&&status| status == RowStatus::Pending).count();
    let ran = live.stoppable(live.run_row(env, index, later)).await;
    Ok(ran.map_err(|_| error!(Stopped, "The run was stopped. Give the command again to carry on."))??.0)
}

pub async fn stop(env: &Rc<Env>, id: &str) -> Result<()> {
    let live = state::worker(env).batches.borrow_mut().remove(id);
    if let Some(live) = live {
        live.abort.take().inspect(AbortHandle::abort);

        env.release(&live.session).await;
        // What was allowed once, and the tab, go back to the user.
        gate::forget(env, id).await?;
    }
    env.memory().delete::<Going>(id).await?;
    env.events.send(Event::changed(Head::TABLE));
    Ok(())
}

impl Live {
    fn stoppable<F: Future>(&self, work: F) -> Abortable<F> {
        let (work, abort) = abortable(work);
        self.abort.replace(Some(abort));
        work
    }

    /// Returns what to tell the user.
    async fn run_all(&self, env: &Rc<Env>) -> Result<String> {
        gate::inherit(env, &self.session, &self.head.sources).await?;
        let rows = journal::statuses(env, &self.head.id).await?;
        let pending: Vec<_> = (0..rows.len()).filter(|&index| rows[index] == RowStatus::Pending).collect();
        let (mut done, mut failures) = (rows.iter().filter(|&&status| status == RowStatus::Done).count(), 0);
        for (nth, &index) in pending.iter().enumerate() {
            let (row, code) = self.run_row(env, index, pending.len() - nth - 1).await?;
            (done, failures) = if row.status == RowStatus::Done { (done + 1, 0) } else { (done, failures + 1) };
            if failures == MAX_FAILURES || matches!(code, Some(Code::PermissionDenied | Code::Stopped)) {
                break;
            }
        }
        if self.head.dry {
            return Ok("The dry run has ended. The panel says how far it got.".into());
        }
        Ok(format!("{done} of {} runs succeeded. The panel has each result.", rows.len()))
    }

    async fn run_row(&self, env: &Rc<Env>, index: usize, later: usize) -> Result<(Row, Option<Code>)> {
        let (mut workflow, id) = (self.workflow.lock().await, &self.head.id);
        let mut row = journal::interrupted(journal::row(env, id, index).await?);
        if row.status != RowStatus::Pending {
            return Ok((row, None));
        }
        // A tab of its own for each row, so that nothing of the last row is left in the page.
        if let Some(tab) = self.session.tab.take() {
            agent::direct(env).close_tab(tab).await.ok();
        }
        gate::expect_rows(&self.session, later);
        // A program's text confers nothing.
        if self.head.saved.is_some() {
            let is_given = |(name, value): &(&String, &String)| {
                !workflow.parameters.iter().any(|it| it.name == **name && it.default.as_ref() == Some(value))
            };
            let given: Vec<_> = row.values.iter().filter(is_given).map(|(_, value)| value.as_str()).collect();
            gate::note_typed(env, &self.session, &given.join("\n")).await?;
        }
        self.row.set(Some(index));
        let _unmark = Unmark(self);
        row.status = RowStatus::Running;
        journal::put_row(env, id, index, &row).await?;
        let manner = Manner { may_point: !self.has_run.replace(true), dry: self.head.dry };
        let ending = replay(env, &self.session, &mut workflow, &row.values, manner).await;
        row = Row { status: ending.status, detail: ending.detail, collected: ending.collected, ..row };
        journal::put_row(env, id, index, &row).await?;
        if let (Some(saved), RowStatus::Done) = (&self.head.saved, row.status) {
            store::offer_mend(env, saved, &self.head.workflow, &workflow.steps).await;
        }
        Ok((row, ending.code))
    }
}
