//! Actions on the fake page, in virtual time.

use std::rc::Rc;

use gate::{Cx, Effect, Output, Spec, dispatch, registry};
use protocol::page::{
    news::{GetNews, Loading, News},
    view::{GetPulse, Pulse},
};
use protocol::{Code, Mode, Ref, Result, TabId, bridge::Approvals, error, input::InputEvent};
use runtime::{
    Kind, Session,
    ports::{Dialog, Stage, TabEvent},
    testing::World,
};

use super::{Button, Destination, Modifiers, Pick};
use crate::testing::FakePage;

const HOME: &str = "https://shop.example/";
const NEXT: &str = "https://shop.example/next";

struct Rig {
    world: World,
    page: Rc<FakePage>,
    session: Rc<Session>,
    tab: TabId,
}

impl Rig {
    fn new() -> Self {
        let world = World::default();
        gate::install(&world.env, world.all_ports(), &registry::NO_TOOLS);
        crate::install(&world.env);
        world.env.set_approvals(Approvals { all: true, ..Approvals::default() });
        let (page, tab) = (FakePage::install(&world), world.browser.add_tab(HOME));
        let rig = Self { world, page, session: Session::new("s".into(), Kind::Chat, Mode::Act, Some(tab)), tab };
        rig.run(async |cx| crate::short_view(cx).await.map(Output::text)).0.unwrap();
        rig
    }

    /// The result's text, and how many milliseconds it took.
    fn run(&self, work: impl AsyncFnOnce(&Cx) -> Result<Output>) -> (Result<String>, u64) {
        let (env, spec) = (&self.world.env, Spec::new("test", Effect::Write, ""));
        let started = env.now();
        let result = self.world.run(dispatch::run_as(env, &self.session, spec, None, work));
        (result.map(|output| output.text), env.now() - started)
    }

    fn click(&self, button: Ref) -> (Result<String>, u64) {
        self.run(async |cx| super::click(cx, &Pick::Ref(button), Button::Left, 1, Modifiers::NONE).await)
    }

    fn fill(&self, field: Ref, text: &str) -> Result<String> {
        self.run(async |cx| super::fill(cx, &[(Pick::Ref(field), text.into())], false).await).0
    }

    fn go(&self, url: &str) -> (Result<String>, u64) {
        self.run(async |cx| super::navigate(cx, &Destination::Url(url.into()), false).await)
    }

    fn after(&self, ms: u64, work: impl FnOnce() + 'static) {
        let pause = self.world.env.ports.clock.sleep(ms);
        self.world.env.spawn(async move {
            pause.await;
            work();
        });
    }

    fn emit_after(&self, ms: u64, event: TabEvent) {
        let (driver, tab) = (self.world.driver.clone(), self.tab);
        self.after(ms, move || driver.emit(tab, event));
    }

    fn advance_after(&self, ms: u64, stage: Stage) {
        let (driver, tab) = (self.world.driver.clone(), self.tab);
        self.after(ms, move || driver.advance(tab, NEXT, stage));
    }

    fn presses(&self) -> usize {
        self.world.input.sent.borrow().iter().filter(|event| matches!(event, InputEvent::Down(..))).count()
    }
}

#[test]
fn a_click_returns_soon_after_its_effect_and_is_patient_without_one() {
    let rig = Rig::new();
    let (said, took) = rig.click(rig.page.add_button("Open", |page| page.show("Opened")));
    assert!(said.unwrap().contains("Opened") && took < 200, "{took}");
    let (said, took) = rig.click(rig.page.add_button("Dead", |_| ()));
    assert!(said.unwrap().contains("No change") && (800..1_500).contains(&took), "{took}");
}

#[test]
fn a_click_waits_for_its_request_and_for_what_the_answer_draws() {
    let rig = Rig::new();
    let (driver, tab, page) = (rig.world.driver.clone(), rig.tab, rig.page.clone());
    let button = rig.page.add_button("More", move |_| driver.emit(tab, TabEvent::RequestStarted { id: "1".into() }));
    let ended = TabEvent::RequestEnded { id: "1".into(), method: "GET".into(), url: NEXT.into(), failure: None };
    rig.emit_after(3_000, ended);
    rig.after(3_020, move || page.show("Ten more rows"));
    let (said, took) = rig.click(button);
    assert!(said.unwrap().contains("Ten more rows") && (3_020..3_500).contains(&took), "{took}");
}

