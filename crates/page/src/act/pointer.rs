//! Clicking, hovering and dragging.

use gate::{Cx, Gesture, Output};
use protocol::{
    Code, Ref, Result, bail,
    ids::TOP_FRAME,
    input::{Button, InputEvent, Modifiers, Point},
    page::{
        Target,
        act::{Aim, Aimed, CheckHit, Hit},
    },
    workflows::Clicking,
};
use runtime::ports::Frame;

use super::{
    Located, Pick,
    action::{Action, OBSTACLE_MS, OBSTACLE_POLL_MS, PATIENCE_MS, STEP_MS},
    locate,
    pick::subject,
    report::Silence,
};

/// An element that is in the same place in two frames running is stable.
const FRAME_MS: u64 = 17;
/// After this an element that keeps moving is pressed anyway. A press that misses is swallowed and tried again.
const STABLE_MS: u64 = 1_000;
/// How long the browser gets to learn where a frame now lies.
const ROUTING_MS: u64 = 1_000;
/// Menus and tips wait to see that the pointer stays, so a first change need not be the last.
const HOVER_INTENT_MS: u64 = 400;
/// How many menus within menus may have to be pointed at before the target shows.
const MAX_REVEALS: usize = 5;
const PRESS_ATTEMPTS: u64 = 4;
/// What made a press miss, such as an icon that loads on hover, gets this much more time after each.
const RETRY_MS: u64 = 100;
const MAX_DRAG_STEPS: u32 = 100;
/// Libraries start a drag once the pointer has gone a few pixels, and expect that to happen on the dragged element.
const DRAG_NUDGE: f64 = 6.0;
/// A sortable list gives up an item's place only once the pointer is past its middle.
const DRAG_OVERSHOOT: f64 = 3.0;

/// Where the pointer must go.
struct Spot {
    /// Its point is in the element's frame.
    aimed: Aimed,
    in_tab: Point,
}

pub async fn click(cx: &Cx, pick: &Pick, button: Button, count: u8, modifiers: Modifiers) -> Result<Output> {
    if !(1..=3).contains(&count) {
        bail!(InvalidArgument, "A click's count is 1, 2 or 3.");
    }
    let element = locate(cx, pick).await?;
    if let Some(option) = element.option {
        return super::set_field(cx, &Pick::Ref(element.id), &option, true, false).await;
    }
    let clearance = cx.clear_action(&element.frame, &element.target, &Gesture::Click).await?;
    cx.note_clicking(&Clicking { button, double: count == 2, holding: modifiers.names() }).await;
    let mut action = Action::begin(cx, &element.frame, Some(clearance)).await?;
    // On a Mac, a click with Control opens the menu, and Command adds to a selection.
    let modifiers = if cx.env.ports.host.is_mac() { modifiers.on_mac() } else { modifiers };
    let aimed = action.click(&element, button, count, modifiers).await?;
    let held = if modifiers == Modifiers::NONE { String::new() } else { format!(" with {}", modifiers.names()) };
    let label = if element.label.is_empty() { &aimed.label } else { &element.label };
    let verb = match (button, count) {
        (Button::Right, _) => "Right-clicked",
        (Button::Middle, _) => "Middle-clicked",
        (_, 2) => "Double-clicked",
        (_, 3) => "Triple-clicked",
        _ => "Clicked",
    };
    action.settle(if aimed.editable { PATIENCE_MS / 4 } else { PATIENCE_MS }).await;
    let silence = if aimed.editable { Silence::UnlessFocusLeft("") } else { Silence::Suspect };
    Ok(action.report(&format!("{verb} {label}{held}."), silence).await?.about(subject(label)))
}

pub async fn hover(cx: &Cx, pick: &Pick) -> Result<Output> {
    let element = locate(cx, pick).await?;
    let clearance = cx.clear_action(&element.frame, &element.target, &Gesture::Hover).await?;
    let mut action = Action::begin(cx, &element.frame, Some(clearance)).await?;
    let spot = action.aim(&element, false).await?;
    let trusted = action.arrive(&element, &spot).await?;
    action.point(&element.frame, &spot, trusted, |at| vec![InputEvent::Move(at)]).await?;
    action.quiet_ms = HOVER_INTENT_MS;
    action.settle(PATIENCE_MS).await;
    let label = &spot.aimed.label;
    Ok(action.report(&format!("The pointer is over {label}."), Silence::Suspect).await?.about(subject(label)))
}

