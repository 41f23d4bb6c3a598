//! Settings and prompts.

use protocol::{
    Result, bail, error,
    prompts::{AnswerPrompt, ListPrompts},
    settings::{GetBuild, GetSettings, Settings, UpdateSettings},
};
use runtime::Router;
use serde_json::Value;

pub fn install(router: &mut Router) {
    router.on(async |env, _: GetBuild| Ok(env.build));
    router.on(async |env, _: GetSettings| Ok((*env.settings().await?).clone()));
    router.on(async |env, update: UpdateSettings| {
        Ok((*env.update_settings(|settings| patch(settings, update.patch)).await?).clone())
    });
    router.on(async |env, _: ListPrompts| Ok(env.open_prompts()));
    router.on(async |env, AnswerPrompt { id, answer }| env.answer_prompt(&id, answer));
}

fn patch(settings: &mut Settings, patch: Value) -> Result<()> {
    let Value::Object(fields) = patch else { bail!(InvalidArgument, "A settings patch must be a JSON object.") };
    if fields.get("max_steps").is_some_and(|steps| steps == 0) {
        bail!(InvalidArgument, "The step limit must be at least 1. Nothing was changed.");
    }
    let mut merged = serde_json::to_value(&*settings).expect("settings are plain data");
    for (name, value) in fields {
        *merged.get_mut(&name).ok_or_else(|| error!(InvalidArgument, "There is no setting \"{name}\"."))? = value;
    }
    *settings = serde_json::from_value(merged)
        .map_err(|fault| error!(InvalidArgument, "That is not a valid setting: {fault}. Nothing was changed."))?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use protocol::{Code, wire::Caller};
    use runtime::testing::World;
    use serde_json::json;

    use super::*;

    fn send(world: &World, caller: Caller, name: &str, body: Value) -> Result<Value> {
        let mut router = Router::default();
        install(&mut router);
        world.run(router.run(&world.env, caller, name, body))
    }

    #[test]
    fn the_bridge_cannot_answer_prompts_or_change_settings() {
        for name in ["prompts.answer", "settings.update"] {
            assert_eq!(
                send(&World::default(), Caller::Bridge, name, json!({})).unwrap_err().code,
                Code::PermissionDenied
            );
        }
    }

    #[test]
    fn settings_outlast_the_worker_and_a_bad_patch() {
        let world = World::default();
        send(&world, Caller::Panel, "settings.update", json!({"patch": {"max_steps": 7}})).unwrap();
        for patch in [json!({"max_steps": "many"}), json!({"max_steps": 0}), json!({"unheard_of": 1})] {
            let refusal = send(&world, Caller::Panel, "settings.update", json!({"patch": patch})).unwrap_err();
            assert_eq!(refusal.code, Code::InvalidArgument);
        }
        assert_eq!(send(&world.restart_worker(), Caller::Panel, "settings.get", json!({})).unwrap()["max_steps"], 7);
    }
}
