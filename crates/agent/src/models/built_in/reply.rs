//! A built-in model's reply, as the bytes that a Chat Completions server would send.

use futures::{StreamExt, stream};
use llm::{Chat, Failure, Kind, Model, built_in};
use protocol::{Code, Error, built_in::BROWSER};
use runtime::Env;
use serde_json::{Value, json};

use super::{Stored, engine, work};
use crate::models::client::Body;

pub async fn reply(env: &Env, model: &Model, chat: &Chat<'_>) -> Result<Body, Failure> {
    let request = built_in::request(model, chat);
    if model.provider.id == BROWSER {
        of_browser(env, model, &request).await
    } else {
        of_engine(env, model, request).await
    }
}

/// Whether it reads a prompt on more than the processor.
pub async fn is_fast(env: &Env, model: &Model) -> bool {
    match engine(env) {
        _ if model.provider.id == BROWSER => true,
        Ok(engine) => engine.computer().await.gpu && !work(env).gpu_failed.get(),
        Err(_) => false,
    }
}

fn frame(event: &Value) -> Vec<u8> {
    format!("data: {event}\n\n").into_bytes()
}

fn fatal(error: Error) -> Failure {
    Failure::new(Kind::Fatal, error.message)
}

async fn of_engine(env: &Env, model: &Model, request: Value) -> Result<Body, Failure> {
    let engine = engine(env).map_err(fatal)?;
    let stored = env.kept::<Stored>().await.map_err(fatal)?;
    let held: u64 = engine.pieces().await.map_err(fatal)?.iter().sum();
    if !stored.checked || stored.source.as_ref().is_none_or(|source| source.bytes != held) {
        let message = "The built-in model's weights are not in this browser. Download them in Settings, under Models.";
        return Err(Failure::new(Kind::Fatal, message));
    }
    let computer = engine.computer().await;
    loop {
        let gpu = computer.gpu && !work(env).gpu_failed.get();
        let mut events = engine.reply(built_in::options(gpu, computer.cores), request.clone()).await.map_err(fatal)?;
        let model = model.clone();
        let as_bytes = move |event: protocol::Result<Value>| {
            event.map(|event| frame(&event)).map_err(|said| built_in::failure(&model, &said.message))
        };
        match events.next().await.map(&as_bytes) {
            Some(Err(failure)) if gpu && failure.kind == Kind::Fatal => work(env).gpu_failed.set(true),
            first => return Ok(stream::iter(first).chain(events.map(as_bytes)).boxed_local()),
        }
    }
}

async fn of_browser(env: &Env, model: &Model, request: &Value) -> Result<Body, Failure> {
    let overflow = built_in::overflow(model);
    let failure = move |error: Error| {
        let said = error.message.trim_end_matches('.');
        let message =
            format!("The browser's own model failed: \"{said}\". Connect it again in Settings, or pick another.");
        if error.code == Code::LimitExceeded { overflow.clone() } else { Failure::new(Kind::Fatal, message) }
    };
    let messages = request["messages"].as_array().map(Vec::as_slice).unwrap_or_default();
    let text = env.ports.browser_model.get().map_err(&failure)?.reply(messages).await.map_err(&failure)?;
    let said = text.map(move |text| Ok(json!({"delta": {"content": text.map_err(&failure)?}})));
    let end = stream::iter([Ok(json!({"delta": {}, "finish_reason": "stop"}))]);
    Ok(said.chain(end).map(|choice: Result<Value, Failure>| Ok(frame(&json!({"choices": [choice?]})))).boxed_local())
}
