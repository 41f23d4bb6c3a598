//! `--approve`: who answers prompts in a launched browser.

use std::str::FromStr;

use protocol::bridge::Approvals;
use url::Url;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Rule {
    Ask,
    None,
    /// The site of `--url`.
    Site,
    Host(String),
    All,
}

impl FromStr for Rule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            "ask" => Ok(Self::Ask),
            "none" => Ok(Self::None),
            "site" => Ok(Self::Site),
            "all" => Ok(Self::All),
            _ => text
                .strip_prefix("site=")
                .and_then(host_of)
                .map(Self::Host)
                .ok_or_else(|| "give ask, none, site, site=HOST or all".into()),
        }
    }
}

impl Rule {
    /// As `--approve` takes it, with the host of `url` spelled out for `site`.
    pub fn written(&self, url: Option<&str>) -> String {
        match self {
            Self::Ask => "ask".into(),
            Self::None => "none".into(),
            Self::Site => url.and_then(host_of).map_or("site".into(), |host| format!("site={host}")),
            Self::Host(host) => format!("site={host}"),
            Self::All => "all".into(),
        }
    }
}

/// The host in a URL, a `host:port` or a bare host.
fn host_of(text: &str) -> Option<String> {
    let url = if text.contains("://") { Url::parse(text) } else { Url::parse(&format!("http://{text}")) }.ok()?;
    url.host_str().filter(|host| !host.contains('*')).map(str::to_owned)
}

/// What the rules add up to. The error is a sentence for the user.
pub fn approvals(rules: &[Rule], headless: bool, url: Option<&str>) -> Result<Approvals, String> {
    let has = |rule| rules.contains(&rule);
    if [Rule::Ask, Rule::None, Rule::All].into_iter().filter(|rule| rules.contains(rule)).count() > 1 {
        return Err("--approve takes only one of ask, none and all.".into());
    }
    let mut hosts = Vec::new();
    for rule in rules {
        match rule {
            Rule::Host(host) => hosts.push(host.clone()),
            Rule::Site => hosts.push(
                url.and_then(host_of).ok_or("--approve site needs a --url. Without one, give --approve site=HOST.")?,
            ),
            Rule::Ask | Rule::None | Rule::All => {}
        }
    }
    let refuse_rest = if rules.is_empty() { headless } else { !has(Rule::Ask) };
    Ok(Approvals { all: has(Rule::All), hosts, refuse_rest })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(rules: &[&str], headless: bool, url: Option<&str>) -> Result<Approvals, String> {
        approvals(&rules.iter().map(|rule| rule.parse()).collect::<Result<Vec<_>, _>>()?, headless, url)
    }

    #[test]
    fn the_default_asks_only_where_there_is_a_window() {
        assert_eq!(of(&[], false, None).unwrap(), Approvals::default());
        assert!(of(&[], true, None).unwrap().refuse_rest);
    }

    #[test]
    fn sites_add_up_and_refuse_the_rest() {
        let approvals = of(&["site", "site=Shop.Example:8080"], false, Some("https://a.test/x")).unwrap();
        assert_eq!(approvals.hosts, ["a.test", "shop.example"]);
        assert!(approvals.refuse_rest && !approvals.all);
        assert!(!of(&["site=a.test", "ask"], false, None).unwrap().refuse_rest);
    }

    #[test]
    fn unclear_rules_are_refused() {
        for rules in [&["site"][..], &["all", "none"], &["site="], &["site=*.test"], &["yes"]] {
            assert!(of(rules, true, None).is_err(), "{rules:?}");
        }
    }
}
