//! Tables as rectangles of text, with spans resolved as in the HTML table model.

use protocol::text::squeeze;
use serde::Serialize;

use crate::{
    Page,
    tree::{Id, Node, ROOT},
};

const MAX_COLUMNS: usize = 1_000;
/// Spans multiply text, so a little markup could ask for gigabytes. Each cell counts as its text and [`CELL_BYTES`].
const MAX_BYTES: usize = 32 << 20;
const CELL_BYTES: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Table {
    pub caption: String,
    /// All of one length. A cell that spans several places is repeated in each.
    pub rows: Vec<Vec<String>>,
    /// The table was too large, and only its first rows or columns are here.
    pub partial: bool,
}

impl Table {
    /// As a Markdown table, whose header is the first row.
    pub fn markdown(&self) -> String {
        let line = |row: &Vec<String>| {
            let cells: Vec<_> = row.iter().map(|cell| cell.replace('\\', "\\\\").replace('|', "\\|")).collect();
            format!("| {} |", cells.join(" | "))
        };
        let mut lines: Vec<_> = self.rows.iter().map(line).collect();
        if let Some(header) = self.rows.first() {
            lines.insert(1, format!("|{}", "---|".repeat(header.len())));
        }
        lines.join("\n")
    }
}

/// A cell that reaches down into later rows.
#[derive(Clone)]
struct Span {
    text: String,
    rows_left: usize,
}

impl Page {
    /// Every visible table of data, ARIA grids included. Tables that only lay out the page are left out.
    pub fn tables(&self) -> Vec<Table> {
        let mut budget = MAX_BYTES;
        self.seen(ROOT).filter_map(|(id, _)| self.table_within(id, &mut budget)).collect()
    }

    /// The budget that one reading of a page has for all its tables.
    pub(crate) const TABLE_BUDGET: usize = MAX_BYTES;

    pub(crate) fn is_data_table(&self, id: Id) -> bool {
        let node = &self.nodes[id];
        if !is_table(node) || matches!(node.role(), "presentation" | "none") {
            return false;
        }
        let rows = self.rows(id);
        let cells = || rows.iter().flat_map(|&row| self.cells(row));
        if cells().any(|cell| self.nodes[cell].tag != "td") {
            return true;
        }
        let lays_out = self.seen(id).skip(1).any(|(_, node)| node.is(&["table", "h1", "h2", "article", "nav"]));
        !lays_out && rows.len() > 1 && cells().count() > rows.len()
    }

    pub(crate) fn table_within(&self, id: Id, budget: &mut usize) -> Option<Table> {
        if !self.is_data_table(id) {
            return None;
        }
        let caption = self.children(id).find(|&child| self.nodes[child].tag == "caption").map(|id| self.text(id));
        let caption = caption.or_else(|| self.nodes[id].attribute("aria-label").map(squeeze));
        let mut table = Table { caption: caption.unwrap_or_default(), ..Table::default() };
        let (mut spans, mut group, mut width, mut text_bytes) = (Vec::new(), id, 0, 0);
        for parts in self.whole_rows(id) {
            let row = parts[0];
            // A span ends with its `<thead>`, `<tbody>` or `<tfoot>`.
            if self.nodes[row].tag == "tr" && std::mem::replace(&mut group, self.nodes[row].parent) != group {
                spans.clear();
            }
            let cells = self.place(&parts, &mut spans, &mut table.partial);
            text_bytes += cells.iter().map(String::len).sum::<usize>();
            if text_bytes + width.max(cells.len()) * (table.rows.len() + 1) * CELL_BYTES > *budget {
                table.partial = true;
                break;
            }
            width = width.max(cells.len());
            table.rows.extend(cells.iter().any(|cell| !cell.is_empty()).then_some(cells));
        }
        *budget = budget.saturating_sub(text_bytes + width * table.rows.len() * CELL_BYTES);
        table.rows.iter_mut().for_each(|row| row.resize(width, String::new()));
        (!table.rows.is_empty() || table.partial).then_some(table)
    }

    /// One row's text by column. `spans` holds, by column, the cells that reach down from above.
    fn place(&self, parts: &[Id], spans: &mut Vec<Option<Span>>, partial: &mut bool) -> Vec<String> {
        let mut column = 0;
        for cell in parts.iter().flat_map(|&part| self.cells(part)) {
            while spans.get(column).is_some_and(Option::is_some) {
                column += 1;
            }
            let node = &self.nodes[cell];
            let rows_left = match span(node, "rowspan", "aria-rowspan") {
                0 => usize::MAX,
                rows => rows,
            };
            let text = self.label(cell);
            let columns = span(node, "colspan", "aria-colspan").clamp(1, MAX_COLUMNS);
            if column + columns > MAX_COLUMNS || text.len().saturating_mul(columns) > MAX_BYTES {
                *partial = true;
                break;
            }
            spans.resize(spans.len().max(column + columns), None);
            spans[column..column + columns].fill(Some(Span { text, rows_left }));
            column += columns;
        }
        let take = |slot: &mut Option<Span>| match slot {
            Some(span) if span.rows_left > 1 => {
                span.rows_left -= 1;
                span.text.clone()
            }
            _ => slot.take().map(|span| span.text).unwrap_or_default(),
        };
        spans.iter_mut().map(take).collect()
    }

