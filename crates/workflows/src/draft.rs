//! A workflow that grows step by step, from a run or from the user's own doing.

use policy::urls::{host_of, origin_of};
use protocol::{
    Result, bail,
    page::{
        guard::secret_kind,
        steps::{Look, Sighting},
    },
    safety::{SecretInfo, SecretKind},
    text::{clip, prefix},
    workflows::{Action, Clicking, Expect, Locator, Parameter, Step, Values, Workflow},
};
use serde::{Deserialize, Serialize};
use tools::dev::redact;

use crate::{
    expect,
    file::MAX_STEPS,
    locator, parameters,
    template::{SECRET, generalise, mention, parameter_name, step_locators},
};

const SWITCHES: [&str; 3] = ["checkbox", "radio", "switch"];
/// A click on one of these picks a value, unless its name is as long as a row's.
const CHOICES: [&str; 2] = ["option", "menuitemradio"];
const MAX_CHOICE_CHARS: usize = 40;
/// A shorter `key=` or `code=` in an address names a ticket or a country.
const MIN_TOKEN_BYTES: usize = 16;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Draft {
    workflow: Workflow,
    /// A run did something that no step can stand for.
    flaw: Option<String>,
    /// What will not replay as it was done, with the place of its step.
    #[serde(default)]
    warnings: Vec<(usize, String)>,
    /// The last step counts only if the page has changed by the next.
    #[serde(default)]
    is_tentative: bool,
    /// How many of the last steps were clicks in a toolbar.
    #[serde(default)]
    toolbar_clicks: usize,
    /// The page before the last step, until that step's effect is known.
    #[serde(skip)]
    before: Option<Look>,
    /// The user's saved secrets, whose names stand in for what is typed in a secret field.
    #[serde(skip)]
    pub secrets: Vec<SecretInfo>,
}

impl Draft {
    /// Those that are sure to be kept.
    pub fn steps(&self) -> &[Step] {
        let all = &self.workflow.steps;
        &all[..all.len().saturating_sub(self.is_tentative.into())]
    }

    /// The last step, though it be tentative.
    pub fn last(&self) -> Option<&Step> {
        self.workflow.steps.last()
    }

    pub fn is_empty(&self) -> bool {
        self.last().is_none()
    }

    pub fn warnings(&self) -> Vec<String> {
        let kept = self.warnings.iter().filter(|(index, _)| *index < self.steps().len());
        kept.map(|(index, warning)| format!("Step {}: {warning}", index + 1)).collect()
    }

    pub fn is_blank(&self) -> bool {
        self.steps().is_empty() && self.flaw.is_none()
    }

    pub fn is_spoilt(&self) -> bool {
        self.flaw.is_some()
    }

    pub fn spoil(&mut self, what: &str) {
        self.flaw.get_or_insert_with(|| what.into());
    }

    pub fn awaits_effect(&self) -> bool {
        self.before.is_some()
    }

    pub fn skip_effect(&mut self) {
        self.before = None;
        self.is_tentative = false;
    }

    /// Takes `now` as the effect of the last step.
    pub fn observe(&mut self, now: &Look) {
        self.observe_before(now, None);
    }

    /// `next` is the name of the next step's target.
    pub fn observe_before(&mut self, now: &Look, next: Option<&String>) {
        let (typed, was_tentative) = (self.typed(), std::mem::take(&mut self.is_tentative));
        let (Some(before), Some(step)) = (self.before.take(), self.workflow.steps.last_mut()) else { return };
        if was_tentative && !expect::differ(&before, now) {
            return self.pop();
        }
        let role = step.target.as_ref().map_or("", |target| &target.role);
        let only_moves =
            role == "link" && before.url != now.url || ["textbox", "searchbox", "combobox"].contains(&role);
        let is_click = matches!(step.action, Action::Click(_));
        let revealed = |name: &String| !before.texts.contains(name) && !before.controls.contains(name);
        let leads_on = next.is_some_and(|name| is_click && only_moves || revealed(name));
        step.expect = expect::learn(&before, now, &typed, leads_on);
    }

