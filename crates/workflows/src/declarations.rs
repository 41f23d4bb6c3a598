//! The tools by which a model lists and replays workflows.

use std::collections::BTreeMap;

use gate::{Cx, Declaration, Effect, Output, Spec, Tool, declare};
use protocol::{Result, Tier};
use runtime::notes::Family;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

pub fn tools() -> Vec<Declaration> {
    vec![declare::<ShortcutsList>(), declare::<ShortcutsExecute>()]
}

#[derive(Deserialize, JsonSchema)]
struct ShortcutsList {}

impl Tool for ShortcutsList {
    const SPEC: Spec = Spec::new("shortcuts_list", Effect::Read, "List the user's saved workflows.")
        .tier(Tier::Mid)
        .family(Family::Workflows);

    async fn run(self, cx: &Cx) -> Result<Output> {
        // Defaults are what the user once typed, so only the parameters' names are shown.
        let line = |stored: crate::store::Stored| {
            let workflow = stored.saved.workflow;
            let names: Vec<_> = workflow.parameters.into_iter().map(|parameter| parameter.name).collect();
            format!(
                "{}: {} ({} steps; parameters: [{}])",
                stored.saved.id,
                workflow.name,
                workflow.steps.len(),
                names.join(", ")
            )
        };
        let lines: Vec<_> = crate::store::all(&cx.env).await?.into_iter().map(line).collect();
        Ok(Output::text(if lines.is_empty() { "There are no saved workflows.".into() } else { lines.join("\n") }))
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ShortcutsExecute {
    #[serde(alias = "shortcutId", alias = "name")]
    pub id: String,
    /// By parameter
    #[serde(default)]
    pub values: BTreeMap<String, Value>,
}

impl Tool for ShortcutsExecute {
    const SPEC: Spec = Spec::new("shortcuts_execute", Effect::Write, "Replay a saved workflow in this tab.")
        .tier(Tier::Mid)
        .family(Family::Workflows);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let Self { id, values } = self;
        let text = |value: serde_json::Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let values = values.into_iter().map(|(name, value)| (name, text(value))).collect();
        cx.session.tab.set(cx.tab().ok());
        let seen = crate::run_once(&cx.env, &cx.session, &id, &values).await?;
        Ok(Output { navigated: true, ..Output::text(seen).about(id) })
    }
}
