//! Stopping redirects before they are sent.
//!
//! In Chrome, `declarativeNetRequest` blocks and `webRequest` tells what was blocked. Firefox does not tell, but lets
//! a `webRequest` listener block by itself.

use std::{cell::Cell, rc::Rc};

use async_trait::async_trait;
use futures::{
    FutureExt, StreamExt,
    channel::mpsc::{UnboundedReceiver, unbounded},
    future::{LocalBoxFuture, Shared, pending},
};
use protocol::{Browser, Result, TabId};
use runtime::{
    Env,
    ports::{Fence, RawPorts, Redirects},
};
use serde_json::{Value, json};
use url::Url;
use wasm_bindgen::JsValue;

use crate::{api, listener::Listener};

/// Session rules from this id on are this module's.
const FIRST_ID: u64 = 1_000_000;
const BLOCK: u64 = 1;
const ALLOW: u64 = 2;
const BAR: u64 = 3;
const LINGER_MS: u32 = 2_000;

pub fn install(env: &Rc<Env>, raw: &RawPorts) {
    if api::has("webRequest") {
        let swept = sweep().map(|next| Rc::new(Cell::new(next.unwrap_or(FIRST_ID * 2)))).boxed_local().shared();
        env.spawn(swept.clone().map(drop));
        raw.redirects.provide(Rc::new(Rules { browser: env.build.browser, next_id: swept }));
    }
}

struct Rules {
    browser: Browser,
    next_id: Shared<LocalBoxFuture<'static, Rc<Cell<u64>>>>,
}

/// Takes down the fences of a worker that died, and the bars of closed tabs. Returns the first free id.
async fn sweep() -> Result<u64> {
    let (rules, tabs) = (own_rules().await?, api::call("tabs.query", &[json!({})]).await?);
    let is_open =
        |rule: &Value| tabs.as_array().into_iter().flatten().any(|tab| tab["id"] == rule["condition"]["tabIds"][0]);
    let stale = rules.iter().filter(|rule| rule["priority"] != BAR || !is_open(rule));
    update(Vec::new(), stale.filter_map(id_of).collect()).await?;
    Ok(rules.iter().filter_map(id_of).max().map_or(FIRST_ID, |last| last + 1))
}

fn id_of(rule: &Value) -> Option<u64> {
    rule["id"].as_u64()
}

async fn own_rules() -> Result<Vec<Value>> {
    let rules = api::call("declarativeNetRequest.getSessionRules", &[]).await?;
    Ok(rules.as_array().into_iter().flatten().filter(|rule| id_of(rule) >= Some(FIRST_ID)).cloned().collect())
}

async fn update(add: Vec<Value>, remove: Vec<u64>) -> Result<()> {
    let change = json!({"addRules": add, "removeRuleIds": remove});
    api::call("declarativeNetRequest.updateSessionRules", &[change]).await.map(drop)
}

/// A rule for the top frame of one tab. `filter` is a `urlFilter`, in which a leading `|` anchors.
fn rule(id: u64, priority: u64, tab: TabId, filter: &str) -> Value {
    json!({
        "id": id,
        "priority": priority,
        "action": {"type": if priority == ALLOW { "allow" } else { "block" }},
        "condition": {"tabIds": [tab], "resourceTypes": ["main_frame"], "urlFilter": filter},
    })
}

fn fence_rules(tab: TabId, hosts: &[String], new_id: &dyn Fn() -> u64) -> Vec<Value> {
    let mut rules = vec![rule(new_id(), BLOCK, tab, "|http")];
    for host in hosts {
        // The prefix leaves out subdomains, and the domain leaves out `host:password@elsewhere`.
        for (scheme, end) in [("http", '/'), ("http", ':'), ("https", '/'), ("https", ':')] {
            let mut allow = rule(new_id(), ALLOW, tab, &format!("|{scheme}://{host}{end}"));
            allow["condition"]["requestDomains"] = json!([host]);
            rules.push(allow);
        }
    }
    rules
}

/// `^` matches a separator or the end, so that the rest of the host stays open to the user.
fn bar_filter(url: &str) -> String {
    protocol::text::prefix(&format!("|{}^", without_fragment(url)), 500).into()
}

fn host_of(url: &str) -> String {
    Url::parse(url)
        .ok()
        .and_then(|url| url.host_str().map(|host| host.trim_end_matches('.').into()))
        .unwrap_or_default()
}

