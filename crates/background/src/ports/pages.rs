//! Reaching the content module, which is injected on first use of each document.

use std::{
    cell::{Cell, RefCell},
    pin::pin,
    rc::Rc,
};

use async_trait::async_trait;
use futures::{
    FutureExt,
    future::{LocalBoxFuture, Shared, WeakShared, select},
};
use gloo::timers::future::TimeoutFuture;
use protocol::{Error, FrameId, Result, TabId, bail, error, ids::TOP_FRAME, page::view::Placement};
use runtime::ports::{Frame, PageLink, Pages, Tabs};
use serde_json::{Value, json};

use super::{
    line::{self, Delivery},
    tabs::BrowserTabs,
};
use crate::{api, debugger::within, listener::Listener};

/// The two forms of the content module. Each script evaluates to whether the module now runs: Chrome refuses the
/// first under a strict content security policy.
const FORMS: [&str; 2] = ["content-wasm.js", "content-js.js"];

const WAKE_POLL_MS: u32 = 50;
const REWAKE_POLLS: u32 = 10;
/// An error page never reports that it has loaded, so a tab that looks ready for this long is taken to be.
const READY_POLLS: u32 = 60;
const DEPARTURE_POLL_MS: u32 = 2_000;
/// Chrome can lose a script that is sent while a document is being set up. A second copy does no harm.
const INJECT_MS: u32 = 8_000;

// The tab and origin that last refused WebAssembly. Its next page is spared the attempt.
thread_local!(static LAST_STRICT: RefCell<Option<(TabId, String)>> = const { RefCell::new(None) });

type FrameToCome = LocalBoxFuture<'static, Result<Frame>>;
type Lookup = Shared<FrameToCome>;

thread_local!(static STARTING: RefCell<Vec<(Frame, WeakShared<FrameToCome>)>> = RefCell::default());

// The frame that was last asked for in this turn of the event loop. The fields of a form all ask at once.
thread_local!(static SOUGHT: RefCell<Option<((TabId, FrameId), Lookup)>> = const { RefCell::new(None) });

pub struct ContentScripts;

fn parse(tab: TabId, id: FrameId, frame: &Value) -> Frame {
    Frame {
        tab,
        id,
        parent: frame["parentFrameId"].as_i64().filter(|parent| *parent >= 0),
        url: frame["url"].as_str().unwrap_or_default().into(),
        document: frame["documentId"].as_str().map(str::to_owned),
    }
}

/// All that is known without `webNavigation`, which the read-only build lacks, or before a tab has a document.
async fn top_of(tab: TabId) -> Result<Frame> {
    Ok(Frame { tab, id: TOP_FRAME, url: BrowserTabs.get(tab).await?.url, ..Frame::default() })
}

async fn look_up(tab: TabId, id: FrameId) -> Result<Frame> {
    let found = api::call("webNavigation.getFrame", &[json!({"tabId": tab, "frameId": id})]).await;
    match found.ok().filter(Value::is_object).map(|frame| parse(tab, id, &frame)) {
        Some(frame) if id != TOP_FRAME || frame.document.as_deref().is_some_and(line::is_open) => Ok(frame),
        // Chrome still names the document of a discarded tab, which waking it replaces.
        Some(frame) if !BrowserTabs.get(tab).await.is_ok_and(|tab| tab.discarded) => Ok(frame),
        _ if id == TOP_FRAME => top_of(tab).await,
        _ => bail!(PageGone, "That frame is no longer in the page. Take a new snapshot."),
    }
}

#[async_trait(?Send)]
impl Pages for ContentScripts {
    async fn frame(&self, tab: TabId, id: FrameId) -> Result<Frame> {
        let lookup = SOUGHT.with_borrow_mut(|sought| match sought {
            Some((place, lookup)) if *place == (tab, id) => lookup.clone(),
            _ => {
                wasm_bindgen_futures::spawn_local(async { drop(SOUGHT.take()) });
                sought.insert(((tab, id), look_up(tab, id).boxed_local().shared())).1.clone()
            }
        });
        lookup.await
    }

    async fn frames(&self, tab: TabId) -> Result<Vec<Frame>> {
        let listed = api::call("webNavigation.getAllFrames", &[json!({"tabId": tab})]).await.unwrap_or_default();
        // Chrome also lists the documents of the back-forward cache, and prerendered ones.
        let live = |frame: &&Value| frame["documentLifecycle"].as_str().is_none_or(|state| state == "active");
        let mut frames: Vec<Frame> = (listed.as_array().into_iter().flatten().filter(live))
            .filter_map(|frame| Some(parse(tab, frame["frameId"].as_i64()?, frame)))
            .collect();
        if frames.is_empty() {
            frames.push(top_of(tab).await?);
        }
        frames.sort_by_key(|frame| frame.id);
        Ok(frames)
    }
}

