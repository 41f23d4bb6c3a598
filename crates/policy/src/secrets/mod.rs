//! Secrets that a model can use and never see.

mod scrub;
mod seen;

use protocol::{
    Result, bail, error,
    safety::{SecretInfo, SecretKind},
    text::clip,
};
pub use scrub::Scrubber;
pub use seen::Seen;
use serde::{Deserialize, Serialize};

use crate::{Rule, urls::WebUrl};

const OPENING: &str = "{{secret:";
const MAX_SECRETS: usize = 200;
const VALUE_CHARS: std::ops::RangeInclusive<usize> = 3..=4_096;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Secret {
    #[serde(flatten)]
    info: SecretInfo,
    value: String,
}

/// It has no `Debug`, so that no log can print it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Vault(Vec<Secret>);

/// Whether `text` asks for a secret anywhere.
pub fn has_placeholder(text: &str) -> bool {
    text.contains(OPENING)
}

impl Vault {
    pub fn list(&self) -> Vec<SecretInfo> {
        self.0.iter().map(|secret| secret.info.clone()).collect()
    }

    /// One name can serve several origins. With `only_new`, none is replaced.
    pub fn save(&mut self, mut info: SecretInfo, value: String, only_new: bool) -> Result<()> {
        let plain = info.name.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
        if !plain || !(1..=64).contains(&info.name.chars().count()) {
            bail!(InvalidArgument, "A secret's name is 1 to 64 letters, digits, _, - or dots. Pick another.");
        }
        if !VALUE_CHARS.contains(&value.chars().count()) {
            bail!(InvalidArgument, "A secret is 3 to 4,096 characters long. Check what you entered.");
        }
        let origin = info.origin.trim();
        let url = WebUrl::parse(origin, None).or_else(|fault| {
            if origin.contains("://") { Err(fault) } else { WebUrl::resolve(&format!("https://{origin}"), None) }
        })?;
        info.origin = url.url.origin().ascii_serialization();
        let is_replaced = self.find(&info.name, &info.origin).is_some();
        if is_replaced && only_new {
            let SecretInfo { name, origin, .. } = info;
            bail!(InvalidArgument, "{origin} has a secret named \"{name}\" already. Pick another name, or replace it.");
        }
        if !is_replaced && self.0.len() >= MAX_SECRETS {
            bail!(LimitExceeded, "{MAX_SECRETS} secrets are stored already. Delete one first.");
        }
        self.delete(&info.name, Some(&info.origin));
        self.0.push(Secret { info, value });
        Ok(())
    }

    /// Without an origin, the name is deleted for all.
    pub fn delete(&mut self, name: &str, origin: Option<&str>) {
        self.0.retain(|Secret { info, .. }| info.name != name || origin.is_some_and(|origin| origin != info.origin));
    }

    fn find(&self, name: &str, origin: &str) -> Option<&Secret> {
        self.0.iter().find(|secret| secret.info.name == name && secret.info.origin == origin)
    }

    /// Whether `text` holds a stored value that is too long to be there by chance.
    pub fn is_in(&self, text: &str) -> bool {
        self.0.iter().any(|secret| secret.value.len() >= scrub::SHORT && text.contains(&secret.value))
    }

    /// The value for `text`, which is one whole placeholder, in a field of kind `field` on `origin`. Text around it
    /// is refused: it would let the value come back in a form that scrubbing does not know.
    pub fn resolve(&self, text: &str, origin: &str, field: Option<SecretKind>) -> Result<String> {
        let name = text.trim().strip_prefix(OPENING).and_then(|rest| rest.strip_suffix("}}"));
        let name =
            name.ok_or_else(|| error!(InvalidArgument, "A secret must be the field's whole value. Type it alone."))?;
        let elsewhere = || self.0.iter().find(|secret| secret.info.name == name.trim());
        let Some(Secret { info, value }) = self.find(name.trim(), origin).or_else(elsewhere) else {
            let (name, here) = (clip(name, 64), self.placeholders(origin));
            let next =
                if here.is_empty() { "The user can add it in the settings".into() } else { format!("Use {here}") };
            bail!(NotFound, "There is no secret \"{name}\". {next}.");
        };
        if Rule::Secrets.holds() && info.origin != origin {
            bail!(PermissionDenied, "The secret \"{name}\" was not saved for {origin}. Ask the user to enter it.");
        }
        // Sites hide keys and codes behind password fields, but never take a password in a plain one.
        let fits = field == Some(info.kind) || (field == Some(SecretKind::Password) && info.kind == SecretKind::ApiKey);
        if Rule::Secrets.holds() && !fits {
            bail!(
                PermissionDenied,
                "The secret \"{name}\" goes only into a {} field. Pick that field.",
                noun(info.kind)
            );
        }
        Ok(value.clone())
    }

