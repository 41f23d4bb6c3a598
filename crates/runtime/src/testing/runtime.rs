use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
};

use futures::{FutureExt, channel::oneshot, executor::LocalSpawner, future::LocalBoxFuture, task::LocalSpawnExt};

use crate::ports::{Awake, Clock, Host};

/// 2026-01-01T00:00:00Z.
pub const START: u64 = 1_767_225_600_000;

type Zone = Box<dyn Fn(u64) -> i32>;

pub struct FakeRuntime {
    pub now: Cell<u64>,
    /// Alarms are only noted: a test sends the signal itself.
    pub alarms: RefCell<BTreeMap<String, u64>>,
    pub notifications: RefCell<Vec<String>>,
    pub warnings: RefCell<Vec<String>>,
    /// UTC, unless a test sets it.
    pub zone: RefCell<Option<Zone>>,
    pub is_mac: Cell<bool>,
    spawner: LocalSpawner,
    timers: RefCell<Vec<(u64, oneshot::Sender<()>)>>,
}

impl FakeRuntime {
    pub fn new(spawner: LocalSpawner, now: u64) -> Self {
        let (alarms, notifications, warnings, zone, timers) = Default::default();
        Self { now: Cell::new(now), alarms, notifications, warnings, zone, is_mac: Cell::new(false), spawner, timers }
    }

    pub(super) fn fire_next_timer(&self) -> bool {
        let mut timers = self.timers.borrow_mut();
        timers.retain(|(_, sleeper)| !sleeper.is_canceled());
        let Some(next) = (0..timers.len()).min_by_key(|&index| timers[index].0) else { return false };
        let (due, sleeper) = timers.remove(next);
        self.now.set(self.now.get().max(due));
        sleeper.send(()).is_ok()
    }
}

impl Host for FakeRuntime {
    fn spawn(&self, task: LocalBoxFuture<'static, ()>) {
        self.spawner.spawn_local(task).ok();
    }

    fn random(&self, bytes: &mut [u8]) {
        thread_local!(static STATE: Cell<u64> = const { Cell::new(1) });
        for byte in bytes {
            STATE.set(STATE.get().wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1));
            *byte = (STATE.get() >> 56) as u8;
        }
    }

    fn keep_awake(&self) -> Awake {
        Box::new(())
    }

    fn is_mac(&self) -> bool {
        self.is_mac.get()
    }

    fn notify(&self, title: &str, message: &str) {
        self.notifications.borrow_mut().push(format!("{title}: {message}"));
    }

    fn warn(&self, message: &str) {
        self.warnings.borrow_mut().push(message.into());
    }
}

impl Clock for FakeRuntime {
    fn now(&self) -> u64 {
        self.now.get()
    }

    fn utc_offset(&self, at: u64) -> i32 {
        self.zone.borrow().as_ref().map_or(0, |zone| zone(at))
    }

    fn sleep(&self, ms: u64) -> LocalBoxFuture<'static, ()> {
        let (sleeper, woken) = oneshot::channel();
        self.timers.borrow_mut().push((self.now.get().saturating_add(ms), sleeper));
        woken.map(drop).boxed_local()
    }

    fn set_alarm(&self, name: &str, when: Option<u64>) {
        match when {
            Some(when) => self.alarms.borrow_mut().insert(name.into(), when),
            None => self.alarms.borrow_mut().remove(name),
        };
    }
}
