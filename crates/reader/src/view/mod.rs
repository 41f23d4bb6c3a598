//! Views of the page, and what has changed since the last one.

pub mod activity;
pub(crate) mod circumstances;
pub mod frames;
mod looks;
mod memory;
pub mod places;
pub mod query;
pub mod restless;

use std::cell::RefCell;

use ax::{
    Element as _, Role,
    calls::{FrameChanges, GetChanges, GetSnapshot, Snapshot},
    diff,
    line::{Line, Part, run_links},
    opening::opening,
    state::Detail,
    walk::Options,
};
use js_sys::JsString;
use protocol::{
    Result,
    page::view::{BeginAction, GetPulse, MarkShown, Pulse},
};
use wasm_bindgen::JsCast;

use self::memory::Page;
use crate::{
    dom::{self, El},
    js::Dynamic,
    news, refs, tap, timer,
};

/// An animation holds up a result for no longer than this after the last mutation.
const MAX_ANIMATION_MS: f64 = 600.0;
/// A page of this size is walked in about half a second.
const MODEST_ELEMENTS: u32 = 20_000;
const MODEST_CHARS: u32 = 1_000_000;

#[derive(Default)]
struct Looks {
    /// What the caller was last told.
    shown: Option<Page>,
    /// The page just before the present action.
    before: Option<Page>,
}

thread_local!(static LOOKS: RefCell<Looks> = RefCell::default());

pub async fn snapshot(call: GetSnapshot) -> Result<Snapshot> {
    let onwards = call.root.and_then(refs::role) == Some(Role::More);
    let page = if let Some(root) = call.root {
        let detail = if onwards { Detail::BRIEF } else { Detail::FULL };
        let options = Options { detail, locate: call.locate, ..Options::default() };
        memory::part(Some(refs::element(root)?), onwards, options).await
    } else if let Some(max_bytes) = call.brief {
        brief(max_bytes).await
    } else {
        let page = memory::certain(call.locate).await;
        // A subframe's new document stays news until it has been shown.
        if !call.peek || (frames::is_top() && LOOKS.with_borrow(|looks| looks.shown.is_none())) {
            show(&page);
        }
        page
    };
    let mut lines = page.lines.to_vec();
    lines.iter_mut().for_each(|line| line.on_screen &= call.locate);
    let mut lines = run_links(&lines);
    if call.root.is_none() && !page.partial && draws_on_scroll(page.lines.len()) {
        lines.push(Line::note("The page is much taller than this content. Scrolling may draw more."));
    }
    lines.extend(call.root.is_none().then(looks::selection).flatten());
    if dom::document().content_type() == "application/pdf" {
        lines = vec![Line::note(ax::plain::PDF_NOTE)];
    }
    if let Some(source) = news::xml_source() {
        lines = ax::plain::lines(&source);
    }
    let title = ax::escape::plain(&dom::passwords::scrub(dom::document().title()));
    Ok(Snapshot { title, lines, onwards, partial: page.partial, renamed: refs::renamed() })
}

/// Whether the last view holds this text, or a good part of it.
pub fn has_shown(text: &str) -> bool {
    let holds = |part: &Part| match part {
        Part::Text(shown) => shown.contains(text) || (shown.len() * 3 > text.len() && text.contains(shown.trim())),
        _ => false,
    };
    let shown = LOOKS.with_borrow(|looks| looks.shown.clone()).unwrap_or_default();
    shown.lines.iter().any(|line| line.parts.iter().any(holds))
}

fn show(page: &Page) {
    news::messages::mark_shown();
    LOOKS.set(Looks { shown: Some(page.clone()), before: None });
    restless::set_acting(false);
}

