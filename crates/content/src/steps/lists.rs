//! Telling a list from one of its rows, and reading it.

use ax::{
    Child, Element as _, Tag,
    sight::{self, Sight},
};
use protocol::{
    Result, bail,
    page::steps::ReadList,
    text::{clip, prefix},
    workflows::{Column, ColumnSource, List},
};
use reader::{
    dom::{self, El},
    js::{self, Dynamic},
};
use web_sys::Element;

use super::{
    cards::{classes, has_lookalike, is_off_the_page},
    selector,
    sketch::without_secrets,
};

const MAX_COLUMNS: usize = 40;
const MAX_ROWS: usize = 10_000;
const MAX_DEPTH: usize = 40;
/// So many rows are enough to learn the columns from.
const SAMPLE_ROWS: usize = 100;
const ROWS: &str = "tr,li,article,[role=row],[role=listitem],[role=option]";
const HEADINGS: &str = "th,[role=columnheader]";

/// The longest list that the element is in a row of.
pub fn around(element: &Element) -> Option<List> {
    let in_table = js::closest(element, "tr,[role=row]").filter(|row| !headings(row).is_empty());
    let units = js::ancestry(element).filter(|it| js::is(it, ROWS) || !js::is(it, "td") && has_lookalike(it));
    let length = |row: &Element| dom::query_all(&selector::of_rows(row)).map_or(0, |rows| rows.len());
    let row = in_table.or_else(|| units.max_by_key(length))?;
    let css = selector::of_rows(&row);
    let mut rows = rows_of(&css).ok()?;
    rows.truncate(SAMPLE_ROWS);
    let mut columns = if headings(&row).is_empty() { by_path(&rows) } else { by_heading(&row) };
    columns.truncate(MAX_COLUMNS);
    let mut list = List { rows: css, columns };
    let sample: Vec<_> = rows.iter().filter_map(|row| cells(row, &list).ok()).collect();
    for (at, column) in list.columns.iter_mut().enumerate() {
        let example = sample.iter().map(|cells| &cells[at]).find(|cell| !cell.is_empty());
        column.example = example.map(|cell| prefix(cell, 60).into()).unwrap_or_default();
    }
    Some(list).filter(|list| !list.columns.is_empty())
}

pub fn read(ReadList { list }: ReadList) -> Result<Vec<Vec<String>>> {
    dom::passwords::note_all();
    rows_of(&list.rows)?.iter().map(|row| cells(row, &list)).collect()
}

fn rows_of(css: &str) -> Result<Vec<Element>> {
    let mut rows = dom::query_all(css)?;
    if rows.len() > MAX_ROWS {
        bail!(LimitExceeded, "The list has more than {MAX_ROWS} rows on one page. Narrow it first.");
    }
    // One cell across a whole table is a note, such as that there is nothing to show.
    let is_note = |row: &Element| matches!(&row.elements("children")[..], [only] if only.number("colSpan") > 1.0);
    rows.retain(|row| dom::is_visible(row) && !is_heading_row(row) && !is_note(row));
    Ok(rows)
}

fn cells(row: &Element, list: &List) -> Result<Vec<String>> {
    let (mut headed, mut parts) = (None, None);
    let mut read = |column: &Column| match &column.source {
        ColumnSource::Heading(heading) => {
            let (headings, cells) = headed.get_or_insert_with(|| (headings(row), spread(row)));
            let Some(at) = headings.iter().position(|own| own.eq_ignore_ascii_case(heading)) else {
                bail!(NotFound, "The table has no column \"{}\". Record the step again.", clip(heading, 60));
            };
            Ok(cells.get(at).and_then(Option::as_ref).map(text_of).unwrap_or_default())
        }
        ColumnSource::Path(path) => {
            let on_path = parts.get_or_insert_with(|| parts_of(row)).iter().filter(|part| part.path == *path);
            Ok(on_path.map(|part| text_of(&part.element)).collect::<Vec<_>>().join(", "))
        }
    };
    list.columns.iter().map(&mut read).collect()
}

fn is_heading_row(row: &Element) -> bool {
    let cells = row.elements("children");
    js::closest(row, "thead").is_some() || !cells.is_empty() && cells.iter().all(|cell| js::is(cell, HEADINGS))
}

/// A row's cell in each column. One that spans several is in the first of them.
fn spread(row: &Element) -> Vec<Option<Element>> {
    let mut cells = Vec::new();
    for cell in row.elements("children") {
        let span = (cell.number("colSpan") as usize).clamp(1, MAX_COLUMNS);
        cells.push(Some(cell));
        cells.resize(cells.len() + span - 1, None);
    }
    cells
}

