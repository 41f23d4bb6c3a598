//! Spends a budget on what matters most: dialogs, messages, then the main content. No item is cut in two.

use super::{
    digest::{Entry, closed, extent, lists, refs, surroundings},
    lean::is_item,
    size,
};
use crate::{
    Role,
    calls::Place,
    line::{Control, Kind, Layer, Line, Part, State},
    print,
};

/// A list that is cut keeps at least so many items, and loses at least so many.
const MIN_ITEMS: usize = 4;
/// With fewer, the caller could hardly do without asking for the rest. So many are kept where the limit allows.
const USEFUL_ITEMS: usize = 9;
const MIN_TOOLBAR: usize = 12;
const TOOLBAR_KEPT: usize = 3;
const NOTE_CHARS: usize = 50;
/// With less room than this, a paragraph is left out rather than begun.
const MIN_PROSE_CHARS: usize = 200;

pub struct Fitted {
    pub entries: Vec<Entry>,
    /// None of the content was left out, though menus and toolbars may be closed.
    pub whole: bool,
    /// More is missing than the entries tell of.
    pub ends_early: bool,
}

fn cost(entries: &[Entry]) -> usize {
    entries.iter().map(|entry| size(&print::line(&entry.line).text) + 1).sum()
}

/// In characters.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// What a view that is cut is cut to.
    pub aim: usize,
    /// Up to this size a view stays whole, since a second look would cost more than a cut saves.
    pub whole: usize,
    /// Up to this size only menus and lists are cut.
    pub most: usize,
}

impl Budget {
    pub fn about(aim: usize, most: usize) -> Self {
        Self { aim: aim.min(most), whole: (aim * 4 / 3).min(most), most }
    }
}

pub fn fit(mut entries: Vec<Entry>, Budget { aim: budget, whole, most }: Budget) -> Fitted {
    if cost(&entries) <= whole {
        return Fitted { entries, whole: true, ends_early: false };
    }
    close_surroundings(&mut entries, budget);
    if cost(&entries) > whole {
        close_toolbars(&mut entries);
    }
    let uncut = entries.len();
    if cost(&entries) > whole {
        cut_lists(&mut entries, budget, most);
    }
    let ends_early = cost(&entries) > most;
    let whole = entries.len() == uncut && !ends_early;
    Fitted { entries: if ends_early { by_rank(entries, budget) } else { entries }, whole, ends_early }
}

/// A button on a line of its own, which is neither switched on nor in a dialog.
fn plain_button(entry: &Entry) -> Option<&Control> {
    let [Part::Control(control)] = &entry.line.parts[..] else { return None };
    let is_plain = control.states.iter().all(|it| matches!(it, State::Hint(_) | State::Disabled | State::Collapsed));
    let stands_alone = (entry.line.kind, entry.line.layer) == (Kind::Control, Layer::Page);
    (control.role == Role::Button && is_plain && stands_alone).then_some(control)
}

/// A long row of buttons keeps its first few and its last, which may be the one that saves.
fn close_toolbars(entries: &mut Vec<Entry>) {
    let are_alike =
        |a: &Entry, b: &Entry| plain_button(a).and(plain_button(b)).is_some() && a.line.depth == b.line.depth;
    let close = |run: &[Entry]| {
        if run.len() < MIN_TOOLBAR {
            return run.to_vec();
        }
        let left_out = &run[TOOLBAR_KEPT..run.len() - 1];
        let text = format!("{} more buttons, which find or a description reaches.", left_out.len());
        let note = Line { depth: run[0].line.depth, ..Line::note(text) };
        [&run[..TOOLBAR_KEPT], &[note.into()], &run[run.len() - 1..]].concat()
    };
    *entries = entries.chunk_by(are_alike).flat_map(close).collect();
}

