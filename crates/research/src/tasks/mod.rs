//! The commands that start, watch and control deep research.

mod job;
mod runner;

use std::rc::Rc;

use evidence::report;
use gate::captures;
pub use job::Job;
use protocol::{
    Event, Result, bail, error,
    research::{
        DeleteResearch, ExportReport, GetResearch, GetResearchEvidence, ListResearch, ReportFormat, ResumeResearch,
        Stage, StartResearch, Status, StopResearch, Task,
    },
    wire::Caller,
};
use runtime::{Env, Router};

use crate::writing::check_question;

const MAX_RUNNING: usize = 3;

pub fn install(env: &Rc<Env>, router: &mut Router) {
    runner::install(env);
    router.on_from(async |env, caller, StartResearch { question, profile }| {
        start(&env, caller, &question, profile.as_deref()).await
    });
    router.on_from(async |env, caller, GetResearch { id }| Ok(load(&env, caller, &id).await?.task));
    router.on_from(async |env, caller, StopResearch { id }| {
        load(&env, caller, &id).await?;
        runner::stop(&env, &id).await;
        Ok(load(&env, caller, &id).await?.task)
    });
    router.on_from(resume);
    router.on_from(async |env, caller, GetResearchEvidence { id }| {
        captures::get_all(&env, &load(&env, caller, &id).await?.evidence).await
    });
    router.on(list);
    router.on(delete);
    router.on(export);
}

pub async fn start(env: &Rc<Env>, caller: Caller, question: &str, profile: Option<&str>) -> Result<Task> {
    check_question(question)?;
    let task = Task {
        id: format!("rs_{}", &env.random_id()[..16]),
        question: question.trim().into(),
        profile: catalog::profiles::find(profile)?.id.clone(),
        created: env.now(),
        status: Status::Running,
        stage: Stage::Official,
        searches: 0,
        pages_read: 0,
        error: None,
        report: None,
    };
    let (tried, evidence, gaps, draft) = Default::default();
    launch(env, Job { task: task.clone(), from_bridge: caller == Caller::Bridge, tried, evidence, gaps, draft })
        .await?;
    Ok(task)
}

async fn launch(env: &Rc<Env>, job: Job) -> Result<()> {
    if !env.settings().await?.keep_evidence {
        bail!(Unsupported, "Research cites stored evidence, and evidence is turned off. Turn it on in the settings.");
    }
    if runner::count(env) >= MAX_RUNNING {
        bail!(LimitExceeded, "{MAX_RUNNING} research tasks are running already. Wait for one, or stop one.");
    }
    runner::start(env, job).await?;
    env.events.send(Event::changed("research"));
    Ok(())
}

async fn load(env: &Env, caller: Caller, id: &str) -> Result<Job> {
    // The mark goes only after the end is stored, so it is read first.
    let live = runner::is_live(env, id).await?;
    let job = env.disk().get::<Job>(id).await?.filter(|job| job.from_bridge || caller == Caller::Panel);
    let mut job = job.ok_or_else(|| error!(NotFound, "There is no such research task. It may have been deleted."))?;
    if job.task.status == Status::Running && !live {
        job.task.status = Status::Stopped;
    }
    Ok(job)
}

async fn resume(env: Rc<Env>, caller: Caller, ResumeResearch { id }: ResumeResearch) -> Result<Task> {
    let job = load(&env, caller, &id).await?;
    if matches!(job.task.status, Status::Stopped | Status::Failed) {
        // The last run may still be tidying up.
        runner::stop(&env, &id).await;
        launch(&env, job).await?;
    }
    Ok(load(&env, caller, &id).await?.task)
}

async fn list(env: Rc<Env>, _: ListResearch) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for (id, Job { task, .. }) in env.disk().list::<Job>("").await? {
        let task = if task.status == Status::Running { load(&env, Caller::Panel, &id).await?.task } else { task };
        tasks.push(Task { report: None, ..task });
    }
    tasks.sort_by_key(|task| std::cmp::Reverse(task.created));
    Ok(tasks)
}

async fn delete(env: Rc<Env>, DeleteResearch { id }: DeleteResearch) -> Result<()> {
    runner::stop(&env, &id).await;
    captures::unpin(&env, &id).await?;
    env.disk().delete::<Job>(&id).await?;
    env.events.send(Event::changed("research"));
    Ok(())
}

async fn export(env: Rc<Env>, ExportReport { id, format }: ExportReport) -> Result<String> {
    let report = load(&env, Caller::Panel, &id).await?.task.report;
    let report = report.ok_or_else(|| error!(NotFound, "This task has no report yet. Let it finish, or resume it."))?;
    Ok(match format {
        ReportFormat::Markdown => report::markdown(&report),
        ReportFormat::Html => report::html(&report),
    })
}
