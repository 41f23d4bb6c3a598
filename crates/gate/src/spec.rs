//! How a tool is declared. Schemas, permission checks and the reference page all derive from this.

use protocol::{Mode, Tier};
use runtime::notes::Family;

/// The most that a tool can do. When in doubt, pick the later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// Touches only the run's own notes, or asks the user.
    Local,
    /// Reads a page or stored data.
    Read,
    /// Sends a request of its own. The gate refuses all but GET in Ask.
    Fetch,
    /// Opens, closes, moves or navigates a tab or a window.
    Navigate,
    /// Sends input to a page, changes it, or stores something that outlasts the run.
    Write,
    /// Runs the caller's script in a page.
    Script,
}

impl Effect {
    /// Whether the tool changes anything, which Ask and the read-only build refuse.
    pub const fn mutates(self) -> bool {
        matches!(self, Self::Navigate | Self::Write | Self::Script)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Audience {
    /// The extension's own agent, and bridge clients that ask for every tool.
    Agent,
    /// Bridge clients alone.
    Bridge,
    /// Bridge clients that ask for every tool.
    BridgeOnRequest,
}

/// What a tool is to the loop, the gate and the bridge, beyond its effect. None of them knows a tool by its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Ordinary,
    /// Shows the caller the page as it is now.
    Looks,
    Clicks,
    Scrolls,
    /// Holds up no other call on its tab.
    Waits,
    AnswersDialog,
    ClosesTab,
    /// Gives the plan as its data.
    Plans,
    /// Its summary is the run's answer.
    EndsRun,
    /// Starts or stops a recording, and is no part of it.
    Records,
}

/// Where a tool stands in the standard tier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    /// Another tool does its job there.
    Twin,
    /// Always in sight, with only these arguments. Each is its name there, and its name in the struct.
    Main { description: &'static str, arguments: &'static [(&'static str, &'static str)] },
    /// In sight once the model has called up the family.
    In(Family),
}

#[derive(Clone, Copy, Debug)]
pub struct Spec {
    pub name: &'static str,
    /// Every model call pays for these words.
    pub description: &'static str,
    pub effect: Effect,
    /// The lowest mode that offers it.
    pub mode: Mode,
    /// The lowest tier that offers it outside Ask. Ask offers all its tools at every tier.
    pub tier: Tier,
    pub standard: Standard,
    pub role: Role,
    pub audience: Audience,
    /// A bridge client cannot point it at a tab.
    pub tabless: bool,
    /// It can be a step of a batch.
    pub batchable: bool,
    pub chrome_only: bool,
    /// How it differs in Firefox, for the reference page.
    pub firefox_note: Option<&'static str>,
}

impl Spec {
    /// A tool of the agent, in Act and Dev, at every tier.
    pub const fn new(name: &'static str, effect: Effect, description: &'static str) -> Self {
        Self {
            name,
            description,
            effect,
            mode: Mode::Act,
            tier: Tier::Compact,
            standard: Standard::Twin,
            role: Role::Ordinary,
            audience: Audience::Agent,
            tabless: false,
            batchable: true,
            chrome_only: false,
            firefox_note: None,
        }
    }

    /// Offers it in Ask too. This does not compile for a tool that mutates.
    pub const fn ask(self) -> Self {
        assert!(!self.effect.mutates(), "Ask changes nothing");
        Self { mode: Mode::Ask, ..self }
    }

    pub const fn dev(self) -> Self {
        Self { mode: Mode::Dev, ..self }
    }

    pub const fn tier(self, tier: Tier) -> Self {
        Self { tier, ..self }
    }

    pub const fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Puts it among the main tools of the standard tier. An empty description keeps its own.
    pub const fn main(self, description: &'static str, arguments: &'static [(&'static str, &'static str)]) -> Self {
        let description = if description.is_empty() { self.description } else { description };
        Self { standard: Standard::Main { description, arguments }, ..self }
    }

    pub const fn family(self, family: Family) -> Self {
        Self { standard: Standard::In(family), ..self }
    }

    pub const fn tabless(self) -> Self {
        Self { tabless: true, ..self }
    }

    pub const fn not_in_batches(self) -> Self {
        Self { batchable: false, ..self }
    }

    pub const fn bridge(self) -> Self {
        Self { audience: Audience::Bridge, ..self }
    }

    pub const fn bridge_on_request(self) -> Self {
        Self { audience: Audience::BridgeOnRequest, ..self }
    }

    pub const fn chrome_only(self) -> Self {
        Self { chrome_only: true, ..self }
    }

    pub const fn in_firefox(self, note: &'static str) -> Self {
        Self { firefox_note: Some(note), ..self }
    }
}
