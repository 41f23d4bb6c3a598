//! The built-in model, with a fake engine and a fake hub.

use std::cell::Cell;

use protocol::{
    built_in::{BuiltIn, Fitness, Stage},
    error,
    page::prose::{Prose, ReadProse},
};
use runtime::{ports::Computer, testing::FakeEngine};

use super::*;

const HUB: &str = "https://hub.example";
const PIECE: usize = 8 << 20;
const SIZE: usize = PIECE + 1000;
/// Of [`weights`], by `sha256sum`.
const SHA256: &str = "b6d261f850f60d2b1ed8a084cab1e4738b13fe81f24f5e4f5ddd99756661b84d";

fn weights() -> Vec<u8> {
    [&b"GGUF"[..], &vec![0; SIZE - 8], b"last"].concat()
}

/// How the hub's file server behaves.
#[derive(Clone, Copy)]
enum Serving {
    Well,
    CutAt(usize),
    WithoutRanges,
    Damaged,
    Status(u16),
}

struct Bench {
    rig: Rig,
    engine: Rc<FakeEngine>,
    serving: Rc<Cell<Serving>>,
}

impl Bench {
    fn new(serving: Serving) -> Self {
        let (rig, engine, serving) = (Rig::new(), Rc::new(FakeEngine::default()), Rc::new(Cell::new(serving)));
        rig.world.env.ports.engine.provide(engine.clone());
        rig.ok("chat.mode", json!({"conversation": rig.id, "mode": "ask"}));
        engine.answer.set("OK");
        let how = serving.clone();
        rig.world.http.serve(move |request| {
            let json = |value: Value| response(request, 200, "application/json", value.to_string());
            Ok(match request.url.trim_start_matches(HUB) {
                "/api/models/a/b" => json(json!({"sha": "c0ffee", "cardData": {"license": "mit"}})),
                "/api/models/a/b/tree/c0ffee" => json(json!([
                    {"path": "m.gguf", "lfs": {"oid": SHA256, "size": SIZE}},
                    {"path": "huge.gguf", "lfs": {"oid": SHA256, "size": 5_000_000_000_u64}},
                    {"path": "unhashed.gguf"},
                ])),
                "/a/b/resolve/c0ffee/m.gguf" => file(request, how.get()),
                _ => response(request, 404, "text/plain", ""),
            })
        });
        Self { rig, engine, serving }
    }

    fn install(&self, from: Value) -> Result<BuiltIn> {
        self.rig.command("built_in.install", from)?;
        self.rig.pass(60_000);
        Ok(self.status())
    }

    fn download(&self, name: &str) -> Result<BuiltIn> {
        self.install(json!({"from": "hub", "hub": HUB, "name": name}))
    }

    fn status(&self) -> BuiltIn {
        serde_json::from_value(self.rig.ok("built_in.get", json!({}))).unwrap()
    }

    fn is_in_use(&self) -> bool {
        self.rig.ok("settings.get", json!({}))["active_model"] == "builtin"
    }
}

fn file(request: &HttpRequest, serving: Serving) -> HttpResponse {
    let range = request.headers.iter().find(|(name, _)| name == "range");
    let start: usize = range.map_or(0, |(_, range)| range["bytes=".len()..].trim_end_matches('-').parse().unwrap());
    let (status, mut bytes) = (if start > 0 { 206 } else { 200 }, weights());
    match serving {
        Serving::Well => {}
        Serving::WithoutRanges => return response(request, 200, "", bytes),
        Serving::Status(status) => return response(request, status, "", ""),
        Serving::Damaged => bytes[99] = 1,
        Serving::CutAt(end) => {
            let body = stream::iter([Ok(bytes[start..end].to_vec()), Err(error!(Network, "Reset."))]).boxed_local();
            return HttpResponse { body, ..response(request, status, "", "") };
        }
    }
    response(request, status, "", &bytes[start..])
}

#[test]
fn a_broken_download_keeps_its_pieces_and_resumes_with_or_without_ranges() {
    for serving in [Serving::Well, Serving::WithoutRanges] {
        let bench = Bench::new(Serving::CutAt(PIECE + 10));
        let BuiltIn { weights: kept, fault, .. } = bench.download("a/b/m.gguf").unwrap();
        assert!(fault.unwrap().message.starts_with("The download broke off at 8 MB"));
        assert_eq!(
            kept.map(|kept| (kept.stage, kept.received, kept.licence)),
            Some((Stage::Paused, PIECE as u64, "mit".into()))
        );
        assert!(!bench.is_in_use());
        bench.serving.set(serving);
        assert_eq!(bench.install(json!({"from": "stored"})).unwrap().fault, None);
        assert!(bench.is_in_use() && bench.engine.pieces.borrow().concat() == weights());
    }
}

#[test]
fn weights_with_another_hash_are_deleted_and_never_run() {
    let bench = Bench::new(Serving::Damaged);
    let status = bench.download("a/b/m.gguf").unwrap();
    assert!(status.fault.unwrap().message.contains("SHA-256") && status.weights.is_none());
    assert!(bench.engine.pieces.borrow().is_empty() && bench.engine.jobs.borrow().is_empty());
}

