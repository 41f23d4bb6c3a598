//! The rows of a CSV file or a workbook, as values for a workflow's parameters. Every cell is text, and is typed as it stands.

use csv::ReaderBuilder;
use protocol::{
    Result, bail, error,
    tables::Sheet,
    text::clip,
    workflows::{Values, Workflow},
};

use crate::{file, template::parameter_name};

pub const MAX_BYTES: usize = 5_000_000;
const MAX_ROWS: usize = 5000;
/// How many rows of titles and notes may stand above the header.
const MAX_PREAMBLE: usize = 20;
/// Read as a row after the file's own. If it goes missing, an open quote has swallowed it.
const LAST_ROW: &str = "\u{e000}";
const TOTALS: [&str; 10] =
    ["total", "totals", "grand_total", "subtotal", "sum", "totaux", "summe", "gesamt", "合计", "总计"];

struct Line {
    number: u64,
    cells: Vec<String>,
}

/// The parameters' names tell which line is the header, and what separates its cells.
pub fn read(text: &str, workflow: &Workflow) -> Result<Vec<Values>> {
    let text = format!("{text}\n{LAST_ROW}");
    let attempts = [b',', b';', b'\t', b'|'].into_iter().flat_map(|separator| {
        let first = lines(&text, separator).take(MAX_PREAMBLE + 1).enumerate();
        first.map(move |(index, line)| (count_named(&line.cells, workflow), separator, index))
    });
    let Some((1.., separator, index)) = attempts.min_by_key(|&(named, _, index)| (std::cmp::Reverse(named), index))
    else {
        return Err(no_header(workflow));
    };
    let mut lines: Vec<_> = lines(&text, separator).skip(index).take(MAX_ROWS + 3).collect();
    if lines.len() > MAX_ROWS + 2 {
        bail!(LimitExceeded, "The CSV file has more than {MAX_ROWS} rows. Split it.");
    }
    if let Some(open) = lines.pop().filter(|last| last.cells != [LAST_ROW]) {
        bail!(InvalidArgument, "Line {} of the CSV file opens a quote that is never closed. Close it.", open.number);
    }
    from_header(&lines, workflow)
}

/// Reads the one sheet that names the parameters.
pub fn read_sheets(sheets: &[Sheet], workflow: &Workflow) -> Result<Vec<Values>> {
    let from_its_header = |sheet: &Sheet| {
        let line = |(cells, number): (&Vec<String>, u64)| Line {
            number,
            cells: cells.iter().map(|cell| cell.trim().into()).collect(),
        };
        let lines = sheet.rows.iter().zip(1..).map(line).filter(|line| line.cells.iter().any(|cell| !cell.is_empty()));
        let mut lines: Vec<_> = lines.take(MAX_PREAMBLE + MAX_ROWS + 2).collect();
        let named = lines.iter().take(MAX_PREAMBLE + 1).map(|line| count_named(&line.cells, workflow)).enumerate();
        let (header, _) = named.filter(|(_, count)| *count > 0).min_by_key(|&(_, count)| std::cmp::Reverse(count))?;
        Some((sheet.name.clone(), lines.split_off(header)))
    };
    let mut fitting = sheets.iter().filter_map(from_its_header);
    let (name, mut lines) = fitting.next().ok_or_else(|| no_header(workflow))?;
    if let Some((other, _)) = fitting.next() {
        bail!(
            InvalidArgument,
            "The sheets \"{name}\" and \"{other}\" both name the parameters. Hand in a file with one of them."
        );
    }
    if lines.len() > MAX_ROWS + 1 {
        bail!(LimitExceeded, "The sheet has more than {MAX_ROWS} rows. Split it.");
    }
    // A sheet does not store the empty cells at the end of a row.
    let width = lines[0].cells.len();
    for line in &mut lines {
        line.cells.resize(line.cells.len().max(width), String::new());
    }
    from_header(&lines, workflow)
}

fn count_named(cells: &[String], workflow: &Workflow) -> usize {
    cells.iter().filter(|cell| workflow.parameters.iter().any(|it| it.name == parameter_name(cell))).count()
}

fn no_header(workflow: &Workflow) -> protocol::Error {
    let names: Vec<_> = workflow.parameters.iter().map(|parameter| parameter.name.as_str()).collect();
    if names.is_empty() {
        return error!(InvalidArgument, "The workflow has no parameters for a file to fill. Run it without one.");
    }
    error!(InvalidArgument, "No line of the file names the parameters. Add the header: {}", names.join(","))
}

