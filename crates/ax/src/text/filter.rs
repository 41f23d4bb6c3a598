//! Views of part of a page.

use crate::line::{Kind, Line, Marker, Part, parents};

/// The controls, each under its containers and its latest heading. A table row stays whole, since its other cells
/// are what tells one "Edit" from the next.
pub fn interactive(lines: &[Line]) -> Vec<Line> {
    let mut kept: Vec<Option<Line>> = vec![None; lines.len()];
    let parents = parents(lines);
    let mut heading = None;
    for (at, line) in lines.iter().enumerate() {
        if matches!(line.kind, Kind::Heading(_)) {
            heading = Some(at);
        }
        if !line.has_ref() && line.kind != Kind::Note {
            continue;
        }
        let whole = matches!(line.kind, Kind::Heading(_) | Kind::Note | Kind::Row);
        kept[at] = Some(if whole { line.clone() } else { only_controls(line) });
        let containers = std::iter::successors(parents[at], |parent| parents[*parent]);
        for context in containers.filter(|parent| lines[*parent].kind == Kind::Container).chain(heading.take()) {
            kept[context].get_or_insert_with(|| lines[context].clone());
        }
    }
    kept.into_iter().flatten().collect()
}

fn only_controls(line: &Line) -> Line {
    let spaced = line.controls().flat_map(|control| [Part::Text(" ".into()), Part::Control(control.clone())]);
    let kind = if line.stands_alone() { line.kind } else { Kind::Control };
    Line { kind, parts: spaced.skip(1).collect(), marker: Marker::None, ..line.clone() }
}

/// The lines that are on screen, each under its containers.
pub fn on_screen(lines: &[Line]) -> Vec<Line> {
    let parents = parents(lines);
    let mut kept: Vec<_> = lines.iter().map(|line| line.on_screen).collect();
    for at in (0..lines.len()).filter(|at| lines[*at].on_screen) {
        for parent in std::iter::successors(parents[at], |parent| parents[*parent]) {
            kept[parent] |= lines[parent].kind == Kind::Container;
        }
    }
    lines.iter().zip(kept).filter(|(_, kept)| *kept).map(|(line, _)| line.clone()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{print, walk::fake::lines_of};

    const PAGE: &str = "<header>Hello</header><main><h1>Old</h1><h1>Cart</h1><p>See the <a href=/>terms</a> first.</p>
        <table><tr><td>Kettle<td><button>Remove</button></table>Thanks</main>";

    #[test]
    fn controls_keep_their_context() {
        let text = print::lines(&interactive(&lines_of(PAGE))).text;
        assert_eq!(text, "main:\n # Cart\n [terms](e1)\n | Kettle | button \"Remove\" [e2] |");
    }

    #[test]
    fn lines_on_screen_keep_their_containers() {
        let mut lines = lines_of(PAGE);
        lines.last_mut().unwrap().on_screen = true;
        assert_eq!(print::lines(&on_screen(&lines)).text, "main:\n Thanks");
    }
}
