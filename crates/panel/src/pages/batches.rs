//! Replays of workflows, with a result for each row.

use protocol::workflows::{
    Batch, BatchSummary, DeleteBatch, ExportBatch, GetBatch, ResumeBatch, RowStatus, StopBatch, SummariseBatches,
    results_table,
};

use crate::{
    app, files, format,
    i18n::{t, tf, variant},
    markdown,
    ui::*,
};

/// Of what one replay collected. The saved file has all of it.
const SHOWN_ROWS: usize = 5;

pub fn view() -> AnyView {
    load(
        || SummariseBatches {},
        |batches| (!batches.is_empty()).then(|| section(t("batches.title"), parts![list(each(batches, line))])),
    )
}

fn tone(status: RowStatus) -> Tone {
    match status {
        RowStatus::Pending | RowStatus::Running => Tone::Plain,
        RowStatus::Done => Tone::Good,
        RowStatus::Failed => Tone::Bad,
        RowStatus::Unknown => Tone::Warning,
    }
}

fn line(batch: BatchSummary) -> AnyView {
    use RowStatus::*;
    let count = |status| batch.counts.iter().find(|(own, _)| *own == status).map_or(0, |(_, count)| *count);
    let counts = each(&batch.counts, |&(status, count)| {
        badge(tone(status), format!("{} {count}", variant("batches.status", status)))
    });
    let (id, total) = (batch.id.clone(), batch.counts.iter().map(|(_, count)| count).sum::<usize>());
    let control = match (batch.running, count(Pending)) {
        (true, _) => Some(icon_button("stop", t("run.stop"), sends(StopBatch { id: id.clone() }))),
        (false, 0) => None,
        (false, _) => Some(icon_button("play", t("run.resume"), sends(ResumeBatch { id: id.clone() }))),
    };
    row(&batch.name)
        .detail(format::time(batch.started))
        .with(batch.running.then(|| {
            progress(batch.name.clone(), (total - count(Pending) - count(Running)) as u64, Some(total as u64))
        }))
        .with(element("span", "chips", counts))
        .button(control)
        .button((!batch.running).then(|| delete_button(&batch.name, sends(DeleteBatch { id }))))
        .opens(move || app::run_then(GetBatch { id: batch.id.clone() }, results))
        .view()
}

fn results(batch: Batch) {
    open_dialog(batch.name.clone(), move || {
        let rows = long_list(batch.rows.iter().cloned().enumerate().collect(), String::new(), |(place, result)| {
            let values: Vec<_> = result.values.values().map(String::as_str).collect();
            row(tf("batches.row", &[("number", &(place + 1).to_string())]))
                .detail(format::joined(&values))
                .detail(result.detail)
                .with(each(result.collected.rows.iter().take(SHOWN_ROWS), |cells| {
                    hint(protocol::text::clip(&cells.join(" | "), 200).into())
                }))
                .button(badge(tone(result.status), variant("batches.status", result.status)))
                .view()
        });
        let unsure =
            batch.rows.iter().any(|row| row.status == RowStatus::Unknown).then(|| warning(t("batches.unknown_about")));
        let (id, name) = (batch.id.clone(), batch.name.clone());
        let export = button(t("table.save"), move || {
            let name = name.clone();
            app::run_then(ExportBatch { id: id.clone() }, move |content| markdown::save_csv(&name, &content));
        });
        let (name, cells) = (batch.name.clone(), results_table(&batch.parameters, &batch.rows));
        let workbook = button(t("table.save_xlsx"), move || {
            files::save_workbook(&name, vec![protocol::tables::Sheet { name: t("table.sheet"), rows: cells.clone() }]);
        });
        parts![unsure, div("buttons", parts![export.icon("download"), workbook.icon("table")]), rows]
    });
}
