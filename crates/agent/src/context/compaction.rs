//! Keeping a conversation within the model's window.
//!
//! Old messages give way to a brief that is built from the conversation's entries and notes. No model writes it, so
//! it costs nothing, cannot lose the task, and cannot turn a page's words into the user's.

use llm::{Message, Model};
use protocol::{
    Result, bail,
    chat::{Body, Entry, Notice, StepStatus},
    text::clip,
};

use super::{Prefix, digest, message_tokens, tokens, untrusted};
use crate::{Chat, chat::records::Logged};

const MAX_RESULT_CHARS: usize = 25_000;
/// A page view shorter than this is of no use.
const MIN_RESULT_CHARS: usize = 600;

impl Chat {
    /// The guessed tokens that messages may take.
    fn room(&self, model: &Model, prefix: &Prefix) -> usize {
        self.gauge.get().budget(model).saturating_sub(prefix.tokens())
    }

    /// Lets one result take about two fifths of the room, at three characters a token.
    pub(crate) fn size_results(&self, model: &Model, prefix: &Prefix) {
        self.session.result_chars.set((self.room(model, prefix) * 6 / 5).clamp(MIN_RESULT_CHARS, MAX_RESULT_CHARS));
    }

    /// Drops old messages and then cuts page text, until the next request fits.
    pub(crate) async fn fit(&self, model: &Model, prefix: &Prefix) -> Result<()> {
        self.limit_images(model);
        let room = self.room(model, prefix);
        let brief_lost = self.head.borrow().seen.brief_lost;
        if brief_lost {
            self.replace_with_brief(0, room).await;
        }
        if size(&self.history()) > room {
            self.compact_within(room).await;
        }
        if size(&self.history()) <= room {
            return Ok(());
        }
        let mut history = self.history().clone();
        let nonce = self.head.borrow().nonce.clone();
        let mut max = history.iter().map(|logged| logged.message.text().len()).max().unwrap_or(0);
        while size(&history) > room {
            if max < MIN_RESULT_CHARS / 4 {
                bail!(
                    LimitExceeded,
                    "The task and the tools do not fit the context of {} ({} tokens). Shorten the message, choose a smaller tier, or give the model a larger context.",
                    model.name(),
                    model.context()
                );
            }
            max = max * 4 / 5;
            // The brief's notes are cut last of all.
            let spared = usize::from(max >= MIN_RESULT_CHARS && history.first().is_some_and(is_brief));
            history[spared..].iter_mut().for_each(|logged| shorten(&nonce, &mut logged.message, max));
        }
        self.rewrite_history(history);
        self.head.borrow_mut().seen.view = 0;
        Ok(())
    }

    /// Replaces all but the latest messages with the brief. Returns whether there was anything to drop.
    pub async fn compact(&self) -> bool {
        let size = size(&self.history());
        self.compact_within(size.min(20_000)).await
    }

    async fn compact_within(&self, room: usize) -> bool {
        let start = self.tail_start(room * 2 / 5);
        if start > 0 {
            self.replace_with_brief(start, room).await;
        }
        start > 0
    }

    /// Where the newest messages that fit `room` start. The latest turn or user message is always among them, and a
    /// call is never parted from its result.
    fn tail_start(&self, room: usize) -> usize {
        let (history, entries) = (self.history(), self.entries());
        let is_users =
            |seq: u32| entries.iter().any(|entry| entry.seq == seq && matches!(entry.body, Body::User { .. }));
        let mut starts = (1..history.len()).rev().filter(|&at| match history[at].message {
            Message::Assistant(_) => true,
            Message::User { .. } => history[at - 1].seq != history[at].seq && is_users(history[at].seq),
            Message::Result { .. } => false,
        });
        let latest = starts.next().unwrap_or(0);
        starts.take_while(|at| size(&history[*at..]) <= room).last().unwrap_or(latest)
    }

