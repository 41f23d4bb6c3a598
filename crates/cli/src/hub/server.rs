//! The listening socket, and the checks that every request passes.

use std::{io::ErrorKind, net::Ipv4Addr, sync::Arc};

use axum::{
    Json, Router,
    body::Bytes,
    extract::{Request, State},
    http::{HeaderMap, StatusCode, header},
    middleware::{self, Next},
    response::{IntoResponse, Response},
    routing::{get, post},
    serve::ListenerExt,
};
use protocol::{
    Result, bail,
    bridge::{Ports, Token, input, relay},
    error,
};
use tokio::{net::TcpListener, task::JoinHandle};

use super::{Hub, Kind, socket};
use crate::{api, home::Home};

/// Binds the first free one of `ports`, or any free port. It never disturbs whoever holds a port.
pub async fn listen(ports: Option<Ports>) -> Result<TcpListener> {
    for port in ports.map_or(0..=0, Ports::range) {
        match TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await {
            Ok(listener) => return Ok(listener),
            Err(error) if error.kind() == ErrorKind::AddrInUse => {}
            // Windows says so of the ports that Hyper-V reserves.
            Err(error) if cfg!(windows) && error.kind() == ErrorKind::PermissionDenied => {}
            Err(error) => bail!(Network, "Could not listen on 127.0.0.1:{port}: {error}. Choose another port."),
        }
    }
    bail!(
        Network,
        "Port {} on 127.0.0.1 is in use by another program. Choose another with --port or TABWRIGHT_PORT.",
        ports.map(|ports| ports.to_string()).unwrap_or_default()
    )
}

/// A running hub. Dropping it stops the listening.
pub struct Server {
    pub hub: Arc<Hub>,
    task: JoinHandle<()>,
}

impl Server {
    pub fn start(listener: TcpListener, home: Home, token: Token, kind: Kind, browser: Option<String>) -> Result<Self> {
        let port =
            listener.local_addr().map_err(|cause| error!(Network, "The socket has no address: {cause}."))?.port();
        let hub = Arc::new(Hub::new(home, token, port, kind));
        let router = Router::new()
            .route(relay::PATH, get(socket::upgrade))
            .route(input::PATH, post(lend_input))
            .with_state(hub.clone())
            .merge(api::router(hub.clone(), browser))
            .layer(middleware::from_fn(guard));
        // Without this, a small reply can wait 40 ms for the acknowledgement of the one before it.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        let task = tokio::spawn(async move { drop(axum::serve(listener, router).await) });
        Ok(Self { hub, task })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.task.abort();
    }
}

async fn lend_input(State(hub): State<Arc<Hub>>, headers: HeaderMap, body: Bytes) -> Response {
    let Some(lender) = hub.lender.get().filter(|lender| api::has_token(&headers, &lender.key)) else {
        let error = error!(PermissionDenied, "This is for the extension in a launched Firefox alone.");
        return api::Failure { status: StatusCode::FORBIDDEN, error }.into_response();
    };
    let answer = match serde_json::from_slice(&body) {
        Ok(order) => lender.carry_out(order).await,
        Err(fault) => Err(error!(InvalidArgument, "The input is malformed: {fault}.")),
    };
    Json(answer).into_response()
}

/// Keeps web pages out: by their `Origin`, and by their `Host` where DNS rebinding has made them look local. Neither
/// header proves who is calling. The token does that.
async fn guard(request: Request, next: Next) -> Response {
    let headers = request.headers();
    let local = headers.get(header::HOST).and_then(|host| host.to_str().ok()).is_some_and(is_loopback);
    if local && (from_extension(headers) || !headers.contains_key(header::ORIGIN)) {
        return next.run(request).await;
    }
    let error =
        error!(PermissionDenied, "The bridge answers only programs on this computer. Use 127.0.0.1, with no Origin.");
    api::Failure { status: StatusCode::FORBIDDEN, error }.into_response()
}

fn is_loopback(host: &str) -> bool {
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    (name == "127.0.0.1" || name.eq_ignore_ascii_case("localhost")) && port.parse::<u16>().is_ok()
}

pub(super) fn from_extension(headers: &HeaderMap) -> bool {
    headers.get(header::ORIGIN).is_some_and(|origin| {
        [&b"chrome-extension://"[..], b"moz-extension://"].iter().any(|scheme| origin.as_bytes().starts_with(scheme))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_loopback_hosts_pass() {
        for host in ["127.0.0.1:9223", "LocalHost:1", "localhost"] {
            assert!(is_loopback(host), "{host}");
        }
        for host in ["", "a.test:9223", "127.0.0.1.a.test", "a.localhost:9223", "localhost:1@a.test", "0.0.0.0:9223"] {
            assert!(!is_loopback(host), "{host}");
        }
    }
}
