//! Trusted clicks and keys in a launched Firefox, which the launcher sends for the extension.

use std::{
    cell::{OnceCell, RefCell},
    collections::HashMap,
    rc::{Rc, Weak},
};

use async_trait::async_trait;
use protocol::{
    Result, TabId,
    bridge::{
        Token,
        input::{InputOrder, MARK, PATH},
    },
    error,
    input::InputEvent,
};
use runtime::{
    Env,
    ports::{Http, HttpRequest, Input, InputScope},
};
use serde_json::json;

use crate::{api, bridge::launch_file};

const MAX_ANSWER_BYTES: usize = 1 << 16;

pub struct Lent {
    env: Weak<Env>,
    http: Rc<dyn Http>,
    launcher: OnceCell<Launcher>,
    /// The driver's name for each tab, which outlasts the tab's pages.
    contexts: RefCell<HashMap<TabId, String>>,
}

struct Launcher {
    port: u16,
    key: Token,
}

impl Lent {
    pub fn start(env: &Rc<Env>, http: Rc<dyn Http>) -> Rc<Self> {
        let lent =
            Rc::new(Self { env: Rc::downgrade(env), http, launcher: OnceCell::new(), contexts: RefCell::default() });
        let waiting = lent.clone();
        env.spawn(async move {
            if let Some(launch) = launch_file(waiting.http.clone()).await
                && let Some(key) = launch.input_key
            {
                waiting.launcher.get_or_init(|| Launcher { port: launch.port, key });
            }
        });
        lent
    }

    async fn order(&self, order: &InputOrder) -> Result<String> {
        let Launcher { port, key } =
            self.launcher.get().ok_or_else(|| error!(Unsupported, "Nothing launched this browser."))?;
        let mut request = HttpRequest::new("POST", format!("http://127.0.0.1:{port}{PATH}"));
        request.headers.push(("authorization".into(), format!("Bearer {}", key.reveal())));
        request.body = Some(json!(order).to_string().into_bytes());
        let answer = async {
            serde_json::from_slice(&self.http.send(request).await.ok()?.bytes(MAX_ANSWER_BYTES).await.ok()?).ok()
        };
        answer
            .await
            .unwrap_or_else(|| Err(error!(OutcomeUnknown, "The launcher did not answer. Look at the page first.")))
    }
}

#[async_trait(?Send)]
impl Input for Lent {
    fn scope(&self) -> InputScope {
        if self.launcher.get().is_some() { InputScope::ClicksAndKeys } else { InputScope::Absent }
    }

    async fn prepare(&self, tab: TabId) -> Result<()> {
        if self.contexts.borrow().contains_key(&tab) {
            return Ok(());
        }
        let mark = format!("t{}", self.env.upgrade().map(|env| env.random_id()).unwrap_or_default());
        // No page can take an important rule of the user's off itself, and so pass its mark on to another tab.
        let sheet =
            [json!({"target": {"tabId": tab}, "css": format!(":root{{{MARK}:{mark}!important}}"), "origin": "USER"})];
        api::call("scripting.insertCSS", &sheet)
            .await
            .map_err(|_| error!(Unsupported, "The tab could not be marked."))?;
        let found = self.order(&InputOrder::Find { mark }).await;
        api::fire("scripting.removeCSS", &sheet);
        self.contexts.borrow_mut().insert(tab, found?);
        Ok(())
    }

    async fn send(&self, tab: TabId, events: &[InputEvent]) -> Result<()> {
        let context = self.contexts.borrow().get(&tab).cloned().unwrap_or_default();
        let sent = self.order(&InputOrder::Send { context, events: events.into() }).await;
        sent.map(drop).inspect_err(|_| drop(self.contexts.borrow_mut().remove(&tab)))
    }

    /// The content module stands in for the file chooser, as it does for synthetic input.
    fn set_acting(&self, _: TabId, _: bool) {}
}
