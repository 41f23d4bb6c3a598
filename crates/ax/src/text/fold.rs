//! What a caller has been shown of a site, so that it is not sent again.

use protocol::text::clip;

use super::{
    digest::{Entry, closed, head_of, surroundings},
    lean::lean,
};
use crate::{
    Role,
    calls::{ChangeKind, Changes},
    diff,
    line::{Control, Kind, Line, Part, hash, weight},
    print::{self, Printed},
};

/// Folding must save this much to be worth a line that has to be opened.
const MIN_SAVING_BYTES: usize = 60;
const MAX_PARTS: usize = 16;
const MAX_GONE_NAMES: usize = 5;
/// A smaller page is sent again whole.
const MIN_DIFFED_BYTES: usize = 800;
const MAX_REMOVED_LINES: usize = 20;
const MAX_KEPT_LINES: usize = 600;

#[derive(Debug, Default)]
pub struct Site {
    /// Its menus and the like, as the caller knows them.
    parts: Vec<Known>,
    /// The path of the page that the caller last saw whole, and its lines without refs.
    page: Option<(String, Vec<Line>)>,
}

#[derive(Debug)]
struct Known {
    role: Role,
    pieces: Vec<Piece>,
}

/// A control or a stretch of text.
#[derive(Debug)]
struct Piece {
    hash: u32,
    /// Of a control.
    name: String,
}

fn piece(part: &Part, within: Role) -> Option<Piece> {
    let (hash, name) = match part {
        Part::Control(Control { role, name, states, target, .. }) => {
            (hash(&(role, name, states)), if target.is_some() { name.clone() } else { String::new() })
        }
        // A footer's numbers are timings and versions.
        Part::Text(text) if within == Role::Contentinfo => (hash(&text.replace(char::is_numeric, "")), String::new()),
        Part::Text(text) | Part::Image(text) if !text.trim().is_empty() => (hash(text), String::new()),
        _ => return None,
    };
    Some(Piece { hash, name })
}

impl Known {
    fn of(part: &[Entry]) -> Self {
        let role = head_of(part).role;
        let parts = part.iter().flat_map(|entry| entry.line.parts.iter());
        Self { role, pieces: parts.filter_map(|part| piece(part, role)).collect() }
    }

    fn has(&self, piece: &Piece) -> bool {
        self.pieces.iter().any(|it| it.hash == piece.hash)
    }
}

impl Site {
    /// The place in `parts` of the one that `now` is a version of.
    fn earlier(&self, now: &Known) -> Option<usize> {
        let shared = |known: &Known| now.pieces.iter().filter(|piece| known.has(piece)).count();
        let alike = self.parts.iter().enumerate().filter(|(_, known)| known.role == now.role);
        let (at, best) = alike.max_by_key(|(_, known)| shared(known))?;
        (2 * shared(best) > now.pieces.len().max(best.pieces.len())).then_some(at)
    }

    fn keep(&mut self, now: Known) {
        if let Some(at) = self.earlier(&now).or((self.parts.len() >= MAX_PARTS).then_some(0)) {
            self.parts.remove(at);
        }
        self.parts.push(now);
    }

    /// Replaces each menu or the like that the caller knows by one line, and what is new in it.
    pub fn fold(&mut self, mut entries: Vec<Entry>) -> Vec<Entry> {
        for range in surroundings(&entries).into_iter().rev().filter(|range| range.len() <= MAX_KEPT_LINES) {
            let part = &entries[range.clone()];
            let now = Known::of(part);
            let Some(known) = self.earlier(&now).map(|at| &self.parts[at]) else { continue };
            let folded = folded(part, known, &now);
            let bytes = |entries: &[Entry]| entries.iter().map(|entry| weight(&entry.line.parts)).sum::<usize>();
            if bytes(&folded) + MIN_SAVING_BYTES <= bytes(part) {
                entries.splice(range, folded);
                self.keep(now);
            }
        }
        entries
    }

