//! The commands of [`protocol::chat`].

use std::rc::Rc;

use protocol::{
    Result,
    chat::{
        ControlRun, Conversation, DeleteConversation, GetConversation, GetPictures, ListConversations, ListRuns,
        OpenConversation, SetMode,
    },
};
use runtime::{Env, Router};

use super::{Chat, registry, seats};

pub fn install(env: &Env, router: &mut Router) {
    gate::observer::add(env, seats::Follower);
    router.on(async |env, OpenConversation { tab, fresh, last }| {
        Ok(Chat::of_tab(&env, tab, fresh).await?.snapshot(None, last))
    });
    router.on(get);
    router.on(async |env, GetPictures { conversation, seq }| Chat::get(&env, &conversation).await?.pictures(seq).await);
    router.on(async |env, ListRuns {}| seats::underway(&env).await);
    router.on(async |env, SetMode { conversation, mode }| Chat::get(&env, &conversation).await?.set_mode(mode).await);
    router.on(async |env, ControlRun { conversation, control }| {
        Chat::get(&env, &conversation).await?.control(control).await
    });
    router.on(async |env, ListConversations { query, limit }| registry::list(&env, &query, limit).await);
    router.on(async |env, DeleteConversation { conversation }| Chat::delete(&env, &conversation).await);
}

async fn get(
    env: Rc<Env>,
    GetConversation { conversation, tab, before, last }: GetConversation,
) -> Result<Conversation> {
    let chat = Chat::get(&env, &conversation).await?;
    if let Some(tab) = tab {
        chat.seat(tab).await?;
    }
    Ok(chat.snapshot(before, last))
}
