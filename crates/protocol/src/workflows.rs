//! Workflows: recorded tasks that replay without a model.

mod runs;

use std::{collections::BTreeMap, fmt};

pub use runs::*;
use serde::{Deserialize, Serialize};

use crate::{SessionId, TabId, command, input::Button};

/// The value of each parameter, by name.
pub type Values = BTreeMap<String, String>;

/// Any text in a step, and the start URL, may hold `{{parameter}}`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Workflow {
    pub name: String,
    pub start_url: String,
    #[serde(default)]
    pub parameters: Vec<Parameter>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Parameter {
    pub name: String,
    /// Without one, every run must give a value.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub default: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    #[serde(flatten)]
    pub action: Action,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Locator>,
    #[serde(default, skip_serializing_if = "Expect::is_empty")]
    pub expect: Expect,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    Navigate {
        url: String,
    },
    Click(Clicking),
    /// A click on an empty part of the page, which closes a menu.
    ClickAway,
    Drag {
        to: Box<Locator>,
    },
    Hover,
    /// Any control. A checkbox takes `true` or `false`, and a select the label of an option.
    Fill {
        value: String,
    },
    Press {
        key: String,
    },
    /// Answers the JavaScript dialog that the step before opened.
    Dialog {
        accept: bool,
        /// What it must say. `*` stands for any text.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        message: Option<String>,
    },
    /// Asks the user for files, and gives them to the target.
    Upload,
    /// Goes on in another tab. The first is 1, and the others count on in the order in which they were opened.
    Tab {
        number: usize,
    },
    /// Puts the target's value into the results.
    Read {
        column: String,
    },
    /// Puts the rows of a list into the results. Its target, if it has one, leads to the next page.
    Collect {
        list: List,
    },
    /// What could not be recorded. A replay waits for the user to do it.
    Manual {
        what: String,
    },
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Clicking {
    #[serde(skip_serializing_if = "is_default")]
    pub button: Button,
    #[serde(skip_serializing_if = "is_default")]
    pub double: bool,
    /// The keys that are held, such as `Control+Shift`.
    #[serde(skip_serializing_if = "is_default")]
    pub holding: String,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A table, or a run of elements that are built alike.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct List {
    /// The CSS selector of its rows.
    pub rows: String,
    pub columns: Vec<Column>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    pub name: String,
    #[serde(flatten)]
    pub source: ColumnSource,
    /// What it held when it was recorded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub example: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ColumnSource {
    /// The cell under this heading of a table.
    Heading(String),
    /// The elements on the way from the row, each by its tag and first class: `div.body > a.title`.
    Path(String),
}

/// An element as a person would point it out. All that is given must hold, of exactly one element.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Locator {
    pub role: String,
    pub name: String,
    /// The host of its frame, where that is not the start URL's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The nearest dialog, form, group, row or landmark around it, such as `dialog Settings`. Empty for none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub within: Option<String>,
    /// The heading that it stands under.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub heading: Option<String>,
    /// Texts of its own row or card.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub near: Vec<String>,
    /// The labels of controls around it. One of them is enough.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub beside: Vec<String>,
    /// The text just before it, where nothing else tells it from a twin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// The first text in a control that has no name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shows: Option<String>,
    /// One text of its row or card, whatever else that holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<String>,
    /// What the pointer must be over for it to show.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hover: Option<Box<Locator>>,
}

/// What must follow a step. `*` stands for any text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Expect {
    /// The address of the target's frame, without query and fragment. A bare path is on the start URL's origin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// A line of text that appears.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    /// A line of text that goes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gone: Option<String>,
}

