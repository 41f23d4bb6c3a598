//! Decision briefs: sources ranked, conflicts found and a model's claims checked, all by code.

mod conflicts;
mod draft;
mod html;
mod markdown;
mod profile;
mod sources;
mod words;

pub use html::html;
pub use markdown::markdown;
pub use profile::{Detail, Profile};
use protocol::{evidence::Capture, research::Report};
pub use sources::{date, day};

/// A report of the evidence alone, which says that no model wrote it.
pub fn of_evidence(question: &str, profile: &Profile, captures: &[Capture], now: u64) -> Report {
    let sources = sources::rank(question, profile, captures, now);
    let mut notices = profile.notices(question);
    notices.push(words::of(question).no_model.into());
    Report {
        question: question.into(),
        profile: profile.id.clone(),
        created: now,
        model: None,
        notices,
        sections: Vec::new(),
        conflicts: conflicts::find(question, &sources, captures),
        sources,
    }
}

/// Adds what a model wrote, in Markdown with citations, with each claim checked against `captures`.
pub fn add_draft(report: &mut Report, model: &str, draft: &str, captures: &[Capture]) {
    let no_model = words::of(&report.question).no_model;
    report.notices.retain(|notice| notice != no_model);
    report.model = Some(model.into());
    report.sections = draft::sections(draft, captures);
}

#[cfg(test)]
mod tests;
