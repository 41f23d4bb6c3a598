use std::{cell::RefCell, rc::Rc};

use async_trait::async_trait;
use futures::{
    StreamExt,
    channel::mpsc::{UnboundedReceiver, UnboundedSender, unbounded},
    lock::Mutex,
};
use protocol::{
    Code, Result,
    bridge::{
        Approvals, BridgeStatus, Launch, LinkState, Token,
        relay::{CLOSE_REFUSED, Challenge, Hello, VERSION},
    },
    wire::Caller,
};
use runtime::{
    Router,
    ports::{Socket, Sockets},
    testing::{World, response},
};
use serde_json::{Value, json};

use crate::bridge::handshake::Handshake;

const PORT: u16 = 4000;

/// One end of a connection in memory.
struct End {
    outgoing: UnboundedSender<Result<String, u16>>,
    incoming: Mutex<UnboundedReceiver<Result<String, u16>>>,
}

#[async_trait(?Send)]
impl Socket for End {
    async fn receive(&self) -> Result<String, u16> {
        self.incoming.lock().await.next().await.unwrap_or(Err(1006))
    }

    fn send(&self, text: &str) {
        self.outgoing.unbounded_send(Ok(text.into())).ok();
    }

    fn close(&self, code: u16) {
        self.outgoing.unbounded_send(Err(code)).ok();
    }
}

/// Hands the far end of each socket to the test.
struct Listener(UnboundedSender<End>);

impl Sockets for Listener {
    fn open(&self, _url: &str) -> Result<Box<dyn Socket>> {
        let ((up, from_near), (down, from_far)) = (unbounded(), unbounded());
        self.0.unbounded_send(End { outgoing: down, incoming: Mutex::new(from_near) }).ok();
        Ok(Box::new(End { outgoing: up, incoming: Mutex::new(from_far) }))
    }
}

struct Rig {
    world: World,
    router: Rc<Router>,
    dialled: RefCell<UnboundedReceiver<End>>,
}

fn token(digit: &str) -> Token {
    digit.repeat(64).parse().unwrap()
}

impl Rig {
    fn start(world: World, launch: Option<Launch>) -> Self {
        let (listener, dialled) = unbounded();
        let raw = world.raw_ports();
        raw.sockets.provide(Rc::new(Listener(listener)));
        world.http.serve(|request| Ok(response(request, 200, "application/json", r#"{"service":"tabwright"}"#)));

        let router = crate::install(&world.env, raw);
        let router = Rc::new(router);
        super::start(&world.env, router.clone(), async { launch });
        let rig = Self { world, router, dialled: RefCell::new(dialled) };
        rig.idle(1);
        rig
    }

    fn paired() -> Self {
        let rig = Self::start(World::default(), None);
        rig.panel("bridge.pair", json!({"code": format!("{}@{PORT}", token("a").reveal()), "name": "work"})).unwrap();
        rig
    }

    fn idle(&self, ms: u64) {
        self.world.run(self.world.env.ports.clock.sleep(ms));
    }

    fn panel(&self, name: &str, body: Value) -> Result<BridgeStatus> {
        let reply = self.world.run(self.router.run(&self.world.env, Caller::Panel, name, body))?;
        Ok(serde_json::from_value(reply).unwrap())
    }

    /// Takes the next connection as a bridge with this token. Returns it, and what the extension says next.
    fn accept(&self, token: &Token) -> (End, Result<String, u16>) {
        let end = self.world.run(self.dialled.borrow_mut().next()).unwrap();
        let challenge = Challenge { version: VERSION, nonce: "n".into() };
        end.send(&json!(challenge).to_string());
        let hello: Hello = serde_json::from_str(&self.world.run(end.receive()).unwrap()).unwrap();
        let welcome = Handshake { token, port: PORT, challenge: &challenge }.welcome(&hello);
        end.send(&welcome.map_or(json!({"proof": hello.proof}), |welcome| json!(welcome)).to_string());
        let said = self.world.run(end.receive());
        (end, said)
    }

    fn request(&self, end: &End, name: &str, body: Value) -> Value {
        let client = json!({"session": "s", "name": "tester", "lasting": false});
        end.send(&json!({"request": {"client": client, "request": {"id": 7, "name": name, "body": body}}}).to_string());
        serde_json::from_str::<Value>(&self.world.run(end.receive()).unwrap()).unwrap()["reply"]["result"].take()
    }
}

#[test]
fn an_unpaired_browser_dials_nothing() {
    let rig = Rig::start(World::default(), None);
    rig.idle(60_000);
    assert!(rig.world.http.requests.borrow().is_empty() && rig.world.runtime.alarms.borrow().is_empty());
}

#[test]
fn it_names_itself_only_to_a_bridge_that_has_the_token() {
    let rig = Rig::paired();
    assert_eq!(rig.accept(&token("b")).1, Err(CLOSE_REFUSED));
    assert_eq!(rig.panel("bridge.status", json!({})).unwrap().state, LinkState::Refused);
    assert!(rig.accept(&token("a")).1.unwrap().contains("work"));
}

#[test]
fn it_reconnects_after_a_loss_and_from_a_new_worker() {
    let rig = Rig::paired();
    let introduction = rig.accept(&token("a")).1.unwrap();
    assert_eq!(rig.accept(&token("a")).1.unwrap(), introduction);
    let rig = Rig::start(rig.world.restart_worker(), None);
    assert_eq!(rig.accept(&token("a")).1.unwrap(), introduction);
    assert!(rig.world.runtime.alarms.borrow().contains_key(super::WAKE_ALARM));
}

#[test]
fn a_client_cannot_do_what_only_the_user_may() {
    let rig = Rig::paired();
    let (end, _) = rig.accept(&token("a"));
    assert_eq!(rig.request(&end, "build.get", json!({}))["Ok"]["browser"], "chrome");
    for name in ["prompts.answer", "bridge.share_tab", "settings.update", "tools.call", "chat.list"] {
        assert_eq!(rig.request(&end, name, json!({}))["Err"]["code"], "PERMISSION_DENIED", "{name}");
    }
    assert_eq!(rig.panel("bridge.status", json!({})).unwrap().clients[0].name, "tester");
}

#[test]
fn unpairing_closes_the_connection_and_takes_back_shared_tabs() {
    let rig = Rig::paired();
    let (end, _) = rig.accept(&token("a"));
    let tab = rig.world.browser.add_tab("https://a.example/");
    assert_eq!(rig.panel("bridge.share_tab", json!({"tab": tab, "shared": true})).unwrap().shared_tabs, [tab]);
    assert_eq!(rig.panel("bridge.unpair", json!({})).unwrap(), BridgeStatus::default());
    assert!(rig.world.run(end.receive()).is_err() && rig.world.runtime.alarms.borrow().is_empty());
}

#[test]
fn a_launched_browser_needs_no_pairing_and_takes_none() {
    let rig = Rig::start(
        World::default(),
        Some(Launch {
            token: token("c"),
            port: PORT,
            approvals: Approvals::default(),
            welcome: false,
            input_key: None,
        }),
    );
    assert!(rig.accept(&token("c")).1.unwrap().contains("launched"));
    assert_eq!(rig.panel("bridge.pair", json!({"code": token("a").reveal()})).unwrap_err().code, Code::Unsupported);
}
