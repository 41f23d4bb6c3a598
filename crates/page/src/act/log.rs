//! What has happened in a tab since an action began.

use std::collections::BTreeSet;

use protocol::{TabId, ids::TOP_FRAME, page::news::Passed};
use runtime::ports::{Dialog, Frame, Stage, TabEvent};

use super::Destination;

/// A tab that opens this long after an action is taken to be the user's doing.
const AFTERMATH_MS: u64 = 10_000;
/// A server may need this long to make a file, and a page to save what was typed.
const LATE_MS: u64 = 120_000;
const MAX_ENTRIES: usize = 10;

#[derive(Debug, Default)]
pub struct Log {
    pub dialog: Option<Dialog>,
    /// Where a navigation was going when the page objected to being left.
    pub leaving: Option<Destination>,
    pub cancelled: bool,
    pub closed: bool,
    /// When the last action ended, or none while one runs.
    pub idle_since: Option<u64>,
    /// The tabs that an action opened, until they are reported.
    pub opened: Vec<Opened>,
    pub late: Late,
    /// The browser's own prompt for a password, for as long as it may be open.
    pub sign_in: Option<SignIn>,
    /// The PDFs inside the page, as last told.
    pub pdfs_told: Vec<String>,
    /// Why input is synthetic, as last told.
    pub fallback_told: Option<String>,
    pub action: ActionLog,
    earlier_requests: BTreeSet<String>,
    /// Where the tab was still going when this action began. That load ends when another takes its place.
    earlier_navigation: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Opened {
    pub tab: TabId,
    pub url: String,
}

/// What happened after an action had returned, until it is reported.
#[derive(Debug, Default)]
pub struct Late {
    pub tabs: Vec<Opened>,
    pub downloads: Vec<Download>,
    pub failures: Vec<Failure>,
    /// Those of documents that have been left.
    pub messages: Vec<(Frame, Passed)>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Download {
    pub id: i64,
    pub url: String,
    pub referrer: String,
}

impl Download {
    /// Browsers do not say which tab a download came from.
    pub fn is_from(&self, page_url: &str) -> bool {
        same_site(&self.url, page_url)
            || same_site(&self.referrer, page_url)
            || (self.referrer.is_empty() && self.url.starts_with("data:"))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub method: String,
    pub url: String,
    pub cause: String,
}

impl Failure {
    pub fn is_from(&self, page_url: &str) -> bool {
        same_site(&self.url, page_url)
    }

    fn is_refused_write(&self) -> bool {
        self.method != "GET" && self.cause.starts_with("HTTP")
    }
}

fn same_site(url: &str, other: &str) -> bool {
    let site = |url| policy::Place::of_url(url).map(|place| place.site);
    site(url).is_some() && site(url) == site(other)
}

#[derive(Clone, Debug, PartialEq)]
pub struct SignIn {
    pub request: String,
    pub host: String,
}

#[derive(Debug, Default)]
pub struct ActionLog {
    pub requests: BTreeSet<String>,
    /// Counts the requests that have ended.
    pub answers: u32,
    pub failures: Vec<Failure>,
    pub navigation: Navigation,
    pub downloads: Vec<Download>,
    pub chooser: bool,
    pub crashed: bool,
}

/// Of the top frame.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Navigation {
    /// The URL of a navigation that has started and not yet ended.
    pub pending: Option<String>,
    /// The browser reported an abort. Firefox also does so when it only moves the load to another process.
    pub aborted: bool,
    /// Counts new documents.
    pub commits: u32,
    /// When the latest began to arrive.
    pub committed_at: u64,
    pub parsed: bool,
    pub loaded: bool,
    pub same_document: bool,
    pub status: Option<u16>,
    pub failure: Option<String>,
    /// It has led to the browser's prompt for a password.
    pub needs_sign_in: bool,
}

impl Navigation {
    pub fn is_under_way(&self) -> bool {
        self.failure.is_none() && (self.pending.is_some() || (self.commits > 0 && !self.parsed))
    }

    pub fn has_begun(&self) -> bool {
        self.pending.is_some() || self.commits > 0 || self.same_document || self.failure.is_some() || self.aborted
    }

    fn advance(&mut self, url: String, stage: Stage) {
        match stage {
            Stage::Started => (self.pending, self.aborted, self.failure) = (Some(url), false, None),
            Stage::Committed => {
                (self.pending, self.aborted, self.parsed, self.loaded) = (None, false, false, false);
                self.commits += 1;
            }
            // Without a commit, these belong to the document that was there before.
            Stage::Parsed => self.parsed |= self.commits > 0,
            Stage::Loaded if self.commits > 0 => (self.parsed, self.loaded) = (true, true),
            Stage::Loaded => {}
            Stage::SameDocument => {
                self.same_document = true;
                self.pending.take_if(|pending| *pending == url);
            }
            Stage::Aborted => self.aborted = true,
            Stage::Failed(cause) => (self.pending, self.failure) = (None, Some(cause)),
        }
    }
}

impl Log {
    pub fn begin_action(&mut self) {
        let ActionLog { requests, navigation, .. } = std::mem::take(&mut self.action);
        self.earlier_requests = requests;
        self.earlier_navigation = navigation.pending.filter(|_| !navigation.aborted);
        self.idle_since = None;
        if self.dialog.is_none() {
            self.leaving = None;
        }
    }

