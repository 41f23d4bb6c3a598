//! The lines of a view, as they travel from the page. Their text is the page's own: [`print`](crate::print) escapes it.
//!
//! A large page has tens of thousands, so their JSON has short keys and leaves out defaults.

use std::{
    hash::{Hash, Hasher},
    rc::Rc,
};

use protocol::Ref;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{Role, escape::clean};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Line {
    #[serde(rename = "k", skip_serializing_if = "is_default")]
    pub kind: Kind,
    #[serde(rename = "p", serialize_with = "write_parts", deserialize_with = "read_parts")]
    pub parts: Rc<[Part]>,
    #[serde(rename = "d", skip_serializing_if = "is_default")]
    pub depth: u8,
    #[serde(rename = "m", skip_serializing_if = "is_default")]
    pub marker: Marker,
    #[serde(rename = "l", skip_serializing_if = "is_default")]
    pub layer: Layer,
    /// Known only if the walk was asked to find out.
    #[serde(rename = "s", skip_serializing_if = "is_default")]
    pub on_screen: bool,
    /// Comes from an element that keeps changing by itself.
    #[serde(skip)]
    pub restless: bool,
    #[serde(skip)]
    pub origin: Origin,
    /// Starts an item of several lines, so it is not run together with the line before.
    #[serde(skip)]
    pub opens: bool,
}

/// What the walk must know of a line when it comes to shape the elements around it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Plain,
    Preformatted,
    /// A small picture that may have a listener of its own.
    Icon,
    /// A row with this `aria-rowindex`.
    Row(i32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Kind {
    /// Prose, perhaps with links.
    #[default]
    Text,
    /// Links and nothing else.
    Link,
    /// Controls and nothing else.
    Control,
    Heading(u8),
    /// All of an item of a list or a board: its text and its controls.
    Item,
    /// A table cell that has not joined its row yet.
    Cell,
    /// Cells, between [`Part::Border`]s. The row's own ref and states follow the last.
    Row,
    /// The head of the deeper lines that follow. Its one part is a [`Control`].
    Container,
    /// A frame whose content has not been put in yet.
    Frame,
    /// What Tabwright says about the page.
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Part {
    #[serde(rename = "t")]
    Text(String),
    #[serde(rename = "c")]
    Control(Control),
    /// The name of a picture.
    #[serde(rename = "i")]
    Image(String),
    /// Struck text starts or ends.
    #[serde(rename = "~")]
    Strike,
    /// Stands before each cell of a row, and after the last.
    #[serde(rename = "|")]
    Border,
}

/// Anything that is shown by its role: a control, a link, a container or a frame.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Control {
    #[serde(rename = "r")]
    pub role: Role,
    #[serde(rename = "n", default, skip_serializing_if = "String::is_empty")]
    pub name: String,
    /// The words on the control, where its name has more: "Edit" for "Edit Spring sale".
    #[serde(rename = "w", default, skip_serializing_if = "String::is_empty")]
    pub caption: String,
    /// Landmarks and meters have none.
    #[serde(rename = "e", default, serialize_with = "write_target")]
    pub target: Option<Ref>,
    #[serde(rename = "s", default, skip_serializing_if = "Vec::is_empty")]
    pub states: Vec<State>,
}

/// What is said of a control after its ref.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum State {
    Checked,
    Mixed,
    Pressed,
    Selected,
    Current,
    Expanded,
    Collapsed,
    Disabled,
    Readonly,
    Required,
    Invalid,
    Multiple,
    Modal,
    Unread,
    /// An item whose text is bolder than its list's.
    Bold,
    Inert,
    /// A canvas.
    Drawn,
    /// Of an input, where the role does not tell it.
    Type(String),
    Value(String),
    /// The characters in a value that is not shown whole.
    Length(u32),
    Placeholder(String),
    Min(String),
    Max(String),
    /// What is drawn on the control, where its name does not say it.
    Text(String),
    /// A clue to the purpose of a control without a name.
    Hint(String),
    Options {
        shown: Vec<Choice>,
        more: u32,
    },
    /// How far a pane is scrolled along one axis, and whether it hides content before and after what it shows.
    Scroll {
        vertical: bool,
        percent: u32,
        before: bool,
        after: bool,
    },
}