pub async fn drag(cx: &Cx, from: &Pick, to: &Pick, steps: u32) -> Result<Output> {
    if !(1..=MAX_DRAG_STEPS).contains(&steps) {
        bail!(InvalidArgument, "A drag takes from 1 to {MAX_DRAG_STEPS} steps.");
    }
    let (source, target) = (locate(cx, from).await?, locate(cx, to).await?);
    cx.clear_action(&source.frame, &source.target, &Gesture::Drag).await?;
    let clearance = cx.clear_action(&target.frame, &target.target, &Gesture::Drag).await?;
    let mut action = Action::begin(cx, &source.frame, Some(clearance)).await?;
    if source.frame != target.frame && !action.is_trusted() {
        bail!(Unsupported, "Synthetic input cannot drag from one frame to another. Look for a button that moves it.");
    }
    // The target is tried first, so that no button goes down for a drag that cannot end.
    let planned = action.aim(&target, false).await?;
    let start = action.aim(&source, true).await?;
    let end = action.drag((&source, &start), (&target, planned), steps).await?;
    action.settle(PATIENCE_MS).await;
    let headline = format!("Dragged {} to {}.", start.aimed.label, end.aimed.label);
    Ok(action.report(&headline, Silence::Suspect).await?.about(subject(&start.aimed.label)))
}

