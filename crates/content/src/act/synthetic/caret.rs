//! Where the caret keys take the caret.

use reader::{
    dom,
    js::{self, Dynamic},
};
use web_sys::Element;

use crate::act::focus;

const LINE_FEED: u16 = 10;
/// Where a style leaves it to the font.
const LINE_HEIGHT: f64 = 18.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Character,
    Word,
    Line,
    LineEnd,
    Document,
}

pub fn go(target: &Element, extend: bool, forward: bool, unit: Unit) {
    if target.flag("isContentEditable") {
        in_editor(target, extend, forward, unit);
    } else {
        in_value(target, extend, forward, unit);
    }
}

pub fn lines_in_view(target: &Element) -> u32 {
    let line = Some(js_sys::parse_float(&js::style(target, "lineHeight"))).filter(|height| *height > 1.0);
    let height = target.number("clientHeight").min(dom::window().number("innerHeight"));
    ((height / line.unwrap_or(LINE_HEIGHT)) as u32).max(1)
}

fn in_editor(editor: &Element, extend: bool, forward: bool, unit: Unit) {
    let selection = dom::window().invoke("getSelection", &[]);
    let modify = |unit: &str| {
        let how = [if extend { "extend" } else { "move" }, if forward { "forward" } else { "backward" }, unit];
        selection.invoke("modify", &how.map(Into::into))
    };
    match unit {
        Unit::Character if !extend && !selection.flag("isCollapsed") => {
            selection.invoke(if forward { "collapseToEnd" } else { "collapseToStart" }, &[])
        }
        Unit::Character => modify("character"),
        Unit::Word => modify("word"),
        Unit::Line => modify("line"),
        Unit::LineEnd => modify("lineboundary"),
        // Firefox has no such unit.
        Unit::Document => selection.invoke(if extend { "extend" } else { "collapse" }, &focus::edge(editor, forward)),
    };
    focus::announce_selection();
}

fn in_value(field: &Element, extend: bool, forward: bool, unit: Unit) {
    let text: Vec<u16> = field.string("value").encode_utf16().collect();
    let (start, end) = (field.number("selectionStart") as usize, field.number("selectionEnd") as usize);
    let (anchor, head) = if field.string("selectionDirection") == "backward" { (end, start) } else { (start, end) };
    let to = match unit {
        Unit::Character if start != end && !extend => [start, end][usize::from(forward)],
        _ => offset_after(&text, head.min(text.len()), forward, unit),
    };
    let anchor = if extend { anchor } else { to };
    let direction = if to < anchor { "backward" } else { "forward" };
    let range = [(anchor.min(to) as u32).into(), (anchor.max(to) as u32).into(), direction.into()];
    field.invoke("setSelectionRange", &range);
}

/// Where the caret goes in plain text, whose lines are taken not to wrap.
fn offset_after(text: &[u16], from: usize, forward: bool, unit: Unit) -> usize {
    let ahead: Vec<u16> = if forward { text[from..].to_vec() } else { text[..from].iter().rev().copied().collect() };
    let run =
        |skip: usize, test: fn(u16) -> bool| skip + ahead.iter().skip(skip).take_while(|&&unit| test(unit)).count();
    let line_end = |skip: usize| run(skip, |unit| unit != LINE_FEED);
    let distance = match unit {
        Unit::Character => 1 + usize::from(ahead.first().is_some_and(|unit| (0xD800..0xE000).contains(unit))),
        Unit::Word => run(run(0, |unit| unit <= 32), |unit| unit > 32),
        Unit::LineEnd => line_end(0),
        Unit::Document => ahead.len(),
        Unit::Line => {
            let column = text[..from].iter().rev().take_while(|&&unit| unit != LINE_FEED).count();
            let near = line_end(0) + 1;
            let length = line_end(near) - near;
            near + if forward { column.min(length) } else { length.saturating_sub(column) }
        }
    };
    if forward { (from + distance).min(text.len()) } else { from.saturating_sub(distance) }
}
