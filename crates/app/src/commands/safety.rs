//! Permissions, secrets and the activity log.

use gate::{activity, permissions, secrets};
use protocol::safety::{
    AddPermission, ClearActivity, DeleteSecret, ListActivity, ListPermissions, ListSecrets, RevokePermission,
    SaveSecret,
};
use runtime::Router;

#[cfg(feature = "rule-switch")]
#[derive(serde::Serialize, serde::Deserialize)]
struct SwitchOff {
    rule: Option<policy::Rule>,
}
#[cfg(feature = "rule-switch")]
protocol::command!(SwitchOff => (), "test.switch_off", Panel);

pub fn install(router: &mut Router) {
    #[cfg(feature = "rule-switch")]
    router.on(async |_, SwitchOff { rule }| Ok(policy::Rule::switch_off(rule)));
    router.on(async |env, _: ListPermissions| permissions::list(&env).await);
    router.on(async |env, AddPermission { permission }| permissions::add(&env, permission).await);
    router.on(async |env, RevokePermission { permission }| permissions::revoke(&env, permission).await);
    router.on(async |env, _: ListSecrets| secrets::list(&env).await);
    router.on(async |env, SaveSecret { info, value, only_new }| secrets::save(&env, info, value, only_new).await);
    router.on(async |env, DeleteSecret { name, origin }| secrets::delete(&env, &name, origin.as_deref()).await);
    router.on(async |env, ListActivity { site }| activity::list(&env, site.as_deref()).await);
    router.on(async |env, ClearActivity { site }| activity::clear(&env, site.as_deref()).await);
}
