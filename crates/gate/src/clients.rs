//! The tools as the bridge's clients see them.

use protocol::{Tier, calls::ToolSchema};
use serde_json::json;

use crate::{Audience, Declaration, Effect, registry::Registry};

/// The tools of a client that was started with `--allow-js` or `--tools all`, or neither.
pub fn offered(registry: &Registry, script: bool, all: bool) -> impl Iterator<Item = &Declaration> {
    let of = |audience| registry.all().iter().filter(move |tool| tool.spec.audience == audience);
    let own = of(Audience::Bridge).filter(move |tool| script || tool.spec.effect != Effect::Script);
    let others =
        of(Audience::BridgeOnRequest).chain(of(Audience::Agent).filter(|tool| tool.spec.tier != Tier::Standard));
    own.chain(others.filter(move |_| all))
}

/// Whether the tool works on a page that the client may pick with a `tab` argument. The tool itself never sees it.
pub fn works_on_a_tab(tool: &Declaration) -> bool {
    tool.spec.effect != Effect::Local
        && !tool.spec.tabless
        && tool.schema().parameters["properties"].get("tab").is_none()
}

pub fn schema(tool: &Declaration) -> ToolSchema {
    let mut schema = tool.schema();
    if works_on_a_tab(tool) {
        schema.parameters["properties"]["tab"] = json!({"type": "integer"});
    }
    schema
}
