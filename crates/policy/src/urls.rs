//! Which URLs may be opened or fetched at all.

use protocol::{Result, bail, error, text::clip};
use url::Url;

use crate::{
    Place, Rule,
    address::{Network, network_of},
};

const MAX_BYTES: usize = 16_384;

/// The scheme, host and port of `url`. Empty if it is no URL.
pub fn origin_of(url: &str) -> String {
    Url::parse(url).map(|url| url.origin().ascii_serialization()).unwrap_or_default()
}

/// Documents with such URLs hold what their parent or opener put there.
pub fn inherits_origin(url: &str) -> bool {
    let starts = ["about:blank", "about:srcdoc", "data:", "blob:null", "javascript:"];
    url.is_empty() || starts.iter().any(|start| url.starts_with(start))
}

pub fn host_of(url: &str) -> Option<String> {
    Url::parse(url).ok()?.host_str().map(Into::into)
}

/// An http(s) URL without credentials.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WebUrl {
    pub url: Url,
    pub place: Place,
}

impl WebUrl {
    /// Reads a caller's URL. `example.com/a` means HTTPS, and anything else without a scheme is relative to `base`.
    pub fn parse(text: &str, base: Option<&str>) -> Result<Self> {
        let text = text.trim();
        match crate::mentions::scheme_for(text) {
            Some(scheme) => Self::resolve(&format!("{scheme}://{text}"), None),
            None => Self::resolve(text, base),
        }
    }

    /// Reads a URL exactly as a browser would, such as the target of a redirect.
    pub fn resolve(text: &str, base: Option<&str>) -> Result<Self> {
        if text.len() > MAX_BYTES {
            bail!(UrlRejected, "The URL is longer than {MAX_BYTES} bytes. Use a shorter one.");
        }
        if text.is_empty() {
            bail!(UrlRejected, "The URL is empty. Give a full http(s) URL.");
        }
        let base = base.and_then(|base| Url::parse(base).ok());
        let url = Url::options().base_url(base.as_ref()).parse(text).map_err(|fault| {
            error!(UrlRejected, "\"{}\" is not a URL: {fault}. Give a full http(s) URL.", clip(text, 100))
        })?;
        if !matches!(url.scheme(), "http" | "https") {
            bail!(UrlRejected, "{}: URLs are never opened. Give an http(s) URL.", clip(url.scheme(), 20));
        }
        if Rule::Urls.holds() && (!url.username().is_empty() || url.password().is_some()) {
            bail!(UrlRejected, "The URL holds a user name or a password. Leave them out, and let the user sign in.");
        }
        let place = Place::of(&url).ok_or_else(|| error!(UrlRejected, "The URL has no host. Give a full one."))?;
        Ok(Self { url, place })
    }

    pub fn as_str(&self) -> &str {
        self.url.as_str()
    }

    /// Whether a tab may be sent here.
    pub fn check_navigation(&self) -> Result<()> {
        self.check_fetch(None, true)
    }

    /// Whether a background request may go here, when the run's tab is on `tab_host`.
    pub fn check_fetch(&self, tab_host: Option<&str>, allow_private: bool) -> Result<()> {
        let host = self.place.host.as_str();
        match network_of(host) {
            _ if !Rule::Urls.holds() => Ok(()),
            Network::Reserved => {
                bail!(UrlRejected, "{host} is a reserved address, which is never contacted. Use another.")
            }
            Network::Private if !allow_private && tab_host != Some(host) => bail!(
                UrlRejected,
                "{host} is on a private network. The user can open it in the tab, or allow private networks in the settings."
            ),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use protocol::Code;

    use super::*;

    fn parsed(text: &str) -> String {
        WebUrl::parse(text, Some("https://shop.example/a/b")).unwrap().url.into()
    }

    #[test]
    fn completes_short_urls() {
        assert_eq!(parsed("/cart"), "https://shop.example/cart");
        assert_eq!(parsed("next.html"), "https://shop.example/a/next.html");
        assert_eq!(parsed("example.com/x"), "https://example.com/x");
        assert_eq!(parsed("localhost:3000"), "http://localhost:3000/");
    }

    #[test]
    fn refuses_other_schemes_and_credentials() {
        let long = format!("https://a.com/{}", "x".repeat(MAX_BYTES));
        let bad =
            ["javascript:1", " JaVa\nScript:1", "data:,x", "file:///a", "blob:https://a.com/1", "https://u:p@a.com"];
        for text in bad.into_iter().chain(["view-source:https://a.com", "https://u@a.com", "http://", "", &long]) {
            assert_eq!(WebUrl::parse(text, Some("https://a.com")).unwrap_err().code, Code::UrlRejected, "{text}");
        }
    }

    #[test]
    fn private_networks_need_the_tab_or_the_setting() {
        let router = WebUrl::parse("http://0xc0a80001/", None).unwrap();
        assert!(router.check_fetch(Some("example.com"), false).is_err());
        assert!(router.check_fetch(Some("192.168.0.1"), false).is_ok());
        assert!(router.check_fetch(None, true).is_ok());
        let metadata = WebUrl::parse("http://169.254.169.254/", None).unwrap();
        assert!(metadata.check_fetch(Some("169.254.169.254"), true).is_err());
        assert!(metadata.check_navigation().is_err());
    }
}
