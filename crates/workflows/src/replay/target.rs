//! Finding a step's target, and mending the step if that fails.

use gate::Cx;
use page::act::{self, Pick};
use policy::urls::host_of;
use protocol::{
    Code, Error, Ref, Result, error,
    ids::TOP_FRAME,
    page::{
        Target,
        dev::Highlight,
        steps::{Look, Place, Survey},
    },
    workflows::{Action, Locator},
};
use runtime::ports::Frame;

use super::{ACT, LOOK, Replay, TARGET_MS, pauses};
use crate::{expect, locator, mend, template};

/// How long a dry run shows each target.
const SHOW_MS: u32 = 700;
/// How long a target is waited for before the likely rows are hovered, and how many of those there may be.
const ROWS_AFTER_MS: u64 = 1000;
const MAX_HOVERED_ROWS: usize = 5;
/// How long a target is waited for in a page that is blank, or goes on changing.
const LOADING_MS: u64 = 30_000;

pub struct Found {
    pub frame: Frame,
    pub target: Ref,
    pub place: Place,
}

impl Found {
    pub fn pick(&self) -> Pick {
        Pick::Ref(self.target)
    }
}

/// Why no element was used.
pub enum Miss {
    None(Box<Locator>),
    Several(usize, Box<Locator>),
}

impl From<Miss> for Error {
    fn from(miss: Miss) -> Self {
        let advice = "Run it from the panel to point the element out, or record the task again.";
        match miss {
            Miss::None(wanted) => error!(NotFound, "The page has no {wanted}, so nothing more was done. {advice}"),
            Miss::Several(count, wanted) => {
                error!(NotFound, "{count} elements fit {wanted}, so none was used. {advice}")
            }
        }
    }
}

