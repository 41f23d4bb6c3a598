//! One walk of the document, as a list of its texts and the stretch of that list which each element holds. Ids,
//! classes and wrappers leave no trace in it.

use std::ops::Range;

use ax::{
    Attr, Child, Css, Element as _, Keyword, Role, Tag,
    name::{flatten, name_as},
    sight::{self, Sight},
};
use protocol::{Result, bail, page::steps::Look, text::prefix};
use reader::dom::{self, El};

const MAX_ELEMENTS: usize = 50_000;
const MAX_DEPTH: usize = 400;
const MAX_CHARS: usize = 160;
const MAX_LOOK_TEXTS: usize = 4000;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Text,
    Heading,
    /// In a status message or an alert.
    Live,
    Link,
    /// The name of any other control.
    Label,
    /// It is said elsewhere, or changes by itself.
    Muted,
}

pub struct Piece {
    pub text: String,
    pub kind: Kind,
    /// The node that says it.
    pub owner: usize,
    in_dialog: bool,
    in_tip: bool,
}

pub struct Node {
    pub element: El,
    pub role: Role,
    pub parent: Option<usize>,
    pub pieces: Range<usize>,
    /// The first text in it, if it is a control.
    pub shows: String,
}

#[derive(Default)]
pub struct Sketch {
    pub pieces: Vec<Piece>,
    /// In document order.
    pub nodes: Vec<Node>,
    /// An element and its ancestors, which count as shown whatever their style.
    forced: Vec<El>,
}

#[derive(Clone, Copy)]
struct Setting {
    control: Option<usize>,
    in_tip: bool,
    /// It is in a hidden element that counts as shown.
    forced: bool,
    parent: Option<usize>,
    depth: usize,
    kind: Kind,
    in_dialog: bool,
}

impl Sketch {
    pub fn new() -> Result<Self> {
        Self::showing(None)
    }

    /// The page as it would be if `hidden` showed.
    pub fn showing(hidden: Option<&El>) -> Result<Self> {
        let mut sketch =
            Self { forced: hidden.map(|it| it.lineage().collect()).unwrap_or_default(), ..Self::default() };
        dom::passwords::note_all();
        if let Some(root) = dom::document().document_element() {
            let top = Setting {
                parent: None,
                control: None,
                depth: 0,
                kind: Kind::Text,
                in_dialog: false,
                in_tip: false,
                forced: false,
            };
            sketch.visit(El::new(&root), top);
        }
        if sketch.nodes.len() >= MAX_ELEMENTS {
            bail!(LimitExceeded, "The page is too large for a workflow. Start from a smaller one.");
        }
        Ok(sketch)
    }

    fn visit(&mut self, element: El, outer: Setting) {
        let tag = element.tag();
        if tag.is_metadata() || outer.depth == MAX_DEPTH || self.nodes.len() >= MAX_ELEMENTS {
            return;
        }
        let role = ax::role(&ax::state::stood_in_for(&element).unwrap_or_else(|| element.clone()));
        let sight = sight::look(&element).sight;
        let forced =
            sight != Sight::Seen && self.forced.contains(&element) || outer.forced && sight == Sight::Invisible;
        let sight = if forced { Sight::Seen } else { sight };
        if sight == Sight::Absent || sight == Sight::Concealed && !role.is_control() {
            return;
        }
        let (index, start, shown) = (self.nodes.len(), self.pieces.len(), sight != Sight::Invisible);
        let role = if shown { role } else { Role::Generic };
        self.nodes.push(Node {
            element: element.clone(),
            role,
            parent: outer.parent,
            pieces: start..start,
            shows: String::new(),
        });
        let kind = match role {
            _ if holds_choices(&element, role) => Kind::Text,
            _ if role.is_control() || outer.kind == Kind::Muted || matches!(role, Role::Time | Role::Timer) => {
                Kind::Muted
            }
            _ if tag == Tag::Label && element.control().is_some() => Kind::Muted,
            Role::Alert | Role::Status | Role::Log => Kind::Live,
            Role::Heading => Kind::Heading,
            _ => outer.kind,
        };
        let inner = Setting {
            parent: Some(index),
            depth: outer.depth + 1,
            kind,
            in_dialog: outer.in_dialog || role.is_dialog(),
            in_tip: outer.in_tip || role == Role::Tooltip,
            control: if role.is_control() { Some(index) } else { outer.control },
            forced,
        };
        if role.is_control() {
            self.add(&name_as(&element, role).0, if role == Role::Link { Kind::Link } else { Kind::Label }, inner);
        } else if role == Role::Img {
            self.add(&ax::name(&element), kind, inner);
        }
        if !tag.is_field() && tag != Tag::Iframe {
            self.visit_children(&element, shown, inner);
        }
        self.nodes[index].pieces.end = self.pieces.len();
    }

