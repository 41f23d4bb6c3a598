//! Roles, after <https://w3c.github.io/html-aam/#html-element-role-mappings> and WAI-ARIA 1.3.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::{Attr, Element, Flag, Tag, vocabulary::vocabulary};

vocabulary! {
    /// An ARIA role or, from `Canvas` on, a kind of thing that can be acted on and that ARIA has no word for.
    Role {
        Alert = "alert", Alertdialog = "alertdialog", Application = "application", Article = "article",
        Banner = "banner", Blockquote = "blockquote", Button = "button", Caption = "caption", Cell = "cell",
        Checkbox = "checkbox", Code = "code", Columnheader = "columnheader", Combobox = "combobox",
        Comment = "comment", Complementary = "complementary", Contentinfo = "contentinfo",
        Definition = "definition", Deletion = "deletion", Dialog = "dialog", Document = "document",
        Emphasis = "emphasis", Feed = "feed", Figure = "figure", Form = "form", Generic = "generic", Grid = "grid",
        Gridcell = "gridcell", Group = "group", Heading = "heading", Img = "img", Insertion = "insertion",
        Link = "link", List = "list", Listbox = "listbox", Listitem = "listitem", Log = "log", Main = "main",
        Mark = "mark", Marquee = "marquee", Math = "math", Menu = "menu", Menubar = "menubar",
        Menuitem = "menuitem", Menuitemcheckbox = "menuitemcheckbox", Menuitemradio = "menuitemradio",
        Meter = "meter", Navigation = "navigation", None = "none", Note = "note", Option = "option",
        Paragraph = "paragraph", Progressbar = "progressbar", Radio = "radio", Radiogroup = "radiogroup",
        Region = "region", Row = "row", Rowgroup = "rowgroup", Rowheader = "rowheader", Scrollbar = "scrollbar",
        Search = "search", Searchbox = "searchbox", Separator = "separator", Slider = "slider",
        Spinbutton = "spinbutton", Status = "status", Strong = "strong", Subscript = "subscript",
        Suggestion = "suggestion", Superscript = "superscript", Switch = "switch", Tab = "tab", Table = "table",
        Tablist = "tablist", Tabpanel = "tabpanel", Term = "term", Textbox = "textbox", Time = "time",
        Timer = "timer", Toolbar = "toolbar", Tooltip = "tooltip", Tree = "tree", Treegrid = "treegrid",
        Treeitem = "treeitem",
        Canvas = "canvas", Iframe = "iframe", Audio = "audio", Video = "video",
        Clickable = "clickable", Draggable = "draggable", Droppable = "droppable", Scrollable = "scrollable",
        More = "more",
    }
}

impl Serialize for Role {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Role {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?).ok_or_else(|| de::Error::custom("unknown role"))
    }
}

impl Role {
    /// Always gets a ref.
    pub fn is_control(self) -> bool {
        use Role::*;
        self.is_pressable() || self.is_text_entry() || matches!(self, Combobox | Listbox | Slider | Spinbutton)
    }

    /// A control that is named by its content.
    pub fn is_pressable(self) -> bool {
        use Role::*;
        self.is_checkable() || matches!(self, Button | Link | Menuitem | Option | Tab | Treeitem)
    }

    pub fn is_checkable(self) -> bool {
        use Role::*;
        matches!(self, Checkbox | Menuitemcheckbox | Menuitemradio | Radio | Switch)
    }

    pub fn is_text_entry(self) -> bool {
        matches!(self, Self::Textbox | Self::Searchbox)
    }

    pub fn is_range(self) -> bool {
        use Role::*;
        matches!(self, Meter | Progressbar | Scrollbar | Slider | Spinbutton)
    }

    pub fn is_cell(self) -> bool {
        use Role::*;
        matches!(self, Cell | Columnheader | Gridcell | Rowheader)
    }

    pub fn is_dialog(self) -> bool {
        matches!(self, Self::Dialog | Self::Alertdialog)
    }

    /// Given for how an element behaves or looks just now, on top of whatever role it has.
    pub fn is_handle(self) -> bool {
        self >= Self::Clickable
    }

    /// <https://w3c.github.io/aria/#namefromcontent>
    pub fn is_named_by_content(self) -> bool {
        use Role::*;
        self.is_pressable() || self.is_cell() || matches!(self, Heading | Row | Tooltip | Clickable | Draggable)
    }
}

pub fn role<E: Element>(element: &E) -> Role {
    match explicit(element) {
        // https://w3c.github.io/aria/#conflict_resolution_presentation_none
        Some(Role::None) => {
            let native = implicit(element);
            let keeps_role = native.is_control()
                || native == Role::Iframe
                || [Attr::Tabindex, Attr::AriaLabel, Attr::AriaLabelledby].into_iter().any(|attr| element.has(attr));
            if keeps_role { native } else { Role::None }
        }
        Some(_) if matches!(element.tag(), Tag::Iframe | Tag::Frame) => Role::Iframe,
        Some(role) if role.is_control() || !is_editing_host(element) => role,
        _ if is_editing_host(element) => Role::Textbox,
        _ => implicit(element),
    }
}

pub fn is_editing_host<E: Element>(element: &E) -> bool {
    element
        .attr(Attr::Contenteditable)
        .is_some_and(|value| ["", "true", "plaintext-only"].iter().any(|editable| value.eq_ignore_ascii_case(editable)))
}

