//! A small world for a small model: the refs that it may name, and no other id to mistake for one.

use gate::{Effect, Spec};
use llm::Message;
use protocol::Ref;

use super::untrusted;
use crate::Chat;

/// A longer list makes the server's grammar slow.
pub(super) const MAX_REFS: usize = 400;
const MAX_SHOWN_REFS: usize = 2000;

/// `messages` without the delimiter's nonce, or the ids of tabs and evidence beside a page's address.
///
/// The delimiter still holds, because a page's own copy of it is broken up when the page is wrapped. The smallest
/// models open any address that they see, so for them `hides_address` drops that too.
pub fn without_ids(nonce: &str, messages: &[Message], hides_address: bool) -> Vec<Message> {
    let mut messages = messages.to_vec();
    for message in &mut messages {
        if let Message::User { text, .. } | Message::Result { text, .. } = message {
            let bare = text.replace(&format!(" id=\"{nonce}\">"), ">");
            let lines: Vec<_> = bare.split('\n').map(|line| plain_heading(line, hides_address)).collect();
            *text = lines.join("\n");
        }
    }
    messages
}

fn plain_heading(line: &str, hides_address: bool) -> String {
    let is_id = |part: &str| {
        let is_tab = part.strip_prefix("tab ").is_some_and(|id| id.parse::<u64>().is_ok());
        let is_address = part.starts_with("http") && !part.contains(' ');
        is_tab || (hides_address && is_address) || (part.starts_with("evidence ev_") && part.split(' ').count() == 2)
    };
    let parts = line.split(" · ").enumerate().filter(|(place, part)| *place == 0 || !is_id(part));
    parts.map(|(_, part)| part).collect::<Vec<_>>().join(" · ")
}

impl Chat {
    /// Whether the conversation's model is known to be small.
    pub async fn has_small_model(&self) -> bool {
        self.connection().await.is_ok_and(|connection| connection.borrow().is_small())
    }

    /// The words of the pages in the model's context that `fits`, each once, the newest message's first.
    fn page_words(&self, fits: impl Fn(&str) -> bool, max: usize) -> Vec<String> {
        let (nonce, history) = (self.head.borrow().nonce.clone(), self.history());
        let pages = history.iter().rev().flat_map(|logged| untrusted::contents(&nonce, logged.message.text()));
        let mut found: Vec<String> = Vec::new();
        for word in pages.flat_map(|page| page.split(|c: char| !c.is_alphanumeric() && c != '_')) {
            if found.len() < max && fits(word) && found.iter().all(|known| known != word) {
                found.push(word.into());
            }
        }
        found
    }

    /// The ids of the latest evidence in the model's context.
    pub fn evidence_in_sight(&self, max: usize) -> Vec<String> {
        self.page_words(|word| word.starts_with("ev_"), max)
    }

    /// What the user asked for in this run.
    pub fn task(&self) -> String {
        self.run(|run| run.task.clone())
    }

    /// The refs in the model's context.
    pub(super) fn refs_shown(&self) -> Vec<Ref> {
        let words = self.page_words(|word| word.starts_with('e') && word.parse::<Ref>().is_ok(), MAX_SHOWN_REFS);
        words.iter().filter_map(|word| word.parse().ok()).collect()
    }

    /// The refs in the model's context whose elements are still on the page.
    pub(crate) async fn refs_in_sight(&self) -> Vec<String> {
        let mut refs = self.refs_shown();
        // A page that cannot be asked, such as one behind a dialog, is taken to be as it was shown.
        if let Ok(cx) = gate::dispatch::enter(&self.env, &self.session, Spec::new("refs", Effect::Read, "").ask(), None)
            && let Ok(present) = page::present_refs(&cx, &refs).await
        {
            refs.retain(|shown| present.contains(shown));
        }
        refs.iter().take(MAX_REFS).map(Ref::to_string).collect()
    }
}
