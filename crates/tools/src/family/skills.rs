//! Bringing more tools into sight: a skill, or a family.

use gate::{Cx, Declaration, Effect, Output, Spec, Standard, Tool, declare, registry};
use protocol::{Result, Tier};
use runtime::notes::Family;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::skills;

pub fn tools() -> Vec<Declaration> {
    vec![declare::<LoadSkill>(), declare::<MoreTools>()]
}

#[derive(Deserialize, JsonSchema)]
struct LoadSkill {
    skill_id: String,
}

impl Tool for LoadSkill {
    const SPEC: Spec = Spec::new("load_skill", Effect::Local, "Load a listed skill that fits the user's task.")
        .ask()
        .tier(Tier::Mid)
        .main("", &[("skill_id", "skill_id")]);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let skill = skills::load(&cx.env, &cx.session, self.skill_id.trim()).await?;
        Ok(Output::text(format!("Loaded {} for this run.", skill.name)).about(&skill.name))
    }
}

#[derive(Deserialize, JsonSchema)]
struct MoreTools {
    family: Family,
}

impl Tool for MoreTools {
    const SPEC: Spec = Spec::new(
        "more_tools",
        Effect::Local,
        "Add a family of tools. files: upload, download, PDFs, attachments. web: search, fetch. pointer: hover. \
         forms: select text, verify, hand over a login or CAPTCHA. planning: plans, item lists.",
    )
    .tier(Tier::Standard)
    .main("", &[("family", "family")]);

    async fn run(self, cx: &Cx) -> Result<Output> {
        let families = &mut cx.session.notes.borrow_mut().families;
        if !families.contains(&self.family) {
            families.push(self.family);
        }
        let tools = registry::of(&cx.env).all().iter().filter(|tool| tool.spec.standard == Standard::In(self.family));
        let names: Vec<_> = tools.map(|tool| tool.spec.name).collect();
        Ok(Output::text(format!("You now have: {}.", names.join(", "))))
    }
}
