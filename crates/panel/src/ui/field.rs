//! Labelled inputs. Each edits a signal, and may report a finished edit.

use std::sync::Arc;

use leptos::prelude::*;

use super::{Part, div, each, text, unique_id};

type Changed<T> = Arc<dyn Fn(T) + Send + Sync>;

enum Kind {
    /// With the `type` of the input.
    Line(&'static str),
    Lines(u32),
    /// Values and their labels.
    Choice(Vec<(String, String)>),
}

pub struct Field {
    label: String,
    value: RwSignal<String>,
    kind: Kind,
    hint: Option<String>,
    placeholder: Option<String>,
    required: bool,
    code: bool,
    suggestions: Option<Signal<Vec<String>>>,
    changed: Option<Changed<String>>,
}

pub fn field(label: String, value: RwSignal<String>) -> Field {
    let kind = Kind::Line("text");
    Field {
        label,
        value,
        kind,
        hint: None,
        placeholder: None,
        required: false,
        code: false,
        suggestions: None,
        changed: None,
    }
}

/// The state of a [`field`].
pub fn input(initial: impl Into<String>) -> RwSignal<String> {
    RwSignal::new(initial.into())
}

/// What a field holds, without the space around it.
pub fn trimmed(input: RwSignal<String>) -> String {
    input.try_get_untracked().unwrap_or_default().trim().into()
}

pub fn clear_field(input: RwSignal<String>) {
    input.try_set(String::new());
}

impl Field {
    /// An HTML input type, such as `password`.
    pub fn kind(self, kind: &'static str) -> Self {
        Self { kind: Kind::Line(kind), ..self }
    }

    pub fn lines(self, rows: u32) -> Self {
        Self { kind: Kind::Lines(rows), ..self }
    }

    pub fn choices(self, choices: Vec<(String, String)>) -> Self {
        Self { kind: Kind::Choice(choices), ..self }
    }

    pub fn hint(self, hint: String) -> Self {
        Self { hint: Some(hint), ..self }
    }

    pub fn placeholder(self, placeholder: impl Into<String>) -> Self {
        Self { placeholder: Some(placeholder.into()), ..self }
    }

    pub fn required(self) -> Self {
        Self { required: true, ..self }
    }

    pub fn code(self) -> Self {
        Self { code: true, ..self }
    }

    pub fn suggestions(self, suggestions: Signal<Vec<String>>) -> Self {
        Self { suggestions: Some(suggestions), ..self }
    }

    pub fn on_change(self, changed: impl Fn(String) + Send + Sync + 'static) -> Self {
        Self { changed: Some(Arc::new(changed)), ..self }
    }
}

impl Part for Field {
    fn view(self) -> AnyView {
        let Self { value, required, placeholder, changed, .. } = self;
        let id = unique_id();
        let hint_id = self.hint.is_some().then(|| format!("{id}-hint"));
        let list_id = self.suggestions.is_some().then(|| format!("{id}-list"));
        let label = view! { <label for=id.clone()>{self.label}</label> }.into_any();
        let hint = self.hint.map(|hint| view! { <p class="hint" id=hint_id.clone()>{hint}</p> }.into_any());
        let list = self.suggestions.map(|suggestions| {
            let options = move || each(suggestions.get(), |value| view! { <option value=value /> }.into_any());
            view! { <datalist id=list_id.clone()>{options}</datalist> }.into_any()
        });
        let current = move || value.try_get().unwrap_or_default();
        let edit = move |event| value.set(event_target_value(&event));
        let finish = move |event| {
            let text = event_target_value(&event);
            value.set(text.clone());
            changed.iter().for_each(|changed| changed(text.clone()));
        };
        let control = match self.kind {
            // A number input hides "0." from scripts, and drops a comma in some languages, so a number is typed as text.
            Kind::Line(kind) => view! {
                <input id=id type={if kind == "number" { "text" } else { kind }}
                    inputmode=(kind == "number").then_some("decimal") list=list_id autocomplete="off"
                    spellcheck="false" placeholder=placeholder required=required aria-describedby=hint_id
                    prop:value=current on:input=edit on:change=finish />
            }
            .into_any(),
            Kind::Lines(rows) => view! {
                <textarea id=id rows=rows spellcheck=(!self.code).to_string() placeholder=placeholder required=required
                    aria-describedby=hint_id prop:value=current on:input=edit on:change=finish />
            }
            .into_any(),
            Kind::Choice(choices) => {
                let options = each(choices, |(choice, label)| {
                    let own = choice.clone();
                    view! { <option value=choice prop:selected=move || current() == own>{label}</option> }.into_any()
                });
                view! { <select id=id aria-describedby=hint_id on:change=finish>{options}</select> }.into_any()
            }
        };
        div(if self.code { "field code" } else { "field" }, parts![label, control, list, hint])
    }
}

pub fn search_field(label: String, query: RwSignal<String>) -> AnyView {
    div("search", parts![super::icon("search"), field(label.clone(), query).kind("search").placeholder(label)])
}

/// A switch that shows `on`, and asks `changed` to change it: it never shows a state that was not stored.
pub fn switch(
    label: String,
    hint: Option<String>,
    on: impl Fn() -> bool + Send + Sync + 'static,
    changed: impl Fn(bool) + Send + Sync + 'static,
) -> AnyView {
    fn erased(label: String, hint: Option<String>, on: Signal<bool>, changed: Changed<bool>) -> AnyView {
        let words = parts![text("span", "switch-label", label), hint.map(|hint| text("span", "hint", hint))];
        view! {
            <button type="button" class="switch" role="switch" aria-checked=move || on.get().to_string()
                on:click=move |_| changed(!on.get_untracked())>
                <span class="switch-words">{words}</span>
                <span class="switch-track" />
            </button>
        }
        .into_any()
    }
    erased(label, hint, Signal::derive(on), Arc::new(changed))
}

/// A [`switch`] within a form.
pub fn check(label: String, hint: Option<String>, state: RwSignal<bool>) -> AnyView {
    switch(label, hint, move || state.get(), move |on| state.set(on))
}

/// The [`switch`] at the end of the row called `name`.
pub fn row_switch(name: &str, on: bool, flip: impl Fn() + Send + Sync + 'static) -> AnyView {
    div("bare", parts![switch(name.into(), None, move || on, move |_| flip())])
}
