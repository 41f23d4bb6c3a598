//! The workflow file, and what makes a workflow valid.

use protocol::{
    Result, bail, error,
    input::Modifiers,
    page::steps::AREA,
    text::clip,
    workflows::{Action, Clicking, Locator, Step, Values, Workflow},
};
use serde::Serialize;
use serde_json::Value;
use url::Url;

use crate::template::{self, ANY_TEXT, SECRET};

const FIRST_FORMAT: &str = "tabwright-workflow/1";
const FORMAT: &str = "tabwright-workflow/2";
const STEP_FIELDS: &str =
    "action target expect url value key accept message button double holding to number column list what";
pub const MAX_BYTES: usize = 1_000_000;
pub const MAX_STEPS: usize = 500;
const MAX_PARAMETERS: usize = 200;

pub fn export(workflow: &Workflow) -> String {
    #[derive(Serialize)]
    struct File<'a> {
        format: &'static str,
        #[serde(flatten)]
        workflow: &'a Workflow,
    }
    let format = if workflow.steps.iter().all(is_in_first_format) { FIRST_FORMAT } else { FORMAT };
    serde_json::to_string_pretty(&File { format, workflow }).expect("workflows are plain data") + "\n"
}

/// Whether the first release would replay the step as it is meant.
fn is_in_first_format(step: &Step) -> bool {
    let has_old_action = match &step.action {
        Action::Click(clicking) => *clicking == Clicking::default(),
        Action::Navigate { .. }
        | Action::Hover
        | Action::Fill { .. }
        | Action::Press { .. }
        | Action::Dialog { .. } => true,
        _ => false,
    };
    let is_old = |target: &Locator| {
        let has_any_text = [&target.within, &target.heading, &target.after]
            .into_iter()
            .flatten()
            .chain(&target.near)
            .any(|text| text.contains(ANY_TEXT));
        target.shows.is_none() && target.row.is_none() && target.hover.is_none() && target.role != AREA && !has_any_text
    };
    has_old_action && step.target.iter().all(is_old)
}

pub fn import(text: &str) -> Result<Workflow> {
    let faulty = |fault| error!(InvalidArgument, "The workflow file is faulty: {fault}. Mend it, or export it again.");
    let file: Value = serde_json::from_str(text).map_err(faulty)?;
    match file["format"].as_str() {
        Some(FIRST_FORMAT | FORMAT) => {}
        Some(other) if other.starts_with("tabwright-workflow/") => {
            bail!(Unsupported, "A newer Tabwright wrote this workflow ({}). Update the extension.", clip(other, 40))
        }
        _ => bail!(InvalidArgument, "This is no Tabwright workflow: its \"format\" must be \"{FORMAT}\"."),
    }
    // A misspelt "expect" would silently drop a check.
    let keys = file["steps"].as_array().into_iter().flatten().filter_map(Value::as_object).flat_map(|step| step.keys());
    let is_known = |key: &&String| STEP_FIELDS.split(' ').any(|field| field == *key);
    if let Some(key) = keys.into_iter().find(|key| !is_known(key)) {
        bail!(InvalidArgument, "A step has the unknown field \"{}\". Correct or remove it.", clip(key, 40));
    }
    let workflow = serde_json::from_str(text).map_err(faulty)?;
    validate(&workflow)?;
    Ok(workflow)
}

pub fn check_name(name: &str) -> Result<()> {
    if !(1..=80).contains(&name.trim().chars().count()) {
        bail!(InvalidArgument, "A workflow needs a name of up to 80 characters.");
    }
    Ok(())
}

pub fn validate(workflow: &Workflow) -> Result<()> {
    check_name(&workflow.name)?;
    if !(1..=MAX_STEPS).contains(&workflow.steps.len()) || workflow.parameters.len() > MAX_PARAMETERS {
        bail!(LimitExceeded, "A workflow has 1 to {MAX_STEPS} steps, and at most {MAX_PARAMETERS} parameters.");
    }
    let mut names = Values::new();
    for name in workflow.parameters.iter().map(|parameter| &parameter.name) {
        if name.is_empty()
            || template::parameter_name(name) != *name
            || names.insert(name.clone(), "x".into()).is_some()
        {
            let name = clip(name, 40);
            bail!(
                InvalidArgument,
                "The parameter \"{name}\" needs a name of its own in lower case, such as first_name."
            );
        }
    }
    let start =
        Step { action: Action::Navigate { url: workflow.start_url.clone() }, target: None, expect: <_>::default() };
    check_step(start, &names).map_err(|fault| error!(InvalidArgument, "The start URL {fault}."))?;
    for (index, step) in workflow.steps.iter().enumerate() {
        check_step(step.clone(), &names).map_err(|fault| error!(InvalidArgument, "Step {} {fault}.", index + 1))?;
    }
    Ok(())
}

