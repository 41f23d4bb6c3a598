//! The page as a caller reads it: whole, filtered, paged, or as its viewport and an outline.

use ax::{
    Role,
    calls::GetSnapshot,
    escape::NOTE,
    line::{Kind as LineKind, Line},
    print::{self, Printed},
    text::{budget::Budget, filter, lean::lean, outline::outline, paging, size},
};
use gate::{Cx, Output};
use protocol::{Mode, Ref, Result, bail, page::view::GetAddresses, text::clip};
use runtime::{Kind, ports::Frame};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::{
    digest::{difference, digest, rest},
    frame_of,
    look::look,
    stitch::Stitched,
};

const MAX_CHARS: usize = 5_000_000;
/// Set aside for the note at the foot of a page.
const FOOTER_CHARS: usize = 130;
/// However small the limit, a page holds this much besides its header and its note.
const MIN_BODY_CHARS: usize = 40;
/// So much of a page that has just been opened is read, and about so much is shown.
const SHORT_WALK_BYTES: usize = 16_000;
const SHORT_VIEW_CHARS: usize = 1_800;
const MAX_SHORT_VIEW_CHARS: usize = 4_000;
/// About so much is shown of the page on which a task starts.
const OPENING_CHARS: usize = 1_500;
const MAX_OPENING_CHARS: usize = 3_000;
/// A page with so many fields is a form, which a task that starts on it needs whole.
const MIN_FORM_FIELDS: usize = 4;
const MAX_VIEWPORT_CHARS: usize = 8_000;
const MAX_OUTLINE_CHARS: usize = 3_000;
const MAX_ADDRESSES: usize = 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Filter {
    All,
    Interactive,
    Visible,
}

/// The forms other than the first are for Tabwright's own programs, and in no tool's schema.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    #[default]
    Markdown,
    /// Markdown, and as data the ref, role and name of each control and the byte at which it ends.
    Listed,
    /// Without the header and the refs, which differ from tab to tab.
    Bare,
    /// Markdown for the start of a task. Nothing is folded, so that the same page reads the same. Outside Ask, long
    /// menus and lists are cut.
    Opening,
}

#[derive(Clone, Debug, Default)]
pub struct View {
    /// Without one, a page that does not fit is shown as its viewport and an outline.
    pub filter: Option<Filter>,
    /// Shows this element alone, with long values whole and the addresses of its links.
    pub root: Option<Ref>,
    /// From 1.
    pub page: Option<usize>,
    pub max_chars: Option<usize>,
    /// Leaves out the lines that are nested deeper.
    pub max_depth: Option<usize>,
    pub form: Form,
    /// The session's own model or client reads it. So a view without a filter is lean, and folds what they know.
    pub spares: bool,
}

pub async fn view(cx: &Cx, view: &View) -> Result<Output> {
    let frame = match view.root {
        Some(root) => frame_of(cx, root).await?,
        None => cx.top_frame().await?,
    };
    frame_view(cx, &frame, view).await
}

/// As [`view`], of one frame and those in it.
pub async fn frame_view(cx: &Cx, frame: &Frame, view: &View) -> Result<Output> {
    let (title, Printed { text, mentions }) = printed_view(cx, frame, view).await?;
    let entry =
        |it: &print::Mention| json!({"ref": it.target.to_string(), "role": it.role, "name": it.name, "end": it.end});
    let data = (view.form == Form::Listed).then(|| json!({"controls": mentions.iter().map(entry).collect::<Vec<_>>()}));
    Ok(Output { sized: true, data, ..Output::text(text).about(clip(&title, 80)) })
}

