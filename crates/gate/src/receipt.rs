//! Noting what each gesture really sent, for the receipt of a run.

use std::{
    cell::{Cell, RefCell},
    collections::VecDeque,
    rc::Rc,
};

use policy::{
    Place, Site,
    commit::{Act, Approved, request::Request},
};
use protocol::{
    Code, Result, TabId,
    ids::TOP_FRAME,
    page::guard::{Control, ControlKind, FindUndo},
    prompts::Card,
    receipt::{Change, Consent, Deed},
    safety::ActivityKind,
};
use runtime::{Session, ports::Frame};

use crate::{Cx, Output, Role, pages::call_page, secrets::scrub_change, state};

/// Nobody takes the changes of a bridge client, so only so many are kept.
const MAX_CHANGES: usize = 500;
const MAX_REQUESTS: usize = 20;
const UNDO_DEADLINE_MS: u64 = 1_000;

type Line = Rc<RefCell<Change>>;

/// What a session has changed since it was last asked.
#[derive(Default)]
pub(crate) struct Receipt {
    lines: RefCell<VecDeque<Line>>,
    /// The last gesture, if it was approved and has changed nothing yet. The page may be asking "Are you sure?".
    unsent: RefCell<Option<Rc<Doing>>>,
    /// Counts the input that has gone to pages.
    pub inputs: Cell<u64>,
    inputs_taken: Cell<u64>,
}

impl Receipt {
    fn add(&self, change: Change) -> Line {
        let (line, mut lines) = (Rc::new(RefCell::new(change)), self.lines.borrow_mut());
        lines.push_back(line.clone());
        if lines.len() > MAX_CHANGES {
            lines.pop_front();
        }
        line
    }

    fn strike(&self, doing: &Doing) {
        if let Some(line) = doing.line.take() {
            self.lines.borrow_mut().retain(|other| !Rc::ptr_eq(other, &line));
        }
    }
}

/// The changes since this was last called, oldest first. That of a call which has not ended is unsure.
pub fn take_changes(session: &Session) -> Vec<Change> {
    let receipt = &state::session(session).receipt;
    receipt.inputs_taken.set(receipt.inputs.get());
    receipt.lines.take().iter().map(|line| line.borrow().clone()).collect()
}

/// Whether any input has gone to a page since the changes were last taken.
pub fn has_acted(session: &Session) -> bool {
    let receipt = &state::session(session).receipt;
    receipt.inputs.get() > receipt.inputs_taken.get() || !receipt.lines.borrow().is_empty()
}

/// The approved gesture that has sent nothing so far, and that a later one may yet complete. It is in no receipt
/// until that is known.
pub fn take_unsent_change(session: &Session) -> Option<Change> {
    let doing = state::session(session).receipt.unsent.take()?;
    doing.withheld.take()
}

/// One gesture that was cleared.
pub(crate) struct Doing {
    pub site: Site,
    pub page_url: String,
    pub approved: Option<Approved>,
    tab: TabId,
    /// The name of its control, and the rows that were selected.
    name: String,
    subject: String,
    rows: Vec<String>,
    /// Its requests can be seen.
    watched: bool,
    inputs_before: u64,
    /// It may have caused a request, be that only a GET.
    requested: Cell<bool>,
    failed: Cell<bool>,
    line: RefCell<Option<Line>>,
    /// Its line, while the page may be asking for a confirmation.
    withheld: RefCell<Option<Change>>,
}

impl Doing {
    fn line(&self, session: &Session) -> Line {
        let new = || {
            let subject = if self.subject.starts_with(&self.name) { String::new() } else { self.subject.clone() };
            let deed = Deed { subject, ..Deed::of(&self.name) };
            let mut change = Change { site: self.site.to_string(), deed, unsure: true, ..Change::default() };
            if let Some(approved) = &self.approved {
                (change.deed, change.consent) = (approved.deed.clone(), approved.consent);
            }
            state::session(session).receipt.add(change)
        };
        self.line.borrow_mut().get_or_insert_with(new).clone()
    }