/// An option of a `<select>`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Choice {
    pub label: String,
    pub disabled: bool,
}

/// What is in front comes first in a view.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Layer {
    #[default]
    Page,
    /// A dialog that leaves the page usable, or a fixed box that fills the viewport.
    Overlay,
    Modal,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Marker {
    #[default]
    None,
    Dash,
    Number(i32),
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn write_parts<S: Serializer>(parts: &Rc<[Part]>, serializer: S) -> Result<S::Ok, S::Error> {
    parts[..].serialize(serializer)
}

fn read_parts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Rc<[Part]>, D::Error> {
    Vec::deserialize(deserializer).map(Rc::from)
}

/// As a number, since the formatting machinery is slow in the content module's JavaScript form.
fn write_target<S: Serializer>(target: &Option<Ref>, serializer: S) -> Result<S::Ok, S::Error> {
    target.map(|target| target.0).serialize(serializer)
}

impl Control {
    pub fn new(role: Role, name: &str, target: Option<Ref>) -> Self {
        Self { role, name: clean(name), caption: String::new(), target, states: Vec::new() }
    }

    pub fn with(self, states: Vec<State>) -> Self {
        Self { states, ..self }
    }

    /// Adds those that it does not have.
    pub fn add_states(&mut self, states: impl IntoIterator<Item = State>) {
        for state in states {
            if !self.states.contains(&state) {
                self.states.push(state);
            }
        }
    }
}

impl Part {
    /// About how many bytes it takes in print.
    pub fn weight(&self) -> usize {
        let of_state = |state: &State| match state {
            State::Value(text) | State::Placeholder(text) | State::Text(text) | State::Hint(text) => text.len() + 9,
            State::Options { shown, .. } => shown.iter().map(|choice| choice.label.len() + 2).sum::<usize>() + 9,
            _ => 9,
        };
        match self {
            Self::Text(text) => text.len(),
            Self::Image(name) => name.len() + 3,
            Self::Strike | Self::Border => 2,
            Self::Control(Control { role, name, states, .. }) => {
                let frame = if *role == Role::Link { 7 } else { role.as_str().len() + 9 };
                frame + name.len() + states.iter().map(of_state).sum::<usize>()
            }
        }
    }
}

pub fn weight(parts: &[Part]) -> usize {
    parts.iter().map(Part::weight).sum()
}

impl Line {
    pub fn new(kind: Kind, parts: impl Into<Rc<[Part]>>) -> Self {
        Self { kind, parts: parts.into(), ..Self::default() }
    }

    /// A line of one control, or the head of a container.
    pub fn of(kind: Kind, control: Control) -> Self {
        Self::new(kind, [Part::Control(control)])
    }

    pub fn note(text: impl Into<String>) -> Self {
        Self::new(Kind::Note, [Part::Text(text.into())])
    }

    /// What has a ref, in order.
    pub fn controls(&self) -> impl Iterator<Item = &Control> {
        self.parts.iter().filter_map(|part| match part {
            Part::Control(control) if control.target.is_some() => Some(control),
            _ => None,
        })
    }

    pub fn has_ref(&self) -> bool {
        self.controls().next().is_some()
    }

    /// The container that the line opens.
    pub fn container(&self) -> Option<&Control> {
        self.sole(Kind::Container)
    }

    /// The frame that the line stands for.
    pub fn frame(&self) -> Option<&Control> {
        self.sole(Kind::Frame)
    }

    fn sole(&self, kind: Kind) -> Option<&Control> {
        match self.parts.first() {
            Some(Part::Control(control)) if self.kind == kind => Some(control),
            _ => None,
        }
    }

    /// Whether it cannot become part of another line.
    pub fn stands_alone(&self) -> bool {
        matches!(self.kind, Kind::Row | Kind::Container | Kind::Frame | Kind::Note)
    }

    /// What a person reads: text, names and values, without roles or marks.
    pub fn words(&self) -> String {
        let mut words = String::new();
        for part in self.parts.iter() {
            match part {
                Part::Text(text) | Part::Image(text) => words.push_str(text),
                Part::Strike => {}
                Part::Border => crate::escape::push_space(&mut words),
                Part::Control(control) => {
                    words.push_str(&control.name);
                    for state in &control.states {
                        if let State::Value(text) | State::Text(text) = state {
                            crate::escape::push_space(&mut words);
                            words.push_str(text);
                        }
                    }
                }
            }
        }
        words.truncate(words.trim_ascii_end().len());
        words
    }

    /// The line as it would read in another document, where everything has other refs.
    pub fn without_refs(&self) -> Self {
        let bare = |part: &Part| match part {
            Part::Control(control) => Part::Control(Control { target: None, ..control.clone() }),
            other => other.clone(),
        };
        if self.has_ref() {
            Self { parts: self.parts.iter().map(bare).collect(), ..self.clone() }
        } else {
            self.clone()
        }
    }

    /// Whether the two say the same, wherever they stand.
    pub fn reads_as(&self, other: &Self) -> bool {
        self.kind == other.kind && (Rc::ptr_eq(&self.parts, &other.parts) || self.parts == other.parts)
    }
}

/// For each line, the line that it is nested under.
pub fn parents(lines: &[Line]) -> Vec<Option<usize>> {
    let mut open: Vec<usize> = Vec::new();
    let parent = |(at, line): (usize, &Line)| {
        while open.last().is_some_and(|last| lines[*last].depth >= line.depth) {
            open.pop();
        }
        let parent = open.last().copied();
        open.push(at);
        parent
    };
    lines.iter().enumerate().map(parent).collect()
}

/// Puts dialogs before the page.
pub fn front_first(lines: Vec<Line>) -> Vec<Line> {
    if lines.iter().all(|line| line.layer == Layer::Page) {
        return lines;
    }
    let of = |layer| lines.iter().filter(move |line| line.layer == layer).cloned();
    [Layer::Modal, Layer::Overlay, Layer::Page].into_iter().flat_map(of).collect()
}

/// Runs together links that each have a line, as those of a menu do.
pub fn run_links(lines: &[Line]) -> Vec<Line> {
    const MAX_RUN_BYTES: usize = 600;
    let is_bare_link = |line: &Line| (line.kind, line.marker) == (Kind::Link, Marker::None);
    let runs_on = |a: &Line, b: &Line| {
        is_bare_link(a)
            && is_bare_link(b)
            && !b.opens
            && (a.depth, a.on_screen, a.layer) == (b.depth, b.on_screen, b.layer)
    };
    let mut joined = Vec::with_capacity(lines.len());
    for mut run in lines.chunk_by(runs_on) {
        while let [first, rest @ ..] = run {
            run = rest;
            if run.is_empty() {
                joined.push(first.clone());
                break;
            }
            let mut parts = first.parts.to_vec();
            while let [next, rest @ ..] = run
                && weight(&parts) < MAX_RUN_BYTES
            {
                parts.push(Part::Text(" ".into()));
                parts.extend_from_slice(&next.parts);
                run = rest;
            }
            joined.push(Line { parts: parts.into(), ..first.clone() });
        }
    }
    joined
}

/// FNV-1a. It has 32 bits because the JavaScript form of the content module emulates wider numbers.
pub fn hash(value: &(impl Hash + ?Sized)) -> u32 {
    struct Fnv(u32);

    impl Hasher for Fnv {
        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.iter().fold(self.0, |hash, byte| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193));
        }

        fn finish(&self) -> u64 {
            self.0.into()
        }
    }

    let mut hasher = Fnv(0x811c_9dc5);
    value.hash(&mut hasher);
    hasher.0
}