/// The first token of the `role` attribute that names a role.
fn explicit<E: Element>(element: &E) -> Option<Role> {
    element.attr(Attr::Role)?.to_ascii_lowercase().split_ascii_whitespace().find_map(|token| match token {
        "presentation" => Some(Role::None),
        "image" => Some(Role::Img),
        "directory" => Some(Role::List),
        "doc-backlink" | "doc-biblioref" | "doc-glossref" | "doc-noteref" => Some(Role::Link),
        _ => Role::parse(token).filter(|role| *role < Role::Canvas),
    })
}

fn implicit<E: Element>(element: &E) -> Role {
    let labelled = || [Attr::AriaLabel, Attr::AriaLabelledby, Attr::Title].into_iter().any(|attr| element.has(attr));
    match element.tag() {
        Tag::A | Tag::Area if element.has(Attr::Href) => Role::Link,
        Tag::Address | Tag::Details | Tag::Fieldset | Tag::Hgroup | Tag::Optgroup => Role::Group,
        Tag::Article => Role::Article,
        Tag::Aside if labelled() || !is_sectioned(element, false) => Role::Complementary,
        Tag::Audio => Role::Audio,
        Tag::Blockquote => Role::Blockquote,
        Tag::Button | Tag::Summary => Role::Button,
        Tag::Canvas => Role::Canvas,
        Tag::Caption | Tag::Figcaption => Role::Caption,
        Tag::Code => Role::Code,
        Tag::Datalist => Role::Listbox,
        Tag::Dd => Role::Definition,
        Tag::Del | Tag::S | Tag::Strike => Role::Deletion,
        Tag::Dfn | Tag::Dt => Role::Term,
        Tag::Dialog => Role::Dialog,
        Tag::Em => Role::Emphasis,
        Tag::Figure => Role::Figure,
        Tag::Footer if !is_sectioned(element, true) => Role::Contentinfo,
        Tag::Form => Role::Form,
        Tag::Frame | Tag::Iframe => Role::Iframe,
        Tag::H1 | Tag::H2 | Tag::H3 | Tag::H4 | Tag::H5 | Tag::H6 => Role::Heading,
        Tag::Header if !is_sectioned(element, true) => Role::Banner,
        Tag::Hr => Role::Separator,
        Tag::Html => Role::Document,
        Tag::Img if element.attr(Attr::Alt).is_some_and(|alt| alt.is_empty()) && !labelled() => Role::None,
        Tag::Img => Role::Img,
        Tag::Input => of_input(element),
        Tag::Ins => Role::Insertion,
        Tag::Li => Role::Listitem,
        Tag::Main => Role::Main,
        Tag::Mark => Role::Mark,
        Tag::Math => Role::Math,
        Tag::Menu | Tag::Ol | Tag::Ul => Role::List,
        Tag::Meter => Role::Meter,
        Tag::Nav => Role::Navigation,
        Tag::Option => Role::Option,
        Tag::Output => Role::Status,
        Tag::P => Role::Paragraph,
        Tag::Progress => Role::Progressbar,
        Tag::Search => Role::Search,
        Tag::Section if labelled() => Role::Region,
        Tag::Select if element.has(Attr::Multiple) || number(element, Attr::Size) > Some(1) => Role::Listbox,
        Tag::Select => Role::Combobox,
        Tag::Strong => Role::Strong,
        Tag::Sub => Role::Subscript,
        Tag::Sup => Role::Superscript,
        Tag::Svg if element.is(Flag::Marked) && labelled() => Role::Img,
        Tag::Table => Role::Table,
        Tag::Tbody | Tag::Tfoot | Tag::Thead => Role::Rowgroup,
        Tag::Td => Role::Cell,
        Tag::Textarea => Role::Textbox,
        Tag::Th if element.attr(Attr::Scope).is_some_and(|scope| scope.starts_with("row")) => Role::Rowheader,
        Tag::Th => Role::Columnheader,
        Tag::Time => Role::Time,
        Tag::Tr => Role::Row,
        Tag::Video => Role::Video,
        _ => Role::Generic,
    }
}

/// Types that have no role in HTML-AAM get the nearest one, and their `type` is shown.
fn of_input<E: Element>(input: &E) -> Role {
    match input.input_type().as_str() {
        "button" | "file" | "image" | "reset" | "submit" => Role::Button,
        "checkbox" => Role::Checkbox,
        "hidden" => Role::None,
        "number" => Role::Spinbutton,
        "radio" => Role::Radio,
        "range" => Role::Slider,
        _ if input.has(Attr::List) => Role::Combobox,
        "search" => Role::Searchbox,
        _ => Role::Textbox,
    }
}

/// Headers, footers and asides are landmarks only outside sectioning content.
fn is_sectioned<E: Element>(element: &E, main_counts: bool) -> bool {
    element.lineage().skip(1).any(|ancestor| match explicit(&ancestor) {
        Some(Role::Article | Role::Complementary | Role::Navigation | Role::Region) => true,
        Some(Role::Main) => main_counts,
        _ => {
            matches!(ancestor.tag(), Tag::Article | Tag::Aside | Tag::Nav | Tag::Section)
                || (main_counts && ancestor.tag() == Tag::Main)
        }
    })
}

pub(crate) fn number<E: Element>(element: &E, attr: Attr) -> Option<i32> {
    element.attr(attr)?.trim_ascii().parse().ok()
}
