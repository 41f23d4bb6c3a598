//! The extension's side of the bridge: pairing, the connection, and the sessions of its clients.

mod batch;
mod clients;
pub mod handshake;
mod link;
mod serve;
mod task;
#[cfg(test)]
mod tests;

use std::{
    cell::{Cell, OnceCell, RefCell},
    rc::Rc,
};

pub(crate) use clients::Clients;
use futures::{
    FutureExt,
    future::{AbortHandle, abortable},
};
use gate::{Declaration, declare};
use protocol::{
    Browser, Event, Result, TabId, bail,
    bridge::{
        BridgeStatus, GetBridge, Launch, LinkState, Pair, PairingCode, Ports, ShareTab, TOPIC, Unpair, relay::LAUNCHED,
    },
};
use runtime::{Env, Router, Signal, records::Record};
use serde::{Deserialize, Serialize};

use crate::state;

/// Nothing outside the browser can wake a stopped worker, so an alarm does, as often as Chrome allows.
const WAKE_ALARM: &str = "bridge";
const WAKE_MS: u64 = 30_000;
const MAX_NAME_CHARS: usize = 40;

#[derive(Clone, Serialize, Deserialize)]
struct Pairing {
    code: PairingCode,
    name: String,
    instance: String,
}

impl Record for Pairing {
    const TABLE: &'static str = "pairing";
    const VERSION: u32 = 1;
}

#[derive(Default)]
pub(crate) struct Bridge {
    router: OnceCell<Rc<Router>>,
    launched: Cell<bool>,
    /// Held while the pairing is being read or changed.
    turn: futures::lock::Mutex<()>,
    name: RefCell<String>,
    state: Cell<LinkState>,
    link: RefCell<Option<AbortHandle>>,
}

pub(crate) fn tools() -> Vec<Declaration> {
    vec![declare::<batch::Batch>(), declare::<task::Task>(), declare::<task::Resume>(), declare::<task::Route>()]
}

pub(crate) fn install(router: &mut Router) {
    router.on(async |env, task| agent::tasks::run_task(&env, task, async |tab| show_if_idle(&env, tab).await).await);
    router.on(async |env, _: GetBridge| status(&env).await);
    router.on(async |env, command: Pair| {
        let pairing =
            Pairing { code: command.code.parse()?, name: name(&env, &command.name)?, instance: env.random_id() };
        set_pairing(&env, Some(pairing)).await
    });
    router.on(async |env, _: Unpair| set_pairing(&env, None).await);
    router.on(async |env, ShareTab { tab, shared }| {
        gate::share_tab(&env, tab, shared).await?;
        status(&env).await
    });
}

/// Connects if this browser is paired. `launch` resolves to the launch file, which only a launched browser has.
pub fn start(env: &Rc<Env>, router: Rc<Router>, launch: impl Future<Output = Option<Launch>> + 'static) {
    state::worker(env).bridge.router.get_or_init(|| router);
    // A worker that an alarm has just woken sets the next one in `connect`.
    env.on_signal(async |env, signal| {
        if signal == Signal::Alarm(WAKE_ALARM.into()) && state::worker(&env).bridge.link.borrow().is_some() {
            set_alarm(&env);
        }
    });
    let env = env.clone();
    env.clone().spawn(async move {
        let bridge = &state::worker(&env).bridge;
        let _turn = bridge.turn.lock().await;
        let pairing = match launch.await {
            Some(Launch { token, port, approvals, .. }) => {
                bridge.launched.set(true);
                env.set_approvals(approvals);
                let code = PairingCode { token, ports: Ports::only(port) };
                Ok(Some(Pairing { code, name: LAUNCHED.into(), instance: LAUNCHED.into() }))
            }
            None => env.disk().get::<Pairing>("").await,
        };
        match pairing {
            Ok(pairing) => connect(&env, pairing),
            Err(error) => env.ports.host.warn(&format!("The pairing could not be read. {error}")),
        }
    });
}

/// Brings a task's tab to the front of a launched browser that shows nothing else, so that it is drawn and seen.
async fn show_if_idle(env: &Env, tab: TabId) {
    let tabs = &env.ports.tabs;
    if state::worker(env).bridge.launched.get()
        && tabs.active().await.ok().flatten().is_some_and(|front| front.url == "about:blank")
    {
        agent::direct(env).activate_tab(tab).await.ok();
    }
}

fn name(env: &Env, asked: &str) -> Result<String> {
    match asked.trim() {
        "" => Ok(if env.build.browser == Browser::Firefox { "firefox" } else { "chrome" }.into()),
        name if name == LAUNCHED || name.chars().count() > MAX_NAME_CHARS || name.contains(char::is_control) => {
            bail!(
                InvalidArgument,
                "A browser's name is one line of at most {MAX_NAME_CHARS} characters, and not \"{LAUNCHED}\"."
            )
        }
        name => Ok(name.into()),
    }
}

/// Replaces the pairing, or removes it.
async fn set_pairing(env: &Rc<Env>, pairing: Option<Pairing>) -> Result<BridgeStatus> {
    let bridge = &state::worker(env).bridge;
    let turn = bridge.turn.lock().await;
    if bridge.launched.get() {
        bail!(Unsupported, "This browser belongs to the command that launched it. Pair your usual browser instead.");
    }
    match &pairing {
        Some(pairing) => env.disk().put("", pairing).await?,
        None => env.disk().delete::<Pairing>("").await?,
    }
    connect(env, pairing);
    // The user shared these with the clients of another pairing.
    for tab in gate::shared_tabs(env).await? {
        gate::share_tab(env, tab, false).await?;
    }
    drop(turn);
    status(env).await
}

/// Ends the present connection, and keeps one up for `pairing` from now on.
fn connect(env: &Rc<Env>, pairing: Option<Pairing>) {
    let bridge = &state::worker(env).bridge;
    bridge.link.take().inspect(AbortHandle::abort);
    bridge.name.replace(pairing.as_ref().map(|pairing| pairing.name.clone()).unwrap_or_default());
    set_state(env, if pairing.is_some() { LinkState::Waiting } else { LinkState::Unpaired });
    if let Some(pairing) = pairing {
        let (task, link) = abortable(link::maintain(env.clone(), pairing));
        bridge.link.replace(Some(link));
        env.spawn(task.map(drop));
    }
    set_alarm(env);
}

fn set_alarm(env: &Env) {
    let paired = state::worker(env).bridge.state.get() != LinkState::Unpaired;
    env.ports.clock.set_alarm(WAKE_ALARM, paired.then(|| env.now() + WAKE_MS));
}

fn set_state(env: &Env, state: LinkState) {
    if state::worker(env).bridge.state.replace(state) != state {
        changed(env);
    }
}

fn changed(env: &Env) {
    env.events.send(Event::changed(TOPIC));
}

async fn status(env: &Rc<Env>) -> Result<BridgeStatus> {
    let bridge = &state::worker(env).bridge;
    let _turn = bridge.turn.lock().await;
    let (clients, shared_tabs) = (clients::list(env).await?, gate::shared_tabs(env).await?);
    let name = bridge.name.borrow().clone();
    Ok(BridgeStatus { state: bridge.state.get(), name, launched: bridge.launched.get(), clients, shared_tabs })
}