#[async_trait(?Send)]
impl PageLink for ContentScripts {
    async fn send(&self, frame: &Frame, message: String) -> Result<String> {
        let answer = async {
            if let Some(answer) = deliver(frame, &message).await? {
                return Ok(answer);
            }
            let frame = &start_module(frame).await?;
            match deliver(frame, &message).await? {
                Some(answer) => Ok(answer),
                // Another call may have opened the line just before the module started.
                None => deliver(frame, &message).await?.ok_or_else(gone),
            }
        };
        match select(pin!(answer), pin!(departure(frame))).await.factor_first().0 {
            Err(_) if has_crashed(frame.tab).await => Err(crashed()),
            answer => answer,
        }
    }

    async fn start(&self, frame: &Frame) -> Result<()> {
        start_module(frame).await.map(drop)
    }

    async fn placement(&self, frame: &Frame) -> Result<Placement> {
        let answer = run_script(frame, "placement.js", "ISOLATED").await?;
        serde_json::from_str(answer.as_str().unwrap_or_default()).map_err(|_| gone())
    }

    async fn tap(&self, frame: &Frame) -> Result<()> {
        run_script(frame, "action-tap.js", "MAIN").await.map(drop)
    }
}

/// Gives the frame in which the module now runs. Calls that find it missing at the same time share one injection.
fn start_module(frame: &Frame) -> Lookup {
    let asleep = frame.clone();
    let start = async move {
        let frame = awake(&asleep).await?;
        match within(INJECT_MS, inject(&frame)).await {
            Some(injected) => injected?,
            None => inject(&frame).await?,
        }
        Ok(frame)
    };
    STARTING.with_borrow_mut(|starting| {
        starting.retain(|(_, start)| start.upgrade().is_some_and(|start| start.peek().is_none()));
        if let Some(shared) = starting.iter().find(|(known, _)| known == frame).and_then(|(_, start)| start.upgrade()) {
            return shared;
        }
        let shared = start.boxed_local().shared();
        starting.extend(shared.downgrade().map(|weak| (frame.clone(), weak)));
        shared
    })
}

/// Chrome calls a tab without a process unloaded. Firefox puts a page of its own in it.
async fn has_crashed(tab: TabId) -> bool {
    let found = api::call("tabs.get", &[json!(tab)]).await.unwrap_or_default();
    let top = ContentScripts.frame(tab, TOP_FRAME).await.unwrap_or_default();
    (found["status"] == "unloaded" && found["discarded"] == false) || top.url.starts_with("about:tabcrashed")
}

fn crashed() -> Error {
    error!(RestrictedPage, "The tab has crashed, and what was unsaved in it is lost. Reload it, or navigate.")
}

/// What the script evaluates to.
async fn run_script(frame: &Frame, file: &str, world: &str) -> Result<Value> {
    let target = match &frame.document {
        Some(id) => json!({"tabId": frame.tab, "documentIds": [id]}),
        None => json!({"tabId": frame.tab, "frameIds": [frame.id]}),
    };
    let script = json!({"target": target, "files": [file], "world": world, "injectImmediately": true});
    Ok(api::call("scripting.executeScript", &[script]).await?[0]["result"].clone())
}

/// Fails once the frame has another document. One that went into the back-forward cache neither answers nor refuses.
async fn departure(frame: &Frame) -> Result<String> {
    loop {
        TimeoutFuture::new(DEPARTURE_POLL_MS).await;
        if has_crashed(frame.tab).await {
            return Err(crashed());
        }
        let now = ContentScripts.frame(frame.tab, frame.id).await?;
        if frame.document.is_some() && now.document != frame.document && !BrowserTabs.get(frame.tab).await?.loading {
            return Err(gone());
        }
    }
}