impl Replay<'_> {
    /// None if the step has no target.
    pub(super) async fn target(&mut self, index: usize) -> Result<Option<Found>> {
        let Some(locator) = self.workflow.steps[index].target.clone() else { return Ok(None) };
        let found = match self.find(&locator).await? {
            Ok(found) => found,
            Err(miss) => {
                let mended = self.mend(index, &miss).await?.ok_or(miss)?;
                let found = self.find(&mended).await??;
                self.workflow.steps[index].target = Some(mended);
                found
            }
        };
        if self.manner.dry {
            self.show(index, &found).await?;
        }
        Ok(Some(found))
    }

    async fn mend(&self, index: usize, miss: &Miss) -> Result<Option<Locator>> {
        if !self.env.settings().await?.mend_workflows {
            return Ok(None);
        }
        if matches!(miss, Miss::None(_)) && !matches!(self.workflow.steps[index].action, Action::Read { .. }) {
            let propose = async |cx: &Cx| mend::by_model(cx, self.workflow, index, self.values).await;
            if let Some(mended) = self.with(LOOK, propose).await? {
                return Ok(Some(mended));
            }
        }
        if !self.manner.may_point || !self.is_attended() {
            return Ok(None);
        }
        self.bring_to_front().await;
        self.with(LOOK, async |cx| mend::by_pointing(cx, self.workflow, index, self.values).await).await
    }

    async fn show(&self, index: usize, found: &Found) -> Result<()> {
        self.bring_to_front().await;
        let (target, label) = (Target::Ref(found.target), (index + 1).to_string());
        let outline = Highlight { target, label, color: "#7c3aed".into(), ms: SHOW_MS, scroll: true };
        self.with(LOOK, async |cx| cx.page(&found.frame, &outline).await).await?;
        self.env.ports.clock.sleep(SHOW_MS.into()).await;
        Ok(())
    }

    /// Waits for the element, and brings the pointer to what reveals it.
    pub(super) async fn find(&self, locator: &Locator) -> Result<Result<Found, Miss>> {
        let wanted = template::fill_locator(locator, self.values);
        let (mut pauses, mut revealer) = (pauses(self.env.now() + TARGET_MS), wanted.hover.as_deref());
        let mut hover_rows_at = Some(self.env.now() + ROWS_AFTER_MS).filter(|_| !wanted.near.is_empty());
        let (give_up_at, mut shown) = (self.env.now() + LOADING_MS, None);
        loop {
            let found = self.find_now(&wanted).await?;
            let is_hidden = found.as_ref().map_or_else(|miss| matches!(miss, Miss::None(_)), |it| it.place.tucked_away);
            if let Some(over) = revealer.filter(|_| is_hidden)
                && let Ok(over) = self.find_now(over).await?
            {
                revealer = None;
                self.hover(over.target).await?;
                continue;
            }
            if matches!(found, Err(Miss::None(_)))
                && hover_rows_at.take_if(|at| *at <= self.env.now()).is_some()
                && let Some(found) = self.find_by_hovering(&wanted).await?
            {
                return Ok(Ok(found));
            }
            if !matches!(found, Err(Miss::None(_))) {
                return Ok(found);
            }
            if shown.is_none() {
                shown = Some(self.showing().await);
            }
            if !pauses(self.env).await {
                let now = self.showing().await;
                let is_blank = now.texts.is_empty() && now.controls.is_empty();
                let is_loading = is_blank || shown.as_ref().is_some_and(|earlier| expect::differ(earlier, &now));
                if !is_loading || self.env.now() >= give_up_at {
                    return Ok(found);
                }
                (pauses, shown) = (super::pauses(self.env.now() + TARGET_MS), Some(now));
            }
        }
    }

    /// A page that cannot be read shows nothing.
    async fn showing(&self) -> Look {
        self.look(None).await.map(|(_, look)| look).unwrap_or_default()
    }

    /// A row was recorded with the pointer over it, and may then say more than it does now.
    async fn find_by_hovering(&self, wanted: &Locator) -> Result<Option<Found>> {
        let namesakes = self.with(LOOK, async |cx| self.survey(cx, wanted).await).await.unwrap_or_default();
        let likely: Vec<_> =
            namesakes.iter().filter(|(_, place)| locator::may_fit_when_hovered(wanted, place)).collect();
        let mut fitting = Vec::new();
        for target in likely.iter().filter(|_| likely.len() <= MAX_HOVERED_ROWS).filter_map(|(_, place)| place.target) {
            self.hover(target).await?;
            fitting.extend(self.find_now(wanted).await?.ok().filter(|found| found.target == target));
        }
        Ok(fitting.pop().filter(|_| fitting.is_empty()))
    }

    /// What is covered cannot be hovered, which is no fault: the target may show without that.
    async fn hover(&self, target: Ref) -> Result<()> {
        match self.with(ACT, async |cx| act::hover(cx, &Pick::Ref(target)).await).await {
            Err(fault) if matches!(fault.code, Code::Stopped | Code::PermissionDenied) => Err(fault),
            _ => Ok(()),
        }
    }

    /// `wanted` has its parameters filled in.
    pub(super) async fn find_now(&self, wanted: &Locator) -> Result<Result<Found, Miss>> {
        let candidates = match self.with(LOOK, async |cx| self.survey(cx, wanted).await).await {
            Err(fault) if fault.code == Code::PageGone => Vec::new(),
            candidates => candidates?,
        };
        Ok(match locator::find(wanted, &candidates, |(_, place)| place) {
            locator::Found::One((frame, place @ Place { target: Some(target), .. })) => {
                Ok(Found { frame: frame.clone(), target: *target, place: place.clone() })
            }
            locator::Found::Several(count) => Err(Miss::Several(count, Box::new(wanted.clone()))),
            _ => Err(Miss::None(Box::new(wanted.clone()))),
        })
    }

    async fn survey(&self, cx: &Cx, wanted: &Locator) -> Result<Vec<(Frame, Place)>> {
        let host = wanted.host.clone().or_else(|| host_of(&template::fill_url(&self.workflow.start_url, self.values)));
        let mut found = Vec::new();
        for frame in cx.env.ports.pages.frames(cx.tab()?).await? {
            let is_inline = frame.id != TOP_FRAME && frame.url.starts_with("about:") && cx.may_show(&frame).await;
            if is_inline || host_of(&frame.url) == host {
                let call = Survey { role: wanted.role.clone(), name: wanted.name.clone() };
                match page::with_refs(cx, &frame, &call).await {
                    Err(_) if is_inline => {}
                    places => found.extend(places?.into_iter().map(|place| (frame.clone(), place))),
                }
            }
        }
        Ok(found)
    }
}
