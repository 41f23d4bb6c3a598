use std::{any::Any, rc::Rc};

use async_trait::async_trait;
use protocol::{FrameId, Result, TabId, input::InputEvent};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InputScope {
    Absent,
    /// It neither drags nor inserts text, and hears of no dialog.
    ClicksAndKeys,
    Whole,
}

/// Trusted input. Where no host provides it, or it fails, the content module makes synthetic events.
#[async_trait(?Send)]
pub trait Input {
    fn scope(&self) -> InputScope {
        InputScope::Whole
    }
    /// Gets ready to send to the tab, or says why it cannot. It holds the tab while a [`Driver::watch`] does.
    async fn prepare(&self, tab: TabId) -> Result<()>;
    /// Sends events, with points in the top frame's viewport. All leave at once, so dropping the future cannot leave
    /// a key or a button down. It resolves when the page has handled them, which a dialog can hold up for ever.
    /// Fails with `OUTCOME_UNKNOWN` if some may have arrived. After any other failure, none has.
    async fn send(&self, tab: TabId, events: &[InputEvent]) -> Result<()>;
    /// Brackets an action. Meanwhile a file chooser is reported as [`TabEvent::FileChooser`] and does not open.
    fn set_acting(&self, tab: TabId, on: bool);
}

/// Events are reported until this is dropped.
pub type Watching = Box<dyn Any>;

/// What acting needs of the browser beyond [`Tabs`](super::Tabs), with no rule applied.
#[async_trait(?Send)]
pub trait Driver {
    fn watch(&self, tab: TabId, report: Rc<dyn Fn(TabEvent)>) -> Watching;
    /// Where the content module stands in for dialogs, what it names a watched tab by.
    fn dialog_key(&self, tab: TabId) -> Option<String>;
    /// Answers the dialog of the last [`TabEvent::DialogOpened`].
    async fn answer_dialog(&self, tab: TabId, accept: bool, text: &str) -> Result<()>;
    /// One step through the tab's history, as the browser's own buttons take it.
    async fn step_history(&self, tab: TabId, back: bool) -> Result<()>;
    async fn reload(&self, tab: TabId) -> Result<()>;
    async fn window(&self, window: i64) -> Result<Window>;
    async fn resize_window(&self, window: i64, size: (u32, u32), left: Option<i32>, top: Option<i32>) -> Result<()>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Window {
    pub left: i64,
    pub top: i64,
    pub width: i64,
    pub height: i64,
    /// `normal`, `minimized`, `maximized` or `fullscreen`.
    pub state: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Dialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub kind: String,
    pub message: String,
    /// What a prompt offers as its answer.
    pub default: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TabEvent {
    /// A request for data, script, style or a subframe's document.
    RequestStarted {
        id: String,
    },
    /// `failure` is an HTTP status or a network error.
    RequestEnded {
        id: String,
        method: String,
        url: String,
        failure: Option<String>,
    },
    /// The HTTP status of the top frame's document.
    DocumentStatus(u16),
    Navigation {
        frame: FrameId,
        url: String,
        stage: Stage,
    },
    TabOpened {
        tab: TabId,
        url: String,
    },
    /// Browsers do not say which tab a download came from, so this is any download.
    Download {
        id: i64,
        url: String,
        referrer: String,
    },
    /// A server wants a password, and the browser asks the user for it.
    SignInAsked {
        request: String,
        host: String,
        /// The request is for the top frame's document.
        for_page: bool,
    },
    /// The page's process has died.
    Crashed,
    DialogOpened(Dialog),
    DialogClosed,
    FileChooser,
    /// The user pressed Cancel on the browser's debugging bar.
    Cancelled,
    Closed,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stage {
    Started,
    Committed,
    /// `DOMContentLoaded`.
    Parsed,
    Loaded,
    /// The URL changed within the document.
    SameDocument,
    /// It was replaced, cancelled, or turned out to be a download.
    Aborted,
    Failed(String),
}
