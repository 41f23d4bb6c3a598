//! Showing a commitment to the user before it is made.

use std::cell::{Cell, RefCell};

use futures::future::LocalBoxFuture;
use policy::{
    Place, Rule, Site,
    commit::{self, Act, Approved, Series, Trigger, request::Request},
    urls::WebUrl,
};
use protocol::{
    Ref, Result, bail,
    page::{
        Target,
        guard::{Control, Within},
    },
    prompts::{Answer, Card, Question, Remark},
    receipt::{Consent, Consequence, Spot},
    safety::Permission,
};
use runtime::{Env, Kind, Session, ports::Frame};

use crate::{Cx, Outline, Role, TargetArg, secrets::scrub_card, state};

/// A page that changes under this many cards in a row is given up on.
const MAX_CARDS: usize = 3;
const MAX_SERIES: usize = 50;

/// What earlier cards cover. A worker's death forgets it, and then the user is asked again.
#[derive(Default)]
pub(crate) struct Cover {
    /// The clicks that follow the present call in the model's turn.
    coming: RefCell<Vec<TargetArg>>,
    series: RefCell<Series>,
    /// Nothing but what is harmless may be done.
    rehearsing: Cell<bool>,
}

/// The one element that a description or a selector means at this moment.
pub type Finder = for<'a> fn(&'a Cx, TargetArg) -> LocalBoxFuture<'a, Option<Ref>>;

pub fn set_finder(env: &Env, finder: Finder) {
    state::worker(env).finder.set(Some(finder));
}

/// Says which calls are still to run in the model's turn, the next one first, so that one card can cover them.
pub fn expect_calls(session: &Session, calls: &[Outline]) {
    let goes_on = |call: &&Outline| matches!(call.role, Role::Clicks | Role::AnswersDialog);
    let cover = &state::session(session).cover;
    let series = Vec::from_iter(calls.iter().take_while(goes_on).take(MAX_SERIES));
    if series.is_empty() {
        cover.series.borrow_mut().approve_clicks(Vec::new());
    }
    cover.coming.replace(series.into_iter().skip(1).filter_map(|call| call.target.clone()).collect());
}

/// Before each row of a file that a person gave: `later` rows follow it. A card then also covers the same control,
/// once a row, and says so. No such cover is given for money.
pub fn expect_rows(session: &Session, later: usize) {
    state::session(session).cover.series.borrow_mut().begin_row(later);
}

/// From now on, whatever is not harmless fails with `STOPPED` in place of its card, whatever has been waived.
pub fn rehearse(session: &Session) {
    state::session(session).cover.rehearsing.set(true);
}

fn identity(target: &Target, control: &Control) -> String {
    format!("{target:?} {}", commit::fingerprint(control))
}

/// How a card that listed a click knows it again. A row's control has another ref once its list has been drawn anew.
fn listing(target: &Target, control: &Control) -> String {
    commit::row_fingerprint(control).unwrap_or_else(|| identity(target, control))
}

impl Cx {
    /// The caller says that what this call does is grave. That can add a card, and never remove one.
    pub fn expect_grave(&self) {
        self.call.said_grave.set(true);
    }

