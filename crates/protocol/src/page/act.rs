//! The steps of a gesture within one frame.
//!
//! Every one of these calls returns at once. The background does the waiting, by asking again, so a call that is
//! stopped leaves nothing behind in the page that could act later.

use serde::{Deserialize, Serialize};

use super::{Target, edit::Format};
use crate::{
    Error, Ref,
    input::{InputEvent, Point},
    page_call,
};

/// Where the content module asks the background to hold a dialog that it has taken over. The request is made to the
/// page's own origin and never leaves the browser.
pub const DIALOG_PATH: &str = "/.tabwright-dialog";

/// The event, on the window, by which the debugger shows the content module a file input that is outside the document.
/// The input is its `relatedTarget`.
pub const CHOOSER_EVENT: &str = "tabwright-chooser";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TextMatch {
    Exact,
    Prefix,
    Contains,
}

impl TextMatch {
    /// The strictest way in which `text` matches `wanted`. Both must have been folded alike.
    pub fn between(text: &str, wanted: &str) -> Option<Self> {
        if text == wanted {
            Some(Self::Exact)
        } else if wanted.is_empty() {
            None
        } else if text.starts_with(wanted) {
            Some(Self::Prefix)
        } else {
            text.contains(wanted).then_some(Self::Contains)
        }
    }
}

/// Finds elements and gives them refs. The reply holds the best matches alone.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Locate {
    Selector(String),
    /// The text, and the loosest match to accept.
    Text(String, TextMatch),
    Point(Point),
    Focused,
    /// The button that submits this field's form.
    Submitter(Ref),
}
page_call!(Locate => Vec<Match>, "act.locate", Read);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Match {
    pub target: Ref,
    pub label: String,
    /// Lower is better. For a selector, 0 is visible and 1 is hidden.
    pub rank: u8,
    /// The option of a select that the text names.
    pub option: Option<String>,
    /// Set when the element is a frame: the point asked for, in that frame's viewport.
    pub inside: Option<Point>,
}

/// Scrolls an element into view and finds a point at which the pointer would reach it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Aim {
    pub target: Target,
    /// Tests this point alone, without scrolling.
    pub at: Option<Point>,
    /// `target` is a frame, and `at` lies in that frame's own viewport.
    pub through: bool,
    /// The element must be enabled, and a press that misses it is swallowed until [`CheckHit`].
    pub press: bool,
}
page_call!(Aim => Aimed, "act.aim", Read);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Aimed {
    /// Nothing suggests that the element is moving, so no second look is needed.
    pub at_rest: bool,
    pub label: String,
    pub at: Point,
    /// Why the element cannot be reached now. It may pass.
    pub obstacle: Option<Error>,
    /// The element is hidden, and `at` is on what may show it once the pointer is there.
    pub reveals: bool,
    /// A click would open a list that the browser draws itself.
    pub native_list: bool,
    pub editable: bool,
}

/// What the pointer has done since the last [`Aim`].
#[derive(Debug, Serialize, Deserialize)]
pub struct CheckHit {}
page_call!(CheckHit => Hit, "act.hit", Read);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hit {
    #[default]
    Nothing,
    Hovered,
    Pressed,
    /// The press landed elsewhere, and the page did not get it.
    Missed,
}

/// Delivers input as synthetic events, with the default actions that a browser would add.
#[derive(Debug, Serialize, Deserialize)]
pub struct Synthesize {
    pub events: Vec<InputEvent>,
}
page_call!(Synthesize => (), "act.synthesize", Input);

/// Starts noting what an action sets off besides changes to the DOM. Replies whether the page's world has the tap.
#[derive(Debug, Serialize, Deserialize)]
pub struct Arm {
    /// Goes with each request to [`DIALOG_PATH`], to tell which tab it is from. No page knows it.
    #[serde(default)]
    pub dialog_key: String,
}
page_call!(Arm => bool, "act.arm", Write);

/// Ends what [`Arm`] started.
#[derive(Debug, Serialize, Deserialize)]
pub struct Disarm {}
page_call!(Disarm => Aftermath, "act.disarm", Read);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Aftermath {
    /// The browser's validation messages, each after the label of its field.
    pub invalid: Vec<String>,
    /// The label of a file input whose chooser was held back.
    pub chooser: Option<String>,
    /// URLs that the page wanted in new tabs, which a pop-up blocker refuses to synthetic input.
    pub blocked_tabs: Vec<String>,
    pub hidden: bool,
    /// The label of the element that has the focus.
    pub focused: Option<String>,
    pub script: super::news::ScriptNotes,
}

