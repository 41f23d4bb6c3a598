//! The list of scheduled jobs, and their past runs.

use protocol::schedules::{ControlJob, Job, JobControl, JobRun, JobState, ListDamagedJobs, ListJobs, Rule};

use super::{add_button, settings::setting_switch, workflows::damaged_list};
use crate::{
    app::{self, app},
    format,
    i18n::{t, tf, variant},
    ui::*,
};

pub fn view() -> AnyView {
    let jobs = load(|| ListJobs {}, |jobs| list_or(each(jobs, line), t("schedules.empty")));
    let delete = |id| app::run(ControlJob { id, control: JobControl::Delete });
    let damaged = load_quietly(|| ListDamagedJobs {}, move |all| damaged_list(all, delete));
    stack(parts![jobs, damaged, add_button(t("schedules.add"), "schedules"), setting_switch("scheduling")])
}

fn line(job: Job) -> AnyView {
    let tone = match job.state {
        JobState::Running | JobState::Completed => Tone::Good,
        JobState::NeedsUserInput | JobState::Paused => Tone::Warning,
        JobState::Failed => Tone::Bad,
        JobState::Pending | JobState::Queued | JobState::Cancelled => Tone::Plain,
    };
    let control = |control| sends(ControlJob { id: job.id.clone(), control });
    let repeats = !matches!(job.schedule.rule, Rule::Once { .. });
    let can_resume = job.state == JobState::Paused || repeats && job.next_run.is_none();
    let controls = match job.state {
        JobState::Running | JobState::NeedsUserInput => {
            parts![icon_button("stop", t("run.stop"), control(JobControl::Cancel))]
        }
        state => parts![
            can_resume.then(|| icon_button("clock", t("run.resume"), control(JobControl::Resume))),
            matches!(state, JobState::Pending | JobState::Queued).then(|| icon_button(
                "pause",
                t("run.pause"),
                control(JobControl::Pause)
            )),
            icon_button("play", t("schedules.run_now"), control(JobControl::RunNow)),
            delete_button(&job.schedule.title, control(JobControl::Delete)),
        ],
    };
    row(&job.schedule.title)
        .detail(describe(&job.schedule.rule))
        .detail(optional_text(job.next_run.map(|at| tf("schedules.next", &[("time", &format::time(at))]))))
        .with((job.state != JobState::Pending).then(|| badge(tone, variant("schedules.state", job.state))))
        .with(news(&job))
        .button(controls)
        .opens(goes(format!("schedules/{}", job.id)))
        .view()
}

/// What the user would otherwise have to open the job to learn.
fn news(job: &Job) -> Vec<AnyView> {
    let told = |tone, label, run: &JobRun| {
        parts![badge(tone, label), text("span", "hint", protocol::text::clip(&run.result, 160))]
    };
    let failed = job.history.first().filter(|run| !run.ok && !job.orphaned && job.state != JobState::Cancelled);
    let matched = |run: &JobRun| told(Tone::Good, tf("schedules.matched", &[("time", &format::time(run.ended))]), run);
    parts![
        job.orphaned.then(|| badge(Tone::Bad, t("schedules.orphaned"))),
        failed.map(|run| told(Tone::Bad, t("schedules.last_failed"), run)),
        job.last_match.as_ref().map(matched),
    ]
}

fn describe(rule: &Rule) -> String {
    match rule {
        Rule::Once { at } => format::time(*at),
        Rule::Every { seconds, .. } => tf("schedules.every_span", &[("span", &format::span(*seconds))]),
        Rule::Calendar { hour, minute, weekdays, month_days } => {
            let days = weekdays.iter().map(|&day| format::weekday(day)).chain(month_days.iter().map(u8::to_string));
            let days = days.collect::<Vec<_>>().join(", ");
            format::joined(&[
                &if days.is_empty() { t("schedules.daily") } else { days },
                &format!("{hour:02}:{minute:02}"),
            ])
        }
    }
}

pub fn history(id: String) -> AnyView {
    load(
        || ListJobs {},
        move |jobs| {
            let runs = jobs.into_iter().find(|job| job.id == id).map(|job| job.history).unwrap_or_default();
            section(t("schedules.history"), parts![list_or(each(runs, past_run), t("schedules.not_run"))])
        },
    )
}

fn past_run(run: JobRun) -> AnyView {
    let verdict = if run.ok { badge(Tone::Good, t("outcome.success")) } else { badge(Tone::Bad, t("outcome.failed")) };
    let line = row(format::time(run.started)).detail(protocol::text::clip(&run.result, 1000)).button(verdict);
    match run.conversation {
        Some(conversation) => line.opens(move || app().chat.adopt(conversation.clone())).view(),
        None => line.view(),
    }
}
