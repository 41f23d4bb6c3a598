//! The jobs here fail at once, as no model is connected. What counts is when they run.

use protocol::{Mode, error, page::steps::GetStatus, schedules::Grants};
use runtime::{ports::Write, testing::World};
use serde_json::json;

use super::{calendar::tests, *};

const HOUR: u64 = 3_600_000;

fn boot(world: World) -> World {
    world.runtime.zone.replace(Some(Box::new(tests::zone(tests::NEW_YORK))));
    world.runtime.alarms.take();
    agent::install_for_test(&world);
    install(&world.env, &mut Router::default());
    settle(&world);
    world
}

fn settle(world: &World) {
    world.run(world.env.ports.clock.sleep(1));
}

fn start(now: &str) -> World {
    let world = World::default();
    world.runtime.now.set(at(now));
    world.browser.answer(|_, _: GetStatus| Ok(200));
    boot(world)
}

fn at(local: &str) -> u64 {
    calendar::parse(local, &tests::zone(tests::NEW_YORK)).unwrap()
}

fn schedule(rule: Rule, mode: Mode) -> Schedule {
    let task = Task::Prompt { prompt: "Look".into(), url: "https://a.test/".into(), mode };
    Schedule { title: "Job".into(), task, rule, grants: Grants::default() }
}

fn add(world: &World, rule: Rule, mode: Mode) -> String {
    let job = world.run(save(&world.env, None, schedule(rule, mode), None)).unwrap();
    settle(world);
    job.id
}

fn job(world: &World) -> Job {
    world.run(list(&world.env)).unwrap().remove(0)
}

/// Moves the clock on, and rings the alarm if it is due.
fn pass(world: &World, until: u64) {
    world.runtime.now.set(until);
    if world.runtime.alarms.borrow().get(ALARM).is_some_and(|&when| when <= until) {
        world.env.signals.send(Signal::Alarm(ALARM.into()));
    }
    settle(world);
}

fn daily(hour: u8, minute: u8) -> Rule {
    Rule::Calendar { hour, minute, weekdays: vec![], month_days: vec![] }
}

#[test]
fn a_job_fires_once_in_the_night_of_a_clock_change() {
    for (evening, rule, ran_at) in
        [("2027-11-06T23:00", daily(1, 30), "01:30"), ("2027-03-13T23:00", daily(2, 30), "03:30")]
    {
        let world = start(evening);
        add(&world, rule, Mode::Act);
        (1..=48).for_each(|quarter| pass(&world, at(evening) + quarter * HOUR / 4));
        let job = job(&world);
        assert_eq!(job.run_count, 1, "{evening}");
        assert!(calendar::show(job.history[0].started, &zone(&world.env)).ends_with(ran_at));
    }
}

#[test]
fn a_week_of_sleep_makes_one_run() {
    for (rule, next) in
        [(Rule::Every { seconds: 3600, first: Some(at("2027-01-01T09:00")) }, "13:00"), (daily(9, 0), "09:00")]
    {
        let world = start("2027-01-01T08:00");
        add(&world, rule, Mode::Act);
        pass(&world, at("2027-01-08T12:00"));
        pass(&world, at("2027-01-08T12:30"));
        let job = job(&world);
        assert_eq!(job.run_count, 1);
        assert!(calendar::show(job.next_run.unwrap(), &zone(&world.env)).ends_with(next));
    }
}

#[test]
fn jobs_that_fall_due_together_each_run_once_and_old_ones_are_dropped() {
    let world = start("2027-01-01T08:00");
    let once = |nth| add(&world, Rule::Once { at: at("2027-01-01T09:00") + nth * HOUR }, Mode::Act);
    let ids: Vec<_> = (0..=MAX_ENDED_JOBS as u64).map(once).collect();
    pass(&world, at("2027-01-08T12:00"));
    let jobs = || world.run(list(&world.env)).unwrap();
    assert_eq!(jobs().iter().filter(|job| job.run_count == 1).count(), ids.len());
    add(&world, daily(9, 0), Mode::Act);
    assert_eq!(jobs().len(), MAX_ENDED_JOBS + 1);
}

#[test]
fn a_restart_sets_the_alarm_again() {
    let world = start("2027-01-01T08:00");
    add(&world, daily(9, 0), Mode::Act);
    let world = boot(world.restart_worker());
    assert_eq!(world.runtime.alarms.borrow()[ALARM], at("2027-01-01T09:00"));
}