    /// A request that does `act` is leaving. A plain POST to another site is most often a tracker's.
    pub fn note_request(&self, session: &Session, request: &Request, act: Option<Act>) {
        let is_own = Place::of_url(&request.url).is_some_and(|to| to.site == self.site);
        let changes = act.is_some_and(|act| is_own || request.navigates || act != Act::Save);
        let is_submitted = self.approved.is_some() && is_own && request.method != "GET" && request.navigates;
        self.requested.set(self.requested.get() || act.is_some() || request.navigates || request.method == "GET");
        if changes || is_submitted {
            let line = self.line(session);
            let requests = &mut line.borrow_mut().requests;
            requests.extend((requests.len() < MAX_REQUESTS).then(|| request.line()));
        }
    }

    /// A request of it was held, and has been let go.
    pub fn note_consent(&self, session: &Session, deed: Deed, consent: Consent) {
        let line = self.line(session);
        let mut change = line.borrow_mut();
        if consent == Consent::Card || self.approved.is_none() {
            (change.deed, change.consent) = (deed, consent);
        }
    }

    /// A request names its records by number, and the page by name.
    pub fn describe_on(&self, card: &mut Card) {
        card.items.clone_from(&self.rows);
        match &self.rows[..] {
            [only] if card.deed.count == 0 => card.deed.subject.clone_from(only),
            [] if card.deed.count == 0 && !self.subject.is_empty() => card.deed.subject.clone_from(&self.subject),
            _ => {}
        }
        card.fields.extend((!self.name.is_empty()).then(|| ("Set off by".into(), self.name.clone())));
    }

    fn has_changed(&self) -> bool {
        self.line.borrow().as_ref().is_some_and(|line| !line.borrow().requests.is_empty())
    }
}

impl Cx {
    /// A gesture has been cleared. Requests are put down to it from now on.
    pub(crate) async fn begin_doing(
        &self,
        frame: &Frame,
        place: &Place,
        control: &Control,
        approved: Option<Approved>,
    ) {
        let receipt = &state::session(&self.session).receipt;
        // A page may ask for the name of what is to be deleted, and typing that is part of its question.
        let only_types = control.kind == ControlKind::Field && approved.is_none();
        if !only_types && let Some(change) = take_unsent_change(&self.session) {
            receipt.add(change);
        }
        let in_row = control.within == protocol::page::guard::Within::Row;
        // A click on mere text or into a field closes a picker, and neither says what the picker then saves.
        let is_text = control.kind == ControlKind::Other && control.name.split_whitespace().count() > 4;
        let is_entry = matches!(control.kind, ControlKind::Field | ControlKind::Editor);
        let says_nothing = (is_text || is_entry) && !in_row && self.spec.role == Role::Clicks;
        let doing = Rc::new(Doing {
            site: place.site.clone(),
            page_url: frame.url.clone(),
            tab: frame.tab,
            name: if says_nothing { String::new() } else { control.name.clone() },
            subject: if in_row { control.subject.clone() } else { String::new() },
            rows: if in_row { Vec::new() } else { control.selection.rows.clone() },
            watched: self.watch_requests(frame.tab).await,
            inputs_before: receipt.inputs.get(),
            requested: Cell::default(),
            failed: Cell::default(),
            line: RefCell::default(),
            withheld: RefCell::default(),
            approved,
        });
        if doing.approved.is_some() {
            doing.line(&self.session);
        }
        self.call.doing.borrow_mut().push(doing);
    }

    /// Takes over the approval of the last gesture, if that has changed nothing yet and `covers` this one.
    pub(crate) fn take_unsent(&self, covers: impl Fn(&Approved) -> bool) -> Option<Approved> {
        let unsent = &state::session(&self.session).receipt.unsent;
        let doing = unsent.borrow_mut().take_if(|doing| doing.approved.as_ref().is_some_and(&covers))?;
        doing.approved.clone()
    }

