//! `tabwright workflow`: replays a saved workflow, once or for each row of a CSV file.

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{Read, Write},
    path::{Path, PathBuf},
    sync::Arc,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use protocol::{
    Code, Result, bail, error,
    workflows::{Batch, Collected, OpenBatch, Row, RowStatus, RunRow, StopBatch, WriteResults, results_table},
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::progress;
use crate::{
    Exit,
    args::WorkflowArgs,
    client::{Connection, Target},
    home::{Home, failed},
    os, print, wire,
};

const MAX_FILE_BYTES: u64 = 16 << 20;
const PREVIEW_ROWS: usize = 3;

pub async fn run(args: WorkflowArgs) -> Result<(), Exit> {
    let workflow = read(&args.file)?;
    let csv = args.csv.as_deref().map(read).transpose()?;
    let parsed: Value = match serde_json::from_str(&extract::decode(&workflow, "").unwrap_or_default()) {
        Ok(parsed) => parsed,
        Err(fault) => {
            let file = args.file.display();
            return Err(error!(InvalidArgument, "{file} is no workflow file: {fault}. Export it again.").into());
        }
    };
    let target = Target::of(&args.browser, parsed["start_url"].as_str())?;
    let connection = Connection::new(target)?.with_events(Arc::new(progress::show));
    connection.introduce("tabwright workflow");

    let encode = |bytes| BASE64_STANDARD.encode(bytes);
    let open = OpenBatch { workflow_base64: encode(workflow), csv_base64: csv.map(encode), encoding: args.encoding };
    let batch = connection.send(&open).await?;
    if args.preview {
        return print(preview(&batch));
    }
    // A file that cannot be written must not be found out after the last row.
    if let Some(out) = &args.out {
        File::options().create(true).append(true).open(out).map_err(failed("write", out))?;
    }
    let mut journal = Journal::open(&connection.home, &batch.fingerprint)?;
    if args.csv.is_some() {
        eprintln!("{}", preview(&batch));
        if journal.has_ended_before() && journal.earlier.is_empty() {
            eprintln!("These rows have already been run. Every one is now run again.");
        }
    }
    let (mut all_done, mut results) = (true, Vec::new());
    for (index, row) in batch.rows.into_iter().enumerate() {
        let values = row.values.clone();
        let (entry, earlier) = match journal.earlier.remove(&index) {
            // The browser's own record is the better one, where it has outlived this program.
            _ if !matches!(row.status, RowStatus::Pending | RowStatus::Running) => (Entry::of(index, row), true),
            Some(entry) => (entry.settled(), true),
            None => (replay(&connection, &mut journal, &batch.id, index).await?, false),
        };
        all_done &= entry.status == RowStatus::Done;
        let status = json!(entry.status);
        let status =
            format!("{}{}", status.as_str().unwrap_or_default(), if earlier { " (in an earlier run)" } else { "" });
        print(format_args!("row {}: {status}: {}", index + 1, entry.detail.lines().next().unwrap_or_default()))?;
        results.push(Row { values, status: entry.status, detail: entry.detail, collected: entry.collected });
    }
    connection.send(&StopBatch { id: batch.id }).await?;
    let table = results_table(&batch.parameters, &results);
    match &args.out {
        Some(out) => save(&connection, out, table).await?,
        None if results.iter().any(|row| !row.collected.is_empty()) => {
            print(format_args!("{}", protocol::text::with_lf(&protocol::csv::write(&table)).trim_end()))?;
        }
        None => {}
    }
    journal.end();
    if all_done { Ok(()) } else { Err(Exit::Reported) }
}

fn preview(batch: &Batch) -> String {
    let line = |(index, row): (usize, &Row)| format!("\n  {}. {}", index + 1, json!(row.values));
    let first: String = batch.rows.iter().take(PREVIEW_ROWS).enumerate().map(line).collect();
    format!("Rows: {}. The first, as they will be typed:{first}", batch.rows.len())
}

async fn save(connection: &Connection, path: &Path, cells: Vec<Vec<String>>) -> Result<()> {
    let bytes = if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx")) {
        let workbook = connection.send(&WriteResults { cells }).await?;
        BASE64_STANDARD.decode(workbook).map_err(|_| error!(Internal, "The workbook came garbled. Save as CSV."))?
    } else {
        [protocol::csv::BYTE_ORDER_MARK, &protocol::csv::write(&cells)].concat().into_bytes()
    };
    fs::write(path, bytes).map_err(failed("write", path))
}

