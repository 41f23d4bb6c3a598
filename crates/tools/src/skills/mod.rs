//! The skills that a run has loaded, and their tools. Those exist only at run time, so the registry lacks them.

mod request;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use catalog::{
    adapters::Adapters,
    skills::{Library, Skill, SkillTool},
};
use futures::future::LocalBoxFuture;
use gate::{Call, Cx, Effect, Output, Spec, dispatch::run_as, registry};
use protocol::{Mode, Result, Tier, bail, calls::ToolSchema, text::clip};
use runtime::{Env, Session};

use crate::state;

/// The most skill text that one run holds.
const MAX_PROSE_CHARS: usize = 50_000;

const REQUEST: Spec = Spec::new("skill tool", Effect::Fetch, "").ask();
const DOWNLOAD: Spec = Spec::new("skill download", Effect::Write, "");

/// Tells whether a name is that of a declared tool, which no skill may take.
pub fn reserved_names(env: &Env) -> impl Fn(&str) -> bool + use<> {
    let registry = registry::of(env);
    |name| registry.find(name).is_some()
}

/// The skills that the session's model may load.
pub async fn catalogue(env: &Env, session: &Session) -> Result<Vec<Skill>> {
    if session.tier.get() == Tier::Compact {
        return Ok(Vec::new());
    }
    let mut skills = env.kept::<Library>().await?.enabled(&reserved_names(env));
    skills.retain(|skill| skill.fits(session.mode.get()));
    Ok(skills)
}

pub async fn load(env: &Env, session: &Session, id: &str) -> Result<Rc<Skill>> {
    let mut skills = catalogue(env, session).await?;
    let Some(index) = skills.iter().position(|skill| skill.id == id || skill.name.eq_ignore_ascii_case(id)) else {
        let ids: Vec<_> = skills.iter().map(|skill| skill.id.as_str()).collect();
        bail!(NotFound, "There is no skill \"{}\" in this mode. The skills are: [{}].", clip(id, 80), ids.join(", "));
    };
    let skill = Rc::new(skills.swap_remove(index));
    let mut skills = loaded(session);
    if skills.iter().all(|loaded| loaded.id != skill.id) {
        skills.push(skill.clone());
    }
    if skills.iter().map(|skill| skill.prose.chars().count()).sum::<usize>() > MAX_PROSE_CHARS {
        bail!(LimitExceeded, "One run holds {MAX_PROSE_CHARS} characters of skills. Carry on with those you have.");
    }
    state::session(session).skills.replace(skills);
    Ok(skill)
}

pub fn loaded(session: &Session) -> Vec<Rc<Skill>> {
    state::session(session).skills.borrow().clone()
}

/// A skill stays loaded for one run.
pub fn unload_all(session: &Session) {
    state::session(session).skills.take();
}

/// What to add to the model's tools. The first of a name wins.
pub fn schemas(session: &Session) -> Vec<ToolSchema> {
    let mut schemas: Vec<ToolSchema> = Vec::new();
    for tool in loaded(session).iter().flat_map(|skill| &skill.tools) {
        if tool.fits(session.mode.get(), session.tier.get()) && schemas.iter().all(|schema| schema.name != tool.name) {
            schemas.push(tool.schema());
        }
    }
    schemas
}

/// The loaded tool of this name, and its skill.
fn find(session: &Session, name: &str) -> Option<(Rc<Skill>, SkillTool)> {
    let of = |skill: Rc<Skill>| Some((skill.clone(), skill.tools.iter().find(|tool| tool.name == name)?.clone()));
    loaded(session).into_iter().find_map(of)
}

/// Starts the call, if it names a loaded skill's tool.
pub(crate) fn start<'a>(
    env: &'a Rc<Env>,
    session: &'a Rc<Session>,
    call: &Call,
) -> Option<LocalBoxFuture<'a, Result<Output>>> {
    let (skill, tool) = find(session, &call.tool)?;
    let call = call.clone();
    Some(Box::pin(async move { run(env, session, &skill, &tool, call).await }))
}

async fn run(env: &Rc<Env>, session: &Rc<Session>, skill: &Skill, tool: &SkillTool, call: Call) -> Result<Output> {
    let spec = if tool.job.is_some() { DOWNLOAD } else { REQUEST };
    let work = async |cx: &Cx| {
        let tab_url = env.ports.tabs.get(cx.tab().unwrap_or(-1)).await.ok().map(|tab| tab.url);
        check_standing(cx, skill, tool, tab_url.as_deref().unwrap_or_default()).await?;
        request::call(cx, skill, tool, &call.args, tab_url.as_deref()).await
    };
    run_as(env, session, spec, call.tab, work).await
}

/// What held when the skill was loaded may not hold now.
async fn check_standing(cx: &Cx, skill: &Skill, tool: &SkillTool, tab_url: &str) -> Result<()> {
    let (name, mode) = (&tool.name, cx.session.mode.get());
    if !catalogue(&cx.env, &cx.session).await?.contains(skill) {
        bail!(PermissionDenied, "The skill {} has been changed or turned off. Carry on without {name}.", skill.name);
    }
    if !tool.fits(mode, cx.session.tier.get()) {
        let hint = if mode == Mode::Ask { "The user can switch to Act." } else { "Use another tool." };
        bail!(PermissionDenied, "The skill does not offer {name} in this mode or to this model. {hint}");
    }
    let adapter = cx.env.kept::<Adapters>().await?.active(tab_url);
    if !tool.fits_site(adapter.as_ref().map(|adapter| adapter.name.as_str())) {
        bail!(Unsupported, "{name} works only on the sites that its skill names. Go to one of them first.");
    }
    Ok(())
}