#[test]
fn a_cover_is_waited_out_but_not_for_ever() {
    let rig = Rig::new();
    let button = rig.page.add_button("Open", |page| page.show("Opened"));
    let cover = |ms| rig.page.obstacle.replace(Some((error!(Covered, "It is covered."), rig.world.env.now() + ms)));
    cover(1_000);
    assert!(rig.click(button).0.unwrap().contains("Opened"));
    cover(60_000);
    let (said, took) = rig.click(button);
    assert_eq!((said.unwrap_err().code, rig.presses()), (Code::Covered, 1));
    assert!((1_500..2_000).contains(&took), "{took}");
}

#[test]
fn input_is_synthetic_where_the_debugger_is_refused() {
    let rig = Rig::new();
    rig.world.input.refusal.replace(Some(error!(Unsupported, "Another extension has a frame here.")));
    let said = rig.click(rig.page.add_button("Open", |page| page.show("Opened"))).0.unwrap();
    assert!(said.contains("Opened") && said.contains("Input is synthetic"), "{said}");
    assert_eq!(rig.presses(), 0);
}

#[test]
fn control_is_command_on_a_mac() {
    let rig = Rig::new();
    rig.world.runtime.is_mac.set(true);
    let row = Pick::Ref(rig.page.add_button("Row", |page| page.show("Selected")));
    let said = rig.run(async |cx| super::click(cx, &row, Button::Left, 1, Modifiers::CONTROL).await).0.unwrap();
    assert!(said.starts_with("Clicked button \"Row\" [e1] with Meta."), "{said}");
    for (keys, pressed) in [("Control+b", "Pressed Meta+b."), ("MacCtrl+b", "Pressed Control+b.")] {
        assert!(rig.run(async |cx| super::press(cx, keys, 1).await).0.unwrap().starts_with(pressed));
    }
}

#[test]
fn a_passage_is_replaced_only_if_it_occurs_once() {
    let rig = Rig::new();
    let field = rig.page.add_field("Note", "12 cups, 12 hours");
    let replace = |passage| rig.run(async |cx| super::replace_text(cx, &Pick::Ref(field), passage, "16 h").await).0;
    assert_eq!(replace("12").unwrap_err().code, Code::InvalidArgument);
    assert_eq!(replace("13").unwrap_err().code, Code::NotFound);
    replace("12 h").unwrap();
    assert_eq!(rig.page.value(field), "12 cups, 16 hours");
}

#[test]
fn a_dialog_ends_the_click_and_blocks_the_next_until_it_is_answered() {
    let rig = Rig::new();
    let (driver, tab) = (rig.world.driver.clone(), rig.tab);
    let dialog = Dialog { kind: "alert".into(), message: "Hello".into(), ..Dialog::default() };
    let button = rig.page.add_button("Greet", move |_| driver.emit(tab, TabEvent::DialogOpened(dialog.clone())));
    assert!(rig.click(button).0.unwrap().contains("alert \"Hello\""));
    assert_eq!(rig.click(button).0.unwrap_err().code, Code::DialogOpen);
}

#[test]
fn a_fill_is_read_back_after_the_page_has_settled() {
    let rig = Rig::new();
    let field = rig.page.add_field("Town", "Oslo");
    assert_eq!(rig.fill(field, "Bern").unwrap(), "Set textbox \"Town\" [e1].");
    assert_eq!(rig.page.value(field), "Bern");

    // The page undoes every value a moment after it has been typed.
    for ms in (20..2_000).step_by(20) {
        let page = rig.page.clone();
        rig.after(ms, move || {
            if page.value(field) != "Bern" {
                page.set_value(field, "Bern");
            }
        });
    }
    let fault = rig.fill(field, "Rome").unwrap_err();
    assert!(fault.code == Code::NotApplied && fault.message.contains("holds \"Bern\""), "{fault}");
}

