//! Scrolling, which even Ask may do.

use futures::future::OptionFuture;
use gate::{Cx, Output};
use protocol::{
    Mode, Result, bail,
    ids::TOP_FRAME,
    page::act::{Direction, Scroll, Scrolled, TurnWheel},
};

use super::{
    Located, Pick,
    action::{Action, STEP_MS},
    locate,
    report::Silence,
};
use crate::{Filter, View};

/// Virtual lists and lazy loaders answer a scroll within a few frames.
const PATIENCE_MS: u64 = 120;
const WHEEL_PX: f64 = 300.0;
const VIEW_CHARS: usize = 6_000;

/// Scrolls the pane around `pick` or, without one, the pane last used, else the window, else the largest pane.
pub async fn scroll(cx: &Cx, pick: Option<&Pick>, direction: Direction, amount: Option<f64>) -> Result<Output> {
    scroll_panes(cx, pick, direction, amount, false).await
}

/// As [`scroll`], and with `also_window` the window moves too.
pub async fn scroll_panes(
    cx: &Cx,
    pick: Option<&Pick>,
    direction: Direction,
    amount: Option<f64>,
    also_window: bool,
) -> Result<Output> {
    if amount.is_some_and(|amount| !amount.is_finite() || amount <= 0.0) {
        bail!(InvalidArgument, "The amount is a positive number of pixels. The direction says which way.");
    }
    let element = OptionFuture::from(pick.map(|pick| locate(cx, pick))).await.transpose()?;
    let (mut frame, target) = match &element {
        Some(element) => (element.frame.clone(), Some(element.target.clone())),
        None => (cx.top_frame().await?, None),
    };
    let mut action = Action::passive(cx, &frame).await?;
    crate::begin_action(cx, &frame).await?;
    let mut panes = crate::with_refs(cx, &frame, &Scroll { target, direction, amount, also_window }).await?;
    // A frame that is as tall as its content moves with the page around it.
    while panes.is_empty() && frame.id != TOP_FRAME {
        let (parent, owner) = crate::frame_owner(cx, &frame).await?;
        frame = parent;
        let target = Some(protocol::page::Target::Ref(owner));
        panes = crate::with_refs(cx, &frame, &Scroll { target, direction, amount, also_window }).await?;
    }
    if let Some(element) = element.filter(|_| panes.is_empty())
        && turn_wheel(cx, &element, direction, amount.unwrap_or(WHEEL_PX)).await?
    {
        action.settle(PATIENCE_MS).await;
        let headline = "The page took a turn of the wheel itself. If it draws on a canvas, take a screenshot.";
        return action.report(headline, Silence::Suspect).await;
    }
    let headline = match &panes[..] {
        [] => "Nothing moved: nothing here scrolls that way.".into(),
        panes => panes.iter().map(|pane| describe(pane, direction)).collect::<Vec<_>>().join(" "),
    };
    if panes.iter().all(|pane| pane.moved == 0) {
        return action.report(&headline, Silence::Fine).await;
    }
    action.settle(PATIENCE_MS).await;
    let max_chars = Some(VIEW_CHARS.min(cx.session.result_chars.get()));
    let view = crate::view(cx, &View { filter: Some(Filter::Visible), max_chars, ..View::default() }).await?;
    Ok(Output::text(format!("{headline}\n{}", view.text)).about(format!("{direction:?}").to_lowercase()))
}

/// Maps, spreadsheets and code editors draw their own scrolling. The wheel is input, so it needs a clearance.
async fn turn_wheel(cx: &Cx, element: &Located, direction: Direction, amount: f64) -> Result<bool> {
    let (right, down) = match direction {
        _ if cx.session.mode.get() == Mode::Ask || cx.env.build.read_only => return Ok(false),
        Direction::Top | Direction::Bottom => return Ok(false),
        Direction::Up => (0.0, -amount),
        Direction::Down => (0.0, amount),
        Direction::Left => (-amount, 0.0),
        Direction::Right => (amount, 0.0),
    };
    let clearance = cx.clear_wheel(&element.frame).await?;
    cx.input_to_page(
        &clearance,
        STEP_MS,
        &element.frame,
        &TurnWheel { target: element.id, at: element.at, right, down },
    )
    .await
}

fn describe(scrolled: &Scrolled, direction: Direction) -> String {
    let pane = scrolled.pane.as_deref().unwrap_or("the page");
    let Scrolled { moved, position, range, .. } = *scrolled;
    let (start, end) = if direction.is_sideways() { ("left end", "right end") } else { ("top", "bottom") };
    let place = match position {
        _ if position >= range - 1 => format!("at the {end}"),
        ..=0 => format!("at the {start}"),
        _ => format!("at {position} of {range} px"),
    };
    match moved {
        0 => format!("Nothing moved: {pane} is {place}."),
        _ => format!("Scrolled {pane} by {} px, now {place}.", moved.abs()),
    }
}
