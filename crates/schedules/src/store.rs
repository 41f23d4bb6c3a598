//! Jobs as they are stored, and every change of their state. None of this runs a job.

use std::rc::Rc;

use agent::Chat;
use gate::Source;
use protocol::{
    Event, Mode, Result, SessionId, bail, error,
    schedules::{Job, JobControl, JobRun, JobState, Rule, Schedule, Task},
};
use runtime::{Env, records::Record};
use serde::{Deserialize, Serialize};

use crate::calendar::{self, Zone};

const MAX_HISTORY: usize = 20;
/// A job that fails this often in a row is given up.
const MAX_FAILURES: u32 = 3;
const MAX_DEFERRALS: u32 = 120;
const DEFERRAL_MS: u64 = 30_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stored {
    pub job: Job,
    /// What the model had read when it wrote the job.
    pub sources: Vec<Source>,
    /// What a watch saw last.
    pub seen: Option<Seen>,
    /// When the current run began.
    pub started: u64,
    /// Those of its runs, newest first.
    #[serde(default)]
    conversations: Vec<SessionId>,
    failures: u32,
    /// How many runs in a row could not load their page.
    #[serde(default)]
    pub outages: u32,
    deferrals: u32,
    /// It is paused, but for the run that is due or going.
    pause_after: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seen {
    pub text: String,
    /// The condition held.
    pub met: bool,
    /// The release that printed `text`. Another may print the same page in another way.
    #[serde(default)]
    pub release: String,
}

/// How a run bears on the runs after it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Bearing {
    #[default]
    None,
    /// The job has served its purpose, whatever its rule.
    Fulfilled,
    /// Its page could not be loaded, which is no fault of the job's.
    Outage,
}

impl Record for Stored {
    const TABLE: &'static str = "schedules";
    const VERSION: u32 = 1;
}

/// Those that can be read.
pub async fn all(env: &Env) -> Result<Vec<Stored>> {
    Ok(env.disk().list_each("").await?.into_iter().filter_map(|(_, stored)| stored.ok()).collect())
}

pub async fn insert(env: &Env, stored: Stored) -> Result<()> {
    env.change_record(&stored.job.id.clone(), |record: &mut Option<Stored>| Ok(record.replace(stored))).await.map(drop)
}

/// Deletes the job with its conversations, unless it has been started again.
pub async fn delete_ended(env: &Rc<Env>, id: &str) -> Result<()> {
    let take = |record: &mut Option<Stored>| Ok(record.take_if(|stored| stored.is_over()));
    for conversation in env.change_record(id, take).await?.into_iter().flat_map(|stored| stored.conversations) {
        Chat::delete(env, &conversation).await?;
    }
    Ok(())
}

/// Says whether the record was damaged, and so has been deleted.
pub async fn delete_if_damaged(env: &Env, id: &str) -> Result<bool> {
    let is_damaged = workflows::store::damaged::<Stored>(env).await?.iter().any(|damaged| damaged.id == id);
    if is_damaged {
        env.disk().delete::<Stored>(id).await?;
        env.events.send(Event::changed(Stored::TABLE));
    }
    Ok(is_damaged)
}

/// Makes a conversation the job's own, and deletes those of runs that its history no longer has room for.
pub async fn keep_conversation(env: &Rc<Env>, id: &str, conversation: &SessionId) -> Result<()> {
    let keep = |stored: &mut Stored| {
        stored.conversations.insert(0, conversation.clone());
        let old = stored.conversations.split_off(stored.conversations.len().min(MAX_HISTORY));
        for run in &mut stored.job.history {
            run.conversation.take_if(|own| old.contains(own));
        }
        Ok(old)
    };
    for old in update(env, id, keep).await? {
        Chat::delete(env, &old).await?;
    }
    Ok(())
}

pub async fn update<T>(env: &Env, id: &str, update: impl FnOnce(&mut Stored) -> Result<T>) -> Result<T> {
    let missing = || error!(NotFound, "That scheduled job no longer exists. /schedule --list shows them.");
    env.change_record(id, |record: &mut Option<Stored>| update(record.as_mut().ok_or_else(missing)?)).await
}

