//! Making parameters, and having targets follow them.

use protocol::{
    Result, bail, error,
    text::clip,
    workflows::{Action, Locator, Parameter, Values, Workflow},
};

use crate::template::{ANY_TEXT, generalise, mention, parameter_name, step_locators};

/// A text that repeats a typed value may choose among these. It never chooses a button: that would let a row of
/// data turn "Save" into "Delete".
const CHOSEN_BY_DATA: [&str; 4] = ["link", "option", "treeitem", protocol::page::steps::AREA];

/// Adds a parameter that is named `label`, with a number if that is taken, and returns its `{{name}}`.
pub fn add(parameters: &mut Vec<Parameter>, label: &str, default: Option<String>) -> String {
    let label = if label.is_empty() { "value" } else { label };
    let numbered = (2..).map(|number| format!("{label}_{number}"));
    let is_free = |name: &String| !parameters.iter().any(|parameter| parameter.name == *name);
    let name = std::iter::once(label.into()).chain(numbered).find(is_free).unwrap_or_default();
    let stand_in = mention(&name);
    parameters.push(Parameter { name, default });
    stand_in
}

/// Puts parameters where the locator repeats their `values`. `names_row` says that a value within its name is that
/// of its row, as in `Edit "Kettle"`.
pub fn follow(locator: &mut Locator, values: &Values, names_row: bool) {
    let Locator { role, name, host: _, within, heading, near, beside, after, shows, row, hover } = locator;
    let general = generalise(name, values);
    let is_whole = general.starts_with("{{") && general.ends_with("}}");
    if CHOSEN_BY_DATA.contains(&role.as_str()) || names_row && !(is_whole && role == "button") {
        *name = general;
    }
    for text in [after, shows, row].into_iter().flatten().chain(near).chain(beside) {
        *text = generalise(text, values);
    }
    for title in [within, heading].into_iter().flatten() {
        let general = generalise(title, values);
        // The number beside a record's name is that record's.
        let word = |word| if is_number(word) { ANY_TEXT } else { word };
        if general != *title {
            *title = general.split(' ').map(word).collect::<Vec<_>>().join(" ");
        }
    }
    if let Some(hover) = hover {
        follow(hover, values, true);
    }
}

fn is_number(word: &str) -> bool {
    !word.contains("{{") && word.contains(|c: char| c.is_ascii_digit())
}

/// Makes `text`, by which the step at `index` knows its target, the parameter `label` from that step on.
pub fn make(mut workflow: Workflow, index: usize, text: &str, label: &str) -> Result<Workflow> {
    let (name, text) = (parameter_name(label), text.trim());
    if name.is_empty() || workflow.parameters.iter().any(|parameter| parameter.name == name) {
        bail!(InvalidArgument, "The parameter needs a name that no other has.");
    }
    let missing = || error!(InvalidArgument, "The workflow has no step {}.", index + 1);
    let recorded = workflow.steps.get(index).ok_or_else(missing)?.clone();
    let values = Values::from([(name.clone(), text.into())]);
    for (nth, step) in workflow.steps.iter_mut().enumerate().skip(index) {
        for locator in step_locators(step) {
            // A value of a letter or two is not looked for within other texts.
            if nth == index && locator.name == text && locator.role != "button" {
                locator.name = mention(&name);
            }
            follow(locator, &values, true);
            keep_only(locator, &mention(&name));
        }
        let message = if let Action::Dialog { message, .. } = &mut step.action { message.as_mut() } else { None };
        for expected in step.expect.text.iter_mut().chain(&mut step.expect.gone).chain(message) {
            *expected = generalise(expected, &values);
        }
        for path in step.expect.url.iter_mut().filter(|url| url.starts_with('/')) {
            *path = crate::expect::path_pattern(path, &values);
        }
    }
    let step = &workflow.steps[index];
    if (&step.target, &step.action) == (&recorded.target, &recorded.action) {
        bail!(
            InvalidArgument,
            "Step {} does not know its target by \"{}\". Give whole words of its name or its row. A button's whole name \
             cannot be a parameter.",
            index + 1,
            clip(text, 60)
        );
    }
    workflow.parameters.push(Parameter { name, default: Some(text.into()) });
    Ok(workflow)
}

/// The other texts of a row that a parameter chooses are the recorded row's, and no other has them.
fn keep_only(locator: &mut Locator, mention: &str) {
    let in_name = locator.name.contains(mention);
    let in_row = locator.near.iter().chain(&locator.beside).find(|text| text.contains(mention)).cloned();
    if in_name || in_row.is_some() {
        // A dialog's question names the record too, but is no row.
        let (question, row) =
            in_row.filter(|_| !in_name).into_iter().partition::<Vec<_>, _>(|text| text.ends_with('?'));
        (locator.near, locator.row) = (question, row.into_iter().next());
        locator.beside.clear();
        locator.after = None;
    }
    if let Some(hover) = &mut locator.hover {
        keep_only(hover, mention);
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn workflow() -> Workflow {
        let steps = json!([
            {"action": "click", "target": {"role": "button", "name": "Edit “Red kettle”", "near": ["Ann", "Draft"],
                "hover": {"role": "link", "name": "Red kettle", "near": ["Ann"]}}},
            {"action": "click", "target": {"role": "button", "name": "Delete", "heading": "Red kettle #7",
                "near": ["Ann", "Red kettle"]}, "expect": {"text": "Red kettle is gone", "url": "/bin/red-kettle"}},
        ]);
        Workflow { steps: serde_json::from_value(steps).unwrap(), ..Workflow::default() }
    }

    #[test]
    fn a_clicked_row_becomes_a_parameter_in_every_later_step() {
        let made = make(workflow(), 0, "Red kettle", "Product").unwrap();
        assert_eq!(made.parameters, [Parameter { name: "product".into(), default: Some("Red kettle".into()) }]);
        let steps = json!([
            {"action": "click", "target": {"role": "button", "name": "Edit “{{product}}”",
                "hover": {"role": "link", "name": "{{product}}"}}},
            {"action": "click", "target": {"role": "button", "name": "Delete", "heading": "{{product}} {{*}}",
                "row": "{{product}}"}, "expect": {"text": "{{product}} is gone", "url": "/bin/*"}},
        ]);
        assert_eq!(json!(made.steps), steps);
    }

    #[test]
    fn a_question_about_the_record_stays_near_its_button() {
        let mut asking = workflow();
        asking.steps[1].target.as_mut().unwrap().near = vec!["Delete Red kettle?".into()];
        let target = make(asking, 0, "Red kettle", "Product").unwrap().steps.remove(1).target.unwrap();
        assert_eq!((target.near, target.row), (vec!["Delete {{product}}?".into()], None));
    }

    #[test]
    fn data_cannot_choose_a_button() {
        for text in ["Delete", "Toaster"] {
            assert!(make(workflow(), 1, text, "what").unwrap_err().message.contains("does not know"));
        }
    }
}