    /// A change that the call makes by a request or a script of its own.
    pub(crate) fn note_own_request(&self, site: &Site, deed: Deed, consent: Consent, request: String) {
        let requests = Vec::from_iter((!request.is_empty()).then_some(request));
        let change = Change { site: site.to_string(), deed, consent, requests, unsure: true, undo: None };
        self.call.own_changes.borrow_mut().push(state::session(&self.session).receipt.add(change));
    }

    /// A request of the last gesture failed, or has had no answer yet.
    pub fn note_unanswered(&self) {
        if let Some(doing) = self.call.doing.borrow().last() {
            doing.failed.set(true);
        }
    }

    /// Settles the lines of the call's gestures, and whether its commitment may be made again.
    pub(crate) async fn close_receipt(&self, result: &Result<Output>) {
        let refused = self.call.holding.has_refused();
        let is_sure =
            result.as_ref().err().is_none_or(|fault| !matches!(fault.code, Code::OutcomeUnknown | Code::Timeout));
        for line in self.call.own_changes.take() {
            line.borrow_mut().unsure = result.is_err();
            self.scrub_line(&line).await;
        }
        let all = self.call.doing.take();
        for (index, doing) in all.iter().enumerate() {
            self.close_doing(doing, index + 1 == all.len(), refused, is_sure).await;
        }
        let shows_page = result.as_ref().is_ok_and(|output| output.navigated || self.spec.role == Role::Looks);
        if shows_page && all.iter().all(|doing| doing.approved.is_none()) {
            self.allow_repeat().await;
        }
    }

    async fn close_doing(&self, doing: &Rc<Doing>, is_last: bool, refused: bool, is_sure: bool) {
        let receipt = &state::session(&self.session).receipt;
        let Some(line) = doing.line.borrow().clone() else { return };
        let never_sent = receipt.inputs.get() == doing.inputs_before && doing.watched;
        if !doing.has_changed() && (never_sent || (refused && is_last)) {
            receipt.strike(doing);
            return self.allow_repeat().await;
        }
        let is_silent = doing.watched && !doing.requested.get();
        line.borrow_mut().unsure = (doing.watched && !doing.has_changed()) || doing.failed.get() || !is_sure;
        self.scrub_line(&line).await;
        if is_silent && is_sure && !self.is_blocked(doing.tab) {
            self.allow_repeat().await;
        }
        if doing.has_changed() || !is_last {
            let deed = line.borrow().deed.to_string();
            let sent = format!("{deed} ({})", line.borrow().requests.join(", "));
            self.log(ActivityKind::Sent, &doing.site, if doing.has_changed() { &sent } else { &deed });
        } else {
            doing.withheld.replace(Some(line.borrow().clone()));
            receipt.strike(doing);
            receipt.unsent.replace(Some(doing.clone()));
        }
        if doing.has_changed() && is_last {
            let undo = self.find_undo(doing).await;
            line.borrow_mut().undo = undo;
        }
    }

    /// A dialog was dismissed, so the gesture that opened it came to nothing.
    pub(crate) async fn drop_unsent(&self) {
        if state::session(&self.session).receipt.unsent.take().is_some() {
            self.allow_repeat().await;
        }
    }

    async fn scrub_line(&self, line: &Line) {
        let mut change = line.borrow().clone();
        scrub_change(self, &mut change).await;
        line.replace(change);
    }

    async fn find_undo(&self, doing: &Doing) -> Option<String> {
        let top = self.env.ports.pages.frame(doing.tab, TOP_FRAME).await.ok()?;
        Place::of_url(&top.url).filter(|now| now.site == doing.site)?;
        call_page(&self.env, UNDO_DEADLINE_MS, &top, &FindUndo {}).await.ok()?
    }
}