    /// Notes the menus and the like that the caller is being shown in full.
    pub fn note_parts(&mut self, shown: &[Entry]) {
        for range in surroundings(shown).into_iter().filter(|range| range.len() <= MAX_KEPT_LINES) {
            if shown[range.clone()].iter().all(|entry| entry.place.is_none()) {
                self.keep(Known::of(&shown[range]));
            }
        }
    }

    /// Notes the page that the caller now knows all of, if there is one.
    pub fn note_page(&mut self, path: &str, whole: Option<&[Line]>) {
        let whole = whole.filter(|lines| lines.len() <= MAX_KEPT_LINES);
        self.page = whole.map(|lines| (path.into(), lines.iter().map(Line::without_refs).collect()));
    }

    /// Keeps up with what the caller is told of that page, or else forgets it.
    pub fn note_changes(&mut self, changes: &Changes) {
        let Some((path, mut lines)) = self.page.take().filter(|_| changes.left_out == 0) else { return };
        for change in &changes.lines {
            let (line, old) =
                (change.line.without_refs(), change.other.as_ref().unwrap_or(&change.line).without_refs());
            match (change.kind, lines.iter().position(|it| it.reads_as(&old))) {
                (ChangeKind::Added, _) if lines.len() < MAX_KEPT_LINES => lines.push(line),
                (ChangeKind::Changed, Some(at)) => lines[at] = line,
                (ChangeKind::Removed, Some(at)) => drop(lines.remove(at)),
                (ChangeKind::Restless | ChangeKind::Redrawn | ChangeKind::Noted, _) => {}
                _ => return,
            }
        }
        self.page = Some((path, lines));
    }

    /// How `lines` differ from the page that the caller knows, if they are that page again with little changed.
    pub fn difference(&self, path: &str, lines: &[Line]) -> Option<Printed> {
        let (_, old) = self.page.as_ref().filter(|(known, _)| known == path)?;
        let new: Vec<_> = lines.iter().map(Line::without_refs).collect();
        let gaps = diff::gaps(old, &new);
        let added: Vec<_> = gaps.iter().flat_map(|(_, come)| come.clone()).collect();
        let has_moved = |line: &Line| added.iter().any(|at| new[*at].reads_as(line));
        let bytes = |line: &Line| weight(&line.parts);
        let (whole, changed) =
            (new.iter().map(bytes).sum::<usize>(), added.iter().map(|at| bytes(&new[*at])).sum::<usize>());
        let gone: Vec<_> = gaps.iter().flat_map(|(gone, _)| &old[gone.clone()]).collect();
        // A difference cannot tell a new order of items.
        let is_reordered = gone.iter().any(|line| super::lean::is_item(line) && has_moved(line));
        let is_too_much =
            3 * changed > whole || gone.iter().filter(|line| !has_moved(line)).count() > MAX_REMOVED_LINES;
        if whole < MIN_DIFFED_BYTES || is_too_much || is_reordered {
            return None;
        }
        let mut rows = Vec::new();
        for (gone, come) in gaps {
            let removed = old[gone].iter().filter(|line| !has_moved(line));
            rows.extend(removed.map(|line| Printed::from("- ").then(print::body(line).clip(80))));
            rows.extend(lean(&lines[come]).iter().map(|line| Printed::from("+ ").then(print::body(line))));
        }
        Some(Printed::stack(rows))
    }
}

fn folded(part: &[Entry], known: &Known, now: &Known) -> Vec<Entry> {
    let is_new = |part: &Part| piece(part, now.role).is_some_and(|piece| !known.has(&piece));
    let depth = part[0].line.depth.saturating_add(1);
    let inside = &part[usize::from(part[0].line.kind == Kind::Container)..];
    let news = inside.iter().map(|entry| &entry.line).filter(|line| line.parts.iter().any(is_new)).map(|line| {
        let links = line.parts.iter().filter(|part| is_new(part)).flat_map(|it| [Part::Text(" ".into()), it.clone()]);
        let parts = if line.kind == Kind::Link { links.skip(1).collect() } else { line.parts.clone() };
        Entry::from(Line { parts, depth, ..line.clone() })
    });
    let news: Vec<_> = news.collect();
    let is_gone = |old: &&Piece| !old.name.is_empty() && now.pieces.iter().all(|piece| piece.name != old.name);
    let gone: Vec<_> = known.pieces.iter().filter(is_gone).map(|piece| clip(&piece.name, 30)).collect();
    let mut remark = String::from("as before");
    if !gone.is_empty() {
        remark += &format!(", without {}", gone[..gone.len().min(MAX_GONE_NAMES)].join(", "));
    }
    if gone.len() > MAX_GONE_NAMES {
        remark += &format!(" and {} more", gone.len() - MAX_GONE_NAMES);
    }
    if !news.is_empty() {
        remark += ", now with";
    }
    [closed(part, &remark)].into_iter().chain(news).collect()
}

