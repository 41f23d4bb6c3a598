//! What the panel shows in the page.

use std::rc::Rc;

use agent::Chat;
use protocol::{Result, chat::RunStatus, panel::PointAt};
use runtime::{Env, Router};

pub fn install(router: &mut Router) {
    router.on(point_at);
}

async fn point_at(env: Rc<Env>, PointAt { conversation, target, scroll }: PointAt) -> Result<()> {
    let chat = Chat::get(&env, &conversation).await?;
    let Some(tab) = chat.session.tab.get() else { return Ok(()) };
    tools::dev::point_at(agent::direct(&env), tab, target, scroll && chat.status() != RunStatus::Running).await
}
