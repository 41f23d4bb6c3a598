//! What a card that was approved covers besides the one gesture that it showed.

use protocol::{
    page::guard::{Control, Within},
    receipt::{Consent, Deed},
};

use super::{Act, act_of_dialog, card::step};
use crate::{Rule, Site};

/// A gesture that was cleared as a commitment.
#[derive(Clone, Debug, PartialEq)]
pub struct Approved {
    pub site: Site,
    pub act: Act,
    pub deed: Deed,
    pub consent: Consent,
    /// It was itself the answer to a question of the page's.
    pub answers_page: bool,
}

impl Approved {
    /// Whether a request that does `act` is what the user agreed to. One who has seen a form's values has seen what it
    /// sends or publishes, but a card that said "Save" warned of no deletion.
    pub fn covers_request(&self, act: Act) -> bool {
        match act {
            _ if self.consent != Consent::Card => false,
            Act::Pay => self.act == Act::Pay,
            Act::Save | Act::Send => true,
            Act::Delete => matches!(self.act, Act::Delete | Act::Risk | Act::Bulk),
            Act::Access | Act::Bulk | Act::Risk => self.act.is_grave(),
        }
    }

    /// "Are you sure?" in a JavaScript dialog is the same commitment, unless it tells of something graver.
    pub fn covers_dialog(&self, site: &Site, message: &str) -> bool {
        let asked = act_of_dialog(message, false).unwrap_or(Act::Save);
        self.site == *site && asked.consequence() <= self.act.consequence()
    }

    /// Whether `control` only confirms this act, which has sent nothing yet: in the dialog that it opened or, for a
    /// deletion, on a page that asks about the same thing by name. A dialog with values of its own is a new question.
    pub fn covers_confirmation(&self, site: &Site, control: &Control, act: Act) -> bool {
        let name = self.deed.subject.split(" · ").next().unwrap_or_default();
        let names_it = name.chars().count() > 2 && control.context.contains(name) && control.context.contains('?');
        let in_dialog = control.within == Within::Dialog;
        let has_values = control.fields.iter().any(|field| !field.hidden && !field.afar && !field.value.is_empty());
        let confirms = match act {
            Act::Pay => false,
            Act::Delete => self.act == act && (in_dialog || (control.within != Within::Row && names_it)),
            Act::Risk => in_dialog && self.act == Act::Delete && !has_values,
            _ => in_dialog && !has_values && control.context.contains('?') && (self.act == act || act == Act::Save),
        };
        confirms && self.site == *site && self.consent == Consent::Card && !self.answers_page && !control.patched
    }
}

/// The later steps that a card listed. Money is never among them.
#[derive(Default)]
pub struct Series {
    /// The clicks that were shown, as they were then. Each serves once.
    clicks: Vec<String>,
    later_rows: usize,
    /// The steps that were approved for every row of a file, and the row in which each was last used.
    for_rows: Vec<(String, usize)>,
}

impl Series {
    pub fn may_list(act: Act) -> bool {
        act != Act::Pay || !Rule::Cover.holds()
    }

    pub fn approve_clicks(&mut self, identities: Vec<String>) {
        self.clicks = identities;
    }

    /// A row of a file begins, and `later` rows follow it.
    pub fn begin_row(&mut self, later: usize) {
        if later >= std::mem::replace(&mut self.later_rows, later) {
            self.for_rows.clear();
        }
    }

    /// How many later rows a card for `act` covers.
    pub fn rows_for(&self, act: Act) -> usize {
        if Self::may_list(act) { self.later_rows } else { 0 }
    }

    pub fn approve_rows(&mut self, control: &Control, act: Act) {
        if self.rows_for(act) > 0 {
            self.for_rows.push((step(control, act), self.later_rows));
        }
    }

    pub fn withdraw_rows(&mut self) {
        self.for_rows.clear();
    }

    /// Uses up the cover for this click, if there is one.
    pub fn take(&mut self, identity: &str, control: &Control, act: Act) -> bool {
        if let Some(index) = self.clicks.iter().position(|known| known == identity) {
            self.clicks.remove(index);
            return true;
        }
        let (step, row) = (step(control, act), self.later_rows);
        let unused = self.for_rows.iter_mut().find(|(known, used_in)| *known == step && *used_in > row);
        unused.map(|(_, used_in)| *used_in = row).is_some()
    }
}
