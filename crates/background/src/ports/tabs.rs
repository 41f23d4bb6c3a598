use async_trait::async_trait;
use protocol::{Result, TabId, error};
use runtime::ports::{Tab, TabControl, Tabs};
use serde_json::{Value, json};

use crate::api;

pub struct BrowserTabs;

fn parse(tab: &Value) -> Tab {
    let text = |key: &str| tab[key].as_str().unwrap_or_default().to_owned();
    Tab {
        id: tab["id"].as_i64().unwrap_or(-1),
        window: tab["windowId"].as_i64().unwrap_or(-1),
        url: text("url"),
        title: text("title"),
        active: tab["active"] == true,
        loading: tab["status"] == "loading",
        discarded: tab["discarded"] == true,
        incognito: tab["incognito"] == true,
        opener: tab["openerTabId"].as_i64(),
    }
}

async fn query(filter: Value) -> Result<Vec<Tab>> {
    Ok(api::call("tabs.query", &[filter]).await?.as_array().into_iter().flatten().map(parse).collect())
}

#[async_trait(?Send)]
impl Tabs for BrowserTabs {
    async fn get(&self, tab: TabId) -> Result<Tab> {
        let found = api::call("tabs.get", &[json!(tab)]).await;
        Ok(parse(&found.map_err(|_| error!(NotFound, "Tab {tab} is not open. List the tabs, or open a new one."))?))
    }

    async fn list(&self) -> Result<Vec<Tab>> {
        query(json!({})).await
    }

    async fn active(&self) -> Result<Option<Tab>> {
        Ok(query(json!({"active": true, "lastFocusedWindow": true})).await?.pop())
    }
}

#[async_trait(?Send)]
impl TabControl for BrowserTabs {
    async fn open(&self, url: &str) -> Result<Tab> {
        Ok(parse(&api::call("tabs.create", &[json!({"url": url, "active": false})]).await?))
    }

    async fn navigate(&self, tab: TabId, url: &str) -> Result<()> {
        api::call("tabs.update", &[json!(tab), json!({"url": url})]).await.map(drop)
    }

    async fn activate(&self, tab: TabId) -> Result<()> {
        let window = self.get(tab).await?.window;
        api::call("tabs.update", &[json!(tab), json!({"active": true})]).await?;
        api::call("windows.update", &[json!(window), json!({"focused": true})]).await.map(drop)
    }

    async fn close(&self, tab: TabId) -> Result<()> {
        api::call("tabs.remove", &[json!(tab)]).await.map(drop)
    }
}
