//! Starting, pausing and ending a run. These change the journal at once; one task for each conversation follows it.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use futures::{
    FutureExt,
    channel::oneshot,
    future::{AbortHandle, LocalBoxFuture, abortable},
};
use protocol::{
    Code, Error, Event, Result, Tier, bail,
    chat::{Body, Control, Notice, Outcome, RunStatus, TaskResult},
    error,
    traces::TraceRun,
};

use super::Ending;
use crate::{Chat, chat::records::Run, extension, models::Connection};

/// What a conversation's runs have that is lost with the worker.
#[derive(Default)]
pub struct Driver {
    /// These four apply to the next run, or the current one, alone.
    pub model: RefCell<Option<Connection>>,
    pub tier: Cell<Option<Tier>>,
    pub start_url: RefCell<Option<String>>,
    pub attached: Cell<bool>,
    /// The run pauses when its current call returns.
    pub(super) pausing: Cell<bool>,
    job: RefCell<Option<LocalBoxFuture<'static, Result<Ending>>>>,
    alive: Cell<bool>,
    abort: RefCell<Option<AbortHandle>>,
    waiting: RefCell<Vec<oneshot::Sender<TaskResult>>>,
    /// Runs that have ended, whose callers are told once that is stored.
    ended: RefCell<Vec<Ended>>,
}

struct Ended {
    result: TaskResult,
    trace: Option<TraceRun>,
    waiting: Vec<oneshot::Sender<TaskResult>>,
}

impl Chat {
    pub fn is_running(&self) -> bool {
        matches!(self.head.borrow().status, RunStatus::Running | RunStatus::Retrying { .. })
    }

    /// The id of the run that has not ended, or nothing.
    pub fn run_id(&self) -> String {
        self.run(|run| run.id.clone())
    }

    /// Whether the run was cut short in an action whose outcome is still unknown.
    pub fn is_in_doubt(&self) -> bool {
        let doubtful = self.head.borrow().doubtful.is_some();
        doubtful && self.run(|run| run.steps > 0)
    }

    /// Starts a run for the user entry `seq`, or lets the current one go on.
    pub(crate) fn carry_on(self: &Rc<Self>, task: &str, seq: u32) {
        if !self.is_busy() {
            self.session.notes.borrow_mut().begin_task();
            if self.home().is_some() {
                self.session.tab.set(self.home());
            }
            tools::skills::unload_all(&self.session);
            self.begin(task, seq);
        }
        self.resume();
    }

    fn begin(&self, task: &str, first_seq: u32) {
        let (id, started, driver) = (self.env.random_id(), self.env.now(), &self.driver);
        let run = Run {
            id,
            task: task.into(),
            first_seq,
            started,
            tier: driver.tier.get(),
            attached: driver.attached.get(),
            ..Run::default()
        };
        self.head.borrow_mut().run = Some(run);
    }

    /// Runs `job` in place of the loop: it shows `text` as the user's message, can be stopped, and its result is the
    /// answer. It makes calls with [`Chat::step`] and asks the model with [`complete`](crate::complete). `typed` is
    /// as for [`Chat::send`]. A job does not outlive the worker.
    pub async fn start_job(
        self: &Rc<Self>,
        text: &str,
        typed: bool,
        job: impl AsyncFnOnce(Rc<Self>) -> Result<(Outcome, String)> + 'static,
    ) -> Result<()> {
        // Conversations are exported, so a secret is taken out before it is stored.
        let text = gate::scrub(&self.env, text).await;
        if self.is_busy() {
            bail!(InvalidArgument, "A run is going on in this conversation. Stop it first, or wait for it.");
        }
        let (chat, seq) = (self.clone(), self.post_user(&text, Vec::new()));
        self.log(seq, llm::Message::user(text.clone()));
        self.carry_on(&text, seq);
        self.run(|run| run.job = true);
        let work = async move {
            chat.find_tab().await?;
            chat.note_typed(if typed { &text } else { "" }, true).await?;
            let (outcome, answer) = job(chat.clone()).await?;
            let seq = chat.head.borrow().next_seq;
            chat.log(seq, llm::Message::Assistant(llm::Turn { text: answer.clone(), ..llm::Turn::default() }));
            Ok(chat.deliver(Ending { outcome, answer, entry: None }).await)
        };
        self.driver.job.replace(Some(work.boxed_local()));
        self.flush().await
    }

    pub async fn control(self: &Rc<Self>, control: Control) -> Result<()> {
        let pauses = matches!(control, Control::Pause | Control::TakeOver);
        if pauses && self.run(|run| run.job) {
            bail!(Unsupported, "This kind of run cannot be paused. Stop it instead.");
        }
        match control {
            Control::Stop => self.stop(),
            Control::Pause if self.run(|run| run.intent.is_some()) && !self.is_asking() => {
                self.driver.pausing.set(true)
            }
            Control::Pause | Control::TakeOver => self.pause_now(),
            Control::Resume if self.is_busy() => self.resume(),
            Control::Resume => self.continue_past_limit()?,
        }
        if let Some(tab) = self.session.tab.get().filter(|_| control == Control::TakeOver) {
            crate::direct(&self.env).activate_tab(tab).await?;
        }
        self.flush().await
    }

    fn is_asking(&self) -> bool {
        self.env.open_prompts().iter().any(|prompt| prompt.session == self.id())
    }

