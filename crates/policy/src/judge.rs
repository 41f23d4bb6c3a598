//! The rules of reach and flow, and when a commitment needs its card.

use protocol::{
    Error, Mode, error,
    receipt::{Consent, Consequence},
    safety::Permission,
};

use crate::{Ledger, Level, Place, Provenance, Rule, Site, Source, Standing, mode::only_reads, urls::WebUrl};

#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Allow,
    /// The user must be asked for these.
    Ask(Vec<Permission>),
    Refuse(Error),
}

pub struct Judge<'a> {
    pub standing: &'a Standing,
    pub ledger: &'a Ledger,
    /// An unattended run holds only what was given for it. Of the standing decisions, only blocks apply.
    pub unattended: bool,
    /// The session is a bridge client's, or works for one.
    pub for_client: bool,
}

impl Judge<'_> {
    /// May the session read the site with cookies, or act on it?
    pub fn reach(&self, site: &Site, level: Level) -> Verdict {
        let skipped = !Rule::Reach.holds() || self.given(|given| given.has(&Permission::SkipPrompts));
        if skipped || (level == Level::Read && self.is_chosen(site)) {
            self.unblocked(site)
        } else {
            self.grant(site, level)
        }
    }

    /// May a request that was chosen in this way carry the user's cookies? A GET can change things, so in Ask a
    /// composed one needs a real grant, even on the tab's own site and with prompts skipped.
    pub fn cookies(&self, site: &Site, provenance: Provenance, mode: Mode) -> Verdict {
        if only_reads(mode) && provenance == Provenance::Composed {
            return self.grant(site, Level::Read);
        }
        self.reach(site, Level::Read)
    }

    /// Whether the user has shown that the site is part of their work, by being on it, naming it or granting it.
    pub fn is_familiar(&self, site: &Site) -> bool {
        self.is_chosen(site) || self.given(|given| given.grants(site, Level::Read))
    }

    /// Whether the user has written the site's name in this conversation.
    pub fn is_named(&self, site: &Site) -> bool {
        self.ledger.named.contains(site)
    }

    fn is_chosen(&self, site: &Site) -> bool {
        self.ledger.started_on.contains(site) || self.ledger.named.contains(site)
    }

    fn grant(&self, site: &Site, level: Level) -> Verdict {
        let is_clients_own = self.for_client && site.is_loopback();
        let granted = self.given(|given| {
            given.grants(site, level) || (is_clients_own && given.has(&Permission::LocalhostForClients))
        });
        let wanted = Permission::Grant { site: site.to_string(), act: level == Level::Act };
        self.settle(site, Vec::from_iter((!granted).then_some(wanted)))
    }

    /// May something that the model composed go to this host?
    pub fn flow(&self, to: &Place) -> Verdict {
        let foreign = self.ledger.sources.iter().filter(|source| Rule::Flow.holds() && **source != Source::of(to));
        let pairs = foreign.map(|source| Permission::Flow { from: source.as_str().into(), to: to.host.clone() });
        self.settle(&to.site, pairs.filter(|pair| !self.given(|given| given.has(pair))).collect())
    }

    /// May a query go to this search engine? One approval covers whatever is read later.
    pub fn search(&self, engine: &Place) -> Verdict {
        let wanted = Permission::Search { host: engine.host.clone() };
        let approved = self.ledger.engines.contains(&engine.host) || self.given(|given| given.has(&wanted));
        let needed = !approved && self.flow(engine) != Verdict::Allow;
        self.settle(&engine.site, Vec::from_iter(needed.then_some(wanted)))
    }

    /// What lets a commitment on the site go without its card, if anything does. One that is not `waivable` always shows.
    pub fn prior_consent(&self, site: &Site, consequence: Consequence, waivable: bool) -> Option<Consent> {
        let waiver = Permission::Waiver { site: site.to_string() };
        let waived = match consequence {
            // The user gave this to one job, whose task they have read, and nobody is there to ask.
            Consequence::Money if Rule::Cover.holds() => self.unattended && self.ledger.turn.allowed.has(&waiver),
            _ => self.given(|given| given.has(&waiver) || given.has(&Permission::SkipPrompts)),
        };
        let is_save = consequence == Consequence::Ordinary || !Rule::Cover.holds();
        if !Rule::Commitment.holds() || (waivable && waived) {
            Some(Consent::Waived)
        } else {
            (waivable && is_save && self.ledger.turn.saves.contains(site)).then_some(Consent::Task)
        }
    }

    /// May a tab be sent to `url`? That is acting, unless it is a plain address on a site that the user named.
    pub fn opening(&self, url: &WebUrl, provenance: Provenance) -> Verdict {
        let is_plain = provenance == Provenance::Fixed || url.url.query().is_none();
        let only_looks = is_plain && self.ledger.named.contains(&url.place.site);
        self.reach(&url.place.site, if only_looks { Level::Read } else { Level::Act })
    }

    /// Refuses a blocked site, and allows any other.
    pub fn unblocked(&self, site: &Site) -> Verdict {
        self.settle(site, Vec::new())
    }

    fn given(&self, test: impl Fn(&Standing) -> bool) -> bool {
        test(&self.ledger.turn.allowed) || (!self.unattended && test(self.standing))
    }

    fn settle(&self, site: &Site, missing: Vec<Permission>) -> Verdict {
        if self.standing.blocks(site) && Rule::Reach.holds() {
            return Verdict::Refuse(error!(PermissionDenied, "The user has blocked {site}. Do the task without it."));
        }
        match missing.iter().find(|permission| self.ledger.turn.denied.contains(permission)) {
            Some(denied) => Verdict::Refuse(Verdict::refusal(denied)),
            None if missing.is_empty() => Verdict::Allow,
            None => Verdict::Ask(missing),
        }
    }
}

