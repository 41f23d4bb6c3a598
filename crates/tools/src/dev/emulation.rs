//! A client's tabs on another screen. The browser forgets that whenever the debugger lets go of a tab, as it does for a
//! client that is idle, so what was asked for is stored and is put back before the client's next call.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use async_trait::async_trait;
use gate::{Cx, Observer};
use protocol::{Result, SessionId, TabId};
use runtime::{
    Env, Kept, Kind, Signal,
    ports::{Emulation, Watch},
    records::{Record, Records},
};
use serde::{Deserialize, Serialize};

use crate::state;

const RESTORE_DEADLINE_MS: u64 = 5_000;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Wishes(Vec<Wish>);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Wish {
    session: SessionId,
    tab: TabId,
    emulation: Emulation,
}

impl Record for Wishes {
    const TABLE: &'static str = "emulation";
    const VERSION: u32 = 1;
}

impl Kept for Wishes {
    fn store(env: &Env) -> Records<'_> {
        env.memory()
    }
}

/// The tabs on which a session's emulation is in force.
#[derive(Default)]
pub(crate) struct Emulated(RefCell<HashMap<TabId, Watch>>);

pub fn install(env: &Rc<Env>) {
    gate::observer::add(env, Restorer);
    env.on_release(async |_, session| drop(state::session(&session).emulated.0.take()));
    env.on_signal(async |env, signal| {
        if let Signal::TabRemoved(tab) = signal
            && let Err(error) = store(&env, tab, None).await
        {
            env.ports.host.warn(&error.to_string());
        }
    });
}

/// What the session has asked for on the call's tab.
pub async fn current(cx: &Cx) -> Result<Emulation> {
    let (tab, wishes) = (cx.tab()?, cx.env.kept::<Wishes>().await?);
    let wish = wishes.0.iter().find(|wish| wish.tab == tab && wish.session == cx.session.id);
    Ok(wish.map(|wish| wish.emulation.clone()).unwrap_or_default())
}

pub async fn set(cx: &Cx, emulation: Emulation) -> Result<()> {
    let (tab, emulated) = (cx.tab()?, &state::session(&cx.session).emulated.0);
    let hold = cx.emulate(&emulation).await?;
    if emulation == Emulation::default() {
        emulated.borrow_mut().remove(&tab);
        return store(&cx.env, tab, None).await;
    }
    emulated.borrow_mut().insert(tab, hold);
    store(&cx.env, tab, Some(Wish { session: cx.session.id.clone(), tab, emulation })).await
}

async fn store(env: &Env, tab: TabId, wish: Option<Wish>) -> Result<()> {
    let change = |wishes: &mut Wishes| {
        wishes.0.retain(|other| other.tab != tab);
        wishes.0.extend(wish);
        Ok(())
    };
    env.change_kept(change).await
}

struct Restorer;

#[async_trait(?Send)]
impl Observer for Restorer {
    async fn before_call(&self, cx: &Cx) {
        let is_lifted = |tab| !state::session(&cx.session).emulated.0.borrow().contains_key(&tab);
        if matches!(cx.session.kind, Kind::Bridge { .. })
            && cx.tab().is_ok_and(is_lifted)
            && let Ok(emulation) = current(cx).await
            && emulation != Emulation::default()
        {
            cx.env.within(RESTORE_DEADLINE_MS, set(cx, emulation)).await;
        }
    }
}