    /// Ends the run at once. Its future is dropped before it is polled again, so no later action happens.
    pub fn stop(self: &Rc<Self>) {
        self.halt("the user stopped the run", Outcome::Stopped, None);
    }

    pub(super) fn halt(self: &Rc<Self>, because: &str, outcome: Outcome, error: Option<Error>) {
        if self.is_busy() {
            self.abort(because);
            self.end(outcome, String::new(), error);
            self.drive();
        }
    }

    pub(super) fn pause_now(&self) {
        if self.is_running() {
            self.abort("the user paused the run");
            self.run(|run| run.look = Some("The user paused the run, and may have changed the page.".into()));
            self.set_status(RunStatus::Paused);
        }
    }

    fn abort(&self, because: &str) {
        self.driver.abort.take().inspect(AbortHandle::abort);
        self.driver.pausing.set(false);
        self.abandon_calls(because);
    }

    pub(super) fn resume(self: &Rc<Self>) {
        self.driver.pausing.set(false);
        if !self.is_running() {
            self.set_status(RunStatus::Running);
        }
        self.drive();
    }

    /// A new run, with new limits, that takes up the task where the last one left it.
    fn continue_past_limit(self: &Rc<Self>) -> Result<()> {
        let last = self.head.borrow().last_task.clone();
        let Some((task, seq)) = last else {
            bail!(InvalidArgument, "There is no run to continue. Send a message to start one.")
        };
        self.begin(&task, seq);
        self.run(|run| run.look = Some("The user asks you to go on.".into()));
        self.resume();
        Ok(())
    }

    fn end(&self, outcome: Outcome, answer: String, error: Option<Error>) {
        self.abandon_calls("the run ended");
        let trace = self.trace_run().filter(|_| self.run(|run| run.trace_events > 0));
        let Some(mut run) = self.head.borrow_mut().run.take() else { return };
        run.receipt
            .extend(gate::take_changes(&self.session).into_iter().chain(gate::take_unsent_change(&self.session)));
        error.iter().for_each(|error| _ = self.post(Body::Notice(Notice::Error { error: error.clone() })));
        self.post(Body::End { outcome, usage: run.usage, receipt: run.receipt });
        self.set_status(RunStatus::Idle);
        let result = TaskResult { outcome, answer, error, usage: run.usage };
        let mut head = self.head.borrow_mut();
        head.last_result = Some(result.clone());
        head.last_task =
            (!run.job && !matches!(outcome, Outcome::Success | Outcome::Partial)).then_some((run.task, run.first_seq));
        if outcome == Outcome::Success {
            head.doubtful = None;
        }
        let driver = &self.driver;
        drop((
            driver.model.take(),
            driver.tier.take(),
            driver.attached.take(),
            driver.pausing.take(),
            driver.job.take(),
        ));
        driver.ended.borrow_mut().push(Ended { result, trace, waiting: driver.waiting.take() });
    }

    /// The result of the current run once it has ended and been stored, or else of the last one.
    pub async fn finished(&self) -> Result<TaskResult> {
        let (sender, result) = oneshot::channel();
        let last = self.head.borrow().last_result.clone();
        match (self.is_busy(), last) {
            (true, _) => self.driver.waiting.borrow_mut().push(sender),
            (false, Some(last)) => return self.flush().await.map(|()| last),
            (false, None) => bail!(NotFound, "That conversation has had no run. Send it a task."),
        }
        result.await.map_err(|_| error!(Stopped, "The conversation was deleted before its run ended."))
    }

    /// Makes sure that the conversation's task exists.
    pub(super) fn drive(self: &Rc<Self>) {
        if !self.driver.alive.replace(true) {
            self.env.spawn(self.clone().follow());
        }
    }

    async fn follow(self: Rc<Self>) {
        let _awake = self.env.watchdog("runs");
        loop {
            if self.is_running() {
                let job = self.driver.job.take();
                let (work, abort) = abortable(async {
                    for extension in extension::all(&self.env) {
                        extension.begin(&self).await;
                    }
                    job.unwrap_or_else(|| self.work().boxed_local()).await
                });
                self.driver.abort.replace(Some(abort.clone()));
                match work.await {
                    _ if abort.is_aborted() => {}
                    Ok(Ok(Ending { outcome, answer, .. })) => self.end(outcome, answer, None),
                    Ok(Err(fault)) if fault.code != Code::Stopped => {
                        self.end(Outcome::Failed, String::new(), Some(fault))
                    }
                    _ => self.end(Outcome::Stopped, String::new(), None),
                }
            }
            self.settle().await;
            if !self.is_running() && self.driver.ended.borrow().is_empty() {
                return self.driver.alive.set(false);
            }
        }
    }

    /// Stores where the run has got to, lets go of the browser, and tells whoever waits.
    async fn settle(&self) {
        let ended = self.driver.ended.take();
        let warn = |stored: Result<()>| stored.unwrap_or_else(|fault| self.env.ports.host.warn(&fault.message));
        warn(self.flush().await);
        self.env.release(&self.session).await;
        for Ended { result, trace, waiting } in ended {
            if let Some(trace) = trace {
                warn(self.close_trace(trace, &result).await);
            }
            self.notify_of(result.outcome).await;
            waiting.into_iter().for_each(|caller| drop(caller.send(result.clone())));
        }
        self.env.events.send(Event::changed("chat"));
    }
}
