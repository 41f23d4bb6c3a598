//! Trusted clicks and keys for the extension in a launched Firefox.

use std::{sync::Arc, time::Duration};

use futures::future::join_all;
use protocol::{
    Result, bail,
    bridge::{
        Token,
        input::{InputOrder, MARK},
    },
    error,
    input::{Button, InputEvent, Key, Modifiers},
};
use serde_json::{Value, json};

use super::bidi::Bidi;

/// The oldest version in which this has been tried.
const LEAST_VERSION: u32 = 153;
/// A tab that shows a dialog answers nothing.
const MARK_DEADLINE: Duration = Duration::from_secs(3);

/// WebDriver's code for each key that is no character. Tab and the function keys could take the focus out of the page.
const KEYS: &[(&str, char)] = &[
    ("Backspace", '\u{E003}'),
    ("Enter", '\u{E006}'),
    ("Shift", '\u{E008}'),
    ("Control", '\u{E009}'),
    ("Alt", '\u{E00A}'),
    ("Escape", '\u{E00C}'),
    ("PageUp", '\u{E00E}'),
    ("PageDown", '\u{E00F}'),
    ("End", '\u{E010}'),
    ("Home", '\u{E011}'),
    ("ArrowLeft", '\u{E012}'),
    ("ArrowUp", '\u{E013}'),
    ("ArrowRight", '\u{E014}'),
    ("ArrowDown", '\u{E015}'),
    ("Delete", '\u{E017}'),
    ("Meta", '\u{E03D}'),
];

pub struct Lender {
    pub key: Token,
    pub bidi: Arc<Bidi>,
    /// Firefox's major version.
    pub version: u32,
}

impl Lender {
    pub async fn carry_out(&self, order: InputOrder) -> Result<String> {
        if self.version < LEAST_VERSION {
            bail!(Unsupported, "Trusted input needs Firefox {LEAST_VERSION} or later.");
        }
        let (context, events) = match order {
            InputOrder::Find { mark } => return self.find(&mark).await,
            InputOrder::Send { context, events } => (context, events),
        };
        let actions = actions(&events).ok_or_else(|| error!(Unsupported, "That input stays synthetic."))?;
        match self.bidi.call("input.performActions", json!({"context": context, "actions": actions})).await {
            Ok(_) => Ok(String::new()),
            Err(reason) => {
                // No key or button may stay down.
                let _ = self.bidi.call("input.releaseActions", json!({"context": context})).await;
                bail!(OutcomeUnknown, "Firefox broke off the input ({reason}). Look at the page first.")
            }
        }
    }

    async fn find(&self, mark: &str) -> Result<String> {
        let tree = self.bidi.call("browsingContext.getTree", json!({"maxDepth": 0})).await.unwrap_or_default();
        let tabs = tree["contexts"].as_array().into_iter().flatten().filter_map(|tab| tab["context"].as_str());
        let marked = join_all(tabs.map(|tab| self.if_marked(tab, mark))).await;
        match marked.into_iter().flatten().collect::<Vec<_>>()[..] {
            [tab] => Ok(tab.into()),
            _ => bail!(Unsupported, "Firefox's driver could not tell which tab this is."),
        }
    }

    async fn if_marked<'a>(&self, tab: &'a str, mark: &str) -> Option<&'a str> {
        let expression = format!("getComputedStyle(document.documentElement).getPropertyValue('{MARK}')");
        let target = json!({"context": tab, "sandbox": "tabwright"});
        let read = self
            .bidi
            .call("script.evaluate", json!({"expression": expression, "target": target, "awaitPromise": false}));
        (tokio::time::timeout(MARK_DEADLINE, read).await.ok()?.ok()?["result"]["value"] == mark).then_some(tab)
    }
}

/// The two sources advance together, so each pauses while the other acts. `None` for input that the browser's own menus
/// and shortcuts could take, and for what the protocol lacks.
fn actions(events: &[InputEvent]) -> Option<Value> {
    let pause = || json!({"type": "pause"});
    let (mut pointer, mut keyboard) = (Vec::new(), Vec::new());
    for event in events {
        let (of_pointer, of_keyboard) = match event {
            InputEvent::Move(at) => (json!({"type": "pointerMove", "x": at.x, "y": at.y}), pause()),
            InputEvent::Down(_, Button::Left, _) => (json!({"type": "pointerDown", "button": 0}), pause()),
            InputEvent::Up(_, Button::Left, _) => (json!({"type": "pointerUp", "button": 0}), pause()),
            InputEvent::KeyDown(key) => (pause(), json!({"type": "keyDown", "value": code_of(key)?})),
            InputEvent::KeyUp(key) => (pause(), json!({"type": "keyUp", "value": code_of(key)?})),
            _ => return None,
        };
        pointer.push(of_pointer);
        keyboard.push(of_keyboard);
    }
    Some(
        json!([{"type": "pointer", "id": "pointer", "actions": pointer}, {"type": "key", "id": "keys", "actions": keyboard}]),
    )
}

fn code_of(key: &Key) -> Option<char> {
    let is_modifier = ["Shift", "Control", "Alt", "Meta"].contains(&key.key.as_str());
    if !is_modifier && (key.modifiers.has_shortcut() || key.modifiers.has(Modifiers::ALT)) {
        return None;
    }
    key.character().or_else(|| KEYS.iter().find(|(name, _)| *name == key.key).map(|(_, code)| *code))
}

#[cfg(test)]
mod tests {
    use protocol::input::{Point, parse_keys};

    use super::*;

    fn chord(text: &str) -> Option<Value> {
        actions(&InputEvent::chord(&parse_keys(text).unwrap()[0]))
    }

    #[test]
    fn keys_keep_their_order_while_the_pointer_pauses() {
        let sources = chord("Shift+Enter").unwrap();
        let values: Vec<_> = sources[1]["actions"].as_array().unwrap().iter().map(|step| &step["value"]).collect();
        assert_eq!(values, ["\u{E008}", "\u{E006}", "\u{E006}", "\u{E008}"]);
        assert_eq!(sources[0]["actions"], json!(vec![json!({"type": "pause"}); 4]));
    }

    #[test]
    fn what_the_browser_itself_could_take_is_refused() {
        for text in ["Control+w", "Alt+ArrowLeft", "F6", "Tab"] {
            assert_eq!(chord(text), None, "{text}");
        }
        assert_eq!(actions(&[InputEvent::Down(Point::default(), Button::Right, 1)]), None);
    }
}
