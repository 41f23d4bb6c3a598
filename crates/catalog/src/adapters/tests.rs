use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

fn name_at(url: &str) -> Option<&'static str> {
    lookup(url).map(|adapter| adapter.name)
}

fn own(name: &str, rule: &str) -> Adapter {
    Adapter { name: name.into(), finance: false, rules: vec![rule.into()], notes: vec!["A note.".into()] }
}

#[test]
fn every_example_holds() {
    assert!(BUILTIN.len() >= 61);
    for adapter in BUILTIN {
        for url in adapter.matches {
            assert_eq!(name_at(url), Some(adapter.name), "{url}");
        }
        for url in adapter.misses {
            assert_ne!(name_at(url), Some(adapter.name), "{url}");
        }
    }
}

#[test]
fn look_alike_hosts_match_nothing() {
    // These go by the path, or by a word that any host may hold.
    let open = |adapter: &Builtin, url: &str| {
        ["wordpress", "mastodon", "gitea", "roundcube", "jupyter"].contains(&adapter.name) || url.contains("bank")
    };
    for adapter in BUILTIN {
        for url in adapter.matches.iter().filter(|url| !open(adapter, url)) {
            let url = Url::parse(url).unwrap();
            let (host, path) = (url.host_str().unwrap(), url.path());
            let fakes = [
                format!("https://{host}.evil.example{path}"),
                format!("https://{host}-login.example{path}"),
                format!("https://{host}@evil.example{path}"),
                format!("https://evil.example/{host}{path}"),
                format!("https://evil.example/?next=https://{host}{path}"),
                format!("https://not{}{path}", host.replace('.', ".not")),
                format!("ftp://{host}{path}"),
            ];
            for fake in fakes {
                assert_eq!(name_at(&fake), None, "{fake}");
            }
        }
    }
    assert_eq!(name_at("https://gіthub.com/"), None, "with a Cyrillic letter");
    assert_eq!(name_at("https://citibank.com.evil.example/"), None);
}

#[test]
fn the_spelling_of_an_address_does_not_matter() {
    assert_eq!(name_at("HTTP://WWW.GitHub.com.:8443/a"), Some("github"));
    assert_eq!(name_at("https://social.example/%40a%40b.example"), Some("mastodon"));
    assert_eq!(name_at("https://social.example/interact?uri=https%3A%2F%2Fb.example%2F%40a%2F1"), Some("mastodon"));
}

#[test]
fn nothing_takes_the_finance_mark_off_a_site() {
    assert!(is_finance("https://www.chase.com/wp-admin/"));
    assert!(!is_finance("https://purchase.example/"));
    let mut adapters = Adapters::default();
    adapters.save(own("stripe", "dashboard.stripe.com")).unwrap();
    let active = adapters.active("https://dashboard.stripe.com/");
    assert!(briefing(active.as_ref(), false).unwrap().ends_with(FINANCE_WARNING));
    adapters.enable("stripe", false).unwrap();
    assert!(adapters.is_finance("https://dashboard.stripe.com/"));
    adapters.save(Adapter { finance: true, ..own("union", "union.example") }).unwrap();
    assert!(adapters.is_finance("https://union.example/"));
}

#[test]
fn a_user_adds_overrides_and_turns_off() {
    let mut adapters = Adapters::default();
    adapters.save(own("GitHub", "https://git.corp.example/")).unwrap();
    assert_eq!(adapters.active("https://git.corp.example/a").unwrap().notes, ["A note."]);
    assert_eq!(adapters.active("https://github.com/"), None);
    assert_eq!(adapters.list().len(), BUILTIN.len());
    adapters.remove("github").unwrap();
    assert_eq!(adapters.active("https://github.com/").unwrap().name, "github");
    adapters.enable("github", false).unwrap();
    assert_eq!(adapters.active("https://github.com/"), None);
}

#[test]
fn a_faulty_rule_is_named() {
    for rule in ["a..b", "a.example:80", "{a,b.example", "a.example?x", "a b"] {
        assert!(Adapters::default().save(own("mine", rule)).unwrap_err().message.contains(rule), "{rule}");
    }
    assert!(Adapters::default().save(own("mine", "!a.example")).is_err());
    assert!(Adapters::default().save(own("mine", &"{a,b}".repeat(40))).is_err());
}

#[test]
fn leaving_a_site_is_announced() {
    assert_eq!(briefing(None, false), None);
    assert!(briefing(None, true).unwrap().contains("no longer apply"));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_rule_or_address_panics(rule in "[a-c*.{},/!?=$#é]{0,16}", url in "https://[a-c./?=%é]{0,16}") {
        let mut adapters = Adapters::default();
        let saved = adapters.save(own("mine", &rule)).is_ok();
        prop_assert!(saved || adapters.active(&url).is_none());
        adapters.active(&url);
    }
}
