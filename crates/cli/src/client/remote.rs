//! A client's WebSocket to the shared bridge.

use std::{net::Ipv4Addr, sync::Arc};

use app::bridge::handshake::Handshake;
use futures::{SinkExt, Stream, StreamExt};
use protocol::{
    Command, Result,
    bridge::{
        Token,
        relay::{self, Challenge, Client, Peer, Report, Welcome},
    },
    error,
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::{net::TcpStream, task::JoinHandle, time::timeout};
use tokio_tungstenite::{
    WebSocketStream,
    tungstenite::{self, Message, protocol::WebSocketConfig},
};

use crate::{
    home::{Home, random_hex},
    hub::EventSink,
    wire::{self, Calls, HANDSHAKE_DEADLINE, MAX_MESSAGE_BYTES},
};

pub struct Remote {
    calls: Arc<Calls>,
    task: JoinHandle<()>,
}

type Socket = WebSocketStream<TcpStream>;

impl Remote {
    /// Joins the bridge that runs under `home`. `None` means that there is none.
    pub async fn dial(home: &Home, client: &Client, browser: Option<&str>, events: &EventSink) -> Result<Option<Self>> {
        // The address of a bridge that was killed may be some other program's by now.
        let Some(port) = home.bridge_port() else { return Ok(None) };
        if let Some(_lock) = home.lock_bridge()? {
            home.withdraw_bridge();
            return Ok(None);
        }
        let Ok(Some((mut socket, challenge))) = timeout(HANDSHAKE_DEADLINE, open(port)).await else { return Ok(None) };
        let peer = Peer::Client { client: client.clone(), browser: browser.map(str::to_owned) };
        match timeout(HANDSHAKE_DEADLINE, greet(&mut socket, &challenge, &home.token()?, port, &peer)).await {
            Ok(Some(true)) => Ok(Some(Self::over(socket, events.clone()))),
            Ok(None) | Err(_) => Ok(None),
            Ok(Some(false)) => Err(error!(
                NotConnected,
                "The bridge on port {port} has another token or protocol version. Stop it and its clients, or give \
                 this command the same TABWRIGHT_TOKEN."
            )),
        }
    }

    /// Joins a running bridge only to ask it about itself.
    pub async fn visit(home: &Home) -> Result<Option<Self>> {
        let client = Client { session: format!("visit-{}", random_hex(8)), name: "tabwright".into(), lasting: false };
        Self::dial(home, &client, None, &(Arc::new(drop) as EventSink)).await
    }

    fn over(socket: Socket, events: EventSink) -> Self {
        let (calls, mut orders) = Calls::new();
        let calls = Arc::new(calls);
        let shared = calls.clone();
        let task = tokio::spawn(async move {
            let (sink, mut stream) = socket.split();
            let read_reports = async {
                while let Some(report) = next(&mut stream).await {
                    match report {
                        Report::Reply { id, result, .. } => shared.settle(id, result),
                        Report::Event { event, .. } => events(*event),
                        _ => {}
                    }
                }
            };
            tokio::select! {
                () = wire::write_all(sink, &mut orders) => {}
                () = read_reports => {}
            }
            shared.close();
        });
        Self { calls, task }
    }

    pub fn is_open(&self) -> bool {
        !self.calls.is_closed()
    }

    pub async fn closed(&self) {
        self.calls.closed().await;
    }

    pub async fn request(&self, name: &str, body: Value) -> Result<Value> {
        self.calls.request(None, name, body).await
    }

    pub async fn send<C: Command>(&self, command: &C) -> Result<C::Reply> {
        wire::reply_of::<C>(self.request(C::NAME, wire::body_of(command)).await?)
    }
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn open(port: u16) -> Option<(Socket, Challenge)> {
    let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.ok()?;
    stream.set_nodelay(true).ok()?;
    let limit = Some(MAX_MESSAGE_BYTES);
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    let url = format!("ws://127.0.0.1:{port}{}", relay::PATH);
    let (mut socket, _) = tokio_tungstenite::client_async_with_config(url, stream, Some(config)).await.ok()?;
    let challenge = next(&mut socket).await?;
    Some((socket, challenge))
}

/// Whether each side accepted the other. `None` means that the bridge went away.
async fn greet(socket: &mut Socket, challenge: &Challenge, token: &Token, port: u16, peer: &Peer) -> Option<bool> {
    let handshake = Handshake { token, port, challenge };
    let hello = handshake.hello(random_hex(16));
    socket.send(wire::json(&hello).into()).await.ok()?;
    let answer = socket.next().await?.ok()?;
    let welcome = serde_json::from_slice::<Welcome>(&answer.into_data());
    if !welcome.is_ok_and(|welcome| handshake.trusts(&hello, &welcome)) {
        return Some(false);
    }
    socket.send(wire::json(peer).into()).await.ok()?;
    Some(true)
}

async fn next<T: DeserializeOwned>(
    stream: &mut (impl Stream<Item = tungstenite::Result<Message>> + Unpin),
) -> Option<T> {
    serde_json::from_slice(&stream.next().await?.ok()?.into_data()).ok()
}
