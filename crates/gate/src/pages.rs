//! Calls to the content modules in pages.

use futures::{
    FutureExt,
    future::{LocalBoxFuture, select},
};
use policy::Place;
use protocol::{
    Error, Result, TabId, bail, error,
    page::{
        Access, PageCall,
        act::{CheckLeave, Disarm},
        guard::FindChallenge,
        sight::{Cover, Uncover},
        view::Placement,
    },
};
use runtime::{Env, ports::Frame};

use crate::{Cx, state};

/// How long a page may take to answer a call, unless the caller says otherwise.
const PAGE_DEADLINE_MS: u64 = 30_000;

/// Resolves, with the error to report, as soon as the tab is known to answer nothing, as under a dialog.
pub type Blocker = fn(&Env, TabId) -> LocalBoxFuture<'static, Error>;

pub fn set_blocker(env: &Env, blocker: Blocker) {
    state::worker(env).blocker.set(Some(blocker));
}

/// A call that may go to a frame which is out of reach, because it sends no input and its answer holds none of the
/// page's text, or is thrown away. The list is closed: only this crate or `protocol` could add to it.
pub trait Probe: PageCall + sealed::Sealed {}

mod sealed {
    pub trait Sealed {}
}

macro_rules! probes {
    ($($call:ty),*) => { $(impl sealed::Sealed for $call {} impl Probe for $call {})* };
}

probes!(CheckLeave, Cover, Disarm, FindChallenge, Uncover);

pub async fn probe<C: Probe>(env: &Env, deadline_ms: u64, frame: &Frame, call: &C) -> Result<C::Reply> {
    call_page(env, deadline_ms, frame, call).await
}

/// As a [`Probe`], it may go to any frame.
pub async fn placement(env: &Env, deadline_ms: u64, frame: &Frame) -> Option<Placement> {
    env.within(deadline_ms, state::raw(env).pages.placement(frame)).await?.ok()
}

impl Cx {
    /// Has the page's own world tell what its scripts do during actions. A page that runs no scripts takes no tap.
    pub async fn tap_page(&self, deadline_ms: u64, frame: &Frame) -> Result<bool> {
        self.allow_access(Access::Write, frame).await?;
        Ok(matches!(self.env.within(deadline_ms, state::raw(&self.env).pages.tap(frame)).await, Some(Ok(()))))
    }

    /// Starts the content module in a document that is still loading, if that is in reach. Nothing of it is read.
    pub async fn prepare_page(&self, deadline_ms: u64, frame: &Frame) {
        if let Some(place) = Place::of_url(&frame.url)
            && self.in_reach(&place).await
        {
            let starting = unless_blocked(&self.env, frame.tab, state::raw(&self.env).pages.start(frame));
            self.env.within(deadline_ms, starting).await;
        }
    }

    /// Calls the content module in `frame`, once the gate has allowed it. Input goes through [`Cx::input_to_page`].
    pub async fn page<C: PageCall>(&self, frame: &Frame, call: &C) -> Result<C::Reply> {
        self.page_within(PAGE_DEADLINE_MS, frame, call).await
    }

    pub async fn page_within<C: PageCall>(&self, deadline_ms: u64, frame: &Frame, call: &C) -> Result<C::Reply> {
        const { assert!(!matches!(C::ACCESS, Access::Input), "input needs a clearance: use Cx::input_to_page") };
        self.checked_call(deadline_ms, frame, call).await
    }

    pub(crate) async fn checked_call<C: PageCall>(
        &self,
        deadline_ms: u64,
        frame: &Frame,
        call: &C,
    ) -> Result<C::Reply> {
        read_answer::<C>(&self.checked_message(deadline_ms, frame, C::ACCESS, message(call)).await?)
    }

    async fn checked_message(
        &self,
        deadline_ms: u64,
        frame: &Frame,
        access: Access,
        message: String,
    ) -> Result<String> {
        self.allow_access(access, frame).await?;
        let (secrets, answer) = (self.watch_secrets(deadline_ms, frame), send(&self.env, deadline_ms, frame, message));
        // A change may empty the secret fields, so they are read before it is sent.
        if matches!(access, Access::Read) {
            let (watched, answer) = futures::join!(secrets, answer);
            return watched.and(answer);
        }
        secrets.await?;
        answer.await
    }

    async fn allow_access(&self, access: Access, frame: &Frame) -> Result<()> {
        match access {
            Access::Read => self.allow_read(frame).await,
            Access::Write if !self.spec.effect.mutates() => {
                bail!(ReadonlyRejected, "{} may only read. Use an action tool.", self.spec.name)
            }
            Access::Write | Access::Input => self.allow_act(frame).await,
        }
    }
}

/// With no check at all.
pub(crate) async fn call_page<C: PageCall>(env: &Env, deadline_ms: u64, frame: &Frame, call: &C) -> Result<C::Reply> {
    read_answer::<C>(&send(env, deadline_ms, frame, message(call)).await?)
}

fn message<C: PageCall>(call: &C) -> String {
    format!("{}\n{}", C::NAME, serde_json::to_string(call).expect("page calls are plain data"))
}

fn read_answer<C: PageCall>(answer: &str) -> Result<C::Reply> {
    serde_json::from_str::<Result<C::Reply>>(answer)
        .map_err(|cause| error!(Internal, "The page's answer to {} is malformed: {cause}. Reload the tab.", C::NAME))?
}

async fn send(env: &Env, deadline_ms: u64, frame: &Frame, message: String) -> Result<String> {
    let sending = unless_blocked(env, frame.tab, state::raw(env).pages.send(frame, message));
    env.within(deadline_ms, sending).await.ok_or_else(|| {
        error!(Timeout, "The page did not answer in {deadline_ms} ms. It may be busy or show a dialog. Try again.")
    })?
}

async fn unless_blocked<T>(env: &Env, tab: TabId, work: LocalBoxFuture<'_, Result<T>>) -> Result<T> {
    let Some(blocker) = state::worker(env).blocker.get() else { return work.await };
    select(blocker(env, tab).map(Err), work).await.factor_first().0
}
