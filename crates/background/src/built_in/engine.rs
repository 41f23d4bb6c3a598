//! wllama in the offscreen document. Each job has a port of its own, so either side hears when the other has gone.

use std::sync::Arc;

use async_trait::async_trait;
use futures::{
    StreamExt,
    channel::{
        mpsc::{UnboundedReceiver, unbounded},
        oneshot,
    },
    lock::Mutex,
    stream::{self, LocalBoxStream},
};
use protocol::{Result, bail, error};
use runtime::ports::{Computer, Engine};
use serde_json::{Value, json};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::{call, pieces};
use crate::{api, offscreen};

/// How long the weights stay in memory after a reply.
const KEEP_MS: u32 = 300_000;

#[derive(Default)]
pub struct Wllama {
    writing: Arc<Mutex<()>>,
}

type Listener = Closure<dyn Fn(JsValue)>;

struct Job {
    port: JsValue,
    /// Null is the end of the port.
    messages: UnboundedReceiver<Value>,
    listeners: [(&'static str, Listener); 2],
}

impl Job {
    fn start(job: &Value) -> Result<Self> {
        let port = api::call_sync("runtime.connect", &[api::to_js(&json!({"name": "engine"}))])?;
        let (sender, messages) = unbounded();
        let at_end = sender.clone();
        let hear = Listener::new(move |message| drop(sender.unbounded_send(api::to_json(&message))));
        let end = Listener::new(move |_| {
            // Chrome logs an error that nobody has looked at.
            api::has("runtime.lastError");
            at_end.unbounded_send(Value::Null).ok();
        });
        let listeners = [("onMessage", hear), ("onDisconnect", end)];
        for (event, listener) in &listeners {
            api::invoke(&port, &format!("{event}.addListener"), std::slice::from_ref(listener.as_ref()))?;
        }
        api::invoke(&port, "postMessage", &[api::to_js(job)])?;
        Ok(Self { port, messages, listeners })
    }

    async fn next(mut self) -> Result<Option<(Value, Self)>> {
        let mut message = self.messages.next().await.unwrap_or_default();
        if message.is_null() {
            bail!(Provider, "The browser ended the engine, which it does when it is out of memory");
        }
        if let Some(fault) = message["fault"].as_str() {
            bail!(Provider, "{fault}");
        }
        Ok(message.get_mut("event").map(|event| (event.take(), self)))
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        for (event, listener) in &self.listeners {
            api::invoke(&self.port, &format!("{event}.removeListener"), std::slice::from_ref(listener.as_ref())).ok();
        }
        api::invoke(&self.port, "disconnect", &[]).ok();
    }
}

#[async_trait(?Send)]
impl Engine for Wllama {
    async fn computer(&self) -> Computer {
        let navigator = api::get(&js_sys::global(), "navigator");
        let number = |object: &JsValue, name| api::get(object, name).as_f64();
        let disk = call(&navigator, "storage.estimate", &[]).await.unwrap_or_default();
        let adapter = call(&navigator, "gpu.requestAdapter", &[]).await.unwrap_or_default();
        let has_halves = api::invoke(&adapter, "features.has", &["shader-f16".into()]).is_ok_and(|has| has.is_truthy());
        Computer {
            memory: number(&navigator, "deviceMemory").map(|gigabytes| (gigabytes * f64::from(1 << 30)) as u64),
            free_disk: number(&disk, "quota").zip(number(&disk, "usage")).map(|(quota, usage)| (quota - usage) as u64),
            cores: number(&navigator, "hardwareConcurrency").unwrap_or_default() as u32,
            gpu: has_halves && api::get(&adapter, "info.isFallbackAdapter").is_falsy(),
        }
    }

    async fn pieces(&self) -> Result<Vec<u64>> {
        let _turn = self.writing.lock().await;
        pieces::sizes().await
    }

    async fn write(&self, piece: usize, bytes: Vec<u8>) -> Result<()> {
        let (turn, (sender, written)) = (self.writing.clone().lock_owned().await, oneshot::channel());
        // It goes on even if the caller lets go, because a file that is left open cannot be removed.
        spawn_local(async move {
            sender.send(pieces::write(piece, &bytes).await).ok();
            drop(turn);
        });
        written.await.map_err(|_| error!(Internal, "A piece of the weights was not written. Try again."))?
    }

    async fn read(&self, piece: usize) -> Result<Vec<u8>> {
        pieces::read(piece).await
    }

    async fn remove(&self) -> Result<()> {
        let _turn = self.writing.lock().await;
        // With no document, nothing is loaded and the job fails.
        Job::start(&json!({}))?.next().await.ok();
        pieces::remove().await
    }

    async fn reply(&self, options: Value, request: Value) -> Result<LocalBoxStream<'static, Result<Value>>> {
        let files = Vec::from_iter((0..self.pieces().await?.len()).map(|piece| piece.to_string()));
        offscreen::open_for_engine().await;
        let load = json!({"folder": pieces::FOLDER, "files": files, "options": options});
        let job = Job::start(&json!({"load": load, "chat": request, "keep_ms": KEEP_MS}))?;
        Ok(stream::try_unfold(job, Job::next).boxed_local())
    }
}