fn from_header(lines: &[Line], workflow: &Workflow) -> Result<Vec<Values>> {
    let Some((header, rows @ [_, ..])) = lines.split_first() else {
        bail!(InvalidArgument, "The file has a header and no rows. Add a row for each run.");
    };
    let columns = columns(header, workflow)?;
    refuse_summary(rows)?;
    rows.iter().filter(|row| row.cells != header.cells).map(|row| values(row, &columns, workflow)).collect()
}

/// A sheet's row of units or of totals would be submitted like any other.
fn refuse_summary(rows: &[Line]) -> Result<()> {
    let [first, _, .., last] = rows else { return Ok(()) };
    let is_number = |cell: &String| cell.contains(|c: char| c.is_ascii_digit()) && !cell.contains(char::is_alphabetic);
    let is_unit = |(column, cell): (usize, &String)| {
        let heads_numbers = || rows[1..].iter().all(|row| row.cells.get(column).is_some_and(is_number));
        cell.is_empty() || !cell.contains(|c: char| c.is_ascii_digit()) && heads_numbers()
    };
    let label = last.cells.iter().find(|cell| !cell.is_empty()).map(|cell| parameter_name(cell)).unwrap_or_default();
    let (line, what) = if first.cells.iter().enumerate().all(is_unit) {
        (first, "units")
    } else if TOTALS.contains(&label.as_str()) && last.cells.iter().any(is_number) {
        (last, "totals")
    } else {
        return Ok(());
    };
    bail!(
        InvalidArgument,
        "Line {} of the file (\"{}\") looks like a row of {what}. Remove it or, if it is data, move it among \
         the other rows.",
        line.number,
        clip(line.cells.join(" ").trim(), 40)
    )
}

/// The lines that hold anything.
fn lines(text: &str, separator: u8) -> impl Iterator<Item = Line> {
    let reader =
        ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let lines = reader.into_records().flatten().map(|record| {
        // The reader's position is before any empty lines that it skipped.
        let (byte, line) = record.position().map_or((0, 1), |position| (position.byte(), position.line()));
        let skipped = text.bytes().skip(byte as usize).take_while(|&byte| byte == b'\n').count();
        Line { number: line + skipped as u64, cells: record.iter().map(cell).collect() }
    });
    lines.filter(|line| line.cells.iter().any(|cell| !cell.is_empty()))
}

/// The reader takes a quote after a space for text, though a person who typed `a, "b"` meant none.
fn cell(raw: &str) -> String {
    let quoted = raw.trim().strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|_| raw.starts_with(' '));
    quoted.map_or_else(|| raw.trim().into(), |inner| inner.replace("\"\"", "\""))
}

/// For each column up to the last that has a heading, its parameter if it has one.
fn columns(header: &Line, workflow: &Workflow) -> Result<Vec<Option<String>>> {
    let mut names: Vec<_> = header.cells.iter().map(|cell| parameter_name(cell)).collect();
    while names.pop_if(|name| name.is_empty()).is_some() {}
    let is_parameter = |name: &String| workflow.parameters.iter().any(|parameter| parameter.name == *name);
    let spare = names.iter().find(|name| !name.is_empty() && !is_parameter(name));
    for name in workflow.parameters.iter().map(|parameter| &parameter.name) {
        match (names.iter().filter(|column| *column == name).count(), spare) {
            (2.., _) => bail!(InvalidArgument, "The file has two columns for {name}. Remove or rename one."),
            // It may be misspelt, and every row would then get the recorded value.
            (0, Some(spare)) => bail!(
                InvalidArgument,
                "The file has no column {name}, and its column {} is no parameter. Rename or remove that column.",
                clip(spare, 40)
            ),
            _ => {}
        }
    }
    Ok(names.iter().map(|name| is_parameter(name).then(|| name.clone())).collect())
}

