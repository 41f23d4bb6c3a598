//! A workflow that grows step by step, from a run or from the user's own doing.

use policy::urls::{host_of, origin_of};
use protocol::{
    Result, bail,
    page::{
        guard::secret_kind,
        steps::{Look, Sighting},
    },
    safety::SecretKind,
    text::prefix,
    workflows::{Action, Expect, Locator, Parameter, Step, Values, Workflow},
};
use serde::{Deserialize, Serialize};
use tools::dev::redact;

use crate::{
    expect,
    file::MAX_STEPS,
    locator,
    template::{SECRET, generalise, locator_texts, parameter_name},
};

/// A text that repeats a typed value may choose among these. It never chooses a button: that would let a row of
/// data turn "Save" into "Delete".
const CHOSEN_BY_DATA: [&str; 2] = ["link", "option"];
const SWITCHES: [&str; 3] = ["checkbox", "radio", "switch"];
/// A shorter `key=` or `code=` in an address names a ticket or a country.
const MIN_TOKEN_BYTES: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Draft {
    workflow: Workflow,
    /// Something was done that no step can stand for.
    flaw: Option<String>,
    /// The page before the last step, until that step's effect is known.
    #[serde(skip)]
    before: Option<Look>,
}

impl Draft {
    pub fn steps(&self) -> &[Step] {
        &self.workflow.steps
    }

    pub fn is_blank(&self) -> bool {
        self.steps().is_empty() && self.flaw.is_none()
    }

    pub fn spoil(&mut self, what: &str) {
        self.flaw.get_or_insert_with(|| what.into());
    }

    pub fn awaits_effect(&self) -> bool {
        self.before.is_some()
    }

    pub fn skip_effect(&mut self) {
        self.before = None;
    }

    /// Takes `now` as the effect of the last step.
    pub fn observe(&mut self, now: &Look) {
        let typed = self.typed();
        if let (Some(before), Some(step)) = (self.before.take(), self.workflow.steps.last_mut()) {
            step.expect = expect::learn(&before, now, &typed);
        }
    }

    /// Adds a step that has no target. `tab_url` is where the tab was before it.
    pub fn add(&mut self, tab_url: &str, action: Action) {
        match action {
            Action::Navigate { url } if self.steps().is_empty() => self.workflow.start_url = url,
            // The effect of a click that opened a dialog comes after the answer, so `before` stands.
            Action::Dialog { accept, message } => {
                let message = message.map(|message| expect::pattern(&message, &self.typed()));
                let action = Action::Dialog { accept, message };
                self.push(tab_url, Step { action, target: None, expect: Expect::default() });
            }
            action => {
                self.before = None;
                self.push(tab_url, Step { action, target: None, expect: Expect::default() });
            }
        }
    }

    /// Adds a step on the sighted element. Unless it has been observed, the step before is taken to be in its frame.
    pub fn add_on(&mut self, tab_url: &str, sighting: Sighting, mut action: Action) {
        self.observe(&sighting.look);
        let mut target = locate(&sighting, &self.typed());
        match &mut action {
            // A click would undo a box that starts out the other way next time.
            Action::Click if SWITCHES.contains(&sighting.role.as_str()) && !sighting.value.is_empty() => {
                action = Action::Fill { value: (sighting.role == "radio" || sighting.value == "false").to_string() };
            }
            Action::Fill { value } => {
                self.take_back_fill(&target);
                target = locate(&sighting, &self.typed());
                *value = self.stand_in(&sighting, std::mem::take(value));
            }
            Action::Press { key }
                if sighting.secret.is_some() && !["Enter", "Tab", "Escape"].contains(&key.as_str()) =>
            {
                return self.spoil("keys pressed in a secret field");
            }
            _ => {}
        }
        // A key that no control has the focus for goes to the page.
        let target = Some(target).filter(|target| !target.role.is_empty());
        self.before = matches!(action, Action::Click | Action::Press { .. }).then_some(sighting.look);
        self.push(tab_url, Step { action, target, expect: Expect::default() });
    }

