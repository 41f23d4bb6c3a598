//! The ways of naming an element.

use ax::text::description::Named;
use gate::{Cx, TargetArg};
use protocol::{
    Code, Ref, Result, bail, error,
    ids::TOP_FRAME,
    input::Point,
    page::{
        Target,
        act::{Locate, Match, TextMatch},
    },
    text::clip,
};
use runtime::ports::Frame;

use super::described::{self, Described};
use crate::state;

const MAX_QUERY_CHARS: usize = 2_000;
const MAX_FRAMES: usize = 30;
const MAX_FRAME_DEPTH: usize = 10;

#[derive(Clone, Debug, PartialEq)]
pub enum Pick {
    Ref(Ref),
    Described(Described),
    Focused,
    /// In the pixels of the tab's latest viewport screenshot or, if there is none, in CSS pixels.
    Point {
        x: f64,
        y: f64,
    },
    /// With `frame`, only subframes of that host are searched; an empty one takes any. Without it, the top
    /// frame comes first.
    Selector {
        css: String,
        frame: Option<String>,
    },
    /// As a selector without a frame, but given time to appear.
    Awaited {
        css: String,
    },
    /// Without `matching`, an exact match is preferred to a prefix, and that to any other.
    Text {
        text: String,
        matching: Option<TextMatch>,
    },
    /// An index of `get_interactive_elements`.
    Index(u32),
}

impl From<TargetArg> for Pick {
    fn from(TargetArg { named, text }: TargetArg) -> Self {
        match named {
            Named::Ref(id) => Self::Ref(id),
            Named::Css(css) => Self::Awaited { css },
            Named::Described(description) => Self::Described(Described { description, text, is_field: false }),
        }
    }
}

