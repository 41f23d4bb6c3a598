//! Which sources count most.

use jiff::{Timestamp, civil::Date, tz::Offset};
use protocol::{
    evidence::Capture,
    research::{Source, SourceKind},
};

use super::Profile;
use crate::{passages, terms::topic_terms};

const PASSAGE_CHARS: usize = 600;
const DAY_MS: u64 = 86_400_000;

/// Sources that bear on the question come first; among them the current before the stale, and then the official
/// before the rest.
pub fn rank(question: &str, profile: &Profile, captures: &[Capture], now: u64) -> Vec<Source> {
    let question_terms = topic_terms(question);
    let oldest_current = date(now.saturating_sub(profile.stale_after_days * DAY_MS));
    let mut ranked: Vec<(f64, Source)> = (captures.iter())
        .map(|Capture { about, text }| {
            let passages = passages::best(text, question, PASSAGE_CHARS);
            let relevance = passages::coverage(&question_terms, &format!("{} {}", about.title, passages.join(" ")));
            let stale = about.published.as_ref().is_some_and(|published| *published < oldest_current);
            (relevance, Source { about: about.clone(), kind: profile.kind(&about.url), stale, passages })
        })
        .collect();
    let class =
        |(relevance, source): &(f64, Source)| (*relevance == 0.0, source.stale, source.kind != SourceKind::Official);
    ranked.sort_by(|a, b| class(a).cmp(&class(b)).then(b.0.total_cmp(&a.0)));
    ranked.into_iter().map(|(_, source)| source).collect()
}

/// The day in UTC, which prints as `YYYY-MM-DD`.
pub fn day(ms: u64) -> Date {
    let time = i64::try_from(ms).ok().and_then(|ms| Timestamp::from_millisecond(ms).ok());
    Offset::UTC.to_datetime(time.unwrap_or(Timestamp::MAX)).date()
}

/// `YYYY-MM-DD` in UTC.
pub fn date(ms: u64) -> String {
    day(ms).to_string()
}