impl Verdict {
    /// What the caller is told when a permission is not given.
    pub fn refusal(permission: &Permission) -> Error {
        let what = match permission {
            Permission::Grant { site, act: true } => format!("Acting on {site}"),
            Permission::Grant { site, act: false } => format!("Reading {site}"),
            Permission::Flow { from, to } => format!("Sending data to {to} after reading {from}"),
            Permission::Search { host } => format!("Searching with {host}"),
            _ => "That".into(),
        };
        error!(PermissionDenied, "{what} was not approved. Do not try another way: go on without it, or tell the user.")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::FREE_LINKS;

    fn place(host: &str) -> Place {
        Place::parse(host).unwrap()
    }

    #[derive(Default)]
    struct State {
        standing: Standing,
        ledger: Ledger,
    }

    impl State {
        fn on_mail(typed: &str) -> Self {
            let mut state = Self::default();
            state.ledger.begin_turn(Some("https://in.mail.com/inbox"));
            state.ledger.note_typed(typed);
            state.ledger.note_private(Source::of(&place("in.mail.com")));
            state
        }

        fn judge(&self) -> Judge<'_> {
            Judge { standing: &self.standing, ledger: &self.ledger, unattended: false, for_client: false }
        }

        fn reaches(&self, host: &str, level: Level) -> bool {
            self.judge().reach(&place(host).site, level) == Verdict::Allow
        }

        fn flows(&self, host: &str) -> bool {
            self.judge().flow(&place(host)) == Verdict::Allow
        }
    }

    fn grant(site: &str, act: bool) -> Permission {
        Permission::Grant { site: site.into(), act }
    }

    #[test]
    fn a_run_may_read_its_tab_and_the_named_sites_and_act_nowhere() {
        let state = State::on_mail("see shop.com");
        assert!(state.reaches("mail.com", Level::Read) && state.reaches("www.shop.com", Level::Read));
        assert!(!state.reaches("other.com", Level::Read) && !state.reaches("mail.com", Level::Act));
    }

    #[test]
    fn once_and_deny_last_for_the_turn_and_reads_for_ever() {
        let mut state = State::on_mail("");
        state.ledger.allow(grant("a.com", true)).unwrap();
        state.ledger.deny(grant("b.com", false));
        assert!(state.reaches("a.com", Level::Read));
        assert!(matches!(state.judge().reach(&place("b.com").site, Level::Read), Verdict::Refuse(_)));
        state.ledger.begin_turn(None);
        assert!(!state.reaches("a.com", Level::Read) && !state.flows("a.com"));
        assert!(matches!(state.judge().reach(&place("b.com").site, Level::Read), Verdict::Ask(_)));
    }

    #[test]
    fn a_flow_is_allowed_for_one_pair_of_hosts() {
        let mut state = State::on_mail("");
        assert!(state.flows("in.mail.com") && !state.flows("out.mail.com"));
        state.standing.add(Permission::Flow { from: "in.mail.com".into(), to: "A.com".into() }).unwrap();
        assert!(state.flows("a.com") && !state.flows("www.a.com"));
        state.ledger.note_private(Source::MEMORY);
        assert!(!state.flows("a.com"));
    }

