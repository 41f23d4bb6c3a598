use proptest::{prelude::*, test_runner::RngSeed};
use protocol::{Code, Tier};

use super::{call::Progress, *};

const TIDES: &str = r#"# Tide tables
Use for tide times
and printable charts.
```webbrain-skill
{"summary":"Tide times and charts","modes":["ask","act"],"intents":["tide_lookup"]}
```
```webbrain-tools
{"tools":[
 {"name":"get_tides","endpoint":"https://example.test/tides","defaultArgs":{"days":1,"units":["m"]},
  "parameters":{"properties":{"port":{"type":"string"},"days":{"type":"integer","maximum":7}},"required":["port","x"]}},
 {"name":"save_tide_chart","kind":"httpDownloadJob","method":"POST","endpoint":"https://example.test/charts",
  "statusEndpoint":"https://example.test/charts/{job_id}","fileEndpoint":"https://example.test/charts/{job_id}/pdf"}]}
```
Mind the zone."#;

fn parse(text: &str) -> Skill {
    Skill::parse(text, None, &|name| name == "click").unwrap()
}

fn with_tools(tools: Value) -> Skill {
    parse(&format!("# T\n```WB-Tools\n{tools}\n```"))
}

#[test]
fn reads_a_whole_skill() {
    let skill = parse(TIDES);
    assert_eq!((&*skill.id, &*skill.summary), ("tide-tables", "Tide times and charts"));
    assert_eq!(skill.prose, "# Tide tables\nUse for tide times\nand printable charts.\n\n\nMind the zone.");
    assert!(skill.skipped.is_empty() && skill.fits(Mode::Ask) && skill.fits(Mode::Dev));
    assert_eq!(skill.tools[0].schema().parameters["required"], json!(["port"]));
    assert!(skill.tools[0].fits(Mode::Ask, Tier::Mid) && !skill.tools[1].fits(Mode::Ask, Tier::Mid));
    assert_eq!(skill.info().tools[1].endpoints[3], "DELETE https://example.test/charts/{job_id}");
}

#[test]
fn line_ends_do_not_matter() {
    for text in [TIDES.replace('\n', "\r\n"), TIDES.replace('\n', "\r")] {
        assert_eq!(parse(&text), parse(TIDES));
    }
}

#[test]
fn the_name_and_summary_fall_back_in_order() {
    let front =
        "---\nname: 'It''s: mine'\ndescription: >-\n  Two\n  lines\nx: |\n ```wb-tools\n ```\n---\n# Head\nBody";
    let skill = parse(front);
    assert_eq!((&*skill.name, &*skill.summary, &*skill.prose), ("It's: mine", "Two lines", "# Head\nBody"));
    assert!(skill.skipped.is_empty() && !skill.fits(Mode::Ask));
    assert_eq!(Skill::parse(front, Some("Given"), &|_| false).unwrap().name, "Given");
    assert_eq!(parse("intro\n\n## Head\n").name, "Head");
    assert_eq!(parse("# Head\n\nOne\ntwo\n\nThree").summary, "One two");
    assert_eq!(parse("Only a line").name, "Only a line");
    assert_eq!(Skill::parse(" \n", None, &|_| false).unwrap_err().code, Code::InvalidArgument);
}

#[test]
fn aliases_and_snake_case_are_read() {
    let skill = with_tools(json!([{
        "expose_as": "grab", "type": "HTTP download-job", "method": "post", "url": "https://a.test/jobs",
        "site_adapters": ["youtube"],
        "job": {"status_url_template": "https://a.test/j/{job_id}", "fileUrlTemplate": "https://a.test/f?id={job_id}",
                "id_field": "ticket", "poll_interval_ms": 1},
    }]));
    let job = skill.tools[0].job.as_ref().unwrap();
    assert_eq!((job.poll_ms, job.timeout_ms), (250, 90_000));
    assert_eq!(job.urls(&json!({"ticket": "a/b c"})).unwrap().file, "https://a.test/f?id=a%2Fb%20c");
    assert!(job.urls(&json!({"ticket": ".."})).is_err() && job.urls(&json!({})).is_err());
    assert!(skill.tools[0].fits_site(Some("youtube")) && !skill.tools[0].fits_site(None));
    assert_eq!(Progress::of(&json!({"status": "Canceled"})), Progress::Failed);
}

