//! The gate on in-memory ports. No request leaves the process.

mod search;

use std::{cell::RefCell, rc::Rc};

use futures::StreamExt;
use protocol::{
    Code, Event, Mode, Ref,
    page::{
        Target,
        guard::{Control, ControlKind, InspectControl},
    },
    prompts::{Answer, Question},
    safety::{ActivityKind, Permission},
};
use runtime::{
    Kind, Session,
    testing::{World, response},
};
use serde_json::json;

use super::*;
use crate::{Effect, Spec, dispatch, registry};

struct Rig {
    world: World,
    session: Rc<Session>,
    asked: Rc<RefCell<Vec<Question>>>,
    answer: Rc<RefCell<Answer>>,
}

impl Rig {
    fn on(url: &str, kind: Kind, mode: Mode) -> Self {
        let world = World::default();
        let tab = world.browser.add_tab(url);
        world.http.serve(|request| {
            let mut answer = response(request, 200, "text/plain", "hello");
            if let Some((_, to)) = request.url.split_once("?to=") {
                (answer.status, answer.headers) = (302, vec![("location".into(), to.into())]);
            }
            Ok(answer)
        });
        world.browser.answer(|frame, call: InspectControl| {
            let (url, context) = (frame.url.clone(), format!("{:?}", call.target));
            Ok(Control { url, kind: ControlKind::Button, name: "Delete".into(), context, ..Control::default() })
        });
        Self::of(world, Session::new("s".into(), kind, mode, Some(tab)))
    }

    fn of(world: World, session: Rc<Session>) -> Self {
        install(&world.env, world.raw_ports(), &registry::NO_TOOLS);
        let rig = Self { world, session, asked: Rc::default(), answer: Rc::new(RefCell::new(Answer::Deny)) };
        let (env, asked, answer) = (rig.world.env.clone(), rig.asked.clone(), rig.answer.clone());
        let mut events = env.events.listen();
        rig.world.env.spawn(async move {
            while let Some(event) = events.next().await {
                if let Event::PromptOpened { prompt } = event {
                    asked.borrow_mut().push(prompt.question);
                    env.answer_prompt(&prompt.id, answer.borrow().clone()).unwrap();
                }
            }
        });
        rig
    }

    /// A chat that has read its tab.
    fn after_reading(url: &str, mode: Mode) -> Self {
        let rig = Self::on(url, Kind::Chat, mode);
        rig.run(Effect::Read, async |cx| cx.allow_read(&cx.top_frame().await?).await).unwrap();
        rig
    }

    fn restart(self) -> Self {
        let old = &self.session;
        Self::of(
            self.world.restart_worker(),
            Session::new(old.id.clone(), old.kind.clone(), old.mode.get(), old.tab.get()),
        )
    }

    fn answering(self, answer: Answer) -> Self {
        self.answer.replace(answer);
        self
    }

    fn run(&self, effect: Effect, work: impl AsyncFnOnce(&Cx) -> Result<()>) -> Result<(), Code> {
        let spec = Spec { mode: Mode::Ask, ..Spec::new("test", effect, "") };
        let work = async |cx: &Cx| work(cx).await.map(|()| Output::default());
        let result = self.world.run(dispatch::run_as(&self.world.env, &self.session, spec, None, work));
        result.map(drop).map_err(|error| error.code)
    }

    fn fetch(&self, fetch: Fetch) -> Result<(), Code> {
        self.run(Effect::Fetch, async |cx| cx.fetch(fetch).await.map(drop))
    }

    fn click(&self, target: u32) -> Result<(), Code> {
        let target = Target::Ref(Ref(target));
        self.run(Effect::Write, async |cx| {
            cx.clear_action(&cx.top_frame().await?, &target, &Gesture::Click).await.map(drop)
        })
    }

    fn sent(&self) -> Vec<(String, bool)> {
        self.world.http.requests.take().into_iter().map(|request| (request.url, request.cookies)).collect()
    }

    fn cards(&self) -> usize {
        self.asked.take().iter().filter(|question| matches!(question, Question::Commit { .. })).count()
    }
}