    pub fn finish(self, name: &str) -> Result<Workflow> {
        if let Some(what) = self.flaw {
            bail!(Unsupported, "The task included {what}, which a workflow cannot replay. Record it without that.");
        }
        if self.steps().is_empty() {
            bail!(NotFound, "Nothing was done on a page, so there is nothing to save. Do the task first.");
        }
        let mut workflow = Workflow { name: name.trim().into(), ..self.workflow };
        make_relative(&mut workflow.steps, &workflow.start_url);
        let Workflow { start_url, parameters, steps, .. } = &mut workflow;
        let visited = steps.iter_mut().filter_map(|step| match &mut step.action {
            Action::Navigate { url } => Some(url),
            _ => None,
        });
        visited.chain([start_url]).for_each(|url| *url = without_credentials(url, parameters));
        Ok(workflow)
    }

    fn push(&mut self, tab_url: &str, step: Step) {
        if self.workflow.start_url.is_empty() {
            self.workflow.start_url = tab_url.into();
        }
        if self.steps().len() == MAX_STEPS {
            return self.spoil("too many steps");
        }
        self.workflow.steps.push(step);
    }

    fn typed(&self) -> Values {
        self.workflow.parameters.iter().filter_map(|it| Some((it.name.clone(), it.default.clone()?))).collect()
    }

    /// Drops the last step if it filled this very field, which is now being corrected.
    fn take_back_fill(&mut self, field: &Locator) {
        let is_same =
            |step: &mut Step| matches!(step.action, Action::Fill { .. }) && step.target.as_ref() == Some(field);
        if let Some(Step { action: Action::Fill { value }, .. }) = self.workflow.steps.pop_if(is_same) {
            self.workflow.parameters.pop_if(|parameter| value == format!("{{{{{}}}}}", parameter.name));
        }
    }

    /// What is stored in place of `value`.
    fn stand_in(&mut self, sighting: &Sighting, value: String) -> String {
        let names_secret = value.strip_prefix(SECRET).is_some_and(|rest| rest.find("}}") == rest.len().checked_sub(2));
        if names_secret || SWITCHES.contains(&sighting.role.as_str()) {
            return value;
        }
        let label = parameter_name(prefix(&sighting.name, 40));
        if let Some(kind) = sighting.secret.or(has_card_number(&value).then_some(SecretKind::CardNumber)) {
            let name = if label.is_ascii() && !label.is_empty() { label } else { format!("{kind:?}").to_lowercase() };
            return format!("{SECRET}{name}}}}}");
        }
        add_parameter(&mut self.workflow.parameters, &label, Some(value))
    }
}

/// Adds a parameter that is named `label`, with a number if that is taken, and returns its `{{name}}`.
fn add_parameter(parameters: &mut Vec<Parameter>, label: &str, default: Option<String>) -> String {
    let label = if label.is_empty() { "value" } else { label };
    let numbered = (2..).map(|number| format!("{label}_{number}"));
    let is_free = |name: &String| !parameters.iter().any(|parameter| parameter.name == *name);
    let name = std::iter::once(label.into()).chain(numbered).find(is_free).unwrap_or_default();
    let stand_in = format!("{{{{{name}}}}}");
    parameters.push(Parameter { name, default });
    stand_in
}

/// `url` with a parameter that has no default for each token or password in its query and fragment.
fn without_credentials(url: &str, parameters: &mut Vec<Parameter>) -> String {
    const SEPARATORS: [char; 3] = ['?', '&', '#'];
    let (place, rest) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
    let clean = |piece: &str| {
        let pair = piece.trim_end_matches(SEPARATORS);
        let (name, value) = pair.split_once('=').unwrap_or((pair, ""));
        let query = format!("?{pair}");
        let is_token = value.len() >= MIN_TOKEN_BYTES && redact::text(&query) != query;
        if !is_token && (value.is_empty() || secret_kind("text", "", name).is_none()) {
            return piece.to_owned();
        }
        format!("{name}={}{}", add_parameter(parameters, &parameter_name(name), None), &piece[pair.len()..])
    };
    std::iter::once(place.to_owned()).chain(rest.split_inclusive(SEPARATORS).map(clean)).collect()
}