/// A discarded tab has no document, so it is loaded again. The caller's deadline bounds the wait.
async fn awake(frame: &Frame) -> Result<Frame> {
    if frame.id != TOP_FRAME || !BrowserTabs.get(frame.tab).await?.discarded {
        return Ok(frame.clone());
    }
    let (mut idle_polls, mut ready_polls, reload) = (0, 0, [json!(frame.tab)]);
    let (loaded, _listener) = note_load(frame.tab);
    api::call("tabs.reload", &reload).await?;
    loop {
        TimeoutFuture::new(WAKE_POLL_MS).await;
        let found = api::call("webNavigation.getFrame", &[json!({"tabId": frame.tab, "frameId": TOP_FRAME})]).await;
        let (now, tab) = (parse(frame.tab, TOP_FRAME, &found.unwrap_or_default()), BrowserTabs.get(frame.tab).await?);
        // The tab has its address, and may call itself idle, before its document is there or is parsed.
        let looks_ready = !tab.discarded && !tab.loading && !matches!(now.url.as_str(), "" | "about:blank");
        ready_polls = if looks_ready { ready_polls + 1 } else { 0 };
        if looks_ready && (loaded.get() || ready_polls >= READY_POLLS) {
            // The gate has judged the old address, and a redirect may have led elsewhere.
            return if now.url == frame.url { Ok(now) } else { Err(gone()) };
        }
        // Chrome drops a reload that meets a load of its own, and the tab then still counts as discarded.
        idle_polls = if tab.discarded && !tab.loading { idle_polls + 1 } else { 0 };
        if idle_polls == REWAKE_POLLS {
            api::call("tabs.reload", &reload).await?;
        }
    }
}

/// Set once the top frame has loaded a page, for as long as the listener is kept.
fn note_load(tab: TabId) -> (Rc<Cell<bool>>, Listener) {
    let loaded = Rc::new(Cell::new(false));
    let noted = loaded.clone();
    let listener = Listener::of_details("webNavigation.onCompleted", &[], move |details| {
        if details["tabId"] == tab && details["frameId"] == TOP_FRAME && details["url"] != "about:blank" {
            noted.set(true);
        }
    });
    (loaded, listener)
}

/// The answer, or none if nothing in the document listens, in which case the message had no effect.
async fn deliver(frame: &Frame, message: &str) -> Result<Option<String>> {
    let delivery = match &frame.document {
        Some(document) if !api::has("runtime.getBrowserInfo") => line::send(frame, document, message).await,
        _ => send_alone(frame, message).await,
    };
    match delivery {
        Delivery::Answered(answer) => Ok(Some(answer)),
        Delivery::Unheard => Ok(None),
        Delivery::Lost => Err(gone()),
    }
}

/// For Firefox, and for a frame whose document is not known.
async fn send_alone(frame: &Frame, message: &str) -> Delivery {
    let to = frame.document.as_ref().map_or_else(|| json!({"frameId": frame.id}), |id| json!({"documentId": id}));
    match api::call_js("tabs.sendMessage", &[(frame.tab as f64).into(), message.into(), api::to_js(&to)]).await {
        Ok(answer) => answer.as_string().map_or(Delivery::Lost, Delivery::Answered),
        Err(fault) => Delivery::failed(&fault.message),
    }
}

async fn inject(frame: &Frame) -> Result<()> {
    let origin = (frame.tab, frame.url.split('/').take(3).collect::<String>());
    let known_strict = LAST_STRICT.with_borrow(|last| last.as_ref() == Some(&origin));
    for form in &FORMS[usize::from(known_strict)..] {
        match run_script(frame, form, "ISOLATED").await {
            Ok(runs) if runs == true => return Ok(()),
            Ok(_) => LAST_STRICT.set(Some(origin.clone())),
            Err(fault) => return Err(refusal(frame, &fault).await),
        }
    }
    Err(gone())
}

async fn refusal(frame: &Frame, fault: &Error) -> Error {
    if ContentScripts.frame(frame.tab, frame.id).await.ok().is_none_or(|now| now.document != frame.document) {
        return gone();
    }
    // The read-only build does not even learn the address of a page that it has not been let into.
    if frame.url.is_empty() && !api::has("webNavigation") {
        return error!(
            PermissionDenied,
            "This build reads a web page only after a click on its toolbar icon there. Ask the user to click it."
        );
    }
    let page = if frame.url.is_empty() { "this page" } else { &frame.url };
    let reason = fault.message.trim_end_matches('.');
    // Firefox's viewers for PDF and JSON are such pages.
    let advice = if page.starts_with("http") || page.starts_with("blob:") {
        "If it is a PDF or JSON, read or extract it. Otherwise go"
    } else {
        "Go"
    };
    error!(
        RestrictedPage,
        "The browser does not let extensions into {page} ({reason}). {advice} to an ordinary web page."
    )
}

fn gone() -> Error {
    error!(PageGone, "The page went away before it answered. Look at it again.")
}