/// They get what the content leaves, and at least half. The largest go first.
fn close_surroundings(entries: &mut Vec<Entry>, budget: usize) {
    let mut parts: Vec<_> =
        surroundings(entries).into_iter().map(|range| (cost(&entries[range.clone()]), range)).collect();
    let content = cost(entries) - parts.iter().map(|(cost, _)| cost).sum::<usize>();
    let mut room = budget.saturating_sub(content).max(budget / 2);
    parts.sort_by_key(|(cost, _)| *cost);
    parts.retain(|(cost, _)| room.checked_sub(*cost).map(|left| room = left).is_none());
    parts.sort_by_key(|(_, range)| range.start);
    for (_, range) in parts.into_iter().rev() {
        let part = &entries[range.clone()];
        let line = closed(part, &format!("{} controls, not shown", refs(part).count()));
        entries.splice(range, [line]);
    }
}

/// All long lists are cut to the same number of items, so that what follows them is seen too.
fn cut_lists(entries: &mut Vec<Entry>, budget: usize, most: usize) {
    let lists = lists(entries);
    let costs: Vec<Vec<usize>> =
        lists.iter().map(|list| list.iter().map(|item| cost(&entries[item.clone()])).collect()).collect();
    let total = cost(entries);
    let saved = |keep: usize| -> usize {
        costs.iter().filter(|list| list.len() >= keep + MIN_ITEMS).flat_map(|list| &list[keep..]).sum()
    };
    let longest = lists.iter().map(Vec::len).max().unwrap_or(0).min(most / 8);
    // The note of a cut takes room too.
    let within =
        |size: usize| (MIN_ITEMS..=longest).rev().find(|keep| total <= size + saved(*keep)).unwrap_or(MIN_ITEMS);
    let keep = within(budget).max(within(most.saturating_sub(NOTE_CHARS * lists.len())).min(USEFUL_ITEMS));
    for list in lists.iter().rev().filter(|list| list.len() >= keep + MIN_ITEMS) {
        let (last, next) = (&entries[list[keep - 1].clone()], &entries[list[keep].clone()]);
        let place = refs(last).last().zip(refs(next).next()).map(|(last, next)| Place::Onwards { last, next });
        let what =
            format!("{} more {}", list.len() - keep, if next[0].line.kind == Kind::Row { "rows" } else { "items" });
        let parts = [Part::Text(what), Part::Text(". Look at the page to see them.".into())];
        let line = Line { depth: next[0].line.depth, layer: next[0].line.layer, ..Line::new(Kind::Note, parts) };
        entries.splice(list[keep].start..list[list.len() - 1].end, [Entry { line, place }]);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Rank {
    Dialog,
    Message,
    /// By now these are few or closed.
    Surroundings,
    Main,
    Other,
}

fn ranks(entries: &[Entry]) -> Vec<Rank> {
    let mut ranks = vec![Rank::Other; entries.len()];
    let mark = |ranks: &mut [Rank], role: Role, rank: Rank| {
        for at in (0..entries.len()).filter(|at| entries[*at].line.container().is_some_and(|it| it.role == role)) {
            ranks[extent(entries, at)].fill(rank);
        }
    };
    mark(&mut ranks, Role::Main, Rank::Main);
    for range in surroundings(entries) {
        ranks[range].fill(Rank::Surroundings);
    }
    mark(&mut ranks, Role::Alert, Rank::Message);
    for (rank, entry) in ranks.iter_mut().zip(entries) {
        if entry.line.layer != Layer::Page {
            *rank = Rank::Dialog;
        } else if matches!(entry.place, Some(Place::Around { .. })) {
            *rank = Rank::Surroundings;
        }
    }
    ranks
}

/// The start of each rank in turn, as far as the budget goes, in the page's order.
fn by_rank(mut entries: Vec<Entry>, budget: usize) -> Vec<Entry> {
    let ranks = ranks(&entries);
    let mut kept = vec![false; entries.len()];
    let mut room = budget;
    'ranks: for rank in [Rank::Dialog, Rank::Message, Rank::Surroundings, Rank::Main, Rank::Other] {
        for at in (0..entries.len()).filter(|at| ranks[*at] == rank) {
            if let Some(left) = room.checked_sub(cost(&entries[at..=at])) {
                (kept[at], room) = (true, left);
                continue;
            }
            if entries[at].line.kind == Kind::Text && !is_item(&entries[at].line) && room >= MIN_PROSE_CHARS {
                (kept[at], entries[at].line) = (true, begun(&entries[at].line, room));
            }
            break 'ranks;
        }
    }
    entries.into_iter().zip(kept).filter_map(|(entry, kept)| kept.then_some(entry)).collect()
}

/// The start of a paragraph.
fn begun(line: &Line, mut room: usize) -> Line {
    let mut parts = Vec::new();
    for part in line.parts.iter() {
        let Some(left) = room.checked_sub(part.weight()) else {
            if let Part::Text(text) = part {
                parts.push(Part::Text(text[..text.floor_char_boundary(room)].into()));
            }
            break;
        };
        parts.push(part.clone());
        room = left;
    }
    parts.push(Part::Text("…".into()));
    Line { parts: parts.into(), ..line.clone() }
}

#[cfg(test)]
mod tests {
    use protocol::Ref;

    use super::*;
    use crate::{
        text::digest::{entries, opened},
        walk::fake::lines_of,
    };

    fn fitted(html: &str, budget: usize) -> String {
        let entries = fit(entries(lines_of(html)), Budget::about(budget, budget * 3 / 2)).entries;
        print::lines(&opened(entries, vec![Some(Ref(900)), Some(Ref(901))])).text
    }

    fn table(rows: usize) -> String {
        let rows: String = (1..=rows).map(|n| format!("<tr><td><a href=/>Parcel {n}</a><td>Sent")).collect();
        format!("<table>{rows}</table>")
    }

    #[test]
    fn a_long_toolbar_is_closed_only_when_room_is_short() {
        let page = "<button>Format</button>".repeat(20) + "<button>Save</button><p>Text";
        assert_eq!(fitted(&page, 900).lines().count(), 22);
        assert!(
            fitted(&page, 200)
                .ends_with("17 more buttons, which find or a description reaches.\nbutton \"Save\" [e21]\nText")
        );
    }

    #[test]
    fn a_long_menu_gives_way_to_the_content() {
        let menu = "<a href=/>Some department</a> ".repeat(60);
        let view = fitted(&format!("<nav>{menu}</nav><main>{}</main>", table(6)), 400);
        assert!(
            view.starts_with("navigation [e900] (60 controls, not shown)\nmain:\n") && view.contains("Parcel 6"),
            "{view}"
        );
    }

    #[test]
    fn a_list_is_cut_between_items_and_what_follows_it_stays() {
        let view = fitted(&format!("{}<button>Ship</button>", table(40)), 300);
        assert!(
            view.ends_with("| [Parcel 10](e10) | Sent |\n>> 30 more rows: view more [e900]\nbutton \"Ship\" [e41]"),
            "{view}"
        );
        assert!(!fitted(&table(14), 300).contains("more rows"));
    }

    #[test]
    fn dialogs_and_messages_come_before_the_main_content_and_that_before_the_rest() {
        let prose = |word: &str| format!("<p>{word} words of no great weight</p>").repeat(30);
        let page =
            format!("{}<main>{}<p role=alert>Not saved</main><dialog>Sure?</dialog>", prose("Side"), prose("Main"));
        let view = fitted(&page, 200);
        assert!(view.starts_with("dialog:\n Sure?\nmain:\n Main words") && view.ends_with("Not saved"), "{view}");
        assert!(!view.contains("Side") && view.len() <= 200);
    }

    #[test]
    fn one_long_paragraph_is_begun() {
        let view = fitted(&"word ".repeat(500), 300);
        assert!(view.ends_with('…') && (250..=305).contains(&view.len()), "{view}");
    }
}
