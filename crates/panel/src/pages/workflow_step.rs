//! One step of a workflow: its line in a list, and the dialog that changes it.

use leptos::prelude::*;
use protocol::{
    input::Button as MouseButton,
    workflows::{Action, Expect, MakeParameter, Step, Workflow},
};

use crate::{
    format,
    i18n::{t, tf},
    ui::*,
};

/// The verb, in the user's language, and the text that the step carries.
fn wording(action: &Action) -> (String, String) {
    match action {
        Action::Navigate { url } => (t("tool.navigate"), url.clone()),
        Action::Click(clicking) => {
            let verb = match (clicking.button, clicking.double) {
                (MouseButton::Right, _) => t("workflows.right_click"),
                (_, true) => t("workflows.double_click"),
                _ => t("tool.click"),
            };
            (verb, clicking.holding.clone())
        }
        Action::ClickAway => (t("workflows.click_away"), String::new()),
        Action::Drag { to } => (t("workflows.drag"), format!("→ {to}")),
        Action::Hover => (t("tool.hover"), String::new()),
        Action::Fill { value } => (t("tool.set_field"), value.clone()),
        Action::Press { key } => (t("tool.press_keys"), key.clone()),
        Action::Dialog { accept, message } => {
            let verb = if *accept { t("workflows.accept_dialog") } else { t("workflows.dismiss_dialog") };
            (verb, optional_text(message.as_ref()))
        }
        Action::Upload => (t("workflows.upload"), String::new()),
        Action::Tab { number } => (tf("workflows.tab", &[("number", &number.to_string())]), String::new()),
        Action::Read { column } => (t("workflows.read_value"), column.clone()),
        Action::Collect { list } => {
            let names: Vec<_> = list.columns.iter().map(|column| column.name.as_str()).collect();
            (t("workflows.collect_list"), format::joined(&names))
        }
        Action::Manual { what } => (t("workflows.manual"), what.clone()),
    }
}

pub fn step_row(place: usize, step: &Step) -> Row {
    let (verb, value) = wording(&step.action);
    let Expect { url, text, gone } = &step.expect;
    let appears = text.as_ref().or(url.as_ref()).map(|text| tf("workflows.then_shows", &[("text", text)]));
    let effect = appears.or_else(|| gone.as_ref().map(|text| tf("workflows.then_gone", &[("text", text)])));
    row(format!("{}. {verb} {}", place + 1, optional_text(step.target.as_ref())))
        .detail(value)
        .detail(optional_text(effect))
}

/// The texts of a step that the user can change, with their labels.
fn texts(step: &mut Step) -> Vec<(String, &mut String)> {
    match &mut step.action {
        Action::Navigate { url: text }
        | Action::Fill { value: text }
        | Action::Press { key: text }
        | Action::Manual { what: text } => {
            vec![(t("secrets.value"), text)]
        }
        Action::Read { column } => vec![(t("workflows.column"), column)],
        Action::Collect { list } => {
            let columns = list.columns.iter_mut();
            columns
                .map(|column| (tf("workflows.column_of", &[("example", &column.example)]), &mut column.name))
                .collect()
        }
        _ => Vec::new(),
    }
}

pub fn edit(draft: RwSignal<Workflow>, place: usize) {
    let step = draft.read_untracked().steps[place].clone();
    open_dialog(wording(&step.action).0, move || {
        let mut step = step.clone();
        let about = if matches!(step.action, Action::Collect { .. }) {
            t("workflows.columns_about")
        } else {
            t("workflows.value_about")
        };
        let inputs: Vec<_> = texts(&mut step).into_iter().map(|(label, text)| (label, input(text.as_str()))).collect();
        let expected = step.expect.text.as_ref().map(input);
        let fields = parts![
            each(&inputs, |(label, typed)| field(label.clone(), *typed).view()),
            (!inputs.is_empty()).then(|| hint(about)),
            expected.map(|typed| field(t("workflows.expected"), typed).hint(t("workflows.expected_about"))),
        ];
        let has_fields = !inputs.is_empty() || expected.is_some();
        let keep = move || {
            draft.try_update(|draft| {
                let step = &mut draft.steps[place];
                for ((_, text), (_, typed)) in texts(step).into_iter().zip(&inputs) {
                    *text = typed.get_untracked();
                }
                if let Action::Collect { list } = &mut step.action {
                    list.columns.retain(|column| !column.name.trim().is_empty());
                }
                step.expect.text = expected.map(trimmed).filter(|text| !text.is_empty());
            });
            close_dialog();
            async { Ok(()) }
        };
        parts![has_fields.then(|| form(fields, t("common.done"), keep)), choice(draft, place, &step)]
    });
}

/// The form that makes a parameter of what the step knows its target by.
fn choice(draft: RwSignal<Workflow>, place: usize, step: &Step) -> Option<AnyView> {
    let target = step.target.as_ref().filter(|_| !matches!(step.action, Action::Collect { .. }))?;
    let own = Some(&target.name).filter(|name| target.role != "button" && !name.is_empty());
    let likely = target.hover.as_ref().map(|hover| &hover.name).or(own).or(target.near.first());
    let (words, name) = (input(optional_text(likely)), input(""));
    let known: Vec<_> = std::iter::once(&target.name).chain(&target.near).map(String::as_str).collect();
    let fields = parts![
        hint(t("workflows.choice_about")),
        field(t("workflows.choice_text"), words).required().hint(format::joined(&known)),
        field(t("workflows.choice_name"), name).required(),
    ];
    let make = form(fields, t("workflows.make_parameter"), move || {
        let command =
            MakeParameter { workflow: draft.get_untracked(), step: place, text: trimmed(words), name: trimmed(name) };
        async move {
            draft.try_set(crate::client::call(command).await?);
            close_dialog();
            Ok(())
        }
    });
    Some(section(t("workflows.make_parameter"), parts![make]))
}
