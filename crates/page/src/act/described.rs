//! Finding the one element that a description means.

use ax::{
    Role,
    calls::{GetPlaces, Place},
    line::Line,
    print::{self, Printed},
    text::{
        description::Description,
        fitting::{self, Agreement, Candidate},
        rank::rank,
    },
};
use gate::Cx;
use protocol::{
    Code, Error, Ref, Result, bail, error,
    page::{
        act::{FindNearest, TextMatch},
        view::{GetAddresses, MarkShown},
    },
    text::clip,
};

use super::{Located, Pick, pick};
use crate::{frame_of, look::peek};

/// How long a target may take to appear.
pub const APPEAR_MS: u64 = 4_000;
/// A name that fits only in part is taken after this long, in case the one that fits wholly is still being drawn.
const PARTIAL_MS: u64 = 300;
pub const POLL_MS: u64 = 100;
const MAX_LISTED: usize = 8;
const MAX_LINE_CHARS: usize = 240;
const MAX_OPENING_CHARS: usize = 60;
/// More candidates than this are not weighed against their neighbours one by one.
const MAX_WEIGHED: usize = 500;

#[derive(Clone, Debug, PartialEq)]
pub struct Described {
    pub description: Description,
    /// As the caller wrote it.
    pub text: String,
    /// It is to be given a value, so a link or a heading of the same name is no rival.
    pub is_field: bool,
}

pub async fn locate(cx: &Cx, wanted: &Described) -> Result<Located> {
    let start = cx.env.now();
    let look = async || match look(cx, wanted, cx.env.now() >= start + PARTIAL_MS).await {
        Err(error) if error.code == Code::PageGone => Ok(None),
        found => found,
    };
    match cx.env.poll(POLL_MS, APPEAR_MS, look).await? {
        Some(found) => Ok(found),
        None => Err(not_found(cx, wanted).await),
    }
}

/// One look at the page. Several elements that fit are an error.
async fn look(cx: &Cx, wanted: &Described, partial_will_do: bool) -> Result<Option<Located>> {
    let page = peek(cx).await?;
    let found = best_fitting(cx, &page.lines, wanted).await?;
    if found.first().is_none_or(|first| first.agreement > Agreement::OtherText) {
        if !partial_will_do {
            return Ok(None);
        }
        if found.is_empty() {
            return match fitting::container(&page.lines, &wanted.description).filter(|_| !wanted.is_field) {
                Some((role, inside)) => container(cx, role, inside).await,
                None => plain_text(cx, &page.lines, wanted).await,
            };
        }
    }
    if found.len() > 1 && !lead_to_one_address(cx, &found).await? {
        let rows = found.iter().take(MAX_LISTED).map(|candidate| with_row(&page.lines, candidate));
        let rows = Printed::stack(rows);
        page.renamed.shown_in(cx, &rows).await;
        bail!(
            InvalidArgument,
            "{} elements fit {}, so nothing was done. Use the ref of one, or add near or in:\n{}",
            found.len(),
            clip(&wanted.text, 120),
            rows.text
        );
    }
    located(cx, found[0].target).await.map(Some)
}

/// The caller described the element as it is now, so its ref is good even if it was last shown otherwise.
pub(super) async fn located(cx: &Cx, target: Ref) -> Result<Located> {
    let frame = frame_of(cx, target).await?;
    cx.page(&frame, &MarkShown { refs: vec![target] }).await?;
    Ok(Located::new(frame, target))
}

/// It is found by the controls that it holds, or else by its first words.
async fn container(cx: &Cx, role: Role, inside: &[Line]) -> Result<Option<Located>> {
    let mut refs: Vec<Ref> = inside.iter().flat_map(Line::controls).filter_map(|control| control.target).collect();
    if let ([], Some(line)) = (&refs[..], inside.first()) {
        let text = line.words().trim().chars().take(MAX_OPENING_CHARS).collect();
        refs.extend(Box::pin(pick::locate(cx, &Pick::Text { text, matching: None })).await.ok().map(|found| found.id));
    }
    let (Some(&first), Some(&last)) = (refs.first(), refs.last()) else { return Ok(None) };
    let place = Place::Around { first, last, role: Some(role) };
    let frame = frame_of(cx, first).await?;
    let found = crate::with_refs(cx, &frame, &GetPlaces { places: vec![place] }).await?;
    Ok(found.into_iter().flatten().next().map(|target| Located::new(frame, target)))
}

/// Text that is no control can still be pointed at, if the description is nothing but its words, or calls it a heading.
async fn plain_text(cx: &Cx, lines: &[Line], wanted: &Described) -> Result<Option<Located>> {
    let Description { role: None | Some(Role::Heading), name: Some(name), near: None, within: None } =
        &wanted.description
    else {
        return Ok(None);
    };
    if wanted.is_field {
        return Ok(None);
    }
    // The element of a line may end in more than the line shows, as a heading does in the sign of its link.
    let is_line = lines.iter().any(|line| line.words().trim() == name);
    let matching = Some(if is_line { TextMatch::Prefix } else { TextMatch::Exact });
    match Box::pin(pick::locate(cx, &Pick::Text { text: name.clone(), matching })).await {
        Err(error) if error.code == Code::NotFound => Ok(None),
        found => found.map(Some),
    }
}