#[test]
fn an_interrupted_run_starts_again_only_if_it_only_reads() {
    for (mode, result) in [(Mode::Act, "was not repeated"), (Mode::Ask, "model")] {
        let world = start("2027-01-01T08:00");
        let id = add(&world, daily(9, 0), mode);
        world.run(store::update(&world.env, &id, |stored| Ok(stored.start(0, true, false)))).unwrap();
        let job = job(&boot(world.restart_worker()));
        assert_eq!((job.run_count, job.state), (1, JobState::Pending));
        assert!(job.history[0].result.contains(result), "{}", job.history[0].result);
    }
}

#[test]
fn pause_run_now_and_resume() {
    let world = start("2027-01-01T08:00");
    let id = add(&world, daily(9, 0), Mode::Act);
    let after = |what| {
        world.run(control(&world.env, &id, what)).unwrap();
        settle(&world);
        (job(&world).state, job(&world).run_count)
    };
    assert_eq!(after(JobControl::Pause), (JobState::Paused, 0));
    pass(&world, at("2027-01-01T10:00"));
    assert_eq!(after(JobControl::RunNow), (JobState::Paused, 1));
    assert_eq!(after(JobControl::Resume), (JobState::Pending, 1));
    assert_eq!(job(&world).next_run, Some(at("2027-01-02T09:00")));
    assert_eq!(after(JobControl::Cancel), (JobState::Cancelled, 1));
    assert!(world.runtime.alarms.borrow().get(ALARM).is_none());
}

#[test]
fn three_failures_end_a_job_and_tell_the_user() {
    let world = start("2027-01-01T08:00");
    add(&world, daily(9, 0), Mode::Act);
    (1..=5).for_each(|day| pass(&world, at("2027-01-01T08:00") + day * 24 * HOUR + 2 * HOUR));
    assert_eq!((job(&world).state, job(&world).run_count), (JobState::Failed, 3));
    assert!(world.runtime.notifications.borrow().last().unwrap().contains("will not run again"));
}

#[test]
fn a_double_is_absorbed_and_a_job_pauses_while_scheduling_is_off() {
    let world = start("2027-01-01T08:00");
    let once = |local| add(&world, Rule::Once { at: at(local) }, Mode::Act);
    assert_eq!(once("2027-01-01T09:00"), once("2027-01-01T09:01"));
    let turn_off = world.env.update_settings(|settings| {
        settings.scheduling = false;
        Ok(())
    });
    world.run(turn_off).unwrap();
    pass(&world, at("2027-01-01T09:00"));
    assert_eq!((job(&world).state, job(&world).run_count), (JobState::Paused, 0));
}

fn watch(condition: &str) -> Schedule {
    let task = Task::Watch {
        url: "https://a.test/".into(),
        condition: condition.into(),
        keep: true,
        beep: false,
        element: None,
    };
    Schedule { task, ..schedule(Rule::Every { seconds: 60, first: None }, Mode::Ask) }
}

/// The result of checking `text` after `seen`.
fn checked(condition: &str, seen: Option<store::Seen>, text: &str) -> perform::Report {
    let world = start("2027-01-01T08:00");
    let job = world.run(save(&world.env, None, watch(condition), None)).unwrap();
    let (mut stored, session) =
        (Stored::new(job, Vec::new()), runtime::Session::new("s".into(), runtime::Kind::Chat, Mode::Ask, None));
    stored.seen = seen;
    world.run(watch::compare(&world.env, &session, &stored, text.into())).unwrap()
}

#[test]
fn a_watch_shows_what_changed_and_takes_no_other_releases_text_for_a_change() {
    let seen = checked("", None, "Kettle\n£40").seen.unwrap();
    assert_eq!(checked("", Some(seen.clone()), "Kettle\n£35").text, "Matched. New: £35\nGone: £40");
    assert!(!checked("", Some(store::Seen { release: String::new(), ..seen }), "Kettle\n£35").matched);
    assert!(checked("\"Back in  stock [3]\"", None, "It is back\nin stock \\[3\\] today").matched);
}

#[test]
fn an_error_page_or_a_time_offline_is_no_match_and_no_end() {
    for (status, reason) in [(Ok(503), "error 503"), (Err(error!(RestrictedPage, "An error page.")), "offline")] {
        let world = start("2027-01-01T08:00");
        world.browser.answer(move |_, _: GetStatus| status.clone());
        world.run(save(&world.env, None, watch(""), None)).unwrap();
        (0..12).for_each(|hour| pass(&world, at("2027-01-01T08:00") + hour * HOUR + 1000));
        let job = job(&world);
        assert_eq!((job.state, job.run_count, job.last_match), (JobState::Pending, 12, None));
        assert!(!job.history[0].ok && job.history[0].result.contains(reason), "{}", job.history[0].result);
        assert_eq!(world.runtime.notifications.borrow().len(), 1);
    }
}

