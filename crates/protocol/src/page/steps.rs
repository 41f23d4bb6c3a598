//! What a workflow needs to know of a page: where an element stands, and what the page says.

use serde::{Deserialize, Serialize};

use super::Target;
use crate::{
    Ref,
    input::Point,
    page_call,
    safety::SecretKind,
    workflows::{Clicking, List},
};

/// The role of any element that is no control. It is named by its text.
pub const CLICKABLE: &str = "clickable";
/// The role of a row, a card or a column as a whole. It is named by its first text.
pub const AREA: &str = "area";
/// The role of a value that is named by the label before it.
pub const TEXT: &str = "text";

/// Where one element stands.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub target: Option<Ref>,
    /// The role and name of the nearest dialog, form, group or landmark around it.
    pub within: String,
    /// The heading of the nearest ancestor that has one.
    pub heading: String,
    /// The last heading before it, whatever that belongs to.
    pub above: String,
    /// Where a link leads.
    pub href: String,
    /// The text just before it.
    pub after: String,
    /// The first text in it, if it is a control without a name.
    pub shows: String,
    /// What it holds, if it is a field or a labelled text. Only a [`Survey`] says.
    pub value: String,
    pub disabled: bool,
    /// It is transparent, or parked outside the page.
    pub tucked_away: bool,
    /// It is in a row, a list item or an article.
    pub in_item: bool,
    /// From the inside out. A wrapper that adds nothing has none.
    pub rings: Vec<Ring>,
}

/// What an ancestor holds beyond the ring before it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Ring {
    pub texts: Vec<String>,
    /// The names of controls.
    pub labels: Vec<String>,
    /// It lies beyond the element's item or, without one, beyond what the element is `within`.
    pub outside: bool,
    /// It is part of the element's own row or card.
    pub in_card: bool,
}

/// An element just before it is used. Its twins are the others in the frame with its role and name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    pub role: String,
    pub name: String,
    pub secret: Option<SecretKind>,
    /// What a field holds, unless that is secret. A native checkbox holds `true` or `false`.
    pub value: String,
    pub place: Place,
    pub twins: Vec<Place>,
    pub look: Look,
    /// It is among the choices of a drop-down or a list box.
    pub in_list: bool,
    pub in_toolbar: bool,
    /// What the pointer went over to make it show. That sighting has no look.
    pub revealer: Option<Box<Sighting>>,
}

/// What a frame shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Look {
    pub url: String,
    pub texts: Vec<String>,
    /// Those of the texts that are in a status message, an alert or a dialog.
    pub announced: Vec<String>,
    pub headings: Vec<String>,
    /// Those that are in a status message or an alert, and may go by themselves.
    pub live: Vec<String>,
    /// Those that name a link or are a tip. They come and go with the pointer and the layout.
    pub incidental: Vec<String>,
    /// The names of the controls other than links. They are not among the texts.
    pub controls: Vec<String>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Sight {
    pub target: Target,
}
page_call!(Sight => Sighting, "steps.sight", Read);

/// Every visible element with this role and name.
#[derive(Debug, Serialize, Deserialize)]
pub struct Survey {
    pub role: String,
    pub name: String,
}
page_call!(Survey => Vec<Place>, "steps.survey", Read);

#[derive(Debug, Serialize, Deserialize)]
pub struct GetLook {}
page_call!(GetLook => Look, "steps.look", Read);

/// Starts or stops the reporting of what the user does. Stopping replies with a value that they were still typing.
#[derive(Debug, Serialize, Deserialize)]
pub struct Teach {
    pub on: bool,
}
page_call!(Teach => Option<Taught>, "steps.teach", Read);

/// One thing that the user did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Taught {
    pub deed: Deed,
    pub sighting: Sighting,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Deed {
    Click(Clicking),
    /// A click on something that does not look clickable. It counts only if it does something.
    Touch,
    /// Likewise, on an empty part of the page.
    ClickAway,
    /// The click before was the first half of a double click.
    Again,
    /// The click before began a drag, which ended on the sighted element.
    Drop,
    /// The value is empty for a secret field.
    Fill(String),
    /// An editor's words are as they were typed, but its formatting has changed to this.
    Restyle(String),
    Press(String),
    /// Without a role in its sighting, the files went to a hidden input.
    Upload,
    /// The page is being left by the address bar, a bookmark or the history.
    Leave,
    /// Something that no step can stand for.
    Unfit(String),
}

/// While it is on, a click only points an element out, which the next call replies with. It must be repeated every
/// second or so, or it goes off by itself.
#[derive(Debug, Serialize, Deserialize)]
pub struct AwaitPoint {
    pub on: bool,
}
page_call!(AwaitPoint => Option<Pointed>, "steps.point", Read);

/// One element, in each of the ways that it may be meant.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pointed {
    pub css: String,
    /// As something to act on.
    pub target: Option<Sighting>,
    /// As a field, or as a text with a label.
    pub value: Option<Sighting>,
    /// As part of a row.
    pub list: Option<List>,
}

/// The cells of each row.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReadList {
    pub list: List,
}
page_call!(ReadList => Vec<Vec<String>>, "steps.list", Read);

/// A point of the viewport at which a click meets no control, text or row.
#[derive(Debug, Serialize, Deserialize)]
pub struct FindEmptySpot {}
page_call!(FindEmptySpot => Option<Point>, "steps.empty_spot", Read);

/// The HTTP status with which the document came, or 0 if the browser does not say.
#[derive(Debug, Serialize, Deserialize)]
pub struct GetStatus {}
page_call!(GetStatus => u16, "steps.status", Read);