impl Expect {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} \"{}\"", self.role, self.shows.as_ref().unwrap_or(&self.name))?;
        if let Some(text) = self.row.as_ref().or(self.after.as_ref()).or(self.near.first()) {
            write!(f, " near \"{text}\"")?;
        }
        match &self.heading {
            Some(heading) if self.near.first() != Some(heading) => write!(f, " under \"{heading}\""),
            _ => Ok(()),
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let target = self.target.as_ref().map_or_else(|| "the page".into(), Locator::to_string);
        match &self.action {
            Action::Navigate { url } => write!(f, "go to {url}"),
            Action::Click(Clicking { button, double, holding }) => {
                let verb = match (button, double) {
                    (Button::Right, _) => "right-click",
                    (Button::Middle, _) => "middle-click",
                    (Button::Left, true) => "double-click",
                    (Button::Left, false) => "click",
                };
                write!(f, "{verb} {target}{}{holding}", if holding.is_empty() { "" } else { " with " })
            }
            Action::ClickAway => f.write_str("click on an empty part of the page"),
            Action::Drag { to } => write!(f, "drag {target} to {to}"),
            Action::Upload => write!(f, "upload files to {target}"),
            Action::Tab { number } => write!(f, "go on in tab {number}"),
            Action::Read { column } => write!(f, "read {target} as \"{column}\""),
            Action::Collect { .. } if self.target.is_none() => f.write_str("collect the list"),
            Action::Collect { .. } => write!(f, "collect the list, page after page by {target}"),
            Action::Manual { what } => write!(f, "wait for you to do this by hand: {what}"),
            Action::Hover => write!(f, "hover over {target}"),
            Action::Fill { value } => write!(f, "fill {target} with \"{value}\""),
            Action::Press { key } => write!(f, "press {key} in {target}"),
            Action::Dialog { accept, message } => {
                f.write_str(if *accept { "accept the dialog" } else { "dismiss the dialog" })?;
                message.iter().try_for_each(|message| write!(f, " \"{message}\""))
            }
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedWorkflow {
    pub id: String,
    pub workflow: Workflow,
    /// The steps as they were mended in a replay, on offer until [`SettleMend`].
    pub mended: Option<Vec<Step>>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ListWorkflows {}
command!(ListWorkflows => Vec<SavedWorkflow>, "workflows.list", Panel);

/// Adds a workflow, or replaces the one with `id`.
#[derive(Debug, Serialize, Deserialize)]
pub struct SaveWorkflow {
    pub id: Option<String>,
    pub workflow: Workflow,
}
command!(SaveWorkflow => SavedWorkflow, "workflows.save", Panel);

/// Makes a workflow of the latest run in a conversation that acted on a page.
#[derive(Debug, Serialize, Deserialize)]
pub struct SaveRun {
    pub conversation: SessionId,
    pub name: String,
}
command!(SaveRun => SavedWorkflow, "workflows.save_run", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct DeleteWorkflow {
    pub id: String,
}
command!(DeleteWorkflow => (), "workflows.delete", Panel);

/// Replies with the text of the file.
#[derive(Debug, Serialize, Deserialize)]
pub struct ExportWorkflow {
    pub id: String,
}
command!(ExportWorkflow => String, "workflows.export", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct ImportWorkflow {
    pub base64: String,
}
command!(ImportWorkflow => SavedWorkflow, "workflows.import", Panel);

/// Takes the mended steps, or throws them away.
#[derive(Debug, Serialize, Deserialize)]
pub struct SettleMend {
    pub id: String,
    pub accept: bool,
}
command!(SettleMend => (), "workflows.settle_mend", Panel);

/// Records what the user does in a tab.
#[derive(Debug, Serialize, Deserialize)]
pub struct StartTeaching {
    pub tab: TabId,
    pub name: String,
}
command!(StartTeaching => (), "workflows.teach_start", Panel);

/// Replies with the workflow, unless it is discarded.
#[derive(Debug, Serialize, Deserialize)]
pub struct EndTeaching {
    #[serde(default)]
    pub discard: bool,
}
command!(EndTeaching => Option<SavedWorkflow>, "workflows.teach_end", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct GetTeaching {}
command!(GetTeaching => Option<Teaching>, "workflows.teaching", Panel);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Teaching {
    pub name: String,
    pub tab: TabId,
    pub steps: usize,
    /// The latest step, in words.
    #[serde(default)]
    pub latest: String,
    /// What will not replay as it was done.
    #[serde(default)]
    pub warnings: Vec<String>,
    /// What the user's next click points out.
    #[serde(default)]
    pub pointing: Option<Pointing>,
    /// The latest step collects a list, and has no pager yet.
    #[serde(default)]
    pub may_page: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pointing {
    /// A value to read.
    Value,
    /// Any row of a list to collect.
    List,
    /// The control that leads to that list's next page.
    Pager,
}

/// Has the user's next click point something out instead of acting on the page. None calls that off.
#[derive(Debug, Serialize, Deserialize)]
pub struct PointWhileTeaching {
    pub at: Option<Pointing>,
}
command!(PointWhileTeaching => (), "workflows.teach_point", Panel);

/// Replies with the workflow in which `text`, as of the step at `step`, is the parameter `name`. It saves nothing.
#[derive(Debug, Serialize, Deserialize)]
pub struct MakeParameter {
    pub workflow: Workflow,
    /// Counts from 0.
    pub step: usize,
    pub text: String,
    pub name: String,
}
command!(MakeParameter => Workflow, "workflows.make_parameter", Panel);

/// Whether the conversation's latest run is worth saving, and has not been saved.
#[derive(Debug, Serialize, Deserialize)]
pub struct OffersSaving {
    pub conversation: SessionId,
}
command!(OffersSaving => bool, "workflows.offers_saving", Panel);

/// A stored record that cannot be read. It can be deleted by its id.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Damaged {
    pub id: String,
    pub reason: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ListDamagedWorkflows {}
command!(ListDamagedWorkflows => Vec<Damaged>, "workflows.damaged", Panel);
