//! Seeded property tests of site and URL parsing. Nothing here sends a request.

use std::net::Ipv4Addr;

use policy::{Ledger, Place, Site, address::network_of, mentions, secrets::Vault, urls::WebUrl};
use proptest::{prelude::*, test_runner::RngSeed};
use protocol::safety::{SecretInfo, SecretKind};

const LABEL: &str = "[a-w][a-z0-9]{0,8}";
const URL_LIKE: &str = r"(https?:|HTTP:|blob:|file:|javascript:|)[/\\]{0,3}[a-c1-9.:@%#?\[\]。é \t\\/-]{0,24}";

fn place(host: &str) -> Place {
    Place::of_url(&format!("https://{host}/")).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn case_dots_ports_and_subdomains_keep_the_site(sub in LABEL, name in LABEL, suffix in "com|co\\.uk|github\\.io|localhost", port in 1u16..) {
        let site = format!("tw{name}.{suffix}");
        for host in [site.to_uppercase(), format!("{site}."), format!("{sub}.{site}:{port}")] {
            prop_assert_eq!(place(&host).site.to_string(), site.clone());
        }
        prop_assert_ne!(place(&format!("{site}.{sub}-x.net")).site.to_string(), site);
    }

    #[test]
    fn every_spelling_of_an_address_is_one_host(number: u32) {
        let address = Ipv4Addr::from(number);
        let [a, b, c, d] = address.octets();
        let octal = format!("0{a:o}.0{b:o}.0{c:o}.0{d:o}");
        let short = format!("{a}.{}", number & 0xff_ffff);
        for host in [number.to_string(), format!("{number:#x}"), octal, short, format!("[::ffff:{address}]")] {
            prop_assert_eq!(place(&host).host, address.to_string());
        }
        prop_assert_eq!(network_of(&format!("[64:ff9b::{address}]")), network_of(&address.to_string()));
    }

    #[test]
    fn an_accepted_url_is_plain_http_and_reads_back_the_same(text in URL_LIKE) {
        if let Ok(url) = WebUrl::parse(&text, Some("https://base.example/a")) {
            prop_assert!(url.url.scheme().starts_with("http") && url.url.username().is_empty() && url.url.password().is_none());
            prop_assert_eq!(WebUrl::resolve(url.as_str(), None), Ok(url));
        }
    }

    #[test]
    fn no_host_that_a_browser_would_contact_is_missed(text in URL_LIKE) {
        let reached = url::Url::parse("https://base.example/a").unwrap().join(&text).ok();
        let reached = reached.filter(|url| url.scheme().starts_with("http")).as_ref().and_then(Place::of);
        if let Some(place) = reached.filter(|place| place.host != "base.example") {
            prop_assert!(mentions::hosts_in(&text).contains(&place));
        }
    }

    #[test]
    fn a_site_is_its_own_site(text in URL_LIKE) {
        if let Ok(site) = Site::parse(&text) {
            prop_assert_eq!(Site::parse(site.as_str()), Ok(site));
        }
    }

    #[test]
    fn any_text_leaves_a_ledger_that_can_be_stored(text: String) {
        let mut ledger = Ledger::default();
        ledger.note_private(policy::Source::of_url(&text));
        ledger.note_typed(&text);
        ledger.note_composed(&text);
        ledger.note_link(&text);
        prop_assert_eq!(serde_json::from_str::<Ledger>(&serde_json::to_string(&ledger).unwrap()).unwrap(), ledger);
    }

    #[test]
    fn a_stored_value_never_survives_scrubbing(value in "[!-~]{6,20}", before: String, after: String) {
        let mut vault = Vault::default();
        vault.save(SecretInfo { name: "a".into(), origin: "a.com".into(), kind: SecretKind::Password }, value.clone(), false).unwrap();
        let text = [before, value.clone(), after].concat();
        prop_assert!(!vault.scrubber([]).scrub(&text).contains(&value));
    }
}