    fn visit_children(&mut self, element: &El, shown: bool, inner: Setting) {
        let folded = element.tag() == Tag::Details && !element.has(Attr::Open);
        let mut run = String::new();
        for child in element.children() {
            match child {
                Child::Text(text) if shown && !folded && inner.kind != Kind::Muted => run += &text,
                Child::Text(text) if shown && !folded => {
                    if let Some(control) = inner.control.filter(|&control| self.nodes[control].shows.is_empty()) {
                        self.nodes[control].shows = clean(&text);
                    }
                }
                Child::Element(child) if !child.tag().is_metadata() && (!folded || child.tag() == Tag::Summary) => {
                    self.add(&std::mem::take(&mut run), inner.kind, inner);
                    self.visit(child, inner);
                }
                _ => {}
            }
        }
        self.add(&run, inner.kind, inner);
    }

    fn add(&mut self, text: &str, kind: Kind, setting: Setting) {
        // A control holds a piece even when it has no name, so that its stretch says where it stands.
        if kind != Kind::Muted && (!text.trim().is_empty() || matches!(kind, Kind::Link | Kind::Label)) {
            let Setting { parent, in_dialog, in_tip, .. } = setting;
            self.pieces.push(Piece { text: clean(text), kind, owner: parent.unwrap_or(0), in_dialog, in_tip });
        }
    }

    /// The node of the element or, if that is not shown, of its nearest ancestor that is.
    pub fn node_of(&self, element: &El) -> Option<usize> {
        element.lineage().find_map(|it| self.nodes.iter().position(|node| node.element == it))
    }

    /// `index`, then its ancestors.
    pub fn lineage(&self, index: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(index), |&index| self.nodes[index].parent)
    }

    /// A control's name, or else the start of all that the element says.
    pub fn name(&self, index: usize) -> String {
        let node = &self.nodes[index];
        let pieces = self.pieces[node.pieces.clone()].iter().take(if node.role.is_control() { 1 } else { 8 });
        // A heading shows the sign of its link only under the pointer.
        let is_sign = |piece: &Piece| piece.owner != index && matches!(piece.text.as_str(), "¶" | "#" | "§");
        let name = flatten(
            &pieces.filter(|piece| !is_sign(piece)).map(|piece| piece.text.as_str()).collect::<Vec<_>>().join(" "),
        );
        prefix(&name, MAX_CHARS).trim_end().into()
    }

    pub fn look(&self) -> Look {
        let texts = |keep: &dyn Fn(&Piece) -> bool| {
            let kept = self.pieces.iter().filter(|piece| piece.kind != Kind::Label && keep(piece));
            kept.take(MAX_LOOK_TEXTS).map(|piece| piece.text.clone()).collect()
        };
        let controls = self.pieces.iter().filter(|piece| piece.kind == Kind::Label);
        Look {
            url: dom::document().url().unwrap_or_default(),
            texts: texts(&|_| true),
            announced: texts(&|piece| piece.kind == Kind::Live || piece.in_dialog),
            headings: texts(&|piece| piece.kind == Kind::Heading),
            live: texts(&|piece| piece.kind == Kind::Live),
            incidental: texts(&|piece| piece.kind == Kind::Link || piece.in_tip),
            controls: controls.take(MAX_LOOK_TEXTS).map(|piece| piece.text.clone()).collect(),
        }
    }
}

/// On one line, without passwords and card numbers.
pub fn without_secrets(text: &str) -> String {
    dom::passwords::scrub(ax::secret::mask_cards(&flatten(text.trim())).into())
}

fn clean(text: &str) -> String {
    prefix(&without_secrets(text), MAX_CHARS).trim_end().into()
}

/// A list box of the page's own making. Whatever is in it can be clicked, with a role or without.
pub fn holds_choices(element: &El, role: Role) -> bool {
    role == Role::Listbox && element.tag() != Tag::Select
}

/// Whether an element without a role shows that it takes clicks.
pub fn invites_clicks(element: &El) -> bool {
    element.has(Attr::Onclick) || element.css(Css::Cursor) == Keyword::Pointer
}
