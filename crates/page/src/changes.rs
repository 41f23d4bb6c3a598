//! The effect of an action: note the page, wait for it to settle, and report what differs.

use ax::{
    calls::{Change, ChangeKind, Changes, GetChanges},
    escape::NOTE,
    print::Printed,
    text::report,
};
use gate::Cx;
use protocol::{
    Result,
    ids::TOP_FRAME,
    page::view::{BeginAction, GetPulse},
};
use runtime::ports::Frame;

use crate::{refs::subframes_read, shown::Renamed, stitch::expand, with_refs};

const MAX_EFFECT_CHARS: usize = 4_000;
const MAX_EARLIER_CHARS: usize = 1_500;
/// The least and the most time between two questions to a page that has not changed yet.
const POLL_MS: (u32, u32) = (10, 100);
/// A page that has nothing left to do is given only the time that the browser may need to tell of a request.
const IDLE_PATIENCE_MS: u32 = 100;
const PULSE_DEADLINE_MS: u64 = 10_000;

#[derive(Clone, Copy, Debug)]
pub struct Quiet {
    /// How long the page must be still after a change.
    pub quiet_ms: u32,
    /// The same, for a page on which nothing that the action set off is still at work.
    pub idle_quiet_ms: u32,
    /// How long to wait for a first change.
    pub patience_ms: u32,
    pub max_ms: u32,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Quieted {
    /// The view differs from that before the action, clocks and carousels aside.
    pub changed: bool,
    /// False if the page was still moving when time ran out.
    pub quiet: bool,
    pub waited_ms: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Effect {
    /// What changed between the last view and the action, under a note that says so. Often empty.
    pub earlier: String,
    pub text: String,
    /// If not, every frame was walked whole to make sure. `text` may still hold a note of what keeps changing.
    pub changed: bool,
}

/// The top frame, if it is in reach, and the subframes that have been shown.
async fn watched(cx: &Cx, top: Frame) -> Result<Vec<Frame>> {
    let mut frames = subframes_read(cx).await?;
    if cx.may_show(&top).await {
        frames.insert(0, top);
    }
    Ok(frames)
}

/// Call this just before the input. From here on, what changes is the action's effect.
pub async fn begin_action(cx: &Cx, frame: &Frame) -> Result<()> {
    let top = if frame.id == TOP_FRAME { frame.clone() } else { cx.top_frame().await? };
    for other in watched(cx, top).await?.iter().filter(|other| other.id != frame.id) {
        // A frame that does not answer now is reported whole when it does.
        with_refs(cx, other, &BeginAction {}).await.ok();
    }
    with_refs(cx, frame, &BeginAction {}).await
}

/// Waits until `frame` has changed and then been still, or has not changed for the length of the caller's patience.
pub async fn wait_quiet(cx: &Cx, frame: &Frame, quiet: Quiet) -> Result<Quieted> {
    let began = cx.env.now();
    let mut quiet_ms = quiet.quiet_ms;
    loop {
        let pulse = cx.page_within(PULSE_DEADLINE_MS, frame, &GetPulse { quiet_ms }).await?;
        let asked_ms = std::mem::replace(&mut quiet_ms, if pulse.idle { quiet.idle_quiet_ms } else { quiet.quiet_ms });
        let waited_ms = u32::try_from(cx.env.now().saturating_sub(began)).unwrap_or(u32::MAX);
        // Input or a response has just arrived, and stillness from before it says nothing.
        let still_ms = pulse.still_ms.min(waited_ms);
        let is_still = still_ms >= quiet_ms.max(asked_ms);
        let patience_ms = if pulse.idle { quiet.patience_ms.min(IDLE_PATIENCE_MS) } else { quiet.patience_ms };
        if waited_ms >= quiet.max_ms || (is_still && (pulse.changed || waited_ms >= patience_ms)) {
            return Ok(Quieted { changed: pulse.changed || !is_still, quiet: is_still, waited_ms });
        }
        let pause = if is_still {
            (waited_ms / 4).clamp(POLL_MS.0, POLL_MS.1).min(patience_ms - waited_ms)
        } else {
            quiet_ms.saturating_sub(still_ms)
        };
        cx.env.ports.clock.sleep(pause.min(quiet.max_ms - waited_ms).into()).await;
    }
}

/// What has changed in the tab since it was last shown. It then counts as shown.
pub async fn effect(cx: &Cx) -> Result<Effect> {
    effect_under(cx, cx.top_frame().await?).await
}

/// As [`effect`], for a caller that has just looked up the top frame.
pub(crate) async fn effect_under(cx: &Cx, top: Frame) -> Result<Effect> {
    let frames = watched(cx, top).await?;
    let ends_plan = crate::steps::has_untold_changes(cx);
    if let Some(effect) = crate::steps::in_place_of_effect(cx, &frames).await {
        return Ok(effect);
    }
    let mut found = Found::default();
    found.collect(cx, &frames, false).await?;
    if !found.effect.matter() {
        // Style rules can show and hide things in ways that nothing reports.
        found.collect(cx, &frames, true).await?;
    }
    if let Some(top) = frames.first().filter(|frame| frame.id == TOP_FRAME) {
        crate::digest::note_changes(cx, top, &found.earlier);
        crate::digest::note_changes(cx, top, &found.effect);
    }
    let changed = found.effect.matter();
    if ends_plan {
        report::cancel_passing(&mut found.earlier, &mut found.effect);
    }
    let budget = cx.session.result_chars.get() / 4;
    let mut earlier = report::report(&found.earlier, budget.min(MAX_EARLIER_CHARS));
    if !earlier.text.is_empty() {
        earlier = Printed::from(format!("{NOTE}Before this action, the page had changed:\n")).then(earlier);
    }
    let restless = report::restless(&found.effect).or_else(|| report::restless(&found.earlier)).unwrap_or_default();
    let effect = Printed::stack([report::report(&found.effect, budget.min(MAX_EFFECT_CHARS)), restless]);
    found.renamed.shown_in(cx, &earlier.clone().then(effect.clone())).await;
    Ok(Effect { earlier: earlier.text, text: effect.text, changed })
}

#[derive(Default)]
struct Found {
    earlier: Changes,
    effect: Changes,
    renamed: Renamed,
}

impl Found {
    async fn collect(&mut self, cx: &Cx, frames: &[Frame], verify: bool) -> Result<()> {
        for frame in frames {
            let changes = match with_refs(cx, frame, &GetChanges { verify }).await {
                Ok(changes) => changes,
                // Its parent tells of a subframe that has gone.
                Err(_) if frame.id != TOP_FRAME => continue,
                Err(error) => return Err(error),
            };
            self.renamed.add(frame, changes.renamed);
            append(cx, frame, &mut self.earlier, changes.earlier).await;
            append(cx, frame, &mut self.effect, changes.effect).await;
        }
        Ok(())
    }
}

/// Adds one frame's changes, with the content of any frame that has appeared in it.
async fn append(cx: &Cx, frame: &Frame, all: &mut Changes, changes: Changes) {
    all.left_out += changes.left_out;
    for change in changes.lines {
        if change.kind != ChangeKind::Added || change.line.frame().is_none() {
            all.lines.push(change);
            continue;
        }
        for line in expand(cx, frame, change.line).await.lines {
            all.lines.push(Change { kind: ChangeKind::Added, line, other: None });
        }
    }
}
