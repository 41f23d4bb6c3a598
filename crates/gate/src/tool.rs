//! A tool: the struct of its arguments, and all that is derived from it.

use std::sync::OnceLock;

use futures::{FutureExt, future::LocalBoxFuture};
use protocol::{Result, calls::ToolSchema};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::{Cx, Effect, Output, Role, Spec, Standard, TargetArg, arguments, schema};

/// Doc comments on the struct's fields become their descriptions in the schema.
pub trait Tool: DeserializeOwned + JsonSchema + 'static {
    const SPEC: Spec;

    /// The most that this call can do, where that is less than the tool can.
    fn effect(&self) -> Effect {
        Self::SPEC.effect
    }

    /// The element that it works on.
    fn target(&self) -> Option<&TargetArg> {
        None
    }

    /// Whether it means something only on the page that the caller last saw, as a ref or a point does.
    fn needs_same_page(&self) -> bool {
        self.target().is_some_and(TargetArg::is_ref)
    }

    /// Whether making it twice does no more than making it once.
    fn is_repeatable(&self) -> bool {
        self.effect() <= Effect::Read || self.effect() == Effect::Navigate
    }

    /// Whether a bridge client's call opens a tab, when it has none that it may change.
    fn opens_tab(&self) -> Opens {
        Opens::Never
    }

    fn run(self, cx: &Cx) -> impl Future<Output = Result<Output>>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opens {
    Never,
    /// Unless the client's latest tab is one that it may change.
    UnlessOwn,
    /// Unless the client has a latest tab, or may change the one in front.
    UnlessAny,
}

/// What is known of a call before it runs.
#[derive(Clone, Debug, PartialEq)]
pub struct Outline {
    pub effect: Effect,
    pub role: Role,
    pub target: Option<TargetArg>,
    pub needs_same_page: bool,
    pub is_repeatable: bool,
    pub opens_tab: Opens,
}

impl Outline {
    /// Of a call whose arguments tell nothing more.
    pub(crate) fn plain(effect: Effect, role: Role) -> Self {
        Self {
            effect,
            role,
            target: None,
            needs_same_page: false,
            is_repeatable: effect <= Effect::Read,
            opens_tab: Opens::Never,
        }
    }
}

/// A [`Tool`] with its type erased.
pub struct Declaration {
    pub spec: Spec,
    parameters: OnceLock<Value>,
    make_parameters: fn() -> Value,
    outline: fn(&Self, Value) -> Result<Outline>,
    run: for<'a> fn(&'a Self, Value, &'a Cx) -> LocalBoxFuture<'a, Result<Output>>,
}

pub fn declare<T: Tool>() -> Declaration {
    Declaration {
        spec: T::SPEC,
        parameters: OnceLock::new(),
        make_parameters: schema::of::<T>,
        outline: |declared, args| {
            let call: T = declared.parse(args)?;
            Ok(Outline {
                effect: call.effect(),
                role: T::SPEC.role,
                target: call.target().cloned(),
                needs_same_page: call.needs_same_page(),
                is_repeatable: call.is_repeatable(),
                opens_tab: call.opens_tab(),
            })
        },
        run: |declared, args, cx| async move { declared.parse::<T>(args)?.run(cx).await }.boxed_local(),
    }
}

impl Declaration {
    pub fn schema(&self) -> ToolSchema {
        ToolSchema {
            name: self.spec.name.into(),
            description: self.spec.description.into(),
            parameters: self.parameters().clone(),
        }
    }

    /// As the standard tier shows it.
    pub fn standard_schema(&self) -> ToolSchema {
        let Standard::Main { description, arguments } = self.spec.standard else { return self.schema() };
        let all = self.parameters();
        let is_required =
            |name: &str| all["required"].as_array().is_some_and(|names| names.iter().any(|it| it == name));
        let properties: Map<_, _> =
            arguments.iter().map(|(shown, own)| ((*shown).into(), all["properties"][own].clone())).collect();
        let required: Vec<_> = arguments.iter().filter(|(_, own)| is_required(own)).map(|(shown, _)| shown).collect();
        let mut parameters = json!({"type": "object", "properties": properties});
        if !required.is_empty() {
            parameters["required"] = json!(required);
        }
        ToolSchema { name: self.spec.name.into(), description: description.into(), parameters }
    }

    /// Fails as the call would, if its arguments are bad.
    pub fn check(&self, args: &Value) -> Result<Outline> {
        (self.outline)(self, args.clone())
    }

    pub fn outline(&self, args: &Value) -> Outline {
        self.check(args).unwrap_or_else(|_| Outline::plain(self.spec.effect, self.spec.role))
    }

    pub(crate) async fn run(&self, args: Value, cx: &Cx) -> Result<Output> {
        (self.run)(self, args, cx).await
    }

    fn parameters(&self) -> &Value {
        self.parameters.get_or_init(self.make_parameters)
    }

    /// An argument may go by its name in the standard tier, whichever tier the caller has.
    fn parse<T: DeserializeOwned>(&self, mut args: Value) -> Result<T> {
        let mut renamed = Vec::new();
        if let (Standard::Main { arguments, .. }, Some(given)) = (self.spec.standard, args.as_object_mut()) {
            for (shown, own) in arguments.iter().filter(|(shown, own)| shown != own) {
                if let Some(value) = given.remove(*shown).filter(|value| !value.is_null()) {
                    given.insert((*own).into(), value);
                    renamed.push((*own, *shown));
                }
            }
        }
        arguments::parse(self.spec.name, self.parameters(), args).map_err(|fault| match &renamed[..] {
            [] => fault.told(self.parameters()),
            _ => fault.renaming(&renamed).told(&self.standard_schema().parameters),
        })
    }
}
