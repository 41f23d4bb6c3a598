//! One `chrome.debugger` session for each tab, shared by input, screenshots and the Dev tools.
//!
//! A tab is attached on first use, and again after Chrome drops the session. It is detached when its last
//! [`Subscription`] ends or, if it never had one, when a session is released.

use std::{
    cell::{Cell, RefCell},
    collections::HashMap,
    pin::pin,
    rc::Rc,
};

use futures::{
    FutureExt,
    future::{Either, LocalBoxFuture, Shared, join_all, select},
};
use gloo::timers::future::TimeoutFuture;
use js_sys::Promise;
use protocol::{Error, Result, TabId, bail, error, page::PageNotice};
use runtime::{Env, Signal, ports::Frame};
use serde_json::{Value, json};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use crate::{api, listener::Listener};

/// Subscribers get this event when the session ends, with Chrome's `reason`. Domains must then be enabled again.
pub const DETACHED: &str = "Tabwright.detached";
pub const CANCELLED_BY_USER: &str = "canceled_by_user";

/// A page that is busy or shows a dialog answers no command, and must not hold up the caller for ever.
const SETUP_DEADLINE_MS: u32 = 3_000;
const COMMAND_DEADLINE_MS: u32 = 30_000;

type Subscriber = Rc<dyn Fn(&str, &Value)>;
type Pending<T> = Shared<LocalBoxFuture<'static, T>>;

#[derive(Default)]
struct TabState {
    session: Option<Pending<Result<()>>>,
    subscribers: Vec<Subscriber>,
    cancelled: bool,
}

thread_local! {
    static TABS: RefCell<HashMap<TabId, TabState>> = RefCell::default();
    /// Ends the sessions that an earlier life of the worker left behind.
    static SWEEP: Pending<()> = sweep().boxed_local().shared();
    static IN_FLIGHT: Cell<u32> = const { Cell::new(0) };
}

pub fn is_available() -> bool {
    api::has("debugger")
}

pub fn install(env: &Rc<Env>) {
    if !is_available() {
        return;
    }
    env.spawn(SWEEP.with(Clone::clone));
    env.on_release(|_, _| async { detach_unused() });
    std::mem::forget(Listener::new("debugger.onEvent", &[], |[source, method, params]| {
        let method = method.as_string().unwrap_or_default();
        if let Some(tab) = tab_of(&source).filter(|_| method != "Page.screencastFrame") {
            publish(tab, &method, &api::to_json(&params));
        }
        JsValue::UNDEFINED
    }));
    let env = env.clone();
    std::mem::forget(Listener::new("debugger.onDetach", &[], move |[source, reason, _]| {
        if let Some(tab) = tab_of(&source) {
            on_detach(&env, tab, &reason.as_string().unwrap_or_default());
        }
        JsValue::UNDEFINED
    }));
}

fn tab_of(source: &JsValue) -> Option<TabId> {
    api::get(source, "tabId").as_f64().map(|id| id as TabId)
}

fn on_detach(env: &Env, tab: TabId, reason: &str) {
    let cancelled = reason == CANCELLED_BY_USER;
    TABS.with_borrow_mut(|tabs| tabs.get_mut(&tab).map(|state| (state.session, state.cancelled) = (None, cancelled)));
    publish(tab, DETACHED, &json!({"reason": reason}));
    if cancelled {
        env.signals.send(Signal::Page { frame: Frame { tab, ..Frame::default() }, notice: PageNotice::Stop });
    }
}

fn publish(tab: TabId, method: &str, params: &Value) {
    let subscribers = TABS.with_borrow(|tabs| tabs.get(&tab).map(|state| state.subscribers.clone()));
    subscribers.into_iter().flatten().for_each(|subscriber| subscriber(method, params));
}

/// Hears a tab's protocol events until it is dropped. It does not attach by itself.
pub struct Subscription {
    tab: TabId,
    subscriber: Subscriber,
}

pub fn subscribe(tab: TabId, subscriber: impl Fn(&str, &Value) + 'static) -> Subscription {
    let subscriber: Subscriber = Rc::new(subscriber);
    TABS.with_borrow_mut(|tabs| tabs.entry(tab).or_default().subscribers.push(subscriber.clone()));
    Subscription { tab, subscriber }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let unused = TABS.with_borrow_mut(|tabs| {
            let subscribers = &mut tabs.get_mut(&self.tab)?.subscribers;
            subscribers.retain(|other| !Rc::ptr_eq(other, &self.subscriber));
            subscribers.is_empty().then_some(())
        });
        if unused.is_some() {
            detach(self.tab);
        }
    }
}

fn detach(tab: TabId) {
    if TABS.with_borrow_mut(|tabs| tabs.remove(&tab)).is_some_and(|state| state.session.is_some()) {
        api::fire("debugger.detach", &[json!({"tabId": tab})]);
    }
}