#[test]
fn a_pause_ends_the_tries() {
    let bench = Bench::new(Serving::Status(503));
    bench.rig.ok("built_in.install", json!({"from": "hub", "hub": HUB, "name": "a/b/m.gguf"}));
    bench.rig.settle();
    bench.rig.ok("built_in.pause", json!({}));
    bench.rig.world.http.requests.take();
    bench.rig.pass(60_000);
    assert!(bench.rig.world.http.requests.borrow().is_empty());
    assert_eq!(bench.status().weights.unwrap().stage, Stage::Paused);
}

#[test]
fn each_refusal_names_its_cause() {
    let bench = Bench::new(Serving::Status(401));
    let refusal = |name| bench.download(name).unwrap_err().message;
    for (name, cause) in [
        ("m.gguf", "owner/repository/file.gguf"),
        ("a/b/../m.gguf", "owner/repository/file.gguf"),
        ("a/c/m.gguf", "no public model a/c"),
        ("a/b/n.gguf", "has no file n.gguf"),
        ("a/b/unhashed.gguf", "states no hash"),
        ("a/b/huge.gguf", "at most 2.0 GB"),
    ] {
        assert!(refusal(name).contains(cause), "{}", refusal(name));
    }
    bench.engine.computer.set(Computer { memory: Some(1_000_000_000), ..Computer::default() });
    assert!(refusal("a/b/m.gguf").contains("too little memory"));
    assert_eq!(bench.status().fitness, Fitness::LittleMemory);
    bench.engine.computer.set(Computer { free_disk: Some(2_000_000), ..Computer::default() });
    assert!(refusal("a/b/m.gguf").contains("it needs 9 MB, and the browser has 2 MB"));
    bench.engine.computer.take();
    assert!(bench.download("a/b/m.gguf").unwrap().fault.unwrap().message.contains("sign-in"));

    let resumed = || bench.install(json!({"from": "stored"})).unwrap().fault.unwrap().message;
    bench.serving.set(Serving::Well);
    bench.engine.room.set(Some(1));
    assert!(resumed().starts_with("The disk is full"));
    bench.engine.room.take();
    bench.engine.faults.replace(vec!["ggml_aligned_malloc: insufficient memory (attempted to allocate 9112.50 MB)"]);
    assert!(resumed().starts_with("There is too little memory for m") && !bench.is_in_use());
}

#[test]
fn a_browser_with_no_engine_says_so() {
    let rig = Rig::new();
    assert_eq!(rig.ok("built_in.get", json!({}))["fitness"], "no_engine");
    let refusal = rig.command("built_in.install", json!({"from": "stored"})).unwrap_err();
    assert!(refusal.message.contains("cannot run the built-in model"));
}

#[test]
fn the_processor_takes_over_from_a_graphics_card_that_fails() {
    let bench = Bench::new(Serving::Well);
    bench.engine.computer.set(Computer { gpu: true, cores: 8, ..Computer::default() });
    bench.engine.faults.replace(vec!["Device lost"]);
    assert_eq!(bench.download("a/b/m.gguf").unwrap().fitness, Fitness::Processor);
    let jobs = bench.engine.jobs.borrow();
    assert_eq!(Vec::from_iter(jobs.iter().map(|(options, _)| options["n_gpu_layers"] == 0)), [false, true]);
    assert!(bench.is_in_use() && jobs[1].0["n_threads"] == 4);
}

#[test]
fn it_is_shown_passages_and_no_tool_and_it_does_not_act() {
    let Bench { rig, engine, .. } = &{
        let bench = Bench::new(Serving::Well);
        bench.download("a/b/m.gguf").unwrap();
        bench
    };
    rig.world.browser.answer(|_, _: ReadProse| {
        let filler = "We sell many things. ".repeat(2000);
        let pieces = vec!["<p".into(), format!("'{filler}A kettle costs £40. {filler}"), ">".into()];
        Ok(Prose { pieces, content_type: "text/html".into(), ..Prose::default() })
    });
    engine.answer.set("It costs £40.");
    rig.send("What does a kettle cost?");
    rig.pass(1000);
    let (_, request) = engine.jobs.take().pop().unwrap();
    let sent = text_of(&request);
    assert!(sent.contains("A kettle costs £40.") && sent.ends_with("kettle cost?") && sent.len() < 2000, "{sent}");
    assert!(request["tools"].is_null() && !sent.contains("ev_"));
    assert!(rig.answers()[0].ends_with("\"A kettle costs £40.\"]"), "{:?}", rig.answers());

    rig.ok("chat.mode", json!({"conversation": rig.id, "mode": "act"}));
    rig.send("Buy it");
    assert!(rig.error().contains("Switch to Ask") && engine.jobs.borrow().is_empty());

    rig.ok("chat.mode", json!({"conversation": rig.id, "mode": "ask"}));
    engine.pieces.take();
    rig.send("And a pot?");
    rig.pass(1000);
    assert!(rig.error().contains("weights are not in this browser"));
}

#[test]
fn removing_the_model_deletes_its_weights() {
    let bench = Bench::new(Serving::Well);
    bench.download("a/b/m.gguf").unwrap();
    bench.rig.ok("models.remove", json!({"id": "builtin"}));
    assert!(bench.status().weights.is_none() && bench.engine.pieces.borrow().is_empty() && !bench.is_in_use());
}