impl Pick {
    /// A target that is to be given a value.
    pub fn field(target: TargetArg) -> Self {
        match target.into() {
            Self::Described(described) => Self::Described(Described { is_field: true, ..described }),
            other => other,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Located {
    pub frame: Frame,
    pub id: Ref,
    pub target: Target,
    /// Empty if the element was named by its ref, which needs no look at the page.
    pub label: String,
    /// The exact point that was picked, in the frame's viewport.
    pub at: Option<Point>,
    /// The option of a select that the text named.
    pub option: Option<String>,
}

impl Located {
    pub fn new(frame: Frame, id: Ref) -> Self {
        Self { frame, id, target: Target::Ref(id), label: String::new(), at: None, option: None }
    }

    pub(super) fn of(frame: Frame, found: Match) -> Self {
        Self { label: found.label, option: found.option, ..Self::new(frame, found.target) }
    }
}

/// From now on, this session's points in the tab are in the pixels of the screenshot that it has just been given.
pub fn note_screenshot(cx: &Cx, css_per_pixel: f64) {
    if let Ok(tab) = cx.tab() {
        state::session(&cx.session).screenshot_scales.borrow_mut().insert(tab, css_per_pixel);
    }
}

/// The one element that `pick` means. Several are an error that lists them.
pub async fn locate(cx: &Cx, pick: &Pick) -> Result<Located> {
    match pick {
        Pick::Ref(id) => by_ref(cx, *id).await,
        Pick::Described(wanted) => Box::pin(described::locate(cx, wanted)).await,
        Pick::Index(index) => by_ref(cx, Ref(*index)).await,
        Pick::Focused => descend(cx, None).await,
        Pick::Point { x, y } => {
            let scale = state::session(&cx.session).screenshot_scales.borrow().get(&cx.tab()?).copied().unwrap_or(1.0);
            if !(x.is_finite() && y.is_finite()) || (0.0..1.0).contains(x) && (0.0..1.0).contains(y) {
                bail!(InvalidArgument, "({x}, {y}) looks like a share of the window. Give x and y in pixels.");
            }
            descend(cx, Some(Point { x: x * scale, y: y * scale })).await
        }
        Pick::Selector { css, frame } => {
            let found = by_selector(cx, css, frame.as_deref()).await?;
            only_one(found, &format!("the selector {}", clip(css, 80)))
        }
        Pick::Awaited { css } => {
            let look = async || Ok(Some(by_selector(cx, css, None).await?).filter(|found| !found.is_empty()));
            let found = cx.env.poll(described::POLL_MS, described::APPEAR_MS, look).await?;
            only_one(found.unwrap_or_default(), &format!("the selector {}", clip(css, 80)))
        }
        Pick::Text { text, matching } => {
            check_query(text, "text")?;
            let call = Locate::Text(text.clone(), matching.unwrap_or(TextMatch::Contains));
            only_one(search(cx, frames_in_reach(cx).await?, &call).await?, &format!("the text {:?}", clip(text, 80)))
        }
    }
}

/// The ref of a target, for what shows an element and does not act on it.
pub async fn ref_of(cx: &Cx, target: Option<TargetArg>) -> Result<Option<Ref>> {
    match target.map(Pick::from) {
        None => Ok(None),
        Some(Pick::Ref(id)) => Ok(Some(id)),
        Some(pick) => Ok(Some(locate(cx, &pick).await?.id)),
    }
}

/// The one element that a target means now, with no wait for it to appear.
pub(super) async fn at_present(cx: &Cx, target: TargetArg) -> Option<Ref> {
    match target.into() {
        Pick::Described(wanted) => described::only_fitting(cx, &wanted).await,
        Pick::Awaited { css } => Some(only_one(by_selector(cx, &css, None).await.ok()?, "").ok()?.id),
        other => Some(locate(cx, &other).await.ok()?.id),
    }
}

/// The last of `picks`, if they all name one element. Small models give every way of naming it that a tool has.
pub async fn agreed<'a>(cx: &Cx, picks: &'a [Pick]) -> Result<Option<&'a Pick>> {
    if picks.len() > 1 {
        let mut named = Vec::new();
        for pick in picks {
            match locate(cx, pick).await {
                Ok(element) => named.push(element.id),
                Err(error) if matches!(error.code, protocol::Code::NotFound | protocol::Code::InvalidArgument) => {
                    return Ok(None);
                }
                Err(error) => return Err(error),
            }
        }
        if named.iter().any(|id| *id != named[0]) {
            return Ok(None);
        }
    }
    Ok(picks.last())
}

async fn by_ref(cx: &Cx, id: Ref) -> Result<Located> {
    Ok(Located::new(crate::frame_of(cx, id).await?, id))
}

/// Follows a point, or else the focus, into the innermost frame.
async fn descend(cx: &Cx, mut at: Option<Point>) -> Result<Located> {
    let mut frame = cx.top_frame().await?;
    for _ in 0..MAX_FRAME_DEPTH {
        let found = crate::with_refs(cx, &frame, &at.map_or(Locate::Focused, Locate::Point)).await?.pop();
        let found =
            found.ok_or_else(|| error!(InvalidArgument, "That point lies outside the page. Take a new screenshot."))?;
        let Some(inside) = found.inside else { return Ok(Located { at, ..Located::of(frame, found) }) };
        let child = crate::frame_within(cx, &frame, found.target).await?;
        let child =
            child.ok_or_else(|| error!(RestrictedPage, "{} is a frame that cannot be entered.", found.label))?;
        (frame, at) = (child, at.map(|_| inside));
    }
    bail!(LimitExceeded, "Frames are nested more than {MAX_FRAME_DEPTH} deep there. Use a ref.")
}

/// The best matches with their rank, which is 0 for those that can be seen.
pub(super) async fn by_selector(cx: &Cx, css: &str, filter: Option<&str>) -> Result<Vec<(u8, Located)>> {
    check_query(css, "selector")?;
    if css.contains(":contains(") || css.contains(":has-text(") {
        bail!(InvalidArgument, "CSS has no :contains() or :has-text(). Pick by text, or use a ref.");
    }
    let frames = match filter {
        Some(filter) => subframes(cx, filter).await?,
        None => frames_in_reach(cx).await?,
    };
    search(cx, frames, &Locate::Selector(css.into())).await
}

fn check_query(query: &str, what: &str) -> Result<()> {
    match query.trim().chars().count() {
        0 => bail!(InvalidArgument, "The {what} is empty. Say which element you mean."),
        1..=MAX_QUERY_CHARS => Ok(()),
        _ => bail!(LimitExceeded, "The {what} is longer than {MAX_QUERY_CHARS} characters. Use a ref."),
    }
}

/// The top frame, and the subframes that can be read without asking.
pub(super) async fn frames_in_reach(cx: &Cx) -> Result<Vec<Frame>> {
    let mut frames = Vec::new();
    for frame in cx.env.ports.pages.frames(cx.tab()?).await? {
        if frames.len() < MAX_FRAMES && (frame.id == TOP_FRAME || cx.may_show(&frame).await) {
            frames.push(frame);
        }
    }
    Ok(frames)
}

async fn subframes(cx: &Cx, filter: &str) -> Result<Vec<Frame>> {
    let all = if filter.is_empty() { frames_in_reach(cx).await? } else { cx.env.ports.pages.frames(cx.tab()?).await? };
    let (matching, others): (Vec<Frame>, Vec<Frame>) = all
        .into_iter()
        .filter(|frame| frame.id != TOP_FRAME)
        .partition(|frame| filter.is_empty() || crate::frame_matches(&frame.url, filter));
    if matching.is_empty() {
        let address = |frame: &Frame| clip(frame.url.split(['?', '#']).next().unwrap_or_default(), 100).into_owned();
        let known: Vec<String> = others.iter().take(5).map(address).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        bail!(NotFound, "No frame matches {:?}. The page's frames: {known}.", clip(filter, 80));
    }
    Ok(matching.into_iter().take(MAX_FRAMES).collect())
}

/// Asks each frame in turn, until one has a match that cannot be bettered.
async fn search(cx: &Cx, frames: Vec<Frame>, call: &Locate) -> Result<Vec<(u8, Located)>> {
    let mut found: Vec<(u8, Located)> = Vec::new();
    for frame in frames {
        let matches = match crate::with_refs(cx, &frame, call).await {
            Err(fault)
                if frame.id != TOP_FRAME
                    && matches!(fault.code, Code::RestrictedPage | Code::PageGone | Code::Timeout) =>
            {
                continue;
            }
            other => other?,
        };
        found.extend(matches.into_iter().map(|found| (found.rank, Located::of(frame.clone(), found))));
        if frame.id == TOP_FRAME && found.iter().any(|(rank, _)| *rank == 0) {
            break;
        }
    }
    let best = found.iter().map(|(rank, _)| *rank).min();
    found.retain(|(rank, _)| Some(*rank) == best);
    Ok(found)
}

fn only_one(mut found: Vec<(u8, Located)>, query: &str) -> Result<Located> {
    if found.len() > 1 {
        let labels: Vec<&str> = found.iter().take(8).map(|(_, found)| found.label.as_str()).collect();
        bail!(InvalidArgument, "Several elements match {query}: {}. Use the ref of one.", labels.join(", "));
    }
    let none = || error!(NotFound, "Nothing matches {query}. Take a snapshot and use a ref.");
    found.pop().map(|(_, found)| found).ok_or_else(none)
}

/// A label without its ref, for the panel's line.
pub(super) fn subject(label: &str) -> &str {
    label.rsplit_once(" [e").filter(|_| label.ends_with(']')).map_or(label, |(subject, _)| subject)
}
