//! The views that spare a caller what it knows already, or can ask for.

use ax::{
    calls::{Changes, GetPlaces},
    escape::NOTE,
    line::Line,
    print::{self, Printed},
    text::{
        actions,
        budget::{Budget, fit},
        digest::{self, Entry},
        fold::Site,
        lean::lean,
    },
};
use gate::Cx;
use protocol::Tier;
use runtime::{Session, ports::Frame};
use url::Url;

use crate::{state, stitch::Stitched, with_refs};

const MAX_SITES: usize = 32;

const HOW_TO_NAME: &str = "name a control by its role and name, as in link \"Home\"";

/// Call this when a session's model no longer has what it was shown, or was never given it.
pub fn forget_shown(session: &Session) {
    let state = state::session(session);
    state.sites.take();
    state.folds_explained.set(false);
}

/// Lends what the session knows of the frame's site, with the page's path.
fn with_site<T>(cx: &Cx, frame: &Frame, work: impl FnOnce(&mut Site, &str) -> T) -> T {
    let Ok(url) = Url::parse(&frame.url) else { return work(&mut Site::default(), "") };
    let mut sites = state::session(&cx.session).sites.borrow_mut();
    if sites.len() >= MAX_SITES {
        sites.clear();
    }
    work(sites.entry(url.origin().ascii_serialization()).or_default(), url.path())
}

pub(crate) fn note_changes(cx: &Cx, top: &Frame, changes: &Changes) {
    with_site(cx, top, |site, _| site.note_changes(changes));
}

/// A small model acts by refs alone.
fn can_describe(cx: &Cx) -> bool {
    cx.session.tier.get() != Tier::Compact
}

fn spare(cx: &Cx, lines: &[Line]) -> Vec<Entry> {
    let entries = digest::entries(lean(lines));
    if can_describe(cx) { actions::share(entries) } else { entries }
}

/// The rest of a list, as lean as its start was.
pub(crate) fn rest(cx: &Cx, lines: &[Line]) -> Vec<Line> {
    digest::opened(spare(cx, lines), Vec::new())
}

/// The page, lean and within `budget`. With `folds`, the menus and the like that the session knows are a line each.
pub(crate) async fn digest(cx: &Cx, frame: &Frame, page: &Stitched, budget: Budget, folds: bool) -> Printed {
    let mut entries = spare(cx, &page.lines);
    if folds {
        entries = with_site(cx, frame, |site, _| site.fold(entries));
    }
    let has_folds = !digest::places(&entries).is_empty();
    let fitted = fit(entries, budget);
    with_site(cx, frame, |site, path| {
        site.note_page(path, (fitted.whole && !page.partial).then_some(&page.lines[..]));
        // Where a view ends early, it may do so inside a menu.
        let last_whole = fitted.entries.iter().rposition(|entry| entry.line.depth == 0).unwrap_or(0);
        site.note_parts(if fitted.ends_early { &fitted.entries[..last_whole] } else { &fitted.entries });
    });
    let mut rows = vec![print::lines(&with_places(cx, frame, fitted.entries).await)];
    if has_folds && !state::session(&cx.session).folds_explained.replace(true) {
        rows.push(format!("{NOTE}To use what is \"as before\", {HOW_TO_NAME}, or view its ref.").into());
    }
    if fitted.ends_early || page.partial {
        rows.push(format!("{NOTE}This is only the start of the page. Look at the page for the rest.").into());
    }
    Printed::stack(rows)
}

async fn with_places(cx: &Cx, frame: &Frame, entries: Vec<Entry>) -> Vec<Line> {
    let places = digest::places(&entries);
    // Without a ref, a line still says what is left out.
    let refs = if places.is_empty() { None } else { with_refs(cx, frame, &GetPlaces { places }).await.ok() };
    digest::opened(entries, refs.unwrap_or_default())
}

/// How a new document differs from the last, if it is the same page with little changed.
pub(crate) fn difference(cx: &Cx, frame: &Frame, page: &Stitched) -> Option<Printed> {
    if page.partial || !can_describe(cx) {
        return None;
    }
    let rows = with_site(cx, frame, |site, path| {
        let rows = site.difference(path, &page.lines)?;
        site.note_page(path, Some(&page.lines));
        Some(rows)
    })?;
    let but = if rows.text.is_empty() { "" } else { ", but for the lines below" };
    let note =
        format!("{NOTE}The page is as you last saw it{but}. Its refs are new: {HOW_TO_NAME}, or look at the page.");
    Some(Printed::stack([note.into(), rows]))
}
