//! Takes a task through its seven stages, and carries on after the worker dies.

use std::{cell::RefCell, rc::Rc};

use evidence::report;
use futures::{FutureExt, future::abortable};
use gate::{Effect, Spec, captures, dispatch::enter};
use protocol::{
    Mode, Result,
    research::{Stage, Status},
};
use runtime::{Env, Kind, Session, records::Record};
use serde::{Deserialize, Serialize};

use super::Job;
use crate::{gather, state, writing};

const RESEARCH: Spec = Spec::new("research", Effect::Fetch, "").ask();

/// Marks a task as running for as long as the browser does.
#[derive(Serialize, Deserialize)]
struct Live;

impl Record for Live {
    const TABLE: &'static str = "research_live";
    const VERSION: u32 = 1;
}

pub fn install(env: &Rc<Env>) {
    let worker = env.clone();
    env.spawn(async move {
        if let Err(fault) = recover(&worker).await {
            worker.ports.host.warn(&format!("Research could not carry on. {fault}"));
        }
    });
}

async fn recover(env: &Rc<Env>) -> Result<()> {
    for (id, _) in env.memory().list::<Live>("").await? {
        if let Some(job) = env.disk().get::<Job>(&id).await?.filter(|job| job.task.status == Status::Running) {
            start(env, job).await?;
        }
    }
    Ok(())
}

/// Whether the task runs, or is about to again.
pub async fn is_live(env: &Env, id: &str) -> Result<bool> {
    Ok(env.memory().get::<Live>(id).await?.is_some())
}

pub fn count(env: &Env) -> usize {
    state::worker(env).running.borrow().len()
}

pub async fn start(env: &Rc<Env>, mut job: Job) -> Result<()> {
    let id = job.task.id.clone();
    (job.task.status, job.task.error) = (Status::Running, None);
    env.memory().put(&id, &Live).await?;
    env.disk().put(&id, &job).await?;
    if !state::worker(env).running.borrow().contains_key(&id) {
        let (worker, job) = (env.clone(), Rc::new(RefCell::new(job)));
        let (work, stop) = abortable(run(worker.clone(), job.clone()));
        let watchdog = env.watchdog("research");
        let end = async move {
            let _watchdog = watchdog;
            finish(&worker, &job, work.await.ok()).await
        }
        .boxed_local()
        .shared();
        state::worker(env).running.borrow_mut().insert(id, (stop, end.clone()));
        env.spawn(end);
    }
    Ok(())
}

/// Returns once the task has stopped and that is stored.
pub async fn stop(env: &Env, id: &str) {
    let running = state::worker(env).running.borrow().get(id).cloned();
    if let Some((stop, end)) = running {
        stop.abort();
        end.await;
    }
}

async fn run(env: Rc<Env>, job: Rc<RefCell<Job>>) -> Result<()> {
    let task = job.borrow().task.clone();
    let profile = &writing::profile(&env, Some(&task.profile)).await?;
    // Like a bridge client, it owns no tab, and its prompts carry its name.
    let name = if job.borrow().from_bridge { "Research through the API" } else { "Research" };
    let session = Session::new(task.id.clone(), Kind::Bridge { name: name.into() }, Mode::Ask, None);
    let cx = enter(&env, &session, RESEARCH, None)?;
    for stage in Stage::ALL.into_iter().filter(|stage| *stage >= task.stage) {
        job.borrow_mut().task.stage = stage;
        Job::save(&env, &job).await?;
        if stage < Stage::Fusion {
            gather::stage(&cx, &job, profile, stage).await?;
            continue;
        }
        let ids = job.borrow().evidence.clone();
        let captures = captures::get_all(&env, &ids).await?;
        let mut report = report::of_evidence(&task.question, profile, &captures, env.now());
        if stage == Stage::Fusion {
            let draft = writing::draft(&env, profile, &report, &captures).await?;
            job.borrow_mut().draft = draft;
            continue;
        }
        let mut job = job.borrow_mut();
        if let Some((model, draft)) = &job.draft {
            report::add_draft(&mut report, model, draft, &captures);
        }
        report.notices.extend(
            captures.is_empty().then(|| "No source could be read. Try other words, or another search engine.".into()),
        );
        report.notices.extend(job.gaps.clone());
        job.task.report = Some(report);
    }
    Ok(())
}

/// `outcome` is none if the task was stopped.
async fn finish(env: &Env, job: &RefCell<Job>, outcome: Option<Result<()>>) {
    let id = job.borrow().task.id.clone();
    {
        let task = &mut job.borrow_mut().task;
        (task.status, task.error) = match outcome {
            None => (Status::Stopped, None),
            Some(Ok(())) => (Status::Done, None),
            Some(Err(fault)) => (Status::Failed, Some(fault)),
        };
    }
    let stored = async {
        gate::forget(env, &id).await?;
        Job::save(env, job).await
    };
    let stored = stored.await.and(env.memory().delete::<Live>(&id).await);
    state::worker(env).running.borrow_mut().remove(&id);

    if let Err(fault) = stored {
        env.ports.host.warn(&format!("The end of a research task was not stored. {fault}"));
    }
}
