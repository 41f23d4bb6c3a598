//! Loading a skill.

use gate::{Cx, Declaration, Effect, Output, Spec, Tool, declare};
use protocol::{Result, Tier};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::skills;

pub fn tools() -> Vec<Declaration> {
    vec![declare::<LoadSkill>()]
}

#[derive(Deserialize, JsonSchema)]
struct LoadSkill {
    skill_id: String,
}

impl Tool for LoadSkill {
    const SPEC: Spec =
        Spec::new("load_skill", Effect::Local, "Load a listed skill that fits the user's task.").ask().tier(Tier::Mid);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let skill = skills::load(&cx.env, &cx.session, self.skill_id.trim()).await?;
        Ok(Output::text(format!("Loaded {} for this run.", skill.name)).about(&skill.name))
    }
}
