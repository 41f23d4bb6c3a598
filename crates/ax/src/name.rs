//! Accessible names, after <https://w3c.github.io/accname/#computation-steps> and HTML-AAM.

use crate::{Attr, Child, Css, Element, Keyword, Role, Tag, role, sight, state};

/// Bounds on one computation, which no real name comes near.
const MAX_DEPTH: u8 = 48;
const MAX_ELEMENTS: u32 = 600;
/// A handle may wrap half the page, and its name only has to tell it from its neighbours.
const MAX_HANDLE_ELEMENTS: u32 = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Source {
    /// ARIA, a label, `alt` and the like.
    Author,
    Content,
    /// `title` or `placeholder`.
    Tooltip,
}

/// The name of an element that is taken to be shown.
pub fn name<E: Element>(element: &E) -> String {
    name_as(element, role(element)).0
}

/// The name of an element in the given role, and where it came from.
pub fn name_as<E: Element>(element: &E, role: Role) -> (String, Source) {
    let Named { name, source, .. } = named(element, role);
    (name, source)
}

pub(crate) struct Named {
    pub name: String,
    pub source: Source,
    /// Whether the content starts, and ends, with white space. It may be all that parts a link from the next word.
    pub spaced: [bool; 2],
}

pub(crate) fn named<E: Element>(element: &E, role: Role) -> Named {
    let budget = if role.is_handle() { MAX_HANDLE_ELEMENTS } else { MAX_ELEMENTS };
    let mut naming = Naming { root: element, role, referenced: Vec::new(), budget };
    let (text, source) = naming.own_text(element, Path::default());
    let flat = flatten(&text);
    // Browsers keep a no-break space at the ends of a label, but not at the ends of content.
    let name = if source == Source::Content { flat.trim().into() } else { flat };
    Named { name, source, spaced: [text.starts_with(char::is_whitespace), text.ends_with(char::is_whitespace)] }
}

/// Collapses and trims ASCII white space.
pub fn flatten(text: &str) -> String {
    let mut flat = String::with_capacity(text.len());
    for word in text.split_ascii_whitespace() {
        if !flat.is_empty() {
            flat.push(' ');
        }
        flat.push_str(word);
    }
    flat
}

/// How the computation came to the current element.
#[derive(Clone, Copy, Default)]
struct Path {
    depth: u8,
    through_labelledby: bool,
    /// The label that is being read is itself hidden, so all of it counts.
    hidden_counts: bool,
}

struct Naming<'a, E> {
    root: &'a E,
    role: Role,
    /// What `aria-labelledby` has already used.
    referenced: Vec<E>,
    budget: u32,
}

fn filled(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.trim_ascii().is_empty())
}

