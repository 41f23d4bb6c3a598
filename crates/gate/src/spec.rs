//! How a tool is declared. Schemas, permission checks and the reference page all derive from this.

use futures::{FutureExt, future::LocalBoxFuture};
use protocol::{Mode, Result, Tier, calls::ToolSchema};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Cx, Output, arguments, schema};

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
    pub audience: Audience,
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
            audience: Audience::Agent,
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

    pub const fn bridge(self) -> Self {
        Self { audience: Audience::Bridge, ..self }
    }

    pub const fn chrome_only(self) -> Self {
        Self { chrome_only: true, ..self }
    }

    pub const fn in_firefox(self, note: &'static str) -> Self {
        Self { firefox_note: Some(note), ..self }
    }
}

/// A tool is the struct of its arguments. Doc comments on its fields become their descriptions in the schema, and
/// a [`Ref`](protocol::Ref) field needs `#[schemars(with = "String")]`.
pub trait Tool: DeserializeOwned + JsonSchema + 'static {
    const SPEC: Spec;

    /// The most that a call with these arguments can do, where that is less than the tool can.
    fn effect(_args: &Value) -> Effect {
        Self::SPEC.effect
    }

    fn run(self, cx: &Cx) -> impl Future<Output = Result<Output>>;
}

/// A [`Tool`] with its type erased.
pub struct Declaration {
    pub spec: Spec,
    parameters: fn() -> Value,
    pub(crate) effect: fn(&Value) -> Effect,
    pub(crate) run: for<'a> fn(Value, &'a Cx) -> LocalBoxFuture<'a, Result<Output>>,
}

pub fn declare<T: Tool>() -> Declaration {
    Declaration {
        spec: T::SPEC,
        parameters: schema::of::<T>,
        effect: T::effect,
        run: |args, cx| {
            async move {
                let tool: T = arguments::parse(T::SPEC.name, &schema::of::<T>(), args)?;
                tool.run(cx).await
            }
            .boxed_local()
        },
    }
}

impl Declaration {
    pub fn schema(&self) -> ToolSchema {
        ToolSchema {
            name: self.spec.name.into(),
            description: self.spec.description.into(),
            parameters: (self.parameters)(),
        }
    }
}
