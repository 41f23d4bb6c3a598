//! The scheduler. Jobs are stored, and one alarm stands for the next that is due.

pub mod calendar;
mod declarations;
mod perform;
mod requests;
mod slash;
mod state;
mod store;
#[cfg(test)]
mod tests;
mod watch;

use std::{cell::RefCell, collections::HashMap, rc::Rc};

pub use declarations::tools;
use futures::{
    StreamExt,
    future::{AbortHandle, abortable},
    lock::Mutex,
};
use gate::Source;
use policy::{Site, urls::WebUrl};
use protocol::{
    Event, Result, SessionId, bail,
    schedules::{
        ControlJob, Job, JobControl, JobRun, JobState, ListDamagedJobs, ListJobs, PointAtElement, Rule, SaveJob,
        Schedule, Task,
    },
    text::clip,
};
use runtime::{Env, Router, Signal};
use store::Stored;

const ALARM: &str = "schedules";
/// While a job runs, the alarm also brings back a worker that died.
const WATCHDOG_MS: u64 = 30_000;
const MAX_LIVE_JOBS: usize = 100;
const MAX_ENDED_JOBS: usize = 50;
/// After a sleep every job may be due at once. One that waits for the user does not count.
const MAX_WORKING: usize = 3;
/// A job that is due this close to its double is the same job.
const DOUBLE_MS: u64 = 120_000;
const MAX_RESULT_CHARS: usize = 2000;
/// After this many runs in a row whose page did not load, the user is told, once.
const OUTAGES_TO_TELL: u32 = 10;

#[derive(Default)]
pub(crate) struct Engine {
    /// By job: the session of its run, and how to stop that.
    running: RefCell<HashMap<String, (SessionId, AbortHandle)>>,
    ticking: Mutex<()>,
    /// A browser may put an alarm off by half a minute, so a near one is also kept by a timer.
    timer: RefCell<Option<AbortHandle>>,
}

/// Routes this crate's commands and starts its listeners. It is called at each start of the worker.
pub fn install(env: &Rc<Env>, router: &mut Router) {
    agent::slash::register(env, slash::COMMANDS);
    env.on_signal(async |env, signal| {
        if signal == Signal::Alarm(ALARM.into()) || signal == Signal::Restored {
            wake(&env);
        }
    });
    env.spawn(follow_prompts(env.clone()));
    // A browser restart may have lost the alarm.
    wake(env);

    router.on(async |env, _: ListJobs| {
        wake(&env);
        list(&env).await
    });
    router.on(async |env, _: ListDamagedJobs| workflows::store::damaged::<Stored>(&env).await);
    router.on(async |env, PointAtElement { tab }| Ok(workflows::pointing::once(&env, tab).await?.css));
    router.on(async |env, SaveJob { id, schedule }| save(&env, id, schedule, None).await);
    router.on(async |env, ControlJob { id, control }| self::control(&env, &id, control).await);
}

pub fn zone(env: &Env) -> impl Fn(u64) -> i32 {
    |at| env.ports.clock.utc_offset(at)
}

/// The next to run first.
pub async fn list(env: &Env) -> Result<Vec<Job>> {
    let mut all = store::all(env).await?;
    all.sort_by_key(|stored| (stored.is_over(), stored.job.next_run.unwrap_or(u64::MAX)));
    let mut jobs: Vec<_> = all.into_iter().map(|stored| stored.job).collect();
    for job in &mut jobs {
        if let Task::Workflow { id, .. } = &job.schedule.task {
            job.orphaned = workflows::store::find(env, id).await.is_err();
        }
    }
    Ok(jobs)
}

/// `by_model` is what the model had read, if a model wrote the schedule.
pub(crate) async fn save(
    env: &Rc<Env>,
    id: Option<String>,
    schedule: Schedule,
    by_model: Option<Vec<Source>>,
) -> Result<Job> {
    check(env, &schedule).await?;
    let next_run = calendar::first(&schedule.rule, env.now(), &zone(env));
    let job = match id {
        Some(id) => store::update(env, &id, |stored| Ok(stored.reschedule(schedule, next_run))).await?,
        None => add(env, schedule, next_run, by_model).await?,
    };
    wake(env);
    Ok(job)
}

