//! One run of a job, with nobody watching.

use std::rc::Rc;

use agent::{Chat, chat::Origin};
use futures::future::{AbortRegistration, Abortable};
use policy::Site;
use protocol::{
    Code, Mode, Result, SessionId, TabId,
    chat::{Outcome, TaskResult},
    error,
    ids::TOP_FRAME,
    page::steps::GetStatus,
    safety::Permission,
    schedules::{Job, Task},
};
use runtime::{Env, Kind, Session};

use crate::{
    store::{self, Bearing, Seen, Stored},
    watch,
};

const STATUS_MS: u64 = 10_000;

#[derive(Default)]
pub struct Report {
    pub ok: bool,
    pub text: String,
    pub conversation: Option<SessionId>,
    pub bearing: Bearing,
    /// A watch has news.
    pub matched: bool,
    pub seen: Option<Seen>,
}

impl Report {
    fn outage(text: String) -> Self {
        Self { text, bearing: Bearing::Outage, ..Self::default() }
    }
}

/// Whether the job's conversation is busy with another run.
pub async fn must_wait(env: &Rc<Env>, job: &Job) -> bool {
    let Task::Resume { conversation, .. } = &job.schedule.task else { return false };
    Chat::find(env, conversation).await.is_ok_and(|chat| chat.is_some_and(|chat| chat.is_busy()))
}

pub async fn perform(env: &Rc<Env>, stored: &Stored, id: SessionId, abort: AbortRegistration) -> Report {
    let (schedule, mode) = (&stored.job.schedule, Mode::Act);
    let session = Session::new(id, Kind::Unattended { name: schedule.title.clone() }, mode, None);
    let ran = Abortable::new(Box::pin(run(env, stored, &session)), abort).await;
    let ran = ran.unwrap_or_else(|_| Err(error!(Stopped, "The job was cancelled during this run.")));
    let report = ran.unwrap_or_else(|fault| Report { text: fault.to_string(), ..Report::default() });
    if report.conversation.is_none() && Chat::loaded(env, &session.id).is_none() {
        env.release(&session).await;
        gate::forget(env, &session.id).await.ok();
    }
    if let Some(tab) = session.tab.get() {
        agent::direct(env).close_tab(tab).await.ok();
    }
    report
}

/// A tab that the run opens is noted as the session's, to be closed afterwards.
async fn run(env: &Rc<Env>, stored: &Stored, session: &Rc<Session>) -> Result<Report> {
    let Job { schedule, by_model, .. } = &stored.job;
    match &schedule.task {
        Task::Workflow { id, values } => {
            grant(env, session, stored, &workflows::store::find(env, id).await?.saved.workflow.start_url).await?;
            match workflows::run_once(env, session, id, values).await {
                Err(fault) if fault.code == Code::Network => Ok(Report::outage(fault.message)),
                ran => Ok(Report { ok: true, text: ran?, ..Report::default() }),
            }
        }
        Task::Watch { url, .. } => {
            session.mode.set(Mode::Ask);
            grant(env, session, stored, url).await?;
            let tab = agent::direct(env).open_tab(Some(url)).await?.id;
            session.tab.set(Some(tab));
            if let Some(outage) = outage(env, tab).await? {
                return Ok(outage);
            }
            watch::check(env, session, stored).await
        }
        Task::Prompt { prompt, url, mode } => {
            grant(env, session, stored, url).await?;
            let tab = agent::direct(env).open_tab(Some(url.as_str()).filter(|_| !by_model)).await?;
            session.tab.set(Some(tab.id));
            if *by_model {
                tools::family::load_approved(env, session, url).await?;
            }
            if let Some(outage) = outage(env, tab.id).await? {
                return Ok(outage);
            }
            store::keep_conversation(env, &stored.job.id, &session.id).await?;
            let origin = Origin::Schedule { name: schedule.title.clone(), kept_with_job: true };
            let chat = Chat::create(env, session.id.clone(), origin, *mode, &tab);
            let report = reported(chat.perform(prompt, !by_model).await?, &chat);
            // A notification can show on a locked screen, so the answer stays in the panel.
            env.ports.host.notify(
                &schedule.title,
                if report.ok { "Done. See the panel." } else { "It did not succeed. See the panel." },
            );
            Ok(report)
        }
        Task::Resume { conversation, instruction } => {
            let chat = Chat::get(env, conversation).await?;
            if chat.home().is_none() && chat.session.kind == Kind::Chat {
                return Err(error!(NotFound, "The conversation's tab was closed, or the conversation was reset."));
            }
            Ok(reported(chat.perform(instruction, false).await?, &chat))
        }
    }
}

/// What to report if the tab shows the browser's error page or the server's, in place of the job's.
async fn outage(env: &Env, tab: TabId) -> Result<Option<Report>> {
    let top = env.ports.pages.frame(tab, TOP_FRAME).await?;
    Ok(match agent::direct(env).call_page(STATUS_MS, &top, &GetStatus {}).await {
        Ok(status @ 400..) => {
            Some(Report::outage(format!("The site answered with error {status}, so nothing was done.")))
        }
        Ok(_) => None,
        // No script runs in a document such as a PDF, and that is loaded all the same.
        Err(_) if top.url.split(['?', '#']).next().is_some_and(|place| place.ends_with(".pdf")) => None,
        Err(_) => Some(Report::outage("The page did not load. The browser may be offline, or the site down.".into())),
    })
}

fn reported(result: TaskResult, chat: &Chat) -> Report {
    let text = match (result.error, result.outcome) {
        (Some(error), _) => error.to_string(),
        (None, Outcome::Success) => result.answer,
        (None, outcome) => format!("{outcome:?}: {}", result.answer),
    };
    Report { ok: result.outcome == Outcome::Success, text, conversation: Some(chat.id().into()), ..Report::default() }
}

/// Gives the run what was approved for the job, and the reading of the site that it starts on.
async fn grant(env: &Env, session: &Session, stored: &Stored, start_url: &str) -> Result<()> {
    let grants = &stored.job.schedule.grants;
    let mut permissions = vec![Permission::Grant { site: Site::parse(start_url)?.to_string(), act: false }];
    for site in &grants.sites {
        let site = Site::parse(site)?.to_string();
        permissions.extend(grants.commit.then(|| Permission::Waiver { site: site.clone() }));
        permissions.push(Permission::Grant { site, act: true });
    }
    gate::grant_for_run(env, session, &permissions).await?;
    gate::inherit(env, session, &stored.sources).await
}
