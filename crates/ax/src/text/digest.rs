//! A view from which parts have been left out, each with the place from which it can be had.

use std::ops::Range;

use protocol::Ref;

use super::lean::is_item;
use crate::{
    Role,
    calls::Place,
    line::{Control, Kind, Layer, Line, Part},
};

#[derive(Clone, Debug)]
pub struct Entry {
    pub line: Line,
    /// The line stands for what was left out here, and waits for a ref that opens it.
    pub place: Option<Place>,
}

impl From<Line> for Entry {
    fn from(line: Line) -> Self {
        Self { line, place: None }
    }
}

pub fn entries(lines: Vec<Line>) -> Vec<Entry> {
    lines.into_iter().map(Entry::from).collect()
}

pub fn places(entries: &[Entry]) -> Vec<Place> {
    entries.iter().filter_map(|entry| entry.place).collect()
}

/// The lines, given a ref for each of their [`places`] as far as the page had one.
pub fn opened(entries: Vec<Entry>, refs: Vec<Option<Ref>>) -> Vec<Line> {
    let mut refs = refs.into_iter();
    let line = |Entry { line, place }: Entry| {
        let target = place.and_then(|_| refs.next().flatten());
        let parts = match (place, &line.parts[..]) {
            (Some(Place::Around { .. }), [Part::Control(head), rest @ ..]) => {
                [&[Part::Control(Control { target, ..head.clone() })], rest].concat()
            }
            (Some(Place::Onwards { .. }), [Part::Text(what), ..]) if target.is_some() => {
                vec![Part::Text(format!("{what}: view ")), Part::Control(Control::new(Role::More, "", target))]
            }
            _ => return line,
        };
        Line { parts: parts.into(), ..line }
    };
    entries.into_iter().map(line).collect()
}

/// The entry at `at`, and those nested under it.
pub(super) fn extent(entries: &[Entry], at: usize) -> Range<usize> {
    let depth = entries[at].line.depth;
    at..at + 1 + entries[at + 1..].iter().take_while(|entry| entry.line.depth > depth).count()
}

pub(super) fn refs(entries: &[Entry]) -> impl Iterator<Item = Ref> {
    entries.iter().flat_map(|entry| entry.line.controls()).filter_map(|control| control.target)
}

/// What a site puts around the content of every page: its landmarks or, where it has none, the links above the first
/// heading. A part that holds a message or the main content is none.
pub(super) fn surroundings(entries: &[Entry]) -> Vec<Range<usize>> {
    use Role::{Alert, Banner, Complementary, Contentinfo, Main, Menubar, Navigation};
    let role = |entry: &Entry| entry.line.container().map(|head| head.role);
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, entry) in entries.iter().enumerate() {
        let is_landmark = matches!(role(entry), Some(Banner | Complementary | Contentinfo | Menubar | Navigation));
        if is_landmark && entry.line.layer == Layer::Page && found.last().is_none_or(|last| last.end <= at) {
            let range = extent(entries, at);
            if !entries[range.clone()].iter().any(|it| matches!(role(it), Some(Alert | Main))) {
                found.push(range);
            }
        }
    }
    if found.is_empty() {
        let heading = entries.iter().position(|entry| matches!(entry.line.kind, Kind::Heading(_))).unwrap_or(0);
        let is_menu = |line: &Line| (line.kind, line.layer) == (Kind::Link, Layer::Page) && line.controls().count() > 4;
        found.extend((0..heading).filter(|at| is_menu(&entries[*at].line)).map(|at| at..at + 1));
    }
    found
}

/// The head of one of the [`surroundings`]. Bare links are a group, named by the first and the last.
pub(super) fn head_of(part: &[Entry]) -> Control {
    let line = &part[0].line;
    line.container().cloned().unwrap_or_else(|| {
        let ends = line.controls().take(1).chain(line.controls().last()).map(|link| link.name.as_str());
        Control::new(Role::Group, &ends.collect::<Vec<_>>().join(" … "), None)
    })
}

/// One line in place of one of the [`surroundings`], with a remark after its head.
pub(super) fn closed(part: &[Entry], remark: &str) -> Entry {
    let head = head_of(part);
    let role = part[0].line.container().map(|head| head.role);
    let place = refs(part).next().zip(refs(part).last()).map(|(first, last)| Place::Around { first, last, role });
    let parts = [Part::Control(head), Part::Text(format!(" ({remark})"))].into();
    Entry { line: Line { kind: Kind::Control, parts, ..part[0].line.clone() }, place }
}

/// Each list, as the extents of its items.
pub(super) fn lists(entries: &[Entry]) -> Vec<Vec<Range<usize>>> {
    let mut lists: Vec<Vec<Range<usize>>> = Vec::new();
    let mut at = 0;
    while at < entries.len() {
        if !is_item(&entries[at].line) {
            at += 1;
            continue;
        }
        let item = extent(entries, at);
        let follows = |last: &Range<usize>| last.end == at && entries[last.start].line.depth == entries[at].line.depth;
        match lists.last_mut().filter(|list| list.last().is_some_and(follows)) {
            Some(list) => list.push(item.clone()),
            None => lists.push(vec![item.clone()]),
        }
        at = item.end;
    }
    lists
}