impl Action<'_> {
    /// Aims and clicks.
    pub async fn click(&mut self, element: &Located, button: Button, count: u8, held: Modifiers) -> Result<Aimed> {
        for attempt in 0..PRESS_ATTEMPTS {
            if attempt > 0 {
                self.cx.env.ports.clock.sleep(RETRY_MS * attempt).await;
            }
            let spot = self.aim(element, true).await?;
            let label = &spot.aimed.label;
            if spot.aimed.native_list && button == Button::Left {
                bail!(
                    Unsupported,
                    "{label} opens a list that the browser draws itself. Set its value to an option's text."
                );
            }
            if spot.aimed.editable && button == Button::Middle {
                bail!(Unsupported, "A middle click on {label} would paste the user's own selection. Type the text.");
            }
            let trusted = self.arrive(element, &spot).await?;
            self.cx.note_click(spot.in_tab).await;
            let events = |at| InputEvent::holding(held, InputEvent::click(at, button, count));
            let sent = self.point(&element.frame, &spot, trusted, events).await;
            match (sent, self.hit(&element.frame).await) {
                (_, Some(Hit::Missed)) => {}
                (Err(fault), Some(Hit::Nothing | Hit::Hovered)) if fault.code == Code::OutcomeUnknown => {}
                // A click that closes its tab is never acknowledged.
                (Err(fault), None) if fault.code == Code::OutcomeUnknown && self.tab_is_gone().await => {
                    return Ok(spot.aimed);
                }
                (sent, _) => return sent.map(|()| spot.aimed),
            }
        }
        bail!(
            NotApplied,
            "{} kept moving from under the pointer, so nothing was clicked. Wait, then try again.",
            element.id
        )
    }

    async fn tab_is_gone(&self) -> bool {
        self.cx.env.ports.tabs.get(self.frame.tab).await.is_err()
    }

    /// None if the page cannot say, because it has gone or shows a dialog.
    async fn hit(&self, frame: &Frame) -> Option<Hit> {
        let left = |log: &super::log::Log| log.is_blocked() || log.action.navigation.has_begun();
        self.monitor.unless(left, self.cx.page_within(STEP_MS, frame, &CheckHit {})).await?.ok()
    }

    async fn point(
        &mut self,
        frame: &Frame,
        spot: &Spot,
        trusted: bool,
        events: impl Fn(Point) -> Vec<InputEvent>,
    ) -> Result<()> {
        match trusted {
            true => self.send_either(frame, &events(spot.in_tab), &events(spot.aimed.at)).await,
            false => self.synthesize(frame, &events(spot.aimed.at)).await,
        }
    }

    /// Tells whether trusted input reaches the element. The browser routes input to a subframe by what it last drew,
    /// so just after a scroll a press could land on the parent: the pointer goes ahead until the frame sees it.
    async fn arrive(&mut self, element: &Located, spot: &Spot) -> Result<bool> {
        let deadline = self.cx.env.now() + ROUTING_MS;
        while self.has_trusted_clicks() && element.frame.id != TOP_FRAME {
            self.point(&element.frame, spot, true, |at| vec![InputEvent::Move(at)]).await?;
            if self.hit(&element.frame).await == Some(Hit::Hovered) {
                break;
            }
            if self.cx.env.now() > deadline {
                return Ok(false);
            }
            self.cx.env.ports.clock.sleep(FRAME_MS).await;
        }
        Ok(self.has_trusted_clicks())
    }

    /// Waits until the element is in view, uncovered, still and, for a press, enabled.
    async fn aim(&mut self, element: &Located, press: bool) -> Result<Spot> {
        let owners = self.owners(&element.frame).await?;
        let mut spot = self.reach(element, &owners, press).await?;
        let deadline = self.cx.env.now() + STABLE_MS;
        let settled = element.at.is_some() || (spot.aimed.at_rest && owners.is_empty());
        while !settled && self.cx.env.now() < deadline {
            self.cx.env.ports.clock.sleep(FRAME_MS).await;
            let before = std::mem::replace(&mut spot, self.reach(element, &owners, press).await?);
            if before.in_tab.distance(spot.in_tab) < 0.5 {
                break;
            }
        }
        Ok(spot)
    }

    /// Waits for obstacles to pass. Meanwhile it points at whatever may show an element that is hidden.
    async fn reach(&mut self, element: &Located, owners: &[(Frame, Ref)], press: bool) -> Result<Spot> {
        let deadline = self.cx.env.now() + OBSTACLE_MS;
        let mut pointed_at = Vec::new();
        loop {
            let is_last = self.cx.env.now() >= deadline;
            let spot = self.probe(element, owners, press).await?;
            match &spot.aimed.obstacle {
                None => return Ok(spot),
                Some(obstacle) if is_last => return Err(obstacle.clone()),
                // In a subframe the first move may go to its parent, so it is repeated.
                Some(_) if spot.aimed.reveals && pointed_at.len() < MAX_REVEALS => {
                    if !owners.is_empty() || !pointed_at.contains(&spot.in_tab) {
                        pointed_at.push(spot.in_tab);
                        let trusted = self.has_trusted_clicks();
                        self.point(&element.frame, &spot, trusted, |at| vec![InputEvent::Move(at)]).await?;
                    }
                }
                Some(_) => {}
            }
            self.cx.env.ports.clock.sleep(OBSTACLE_POLL_MS).await;
        }
    }

    /// The frames around this one, innermost first, each with the ref of the `iframe` in it.
    async fn owners(&self, frame: &Frame) -> Result<Vec<(Frame, Ref)>> {
        let mut owners: Vec<(Frame, Ref)> = Vec::new();
        while let inner = owners.last().map_or(frame, |(frame, _)| frame)
            && inner.id != TOP_FRAME
        {
            owners.push(crate::frame_owner(self.cx, inner).await?);
        }
        Ok(owners)
    }

    /// One look, which may find an obstacle.
    async fn probe(&self, element: &Located, owners: &[(Frame, Ref)], press: bool) -> Result<Spot> {
        let call = Aim { target: element.target.clone(), at: element.at, through: false, press };
        let mut aimed = self.cx.page_within(STEP_MS, &element.frame, &call).await?;
        let mut in_tab = aimed.at;
        for (parent, owner) in owners {
            if aimed.obstacle.is_none() || aimed.reveals {
                let call = Aim { target: Target::Ref(*owner), at: Some(in_tab), through: true, press: false };
                let outer = self.cx.page_within(STEP_MS, parent, &call).await?;
                in_tab = outer.at;
                if outer.obstacle.is_some() {
                    (aimed.obstacle, aimed.reveals) = (outer.obstacle, false);
                }
            }
        }
        Ok(Spot { aimed, in_tab })
    }

    async fn drag(
        &mut self,
        (source, start): (&Located, &Spot),
        (target, planned): (&Located, Spot),
        steps: u32,
    ) -> Result<Spot> {
        let frame = &source.frame;
        let trusted = self.is_trusted() && self.arrive(source, start).await?;
        self.point(frame, start, trusted, |at| vec![InputEvent::Move(at), InputEvent::Down(at, Button::Left, 1)])
            .await?;
        if self.hit(frame).await == Some(Hit::Missed) {
            self.point(frame, start, trusted, |at| vec![InputEvent::Up(at, Button::Left, 1)]).await?;
            bail!(NotApplied, "{} moved from under the pointer, so nothing was dragged. Try again.", start.aimed.label);
        }
        let distance = start.in_tab.distance(planned.in_tab).max(DRAG_NUDGE);
        self.glide(frame, &start.towards(&planned, DRAG_NUDGE / distance), trusted).await?;
        // Reaching the source may have scrolled the target away. It can be scrolled back now that the source is held.
        // If what is being dragged covers it, it has not moved.
        let end = match target.at {
            Some(_) => planned,
            None => {
                let now = self.probe(target, &self.owners(&target.frame).await?, false).await;
                now.ok().filter(|spot| spot.aimed.obstacle.is_none()).unwrap_or(planned)
            }
        };
        let beyond =
            if target.at.is_some() { 0.0 } else { DRAG_OVERSHOOT / start.in_tab.distance(end.in_tab).max(1.0) };
        let last = start.towards(&end, 1.0 + beyond);
        // The last point is visited twice: sortable lists make room on the first visit and accept on the second.
        for step in (1..=steps).chain([steps]) {
            self.glide(frame, &start.towards(&last, f64::from(step) / f64::from(steps)), trusted).await?;
        }
        self.point(frame, &last, trusted, |at| vec![InputEvent::Up(at, Button::Left, 1)]).await?;
        Ok(end)
    }

    /// One move of a drag. Libraries handle moves once a frame, and trusted input is paced that way by the browser.
    async fn glide(&mut self, frame: &Frame, to: &Spot, trusted: bool) -> Result<()> {
        let frame_time = self.cx.env.ports.clock.sleep(FRAME_MS);
        self.point(frame, to, trusted, |at| vec![InputEvent::Drag(at)]).await?;
        frame_time.await;
        Ok(())
    }
}

impl Spot {
    fn towards(&self, end: &Self, share: f64) -> Self {
        let aimed = Aimed { at: self.aimed.at.towards(end.aimed.at, share), ..Aimed::default() };
        Self { aimed, in_tab: self.in_tab.towards(end.in_tab, share) }
    }
}
