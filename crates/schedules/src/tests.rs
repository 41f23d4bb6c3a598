//! The jobs here fail at once, as no model is connected. What counts is when they run.

use protocol::{Mode, schedules::Grants};
use runtime::testing::World;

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