/// The heading of each column of the row's table. A second one that says the same gets a number.
fn headings(row: &Element) -> Vec<String> {
    let table = js::closest(row, "table,[role=table],[role=grid],[role=treegrid]");
    let rows = table.map(|table| js::items(&table.invoke("querySelectorAll", &["tr,[role=row]".into()])));
    let Some(header) = rows.unwrap_or_default().into_iter().take_while(is_heading_row).last() else {
        return Vec::new();
    };
    let mut headings: Vec<String> = Vec::new();
    for cell in spread(&header) {
        let own =
            cell.map(|cell| Some(text_of(&cell)).filter(|text| !text.is_empty()).unwrap_or_else(|| dom::name(&cell)));
        let own = own.unwrap_or_default();
        let is_taken = !own.is_empty() && headings.contains(&own);
        headings.push(if is_taken { format!("{own} {}", headings.len() + 1) } else { own });
    }
    headings
}

fn by_heading(row: &Element) -> Vec<Column> {
    let is_tick = |cell: &Option<Element>| {
        cell.as_ref().is_some_and(|cell| {
            cell.invoke("querySelector", &["[type=checkbox]".into()]).is_truthy() && text_of(cell).is_empty()
        })
    };
    let named =
        headings(row).into_iter().zip(spread(row)).filter(|(heading, cell)| !heading.is_empty() && !is_tick(cell));
    named
        .map(|(name, _)| Column { source: ColumnSource::Heading(name.clone()), name, example: String::new() })
        .collect()
}

/// An element of a row that says something itself.
struct Part {
    path: String,
    element: Element,
    own_text: String,
}

fn by_path(rows: &[Element]) -> Vec<Column> {
    let parts: Vec<Part> = rows.iter().flat_map(parts_of).collect();
    let mut paths: Vec<&String> = Vec::new();
    for part in &parts {
        // The words between a row's values, such as "opened by", are the same in every row.
        let only_joins = || {
            part.element.child_element_count() > 0
                && text_of(&part.element) != part.own_text
                && parts.iter().all(|other| other.path != part.path || other.own_text == part.own_text)
        };
        if !paths.contains(&&part.path) && !only_joins() {
            paths.push(&part.path);
        }
    }
    let column = |(at, path): (usize, &String)| Column {
        name: format!("Column {}", at + 1),
        source: ColumnSource::Path(path.clone()),
        example: String::new(),
    };
    paths.into_iter().enumerate().map(column).collect()
}

fn parts_of(row: &Element) -> Vec<Part> {
    fn visit(element: &El, path: &str, depth: usize, parts: &mut Vec<Part>) {
        let stated = stated(element);
        let texts =
            element.children().filter_map(|child| if let Child::Text(text) = child { Some(text) } else { None });
        let own_text = without_secrets(&stated.clone().unwrap_or_else(|| texts.collect::<Vec<_>>().join(" ")));
        if !own_text.is_empty() {
            parts.push(Part { path: path.into(), element: element.web().clone(), own_text });
        }
        for child in element.child_elements().filter(|child| stated.is_none() && depth < MAX_DEPTH && shows(child)) {
            let class = classes(child.web()).first().map(|class| format!(".{class}")).unwrap_or_default();
            let step = format!("{path}{}{}{class}", if path.is_empty() { "" } else { " > " }, child.web().local_name());
            visit(&child, &step, depth + 1, parts);
        }
    }
    let mut parts = Vec::new();
    visit(&El::new(row), "", 0, &mut parts);
    parts
}

/// What an element says other than by its children: a field's value, a date, a picture's words.
fn stated(element: &El) -> Option<String> {
    match element.tag() {
        Tag::Input if js::is(element.web(), "[type=checkbox],[type=radio],[type=submit],[type=button]") => None,
        tag if tag.is_field() => Some(dom::value(element.web())),
        Tag::Img => Some(ax::name(element)).filter(|name| !name.is_empty()).or_else(|| element.attr_named("title")),
        _ => element.attr_named("datetime"),
    }
}

fn shows(element: &El) -> bool {
    !element.tag().is_metadata() && sight::look(element).sight == Sight::Seen && !is_off_the_page(element.web())
}

/// All that a person can read in the element, on one line.
pub fn text_of(element: &Element) -> String {
    fn visit(element: &El, depth: usize, text: &mut String) {
        if let Some(stated) = stated(element) {
            return text.extend([" ", &stated, " "]);
        }
        let gap = if sight::look(element).spaced || element.tag() == Tag::Br { " " } else { "" };
        text.push_str(gap);
        for child in element.children() {
            match child {
                Child::Text(own) => text.push_str(&own),
                Child::Element(child) if depth < MAX_DEPTH && shows(&child) => visit(&child, depth + 1, text),
                Child::Element(_) => {}
            }
        }
        text.push_str(gap);
    }
    let mut text = String::new();
    visit(&El::new(element), 0, &mut text);
    without_secrets(&text)
}
