//! Recording the user as they do a task in one tab.
//!
//! A page's process can forge what it reports. That can only spoil a recording which the user started in that very
//! tab, and a workflow confers no permission.

use std::rc::Rc;

use futures::{FutureExt, StreamExt, channel::mpsc::UnboundedReceiver};
use protocol::{
    Event, FrameId, Result, TabId, bail, error,
    ids::TOP_FRAME,
    page::{
        PageNotice,
        steps::{Deed, Taught, Teach},
    },
    workflows::{Action, SavedWorkflow, Teaching},
};
use runtime::{Env, Signal, ports::Frame, records::Record};
use serde::{Deserialize, Serialize};

use crate::{draft::Draft, expect, file, state, store, trail::look_at};

const KEY: &str = "main";
/// How soon a new document is noticed.
const POLL_MS: u64 = 100;
const DEADLINE_MS: u64 = 3000;

#[derive(Serialize, Deserialize)]
pub(crate) struct Lesson {
    name: String,
    tab: TabId,
    draft: Draft,
    /// Where the last step was made.
    frame: FrameId,
    url: String,
    #[serde(skip)]
    signals: Option<UnboundedReceiver<Signal>>,
}

impl Record for Lesson {
    const TABLE: &'static str = "lesson";
    const VERSION: u32 = 1;
}

pub async fn start(env: &Rc<Env>, tab: TabId, name: &str) -> Result<()> {
    file::check_name(name)?;
    let current = &state::worker(&env).lesson;
    let mut current = current.lock().await;
    if let Some(lesson) = &*current {
        bail!(InvalidArgument, "\"{}\" is still being recorded. End it with /teach --end.", lesson.name);
    }
    let (top, signals) = (env.ports.pages.frame(tab, TOP_FRAME).await?, Some(env.signals.listen()));
    if !top.url.starts_with("http") {
        bail!(RestrictedPage, "Only a web page can be recorded. Open the one where the task starts.");
    }
    agent::direct(env).call_page(30_000, &top, &Teach { on: true }).await?;
    let mut lesson =
        Lesson { name: name.into(), tab, draft: Draft::default(), frame: TOP_FRAME, url: top.url, signals };
    lesson.draft.add("", Action::Navigate { url: lesson.url.clone() });
    lesson.store(env).await?;
    *current = Some(lesson);
    env.spawn(follow(env.clone()));
    Ok(())
}

/// Carries on with a lesson whose worker died.
pub async fn recover(env: Rc<Env>, signals: UnboundedReceiver<Signal>) {
    let current = &state::worker(&env).lesson;
    let mut current = current.lock().await;
    if let Ok(Some(lesson)) = env.memory().get::<Lesson>(KEY).await {
        *current = Some(Lesson { signals: Some(signals), ..lesson });
        env.spawn(follow(env.clone()));
    }
}

pub async fn status(env: &Env) -> Option<Teaching> {
    let status = |it: &Lesson| Teaching { name: it.name.clone(), tab: it.tab, steps: it.draft.steps().len() };
    state::worker(&env).lesson.lock().await.as_ref().map(status)
}

pub async fn end(env: &Env, discard: bool) -> Result<Option<SavedWorkflow>> {
    let lesson = state::worker(&env).lesson.lock().await.take();
    let mut lesson =
        lesson.ok_or_else(|| error!(NotFound, "Nothing is being recorded. Start with /teach --start NAME."))?;
    let unfinished = tell_frames(env, lesson.tab, false).await;
    lesson.catch_up(env).await;
    for (frame, taught) in unfinished {
        lesson.learn(&frame, taught);
    }
    if let Ok(look) = look_at(env, lesson.tab, lesson.frame).await {
        lesson.draft.observe(&look);
    }
    env.memory().delete::<Lesson>(KEY).await?;
    env.events.send(Event::changed("workflows"));
    if discard {
        return Ok(None);
    }
    Ok(Some(store::add(env, lesson.draft.finish(&lesson.name)?, Vec::new()).await?))
}

/// Keeps a recorder in every document of the tab, and takes in what they report.
async fn follow(env: Rc<Env>) {
    let (_awake, current) = (env.ports.host.keep_awake(), &state::worker(&env).lesson);
    loop {
        {
            let mut current = current.lock().await;
            let Some(lesson) = current.as_mut() else { return };
            lesson.catch_up(&env).await;
            // A closed tab leaves its lesson for the user to save or discard.
            if env.ports.tabs.get(lesson.tab).await.is_err() {
                return;
            }
            tell_frames(&env, lesson.tab, true).await;
        }
        env.ports.clock.sleep(POLL_MS).await;
    }
}

async fn tell_frames(env: &Env, tab: TabId, on: bool) -> Vec<(Frame, Taught)> {
    let tell = async |frame: Frame| {
        let unfinished = agent::direct(env).call_page(DEADLINE_MS, &frame, &Teach { on }).await.ok()??;
        Some((frame, unfinished))
    };
    let frames = env.ports.pages.frames(tab).await.unwrap_or_default();
    futures::future::join_all(frames.into_iter().map(tell)).await.into_iter().flatten().collect()
}

impl Lesson {
    async fn catch_up(&mut self, env: &Env) {
        while let Some(signal) = self.signals.as_mut().and_then(|signals| signals.next().now_or_never()?) {
            if let Signal::Page { frame, notice: PageNotice::Taught(taught) } = signal
                && frame.tab == self.tab
            {
                self.learn(&frame, *taught);
                self.store(env).await.ok();
            }
        }
    }

    fn learn(&mut self, frame: &Frame, Taught { deed, sighting }: Taught) {
        if frame.id == TOP_FRAME {
            let url = sighting.look.url.clone();
            // No step can have led here, so the user went by the address bar.
            if self.draft.steps().is_empty() && expect::place(&url) != expect::place(&self.url) {
                self.draft.add(&self.url, Action::Navigate { url: url.clone() });
            }
            self.url = url;
        }
        let earlier = std::mem::replace(&mut self.frame, frame.id);
        if earlier != frame.id {
            // What the earlier frame shows by now may be the work of this step as well.
            self.draft.skip_effect();
        }
        let action = match deed {
            Deed::Click => Action::Click,
            Deed::Fill(value) => Action::Fill { value },
            Deed::Press(key) => Action::Press { key },
            Deed::Unfit(what) => return self.draft.spoil(protocol::text::prefix(&what, 60)),
        };
        self.draft.add_on(&self.url, sighting, action);
    }

    async fn store(&self, env: &Env) -> Result<()> {
        env.memory().put(KEY, self).await?;
        env.events.send(Event::changed("workflows"));
        Ok(())
    }
}
