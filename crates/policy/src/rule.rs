//! The seven rules, and the parts of the fourth, by name.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    Mode,
    Reach,
    Flow,
    Commitment,
    /// Of rule 4: a control is judged by the chosen option, the ticked rows and the address, and not by its name alone.
    Consequence,
    /// Of rule 4: a grave request that no card covered is held.
    Requests,
    /// Of rule 4: a task's approval covers nothing grave, and no approval of other things covers money.
    Cover,
    Secrets,
    Bridge,
    Urls,
}

#[cfg(not(feature = "rule-switch"))]
impl Rule {
    /// Always true: only a test build can turn a rule off.
    pub const fn holds(self) -> bool {
        true
    }
}

#[cfg(feature = "rule-switch")]
thread_local!(static OFF: std::cell::Cell<Option<Rule>> = const { std::cell::Cell::new(None) });

#[cfg(feature = "rule-switch")]
impl Rule {
    pub fn holds(self) -> bool {
        OFF.get() != Some(self)
    }

    /// Turns one rule off, and every other on.
    pub fn switch_off(rule: Option<Self>) {
        OFF.set(rule);
    }
}