fn check_step(mut step: Step, names: &Values) -> Result<(), String> {
    match (&step.action, &step.target) {
        (Action::Navigate { url }, _) => {
            let host = |value: &str| {
                let url = Url::parse(&template::replace(url, |_| Some(value.into()))).ok()?;
                matches!(url.scheme(), "http" | "https").then(|| url.origin())
            };
            if host("1").is_none() || host("1") != host("2") {
                return Err("must be an http(s) URL with no parameter in its host".into());
            }
        }
        (
            Action::Click(_)
            | Action::Hover
            | Action::Fill { .. }
            | Action::Drag { .. }
            | Action::Upload
            | Action::Read { .. },
            None,
        ) => return Err("needs a target".into()),
        (Action::Click(clicking), _) if Modifiers::parse(&clicking.holding).is_err() => {
            return Err("can hold only Control, Shift, Alt and Meta".into());
        }
        (Action::Tab { number: 0 }, _) => return Err("needs a tab number from 1".into()),
        (Action::Collect { list }, _) if list.columns.is_empty() => return Err("needs a column to collect".into()),
        (Action::Collect { list }, _) if !all_differ(list.columns.iter().map(|column| &column.name)) => {
            return Err("needs another name for each column".into());
        }
        (_, Some(target)) if target.role.is_empty() => return Err("needs a role for its target".into()),
        _ => {}
    }
    let mut unknown = None;
    for text in template::step_texts(&mut step) {
        template::replace(text, |name| {
            if !names.contains_key(name) && !name.is_empty() && template::parameter_name(name) == name.to_lowercase() {
                unknown = Some(clip(name, 40).into_owned());
            }
            None
        });
    }
    unknown.map_or(Ok(()), |name| Err(format!("uses {{{{{name}}}}}, which is not among the parameters")))
}

fn all_differ<'a>(mut names: impl Iterator<Item = &'a String>) -> bool {
    let mut seen = std::collections::HashSet::new();
    names.all(|name| seen.insert(name))
}

/// A value for every parameter: from `given`, or else its default.
pub fn complete(workflow: &Workflow, given: &Values) -> Result<Values> {
    let names = || workflow.parameters.iter().map(|parameter| parameter.name.as_str()).collect::<Vec<_>>().join(", ");
    for (name, value) in given {
        if !workflow.parameters.iter().any(|parameter| parameter.name == *name) {
            bail!(InvalidArgument, "The workflow has no parameter \"{}\". It takes: {}.", clip(name, 40), names());
        }
        if value.contains(ANY_TEXT) {
            bail!(InvalidArgument, "The value of {name} holds {ANY_TEXT}. Only a workflow's own steps may.");
        }
        if value.contains(SECRET) {
            bail!(InvalidArgument, "The value of {name} names a secret. Only a workflow's own steps may do that.");
        }
    }
    let value = |name: &String, default: Option<&String>| {
        let missing = || error!(InvalidArgument, "The parameter {name} has no default. Give it a value.");
        Ok((name.clone(), given.get(name).or(default).ok_or_else(missing)?.clone()))
    };
    workflow.parameters.iter().map(|parameter| value(&parameter.name, parameter.default.as_ref())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = r#"{"format": "tabwright-workflow/1", "name": "Greet", "start_url": "https://a.test/?q={{who}}",
        "parameters": [{"name": "who"}],
        "steps": [{"action": "fill", "value": "{{who}}", "target": {"role": "textbox", "name": "Name"}},
                  {"action": "press", "key": "Enter", "expect": {"text": "Hello"}}]}"#;

    #[test]
    fn an_export_imports_as_the_same_workflow() {
        let workflow = import(FILE).unwrap();
        assert_eq!(import(&export(&workflow)), Ok(workflow));
    }

    #[test]
    fn the_first_released_format_opens_whole() {
        let sample = include_str!("../../../tests/workflows/format-1.json");
        let written: Value = serde_json::from_str(&export(&import(sample).unwrap())).unwrap();
        assert_eq!(written, serde_json::from_str::<Value>(sample).unwrap());
    }

    #[test]
    fn the_second_format_opens_whole() {
        let sample = include_str!("../../../tests/workflows/format-2.json");
        let written: Value = serde_json::from_str(&export(&import(sample).unwrap())).unwrap();
        assert_eq!(written, serde_json::from_str::<Value>(sample).unwrap());
    }

    #[test]
    fn each_fault_is_named() {
        let cases = [
            ("workflow/1", "workflow/3", "newer"),
            ("\"format\"", "\"kind\"", "no Tabwright workflow"),
            ("\"expect\"", "\"expects\"", "expects"),
            ("\"role\"", "\"selector\"", "selector"),
            ("\"press\"", "\"run\"", "line 4"),
            ("\"{{who}}\"", "\"{{whom}}\"", "Step 1 uses {{whom}}"),
            ("a.test", "{{who}}.test", "host"),
            ("https:", "file:", "http(s)"),
            ("\"press\", \"key\": \"Enter\"", "\"click\"", "Step 2 needs a target"),
        ];
        for (right, wrong, named) in cases {
            let message = import(&FILE.replace(right, wrong)).unwrap_err().message;
            assert!(message.contains(named), "{message}");
        }
    }

    #[test]
    fn values_are_all_known_all_there_and_no_secrets() {
        let with = |name: &str, value: &str| complete(&import(FILE).unwrap(), &[(name.into(), value.into())].into());
        assert_eq!(with("who", "Ann").unwrap()["who"], "Ann");
        assert!(with("whom", "Ann").is_err() && with("who", "{{secret:pw}}").is_err());
        assert!(complete(&import(FILE).unwrap(), &Values::new()).is_err());
    }
}
