//! Sites and hosts: the units in which permissions are given.

use std::fmt;

use protocol::{Result, error, text::clip};
use serde::{Deserialize, Serialize};
use url::{Host, Url};

/// Stands for both the site and the host of `file:` pages.
const LOCAL_FILES: &str = "(local files)";

/// A registrable domain, an IP address or a name under `localhost`: in lower case and punycode, with no trailing dot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Site(String);

impl Site {
    /// The site of a host or URL that a person entered.
    pub fn parse(text: &str) -> Result<Self> {
        Place::parse(text).map(|place| place.site)
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// Whether the browser itself takes it for this computer, with no name server's say.
    pub fn is_loopback(&self) -> bool {
        match Host::parse(&self.0) {
            Ok(Host::Domain(name)) => name == "localhost" || name.ends_with(".localhost"),
            Ok(Host::Ipv4(address)) => address.is_loopback(),
            Ok(Host::Ipv6(address)) => address.is_loopback(),
            Err(_) => false,
        }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A host and its site. Reach is judged by site, and flows by host. Neither looks at the port.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub host: String,
    pub site: Site,
}

impl Place {
    /// None for a URL with no host of its own, such as `about:blank`, and for the browser's own pages.
    pub fn of(url: &Url) -> Option<Self> {
        match url.scheme() {
            "http" | "https" => Self::of_host(url.host()?),
            "blob" => Self::of(&Url::parse(url.path()).ok().filter(|inner| inner.scheme() != "blob")?),
            "file" => Some(Self::whole(LOCAL_FILES.into())),
            _ => None,
        }
    }

    pub fn of_url(url: &str) -> Option<Self> {
        Self::of(&Url::parse(url).ok()?)
    }

    /// Reads a host or a URL that a person entered.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        if text == LOCAL_FILES {
            return Ok(Self::whole(text.into()));
        }
        let bare = text.strip_prefix("*.").unwrap_or(text);
        let url = if bare.contains("://") { bare.into() } else { format!("https://{bare}") };
        let plain = |place: &Self| place.host.chars().all(|c| c.is_ascii_alphanumeric() || "-._:[]".contains(c));
        let fault = || error!(InvalidArgument, "\"{}\" is not a site. Write one such as example.com.", clip(text, 80));
        Self::of_url(&url).filter(plain).ok_or_else(fault)
    }

    fn of_host(host: Host<&str>) -> Option<Self> {
        Some(match host {
            Host::Domain(name) => {
                let host = Some(name.trim_end_matches('.')).filter(|host| !host.is_empty())?;
                // With two trailing dots, the URL parser takes `127.1..` for a name.
                if let Ok(Host::Ipv4(address)) = Host::parse(host) {
                    return Some(Self::whole(address.to_string()));
                }
                // A public suffix, or a single label, is a site of its own.
                Self { host: host.into(), site: Site(psl::domain_str(host).unwrap_or(host).into()) }
            }
            Host::Ipv4(address) => Self::whole(address.to_string()),
            Host::Ipv6(address) => {
                Self::whole(address.to_ipv4_mapped().map_or_else(|| format!("[{address}]"), |v4| v4.to_string()))
            }
        })
    }

    fn whole(host: String) -> Self {
        Self { site: Site(host.clone()), host }
    }

    /// Whether the two differ by a leading `www.` at most, within one site.
    pub fn is_alias_of(&self, other: &Self) -> bool {
        let bare = |place: &Self| place.host.strip_prefix("www.").unwrap_or(&place.host).to_owned();
        self.site == other.site && bare(self) == bare(other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn site(url: &str) -> String {
        Place::of_url(url).unwrap().site.0
    }

    #[test]
    fn a_site_is_the_registrable_domain() {
        assert_eq!(site("https://a.b.example.co.uk/x"), "example.co.uk");
        assert_eq!(site("https://ada.github.io"), "ada.github.io");
        assert_eq!(site("https://github.io"), "github.io");
        assert_eq!(site("http://docs.shop.localhost:8080"), "shop.localhost");
        assert_eq!(site("http://localhost"), "localhost");
        assert_eq!(site("blob:https://www.example.com/0-1"), "example.com");
    }

    #[test]
    fn spellings_of_one_site_agree() {
        assert_eq!(site("https://WWW.Example.COM./"), "example.com");
        assert_eq!(site("https://www.bücher.de"), "xn--bcher-kva.de");
        assert_eq!(site("https://example。com"), "example.com");
        for host in ["2130706433", "0x7f.1", "0177.0.0.1", "127.1", "127.1..", "[::ffff:127.0.0.1]"] {
            assert_eq!(site(&format!("http://{host}/")), "127.0.0.1", "{host}");
        }
    }

    #[test]
    fn lookalikes_are_other_sites() {
        assert_eq!(site("https://example.com.evil.net"), "evil.net");
        assert_eq!(site("https://example.com@evil.net"), "evil.net");
        assert_eq!(site("https://evil.net\\@example.com"), "evil.net");
        assert_ne!(site("https://exаmple.com"), "example.com");
    }

    #[test]
    fn entered_text_is_a_site_or_an_error() {
        for text in [" example.com ", "*.example.com", "http://www.example.com/a?b", "example.com:8443"] {
            assert_eq!(Site::parse(text).unwrap().as_str(), "example.com");
        }
        for text in ["", "*", "two words", "...", "chrome://settings", "a'b.com"] {
            assert!(Site::parse(text).is_err(), "{text}");
        }
    }
}
