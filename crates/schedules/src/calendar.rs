//! When a rule is next due. The user's zone is a function from an instant to its offset, so that no zone database
//! has to be shipped.

use jiff::{
    Timestamp,
    civil::{Date, DateTime},
    tz::Offset,
};
use protocol::{Result, bail, error, schedules::Rule, text::clip};

const MINUTE: i64 = 60_000;
const DAY: i64 = 24 * 60 * MINUTE;
const MIN_SECONDS: u32 = 30;
const YEAR_SECONDS: u32 = 365 * 24 * 60 * 60;
/// Every weekday meets every day of the month within this many days.
const HORIZON_DAYS: i64 = 1000;

/// Minutes east of UTC, at an instant.
pub type Zone<'a> = &'a dyn Fn(u64) -> i32;

pub fn validate(rule: &Rule, now: u64) -> Result<()> {
    match rule {
        Rule::Every { seconds, .. } if !(MIN_SECONDS..=YEAR_SECONDS).contains(seconds) => {
            bail!(InvalidArgument, "An interval is between {MIN_SECONDS} seconds and a year.")
        }
        Rule::Once { at } | Rule::Every { first: Some(at), .. } if *at > now + 10_000 * u64::from(YEAR_SECONDS) => {
            bail!(InvalidArgument, "That time is more than ten years away. Check the date.")
        }
        Rule::Once { at } if at + (MINUTE as u64) < now => {
            bail!(InvalidArgument, "That time has passed. Give a later one.")
        }
        Rule::Calendar { hour, minute, weekdays, month_days }
            if *hour > 23
                || *minute > 59
                || weekdays.iter().any(|day| !(1..=7).contains(day))
                || month_days.iter().any(|day| !(1..=31).contains(day)) =>
        {
            bail!(InvalidArgument, "A calendar rule has a time up to 23:59, weekdays 1 to 7 and month days 1 to 31.")
        }
        _ => Ok(()),
    }
}

/// When a new or resumed job first runs.
pub fn first(rule: &Rule, now: u64, zone: Zone) -> Option<u64> {
    match rule {
        Rule::Once { at } => Some(now.max(*at)),
        Rule::Every { first, .. } => Some(now.max(first.unwrap_or(now))),
        Rule::Calendar { .. } => next(rule, now, zone),
    }
}

/// The run that follows one which ends at `now`. Counting from now is why missed runs never pile up.
pub fn next(rule: &Rule, now: u64, zone: Zone) -> Option<u64> {
    match rule {
        Rule::Once { at } => (*at > now).then_some(*at),
        Rule::Every { seconds, .. } => Some(now + u64::from(*seconds) * 1000),
        Rule::Calendar { hour, minute, weekdays, month_days } => {
            let on = |date: Date| {
                let is_today = |&day: &u8| (day as i8).min(date.days_in_month()) == date.day();
                (weekdays.is_empty() || weekdays.contains(&(date.weekday().to_monday_one_offset() as u8)))
                    && (month_days.is_empty() || month_days.iter().any(is_today))
            };
            let yesterday = wall_clock(now, zone) / DAY - 1;
            let days =
                (yesterday..yesterday + HORIZON_DAYS).filter(|day| civil(day * DAY).is_some_and(|it| on(it.date())));
            let time = (i64::from(*hour) * 60 + i64::from(*minute)) * MINUTE;
            days.map(|day| instant(day * DAY + time, zone)).find(|&at| at > now)
        }
    }
}

/// An ISO 8601 time. Without an offset, it is on the user's clock.
pub fn parse(text: &str, zone: Zone) -> Result<u64> {
    let local = || {
        let wall = Offset::UTC.to_timestamp(text.trim().parse::<DateTime>().ok()?).ok()?;
        Some(instant(wall.as_millisecond(), zone))
    };
    let exact = text.trim().parse::<Timestamp>().ok().map(|at| at.as_millisecond().max(0) as u64);
    exact
        .or_else(local)
        .ok_or_else(|| error!(InvalidArgument, "\"{}\" is no time such as 2027-03-01T09:00.", clip(text, 40)))
}

/// As `2027-03-01 09:00`, on the user's clock.
pub fn show(at: u64, zone: Zone) -> String {
    let show = |at: DateTime| format!("{} {:02}:{:02}", at.date(), at.hour(), at.minute());
    civil(wall_clock(at, zone)).map(show).unwrap_or_default()
}

