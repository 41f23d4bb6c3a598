//! The form for a scheduled job: what to do, when, and what it may do unasked.

use std::rc::Rc;

use display::typed;
use leptos::prelude::*;
use protocol::{
    Code, Error, Mode, Result,
    schedules::{Grants, ListJobs, PointAtElement, Rule, SaveJob, Schedule, Task},
    workflows::{ListWorkflows, SavedWorkflow, Values},
};

use super::{NEW, gone, schedules, workflows::value_fields};
use crate::{
    app::{self, app},
    client, format,
    i18n::{t, tf, variant, variant_name},
    ui::*,
};

const HOUR: u32 = 3600;

/// Part of the form, and the way to read it.
type Editor<T> = (AnyView, Rc<dyn Fn() -> Result<T>>);

pub fn view(id: String) -> AnyView {
    load_once(ListWorkflows {}, move |workflows| {
        let id = id.clone();
        if id == NEW {
            let task = Task::Prompt { prompt: String::new(), url: page_url(), mode: Mode::Ask };
            return editor(
                None,
                Schedule { title: String::new(), task, rule: daily(), grants: Grants::default() },
                workflows,
            );
        }
        load_once(ListJobs {}, move |jobs| {
            let Some(job) = jobs.into_iter().find(|job| job.id == id) else { return gone() };
            let caution = job.by_model.then(|| warning(t("schedules.by_model")));
            stack(parts![
                caution,
                editor(Some(job.id), job.schedule, workflows.clone()),
                schedules::history(id.clone())
            ])
        })
    })
}

fn page_url() -> String {
    app().tab.get_untracked().filter(|tab| tab.is_web_page()).map(|tab| tab.url).unwrap_or_default()
}

fn daily() -> Rule {
    Rule::Calendar { hour: 9, minute: 0, weekdays: Vec::new(), month_days: Vec::new() }
}

fn editor(id: Option<String>, schedule: Schedule, workflows: Vec<SavedWorkflow>) -> AnyView {
    let (title, sites) = (input(schedule.title), input(schedule.grants.sites.join("\n")));
    let commit = RwSignal::new(schedule.grants.commit);
    let mut tasks = vec![
        (t("schedules.prompt"), Task::Prompt { prompt: String::new(), url: page_url(), mode: Mode::Ask }),
        (
            t("schedules.watch"),
            Task::Watch { url: page_url(), condition: String::new(), keep: false, beep: false, element: None },
        ),
    ];
    let replay = |saved: &SavedWorkflow| Task::Workflow { id: saved.id.clone(), values: Values::new() };
    tasks.extend(
        workflows.iter().map(|saved| (tf("schedules.workflow", &[("name", &saved.workflow.name)]), replay(saved))),
    );
    let same_task = |a: &Task, b: &Task| match (a, b) {
        (Task::Workflow { id: a, .. }, Task::Workflow { id: b, .. }) => a == b,
        _ => same_variant(a, b),
    };
    let (what, task) =
        one_of(t("schedules.what"), tasks, schedule.task, same_task, move |task| task_editor(task, &workflows));
    let rules = vec![
        (t("schedules.calendar"), daily()),
        (t("schedules.interval"), Rule::Every { seconds: HOUR, first: None }),
        (t("schedules.once"), Rule::Once { at: format::now() + u64::from(HOUR) * 1000 }),
    ];
    let (when, rule) = one_of(t("schedules.when"), rules, schedule.rule, same_variant, rule_editor);
    let grants = parts![
        field(t("schedules.sites"), sites).lines(2).hint(t("schedules.sites_about")),
        check(t("schedules.commit"), Some(t("schedules.commit_about")), commit),
    ];
    let fields = parts![field(t("common.name"), title).required(), what, when, section(t("schedules.grants"), grants)];
    form(fields, t("common.save"), move || {
        let grants = Grants { sites: typed::lines(&trimmed(sites)), commit: commit.get_untracked() };
        let (id, title, task, rule) = (id.clone(), trimmed(title), task(), rule());
        async move {
            let schedule = Schedule { title, task: task?, rule: rule?, grants };
            app::change(SaveJob { id, schedule }).await.map(|_| app::go("schedules"))
        }
    })
}

fn same_variant<T>(a: &T, b: &T) -> bool {
    std::mem::discriminant(a) == std::mem::discriminant(b)
}

/// A choice among `kinds`, with the fields of the chosen one below it. `current` takes the place of its own kind.
fn one_of<T: Clone + Send + 'static>(
    label: String,
    mut kinds: Vec<(String, T)>,
    current: T,
    same_kind: fn(&T, &T) -> bool,
    edit: impl Fn(T) -> Editor<T> + Send + 'static,
) -> Editor<T> {
    let place = kinds.iter().position(|(_, kind)| same_kind(kind, &current)).unwrap_or(kinds.len());
    match kinds.get_mut(place) {
        Some((_, kind)) => *kind = current,
        None => kinds.push((t("schedules.unchanged"), current)),
    }
    let chosen = input(place.to_string());
    let picker = field(label, chosen)
        .choices(kinds.iter().enumerate().map(|(place, kind)| (place.to_string(), kind.0.clone())).collect());
    let reader = StoredValue::new_local(None);
    let fields = keyed(
        move || chosen.read().parse().unwrap_or(place),
        move |place: usize| {
            let (fields, read) = edit(kinds[place].1.clone());
            reader.set_value(Some(read));
            fields
        },
    );
    (
        parts![picker, fields].view(),
        Rc::new(move || reader.get_value().expect("the fields are drawn before they are read")()),
    )
}

