//! The cells of Excel and OpenDocument workbooks, as the text that a person would type for them.

use std::io::Cursor;

use calamine::{Data, ExcelDateTime, Reader, SheetType, SheetVisible};
use serde::{Deserialize, Serialize};

use super::{COMPOUND_FILE, Package, Unreadable, ZIP, table};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sheet {
    pub name: String,
    pub rows: Vec<Vec<String>>,
}

#[derive(Default)]
struct Workbook {
    sheets: Vec<Sheet>,
    hidden: Vec<String>,
    /// The first formula whose result was not saved. Its cell holds the formula.
    uncalculated: Option<Unreadable>,
}

/// The visible sheets, each from its cell A1, so that a row's place is its number.
pub fn read_workbook(bytes: &[u8]) -> Result<Vec<Sheet>, Unreadable> {
    let workbook = open(bytes)?;
    workbook.uncalculated.map_or(Ok(workbook.sheets), Err)
}

pub(super) fn markdown(bytes: &[u8]) -> Result<String, Unreadable> {
    let workbook = open(bytes)?;
    let mut sections = Vec::new();
    for Sheet { name, mut rows } in workbook.sheets {
        rows.retain(|row| row.iter().any(|cell| !cell.is_empty()));
        sections.push(format!("## {name}\n\n{}", if rows.is_empty() { "(empty)\n".into() } else { table(&rows) }));
    }
    if workbook.uncalculated.is_some() {
        sections.push("Some formulas were saved without their results, and are shown as written.".into());
    }
    if !workbook.hidden.is_empty() {
        sections.push(format!("Hidden sheets, not read: {}", workbook.hidden.join(", ")));
    }
    Ok(sections.join("\n").trim_end().into())
}

fn open(bytes: &[u8]) -> Result<Workbook, Unreadable> {
    let mut refusal = Unreadable::NotAWorkbook;
    if bytes.starts_with(ZIP) {
        let mut package = Package::open(bytes)?;
        if !package.is_workbook() {
            return Err(refusal);
        }
        package.check()?;
        refusal = Unreadable::Damaged;
    } else if bytes.starts_with(COMPOUND_FILE) && has_password(bytes) {
        return Err(Unreadable::Encrypted);
    }
    let mut file = calamine::open_workbook_auto_from_rs(Cursor::new(bytes)).map_err(|_| refusal)?;
    let mut workbook = Workbook::default();
    let listed = file.sheets_metadata().to_vec();
    for calamine::Sheet { name, visible, .. } in listed.into_iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        if visible != SheetVisible::Visible {
            workbook.hidden.push(name);
            continue;
        }
        let values = file.worksheet_range(&name).map_err(|_| Unreadable::Damaged)?;
        let styles = file.worksheet_style(&name).map_err(|_| Unreadable::Damaged)?;
        let mut rows = Vec::new();
        for (place, value) in placed(&values) {
            let format = styles.get(place).and_then(|style| style.number_format.as_ref());
            put(&mut rows, place, text(value, format.map_or("", |format| &format.format_code)));
        }
        for (place, formula) in placed(&file.worksheet_formula(&name).unwrap_or_default()) {
            if matches!(values.get_value(place), None | Some(Data::Empty)) {
                put(&mut rows, place, format!("={formula}"));
                workbook.uncalculated.get_or_insert_with(|| Unreadable::Uncalculated(name.clone(), place.0 + 1));
            }
        }
        let width = rows.iter().map(Vec::len).max().unwrap_or_default();
        for row in &mut rows {
            row.resize(width, String::new());
        }
        workbook.sheets.push(Sheet { name, rows });
    }
    Ok(workbook)
}

fn has_password(bytes: &[u8]) -> bool {
    let is_locked = |fault: &dyn std::error::Error| fault.to_string().to_lowercase().contains("password");
    calamine::Xlsx::new(Cursor::new(bytes)).is_err_and(|fault| is_locked(&fault))
        || calamine::Xls::new(Cursor::new(bytes)).is_err_and(|fault| is_locked(&fault))
}

/// The cells that hold something, with their row and column in the sheet.
fn placed<T: calamine::CellType>(range: &calamine::Range<T>) -> impl Iterator<Item = ((u32, u32), &T)> {
    let (top, left) = range.start().unwrap_or_default();
    range.used_cells().map(move |(row, column, value)| ((top + row as u32, left + column as u32), value))
}

fn put(rows: &mut Vec<Vec<String>>, (row, column): (u32, u32), text: String) {
    let (row, column) = (row as usize, column as usize);
    rows.resize(rows.len().max(row + 1), Vec::new());
    let cells = &mut rows[row];
    cells.resize(cells.len().max(column + 1), String::new());
    cells[column] = text;
}

fn text(value: &Data, format: &str) -> String {
    match value {
        Data::Int(value) => number(*value as f64, format),
        Data::Float(value) => number(*value, format),
        Data::Bool(value) => if *value { "TRUE" } else { "FALSE" }.into(),
        Data::DateTime(moment) => date_or_time(moment),
        other => other.to_string(),
    }
}

/// Of a cell's format, only what changes the meaning is followed: a percentage, and the leading zeros of a code.
fn number(value: f64, format: &str) -> String {
    // A spreadsheet has 15 digits. The rest is the noise of binary fractions.
    let rounded = |value: f64| format!("{value:.14e}").parse().unwrap_or(value);
    if format.ends_with("0%") {
        format!("{}%", rounded(value * 100.0))
    } else if format.bytes().all(|letter| letter == b'0') && value.fract() == 0.0 {
        format!("{value:0width$}", width = format.len().min(32))
    } else {
        rounded(value).to_string()
    }
}

fn date_or_time(moment: &ExcelDateTime) -> String {
    let seconds = (moment.as_f64() * 86_400.0).round() as i64;
    let clock = |seconds: i64| match seconds % 60 {
        0 => format!("{:02}:{:02}", seconds / 3600, seconds / 60 % 60),
        rest => format!("{:02}:{:02}:{rest:02}", seconds / 3600, seconds / 60 % 60),
    };
    if moment.is_duration() || seconds < 86_400 {
        return format!("{}{}", if seconds < 0 { "-" } else { "" }, clock(seconds.abs()));
    }
    let (year, month, day, ..) = moment.to_ymd_hms_milli();
    match seconds % 86_400 {
        0 => format!("{year}-{month:02}-{day:02}"),
        time => format!("{year}-{month:02}-{day:02} {}", clock(time)),
    }
}

#[cfg(test)]
mod tests {
    use calamine::ExcelDateTimeType::{DateTime, TimeDelta};

    use super::*;

    #[test]
    fn numbers_read_as_they_were_typed() {
        let read =
            [(0.1 + 0.2, ""), (42.0, "General"), (-1234.5, "#,##0.00"), (0.075, "0.0%"), (2134.0, "00000"), (4e11, "")];
        assert_eq!(
            read.map(|(value, format)| number(value, format)),
            ["0.3", "42", "-1234.5", "7.5%", "02134", "400000000000"]
        );
    }

    #[test]
    fn dates_are_iso_and_a_time_has_no_date() {
        let read = [(45_356.0, DateTime), (45_356.75, DateTime), (0.375, DateTime), (1.5, TimeDelta)];
        let read = read.map(|(value, kind)| date_or_time(&ExcelDateTime::new(value, kind, false)));
        assert_eq!(read, ["2024-03-05", "2024-03-05 18:00", "09:00", "36:00"]);
    }
}
