//! What an action will do, judged from all that the page shows, and the card that says so.

mod act;
mod amounts;
mod card;
mod control;
mod cover;
pub mod request;
mod sql;
mod words;

pub use act::Act;
pub use card::{append, card, deed, dialog_card, fingerprint, row_fingerprint, step};
pub use control::{act_of, submitted_form, typed_fields};
pub use cover::{Approved, Series};
use words::{WARNING, Words};

/// Input that can set a control off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    Click,
    Enter,
    /// Shift+Enter, which breaks the line in an editor and is Enter anywhere else.
    ShiftEnter,
    /// Enter with Control, Meta or Alt, which sends in most editors.
    SendChord,
    Space,
    Delete,
}

/// What accepting a JavaScript dialog with this message does. None if it is harmless.
pub fn act_of_dialog(message: &str, finance: bool) -> Option<Act> {
    if finance {
        return Some(Act::Pay);
    }
    let words = Words::of(message);
    asked_in(&words).or(words.say("sure,create").then_some(Act::Save))
}

/// What a question asks for.
fn asked_in(question: &Words) -> Option<Act> {
    let named = Act::named_in(question);
    named.filter(Act::is_grave).or(question.say(WARNING).then_some(Act::Risk)).or(named)
}

/// The model's word can make an act grave, and never less so.
pub fn with_hint(act: Option<Act>, says_grave: bool) -> Option<Act> {
    act.filter(Act::is_grave).or(says_grave.then_some(Act::Risk)).or(act)
}

#[cfg(test)]
mod tests;