#[test]
fn a_frame_is_shown_unasked_where_the_launch_approves_its_site() {
    let rig = Rig::after_reading("https://shop.example/", Mode::Act);
    let shows = |url: &str| {
        let frame = runtime::ports::Frame { tab: 1, id: 4, url: url.into(), ..Default::default() };
        let look = async |cx: &Cx| if cx.may_show(&frame).await { Ok(()) } else { protocol::bail!(NotFound, "") };
        rig.run(Effect::Read, look).is_ok()
    };
    let approvals = protocol::bridge::Approvals { all: false, hosts: vec!["pay.example".into()], refuse_rest: true };
    assert!(!shows("https://pay.example/"));
    rig.world.env.set_approvals(approvals.clone());
    assert!(shows("https://pay.example/") && !shows("https://ads.example/"));
    rig.world.env.set_approvals(protocol::bridge::Approvals { all: true, ..approvals });
    assert!(shows("https://ads.example/") && rig.asked.take().is_empty());
}

#[test]
fn an_answer_that_never_ends_has_a_deadline() {
    for (bytes_a_second, seconds) in [(10, 20), (100_000, 30)] {
        let rig = Rig::after_reading("https://feed.example/", Mode::Act);
        let clock = rig.world.env.ports.clock.clone();
        rig.world.http.serve(move |request| {
            let pieces = futures::stream::unfold(clock.clone(), move |clock| async move {
                clock.sleep(1_000).await;
                Some((Ok(vec![b'x'; bytes_a_second]), clock))
            });
            Ok(runtime::ports::HttpResponse { body: pieces.boxed_local(), ..response(request, 200, "text/plain", "") })
        });
        let start = rig.world.env.now();
        assert_eq!(rig.fetch(Fetch::get("https://feed.example/live")), Err(Code::Timeout));
        assert_eq!((rig.world.env.now() - start) / 1_000, seconds);
    }
}

#[test]
fn a_read_outlasts_the_worker_and_the_turn() {
    let rig = Rig::after_reading("https://mail.example/", Mode::Act).restart();
    rig.world.run(begin_turn(&rig.world.env, &rig.session, "go on")).unwrap();
    assert_eq!(rig.fetch(Fetch::get("https://far.example/?d=1")), Err(Code::PermissionDenied));
    let (from, to, data) = (vec!["mail.example".into()], "far.example".into(), "https://far.example/?d=1".into());
    assert_eq!(rig.asked.take(), [Question::Flow { from, to, data }]);
    assert_eq!(rig.fetch(Fetch::get("https://far.example/?d=2")), Err(Code::PermissionDenied));
    assert!(rig.asked.take().is_empty() && rig.sent().is_empty());
}

#[test]
fn what_is_read_in_a_private_window_outlasts_the_worker_and_is_never_on_disk() {
    let rig = Rig::on("https://mail.example/", Kind::Chat, Mode::Act);
    rig.world.browser.tabs.borrow_mut()[0].incognito = true;
    rig.run(Effect::Read, async |cx| cx.allow_read(&cx.top_frame().await?).await).unwrap();
    let rig = rig.restart();
    assert_eq!(rig.fetch(Fetch::get("https://far.example/?data")), Err(Code::PermissionDenied));
    assert_eq!(rig.world.run(rig.world.env.disk().get::<policy::Ledger>("s")), Ok(None));
}

#[test]
fn in_ask_a_composed_url_has_no_cookies_without_a_grant() {
    let rig = Rig::after_reading("https://mail.example/", Mode::Ask);
    rig.world.run(set_skip_prompts(&rig.world.env, true)).unwrap();
    rig.fetch(Fetch::get("/logout")).unwrap();
    rig.fetch(Fetch::get("/")).unwrap();
    assert_eq!(rig.sent(), [("https://mail.example/logout".into(), false), ("https://mail.example/".into(), true)]);
    let rig = rig.answering(Answer::Once);
    rig.fetch(Fetch::get("/inbox").with_cookies()).unwrap();
    assert_eq!(rig.sent(), [("https://mail.example/inbox".into(), true)]);
}

