//! Listing and calling the tools that a page offers through WebMCP. There are two fixed tools for that, so that a model's
//! own list, and with it the prompt cache, stays the same from page to page.

use gate::{Cx, Declaration, Effect, Output, Spec, Tool, declare};
use page::act;
use protocol::{
    Code, Result, Tier, bail,
    page::offered::{Called, ListOffered, Offered},
    text::clip,
};
use runtime::{notes::Family, ports::Frame};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

const MAX_TOOLS: usize = 50;
const DESCRIPTION_CHARS: usize = 500;
const SCHEMA_CHARS: usize = 3_000;
const ANSWER_CHARS: usize = 20_000;
const CALL_DEADLINE_MS: u64 = 30_000;
const IN_FIREFOX: &str = "Pages can offer no tools there yet.";

pub fn tools() -> Vec<Declaration> {
    vec![declare::<List<false>>(), declare::<Call<false>>()]
}

pub fn for_bridge() -> Vec<Declaration> {
    vec![declare::<List<true>>(), declare::<Call<true>>()]
}

const fn spec(for_bridge: bool, names: [&'static str; 2], effect: Effect, description: &'static str) -> Spec {
    match for_bridge {
        true => Spec::new(names[1], effect, description).bridge(),
        false => Spec::new(names[0], effect, description).tier(Tier::Full).family(Family::Forms),
    }
    .in_firefox(IN_FIREFOX)
}

#[derive(Deserialize, JsonSchema)]
struct List<const FOR_BRIDGE: bool> {}

impl<const FOR_BRIDGE: bool> Tool for List<FOR_BRIDGE> {
    const SPEC: Spec =
        spec(FOR_BRIDGE, ["list_page_tools", "browser_page_tools"], Effect::Read, "List the page's own WebMCP tools.");

    async fn run(self, cx: &Cx) -> Result<Output> {
        let tools = offered(cx, &cx.top_frame().await?).await?;
        let mut lines = vec![format!("The page offers {} tools, in its own words:", tools.len())];
        lines.extend(tools.iter().take(MAX_TOOLS).map(line));
        if tools.len() > MAX_TOOLS {
            lines.push(format!("Only the first {MAX_TOOLS} are shown."));
        }
        Ok(Output::text(if tools.is_empty() { "The page offers no tools.".into() } else { lines.join("\n") }))
    }
}

/// Quoted, so that nothing of the page's can pass for a line of ours.
fn line(tool: &Offered) -> String {
    let schema = serde_json::from_str::<Value>(&tool.schema).unwrap_or_default().to_string();
    let description = Value::from(clip(&tool.description, DESCRIPTION_CHARS));
    format!("{} {description} takes {}", Value::from(clip(&tool.name, 128)), clip(&schema, SCHEMA_CHARS))
}

async fn offered(cx: &Cx, frame: &Frame) -> Result<Vec<Offered>> {
    match cx.page(frame, &ListOffered {}).await? {
        Some(tools) => Ok(tools),
        None => bail!(Unsupported, "WebMCP is not on for this page in this browser. Use the page's controls."),
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Call<const FOR_BRIDGE: bool> {
    name: String,
    #[serde(default)]
    input: Map<String, Value>,
}

impl<const FOR_BRIDGE: bool> Tool for Call<FOR_BRIDGE> {
    const SPEC: Spec = spec(
        FOR_BRIDGE,
        ["call_page_tool", "browser_call_page_tool"],
        Effect::Write,
        "Call one of the page's own tools.",
    );

    async fn run(self, cx: &Cx) -> Result<Output> {
        let frame = cx.top_frame().await?;
        let subject = format!("the page's tool {}", Value::from(clip(&self.name, 128)));
        if offered(cx, &frame).await?.iter().all(|tool| tool.name != self.name) {
            bail!(NotFound, "There is no such thing as {subject}. List its tools.");
        }
        let clearance = cx.allow_page_tool(&frame, &self.name, &self.input).await?;
        let call = async {
            const LOOK: &str = "It may have had an effect, so look at the page before you repeat it.";
            Ok(match cx.call_page_tool(clearance, CALL_DEADLINE_MS).await {
                Ok(Called::Answered(answer)) => {
                    let answer = serde_json::from_str(&answer).unwrap_or(Value::String(answer)).to_string();
                    format!("Called {subject}. It answered: {}", clip(&answer, ANSWER_CHARS))
                }
                Ok(Called::Silent) => format!("Called {subject}. It gave no answer."),
                Ok(Called::Filled) => {
                    format!("Gave the input to the form of {subject}. It is NOT sent until its button is pressed.")
                }
                Ok(Called::Threw(why)) => {
                    bail!(OutcomeUnknown, "The call of {subject} failed: {:?}. {LOOK}", clip(&why, 300))
                }
                // The report tells of either.
                Err(fault) if matches!(fault.code, Code::PageGone | Code::DialogOpen) => {
                    format!("Called {subject}. Its answer has not come.")
                }
                Err(fault) if fault.code == Code::Timeout => {
                    bail!(OutcomeUnknown, "No answer has come from {subject}. {LOOK}")
                }
                Err(fault) => return Err(fault),
            })
        };
        Ok(act::observe(cx, &frame, call).await?.about(subject))
    }
}
