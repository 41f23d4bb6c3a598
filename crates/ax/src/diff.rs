//! What changed between two views.
//!
//! This is a patience diff: lines that occur once on each side anchor the rest, and repeated lines do so where there
//! are none. It is written here because a general library would add a tenth to the content module.

use std::ops::Range;

use crate::{
    calls::{Change, ChangeKind, Changes},
    line::{Line, Part, State, hash},
    text::lean::is_item,
};

/// No report shows more than this many of one kind, so no more are sent.
const MAX_CHANGES: usize = 400;
/// More controls than this that only turn inert, or back, share one note.
const MAX_INERT: usize = 3;

pub(crate) type Gap = (Range<usize>, Range<usize>);

/// The stretches in which `old` and `new` differ, in order.
pub(crate) fn gaps(old: &[Line], new: &[Line]) -> Vec<Gap> {
    let same = |a: usize, b: usize| old[a].reads_as(&new[b]);
    let (mut found, mut pending) = (Vec::new(), vec![(0..old.len(), 0..new.len())]);
    while let Some((mut a, mut b)) = pending.pop() {
        while !a.is_empty() && !b.is_empty() && same(a.start, b.start) {
            (a.start, b.start) = (a.start + 1, b.start + 1);
        }
        while !a.is_empty() && !b.is_empty() && same(a.end - 1, b.end - 1) {
            (a.end, b.end) = (a.end - 1, b.end - 1);
        }
        let keyed =
            |lines: &[Line], range: &Range<usize>| range.clone().map(|at| (hash(&lines[at].parts), at)).collect();
        let mut anchors = pairs(keyed(old, &a), keyed(new, &b), false);
        if anchors.is_empty() {
            anchors = pairs(keyed(old, &a), keyed(new, &b), true);
        }
        anchors.retain(|&(a, b)| same(a, b));
        let anchors = longest_rising(&anchors);
        if anchors.is_empty() {
            found.extend((!a.is_empty() || !b.is_empty()).then_some((a, b)));
            continue;
        }
        for (at_old, at_new) in anchors {
            pending.push((at_old + 1..a.end, at_new + 1..b.end));
            (a.end, b.end) = (at_old, at_new);
        }
        pending.push((a, b));
    }
    found
}

/// Pairs the places whose key occurs once on each side or, with `repeats`, each occurrence of a key with the one of
/// the same rank. The pairs are ordered by the old place.
fn pairs(old: Vec<(u32, usize)>, new: Vec<(u32, usize)>, repeats: bool) -> Vec<(usize, usize)> {
    const NEW: usize = 1 << 30;
    let mut keyed: Vec<_> = old.into_iter().map(|(key, at)| (key as usize, at)).collect();
    keyed.extend(new.into_iter().map(|(key, at)| (key as usize, at + NEW)));
    let mut found = Vec::new();
    for run in sorted(keyed).chunk_by(|a, b| a.0 == b.0).filter(|run| repeats || run.len() == 2) {
        let (old, new) = run.split_at(run.partition_point(|(_, at)| *at < NEW));
        found.extend(old.iter().zip(new).map(|(old, new)| (old.1, new.1 - NEW)));
    }
    sorted(found)
}

/// A heap sort, which is a tenth of the size of the standard one.
pub(crate) fn sorted(pairs: Vec<(usize, usize)>) -> Vec<(usize, usize)> {
    std::collections::BinaryHeap::from(pairs).into_sorted_vec()
}

/// The longest run of pairs that keeps its order on the new side too, last pair first.
fn longest_rising(pairs: &[(usize, usize)]) -> Vec<(usize, usize)> {
    let (mut tails, mut before) = (Vec::<usize>::new(), Vec::new());
    for (index, pair) in pairs.iter().enumerate() {
        let length = tails.partition_point(|&tail| pairs[tail].1 < pair.1);
        before.push(length.checked_sub(1).map(|shorter| tails[shorter]));
        if length == tails.len() { tails.push(index) } else { tails[length] = index }
    }
    std::iter::successors(tails.last().copied(), |&index| before[index]).map(|index| pairs[index]).collect()
}

/// What a line is about: its first ref, or else its whole text.
fn identity(line: &Line) -> u32 {
    line.controls().next().map_or_else(|| hash(&line.parts), |control| hash(&control.target))
}

