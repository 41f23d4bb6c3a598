//! The user's adapters and skills.

use std::rc::Rc;

use agent::text_file;
use catalog::{
    adapters::Adapters,
    skills::{Library, MAX_FILE_BYTES, Skill},
};
use protocol::{
    Result,
    adapters::{EnableAdapter, ListAdapters, RemoveAdapter, SaveAdapter},
    bail, error,
    skills::{EnableSkill, ListSkills, PreviewSkill, RemoveSkill, SaveSkill, SkillInfo, SkillSource},
};
use runtime::{Env, Router, ports::HttpRequest};
use tools::skills::reserved_names;
use url::Url;

const FETCH_MS: u64 = 30_000;

pub fn install(router: &mut Router) {
    router.on(async |env, _: ListAdapters| Ok(env.kept::<Adapters>().await?.list()));
    router.on(async |env, SaveAdapter { adapter }| env.change_kept(|all: &mut Adapters| all.save(adapter)).await);
    router.on(async |env, RemoveAdapter { name }| env.change_kept(|all: &mut Adapters| all.remove(&name)).await);
    router.on(async |env, EnableAdapter { name, enabled }| {
        env.change_kept(|all: &mut Adapters| all.enable(&name, enabled)).await
    });

    router.on(async |env, _: ListSkills| Ok(env.kept::<Library>().await?.list(&reserved_names(&env))));
    router.on(preview);
    router.on(async |env, SaveSkill { text, name }| {
        let skill = Skill::parse(&text, name.as_deref(), &reserved_names(&env))?;
        let id = env.change_kept(|all: &mut Library| all.save(&skill)).await?;
        Ok(SkillInfo { id, enabled: true, ..skill.info() })
    });
    router.on(async |env, EnableSkill { id, enabled }| {
        env.change_kept(|all: &mut Library| all.enable(&id, enabled)).await
    });
    router.on(async |env, RemoveSkill { id }| env.change_kept(|all: &mut Library| all.remove(&id)).await);
}

async fn preview(env: Rc<Env>, PreviewSkill { source, name }: PreviewSkill) -> Result<SkillInfo> {
    let text = match source {
        SkillSource::Text { text } => text,
        SkillSource::File { base64 } => text_file::from_base64("skill file", &base64, MAX_FILE_BYTES)?,
        SkillSource::Url { url } => {
            let late = || error!(Timeout, "The skill's server did not answer in time. Try again, or import the file.");
            env.within(FETCH_MS, fetch(&env, &url)).await.ok_or_else(late)??
        }
    };
    Ok(Skill::parse(&text, name.as_deref(), &reserved_names(&env))?.info())
}

async fn fetch(env: &Env, url: &str) -> Result<String> {
    let is_plain = |url: &Url| url.scheme() == "https" && url.username().is_empty() && url.password().is_none();
    let Some(url) = Url::parse(url.trim()).ok().filter(is_plain) else {
        bail!(UrlRejected, "A skill's URL must start with https:// and hold no password. Or import it as a file.");
    };
    let mut response = agent::direct(env).send(HttpRequest::new("GET", url)).await?;
    let content_type = response.header("content-type").unwrap_or_default().to_owned();
    match response.status {
        200 if content_type.starts_with("text/html") => {
            bail!(InvalidArgument, "That URL is a web page. Give the address of the raw Markdown file.")
        }
        200 => text_file::from_bytes("skill file", &response.bytes(MAX_FILE_BYTES).await?, &content_type),
        300..400 => bail!(UrlRejected, "That URL redirects. Open it in a tab, and give the address where it ends."),
        status => bail!(Network, "The server answered {status} for that skill. Check the URL."),
    }
}