    /// Puts the brief, and the notes that apply now, in the place of the first `count` messages.
    async fn replace_with_brief(&self, count: usize, room: usize) {
        let end = self.history().get(count).map_or(u32::MAX, |first_kept| first_kept.seq);
        let brief = gate::scrub(&self.env, &self.brief(end, room)).await;
        let notes = self.gather_notes().await;
        // Nothing below waits, so a Stop cannot leave the context half rewritten.
        let seq = self.post(Body::Notice(Notice::Compacted));
        let brief = Logged { seq, message: Message::user(format!("{brief}\n\n{}", notes.join("\n\n"))) };
        let history = [brief].into_iter().chain(self.history().iter().skip(count).cloned()).collect();
        self.rewrite_history(history);
        let seen = &mut self.head.borrow_mut().seen;
        (seen.view, seen.notes, seen.brief_lost) = (0, notes.iter().map(digest).collect(), false);
    }

    /// What the model must know of the entries before `end`.
    fn brief(&self, end: u32, room: usize) -> String {
        let entries = self.entries();
        let entries: Vec<_> = entries.iter().filter(|entry| entry.seq < end).collect();
        let task_seq = self.run(|run| Some(run.first_seq)).unwrap_or(end);
        let notes = &self.session.notes;
        let notes = notes.borrow();
        let mut parts = vec![BRIEF.to_owned(), user_messages(&entries, task_seq, room / 8)];
        parts.extend(notes.plan.as_ref().map(|plan| format!("The plan:\n{}", plan.lines())));
        if !notes.scratchpad.is_empty() {
            parts.push(format!("Your scratchpad:\n{}", self.wrap(&notes.scratchpad)));
        }
        if !notes.ledger.is_empty() {
            let open = within(room / 12, notes.ledger.iter().filter(|row| row.status.is_open()).map(|row| row.line()));
            parts.push(format!(
                "Items: {}. progress_read lists them. Open ones:\n{}",
                notes.counts(),
                self.wrap(&open.join("\n"))
            ));
        }
        let mut steps = within((room / 8).min(4000), entries.iter().rev().filter_map(|entry| line(entry)));
        if !steps.is_empty() {
            steps.reverse();
            parts.push(format!("Your latest steps, which are not to be repeated:\n{}", self.wrap(&steps.join("\n"))));
        }
        parts.join("\n\n")
    }
}

const BRIEF: &str =
    "Older messages were dropped to save room. This is what remains of them. Read the page again if you need it.";

fn is_brief(logged: &Logged) -> bool {
    logged.message.text().starts_with(BRIEF)
}

fn size(history: &[Logged]) -> usize {
    history.iter().map(|logged| message_tokens(&logged.message)).sum()
}

fn shorten(nonce: &str, message: &mut Message, max: usize) {
    if let Message::User { text, images } | Message::Result { text, images, .. } = message {
        untrusted::shorten(nonce, text, max);
        if max < MIN_RESULT_CHARS && !std::mem::take(images).is_empty() {
            text.push_str("\n[An image was left out to fit the context.]");
        }
    }
}

/// The task and all that followed it in full, then as many older messages as fit, the very first above all.
fn user_messages(entries: &[&Entry], task_seq: u32, room: usize) -> String {
    let said = entries.iter().filter_map(|entry| match &entry.body {
        Body::User { text, .. } => Some((entry.seq, text.as_str())),
        _ => None,
    });
    let (current, older): (Vec<_>, Vec<_>) = said.partition(|(seq, _)| *seq >= task_seq);
    let older: Vec<_> = older.into_iter().map(|(_, text)| clip(text, room.max(200)).into_owned()).collect();
    let recent = within(room, older.iter().skip(1).rev().cloned());
    let all = older
        .first()
        .into_iter()
        .chain(recent.iter().rev())
        .map(String::as_str)
        .chain(current.into_iter().map(|(_, text)| text));
    all.map(|text| format!("The user said: {text}")).collect::<Vec<_>>().join("\n")
}

fn line(entry: &Entry) -> Option<String> {
    let line = match &entry.body {
        Body::Assistant { text, .. } if !text.is_empty() => format!("You said: {}", clip(text, 400)),
        Body::Step(step) if step.status != StepStatus::Skipped => {
            format!(
                "{} {} {} → {}",
                step.tool,
                clip(&step.args.to_string(), 100),
                step.subject,
                clip(&step.detail, 120)
            )
        }
        _ => return None,
    };
    Some(line.replace('\n', " "))
}

/// The first of `lines` that fit `room` tokens together.
fn within(room: usize, lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut used = 0;
    lines
        .take_while(|line| {
            used += tokens(line);
            used <= room
        })
        .collect()
}