/// Describes controls and reads their values. An element that is gone gives none.
#[derive(Debug, Serialize, Deserialize)]
pub struct ReadFields {
    pub targets: Vec<Ref>,
    /// Fails on a ref that is stale, as before an action.
    pub fresh: bool,
}
page_call!(ReadFields => Vec<Option<FieldState>>, "act.fields", Read);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FieldKind {
    /// A single-line input.
    Line,
    /// An input that offers suggestions as one types.
    Suggest,
    Area,
    /// A `contenteditable` editor.
    Rich,
    /// An editor that keeps its own document, and draws only the lines in view.
    Code,
    Select,
    /// A date, a time, a colour or a range, which takes a value but no text.
    Native,
    Checkbox,
    Radio,
    /// An ARIA combobox, listbox or radio group, whose options are clicked.
    Chooser,
    /// An ARIA slider or spin button, which is moved with keys.
    Stepper,
    File,
    #[default]
    Other,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct FieldState {
    pub label: String,
    pub kind: FieldKind,
    /// Not masked: if `secret`, it is for comparing alone.
    pub value: String,
    pub secret: bool,
    /// It looks like a field that answers typing with suggestions or results.
    pub may_suggest: bool,
    /// It looks like a field that builds its value from keys.
    pub wants_keys: bool,
    /// An editor in which Markdown means nothing.
    pub plain: bool,
    /// Those that an editor's text has.
    pub formats: Vec<Format>,
    pub read_only: bool,
    /// Its list is open.
    pub expanded: bool,
    /// The options of its list that have a tick.
    pub ticked: Vec<String>,
    /// For widgets that display a choice beside their input: the text there.
    pub beside: String,
    /// The browser's validation message.
    pub problem: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Caret {
    SelectAll,
    End,
    /// The element need not take text.
    Keep,
}

/// Scrolls to an element and focuses it. The reply is an obstacle, which may pass.
#[derive(Debug, Serialize, Deserialize)]
pub struct Focus {
    pub target: Ref,
    pub caret: Caret,
}
page_call!(Focus => Option<Error>, "act.focus", Write);

/// Changes a control from within the page.
#[derive(Debug, Serialize, Deserialize)]
pub struct Edit {
    pub target: Ref,
    pub edit: EditKind,
}
page_call!(Edit => Edited, "act.edit", Input);

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EditKind {
    /// Gives a select or a [`FieldKind::Native`] input its value.
    Assign(String),
    /// Replaces the selection in the element, which must have the focus. Line breaks never act as Enter.
    Insert(String),
    /// As `Insert`, with markup for an editor that takes it.
    Paste { text: String, html: String },
    /// Takes the focus away. Without `force` it only fires `change` where that would close a list or an editor.
    Leave { force: bool },
    /// Gives the focus back to the field that was left, unless it has gone elsewhere since.
    ComeBack,
    /// Selects and copies all of a [`FieldKind::Code`], and replies with that.
    ReadDocument,
    /// Takes back an editor's last edit.
    Undo,
    /// Gives an editor the content that it had at its last [`Focus`].
    Restore,
}

/// With more lines than this, text goes into a text area in one step and not as typing.
pub const MANY_LINES: usize = 50;

/// The value that the control should now hold, or an obstacle that may pass.
pub type Edited = Result<String, Error>;

/// Looks for an option of an ARIA widget among those that are drawn.
#[derive(Debug, Serialize, Deserialize)]
pub struct FindOption {
    pub target: Ref,
    pub value: String,
    /// This is the look before the widget is opened, so options on show belong to others.
    pub first: bool,
}
page_call!(FindOption => Options, "act.option", Read);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Options {
    pub found: Option<FoundOption>,
    /// The first few that are drawn or, with a match, those that hold its name.
    pub names: Vec<String>,
    /// The list was scrolled on, and may draw more.
    pub scrolled: bool,
    /// Without an exact match: a field that has appeared with the list, and so filters it.
    pub search: Option<Ref>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FoundOption {
    pub target: Ref,
    pub name: String,
    pub exact: bool,
    /// It is chosen, or only highlighted.
    pub selected: bool,
    /// It is chosen, and a click would undo that.
    pub ticked: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    #[default]
    Down,
    Left,
    Right,
    Top,
    Bottom,
}

impl Direction {
    pub fn is_sideways(self) -> bool {
        matches!(self, Self::Left | Self::Right)
    }
}

/// Scrolls the pane around `target` or, without one, the pane that a person would mean.
#[derive(Debug, Serialize, Deserialize)]
pub struct Scroll {
    pub target: Option<Target>,
    pub direction: Direction,
    /// CSS pixels. Without it, most of the pane's size.
    pub amount: Option<f64>,
    pub also_window: bool,
}
page_call!(Scroll => Vec<Scrolled>, "act.scroll", Read);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scrolled {
    /// The label of the pane, or none for the document.
    pub pane: Option<String>,
    pub moved: i32,
    pub position: i32,
    pub range: i32,
}

/// Turns the wheel over an element that the browser cannot scroll. Replies whether the page took it.
#[derive(Debug, Serialize, Deserialize)]
pub struct TurnWheel {
    pub target: Ref,
    /// Without it, the middle of the element.
    pub at: Option<Point>,
    pub right: f64,
    pub down: f64,
}
page_call!(TurnWheel => bool, "act.wheel", Input);

/// Whether a person could read this text in the document, in any case.
#[derive(Debug, Serialize, Deserialize)]
pub struct HasText {
    pub text: String,
}
page_call!(HasText => bool, "act.text", Read);

/// What leaving the document would lose.
#[derive(Debug, Serialize, Deserialize)]
pub struct CheckLeave {
    /// Asks the page's `beforeunload` handlers too.
    pub ask_page: bool,
}
page_call!(CheckLeave => Unsaved, "act.leave", Write);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unsaved {
    pub edited_fields: u32,
    pub files: u32,
    pub page_objects: bool,
}

/// Moves through the tab's history. Unlike the browser's buttons, this skips no entry.
#[derive(Debug, Serialize, Deserialize)]
pub struct Traverse {
    pub delta: i32,
}
page_call!(Traverse => (), "act.traverse", Write);

/// The text that a copy would take now.
#[derive(Debug, Serialize, Deserialize)]
pub struct PeekCopy {}
page_call!(PeekCopy => String, "act.copy", Read);

#[derive(Debug, Serialize, Deserialize)]
pub struct GetViewport {}
page_call!(GetViewport => Viewport, "act.viewport", Read);

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Viewport {
    pub width: f64,
    pub height: f64,
    pub pixel_ratio: f64,
    pub hidden: bool,
}

/// Which of `refs` share the smallest part of the page with `text`. One in another item of a list never does.
#[derive(Debug, Serialize, Deserialize)]
pub struct FindNearest {
    pub refs: Vec<Ref>,
    pub text: String,
}
page_call!(FindNearest => Vec<Ref>, "act.nearest", Read);
