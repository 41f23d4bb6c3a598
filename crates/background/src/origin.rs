//! Takes the `Origin` header off the extension's own requests to a local model server.

use std::rc::Rc;

use async_trait::async_trait;
use runtime::ports::{OriginRewrite, RawPorts};
use serde_json::json;

use crate::api;

/// Session rules with ids up to this one are this module's.
const LAST_ID: u32 = 1000;

struct Rules;

pub fn install(raw: &RawPorts) {
    raw.origin_rewrite.provide(Rc::new(Rules));
}

#[async_trait(?Send)]
impl OriginRewrite for Rules {
    /// The rule is set again before each request, so it depends on nothing that an earlier worker did. If it cannot
    /// be set, the server's refusal tells the user what to do.
    async fn hide_origin(&self, url: &str) {
        let own = api::extension_url("");
        let id = url.bytes().fold(0, |hash, byte| (hash * 31 + u32::from(byte)) % LAST_ID) + 1;
        let rule = json!({
            "id": id,
            "action": {"type": "modifyHeaders", "requestHeaders": [{"header": "origin", "operation": "remove"}]},
            "condition": {
                "urlFilter": format!("|{url}|"),
                // Pages keep their origin, or any site could use the server.
                "initiatorDomains": [own.split('/').nth(2)],
                "resourceTypes": ["xmlhttprequest"],
            },
        });
        api::call("declarativeNetRequest.updateSessionRules", &[json!({"removeRuleIds": [id], "addRules": [rule]})])
            .await
            .ok();
    }
}
