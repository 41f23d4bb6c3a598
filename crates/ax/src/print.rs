//! Lines as text. This is the only place that knows the page format's syntax, and nothing reads it back.

use std::ops::Range;

use protocol::{Ref, text::prefix};

use crate::{
    Role,
    escape::{self, NOTE, push_bracketed, push_escaped, push_quoted},
    line::{Choice, Control, Kind, Line, Marker, Part, State},
};

/// Deeper nesting is shown at this depth, since indentation costs tokens and tells nothing more.
const MAX_INDENT: u8 = 12;

/// Text for a caller, and the refs that it shows.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Printed {
    pub text: String,
    /// In the order of the text.
    pub mentions: Vec<Mention>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Mention {
    pub target: Ref,
    pub role: Role,
    pub name: String,
    /// The byte after the ref's closing bracket.
    pub end: usize,
}

impl<T: Into<String>> From<T> for Printed {
    fn from(text: T) -> Self {
        Self { text: text.into(), mentions: Vec::new() }
    }
}

impl Printed {
    pub fn push(&mut self, more: impl Into<Self>) {
        let (more, offset) = (more.into(), self.text.len());
        self.mentions.extend(more.mentions.into_iter().map(|it| Mention { end: it.end + offset, ..it }));
        self.text.push_str(&more.text);
    }

    pub fn then(mut self, more: impl Into<Self>) -> Self {
        self.push(more);
        self
    }

    /// One under the other, without those that are empty.
    pub fn stack(rows: impl IntoIterator<Item = Self>) -> Self {
        let mut all = Self::default();
        for row in rows.into_iter().filter(|row| !row.text.is_empty()) {
            if !all.text.is_empty() {
                all.text.push('\n');
            }
            all.push(row);
        }
        all
    }

    pub fn slice(&self, range: Range<usize>) -> Self {
        let first = self.mentions.partition_point(|it| it.end <= range.start);
        let inside = self.mentions[first..].iter().take_while(|it| it.end <= range.end);
        let mentions = inside.map(|it| Mention { end: it.end - range.start, ..it.clone() }).collect();
        Self { text: self.text[range].into(), mentions }
    }

    /// In at most `max` characters, ending in `…` where it was cut.
    pub fn clip(self, max: usize) -> Self {
        if prefix(&self.text, max).len() == self.text.len() {
            return self;
        }
        self.slice(0..prefix(&self.text, max.saturating_sub(1)).len()).then("…")
    }

    pub fn refs(&self) -> impl Iterator<Item = Ref> {
        self.mentions.iter().map(|mention| mention.target)
    }
}

/// A whole view.
pub fn lines(lines: &[Line]) -> Printed {
    Printed::stack(lines.iter().map(line))
}

/// A view without refs, and with links as their words, so that it reads the same in any tab and can be quoted.
pub fn without_refs(all: &[Line]) -> String {
    let bare = |part: &Part| match part {
        Part::Control(link) if link.role == Role::Link && link.states.is_empty() => Part::Text(link.name.clone()),
        other => other.clone(),
    };
    let unlinked =
        all.iter().map(|it| Line { parts: it.without_refs().parts.iter().map(bare).collect(), ..it.clone() });
    Printed::stack(unlinked.map(|it| line(&it))).text
}

/// The line with its indentation and its list marker.
pub fn line(line: &Line) -> Printed {
    let mut out = Printed::from(" ".repeat(line.depth.min(MAX_INDENT).into()));
    match line.marker {
        Marker::None => {}
        Marker::Dash => out.text.push_str("- "),
        Marker::Number(number) => out.text.push_str(&format!("{number}. ")),
    }
    out.then(body(line))
}

/// The line without its indentation or its list marker.
pub fn body(line: &Line) -> Printed {
    let content = if line.kind == Kind::Row { row(&line.parts) } else { parts(&line.parts) };
    let opens_with_role =
        matches!(line.parts.first(), Some(Part::Control(first)) if first.role != Role::Link || first.target.is_none());
    match line.kind {
        Kind::Heading(level) => Printed::from("#".repeat(level.into()) + " ").then(content),
        Kind::Container => content.then(":"),
        Kind::Note => Printed::from(NOTE).then(content),
        Kind::Text | Kind::Cell | Kind::Item
            if !opens_with_role && escape::imitates_structure(content.text.trim_ascii_start()) =>
        {
            Printed::from("\\").then(content)
        }
        _ => content,
    }
}

fn row(all: &[Part]) -> Printed {
    let mut out = Printed::from("|");
    let end = all.iter().rposition(|part| *part == Part::Border).unwrap_or(0);
    let inner = all.get(1..end).unwrap_or_default();
    for cell in inner.split(|part| *part == Part::Border).map(parts) {
        if !cell.text.is_empty() {
            out.text.push(' ');
        }
        let mut copied = 0;
        for (at, _) in cell.text.match_indices('|') {
            out.push(cell.slice(copied..at).then("\\"));
            copied = at;
        }
        out.push(cell.slice(copied..cell.text.len()).then(" |"));
    }
    out.then(parts(all.get(end + 1..).unwrap_or_default()))
}

