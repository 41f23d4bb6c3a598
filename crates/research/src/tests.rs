use protocol::{
    Code, Result,
    bridge::Approvals,
    research::{Status, Task},
    wire::Caller,
};
use runtime::{
    ports::HttpResponse,
    testing::{World, response},
};
use serde_json::{Value, json};

use super::*;

struct Lab {
    world: World,
    router: Router,
}

impl Lab {
    fn new(world: World) -> Self {
        let mut router = Router::default();
        world.env.set_approvals(Approvals { all: true, ..Approvals::default() });
        agent::install_for_test(&world);
        install(&world.env, &mut router);
        Self { world, router }
    }

    /// Every search finds two pages. The second never arrives while `hang` is set.
    fn serve(&self, hang: bool) {
        self.world.http.serve(move |request| {
            let page = |text: &str| response(request, 200, "text/plain", text);
            Ok(match request.url.as_str() {
                "https://town.gov/fees" => page("A resident parking permit costs £40."),
                "https://talk.example/forum" if hang => HttpResponse { body: Box::pin(futures::stream::pending()), ..page("") },
                "https://talk.example/forum" => page("My resident parking permit cost £95."),
                _ => {
                    let hits = json!({"results": [{"url": "https://talk.example/forum", "title": "a"}, {"url": "https://town.gov/fees", "title": "b"}]});
                    response(request, 200, "application/json", hits.to_string())
                }
            })
        });
    }

    fn send(&self, caller: Caller, name: &str, body: Value) -> Result<Task> {
        Ok(serde_json::from_value(self.world.run(self.router.run(&self.world.env, caller, name, body))?).unwrap())
    }

    fn start(&self) -> Value {
        json!({"id": self.send(Caller::Panel, "research.start", json!({"question": "Parking permit cost?"})).unwrap().id})
    }

    /// Long enough for every search, which are a second apart.
    fn after_a_while(&self, id: &Value) -> Task {
        self.world.run(self.world.env.ports.clock.sleep(20_000));
        self.send(Caller::Panel, "research.get", id.clone()).unwrap()
    }

    fn fetches_of_the_official_page(&self) -> usize {
        self.world.http.requests.borrow().iter().filter(|request| request.url == "https://town.gov/fees").count()
    }
}

#[test]
fn with_no_model_it_ranks_the_evidence_and_says_so() {
    let lab = Lab::new(World::default());
    lab.serve(false);
    let report = lab.after_a_while(&lab.start()).report.unwrap();
    assert_eq!(
        (report.model, report.sources[0].about.url.as_str(), report.conflicts.len()),
        (None, "https://town.gov/fees", 1)
    );
    assert!(report.notices[0].contains("No model"));
    assert!(lab.world.http.requests.borrow().iter().all(|request| !request.cookies));
}

#[test]
fn a_stopped_task_resumes_without_reading_a_page_twice() {
    let lab = Lab::new(World::default());
    lab.serve(true);
    let id = lab.start();
    assert_eq!(lab.after_a_while(&id).pages_read, 1);
    assert_eq!(lab.send(Caller::Panel, "research.stop", id.clone()).unwrap().status, Status::Stopped);
    lab.serve(false);
    lab.send(Caller::Panel, "research.resume", id.clone()).unwrap();
    let task = lab.after_a_while(&id);
    assert_eq!((task.status, task.pages_read, lab.fetches_of_the_official_page()), (Status::Done, 2, 1));
}

#[test]
fn a_task_carries_on_after_its_worker_dies_and_waits_after_the_browser_does() {
    for (browser_restarts, status) in [(false, Status::Done), (true, Status::Stopped)] {
        let lab = Lab::new(World::default());
        lab.serve(true);
        let id = lab.start();
        lab.after_a_while(&id);
        if browser_restarts {
            lab.world.memory.0.take();
        }
        lab.serve(false);
        let lab = Lab::new(lab.world.restart_worker());
        assert_eq!((lab.after_a_while(&id).status, lab.fetches_of_the_official_page()), (status, 1));
    }
}

#[test]
fn a_dead_search_engine_fails_the_task_with_the_cause() {
    let lab = Lab::new(World::default());
    let task = lab.after_a_while(&lab.start());
    assert_eq!((task.status, task.error.unwrap().code), (Status::Failed, Code::Network));
}

#[test]
fn the_bridge_cannot_see_the_user_s_tasks() {
    let lab = Lab::new(World::default());
    assert_eq!(lab.send(Caller::Bridge, "research.get", lab.start()).unwrap_err().code, Code::NotFound);
}

#[test]
fn bad_requests_are_refused_by_name() {
    let lab = Lab::new(World::default());
    let refusal = |body| lab.send(Caller::Panel, "research.start", body).unwrap_err().message;
    assert!(refusal(json!({"question": " "})).contains("empty"));
    assert!(refusal(json!({"question": "x".repeat(401)})).contains("at most 400"));
    assert!(refusal(json!({"question": "x", "profile": "nope"})).contains("general, gaokao"));
}
