//! The hub's end of each WebSocket.

use std::{collections::HashMap, sync::Arc, time::Duration};

use app::bridge::handshake::Handshake;
use axum::{
    extract::{
        State,
        ws::{CloseFrame, Message, Utf8Bytes, WebSocket, WebSocketUpgrade},
    },
    http::HeaderMap,
    response::Response,
};
use futures::{Stream, StreamExt};
use protocol::{
    Error,
    bridge::relay::{BrowserInfo, CLOSE_REFUSED, Challenge, Client, Hello, Order, Peer, Report, VERSION},
};
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::{sync::mpsc, task::JoinSet, time::timeout};

use super::{Hub, browsers::Browser, server::from_extension};
use crate::{
    home::random_hex,
    note,
    wire::{self, Calls, HANDSHAKE_DEADLINE, MAX_MESSAGE_BYTES},
};

/// Chrome stops a worker that has heard nothing for 30 s.
const PING_AFTER: Duration = Duration::from_secs(15);
const MAX_UNANSWERED_PINGS: u32 = 4;

pub async fn upgrade(State(hub): State<Arc<Hub>>, headers: HeaderMap, upgrade: WebSocketUpgrade) -> Response {
    let extension = from_extension(&headers);
    let upgrade = upgrade.max_message_size(MAX_MESSAGE_BYTES).max_frame_size(MAX_MESSAGE_BYTES);
    upgrade.on_upgrade(async move |mut socket| {
        match timeout(HANDSHAKE_DEADLINE, greet(&hub, &mut socket, extension)).await {
            Ok(Some(Peer::Browser(info))) if extension => serve_browser(hub, socket, info).await,
            Ok(Some(Peer::Client { client, browser })) if !extension => {
                serve_client(hub, socket, client, browser).await
            }
            _ => {
                let refusal = CloseFrame { code: CLOSE_REFUSED, reason: "wrong token or protocol version".into() };
                let _ = socket.send(Message::Close(Some(refusal))).await;
                // Closing the stream with input unread could reset it before the code is seen.
                let _ = timeout(Duration::from_secs(1), next_text(&mut socket)).await;
            }
        }
    })
}

async fn greet(hub: &Hub, socket: &mut WebSocket, extension: bool) -> Option<Peer> {
    let challenge = Challenge { version: VERSION, nonce: random_hex(16) };
    socket.send(wire::json(&challenge).into()).await.ok()?;
    let hello: Hello = next(socket).await?;
    let Some(welcome) = Handshake { token: &hub.token, port: hub.port, challenge: &challenge }.welcome(&hello) else {
        hub.change(|state| state.refused |= extension);
        return None;
    };
    socket.send(wire::json(&welcome).into()).await.ok()?;
    next(socket).await
}

trait Incoming: Stream<Item = Result<Message, axum::Error>> + Unpin {}
impl<S: Stream<Item = Result<Message, axum::Error>> + Unpin> Incoming for S {}

async fn next_text(socket: &mut impl Incoming) -> Option<Utf8Bytes> {
    loop {
        match socket.next().await?.ok()? {
            Message::Text(text) => return Some(text),
            Message::Ping(_) | Message::Pong(_) => {}
            Message::Binary(_) | Message::Close(_) => return None,
        }
    }
}

/// A message that cannot be read ends the connection, so that nobody waits for ever on a reply that was in it.
async fn next<T: DeserializeOwned>(socket: &mut impl Incoming) -> Option<T> {
    serde_json::from_str(&next_text(socket).await?).ok()
}

async fn serve_browser(hub: Arc<Hub>, socket: WebSocket, info: BrowserInfo) {
    let (sink, mut stream) = socket.split();
    let (calls, mut orders) = Calls::new();
    let browser = hub.add_browser(info, calls);
    tokio::select! {
        () = wire::write_all(sink, &mut orders) => {}
        () = read_reports(&hub, &browser, &mut stream) => {}
    }
    hub.remove_browser(&browser);
}

async fn read_reports(hub: &Arc<Hub>, browser: &Arc<Browser>, stream: &mut impl Incoming) {
    let mut unanswered = 0;
    while unanswered <= MAX_UNANSWERED_PINGS && !browser.calls.is_closed() {
        let Ok(report) = timeout(PING_AFTER, next(stream)).await else {
            unanswered += 1;
            browser.calls.send(Order::Ping);
            continue;
        };
        unanswered = 0;
        match report {
            Some(Report::Reply { id, result, evidence }) if evidence.is_empty() => browser.calls.settle(id, result),
            Some(Report::Reply { id, result, evidence }) => {
                let (saved, browser) = (hub.store.save(evidence), browser.clone());
                tokio::spawn(async move {
                    let failure = saved.await.err();
                    browser.calls.settle(id, result.map(|reply| noting(failure, reply)));
                });
            }
            Some(Report::Event { session, event }) => hub.deliver(&session, &event),
            Some(Report::Pong) => {}
            None => return,
        }
    }
}

/// The reading itself succeeded, so its result stands, without an id that the store could not answer to.
fn noting(failure: Option<Error>, mut reply: Value) -> Value {
    let Some(failure) = failure else { return reply };
    note(&failure);
    if let Some(Value::String(text)) = reply.get_mut("text") {
        text.insert_str(0, &format!("[The bridge could not keep this as evidence. {failure}]\n"));
    }
    if let Some(Value::Object(data)) = reply.get_mut("data") {
        data.remove("evidence_id");
        data.insert("evidence_error".into(), failure.to_string().into());
    }
    reply
}

async fn serve_client(hub: Arc<Hub>, socket: WebSocket, client: Client, browser: Option<String>) {
    let (sink, mut stream) = socket.split();
    let (reports, mut queue) = mpsc::unbounded_channel();
    let (events, session) = (reports.clone(), client.session.clone());
    let on_event = move |event| drop(events.send(Report::Event { session: session.clone(), event: Box::new(event) }));
    let member = Arc::new(hub.join(client, browser, Arc::new(on_event)));

    // Dropping the set when the client goes cancels all that it was waiting for.
    let (mut tasks, mut running) = (JoinSet::new(), HashMap::new());
    let read_orders = async {
        while let Some(order) = next(&mut stream).await {
            while let Some(finished) = tasks.try_join_next() {
                finished.map(|id| running.remove(&id)).ok();
            }
            match order {
                Order::Request { request, .. } => {
                    let (id, member, reports) = (request.id, member.clone(), reports.clone());
                    let task = tasks.spawn(async move {
                        let result = member.request(&request.name, request.body).await;
                        let _ = reports.send(Report::Reply { id, result, evidence: Vec::new() });
                        id
                    });
                    running.insert(id, task);
                }
                Order::Cancel { id } => running.remove(&id).iter().for_each(|task| task.abort()),
                Order::Ping => drop(reports.send(Report::Pong)),
                Order::Joined { .. } | Order::Left { .. } => break,
            }
        }
    };
    tokio::select! {
        () = wire::write_all(sink, &mut queue) => {}
        () = read_orders => {}
    }
}
