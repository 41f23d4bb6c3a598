//! Work that must outlive the worker.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use crate::{Env, Signal, ports::Awake};

/// Chrome allows no shorter alarm.
const ALARM_MS: u64 = 30_000;

/// How many watchdogs of each name are held.
pub(crate) type Watchdogs = RefCell<HashMap<&'static str, u32>>;

/// While it is held the worker stays alive, and is woken by an alarm if it dies all the same. Whoever holds one
/// stores a marker of the work, and takes it up again at the next start.
pub struct Watchdog {
    env: Rc<Env>,
    name: &'static str,
    _awake: Awake,
}

impl Env {
    /// `name` is that of the alarm.
    pub fn watchdog(self: &Rc<Self>, name: &'static str) -> Watchdog {
        *self.watchdogs.borrow_mut().entry(name).or_default() += 1;
        self.set_watchdog_alarm(name);
        Watchdog { env: self.clone(), name, _awake: self.ports.host.keep_awake() }
    }

    fn set_watchdog_alarm(&self, name: &str) {
        if let Some(&held) = self.watchdogs.borrow().get(name) {
            self.ports.clock.set_alarm(name, (held > 0).then(|| self.now() + ALARM_MS));
        }
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.env.watchdogs.borrow_mut().entry(self.name).and_modify(|held| *held -= 1);
        self.env.set_watchdog_alarm(self.name);
    }
}

/// An alarm rings once, so each is set again for as long as its work goes on.
pub(crate) async fn on_signal(env: Rc<Env>, signal: Signal) {
    if let Signal::Alarm(name) = signal {
        env.set_watchdog_alarm(&name);
    }
}
