//! One client's place at the hub.

use std::{
    sync::{Arc, Mutex},
    time::Duration,
};

use protocol::{
    Command, Event, Result,
    bridge::{
        ClientCall,
        relay::{Client, LAUNCHED, Order},
    },
    error,
};
use serde_json::{Value, json};
use tokio::time::Instant;

use super::{
    GetStatus, Hub, Kind, LINGER, LINGER_AFTER_CALL, Quit, Retire, Seat,
    browsers::{Browser, Wanted},
    held::{Next, PatientCall, Sent},
};
use crate::{lock, wire};

pub type EventSink = Arc<dyn Fn(Event) + Send + Sync>;

/// Dropping it ends the client's session, unless that is a lasting one.
pub struct Member {
    hub: Arc<Hub>,
    seat: u64,
    client: Client,
    wanted: Mutex<Wanted>,
}

impl Hub {
    pub fn join(self: &Arc<Self>, client: Client, browser: Option<String>, events: EventSink) -> Member {
        let browser = browser.or_else(|| (self.kind == Kind::Launching).then(|| LAUNCHED.into()));
        let seat = Seat { client: client.clone(), browser: browser.clone(), events };
        let seat = self.change(|state| {
            state.browsers.iter().for_each(|browser| seat.announce_to(browser));
            state.last_seat += 1;
            state.seats.insert(state.last_seat, seat);
            state.last_seat
        });
        Member { hub: self.clone(), seat, client, wanted: Mutex::new(browser.map_or(Wanted::Any, Wanted::Named)) }
    }

    pub(super) fn deliver(&self, session: &str, event: &Event) {
        self.with_held(session, |held| held.hear(event));
        for seat in lock(&self.state).seats.values().filter(|seat| seat.client.session == session) {
            (seat.events)(event.clone());
        }
    }
}

impl Member {
    pub async fn send<C: Command>(&self, command: &C) -> Result<C::Reply> {
        wire::reply_of::<C>(self.request(C::NAME, wire::body_of(command)).await?)
    }

    pub async fn request(&self, name: &str, body: Value) -> Result<Value> {
        match name {
            GetStatus::NAME => return Ok(json!(self.hub.status())),
            Retire::NAME => return Ok(json!(self.hub.retire())),
            Quit::NAME => return Ok(json!(self.hub.quit())),
            ClientCall::NAME => return self.call(body).await,
            _ => {}
        }
        self.browser().await?.calls.request(Some(self.client.clone()), name, body).await
    }

    async fn call(&self, body: Value) -> Result<Value> {
        let call: PatientCall =
            serde_json::from_value(body).map_err(|fault| error!(InvalidArgument, "The call is malformed: {fault}."))?;
        let deadline = call.patience_ms.and_then(|ms| Instant::now().checked_add(Duration::from_millis(ms)));
        let session = &self.client.session;
        let mut sent = match self.hub.with_held(session, |held| held.next_for(&call)) {
            Next::Answer(answer) => return answer,
            Next::TakeUp(sent) => sent,
            Next::Send => {
                let (browser, client) = (self.browser().await?, self.client.clone());
                let body = wire::body_of(&ClientCall { tool: call.tool.clone(), args: call.args.clone() });
                Sent::new(call, async move { browser.calls.request(Some(client), ClientCall::NAME, body).await })
            }
        };
        match sent.reply_by(deadline).await {
            Some(reply) => reply,
            None => Err(self.hub.with_held(session, |held| held.hold(sent))),
        }
    }

    async fn browser(&self) -> Result<Arc<Browser>> {
        let wanted = lock(&self.wanted).clone();
        let browser = self.hub.browser(&wanted).await?;
        if !matches!(wanted, Wanted::Same(_)) {
            *lock(&self.wanted) = Wanted::Same(browser.info.clone());
        }
        Ok(browser)
    }
}

impl Drop for Member {
    fn drop(&mut self) {
        let used_a_browser = matches!(*lock(&self.wanted), Wanted::Same(_));
        self.hub.change(|state| {
            state.seats.remove(&self.seat);
            state.empty_until = Instant::now() + LINGER;
            if self.client.lasting {
                if used_a_browser {
                    state.kept_until = Instant::now() + LINGER_AFTER_CALL;
                }
            } else if state.seats.values().all(|seat| seat.client.session != self.client.session) {
                state.held.remove(&self.client.session);
                for browser in &state.browsers {
                    browser.calls.send(Order::Left { session: self.client.session.clone() });
                }
            }
        });
    }
}
