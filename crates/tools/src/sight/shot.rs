//! Screenshots: of the viewport, the whole page, an element or a region.

use std::rc::Rc;

use gate::{Cx, DirectKey, Output};
use page::act;
use protocol::{
    Ref, Result, bail, error,
    page::{
        Rect,
        sight::{Extent, Measure},
    },
};
use runtime::{
    Env, Session,
    ports::{Drawing, Encoding, Mark},
};
use serde_json::json;

use super::{
    capture::{Capture, Viewer, capture},
    geometry::{self, bounds, drawing, fit, magnify, overlap, shift},
    jpeg, scaled,
};
use crate::{
    files::{self, File},
    state,
};

const MAX_SLICES: usize = 6;
const MAX_ZOOM: f64 = 4.0;
/// Browsers cannot draw much more at once.
const MAX_AREA: Rect = Rect { x: 0.0, y: 0.0, width: 4_000.0, height: 16_000.0 };
const KEPT: usize = 8;
const MAX_LABELS: usize = 200;

#[derive(Clone, Copy, Debug, Default)]
pub struct Shot {
    pub element: Option<Ref>,
    pub full_page: bool,
    /// Left, top, right and bottom, in the pixels of a screenshot of the viewport.
    pub region: Option<[f64; 4]>,
    /// Writes the ref beside each control in view.
    pub labels: bool,
}

pub async fn screenshot(cx: &Cx, shot: &Shot) -> Result<Output> {
    let (capture, drawings, note) = match *shot {
        Shot { element: None, full_page: false, region: None, labels } => viewport(cx, labels).await?,
        Shot { element: None, full_page: true, region: None, labels: false } => full_page(cx).await?,
        Shot { element: Some(element), full_page: false, region: None, labels: false } => {
            of_element(cx, element).await?
        }
        Shot { element: None, full_page: false, region: Some(region), labels: false } => zoomed(cx, region).await?,
        _ => bail!(InvalidArgument, "A screenshot takes only one of an element, the full page, a region and labels."),
    };
    let (mut images, mut lines, recent) = (Vec::new(), Vec::new(), &state::session(&cx.session).screenshots);
    for drawing in &drawings {
        let bytes = capture.picture.draw(drawing).await?;
        images.push(jpeg(&bytes));
        let mut kept = recent.borrow_mut();
        let number = kept.back().map_or(1, |(last, _)| last + 1);
        kept.push_back((number, bytes.into()));
        if kept.len() > KEPT {
            kept.pop_front();
        }
        lines.push(format!("Screenshot s{number}, {}×{}.", drawing.size.0, drawing.size.1));
    }
    let data = json!({"sizes": drawings.iter().map(|drawing| drawing.size).collect::<Vec<_>>()});
    Ok(Output { images, data: Some(data), ..Output::text(format!("{} {note}", lines.join(" "))) })
}

type Plan = (Capture, Vec<Drawing>, String);

/// The image pixels for each CSS pixel in a screenshot of the viewport.
fn viewport_scale(extent: &Extent) -> f64 {
    fit(extent.viewport).min(1.0)
}

fn part(capture: &Capture, rect: Rect, scale: f64, encoding: Encoding) -> Drawing {
    drawing(capture.in_picture(rect), scaled(rect, scale), encoding)
}

async fn viewport(cx: &Cx, labels: bool) -> Result<Plan> {
    let (legend, boxes) = if labels { controls(cx).await? } else { Default::default() };
    let capture = capture(Viewer::Model(cx), |_| None).await?;
    let scale = viewport_scale(&capture.extent);
    let mut drawing = part(&capture, capture.area, scale, Encoding::Jpeg);
    let label = |(id, rect): (Ref, Rect)| {
        Some(Mark::Label { around: overlap(magnify(rect, scale), drawing.to)?, text: id.to_string() })
    };
    drawing.marks = boxes.into_iter().filter_map(label).collect();
    act::note_screenshot(cx, 1.0 / scale);
    let Extent { viewport, document } = capture.extent;
    let note = format!(
        "x and y count in its pixels. Scrolled {:.0} of {:.0}.\n{legend}",
        viewport.y,
        (document.height - viewport.height).max(0.0)
    );
    Ok((capture, vec![drawing], note.trim_end().into()))
}