pub fn changes(old: &[Line], new: &[Line]) -> Changes {
    let gaps = gaps(old, new);
    let removed = gaps.iter().flat_map(|gap| gap.0.clone()).map(|at| (identity(&old[at]), at));
    let added = gaps.iter().flat_map(|gap| gap.1.clone()).map(|at| (identity(&new[at]), at));
    let (mut successor, mut predecessor) = (vec![None; old.len()], vec![None; new.len()]);
    for (from, to) in pairs(removed.collect(), added.collect(), false) {
        (successor[from], predecessor[to]) = (Some(to), Some(from));
    }

    let redrawn = Redrawn::find(old, new, &gaps, &successor, &predecessor);
    let turns_inert = |at: usize| predecessor[at].is_some_and(|from| differs_in_inertness(&old[from], &new[at]));
    let inert = gaps.iter().flat_map(|gap| gap.1.clone()).filter(|at| turns_inert(*at)).count();

    let mut changes = Changes::default();
    let mut counts = [0; 7];
    let mut note = |kind: ChangeKind, line: &Line, other: Option<&Line>| {
        counts[kind as usize] += 1;
        if counts[kind as usize] <= MAX_CHANGES {
            changes.lines.push(Change { kind, line: line.clone(), other: other.cloned() });
        } else if kind != ChangeKind::Restless {
            changes.left_out += 1;
        }
    };
    for &at in redrawn.moved.iter().filter(|at| !gaps.iter().any(|gap| gap.1.contains(at))) {
        note(ChangeKind::Moved, &new[at], at.checked_sub(1).map(|it| &new[it]));
    }
    for (gone, come) in gaps {
        let has_moved = |at: usize| predecessor[at].is_some_and(|from| !gone.contains(&from)) && is_item(&new[at]);
        // What a restless line replaced was restless too, even if that was not known at the time.
        let mut replaced = new[come.clone()].iter().filter(|line| line.restless).count();
        let only_restless = replaced > 0 && replaced == come.len() && gone.len() <= 2 * replaced;
        for line in gone.clone().filter(|at| successor[*at].is_none() && !redrawn.old[*at]).map(|at| &old[at]) {
            let ticks = replaced > 0 && new[come.clone()].iter().take(40).any(|it| it.restless && same_shape(it, line));
            replaced -= usize::from(ticks);
            if !(ticks || only_restless || (line.restless && come.is_empty())) {
                note(ChangeKind::Removed, line, None);
            }
        }
        for at in come {
            match predecessor[at].map(|from| &old[from]) {
                _ if new[at].restless => note(ChangeKind::Restless, &new[at], None),
                _ if inert > MAX_INERT && turns_inert(at) => {}
                None if redrawn.new[at] && redrawn.moved.contains(&at) => {
                    note(ChangeKind::Moved, &new[at], at.checked_sub(1).map(|it| &new[it]))
                }
                None if redrawn.new[at] => note(ChangeKind::Redrawn, &new[at], None),
                Some(was) if was.reads_as(&new[at]) || has_moved(at) => {
                    if !was.reads_as(&new[at]) {
                        note(ChangeKind::Changed, &new[at], Some(was));
                    }
                    note(ChangeKind::Moved, &new[at], at.checked_sub(1).map(|it| &new[it]))
                }
                Some(was) => note(ChangeKind::Changed, &new[at], Some(was)),
                None => note(ChangeKind::Added, &new[at], None),
            }
        }
    }
    if inert > MAX_INERT {
        let count = |lines: &[Line]| {
            lines.iter().flat_map(Line::controls).filter(|it| it.states.contains(&State::Inert)).count()
        };
        let text = if count(new) > count(old) {
            "Part of the page is now inert."
        } else {
            "What was inert can be used again."
        };
        note(ChangeKind::Noted, &Line::note(text), None);
    }
    changes
}

fn differs_in_inertness(a: &Line, b: &Line) -> bool {
    let awake = |line: &Line| {
        let mut parts = line.parts.to_vec();
        for part in &mut parts {
            if let Part::Control(control) = part {
                control.states.retain(|state| *state != State::Inert);
            }
        }
        parts
    };
    !a.reads_as(b) && awake(a) == awake(b)
}

/// Lines that a page has built anew with the same content. By their refs they are gone and come, and what has moved
/// among them shows only without refs.
struct Redrawn {
    /// For each old line, and each new one, whether it is such a line.
    old: Vec<bool>,
    new: Vec<bool>,
    /// New lines that stand elsewhere among their neighbours.
    moved: Vec<usize>,
}

impl Redrawn {
    fn find(
        old: &[Line],
        new: &[Line],
        found: &[Gap],
        successor: &[Option<usize>],
        predecessor: &[Option<usize>],
    ) -> Self {
        let mut redrawn = Self { old: vec![false; old.len()], new: vec![false; new.len()], moved: Vec::new() };
        let keyed = |lines: &[Line], at: usize| (hash(&lines[at].without_refs().parts), at);
        let gone =
            found.iter().flat_map(|gap| gap.0.clone()).filter(|at| successor[*at].is_none() && old[*at].has_ref());
        let come =
            found.iter().flat_map(|gap| gap.1.clone()).filter(|at| predecessor[*at].is_none() && new[*at].has_ref());
        let matched = pairs(gone.map(|at| keyed(old, at)).collect(), come.map(|at| keyed(new, at)).collect(), false);
        if matched.is_empty() {
            return redrawn;
        }
        for (from, to) in matched {
            (redrawn.old[from], redrawn.new[to]) = (true, true);
        }
        let bare = |lines: &[Line]| lines.iter().map(Line::without_refs).collect::<Vec<_>>();
        let shifts = gaps(&bare(old), &bare(new));
        let gone = shifts.iter().flat_map(|gap| gap.0.clone()).map(|at| keyed(old, at));
        let come = shifts.iter().flat_map(|gap| gap.1.clone()).map(|at| keyed(new, at));
        redrawn.moved =
            pairs(gone.collect(), come.collect(), false).into_iter().map(|(_, to)| to).take(MAX_CHANGES).collect();
        redrawn
    }
}

