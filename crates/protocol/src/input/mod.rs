//! Input as a device would produce it. Gestures are built from these events once, and either backend delivers them:
//! the debugger as trusted input, or the content module as synthetic events.

mod keys;
mod mac;

pub use keys::{Key, Modifiers, parse_keys};
use serde::{Deserialize, Serialize};

/// A position in a viewport, in CSS pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub fn distance(self, other: Self) -> f64 {
        let (dx, dy) = (self.x - other.x, self.y - other.y);
        (dx * dx + dy * dy).sqrt()
    }

    /// The point that lies `share` of the way to `end`.
    pub fn towards(self, end: Self, share: f64) -> Self {
        Self { x: self.x + (end.x - self.x) * share, y: self.y + (end.y - self.y) * share }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Button {
    #[default]
    Left,
    Middle,
    Right,
}

impl Button {
    /// This button's bit in `MouseEvent.buttons`.
    pub fn bit(self) -> u8 {
        match self {
            Self::Left => 1,
            Self::Right => 2,
            Self::Middle => 4,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum InputEvent {
    Move(Point),
    /// A move with the left button down. It becomes an HTML drag if the page starts one.
    Drag(Point),
    /// The number counts the clicks of a series, from 1.
    Down(Point, Button, u8),
    Up(Point, Button, u8),
    KeyDown(Key),
    KeyUp(Key),
    /// Text that arrives without keys, as from an input method.
    Text(String),
}

impl InputEvent {
    /// The events of `count` clicks in a row.
    pub fn click(at: Point, button: Button, count: u8) -> Vec<Self> {
        let presses = (1..=count).flat_map(|n| [Self::Down(at, button, n), Self::Up(at, button, n)]);
        std::iter::once(Self::Move(at)).chain(presses).collect()
    }

    /// The events of one chord: its modifiers go down, the key is struck, and they come up in reverse.
    pub fn chord(key: &Key) -> Vec<Self> {
        Self::holding(key.modifiers, vec![Self::KeyDown(key.clone()), Self::KeyUp(key.clone())])
    }

    /// `inner`, with modifier keys held down. A pointer's event has those of the last key event that was sent with it.
    pub fn holding(modifiers: Modifiers, inner: Vec<Self>) -> Vec<Self> {
        let held = modifiers.keys();
        let mut events: Vec<Self> = held.iter().cloned().map(Self::KeyDown).collect();
        events.extend(inner);
        for (index, modifier) in held.iter().enumerate().rev() {
            let modifiers = index.checked_sub(1).map(|earlier| held[earlier].modifiers).unwrap_or_default();
            events.push(Self::KeyUp(Key { modifiers, ..modifier.clone() }));
        }
        events
    }

    /// The events that type `text` one key at a time. No control key is ever struck, so typing cannot submit a form
    /// or move the focus.
    pub fn keystrokes(text: &str) -> Vec<Self> {
        let stroke = |character: char| match Key::typing(character) {
            // A field may hand the focus on, and a space would press the button that gets it.
            Some(key) if character != ' ' => vec![Self::KeyDown(key.clone()), Self::KeyUp(key)],
            _ => vec![Self::Text(character.into())],
        };
        text.chars().flat_map(stroke).collect()
    }

    /// The events that enter `text` at once. The last character is a real key, for widgets that wake on `keyup`.
    pub fn typing(text: &str) -> Vec<Self> {
        match text.char_indices().next_back() {
            Some((last, character)) if Key::typing(character).is_some() => {
                let head = (last > 0).then(|| Self::Text(text[..last].into()));
                head.into_iter().chain(Self::keystrokes(&text[last..])).collect()
            }
            Some(_) => vec![Self::Text(text.into())],
            None => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trace(events: &[InputEvent]) -> String {
        let word = |event: &InputEvent| match event {
            InputEvent::KeyDown(key) => format!("+{}/{}", key.key, key.modifiers.0),
            InputEvent::KeyUp(key) => format!("-{}/{}", key.key, key.modifiers.0),
            InputEvent::Text(text) => format!("{text:?}"),
            other => format!("{other:?}"),
        };
        events.iter().map(word).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_chord_releases_its_modifiers_in_reverse() {
        let events = InputEvent::chord(&parse_keys("Ctrl+Shift+k").unwrap()[0]);
        assert_eq!(trace(&events), "+Control/2 +Shift/10 +K/10 -K/10 -Shift/2 -Control/0");
    }

    #[test]
    fn typing_ends_on_a_real_key_when_it_can() {
        assert_eq!(trace(&InputEvent::typing("née")), "\"né\" +e/0 -e/0");
        assert_eq!(trace(&InputEvent::typing("Zoë")), "\"Zo\" +ë/0 -ë/0");
        assert_eq!(trace(&InputEvent::typing("a")), "+a/0 -a/0");
        assert_eq!(trace(&InputEvent::typing("hi 😀")), "\"hi 😀\"");
        assert_eq!(trace(&InputEvent::typing("")), "");
    }

    #[test]
    fn typing_never_strikes_enter_or_tab() {
        assert_eq!(trace(&InputEvent::keystrokes("\n\t\r")), r#""\n" "\t" "\r""#);
        assert_eq!(trace(&InputEvent::typing("go\n")), r#""go\n""#);
    }
}
