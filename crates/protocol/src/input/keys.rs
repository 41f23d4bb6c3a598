//! Keys on a US keyboard, and the ways in which models spell them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Result, bail, error, text::clip};

/// The most chords that one call may hold.
const MAX_CHORDS: usize = 100;

/// Held modifier keys, with the bits that the DevTools protocol uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Modifiers(pub u8);

impl Modifiers {
    pub const NONE: Self = Self(0);
    pub const ALT: Self = Self(1);
    pub const CONTROL: Self = Self(2);
    pub const META: Self = Self(4);
    pub const SHIFT: Self = Self(8);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Control, or Command on a Mac.
    pub fn has_shortcut(self) -> bool {
        self.has(Self::CONTROL) || self.has(Self::META)
    }

    /// Reads names that are joined by a plus, a comma or a space: `Control+Shift`.
    pub fn parse(text: &str) -> Result<Self> {
        let mut held = Self::NONE;
        for name in text.split(['+', ',', ' ']).filter(|name| !name.is_empty()) {
            let Some(modifier) = ModifierKey::named(name) else {
                bail!(InvalidArgument, "\"{}\" is not a modifier. Give Control, Shift, Alt or Meta.", clip(name, 40));
            };
            held = held.with(modifier.bit);
        }
        Ok(held)
    }

    /// As in `Control+Shift`.
    pub fn names(self) -> String {
        self.keys().into_iter().map(|key| key.key).collect::<Vec<_>>().join("+")
    }

    fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// The keys that produce these modifiers, in the order of pressing. Each carries those held so far.
    pub(super) fn keys(self) -> Vec<Key> {
        let mut held = Self::NONE;
        let press = |modifier: &ModifierKey| {
            held = held.with(modifier.bit);
            Key { modifiers: held, ..modifier.key() }
        };
        MODIFIERS.iter().filter(|modifier| self.has(modifier.bit)).map(press).collect()
    }
}

struct ModifierKey {
    bit: Modifiers,
    key_code: u32,
    /// The standard name, then other spellings.
    names: &'static [&'static str],
}

impl ModifierKey {
    fn named(name: &str) -> Option<&'static Self> {
        MODIFIERS.iter().find(|modifier| is_one_of(name, modifier.names))
    }

    fn key(&self) -> Key {
        Key::plain(self.names[0], &format!("{}Left", self.names[0]), self.key_code)
    }
}

const MODIFIERS: [ModifierKey; 4] = [
    ModifierKey {
        bit: Modifiers::CONTROL,
        key_code: 17,
        names: &["Control", "ctrl", "ControlOrMeta", "mod", "MacCtrl"],
    },
    ModifierKey { bit: Modifiers::ALT, key_code: 18, names: &["Alt", "option", "opt"] },
    ModifierKey { bit: Modifiers::META, key_code: 91, names: &["Meta", "cmd", "command", "super", "win"] },
    ModifierKey { bit: Modifiers::SHIFT, key_code: 16, names: &["Shift"] },
];

/// Legacy key code, then the standard name and other spellings.
const NAMED: &[(u32, &[&str])] = &[
    (8, &["Backspace"]),
    (9, &["Tab"]),
    (13, &["Enter", "return"]),
    (19, &["Pause"]),
    (20, &["CapsLock"]),
    (27, &["Escape", "esc"]),
    (33, &["PageUp", "page_up", "pgup"]),
    (34, &["PageDown", "page_down", "pgdn"]),
    (35, &["End"]),
    (36, &["Home"]),
    (37, &["ArrowLeft", "left"]),
    (38, &["ArrowUp", "up"]),
    (39, &["ArrowRight", "right"]),
    (40, &["ArrowDown", "down"]),
    (45, &["Insert", "ins"]),
    (46, &["Delete", "del"]),
    (93, &["ContextMenu", "menu"]),
];

/// Plain character, shifted character, code, legacy key code.
const PUNCTUATION: &[(char, char, &str, u32)] = &[
    (' ', ' ', "Space", 32),
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];

const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

/// One key with the modifiers that are held, in the terms of `KeyboardEvent`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Key {
    pub key: String,
    pub code: String,
    pub key_code: u32,
    pub modifiers: Modifiers,
}

impl Key {
    fn plain(key: &str, code: &str, key_code: u32) -> Self {
        Self { key: key.into(), code: code.into(), key_code, modifiers: Modifiers::NONE }
    }

