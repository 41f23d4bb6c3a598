use std::{any::Any, rc::Rc};

use async_trait::async_trait;
use protocol::{Result, TabId};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ConsoleMessage {
    /// Milliseconds since the Unix epoch.
    pub time: f64,
    /// `log`, `info`, `warning`, `error` or `debug`.
    pub level: String,
    pub text: String,
    /// The script and line, where they are known.
    pub place: String,
    /// The URL, or at least the origin, of the document that said it.
    pub document: String,
}

/// A request that has ended.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Exchange {
    /// Milliseconds since the Unix epoch.
    pub time: f64,
    pub duration_ms: f64,
    pub method: String,
    pub url: String,
    /// What the browser calls it: `document`, `fetch`, `image` and so on.
    pub kind: String,
    pub status: Option<u16>,
    pub error: Option<String>,
    pub bytes: u64,
    pub request_headers: Vec<(String, String)>,
    pub response_headers: Vec<(String, String)>,
    /// Bodies are kept only for what scripts request, and only if they are text of at most [`MAX_BODY_BYTES`].
    pub request_body: Option<String>,
    pub response_body: Option<String>,
    /// The URL of the document that asked.
    pub document: String,
}

pub const MAX_BODY_BYTES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Observation {
    Console(ConsoleMessage),
    Network(Box<Exchange>),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Listener {
    /// What it is on: `button#send`, `document`.
    pub owner: String,
    pub event: String,
    /// Any of `capture`, `once` and `passive`.
    pub options: Vec<&'static str>,
    pub source: String,
}

/// What a tab is told of its screen, in place of the truth. The default tells it nothing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Emulation {
    pub screen: Option<Screen>,
    /// `light` or `dark`.
    pub color_scheme: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Screen {
    pub width: u32,
    pub height: u32,
    pub pixel_ratio: f64,
    /// It has touch, a mobile user agent, and a viewport that follows the page's `<meta>`.
    pub mobile: bool,
}

/// Observation goes on until this is dropped.
pub type Watch = Box<dyn Any>;

/// The browser's developer tools, with no rule applied and no deadline.
#[async_trait(?Send)]
pub trait Inspector {
    /// Passes a tab's console messages and requests to `sink`. It may repeat messages from before it began.
    async fn watch(&self, tab: TabId, sink: Rc<dyn Fn(Observation)>) -> Result<Watch>;
    /// Brings a watch up to date, where the browser does not report messages as they come.
    async fn catch_up(&self, tab: TabId) -> Vec<ConsoleMessage>;
    /// Replaces the tab's emulation, which lasts until every result that was given for the tab is dropped.
    async fn emulate(&self, tab: TabId, emulation: &Emulation) -> Result<Watch>;
    /// As [`RunScript`](protocol::page::dev::RunScript), in the top frame. Fails with `UNSUPPORTED`, having run
    /// nothing, where that call must be used in its place.
    async fn evaluate(&self, tab: TabId, source: &str) -> Result<Option<String>>;
    /// The listeners on the element that has the attribute `marker` and, with `ancestors`, on those above it.
    async fn listeners(&self, tab: TabId, marker: &str, ancestors: bool) -> Result<Vec<Listener>>;
}
