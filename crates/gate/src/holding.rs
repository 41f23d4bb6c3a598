//! Holding a page's grave requests while an action is under way, until the user has seen them.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    pin::pin,
    rc::Rc,
};

use futures::{
    FutureExt, StreamExt,
    channel::{
        mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
        oneshot,
    },
    future::{Either, pending, select},
};
use policy::{
    Rule,
    commit::{Act, request::Request},
};
use protocol::{Code, Error, Result, TabId, prompts::Remark, receipt::Consequence};
use runtime::{
    Session,
    hub::Hub,
    ports::{Passage, Watching},
};

use crate::{
    Cx, Output,
    receipt::Doing,
    state::{self, PerCall},
};

/// A page that deletes several things sends a request for each, and those that come this close share a card.
const GATHER_MS: u64 = 50;
/// A browser that has not begun to hold by then is given up on.
const START_MS: u64 = 5_000;

struct Held {
    request: Request,
    act: Act,
    cause: Rc<Doing>,
    release: oneshot::Sender<()>,
}

/// The requests of one call.
#[derive(Default)]
pub(crate) struct Holding {
    /// None where nobody would put the question.
    queue: RefCell<Option<UnboundedSender<Held>>>,
    watches: RefCell<BTreeMap<TabId, Watching>>,
    undecided: Cell<usize>,
    decided: Hub<()>,
    /// Some were released since the call last asked.
    released: Cell<bool>,
    refusal: RefCell<Option<Error>>,
}

impl Holding {
    pub fn has_refused(&self) -> bool {
        self.refusal.borrow().is_some()
    }
}

fn sift(call: &PerCall, session: &Session, request: Request) -> Passage {
    let Some(cause) = call.doing.borrow().last().cloned() else { return Passage::Free };
    let act = request.act();
    let is_covered = |act| cause.approved.as_ref().is_some_and(|approved| approved.covers_request(act));
    let grave = act.filter(|&act| act.consequence() > Consequence::Ordinary && !is_covered(act));
    let (Some(act), Some(queue)) = (grave.filter(|_| Rule::Requests.holds()), &*call.holding.queue.borrow()) else {
        cause.note_request(session, &request, act);
        return Passage::Free;
    };
    let (release, released) = oneshot::channel();
    if queue.unbounded_send(Held { request, act, cause, release }).is_ok() {
        call.holding.undecided.set(call.holding.undecided.get() + 1);
    }
    Passage::Held(released)
}

impl Cx {
    /// Sifts the tab's requests until the call ends. Returns whether the browser can.
    pub(crate) async fn watch_requests(&self, tab: TabId) -> bool {
        let watches = &self.call.holding.watches;
        if watches.borrow().contains_key(&tab) {
            return true;
        }
        let Ok(holds) = state::raw(&self.env).holds.get() else { return false };
        let (call, session) = (Rc::downgrade(&self.call), self.session.clone());
        let sieve = move |request| call.upgrade().map_or(Passage::Free, |call| sift(&call, &session, request));
        let Some(Ok(watch)) = self.env.within(START_MS, holds.watch(tab, Rc::new(sieve))).await else { return false };
        watches.borrow_mut().insert(tab, watch);
        true
    }

    /// Runs a call's `work`, and meanwhile asks about each request that is held.
    pub(crate) async fn while_holding(&self, work: impl Future<Output = Result<Output>>) -> Result<Output> {
        let (sender, queue) = unbounded();
        self.call.holding.queue.replace(Some(sender));
        let whole = async {
            let result = work.await;
            self.await_held().await.and(result)
        };
        let result = match select(pin!(whole), pin!(self.ask_about(queue))).await {
            Either::Left((result, _)) | Either::Right((result, _)) => result,
        };
        self.call.holding.queue.take();
        // A page that waits on its dialog cannot be told to begin again, and sends as soon as it has its answer.
        let mut watches = self.call.holding.watches.take();
        watches.retain(|&tab, _| self.is_blocked(tab));
        let lingering = &mut *state::session(&self.session).lingering_watches.borrow_mut();
        lingering.retain(|&tab, _| self.is_blocked(tab));
        lingering.append(&mut watches);
        result
    }

    /// Waits until the user has decided on every request that is held, and fails if they refused one. Returns whether
    /// any was released, so that its effect is still to come.
    pub async fn await_held(&self) -> Result<bool> {
        let holding = &self.call.holding;
        let mut decisions = holding.decided.listen();
        while holding.undecided.get() > 0 {
            decisions.next().await;
        }
        holding.refusal.borrow().clone().map_or(Ok(holding.released.take()), Err)
    }

    pub(crate) fn is_blocked(&self, tab: TabId) -> bool {
        let blocker = state::worker(&self.env).blocker.get();
        blocker.is_some_and(|blocker| blocker(&self.env, tab).now_or_never().is_some())
    }

    async fn ask_about<T>(&self, mut queue: UnboundedReceiver<Held>) -> T {
        let holding = &self.call.holding;
        while let Some(first) = queue.next().await {
            self.env.ports.clock.sleep(GATHER_MS).await;
            let mut group = vec![first];
            group.extend(std::iter::from_fn(|| queue.next().now_or_never().flatten()));
            let count = group.len();
            if !holding.has_refused()
                && let Err(refusal) = self.decide(group).await
            {
                holding.refusal.replace(Some(explained(refusal)));
            }
            holding.undecided.set(holding.undecided.get() - count);
            holding.decided.send(());
        }
        pending().await
    }

    /// A request whose `release` is dropped never leaves.
    async fn decide(&self, group: Vec<Held>) -> Result<()> {
        let cause = group[0].cause.clone();
        let mut cards = group.iter().map(|held| held.request.card(held.act, &cause.page_url));
        let mut card = cards.next().expect("a group has a first request");
        card.then = cards.collect();
        card.consequence = group.iter().map(|held| held.act.consequence()).max().unwrap_or_default();
        card.remarks.push(Remark::Held);
        cause.describe_on(&mut card);
        let deed = card.deed.clone();
        let consent = self.show_card(&cause.site, card, !self.is_finance_url(&cause.page_url).await).await?;
        for Held { request, act, cause, release } in group {
            cause.note_request(&self.session, &request, Some(act));
            cause.note_consent(&self.session, deed.clone(), consent);
            release.send(()).ok();
        }
        self.call.holding.released.set(true);
        Ok(())
    }
}

fn explained(refusal: Error) -> Error {
    if refusal.code != Code::PermissionDenied {
        return refusal;
    }
    let rest = "The page's request was stopped before it left. The page may still show it as done, and need a reload.";
    Error::new(refusal.code, format!("{} {rest}", refusal.message))
}
