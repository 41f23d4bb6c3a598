//! The store of secrets, and keeping their values from every result.

use policy::{
    secrets::{Scrubber, Vault},
    urls::origin_of,
};
use protocol::{
    Code, Error, Result, bail,
    page::guard::{Control, SecretValues},
    safety::SecretInfo,
};
use runtime::{
    Env, Kept,
    ports::Frame,
    records::{Record, Records},
};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Cx, Output, pages::call_page, state};

/// A shorter value from a page is masked in its field alone: elsewhere, it would hide ordinary words.
const MIN_SEEN_CHARS: usize = 6;
const MAX_SEEN: usize = 100;

/// What the secret fields of pages have held, newest last. It is never written to disk.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
struct Seen(Vec<String>);

impl Record for Seen {
    const TABLE: &'static str = "field-secrets";
    const VERSION: u32 = 1;
}

impl Kept for Seen {
    fn store(env: &Env) -> Records<'_> {
        env.memory()
    }
}

pub async fn list(env: &Env) -> Result<Vec<SecretInfo>> {
    Ok(env.kept::<Vault>().await?.list())
}

pub async fn save(env: &Env, info: SecretInfo, value: String) -> Result<Vec<SecretInfo>> {
    env.change_kept(|vault: &mut Vault| vault.save(info, value)).await?;
    list(env).await
}

pub async fn delete(env: &Env, name: &str) -> Result<Vec<SecretInfo>> {
    let change = |vault: &mut Vault| {
        vault.delete(name);
        Ok(())
    };
    env.change_kept(change).await?;
    list(env).await
}

/// Has an API key scrubbed from everything, for as long as the worker lives.
pub fn protect(env: &Env, key: &str) {
    // Local servers take any word for a key, and such a word is no secret.
    if key.len() >= 8 {
        state::worker(&env).api_keys.borrow_mut().insert(key.into());
    }
}

/// `text` without any stored secret, API key, value of a secret field or card number. If the secrets cannot be
/// read, the text is withheld.
pub async fn scrub(env: &Env, text: &str) -> String {
    scrubber(env, true).await.map_or_else(|error| error.to_string(), |scrubber| clean(&scrubber, text))
}

/// For text that the user must judge. It leaves values from pages alone, or a page could hide words from them.
pub(crate) async fn scrub_known(env: &Env, text: &str) -> Result<String> {
    Ok(scrubber(env, false).await?.scrub(text).into())
}

async fn scrubber(env: &Env, with_seen: bool) -> Result<Scrubber> {
    let (vault, seen) = (env.kept::<Vault>().await?, env.kept::<Seen>().await?);
    let keys = &state::worker(&env).api_keys;
    Ok(vault.scrubber(keys.borrow().iter().chain(seen.0.iter().filter(|_| with_seen)).map(String::as_str)))
}

fn clean(scrubber: &Scrubber, text: &str) -> String {
    let text = scrubber.scrub(text);
    if policy::Rule::Secrets.holds() { ax::secret::mask_cards(&text).into() } else { text.into() }
}

fn clean_json(scrubber: &Scrubber, value: &mut Value) {
    match value {
        Value::String(text) => *text = clean(scrubber, text),
        Value::Array(items) => items.iter_mut().for_each(|item| clean_json(scrubber, item)),
        Value::Object(fields) => fields.values_mut().for_each(|field| clean_json(scrubber, field)),
        _ => {}
    }
}

impl Cx {
    pub(crate) async fn scrub_result(&self, result: Result<Output>) -> Result<Output> {
        self.call.asked_for_secrets.take();
        let scrubber = scrubber(&self.env, true).await?;
        let mut output = result.map_err(|error| Error::new(error.code, clean(&scrubber, &error.message)))?;
        output.text = clean(&scrubber, &output.text);
        output.subject = clean(&scrubber, &output.subject);
        output.data.iter_mut().for_each(|data| clean_json(&scrubber, data));
        Ok(output)
    }

    /// Learns what the frame's secret fields hold, once a call. A page may show a password in its text, in another
    /// field or, after a GET form, in its URL.
    pub(crate) async fn watch_secrets(&self, deadline_ms: u64, frame: &Frame) -> Result<()> {
        let (asked, known) = (&self.call.asked_for_secrets, &state::session(&self.session).typed_secrets);
        if asked.borrow().contains(frame) {
            return Ok(());
        }
        let mut values = match call_page(&self.env, deadline_ms, frame, &SecretValues {}).await {
            Err(error) if error.code == Code::Timeout => return Err(error),
            // The call that follows meets the same fault, and reports it.
            Err(_) => return Ok(()),
            Ok(values) => values,
        };
        asked.borrow_mut().push(frame.clone());
        values.retain(|value| value.chars().count() >= MIN_SEEN_CHARS && !known.borrow().contains(value));
        let remember = |Seen(seen): &mut Seen| {
            values.retain(|value| !seen.contains(value));
            seen.append(&mut values);
            seen.drain(..seen.len().saturating_sub(MAX_SEEN));
            Ok(())
        };
        self.env.change_kept(remember).await
    }

    pub(crate) fn note_known(&self, typed: &str) {
        state::session(&self.session).typed_secrets.borrow_mut().insert(typed.into());
    }

    /// The browser's word and the document's must agree on the origin, since a sandbox changes only the second.
    pub(crate) async fn resolve_secret(&self, frame: &Frame, control: &Control, text: &str) -> Result<String> {
        if control.patched && policy::Rule::Secrets.holds() {
            bail!(
                PermissionDenied,
                "A patch may have disguised this field, so it gets no secret. Undo the patches, or reload."
            );
        }
        let origin = Some(origin_of(&frame.url)).filter(|origin| *origin == control.origin);
        self.env.kept::<Vault>().await?.resolve(text, origin.as_deref().unwrap_or("this frame"), control.secret)
    }

    /// The placeholders that resolve on the origin of `url`, in a line. Empty if there are none.
    pub async fn secrets_for(&self, url: &str) -> Result<String> {
        Ok(self.env.kept::<Vault>().await?.placeholders(&origin_of(url)))
    }
}
