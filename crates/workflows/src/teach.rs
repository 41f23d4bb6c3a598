//! Recording the user as they do a task in one tab, and in those that it opens.
//!
//! A page's process can forge what it reports. That can only spoil a recording which the user started in that very
//! tab, and a workflow confers no permission.

use std::rc::Rc;

use futures::{FutureExt, StreamExt, channel::mpsc::UnboundedReceiver};
use protocol::{
    Error, Event, Result, TabId, bail, error,
    ids::TOP_FRAME,
    page::{
        PageNotice,
        steps::{Taught, Teach},
    },
    workflows::{Pointing, SavedWorkflow, Teaching},
};
use runtime::{Env, Signal, ports::Frame};

use crate::{file, lesson::Lesson, pointing, state, store, trail::look_at};

const KEY: &str = "main";
/// How soon a new document is noticed.
const POLL_MS: u64 = 100;
const DEADLINE_MS: u64 = 3000;

pub async fn start(env: &Rc<Env>, tab: TabId, name: &str) -> Result<()> {
    file::check_name(name)?;
    let mut current = state::worker(env).lesson.lock().await;
    if let Some(lesson) = &*current {
        bail!(InvalidArgument, "\"{}\" is still being recorded. End it with /teach --end.", lesson.name);
    }
    let (top, signals) = (env.ports.pages.frame(tab, TOP_FRAME).await?, env.signals.listen());
    if !top.url.starts_with("http") {
        bail!(RestrictedPage, "Only a web page can be recorded. Open the one where the task starts.");
    }
    agent::direct(env).call_page(30_000, &top, &Teach { on: true }).await?;
    let mut lesson = Lesson::new(name, top);
    lesson.signals = Some(signals);
    lesson.older = env.ports.tabs.list().await?.iter().map(|tab| tab.id).collect();
    store(env, &lesson).await?;
    *current = Some(lesson);
    env.spawn(follow(env.clone()));
    Ok(())
}

/// Carries on with a lesson whose worker died.
pub async fn recover(env: Rc<Env>, signals: UnboundedReceiver<Signal>) {
    let mut current = state::worker(&env).lesson.lock().await;
    if let Ok(Some(mut lesson)) = env.memory().get::<Lesson>(KEY).await {
        lesson.signals = Some(signals);
        *current = Some(lesson);
        env.spawn(follow(env.clone()));
    }
}

pub async fn status(env: &Env) -> Option<Teaching> {
    state::worker(env).lesson.lock().await.as_ref().map(Lesson::status)
}

pub async fn point(env: &Env, at: Option<Pointing>) -> Result<()> {
    let mut current = state::worker(env).lesson.lock().await;
    let lesson = current.as_mut().ok_or_else(no_lesson)?;
    take_unfinished(env, lesson).await;
    tell_frames(env, &lesson.tabs, true).await;
    lesson.pointing = at;
    for &tab in &lesson.tabs {
        pointing::poll(env, tab, at.is_some()).await;
    }
    store(env, lesson).await
}

/// If the workflow cannot be saved, the recording goes on.
pub async fn end(env: &Env, discard: bool) -> Result<Option<SavedWorkflow>> {
    let mut current = state::worker(env).lesson.lock().await;
    let lesson = current.as_mut().ok_or_else(no_lesson)?;
    take_unfinished(env, lesson).await;
    let saved = if discard { None } else { Some(save(env, lesson).await?) };
    for &tab in lesson.tabs.iter().filter(|_| lesson.pointing.is_some()) {
        pointing::poll(env, tab, false).await;
    }
    *current = None;
    env.memory().delete::<Lesson>(KEY).await?;
    env.events.send(Event::changed("workflows"));
    Ok(saved)
}

fn no_lesson() -> Error {
    error!(NotFound, "Nothing is being recorded. Start with /teach --start NAME.")
}

async fn save(env: &Env, lesson: &Lesson) -> Result<SavedWorkflow> {
    let mut draft = lesson.draft.clone();
    if let Ok(look) = look_at(env, lesson.tab, lesson.frame).await {
        draft.observe(&look);
    }
    let mut workflow = draft.finish(&lesson.name)?;
    for parameter in &mut workflow.parameters {
        // A saved secret that was typed into an ordinary field must be given to each run.
        if let Some(default) = &parameter.default
            && gate::scrub(env, default).await != *default
        {
            parameter.default = None;
        }
    }
    store::add(env, workflow, Vec::new()).await
}