    /// Passes a gesture that is harmless, or that the user has agreed to.
    pub(crate) async fn clear_commitment(
        &self,
        frame: &Frame,
        place: &Place,
        target: &Target,
        mut control: Control,
        trigger: Trigger,
    ) -> Result<Option<Approved>> {
        let finance = self.is_finance(frame).await;
        for _ in 0..MAX_CARDS {
            let judged = commit::act_of(&control, trigger, finance);
            let Some(act) = commit::with_hint(judged, self.call.said_grave.get()) else { return Ok(None) };
            let shown = identity(target, &control);
            if self.book().await?.read().last_commitment.as_ref() == Some(&shown) && Rule::Commitment.holds() {
                bail!(
                    PermissionDenied,
                    "This was just done, and may still take effect. Read the page before repeating it."
                );
            }
            let mut approved = Approved {
                site: place.site.clone(),
                act,
                deed: commit::deed(&control, act),
                consent: Consent::Card,
                answers_page: control.within == Within::Dialog,
            };
            let cover = &state::session(&self.session).cover;
            let is_listed = cover.series.borrow_mut().take(&listing(target, &control), &control, act);
            if let Some(first) = self.take_unsent(|first| first.covers_confirmation(&place.site, &control, act)) {
                approved = Approved { answers_page: true, ..first };
            } else if !is_listed {
                match self.prior_consent(&place.site, act.consequence(), !finance).await? {
                    Some(consent) => approved.consent = consent,
                    None => {
                        let mut card = commit::card(&control, act);
                        card.remarks.extend((judged != Some(act)).then_some(Remark::SaidGrave));
                        self.show_control(frame, place, &control, act, card).await?;
                        let before = std::mem::replace(&mut control, self.inspect(frame, target, Some(trigger)).await?);
                        if identity(target, &control) != shown {
                            refuse_new_destination(&before, &control, act)?;
                            cover.series.borrow_mut().withdraw_rows();
                            continue;
                        }
                    }
                }
            }
            self.write_ledger(|ledger| ledger.last_commitment = Some(shown)).await?;
            return Ok(Some(approved));
        }
        bail!(
            NotApplied,
            "The page kept changing while the user was asked, so nothing was done. Wait, then look again."
        )
    }

    /// Shows the control's card, with the rest of its series.
    async fn show_control(
        &self,
        frame: &Frame,
        place: &Place,
        control: &Control,
        act: Act,
        mut card: Card,
    ) -> Result<()> {
        let (cover, finance) = (&state::session(&self.session).cover, self.is_finance(frame).await);
        let (coming, mut listed) = (cover.coming.borrow().clone(), Vec::new());
        let mut seen = Vec::from_iter(control.target);
        for named in coming {
            // What is not there yet, such as the "Yes" of a dialog, is judged when its turn comes.
            let Some(id) = self.find_coming(named).await.filter(|id| !seen.contains(id)) else { continue };
            seen.push(id);
            let target = Target::Ref(id);
            let Ok(next) = self.inspect(frame, &target, Some(Trigger::Click)).await else { break };
            match commit::act_of(&next, Trigger::Click, finance) {
                Some(act) if !Series::may_list(act) => break,
                Some(act) => {
                    commit::append(&mut card, &next, act);
                    listed.push(listing(&target, &next));
                }
                None => {}
            }
        }
        let rows = cover.series.borrow().rows_for(act);
        card.remarks.extend((rows > 0).then_some(Remark::LaterRows { count: rows as u32 }));
        card.spot = control.target.map(|target| Spot { tab: frame.tab, target });
        self.ask_card(&place.site, card, !finance).await?;
        let mut series = cover.series.borrow_mut();
        series.approve_clicks(listed);
        series.approve_rows(control, act);
        Ok(())
    }

    async fn find_coming(&self, target: TargetArg) -> Option<Ref> {
        match target.as_ref_id() {
            None => state::worker(&self.env).finder.get()?(self, target).await,
            id => id,
        }
    }

    /// Before a JavaScript dialog is accepted.
    pub(crate) async fn clear_acceptance(
        &self,
        frame: &Frame,
        place: &Place,
        message: &str,
        text: Option<&str>,
    ) -> Result<Option<Approved>> {
        if let Some(first) = self.take_unsent(|first| first.covers_dialog(&place.site, message)) {
            return Ok(Some(Approved { answers_page: true, ..first }));
        }
        let finance = self.is_finance(frame).await;
        let judged = commit::act_of_dialog(message, finance);
        let Some(act) = commit::with_hint(judged, self.call.said_grave.get()) else { return Ok(None) };
        let card = commit::dialog_card(&frame.url, message, text, act);
        let deed = card.deed.clone();
        let consent = self.show_card(&place.site, card, !finance).await?;
        Ok(Some(Approved { site: place.site.clone(), act, deed, consent, answers_page: true }))
    }