    /// The key with this name, such as `Enter`, `F5` or `Slash`.
    pub fn named(name: &str) -> Option<Self> {
        if let Some((key_code, names)) = NAMED.iter().find(|(_, names)| is_one_of(name, names)) {
            return Some(Self::plain(names[0], names[0], *key_code));
        }
        if let Some((plain, ..)) = PUNCTUATION.iter().find(|(_, _, code, _)| code.eq_ignore_ascii_case(name)) {
            return Self::for_character(*plain);
        }
        if name.eq_ignore_ascii_case("plus") {
            return Self::for_character('+');
        }
        if let Some(character) = name.strip_prefix("Key").or(name.strip_prefix("Digit")).and_then(only_character) {
            return Self::for_character(character.to_ascii_lowercase());
        }
        let number = name.strip_prefix(['f', 'F'])?.parse::<u32>().ok().filter(|number| (1..=24).contains(number))?;
        Some(Self::plain(&format!("F{number}"), &format!("F{number}"), 111 + number))
    }

    /// The key that types a printable ASCII character, with Shift where it takes that.
    pub fn for_character(character: char) -> Option<Self> {
        let (plain, _, code, key_code) = layout(character)?;
        let modifiers = if character == plain { Modifiers::NONE } else { Modifiers::SHIFT };
        Some(Self { key: character.into(), code, key_code, modifiers })
    }

    /// As [`Key::for_character`], and for the letters of other keyboards a key that has no code.
    pub(super) fn typing(character: char) -> Option<Self> {
        let is_letter = character.is_alphanumeric() && character.len_utf16() == 1;
        Self::for_character(character).or_else(|| is_letter.then(|| Self::plain(&character.to_string(), "", 0)))
    }

    /// The character that striking this key types, if it types one.
    pub fn character(&self) -> Option<char> {
        only_character(&self.key).filter(|_| !self.modifiers.has_shortcut() && !self.modifiers.has(Modifiers::ALT))
    }

    /// Whether this is Control or Command with the given lower-case letter, with or without Shift.
    pub fn is_shortcut(&self, letter: &str) -> bool {
        self.modifiers.has_shortcut() && self.key.eq_ignore_ascii_case(letter)
    }

    pub fn is_paste(&self) -> bool {
        self.is_shortcut("v") || (self.key == "Insert" && self.modifiers.has(Modifiers::SHIFT))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.character().is_none() || self.key == " " || self.code.is_empty() {
            for modifier in self.modifiers.keys() {
                write!(f, "{}+", modifier.key)?;
            }
        }
        f.write_str(if self.key == " " { "Space" } else { &self.key })
    }
}

/// Reads chords that are separated by spaces: `Enter`, `Ctrl+Shift+K`, `ArrowDown ArrowDown Enter`.
pub fn parse_keys(text: &str) -> Result<Vec<Key>> {
    let text = if text == " " { "Space".into() } else { join_chords(text) };
    match text.split_whitespace().count() {
        0 => bail!(InvalidArgument, "No key was named. Give one such as Enter, ArrowDown or Control+a."),
        1..=MAX_CHORDS => text.split_whitespace().map(parse_chord).collect(),
        _ => bail!(LimitExceeded, "One call may press {MAX_CHORDS} keys at most. Type text with a typing tool."),
    }
}

/// Closes the spaces in `Ctrl + a`. A plus after anything but a modifier is a key of its own.
fn join_chords(text: &str) -> String {
    let join = |joined: String, next: String| {
        let held = joined.rsplit([' ', '+']).next().and_then(ModifierKey::named).is_some();
        joined + if held { "+" } else { " + " } + &next
    };
    text.split(" + ").map(String::from).reduce(join).unwrap_or_default()
}

fn parse_chord(chord: &str) -> Result<Key> {
    let mut modifiers = Modifiers::NONE;
    let mut name = chord;
    while let Some((head, rest)) = name.split_once(['+', '-'])
        && let Some(modifier) = ModifierKey::named(head)
        && !rest.is_empty()
    {
        modifiers = modifiers.with(modifier.bit);
        name = rest;
    }
    let key = match only_character(name) {
        Some(character) => Some(character_key(character, modifiers)),
        None => Key::named(name).or_else(|| ModifierKey::named(name).map(ModifierKey::key)),
    };
    let key = key.ok_or_else(|| {
        error!(
            InvalidArgument,
            "\"{}\" is not a key. Name one such as Enter, Escape, Tab, ArrowDown, F2 or a, with modifiers as in \
             Control+Shift+k. Type text with a typing tool.",
            clip(chord, 40)
        )
    })?;
    Ok(Key { modifiers: key.modifiers.with(modifiers), ..key })
}

