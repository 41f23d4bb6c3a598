//! Which pages a session may read and change.

use policy::{Level, Place, Source, Verdict, urls::inherits_origin};
use protocol::{
    Mode, Result, bail,
    prompts::{Answer, Question},
    safety::ActivityKind,
    text::clip,
};
use runtime::ports::Frame;

use crate::Cx;

/// How far up a chain of blank frames the owner of a document is sought.
const MAX_BLANK_DEPTH: usize = 16;

impl Cx {
    /// Before anything of the frame's document is read.
    pub async fn allow_read(&self, frame: &Frame) -> Result<()> {
        let Some(place) = self.place_of(frame).await? else { return Ok(()) };
        self.note_concern(&place);
        // A run in Act that must ask for a site will want to act there, and one question serves both.
        let acts = self.session.mode.get() != Mode::Ask && self.may_write(frame.tab).await;
        self.require("", |judge| match judge.reach(&place.site, Level::Read) {
            Verdict::Ask(_) if acts => judge.reach(&place.site, Level::Act),
            verdict => verdict,
        })
        .await?;
        self.note_read(&place, &frame.url).await
    }

    /// Whether the frame is in reach already, in which case it counts as read. It never asks: this is for subframes,
    /// and for pages that an action lands on.
    pub async fn may_show(&self, frame: &Frame) -> bool {
        match self.place_of(frame).await {
            Ok(Some(place)) => self.may_show_place(&place, &frame.url).await,
            Ok(None) => true,
            Err(_) => false,
        }
    }

    /// A page's title and URL or, when it is out of reach, only its site.
    pub async fn describe_page(&self, url: &str, title: &str) -> String {
        match Place::of_url(url) {
            Some(place) if !self.may_show_place(&place, url).await => format!("a page of {} (not granted)", place.site),
            None if url.starts_with("data:") => "a data: page".into(),
            _ if title.is_empty() => url.into(),
            _ => format!("{} · {url}", clip(title, 200)),
        }
    }

    /// Before the frame's document is changed in any way.
    pub async fn allow_act(&self, frame: &Frame) -> Result<()> {
        self.allow_act_on(frame).await?;
        self.show_mark(frame).await;
        Ok(())
    }

    /// As [`Cx::allow_act`], without a call to the page.
    pub(crate) async fn allow_act_on(&self, frame: &Frame) -> Result<Place> {
        self.allow_write(frame.tab).await?;
        let Some(place) = self.place_of(frame).await? else {
            bail!(RestrictedPage, "The tab is blank. Navigate to a page first.");
        };
        self.note_concern(&place);
        self.require("", |judge| judge.reach(&place.site, Level::Act)).await?;
        self.note_read(&place, &frame.url).await?;
        self.note_acting(&place);
        Ok(place)
    }

    pub(crate) fn allow_change(&self) -> Result<()> {
        policy::mode::check_change(self.session.mode.get(), self.env.build.read_only)
    }

    pub(crate) async fn in_reach(&self, place: &Place) -> bool {
        self.judge(|judge| judge.reach(&place.site, Level::Read)).await == Ok(Verdict::Allow)
    }

    async fn may_show_place(&self, place: &Place, url: &str) -> bool {
        (self.in_reach(place).await || self.take_preset_grant(place).await) && self.note_read(place, url).await.is_ok()
    }

    /// Where `--approve` would grant a site at once, having the caller ask for it would only cost a turn.
    async fn take_preset_grant(&self, place: &Place) -> bool {
        let question = Question::Grant { site: place.site.to_string(), act: false };
        self.env.preset_answer(&question) == Some(Answer::Once)
            && self.require("", |judge| judge.reach(&place.site, Level::Read)).await.is_ok()
    }

    async fn note_read(&self, place: &Place, url: &str) -> Result<()> {
        self.note_private(Source::of(place)).await?;
        self.call.sites_read.borrow_mut().insert(place.site.clone());
        self.log(ActivityKind::Read, &place.site, url);
        Ok(())
    }

    /// Whose content the frame holds. None for a blank tab that no page opened.
    pub(crate) async fn place_of(&self, frame: &Frame) -> Result<Option<Place>> {
        let ports = &self.env.ports;
        let mut owner = frame.clone();
        for _ in 0..MAX_BLANK_DEPTH {
            if !inherits_origin(&owner.url) {
                break;
            }
            owner = match (owner.parent, ports.tabs.get(owner.tab).await?.opener) {
                (Some(parent), _) => ports.pages.frame(owner.tab, parent).await?,
                (None, Some(opener)) => match ports.pages.frame(opener, protocol::ids::TOP_FRAME).await {
                    Ok(opener) if Place::of_url(&opener.url).is_some() => opener,
                    _ => return Ok(None),
                },
                (None, None) => return Ok(None),
            };
        }
        match Place::of_url(&owner.url) {
            Some(place) => Ok(Some(place)),
            // This includes Tabwright's own pages, where a click could answer a prompt.
            None => bail!(
                RestrictedPage,
                "Extensions may not touch {}, a page of the browser's own. Navigate to a web page.",
                clip(&owner.url, 60)
            ),
        }
    }
}