/// By the line, else by the page's own grouping, and between equals by the heading.
async fn near<'a>(cx: &Cx, lines: &[Line], found: Vec<Candidate<'a>>, text: &str) -> Result<Vec<Candidate<'a>>> {
    let on_line = fitting::on_line_with(lines, &found, text);
    if !on_line.is_empty() || found.len() > MAX_WEIGHED || !fitting::mentions(lines, text) {
        return Ok(on_line);
    }
    let mut by_frame: Vec<(runtime::ports::Frame, Vec<Ref>)> = Vec::new();
    for candidate in &found {
        let frame = frame_of(cx, candidate.target).await?;
        match by_frame.iter_mut().find(|(known, _)| known.id == frame.id) {
            Some((_, refs)) => refs.push(candidate.target),
            None => by_frame.push((frame, vec![candidate.target])),
        }
    }
    let mut nearest = Vec::new();
    for (frame, refs) in by_frame {
        nearest.extend(cx.page(&frame, &FindNearest { refs, text: text.into() }).await?);
    }
    let grouped: Vec<_> = found.into_iter().filter(|candidate| nearest.contains(&candidate.target)).collect();
    let headed = fitting::under_heading(lines, &grouped, text);
    Ok(if headed.is_empty() { grouped } else { headed })
}

/// A page often links to one place twice, in a menu and in its content. Either link will do.
async fn lead_to_one_address(cx: &Cx, found: &[Candidate<'_>]) -> Result<bool> {
    if found.len() > MAX_LISTED || found.iter().any(|candidate| candidate.control.role != Role::Link) {
        return Ok(false);
    }
    let frame = frame_of(cx, found[0].target).await?;
    let addresses =
        cx.page(&frame, &GetAddresses { refs: found.iter().map(|candidate| candidate.target).collect() }).await?;
    // A link to its own page, or to script, does whatever its listener says.
    let page = frame.url.split('#').next();
    let leads_away = |address: &String| address.starts_with("http") && address.split('#').next() != page;
    Ok(addresses.len() == found.len()
        && addresses.iter().all(|address| leads_away(address) && *address == addresses[0]))
}

/// The control, and what tells it from its namesakes: its line, or else the text before it.
fn with_row(lines: &[Line], candidate: &Candidate) -> Printed {
    let own = print::control(candidate.control);
    let is_telling = |line: &&Line| line.words().trim() != candidate.control.name && !line.words().trim().is_empty();
    match lines[..=candidate.line].iter().rfind(is_telling) {
        Some(line) => own.then(format!(" near {}", ax::escape::plain(&clip(line.words().trim(), MAX_LINE_CHARS)))),
        None => own,
    }
}

async fn not_found(cx: &Cx, wanted: &Described) -> Error {
    let missing =
        format!("Nothing fits {} after {} s, so nothing was done.", clip(&wanted.text, 120), APPEAR_MS / 1000);
    let Ok(page) = peek(cx).await else { return error!(NotFound, "{missing} Look at the page.") };
    let Description { role, name, near, .. } = &wanted.description;
    let words = [name.as_deref(), role.map(Role::as_str), near.as_deref()];
    let query = words.into_iter().flatten().collect::<Vec<_>>().join(" ");
    let closest = Printed::stack(rank(&page.lines, &query, 4).hits.into_iter().map(|hit| hit.printed));
    page.renamed.shown_in(cx, &closest).await;
    match closest.text.as_str() {
        "" => error!(NotFound, "{missing} Look at the page."),
        closest => error!(NotFound, "{missing} The closest:\n{closest}"),
    }
}

pub async fn only_fitting(cx: &Cx, wanted: &Described) -> Option<Ref> {
    let page = peek(cx).await.ok()?;
    let [only] = &best_fitting(cx, &page.lines, wanted).await.ok()?[..] else { return None };
    Some(located(cx, only.target).await.ok()?.id)
}

pub async fn any_fits(cx: &Cx, wanted: &Described) -> Result<bool> {
    Ok(!best_fitting(cx, &peek(cx).await?.lines, wanted).await?.is_empty())
}

async fn best_fitting<'a>(cx: &Cx, lines: &'a [Line], wanted: &Described) -> Result<Vec<Candidate<'a>>> {
    let mut found = fitting::candidates(lines, &wanted.description, wanted.is_field);
    if found.is_empty() && wanted.is_field && wanted.description.role.is_some() {
        // Some pickers call themselves buttons.
        found = fitting::candidates(lines, &wanted.description, false);
    }
    if let Some(text) = &wanted.description.near {
        found = near(cx, lines, found, text).await?;
    }
    Ok(fitting::best(lines, found))
}
