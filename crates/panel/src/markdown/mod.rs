//! Markdown from a model or a page. It becomes a tree of a few harmless kinds of node, and never passes through HTML.

pub mod citation;
mod link;

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use display::{
    markdown::{Node, parse, plain_text},
    marks::{Marks, Piece},
};
use leptos::prelude::*;
use protocol::{csv, evidence::UNVERIFIED, tables::Sheet};

pub use self::link::link;
use crate::{browser, files, i18n::t, ui::*};

/// An answer for a screen reader to say, which would otherwise spell out each evidence id.
pub fn spoken(source: &str) -> String {
    let warned = source.replace(UNVERIFIED, &format!("({}) [E:", t("citation.spoken_unchecked")));
    Marks::place(&warned, &[], false).0
}

pub fn markdown(source: &str) -> AnyView {
    div("markdown", draw_all(&parse(source), &Marks::default()))
}

/// Text that grows. Only the blocks that changed are drawn again, so a selection in the others stays.
fn streamed(source: impl Fn() -> (String, Marks) + Send + 'static) -> AnyView {
    let blocks = move || {
        let (source, marks) = source();
        let marks = Arc::new(marks);
        let keyed = parse(&source).into_iter().enumerate().map(|(place, block)| {
            let mut hasher = DefaultHasher::new();
            (place, &block, marks.verdicts(&plain_text(block.children()))).hash(&mut hasher);
            (hasher.finish(), block, marks.clone())
        });
        keyed.collect::<Vec<_>>()
    };
    let children = |(_, block, marks): (u64, Node, Arc<Marks>)| draw(&block, &marks);
    view! { <div class="markdown"><For each=blocks key=|block| block.0 children=children /></div> }.into_any()
}

fn draw_all(nodes: &[Node], marks: &Marks) -> Vec<AnyView> {
    each(nodes, |node| draw(node, marks))
}

fn draw(node: &Node, marks: &Marks) -> AnyView {
    match node {
        Node::Text(words) => {
            let pieces = each(marks.pieces(words), |piece| match piece {
                Piece::Text(words) => words.to_string().view(),
                Piece::Mark(number, citation) => citation::mark(number, citation.clone()),
            });
            <[_; 1]>::try_from(pieces).map_or_else(Part::view, |[only]| only)
        }
        Node::Element { tag, class, children } => element(tag, class, draw_all(children, marks)),
        Node::Break => view! { <br /> }.into_any(),
        Node::Rule => view! { <hr /> }.into_any(),
        Node::Numbered { start, items } => view! { <ol start=*start>{draw_all(items, marks)}</ol> }.into_any(),
        Node::Link { url, children } => {
            link::labelled(&marks.plain(url), &plain_text(children), draw_all(children, marks))
        }
        Node::Code { language, code } => {
            let code = marks.plain(code);
            let bar = div("block-bar", parts![text("span", "", marks.plain(language)), copy_button(code.clone())]);
            div("block", parts![bar, verbatim(code)])
        }
        Node::Table { rows } => table(rows, marks),
    }
}

fn table(rows: &[Node], marks: &Marks) -> AnyView {
    let cells = Arc::new(display::table::values(rows, marks));
    let (for_copy, for_workbook) = (cells.clone(), cells.clone());
    let copy = icon_button("copy", t("table.copy"), move || browser::copy(&csv::write(&for_copy)));
    let save = icon_button("download", t("table.save"), move || save_csv("table", &csv::write(&cells)));
    let workbook = icon_button("table", t("table.save_xlsx"), move || {
        files::save_workbook("table", vec![Sheet { name: t("table.sheet"), rows: for_workbook.to_vec() }]);
    });
    let grid = element("table", "", parts![element("tbody", "", draw_all(rows, marks))]);
    let grid = view! { <div class="scroller" tabindex="0">{grid}</div> }.into_any();
    div("block", parts![grid, div("block-bar below", parts![copy, save, workbook])])
}

pub fn save_csv(title: &str, content: &str) {
    let content = content.trim_start_matches(csv::BYTE_ORDER_MARK);
    files::save(title, "csv", format!("{}{content}", csv::BYTE_ORDER_MARK).as_bytes());
}
