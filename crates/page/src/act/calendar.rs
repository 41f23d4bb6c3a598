//! Setting a date in a field that takes no text, by the calendar that it opens.

use gate::Gesture;
use protocol::{
    Ref, Result, bail,
    input::Modifiers,
    page::edit::{Day, DayStep, FindDay},
};

use super::{
    Button, Located,
    action::Action,
    expect::{Expect, describe_value},
    fill::Entry,
};

/// How long a calendar may take to open, or to turn.
const DRAW_MS: u64 = 1_500;
const POLL_MS: u64 = 30;
const MAX_MONTHS: u32 = 120;

/// One ISO date, or the two of a range with `to` between them.
pub fn days_of(text: &str) -> Option<Vec<Day>> {
    text.split(" to ").map(|day| Day::parse(day.trim())).collect::<Option<Vec<_>>>().filter(|days| days.len() <= 2)
}

impl Action<'_> {
    pub async fn pick_days(&mut self, entry: &Entry, days: &[Day]) -> Result<Expect> {
        let (element, label) = (&entry.element, &entry.before.label);
        self.press_part(entry, element.id).await?;
        for &day in days {
            let mut turns = 0;
            let mut shown: Option<Day> = None;
            loop {
                match self.next_step(element, day, shown).await? {
                    DayStep::Day(cell) => break self.press_part(entry, cell).await?,
                    DayStep::Turn(_, now) if now.months_to(day).max(turns) > MAX_MONTHS => {
                        bail!(
                            LimitExceeded,
                            "That date is over {MAX_MONTHS} months from what {label} shows. Choose its year first."
                        )
                    }
                    DayStep::Turn(button, now) if shown.is_none_or(|shown| (now > shown) == (day > shown)) => {
                        (shown, turns) = (Some(now), turns + 1);
                        self.press_part(entry, button).await?;
                    }
                    // Some pages lift `readonly` once the field has the focus.
                    DayStep::None if shown.is_none() => return self.write(entry).await,
                    _ => bail!(NotApplied, "The calendar of {label} does not go on to that date. Look at it."),
                }
            }
        }
        self.settle(0).await;
        let Some(state) = self.state_of(element).await? else {
            return Ok(Expect::Checked("It could not be read back.".into()));
        };
        let held = describe_value(&state, entry.secret);
        if !days.iter().all(|day| is_written_in(*day, &state.value)) {
            bail!(
                NotApplied,
                "{label} holds {held} after a click on that day. It may be disabled, or want confirming."
            );
        }
        let is_as_given = state.value == entry.text;
        Ok(Expect::Checked(if is_as_given { String::new() } else { format!("The page wrote {label} as {held}.") }))
    }

    /// Waits for a calendar that is not at the month which it `showed`.
    async fn next_step(&self, field: &Located, day: Day, showed: Option<Day>) -> Result<DayStep> {
        let look = async || {
            Ok(match crate::with_refs(self.cx, &field.frame, &FindDay { day }).await? {
                DayStep::None => None,
                DayStep::Turn(_, now) if Some(now) == showed => None,
                step => Some(step),
            })
        };
        Ok(self.cx.env.poll(POLL_MS, DRAW_MS, look).await?.unwrap_or(DayStep::None))
    }

    async fn press_part(&mut self, entry: &Entry, part: Ref) -> Result<()> {
        let part = Located::new(entry.element.frame.clone(), part);
        self.clear(&part, &Gesture::Click).await?;
        self.click(&part, Button::Left, 1, Modifiers::NONE).await.map(drop)
    }
}

/// Whether a text has the day's number and year, and its month as a number or a word.
fn is_written_in(day: Day, text: &str) -> bool {
    let mut numbers: Vec<u32> = text.split(|c: char| !c.is_ascii_digit()).filter_map(|it| it.parse().ok()).collect();
    let mut take = |wanted: u32| numbers.iter().position(|it| *it == wanted).map(|at| numbers.remove(at)).is_some();
    let has_words = text.replace(" to ", "").contains(char::is_alphabetic);
    take(day.day) && (take(day.year) || take(day.year % 100)) && (take(day.month) || has_words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_known_in_any_order() {
        let day = days_of("2030-03-12").unwrap()[0];
        for (text, fits) in
            [("12.03.2030", true), ("3/12/30", true), ("March 12, 2030", true), ("12.04.2030", false), ("", false)]
        {
            assert_eq!(is_written_in(day, text), fits, "{text}");
        }
        assert_eq!(days_of("2030-03-12 to 2030-04-01").map(|days| days.len()), Some(2));
        assert_eq!((days_of("2030-13-01"), days_of("soon")), (None, None));
    }
}
