//! All declared tools, and which of them a model is offered.

use protocol::{Browser, Mode, Tier};
use runtime::Env;

use crate::{Audience, Declaration, Spec, state};

/// Every declared tool, in the order in which models see them.
pub struct Registry(Vec<Declaration>);

/// The registry that the gate was installed with.
pub fn of(env: &Env) -> &'static Registry {
    state::worker(env).registry.get().expect("the gate is installed when the worker starts")
}

impl Registry {
    pub const fn new(tools: Vec<Declaration>) -> Self {
        Self(tools)
    }

    pub fn all(&self) -> &[Declaration] {
        &self.0
    }

    pub fn find(&self, name: &str) -> Option<&Declaration> {
        self.0.iter().find(|tool| tool.spec.name == name)
    }

    /// The agent's tools. The list is fixed for these three values, so that prompt caches stay valid.
    pub fn offered(&self, mode: Mode, tier: Tier, browser: Browser) -> impl Iterator<Item = &Declaration> {
        self.0.iter().filter(move |tool| {
            let spec = &tool.spec;
            spec.audience == Audience::Agent && exists_in(spec, browser) && mode >= spec.mode && fits(spec, mode, tier)
        })
    }
}

pub fn exists_in(spec: &Spec, browser: Browser) -> bool {
    !spec.chrome_only || browser == Browser::Chrome
}

/// Ask's few tools fit any model, and Dev needs its inspection tools whatever the tier.
fn fits(spec: &Spec, mode: Mode, tier: Tier) -> bool {
    mode == Mode::Ask || tier >= spec.tier || (mode == Mode::Dev && !spec.effect.mutates())
}

/// For tests that run their own code under the rules, and call no tool by name.
pub static NO_TOOLS: Registry = Registry::new(Vec::new());
