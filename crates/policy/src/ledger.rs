//! What one session has been told, has been allowed and has read.

use std::{
    borrow::Cow,
    collections::{BTreeSet, VecDeque},
};

use protocol::{SessionId, safety::Permission};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use url::{Position, Url};

use crate::{Place, Site, Standing, mentions, urls::WebUrl};

/// How many links to other hosts a turn may follow unasked after a private read. Each choice can carry a few bits.
pub const FREE_LINKS: u32 = 5;
/// The choice among the user's own words can spell data too, so it is bounded, though far above what a form needs.
const FREE_VALUES: u32 = 60;
const MAX_LINKS: usize = 2_000;
const MAX_TYPED_BYTES: usize = 100_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    /// Reading with the user's cookies.
    Read,
    Act,
}

/// Something private that a session can read: a host, or one of the user's stores.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Source(Cow<'static, str>);

impl Source {
    pub const ATTACHMENTS: Self = Self(Cow::Borrowed("(attachments)"));
    pub const DOWNLOADS: Self = Self(Cow::Borrowed("(downloads)"));
    pub const MEMORY: Self = Self(Cow::Borrowed("(memory)"));
    pub const PROFILE: Self = Self(Cow::Borrowed("(profile)"));
    pub const TABS: Self = Self(Cow::Borrowed("(tab list)"));

    pub fn of(place: &Place) -> Self {
        Self(place.host.clone().into())
    }

    /// The source of text from the page at `url`. Text from a page with no host counts as an attachment.
    pub fn of_url(url: &str) -> Self {
        Place::of_url(url).map_or(Self::ATTACHMENTS, |place| Self::of(&place))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Who chose a URL, which says how much it can carry.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// The user typed it, or code derived it. It carries nothing of the model's.
    Fixed,
    /// A page gave it, and the model picked it.
    Link,
    Composed,
}

/// What lasts until the user's next message.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Turn {
    pub allowed: Standing,
    pub denied: BTreeSet<Permission>,
    /// The sites whose ordinary saves need no further card.
    pub saves: BTreeSet<Site>,
    pub links_followed: u32,
    pub values_sent: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Ledger {
    /// The bridge client whose ledger and tabs this session uses in place of its own.
    pub client: Option<SessionId>,
    /// `/allow-api`.
    pub allow_api: bool,
    /// The digest of the last commitment, until the page is looked at again.
    pub last_commitment: Option<String>,
    /// The sites that the tab was on when the user sent a message.
    pub(crate) started_on: BTreeSet<Site>,
    pub(crate) named: BTreeSet<Site>,
    pub(crate) sources: BTreeSet<Source>,
    pub(crate) engines: BTreeSet<String>,
    pub(crate) turn: Turn,
    typed: VecDeque<String>,
    typed_urls: BTreeSet<String>,
    /// Digests of the links that pages gave, oldest first.
    links: VecDeque<String>,
    /// Hosts that the model has written into a page or a URL. A page may echo them as links.
    planted: BTreeSet<String>,
    /// Digests of the URLs that composed ones redirected to. A tab that was stopped there has one as its own address.
    stopped: BTreeSet<String>,
}

impl Ledger {
    /// The user sent a message from a tab at `tab_url`.
    pub fn begin_turn(&mut self, tab_url: Option<&str>) {
        self.turn = Turn::default();
        self.last_commitment = None;
        self.started_on.extend(tab_url.and_then(Place::of_url).map(|place| place.site));
    }

    /// The user brought a tab at `url` into their message, which they could not have done without seeing it.
    pub fn bring_in(&mut self, url: &str) {
        self.started_on.extend(Place::of_url(url).map(|place| place.site));
    }

    /// Approves the ordinary saves on the site until the user's next message.
    pub fn allow_saves(&mut self, site: Site) {
        self.turn.saves.insert(site);
    }

    /// Notes text that a person typed. Nothing else may be passed here.
    pub fn note_typed(&mut self, text: &str) {
        let text = protocol::text::prefix(text, MAX_TYPED_BYTES / 5);
        for url in mentions::named_urls(text) {
            self.typed_urls.insert(digest(url.as_str()));
            self.named.insert(url.place.site);
        }
        // The user may have changed their mind.
        self.turn.denied.clear();
        self.turn.values_sent = 0;
        self.typed.push_back(text.into());
        while self.typed.iter().map(|text| text.len() + 1).sum::<usize>() > MAX_TYPED_BYTES {
            self.typed.pop_front();
        }
    }

    pub fn note_private(&mut self, source: Source) {
        self.sources.insert(source);
    }

