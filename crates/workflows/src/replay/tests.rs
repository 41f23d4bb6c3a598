//! Replays on a fake page, in virtual time.

use std::cell::{Cell, RefCell};

use page::testing::FakePage;
use protocol::{
    Mode,
    bridge::Approvals,
    page::steps::{Place, ReadList, Survey},
};
use runtime::testing::World;
use serde_json::{Value, json};

use super::*;

const HOME: &str = "https://a.test/";

/// A page with a field "Name", and buttons that a test adds.
struct Rig {
    world: World,
    page: Rc<FakePage>,
    field: Ref,
    controls: Rc<RefCell<Vec<(&'static str, Place)>>>,
    texts: Rc<RefCell<Vec<String>>>,
}

impl Rig {
    fn new() -> Self {
        let world = World::default();
        gate::install(&world.env, world.all_ports(), &gate::registry::NO_TOOLS);
        page::install(&world.env);
        world.env.set_approvals(Approvals { all: true, ..Approvals::default() });
        let page = FakePage::install(&world);
        let field = page.add_field("Name", "");
        let controls = Rc::new(RefCell::new(vec![("Name", Place { target: Some(field), ..Place::default() })]));
        let texts = Rc::<RefCell<Vec<String>>>::default();
        let (listed, shown) = (controls.clone(), texts.clone());
        world.browser.answer(move |_, call: Survey| {
            Ok(listed.borrow().iter().filter(|(name, _)| *name == call.name).map(|(_, place)| place.clone()).collect())
        });
        world.browser.answer(move |_, _: GetLook| {
            Ok(Look { url: HOME.into(), texts: shown.borrow().clone(), ..Look::default() })
        });
        Self { world, page, field, controls, texts }
    }

    /// Returns how often it has been clicked. Each click shows `says`, after the field's value.
    fn add_button(&self, name: &'static str, says: &'static str) -> Rc<Cell<usize>> {
        let clicks = Rc::new(Cell::new(0));
        let (counter, texts, field) = (clicks.clone(), self.texts.clone(), self.field);
        let button = self.page.add_button(name, move |page| {
            counter.set(counter.get() + 1);
            texts.borrow_mut().push(format!("{} {says}", page.value(field)));
            page.show(says);
        });
        self.controls.borrow_mut().push((name, Place { target: Some(button), ..Place::default() }));
        clicks
    }

    fn replay(&self, kind: Kind, steps: Value) -> Ending {
        let steps = serde_json::from_value(steps).unwrap();
        let mut workflow =
            Workflow { name: "w".into(), start_url: format!("{HOME}start"), steps, ..Workflow::default() };
        let session = Session::new("s".into(), kind, Mode::Act, Some(self.world.browser.add_tab(HOME)));
        let values = [("name".into(), "Ada".into())].into();
        self.world.run(Box::pin(replay(&self.world.env, &session, &mut workflow, &values, Manner::default())))
    }
}

fn sign_up() -> Value {
    json!([
        {"action": "fill", "value": "{{name}}", "target": {"role": "textbox", "name": "Name"}},
        {"action": "click", "target": {"role": "button", "name": "Add"}, "expect": {"text": "{{name}} was added"}},
    ])
}

#[test]
fn a_replay_is_done_only_if_it_sees_the_effect() {
    for (says, status) in [("was added", RowStatus::Done), ("is taken", RowStatus::Unknown)] {
        let rig = Rig::new();
        let clicks = rig.add_button("Add", says);
        let ending = rig.replay(Kind::Chat, sign_up());
        assert_eq!((ending.status, clicks.get()), (status, 1), "{}", ending.detail);
        assert!(ending.detail.contains(&format!("Ada {says}")), "{}", ending.detail);
    }
}

#[test]
fn of_two_that_fit_neither_is_clicked() {
    let rig = Rig::new();
    let clicks = [rig.add_button("Add", "was added"), rig.add_button("Add", "was added")];
    let ending = rig.replay(Kind::Chat, sign_up());
    assert_eq!((ending.status, clicks.map(|clicks| clicks.get())), (RowStatus::Failed, [0, 0]));
    assert!(ending.detail.starts_with("Step 2 of 2: 2 elements fit"), "{}", ending.detail);
}

#[test]
fn a_step_by_hand_keeps_an_unattended_run_from_starting() {
    let rig = Rig::new();
    let steps = json!([sign_up()[0], {"action": "manual", "what": "a signature"}]);
    let ending = rig.replay(Kind::Unattended { name: "Job".into() }, steps);
    assert_eq!((ending.code, rig.page.value(rig.field)), (Some(Code::Unsupported), String::new()));
}

#[test]
fn a_list_is_collected_to_its_end_and_a_pager_that_sticks_is_no_success() {
    let paged: [&[&str]; 2] = [&["a", "b"], &["c"]];
    let growing: [&[&str]; 2] = [&["a", "b"], &["a", "b", "c"]];
    for (pages, pager_goes, status) in
        [(paged, true, RowStatus::Done), (growing, true, RowStatus::Done), (paged, false, RowStatus::Failed)]
    {
        let rig = Rig::new();
        let (clicks, controls) = (rig.add_button("Next", "turned"), rig.controls.clone());
        rig.world.browser.answer(move |_, _: ReadList| {
            controls.borrow_mut().retain(|_| !pager_goes || clicks.get() == 0);
            Ok(pages[clicks.get().min(1)].iter().map(|&cell| vec![cell.to_owned()]).collect())
        });
        let list = json!({"rows": "li", "columns": [{"name": "Item", "path": ""}]});
        let ending = rig.replay(
            Kind::Chat,
            json!([{"action": "collect", "list": list, "target": {"role": "button", "name": "Next"}}]),
        );
        assert_eq!(ending.status, status, "{}", ending.detail);
        assert_eq!(ending.collected.rows.concat(), ["a", "b", "c"]);
    }
}

#[test]
fn a_target_is_waited_for_longer_only_while_the_page_is_being_drawn() {
    for (is_being_drawn, status) in [(true, RowStatus::Done), (false, RowStatus::Failed)] {
        let rig = Rig::new();
        rig.add_button("Add", "was added");
        rig.texts.borrow_mut().push("Members".into());
        let late = rig.controls.borrow_mut().pop().unwrap();
        let (env, controls, texts) = (rig.world.env.clone(), rig.controls.clone(), rig.texts.clone());
        rig.world.env.spawn(async move {
            for part in ["Menu", "Toolbar", "List", "Footer"] {
                env.ports.clock.sleep(4000).await;
                texts.borrow_mut().extend(is_being_drawn.then(|| part.into()));
            }
            controls.borrow_mut().push(late);
        });
        let ending = rig.replay(Kind::Chat, sign_up());
        assert_eq!(ending.status, status, "{}", ending.detail);
    }
}
