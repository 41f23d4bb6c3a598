//! Finding the bridge, proving both ends, and finding it again whenever it goes.

use std::rc::Rc;

use futures::{StreamExt, stream::FuturesUnordered};
use protocol::bridge::{
    LinkState,
    relay::{self, BrowserInfo, CLOSE_REFUSED, Challenge, Peer, Welcome},
};
use runtime::{
    Env,
    ports::{HttpRequest, Socket},
};
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

use super::{Pairing, serve, set_state};
use crate::bridge::handshake::Handshake;

/// The wait between looks doubles from the first of these to the second.
const FIRST_WAIT_MS: u64 = 125;
const LONGEST_WAIT_MS: u64 = 2_000;
const PROBE_MS: u64 = 2_000;
const HANDSHAKE_MS: u64 = 10_000;

#[derive(Clone, Copy, PartialEq)]
enum Failure {
    Absent,
    /// One end did not accept the other's proof.
    Refused,
}

pub(super) async fn maintain(env: Rc<Env>, pairing: Pairing) {
    let mut wait = FIRST_WAIT_MS;
    loop {
        match find(&env, &pairing).await {
            Ok((port, socket)) => {
                let (name, instance) = (pairing.name.clone(), pairing.instance.clone());
                send(&*socket, &Peer::Browser(BrowserInfo { name, instance, build: env.build }));
                set_state(&env, LinkState::Connected { port });
                serve::serve(&env, socket.into()).await;
                set_state(&env, LinkState::Waiting);
                wait = FIRST_WAIT_MS;
            }
            Err(Failure::Refused) => set_state(&env, LinkState::Refused),
            Err(Failure::Absent) => set_state(&env, LinkState::Waiting),
        }
        env.ports.clock.sleep(wait).await;
        wait = (wait * 2).min(LONGEST_WAIT_MS);
    }
}

/// Tries all the ports at once, so that a stranger who never answers delays nothing.
async fn find(env: &Env, pairing: &Pairing) -> Result<(u16, Box<dyn Socket>), Failure> {
    let attempt = async |port| {
        env.within(PROBE_MS, probe(env, port)).await.flatten().ok_or(Failure::Absent)?;
        let socket = env.within(HANDSHAKE_MS, dial(env, pairing, port)).await.ok_or(Failure::Absent)??;
        Ok((port, socket))
    };
    let mut attempts: FuturesUnordered<_> = pairing.code.ports.range().map(attempt).collect();
    let mut failure = Failure::Absent;
    while let Some(outcome) = attempts.next().await {
        match outcome {
            Err(Failure::Absent) => {}
            Err(refused) => failure = refused,
            found => return found,
        }
    }
    Err(failure)
}

/// Browsers hold back a WebSocket for up to a minute after failed ones, but never a plain request.
async fn probe(env: &Env, port: u16) -> Option<()> {
    let request = HttpRequest::new("GET", format!("http://127.0.0.1:{port}/api/health"));
    let body = agent::direct(env).send(request).await.ok()?.bytes(4096).await.ok()?;
    (serde_json::from_slice::<Value>(&body).ok()?["service"] == "tabwright").then_some(())
}

async fn dial(env: &Env, pairing: &Pairing, port: u16) -> Result<Box<dyn Socket>, Failure> {
    let url = format!("ws://127.0.0.1:{port}{}", relay::PATH);
    let socket = agent::direct(env).open_socket(&url).map_err(|_| Failure::Absent)?;
    let proved = async {
        let challenge: Challenge = receive(&*socket).await?;
        let handshake = Handshake { token: &pairing.code.token, port, challenge: &challenge };
        let hello = handshake.hello(env.random_id());
        send(&*socket, &hello);
        let welcome: Welcome = receive(&*socket).await?;
        if handshake.trusts(&hello, &welcome) { Ok(()) } else { Err(Failure::Refused) }
    };
    let proved = proved.await;
    if proved == Err(Failure::Refused) {
        socket.close(CLOSE_REFUSED);
    }
    proved.map(|()| socket)
}

async fn receive<T: DeserializeOwned>(socket: &dyn Socket) -> Result<T, Failure> {
    match socket.receive().await {
        Ok(text) => serde_json::from_str(&text).map_err(|_| Failure::Refused),
        Err(CLOSE_REFUSED) => Err(Failure::Refused),
        Err(_) => Err(Failure::Absent),
    }
}

pub(super) fn send(socket: &dyn Socket, message: &impl Serialize) {
    socket.send(&serde_json::to_string(message).expect("messages are plain data"));
}
