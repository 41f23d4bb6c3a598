//! `tabwright serve`: the shared bridge, whether a person started it or a client did.

use std::{fs::File, time::Duration};

use protocol::{Result, bail, bridge::Ports};
use tokio::{net::TcpListener, time::sleep};

use crate::{
    Exit,
    args::ServeArgs,
    client::Remote,
    home::{self, Home},
    hub::{self, Kind, Retire, Server},
    launch::Plan,
    note,
};

pub const LISTENING: &str = "Tabwright is listening";

pub async fn run(args: ServeArgs) -> Result<(), Exit> {
    let plan = Plan::of(&args.browser, None)?;
    let home = Home::open()?;
    let home = args.for_session.as_deref().map_or(home.clone(), |session| home.of_session(session));
    let token = home.token()?;
    let lock = if args.on_demand { home.lock_bridge()? } else { Some(take_over(&home).await?) };
    let Some(lock) = lock else { return Ok(()) };
    let _claim = Claim { home: home.clone(), _lock: lock };
    home.withdraw_bridge();

    let listener = listen(args.port, plan.is_some()).await?;
    let kind = match (args.on_demand, &plan) {
        (true, _) => Kind::OnDemand,
        (false, None) => Kind::Served,
        (false, Some(_)) => Kind::Launching,
    };
    let server = Server::start(listener, home.clone(), token, kind, args.browser.choice.paired)?;
    home.publish_bridge(server.hub.port)?;
    if args.on_demand {
        server.hub.unneeded().await;
        return Ok(());
    }

    let browser = match &plan {
        Some(plan) => Some(plan.launch(&server.hub).await?),
        None => None,
    };
    note(format_args!("{LISTENING} on http://127.0.0.1:{}", server.hub.port));
    match &browser {
        Some(browser) => tokio::select! {
            closed = browser.closed() => Ok(closed?),
            () = server.hub.retired() => Ok(()),
        },
        None => std::future::pending().await,
    }
}

/// This process's right to be the bridge of its home.
struct Claim {
    home: Home,
    _lock: File,
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.home.withdraw_bridge();
    }
}

async fn listen(port: Option<u16>, launching: bool) -> Result<TcpListener> {
    match port {
        Some(0) => hub::listen(None).await,
        Some(port) => hub::listen(Some(Ports::only(port))).await,
        None => match hub::listen(Some(home::ports()?)).await {
            // A launched browser is told the port, so any will do.
            Err(_) if launching => hub::listen(None).await,
            listener => listener,
        },
    }
}

/// Takes the place of an idle on-demand bridge, if one is running.
async fn take_over(home: &Home) -> Result<File> {
    let mut takeover = None;
    for _ in 0..500 {
        if takeover.is_none() {
            takeover = home.lock_takeover()?;
        }
        if let Some(lock) = home.lock_bridge()? {
            return Ok(lock);
        }
        if let Some(bridge) = Remote::visit(home).await?
            && bridge.send(&Retire {}).await == Ok(false)
        {
            break;
        }
        sleep(Duration::from_millis(20)).await;
    }
    let port = home.bridge_port().map(|port| format!(" on port {port}")).unwrap_or_default();
    bail!(Network, "A bridge is already running{port}. Use that one, stop it, or set another TABWRIGHT_HOME.")
}