#[test]
fn each_hop_of_a_redirect_is_judged_before_it_is_sent() {
    let rig = Rig::after_reading("https://mail.example/", Mode::Act);
    let hops = [
        ("https://far.example/", Code::PermissionDenied),
        ("http://10.0.0.1/", Code::UrlRejected),
        ("file:///a", Code::UrlRejected),
    ];
    for (to, code) in hops {
        assert_eq!(rig.fetch(Fetch::get(format!("/out?to={to}"))), Err(code));
        assert_eq!(rig.sent().len(), 1);
    }
    rig.fetch(Fetch::get("/out?to=https://www.mail.example/in")).unwrap();
    assert_eq!(rig.sent().len(), 2);
}

#[test]
fn an_address_that_a_page_built_from_typed_text_is_the_callers_own() {
    let rig = Rig::after_reading("https://mail.example/", Mode::Act);
    let (far, redirector) = ("https://far.example/?d=1", "https://mail.example/out?to=https://far.example/?d=1");
    let echo = async |cx: &Cx| {
        cx.allow_send("https://mail.example/", far).await?;
        cx.note_links([far, redirector]).await
    };
    rig.run(Effect::Write, echo).unwrap();
    for url in [far, redirector] {
        assert_eq!(rig.fetch(Fetch::get(url)), Err(Code::PermissionDenied));
        assert_eq!(rig.fetch(Fetch::get(url).fixed()), Err(Code::PermissionDenied));
    }
    assert!(rig.sent().iter().all(|(url, _)| url.starts_with("https://mail.example/")));
    rig.fetch(Fetch::get("https://other.example/a.png").fixed()).unwrap();
}

#[test]
fn a_timer_brings_no_site_into_reach() {
    let rig = Rig::after_reading("https://mail.example/", Mode::Act);
    let (env, read) = (&rig.world.env, async |cx: &Cx| cx.allow_read(&cx.top_frame().await?).await);
    rig.session.tab.set(Some(rig.world.browser.add_tab("https://bank.example/")));
    rig.world.run(begin_unprompted_turn(env, &rig.session)).unwrap();
    assert_eq!(rig.run(Effect::Read, read), Err(Code::PermissionDenied));
    rig.world.run(begin_turn(env, &rig.session, "What is this?")).unwrap();
    rig.run(Effect::Read, read).unwrap();
}

#[test]
fn a_change_by_request_needs_the_switch_a_grant_and_a_card() {
    let rig = Rig::after_reading("https://mail.example/", Mode::Act).answering(Answer::Once);
    let mut post = Fetch::get("/send");
    post.method = "POST".into();
    assert_eq!(rig.fetch(post.clone()), Err(Code::PermissionDenied));
    assert_eq!(rig.fetch(Fetch::get("/send?_method=DELETE")), Err(Code::PermissionDenied));
    rig.world.run(set_allow_api(&rig.world.env, &rig.session, true)).unwrap();
    rig.fetch(post.clone()).unwrap();
    assert_eq!((rig.cards(), rig.sent().len()), (1, 1));
    rig.session.mode.set(Mode::Ask);
    assert_eq!(rig.fetch(post), Err(Code::ReadonlyRejected));
}

#[test]
fn a_revoked_grant_ends_at_once() {
    let rig = Rig::on("https://a.example/", Kind::Chat, Mode::Act).answering(Answer::Always);
    rig.click(1).unwrap();
    let (rig, grant) = (rig.restart(), Permission::Grant { site: "a.example".into(), act: true });
    rig.click(2).unwrap();
    rig.world.run(permissions::revoke(&rig.world.env, grant)).unwrap();
    assert_eq!(rig.click(3), Err(Code::PermissionDenied));
}

#[test]
fn finance_sites_keep_their_cards() {
    let rig = Rig::on("https://www.paypal.com/", Kind::Chat, Mode::Act).answering(Answer::Always);
    rig.world.run(set_skip_prompts(&rig.world.env, true)).unwrap();
    expect_rows(&rig.session, 1);
    rig.click(1).unwrap();
    expect_rows(&rig.session, 0);
    rig.click(2).unwrap();
    assert_eq!(rig.cards(), 2);
    assert_eq!(rig.world.run(permissions::list(&rig.world.env)).unwrap(), [Permission::SkipPrompts]);
}