impl Stored {
    pub fn new(job: Job, sources: Vec<Source>) -> Self {
        Self {
            job,
            sources,
            seen: None,
            started: 0,
            conversations: Vec::new(),
            failures: 0,
            outages: 0,
            deferrals: 0,
            pause_after: false,
        }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.job.state, JobState::Running | JobState::NeedsUserInput)
    }

    pub fn is_over(&self) -> bool {
        matches!(self.job.state, JobState::Completed | JobState::Failed | JobState::Cancelled)
    }

    /// When it wants to start.
    pub fn due(&self) -> Option<u64> {
        self.job.next_run.filter(|_| matches!(self.job.state, JobState::Pending | JobState::Queued))
    }

    fn set(&mut self, state: JobState, next_run: Option<u64>) {
        (self.job.state, self.job.next_run) = (state, next_run);
    }

    /// Text that the user has rewritten is their own.
    pub fn reschedule(&mut self, schedule: Schedule, next_run: Option<u64>) -> Job {
        self.job.by_model &= self.job.schedule.task == schedule.task;
        if self.job.schedule.task != schedule.task {
            self.seen = None;
            self.job.last_match = None;
        }
        if !self.is_running()
            && self.job.state != JobState::Paused
            && (self.is_over() || self.job.schedule.rule != schedule.rule)
        {
            self.set(JobState::Pending, next_run);
        }
        self.job.schedule = schedule;
        self.job.clone()
    }

    /// It is due. Returns whether it starts now: scheduling may be off, or its conversation `busy`.
    pub fn start(&mut self, now: u64, enabled: bool, busy: bool) -> bool {
        self.deferrals += u32::from(busy);
        match (enabled, busy) {
            (false, _) => self.set(JobState::Paused, None),
            (true, true) if self.deferrals > MAX_DEFERRALS => self.set(JobState::Failed, None),
            (true, true) => self.set(JobState::Queued, Some(now + DEFERRAL_MS)),
            (true, false) => self.set(JobState::Running, None),
        }
        self.started = now;
        self.is_running()
    }

    /// Ends a run.
    pub fn finish(&mut self, run: JobRun, bearing: Bearing, zone: Zone) {
        if bearing == Bearing::Outage {
            self.outages += 1;
        } else {
            self.outages = 0;
            self.failures = if run.ok { 0 } else { self.failures + 1 };
        }
        self.deferrals = 0;
        let next = calendar::next(&self.job.schedule.rule, run.ended, zone).filter(|_| bearing != Bearing::Fulfilled);
        match (next, std::mem::take(&mut self.pause_after)) {
            _ if self.job.state == JobState::Cancelled => {}
            (None, _) if run.ok => self.set(JobState::Completed, None),
            (Some(_), true) => self.set(JobState::Paused, None),
            (Some(_), false) if self.failures < MAX_FAILURES => self.set(JobState::Pending, next),
            _ => self.set(JobState::Failed, None),
        }
        self.job.run_count += 1;
        self.job.history.insert(0, run);
        self.job.history.truncate(MAX_HISTORY);
    }

    /// Its worker died during a run. One that only reads starts again; any other may have acted, and must not.
    pub fn recover(&mut self, now: u64, zone: Zone) {
        if matches!(self.job.schedule.task, Task::Watch { .. } | Task::Prompt { mode: Mode::Ask, .. }) {
            return self.set(JobState::Pending, Some(now));
        }
        let result = "The run was interrupted, and was not repeated. Check on the site how far it got.".into();
        self.finish(
            JobRun { started: self.started, ended: now, ok: false, result, conversation: None },
            Bearing::None,
            zone,
        );
    }

    pub fn control(&mut self, control: JobControl, now: u64, zone: Zone) -> Result<()> {
        let (running, over) = (self.is_running(), self.is_over());
        match control {
            JobControl::Pause if over => bail!(InvalidArgument, "The job has ended, so there is nothing to pause."),
            JobControl::Pause if running => self.pause_after = true,
            JobControl::Pause => self.set(JobState::Paused, None),
            JobControl::Resume if self.is_spent() => {
                bail!(InvalidArgument, "The job has had its one run. Use Run now.")
            }
            JobControl::Resume => {
                (self.failures, self.pause_after) = (0, false);
                if !running && self.due().is_none() {
                    self.set(JobState::Pending, calendar::first(&self.job.schedule.rule, now, zone));
                }
            }
            JobControl::RunNow if running => bail!(InvalidArgument, "The job is running already. Wait for it to end."),
            JobControl::RunNow => {
                self.pause_after |= over || self.job.state == JobState::Paused;
                self.set(JobState::Pending, Some(now));
            }
            JobControl::Cancel | JobControl::Delete => self.set(JobState::Cancelled, None),
        }
        Ok(())
    }

    fn is_spent(&self) -> bool {
        self.is_over() && self.job.run_count > 0 && matches!(self.job.schedule.rule, Rule::Once { .. })
    }
}