    /// Before a tab is sent to an address that is a command, such as a link that deletes.
    pub(crate) async fn clear_address(&self, url: &WebUrl) -> Result<()> {
        let Some(act) = commit::request::act_of_address(url.as_str()) else { return Ok(()) };
        let request = Request { method: "GET".into(), url: url.as_str().into(), body: String::new(), navigates: true };
        let card = request.card(act, url.as_str());
        let deed = card.deed.clone();
        let consent = self.show_card(&url.place.site, card, !self.is_finance_url(url.as_str()).await).await?;
        self.note_own_request(&url.place.site, deed, consent, request.line());
        Ok(())
    }

    /// Passes when the user approves the card, or has said that such cards are not needed.
    pub(crate) async fn show_card(&self, site: &Site, card: Card, waivable: bool) -> Result<Consent> {
        match self.prior_consent(site, card.consequence, waivable).await? {
            Some(consent) => Ok(consent),
            None => self.ask_card(site, card, waivable).await.map(|()| Consent::Card),
        }
    }

    async fn prior_consent(&self, site: &Site, consequence: Consequence, waivable: bool) -> Result<Option<Consent>> {
        if state::session(&self.session).cover.rehearsing.get() {
            bail!(Stopped, "This step would change something, so the rehearsal ends before it.");
        }
        self.judge(|judge| judge.prior_consent(site, consequence, waivable)).await
    }

    async fn ask_card(&self, site: &Site, mut card: Card, waivable: bool) -> Result<()> {
        scrub_card(&self.env, &mut card).await?;
        let waivable = waivable && card.consequence < Consequence::Money;
        // Only a conversation has a next message, at which such an approval ends.
        let has_task = self.session.kind == Kind::Chat && self.book().await?.client().is_none();
        let for_task = has_task && waivable && card.consequence == Consequence::Ordinary;
        let deed = card.deed.to_string();
        match self
            .env
            .ask(&self.session, Question::Commit { site: site.to_string(), card: card.into(), waivable, for_task })
            .await
        {
            Answer::Always if waivable => {
                self.record(Permission::Waiver { site: site.to_string() }, &Answer::Always).await?;
            }
            Answer::Task if for_task => self.write_ledger(|ledger| ledger.allow_saves(site.clone())).await?,
            Answer::Always | Answer::Task | Answer::Once => {}
            Answer::Text { .. } => {
                bail!(PermissionDenied, "“{deed}” was not approved, so it was not done. Follow the user's new message.")
            }
            _ => bail!(
                PermissionDenied,
                "“{deed}” was not approved, so it was not done. Do not try another way: tell the user."
            ),
        }
        // The mode may have changed, or the site been blocked, while the card was open.
        self.allow_change()?;
        self.require("", |judge| judge.unblocked(site)).await
    }

    /// A frame within a finance site's page counts as part of it.
    pub(crate) async fn is_finance(&self, frame: &Frame) -> bool {
        let top = if frame.parent.is_some() { self.env.ports.tabs.get(frame.tab).await.ok() } else { None };
        self.is_finance_url(&frame.url).await || self.is_finance_url(&top.unwrap_or_default().url).await
    }

    /// The user can mark a site as one. If their list cannot be read, every site counts.
    pub(crate) async fn is_finance_url(&self, url: &str) -> bool {
        self.env.kept::<catalog::adapters::Adapters>().await.ok().is_none_or(|adapters| adapters.is_finance(url))
    }

    /// Lets the last commitment be made again.
    pub(crate) async fn allow_repeat(&self) {
        if self.book().await.is_ok_and(|book| book.read().last_commitment.is_some()) {
            self.write_ledger(|ledger| ledger.last_commitment = None).await.ok();
        }
    }
}

/// Where a control leads has passed the rule of flow, which a second card would not ask again.
fn refuse_new_destination(before: &Control, now: &Control, act: Act) -> Result<()> {
    if commit::card(before, act).destination != commit::card(now, act).destination {
        bail!(NotApplied, "Its destination changed while the user was asked, so nothing was done. Look again.");
    }
    Ok(())
}