fn character_key(character: char, modifiers: Modifiers) -> Key {
    let meant = match layout(character) {
        Some((_, shifted, ..)) if modifiers.has(Modifiers::SHIFT) => shifted,
        // "Ctrl+A" is how people write Control and the A key; nobody means Shift by it.
        _ if modifiers != Modifiers::NONE => character.to_ascii_lowercase(),
        _ => character,
    };
    Key::for_character(meant).unwrap_or_else(|| Key::plain(&meant.to_string(), "", 0))
}

/// The plain and shifted characters, the code and the legacy key code of the key that bears `character`.
fn layout(character: char) -> Option<(char, char, String, u32)> {
    if character.is_ascii_alphabetic() {
        let upper = character.to_ascii_uppercase();
        return Some((character.to_ascii_lowercase(), upper, format!("Key{upper}"), upper.into()));
    }
    let bears = |plain: char, shifted: char| character == plain || character == shifted;
    if let Some((digit, shifted)) = ('0'..='9').zip(SHIFTED_DIGITS.chars()).find(|&(a, b)| bears(a, b)) {
        return Some((digit, shifted, format!("Digit{digit}"), digit.into()));
    }
    let &(plain, shifted, code, key_code) = PUNCTUATION.iter().find(|entry| bears(entry.0, entry.1))?;
    Some((plain, shifted, code.into(), key_code))
}

fn only_character(text: &str) -> Option<char> {
    let mut characters = text.chars();
    characters.next().filter(|_| characters.next().is_none())
}

fn is_one_of(name: &str, names: &[&str]) -> bool {
    names.iter().any(|known| known.eq_ignore_ascii_case(name))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn spelled(text: &str) -> String {
        parse_keys(text).unwrap().iter().map(Key::to_string).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn common_spellings_are_understood() {
        for (given, standard) in [
            ("return", "Enter"),
            ("ctrl+A", "Control+a"),
            ("Ctrl + Shift + k", "Control+Shift+K"),
            ("1 + 2", "1 + 2"),
            ("shift+é", "Shift+é"),
            ("cmd-s", "Meta+s"),
            ("Shift+tab", "Shift+Tab"),
            ("Shift+1", "!"),
            ("Control++", "Control+Shift++"),
            ("Control+-", "Control+-"),
            ("+", "+"),
            (" ", "Space"),
            ("down down enter", "ArrowDown ArrowDown Enter"),
            ("f12", "F12"),
            ("Alt+KeyX", "Alt+x"),
            ("Shift", "Shift"),
            ("é", "é"),
        ] {
            assert_eq!(spelled(given), standard, "{given}");
        }
    }

    #[test]
    fn a_key_carries_the_codes_that_pages_test() {
        let key = &parse_keys("?").unwrap()[0];
        assert_eq!((key.code.as_str(), key.key_code, key.modifiers), ("Slash", 191, Modifiers::SHIFT));
        assert_eq!(parse_keys("Control+a").unwrap()[0].character(), None);
    }

    #[test]
    fn modifiers_are_read_by_any_of_their_names() {
        assert_eq!(Modifiers::parse("shift, ctrl").unwrap().names(), "Control+Shift");
        assert_eq!(Modifiers::parse(""), Ok(Modifiers::NONE));
        assert!(Modifiers::parse("Control+a").is_err());
    }

    #[test]
    fn words_are_not_keys() {
        for text in ["", "hello", "Ctrl+", "Ctrl+nope", "F25", "a+b", &"a ".repeat(101)] {
            assert!(parse_keys(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn what_is_shown_reads_back_as_the_same_keys(text in "((ctrl|alt|shift|cmd)[+-]){0,3}(\\PC|tab|f[0-9]{1,2})") {
            if let Ok(keys) = parse_keys(&text) {
                prop_assert_eq!(parse_keys(&spelled(&text)).unwrap(), keys);
            }
        }
    }
}