    /// Adds a step that has no target. `tab_url` is where the tab was before it.
    pub fn add(&mut self, tab_url: &str, action: Action) {
        match action {
            Action::Navigate { url } if self.steps().is_empty() => {
                self.skip_effect();
                self.workflow.steps.clear();
                self.workflow.start_url = url;
            }
            // The effect of a click that opened a dialog comes after the answer, so `before` stands.
            Action::Dialog { accept, message } => {
                let message = message.map(|message| expect::pattern(&message, &self.typed()));
                self.push(tab_url, Action::Dialog { accept, message }, None);
            }
            action => {
                self.skip_effect();
                self.push(tab_url, action, None);
            }
        }
    }

    /// Adds a step for the user to do by hand in each replay.
    pub fn add_manual(&mut self, tab_url: &str, what: &str) {
        let action = Action::Manual { what: what.into() };
        if self.steps().last().is_none_or(|last| last.action != action) {
            self.add(tab_url, action);
            self.warn(format!("{what} cannot be recorded. A replay will wait there for you to do it."));
        }
    }

    /// Adds a step on the sighted element. Unless it has been observed, the step before is taken to be in its frame.
    pub fn add_on(&mut self, tab_url: &str, sighting: Sighting, mut action: Action) {
        self.observe_before(&sighting.look, Some(&sighting.name));
        let mut target = locate(&sighting, &self.typed());
        let is_plain_click = action == Action::Click(Clicking::default());
        match &mut action {
            // A click would undo a box that starts out the other way next time.
            _ if is_plain_click && SWITCHES.contains(&sighting.role.as_str()) && !sighting.value.is_empty() => {
                action = Action::Fill { value: (sighting.role == "radio" || sighting.value == "false").to_string() };
            }
            _ if is_plain_click && is_choice(&sighting, &target) => self.make_choice(&sighting, &mut target),
            Action::Fill { value } => {
                self.take_back_fill(&target, !sighting.value.is_empty());
                target = locate(&sighting, &self.typed());
                *value = self.stand_in(&sighting, std::mem::take(value));
            }
            Action::Press { key }
                if sighting.secret.is_some() && !["Enter", "Tab", "Escape"].contains(&key.as_str()) =>
            {
                return self.add_manual(tab_url, "a key pressed in a secret field");
            }
            _ => {}
        }
        let has_effect = matches!(action, Action::Click(_) | Action::ClickAway | Action::Press { .. } | Action::Upload);
        let toolbar_clicks = if is_plain_click && sighting.in_toolbar { self.toolbar_clicks + 1 } else { 0 };
        // A key that no control has the focus for goes to the page.
        self.push(tab_url, action, Some(target).filter(|target| !target.role.is_empty()));
        self.prove(&sighting);
        self.toolbar_clicks = toolbar_clicks;
        self.before = has_effect.then_some(sighting.look);
    }

    /// As [`Draft::add_on`], for a click that may have been meant for nothing.
    pub fn add_tentative(&mut self, tab_url: &str, sighting: Sighting, action: Action) {
        self.add_on(tab_url, sighting, action);
        self.is_tentative = true;
    }

    /// Adds a step that reads, or collects page after page by the sighted control.
    pub fn add_reading(&mut self, tab_url: &str, sighting: &Sighting, action: Action) {
        self.observe_before(&sighting.look, Some(&sighting.name));
        self.push(tab_url, action, Some(locate_briefly(sighting, &self.typed())));
        self.prove(sighting);
    }

    /// The last step, a click, turns out to have been the start of another gesture.
    pub fn amend_click(&mut self, amend: impl FnOnce(&Clicking, &Values) -> Action) {
        let typed = self.typed();
        if let Some(step) = self.workflow.steps.last_mut()
            && let Action::Click(clicking) = &step.action
        {
            step.action = amend(clicking, &typed);
            self.is_tentative = false;
        }
    }

    /// The last step, a click, began a drag to the sighted element.
    pub fn amend_to_drag(&mut self, to: &Sighting) {
        self.amend_click(|_, typed| Action::Drag { to: Box::new(locate(to, typed)) });
        self.prove(to);
    }

