//! What has happened in a tab since an action began.

use std::collections::BTreeSet;

use protocol::{TabId, ids::TOP_FRAME};
use runtime::ports::{Dialog, Stage, TabEvent};

use super::Destination;

/// A tab that opens this long after an action is taken to be the user's doing.
const AFTERMATH_MS: u64 = 10_000;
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
    /// Kept until it is reported, since a tab can open after its action has returned.
    pub opened: Vec<Opened>,
    /// Why input is synthetic, as last told.
    pub fallback_told: Option<String>,
    pub action: ActionLog,
    earlier_requests: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Opened {
    pub tab: TabId,
    pub url: String,
    pub late: bool,
}

#[derive(Debug, Default)]
pub struct ActionLog {
    pub requests: BTreeSet<String>,
    /// Counts the requests that have ended.
    pub answers: u32,
    /// Method, URL and cause.
    pub failures: Vec<(String, String, String)>,
    pub navigation: Navigation,
    /// Id, URL and referrer.
    pub downloads: Vec<(i64, String, String)>,
    pub chooser: bool,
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
    pub parsed: bool,
    pub loaded: bool,
    pub same_document: bool,
    pub status: Option<u16>,
    pub failure: Option<String>,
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
        self.earlier_requests = std::mem::take(&mut self.action).requests;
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
        self.dialog.is_some() || self.closed || self.cancelled
    }

    /// Something has happened that is worth reporting even if the DOM stays as it is.
    pub fn is_eventful(&self) -> bool {
        self.opened.iter().any(|opened| !opened.late) || !self.action.downloads.is_empty() || self.action.chooser
    }

    pub fn apply(&mut self, event: TabEvent, now: u64) {
        let acting = self.idle_since.is_none();
        let action = &mut self.action;
        match event {
            TabEvent::DialogOpened(dialog) => self.dialog = Some(dialog),
            TabEvent::DialogClosed => self.dialog = None,
            TabEvent::Cancelled => self.cancelled = true,
            TabEvent::Closed => (self.closed, self.dialog) = (true, None),
            TabEvent::TabOpened { tab, url } if self.idle_since.is_none_or(|end| now < end + AFTERMATH_MS) => {
                push_capped(&mut self.opened, Opened { tab, url, late: !acting });
            }
            // A new tab's blank page can report its own load after the real one has been asked for.
            TabEvent::Navigation { url, .. } if url == "about:blank" => {}
            TabEvent::Navigation { frame: TOP_FRAME, url, stage } => {
                if stage == Stage::Committed {
                    action.requests.clear();
                    action.failures.clear();
                    (self.leaving, self.dialog) = (None, None);
                }
                action.navigation.advance(url, stage);
            }
            TabEvent::RequestStarted { id } if acting => drop(action.requests.insert(id)),
            TabEvent::RequestEnded { id, method, url, failure } if action.requests.contains(&id) => {
                action.requests.remove(&id);
                action.answers += 1;
                if let Some(cause) = failure {
                    push_capped(&mut action.failures, (method, url, cause));
                }
            }
            TabEvent::RequestEnded { id, .. } => drop(self.earlier_requests.remove(&id)),
            TabEvent::DocumentStatus(status) => action.navigation.status = Some(status),
            TabEvent::Download { id, url, referrer } if acting => {
                push_capped(&mut action.downloads, (id, url, referrer))
            }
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
        let site = |url: &str| policy::Place::of_url(url).map(|place| place.site);
        let is_setback = |(method, url, cause): &(String, String, String)| {
            site(url) == site(page_url) && !(method == "GET" && cause.contains("404"))
        };
        let navigation = &self.navigation;
        navigation.failure.is_some()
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
        assert_eq!(log.opened, [Opened { tab: 7, url: String::new(), late: true }]);
    }
}
