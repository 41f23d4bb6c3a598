//! Search, against engines that refuse as the real ones do.

use protocol::{
    safety::{SecretInfo, SecretKind},
    search::{BRAVE, TAVILY},
};

use super::*;

const RESULTS: &str = r#"{"results": [{"title": "Tides", "url": "https://tides.example/"}]}"#;

fn rig() -> Rig {
    Rig::on("https://shop.example/", Kind::Chat, Mode::Ask).answering(Answer::Always)
}

fn search(rig: &Rig, queries: &[&str]) -> Result<usize> {
    let spec = Spec::new("search", Effect::Fetch, "").ask();
    let cx = dispatch::enter(&rig.world.env, &rig.session, spec, None)?;
    let answers = rig.world.run(futures::future::join_all(queries.iter().map(|query| cx.search(query))));
    answers.into_iter().map(|hits| Ok(hits?.len())).sum()
}

#[test]
fn a_challenge_is_named_under_any_status_and_is_not_answered() {
    for status in [200, 202] {
        let rig = rig();
        let page = r#"<html><form id="challenge-form"><p>Select all squares containing a duck</p></form>"#;
        rig.world.http.serve(move |request| Ok(response(request, status, "text/html", page)));
        let message = search(&rig, &["tides"]).unwrap_err().message;
        assert!(message.contains("proof that a person") && message.contains("SearXNG"), "{message}");
        assert_eq!(rig.world.http.requests.borrow().len(), 1);
    }
    let rig = rig();
    rig.world.http.serve(|request| Ok(response(request, 200, "text/html", "<p>Nothing found for zzz captcha")));
    assert_eq!(search(&rig, &["zzz captcha"]).unwrap(), 0);
}

#[test]
fn queries_that_are_made_at_once_are_spaced() {
    let rig = rig();
    let (env, last) = (rig.world.env.clone(), RefCell::new(None));
    rig.world.http.serve(move |request| {
        let too_soon = last.replace(Some(env.now())).is_some_and(|before| env.now() - before < 1000);
        Ok(response(request, if too_soon { 429 } else { 200 }, "application/json", RESULTS))
    });
    assert_eq!(search(&rig, &["a", "b", "c"]).unwrap(), 3);
}

#[test]
fn an_engine_with_a_key_gets_it_in_its_own_way() {
    for (engine, method, header, value) in
        [(BRAVE, "GET", "x-subscription-token", "key-123"), (TAVILY, "POST", "authorization", "Bearer key-123")]
    {
        let rig = rig();
        let env = &rig.world.env;
        rig.world.http.serve(move |request| {
            let allowed = request.method == method && request.headers.contains(&(header.into(), value.into()));
            Ok(response(request, if allowed { 200 } else { 401 }, "application/json", RESULTS))
        });
        let choose = |settings: &mut protocol::settings::Settings| {
            settings.search_url = engine.url.into();
            Ok(())
        };
        rig.world.run(env.update_settings(choose)).unwrap();
        let save = |origin: &str| {
            let info =
                SecretInfo { name: engine.secret.unwrap().into(), origin: origin.into(), kind: SecretKind::ApiKey };
            rig.world
                .run(env.change_kept(|vault: &mut policy::secrets::Vault| vault.save(info, "key-123".into(), false)))
                .unwrap();
        };
        save("https://elsewhere.example");
        assert!(search(&rig, &["tides"]).unwrap_err().message.contains("needs a key"));
        save(engine.origin);
        assert_eq!(search(&rig, &["tides"]).unwrap(), 1);
    }
}