/// The page's title, and the view.
pub async fn printed_view(cx: &Cx, frame: &Frame, view: &View) -> Result<(String, Printed)> {
    let limit = view.max_chars.unwrap_or(cx.session.result_chars.get());
    if limit == 0 || limit > MAX_CHARS {
        bail!(InvalidArgument, "The size limit must be from 1 to 5,000,000 characters, not {limit}. Ask again.");
    }
    let may_outline = view.filter.is_none() && view.page.is_none() && view.root.is_none();
    let locate = may_outline || view.filter == Some(Filter::Visible);
    let page = look(cx, frame, &GetSnapshot { root: view.root, locate, ..GetSnapshot::default() }).await?;
    let spared = (view.spares && may_outline && view.max_depth.is_none() && !page.partial).then(|| lean(&page.lines));
    // A page that does not fit even so is better served by what is on screen.
    let room = limit.saturating_sub(size(&header(frame, &page.title)) + size(&page.notes) + 2 * FOOTER_CHARS);
    let spared =
        spared.filter(|lines| lines.iter().map(|line| size(&print::line(line).text) + 1).sum::<usize>() <= room);
    let evidence = as_evidence(cx, frame, &page.title, spared.as_ref().unwrap_or(&page.lines)).await;
    let header = header(frame, &page.title) + &evidence.unwrap_or_default() + &page.notes;
    if spared.is_some() {
        let is_opening = view.form == Form::Opening;
        let budget = match is_opening && cx.session.mode.get() != Mode::Ask {
            true if is_form(&page.lines) => Budget::about(OPENING_CHARS, room),
            true => Budget::about(OPENING_CHARS, room.min(MAX_OPENING_CHARS)),
            false => Budget::about(room, room),
        };
        let body = digest(cx, frame, &page, budget, !is_opening).await;
        let printed = Printed::stack([header.into(), or_empty(body)]);
        page.renamed.shown_in(cx, &printed).await;
        return Ok((page.title, printed));
    }
    let mut lines = match view.filter {
        Some(Filter::Interactive) => filter::interactive(&page.lines),
        Some(Filter::Visible) => filter::on_screen(&page.lines),
        None if page.onwards => rest(cx, &page.lines),
        Some(Filter::All) | None => page.lines.clone(),
    };
    lines.retain(|line| view.max_depth.is_none_or(|max| usize::from(line.depth) <= max));
    if view.form == Form::Bare {
        return Ok((page.title, Printed::from(print::without_refs(&lines)).clip(limit)));
    }
    let rows: Vec<_> = lines.iter().map(print::line).collect();
    let room = limit.saturating_sub(size(&header) + 1);
    let fits = rows.iter().map(|row| size(&row.text) + 1).sum::<usize>() <= room + 1;
    let pages =
        paging::pages(rows, if fits { usize::MAX } else { room.saturating_sub(FOOTER_CHARS).max(MIN_BODY_CHARS) });
    let body = if pages.len() > 1 && may_outline && view.max_depth.is_none() {
        overview(&page, &pages, room)
    } else {
        one_page(pages, view)?
    };
    let mut printed = Printed::stack([header.into(), body]);
    if view.root.is_some() && !page.onwards {
        let addresses = addresses(cx, frame, &printed).await?;
        if size(&printed.text) + size(&addresses) <= limit {
            printed.push(addresses);
        }
    }
    page.renamed.shown_in(cx, &printed).await;
    Ok((page.title, printed))
}

fn is_form(lines: &[Line]) -> bool {
    let alone = lines.iter().filter(|line| line.kind == LineKind::Control).flat_map(Line::controls);
    let is_field = |role: Role| role.is_checkable() || (role.is_control() && !role.is_pressable());
    alone.filter(|control| is_field(control.role)).count() >= MIN_FORM_FIELDS
}

/// The title, the address and what matters most of a page that has just been opened.
pub async fn short_view(cx: &Cx) -> Result<String> {
    if let Some(line) = crate::steps::in_place_of_view(cx).await? {
        return Ok(line);
    }
    let frame = cx.top_frame().await?;
    if !cx.may_show(&frame).await {
        return Ok(format!("{} · tab {}", cx.describe_page(&frame.url, "").await, frame.tab));
    }
    let page = look(cx, &frame, &GetSnapshot { brief: Some(SHORT_WALK_BYTES), ..GetSnapshot::default() }).await?;
    let limit = MAX_SHORT_VIEW_CHARS.min(cx.session.result_chars.get() / 2);
    let body = match difference(cx, &frame, &page).filter(|rows| size(&rows.text) <= limit) {
        Some(rows) => rows,
        None => digest(cx, &frame, &page, Budget::about(SHORT_VIEW_CHARS, limit), true).await,
    };
    let printed = Printed::stack([(header(&frame, &page.title) + &page.notes).into(), or_empty(body)]);
    page.renamed.shown_in(cx, &printed).await;
    Ok(printed.text)
}

