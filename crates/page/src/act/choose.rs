//! Controls that are set by working them: checkboxes, ARIA selects, suggestion lists and sliders.

use gate::Gesture;
use protocol::{
    Code, Result, bail, error,
    input::{Button, InputEvent, Key},
    page::act::{Caret, FindOption, FoundOption, Options},
    text::clip,
};

use super::{
    Located,
    action::Action,
    expect::Expect,
    fill::{DEBOUNCE_MS, Entry, read},
};

/// How long a list may take to draw the option, counted from when it last scrolled.
const OPTIONS_MS: u64 = 2_000;
const LONG_LIST_MS: u64 = 20_000;
const MAX_REDRAWS: u32 = 3;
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
                self.click(&entry.element, Button::Left, 1).await?;
                if state == "mixed" {
                    state = self.value_of(&entry.element).await?;
                }
            }
        }
        Ok(Expect::Exactly(entry.text.clone()))
    }

    /// Opens an ARIA select if its options are not on show, and clicks the one that is named.
    pub async fn choose(&mut self, entry: &Entry) -> Result<Expect> {
        let mut options = self.options(entry, true).await?;
        if options.names.is_empty() {
            self.clear(&entry.element, &Gesture::Click).await?;
            self.click(&entry.element, Button::Left, 1).await?;
        }
        let started = self.cx.env.now();
        let mut deadline = started + OPTIONS_MS;
        while options.found.is_none() && self.cx.env.now() < deadline.min(started + LONG_LIST_MS) {
            self.cx.env.ports.clock.sleep(POLL_MS).await;
            options = self.options(entry, false).await?;
            if options.scrolled {
                deadline = self.cx.env.now() + OPTIONS_MS;
            }
        }
        let (label, wanted) = (&entry.before.label, clip(&entry.text, 60));
        match options.found {
            Some(option) => self.take(entry, option, options.names).await,
            None if options.names.is_empty() => bail!(NotApplied, "{label} showed no options. Click it and look."),
            None => bail!(
                InvalidArgument,
                "No single option of {label} matches {wanted:?}. It shows: {}.",
                options.names.join(", ")
            ),
        }
    }

    /// Types, and takes a suggestion only if it is exactly the text. Otherwise they are left on show.
    pub async fn choose_suggestion(&mut self, entry: &Entry) -> Result<Expect> {
        self.options(entry, true).await?;
        let typed = self.write(entry).await?;
        let deadline = self.cx.env.now() + 2 * DEBOUNCE_MS;
        while !entry.text.is_empty() {
            let last_try = self.cx.env.now() >= deadline;
            if last_try {
                self.settle(0).await;
            }
            let Options { found, names, .. } = self.options(entry, false).await?;
            match found {
                Some(option) if option.exact => {
                    return self.take(entry, FoundOption { selected: false, ..option }, names).await;
                }
                _ if last_try => break,
                _ => self.cx.env.ports.clock.sleep(POLL_MS).await,
            }
        }
        Ok(typed)
    }

    async fn options(&self, entry: &Entry, first: bool) -> Result<Options> {
        let call = FindOption { target: entry.element.id, value: entry.text.clone(), first };
        crate::with_refs(self.cx, &entry.element.frame, &call).await
    }

    async fn take(&mut self, entry: &Entry, option: FoundOption, rivals: Vec<String>) -> Result<Expect> {
        // In a list that is always open, a second click could undo the choice.
        if !option.selected {
            self.click_option(entry, &option).await?;
        }
        Ok(Expect::Shows { name: option.name, rivals })
    }

    /// A list is drawn anew for each key or late answer, so the option may have made way for its namesake.
    async fn click_option(&mut self, entry: &Entry, option: &FoundOption) -> Result<()> {
        let (mut target, mut redraws) = (option.target, 0);
        loop {
            let element = Located::new(entry.element.frame.clone(), target);
            let click = async {
                self.clear(&element, &Gesture::Click).await?;
                self.click(&element, Button::Left, 1).await
            };
            match click.await {
                Err(fault) if fault.code == Code::StaleRef && redraws < MAX_REDRAWS => {
                    let again = self.options(entry, false).await?.found.filter(|again| again.name == option.name);
                    (target, redraws) = (again.ok_or(fault)?.target, redraws + 1);
                }
                clicked => return clicked.map(drop),
            }
        }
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