#[cfg(test)]
mod tests {
    use protocol::Ref;

    use super::*;
    use crate::{
        text::digest::{entries, opened},
        walk::fake::lines_of,
    };

    fn menu(extra: &str) -> String {
        (1..=12).map(|n| format!("<a href=/>Department {n}</a> ")).collect::<String>() + extra
    }

    fn show(site: &mut Site, html: &str) -> String {
        let folded = site.fold(entries(lines_of(html)));
        site.note_parts(&folded);
        print::lines(&opened(folded, vec![Some(Ref(90))])).text
    }

    #[test]
    fn a_menu_is_sent_once_and_then_only_what_differs() {
        let mut site = Site::default();
        let mut visit = |extra| show(&mut site, &format!("<nav>{}</nav><h1>Page</h1>", menu(extra)));
        assert!(visit("<a href=/>Log in</a>").contains("[Department 12](e12)"));
        assert_eq!(visit("<a href=/>Log in</a>"), "navigation [e90] (as before)\n# Page");
        let changed = "navigation [e90] (as before, without Log in, now with)\n [Log out](e13)\n# Page";
        assert_eq!(visit("<a href=/>Log out</a>"), changed);
        assert!(visit("<p role=alert>Offline").contains("Offline\n"));
        assert!(visit("<p role=alert>Offline").contains("Offline\n"));
    }

    #[test]
    fn bare_links_above_the_heading_fold_and_content_never_does() {
        let (mut site, page) = (Site::default(), format!("<p>{0}</p><h1>Page</h1><p>{0}</p>", menu("")));
        show(&mut site, &page);
        let again = show(&mut site, &page);
        assert!(again.starts_with("group \"Department 1 … Department 12\" [e90] (as before)\n# Page\n[Department 1]"));
    }

    fn orders(top: &str, numbers: impl Iterator<Item = u32>) -> Vec<Line> {
        let rows: String =
            numbers.map(|n| format!("<tr><td><a href=/>Order number {n}</a><td>Waiting for the courier")).collect();
        lines_of(&format!("{top}<table>{rows}</table>"))
    }

    #[test]
    fn the_same_page_again_is_its_difference() {
        let mut site = Site::default();
        site.note_page("/orders", Some(&orders("", 1..=20)));
        let difference = |path, lines: Vec<Line>| site.difference(path, &lines).map(|printed| printed.text);
        let expected = "+ [Undo](e1)\n- | link \"Order number 1\" | Waiting for the courier |";
        let undo = difference("/orders", orders("<a href=/>Undo</a>", 2..=20)).unwrap();
        assert!(expected.lines().all(|line| undo.lines().any(|it| it == line)) && undo.lines().count() == 2, "{undo}");
        assert_eq!(difference("/archive", orders("", 1..=20)), None);
        assert_eq!(difference("/orders", orders("", (2..=20).chain([1]))), None);
        assert_eq!(difference("/orders", orders("", 21..=40)), None);
    }

    #[test]
    fn an_edit_that_the_page_did_not_keep_shows_in_the_difference() {
        let (old, edited) =
            (orders("<input title=Note value=a>", 1..=20), orders("<input title=Note value=b>", 1..=20));
        let mut site = Site::default();
        site.note_page("/", Some(&old));
        site.note_changes(&diff::changes(&old, &edited));
        assert!(site.difference("/", &old).unwrap().text.ends_with("+ textbox \"Note\" [e1] value=\"a\""));
        assert_eq!(site.difference("/", &edited).unwrap().text, "");
    }
}
