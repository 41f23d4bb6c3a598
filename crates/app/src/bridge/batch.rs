//! `browser_batch`: several calls of a client in one.

use gate::{Audience, Cx, Effect, Outline, Output, Spec, Tool, registry};
use page::steps::{Stepped, Steps};
use protocol::{Code, Error, Result, TabId, bail, bridge::ClientCall, error, text::clip};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::clients;

const MAX_STEPS: usize = 50;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Batch {
    #[schemars(length(min = 1, max = MAX_STEPS))]
    steps: Vec<Step>,
    tab: Option<TabId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Step {
    tool: String,
    #[serde(default)]
    args: Map<String, Value>,
}

impl Tool for Batch {
    const SPEC: Spec = Spec::new(
        "browser_batch",
        Effect::Write,
        "Make several browser_ calls in order, across pages: name targets by description. Stops at a failure. \
         Shows the page once.",
    )
    .bridge()
    .not_in_batches();

    /// Each step passes the dispatcher with its own effect.
    fn effect(&self) -> Effect {
        Effect::Local
    }

    async fn run(self, cx: &Cx) -> Result<Output> {
        if !(1..=MAX_STEPS).contains(&self.steps.len()) {
            bail!(InvalidArgument, "A batch has from 1 to {MAX_STEPS} steps.");
        }
        let client = clients::asking(&cx.env, &cx.session.id)
            .ok_or_else(|| error!(Unsupported, "Only a client of the bridge can send a batch."))?;
        let checked = self.steps.into_iter().zip(1..).map(|(step, number)| check(cx, step, number));
        let (calls, outlines): (Vec<_>, Vec<_>) = checked.collect::<Result<_>>()?;
        if let Some(tab) = self.tab {
            cx.session.tab.set(Some(cx.env.ports.tabs.get(tab).await?.id));
        }

        let total = calls.len();
        let mut steps = Steps::default();
        let mut whole = Output::default();
        for (index, call) in calls.into_iter().enumerate() {
            gate::expect_calls(&cx.session, &outlines[index..]);
            let making = Box::pin(client.call(&cx.env, call));
            let Stepped { result, stop } = steps.run(&cx.env, &cx.session, &outlines[index..], making).await;
            let number = index + 1;
            let stopped = match (result, stop) {
                (Err(error), _) => Error::new(
                    error.code,
                    format!(
                        "Step {number} of {total} failed, and no later one ran.\n{}{number}. {}",
                        whole.text, error.message
                    ),
                ),
                (Ok(output), stop) => {
                    whole.text += &format!("{number}. {}\n", output.text);
                    whole.images.extend(output.images);
                    whole.sized |= output.sized;
                    let Some(because) = stop else { continue };
                    Error::new(
                        Code::NotApplied,
                        format!(
                            "Stopped after step {number} of {total}, because {because}.\n{}",
                            whole.text.trim_end()
                        ),
                    )
                }
            };
            gate::expect_calls(&cx.session, &[]);
            return Err(stopped);
        }
        whole.text.truncate(whole.text.trim_end().len());
        Ok(whole.about(format!("{total} steps")))
    }
}

/// Refuses a bad step before any has run. Script and uploads are switched on by the client's command line, which does
/// not look inside a batch.
fn check(cx: &Cx, Step { tool, args }: Step, number: usize) -> Result<(ClientCall, Outline)> {
    let name = if tool.starts_with("browser_") { tool } else { format!("browser_{tool}") };
    let declared = registry::of(&cx.env).find(&name).filter(|tool| tool.spec.audience == Audience::Bridge);
    let Some(declared) = declared else {
        bail!(InvalidArgument, "Step {number}: there is no tool \"{}\". Nothing was run.", clip(&name, 64));
    };
    if !declared.spec.batchable {
        bail!(InvalidArgument, "Step {number}: {name} cannot be in a batch. Call it by itself. Nothing was run.");
    }
    let args = Value::Object(args);
    let mut own = args.clone();
    if gate::clients::works_on_a_tab(declared) {
        clients::take_tab(&mut own)?;
    }
    let outline = declared
        .check(&own)
        .map_err(|error| Error::new(error.code, format!("Step {number}: {} Nothing was run.", error.message)))?;
    Ok((ClientCall { tool: name, args }, outline))
}