#[test]
fn restored_jobs_are_armed() {
    let (old, new) = (start("2027-01-01T08:00"), start("2027-01-01T08:00"));
    let id = add(&old, daily(9, 0), Mode::Act);
    let stored = old.run(store::all(&old.env)).unwrap().remove(0);
    new.run(new.env.disk().put(&id, &stored)).unwrap();
    new.env.signals.send(Signal::Restored);
    settle(&new);
    assert_eq!(new.runtime.alarms.borrow()[ALARM], at("2027-01-01T09:00"));
}

#[test]
fn a_blocked_site_is_not_loaded() {
    let world = start("2027-01-01T08:00");
    add(&world, daily(9, 0), Mode::Ask);
    let block =
        |standing: &mut policy::Standing| standing.add(protocol::safety::Permission::Block { site: "a.test".into() });
    world.run(world.env.change_kept(block)).unwrap();
    pass(&world, at("2027-01-01T09:00"));
    assert!(!job(&world).history[0].ok && job(&world).history[0].result.contains("blocked"), "{:?}", job(&world));
    assert_eq!(world.browser.add_tab("https://b.test/"), 1, "no tab was opened before this one");
}

#[test]
fn a_damaged_job_stops_no_other_and_can_be_deleted() {
    let world = start("2027-01-01T08:00");
    let cut = Write::Put { key: "schedules/x".into(), value: r#"{"v":1,"da"#.into() };
    world.run(world.env.disk().write(vec![cut])).unwrap();
    add(&world, daily(9, 0), Mode::Act);
    pass(&world, at("2027-01-01T09:00"));
    assert_eq!(job(&world).run_count, 1);
    let damaged = || world.run(workflows::store::damaged::<Stored>(&world.env)).unwrap().len();
    assert_eq!(damaged(), 1);
    world.run(control(&world.env, "x", JobControl::Delete)).unwrap();
    assert_eq!(damaged(), 0);
}

#[test]
fn a_jobs_conversations_are_few_and_go_with_it() {
    let world = start("2027-01-01T08:00");
    let id = add(&world, daily(9, 0), Mode::Ask);
    let tab = world.run(world.env.ports.tabs.get(world.browser.add_tab("https://a.test/"))).unwrap();
    let run = |nth: usize| {
        let chat = agent::Chat::create(&world.env, format!("c{nth}"), agent::chat::Origin::Person, Mode::Ask, &tab);
        world.run(store::keep_conversation(&world.env, &id, &chat.id().into())).unwrap();
        chat
    };
    let chats: Vec<_> = (0..25).map(run).collect();
    let kept = || chats.iter().filter(|chat| agent::Chat::loaded(&world.env, chat.id()).is_some()).count();
    assert_eq!(kept(), 20);
    world.run(control(&world.env, &id, JobControl::Delete)).unwrap();
    assert_eq!(kept(), 0);
}

#[test]
fn a_job_shows_that_its_workflow_is_gone() {
    let world = start("2027-01-01T08:00");
    let steps = json!([{"action": "press", "key": "Enter"}]);
    let workflow =
        serde_json::from_value(json!({"name": "w", "start_url": "https://a.test/", "steps": steps})).unwrap();
    let id = world.run(workflows::store::add(&world.env, workflow, Vec::new())).unwrap().id;
    let task = Task::Workflow { id: id.clone(), values: <_>::default() };
    world.run(save(&world.env, None, Schedule { task, ..schedule(daily(9, 0), Mode::Act) }, None)).unwrap();
    assert!(!job(&world).orphaned);
    world.run(workflows::store::delete(&world.env, &id)).unwrap();
    assert!(job(&world).orphaned);
}

#[test]
fn short_forms_are_read_and_doubtful_ones_are_not() {
    let read = |text| requests::short_form(text, 0);
    assert_eq!(read("in 2h look"), Some((Rule::Once { at: 2 * HOUR }, "look")));
    assert_eq!(read("Daily 9:05 look up"), Some((daily(9, 5), "look up")));
    assert!(matches!(read("mon,fri 09:00 x"), Some((Rule::Calendar { weekdays, .. }, _)) if weekdays == [1, 5]));
    for text in ["daily 9:00 pm look", "every Monday look", "in 2 hours look", "in 5m"] {
        assert_eq!(read(text), None, "{text}");
    }
}
