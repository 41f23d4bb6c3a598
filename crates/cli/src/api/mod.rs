//! The HTTP API. `openapi.json` describes it.

mod evidence;
mod request;
mod research;

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::{DefaultBodyLimit, Request, State},
    http::{HeaderMap, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use protocol::{
    Command, Result,
    bridge::{Token, relay::Client},
    error,
};
pub use request::Failure;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{home::random_hex, hub::Hub};

const OPENAPI: &str = include_str!("openapi.json");

struct Api {
    hub: Arc<Hub>,
    /// From `--paired`.
    browser: Option<String>,
}

pub fn router(hub: Arc<Hub>, browser: Option<String>) -> Router {
    let api = Arc::new(Api { hub, browser });
    Router::new()
        .route("/api/openapi.json", get(async || ([(header::CONTENT_TYPE, "application/json")], OPENAPI)))
        .route("/api/route", post(research::route))
        .route("/api/evidence/save", post(evidence::save))
        .route("/api/evidence/query", get(evidence::query))
        .route("/api/evidence/quote", post(evidence::quote))
        .route("/api/evidence/{id}", get(evidence::get).delete(evidence::delete))
        .route("/api/deep-research", post(research::start))
        .route("/api/deep-research/{task_id}", get(research::get))
        .route("/api/deep-research/{task_id}/stream", get(research::stream))
        .route("/api/deep-research/{task_id}/stop", post(research::stop))
        .route("/api/deep-research/{task_id}/resume", post(research::resume))
        .route("/api/report", post(research::report))
        .route("/api/context/ask", post(research::ask))
        .layer(middleware::from_fn_with_state(api.clone(), authorise))
        .route("/api/health", get(health))
        .layer(DefaultBodyLimit::max(request::MAX_BODY_BYTES))
        .layer(middleware::map_response(request::as_failure))
        .with_state(api)
}

impl Api {
    /// Sends a command to the browser, as a client of its own.
    async fn send<C: Command>(&self, command: &C) -> Result<C::Reply> {
        let client = Client { session: format!("api-{}", random_hex(8)), name: "HTTP API".into(), lasting: false };
        self.hub.join(client, self.browser.clone(), Arc::new(drop)).send(command).await
    }
}

/// Says nothing that a stranger could use. The extension asks before it opens a WebSocket, and the read-only build,
/// which has no host access, may read the answer only by CORS. The server's guard has refused every other origin.
async fn health(headers: HeaderMap) -> Response {
    let mut response =
        Json(json!({"service": "tabwright", "status": "ok", "version": env!("CARGO_PKG_VERSION")})).into_response();
    if let Some(origin) = headers.get(header::ORIGIN) {
        response.headers_mut().insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin.clone());
    }
    response
}

pub fn has_token(headers: &HeaderMap, token: &Token) -> bool {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let bearer = text("authorization")
        .and_then(|value| value.split_once(' '))
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    // Hashes are compared, so that the time taken says nothing of the token.
    let is_token = |given: &str| Sha256::digest(given.trim().to_ascii_lowercase()) == Sha256::digest(token.reveal());
    bearer.is_some_and(|(_, given)| is_token(given)) || text("x-webbridge-token").is_some_and(is_token)
}

async fn authorise(State(api): State<Arc<Api>>, request: Request, next: Next) -> Response {
    if has_token(request.headers(), &api.hub.token) {
        return next.run(request).await;
    }
    let error = error!(
        PermissionDenied,
        "The pairing token is missing or wrong. Send it as a bearer, or in X-WebBridge-Token."
    );
    ([(header::WWW_AUTHENTICATE, "Bearer")], Failure { status: StatusCode::UNAUTHORIZED, error }).into_response()
}