/// The description of a sighted element, with parameters for the `typed` values that it repeats.
pub fn locate(sighting: &Sighting, typed: &Values) -> Locator {
    let mut found = locator::describe(sighting, &|text| generalise(text, typed) != text);
    locator_texts(&mut found).for_each(|text| *text = generalise(text, typed));
    found.host = host_of(&sighting.look.url);
    if !CHOSEN_BY_DATA.contains(&found.role.as_str()) {
        found.name.clone_from(&sighting.name);
    } else if found.name != sighting.name && sighting.twins.is_empty() {
        // Its neighbours are other results for this value.
        (found.near, found.beside) = Default::default();
    }
    found
}

/// Leaves out what the start URL says, so that changing it moves the whole workflow.
pub fn make_relative(steps: &mut [Step], start_url: &str) {
    let (host, origin) = (host_of(start_url), origin_of(start_url));
    for step in steps {
        step.target.iter_mut().for_each(|target| drop(target.host.take_if(|own| Some(&*own) == host.as_ref())));
        for url in step.expect.url.iter_mut().filter(|url| url.starts_with(&format!("{origin}/"))) {
            url.drain(..origin.len());
        }
    }
}

fn has_card_number(value: &str) -> bool {
    ax::secret::mask_cards(value) != value
}

#[cfg(test)]
mod tests {
    use super::*;

    fn page(texts: &[&str]) -> Look {
        Look {
            url: "https://a.test/".into(),
            texts: texts.iter().map(|&text| text.into()).collect(),
            ..Look::default()
        }
    }

    fn sighting(role: &str, name: &str) -> Sighting {
        Sighting { role: role.into(), name: name.into(), look: page(&[]), ..Sighting::default() }
    }

    fn fill(draft: &mut Draft, field: Sighting, value: &str) {
        draft.add_on("https://a.test/", field, Action::Fill { value: value.into() });
    }

    #[test]
    fn typed_values_become_parameters_and_secrets_are_left_out() {
        let mut draft = Draft::default();
        fill(&mut draft, sighting("textbox", "First name *"), "Sav");
        fill(&mut draft, sighting("textbox", "First name *"), "Save");
        fill(&mut draft, Sighting { secret: Some(SecretKind::Password), ..sighting("textbox", "Password") }, "hunter2");
        fill(&mut draft, sighting("textbox", "Note"), "4242 4242 4242 4242");
        fill(&mut draft, sighting("checkbox", "Gift"), "true");
        draft.add_on("https://a.test/", sighting("button", "Save"), Action::Click);
        draft.observe(&page(&["Hello, Save"]));
        let workflow = draft.finish("w").unwrap();
        assert_eq!(workflow.parameters, [Parameter { name: "first_name".into(), default: Some("Save".into()) }]);
        let expected = [
            r#"fill textbox "First name *" with "{{first_name}}""#,
            r#"fill textbox "Password" with "{{secret:password}}""#,
            r#"fill textbox "Note" with "{{secret:note}}""#,
            r#"fill checkbox "Gift" with "true""#,
            r#"click button "Save""#,
        ];
        assert_eq!(workflow.steps.iter().map(Step::to_string).collect::<Vec<_>>(), expected);
        assert_eq!(workflow.steps[4].expect.text.as_deref(), Some("Hello, {{first_name}}"));
    }

    #[test]
    fn a_token_in_an_address_is_left_out() {
        let mut draft = Draft::default();
        let start = "https://a.test/in?key=OPS-7&session=0123456789abcdef&q=tea#access_token=abc";
        draft.add_on(start, sighting("button", "Go"), Action::Click);
        let workflow = draft.finish("w").unwrap();
        let kept = "https://a.test/in?key=OPS-7&session={{session}}&q=tea#access_token={{access_token}}";
        assert_eq!(workflow.start_url, kept);
        assert_eq!(workflow.parameters.iter().map(|it| it.default.is_none()).collect::<Vec<_>>(), [true, true]);
    }

    #[test]
    fn a_task_with_a_gap_is_not_saved() {
        let mut draft = Draft::default();
        assert!(draft.clone().finish("w").is_err());
        draft.add_on("https://a.test/", sighting("button", "Go"), Action::Click);
        draft.spoil("an upload");
        assert!(draft.finish("w").unwrap_err().message.contains("an upload"));
    }
}
