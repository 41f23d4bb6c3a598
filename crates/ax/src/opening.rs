//! The start of a page that has been walked whole.

use crate::{
    Role,
    line::{Line, weight},
};

/// About `max_bytes` of the first lines and, if those hold none of the main content, as much of that. None if one line
/// alone is longer, which only a walk with a limit can cut.
pub fn opening(lines: &[Line], max_bytes: usize) -> Option<Vec<Line>> {
    let mut kept = start(lines, max_bytes)?.to_vec();
    let main = lines.iter().position(|line| line.container().is_some_and(|head| head.role == Role::Main));
    if let Some(at) = main.filter(|at| *at >= kept.len()) {
        let depth = lines[at].depth;
        let inside = lines[at + 1..].iter().take_while(|line| line.depth > depth).count();
        let main = start(&lines[at..=at + inside], max_bytes)?;
        kept.extend(main.iter().map(|line| Line { depth: line.depth - depth, ..line.clone() }));
    }
    Some(kept)
}

fn start(lines: &[Line], max_bytes: usize) -> Option<&[Line]> {
    let mut bytes = 0;
    for (at, line) in lines.iter().enumerate() {
        if bytes >= max_bytes {
            return Some(&lines[..at]);
        }
        bytes += Some(weight(&line.parts)).filter(|own| *own <= max_bytes)?;
    }
    Some(lines)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::line::{Control, Kind, Part};

    fn text(depth: u8, words: &str) -> Line {
        Line { depth, ..Line::new(Kind::Text, [Part::Text(words.repeat(10))]) }
    }

    #[test]
    fn main_content_that_starts_late_follows_the_start() {
        let main = Line::of(Kind::Container, Control::new(Role::Main, "", None));
        let lines =
            [text(0, "aaa"), text(0, "b"), text(0, "c"), Line { depth: 1, ..main.clone() }, text(2, "d"), text(0, "e")];
        assert_eq!(opening(&lines, 40).unwrap(), [text(0, "aaa"), text(0, "b"), main, text(1, "d")]);
        assert_eq!(opening(&lines, 1_000).unwrap(), lines);
        assert_eq!(opening(&lines, 20), None);
    }
}
