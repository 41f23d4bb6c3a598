//! Watches a tab from a session's first action in it until that session is released.

use std::{
    cell::{Ref, RefCell, RefMut},
    collections::BTreeSet,
    pin::pin,
    rc::Rc,
};

use futures::{
    FutureExt, StreamExt,
    future::{Either, LocalBoxFuture, pending, select},
};
use gate::Cx;
use protocol::{Error, Result, SessionId, TabId, bail, error, page::PageNotice};
use runtime::{Env, Signal, hub::Hub, ports::Watching};

use super::{log::Log, report::describe_dialog};
use crate::state;

#[derive(Default)]
pub struct Monitor {
    log: RefCell<Log>,
    changes: Hub<()>,
    holders: RefCell<BTreeSet<SessionId>>,
    watching: RefCell<Option<Watching>>,
}

/// Lets go of a tab, and with it of the debugger, when the last session that acted in it ends or the tab closes.
pub fn install(env: &Rc<Env>) {
    gate::set_blocker(env, blocked_by_dialog);
    gate::set_finder(env, |cx, target| super::pick::at_present(cx, target).boxed_local());
    env.on_release(async |env, session| {
        forget(&env, |_, monitor| {
            let mut holders = monitor.holders.borrow_mut();
            holders.remove(&session.id);
            holders.is_empty()
        });
    });
    env.on_signal(async |env, signal| {
        if let Signal::Page { frame, notice: PageNotice::Left { passed } } = &signal
            && let Some(monitor) = Monitor::existing(&env, frame.tab)
        {
            monitor.edit().note_left(frame, passed);
        }
        if let Signal::TabRemoved(removed) = signal {
            Monitor::existing(&env, removed).inspect(|monitor| monitor.edit().closed = true);
            forget(&env, |tab, _| tab == removed);
        }
    });
}

fn forget(env: &Env, is_done: impl Fn(TabId, &Monitor) -> bool) {
    let monitors = &state::worker(env).monitors;
    let done: Vec<_> = monitors.borrow_mut().extract_if(|tab, monitor| is_done(*tab, monitor)).collect();
    for (_, monitor) in done {
        monitor.watching.take();
        monitor.changes.send(());
    }
}

impl Monitor {
    pub fn existing(env: &Env, tab: TabId) -> Option<Rc<Self>> {
        state::worker(env).monitors.borrow().get(&tab).cloned()
    }

    /// The monitor of the call's tab, which the session now holds.
    pub fn of(cx: &Cx) -> Result<Rc<Self>> {
        let tab = cx.tab()?;
        let monitor = Self::existing(&cx.env, tab).unwrap_or_else(|| Self::start(&cx.env, tab));
        monitor.holders.borrow_mut().insert(cx.session.id.clone());
        if monitor.log().cancelled {
            bail!(Stopped, "The user cancelled Tabwright's control of this tab. Do not go on.");
        }
        Ok(monitor)
    }

    fn start(env: &Env, tab: TabId) -> Rc<Self> {
        let monitor = Rc::new(Self::default());
        let (weak, clock) = (Rc::downgrade(&monitor), env.ports.clock.clone());
        let report = Rc::new(move |event| {
            if let Some(monitor) = weak.upgrade() {
                monitor.edit().apply(event, clock.now());
                monitor.changes.send(());
            }
        });
        monitor.watching.replace(gate::browser::watch_tab(env, tab, report));
        state::worker(env).monitors.borrow_mut().insert(tab, monitor.clone());
        monitor
    }

    pub fn log(&self) -> Ref<'_, Log> {
        self.log.borrow()
    }

    pub fn edit(&self) -> RefMut<'_, Log> {
        self.log.borrow_mut()
    }

    /// Resolves once the log passes `test`, which may be at once.
    pub async fn until(&self, test: impl Fn(&Log) -> bool) {
        let mut changes = self.changes.listen();
        while !test(&self.log()) {
            changes.next().await;
        }
    }

    /// The output of `work`, or none if the log passes `test` first. If it does already, `work` never starts.
    pub async fn unless<T>(&self, test: impl Fn(&Log) -> bool, work: impl Future<Output = T>) -> Option<T> {
        match select(pin!(self.until(test)), pin!(work)).await {
            Either::Left(_) => None,
            Either::Right((output, _)) => Some(output),
        }
    }
}

/// A page that shows a dialog answers nothing, so a call to it fails as soon as one is known to be open.
fn blocked_by_dialog(env: &Env, tab: TabId) -> LocalBoxFuture<'static, Error> {
    let Some(monitor) = Monitor::existing(env, tab) else { return pending().boxed_local() };
    async move {
        monitor.until(|log| log.dialog.is_some()).await;
        // The call has passed the gate, so the page may be quoted. The dialog may have opened after the last result.
        let dialog = monitor.log().dialog.as_ref().map(describe_dialog).unwrap_or_default();
        error!(DialogOpen, "The page is blocked. {dialog}")
    }
    .boxed_local()
}

pub fn shows_dialog(env: &Env, tab: TabId) -> bool {
    Monitor::existing(env, tab).is_some_and(|monitor| monitor.log().dialog.is_some())
}

pub fn dialog_open(log: &Log) -> Error {
    let kind = log.dialog.as_ref().map_or("JavaScript", |dialog| &dialog.kind);
    error!(DialogOpen, "The page is blocked by its {kind} dialog. Accept or dismiss the dialog first.")
}
