//! The user's lasting decisions, as stored.

use policy::Standing;
use protocol::{Result, safety::Permission};
use runtime::Env;

pub async fn list(env: &Env) -> Result<Vec<Permission>> {
    Ok(env.kept::<Standing>().await?.list())
}

pub async fn add(env: &Env, permission: Permission) -> Result<Vec<Permission>> {
    env.change_kept(|standing: &mut Standing| standing.add(permission)).await?;
    list(env).await
}

pub async fn revoke(env: &Env, permission: Permission) -> Result<Vec<Permission>> {
    let change = |standing: &mut Standing| {
        standing.revoke(permission);
        Ok(())
    };
    env.change_kept(change).await?;
    list(env).await
}

/// `/dangerously-skip-permissions`. It lifts grants and the cards that can be waived, and nothing else.
pub async fn set_skip_prompts(env: &Env, skip: bool) -> Result<()> {
    if skip { add(env, Permission::SkipPrompts).await } else { revoke(env, Permission::SkipPrompts).await }.map(drop)
}