fn values(row: &Line, columns: &[Option<String>], workflow: &Workflow) -> Result<Values> {
    let Line { number, cells } = row;
    if cells.len() < columns.len() || cells[columns.len()..].iter().any(|cell| !cell.is_empty()) {
        bail!(
            InvalidArgument,
            "Line {number} of the file (\"{}\") has {} cells, and the header has {}. Mend or remove it, and quote \
             any cell that holds the separator.",
            clip(&cells.join(" "), 40),
            cells.len(),
            columns.len()
        );
    }
    let given = columns.iter().zip(cells).filter_map(|(name, cell)| Some((name.clone()?, cell.clone()))).collect();
    file::complete(workflow, &given).map_err(|fault| error!(InvalidArgument, "Line {number}: {}", fault.message))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};
    use protocol::workflows::Parameter;

    use super::*;

    fn rows(text: &str) -> Result<Vec<String>> {
        let parameter = |name: &str| Parameter { name: name.into(), default: Some("default".into()) };
        let workflow = Workflow { parameters: vec![parameter("full_name"), parameter("sum")], ..Workflow::default() };
        Ok(read(text, &workflow)?.iter().map(|row| format!("{}|{}", row["full_name"], row["sum"])).collect())
    }

    #[test]
    fn the_ways_of_saving_a_sheet_read_the_same() {
        for text in [
            "full_name,sum\n\"Lee, Ann\",007\nBo,\n",
            "sep=;\nFull name;Sum;\nLee, Ann;007;\n;;\nBo;;",
            "Sum\n\n\tSUM\tnote\tFull Name\n1\t007\tx\tLee, Ann\n\tSUM\tnote\tFull Name\n2\t\ty\t Bo \n",
        ] {
            assert_eq!(rows(text).unwrap(), ["Lee, Ann|007", "Bo|"], "{text}");
        }
        assert_eq!(rows("sum, full name\n1, \"Bo\"").unwrap(), ["Bo|1"]);
        assert_eq!(rows("full name,sum\nAnn,\nTotal,2\nBo,3").unwrap(), ["Ann|", "Total|2", "Bo|3"]);
        assert_eq!(rows("full name\nBo").unwrap(), ["Bo|default"]);
    }

    #[test]
    fn of_a_workbook_the_one_sheet_with_the_header_is_read() {
        let sheet = |name: &str, text: &str| Sheet {
            name: name.into(),
            rows: text.lines().map(|line| line.split(',').map(Into::into).collect()).collect(),
        };
        let parameters = ["name", "sum"].map(|name| Parameter { name: name.into(), default: None }).into();
        let workflow = Workflow { parameters, ..Workflow::default() };
        let people = || sheet("People", "Members\n\nName,Sum\nAnn,007\nBo");
        let rows = read_sheets(&[sheet("Notes", "Hello"), people()], &workflow).unwrap();
        assert_eq!(
            rows.iter().map(|row| format!("{}|{}", row["name"], row["sum"])).collect::<Vec<_>>(),
            ["Ann|007", "Bo|"]
        );
        assert!(read_sheets(&[people(), people()], &workflow).unwrap_err().message.contains("both name"));
    }

    #[test]
    fn a_doubtful_file_is_refused_by_line() {
        let cases = [
            ("full_name,sum\nAnn,1\n\nBo,1,50", "Line 4"),
            ("full_name,sum\nAnn,1\nExported today", "Exported today"),
            ("full_name,sum\nAnn,\"1\nBo,2", "Line 2 of the CSV file opens a quote"),
            ("full_name,summ\nAnn,1", "summ"),
            ("sum,Sum,full_name\n1,2,Ann", "two columns"),
            ("full_name,sum\nAnn,1\nBo,2\nTotal:,3", "Line 4 of the file (\"Total: 3\") looks like a row of totals"),
            ("full_name,sum\n,kg\nAnn,1\nBo,2", "Line 2 of the file (\"kg\") looks like a row of units"),
            ("Ann,1", "full_name,sum"),
            ("full_name,sum\n", "no rows"),
            ("full_name,sum\n{{secret:pw}},1", "Line 2"),
        ];
        for (text, named) in cases {
            let message = rows(text).unwrap_err().message;
            assert!(message.contains(named), "{message}");
        }
        assert_eq!(rows(&format!("sum\n{}", "1\n".repeat(MAX_ROWS))).unwrap().len(), MAX_ROWS);
        assert!(rows(&format!("sum\n{}", "1\n".repeat(MAX_ROWS + 1))).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn written_cells_read_back(cells in prop::collection::vec("[aé][aé,;\"\n ]{0,6}[aé]", 2)) {
            let text = protocol::csv::write(&[vec!["full_name".into(), "sum".into()], cells.clone()]);
            prop_assert_eq!(rows(&text).unwrap(), [cells.join("|")]);
        }

        #[test]
        fn no_text_panics(text in "(sum|full_name|[é,;\"\n ]){0,16}") {
            rows(&text).ok();
        }
    }
}