pub fn parts(parts: &[Part]) -> Printed {
    let mut out = Printed::default();
    // Neighbouring text is escaped as one piece, since a page can split a forgery over many nodes.
    let mut words = String::new();
    for part in parts {
        if let Part::Text(text) = part {
            words.push_str(text);
            continue;
        }
        push_escaped(&mut out.text, &std::mem::take(&mut words), &[]);
        // These would turn a link into an image, or escape its bracket.
        if out.text.ends_with(['!', '\\']) && *part != Part::Strike {
            out.text.push(' ');
        }
        match part {
            Part::Control(it) => out.push(control(it)),
            Part::Image(name) => {
                out.text.push('!');
                push_bracketed(&mut out.text, name);
            }
            Part::Strike => out.text.push_str("~~"),
            Part::Text(_) | Part::Border => {}
        }
    }
    push_escaped(&mut out.text, &words, &[]);
    out
}

/// `role "name" [e7] states`, or `[name](e7) (states)`.
pub fn control(control: &Control) -> Printed {
    let Control { role, name, target, states, .. } = control;
    let mut text = String::new();
    match target {
        Some(target) if *role == Role::Link => {
            push_bracketed(&mut text, name);
            text.push_str(&format!("({target})"));
        }
        _ => text = head(*role, name, *target),
    }
    let mentions = target.map(|target| Mention { target, role: *role, name: name.clone(), end: text.len() });
    let mut said = String::new();
    for state in states {
        push_state(&mut said, state);
    }
    // The state of the row or the item itself.
    if matches!(role, Role::Row | Role::Listitem) && name.is_empty() && target.is_none() {
        return ["(", said.trim_ascii_start(), ")"].concat().into();
    }
    if *role == Role::Link && !said.is_empty() {
        said = [" (", said.trim_ascii_start(), ")"].concat();
    }
    Printed { text: text + &said, mentions: mentions.into_iter().collect() }
}

/// `role "name" [e7]`
pub fn head(role: Role, name: &str, target: Option<Ref>) -> String {
    let mut text = String::from(role.as_str());
    push_quoted(&mut text, "", name);
    if let Some(target) = target {
        text.push_str(&format!(" [{target}]"));
    }
    text
}

fn push_state(out: &mut String, state: &State) {
    let word = match state {
        State::Checked => "checked",
        State::Mixed => "mixed",
        State::Pressed => "pressed",
        State::Selected => "selected",
        State::Current => "current",
        State::Expanded => "expanded",
        State::Collapsed => "collapsed",
        State::Disabled => "disabled",
        State::Readonly => "readonly",
        State::Required => "required",
        State::Invalid => "invalid",
        State::Multiple => "multiple",
        State::Modal => "modal",
        State::Unread => "unread",
        State::Bold => "bold",
        State::Inert => "inert",
        State::Drawn => "(drawn; only a screenshot shows it)",
        State::Type(kind) => &format!("type={}", escape::plain(kind)),
        State::Min(bound) => &format!("min={}", escape::plain(bound)),
        State::Max(bound) => &format!("max={}", escape::plain(bound)),
        State::Length(characters) => &format!("({characters} characters)"),
        State::Value(text) => {
            out.push_str(" value=\"");
            push_escaped(out, &text.replace('\n', "⏎"), b"\"\\");
            return out.push('"');
        }
        State::Placeholder(text) => return push_quoted(out, "placeholder=", text),
        State::Text(text) => return push_quoted(out, "text=", text),
        State::Hint(text) => return push_quoted(out, "hint=", text),
        State::Options { shown, more } => return push_options(out, shown, *more),
        State::Scroll { vertical, percent, before, after } => {
            let [start, end] = if *vertical { ["above", "below"] } else { ["left", "right"] };
            let sides: Vec<_> = before.then_some(start).into_iter().chain(after.then_some(end)).collect();
            &format!("at {percent}%, more {}", sides.join(" and "))
        }
    };
    out.extend([" ", word]);
}

fn push_options(out: &mut String, shown: &[Choice], more: u32) {
    let mut separator = " options:";
    for Choice { label, disabled } in shown {
        out.push_str(std::mem::replace(&mut separator, ","));
        if label.contains([',', '"']) {
            push_quoted(out, "", label);
        } else {
            out.extend([" ", &escape::plain(label)]);
        }
        if *disabled {
            out.push_str(" (disabled)");
        }
    }
    if more > 0 {
        out.push_str(&format!(", and {more} more"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::walk::fake::lines_of;

    #[test]
    fn a_cut_text_keeps_only_the_refs_that_it_still_shows() {
        let row = lines(&lines_of("<table><tr><td>a|b <a href=/>One</a><td><button>T|wo</button></table>"));
        assert_eq!(row.text, r#"| a\|b [One](e1) | button "T\|wo" [e2] |"#);
        assert!(row.mentions.iter().all(|it| row.text[..it.end - 1].ends_with(&it.target.to_string())));
        assert_eq!(row.slice(18..row.text.len()).refs().collect::<Vec<_>>(), [Ref(2)]);
        assert_eq!(row.clip(30).refs().collect::<Vec<_>>(), [Ref(1)]);
    }

    #[test]
    fn without_refs_a_sentence_is_whole_and_states_remain() {
        let page = lines_of("<p>Back <a href=/>in stock</a></p><button disabled>e5</button>");
        assert_eq!(without_refs(&page), "Back in stock\nbutton \"e5\" disabled");
    }

    #[test]
    fn lines_come_through_json_whole() {
        let sent =
            lines_of("<main><h2>Hi <img alt=Cat></h2><ol><li><del>a</del><select><option>b</select></ol></main>");
        assert_eq!(serde_json::from_str::<Vec<Line>>(&serde_json::to_string(&sent).unwrap()).unwrap(), sent);
    }
}