    /// Makes the requests that the last action left open this one's own.
    pub fn take_over_requests(&mut self) {
        self.action.requests.append(&mut self.earlier_requests);
    }

    /// Nothing more can be learnt from the page for now.
    pub fn is_blocked(&self) -> bool {
        self.dialog.is_some()
            || self.closed
            || self.cancelled
            || self.action.crashed
            || self.action.navigation.needs_sign_in
    }

    /// Something has happened that is worth reporting even if the DOM stays as it is.
    pub fn is_eventful(&self) -> bool {
        !self.opened.is_empty() || !self.action.downloads.is_empty() || self.action.chooser
    }

    pub fn note_left(&mut self, frame: &Frame, passed: &[Passed]) {
        for message in passed {
            push_capped(&mut self.late.messages, (frame.clone(), message.clone()));
        }
    }

    pub fn apply(&mut self, event: TabEvent, now: u64) {
        let acting = self.idle_since.is_none();
        let is_recent = self.idle_since.is_some_and(|end| now < end + LATE_MS);
        let action = &mut self.action;
        match event {
            TabEvent::DialogOpened(dialog) => self.dialog = Some(dialog),
            TabEvent::DialogClosed => self.dialog = None,
            TabEvent::Cancelled => self.cancelled = true,
            TabEvent::Closed => (self.closed, self.dialog) = (true, None),
            TabEvent::TabOpened { tab, url } if self.idle_since.is_none_or(|end| now < end + AFTERMATH_MS) => {
                push_capped(if acting { &mut self.opened } else { &mut self.late.tabs }, Opened { tab, url });
            }
            // A new tab's blank page can report its own load after the real one has been asked for.
            TabEvent::Navigation { url, .. } if url == "about:blank" => {}
            TabEvent::Navigation { frame: TOP_FRAME, url, stage: Stage::Aborted | Stage::Failed(_) }
                if self.earlier_navigation.as_ref() == Some(&url) =>
            {
                self.earlier_navigation = None;
            }
            TabEvent::Navigation { frame: TOP_FRAME, url, stage } => {
                if stage == Stage::Committed {
                    self.earlier_navigation = None;
                    action.requests.clear();
                    // Leaving cuts requests off, but a page may also reload over a save that was refused.
                    action.failures.retain(Failure::is_refused_write);
                    action.navigation.committed_at = now;
                    (self.leaving, self.dialog) = (None, None);
                }
                if stage == Stage::Started {
                    self.sign_in = None;
                }
                action.navigation.advance(url, stage);
            }
            TabEvent::RequestStarted { id } if acting => drop(action.requests.insert(id)),
            TabEvent::RequestEnded { id, method, url, failure } => {
                self.sign_in.take_if(|sign_in| sign_in.request == id);
                let (is_own, is_earlier) = (action.requests.remove(&id), self.earlier_requests.remove(&id));
                action.answers += u32::from(is_own);
                // A page that polls may fail at it all the time, but one that saves must not.
                let was_set_off = is_own || is_earlier || (is_recent && method != "GET");
                if let Some(cause) = failure.filter(|_| was_set_off) {
                    let list = if is_own && acting { &mut action.failures } else { &mut self.late.failures };
                    push_capped(list, Failure { method, url, cause });
                }
            }
            TabEvent::DocumentStatus(status) => {
                action.navigation.status = Some(status);
                self.sign_in.take_if(|_| status < 400);
            }
            TabEvent::Download { id, url, referrer } if acting || is_recent => {
                let list = if acting { &mut action.downloads } else { &mut self.late.downloads };
                push_capped(list, Download { id, url, referrer });
            }
            TabEvent::SignInAsked { request, host, for_page } => {
                // It stays open until the user has answered.
                action.requests.remove(&request);
                action.navigation.needs_sign_in |= for_page;
                self.sign_in = Some(SignIn { request, host });
            }
            TabEvent::Crashed => (action.crashed, self.dialog) = (true, None),
            TabEvent::FileChooser => action.chooser = true,
            _ => {}
        }
    }
}

fn push_capped<T>(list: &mut Vec<T>, entry: T) {
    if list.len() < MAX_ENTRIES {
        list.push(entry);
    }
}

impl ActionLog {
    /// Whether the site itself refused or lost something. A missing picture or optional file is no setback.
    pub fn has_failed(&self, page_url: &str) -> bool {
        let is_setback = |failure: &Failure| {
            failure.is_from(page_url) && !(failure.method == "GET" && failure.cause.contains("404"))
        };
        let navigation = &self.navigation;
        navigation.failure.is_some()
            || navigation.needs_sign_in
            || navigation.status.is_some_and(|status| status >= 400)
            || self.failures.iter().any(is_setback)
    }
}
#[cfg(test)]
mod tests {
    use super::*;