#[async_trait(?Send)]
impl Redirects for Rules {
    fn location(&self, url: &str) -> LocalBoxFuture<'static, Option<String>> {
        let mut answers = Events::answers(url);
        let is_location =
            |header: &&Value| header["name"].as_str().is_some_and(|name| name.eq_ignore_ascii_case("location"));
        async move {
            answers.next().await?["responseHeaders"].as_array()?.iter().find(is_location)?["value"]
                .as_str()
                .map(Into::into)
        }
        .boxed_local()
    }

    async fn fence(&self, tab: TabId, url: &str, hosts: &[String]) -> Result<Box<dyn Fence>> {
        let next_id = self.next_id.clone().await;
        let new_id = || next_id.replace(next_id.get() + 1);
        let (stops, rules) = match self.browser {
            Browser::Chrome => (Events::blocked(tab, hosts), fence_rules(tab, hosts, &new_id)),
            Browser::Firefox => (Events::blocking(tab, hosts), Vec::new()),
        };
        let lifted = |rule: &&Value| {
            rule["priority"] == BAR
                && rule["condition"]["tabIds"][0] == tab
                && rule["condition"]["urlFilter"] == bar_filter(url)
        };
        let lifted = own_rules().await?.iter().filter(lifted).filter_map(id_of).collect();
        let ids = rules.iter().filter_map(id_of).collect();
        let fence = Raised { tab, ids, bar_id: new_id(), stops: Some(stops) };
        update(rules, lifted).await?;
        Ok(Box::new(fence))
    }
}

fn without_fragment(url: &str) -> &str {
    url.split_once('#').map_or(url, |(before, _)| before)
}

struct Raised {
    tab: TabId,
    ids: Vec<u64>,
    bar_id: u64,
    /// None once it is lowered.
    stops: Option<Events>,
}

#[async_trait(?Send)]
impl Fence for Raised {
    async fn stopped(&mut self) -> String {
        let stop = async { self.stops.as_mut()?.next().await?["url"].as_str().map(Into::into) };
        match stop.await {
            Some(url) => url,
            None => pending().await,
        }
    }

    async fn lower(mut self: Box<Self>, stopped: Option<&str>) -> Result<()> {
        let bar = |url| rule(self.bar_id, BAR, self.tab, &bar_filter(url));
        update(stopped.map(bar).into_iter().collect(), self.ids.clone()).await?;
        self.stops = None;
        Ok(())
    }
}

impl Drop for Raised {
    /// A stopped run leaves its load going, so the fence outlasts it for a moment.
    fn drop(&mut self) {
        if let Some(stops) = self.stops.take() {
            let ids = std::mem::take(&mut self.ids);
            wasm_bindgen_futures::spawn_local(async move {
                gloo::timers::future::TimeoutFuture::new(LINGER_MS).await;
                update(Vec::new(), ids).await.ok();
                drop(stops);
            });
        }
    }
}

/// The events of one `webRequest` listener, which is removed when this is dropped.
struct Events {
    _listener: Listener,
    queue: UnboundedReceiver<Value>,
}

impl Events {
    /// Queues the events that are `wanted`, and answers each of those with `reply`.
    fn of(event: &'static str, options: &[Value], reply: Value, wanted: impl Fn(&Value) -> bool + 'static) -> Self {
        let (sender, queue) = unbounded();
        let listener = Listener::new(event, options, move |[details, ..]| {
            let details = api::to_json(&details);
            if !wanted(&details) {
                return JsValue::UNDEFINED;
            }
            sender.unbounded_send(details).ok();
            if reply.is_null() { JsValue::UNDEFINED } else { api::to_js(&reply) }
        });
        Self { _listener: listener, queue }
    }

    /// The answers to the extension's own requests for `url`.
    fn answers(url: &str) -> Self {
        let options =
            [json!({"urls": ["<all_urls>"], "types": ["xmlhttprequest", "other"]}), json!(["responseHeaders"])];
        let (url, own) = (without_fragment(url).to_owned(), api::extension_url(""));
        Self::of("webRequest.onHeadersReceived", &options, Value::Null, move |answer| {
            let sender = answer["initiator"].as_str().or(answer["originUrl"].as_str()).unwrap_or_default();
            sender.starts_with(own.trim_end_matches('/')) && answer["url"].as_str().map(without_fragment) == Some(&url)
        })
    }

    fn blocked(tab: TabId, hosts: &[String]) -> Self {
        let hosts = hosts.to_vec();
        Self::of("webRequest.onErrorOccurred", &[top_frame_of(tab)], Value::Null, move |failure| {
            failure["error"] == "net::ERR_BLOCKED_BY_CLIENT" && leaves(failure, &hosts)
        })
    }

    fn blocking(tab: TabId, hosts: &[String]) -> Self {
        let (hosts, options) = (hosts.to_vec(), [top_frame_of(tab), json!(["blocking"])]);
        Self::of("webRequest.onBeforeRequest", &options, json!({"cancel": true}), move |request| {
            leaves(request, &hosts)
        })
    }

    async fn next(&mut self) -> Option<Value> {
        self.queue.next().await
    }
}

fn top_frame_of(tab: TabId) -> Value {
    json!({"urls": ["<all_urls>"], "types": ["main_frame"], "tabId": tab})
}

fn leaves(request: &Value, hosts: &[String]) -> bool {
    !hosts.contains(&host_of(request["url"].as_str().unwrap_or_default()))
}
