//! A command's way to its browser: through the shared bridge, or through a hub of its own to a launched browser.

mod remote;
mod shared;

use std::sync::{Arc, OnceLock};

use protocol::{Code, Command, Result, bridge::relay::Client, error, text::clip};
pub use remote::Remote;
use tokio::sync::Mutex;

use crate::{
    Exit,
    args::{BrowserArgs, DEFAULT_SESSION},
    home::{self, Home, random_hex},
    hub::{self, EventSink, Kind, Member, Server},
    launch::{Launched, Plan},
    wire,
};

const MAX_REJOINS: usize = 5;

pub enum Target {
    /// By name, if there are several.
    Paired(Option<String>),
    Launch(Plan),
    /// The browser that `open --launch` started for the session.
    Kept,
}

impl Target {
    /// `url` is what `--approve site` refers to.
    pub fn of(args: &BrowserArgs, url: Option<&str>) -> Result<Self, Exit> {
        Ok(Plan::of(args, url)?.map_or_else(|| Self::Paired(args.choice.paired.clone()), Self::Launch))
    }
}

/// Connects on first use, and again after a loss. Dropping it closes a browser that it launched.
pub struct Connection {
    pub home: Home,
    target: Target,
    session: String,
    lasting: bool,
    name: OnceLock<String>,
    events: EventSink,
    live: Mutex<Option<Arc<Live>>>,
}

enum Live {
    Remote(Remote),
    /// The member is made on first use, when the client's name is known.
    Own {
        member: OnceLock<Member>,
        browser: Box<Launched>,
        server: Server,
    },
}

impl Live {
    async fn closed(&self) {
        match self {
            Self::Remote(remote) => remote.closed().await,
            Self::Own { browser, .. } => drop(browser.closed().await),
        }
    }
}

impl Connection {
    pub fn new(target: Target) -> Result<Self> {
        Ok(Self {
            home: Home::open()?,
            target,
            session: format!("client-{}", random_hex(8)),
            lasting: false,
            name: OnceLock::new(),
            events: Arc::new(drop),
            live: Mutex::new(None),
        })
    }

    /// Uses a session that outlives this process.
    pub fn lasting(self, session: &str) -> Self {
        Self { session: session.into(), lasting: true, ..self }
    }

    /// The lasting session of the verbs and of `call`: in the browser that it has launched, or else in a paired one.
    pub fn of_session(name: &str, paired: Option<String>) -> Result<Self> {
        let may_be_kept = paired.is_none();
        let mut connection = Self::new(Target::Paired(paired))?;
        let own = connection.home.of_session(name);
        if may_be_kept && own.launch_file().exists() {
            (connection.home, connection.target) = (own, Target::Kept);
        }
        if name == DEFAULT_SESSION {
            connection.introduce("tabwright call");
            return Ok(connection.lasting("command-line"));
        }
        connection.introduce(name);
        Ok(connection.lasting(&format!("command-line-{name}")))
    }

    /// Ends the session along with this process, even if it was a lasting one.
    pub fn passing(self) -> Self {
        Self { lasting: false, ..self }
    }

    pub fn with_events(self, events: EventSink) -> Self {
        Self { events, ..self }
    }

    /// Sets the name that the user sees in the panel and on the tab group. The first one stays.
    pub fn introduce(&self, name: &str) {
        self.name.get_or_init(|| clip(name, 60).into_owned());
    }

    /// The extension sends this client the events of the conversation with this id.
    pub fn session(&self) -> &str {
        &self.session
    }

    pub fn is_launched(&self) -> bool {
        matches!(self.target, Target::Launch(_))
    }

    /// Connects ahead of the first command. A failure is left for that command to meet again and report.
    pub async fn prepare(&self) {
        let _ = self.live().await;
    }

    pub async fn connect_now(&self) -> Result<()> {
        self.live().await.map(drop)
    }

    pub async fn disconnect(&self) {
        *self.live.lock().await = None;
    }

    pub async fn send<C: Command>(&self, command: &C) -> Result<C::Reply> {
        loop {
            let live = self.live().await?;
            match (self.send_over(&live, command).await, &*live) {
                (Err(error), Live::Remote(remote)) if error == hub::moved() => remote.closed().await,
                (reply, _) => return reply,
            }
        }
    }

    /// Sends a command that the browser knows for a repeat, and asks again if its worker is stopped meanwhile. It never
    /// asks over a new connection, where another browser might start the work afresh.
    pub async fn attend<C: Command>(&self, command: &C) -> Result<C::Reply> {
        let mut reply = self.send(command).await;
        for _ in 0..MAX_REJOINS {
            let lost = reply.as_ref().is_err_and(|error| *error == wire::lost());
            let Some(live) = self.live.lock().await.clone().filter(|_| lost) else { break };
            let again = tokio::select! {
                again = self.send_over(&live, command) => again,
                () = live.closed() => break,
            };
            // That the browser has not come back makes the first attempt no less uncertain.
            if again.as_ref().is_err_and(|error| error.code == Code::NotConnected) {
                break;
            }
            reply = again;
        }
        reply
    }

    async fn send_over<C: Command>(&self, live: &Live, command: &C) -> Result<C::Reply> {
        let body = wire::body_of(command);
        let reply = match live {
            Live::Remote(remote) => remote.request(C::NAME, body).await,
            Live::Own { member, server, .. } => {
                let join = || server.hub.join(self.client(), None, self.events.clone());
                member.get_or_init(join).request(C::NAME, body).await
            }
        };
        wire::reply_of::<C>(reply?)
    }

    fn client(&self) -> Client {
        let name = self.name.get().map_or("tabwright", String::as_str).into();
        Client { session: self.session.clone(), name, lasting: self.lasting }
    }

    async fn live(&self) -> Result<Arc<Live>> {
        let mut slot = self.live.lock().await;
        let usable = slot.take().filter(|live| match &**live {
            Live::Remote(remote) => remote.is_open(),
            Live::Own { browser, .. } => browser.is_running(),
        });
        let live = match usable {
            Some(live) => live,
            None => Arc::new(self.connect().await?),
        };
        Ok(slot.insert(live).clone())
    }

    async fn connect(&self) -> Result<Live> {
        match &self.target {
            Target::Paired(browser) => {
                shared::join(&self.home, &self.client(), browser.as_deref(), &self.events).await.map(Live::Remote)
            }
            Target::Kept => {
                let remote = Remote::dial(&self.home, &self.client(), None, &self.events).await?;
                remote.map(Live::Remote).ok_or_else(|| {
                    error!(
                        NotConnected,
                        "The browser that this session launched is not running. Start it again with `tabwright open \
                         --launch`, or end the session with `tabwright close`."
                    )
                })
            }
            Target::Launch(plan) => {
                let listener = hub::listen(None).await?;
                let server = Server::start(listener, self.home.clone(), home::new_token(), Kind::Launching, None)?;
                let browser = Box::new(plan.launch(&server.hub).await?);
                Ok(Live::Own { member: OnceLock::new(), browser, server })
            }
        }
    }
}
