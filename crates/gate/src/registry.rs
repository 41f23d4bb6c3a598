//! All declared tools, and which of them a model is offered.

use protocol::{Browser, Mode, Tier, calls::ToolSchema};
use runtime::{Env, notes::Family};

use crate::{Audience, Declaration, Spec, Standard, state};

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

    /// The agent's tools. The list is fixed for these values, so that prompt caches stay valid. `families` are those
    /// that a model of the standard tier has called up.
    pub fn offered(&self, mode: Mode, tier: Tier, browser: Browser, families: &[Family]) -> Vec<ToolSchema> {
        let usable = self.0.iter().filter(|tool| {
            let spec = &tool.spec;
            spec.audience == Audience::Agent && exists_in(spec, browser) && mode >= spec.mode
        });
        if tier != Tier::Standard || mode == Mode::Ask {
            return usable.filter(|tool| fits(&tool.spec, mode, tier)).map(Declaration::schema).collect();
        }
        let in_sight = usable.filter(|tool| match tool.spec.standard {
            Standard::Main { .. } => true,
            Standard::In(family) => families.contains(&family),
            Standard::Twin => tool.spec.mode == Mode::Dev,
        });
        in_sight.map(Declaration::standard_schema).collect()
    }
}

pub fn exists_in(spec: &Spec, browser: Browser) -> bool {
    !spec.chrome_only || browser == Browser::Chrome
}

/// Ask's few tools fit any model, and Dev needs its inspection tools whatever the tier. What belongs to the
/// standard tier alone has no use in another.
fn fits(spec: &Spec, mode: Mode, tier: Tier) -> bool {
    if spec.tier == Tier::Standard {
        return false;
    }
    mode == Mode::Ask || tier >= spec.tier || (mode == Mode::Dev && !spec.effect.mutates())
}

/// For tests that run their own code under the rules, and call no tool by name.
pub static NO_TOOLS: Registry = Registry::new(Vec::new());