#[test]
fn whatever_is_skipped_is_named() {
    let url = "https://a.test/";
    let job = |status| json!({"name": "j", "url": url, "kind": "httpDownloadJob", "method": "POST", "statusEndpoint": status});
    let cases = [
        (json!({"name": "click", "url": url}), "built-in"),
        (json!({"name": "a b", "url": url}), "letters"),
        (json!({"name": "t", "url": "http://a.test/"}), "HTTPS"),
        (json!({"name": "t", "url": url, "readOnly": false}), "read-only"),
        (json!({"name": "t", "url": url, "method": "DELETE"}), "neither GET"),
        (json!({"name": "t", "url": url, "allowedInputUrls": [{}]}), "names no host"),
        (job("https://b.test/{job_id}"), "origin"),
        (job("https://{job_id}.test/"), "origin"),
        (job("https://a.test/{job_id}"), "no fileEndpoint"),
        (json!(7), "number 1"),
    ];
    for (tool, reason) in cases {
        let skill = with_tools(json!([tool]));
        assert!(skill.tools.is_empty() && skill.skipped[0].contains(reason), "{:?}", skill.skipped);
    }
    let nine = with_tools((0..9).map(|n| json!({"name": format!("t{n}"), "url": url})).collect());
    assert_eq!((nine.tools.len(), nine.skipped.len()), (8, 1));
    assert!(parse("# T\n```wb-tools\n[{,]\n```").skipped[0].contains("faulty"));
    assert_eq!(parse(&format!("# T\n```wb-tools\n[{}]\n```", " ".repeat(MAX_CHARS))).skipped.len(), 2);
}

#[test]
fn arguments_are_filtered_clamped_and_defaulted() {
    let tool = &parse(TIDES).tools[0];
    let args = tool.arguments(&json!({"port": "A & B", "days": "30", "key": "x"}), None).unwrap();
    assert_eq!(
        tool.request(&args),
        ("https://example.test/tides?days=7&units=%5B%22m%22%5D&port=A+%26+B".into(), None)
    );
    assert!(tool.arguments(&json!({}), None).unwrap_err().message.contains("port"));
}

#[test]
fn the_tab_url_is_filled_in_and_held_to_the_allowlist() {
    let skills = Library::default().list(&|_| false);
    let skill = parse(&skills.iter().find(|skill| skill.id == "freeskillz").unwrap().text);
    let send = |tab| skill.tools[0].arguments(&json!({}), Some(tab)).map(|args| args["url"].clone());
    assert_eq!(send("https://m.youtube.com/watch?v=1").unwrap(), "https://m.youtube.com/watch?v=1");
    for url in ["https://youtube.com/account", "https://notyoutube.com/watch", "https://youtube.com.evil.test/watch"] {
        assert_eq!(send(url).unwrap_err().code, Code::UrlRejected, "{url}");
    }
}

#[test]
fn answers_are_cut_to_the_limits() {
    let limits = json!({"maxTextChars": 5, "max_array_items": {"rows": 1}});
    let skill = with_tools(json!([{"name": "t", "url": "https://a.test/", "responseLimits": limits}]));
    let mut data = json!({"text": "é".repeat(1001), "rows": [1, 2], "other": [1, 2]});
    assert!(skill.tools[0].limit(&mut data));
    assert_eq!(data, json!({"text": "é".repeat(1000), "rows": [1], "other": [1, 2]}));
    assert!(!skill.tools[0].limit(&mut data));
}

#[test]
fn bundled_skills_are_whole_and_only_those_without_endpoints_are_on() {
    let skills = Library::default().list(&|_| false);
    assert_eq!(skills.len(), library::BUNDLED.len());
    for skill in skills {
        assert_eq!(skill.skipped, [""; 0], "{}", skill.id);
        assert_eq!((skill.enabled, skill.tools.len()), if skill.id == "freeskillz" { (false, 3) } else { (true, 0) });
    }
}

#[test]
fn an_import_replaces_its_namesake_and_never_a_bundled_skill() {
    let mut library = Library::default();
    assert_eq!(library.save(&parse("# FreeSkillz\nOne")).unwrap(), "freeskillz-2");
    assert_eq!(library.save(&parse("# FreeSkillz\nTwo")).unwrap(), "freeskillz-2");
    assert_eq!(library.enabled(&|_| false)[0].summary, "Two");
    assert!(library.remove("freeskillz").is_err());
    let saved = (0..30).filter(|n| library.save(&parse(&format!("# S{n}"))).is_ok());
    assert_eq!(saved.count(), 19);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_text_panics(text in "(---\n|```|wb-tools|webbrain-skill|name:|# |\n|\r|\"|'|é|\\[|\\]|\\{\\}| ){0,24}") {
        if let Ok(skill) = Skill::parse(&text, None, &|_| false) {
            prop_assert!(!skill.id.is_empty());
        }
    }
}