async fn replay(connection: &Connection, journal: &mut Journal, batch: &str, row: usize) -> Result<Entry> {
    journal.append(&Entry { row, status: RowStatus::Running, ..Entry::default() })?;
    let result = connection.send(&RunRow { id: batch.into(), row }).await;
    if result.as_ref().is_err_and(|error| error.code == Code::NotConnected) {
        // Nothing was sent, so the next run may try this row.
        journal.append(&Entry { row, status: RowStatus::Pending, ..Entry::default() })?;
    }
    let entry = Entry::of(row, result?);
    journal.append(&entry).map(|()| entry)
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
        .map_err(failed("read", path))?;
    if bytes.len() as u64 > MAX_FILE_BYTES {
        bail!(LimitExceeded, "{} is larger than {} MiB. Split it.", path.display(), MAX_FILE_BYTES >> 20);
    }
    Ok(bytes)
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
struct Entry {
    row: usize,
    status: RowStatus,
    detail: String,
    #[serde(default, skip_serializing_if = "Collected::is_empty")]
    collected: Collected,
}

impl Entry {
    fn of(row: usize, result: Row) -> Self {
        Self { row, status: result.status, detail: result.detail, collected: result.collected }
    }

    /// A row that was started and never ended may have been submitted.
    fn settled(self) -> Self {
        let detail = "It was interrupted, and is not run again. Check it on the site.".into();
        if self.status == RowStatus::Running { Self { status: RowStatus::Unknown, detail, ..self } } else { self }
    }
}

/// The first line of a journal.
const FORMAT: &str = "tabwright-batch/1";

/// Which rows of an unfinished batch have been started, one JSON line a step. The extension keeps the same, but a
/// launched browser's profile dies with it.
struct Journal {
    path: PathBuf,
    file: File,
    earlier: HashMap<usize, Entry>,
}

impl Journal {
    fn open(home: &Home, fingerprint: &str) -> Result<Self> {
        let folder = home.path().join("batches");
        let path = folder.join(fingerprint.replace(|character: char| !character.is_ascii_alphanumeric(), "_"));
        let open = || File::options().create(true).read(true).append(true).open(&path);
        let mut file = os::create_private_dir(&folder).and_then(|()| open()).map_err(failed("open", &path))?;
        if file.try_lock().is_err() {
            bail!(LimitExceeded, "Another command is replaying the same rows. Wait for it to end.");
        }
        let mut bytes = Vec::new();
        file.read_to_end(&mut bytes).and_then(|_| os::sync_dir(&folder)).map_err(failed("read", &path))?;
        if FORMAT.as_bytes().starts_with(&bytes) {
            file.write_all(&FORMAT.as_bytes()[bytes.len()..]).map_err(failed("write", &path))?;
        } else if bytes.split(|byte| *byte == b'\n').next() != Some(FORMAT.as_bytes()) {
            bail!(
                Storage,
                "{} says which of these rows have run, and is damaged or from a newer Tabwright. Update this program, \
                 or delete the file to run every row again.",
                path.display()
            );
        }
        // A line that was cut short had not been acted on.
        let entries = bytes.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice::<Entry>(line).ok());
        let mut earlier: HashMap<_, _> = entries.map(|entry| (entry.row, entry)).collect();
        earlier.retain(|_, entry| entry.status != RowStatus::Pending);
        Ok(Self { path, file, earlier })
    }

    fn append(&mut self, entry: &Entry) -> Result<()> {
        let line = format!("\n{}", wire::json(entry));
        self.file.write_all(line.as_bytes()).and_then(|()| self.file.sync_data()).map_err(failed("write", &self.path))
    }

    fn has_ended_before(&self) -> bool {
        self.path.with_extension("ended").exists()
    }

    /// Leaves an empty file in its place, which says that these rows have been run.
    fn end(self) {
        drop(self.file);
        let _ = fs::write(self.path.with_extension("ended"), "");
        let _ = fs::remove_file(self.path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_started_row_is_unknown_on_the_next_run_and_an_unsent_one_is_free() {
        use RowStatus::*;
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path()).unwrap();
        let mut journal = Journal::open(&home, "../abc").unwrap();
        for (row, status) in [(0, Running), (0, Done), (1, Running), (2, Running), (2, Pending)] {
            journal.append(&Entry { row, status, ..Entry::default() }).unwrap();
        }
        journal.file.write_all(b"\n{\"row\":3,\"sta").unwrap();
        assert!(Journal::open(&home, "../abc").is_err(), "it is locked");
        drop(journal);

        let mut earlier = Journal::open(&home, "../abc").unwrap().earlier;
        let statuses = [0, 1, 2, 3].map(|row| earlier.remove(&row).map(|entry| entry.settled().status));
        assert_eq!(statuses, [Some(Done), Some(Unknown), None, None]);
    }

    #[test]
    fn opens_the_first_released_format_and_refuses_a_later_one() {
        const FIRST: &str = r#"tabwright-batch/1
{"row":0,"status":"running","detail":""}
{"row":0,"status":"failed","detail":"Step 2"}"#;
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path()).unwrap();
        let path = Journal::open(&home, "abc").unwrap().path;
        fs::write(&path, FIRST).unwrap();
        let entry = Entry { row: 0, status: RowStatus::Failed, detail: "Step 2".into(), ..Entry::default() };
        assert_eq!(Journal::open(&home, "abc").unwrap().earlier, HashMap::from([(0, entry)]));
        fs::write(&path, FIRST.replace("/1", "/12")).unwrap();
        assert!(Journal::open(&home, "abc").is_err_and(|error| error.message.contains("newer")));
    }
}