    /// The API key of that name, if it was saved for `origin`.
    pub fn api_key(&self, name: &str, origin: &str) -> Option<&str> {
        let fits = |info: &SecretInfo| info.name == name && info.origin == origin && info.kind == SecretKind::ApiKey;
        self.0.iter().find(|secret| fits(&secret.info)).map(|secret| secret.value.as_str())
    }

    /// The placeholders that resolve on `origin`, for the model to read.
    pub fn placeholders(&self, origin: &str) -> String {
        let here = self.0.iter().map(|secret| &secret.info).filter(|info| info.origin == origin);
        here.map(|info| format!("{OPENING}{}}}}} ({})", info.name, noun(info.kind))).collect::<Vec<_>>().join(", ")
    }

    /// Knows every stored value, and `others`.
    pub fn scrubber<'a>(&'a self, others: impl IntoIterator<Item = &'a str>) -> Scrubber {
        Scrubber::new(self.0.iter().map(|secret| secret.value.as_str()).chain(others))
    }
}

fn noun(kind: SecretKind) -> &'static str {
    match kind {
        SecretKind::Password => "password",
        SecretKind::CardNumber => "card number",
        SecretKind::CardCode => "card security code",
        SecretKind::OneTimeCode => "one-time code",
        SecretKind::ApiKey => "API key",
    }
}

#[cfg(test)]
mod tests {
    use protocol::Code;

    use super::*;

    fn info(name: &str, origin: &str) -> SecretInfo {
        SecretInfo { name: name.into(), origin: origin.into(), kind: SecretKind::Password }
    }

    #[test]
    fn resolves_only_on_its_origin_into_its_kind_of_field() {
        let mut vault = Vault::default();
        vault.save(info("shop", "Shop.example/login"), "hunter22".into(), false).unwrap();
        let resolve = |text, origin, field| vault.resolve(text, origin, field).map_err(|error| error.code);
        let (home, password) = ("https://shop.example", Some(SecretKind::Password));
        assert_eq!(resolve("{{secret:shop}}", home, password), Ok("hunter22".into()));
        for origin in ["http://shop.example", "https://www.shop.example", "https://shop.example:8443", "null"] {
            assert_eq!(resolve("{{secret:shop}}", origin, password), Err(Code::PermissionDenied));
        }
        assert_eq!(resolve("{{secret:shop}}", home, None), Err(Code::PermissionDenied));
        assert_eq!(resolve("x{{secret:shop}}", home, password), Err(Code::InvalidArgument));
        assert_eq!(resolve("{{secret:bank}}", home, password), Err(Code::NotFound));
    }

    #[test]
    fn one_name_serves_several_sites_and_none_is_replaced_unasked() {
        let mut vault = Vault::default();
        vault.save(info("club", "a.com"), "first".into(), true).unwrap();
        vault.save(info("club", "b.com"), "second".into(), true).unwrap();
        assert!(vault.save(info("club", "A.com/login"), "third".into(), true).is_err());
        let value = |origin| vault.resolve("{{secret:club}}", origin, Some(SecretKind::Password)).unwrap();
        assert_eq!([value("https://a.com"), value("https://b.com")], ["first", "second"]);
        vault.delete("club", Some("https://a.com"));
        assert_eq!(vault.list(), [info("club", "https://b.com")]);
    }

    #[test]
    fn a_bad_replacement_keeps_the_old_secret() {
        let mut vault = Vault::default();
        vault.save(info("a", "a.com"), "first".into(), false).unwrap();
        for (info, value) in
            [(info("a", "ftp://a.com"), "second"), (info("a", "a.com"), ""), (info("a}}", "a.com"), "abc")]
        {
            assert!(vault.save(info, value.into(), false).is_err());
        }
        assert_eq!(vault.list(), [info("a", "https://a.com")]);
    }
}
