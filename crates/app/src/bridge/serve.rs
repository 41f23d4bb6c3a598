//! One proved connection: orders in, replies and events out.

use std::{cell::RefCell, collections::HashMap, pin::pin, rc::Rc};

use futures::{
    FutureExt, StreamExt,
    channel::mpsc::UnboundedReceiver,
    future::{AbortHandle, Either, abortable, select},
};
use protocol::{
    Command, Event, Result,
    bridge::{
        ClientCall,
        relay::{self, Order, Report},
    },
    error,
    wire::{Caller, Request},
};
use runtime::{Env, ports::Socket};
use serde_json::Value;

use super::{
    clients::{self, Client},
    link::send,
};
use crate::state;

/// Dropping it stops every request: with nobody to hear the result, no prompt may be answered and no step taken.
struct Connection {
    env: Rc<Env>,
    socket: Rc<dyn Socket>,
    running: Rc<RefCell<HashMap<u64, AbortHandle>>>,
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.running.take().values().for_each(AbortHandle::abort);
        clients::disconnect_all(&self.env);
    }
}

/// Returns when the connection has closed.
pub(super) async fn serve(env: &Rc<Env>, socket: Rc<dyn Socket>) {
    let _focus = env.ports.focus.get().map(|focus| focus.guard());
    let connection = Connection { env: env.clone(), socket, running: Rc::default() };
    select(pin!(connection.take_orders()), pin!(connection.pass_prompts())).await;
}

impl Connection {
    async fn take_orders(&self) {
        while let Ok(text) = self.socket.receive().await {
            match serde_json::from_str(&text) {
                Ok(Order::Request { client: Some(client), request }) => self.start(&client, request),
                Ok(Order::Cancel { id }) => drop(self.running.borrow_mut().remove(&id).inspect(AbortHandle::abort)),
                Ok(Order::Joined { client }) => drop(clients::join(&self.env, &client)),
                Ok(Order::Left { session }) => clients::leave(&self.env, &session),
                Ok(Order::Ping) => send(&*self.socket, &Report::Pong),
                // Closing fails whoever waits, where ignoring it would leave them waiting for ever.
                Ok(Order::Request { client: None, .. }) | Err(_) => return,
            }
            clients::release_idle(&self.env);
        }
    }

    fn start(&self, client: &relay::Client, request: Request) {
        let (env, socket, running) = (self.env.clone(), self.socket.clone(), self.running.clone());
        let (id, client) = (request.id, clients::join(&env, client));
        let (task, handle) = abortable(async move {
            let _awake = env.ports.host.keep_awake();
            let mut reads = gate::captures::listen(&env);
            let result = carry_out(&env, &*socket, &client, request).await;
            running.borrow_mut().remove(&id);
            let own = ready(&mut reads).filter(|(session, _)| client.owns(session));
            send(
                &*socket,
                &Report::Reply { id, result, evidence: own.map(|(_, read)| Rc::unwrap_or_clone(read)).collect() },
            );
        });
        self.running.borrow_mut().insert(id, handle);
        self.env.spawn(task.map(drop));
    }

    /// A prompt waits in a panel that may well be closed, so the client is told of it too.
    async fn pass_prompts(&self) {
        let mut events = self.env.events.listen();
        let mut askers = HashMap::new();
        while let Some(event) = events.next().await {
            let session = match &event {
                Event::PromptOpened { prompt } => clients::asking(&self.env, &prompt.session).map(|client| {
                    askers.insert(prompt.id.clone(), client.id.clone());
                    client.id.clone()
                }),
                Event::PromptClosed { id } => askers.remove(id),
                _ => None,
            };
            if let Some(session) = session {
                send(&*self.socket, &Report::Event { session, event: Box::new(event) });
            }
        }
    }
}

async fn carry_out(env: &Rc<Env>, socket: &dyn Socket, client: &Client, request: Request) -> Result<Value> {
    if request.name == ClientCall::NAME {
        let call = serde_json::from_value(request.body)
            .map_err(|fault| error!(InvalidArgument, "The call is malformed: {fault}."))?;
        return Ok(serde_json::to_value(client.call(env, call).await?).expect("replies are plain data"));
    }
    let router = state::worker(env).bridge.router.get().cloned().expect("the link starts after the router is set");
    let mut events = env.events.listen();
    let mut work = pin!(router.run(env, Caller::Bridge, &request.name, request.body));
    let result = loop {
        match select(work.as_mut(), events.next()).await {
            Either::Left((result, _)) => break result,
            Either::Right((event, _)) => event.into_iter().for_each(|event| pass(socket, client, event)),
        }
    };
    // A run's last events must not come after its reply, when the client has stopped listening.
    ready(&mut events).for_each(|event| pass(socket, client, event));
    result
}

/// What has arrived already.
fn ready<T>(receiver: &mut UnboundedReceiver<T>) -> impl Iterator<Item = T> {
    std::iter::from_fn(|| receiver.next().now_or_never().flatten())
}

/// A client hears of its own conversation, and never of the user's.
fn pass(socket: &dyn Socket, client: &Client, event: Event) {
    if matches!(&event, Event::Entry { conversation, .. } | Event::Run { conversation, .. } if *conversation == client.id)
    {
        send(socket, &Report::Event { session: client.id.clone(), event: Box::new(event) });
    }
}
