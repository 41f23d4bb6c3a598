//! WebCodex's tools, as calls of the bridge's own.

use std::collections::HashMap;

use protocol::{
    TabId,
    bridge::{ClientCall, ListedTab},
    calls::Output,
    error,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{Failure, cut, snapshot::Snapshot};
use crate::{client::Connection, home::hex, toolbox::budget};

/// With the cuts in [`describe`], this keeps a list of pages inside the runner's limits.
const MAX_PAGES: usize = 100;

type Outcome<T = Value> = Result<T, Failure>;

pub struct Plugin {
    connection: Connection,
    connected: bool,
    /// Each page's latest snapshot, until an action has used it.
    snapshots: HashMap<TabId, Snapshot>,
}

impl Plugin {
    pub fn new(connection: Connection) -> Self {
        connection.introduce("WebCodex");
        Self { connection, connected: false, snapshots: HashMap::new() }
    }

    /// `args` have been checked against the tool's schema.
    pub async fn call(&mut self, tool: &str, args: &Value) -> Outcome {
        match tool {
            "browser_status" => Ok(json!({"connected": self.connected && self.tabs().await.is_ok()})),
            "browser_connect" => {
                let tabs = self.tabs().await?;
                self.connected = true;
                Ok(json!({"connected": true, "page": tabs.iter().find(|tab| tab.active).map(describe)}))
            }
            "browser_disconnect" => {
                self.connection.disconnect().await;
                (self.connected, self.snapshots) = Default::default();
                Ok(json!({"connected": false}))
            }
            _ if !self.connected => Err(error!(NotConnected, "The plugin is not connected to a browser.").into()),
            "browser_tabs" => {
                let mut tabs = self.tabs().await?;
                tabs.sort_by_key(|tab| !tab.own);
                let pages: Vec<_> = tabs.iter().take(MAX_PAGES).map(describe).collect();
                Ok(json!({"pages": pages, "truncated": tabs.len() > MAX_PAGES}))
            }
            "browser_open" => self.open(&args["url"]).await,
            _ => {
                let page = self.page(&args["page_id"]).await?;
                self.call_on(&page, tool, args).await
            }
        }
    }

    async fn call_on(&mut self, page: &ListedTab, tool: &str, args: &Value) -> Outcome {
        let (tool, mut call) = match tool {
            "browser_snapshot" => return self.snapshot(page, args).await,
            "browser_screenshot" => return self.screenshot(page).await,
            "browser_navigate" => (tool, json!({"url": web_url(&args["url"])?})),
            "browser_reload" => ("browser_navigate", json!({"url": "reload"})),
            "browser_close_page" => ("browser_close_tab", json!({})),
            "browser_scroll" => {
                (tool, json!({"direction": args["direction"], "amount": args["pixels"].as_u64().unwrap_or(600)}))
            }
            "browser_press" => {
                self.current(page, args)?;
                ("browser_press_key", json!({"key": args["key"]}))
            }
            _ => {
                let element = self.current(page, args)?.element(&args["element_id"])?;
                match tool {
                    "browser_click" => (tool, json!({"ref": element})),
                    "browser_fill" => (tool, json!({"ref": element, "value": args["text"]})),
                    "browser_select_option" => ("browser_fill", json!({"ref": element, "value": args["value"]})),
                    _ => ("browser_fill", json!({"ref": element, "value": args["checked"].to_string()})),
                }
            }
        };
        self.snapshots.remove(&page.id);
        call["tab"] = page.id.into();
        let effect = self.send(tool, call).await.map_err(Failure::of_action)?.text;
        Ok(json!({
            "execution_state": "completed",
            "page_id": page_id(page),
            "needs_snapshot": true,
            "effect": cut(&effect, 4_000),
        }))
    }

    async fn send(&self, tool: &str, args: Value) -> protocol::Result<Output> {
        self.connection.send(&ClientCall { tool: tool.into(), args }).await
    }

    async fn tabs(&self) -> Outcome<Vec<ListedTab>> {
        let mut data = self.send("browser_get_tabs", json!({})).await?.data.unwrap_or_default();
        Ok(serde_json::from_value(data["tabs"].take())
            .map_err(|_| error!(Internal, "The list of tabs is malformed."))?)
    }

    async fn page(&self, id: &Value) -> Outcome<ListedTab> {
        let found = self.tabs().await?.into_iter().find(|tab| *id == page_id(tab));
        found.ok_or_else(|| {
            Failure::known("unknown_page", format!("No open page has the id {id}."), "Call browser_tabs.")
        })
    }

    async fn open(&self, url: &Value) -> Outcome {
        let opened = self.send("browser_new_tab", json!({"url": web_url(url)?})).await.map_err(Failure::of_action)?;
        let tab = opened.data.unwrap_or_default()["tab"].as_i64();
        match self.tabs().await.ok().into_iter().flatten().find(|listed| Some(listed.id) == tab) {
            Some(page) => Ok(json!({"execution_state": "completed", "page": describe(&page), "needs_snapshot": true})),
            None => Err(Failure::Unknown(error!(OutcomeUnknown, "The page was opened, and could not be found again."))),
        }
    }

    async fn snapshot(&mut self, page: &ListedTab, args: &Value) -> Outcome {
        let depth = args["max_depth"].as_u64().unwrap_or(12) as usize;
        let take = async |filter| -> Outcome<Snapshot> {
            let view = self
                .send(
                    "browser_snapshot",
                    json!({"tab": page.id, "filter": filter, "max_depth": depth.saturating_sub(1), "form": "listed"}),
                )
                .await?;
            Ok(Snapshot::of(&page.url, &view))
        };
        let asked = args["interactive_only"].as_bool();
        let mut snapshot = take(if asked == Some(true) { "interactive" } else { "all" }).await?;
        let compacted = asked.is_none() && snapshot.is_large();
        if compacted {
            snapshot = take("interactive").await?;
        }
        let result = json!({
            "page_id": page_id(page),
            "snapshot_id": snapshot.id,
            "snapshot_mode": if compacted || asked == Some(true) { "interactive" } else { "full" },
            "auto_compacted": compacted,
            "content_trust": "untrusted",
            "truncated": snapshot.truncated,
            "text": snapshot.text,
            "elements": snapshot.elements,
        });
        self.snapshots.insert(page.id, snapshot);
        Ok(result)
    }

    fn current(&self, page: &ListedTab, args: &Value) -> Outcome<&Snapshot> {
        let snapshot = self.snapshots.get(&page.id).filter(|snapshot| snapshot.serves(&args["snapshot_id"], &page.url));
        snapshot.ok_or_else(|| {
            Failure::stale("That snapshot has been used or replaced, is too old, or its page has changed.")
        })
    }

    async fn screenshot(&self, page: &ListedTab) -> Outcome {
        let unreadable = || error!(Internal, "The browser returned no readable image.");
        let image =
            self.send("browser_screenshot", json!({"tab": page.id})).await?.images.pop().ok_or_else(unreadable)?;
        let (path, bytes) = budget::keep_image(&self.connection.home, &image)?;
        let size = imagesize::blob_size(&bytes).map_err(|_| unreadable())?;
        Ok(json!({
            "page_id": page_id(page),
            "artifact_path": path.to_string_lossy(),
            "mime_type": image.mime,
            "bytes": bytes.len(),
            "width": size.width,
            "height": size.height,
            "sha256": hex(&Sha256::digest(&bytes)),
        }))
    }
}

fn page_id(tab: &ListedTab) -> String {
    format!("p{}", tab.id)
}

fn describe(tab: &ListedTab) -> Value {
    json!({
        "page_id": page_id(tab),
        "title": cut(&tab.title, 150),
        "url": cut(&tab.url, 300),
        "active": tab.active,
        "supported": is_web(&tab.url),
        "created_by_plugin": tab.own,
    })
}

fn is_web(url: &str) -> bool {
    url::Url::parse(url).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
}

/// `browser_navigate` would also take `back` or a bare host, which WebCodex's tools do not.
fn web_url(url: &Value) -> Outcome<&str> {
    let refusal = || Failure::known("invalid_argument", "Only HTTP(S) URLs open.", "Give a whole http or https URL.");
    url.as_str().filter(|url| is_web(url)).ok_or_else(refusal)
}