/// Whether two lines differ in their digits alone, or both are known to be restless.
fn same_shape(a: &Line, b: &Line) -> bool {
    let letters = |line: &Line| line.words().bytes().filter(|byte| !byte.is_ascii_digit()).collect::<Vec<_>>();
    (a.restless && b.restless) || letters(a) == letters(b)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use protocol::Ref;

    use super::*;
    use crate::{
        Role,
        line::{Control, Kind, Part, State},
        print,
    };

    /// A text that starts with "box" is a checkbox.
    fn lines(texts: &[&str]) -> Vec<Line> {
        let line = |text: &&str| match text.strip_prefix("box") {
            Some(rest) => {
                let states = Vec::from_iter(rest.ends_with("checked").then_some(State::Checked));
                Line::of(Kind::Control, Control::new(Role::Checkbox, "", Some(Ref(1))).with(states))
            }
            None => Line { restless: text.starts_with("tick"), ..Line::new(Kind::Text, [Part::Text((*text).into())]) },
        };
        texts.iter().map(line).collect()
    }

    fn summary(old: &[&str], new: &[&str]) -> Vec<String> {
        let row = |it: &Change| format!("{:?} {}", it.kind, print::body(&it.line).text);
        changes(&lines(old), &lines(new)).lines.iter().map(row).collect()
    }

    #[test]
    fn a_control_changes_and_text_is_replaced() {
        let found = summary(&["a", "box", "old", "z"], &["a", "box checked", "new", "z"]);
        assert_eq!(found, ["Removed old", "Changed checkbox [e1] checked", "Added new"]);
    }

    #[test]
    fn repeated_lines_between_two_changes_are_no_change() {
        let found = summary(&["old", "x", "y", "x", "y", "was"], &["new", "x", "y", "x", "y", "is"]);
        assert_eq!(found, ["Removed old", "Added new", "Removed was", "Added is"]);
    }

    #[test]
    fn a_reordering_is_a_move() {
        assert_eq!(summary(&["a", "b", "c", "d"], &["b", "c", "a", "d"]), ["Moved a"]);
    }

    fn cards(cards: &[(&str, u32)], states: &[State]) -> Vec<Line> {
        let card =
            |(name, number): &(&str, u32)| Control::new(Role::Button, name, Some(Ref(*number))).with(states.to_vec());
        cards.iter().map(|it| Line::of(Kind::Control, card(it))).collect()
    }

    #[test]
    fn a_move_among_lines_that_are_built_anew_is_still_a_move() {
        let (old, new) = (cards(&[("a", 1), ("b", 2), ("c", 3)], &[]), cards(&[("c", 3), ("a", 4), ("b", 5)], &[]));
        let expected =
            "~ button \"c\" [e3] (moved to the top)\n~ button \"a\" [e4] (new ref)\n~ button \"b\" [e5] (new ref)";
        assert_eq!(crate::text::report::report(&changes(&old, &new), 500).text, expected);
    }

    #[test]
    fn a_page_that_turns_inert_is_one_note() {
        let all = [("a", 1), ("b", 2), ("c", 3), ("d", 4)];
        let found = changes(&cards(&all, &[]), &cards(&all, &[State::Inert]));
        assert_eq!(crate::text::report::report(&found, 500).text, ">> Part of the page is now inert.");
    }

    #[test]
    fn a_clock_is_set_apart_from_the_change_beside_it() {
        assert_eq!(summary(&["tick 1", "Off"], &["tick 2", "On"]), ["Removed Off", "Restless tick 2", "Added On"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(4), ..ProptestConfig::default() })]

        #[test]
        fn applying_the_gaps_gives_the_new_view(old in prop::collection::vec("[a-h]", 0..20), new in prop::collection::vec("[a-h]", 0..20)) {
            let of = |texts: &[String]| lines(&texts.iter().map(String::as_str).collect::<Vec<_>>());
            let mut patched = old.clone();
            for (gone, come) in gaps(&of(&old), &of(&new)).into_iter().rev() {
                patched.splice(gone, new[come].iter().cloned());
            }
            prop_assert_eq!(patched, new);
        }
    }
}
