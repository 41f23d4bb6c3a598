//! The lines so far, and the one that is being written.

use crate::{
    Role, escape,
    line::{Control, Kind, Layer, Line, Origin, Part, weight},
};

#[derive(Default)]
pub struct Draft {
    parts: Vec<Part>,
    /// Page text since the last part. It is masked as one piece, since a card number can be split over many nodes.
    words: String,
    links: u32,
    has_words: bool,
    origin: Origin,
    restless: bool,
    on_screen: bool,
}

#[derive(Default)]
pub struct Sheet {
    pub lines: Vec<Line>,
    pub draft: Draft,
    pub bytes: usize,
    /// Whether what is added now is on screen.
    pub on_screen: bool,
}

impl Draft {
    fn is_empty(&self) -> bool {
        self.parts.is_empty() && self.words.is_empty()
    }

    fn settle_words(&mut self) {
        if !self.words.is_empty() {
            self.has_words |= self.words != " ";
            self.parts.push(Part::Text(escape::masked(std::mem::take(&mut self.words))));
        }
    }
}

impl Sheet {
    pub fn words(&mut self, text: &str) {
        if text.starts_with(char::is_whitespace) {
            self.space();
        }
        let before = self.draft.words.len();
        escape::push_words(&mut self.draft.words, text);
        self.wrote(self.draft.words.len() - before);
    }

    pub fn space(&mut self) {
        let draft = &mut self.draft;
        if !draft.is_empty() && !draft.words.ends_with(' ') {
            draft.words.push(' ');
        }
    }

    /// Keeps the indentation of a line of code.
    pub fn indent(&mut self, width: usize) {
        if self.draft.is_empty() {
            self.draft.words.extend((0..width.min(40)).map(|_| ' '));
        }
    }

    /// Adds a link or an image to the current line.
    pub fn inline(&mut self, part: Part) {
        self.draft.settle_words();
        let is_link = matches!(part, Part::Control(_));
        self.draft.links += u32::from(is_link);
        self.draft.has_words |= !is_link;
        self.wrote(part.weight());
        self.draft.parts.push(part);
    }

    /// Makes a finished line of prose part of the current one.
    pub fn splice(&mut self, line: &Line) {
        self.draft.settle_words();
        self.draft.parts.extend_from_slice(&line.parts);
        self.draft.links += u32::from(line.has_ref());
        self.wrote(weight(&line.parts));
        self.draft.has_words |= line.kind != Kind::Link;
        self.draft.restless |= line.restless;
    }

    pub fn is_between_lines(&self) -> bool {
        self.draft.is_empty()
    }

    pub fn mark_draft_restless(&mut self) {
        self.draft.restless |= !self.draft.is_empty();
    }

    pub fn mark_draft_preformatted(&mut self) {
        if !self.draft.is_empty() {
            self.draft.origin = Origin::Preformatted;
        }
    }

    fn wrote(&mut self, bytes: usize) {
        self.bytes += bytes;
        if bytes > 0 {
            self.draft.on_screen |= self.on_screen;
        }
    }

    pub fn end_line(&mut self) {
        if self.draft.is_empty() {
            return;
        }
        self.draft.words.truncate(self.draft.words.trim_ascii_end().len());
        self.draft.settle_words();
        let Draft { parts, links, has_words, origin, restless, on_screen, .. } = std::mem::take(&mut self.draft);
        if !parts.is_empty() {
            let kind = if links > 0 && !has_words { Kind::Link } else { Kind::Text };
            self.lines.push(Line { origin, restless, on_screen, ..Line::new(kind, parts) });
        }
    }

    /// Adds a whole line.
    pub fn add(&mut self, line: Line) {
        self.end_line();
        self.bytes += weight(&line.parts);
        self.lines.push(Line { on_screen: self.on_screen, ..line });
    }

    /// Puts the lines from `first` on under a head.
    pub fn nest(&mut self, first: usize, head: Control) {
        indent(&mut self.lines[first..]);
        let on_screen = self.lines[first..].iter().any(|line| line.on_screen);
        self.lines.insert(first, Line { on_screen, ..Line::of(Kind::Container, head) });
    }

    /// Replaces the lines from `first` on by one.
    pub fn fold(&mut self, first: usize, kind: Kind, parts: Vec<Part>) {
        let mut folded = Line::new(kind, parts);
        for part in self.lines.drain(first..) {
            folded.on_screen |= part.on_screen;
            folded.restless |= part.restless;
        }
        self.lines.push(folded);
    }
}

/// Dialogs are shown apart from what they are nested in, so they keep their depth.
pub fn indent(lines: &mut [Line]) {
    for line in lines.iter_mut().filter(|line| line.layer == Layer::Page) {
        line.depth = line.depth.saturating_add(1);
    }
}

/// The lines as one, unless one of them must stand alone. `separator` goes between lines of prose.
pub fn joined(lines: &[Line], separator: &str) -> Option<Vec<Part>> {
    if lines.iter().any(|line| line.stands_alone() || line.layer != Layer::Page) {
        return None;
    }
    let mut parts = Vec::new();
    let mut previous = Kind::Link;
    // The joints make the page's own separators needless.
    let only_separates =
        |line: &&Line| matches!(&line.parts[..], [Part::Text(text)] if matches!(text.trim(), "|" | "·" | "•"));
    for line in lines.iter().filter(|line| lines.len() < 3 || !only_separates(line)) {
        if let Some(last) = parts.last() {
            let gap = if previous == Kind::Link || closes(last) { " " } else { separator };
            parts.push(Part::Text(gap.into()));
        }
        let first = parts.len();
        parts.extend_from_slice(&line.parts);
        if let Some(Part::Text(text)) = parts.get_mut(first) {
            text.drain(..text.len() - text.trim_ascii_start().len());
        }
        previous = line.kind;
    }
    Some(parts)
}

/// Whether it is plain that what follows is something else.
fn closes(part: &Part) -> bool {
    match part {
        Part::Text(text) => text.ends_with(['.', ',', ':', ';', ']', '|']),
        Part::Control(control) => control.role != Role::Link && control.target.is_some() && control.states.is_empty(),
        Part::Image(_) => true,
        Part::Strike | Part::Border => false,
    }
}

/// The parts as the name of what they are drawn on.
pub fn as_name(parts: &[Part]) -> String {
    let mut name = String::new();
    for part in parts {
        match part {
            Part::Text(text) => name.push_str(text),
            Part::Image(image) => name.extend(["![", image, "]"]),
            Part::Strike => name.push_str("~~"),
            Part::Control(control) => name.push_str(&crate::print::control(control).text),
            Part::Border => {}
        }
    }
    name
}
