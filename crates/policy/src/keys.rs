//! What a key press can do: set a control off, carry data, or copy.

use protocol::{
    Result, bail,
    input::{Key, Modifiers},
    page::guard::{Control, ControlKind},
};

use crate::{Rule, commit::Trigger};

pub fn trigger(key: &Key) -> Option<Trigger> {
    match (key.key.as_str(), key.modifiers) {
        ("Enter", Modifiers::NONE) => Some(Trigger::Enter),
        ("Enter", Modifiers::SHIFT) => Some(Trigger::ShiftEnter),
        ("Enter", _) => Some(Trigger::SendChord),
        (" ", _) => Some(Trigger::Space),
        ("Delete" | "Backspace", _) => Some(Trigger::Delete),
        _ => None,
    }
}

/// Whether the key gives the page a character. The page hears one under Control too, so only the editing shortcuts
/// are exempt. A space counts only where it is written.
pub fn is_data(key: &Key, editable: bool) -> bool {
    let edits = ["a", "c", "x", "y", "z"].iter().any(|letter| key.is_shortcut(letter));
    key.is_paste() || (key.key.chars().count() == 1 && !edits && (editable || key.key != " "))
}

pub fn copies(key: &Key) -> bool {
    let legacy = matches!(key.key.as_str(), "Insert" | "Delete") && key.modifiers != Modifiers::NONE;
    legacy || key.is_shortcut("c") || key.is_shortcut("x")
}

/// Refuses input whose effect no check could follow. One that `copies` takes the control's text elsewhere.
pub fn refuse_unseen(control: &Control, copies: bool) -> Result<()> {
    if control.kind == ControlKind::Frame {
        bail!(
            InvalidArgument,
            "The input would go into a frame. Take a snapshot of that frame, and use a ref inside it."
        );
    }
    if copies && control.secret.is_some() && Rule::Secrets.holds() {
        bail!(
            PermissionDenied,
            "A secret cannot be copied out of its field. Ask the user to enter it where it is needed."
        );
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use protocol::input::parse_keys;

    use super::*;

    #[test]
    fn letters_and_pastes_are_data_and_movement_is_not() {
        let keys = |chords| parse_keys(chords).unwrap();
        assert!(
            keys("a Shift+A Plus Digit1 Alt+k Control+k Control+v Shift+Insert Space")
                .iter()
                .all(|key| is_data(key, true))
        );
        assert!(!keys("Tab Shift+Tab ArrowDown Enter Control+a Space").iter().any(|key| is_data(key, false)));
        assert_eq!(Vec::from_iter(keys("Meta+C c Shift+Delete").iter().map(copies)), [true, false, true]);
    }
}
