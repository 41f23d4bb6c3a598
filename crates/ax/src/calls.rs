//! The page calls that answer with lines.

use protocol::{Ref, page_call};
use serde::{Deserialize, Serialize};

use crate::{Role, line::Line};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct GetSnapshot {
    pub root: Option<Ref>,
    /// Stop after about this many bytes.
    pub brief: Option<usize>,
    /// Find out which lines are on screen.
    pub locate: bool,
    /// The view will not be shown, so changes still count from the last one that was.
    pub peek: bool,
}
page_call!(GetSnapshot => Snapshot, "snapshot", Read);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Snapshot {
    pub title: String,
    pub lines: Vec<Line>,
    /// The root is a place from which the view goes on, rather than an element.
    #[serde(default)]
    pub onwards: bool,
    /// A limit cut the view short.
    pub partial: bool,
    /// Refs whose role or name is not the one last shown. They stay stale until [`MarkShown`](protocol::page::view::MarkShown).
    pub renamed: Vec<Ref>,
}

/// Ends an action, and counts the page as shown.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetChanges {
    /// Walk the whole page, rather than what is known to have changed.
    pub verify: bool,
}
page_call!(GetChanges => FrameChanges, "changes", Read);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FrameChanges {
    /// Between the last view and the action.
    pub earlier: Changes,
    pub effect: Changes,
    /// See [`Snapshot::renamed`].
    pub renamed: Vec<Ref>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Changes {
    pub lines: Vec<Change>,
    /// How many more there were.
    pub left_out: u32,
}

impl Changes {
    /// Whether anything has changed that does not do so all the time.
    pub fn matter(&self) -> bool {
        self.lines.iter().any(|change| change.kind != ChangeKind::Restless)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Change {
    pub kind: ChangeKind,
    pub line: Line,
    /// What a changed line was, or the line that a moved one now follows.
    pub other: Option<Line>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChangeKind {
    Added,
    Removed,
    Changed,
    Moved,
    /// The same line from new elements, which have new refs.
    Redrawn,
    /// A remark on what no line shows, such as the selection.
    Noted,
    /// The new text of something that keeps changing by itself, such as a clock.
    Restless,
}

/// Gives refs to parts that a view leaves out, so that each can be viewed alone.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetPlaces {
    pub places: Vec<Place>,
}
page_call!(GetPlaces => Vec<Option<Ref>>, "places", Read);

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Place {
    /// The nearest element, of this role if one is given, that holds both.
    Around { first: Ref, last: Ref, role: Option<Role> },
    /// The item that holds `next` and not `last`, and the items after it.
    Onwards { last: Ref, next: Ref },
}
