//! Console messages, scripts and listeners, through the Chrome DevTools Protocol.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use async_trait::async_trait;
use protocol::{Result, TabId, bail, error};
use runtime::ports::{ConsoleMessage, Emulation, Inspector, Listener, Observation, Watch};
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use super::{chrome_emulation, chrome_network::Requests, items, level, text};
use crate::debugger::{self, send};

const OBJECT_GROUP: &str = "tabwright";
const SCRIPT_BUDGET_MS: u32 = 15_000;
/// An element, five of its ancestors, its document and its window.
const LINEAGE: &str = "function () { const all = [this];
    for (let up = this; all.length < 6 && (up = up.parentElement ?? up.parentNode?.host); ) all.push(up);
    return [...all, this.ownerDocument, this.ownerDocument.defaultView]; }";

pub struct Devtools;

#[async_trait(?Send)]
impl Inspector for Devtools {
    async fn watch(&self, tab: TabId, sink: Rc<dyn Fn(Observation)>) -> Result<Watch> {
        let (requests, console) = (Requests::new(tab, sink.clone()), Console::default());
        let subscription = debugger::subscribe(tab, move |method, params| {
            if method == debugger::DETACHED && params["reason"] != debugger::CANCELLED_BY_USER {
                spawn_local(async move { drop(send(tab, "Network.enable", json!({})).await.and(enable(tab).await)) });
            }
            requests.hear(method, params);
            console.hear(method, params).into_iter().for_each(|message| sink(Observation::Console(message)));
        });
        send(tab, "Network.enable", json!({})).await?;
        enable(tab).await?;
        Ok(Box::new(subscription))
    }

    async fn catch_up(&self, tab: TabId) -> Vec<ConsoleMessage> {
        // Events arrive in order with answers, so any command will do.
        send(tab, "Runtime.releaseObjectGroup", json!({"objectGroup": OBJECT_GROUP})).await.ok();
        Vec::new()
    }

    async fn emulate(&self, tab: TabId, emulation: &Emulation) -> Result<Watch> {
        chrome_emulation::start(tab, emulation).await
    }

    async fn evaluate(&self, tab: TabId, source: &str) -> Result<Option<String>> {
        debugger::attach(tab).await.map_err(|fault| protocol::Error { code: protocol::Code::NotApplied, ..fault })?;
        let params =
            json!({"expression": source, "awaitPromise": true, "returnByValue": true, "timeout": SCRIPT_BUDGET_MS});
        let answer = send(tab, "Runtime.evaluate", params).await;
        let answer = answer
            .map_err(|fault| error!(OutcomeUnknown, "The script was cut off. {} Look at the page.", fault.message))?;
        // The source catches what it throws as it runs, so an exception here means that it did not parse.
        Ok(answer.get("exceptionDetails").is_none().then(|| text(&answer["result"]["value"])))
    }

    async fn listeners(&self, tab: TabId, marker: &str, ancestors: bool) -> Result<Vec<Listener>> {
        let found = listeners(tab, marker, ancestors).await;
        send(tab, "Runtime.releaseObjectGroup", json!({"objectGroup": OBJECT_GROUP})).await.ok();
        send(tab, "DOM.disable", json!({})).await.ok();
        found
    }
}

/// Enabling each makes it repeat what the page has said so far.
async fn enable(tab: TabId) -> Result<()> {
    for command in ["Runtime.disable", "Runtime.enable", "Log.disable", "Log.enable"] {
        send(tab, command, json!({})).await?;
    }
    Ok(())
}

