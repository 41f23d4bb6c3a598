//! The store of secrets, and keeping their values from every result.

use policy::{
    Place, Site,
    secrets::{Scrubber, Seen, Vault},
    urls::origin_of,
};
use protocol::{
    Code, Error, Result, bail,
    page::guard::{Control, SecretValues},
    prompts::Card,
    receipt::{Change, Deed},
    safety::SecretInfo,
};
use runtime::{Env, ports::Frame};
use serde_json::Value;

use crate::{Cx, Output, pages::call_page, state};

pub async fn list(env: &Env) -> Result<Vec<SecretInfo>> {
    Ok(env.kept::<Vault>().await?.list())
}

pub async fn save(env: &Env, info: SecretInfo, value: String, only_new: bool) -> Result<Vec<SecretInfo>> {
    env.change_kept(|vault: &mut Vault| vault.save(info, value, only_new)).await?;
    list(env).await
}

pub async fn delete(env: &Env, name: &str, origin: Option<&str>) -> Result<Vec<SecretInfo>> {
    let change = |vault: &mut Vault| {
        vault.delete(name, origin);
        Ok(())
    };
    env.change_kept(change).await?;
    list(env).await
}

/// Has an API key scrubbed from everything, for as long as the worker lives.
pub fn protect(env: &Env, key: &str) {
    // Local servers take any word for a key, and such a word is no secret.
    if key.len() >= 8 {
        state::worker(env).api_keys.borrow_mut().insert(key.into());
    }
}

/// Refuses text that is about to be stored, if it holds a saved secret.
pub async fn refuse_in(env: &Env, text: &str) -> Result<()> {
    if env.kept::<Vault>().await?.is_in(text) {
        bail!(InvalidArgument, "That holds a saved secret, so it was not kept. Put {{{{secret:name}}}} in the step.");
    }
    Ok(())
}

/// The user's words, or a model's, without any stored secret, API key or card number. What a page's fields hold
/// changes nothing here. If the secrets cannot be read, the text is withheld.
pub async fn scrub(env: &Env, text: &str) -> String {
    scrub_for(env, &[], text).await
}

/// As [`scrub`], for text from the page at `url`: also without what that site's secret fields have held.
pub async fn scrub_from(env: &Env, url: &str, text: &str) -> String {
    scrub_for(env, &Vec::from_iter(Place::of_url(url).map(|place| place.site)), text).await
}

/// As [`scrub`], for every text in `value`.
pub async fn scrub_json(env: &Env, value: &mut Value) {
    match scrubber(env, &[]).await {
        Ok(scrubber) => clean_json(&scrubber, value),
        Err(error) => *value = error.to_string().into(),
    }
}

async fn scrub_for(env: &Env, sites: &[Site], text: &str) -> String {
    scrubber(env, sites).await.map_or_else(|error| error.to_string(), |scrubber| clean(&scrubber, text))
}

/// For text that the user must judge. It leaves values from pages alone, or a page could hide words from them.
pub(crate) async fn scrub_known(env: &Env, text: &str) -> Result<String> {
    Ok(scrubber(env, &[]).await?.scrub(text).into())
}

/// As [`scrub_known`], for all that a card shows.
pub(crate) async fn scrub_card(env: &Env, card: &mut Card) -> Result<()> {
    let scrubber = scrubber(env, &[]).await?;
    for text in texts_of_card(card) {
        *text = scrubber.scrub(text).into();
    }
    Ok(())
}

pub(crate) async fn scrub_change(cx: &Cx, change: &mut Change) {
    for text in texts_of_deed(&mut change.deed).into_iter().chain(&mut change.requests) {
        *text = cx.scrub(text).await;
    }
}

fn texts_of_deed(deed: &mut Deed) -> [&mut String; 3] {
    [&mut deed.verb, &mut deed.recipients, &mut deed.subject]
}

fn texts_of_card(card: &mut Card) -> Vec<&mut String> {
    let mut texts = vec![&mut card.target, &mut card.page_url];
    texts.extend(texts_of_deed(&mut card.deed).into_iter().chain(&mut card.destination).chain(&mut card.items));
    texts.extend(card.fields.iter_mut().chain(&mut card.folded).map(|(_, value)| value));
    texts.extend(card.edits.iter_mut().flat_map(|edit| [&mut edit.before, &mut edit.after]));
    texts.extend(card.then.iter_mut().flat_map(texts_of_card));
    texts
}

/// Knows what the secret fields of `sites` have held, too.
async fn scrubber(env: &Env, sites: &[Site]) -> Result<Scrubber> {
    let (vault, seen) = (env.kept::<Vault>().await?, env.kept::<Seen>().await?);
    let keys = state::worker(env).api_keys.borrow();
    Ok(vault.scrubber(keys.iter().map(String::as_str).chain(sites.iter().flat_map(|site| seen.on(site)))))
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
    /// As [`scrub_from`], for text from the sites that this call has read.
    pub async fn scrub(&self, text: &str) -> String {
        scrub_for(&self.env, &self.sites_read(), text).await
    }

    fn sites_read(&self) -> Vec<Site> {
        self.call.sites_read.borrow().iter().cloned().collect()
    }

    pub(crate) async fn scrub_result(&self, result: Result<Output>) -> Result<Output> {
        self.call.asked_for_secrets.take();
        let scrubber = scrubber(&self.env, &self.sites_read()).await?;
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
        values.retain(|value| !known.borrow().contains(value));
        if values.is_empty() {
            return Ok(());
        }
        let Some(place) = self.place_of(frame).await? else { return Ok(()) };
        let remember = |seen: &mut Seen| {
            seen.note(&place.site, values);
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
