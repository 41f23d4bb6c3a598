//! What happens to runs when the worker dies, the browser closes or a tab goes away, and calling the user back.

use std::rc::Rc;

use futures::StreamExt;
use gate::{Call, Role};
use protocol::{
    Event, Result, TabId,
    chat::{Body, Notice, Outcome, RunStatus},
    error,
    page::PageNotice,
    prompts::{Prompt, Question},
    text::clip,
    traces::TraceKind,
};
use runtime::{Env, Signal};
use serde_json::{Value, json};

use crate::Chat;

/// A run that gets nowhere in this many lives of the worker may be what kills it.
const MAX_RESTARTS: u32 = 5;
/// A question about the tab in front is probably seen. If it stays open this long, it was not.
const UNNOTICED_MS: u64 = 20_000;

pub fn install(env: &Rc<Env>) {
    env.on_signal(async |env, signal| match signal {
        Signal::TabRemoved(tab) => {
            tab_closed(&env, tab).await.unwrap_or_else(|fault| env.ports.host.warn(&fault.message))
        }
        Signal::Page { frame, notice: PageNotice::Stop } => {
            stop_runs_in(&env, frame.tab).await.unwrap_or_else(|fault| env.ports.host.warn(&fault.message))
        }
        _ => {}
    });
    let (worker, mut events) = (env.clone(), env.events.listen());
    env.spawn(async move {
        if let Err(fault) = Chat::unfinished(&worker).await {
            worker.ports.host.warn(&fault.message);
        }
        while let Some(event) = events.next().await {
            if let Event::PromptOpened { prompt } = event {
                worker.spawn(call_user(worker.clone(), prompt));
            }
        }
    });
}

/// The user pressed Stop on a page's mark, or Cancel on Chrome's debugging bar.
async fn stop_runs_in(env: &Rc<Env>, tab: TabId) -> Result<()> {
    let works_there = |chat: &&Rc<Chat>| chat.session.tab.get() == Some(tab) || gate::has_marked(&chat.session, tab);
    Chat::unfinished(env).await?.iter().filter(works_there).for_each(Chat::stop);
    Ok(())
}

async fn tab_closed(env: &Rc<Env>, tab: TabId) -> Result<()> {
    for chat in Chat::on_tab(env, tab).await? {
        // A run that closes its own tab moves on to another.
        let on_purpose = chat
            .run(|run| run.intent.and(run.queue.front().cloned()))
            .is_some_and(|call| chat.outline(&call).role == Role::ClosesTab);
        if chat.session.tab.get() == Some(tab) && !on_purpose {
            chat.session.tab.set(chat.home().filter(|home| *home != tab));
            if chat.session.tab.get().is_some() {
                chat.run(|run| run.look = Some(format!("Tab {tab} was closed, so you are back on the first one.")));
            } else if chat.is_running() {
                let error = error!(Stopped, "The run's tab was closed. Send a message to go on in this one.");
                chat.halt("its tab was closed", Outcome::Stopped, Some(error));
            }
        }
        chat.leave(tab).await?;
    }
    Ok(())
}

async fn is_in_front(env: &Env, tab: Option<TabId>) -> bool {
    env.ports.tabs.active().await.is_ok_and(|active| active.is_some_and(|active| Some(active.id) == tab))
}

async fn call_user(env: Rc<Env>, prompt: Prompt) {
    let in_front = is_in_front(&env, Chat::loaded(&env, &prompt.session).map_or(prompt.tab, |chat| chat.home())).await;
    if in_front {
        env.ports.clock.sleep(UNNOTICED_MS).await;
    }
    if env.open_prompts().iter().any(|open| open.id == prompt.id) {
        // A notification can show on a locked screen, so it names no site and no value.
        let needs = match prompt.question {
            Question::Clarify { .. } => "an answer",
            Question::Handover { .. } => "you to do something on the page",
            _ => "your approval",
        };
        let who = clip(prompt.asker.as_deref().unwrap_or("A run"), 60);
        env.ports.host.notify("Tabwright needs you", &format!("{who} is waiting for {needs}. Open the panel."));
    }
}

impl Chat {
    /// Takes up the run of a conversation that has just been read from storage.
    pub(crate) fn recover(self: &Rc<Self>, same_browser: bool) {
        if !self.is_busy() || (same_browser && !self.is_running()) || self.status() == RunStatus::Interrupted {
            return;
        }
        let because = if same_browser { "the extension restarted" } else { "the browser closed" };
        if self.run(|run| run.job) {
            let error = error!(Stopped, "The run was cut short because {because}. Check the page, and start it again.");
            return self.halt(because, Outcome::Failed, Some(error));
        }
        self.abandon_calls(because);
        let carries_on = self.run(|run| {
            run.restarts += 1;
            run.look = Some(format!("The run was cut short because {because}."));
            same_browser && !run.attached && run.restarts <= MAX_RESTARTS
        });
        if carries_on {
            self.post(Body::Notice(Notice::Recovered));
            self.set_status(RunStatus::Running);
        } else {
            self.set_status(RunStatus::Interrupted);
            if !self.run(|run| run.attached) {
                self.env
                    .ports
                    .host
                    .notify("A Tabwright run was interrupted", "Open the panel's history to continue it.");
            }
        }
        self.drive();
    }

    /// Gives the run a tab, if the one that it had is gone.
    pub(super) async fn find_tab(&self) -> Result<()> {
        self.flush().await?;
        for tab in [self.session.tab.get(), self.home()].into_iter().flatten() {
            if self.env.ports.tabs.get(tab).await.is_ok() {
                self.session.tab.set(Some(tab));
                return Ok(());
            }
        }
        let url = self.head.borrow().url.clone();
        let stopped = gate::was_stopped(&self.env, &self.session, &url).await?;
        let url = Some(url).filter(|url| url.starts_with("http") && !stopped);
        let tab = crate::direct(&self.env).open_tab(url.as_deref()).await?;
        self.session.tab.set(Some(tab.id));
        self.seat(tab.id).await
    }

    /// After a break, shows the model the page as it is now.
    pub(super) async fn look_again(&self) {
        let Some(why) = self.run(|run| run.look.clone()) else { return };
        // If the run's first message is still to be sent, it brings the page.
        let first = self.run(|run| run.first_seq);
        if !self.head.borrow().inbox.contains(&first) {
            let started = self.env.now();
            if self.head.borrow().doubtful.is_some() {
                // What the action set off may still be on its way.
                drop(gate::dispatch(&self.env, &self.session, Call::new("wait_for_stable", json!({}))).await);
            }
            let view = self.view(None).await;
            self.trace(TraceKind::Note, started, "resumed", &why, Value::Null).await;
            self.tell_model(format!("{why} The page now:\n{view}"));
        }
        let next = self.head.borrow().next_seq;
        self.run(|run| (run.look, run.looked_at) = (None, next));
    }

    pub(super) async fn notify_of(&self, outcome: Outcome) {
        if matches!(outcome, Outcome::StepLimit | Outcome::SpendingCap) && !is_in_front(&self.env, self.home()).await {
            self.env
                .ports
                .host
                .notify("Tabwright needs you", "A run has reached its limit. Open the panel to continue it.");
        }
    }
}
