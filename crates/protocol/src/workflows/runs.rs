//! Replays of a workflow, and their results.

use serde::{Deserialize, Serialize};

use super::Values;
use crate::command;

/// One replay for each row. A single replay is a batch of one row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Batch {
    pub id: String,
    /// The name of the workflow.
    pub name: String,
    /// The same for the same steps and rows.
    pub fingerprint: String,
    pub started: u64,
    /// A batch that is not running, and has pending rows, can be resumed.
    pub running: bool,
    pub rows: Vec<Row>,
    /// The names of the workflow's parameters, in its order.
    #[serde(default)]
    pub parameters: Vec<String>,
}

/// A [`Batch`] without its rows.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BatchSummary {
    pub id: String,
    pub name: String,
    pub started: u64,
    pub running: bool,
    /// How many rows have each status. One that no row has is left out.
    pub counts: Vec<(RowStatus, usize)>,
}

/// What a replay read from its pages.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Collected {
    pub columns: Vec<String>,
    /// A cell for each column.
    pub rows: Vec<Vec<String>>,
}

impl Collected {
    pub fn is_empty(&self) -> bool {
        self.columns.is_empty()
    }
}

/// The results with a header: a line for each row or, where it collected a list, for each row of that.
pub fn results_table(parameters: &[String], rows: &[Row]) -> Vec<Vec<String>> {
    let mut columns: Vec<&String> = Vec::new();
    for column in rows.iter().flat_map(|row| &row.collected.columns) {
        if !columns.contains(&column) {
            columns.push(column);
        }
    }
    let named = parameters.iter().chain(columns.iter().copied()).cloned();
    let mut table = vec![named.chain(["result".into(), "result_detail".into()]).collect()];
    for Row { values, status, detail, collected } in rows {
        let nothing = [Vec::new()];
        for cells in if collected.rows.is_empty() { &nothing[..] } else { &collected.rows } {
            let given = parameters.iter().map(|name| values.get(name));
            let read = columns.iter().map(|name| cells.get(collected.columns.iter().position(|own| own == *name)?));
            let line = given.chain(read).map(|cell| cell.cloned().unwrap_or_default());
            table.push(line.chain([format!("{status:?}").to_lowercase(), detail.clone()]).collect());
        }
    }
    table
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub values: Values,
    pub status: RowStatus,
    /// What the last step showed, or what went wrong.
    pub detail: String,
    #[serde(default, skip_serializing_if = "Collected::is_empty")]
    pub collected: Collected,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RowStatus {
    #[default]
    Pending,
    Running,
    Done,
    Failed,
    /// It was interrupted, or an action's effect was not seen. It may have been submitted, and is never run again.
    Unknown,
}

/// Replays in a new tab, once or for each row of a CSV file. Replies at once; progress comes as changes of the
/// topic `batches`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RunWorkflow {
    pub id: String,
    #[serde(default)]
    pub values: Values,
    /// A CSV file or a workbook. `values` stands in for the columns that it lacks.
    pub csv_base64: Option<String>,
    /// A CSV file that is not Unicode needs one.
    pub encoding: Option<String>,
    /// Shows each target, and stops before the first commitment.
    #[serde(default)]
    pub dry: bool,
}
command!(RunWorkflow => Batch, "workflows.run", Panel);

/// What that command would run. It runs nothing.
#[derive(Debug, Serialize, Deserialize)]
pub struct PreviewRows(pub RunWorkflow);
command!(PreviewRows => RowsPreview, "rows.preview", Panel);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RowsPreview {
    pub first: Vec<Values>,
    pub total: usize,
    /// If the file does not name its encoding: those that it may be in, the likeliest first.
    pub readings: Vec<Reading>,
    /// When these same rows were last run to their end.
    pub ran_at: Option<u64>,
    /// An unfinished run of these rows would be carried on.
    pub resumes: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reading {
    pub encoding: String,
    /// Some words of the file, in that encoding.
    pub sample: String,
}

/// Newest first. Its cost does not grow with the number of rows.
#[derive(Debug, Serialize, Deserialize)]
pub struct SummariseBatches {}
command!(SummariseBatches => Vec<BatchSummary>, "batches.summaries", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct GetBatch {
    pub id: String,
}
command!(GetBatch => Batch, "batches.get", Panel);

/// Replies with an `.xlsx` file of these cells, in base64.
#[derive(Debug, Serialize, Deserialize)]
pub struct WriteResults {
    pub cells: Vec<Vec<String>>,
}
command!(WriteResults => String, "batches.workbook", Bridge);

/// Newest first.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListBatches {}
command!(ListBatches => Vec<Batch>, "batches.list", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct StopBatch {
    pub id: String,
}
command!(StopBatch => (), "batches.stop", Panel | Bridge);

/// Runs the rows that are still pending.
#[derive(Debug, Serialize, Deserialize)]
pub struct ResumeBatch {
    pub id: String,
}
command!(ResumeBatch => (), "batches.resume", Panel);

#[derive(Debug, Serialize, Deserialize)]
pub struct DeleteBatch {
    pub id: String,
}
command!(DeleteBatch => (), "batches.delete", Panel);

/// Replies with the [`results_table`] as CSV.
#[derive(Debug, Serialize, Deserialize)]
pub struct ExportBatch {
    pub id: String,
}
command!(ExportBatch => String, "batches.export", Panel);

/// `tabwright workflow`: checks the files and runs nothing. If this browser holds an unfinished batch with the same
/// fingerprint, that is the reply. The caller sends [`RunRow`] for each pending row, and [`StopBatch`] at the end.
#[derive(Debug, Serialize, Deserialize)]
pub struct OpenBatch {
    pub workflow_base64: String,
    pub csv_base64: Option<String>,
    pub encoding: Option<String>,
}
command!(OpenBatch => Batch, "batches.open", Bridge);

/// Replies when the row has ended. A row that is not pending is returned as it stands.
#[derive(Debug, Serialize, Deserialize)]
pub struct RunRow {
    pub id: String,
    /// Counts from 0.
    pub row: usize,
}
command!(RunRow => Row, "batches.run_row", Bridge);
