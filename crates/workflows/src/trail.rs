//! Notes on what a conversation's run does, from which the user can save a workflow afterwards.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use agent::{Chat, Extension};
use async_trait::async_trait;
use gate::{Cx, Effect, Gesture, Observer, Output, observer::Intent};
use protocol::{
    Code, Event, FrameId, Result, TabId, bail, error,
    ids::TOP_FRAME,
    page::{
        Target,
        steps::{GetLook, Sight, Sighting},
    },
    workflows::{Action, Clicking, SavedWorkflow},
};
use runtime::{Env, Session, ports::Frame, records::Record};
use serde::{Deserialize, Serialize};

use crate::{draft::Draft, state, store};

/// Taking notes must not hold a run up for long, as on a page that shows a dialog.
const DEADLINE_MS: u64 = 5000;

const UNKNOWN: &str = "an action whose outcome is unknown";

/// They are kept in memory: what a run typed does not reach the disk unless the user saves it.
#[derive(Serialize, Deserialize)]
struct Notes {
    run: String,
    draft: Draft,
    #[serde(default)]
    is_saved: bool,
}

impl Record for Notes {
    const TABLE: &'static str = "trails";
    const VERSION: u32 = 1;
}

#[derive(Default)]
pub(crate) struct Trail {
    /// Only a conversation's runs are noted.
    is_kept: Cell<bool>,
    run: RefCell<String>,
    draft: RefCell<Draft>,
    /// The frame of the last step that had a target.
    frame: RefCell<Option<(TabId, FrameId)>>,
    /// Those that the run has acted in, in order.
    tabs: RefCell<Vec<TabId>>,
    is_saved: Cell<bool>,
    /// What the present call has set out to do, and where the tab was.
    intended: RefCell<Vec<(String, Intended)>>,
}

enum Intended {
    On {
        frame: Frame,
        sighting: Box<Sighting>,
        action: Action,
    },
    /// One end of a drag.
    Drag {
        frame: Frame,
        sighting: Box<Sighting>,
    },
    Plain(Action),
    Unfit(&'static str),
}

struct Notetaker;

pub fn install(env: &Env) {
    agent::extend(env, Notetaker);
    gate::observer::add(env, Notetaker);
    env.on_release(end);
}

#[async_trait(?Send)]
impl Extension for Notetaker {
    async fn begin(&self, chat: &Chat) {
        begin(chat).await;
    }
}

#[async_trait(?Send)]
impl Observer for Notetaker {
    async fn intend(&self, cx: &Cx, intent: Intent<'_>) {
        let trail = &state::session(&cx.session).trail;
        if trail.is_kept.get() {
            trail.intend(cx, intent).await;
        }
    }

    fn opened_tab(&self, cx: &Cx, tab: TabId) {
        if cx.spec.effect != Effect::Navigate {
            state::session(&cx.session).popups.borrow_mut().push(tab);
        }
    }

