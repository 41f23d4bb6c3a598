//! What lives as long as the worker: the ports, the hubs, the open prompts and the state of each crate.

use std::{cell::RefCell, pin::pin, rc::Rc};

use futures::{
    FutureExt, StreamExt,
    future::{Either, LocalBoxFuture, select},
};
use protocol::{Event, TabId, page::PageNotice, settings::Build};

use crate::{
    Session, WorkerState,
    hub::Hub,
    kept::KeptRecords,
    ports::{Frame, Ports},
    prompts::Prompts,
    state::CrateStates,
    watchdog::{self, Watchdogs},
};

/// Something that happened in the browser.
#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    TabRemoved(TabId),
    /// An alarm of [`Clock::set_alarm`](crate::ports::Clock::set_alarm) is due.
    Alarm(String),
    /// A backup has been written to the disk, behind every module's back.
    Restored,
    Page {
        frame: Frame,
        notice: PageNotice,
    },
}

type Release = Rc<dyn Fn(Rc<Env>, Rc<Session>) -> LocalBoxFuture<'static, ()>>;

pub struct Env {
    pub build: Build,
    pub ports: Ports,
    /// To the clients.
    pub events: Hub<Event>,
    /// From the browser.
    pub signals: Hub<Signal>,
    pub(crate) prompts: Prompts,
    pub(crate) kept: KeptRecords,
    pub(crate) watchdogs: Watchdogs,
    releases: RefCell<Vec<Release>>,
    above: CrateStates,
}

impl Env {
    pub fn new(build: Build, ports: Ports) -> Rc<Self> {
        let env = Rc::new(Self {
            build,
            ports,
            events: Hub::default(),
            signals: Hub::default(),
            prompts: Prompts::default(),
            kept: KeptRecords::default(),
            watchdogs: Watchdogs::default(),
            releases: RefCell::default(),
            above: CrateStates::default(),
        });
        env.on_signal(watchdog::on_signal);
        env
    }

    /// The state of a crate above this one, for its `state.rs` alone. It is lost when the worker dies.
    pub fn crate_state<T: WorkerState>(&self) -> &T {
        self.above.get()
    }

    /// Tells every module that the disk has changed under it.
    pub fn restored(&self) {
        self.kept.copies.take();
        self.signals.send(Signal::Restored);
    }

    /// Milliseconds since the Unix epoch.
    pub fn now(&self) -> u64 {
        self.ports.clock.now()
    }

    /// 32 hex digits that nobody can guess.
    pub fn random_id(&self) -> String {
        let mut bytes = [0; 16];
        self.ports.host.random(&mut bytes);
        format!("{:032x}", u128::from_be_bytes(bytes))
    }

    pub fn spawn(&self, task: impl Future<Output = ()> + 'static) {
        self.ports.host.spawn(task.boxed_local());
    }

    /// The future's output, or none if it takes more than `ms`.
    pub async fn within<T>(&self, ms: u64, future: impl Future<Output = T>) -> Option<T> {
        match select(pin!(future), self.ports.clock.sleep(ms)).await {
            Either::Left((output, _)) => Some(output),
            Either::Right(_) => None,
        }
    }

    /// Runs `handle` for every signal, each in a task of its own. Call it during start-up, or the signal that woke
    /// the worker is missed.
    pub fn on_signal<F: Future<Output = ()> + 'static>(
        self: &Rc<Self>,
        handle: impl Fn(Rc<Self>, Signal) -> F + 'static,
    ) {
        let (env, mut signals) = (self.clone(), self.signals.listen());
        self.spawn(async move {
            while let Some(signal) = signals.next().await {
                env.spawn(handle(env.clone(), signal));
            }
        });
    }

    /// Adds a step to [`Env::release`].
    pub fn on_release<F: Future<Output = ()> + 'static>(&self, step: impl Fn(Rc<Self>, Rc<Session>) -> F + 'static) {
        self.releases.borrow_mut().push(Rc::new(move |env, session| step(env, session).boxed_local()));
    }

    /// Lets go of what a session holds in the browser, such as a debugger or a mark on a page. Whoever owns the
    /// session calls it whenever a run ends, however it ends.
    pub async fn release(self: &Rc<Self>, session: &Rc<Session>) {
        let steps = self.releases.borrow().clone();
        futures::future::join_all(steps.iter().map(|step| step(self.clone(), session.clone()))).await;
    }
}
