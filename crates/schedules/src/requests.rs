//! Schedules that a model asks for, and the short forms that the user can type.

use agent::Chat;
use gate::{Cx, Output};
use protocol::{
    Mode, Result, bail,
    chat::Outcome,
    error,
    prompts::{Answer, Question},
    schedules::{Grants, Job, Rule, Schedule, Task},
    text::clip,
};

use crate::{
    calendar,
    declarations::{Repeat, ScheduleResume, ScheduleTask, TargetKind, TaskMode, When},
    zone,
};

const RESUME_SECONDS: std::ops::RangeInclusive<u64> = 30..=7 * 24 * 60 * 60;

pub async fn schedule_task(cx: &Cx, call: ScheduleTask) -> Result<Output> {
    let url = match (call.target.kind, call.target.url) {
        (TargetKind::Url, Some(url)) => url,
        (TargetKind::Url, None) => bail!(InvalidArgument, "A target of type url needs its url. Add it."),
        (TargetKind::CurrentTab, _) => cx.top_frame().await?.url,
    };
    let mode = if call.mode == Some(TaskMode::Ask) { Mode::Ask } else { Mode::Act };
    let (rule, task) =
        (rule(cx, &call.schedule)?, Task::Prompt { prompt: call.prompt.clone(), url: url.clone(), mode });
    let schedule = Schedule { title: call.title, task, rule, grants: Grants::default() };
    super::check(&cx.env, &schedule).await?;
    // The job will load this address, and so send whatever the model spelled in it.
    cx.allow_send(&url, &url).await?;
    let job = propose(cx, schedule, &format!("{mode:?} mode, at {url}\n\n{}", call.prompt)).await?;
    let text = format!(
        "{} It will ask the user before it acts, unless they give it grants in the panel.",
        announce(&cx.env, &job)
    );
    Ok(Output::text(text).about(job.schedule.title))
}

pub async fn schedule_resume(cx: &Cx, call: ScheduleResume) -> Result<Output> {
    if Chat::loaded(&cx.env, &cx.session.id).is_none() {
        bail!(Unsupported, "Only a conversation can be resumed. Use schedule_task.");
    }
    let at = start(cx, call.run_at.as_deref(), call.after_seconds)?;
    let Some(at) = at.filter(|at| RESUME_SECONDS.contains(&(at.saturating_sub(cx.env.now()).div_ceil(1000)))) else {
        bail!(InvalidArgument, "Give after_seconds or run_at, from 30 seconds to 7 days ahead.");
    };
    let task = Task::Resume { conversation: cx.session.id.clone(), instruction: call.resume_instruction.clone() };
    let schedule =
        Schedule { title: clip(&call.reason, 200).into(), task, rule: Rule::Once { at }, grants: Grants::default() };
    super::check(&cx.env, &schedule).await?;
    let text = announce(&cx.env, &propose(cx, schedule, &call.resume_instruction).await?);
    // The task is not done yet.
    cx.session.end_run(Outcome::Partial, text.clone());
    Ok(Output::text(text))
}

/// No switch lifts this question, since a job outlasts the run whose page may have asked for it.
async fn propose(cx: &Cx, mut schedule: Schedule, what: &str) -> Result<Job> {
    let title = format!("Schedule \"{}\"?", clip(&schedule.title, 80));
    let detail = format!("{}\n{what}", calendar::describe(&schedule.rule, &zone(&cx.env)));
    if !matches!(cx.env.ask(&cx.session, Question::Confirm { title, detail }).await, Answer::Once | Answer::Always) {
        bail!(PermissionDenied, "The user declined, so nothing was scheduled. Do not try again.");
    }
    if let Rule::Once { at } = &mut schedule.rule {
        // The user may have taken longer to answer than the job was to wait.
        *at = cx.env.now().max(*at);
    }
    super::save(&cx.env, None, schedule, Some(gate::history(&cx.env, &cx.session).await?)).await
}

