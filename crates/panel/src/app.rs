//! The state that every view shares, and the ways in which a view sends a command.

use std::{cell::RefCell, collections::HashMap, sync::OnceLock};

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    Code, Command, Error, Event, Result,
    prompts::{ListPrompts, Prompt},
    settings::{Build, GetBuild, GetSettings, Settings, UpdateSettings},
    wire::Request,
};
use serde_json::{Value, json};

use crate::{
    browser::{self, Tab},
    chat::Chat,
    client,
    ui::Dialog,
};

#[derive(Clone, Copy)]
pub struct App {
    /// None until the background has answered.
    pub settings: RwSignal<Option<Settings>>,
    /// Why it has not.
    pub unreachable: RwSignal<Option<Error>>,
    pub build: RwSignal<Build>,
    pub tab: RwSignal<Option<Tab>>,
    /// The address after `#`: empty for the chat, or a page and perhaps `/` and an item.
    pub route: RwSignal<String>,
    pub prompts: RwSignal<Vec<Prompt>>,
    pub dialog: RwSignal<Option<Dialog>>,
    pub toast: RwSignal<Option<Toast>>,
    /// What a screen reader should say next.
    pub announcement: RwSignal<String>,
    pub chat: Chat,
}

#[derive(Clone, PartialEq)]
pub struct Toast {
    pub text: String,
    pub is_error: bool,
}

static APP: OnceLock<App> = OnceLock::new();

thread_local! {
    static TOPICS: RefCell<HashMap<String, ArcTrigger>> = RefCell::default();
}

pub fn app() -> App {
    *APP.get().expect("the app starts before any view")
}

impl App {
    pub fn start() {
        let app = *APP.get_or_init(|| Self {
            settings: RwSignal::default(),
            unreachable: RwSignal::default(),
            build: RwSignal::default(),
            tab: RwSignal::default(),
            route: RwSignal::new(route()),
            prompts: RwSignal::default(),
            dialog: RwSignal::default(),
            toast: RwSignal::default(),
            announcement: RwSignal::default(),
            chat: Chat::new(),
        });
        window_event_listener_untyped("hashchange", move |_| app.route.set(route()));
        for event in ["tabs.onActivated", "tabs.onUpdated"] {
            browser::listen(&browser::extension(), event, move |_| spawn_local(app.follow_tab()));
        }
        browser::listen(&browser::extension(), "tabs.onRemoved", move |tab| {
            app.chat.tab_closed(tab.as_f64().unwrap_or_default() as protocol::TabId);
        });
        spawn_local(app.follow_tab());
        app.load_settings();
        app.load_prompts();
    }

    pub fn receive(self, event: Event) {
        match event {
            Event::PromptOpened { prompt } => self.prompts.update(|prompts| {
                prompts.retain(|known| known.id != prompt.id);
                prompts.push(prompt);
            }),
            Event::PromptClosed { id } => self.prompts.update(|prompts| prompts.retain(|prompt| prompt.id != id)),
            // A run has moved to another tab, which may be this one.
            Event::Changed { topic } if topic == "seats" => {
                changed("runs");
                self.chat.reload();
            }
            Event::Changed { topic } => changed(&topic),
            Event::Run { .. } => {
                changed("runs");
                self.chat.receive(event);
            }
            Event::Research { .. } => changed("research"),
            Event::Beep => browser::beep(),
            event => self.chat.receive(event),
        }
    }

    /// Events were missed while there was no port, so everything on show is fetched again.
    pub fn reconnected(self) {
        self.load_settings();
        self.load_prompts();
        self.chat.downloads.set(Vec::new());
        self.chat.reload();
        TOPICS.with_borrow(|topics| topics.values().for_each(Notify::notify));
    }

