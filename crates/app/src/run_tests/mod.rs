//! The loop, driven through its commands against a scripted model and a fake browser, in virtual time.

mod built_in;
mod context;
mod control;
mod conversations;
mod journal;
mod models;
mod providers;
mod standard_tier;
mod turns;

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use futures::{StreamExt, stream};
use protocol::{
    Result, TabId,
    chat::{Body, Conversation, Notice, Outcome, RunStatus, Step, StepStatus, Usage},
    prompts::{Answer, Prompt},
    wire::Caller,
};
use runtime::{
    Router,
    ports::{HttpRequest, HttpResponse},
    testing::{World, response},
};
use serde_json::{Value, json};

const MODEL: &str = "https://model.example/v1";
const SHOP: &str = "https://shop.example";

/// What the model's server does with one request.
#[derive(Clone)]
enum Turn {
    Stream(String),
    /// Sends this much, and then nothing more.
    Hang(String),
    Refuse(u16, Value),
}

fn event(delta: Value, finish: Option<&str>) -> String {
    format!("data: {}\n\n", json!({"choices": [{"delta": delta, "finish_reason": finish}]}))
}

fn say(text: &str) -> Turn {
    Turn::Stream(event(json!({"content": text}), Some("stop")))
}

fn calls(calls: &[(&str, Value)]) -> Turn {
    let calls = calls.iter().enumerate().map(|(index, (name, args))| {
        json!({"index": index, "id": format!("id{index}"), "function": {"name": name, "arguments": args.to_string()}})
    });
    Turn::Stream(event(json!({"tool_calls": Vec::from_iter(calls)}), Some("tool_calls")))
}

fn call(name: &str, args: Value) -> Turn {
    calls(&[(name, args)])
}

fn note(text: &str) -> (&'static str, Value) {
    ("scratchpad_write", json!({"text": text}))
}

fn silence() -> Turn {
    Turn::Hang(String::new())
}

fn serve(request: &HttpRequest, turn: Turn) -> HttpResponse {
    match turn {
        Turn::Stream(body) => response(request, 200, "text/event-stream", body),
        Turn::Hang(body) => {
            let body = stream::iter([Ok(body.into_bytes())]).chain(stream::pending()).boxed_local();
            HttpResponse { body, ..response(request, 200, "text/event-stream", "") }
        }
        Turn::Refuse(status, error) => {
            response(request, status, "application/json", json!({"error": error}).to_string())
        }
    }
}

struct Rig {
    world: World,
    router: Router,
    tab: TabId,
    id: String,
}

impl Rig {
    /// A tab with a conversation in Act, and a connected model.
    fn new() -> Self {
        Self::with(json!({}))
    }

    fn with(changes: Value) -> Self {
        let world = World::default();
        let tab = world.browser.add_tab(&format!("{SHOP}/"));
        let mut rig = Self::start(world, tab, String::new());
        rig.use_model(changes);
        rig.id = rig.ok("chat.open", json!({"tab": tab}))["id"].as_str().unwrap().into();
        rig.ok("chat.mode", json!({"conversation": rig.id, "mode": "act"}));
        rig
    }

    fn start(world: World, tab: TabId, id: String) -> Self {
        let router = crate::install(&world.env, world.raw_ports());
        Self { world, router, tab, id }
    }

    fn restart_worker(self) -> Self {
        Self::start(self.world.restart_worker(), self.tab, self.id)
    }

    fn use_model(&self, changes: Value) -> Value {
        let mut config =
            json!({"base_url": MODEL, "model": "m", "context_tokens": 128_000, "vision": true, "native_tools": true});
        config.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        self.ok("models.save", json!({"config": config, "key": changes["key"]}))
    }

    fn command(&self, name: &str, body: Value) -> Result<Value> {
        self.world.run(self.router.run(&self.world.env, Caller::Panel, name, body))
    }

    fn ok(&self, name: &str, body: Value) -> Value {
        self.command(name, body).unwrap()
    }

    fn set(&self, patch: Value) {
        self.ok("settings.update", json!({"patch": patch}));
    }

