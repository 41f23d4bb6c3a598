//! Turning what the user sent into messages, with the page and the notes that go with them.

use gate::{Call, Effect, Spec};
use llm::Message;
use protocol::{
    Result, TabId,
    calls::Image,
    chat::{Body, Context, Notice},
    files::FileData,
};
use serde_json::json;

use super::{digest, untrusted};
use crate::{
    Chat,
    chat::records::{Input, Origin, key},
    extension,
};

impl Chat {
    pub(crate) fn wrap(&self, text: &str) -> String {
        untrusted::wrap(&self.head.borrow().nonce, text)
    }

    /// Moves waiting messages into the model's context. The first of a run brings the page with it.
    pub(crate) async fn read_inbox(&self) -> Result<()> {
        loop {
            let Some(seq) = self.head.borrow().inbox.first().copied() else { return Ok(()) };
            self.flush().await?;
            let input: Input = self.records().get(&key(self.id(), seq)).await?.unwrap_or_default();
            let text = self.entries().iter().rfind(|entry| entry.seq == seq).map_or_else(String::new, |entry| {
                match &entry.body {
                    Body::User { text, .. } => text.clone(),
                    _ => String::new(),
                }
            });
            let opens_run = self.run(|run| run.first_seq == seq);
            self.note_typed(if input.typed { &text } else { "" }, opens_run).await?;
            let (mut parts, mut images, mut seen) = (Vec::new(), Vec::new(), None);
            if opens_run {
                let view = self.view(None).await;
                seen = Some(digest(&view));
                parts.push(if seen == Some(self.head.borrow().seen.view) {
                    "The page is as you last saw it.".into()
                } else {
                    format!("The page now:\n{view}")
                });
            }
            for item in input.context {
                if let (Context::Tab { tab }, true) = (&item, input.typed) {
                    // A tab that has closed is reported when it is read.
                    gate::bring_in(&self.env, &self.session, *tab).await.ok();
                }
                // An error here would leave the message in the inbox, to fail every later run too.
                parts.push(self.describe(item, &mut images).await.unwrap_or_else(|error| {
                    let told =
                        format!("Something that the user added could not be read:\n{}", self.wrap(&error.to_string()));
                    self.post(Body::Notice(Notice::Error { error }));
                    told
                }));
            }
            parts.push(text);
            if opens_run {
                self.add_notes(seq).await;
            }
            self.log(seq, Message::User { text: parts.join("\n\n"), images });
            let mut head = self.head.borrow_mut();
            head.inbox.retain(|waiting| *waiting != seq);
            head.seen.view = seen.unwrap_or(head.seen.view);
        }
    }

    /// Tells the gate what a person typed.
    pub(crate) async fn note_typed(&self, typed: &str, opens_run: bool) -> Result<()> {
        let (env, session) = (&self.env, &self.session);
        let origin = self.head.borrow().origin.clone();
        match origin {
            _ if !opens_run => gate::note_typed(env, session, typed).await,
            // The job's grants were given before its run, and a new turn would end them.
            Origin::Schedule { .. } if self.head.borrow().last_result.is_none() => {
                gate::note_typed(env, session, typed).await
            }
            Origin::Bridge { client, .. } => gate::act_for(env, session, &client).await,
            _ if typed.is_empty() && self.run(|run| run.attached) => gate::begin_unprompted_turn(env, session).await,
            _ => {
                gate::begin_turn(env, session, &format!("{typed} {}", self.driver.start_url.take().unwrap_or_default()))
                    .await
            }
        }
    }

    /// A tab as the model is shown it, or the reason why it cannot be.
    pub(crate) async fn view(&self, tab: Option<TabId>) -> String {
        if let Some(model) = self.built_in_model().await {
            return self.wrap(&self.passages(&model, tab).await.unwrap_or_else(|fault| fault.to_string()));
        }
        let args = if tab.is_none() { json!({"form": "opening"}) } else { json!({}) };
        let look = Call { tab, ..Call::new("get_accessibility_tree", args) };
        self.wrap(
            &gate::dispatch(&self.env, &self.session, look)
                .await
                .map_or_else(|fault| fault.to_string(), |output| output.text),
        )
    }

    async fn describe(&self, item: Context, images: &mut Vec<Image>) -> Result<String> {
        Ok(match item {
            Context::Selection { text, url } => {
                gate::note_private(&self.env, &self.session, gate::Source::of_url(&url)).await?;
                let text = gate::scrub_from(&self.env, &url, &format!("{url}\n{text}")).await;
                format!("The user selected this:\n{}", self.wrap(&text))
            }
            Context::Tab { tab } => format!("The user added tab {tab}:\n{}", self.view(Some(tab)).await),
            Context::File { name, mime, base64 } => {
                let shown = tools::files::attach(&self.env, &self.session, FileData { name, mime, base64 }).await;
                let shown = shown.unwrap_or_else(|fault| gate::Output::text(fault.to_string()));
                images.extend(shown.images);
                format!("The user attached:\n{}", self.wrap(&shown.text))
            }
        })
    }

    /// Adds each note that applies now and that the model's context lacks.
    pub(crate) async fn add_notes(&self, seq: u32) {
        let mut notes = self.gather_notes().await;
        notes.retain(|note| !self.head.borrow().seen.notes.contains(&digest(note)));
        if !notes.is_empty() {
            self.head.borrow_mut().seen.notes.extend(notes.iter().map(digest));
            self.log(seq, Message::user(notes.join("\n\n")));
        }
    }

    pub(super) async fn gather_notes(&self) -> Vec<String> {
        if let Some(tab) = self.session.tab.get()
            && let Ok(tab) = self.env.ports.tabs.get(tab).await
        {
            self.index(&gate::scrub(&self.env, &tab.title).await);
            self.head.borrow_mut().url = tab.url;
        }
        // They are about tools and sites, and would take longer to read than the page.
        if self.built_in_model().await.is_some() {
            return Vec::new();
        }
        let url = self.head.borrow().url.clone();
        let mut notes = vec![format!("Today is {} (UTC).", date(self.env.now()))];
        notes.extend(self.secrets_note(&url).await);
        for extension in extension::all(&self.env) {
            notes.extend(extension.notes(self, &url).await);
        }
        notes
    }

    /// Absent in Ask, which types nothing.
    async fn secrets_note(&self, url: &str) -> Option<String> {
        let cx = gate::dispatch::enter(&self.env, &self.session, Spec::new("secrets", Effect::Local, ""), None).ok()?;
        let placeholders = cx.secrets_for(url).await.ok().filter(|placeholders| !placeholders.is_empty())?;
        Some(format!("To enter one of the user's secrets for this site, type its placeholder: {placeholders}."))
    }
}

/// Such as `Thursday 2026-01-01`.
fn date(now: u64) -> String {
    evidence::report::day(now).strftime("%A %F").to_string()
}
