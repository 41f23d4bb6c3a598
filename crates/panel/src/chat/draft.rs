//! The message that is being written. Each conversation has its own, which outlasts the panel but not the browser.

use std::collections::HashMap;

use leptos::{prelude::*, task::spawn_local};
use protocol::{
    SessionId,
    chat::{Context, GetConversation, SendMessage, draft_key},
    files::{CheckFile, Legibility},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use web_sys::File;

use crate::{
    app::{self, app},
    browser::{self, Tab},
    client, files,
    i18n::tf,
};

/// Session storage is small, so a larger file does not outlast the panel.
const MAX_KEPT_FILE_BYTES: usize = 50_000;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Attachment {
    pub label: String,
    pub bytes: usize,
    pub context: Context,
    /// What a model would get of it.
    pub legibility: Legibility,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Unsent {
    text: String,
    attachments: Vec<Attachment>,
    /// The names of files that were too large to keep.
    dropped: Vec<String>,
}

#[derive(Clone, Copy)]
pub struct Draft {
    pub text: RwSignal<String>,
    pub attachments: RwSignal<Vec<Attachment>>,
    /// How many files are still being read.
    pub reading: RwSignal<usize>,
    /// The conversation whose stored draft is in the box, and may be written over.
    owner: RwSignal<Option<SessionId>>,
    /// Send was pressed before the conversation, or a file, was ready.
    is_due: StoredValue<bool>,
    shelf: StoredValue<HashMap<SessionId, Unsent>>,
}

impl Draft {
    pub fn new() -> Self {
        let draft = Self {
            text: RwSignal::default(),
            attachments: RwSignal::default(),
            reading: RwSignal::default(),
            owner: RwSignal::default(),
            is_due: StoredValue::default(),
            shelf: StoredValue::default(),
        };
        Effect::new(move || {
            if let Some(owner) = draft.owner.get() {
                store(&owner, &draft.text.read(), &draft.attachments.read());
            }
        });
        draft
    }

    fn take(self) -> Unsent {
        let (text, attachments) =
            (std::mem::take(&mut *self.text.write()), std::mem::take(&mut *self.attachments.write()));
        Unsent { text, attachments, dropped: Vec::new() }
    }

    /// Puts `unsent` before what is in the box.
    fn put_back(self, unsent: Unsent) {
        if !unsent.text.is_empty() {
            self.text.update(|typed| {
                *typed = if typed.is_empty() { unsent.text } else { format!("{}\n{typed}", unsent.text) }
            });
        }
        self.attachments.update(|added| *added = [unsent.attachments, std::mem::take(added)].concat());
        if !unsent.dropped.is_empty() {
            app::toast(tf("file.attach_again", &[("names", &unsent.dropped.join(", "))]));
        }
    }

    /// The panel no longer shows `conversation`. With none, what was typed stays in the box, unsent.
    pub fn leave(self, conversation: Option<SessionId>) {
        self.is_due.set_value(false);
        self.owner.set(None);
        if let Some(conversation) = conversation {
            let unsent = self.take();
            if !unsent.text.is_empty() || !unsent.attachments.is_empty() {
                self.shelf.write_value().insert(conversation, unsent);
            }
        }
    }

    /// The panel now shows `conversation`. What was typed while it opened belongs to it.
    pub fn enter(self, conversation: SessionId) {
        self.send_if_due();
        spawn_local(async move {
            let key = draft_key(&conversation);
            let stored = browser::api("storage.session.get", &[json!(key)]).await.unwrap_or_default();
            if is_shown(&conversation) && self.owner.read_untracked().is_none() {
                let shelved = self.shelf.write_value().remove(&conversation);
                self.put_back(
                    shelved.or_else(|| serde_json::from_str(stored[&key].as_str()?).ok()).unwrap_or_default(),
                );
                self.owner.set(Some(conversation));
            }
        });
    }

    pub fn fill(self, text: String) {
        self.text.set(text);
        browser::focus("#message");
    }

    pub fn attach_tab(self, tab: &Tab) {
        let context = Context::Tab { tab: tab.id };
        self.attachments.update(|all| {
            all.retain(|attachment| attachment.context != context);
            all.push(Attachment { label: tab.title.clone(), bytes: 0, context, legibility: Legibility::Text });
        });
    }

    pub fn attach_files(self, chosen: Vec<File>) {
        let taken = self.attachments.read_untracked().iter().map(|attachment| attachment.bytes).sum();
        let conversation = app().chat.id.get_untracked();
        *self.reading.write() += 1;
        spawn_local(async move {
            let mut attachments = Vec::new();
            match files::read_all(&chosen, taken, protocol::files::MAX_FILE_BYTES).await {
                Ok(picked) => {
                    for file in picked {
                        attachments.push(checked(file).await);
                    }
                }
                Err(error) => app::fail(&error),
            }
            // The user has not seen what is wrong with a file, so a message that waited for it stays unsent.
            if attachments.is_empty() || attachments.iter().any(|file| file.legibility != Legibility::Text) {
                self.is_due.set_value(false);
            }
            match conversation.filter(|conversation| !is_shown(conversation)) {
                Some(left) => self.shelf.write_value().entry(left).or_default().attachments.extend(attachments),
                None => self.attachments.write().extend(attachments),
            }
            *self.reading.write() -= 1;
            self.send_if_due();
        });
    }

    pub fn is_empty(self) -> bool {
        self.text.read().trim().is_empty() && self.attachments.read().is_empty()
    }

    fn send_if_due(self) {
        if std::mem::take(&mut *self.is_due.write_value()) {
            self.send();
        }
    }

    /// If the message is refused, it comes back into its conversation's box.
    pub fn send(self) {
        let chat = app().chat;
        let Some(conversation) = chat.id.get_untracked().filter(|_| self.reading.get_untracked() == 0) else {
            return self.is_due.set_value(chat.failure.read_untracked().is_none());
        };
        if untrack(|| self.is_empty()) {
            return;
        }
        let unsent = self.take();
        if super::commands::run_locally(&unsent.text) {
            return self.attachments.set(unsent.attachments);
        }
        chat.following.set(true);
        let context = unsent.attachments.iter().map(|attachment| attachment.context.clone()).collect();
        let message = SendMessage {
            conversation: conversation.clone(),
            text: unsent.text.trim().into(),
            context,
            replace_from: None,
        };
        let delivery = deliver(message);
        spawn_local(async move {
            let Err(error) = delivery.await else { return };
            app::fail(&error);
            if is_shown(&conversation) {
                self.put_back(unsent);
            } else {
                self.shelf.write_value().insert(conversation, unsent);
            }
        });
    }
}

/// A conversation may show in several tabs. A new run starts in the one that is beside the panel now.
pub fn deliver(message: SendMessage) -> impl Future<Output = protocol::Result<()>> {
    let tab = app().tab.get_untracked().map(|tab| tab.id).filter(|_| untrack(|| !app().chat.is_busy()));
    async move {
        if tab.is_some() {
            client::call(GetConversation {
                conversation: message.conversation.clone(),
                tab,
                before: None,
                last: Some(0),
            })
            .await?;
        }
        client::call(message).await
    }
}

fn is_shown(conversation: &SessionId) -> bool {
    app().chat.id.read_untracked().as_ref() == Some(conversation)
}

async fn checked(file: files::Picked) -> Attachment {
    let data = file.data();
    let legibility = client::call(CheckFile { file: data.clone() }).await;
    Attachment {
        label: file.name,
        bytes: file.bytes.len(),
        context: Context::File { name: data.name, mime: data.mime, base64: data.base64 },
        legibility: legibility.unwrap_or_else(|fault| Legibility::Refused { reason: fault.message }),
    }
}

fn store(conversation: &str, text: &str, attachments: &[Attachment]) {
    let mut unsent = Unsent { text: text.into(), ..Unsent::default() };
    for attachment in attachments {
        if attachment.bytes > MAX_KEPT_FILE_BYTES {
            unsent.dropped.push(attachment.label.clone());
        } else {
            unsent.attachments.push(attachment.clone());
        }
    }
    let key = draft_key(conversation);
    let (method, argument) = if text.is_empty() && attachments.is_empty() {
        ("storage.session.remove", json!(key))
    } else {
        ("storage.session.set", json!({ key: json!(unsent).to_string() }))
    };
    // If it cannot be stored, it is still in the box.
    spawn_local(async move { drop(browser::api(method, &[argument]).await) });
}
