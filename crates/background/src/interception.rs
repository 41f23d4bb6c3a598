//! The one list of what Chrome pauses in a tab. `Fetch.enable` replaces every earlier pattern, so nothing else calls it.

use std::{cell::RefCell, collections::BTreeSet};

use protocol::{Result, TabId};
use serde_json::{Value, json};

use crate::debugger;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Pause {
    /// Requests for documents and data, before they leave.
    Requests,
    /// Documents, when their headers have come.
    Responses,
}

thread_local!(static PAUSED: RefCell<BTreeSet<(TabId, Pause)>> = RefCell::default());

/// Sends the change now. The result says when it has taken effect.
pub fn set(tab: TabId, pause: Pause, on: bool) -> impl Future<Output = Result<Value>> {
    let patterns: Vec<Value> = PAUSED.with_borrow_mut(|paused| {
        if on {
            paused.insert((tab, pause));
        } else {
            paused.remove(&(tab, pause));
        }
        paused.iter().filter(|(paused_tab, _)| *paused_tab == tab).flat_map(|(_, pause)| patterns(*pause)).collect()
    });
    match patterns.is_empty() {
        true => debugger::start(tab, "Fetch.disable", json!({})),
        false => debugger::start(tab, "Fetch.enable", json!({"patterns": patterns})),
    }
}

/// Whether what `Fetch.requestPaused` tells of has already been answered.
pub fn is_response(paused: &Value) -> bool {
    !paused["responseStatusCode"].is_null() || !paused["responseErrorReason"].is_null()
}

/// For a command whose failure means only that the session has ended.
pub fn unawaited(sent: impl Future<Output = Result<Value>> + 'static) {
    wasm_bindgen_futures::spawn_local(async { drop(sent.await) });
}

fn patterns(pause: Pause) -> Vec<Value> {
    let (types, stage): (&[&str], _) = match pause {
        Pause::Requests => (&["Document", "XHR", "Fetch", "Ping"], "Request"),
        Pause::Responses => (&["Document"], "Response"),
    };
    types.iter().map(|kind| json!({"resourceType": kind, "requestStage": stage})).collect()
}
