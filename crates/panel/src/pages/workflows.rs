//! The list of workflows, and the ways to make and start one.

use leptos::prelude::*;
use protocol::{
    schedules::{ListJobs, Task},
    workflows::{
        Damaged, DeleteWorkflow, ImportWorkflow, ListDamagedWorkflows, ListWorkflows, Parameter, SaveRun,
        SavedWorkflow, StartTeaching, Values,
    },
};

use super::{batches, settings::setting_switch, workflow_run};
use crate::{
    app::{self, app},
    format,
    i18n::{t, tf, tn},
    ui::*,
};

pub fn view() -> AnyView {
    let workflows = load(|| ListWorkflows {}, |all| list_or(each(all, line), t("workflows.empty")));
    let import = import_button(t("common.import"), ".json", |file| {
        app::run_then(ImportWorkflow { base64: file.base64() }, show);
        Ok(())
    });
    let make = div("buttons", parts![button(t("workflows.teach"), teach).icon("record"), import]);
    let damaged =
        load_quietly(|| ListDamagedWorkflows {}, |all| damaged_list(all, |id| app::run(DeleteWorkflow { id })));
    stack(parts![workflows, damaged, make, batches::view(), setting_switch("mend_workflows")])
}

/// Records that cannot be read, each with a way to delete it.
pub fn damaged_list(all: Vec<Damaged>, delete: fn(String)) -> Option<AnyView> {
    let line = |Damaged { id, reason }| {
        let title = t("workflows.damaged");
        row(&title).icon("alert").detail(reason).button(delete_button(&title, move || delete(id.clone()))).view()
    };
    (!all.is_empty()).then(|| list(each(all, line)))
}

/// Asks first, and names the jobs that would be left without it.
fn delete(id: String, name: String) {
    app::run_then(ListJobs {}, move |jobs| {
        let replays = |task: &Task| matches!(task, Task::Workflow { id: own, .. } if *own == id);
        let titles: Vec<_> =
            jobs.into_iter().filter(|job| replays(&job.schedule.task)).map(|job| job.schedule.title).collect();
        let consequence = match titles.is_empty() {
            true => t("common.no_undo"),
            false => format!("{} {}", tf("workflows.has_jobs", &[("names", &titles.join(", "))]), t("common.no_undo")),
        };
        let question = tf("common.delete_question", &[("name", &name)]);
        confirm(
            question,
            consequence,
            t("common.delete"),
            std::sync::Arc::new(sends(DeleteWorkflow { id: id.clone() })),
        );
    });
}

pub fn show(saved: SavedWorkflow) {
    app::go(&format!("workflows/{}", saved.id));
}

fn line(saved: SavedWorkflow) -> AnyView {
    let workflow = saved.workflow.clone();
    let line = row(&workflow.name)
        .detail(format::joined(&[
            &format::host(&workflow.start_url),
            &tn("workflows.steps", workflow.steps.len() as u64),
        ]))
        .with(saved.mended.is_some().then(|| badge(Tone::Warning, t("workflows.mend_offered"))))
        .opens(goes(format!("workflows/{}", saved.id)));
    let (id, name) = (saved.id.clone(), workflow.name.clone());
    let delete =
        icon_button("trash", tf("common.delete_named", &[("name", &name)]), move || delete(id.clone(), name.clone()));
    let run = icon_button("play", tf("workflows.run_named", &[("name", &workflow.name)]), move || {
        workflow_run::open(saved.clone())
    });
    line.button(run).button(delete).view()
}

fn ask_name<F: Future<Output = protocol::Result<()>> + 'static>(title: String, about: String, then: fn(String) -> F) {
    open_dialog(title.clone(), move || {
        let name = input("");
        form(parts![field(t("common.name"), name).required().hint(about.clone())], title.clone(), move || {
            then(trimmed(name))
        })
    });
}

fn teach() {
    ask_name(t("workflows.teach"), t("workflows.teach_about"), |name| async move {
        let tab = app().tab.get_untracked().unwrap_or_default().id;
        app::change(StartTeaching { tab, name }).await?;
        close_dialog();
        app::go("");
        Ok(())
    });
}

/// Saves the latest run of the conversation on show.
pub fn save_run() {
    ask_name(t("workflows.save_run"), t("workflows.save_run_about"), |name| async move {
        let conversation = app().chat.id.get_untracked().unwrap_or_default();
        let saved = app::change(SaveRun { conversation, name }).await?;
        close_dialog();
        show(saved);
        Ok(())
    });
}

/// A field for each parameter, and a way to read them all. `given` holds values chosen earlier.
pub fn value_fields(parameters: &[Parameter], given: &Values) -> (Vec<AnyView>, impl Fn() -> Values + Clone + use<>) {
    let initial =
        |parameter: &Parameter| input(optional_text(given.get(&parameter.name).or(parameter.default.as_ref())));
    let inputs: Vec<_> = parameters.iter().map(|parameter| (parameter.name.clone(), initial(parameter))).collect();
    let fields = each(parameters.iter().zip(&inputs), |(parameter, (name, value))| {
        let editor = field(name.clone(), *value);
        // A one-line field would drop the line breaks of what was recorded.
        let editor = if value.get_untracked().contains('\n') { editor.lines(4) } else { editor };
        if parameter.default.is_none() { editor.required() } else { editor }.view()
    });
    (fields, move || {
        inputs.iter().map(|(name, value)| (name.clone(), value.try_get_untracked().unwrap_or_default())).collect()
    })
}