impl<E: Element> Naming<'_, E> {
    fn own_text(&mut self, element: &E, path: Path) -> (String, Source) {
        if let Some(text) = self.labelled_by(element, path) {
            return (text, Source::Author);
        }
        let nested = path.depth > 0;
        if nested
            && element != self.root
            && let Some(value) = embedded_value(element)
        {
            return (value, Source::Author);
        }
        if element.tag() != Tag::Slot
            && let Some(text) = filled(element.attr(Attr::AriaLabel)).or_else(|| self.native(element, path))
        {
            return (text, Source::Author);
        }
        let from_content = nested || self.role.is_named_by_content() || element.tag() == Tag::Label;
        let content =
            if from_content && !element.tag().is_field() { self.content(element, path) } else { String::new() };
        // The glyph of an icon font is no content.
        if !crate::escape::is_blank(&content) {
            return (content, Source::Content);
        }
        let placeholder = || element.attr(Attr::Placeholder).or_else(|| element.attr(Attr::AriaPlaceholder));
        match filled(element.attr(Attr::Title)).or_else(|| if nested { None } else { filled(placeholder()) }) {
            Some(tooltip) => (tooltip, Source::Tooltip),
            None => (content, Source::Content),
        }
    }

    fn labelled_by(&mut self, element: &E, path: Path) -> Option<String> {
        if path.through_labelledby {
            return None;
        }
        let mut text = String::new();
        for id in element.attr(Attr::AriaLabelledby)?.split_ascii_whitespace() {
            let Some(label) = element.by_id(id).filter(|label| !self.referenced.contains(label)) else { continue };
            self.add_label(&mut text, &label, Path { through_labelledby: true, ..path });
            self.referenced.push(label);
        }
        filled(Some(text))
    }

    fn add_label(&mut self, text: &mut String, label: &E, path: Path) {
        if self.spend(path) {
            let hidden_counts = !sight::is_rendered(label) || label.lineage().any(|it| it.affirms(Attr::AriaHidden));
            text.push_str(&self.own_text(label, Path { depth: path.depth + 1, hidden_counts, ..path }).0);
            text.push(' ');
        }
    }

    fn spend(&mut self, path: Path) -> bool {
        self.budget = self.budget.saturating_sub(1);
        self.budget > 0 && path.depth < MAX_DEPTH
    }

    /// What HTML and SVG themselves provide.
    fn native(&mut self, element: &E, path: Path) -> Option<String> {
        let caption = match element.tag() {
            Tag::Input => return self.labels(element, path).or_else(|| of_button_input(element)),
            Tag::Button | Tag::Meter | Tag::Output | Tag::Progress | Tag::Select | Tag::Textarea => {
                return self.labels(element, path);
            }
            Tag::Area | Tag::Img => return filled(element.attr(Attr::Alt)),
            Tag::Optgroup | Tag::Option => return filled(element.attr(Attr::Label)),
            Tag::Fieldset => Tag::Legend,
            Tag::Figure => Tag::Figcaption,
            Tag::Table => Tag::Caption,
            Tag::Svg | Tag::G | Tag::Path => Tag::Title,
            _ => return None,
        };
        let caption = element.child_elements().take(8).find(|child| child.tag() == caption)?;
        let path = Path { depth: path.depth + 1, hidden_counts: caption.tag() == Tag::Title, ..path };
        filled(Some(self.content(&caption, path)))
    }

    fn labels(&mut self, control: &E, path: Path) -> Option<String> {
        if path.depth > 0 && !path.through_labelledby {
            return None;
        }
        let mut text = String::new();
        for label in control.labels() {
            self.add_label(&mut text, &label, path);
        }
        filled(Some(text))
    }

    fn content(&mut self, element: &E, path: Path) -> String {
        let shows_text = path.depth == 0 || path.hidden_counts || !self.is_invisible(element);
        let generated = |after| if shows_text { generated_text(element, after) } else { String::new() };
        let mut text = generated(false);
        for child in element.children() {
            match child {
                Child::Text(words) if shows_text => text.push_str(&words),
                Child::Text(_) => {}
                Child::Element(_) if !self.spend(path) => break,
                Child::Element(child) => self.add_child(&mut text, &child, Path { depth: path.depth + 1, ..path }),
            }
        }
        text + &generated(true)
    }

    fn add_child(&mut self, text: &mut String, child: &E, path: Path) {
        if child.tag().is_metadata() || child == self.root || self.is_submenu(child) {
            return;
        }
        let display = child.css(Css::Display);
        if !path.hidden_counts && (display == Keyword::None || child.affirms(Attr::AriaHidden)) {
            return;
        }
        let (part, source) = if self.referenced.contains(child) {
            (self.labelled_by(child, path).unwrap_or_default(), Source::Author)
        } else if !path.hidden_counts && self.is_invisible(child) {
            (self.content(child, path), Source::Content)
        } else {
            self.own_text(child, path)
        };
        let joins = matches!(display, Keyword::Inline | Keyword::Contents | Keyword::Unknown);
        let gap = if joins && source == Source::Content && child.tag() != Tag::Br { "" } else { " " };
        text.extend([gap, &part, gap]);
    }

    /// A control that shows on hover has the same name before it does.
    fn is_invisible(&self, part: &E) -> bool {
        sight::is_invisible(part) && !sight::is_invisible(self.root)
    }

    /// Browsers leave an item's nested list out of its name, although the specification does not.
    fn is_submenu(&self, child: &E) -> bool {
        matches!(self.role, Role::Treeitem | Role::Menuitem)
            && matches!(role(child), Role::Group | Role::List | Role::Menu | Role::Tree)
    }
}

/// <https://w3c.github.io/accname/#comp_embedded_control>
fn embedded_value<E: Element>(element: &E) -> Option<String> {
    if !element.tag().is_field() && !element.is(crate::Flag::Marked) {
        return None;
    }
    let role = role(element);
    (role.is_text_entry() || role.is_range() || matches!(role, Role::Combobox | Role::Listbox))
        .then(|| state::value(element, role))
}

fn of_button_input<E: Element>(input: &E) -> Option<String> {
    let value = || filled(input.attr(Attr::Value));
    match input.input_type().as_str() {
        "button" => value(),
        "submit" => value().or_else(|| Some("Submit".into())),
        "reset" => value().or_else(|| Some("Reset".into())),
        "image" => filled(input.attr(Attr::Alt)).or_else(value).or_else(|| filled(input.attr(Attr::Title))),
        _ => None,
    }
}

/// The text of a `content` value: its strings and `attr()`s, or those after the slash if it has an alternative.
fn generated_text<E: Element>(element: &E, after: bool) -> String {
    let mut text = String::new();
    let Some(content) = element.generated(after) else { return text };
    let mut chars = content.chars();
    let mut function = String::new();
    while let Some(char) = chars.next() {
        match char {
            '"' => read_string(&mut chars, &mut text),
            '/' => text.clear(),
            '(' => {
                let argument: String = chars.by_ref().take_while(|char| *char != ')').collect();
                if std::mem::take(&mut function) == "attr" {
                    text.push_str(&element.attr_named(argument.trim()).unwrap_or_default());
                }
            }
            ' ' => function.clear(),
            _ => function.push(char),
        }
    }
    text
}

fn read_string(chars: &mut std::str::Chars<'_>, text: &mut String) {
    while let Some(char) = chars.next().filter(|char| *char != '"') {
        match (char == '\\').then(|| chars.next()).flatten() {
            // A browser writes only control characters as hexadecimal escapes, each ended by a space.
            Some(digit) if digit.is_ascii_hexdigit() => text.extend(chars.find(|char| *char == ' ')),
            escaped => text.push(escaped.unwrap_or(char)),
        }
    }
}
