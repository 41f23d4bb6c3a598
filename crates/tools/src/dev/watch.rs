//! Keeping a tab's console messages and requests while a session is in Dev mode.

use std::{
    cell::RefCell,
    collections::{HashMap, VecDeque},
    rc::Rc,
};

use async_trait::async_trait;
use gate::{Cx, Observer};
use protocol::{Mode, Result, TabId, text::clip};
use runtime::{
    Env, Kind,
    ports::{ConsoleMessage, Exchange, Observation, Watch},
};

use super::redact;
use crate::state;

const MAX_MESSAGES: usize = 1_000;
const MAX_EXCHANGES: usize = 300;
const MESSAGE_CHARS: usize = 2_000;
pub const BODY_CHARS: usize = 20_000;
const START_DEADLINE_MS: u64 = 10_000;

/// Newest last, with secrets already taken out.
#[derive(Default)]
pub struct Log {
    pub messages: VecDeque<ConsoleMessage>,
    pub exchanges: VecDeque<Exchange>,
    /// The time of the latest message, and of the latest before this watch began. A new watch repeats old ones.
    latest: f64,
    known_until: f64,
}

impl Log {
    fn add(&mut self, observation: Observation) {
        match observation {
            Observation::Console(message) if message.time <= self.known_until => {}
            Observation::Console(message) => {
                self.latest = self.latest.max(message.time);
                let text = clip(&redact::text(&message.text), MESSAGE_CHARS).into_owned();
                self.messages.push_back(ConsoleMessage { text, place: redact::text(&message.place), ..message });
                self.messages.drain(..self.messages.len().saturating_sub(MAX_MESSAGES));
            }
            Observation::Network(exchange) => {
                let mut exchange = redact::exchange(*exchange);
                for body in [&mut exchange.request_body, &mut exchange.response_body].into_iter().flatten() {
                    *body = clip(body, BODY_CHARS).into_owned();
                }
                self.exchanges.push_back(exchange);
                self.exchanges.drain(..self.exchanges.len().saturating_sub(MAX_EXCHANGES));
            }
        }
    }
}

#[derive(Default)]
pub(crate) struct Watched {
    logs: RefCell<HashMap<TabId, Rc<RefCell<Log>>>>,
    watches: RefCell<HashMap<TabId, Watch>>,
}

/// Watching stops with each run. What it saw stays until the session leaves Dev.
pub fn install(env: &Rc<Env>) {
    gate::observer::add(env, DevWatch);
    env.on_release(async |_, session| drop(state::session(&session).dev_logs.watches.take()));
}

/// Watches from before each call, so that a Dev run sees what its own actions cause.
struct DevWatch;

#[async_trait(?Send)]
impl Observer for DevWatch {
    async fn before_call(&self, cx: &Cx) {
        let watched = &state::session(&cx.session).dev_logs;
        if cx.session.mode.get() != Mode::Dev {
            watched.watches.take();
            watched.logs.take();
            return;
        }
        // A bridge client is in Dev mode whatever it does, so its tabs are watched only once it has asked.
        let asked = cx.tab().is_ok_and(|tab| watched.logs.borrow().contains_key(&tab));
        if (asked || !matches!(cx.session.kind, Kind::Bridge { .. }))
            && let Ok(frame) = cx.top_frame().await
            && cx.may_show(&frame).await
        {
            cx.env.within(START_DEADLINE_MS, log(cx)).await;
        }
    }
}

/// The tab's log, brought up to date. The caller has checked that the tab may be read.
pub async fn log(cx: &Cx) -> Result<Rc<RefCell<Log>>> {
    let (tab, watched) = (cx.tab()?, &state::session(&cx.session).dev_logs);
    let log = watched.logs.borrow_mut().entry(tab).or_default().clone();
    if !watched.watches.borrow().contains_key(&tab) {
        let latest = log.borrow().latest;
        log.borrow_mut().known_until = latest;
        let sink = log.clone();
        let watch = cx.watch_logs(Rc::new(move |observation| sink.borrow_mut().add(observation))).await?;
        watched.watches.borrow_mut().insert(tab, watch);
    }
    for message in cx.env.within(START_DEADLINE_MS, cx.missed_messages()).await.transpose()?.unwrap_or_default() {
        log.borrow_mut().add(Observation::Console(message));
    }
    Ok(log)
}
