//! One workflow: its steps, which the user can change, move and remove.

use std::{cell::RefCell, collections::HashMap};

use leptos::prelude::*;
use protocol::{
    Code, Error,
    workflows::{ExportWorkflow, ListWorkflows, SaveWorkflow, SavedWorkflow, SettleMend, Step, Workflow},
};

use super::{
    gone,
    workflow_step::{self, step_row},
};
use crate::{
    app, files, format,
    i18n::{t, tf},
    ui::*,
};

thread_local! {
    /// By id. Leaving the page does not lose what has not been saved.
    static UNSAVED: RefCell<HashMap<String, Workflow>> = RefCell::default();
}

pub fn view(id: String) -> AnyView {
    load(|| ListWorkflows {}, move |all| all.into_iter().find(|saved| saved.id == id).map_or_else(gone, editor))
}

fn editor(saved: SavedWorkflow) -> AnyView {
    let SavedWorkflow { id, workflow, mended } = saved;
    let mend = mended.map(|steps| mend_offer(&id, &workflow.steps, &steps));
    let draft = RwSignal::new(UNSAVED.with_borrow(|unsaved| unsaved.get(&id).cloned()).unwrap_or(workflow.clone()));
    let (name, start_url) = draft.with_untracked(|draft| (input(&draft.name), input(&draft.start_url)));
    let (id, stored) = (StoredValue::new(id), StoredValue::new(workflow));
    let edited =
        move || Workflow { name: name.get().trim().into(), start_url: start_url.get().trim().into(), ..draft.get() };
    let is_changed = Memo::new(move |_| edited() != stored.get_value());
    Effect::new(move || {
        let (edited, is_changed) = (edited(), is_changed.get());
        UNSAVED.with_borrow_mut(|unsaved| {
            if is_changed { unsaved.insert(id.get_value(), edited) } else { unsaved.remove(&id.get_value()) }
        });
    });
    let discard = move || {
        let stored = stored.get_value();
        name.set(stored.name.clone());
        start_url.set(stored.start_url.clone());
        draft.set(stored);
    };
    let unsaved = dynamic(move || {
        is_changed.get().then(|| parts![warning(t("workflows.unsaved")), button(t("common.discard"), discard)])
    });
    let rows = dynamic(move || {
        list(each(draft.get().steps.iter().enumerate(), |(place, step)| step_line(draft, place, step)))
    });
    let fields = parts![
        field(t("common.name"), name).required(),
        field(t("workflows.start_url"), start_url).required(),
        section(t("workflows.steps_title"), parts![rows]),
        unsaved,
    ];
    let export = button(t("common.export"), move || {
        let name = trimmed(name);
        app::run_then(ExportWorkflow { id: id.get_value() }, move |file| files::save(&name, "json", file.as_bytes()));
    });
    let as_text = button(t("workflows.edit_text"), move || edit_as_text(id.get_value(), untrack(edited)));
    let save = form(fields, t("common.save"), move || store(id.get_value(), untrack(edited)));
    stack(parts![mend, save, div("buttons", parts![export.icon("download"), as_text.icon("edit")])])
}

async fn store(id: String, workflow: Workflow) -> protocol::Result<()> {
    let unsaved = UNSAVED.with_borrow_mut(|unsaved| unsaved.remove(&id));
    if let Err(fault) = app::change(SaveWorkflow { id: Some(id.clone()), workflow }).await {
        UNSAVED.with_borrow_mut(|all| all.extend(unsaved.map(|unsaved| (id, unsaved))));
        return Err(fault);
    }
    app::toast(t("common.saved"));
    Ok(())
}

fn step_line(draft: RwSignal<Workflow>, place: usize, step: &Step) -> AnyView {
    let up = (place > 0)
        .then(|| icon_button("up", t("workflows.move_up"), move || draft.write().steps.swap(place - 1, place)));
    let remove = icon_button("close", t("workflows.remove_step"), move || drop(draft.write().steps.remove(place)));
    step_row(place, step).button(up).button(remove).opens(move || workflow_step::edit(draft, place)).view()
}

/// For what the form leaves out: parameters, targets and expected effects.
fn edit_as_text(id: String, workflow: Workflow) {
    open_dialog(t("workflows.edit_text"), move || {
        let (id, source) = (id.clone(), input(format::json(&workflow)));
        form(parts![field("JSON".into(), source).lines(16).code()], t("common.save"), move || {
            let (id, parsed) = (id.clone(), serde_json::from_str(&trimmed(source)));
            let unreadable = |cause: serde_json::Error| {
                Error::new(Code::InvalidArgument, tf("workflows.unreadable", &[("cause", &cause.to_string())]))
            };
            async move { store(id, parsed.map_err(unreadable)?).await.map(|()| close_dialog()) }
        })
    });
}

fn mend_offer(id: &str, old: &[Step], new: &[Step]) -> AnyView {
    let only_in = |these: &[Step], others: &[Step], tone: Tone, label: &str| {
        let differing = these.iter().enumerate().filter(|(_, step)| !others.contains(step));
        each(differing, |(place, step)| step_row(place, step).button(badge(tone, t(label))).view())
    };
    let changes =
        parts![only_in(old, new, Tone::Bad, "workflows.before"), only_in(new, old, Tone::Good, "workflows.after")];
    let settle = |label, accept| button(label, sends(SettleMend { id: id.into(), accept }));
    let buttons =
        actions(parts![settle(t("common.discard"), false), settle(t("workflows.accept_mend"), true).primary()]);
    section(t("workflows.mend_offered"), parts![hint(t("workflows.mend_about")), list(changes), buttons])
}
