//! The one way to run a tool, for the agent, the panel, the bridge, schedules and replays alike.

use std::rc::Rc;

use futures::future::LocalBoxFuture;
use protocol::{Result, TabId, bail, error, text::clip};
use runtime::{Env, Kind, Session};
use serde_json::Value;

use crate::{Audience, Cx, Effect, Outline, Output, Role, Spec, registry, state};

#[derive(Clone, Debug)]
pub struct Call {
    pub tool: String,
    pub args: Value,
    /// The tab to work on, in place of the session's own.
    pub tab: Option<TabId>,
}

impl Call {
    pub fn new(tool: impl Into<String>, args: Value) -> Self {
        Self { tool: tool.into(), args, tab: None }
    }

    /// A tool that the registry lacks, such as a skill's, may send anything.
    pub fn outline(&self, env: &Env) -> Outline {
        let declared = registry::of(env).find(&self.tool);
        declared.map_or_else(|| Outline::plain(Effect::Fetch, Role::Ordinary), |tool| tool.outline(&self.args))
    }
}

/// Starts the call, if it names a tool that the session has come by at run time. Such a tool uses [`run_as`].
pub type RunTimeTools = for<'a> fn(&'a Rc<Env>, &'a Rc<Session>, &Call) -> Option<LocalBoxFuture<'a, Result<Output>>>;

pub fn set_run_time_tools(env: &Env, tools: RunTimeTools) {
    state::worker(env).run_time_tools.set(Some(tools));
}

/// Runs one call. Dropping the future stops it, and no later step of it happens.
pub async fn dispatch(env: &Rc<Env>, session: &Rc<Session>, call: Call) -> Result<Output> {
    if let Some(running) = state::worker(env).run_time_tools.get().and_then(|start| start(env, session, &call)) {
        return running.await;
    }
    let tool = registry::of(env)
        .find(&call.tool)
        .filter(|tool| tool.spec.audience == Audience::Agent || matches!(session.kind, Kind::Bridge { .. }))
        .ok_or_else(|| error!(InvalidArgument, "There is no tool \"{}\". Use a listed one.", clip(&call.tool, 64)))?;
    let spec = Spec { effect: tool.outline(&call.args).effect, ..tool.spec };
    run_as(env, session, spec, call.tab, async |cx| tool.run(call.args, cx).await).await
}

/// Runs `work` under the rules of a tool declared as `spec`. This serves tools that exist only at run time.
pub async fn run_as(
    env: &Rc<Env>,
    session: &Rc<Session>,
    spec: Spec,
    tab: Option<TabId>,
    work: impl AsyncFnOnce(&Cx) -> Result<Output>,
) -> Result<Output> {
    let cx = enter(env, session, spec, tab)?;
    for observer in cx.observers() {
        observer.before_call(&cx).await;
    }
    let result = cx.while_holding(work(&cx)).await;
    for observer in cx.observers() {
        observer.after_call(&cx, &result).await;
    }
    cx.screen_result(result).await
}

/// A context for work whose result is no tool output, such as a research stage. Text that it passes on to a model
/// must go through [`Cx::screen_result`].
pub fn enter(env: &Rc<Env>, session: &Rc<Session>, spec: Spec, tab: Option<TabId>) -> Result<Cx> {
    let name = spec.name;
    if spec.effect.mutates() && env.build.read_only {
        bail!(ReadonlyRejected, "{name} changes things, and this is the read-only build. Install the full extension.");
    }
    policy::mode::check_tool(name, spec.mode, session.mode.get())?;
    if !registry::exists_in(&spec, env.build.browser) {
        bail!(Unsupported, "{name} needs an API that Firefox lacks. Use Chrome for it.");
    }
    Ok(Cx::new(env.clone(), session.clone(), spec, tab))
}
