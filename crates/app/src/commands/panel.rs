//! What the panel shows in the page, and the files that it takes and gives.

use std::rc::Rc;

use agent::Chat;
use base64::prelude::*;
use protocol::{
    Result,
    chat::RunStatus,
    files::CheckFile,
    panel::{ModelSees, PointAt, ShowSpot},
    tables::WriteWorkbook,
};
use runtime::{Env, Router};

pub fn install(router: &mut Router) {
    router.on(point_at);
    router.on(async |env, ModelSees {}| Ok(agent::models::active(&env).await?.borrow().vision()));
    router.on(async |env, CheckFile { file }| tools::files::check(&env, &file).await);
    router.on(async |env, WriteWorkbook { sheets }| {
        Ok(BASE64_STANDARD.encode(env.ports.documents.get()?.write_workbook(&sheets).await?))
    });
    router.on(async |env, ShowSpot { spot }| {
        tools::dev::point_at(agent::direct(&env), spot.tab, spot.target, true).await
    });
}

async fn point_at(env: Rc<Env>, PointAt { conversation, target, scroll }: PointAt) -> Result<()> {
    let chat = Chat::get(&env, &conversation).await?;
    let Some(tab) = chat.session.tab.get() else { return Ok(()) };
    tools::dev::point_at(agent::direct(&env), tab, target, scroll && chat.status() != RunStatus::Running).await
}
