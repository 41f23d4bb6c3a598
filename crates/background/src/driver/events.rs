//! A tab's requests, navigations, new tabs and downloads, from APIs that both browsers have.

use std::rc::Rc;

use protocol::{
    TabId,
    page::act::{CHOOSER_EVENT, DIALOG_PATH},
};
use runtime::ports::{Dialog, Stage, TabEvent};
use serde_json::{Value, json};

use crate::{
    debugger::{self, Subscription},
    listener::Listener,
};

type Report = Rc<dyn Fn(TabEvent)>;

/// The requests that a result can depend on. Images, media, fonts and beacons are left out.
const AWAITED: [&str; 4] = ["xmlhttprequest", "script", "stylesheet", "sub_frame"];

fn text(details: &Value, key: &str) -> String {
    details[key].as_str().unwrap_or_default().into()
}

pub fn listen(tab: TabId, report: &Report) -> Vec<Listener> {
    let on = |event, options: &[Value], translate: fn(TabId, &Value) -> Option<TabEvent>| {
        let report = report.clone();
        Listener::of_details(event, options, move |details| translate(tab, details).into_iter().for_each(&*report))
    };
    let requests = |types: &[&str]| json!({"urls": ["http://*/*", "https://*/*"], "tabId": tab, "types": types});
    vec![
        on("webRequest.onBeforeRequest", &[requests(&AWAITED)], |_, details| {
            (!text(details, "url").contains(DIALOG_PATH))
                .then(|| TabEvent::RequestStarted { id: text(details, "requestId") })
        }),
        on(
            "webRequest.onResponseStarted",
            &[requests(&["xmlhttprequest", "main_frame"]), json!(["responseHeaders"])],
            response,
        ),
        on("webRequest.onCompleted", &[requests(&AWAITED)], |_, details| Some(ended(details))),
        on("webRequest.onErrorOccurred", &[requests(&AWAITED)], |_, details| Some(ended(details))),
        on("webNavigation.onBeforeNavigate", &[], |tab, details| navigation(tab, details, Stage::Started)),
        on("webNavigation.onCommitted", &[], |tab, details| navigation(tab, details, Stage::Committed)),
        on("webNavigation.onDOMContentLoaded", &[], |tab, details| navigation(tab, details, Stage::Parsed)),
        on("webNavigation.onCompleted", &[], |tab, details| navigation(tab, details, Stage::Loaded)),
        on("webNavigation.onHistoryStateUpdated", &[], |tab, details| navigation(tab, details, Stage::SameDocument)),
        on("webNavigation.onReferenceFragmentUpdated", &[], |tab, details| {
            navigation(tab, details, Stage::SameDocument)
        }),
        on("webNavigation.onErrorOccurred", &[], |tab, details| {
            navigation(tab, details, network_error(details).map_or(Stage::Aborted, Stage::Failed))
        }),
        on("webNavigation.onCreatedNavigationTarget", &[], |tab, details| {
            let opened = details["tabId"].as_i64().filter(|_| details["sourceTabId"] == tab)?;
            Some(TabEvent::TabOpened { tab: opened, url: text(details, "url") })
        }),
        on("downloads.onCreated", &[], |_, item| {
            let (id, url, referrer) = (item["id"].as_i64()?, text(item, "url"), text(item, "referrer"));
            // Downloads that an extension started, ours included, are not the page's doing.
            item["byExtensionId"].is_null().then_some(TabEvent::Download { id, url, referrer })
        }),
        on("tabs.onRemoved", &[], |tab, removed| (*removed == tab).then_some(TabEvent::Closed)),
    ]
}

fn response(_: TabId, details: &Value) -> Option<TabEvent> {
    if details["type"] == "main_frame" {
        return Some(TabEvent::DocumentStatus(details["statusCode"].as_u64()? as u16));
    }
    // A subscription to server-sent events never completes.
    let streams = |header: &Value| text(header, "value").starts_with("text/event-stream");
    (details["method"] == "GET" && details["responseHeaders"].as_array()?.iter().any(streams)).then(|| ended(details))
}

fn ended(details: &Value) -> TabEvent {
    let status = details["statusCode"].as_u64().filter(|status| *status >= 400).map(|status| format!("HTTP {status}"));
    TabEvent::RequestEnded {
        id: text(details, "requestId"),
        method: text(details, "method"),
        url: text(details, "url"),
        failure: status.or_else(|| network_error(details)).filter(|_| details["type"] == "xmlhttprequest"),
    }
}

/// The error, unless the request was only called off.
fn network_error(details: &Value) -> Option<String> {
    // Firefox gives navigations a number: NS_BINDING_ABORTED, NS_BINDING_RETARGETED, NS_ERROR_PARSED_DATA_CACHED.
    const CALLED_OFF: [&str; 5] = ["ABORT", "CANCELLED", "2152398850", "2152398852", "2153578529"];
    const NUMBERED: [(&str, &str); 4] = [
        ("2152398861", "connection refused"),
        ("2152398862", "timed out"),
        ("2152398868", "connection reset"),
        ("2152398878", "unknown host"),
    ];
    let error = details["error"].as_str().filter(|error| !CALLED_OFF.iter().any(|mark| error.contains(mark)))?;
    Some(NUMBERED.iter().find(|(number, _)| error.contains(number)).map_or(error, |(_, words)| words).into())
}

fn navigation(tab: TabId, details: &Value, stage: Stage) -> Option<TabEvent> {
    let frame = details["frameId"]
        .as_i64()
        .filter(|_| details["tabId"] == tab && details["documentLifecycle"] != "prerender")?;
    Some(TabEvent::Navigation { frame, url: text(details, "url"), stage })
}

/// Shows the content module an input whose click it could not hear.
async fn show_chooser(tab: TabId, input: Value) -> protocol::Result<Value> {
    let node = debugger::start(tab, "DOM.resolveNode", json!({"backendNodeId": input})).await?;
    let show = format!("function () {{ dispatchEvent(new FocusEvent('{CHOOSER_EVENT}', {{relatedTarget: this}})) }}");
    let call = json!({"objectId": node["object"]["objectId"], "functionDeclaration": show});
    debugger::start(tab, "Runtime.callFunctionOn", call).await
}

/// Dialogs and file choosers, which Chrome reports only to a debugger.
pub fn from_debugger(tab: TabId, report: Report) -> Subscription {
    debugger::subscribe(tab, move |method, params| match method {
        "Page.javascriptDialogOpening" => {
            let [kind, message, default] = ["type", "message", "defaultPrompt"].map(|key| text(params, key));
            report(TabEvent::DialogOpened(Dialog { kind, message, default }));
        }
        "Page.fileChooserOpened" => {
            let (report, input) = (report.clone(), params["backendNodeId"].clone());
            wasm_bindgen_futures::spawn_local(async move {
                show_chooser(tab, input).await.ok();
                report(TabEvent::FileChooser);
            });
        }
        "Inspector.targetCrashed" => report(TabEvent::Crashed),
        debugger::DETACHED if params["reason"] == debugger::CANCELLED_BY_USER => report(TabEvent::Cancelled),
        // Without a session the dialog is the user's to answer, and nothing will say when they have.
        "Page.javascriptDialogClosed" | debugger::DETACHED => report(TabEvent::DialogClosed),
        _ => {}
    })
}