    async fn after_call(&self, cx: &Cx, result: &Result<Output>) {
        let trail = &state::session(&cx.session).trail;
        if trail.is_kept.get() {
            trail.settle(cx, result).await;
        }
    }
}

/// Starts the notes of a run, or takes them up again after a pause or a dead worker.
async fn begin(chat: &Chat) {
    let (trail, run) = (&state::session(&chat.session).trail, chat.run_id());
    let earlier = chat.env.memory().get::<Notes>(chat.id()).await.ok().flatten().filter(|notes| notes.run == run);
    let mut draft = earlier.map(|notes| notes.draft).unwrap_or_default();
    if chat.is_in_doubt() {
        draft.spoil(UNKNOWN);
    }
    if draft.is_blank() {
        trail.frame.take();
        trail.tabs.take();
        trail.is_saved.set(false);
    }
    trail.draft.replace(draft);
    trail.run.replace(run);
    trail.is_kept.set(true);
}

/// Notes the effect of the run's last step.
pub async fn end(env: Rc<Env>, session: Rc<Session>) {
    let trail = &state::session(&session).trail;
    trail.intended.take();
    trail.observe(&env).await;
    trail.store(&env, &session).await;
}

pub async fn save(chat: &Chat, name: &str) -> Result<SavedWorkflow> {
    let (env, session) = (&chat.env, &chat.session);
    if chat.is_busy() {
        bail!(InvalidArgument, "The run has not ended. Save it when it has.");
    }
    // The user can be told of a run's end before its last effect is noted.
    end(env.clone(), session.clone()).await;
    let none = || error!(NotFound, "No run in this conversation has acted on a page since the browser started.");
    let notes = env.memory().get::<Notes>(&session.id).await?.ok_or_else(none)?;
    let saved = store::add(env, notes.draft.clone().finish(name)?, gate::history(env, session).await?).await?;
    state::session(session).trail.is_saved.set(true);
    env.memory().put(&session.id, &Notes { is_saved: true, ..notes }).await?;
    env.events.send(Event::changed("workflows"));
    Ok(saved)
}

/// Whether the conversation's latest run took several steps that would all replay, and has not been saved.
pub async fn offers_saving(chat: &Chat) -> Result<bool> {
    let notes = chat.env.memory().get::<Notes>(chat.id()).await?;
    let is_latest = |notes: &Notes| notes.run == *state::session(&chat.session).trail.run.borrow();
    let is_whole = |Notes { draft, .. }: &Notes| !draft.is_spoilt() && draft.warnings().is_empty();
    Ok(notes
        .is_some_and(|notes| is_latest(&notes) && is_whole(&notes) && !notes.is_saved && notes.draft.steps().len() > 1))
}

impl Trail {
    async fn intend(&self, cx: &Cx, intent: Intent<'_>) {
        // Filling a custom list opens it and picks from it, and a replayed fill does so again.
        if page::act::is_working_widget(&cx.session) {
            return;
        }
        let tab_url = cx.top_frame().await.map(|frame| frame.url).unwrap_or_default();
        let intended = match intent {
            Intent::Gesture { frame, target, gesture } => self.sight(cx, frame, target, gesture).await,
            Intent::Clicking(clicking) => {
                if let Some((_, Intended::On { action, .. })) = self.intended.borrow_mut().last_mut() {
                    *action = Action::Click(clicking.clone());
                }
                return;
            }
            Intent::Navigate { url } => {
                self.observe(&cx.env).await;
                Intended::Plain(Action::Navigate { url: url.into() })
            }
            Intent::Dialog { typed: true, .. } => Intended::Unfit("text typed into a dialog"),
            Intent::Dialog { message, accept, .. } => {
                Intended::Plain(Action::Dialog { accept, message: Some(message.into()) })
            }
        };
        self.intended.borrow_mut().push((tab_url, intended));
    }

    async fn settle(&self, cx: &Cx, result: &Result<Output>) {
        let mut intended = self.intended.take();
        match result {
            Err(error) if error.code == Code::OutcomeUnknown => {
                intended.push((String::new(), Intended::Unfit(UNKNOWN)));
            }
            // The call stopped at its last gesture, and those before it were made.
            Err(_) => drop(intended.pop()),
            Ok(_) if cx.spec.effect == Effect::Script => intended.push((String::new(), Intended::Unfit("a script"))),
            Ok(output) if intended.is_empty() && output.navigated && cx.spec.effect == Effect::Navigate => {
                let url = cx.top_frame().await.map(|frame| frame.url).unwrap_or_default();
                intended.push((url.clone(), Intended::Plain(Action::Navigate { url })));
            }
            Ok(_) => {}
        }
        if intended.is_empty() {
            return;
        }
        let mut is_dragging = false;
        let secrets = gate::secrets::list(&cx.env).await.unwrap_or_default();
        self.draft.borrow_mut().secrets = secrets;
        for (tab_url, intended) in intended {
            match intended {
                Intended::On { frame, sighting, action } => {
                    let action = with_whole_value(&cx.env, &frame, &sighting, action).await;
                    self.add_on(&tab_url, &frame, *sighting, action);
                }
                Intended::Drag { sighting, .. } if is_dragging => self.draft.borrow_mut().amend_to_drag(&sighting),
                Intended::Drag { frame, sighting } => {
                    is_dragging = true;
                    self.add_on(&tab_url, &frame, *sighting, Action::Click(Clicking::default()));
                }
                Intended::Plain(action) => self.draft.borrow_mut().add(&tab_url, action),
                Intended::Unfit(what) => self.draft.borrow_mut().spoil(what),
            }
        }
        self.store(&cx.env, &cx.session).await;
    }

