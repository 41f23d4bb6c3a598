//! The ports that acting needs: trusted input, and the events of a tab.

mod dialogs;
mod events;
mod input;
mod lent;
mod replies;
mod sign_in;

use std::rc::Rc;

use async_trait::async_trait;
use protocol::{Result, TabId};
use runtime::{
    Env,
    ports::{Driver, RawPorts, TabEvent, Watching, Window},
};
use serde_json::json;

use crate::{api, debugger};

pub fn install(env: &Rc<Env>, raw: &RawPorts) {
    debugger::install(env);
    if debugger::is_available() {
        raw.input.provide(Rc::new(input::Trusted::default()));
    } else {
        dialogs::install();
        raw.input.provide(lent::Lent::start(env, raw.http.clone()));
    }
    replies::install();
    raw.replies.provide(Rc::new(replies::KeptReplies));
    raw.driver.provide(Rc::new(BrowserDriver));
}

struct BrowserDriver;

#[async_trait(?Send)]
impl Driver for BrowserDriver {
    fn watch(&self, tab: TabId, report: Rc<dyn Fn(TabEvent)>) -> Watching {
        let listeners = (events::listen(tab, &report), sign_in::listen(tab, &report), replies::watch(tab));
        if debugger::is_available() {
            Box::new((listeners, events::from_debugger(tab, report)))
        } else {
            Box::new((listeners, dialogs::Interceptor::new(tab, report)))
        }
    }

    fn dialog_key(&self, tab: TabId) -> Option<String> {
        dialogs::key(tab)
    }

    async fn answer_dialog(&self, tab: TabId, accept: bool, text: &str) -> Result<()> {
        if !debugger::is_available() {
            return dialogs::answer(tab, accept, text);
        }
        debugger::send(tab, "Page.handleJavaScriptDialog", json!({"accept": accept, "promptText": text}))
            .await
            .map(drop)
    }

    async fn step_history(&self, tab: TabId, back: bool) -> Result<()> {
        api::call(if back { "tabs.goBack" } else { "tabs.goForward" }, &[json!(tab)]).await.map(drop)
    }

    async fn reload(&self, tab: TabId) -> Result<()> {
        api::call("tabs.reload", &[json!(tab)]).await.map(drop)
    }

    async fn window(&self, window: i64) -> Result<Window> {
        let found = api::call("windows.get", &[json!(window)]).await?;
        let [left, top, width, height] = ["left", "top", "width", "height"].map(|key| found[key].as_i64().unwrap_or(0));
        Ok(Window { left, top, width, height, state: found["state"].as_str().unwrap_or("normal").into() })
    }

    async fn resize_window(&self, window: i64, size: (u32, u32), left: Option<i32>, top: Option<i32>) -> Result<()> {
        // A maximised window ignores new bounds.
        api::call("windows.update", &[json!(window), json!({"state": "normal"})]).await?;
        let mut bounds = json!({"width": size.0, "height": size.1});
        for (key, value) in [("left", left), ("top", top)] {
            value.inspect(|value| bounds[key] = json!(value));
        }
        api::call("windows.update", &[json!(window), bounds]).await.map(drop)
    }
}