    /// In the order that they are shown: a footer comes last wherever it is written.
    fn rows(&self, table: Id) -> Vec<Id> {
        let mut rows = self.nearest(table, |node| node.tag == "tr" || node.role() == "row");
        rows.sort_by_key(|&row| self.nodes[self.nodes[row].parent].tag == "tfoot");
        rows
    }

    /// A grid with pinned columns draws each row in parts, which have the same `aria-rowindex`, and in any order.
    fn whole_rows(&self, table: Id) -> Vec<Vec<Id>> {
        let index = |row: &Id| self.nodes[*row].attribute("aria-rowindex")?.trim().parse::<u32>().ok();
        let mut rows = self.rows(table);
        if rows.iter().all(|row| index(row).is_some()) {
            rows.sort_by_key(index);
        }
        rows.chunk_by(|a, b| index(a).is_some() && index(a) == index(b)).map(<[Id]>::to_vec).collect()
    }

    fn cells(&self, row: Id) -> Vec<Id> {
        self.nearest(row, |node| {
            node.is(&["td", "th"]) || matches!(node.role(), "cell" | "gridcell" | "columnheader" | "rowheader")
        })
    }

    /// The visible descendants that match, without looking inside a match or another table.
    fn nearest(&self, id: Id, wanted: fn(&Node) -> bool) -> Vec<Id> {
        let (mut found, mut next) = (Vec::new(), id + 1);
        while next < self.nodes[id].end {
            let node = &self.nodes[next];
            let hit = !node.unseen && wanted(node);
            found.extend(hit.then_some(next));
            // Grid widgets wrap a plain `<table>` in an element with the role.
            let nested = is_table(node) && self.nodes[id].tag == "table";
            next = if hit || node.unseen || nested { node.end } else { next + 1 };
        }
        found
    }
}

fn is_table(node: &Node) -> bool {
    node.tag == "table" || matches!(node.role(), "table" | "grid" | "treegrid")
}

fn span(cell: &Node, name: &str, aria_name: &str) -> usize {
    cell.attribute(name).or_else(|| cell.attribute(aria_name)).and_then(|span| span.trim().parse().ok()).unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grids(html: &str) -> Vec<Vec<String>> {
        let tables = Page::parse(html, "").tables();
        tables.iter().map(|table| table.rows.iter().map(|row| row.join(",")).collect()).collect()
    }

    #[test]
    fn spans_repeat_their_text() {
        let html = "<table><tr><th rowspan=2>Port<th colspan=2>Tide<tr><th>High<th>Low
            <tr><td>Dover<td colspan=2 rowspan=2>none<tr><td>Hull<tr><td>Leith</table>";
        assert_eq!(grids(html), [["Port,Tide,Tide", "Port,High,Low", "Dover,none,none", "Hull,none,none", "Leith,,"]]);
    }

    #[test]
    fn a_span_ends_with_its_group_and_the_footer_comes_last() {
        let html =
            "<table><tfoot><tr><td>sum<td>3<tbody><tr><th rowspan=0>a<td>1<tr><td>2<tbody><tr><td>b<td>0</table>";
        assert_eq!(grids(html), [["a,1", "a,2", "b,0", "sum,3"]]);
    }

    #[test]
    fn aria_grids_count_and_layout_tables_do_not() {
        let html = "<table><tr><td><div role=grid><div role=row><i role=columnheader>A</i><i role=gridcell>1</i></div>
            </div><td>side</table><table role=presentation><tr><th>x<td>y</table>";
        assert_eq!(grids(html), [["A,1"]]);
    }

    #[test]
    fn the_parts_of_a_pinned_row_are_one_row() {
        let row = |index, text| format!("<div role=row aria-rowindex={index}><i role=gridcell>{text}</i></div>");
        let rows = [row(2, "b"), row(1, "a"), row(1, "1"), row(2, "2")].concat();
        assert_eq!(grids(&format!("<div role=grid>{rows}</div>")), [["a,1", "b,2"]]);
    }

    #[test]
    fn markdown_keeps_a_bar_inside_its_cell() {
        let tables = Page::parse("<table><tr><th>a|b<th>c<tr><td>1<br>2<td></table>", "").tables();
        assert_eq!(tables[0].markdown(), "| a\\|b | c |\n|---|---|\n| 1 2 |  |");
    }

    #[test]
    fn huge_spans_are_cut_and_say_so() {
        let html = format!("<table><tr><th colspan=1000 rowspan=0>{}{}", "x".repeat(2_000), "<tr>".repeat(5_000));
        let table = &Page::parse(&html, "").tables()[0];
        assert!(table.partial && (1..20).contains(&table.rows.len()));
    }
}