    fn add_on(&self, tab_url: &str, frame: &Frame, sighting: Sighting, action: Action) {
        let (mut draft, mut tabs) = (self.draft.borrow_mut(), self.tabs.borrow_mut());
        if !tabs.contains(&frame.tab) {
            tabs.push(frame.tab);
        }
        if self.frame.replace(Some((frame.tab, frame.id))).is_some_and(|(tab, _)| tab != frame.tab) {
            let number = tabs.iter().position(|&tab| tab == frame.tab).unwrap_or_default() + 1;
            draft.add(tab_url, Action::Tab { number });
        }
        draft.add_on(tab_url, sighting, action);
    }

    async fn sight(&self, cx: &Cx, frame: &Frame, target: &Target, gesture: &Gesture) -> Intended {
        let action = match gesture {
            Gesture::Click => Some(Action::Click(Clicking::default())),
            Gesture::Hover => Some(Action::Hover),
            Gesture::Key(key) => Some(Action::Press { key: key.clone() }),
            Gesture::Type(value) => Some(Action::Fill { value: value.clone() }),
            Gesture::Upload(_) => Some(Action::Upload),
            Gesture::Drag => None,
        };
        let is_popup = state::session(&cx.session).popups.borrow().contains(&frame.tab);
        if !is_popup && !self.tabs.borrow().is_empty() && !self.tabs.borrow().contains(&frame.tab) {
            return Intended::Unfit("steps in a tab that none of its clicks opened");
        }
        if *self.frame.borrow() != Some((frame.tab, frame.id)) {
            self.observe(&cx.env).await;
        }
        let sighted = agent::direct(&cx.env).call_page(DEADLINE_MS, frame, &Sight { target: target.clone() }).await;
        match (sighted.map(Box::new), action) {
            (Ok(sighting), Some(action)) => Intended::On { frame: frame.clone(), sighting, action },
            (Ok(sighting), None) => Intended::Drag { frame: frame.clone(), sighting },
            (Err(_), _) => Intended::Unfit("an element that could not be described"),
        }
    }

    async fn observe(&self, env: &Env) {
        let last = *self.frame.borrow();
        let Some((tab, frame)) = last.filter(|_| self.draft.borrow().awaits_effect()) else { return };
        if let Ok(look) = look_at(env, tab, frame).await {
            self.draft.borrow_mut().observe(&look);
        }
    }

    /// A run that has not acted leaves the notes of the one before it.
    async fn store(&self, env: &Env, session: &Session) {
        let notes =
            Notes { run: self.run.borrow().clone(), draft: self.draft.borrow().clone(), is_saved: self.is_saved.get() };
        if !notes.draft.is_blank()
            && let Err(error) = env.memory().put(&session.id, &notes).await
        {
            env.ports.host.warn(&error.message);
            env.memory().delete::<Notes>(&session.id).await.ok();
        }
    }
}

/// What a frame shows or, once it has gone, what the tab does. No model is shown this.
pub async fn look_at(env: &Env, tab: TabId, frame: FrameId) -> Result<protocol::page::steps::Look> {
    let frame = match env.ports.pages.frame(tab, frame).await {
        Ok(frame) => frame,
        Err(_) => env.ports.pages.frame(tab, TOP_FRAME).await?,
    };
    agent::direct(env).call_page(DEADLINE_MS, &frame, &GetLook {}).await
}

/// A replay sets a field's value, so text that was put into it is noted as all that the field then held.
async fn with_whole_value(env: &Env, frame: &Frame, before: &Sighting, action: Action) -> Action {
    let (Action::Fill { value }, Some(target), false) = (&action, before.place.target, before.value.is_empty()) else {
        return action;
    };
    match agent::direct(env).call_page(DEADLINE_MS, frame, &Sight { target: Target::Ref(target) }).await {
        Ok(after) if after.value.contains(value) => Action::Fill { value: after.value },
        _ => action,
    }
}