/// Keeps a recorder in every document of the lesson's tabs, and takes in what they report.
async fn follow(env: Rc<Env>) {
    let (_awake, current) = (env.ports.host.keep_awake(), &state::worker(&env).lesson);
    loop {
        {
            let mut current = current.lock().await;
            let Some(lesson) = current.as_mut() else { return };
            let open = env.ports.tabs.list().await.unwrap_or_default();
            for tab in &open {
                let is_opened = tab.opener.is_some_and(|opener| lesson.tabs.contains(&opener));
                if is_opened && !lesson.tabs.contains(&tab.id) && !lesson.older.contains(&tab.id) {
                    lesson.tabs.push(tab.id);
                }
            }
            catch_up(&env, lesson).await;
            // Closed tabs leave their lesson for the user to save or discard.
            if !open.iter().any(|tab| lesson.tabs.contains(&tab.id)) {
                return;
            }
            tell_frames(&env, &lesson.tabs, true).await;
            take_pointed(&env, lesson).await;
        }
        env.ports.clock.sleep(POLL_MS).await;
    }
}

async fn tell_frames(env: &Env, tabs: &[TabId], on: bool) -> Vec<(Frame, Taught)> {
    let tell = async |frame: Frame| {
        let unfinished = agent::direct(env).call_page(DEADLINE_MS, &frame, &Teach { on }).await.ok()??;
        Some((frame, unfinished))
    };
    let mut frames = Vec::new();
    for &tab in tabs {
        frames.extend(env.ports.pages.frames(tab).await.unwrap_or_default());
    }
    futures::future::join_all(frames.into_iter().map(tell)).await.into_iter().flatten().collect()
}

/// Stops the recorders, and takes in a value that the user was still typing.
async fn take_unfinished(env: &Env, lesson: &mut Lesson) {
    let unfinished = tell_frames(env, &lesson.tabs, false).await;
    catch_up(env, lesson).await;
    for (frame, taught) in unfinished {
        learn(env, lesson, &frame, taught).await;
    }
}

async fn take_pointed(env: &Env, lesson: &mut Lesson) {
    let tabs = if lesson.pointing.is_some() { lesson.tabs.clone() } else { Vec::new() };
    for &tab in &tabs {
        if let Some((frame, pointed)) = pointing::poll(env, tab, true).await {
            lesson.point(&frame, &top_url(env, &frame, "").await, pointed);
            for &tab in &tabs {
                pointing::poll(env, tab, lesson.pointing.is_some()).await;
            }
            store(env, lesson).await.ok();
            return;
        }
    }
}

async fn catch_up(env: &Env, lesson: &mut Lesson) {
    while let Some(signal) = lesson.signals.as_mut().and_then(|signals| signals.next().now_or_never()?) {
        if let Signal::Page { frame, notice: PageNotice::Taught(taught) } = signal
            && lesson.tabs.contains(&frame.tab)
        {
            learn(env, lesson, &frame, *taught).await;
        }
    }
}

async fn learn(env: &Env, lesson: &mut Lesson, frame: &Frame, taught: Taught) {
    lesson.draft.secrets = gate::secrets::list(env).await.unwrap_or_default();
    let top_url = top_url(env, frame, &taught.sighting.look.url).await;
    lesson.learn(frame, &top_url, taught);
    store(env, lesson).await.ok();
}

/// The tab may have moved on since the frame showed `seen`.
async fn top_url(env: &Env, frame: &Frame, seen: &str) -> String {
    if frame.id == TOP_FRAME && !seen.is_empty() {
        return seen.into();
    }
    env.ports.tabs.get(frame.tab).await.map(|tab| tab.url).unwrap_or_default()
}

async fn store(env: &Env, lesson: &Lesson) -> Result<()> {
    env.memory().put(KEY, lesson).await?;
    env.events.send(Event::changed("workflows"));
    Ok(())
}