    #[test]
    fn skipping_prompts_lifts_grants_and_waivable_cards_only() {
        let mut state = State::on_mail("");
        state.standing.add(Permission::SkipPrompts).unwrap();
        state.standing.add(Permission::Block { site: "https://www.mail.com/x".into() }).unwrap();
        let site = place("a.com").site;
        assert!(state.reaches("a.com", Level::Act) && !state.flows("a.com"));
        let consent = |consequence, waivable| state.judge().prior_consent(&site, consequence, waivable);
        assert_eq!(consent(Consequence::Grave, true), Some(Consent::Waived));
        assert_eq!((consent(Consequence::Grave, false), consent(Consequence::Money, true)), (None, None));
        assert!(!state.reaches("mail.com", Level::Read));
        assert_ne!(state.judge().cookies(&site, Provenance::Composed, Mode::Ask), Verdict::Allow);
    }

    #[test]
    fn localhost_for_clients_grants_clients_this_computer_alone() {
        let mut state = State::default();
        state.standing.add(Permission::LocalhostForClients).unwrap();
        state.standing.add(Permission::Block { site: "admin.localhost".into() }).unwrap();
        let client = Judge { for_client: true, ..state.judge() };
        let acts_on = |host| client.reach(&place(host).site, Level::Act) == Verdict::Allow;
        assert!(["localhost:3000", "a.shop.localhost", "127.0.0.1", "[::1]"].into_iter().all(acts_on));
        assert!(!["localhost.a.com", "mylocalhost", "192.168.0.1", "admin.localhost"].into_iter().any(acts_on));
        assert!(!state.reaches("localhost", Level::Read));
    }

    #[test]
    fn a_tasks_approval_covers_the_saves_of_one_site_until_the_next_message() {
        let mut state = State::on_mail("");
        state.ledger.allow_saves(place("a.com").site);
        let consent =
            |state: &State, host, consequence| state.judge().prior_consent(&place(host).site, consequence, true);
        assert_eq!(consent(&state, "a.com", Consequence::Ordinary), Some(Consent::Task));
        assert_eq!(consent(&state, "a.com", Consequence::Grave), None);
        assert_eq!(consent(&state, "b.com", Consequence::Ordinary), None);
        state.ledger.begin_turn(None);
        assert_eq!(consent(&state, "a.com", Consequence::Ordinary), None);
    }

    #[test]
    fn only_a_plain_address_on_a_named_site_opens_unasked() {
        let state = State::on_mail("see shop.com");
        let opens =
            |url| state.judge().opening(&WebUrl::parse(url, None).unwrap(), Provenance::Composed) == Verdict::Allow;
        assert!(opens("www.shop.com/kettles"));
        assert!(!opens("shop.com/cart?add=1") && !opens("mail.com/") && !opens("other.com/"));
    }

    #[test]
    fn an_unattended_run_has_no_use_of_standing_grants() {
        let mut state = State::default();
        state.standing.add(grant("a.com", true)).unwrap();
        assert_ne!(
            Judge { unattended: true, ..state.judge() }.reach(&place("a.com").site, Level::Read),
            Verdict::Allow
        );
    }

    #[test]
    fn typed_values_go_free_to_named_sites_alone() {
        let mut state = State::on_mail("Enter order 4711 at shop.com");
        assert!(state.ledger.take_typed_value("4711", &place("www.shop.com")));
        assert!(!state.ledger.take_typed_value("47", &place("shop.com")));
        assert!(!state.ledger.take_typed_value("4711", &place("other.com")));
        state.ledger.note_private(Source::MEMORY);
        assert!(state.ledger.take_typed_value("4711", &place("in.mail.com")));
        state.ledger.note_private(Source::of(&place("shop.com")));
        assert!(!state.ledger.take_typed_value("4711", &place("in.mail.com")));
    }

    #[test]
    fn links_are_exact_few_and_never_the_models_own() {
        let mut ledger = State::on_mail("").ledger;
        ledger.note_link("https://news.com/a");
        ledger.note_composed("/search?q=https%3A%2F%2Ffar.net%2F%3Fd%3D1");
        ledger.note_link("https://far.net/?d=1");
        let provenance = |url: &str| ledger.provenance(&url.parse().unwrap());
        assert_eq!(provenance("https://news.com/a"), Provenance::Link);
        for url in ["https://news.com/a?x", "https://news.com/a#x", "https://far.net/?d=1"] {
            assert_eq!(provenance(url), Provenance::Composed, "{url}");
        }
        assert_eq!((0..20).filter(|_| ledger.take_free_link()).count(), FREE_LINKS as usize);
    }
}
