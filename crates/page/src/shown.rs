//! What follows from showing refs to a caller.

use ax::print::{Printed, head};
use gate::Cx;
use protocol::{Ref, page::view::MarkShown, text::clip};
use runtime::{Session, ports::Frame};

use crate::{refs::SUBFRAME_DEADLINE_MS, state};

/// A session forgets its labels when it has this many.
const MAX_LABELS: usize = 5_000;

/// Such as `button "Send"`. It names a step while it runs or waits for a card, and when it fails.
pub fn last_shown(session: &Session, target: Ref) -> Option<String> {
    state::session(session).labels.borrow().get(&target).cloned()
}

/// For each frame, the refs whose role or name has changed since they were shown.
#[derive(Default)]
pub(super) struct Renamed(Vec<(Frame, Vec<Ref>)>);

impl Renamed {
    pub fn add(&mut self, frame: &Frame, refs: Vec<Ref>) {
        if !refs.is_empty() {
            self.0.push((frame.clone(), refs));
        }
    }

    /// Makes those usable again that `printed`, which the caller is about to get, shows as they now are.
    pub async fn shown_in(self, cx: &Cx, printed: &Printed) {
        for (frame, renamed) in self.0 {
            let refs: Vec<_> = printed.refs().filter(|it| renamed.binary_search(it).is_ok()).collect();
            if !refs.is_empty() {
                // If this fails the refs stay stale, which is safe.
                cx.page_within(SUBFRAME_DEADLINE_MS, &frame, &MarkShown { refs }).await.ok();
            }
        }
        keep_labels(cx, printed).await;
    }
}

async fn keep_labels(cx: &Cx, printed: &Printed) {
    let mentions = &printed.mentions[..printed.mentions.len().min(MAX_LABELS)];
    // Steps are stored, so a name must lose its secrets as the result does.
    let names = cx.scrub(&mentions.iter().map(|it| it.name.as_str()).collect::<Vec<_>>().join("\n")).await;
    if names.split('\n').count() != mentions.len() {
        return;
    }
    let mut labels = state::session(&cx.session).labels.borrow_mut();
    if labels.len() >= MAX_LABELS {
        labels.clear();
    }
    for (mention, name) in mentions.iter().zip(names.split('\n')) {
        labels.insert(mention.target, head(mention.role, &clip(name, 160), None));
    }
}