    /// An editor's toolbar has changed its formatting. The value then stands for the clicks that did so.
    pub fn restyle(&mut self, tab_url: &str, editor: Sighting, value: String) {
        if self.last_fill(&locate(&editor, &self.typed()), true).is_some() {
            self.skip_effect();
            self.add_on(tab_url, Sighting { value: value.clone(), ..editor }, Action::Fill { value });
        }
    }

    /// Takes the last step out, if it is one that `pick` has a use for.
    pub fn take_last<T>(&mut self, pick: impl FnOnce(&Step) -> Option<T>) -> Option<T> {
        let picked = pick(self.workflow.steps.last()?)?;
        self.skip_effect();
        self.pop();
        Some(picked)
    }

    pub fn finish(mut self, name: &str) -> Result<Workflow> {
        if let Some(what) = self.flaw {
            bail!(Unsupported, "The task included {what}, which a workflow cannot replay. Record it without that.");
        }
        if self.is_tentative {
            self.pop();
        }
        if self.workflow.steps.is_empty() {
            bail!(NotFound, "Nothing was done on a page, so there is nothing to save. Do the task first.");
        }
        let mut workflow = Workflow { name: name.trim().into(), ..self.workflow };
        make_relative(&mut workflow.steps, &workflow.start_url);
        let Workflow { start_url, parameters, steps, .. } = &mut workflow;
        let visited = steps.iter_mut().filter_map(|step| match &mut step.action {
            Action::Navigate { url } => Some(url),
            _ => None,
        });
        for url in visited.chain([start_url]) {
            *url = without_credentials(url, parameters);
        }
        Ok(workflow)
    }

    fn push(&mut self, tab_url: &str, mut action: Action, mut target: Option<Locator>) {
        if self.workflow.start_url.is_empty() {
            self.workflow.start_url = tab_url.into();
        }
        self.toolbar_clicks = 0;
        let is_full = self.workflow.steps.len() == MAX_STEPS;
        if is_full {
            self.pop();
            action = Action::Manual { what: "the rest of the task".into() };
            target = None;
        }
        self.workflow.steps.push(Step { action, target, expect: Expect::default() });
        if is_full {
            self.warn(format!("a workflow has at most {MAX_STEPS} steps, so nothing more is recorded."));
        }
    }

    fn pop(&mut self) {
        self.workflow.steps.pop();
        self.toolbar_clicks = self.toolbar_clicks.saturating_sub(1);
        self.warnings.retain(|(index, _)| *index < self.workflow.steps.len());
    }

    fn warn(&mut self, warning: String) {
        self.warnings.push((self.workflow.steps.len().saturating_sub(1), warning));
    }

    /// Warns if no description tells the element from its twins.
    fn prove(&mut self, sighting: &Sighting) {
        if !locator::is_unique(&locator::describe(sighting, &|_| false), sighting) {
            let name = clip(&sighting.name, 60);
            self.warn(format!(
                "nothing tells {} \"{name}\" from another like it. A replay will stop there, for you to point it out.",
                sighting.role
            ));
        }
    }

    fn typed(&self) -> Values {
        self.workflow.parameters.iter().filter_map(|it| Some((it.name.clone(), it.default.clone()?))).collect()
    }

    /// The place of the step that filled this very field, if no other has come since but toolbar clicks.
    fn last_fill(&self, field: &Locator, past_toolbar: bool) -> Option<usize> {
        let steps = &self.workflow.steps;
        let index = steps.len().checked_sub(1 + if past_toolbar { self.toolbar_clicks } else { 0 })?;
        let is_same =
            |own: &Locator| Locator { hover: None, ..own.clone() } == Locator { hover: None, ..field.clone() };
        let step = &steps[index];
        (matches!(step.action, Action::Fill { .. }) && step.target.as_ref().is_some_and(is_same)).then_some(index)
    }

    /// Drops the step that filled this field, which is now being corrected.
    fn take_back_fill(&mut self, field: &Locator, past_toolbar: bool) {
        let Some(index) = self.last_fill(field, past_toolbar) else { return };
        if let Action::Fill { value } = &self.workflow.steps[index].action {
            self.workflow.parameters.pop_if(|parameter| *value == mention(&parameter.name));
        }
        while self.workflow.steps.len() > index {
            self.pop();
        }
    }