async fn add(env: &Rc<Env>, schedule: Schedule, next_run: Option<u64>, by_model: Option<Vec<Source>>) -> Result<Job> {
    let (mut ended, live): (Vec<_>, Vec<_>) = store::all(env).await?.into_iter().partition(Stored::is_over);
    ended.sort_by_key(|stored| std::cmp::Reverse(stored.started));
    for old in ended.iter().skip(MAX_ENDED_JOBS) {
        store::delete_ended(env, &old.job.id).await?;
    }
    let is_double = |stored: &&Stored| {
        let (own, is_close) =
            (&stored.job.schedule, stored.due().zip(next_run).is_some_and(|(a, b)| a.abs_diff(b) <= DOUBLE_MS));
        let same_rule = match (&own.rule, &schedule.rule) {
            (Rule::Once { .. }, Rule::Once { .. }) => true,
            (Rule::Every { seconds: one, .. }, Rule::Every { seconds: other, .. }) => one == other,
            (one, other) => one == other,
        };
        is_close && same_rule && own.task == schedule.task && own.grants == schedule.grants
    };
    if let Some(double) = live.iter().find(is_double) {
        return Ok(double.job.clone());
    }
    if live.len() >= MAX_LIVE_JOBS {
        bail!(LimitExceeded, "There are already {MAX_LIVE_JOBS} scheduled jobs. Cancel one first.");
    }
    let (id, state, history) = (env.random_id()[..8].to_owned(), JobState::Pending, Vec::new());
    let job = Job {
        id,
        schedule,
        state,
        next_run,
        run_count: 0,
        history,
        by_model: by_model.is_some(),
        last_match: None,
        orphaned: false,
    };
    store::insert(env, Stored::new(job.clone(), by_model.unwrap_or_default())).await?;
    Ok(job)
}

async fn check(env: &Env, Schedule { title, task, rule, grants }: &Schedule) -> Result<()> {
    let within = |what: &str, text: &str, max: usize| match text.trim().chars().count() {
        length if (1..=max).contains(&length) => Ok(()),
        _ => bail!(InvalidArgument, "A job needs a {what} of 1 to {max} characters."),
    };
    if !env.settings().await?.scheduling {
        bail!(Unsupported, "Scheduling is turned off. The user can turn it on in Settings.");
    }
    within("title", title, 200)?;
    calendar::validate(rule, env.now())?;
    grants.sites.iter().try_for_each(|site| Site::parse(site).map(drop))?;
    match task {
        Task::Prompt { prompt, url, .. } => {
            within("prompt", prompt, 8000).and(WebUrl::parse(url, None)?.check_navigation())
        }
        Task::Watch { url, condition, element, .. } => {
            element.iter().try_for_each(|css| within("selector", css, 2000))?;
            within("condition", &format!("{condition}."), 1000).and(WebUrl::parse(url, None)?.check_navigation())
        }
        Task::Resume { instruction, .. } => within("resume instruction", instruction, 4000),
        Task::Workflow { id, values } => {
            workflows::complete(&workflows::store::find(env, id).await?.saved.workflow, values).map(drop)
        }
    }
}

async fn control(env: &Rc<Env>, id: &str, control: JobControl) -> Result<()> {
    if control == JobControl::Delete && store::delete_if_damaged(env, id).await? {
        return Ok(());
    }
    store::update(env, id, |stored| stored.control(control, env.now(), &zone(env))).await?;
    if matches!(control, JobControl::Cancel | JobControl::Delete) {
        state::worker(env).engine.running.borrow().get(id).inspect(|(_, abort)| abort.abort());
    }
    if control == JobControl::Delete {
        store::delete_ended(env, id).await?;
    }
    wake(env);
    Ok(())
}

fn wake(env: &Rc<Env>) {
    let env = env.clone();
    env.clone().spawn(async move { tick(&env).await.unwrap_or_else(|fault| env.ports.host.warn(&fault.message)) });
}