    /// Has `model` answer each chat request. The shop never answers, so a request to it stays open.
    fn play(&self, model: impl Fn(&Value) -> Turn + 'static) {
        self.world.http.requests.take();
        self.world.http.serve(move |request| {
            Ok(match &request.body {
                _ if request.url.starts_with(SHOP) => serve(request, silence()),
                Some(body) => serve(request, model(&serde_json::from_slice(body).unwrap())),
                None => response(request, 404, "text/plain", ""),
            })
        });
    }

    fn script(&self, turns: impl IntoIterator<Item = Turn>) {
        let turns = RefCell::new(VecDeque::from_iter(turns));
        self.play(move |_| turns.borrow_mut().pop_front().expect("the model is asked no more than the script allows"));
    }

    /// The bodies of the chat requests since the script was set.
    fn requests(&self) -> Vec<Value> {
        let requests = self.world.http.requests.borrow();
        let chats = requests.iter().filter(|request| request.url.ends_with("/chat/completions"));
        chats.map(|request| serde_json::from_slice(request.body.as_ref().unwrap()).unwrap()).collect()
    }

    /// The text of the messages of the latest request.
    fn sent(&self) -> String {
        text_of(self.requests().last().unwrap())
    }

    /// Lets everything happen that needs no time to pass.
    fn settle(&self) {
        self.pass(1);
    }

    fn pass(&self, ms: u64) {
        self.world.run(self.world.env.ports.clock.sleep(ms));
    }

    fn send(&self, text: &str) {
        self.ok("chat.send", json!({"conversation": self.id, "text": text}));
        self.settle();
    }

    fn control(&self, control: &str) {
        self.ok("chat.control", json!({"conversation": self.id, "control": control}));
        self.settle();
    }

    fn chat(&self) -> Conversation {
        serde_json::from_value(self.ok("chat.get", json!({"conversation": self.id}))).unwrap()
    }

    fn pick<T>(&self, pick: impl Fn(Body) -> Option<T>) -> Vec<T> {
        self.chat().entries.into_iter().filter_map(|entry| pick(entry.body)).collect()
    }

    fn steps(&self) -> Vec<Step> {
        self.pick(|body| if let Body::Step(step) = body { Some(step) } else { None })
    }

    fn statuses(&self) -> Vec<StepStatus> {
        self.steps().iter().map(|step| step.status).collect()
    }

    fn answers(&self) -> Vec<String> {
        self.pick(|body| {
            if let Body::Assistant { text, .. } = body { Some(text).filter(|text| !text.is_empty()) } else { None }
        })
    }

    fn notices(&self) -> Vec<Notice> {
        self.pick(|body| if let Body::Notice(notice) = body { Some(notice) } else { None })
    }

    fn error(&self) -> String {
        let mut errors = self
            .notices()
            .into_iter()
            .filter_map(|notice| if let Notice::Error { error } = notice { Some(error) } else { None });
        errors.next_back().expect("there is an error").to_string()
    }

    /// How the run ended. It must have.
    fn end(&self) -> (Outcome, Usage) {
        let chat = self.chat();
        let Some(Body::End { outcome, usage, .. }) = chat.entries.last().map(|entry| &entry.body) else {
            panic!("no end: {chat:#?}")
        };
        assert_eq!(chat.status, RunStatus::Idle);
        (*outcome, *usage)
    }

    fn outcome(&self) -> Outcome {
        self.end().0
    }

    fn prompt(&self) -> Prompt {
        self.world.env.open_prompts().pop().expect("a question is open")
    }

    fn reply(&self, answer: Answer) {
        self.world.env.answer_prompt(&self.prompt().id, answer).unwrap();
        self.settle();
    }

    fn scratchpad(&self) -> String {
        agent::Chat::loaded(&self.world.env, &self.id).unwrap().session.notes.borrow().scratchpad.clone()
    }
}

fn text_of(request: &Value) -> String {
    let messages = request["messages"].as_array().unwrap().iter();
    messages.map(|message| message["content"].as_str().unwrap_or_default()).collect::<Vec<_>>().join("\n")
}

fn counter() -> impl Fn() -> usize {
    let count = Rc::new(RefCell::new(0));
    move || count.replace_with(|count| *count + 1)
}