pub fn describe(rule: &Rule, zone: Zone) -> String {
    match rule {
        Rule::Once { at } => format!("once, at {}", show(*at, zone)),
        Rule::Every { seconds, .. } if seconds % 60 == 0 => format!("every {} min", seconds / 60),
        Rule::Every { seconds, .. } => format!("every {seconds} s"),
        Rule::Calendar { hour, minute, weekdays, month_days } => {
            let names = weekdays.iter().filter_map(|&day| WEEKDAYS.get(usize::from(day).wrapping_sub(1)));
            let days: Vec<_> =
                names.map(|&name| name.into()).chain(month_days.iter().map(|day| format!("day {day}"))).collect();
            let days = if days.is_empty() { "daily".into() } else { days.join(", ") };
            format!("{days} at {hour:02}:{minute:02}")
        }
    }
}

pub const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];

fn wall_clock(at: u64, zone: Zone) -> i64 {
    at as i64 + i64::from(zone(at)) * MINUTE
}

fn civil(wall: i64) -> Option<DateTime> {
    Some(Offset::UTC.to_datetime(Timestamp::from_millisecond(wall).ok()?))
}

/// When the clock shows `wall`: the first time if it does so twice, and as much later as the gap is long if never.
fn instant(wall: i64, zone: Zone) -> u64 {
    let by_offset_at = |near: i64| (wall - i64::from(zone(near.max(0) as u64)) * MINUTE).max(0) as u64;
    let (earlier, later) = (by_offset_at(wall - DAY), by_offset_at(wall + DAY));
    [earlier, later].into_iter().find(|&at| wall_clock(at, zone) == wall).unwrap_or(earlier)
}

#[cfg(test)]
pub mod tests {
    use jiff::tz::TimeZone;

    use super::*;

    pub const NEW_YORK: &str = "EST5EDT,M3.2.0,M11.1.0";

    pub fn zone(posix: &str) -> impl Fn(u64) -> i32 + use<> {
        let zone = TimeZone::posix(posix).unwrap();
        move |at| zone.to_offset(Timestamp::from_millisecond(at as i64).unwrap()).seconds() / 60
    }

    fn daily(hour: u8, minute: u8) -> Rule {
        Rule::Calendar { hour, minute, weekdays: vec![], month_days: vec![] }
    }

    fn runs(rule: &Rule, posix: &str, from: &str, count: usize) -> Vec<String> {
        let zone = zone(posix);
        let times = std::iter::successors(parse(from, &zone).ok(), |&now| next(rule, now, &zone));
        times.skip(1).take(count).map(|at| show(at, &zone)).collect()
    }

    #[test]
    fn a_skipped_or_repeated_time_fires_once() {
        assert_eq!(runs(&daily(2, 30), NEW_YORK, "2027-03-13T12:00", 2), ["2027-03-14 03:30", "2027-03-15 02:30"]);
        assert_eq!(runs(&daily(1, 30), NEW_YORK, "2027-11-06T12:00", 2), ["2027-11-07 01:30", "2027-11-08 01:30"]);
    }

    #[test]
    fn a_year_has_one_run_on_each_day_in_any_zone() {
        // London, Lord Howe's half hour, and Santiago, which changes at midnight.
        for posix in
            [NEW_YORK, "GMT0BST,M3.5.0/1,M10.5.0", "LHS-10:30LHD-11,M10.1.0,M4.1.0", "CLT4CLS,M9.1.6/24,M4.1.6/24"]
        {
            for (hour, minute) in [(0, 0), (0, 30), (1, 45), (2, 15), (9, 0), (23, 30)] {
                let mut days = runs(&daily(hour, minute), posix, "2026-12-31T23:59", 365);
                days.dedup_by(|one, other| one[..10] == other[..10]);
                assert_eq!((days.len(), &days[364][..10]), (365, "2027-12-31"), "{posix} {hour}:{minute}");
            }
        }
    }

    #[test]
    fn weekdays_and_short_months() {
        let rule = |weekdays, month_days| Rule::Calendar { hour: 23, minute: 0, weekdays, month_days };
        let from = "2028-02-01T00:00";
        assert_eq!(runs(&rule(vec![1, 5], vec![]), NEW_YORK, from, 2), ["2028-02-04 23:00", "2028-02-07 23:00"]);
        assert_eq!(runs(&rule(vec![], vec![31]), NEW_YORK, from, 2), ["2028-02-29 23:00", "2028-03-31 23:00"]);
        assert_eq!(runs(&rule(vec![5], vec![13]), NEW_YORK, from, 1), ["2028-10-13 23:00"]);
    }

    #[test]
    fn times_are_read_with_or_without_an_offset() {
        let zone = zone(NEW_YORK);
        assert_eq!(parse("2027-07-01 09:00", &zone), parse("2027-07-01T13:00:00Z", &zone));
        assert!(parse("tomorrow", &zone).is_err());
        assert!(validate(&daily(24, 0), 0).is_err() && validate(&Rule::Once { at: u64::MAX }, 0).is_err());
    }
}