    pub fn has_read(&self, source: &Source) -> bool {
        self.sources.contains(source)
    }

    pub fn history(&self) -> Vec<Source> {
        self.sources.iter().cloned().collect()
    }

    /// Notes a link that a page gave. One that leads to a host that the model planted may be its own text coming back.
    pub fn note_link(&mut self, link: &str) {
        let Ok(link) = WebUrl::resolve(link, None) else { return };
        let key = digest(link.as_str());
        if self.planted_in(&link).is_empty() && !self.links.contains(&key) {
            self.links.push_back(key);
            if self.links.len() > MAX_LINKS {
                self.links.pop_front();
            }
        }
    }

    /// The hosts that the model planted, among the one that `url` is on and those that it spells for a redirector.
    pub fn planted_in(&self, url: &WebUrl) -> Vec<Place> {
        if self.planted.is_empty() {
            return Vec::new();
        }
        let spelled = mentions::hosts_in(&mentions::percent_decoded(&url.url[Position::BeforePath..]));
        [url.place.clone()].into_iter().chain(spelled).filter(|place| self.planted.contains(&place.host)).collect()
    }

    /// Notes text of the model's that went out, once there was something private to put in it.
    pub fn note_composed(&mut self, text: &str) {
        if !self.sources.is_empty() {
            let text = mentions::percent_decoded(text);
            let bare = mentions::named_urls(&text).into_iter().map(|url| url.place);
            self.planted.extend(mentions::hosts_in(&text).into_iter().chain(bare).map(|place| place.host));
        }
    }

    /// Notes where a composed URL led, which may hold all that it did.
    pub fn note_stopped(&mut self, url: &WebUrl) {
        self.planted.insert(url.place.host.clone());
        self.stopped.insert(digest(&url.url[..Position::AfterQuery]));
    }

    /// Whether `url` is the model's work even if code took it from a tab.
    pub fn was_stopped(&self, url: &Url) -> bool {
        self.stopped.contains(&digest(&url[..Position::AfterQuery]))
    }

    pub fn provenance(&self, url: &Url) -> Provenance {
        let key = digest(url.as_str());
        if self.typed_urls.contains(&key) || self.is_named_front_page(url) {
            Provenance::Fixed
        } else if self.links.contains(&key) {
            Provenance::Link
        } else {
            Provenance::Composed
        }
    }

    /// Such an address holds nothing but the name that the user gave.
    fn is_named_front_page(&self, url: &Url) -> bool {
        let Some(place) = Place::of(url) else { return false };
        let is_bare = place.host.strip_prefix("www.").unwrap_or(&place.host) == place.site.as_str();
        is_bare && url.port().is_none() && &url[Position::BeforePath..] == "/" && self.named.contains(&place.site)
    }

    /// Spends one of the turn's free links, if any is left.
    pub fn take_free_link(&mut self) -> bool {
        let free = self.turn.links_followed < FREE_LINKS;
        self.turn.links_followed += u32::from(free);
        free
    }

    /// Whether `value` may go to `to` unasked because the user typed it whole and named the site. The site that the
    /// run began on counts as named until a page of another site has been read.
    pub fn take_typed_value(&mut self, value: &str, to: &Place) -> bool {
        let elsewhere = |source: &Source| Place::parse(source.as_str()).is_ok_and(|place| place.site != to.site);
        let at_home = self.started_on.contains(&to.site) && !self.sources.iter().any(elsewhere);
        let free = (at_home || self.named.contains(&to.site))
            && self.turn.values_sent < FREE_VALUES
            && self.typed.iter().any(|message| mentions::holds_whole(message, value));
        self.turn.values_sent += u32::from(free);
        free
    }

    /// Allows something until the user's next message. A search engine stays approved for the whole session.
    pub fn allow(&mut self, permission: Permission) -> protocol::Result<()> {
        match permission {
            Permission::Search { host } => drop(self.engines.insert(host)),
            Permission::Grant { site, act: false } if self.turn.allowed.grants(&Site::parse(&site)?, Level::Act) => {}
            other => self.turn.allowed.add(other)?,
        }
        Ok(())
    }

    /// Refuses something until the user's next message, so that a model cannot wear them down by asking again.
    pub fn deny(&mut self, permission: Permission) {
        self.turn.denied.insert(permission);
    }
}

/// 96 bits of SHA-256, in hex.
pub(crate) fn digest(text: &str) -> String {
    Sha256::digest(text)[..12].iter().map(|byte| format!("{byte:02x}")).collect()
}
