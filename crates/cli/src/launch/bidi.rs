//! A WebDriver BiDi connection, on which several commands can be under way.

use std::{
    collections::HashMap,
    net::Ipv4Addr,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use futures::{SinkExt, StreamExt, stream::SplitSink};
use serde_json::{Value, json};
use tokio::{net::TcpStream, sync::oneshot};
use tokio_tungstenite::{WebSocketStream, tungstenite::Message};

use crate::lock;

const CLOSED: &str = "it closed its remote protocol";

/// `None` once the connection has closed.
type Waiting = Mutex<Option<HashMap<u64, oneshot::Sender<Value>>>>;

pub struct Bidi {
    sink: tokio::sync::Mutex<SplitSink<WebSocketStream<TcpStream>, Message>>,
    waiting: Arc<Waiting>,
    last_id: AtomicU64,
}

/// Each error is a clause that says what went wrong.
impl Bidi {
    pub async fn connect(port: u16) -> Result<Self, String> {
        let stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).await.map_err(|cause| cause.to_string())?;
        stream.set_nodelay(true).map_err(|cause| cause.to_string())?;
        let connected = tokio_tungstenite::client_async(format!("ws://127.0.0.1:{port}/session"), stream).await;
        let (sink, mut stream) = connected.map_err(|cause| cause.to_string())?.0.split();
        let waiting = Arc::new(Mutex::new(Some(HashMap::<u64, oneshot::Sender<Value>>::new())));
        let callers = waiting.clone();
        tokio::spawn(async move {
            while let Some(Ok(message)) = stream.next().await {
                let answer: Value = serde_json::from_slice(&message.into_data()).unwrap_or_default();
                if let Some(caller) = answer["id"].as_u64().and_then(|id| lock(&callers).as_mut()?.remove(&id)) {
                    let _ = caller.send(answer);
                }
            }
            *lock(&callers) = None;
        });
        Ok(Self { sink: sink.into(), waiting, last_id: AtomicU64::new(0) })
    }

    pub async fn call(&self, method: &str, params: Value) -> Result<Value, String> {
        let (id, (caller, answer)) = (self.last_id.fetch_add(1, Ordering::Relaxed), oneshot::channel());
        lock(&self.waiting).as_mut().ok_or(CLOSED)?.insert(id, caller);
        let command = json!({ "id": id, "method": method, "params": params });
        self.sink.lock().await.send(command.to_string().into()).await.map_err(|cause| cause.to_string())?;
        let mut answer = answer.await.map_err(|_| CLOSED)?;
        if answer["type"] == "error" {
            return Err(format!("{method} failed: {}", answer["message"].as_str().unwrap_or_default()));
        }
        Ok(answer["result"].take())
    }
}
