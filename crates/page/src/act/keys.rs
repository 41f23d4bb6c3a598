//! Pressing keys, wherever the focus is.

use gate::{Cx, Gesture, Output};
use protocol::{
    Error, Result, bail,
    input::{InputEvent, Key, parse_keys},
    page::act::{Edit, EditKind, PeekCopy},
};

use super::{
    Located, Pick,
    action::{Action, PATIENCE_MS, STEP_MS},
    locate,
    report::Silence,
};
use crate::state;

const MAX_PRESSES: usize = 100;

/// Presses the chords of `keys` in turn, `repeat` times over. It stops early if the page leaves or shows a dialog.
pub async fn press(cx: &Cx, keys: &str, repeat: u32) -> Result<Output> {
    let mut chords = parse_keys(keys)?;
    // As in an extension's manifest, Control is Command on a Mac, and `MacCtrl` is the key itself.
    if cx.env.ports.host.is_mac() && !keys.to_lowercase().contains("macctrl") {
        chords = chords.into_iter().map(Key::on_mac).collect();
    }
    let total = chords.len().saturating_mul(repeat as usize);
    if !(1..=MAX_PRESSES).contains(&total) {
        bail!(InvalidArgument, "One call makes from 1 to {MAX_PRESSES} presses. Change repeat.");
    }
    let first = locate(cx, &Pick::Focused).await?;
    let clearance = cx.clear_action(&first.frame, &first.target, &gesture(cx, &chords[0])?).await?;
    let mut action = Action::begin(cx, &first.frame, Some(clearance)).await?;
    // Keys are meant for the field that was last set, though it has been left. Without one, this does nothing.
    action.input_to_page(&first.frame, &Edit { target: first.id, edit: EditKind::ComeBack }).await.ok();
    action.strike(&first, &chords[0]).await?;
    let mut pressed = 1;
    for key in chords.iter().cycle().take(total).skip(1) {
        if action.is_interrupted() {
            break;
        }
        let struck = action.strike_next(key).await;
        if let Err(fault) = struck {
            let message = format!("{} That was at {key}, after {pressed} of {total} presses.", fault.message);
            return action.fail(Error::new(fault.code, message)).await;
        }
        pressed += 1;
    }
    let names = chords.iter().map(Key::to_string).collect::<Vec<_>>().join(" ");
    let headline = match repeat {
        _ if pressed < total => format!("Made only {pressed} of the {total} presses of {names}."),
        1 => format!("Pressed {names}."),
        _ => format!("Pressed {names} {repeat} times."),
    };
    // These move the focus or the selection, and seldom change anything else.
    let quiet_key = |key: &Key| key.key == "Tab" || key.is_shortcut("a") || key.is_shortcut("c");
    action.settle(if chords.iter().all(quiet_key) { 0 } else { PATIENCE_MS }).await;
    Ok(action.report(&headline, Silence::UnlessFocusLeft(&first.label)).await?.about(names))
}

/// A paste counts as typing what was copied.
fn gesture(cx: &Cx, key: &Key) -> Result<Gesture> {
    Ok(match state::session(&cx.session).clipboard.borrow().clone() {
        _ if !key.is_paste() => Gesture::Key(key.to_string()),
        copied if copied.is_empty() => {
            bail!(
                Unsupported,
                "Nothing has been copied with Control+c, and the user's clipboard is never read. Type the text."
            )
        }
        copied => Gesture::Type(copied),
    })
}

impl Action<'_> {
    fn is_interrupted(&self) -> bool {
        let log = self.monitor.log();
        log.is_blocked() || log.action.navigation.pending.is_some() || log.action.navigation.commits > 0
    }

    /// Each press passes the gate, on whatever has the focus by then.
    async fn strike_next(&mut self, key: &Key) -> Result<()> {
        let focused = locate(self.cx, &Pick::Focused).await?;
        self.clear(&focused, &gesture(self.cx, key)?).await?;
        self.strike(&focused, key).await
    }

    async fn strike(&mut self, focused: &Located, key: &Key) -> Result<()> {
        let clipboard = &state::session(&self.cx.session).clipboard;
        if key.is_paste() {
            let call = Edit { target: focused.id, edit: EditKind::Insert(clipboard.borrow().clone()) };
            return self.input_to_page(&focused.frame, &call).await?.map(drop);
        }
        if key.is_shortcut("c") || key.is_shortcut("x") {
            clipboard.replace(self.cx.page_within(STEP_MS, &focused.frame, &PeekCopy {}).await?);
        }
        self.send(&focused.frame, &InputEvent::chord(key)).await
    }
}