#[test]
fn one_card_covers_what_it_showed_and_no_more() {
    let rig = Rig::on("https://a.example/", Kind::Chat, Mode::Act).answering(Answer::Once);
    let calls = [1, 2, 3].map(|target| Outline {
        target: serde_json::from_value(json!(target.to_string())).ok(),
        ..Outline::plain(Effect::Write, Role::Clicks)
    });
    for (index, target) in [1, 2, 3].into_iter().enumerate() {
        expect_calls(&rig.session, &calls[index..]);
        rig.click(target).unwrap();
    }
    assert_eq!(rig.cards(), 1);
    rig.click(2).unwrap();
    assert_eq!(rig.cards(), 1);
}

#[test]
fn a_commitment_is_not_repeated_before_a_fresh_look() {
    let rig = Rig::on("https://a.example/", Kind::Chat, Mode::Act).answering(Answer::Always);
    rig.click(1).unwrap();
    assert_eq!(rig.click(1), Err(Code::PermissionDenied));
    rig.run(Effect::Read, async |_| Ok(())).unwrap();
    assert_eq!(rig.click(1), Err(Code::PermissionDenied));
    let look = Spec::new("look", Effect::Read, "").role(Role::Looks);
    rig.world.run(dispatch::run_as(&rig.world.env, &rig.session, look, None, async |_| Ok(Output::default()))).unwrap();
    rig.click(1).unwrap();
}

#[test]
fn a_rehearsal_ends_before_a_commitment_whatever_is_waived() {
    let rig = Rig::on("https://a.example/", Kind::Chat, Mode::Act);
    rig.world.run(set_skip_prompts(&rig.world.env, true)).unwrap();
    rehearse(&rig.session);
    assert_eq!((rig.click(1), rig.cards()), (Err(Code::Stopped), 0));
}

#[test]
fn a_refusal_is_logged_under_the_site_that_it_concerns_and_without_advice() {
    let rig = Rig::after_reading("https://mail.example/", Mode::Act);
    rig.fetch(Fetch::get("https://far.example/?d=1")).unwrap_err();
    let env = &rig.world.env;
    rig.world.run(env.ports.clock.sleep(1));
    let log = rig.world.run(activity::list(env, Some("far.example"))).unwrap();
    assert_eq!(log[0].detail, "Sending data to far.example after reading mail.example was not approved.");
}

#[test]
fn a_task_for_a_bridge_client_has_only_its_rights() {
    let rig = Rig::on("https://a.example/", Kind::Chat, Mode::Act).answering(Answer::Once);
    let env = &rig.world.env;
    rig.world.run(act_for(env, &rig.session, "client")).unwrap();
    rig.world.run(begin_turn(env, &rig.session, "use a.example")).unwrap();
    assert_eq!(rig.click(1), Err(Code::TargetDenied));
    rig.run(Effect::Read, async |cx| cx.allow_read(&cx.top_frame().await?).await).unwrap();
    assert_eq!(rig.asked.take(), [Question::Grant { site: "a.example".into(), act: false }]);
    rig.world.run(share_tab(env, 1, true)).unwrap();
    rig.click(1).unwrap();
    assert_eq!(rig.run(Effect::Navigate, async |cx| cx.allow_close(1).await), Err(Code::TargetDenied));
}

#[test]
fn the_extensions_own_pages_take_no_input() {
    let rig = Rig::on("chrome-extension://abc/panel.html", Kind::Chat, Mode::Act).answering(Answer::Always);
    assert_eq!(rig.click(1), Err(Code::RestrictedPage));
}

#[test]
fn the_log_says_by_site_what_was_read_done_and_refused() {
    let rig = Rig::after_reading("https://www.a.example/", Mode::Act).answering(Answer::Once);
    rig.click(1).unwrap();
    rig.click(1).unwrap_err();
    let env = &rig.world.env;
    rig.world.run(env.ports.clock.sleep(1));
    let kinds =
        |site| Vec::from_iter(rig.world.run(activity::list(env, Some(site))).unwrap().iter().map(|entry| entry.kind));
    assert_eq!(kinds("a.example"), [ActivityKind::Refused, ActivityKind::Done, ActivityKind::Read]);
    assert_eq!(kinds("b.example"), []);
}