fn detach_unused() {
    // Another session may be in the middle of a screenshot. Its own release will come.
    if IN_FLIGHT.get() == 0 {
        let unused = |(tab, state): (&TabId, &TabState)| state.subscribers.is_empty().then_some(*tab);
        TABS.with_borrow(|tabs| tabs.iter().filter_map(unused).collect::<Vec<_>>()).into_iter().for_each(detach);
    }
}

async fn sweep() {
    let targets = api::call("debugger.getTargets", &[]).await.unwrap_or_default();
    let attached = targets.as_array().into_iter().flatten().filter(|target| target["attached"] == true);
    // Chrome refuses this for a session that is not ours.
    let detach = async |tab| api::call("debugger.detach", &[json!({"tabId": tab})]).await;
    join_all(attached.filter_map(|target| target["tabId"].as_i64()).map(detach)).await;
}

/// Attaches to the tab unless it is attached already.
pub async fn attach(tab: TabId) -> Result<()> {
    if !is_available() {
        bail!(Unsupported, "This browser, or this build of Tabwright, has no debugger. Try another way.");
    }
    let session = TABS.with_borrow_mut(|tabs| {
        let state = tabs.entry(tab).or_default();
        (!state.cancelled).then(|| state.session.get_or_insert_with(|| connect(tab).boxed_local().shared()).clone())
    });
    let cancelled = || error!(Stopped, "The user cancelled Tabwright's control of this tab. Do not go on.");
    session.ok_or_else(cancelled)?.await.inspect_err(|_| forget_session(tab))
}

fn forget_session(tab: TabId) {
    TABS.with_borrow_mut(|tabs| tabs.get_mut(&tab).map(|state| state.session = None));
}

async fn connect(tab: TabId) -> Result<()> {
    SWEEP.with(Clone::clone).await;
    match api::call("debugger.attach", &[json!({"tabId": tab}), json!("1.3")]).await {
        // Several clients may share a tab, so this can only be a session of our own.
        Err(fault) if !fault.message.contains("already attached") => return Err(refusal(&fault)),
        _ => {}
    }
    // A background tab takes input and draws frames only with both of the last two.
    let setup = [
        start(tab, "Page.enable", json!({})),
        start(tab, "Emulation.setFocusEmulationEnabled", json!({"enabled": true})),
        start(tab, "Page.startScreencast", json!({"format": "jpeg", "quality": 1, "maxWidth": 16, "maxHeight": 16})),
    ];
    let done = within(SETUP_DEADLINE_MS, join_all(setup)).await;
    done.and_then(|results| results.into_iter().next()).transpose().map(drop)
}

fn refusal(fault: &Error) -> Error {
    match fault.message.trim_end_matches('.') {
        reason if reason.contains("different extension") => {
            error!(Unsupported, "Chrome refuses the debugger here, because another extension has a frame in the page.")
        }
        reason => error!(Unsupported, "Chrome's debugger failed on this tab: {reason}."),
    }
}

/// Sends a command to an attached tab now, so that several keep their order, and gives its result later.
pub fn start(tab: TabId, method: &str, params: Value) -> impl Future<Output = Result<Value>> + use<> {
    let args = [api::to_js(&json!({"tabId": tab})), method.into(), api::to_js(&params)];
    let sent = api::call_sync("debugger.sendCommand", &args).map(|promise| JsFuture::from(Promise::resolve(&promise)));
    async move {
        let fault = match sent?.await {
            Ok(result) => return Ok(api::to_json(&result)),
            Err(thrown) => api::thrown(thrown),
        };
        if fault.message.contains("not attached") {
            forget_session(tab);
        }
        Err(refusal(&fault))
    }
}

/// Attaches if need be, and runs one command.
pub async fn send(tab: TabId, method: &str, params: Value) -> Result<Value> {
    struct InFlight;
    impl Drop for InFlight {
        fn drop(&mut self) {
            IN_FLIGHT.set(IN_FLIGHT.get() - 1);
        }
    }
    IN_FLIGHT.set(IN_FLIGHT.get() + 1);
    let _in_flight = InFlight;
    let attempt = async || {
        attach(tab).await?;
        start(tab, method, params.clone()).await
    };
    let run = async {
        match attempt().await {
            // The session was gone before the command left, so it did not run.
            Err(fault) if fault.message.contains("not attached") => attempt().await,
            result => result,
        }
    };
    let late = || error!(Timeout, "The tab did not answer {method}. It may be busy or show a dialog. Try again.");
    within(COMMAND_DEADLINE_MS, run).await.ok_or_else(late)?
}

pub async fn within<T>(ms: u32, future: impl Future<Output = T>) -> Option<T> {
    match select(pin!(future), TimeoutFuture::new(ms)).await {
        Either::Left((output, _)) => Some(output),
        Either::Right(_) => None,
    }
}
