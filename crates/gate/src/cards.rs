//! Showing a commitment to the user before it is made.

use std::cell::{Cell, RefCell};

use policy::{
    Place, Rule, Site,
    commit::{self, Trigger},
};
use protocol::{
    Code, Ref, Result, bail,
    page::{Target, guard::Control},
    prompts::{Answer, Card, Question},
    safety::Permission,
};
use runtime::{Session, ports::Frame};

use crate::{Cx, Effect, Outline, Output, Role, secrets::scrub_known, state};

/// A page that changes under this many cards in a row is given up on.
const MAX_CARDS: usize = 3;
const MAX_BATCH: usize = 50;

/// What earlier cards cover. A worker's death forgets it, and then the user is asked again.
#[derive(Default)]
pub(crate) struct Cover {
    /// The clicks that follow the present call in the model's turn.
    coming: RefCell<Vec<Ref>>,
    /// Those that a card has shown, as they were then. Each serves once.
    approved: RefCell<Vec<String>>,
    later_rows: Cell<usize>,
    /// The controls that were approved for every row, and the row in which each was last used.
    for_rows: RefCell<Vec<(String, usize)>>,
    /// The site of the last gesture, if that was an approved commitment.
    last: RefCell<Option<Site>>,
}

/// Says which calls are still to run in the model's turn, the next one first, so that one card can cover them.
pub fn expect_calls(session: &Session, calls: &[Outline]) {
    let clicked = |call: &Outline| call.target.as_ref()?.as_ref_id().filter(|_| call.role == Role::Clicks);
    let cover = &state::session(&session).cover;
    let coming: Vec<Ref> = calls.iter().map_while(clicked).take(MAX_BATCH).collect();
    if coming.is_empty() {
        cover.approved.take();
    }
    cover.coming.replace(coming.into_iter().skip(1).collect());
}

/// Before each row of a file that a person gave: `later` rows follow it. A card then also covers the same control,
/// once a row, and says so. No such cover is given on a finance site.
pub fn expect_rows(session: &Session, later: usize) {
    let cover = &state::session(&session).cover;
    if later >= cover.later_rows.replace(later) {
        cover.for_rows.take();
    }
}

fn identity(target: &Target, control: &Control) -> String {
    format!("{target:?} {}", commit::fingerprint(control))
}

impl Cx {
    pub(crate) async fn clear_commitment(
        &self,
        frame: &Frame,
        place: &Place,
        target: &Target,
        mut control: Control,
        trigger: Trigger,
    ) -> Result<()> {
        let finance = self.is_finance(frame).await;
        if !commit::is_commitment(&control, trigger, finance) {
            return Ok(());
        }
        let repeated = self.book().await?.read().last_commitment == Some(identity(target, &control));
        if repeated && Rule::Commitment.holds() {
            bail!(
                PermissionDenied,
                "This was just done, and may still take effect. Read the page before repeating it."
            );
        }
        for _ in 0..MAX_CARDS {
            let shown = identity(target, &control);
            if !self.is_covered(&shown, &control) && self.show_control(frame, place, &control, finance).await? {
                let before = control;
                control = self.inspect(frame, target, Some(trigger)).await?;
                if identity(target, &control) != shown {
                    if control.href != before.href
                        || commit::card(&control).destination != commit::card(&before).destination
                    {
                        bail!(
                            NotApplied,
                            "Its destination changed while the user was asked, so nothing was done. Look again."
                        );
                    }
                    state::session(&self.session).cover.for_rows.take();
                    continue;
                }
            }
            let cover = &state::session(&self.session).cover;
            cover.last.replace(Some(place.site.clone()));
            self.call.committing.set(true);
            return self.write_ledger(|ledger| ledger.last_commitment = Some(shown)).await;
        }
        bail!(
            NotApplied,
            "The page kept changing while the user was asked, so nothing was done. Wait, then look again."
        )
    }

    fn is_covered(&self, identity: &str, control: &Control) -> bool {
        let cover = &state::session(&self.session).cover;
        let mut approved = cover.approved.borrow_mut();
        if let Some(index) = approved.iter().position(|known| known == identity) {
            approved.remove(index);
            return true;
        }
        let (step, row) = (commit::step(control), cover.later_rows.get());
        let mut for_rows = cover.for_rows.borrow_mut();
        let unused = for_rows.iter_mut().find(|(known, used_in)| *known == step && *used_in > row);
        unused.map(|(_, used_in)| *used_in = row).is_some()
    }

    /// Shows the control's card, with the rest of its batch. Returns whether the user was asked.
    async fn show_control(&self, frame: &Frame, place: &Place, control: &Control, finance: bool) -> Result<bool> {
        if !self.judge(|judge| judge.needs_card(&place.site, !finance)).await? {
            return Ok(false);
        }
        let (cover, mut card, mut batch) = (&state::session(&self.session).cover, commit::card(control), Vec::new());
        let coming = cover.coming.borrow().clone();
        for target in coming.into_iter().map(Target::Ref) {
            let Ok(next) = self.inspect(frame, &target, Some(Trigger::Click)).await else { break };
            if commit::is_commitment(&next, Trigger::Click, finance) {
                commit::append(&mut card, &next);
                batch.push(identity(&target, &next));
            }
        }
        let rows = if finance { 0 } else { cover.later_rows.get() };
        if rows > 0 {
            card.fields.push(("Also covers".into(), format!("The same step for the {rows} later rows of the file")));
        }
        self.show_card(&place.site, card, !finance).await?;
        cover.approved.replace(batch);
        cover.for_rows.borrow_mut().extend((rows > 0).then(|| (commit::step(control), rows)));
        Ok(true)
    }

    /// Passes when the user approves the card, or has waived such cards on the site.
    pub(crate) async fn show_card(&self, site: &Site, mut card: Card, waivable: bool) -> Result<()> {
        if !self.judge(|judge| judge.needs_card(site, waivable)).await? {
            return Ok(());
        }
        let values = card.fields.iter_mut().map(|(_, value)| value);
        for text in values.chain([&mut card.page_url]).chain(&mut card.destination) {
            *text = scrub_known(&self.env, text).await?;
        }
        let target = card.target.clone();
        match self.env.ask(&self.session, Question::Commit { site: site.to_string(), card, waivable }).await {
            Answer::Always if waivable => {
                self.record(Permission::Waiver { site: site.to_string() }, &Answer::Always).await?;
            }
            Answer::Always | Answer::Once => {}
            _ => bail!(
                PermissionDenied,
                "{target} was not approved, so nothing was done. Do not try another way: tell the user."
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

    /// Ends the cover that a card gives to the dialog which follows it, and returns its site.
    pub(crate) fn end_card_cover(&self) -> Option<Site> {
        state::session(&self.session).cover.last.take()
    }

    /// A fresh look, or input that never arrived, lets the last commitment be made again.
    pub(crate) async fn close_commitment(&self, result: &Result<Output>) {
        let fresh = self.call.committing.take();
        let reopened = match result {
            Ok(_) => matches!(self.spec.effect, Effect::Read | Effect::Navigate),
            Err(error) => fresh && matches!(error.code, Code::Covered | Code::StaleRef | Code::InvalidArgument),
        };
        if reopened && self.book().await.is_ok_and(|book| book.read().last_commitment.is_some()) {
            self.write_ledger(|ledger| ledger.last_commitment = None).await.ok();
        }
    }
}