/// Starts what is due, and sets the alarm for what is not.
async fn tick(env: &Rc<Env>) -> Result<()> {
    let engine = &state::worker(env).engine;
    let _turn = engine.ticking.lock().await;
    let is_live = |id: &str| engine.running.borrow().contains_key(id);
    let (enabled, zone) = (env.settings().await?.scheduling, zone(env));
    let is_due = |stored: &Stored| stored.due().is_some_and(|due| due <= env.now());
    let mut all = store::all(env).await?;
    all.sort_by_key(Stored::due);
    let mut working = all.iter().filter(|it| is_live(&it.job.id) && it.job.state == JobState::Running).count();
    for stored in all {
        let (id, has_room) = (&stored.job.id, working < MAX_WORKING);
        if is_live(id) || !(stored.is_running() || has_room && is_due(&stored)) {
            continue;
        }
        let busy = perform::must_wait(env, &stored.job).await;
        let advance = |stored: &mut Stored| {
            if stored.is_running() {
                stored.recover(env.now(), &zone);
            }
            Ok((has_room && is_due(stored) && stored.start(env.now(), enabled, busy)).then(|| stored.clone()))
        };
        if let Ok(Some(stored)) = store::update(env, id, advance).await {
            working += 1;
            launch(env, stored);
        }
    }
    let watchdog = (!engine.running.borrow().is_empty()).then(|| env.now() + WATCHDOG_MS);
    let waiting = store::all(env).await?.into_iter().filter(|stored| !is_live(&stored.job.id));
    // A job that waits for its turn is started by the end of another.
    let timed = waiting.filter(|stored| working < MAX_WORKING || !is_due(stored));
    arm(env, timed.filter_map(|stored| stored.due()).chain(watchdog).min());
    Ok(())
}

fn arm(env: &Rc<Env>, next: Option<u64>) {
    env.ports.clock.set_alarm(ALARM, next);
    let (engine, delay) = (&state::worker(env).engine, next.map(|next| next.saturating_sub(env.now()).max(50)));
    engine.timer.take().inspect(AbortHandle::abort);
    if let Some(delay) = delay.filter(|&delay| delay < WATCHDOG_MS) {
        let (timer, abort) = abortable(env.ports.clock.sleep(delay));
        engine.timer.replace(Some(abort));
        let env = env.clone();
        env.clone().spawn(async move { timer.await.into_iter().for_each(|()| wake(&env)) });
    }
}

/// Runs a job that is stored as running.
fn launch(env: &Rc<Env>, stored: Stored) {
    let (env, id, started) = (env.clone(), stored.job.id.clone(), stored.started);
    let session = match &stored.job.schedule.task {
        Task::Resume { conversation, .. } => conversation.clone(),
        _ => env.random_id(),
    };
    let (abort, registration) = AbortHandle::new_pair();
    state::worker(&env).engine.running.borrow_mut().insert(id.clone(), (session.clone(), abort));
    env.clone().spawn(async move {
        let _awake = env.ports.host.keep_awake();
        let report = perform::perform(&env, &stored, session, registration).await;
        let (result, conversation) = (clip(&report.text, MAX_RESULT_CHARS).into(), report.conversation);
        let run = JobRun { started, ended: env.now(), ok: report.ok, result, conversation };
        let finish = |stored: &mut Stored| {
            stored.seen = report.seen.or(stored.seen.take());
            if report.matched {
                stored.job.last_match = Some(run.clone());
            }
            stored.finish(run, report.bearing, &zone(&env));
            Ok((stored.job.state, stored.outages))
        };
        let notify = |message| env.ports.host.notify(&stored.job.schedule.title, message);
        match store::update(&env, &id, finish).await {
            Ok((JobState::Failed, _)) => notify("The job failed, and will not run again. See the panel."),
            Ok((_, OUTAGES_TO_TELL)) => notify("Its page has not loaded for a while. The job keeps trying."),
            _ => {}
        }
        state::worker(&env).engine.running.borrow_mut().remove(&id);
        wake(&env);
    });
}

/// Shows which jobs wait for the user. Whoever opens a prompt has them notified.
async fn follow_prompts(env: Rc<Env>) {
    let mut events = env.events.listen();
    while let Some(event) = events.next().await {
        if !matches!(event, Event::PromptOpened { .. } | Event::PromptClosed { .. }) {
            continue;
        }
        let running = state::worker(&env).engine.running.borrow().clone();
        for (id, (session, _)) in running {
            let mark = |stored: &mut Stored| {
                let waits = env.open_prompts().iter().any(|prompt| prompt.session == session);
                if stored.is_running() {
                    stored.job.state = if waits { JobState::NeedsUserInput } else { JobState::Running };
                }
                Ok(())
            };
            store::update(&env, &id, mark).await.ok();
            wake(&env);
        }
    }
}