    async fn follow_tab(self) {
        let tab = browser::own_tab().await;
        let known = self.tab.get_untracked();
        if tab != known {
            let moved = tab.as_ref().map(|tab| tab.id) != known.as_ref().map(|tab| tab.id);
            let navigated = tab.as_ref().map(|tab| &tab.url) != known.as_ref().map(|tab| &tab.url);
            self.tab.set(tab);
            if moved {
                self.chat.move_from(known);
            } else if navigated && self.chat.is_blank() {
                // An interrupted run may be waiting for this page.
                self.chat.reload();
            }
        }
    }

    fn load_settings(self) {
        spawn_local(async move {
            match futures::try_join!(client::call(GetSettings {}), client::call(GetBuild {})) {
                Ok((settings, build)) => {
                    set_if_changed(self.build, build);
                    set_if_changed(self.settings, Some(settings));
                }
                Err(error) => self.unreachable.set(Some(error)),
            }
        });
    }

    fn load_prompts(self) {
        spawn_local(async move {
            if let Ok(prompts) = client::call(ListPrompts {}).await {
                set_if_changed(self.prompts, prompts);
            }
        });
    }
}

pub fn set_if_changed<T: PartialEq + Send + Sync + 'static>(signal: RwSignal<T>, value: T) {
    if signal.try_with_untracked(|known| *known != value) == Some(true) {
        signal.set(value);
    }
}

fn route() -> String {
    let hash = window().location().hash().unwrap_or_default();
    js_sys::decode_uri_component(hash.trim_start_matches('#')).map(String::from).unwrap_or_default()
}

pub fn go(route: &str) {
    let _ = window().location().set_hash(&String::from(js_sys::encode_uri(route)));
}

/// One setting, tracked.
pub fn setting<T: Default>(read: impl Fn(&Settings) -> T) -> T {
    app().settings.with(|settings| settings.as_ref().map(read).unwrap_or_default())
}

pub fn update_setting(name: &str, value: Value) {
    run(UpdateSettings { patch: json!({ name: value }) });
}

/// The first part of a command's name, by which [`Event::Changed`] says what to fetch again.
pub fn topic(command_name: &str) -> &str {
    command_name.split('.').next().unwrap_or_default()
}

/// Makes the running effect run again when the data of `topic` changes.
pub fn track(topic: &str) {
    TOPICS.with_borrow_mut(|topics| topics.entry(topic.into()).or_default().clone()).track();
}

fn changed(topic: &str) {
    if matches!(topic, "settings" | "models") {
        app().load_settings();
    }
    if let Some(trigger) = TOPICS.with_borrow(|topics| topics.get(topic).cloned()) {
        trigger.notify();
    }
}

/// Sends a command that changes something, and refreshes the views of its topic.
pub async fn change<C: Command>(command: C) -> Result<C::Reply> {
    client::decode(send_change(Request::new(0, &command)).await?)
}

async fn send_change(request: Request) -> Result<Value> {
    let name = request.name.clone();
    let reply = client::send(request).await;
    changed(topic(&name));
    reply
}

/// [`change`], for a caller that needs no reply. A failure is shown.
pub fn run(command: impl Command) {
    run_request(Request::new(0, &command));
}

pub fn run_request(request: Request) {
    spawn_local(async move { report(send_change(request).await) });
}

/// [`run`], and then `done` with the reply.
pub fn run_then<C: Command>(command: C, done: impl FnOnce(C::Reply) + 'static) {
    spawn_local(async move { report(change(command).await.map(done)) });
}

pub fn report<T>(result: Result<T>) {
    if let Err(error) = result {
        fail(&error);
    }
}

/// Shows the error until the user dismisses it.
pub fn fail(error: &Error) {
    if error.code != Code::Stopped {
        app().toast.set(Some(Toast { text: error.message.clone(), is_error: true }));
    }
}

pub fn toast(text: impl Into<String>) {
    let toast = Some(Toast { text: text.into(), is_error: false });
    app().toast.set(toast.clone());
    browser::later(2500, move || {
        if app().toast.with_untracked(|shown| *shown == toast) {
            app().toast.set(None);
        }
    });
}