#[test]
fn a_navigation_waits_for_its_document_and_tells_of_a_failure() {
    let rig = Rig::new();
    assert!(rig.go(NEXT).0.unwrap().contains(&format!("The page at {NEXT}")));

    rig.world.driver.loads_at_once.set(false);
    for (ms, stage) in [(10, Stage::Started), (1_000, Stage::Committed), (2_000, Stage::Parsed)] {
        rig.advance_after(ms, stage);
    }
    let (said, took) = rig.go(NEXT);
    assert!(said.is_ok() && (2_000..4_000).contains(&took), "{took}");

    rig.advance_after(10, Stage::Started);
    rig.advance_after(50, Stage::Failed("the connection was refused".into()));
    let fault = rig.go(NEXT).0.unwrap_err();
    assert!(fault.code == Code::Network && fault.message.contains("refused"), "{fault}");
}

#[test]
fn a_click_that_sets_nothing_off_is_not_waited_out() {
    let rig = Rig::new();
    let button = rig.page.add_button("Help", |_| ());
    for (idle, expected_ms) in [(true, 100..200), (false, 800..900)] {
        rig.world.browser.answer(move |_, _: GetPulse| Ok(Pulse { still_ms: 5_000, changed: false, idle }));
        let (result, ms) = rig.click(button);
        assert!(result.unwrap().contains("No change") && expected_ms.contains(&ms), "{ms} ms");
    }
}

#[test]
fn a_change_that_leaves_nothing_at_work_is_given_one_frame() {
    let rig = Rig::new();
    let button = rig.page.add_button("Open", |_| ());
    for (idle, expected_ms) in [(true, 17), (false, 40)] {
        rig.world.browser.answer(move |_, _: GetPulse| Ok(Pulse { still_ms: 5_000, changed: true, idle }));
        assert_eq!(rig.click(button).1, expected_ms);
    }
}

#[test]
fn a_view_waits_for_an_undrawn_page_and_then_says_so() {
    for (drawn_after_ms, says_so) in [(2_000, false), (60_000, true)] {
        let rig = Rig::new();
        let (clock, drawn_at) = (rig.world.env.ports.clock.clone(), rig.world.env.now() + drawn_after_ms);
        rig.world.browser.answer(move |_, _: GetNews| {
            let loading = (clock.now() < drawn_at).then_some(Loading { undrawn: true, patience_ms: 5_000 });
            Ok(News { loading, ..News::default() })
        });
        let (view, ms) = rig.run(async |cx| crate::short_view(cx).await.map(Output::text));
        assert_eq!((view.unwrap().contains("drawn nothing yet"), ms), (says_so, drawn_after_ms.min(5_000)));
    }
}

#[test]
fn a_known_menu_is_folded_until_the_session_forgets_it() {
    use ax::{
        Role,
        calls::{GetPlaces, GetSnapshot, Snapshot},
        line::{self, Control, Line},
    };
    let rig = Rig::new();
    rig.world.browser.answer(|_, _: GetPlaces| Ok(vec![Some(Ref(99))]));
    rig.world.browser.answer(|_, _: GetSnapshot| {
        let link = |n: u32| Control::new(Role::Link, &format!("Department {n}"), Some(Ref(n)));
        let links = (1..=12).map(|n| Line { depth: 1, ..Line::of(line::Kind::Link, link(n)) });
        let head = Line::of(line::Kind::Container, Control::new(Role::Navigation, "", None));
        Ok(Snapshot { lines: [head].into_iter().chain(links).collect(), ..Snapshot::default() })
    });
    let view = || rig.run(async |cx| crate::short_view(cx).await.map(Output::text)).0.unwrap();
    assert!(view().contains("[Department 12](e12)"));
    assert!(view().contains("\nnavigation [e99] (as before)\n"));
    crate::forget_shown(&rig.session);
    assert!(view().contains("[Department 12](e12)"));
}
