//! Controls that are set by working them: checkboxes and sliders.

use gate::Gesture;
use protocol::{
    Result, error,
    input::{Button, InputEvent, Key, Modifiers},
    page::act::Caret,
    text::clip,
};

use super::{
    Located,
    action::Action,
    expect::Expect,
    fill::{Entry, read},
};

const POLL_MS: u64 = 30;
/// How long a slider gets to show that a key has moved it.
const STEP_SHOWN_MS: u64 = 300;
const MAX_STEPS: f64 = 1_000.0;

impl Action<'_> {
    pub async fn toggle(&mut self, entry: &Entry) -> Result<Expect> {
        // An earlier field of the batch may have changed it, and a mixed state can take two clicks.
        let mut state = self.value_of(&entry.element).await?;
        for _ in 0..if state == "mixed" { 2 } else { 1 } {
            if state != entry.text {
                if entry.before.value == entry.text {
                    self.clear(&entry.element, &Gesture::Click).await?;
                }
                self.click(&entry.element, Button::Left, 1, Modifiers::NONE).await?;
                if state == "mixed" {
                    state = self.value_of(&entry.element).await?;
                }
            }
        }
        Ok(Expect::Exactly(entry.text.clone()))
    }

    /// Moves an ARIA slider with the arrow keys. One press shows how far a press goes.
    pub async fn step_to(&mut self, entry: &Entry) -> Result<Expect> {
        let (element, label) = (&entry.element, &entry.before.label);
        let wanted = entry.text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
        let wanted = wanted
            .ok_or_else(|| error!(InvalidArgument, "{label} takes a number, not {:?}.", clip(&entry.text, 40)))?;
        let start = self.number_of(element).await?;
        if start == wanted {
            return Ok(Expect::Number(wanted));
        }
        self.focus(element, Caret::Keep).await?;
        for name in if wanted > start { ["ArrowUp", "ArrowRight"] } else { ["ArrowDown", "ArrowLeft"] } {
            let press = InputEvent::chord(&Key::named(name).expect("a key of that name exists"));
            self.send(&element.frame, &press).await?;
            let now = self.number_after(element, start).await?;
            if now != start {
                let presses = ((wanted - now) / (now - start)).round().clamp(0.0, MAX_STEPS) as usize;
                for _ in 0..presses {
                    self.send(&element.frame, &press).await?;
                }
                break;
            }
        }
        Ok(Expect::Number(wanted))
    }

    async fn number_after(&self, element: &Located, before: f64) -> Result<f64> {
        let deadline = self.cx.env.now() + STEP_SHOWN_MS;
        loop {
            let now = self.number_of(element).await?;
            if now != before || self.cx.env.now() >= deadline {
                return Ok(now);
            }
            self.cx.env.ports.clock.sleep(POLL_MS).await;
        }
    }

    async fn number_of(&self, element: &Located) -> Result<f64> {
        let unreadable =
            |_| error!(Unsupported, "{} does not tell its value. Focus it and press keys, or drag it.", element.id);
        self.value_of(element).await?.parse().map_err(unreadable)
    }

    async fn value_of(&self, element: &Located) -> Result<String> {
        let state = read(self.cx, &[element], false).await?.pop().flatten();
        state.map(|state| state.value).ok_or_else(|| error!(StaleRef, "{} is gone. Take a new snapshot.", element.id))
    }
}