fn task_editor(task: Task, workflows: &[SavedWorkflow]) -> Editor<Task> {
    let address = |url| field(t("schedules.url"), url).kind("url").required();
    match task {
        Task::Prompt { prompt, url, mode } => {
            let (prompt, url, mode) = (input(prompt), input(url), input(variant_name(mode)));
            let modes = [Mode::Ask, Mode::Act, Mode::Dev].map(|mode| (variant_name(mode), variant("mode", mode)));
            let fields = parts![
                field(t("schedules.task"), prompt).lines(3).required(),
                address(url),
                field(t("mode.label"), mode).choices(modes.into())
            ];
            let read = move || {
                Ok(Task::Prompt {
                    prompt: trimmed(prompt),
                    url: trimmed(url),
                    mode: client::decode(trimmed(mode).into())?,
                })
            };
            (fields.view(), Rc::new(read))
        }
        Task::Watch { url, condition, keep, beep, element } => {
            let element = input(optional_text(element));
            let (url, condition, keep, beep) = (input(url), input(condition), RwSignal::new(keep), RwSignal::new(beep));
            let fields = parts![
                address(url),
                field(t("schedules.element"), element).hint(t("schedules.element_about")),
                button(t("schedules.point"), move || point(element)),
                field(t("schedules.condition"), condition).hint(t("schedules.condition_about")),
                check(t("schedules.keep"), None, keep),
                check(t("schedules.beep"), None, beep),
            ];
            let read = move || {
                Ok(Task::Watch {
                    url: trimmed(url),
                    condition: trimmed(condition),
                    keep: keep.get_untracked(),
                    beep: beep.get_untracked(),
                    element: Some(trimmed(element)).filter(|css| !css.is_empty()),
                })
            };
            (fields.view(), Rc::new(read))
        }
        Task::Workflow { id, values } => {
            let parameters =
                workflows.iter().find(|saved| saved.id == id).map_or(&[][..], |saved| &saved.workflow.parameters);
            let (fields, values) = value_fields(parameters, &values);
            (fields.view(), Rc::new(move || Ok(Task::Workflow { id: id.clone(), values: values() })))
        }
        Task::Resume { conversation, instruction } => {
            let instruction = input(instruction);
            let read =
                move || Ok(Task::Resume { conversation: conversation.clone(), instruction: trimmed(instruction) });
            (field(t("schedules.task"), instruction).lines(3).required().view(), Rc::new(read))
        }
    }
}

/// Fills in the selector of what the user clicks next in the page.
fn point(element: RwSignal<String>) {
    app::toast(t("schedules.point_about"));
    let tab = app().tab.get_untracked().unwrap_or_default().id;
    app::run_then(PointAtElement { tab }, move |css| drop(element.try_set(css)));
}

fn rule_editor(rule: Rule) -> Editor<Rule> {
    let bad_time = || Error::new(Code::InvalidArgument, t("schedules.bad_time"));
    match rule {
        Rule::Once { at } => {
            let at = input(format::local_input(at));
            let read = move || Ok(Rule::Once { at: format::parse_local_input(&trimmed(at)).ok_or_else(bad_time)? });
            (field(t("schedules.time"), at).kind("datetime-local").required().view(), Rc::new(read))
        }
        Rule::Every { seconds, first } => {
            let minutes = input((f64::from(seconds) / 60.0).to_string());
            let read = move || {
                let minutes: f64 = optional_number(&t("schedules.minutes"), &trimmed(minutes))?.unwrap_or_default();
                Ok(Rule::Every { seconds: (minutes * 60.0).round() as u32, first })
            };
            (field(t("schedules.minutes"), minutes).kind("number").required().view(), Rc::new(read))
        }
        Rule::Calendar { hour, minute, weekdays, month_days } => {
            let (time, weekdays) = (input(format!("{hour:02}:{minute:02}")), RwSignal::new(weekdays));
            let month_days = input(month_days.iter().map(u8::to_string).collect::<Vec<_>>().join(", "));
            let fields = parts![
                field(t("schedules.time"), time).kind("time").required(),
                weekday_picker(weekdays),
                field(t("schedules.month_days"), month_days).placeholder("1, 15").hint(t("schedules.days_about")),
            ];
            let read = move || {
                let [hour, minute, ..] = numbers(&t("schedules.time"), &trimmed(time))?[..] else {
                    return Err(bad_time());
                };
                let month_days = numbers(&t("schedules.month_days"), &trimmed(month_days))?;
                Ok(Rule::Calendar { hour, minute, weekdays: weekdays.get_untracked(), month_days })
            };
            (fields.view(), Rc::new(read))
        }
    }
}

fn numbers(label: &str, text: &str) -> Result<Vec<u8>> {
    text.split([':', ',', '，', ' ']).filter_map(|part| optional_number(label, part).transpose()).collect()
}

fn weekday_picker(chosen: RwSignal<Vec<u8>>) -> AnyView {
    let days = each(1..=7, |day| {
        let flip = move || {
            let flipped = |other: &u8| chosen.read_untracked().contains(other) != (*other == day);
            chosen.set((1..=7).filter(flipped).collect());
        };
        segment(format::weekday(day), None, move || chosen.read().contains(&day), flip)
    });
    segments(t("schedules.weekdays"), days)
}
