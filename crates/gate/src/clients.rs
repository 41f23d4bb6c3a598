//! The tools as the bridge's clients see them.

use protocol::calls::ToolSchema;
use serde_json::json;

use crate::{Audience, Declaration, Effect, registry::Registry};

/// The tools of a client that was started with `--allow-js` or `--tools all`, or neither.
pub fn offered(registry: &Registry, script: bool, all: bool) -> impl Iterator<Item = &Declaration> {
    let of = |audience| registry.all().iter().filter(move |tool| tool.spec.audience == audience);
    let own = of(Audience::Bridge).filter(move |tool| match tool.spec.name {
        "browser_route" => all,
        _ => script || tool.spec.effect != Effect::Script,
    });
    own.chain(of(Audience::Agent).filter(move |_| all))
}

/// Whether the tool works on a page that the client may pick with a `tab` argument. The tool itself never sees it.
pub fn works_on_a_tab(tool: &Declaration) -> bool {
    const TABLESS: &[&str] = &["browser_get_tabs", "browser_new_tab"];
    tool.spec.effect != Effect::Local
        && !TABLESS.contains(&tool.spec.name)
        && tool.schema().parameters["properties"].get("tab").is_none()
}

pub fn schema(tool: &Declaration) -> ToolSchema {
    let mut schema = tool.schema();
    if works_on_a_tab(tool) {
        schema.parameters["properties"]["tab"] = json!({"type": "integer"});
    }
    schema
}