    fn navigation_after(stages: &[Stage]) -> Navigation {
        let mut log = Log::default();
        for stage in stages {
            log.apply(
                TabEvent::Navigation { frame: TOP_FRAME, url: "https://a.test/".into(), stage: stage.clone() },
                0,
            );
        }
        log.action.navigation
    }

    #[test]
    fn a_navigation_is_under_way_until_its_document_is_parsed() {
        use Stage::*;
        assert!(navigation_after(&[Started, Committed]).is_under_way());
        assert!(navigation_after(&[Started, Loaded, Committed]).is_under_way(), "that load was the old document's");
        assert!(navigation_after(&[Started, Aborted, Started]).is_under_way());
        assert!(navigation_after(&[Started, Committed, Parsed, Started]).is_under_way(), "a script redirects");
        assert!(!navigation_after(&[Started, Committed, Parsed]).is_under_way());
        assert!(!navigation_after(&[Started, Committed, Loaded]).is_under_way(), "a restored page is not parsed");
        assert!(!navigation_after(&[Started, Failed("refused".into())]).is_under_way());
        assert!(!navigation_after(&[Started, SameDocument]).is_under_way());
    }

    #[test]
    fn the_end_of_an_earlier_load_is_not_that_of_the_next() {
        let event = |url: &str, stage| TabEvent::Navigation { frame: TOP_FRAME, url: url.into(), stage };
        let mut log = Log::default();
        log.apply(event("https://a.test/slow", Stage::Started), 0);
        log.begin_action();
        log.apply(event("https://a.test/next", Stage::Started), 0);
        log.apply(event("https://a.test/slow", Stage::Failed("cut off".into())), 0);
        assert!(log.action.navigation.is_under_way());
        log.apply(event("https://a.test/next", Stage::Failed("refused".into())), 0);
        assert_eq!(log.action.navigation.failure.as_deref(), Some("refused"));
    }

    #[test]
    fn only_the_requests_of_the_action_count() {
        let ended = |id: &str| TabEvent::RequestEnded {
            id: id.into(),
            method: "POST".into(),
            url: "https://a.test/save".into(),
            failure: Some("HTTP 500".into()),
        };
        let mut log = Log::default();
        log.apply(TabEvent::RequestStarted { id: "earlier".into() }, 0);
        log.begin_action();
        log.apply(TabEvent::RequestStarted { id: "ours".into() }, 0);
        log.apply(ended("earlier"), 0);
        assert_eq!((log.action.requests.len(), log.action.failures.len()), (1, 0));
        log.apply(ended("ours"), 0);
        assert_eq!((log.action.requests.len(), log.action.failures.len()), (0, 1));
    }

    #[test]
    fn a_tab_that_opens_long_after_an_action_is_the_users() {
        let mut log = Log { idle_since: Some(1_000), ..Log::default() };
        log.apply(TabEvent::TabOpened { tab: 7, url: String::new() }, 3_000);
        log.apply(TabEvent::TabOpened { tab: 8, url: String::new() }, 60_000);
        assert_eq!(log.late.tabs, [Opened { tab: 7, url: String::new() }]);
    }

    #[test]
    fn what_follows_an_action_outlasts_the_start_of_the_next() {
        let failed = |id: &str, method: &str| TabEvent::RequestEnded {
            id: id.into(),
            method: method.into(),
            url: format!("https://a.test/{id}"),
            failure: Some("HTTP 500".into()),
        };
        let download = |id| TabEvent::Download { id, url: "https://a.test/export".into(), referrer: String::new() };
        let mut log = Log::default();
        log.apply(TabEvent::RequestStarted { id: "slow".into() }, 0);
        log.idle_since = Some(5_000);
        for event in [failed("slow", "GET"), failed("poll", "GET"), failed("autosave", "POST"), download(1)] {
            log.apply(event, 9_000);
        }
        log.apply(download(2), 5_000 + LATE_MS);
        log.begin_action();
        let failures: Vec<_> = log.late.failures.iter().map(|failure| failure.url.as_str()).collect();
        assert_eq!(failures, ["https://a.test/slow", "https://a.test/autosave"]);
        assert_eq!(log.late.downloads.iter().map(|download| download.id).collect::<Vec<_>>(), [1]);
    }

    #[test]
    fn a_prompt_for_a_password_is_not_waited_for() {
        let asked = |for_page| TabEvent::SignInAsked { request: "7".into(), host: "a.test".into(), for_page };
        let mut log = Log::default();
        log.apply(TabEvent::RequestStarted { id: "7".into() }, 0);
        log.apply(asked(false), 0);
        assert!(log.action.requests.is_empty() && log.sign_in.is_some() && !log.is_blocked());
        log.apply(asked(true), 0);
        assert!(log.is_blocked());
        log.begin_action();
        assert!(!log.is_blocked() && log.sign_in.is_some(), "the tab can be sent elsewhere");
        log.apply(TabEvent::DocumentStatus(200), 0);
        assert_eq!(log.sign_in, None);
    }
}