async fn listeners(tab: TabId, marker: &str, ancestors: bool) -> Result<Vec<Listener>> {
    send(tab, "DOM.getDocument", json!({"depth": 0})).await?;
    let search = send(tab, "DOM.performSearch", json!({"query": marker})).await?;
    if search["resultCount"] == 0 {
        bail!(StaleRef, "The element left the page. Look at the page again.");
    }
    let nodes =
        send(tab, "DOM.getSearchResults", json!({"searchId": search["searchId"], "fromIndex": 0, "toIndex": 1}))
            .await?;
    let element =
        send(tab, "DOM.resolveNode", json!({"nodeId": nodes["nodeIds"][0], "objectGroup": OBJECT_GROUP})).await?;
    let call = json!({"objectId": element["object"]["objectId"], "functionDeclaration": LINEAGE});
    let lineage = send(tab, "Runtime.callFunctionOn", call).await?;
    let owners =
        send(tab, "Runtime.getProperties", json!({"objectId": lineage["result"]["objectId"], "ownProperties": true}))
            .await?;
    let owners =
        items(&owners["result"]).map(|property| &property["value"]).filter(|owner| owner["objectId"].is_string());
    let mut found = Vec::new();
    for owner in owners.take(if ancestors { usize::MAX } else { 1 }) {
        let listed = send(tab, "DOMDebugger.getEventListeners", json!({"objectId": owner["objectId"]})).await?;
        found.extend(items(&listed["listeners"]).map(|listener| {
            Listener {
                owner: text(&owner["description"]),
                event: text(&listener["type"]),
                options: [("useCapture", "capture"), ("once", "once"), ("passive", "passive")]
                    .into_iter()
                    .filter_map(|(key, name)| (listener[key] == true).then_some(name))
                    .collect(),
                source: text(&listener["handler"]["description"]),
            }
        }));
    }
    Ok(found)
}

#[derive(Default)]
struct Console {
    /// The origins of the pages' own worlds. Those of extensions, ours among them, are absent.
    origins: RefCell<HashMap<i64, String>>,
}

impl Console {
    fn hear(&self, method: &str, params: &Value) -> Option<ConsoleMessage> {
        let origin = |id: &Value| self.origins.borrow().get(&id.as_i64()?).cloned();
        let time = params["timestamp"].as_f64().unwrap_or_default();
        match method {
            "Runtime.executionContextsCleared" => self.origins.borrow_mut().clear(),
            "Runtime.executionContextCreated" if params["context"]["auxData"]["isDefault"] == true => {
                self.origins.borrow_mut().insert(params["context"]["id"].as_i64()?, text(&params["context"]["origin"]));
            }
            "Runtime.consoleAPICalled" => {
                return Some(ConsoleMessage {
                    time,
                    level: level(params["type"].as_str()?),
                    text: items(&params["args"]).map(show).collect::<Vec<_>>().join(" "),
                    place: place(&params["stackTrace"]["callFrames"][0]),
                    document: origin(&params["executionContextId"])?,
                });
            }
            "Runtime.exceptionThrown" => {
                let details = &params["exceptionDetails"];
                let text = format!("{} {}", text(&details["text"]), show(&details["exception"]));
                let document = origin(&details["executionContextId"])?;
                return Some(ConsoleMessage { time, level: "error".into(), text, place: place(details), document });
            }
            "Log.entryAdded" => {
                let (entry, origins) = (&params["entry"], self.origins.borrow());
                return Some(ConsoleMessage {
                    time: entry["timestamp"].as_f64()?,
                    level: level(entry["level"].as_str()?),
                    text: text(&entry["text"]),
                    place: place(entry),
                    // The browser's own messages name no context, and the top frame's comes first.
                    document: origins.iter().min()?.1.clone(),
                });
            }
            _ => {}
        }
        None
    }
}

fn place(at: &Value) -> String {
    match (at["url"].as_str().unwrap_or_default(), at["lineNumber"].as_u64()) {
        (url, Some(line)) if !url.is_empty() => format!("{url}:{}", line + 1),
        (url, _) => url.into(),
    }
}

/// A remote object as the console would show it, one level deep.
fn show(object: &Value) -> String {
    let preview = items(&object["preview"]["properties"]);
    let value = |property: &Value| {
        if property["type"] == "string" { property["value"].to_string() } else { text(&property["value"]) }
    };
    match (&object["value"], object["subtype"].as_str()) {
        (Value::String(text), _) => text.clone(),
        (_, Some("array")) if object["preview"].is_object() => {
            format!("[{}]", preview.map(value).collect::<Vec<_>>().join(", "))
        }
        (_, None) if object["preview"].is_object() => {
            let pairs: Vec<_> =
                preview.map(|property| format!("{}: {}", text(&property["name"]), value(property))).collect();
            format!("{{{}}}", pairs.join(", "))
        }
        _ if object["description"].is_string() => text(&object["description"]),
        _ => object.get("value").map_or_else(|| text(&object["type"]), Value::to_string),
    }
}