/// In Ask the view is what an answer cites. In Act it changes with every step, and would only fill the store.
async fn as_evidence(cx: &Cx, frame: &Frame, title: &str, lines: &[Line]) -> Option<String> {
    if cx.session.mode.get() != Mode::Ask || matches!(cx.session.kind, Kind::Bridge { .. }) {
        return None;
    }
    let text = print::without_refs(lines);
    Some(format!(" · evidence {}", cx.keep_evidence(&frame.url, title, None, &text).await?))
}

fn header(frame: &Frame, title: &str) -> String {
    let place = format!("{} · tab {}", ax::escape::plain(&clip(&frame.url, 300)), frame.tab);
    let escape = if ax::escape::imitates_structure(title) { "\\" } else { "" };
    if title.is_empty() { place } else { format!("{escape}{} · {place}", clip(title, 120)) }
}

fn or_empty(printed: Printed) -> Printed {
    if printed.text.is_empty() { format!("{NOTE}Nothing to show.").into() } else { printed }
}

fn one_page(mut pages: Vec<paging::Page>, view: &View) -> Result<Printed> {
    let (number, count) = (view.page.unwrap_or(1), pages.len());
    if number == 0 || number > count {
        bail!(InvalidArgument, "There is no page {number}: this view has {count}. Ask for one from 1 to {count}.");
    }
    let left: usize = pages[number..].iter().map(|page| size(&page.printed.text)).sum();
    let text = or_empty(pages.swap_remove(number - 1).printed);
    Ok(match count - number {
        0 if count == 1 => text,
        0 => text.then(format!("\n{NOTE}Page {number} of {count}, the last.")),
        _ => text.then(format!(
            "\n{NOTE}Page {number} of {count}; {left} characters remain. Repeat the call with page={}.",
            number + 1
        )),
    })
}

fn overview(page: &Stitched, pages: &[paging::Page], room: usize) -> Printed {
    let lines = &page.lines;
    let total: usize = pages.iter().map(|page| size(&page.printed.text)).sum();
    let partial = if page.partial {
        " Partial view: the page is too large to list whole, and the last page says how to go on."
    } else {
        ""
    };
    let note = format!(
        "{NOTE}That is what is on screen. The whole has {total} characters in {} pages: ask for page=N, or search it.{partial}",
        pages.len()
    );
    let room = room.saturating_sub(size(&note) + 2);
    let outline = outline(lines, pages, (room / 3).min(MAX_OUTLINE_CHARS));
    let visible = filter::on_screen(lines);
    let budget = (room - size(&outline).min(room)).clamp(MIN_BODY_CHARS, MAX_VIEWPORT_CHARS);
    let rows = if visible.is_empty() { lines } else { &visible }.iter().map(print::line);
    Printed::stack([paging::pages(rows, budget).swap_remove(0).printed, note.into(), outline.into()])
}

/// The addresses of the links in `printed`, each on a line of its own, unless there are many.
async fn addresses(cx: &Cx, frame: &Frame, printed: &Printed) -> Result<String> {
    let links = printed.mentions.iter().filter(|control| control.role == Role::Link);
    let refs: Vec<_> = links.map(|link| link.target).collect();
    if !(1..=MAX_ADDRESSES).contains(&refs.len()) {
        return Ok(String::new());
    }
    let addresses = cx.page(frame, &GetAddresses { refs: refs.clone() }).await?;
    let known = refs.iter().zip(addresses).filter(|(_, address)| !address.is_empty());
    Ok(known
        .map(|(target, address)| format!("\n{NOTE}{target} leads to {}", ax::escape::plain(&clip(&address, 2_000))))
        .collect())
}
