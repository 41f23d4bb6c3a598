//! Calls that read a page: refs, settling, frames and queries. Those that answer with lines are in `ax::calls`.

use std::marker::PhantomData;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Access, PageCall};
use crate::{Ref, Result, page_call};

/// Lets the frame give out refs while it answers another call. The background keeps the tab's counter, since no
/// document lives as long as its tab.
#[derive(Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct Leased<C> {
    /// The first number that may be used.
    pub next: u32,
    /// The background never learned of the frame's refs from this number on, and may have given the numbers away.
    pub known: u32,
    /// The [`PageCall::NAME`] of `call`.
    pub name: String,
    pub call: Value,
    #[serde(skip)]
    kind: PhantomData<C>,
}

impl<C: PageCall> Leased<C> {
    pub fn new(next: u32, known: u32, call: &C) -> Self {
        let call = serde_json::to_value(call).expect("page calls are plain data");
        Self { next, known, name: C::NAME.into(), call, kind: PhantomData }
    }
}

pub const LEASED: &str = "leased";

impl<C: PageCall> PageCall for Leased<C> {
    const NAME: &'static str = LEASED;
    const ACCESS: Access = C::ACCESS;
    /// The first number that is still unused, and the inner call's answer.
    type Reply = (u32, Result<C::Reply>);
}

#[derive(Debug, Serialize, Deserialize)]
pub struct MarkShown {
    pub refs: Vec<Ref>,
}
page_call!(MarkShown => (), "shown", Read);

/// Those of `refs` whose elements are in this frame now.
#[derive(Debug, Serialize, Deserialize)]
pub struct PresentRefs {
    pub refs: Vec<Ref>,
}
page_call!(PresentRefs => Vec<Ref>, "present_refs", Read);

/// What changes from now on is the effect of an action.
#[derive(Debug, Serialize, Deserialize)]
pub struct BeginAction {}
page_call!(BeginAction => (), "begin", Read);

/// Answers at once. The background does the waiting, because a hidden tab's timers are throttled.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetPulse {
    /// Whether the view has changed is looked into only once the page has been still for this long.
    pub quiet_ms: u32,
}
page_call!(GetPulse => Pulse, "pulse", Read);

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Pulse {
    pub still_ms: u32,
    pub changed: bool,
    /// No timer, frame callback or request of the present action is left to change anything.
    pub idle: bool,
}

/// Lists the document's frame elements, which gives each a ref.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetFraming {}
page_call!(GetFraming => Vec<(Ref, Placement)>, "framing", Read);

/// What ties a frame element to the browser's frame, which no API of Chrome's tells.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Placement {
    /// The place in the parent's `window.frames`, which leaves out frames in shadow roots.
    pub index: Option<u32>,
    pub url: String,
    pub name: String,
    pub size: (i32, i32),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct GetSelection {}
page_call!(GetSelection => String, "selection", Read);

#[derive(Debug, Serialize, Deserialize)]
pub struct Query {
    /// Looks inside shadow roots. `a >>> b` looks for `b` inside the roots of `a`.
    pub selector: String,
    pub only_hosts: bool,
    pub limit: usize,
}
page_call!(Query => Matches, "query", Read);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Matches {
    pub total: usize,
    pub elements: Vec<Match>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Match {
    pub target: Option<Ref>,
    pub tag: String,
    pub id: String,
    pub role: String,
    pub name: String,
    pub visible: bool,
    /// The masked value of a field, or the start of the text of what has no name.
    pub text: String,
    /// `open` or `closed` for a shadow host, and otherwise empty.
    pub shadow: String,
}

/// The addresses of links, in the order asked. Empty for what has none.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetAddresses {
    pub refs: Vec<Ref>,
}
page_call!(GetAddresses => Vec<String>, "addresses", Read);