async fn full_page(cx: &Cx) -> Result<Plan> {
    let shown = |extent: &Extent| {
        let whole = overlap(extent.document, MAX_AREA)?;
        let last = geometry::slices(whole).0.take(MAX_SLICES).last()?;
        Some(Rect { height: last.y + last.height, ..whole })
    };
    let capture = capture(Viewer::Model(cx), shown).await?;
    let (slices, scale) = geometry::slices(capture.area);
    let drawings = slices.map(|slice| part(&capture, slice, scale, Encoding::Jpeg)).collect();
    let (shown, whole) = (capture.area.height, capture.extent.document.height);
    let note = match shown + 1.0 < whole {
        true => format!("The top {shown:.0} of the page's {whole:.0} pixels, in order. Scroll to see the rest."),
        false => "The whole page, in order.".into(),
    };
    Ok((capture, drawings, note + " Do not take coordinates from it."))
}

async fn of_element(cx: &Cx, element: Ref) -> Result<Plan> {
    let no_box = || error!(NotFound, "{element} takes up no room on the page. Take a snapshot and pick another.");
    let on_screen = boxes(cx, &[element], true).await?.pop().ok_or_else(no_box)?.1;
    let in_document = |extent: &Extent| shift(on_screen, extent.viewport.x, extent.viewport.y);
    let beyond_viewport = |extent: &Extent| {
        let fits = on_screen.width <= extent.viewport.width && on_screen.height <= extent.viewport.height;
        let rect = overlap(in_document(extent), extent.document).filter(|_| !fits)?;
        overlap(rect, shift(MAX_AREA, rect.x, rect.y))
    };
    let capture = capture(Viewer::Model(cx), beyond_viewport).await?;
    let rect = overlap(in_document(&capture.extent), capture.area).ok_or_else(no_box)?;
    let drawing = part(&capture, rect, fit(rect).min(1.0), Encoding::Jpeg);
    Ok((capture, vec![drawing], format!("It shows {element}. Do not take coordinates from it.")))
}

async fn zoomed(cx: &Cx, [left, top, right, bottom]: [f64; 4]) -> Result<Plan> {
    let capture = capture(Viewer::Model(cx), |_| None).await?;
    let scale = viewport_scale(&capture.extent);
    let (width, height) = scaled(capture.area, scale);
    let asked = Rect { x: left, y: top, width: right - left, height: bottom - top };
    let region = overlap(asked, bounds((width, height))).ok_or_else(|| {
        error!(InvalidArgument, "The region must be [left, top, right, bottom] within the {width}×{height} screenshot.")
    })?;
    let rect = shift(magnify(region, 1.0 / scale), capture.area.x, capture.area.y);
    let drawing = part(&capture, rect, fit(rect).min(MAX_ZOOM), Encoding::Jpeg);
    Ok((capture, vec![drawing], "A zoomed region. Do not take coordinates from it.".into()))
}

/// What is in view as a snapshot shows it, and the box of each ref in that.
async fn controls(cx: &Cx) -> Result<(String, Vec<(Ref, Rect)>)> {
    let visible = page::View { filter: Some(page::Filter::Visible), ..Default::default() };
    let (_, view) = page::printed_view(cx, &cx.top_frame().await?, &visible).await?;
    let refs: Vec<Ref> = view.refs().take(MAX_LABELS).collect();
    let boxes = boxes(cx, &refs, false).await?;
    Ok((view.text, boxes))
}