    /// Makes a parameter of a clicked option, named after the control that opened its list.
    fn make_choice(&mut self, option: &Sighting, target: &mut Locator) {
        let earlier = self.workflow.steps.iter().rev().filter_map(|step| step.target.as_ref());
        let opener = earlier.into_iter().find(|target| !target.name.starts_with("{{"));
        let label = opener.map(|opener| parameter_name(prefix(opener.shows.as_ref().unwrap_or(&opener.name), 40)));
        let label = label.filter(|label| !label.is_empty()).unwrap_or("choice".into());
        target.name = parameters::add(&mut self.workflow.parameters, &label, Some(option.name.clone()));
        if option.twins.is_empty() {
            forget_neighbours(target);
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
            return format!("{SECRET}{}}}}}", self.secret_name(name, kind, &sighting.look.url));
        }
        parameters::add(&mut self.workflow.parameters, &label, Some(value))
    }

    /// The name of the site's one saved secret of this kind, or else one that no other site's secret has.
    fn secret_name(&self, label: String, kind: SecretKind, url: &str) -> String {
        let origin = origin_of(url);
        let own: Vec<_> = self.secrets.iter().filter(|secret| secret.origin == origin && secret.kind == kind).collect();
        match own[..] {
            [only] => only.name.clone(),
            _ if self.secrets.iter().any(|secret| secret.name == label && secret.origin != origin) => {
                format!("{label}.{}", host_of(url).unwrap_or_default())
            }
            _ => label,
        }
    }
}

fn is_choice(sighting: &Sighting, target: &Locator) -> bool {
    let is_short = (1..=MAX_CHOICE_CHARS).contains(&target.name.chars().count());
    // Many lists do not give their choices a role of their own.
    let is_listed = sighting.in_list && ["link", "menuitem"].contains(&target.role.as_str());
    (CHOICES.contains(&target.role.as_str()) || is_listed) && is_short && !target.name.contains("{{")
}

/// Those of a target that a value chooses are other results for that value.
fn forget_neighbours(target: &mut Locator) {
    target.near.clear();
    target.beside.clear();
    target.row = None;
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
        format!("{name}={}{}", parameters::add(parameters, &parameter_name(name), None), &piece[pair.len()..])
    };
    std::iter::once(place.to_owned()).chain(rest.split_inclusive(SEPARATORS).map(clean)).collect()
}

/// The description of a sighted element, with parameters for the `typed` values that it repeats.
pub fn locate(sighting: &Sighting, typed: &Values) -> Locator {
    let mut found = locator::describe(sighting, &|text| generalise(text, typed) != text);
    found.host = host_of(&sighting.look.url);
    let names_row = found.row.is_some();
    parameters::follow(&mut found, typed, names_row);
    if found.name != sighting.name && sighting.twins.is_empty() {
        forget_neighbours(&mut found);
    }
    if let Some(revealer) = &sighting.revealer {
        found.hover = Some(Box::new(Locator { host: found.host.clone(), ..locate(revealer, typed) }));
    }
    found
}

/// As [`locate`], without the texts around it.
pub fn locate_briefly(sighting: &Sighting, typed: &Values) -> Locator {
    let mut found = Locator { host: host_of(&sighting.look.url), ..locator::describe_briefly(sighting) };
    let is_label = found.role == protocol::page::steps::TEXT;
    parameters::follow(&mut found, typed, is_label);
    found
}

/// Leaves out what the start URL says, so that changing it moves the whole workflow.
pub fn make_relative(steps: &mut [Step], start_url: &str) {
    let (host, origin) = (host_of(start_url), origin_of(start_url));
    for step in steps {
        for locator in step_locators(step) {
            locator.host.take_if(|own| Some(&*own) == host.as_ref());
            if let Some(hover) = &mut locator.hover {
                hover.host.clone_from(&locator.host);
            }
        }
        for url in step.expect.url.iter_mut().filter(|url| url.starts_with(&format!("{origin}/"))) {
            url.drain(..origin.len());
        }
    }
}

fn has_card_number(value: &str) -> bool {
    ax::secret::mask_cards(value) != value
}

#[cfg(test)]
mod tests;