pub fn announce(env: &runtime::Env, job: &Job) -> String {
    let next = job.next_run.map(|at| calendar::show(at, &zone(env))).unwrap_or_default();
    format!("Scheduled {}. The next run is at {next}.", calendar::describe(&job.schedule.rule, &zone(env)))
}

fn start(cx: &Cx, run_at: Option<&str>, after_seconds: Option<u32>) -> Result<Option<u64>> {
    match (run_at, after_seconds) {
        (Some(_), Some(_)) => bail!(InvalidArgument, "Give run_at or after_seconds, not both."),
        (Some(text), None) => calendar::parse(text, &zone(&cx.env)).map(Some),
        (None, seconds) => Ok(seconds.map(|seconds| cx.env.now() + u64::from(seconds) * 1000)),
    }
}

fn rule(cx: &Cx, when: &When) -> Result<Rule> {
    let first = start(cx, when.run_at.as_deref(), when.after_seconds)?;
    let days = |days: &[u32]| days.iter().map(|&day| u8::try_from(day).unwrap_or(0)).collect();
    let has_days = !when.weekdays.is_empty() || !when.month_days.is_empty();
    match (&when.kind, first, when.interval_minutes, &when.time) {
        (Repeat::Once, Some(at), None, None) if !has_days => Ok(Rule::Once { at }),
        (Repeat::Recurring, first, Some(minutes), None) if !has_days => {
            Ok(Rule::Every { seconds: minutes.saturating_mul(60), first })
        }
        (Repeat::Recurring, None, None, Some(time)) => {
            let (hour, minute) =
                clock_time(time).ok_or_else(|| error!(InvalidArgument, "time is HH:MM, such as 09:00."))?;
            Ok(Rule::Calendar { hour, minute, weekdays: days(&when.weekdays), month_days: days(&when.month_days) })
        }
        _ => bail!(
            InvalidArgument,
            "once takes run_at or after_seconds. recurring takes either interval_minutes, or time with its days."
        ),
    }
}

fn clock_time(text: &str) -> Option<(u8, u8)> {
    let (hour, minute) = text.trim().split_once(':')?;
    Some((hour.parse().ok()?, minute.parse().ok()?))
}

/// The rule at the start of `in 10m …`, `every 2h …`, `daily 09:00 …`, `weekdays 09:00 …` or `mon,fri 09:00 …`, and
/// the rest of the text.
pub fn short_form(text: &str, now: u64) -> Option<(Rule, &str)> {
    let (kind, rest) = text.split_once(char::is_whitespace)?;
    let (amount, rest) = rest.trim_start().split_once(char::is_whitespace)?;
    let seconds = || {
        let (number, unit) = amount.split_at(amount.find(|c: char| !c.is_ascii_digit())?);
        let (_, unit) =
            [("s", 1), ("m", 60), ("h", 3600), ("d", 86_400)].into_iter().find(|(name, _)| *name == unit)?;
        Some(number.parse::<u32>().ok()?.saturating_mul(unit))
    };
    let weekday =
        |name: &str| calendar::WEEKDAYS.iter().position(|day| day.eq_ignore_ascii_case(name)).map(|at| at as u8 + 1);
    let weekdays = match kind.to_lowercase().as_str() {
        "in" => return Some((Rule::Once { at: now + u64::from(seconds()?) * 1000 }, rest.trim())),
        "every" => return Some((Rule::Every { seconds: seconds()?, first: None }, rest.trim())),
        "daily" => Vec::new(),
        "weekdays" => (1..=5).collect(),
        names => names.split(',').map(weekday).collect::<Option<_>>()?,
    };
    // "daily 9:00 pm" must not run in the morning.
    let next_word = rest.split_whitespace().next()?.replace('.', "").to_lowercase();
    let (hour, minute) = clock_time(amount).filter(|_| !["am", "pm"].contains(&next_word.as_str()))?;
    Some((Rule::Calendar { hour, minute, weekdays, month_days: Vec::new() }, rest.trim()))
}
