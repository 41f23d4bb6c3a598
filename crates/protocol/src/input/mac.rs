//! The chords of macOS, where Command and Option do what Control does elsewhere.

use super::{Key, Modifiers};

impl Modifiers {
    /// With Command in place of Control.
    pub fn on_mac(self) -> Self {
        self.with_control_as(Self::META)
    }

    fn with_control_as(self, other: Self) -> Self {
        if self.has(Self::CONTROL) && !self.has(other) { Self(self.0 & !Self::CONTROL.0 | other.0) } else { self }
    }
}

impl Key {
    /// The chord that does on a Mac what this one does elsewhere.
    pub fn on_mac(self) -> Self {
        if !self.modifiers.has(Modifiers::CONTROL) {
            return self;
        }
        let command = self.modifiers.on_mac();
        let named = |name| Self { modifiers: command, ..Self::named(name).expect("a key of that name exists") };
        match self.key.as_str() {
            "Home" => named("ArrowUp"),
            "End" => named("ArrowDown"),
            "ArrowLeft" | "ArrowRight" | "Backspace" | "Delete" => {
                Self { modifiers: self.modifiers.with_control_as(Modifiers::ALT), ..self }
            }
            // The system takes these two with Command.
            "Tab" | " " => self,
            _ => Self { modifiers: command, ..self },
        }
    }

    /// Chrome's name for what macOS itself, and not the page's engine, does for this key in text.
    pub fn mac_command(&self) -> Option<String> {
        let (command, option) = (self.modifiers.has(Modifiers::META), self.modifiers.has(Modifiers::ALT));
        let movement = match self.key.as_str() {
            "Backspace" if command => return Some("deleteToBeginningOfLine".into()),
            "Backspace" if option => return Some("deleteWordBackward".into()),
            "Delete" if option => return Some("deleteWordForward".into()),
            "ArrowUp" if command => "moveToBeginningOfDocument",
            "ArrowDown" if command => "moveToEndOfDocument",
            "ArrowLeft" if command => "moveToBeginningOfLine",
            "ArrowRight" if command => "moveToEndOfLine",
            "ArrowLeft" if option => "moveWordLeft",
            "ArrowRight" if option => "moveWordRight",
            _ => return None,
        };
        Some([movement, if self.modifiers.has(Modifiers::SHIFT) { "AndModifySelection" } else { "" }].concat())
    }
}

#[cfg(test)]
mod tests {
    use crate::input::parse_keys;

    #[test]
    fn a_chord_keeps_its_meaning_on_a_mac() {
        for (given, meant, command) in [
            ("Control+b", "Meta+b", None),
            ("Control+Shift+z", "Meta+Shift+Z", None),
            ("Control+Enter", "Meta+Enter", None),
            ("Control+Meta+f", "Control+Meta+f", None),
            ("Control+Space", "Control+Space", None),
            ("Control+End", "Meta+ArrowDown", Some("moveToEndOfDocument")),
            ("Control+Shift+ArrowLeft", "Alt+Shift+ArrowLeft", Some("moveWordLeftAndModifySelection")),
            ("Control+Backspace", "Alt+Backspace", Some("deleteWordBackward")),
            ("ArrowLeft", "ArrowLeft", None),
        ] {
            let key = parse_keys(given).unwrap().remove(0).on_mac();
            assert_eq!((key.to_string().as_str(), key.mac_command().as_deref()), (meant, command), "{given}");
        }
    }
}
