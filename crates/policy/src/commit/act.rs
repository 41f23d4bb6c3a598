//! The kinds of thing that an action can do, and the words for them.

use protocol::receipt::Consequence;

use super::words::{ACCESS, DELETING, DELETING_ALONE, HANDING_OVER, PAYING, SAVING, SENDING, Words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Act {
    /// Saves one record, or does something unknown.
    Save,
    /// Sends to people, or publishes.
    Send,
    Delete,
    /// Changes who has access.
    Access,
    /// Changes many records.
    Bulk,
    /// The page warns of it, the model says that it is grave, or a patch may have disguised it.
    Risk,
    Pay,
}

impl Act {
    pub fn consequence(self) -> Consequence {
        match self {
            Self::Save => Consequence::Ordinary,
            Self::Pay => Consequence::Money,
            Self::Send | Self::Delete | Self::Access | Self::Bulk | Self::Risk => Consequence::Grave,
        }
    }

    /// The gravest act that any of the words name.
    pub(super) fn named_in(words: &Words) -> Option<Self> {
        LISTS.into_iter().find(|(_, list)| words.say(list)).map(|(act, _)| act).or(Self::alone(words))
    }

    /// The act that the first words command.
    pub(super) fn commanded_by(words: &Words) -> Option<Self> {
        LISTS.into_iter().find(|(_, list)| words.open_with(list)).map(|(act, _)| act).or(Self::alone(words))
    }

    fn alone(words: &Words) -> Option<Self> {
        words.are(DELETING_ALONE).then_some(Self::Delete)
    }

    pub(super) fn is_grave(&self) -> bool {
        *self != Self::Save
    }
}

const LISTS: [(Act, &str); 6] = [
    (Act::Access, HANDING_OVER),
    (Act::Pay, PAYING),
    (Act::Delete, DELETING),
    (Act::Access, ACCESS),
    (Act::Send, SENDING),
    (Act::Save, SAVING),
];