/// The start of the page and of its main content, or of the dialog that covers it.
async fn brief(max_bytes: usize) -> Page {
    let document = dom::document();
    let dialogs = document.query_selector_all("dialog:modal,[aria-modal=true]");
    let dialog = dialogs.iter().flat_map(dom::elements).filter(dom::is_visible).last();
    let covered = dialog.is_some();
    // The next view or action needs a whole walk, so where that is short it serves here too.
    if !covered && is_modest() {
        let page = memory::certain(true).await;
        match opening(&page.lines, max_bytes) {
            Some(lines) if lines.len() == page.lines.len() && !page.partial => {
                show(&page);
                return page;
            }
            Some(lines) => return Page { lines: lines.into(), partial: true },
            None => {}
        }
    }
    let options = Options { max_bytes, max_nodes: 6_000, resumable: false, ..Options::default() };
    let mut page = memory::part(dialog.or_else(|| document.document_element()), false, options).await;
    let has_main = page.lines.iter().any(|line| line.container().is_some_and(|head| head.role == Role::Main));
    if page.partial && !covered && !has_main {
        let main = document.query_selector_all("main,[role=main]").iter().flat_map(dom::elements).find(dom::is_visible);
        page.lines = [&page.lines[..], &memory::part(main, false, options).await.lines[..]].concat().into();
    }
    page.partial |= covered;
    if !page.partial {
        show(&page);
    }
    page
}

fn is_modest() -> bool {
    let chars = |body: web_sys::HtmlElement| body.prop("textContent").unchecked_ref::<JsString>().length();
    frames::is_top()
        && dom::element_count() <= MODEST_ELEMENTS
        && dom::document().body().is_some_and(|body| chars(body) <= MODEST_CHARS)
}

/// Whether the window scrolls over far more than its lines could fill, as it does over a virtual list.
fn draws_on_scroll(lines: usize) -> bool {
    dom::document()
        .scrolling_element()
        .is_some_and(|root| ax::walk::is_virtual(El::new(&root).extent(true), lines + 40))
}

pub fn mark_shown(call: MarkShown) -> Result<()> {
    refs::mark_shown(&call.refs);
    Ok(())
}

pub async fn begin(_: BeginAction) -> Result<()> {
    let page = memory::current().await;
    LOOKS.with_borrow_mut(|looks| {
        // A subframe's new document is news. The top frame's was reported as a navigation.
        looks.shown.get_or_insert_with(|| if frames::is_top() { page.clone() } else { Page::default() });
        looks.before = Some(page);
    });
    looks::begin();
    restless::set_acting(true);
    Ok(())
}

pub async fn pulse(call: GetPulse) -> Result<Pulse> {
    thread_local!(static FIRST_LISTENED: f64 = timer::now());
    memory::poll();
    let began = restless::action_began();
    let still = timer::now() - activity::last_move().max(began.unwrap_or_else(|| FIRST_LISTENED.with(|at| *at)));
    let animating = began.is_some_and(activity::is_animating);
    let idle = began.is_some() && !animating && tap::is_idle();
    if still < f64::from(call.quiet_ms) {
        return Ok(Pulse { still_ms: still as u32, changed: false, idle });
    }
    if still < MAX_ANIMATION_MS && animating {
        return Ok(Pulse::default());
    }
    let changed = match LOOKS.with_borrow(|looks| looks.before.clone().or_else(|| looks.shown.clone())) {
        Some(before) => memory::preview().await.is_none_or(|now| diff::changes(&before.lines, &now.lines).matter()),
        // A document that has not been seen is a change in itself.
        None => true,
    };
    // A new look may only announce what is to come, so it ends no wait.
    let changed = changed || (call.quiet_ms == 0 && looks::have_changed());
    Ok(Pulse { still_ms: still as u32, changed, idle })
}

pub async fn changes(call: GetChanges) -> Result<FrameChanges> {
    let Looks { shown, before } = LOOKS.take();
    let shown = shown.unwrap_or_default();
    let before = before.unwrap_or_else(|| shown.clone());
    let now = if call.verify { memory::afresh().await } else { memory::current().await };
    show(&now);
    let (earlier, mut effect) = (diff::changes(&shown.lines, &before.lines), diff::changes(&before.lines, &now.lines));
    effect.lines.extend(looks::selection_change(effect.matter()));
    if effect.matter() {
        looks::forget();
    } else if call.verify {
        effect.lines.extend(looks::restyled());
    }
    Ok(FrameChanges { earlier, effect, renamed: refs::renamed() })
}
