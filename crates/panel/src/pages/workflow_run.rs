//! Starting a workflow: once, as a dry run, or for each row of a file after a look at the first rows.

use leptos::prelude::*;
use protocol::workflows::{PreviewRows, RowsPreview, RunWorkflow, SavedWorkflow, Values};

use super::workflows::value_fields;
use crate::{
    app, format,
    i18n::{t, tf, tn},
    ui::*,
};

pub fn open(saved: SavedWorkflow) {
    open_dialog(saved.workflow.name.clone(), move || {
        let parameters = &saved.workflow.parameters;
        let (fields, values) = value_fields(parameters, &Values::new());
        let id = saved.id.clone();
        let command = move || RunWorkflow { id: id.clone(), values: values(), ..RunWorkflow::default() };
        let command = StoredValue::new_local(command);
        let command = move || command.with_value(|command| command());
        let once = form(fields, t("workflows.run_once"), move || run(command()));
        let dry = button(t("workflows.dry_run"), move || {
            app::run_then(RunWorkflow { dry: true, ..command() }, |_| close_dialog())
        });
        let (name, own) = (saved.workflow.name.clone(), parameters.clone());
        let for_rows = import_button(t("workflows.run_csv"), ".csv,.tsv,.txt,.xlsx,.xls,.ods", move |file| {
            let mut command = RunWorkflow { csv_base64: Some(file.base64()), ..command() };
            // An empty field is no value for a parameter that must have one.
            command.values.retain(|name, value| {
                !value.is_empty() || own.iter().any(|it| it.name == *name && it.default.is_some())
            });
            let name = name.clone();
            app::run_then(PreviewRows(command.clone()), move |first| preview(name.clone(), command.clone(), &first));
            close_dialog();
            Ok(())
        });
        let columns = parameters.iter().map(|parameter| parameter.name.as_str()).collect::<Vec<_>>().join(", ");
        let for_rows = (!parameters.is_empty())
            .then(|| parts![for_rows, hint(tf("workflows.csv_about", &[("columns", &columns)]))]);
        parts![once, dry, hint(t("workflows.dry_about")), for_rows]
    });
}

async fn run(command: RunWorkflow) -> protocol::Result<()> {
    app::change(command).await.map(|_| close_dialog())
}

fn preview(name: String, command: RunWorkflow, first: &RowsPreview) {
    let readings = first.readings.clone();
    open_dialog(name, move || {
        let encoding = input(readings.first().map(|reading| reading.encoding.clone()).unwrap_or_default());
        let choices = readings.iter().map(|it| (it.encoding.clone(), format::joined(&[&it.sample, &it.encoding])));
        let doubt = (!readings.is_empty()).then(|| {
            parts![
                warning(t("workflows.encoding_about")),
                field(t("workflows.encoding"), encoding).choices(choices.collect())
            ]
        });
        let command = command.clone();
        let chosen =
            move || RunWorkflow { encoding: Some(encoding.get()).filter(|name| !name.is_empty()), ..command.clone() };
        let asked = chosen.clone();
        let shown = load(move || PreviewRows(asked()), move |preview| rows(preview, chosen.clone()));
        parts![doubt, shown]
    });
}

fn rows(preview: RowsPreview, command: impl Fn() -> RunWorkflow + 'static) -> AnyView {
    let row = |(place, values): (usize, Values)| {
        section(tf("batches.row", &[("number", &(place + 1).to_string())]), parts![facts(values.into_iter().collect())])
    };
    let ran = preview.ran_at.map(|at| warning(tf("workflows.already_run", &[("time", &format::time(at))])));
    let resumes = preview.resumes.then(|| warning(t("workflows.resumes")));
    let fields = parts![ran, resumes, each(preview.first.into_iter().enumerate(), row)];
    form(fields, tn("workflows.run_rows", preview.total as u64), move || run(untrack(&command)))
}
