//! Moves the bytes between the `llm` crate and the network.

use futures::{StreamExt, future::ready, stream::LocalBoxStream};
use llm::{Chat, Decoder, Delta, Failure, Kind, Model, Reply, Request, detect};
use runtime::{
    Env,
    ports::{HttpRequest, HttpResponse},
};
use serde_json::Value;

use super::built_in;

pub type Body = LocalBoxStream<'static, Result<Vec<u8>, Failure>>;

const LOOKUP_MS: u64 = 10_000;
/// OpenRouter's list of models is a few megabytes.
const MAX_JSON_BYTES: usize = 16 << 20;

pub async fn stream(env: &Env, model: &Model, chat: &Chat<'_>, mut show: impl FnMut(Delta)) -> Result<Reply, Failure> {
    let minutes = model.silent_minutes();
    let silence_ms = minutes * 60_000;
    let silent = || {
        let next = if model.config.is_built_in() {
            "Pick a faster model."
        } else {
            "Check the server, or pick a faster model."
        };
        Failure::new(Kind::Fatal, format!("{} said nothing for {minutes} minutes. {next}", model.origin()))
    };
    let mut body = env.within(silence_ms, begin(env, model, chat)).await.ok_or_else(silent)??;
    let mut decoder = Decoder::for_chat(model, chat);
    while !decoder.is_over() {
        let Some(bytes) = env.within(silence_ms, body.next()).await.ok_or_else(silent)? else { break };
        decoder.push(&bytes?).into_iter().for_each(&mut show);
    }
    decoder.finish()
}

async fn begin(env: &Env, model: &Model, chat: &Chat<'_>) -> Result<Body, Failure> {
    if model.config.is_built_in() {
        return built_in::reply(env, model, chat).await;
    }
    // If the connection breaks, the decoder knows whether the reply was whole.
    Ok(send(env, model, model.request(chat)).await?.body.scan((), |_, bytes| ready(bytes.ok().map(Ok))).boxed_local())
}

pub async fn list(env: &Env, model: &Model) -> Result<Vec<String>, Failure> {
    if model.config.is_built_in() {
        return Ok(vec![model.name().into()]);
    }
    detect::names(&json(env, model, detect::list_request(model)).await?).ok_or_else(|| {
        let message =
            format!("{} gave no list of models. Check the base URL, or type the model's name.", model.config.base_url);
        Failure::new(Kind::Fatal, message)
    })
}

/// Null if the answer is not JSON.
pub async fn json(env: &Env, model: &Model, request: Request) -> Result<Value, Failure> {
    let fetch = async {
        let bytes = send(env, model, request).await?.bytes(MAX_JSON_BYTES).await.unwrap_or_default();
        Ok(serde_json::from_slice(&bytes).unwrap_or_default())
    };
    env.within(LOOKUP_MS, fetch).await.unwrap_or_else(|| Err(Failure::unreachable(model)))
}

/// No redirect is followed, because the key would go with it.
async fn send(env: &Env, model: &Model, Request { url, headers, body }: Request) -> Result<HttpResponse, Failure> {
    if body.is_some() && model.is_local() {
        crate::direct(env).hide_origin(&url).await;
    }
    let request = HttpRequest::new(if body.is_some() { "POST" } else { "GET" }, url);
    let request = HttpRequest { headers, body: body.map(|body| body.to_string().into_bytes()), ..request };
    let mut response = crate::direct(env).send(request).await.map_err(|_| Failure::unreachable(model))?;
    if (200..300).contains(&response.status) {
        return Ok(response);
    }
    let body = response.bytes(MAX_JSON_BYTES).await.unwrap_or_default();
    Err(Failure::from_response(model, response.status, &response.headers, &body, env.now()))
}