/// In the top frame's viewport. Elements without a box are left out.
async fn boxes(cx: &Cx, refs: &[Ref], reveal: bool) -> Result<Vec<(Ref, Rect)>> {
    let mut by_frame = Vec::<(runtime::ports::Frame, Vec<Ref>)>::new();
    for &id in refs {
        let frame = match page::frame_of(cx, id).await {
            Ok(frame) => frame,
            Err(error) if reveal => return Err(error),
            Err(_) => continue,
        };
        match by_frame.iter_mut().find(|(known, _)| known.id == frame.id) {
            Some((_, refs)) => refs.push(id),
            None => by_frame.push((frame, vec![id])),
        }
    }
    let mut found = Vec::new();
    for (mut frame, refs) in by_frame {
        let rects = cx.page(&frame, &Measure { refs: refs.clone(), reveal }).await?;
        let mut placed: Vec<_> =
            refs.into_iter().zip(rects).filter(|(_, rect)| rect.width >= 1.0 && rect.height >= 1.0).collect();
        while frame.parent.is_some() {
            let (parent, owner) = page::frame_owner(cx, &frame).await?;
            let inside = cx.page(&parent, &Measure { refs: vec![owner], reveal }).await?.pop().unwrap_or_default();
            placed = placed
                .into_iter()
                .filter_map(|(id, rect)| Some((id, overlap(shift(rect, inside.x, inside.y), inside)?)))
                .collect();
            frame = parent;
        }
        found.extend(placed);
    }
    Ok(found)
}

/// A box of the viewport as a PNG, at the screen's own resolution.
pub(crate) async fn crop(cx: &Cx, on_screen: Rect) -> Result<Vec<u8>> {
    let capture = capture(Viewer::Model(cx), |_| None).await?;
    let rect = overlap(shift(on_screen, capture.area.x, capture.area.y), capture.area);
    let from = capture.in_picture(rect.ok_or_else(|| error!(NotFound, "It is not in view. Scroll to it first."))?);
    capture.picture.draw(&drawing(from, scaled(from, 1.0), Encoding::Png)).await
}

/// The screenshot with an id such as `s3`, or the latest. None if `id` has another form.
pub(crate) fn recent(cx: &Cx, id: Option<&str>) -> Option<Result<File>> {
    let wanted = match id {
        Some(id) => Some(id.strip_prefix('s')?.parse::<u32>().ok()?),
        None => None,
    };
    let kept = &state::session(&cx.session).screenshots;
    let found = kept.borrow().iter().rfind(|(number, _)| wanted.is_none_or(|wanted| wanted == *number)).cloned();
    let file = |(number, bytes)| File {
        name: format!("screenshot-{number}.jpg"),
        mime: "image/jpeg".into(),
        bytes,
        ..File::default()
    };
    Some(
        found
            .map(file)
            .ok_or_else(|| error!(NotFound, "That screenshot is not among the last {KEPT}. Take a new one.")),
    )
}

/// Saves a PNG of the session's tab for the user. Returns what to tell them.
pub async fn save_screenshot(
    env: &Rc<Env>,
    key: DirectKey,
    session: &Rc<Session>,
    full_page: bool,
    name: Option<&str>,
) -> Result<String> {
    let tab = session.tab.get().ok_or_else(|| error!(NotFound, "This conversation has no tab. Open a page first."))?;
    let choose = |extent: &Extent| overlap(extent.document, MAX_AREA).filter(|_| full_page);
    let capture = capture(Viewer::User { direct: key.open(env), tab, filming: false }, choose).await?;
    let size = capture.picture.size();
    let bytes = capture.picture.draw(&drawing(bounds(size), size, Encoding::Png)).await?.into();
    let name = files::with_extension(name.unwrap_or("screenshot"), "png");
    let saved = files::save_for_user(env, File { name, mime: "image/png".into(), bytes, ..File::default() }).await?;
    let cut = full_page && capture.area.height + 1.0 < capture.extent.document.height;
    Ok(format!(
        "Saved {} to your downloads.{}",
        saved.name,
        if cut { " The page is too long, so this is its top." } else { "" }
    ))
}
