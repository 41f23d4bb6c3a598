//! Taking in a message from the user.

use std::rc::Rc;

use protocol::{
    Result, bail,
    chat::{Body, Context},
    prompts::{Answer, Question},
    text::clip,
};
use runtime::ports::Write;

use super::{
    Chat,
    records::{Input, Pictures, Seen, StoredEntry, Words, key},
    words::Index,
};

const MAX_TEXT_BYTES: usize = 400_000;
const MAX_CONTEXT_ITEMS: usize = 20;
const TITLE_CHARS: usize = 80;

impl Chat {
    /// Starts a run, or steers the one that is going. `typed` says that a person wrote `text`: only then does it
    /// bring the sites that it names into reach.
    pub async fn send(self: &Rc<Self>, text: &str, mut context: Vec<Context>, typed: bool) -> Result<()> {
        check(text, &context)?;
        // Conversations are exported, so a secret is taken out before it is stored.
        let text = &gate::scrub(&self.env, text).await;
        for item in &mut context {
            if let Context::Selection { text, url } = item {
                *text = gate::scrub_from(&self.env, url, text).await;
            }
        }
        let question = self.env.open_prompts().into_iter().find(|prompt| prompt.session == self.id());
        if let Some(prompt) =
            question.filter(|prompt| typed && context.is_empty() && matches!(prompt.question, Question::Clarify { .. }))
        {
            self.post_user(text, Vec::new());
            return self.env.answer_prompt(&prompt.id, Answer::Text { text: text.into() });
        }
        let mut labels = Vec::new();
        for item in &context {
            labels.push(self.label(item).await);
        }
        let seq = self.post_user(text, labels);
        self.write(Write::put(&key(self.id(), seq), &Input { typed, context }));
        self.head.borrow_mut().inbox.push(seq);
        self.carry_on(text, seq);
        if typed {
            self.withdraw_cards(text);
        }
        self.flush().await
    }

    /// A message under an open card is a correction, so what the card shows is no longer wanted.
    fn withdraw_cards(&self, text: &str) {
        for prompt in self.env.open_prompts() {
            if prompt.session == self.id()
                && !matches!(prompt.question, Question::Clarify { .. } | Question::Handover { .. })
            {
                self.env.answer_prompt(&prompt.id, Answer::Text { text: text.into() }).ok();
            }
        }
    }

    pub(crate) fn post_user(&self, text: &str, context: Vec<String>) -> u32 {
        let mut head = self.head.borrow_mut();
        if head.title.is_empty() {
            let line =
                text.lines().chain(context.iter().map(String::as_str)).map(str::trim).find(|line| !line.is_empty());
            head.title = clip(line.unwrap_or_default(), TITLE_CHARS).into();
        }
        drop(head);
        self.post(Body::User { text: text.into(), context })
    }

    async fn label(&self, item: &Context) -> String {
        let label = match item {
            Context::Selection { text, .. } => format!("“{}”", clip(text.trim(), 60)),
            Context::Tab { tab } => {
                self.env.ports.tabs.get(*tab).await.map_or_else(|_| format!("Tab {tab}"), |tab| tab.title)
            }
            Context::File { name, .. } => name.clone(),
        };
        clip(&label, TITLE_CHARS).into()
    }

    /// Makes way for `text` in place of the user entry `seq`, whose context it gets if it has none of its own. Returns
    /// whether the text counts as typed: trying a program's text again does not make it the user's own.
    pub async fn replace_from(self: &Rc<Self>, seq: u32, text: &str, context: &mut Vec<Context>) -> Result<bool> {
        let old = self.entries().iter().find(|entry| entry.seq == seq).map(|entry| entry.body.clone());
        let unedited = matches!(old, Some(Body::User { text: old, .. }) if old == text);
        if !unedited {
            check(text, context)?;
        }
        let replaced = self.rewind(seq).await?;
        if context.is_empty() {
            *context = replaced.context;
        }
        Ok(replaced.typed || !unedited)
    }

    /// Drops the user entry `seq` and all after it, and returns what came with it.
    async fn rewind(self: &Rc<Self>, seq: u32) -> Result<Input> {
        if !self.entries().iter().any(|entry| entry.seq == seq && matches!(entry.body, Body::User { .. })) {
            bail!(NotFound, "That message is no longer in the conversation. Send it as a new one.");
        }
        self.flush().await?;
        let input =
            self.records().get(&key(self.id(), seq)).await?.unwrap_or(Input { typed: true, context: Vec::new() });
        self.stop();
        for entry in self.entries.borrow_mut().extract_if(.., |entry| entry.seq >= seq) {
            self.write(Write::delete::<StoredEntry>(&key(self.id(), entry.seq)));
            self.write(Write::delete::<Input>(&key(self.id(), entry.seq)));
            self.write(Write::delete::<Pictures>(&key(self.id(), entry.seq)));
        }
        self.write(Write::delete::<Words>(self.id()));
        self.index.replace(Index::of(None, &self.entries()));
        let kept = self.history().iter().take_while(|logged| logged.seq < seq).cloned().collect();
        self.rewrite_history(kept);
        let mut head = self.head.borrow_mut();
        head.inbox.retain(|waiting| *waiting < seq);
        head.last_task = None;
        let brief_lost =
            self.history().is_empty() && self.entries().iter().any(|entry| matches!(entry.body, Body::End { .. }));
        head.seen = Seen { model: std::mem::take(&mut head.seen.model), brief_lost, ..Seen::default() };
        if self.entries().is_empty() {
            head.title.clear();
        }
        self.reload();
        Ok(input)
    }
}

fn check(text: &str, context: &[Context]) -> Result<()> {
    if text.trim().is_empty() && context.is_empty() {
        bail!(InvalidArgument, "The message is empty. Type what you want done.");
    }
    let too_long = |item: &Context| matches!(item, Context::Selection { text, .. } if text.len() > MAX_TEXT_BYTES);
    if text.len() > MAX_TEXT_BYTES || context.iter().any(too_long) {
        bail!(
            LimitExceeded,
            "The message or its selection is longer than 400 KB. Shorten it, or attach the text as a file."
        );
    }
    if context.len() > MAX_CONTEXT_ITEMS {
        bail!(LimitExceeded, "A message takes at most {MAX_CONTEXT_ITEMS} tabs and files. Remove some.");
    }
    Ok(())
}
