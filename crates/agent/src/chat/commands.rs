//! The commands of [`protocol::chat`].

use std::rc::Rc;

use protocol::{
    Result,
    chat::{
        ControlRun, Conversation, DeleteConversation, GetConversation, ListConversations, OpenConversation, SetMode,
    },
};
use runtime::{Env, Router};

use super::{Chat, registry};

pub fn install(router: &mut Router) {
    router.on(async |env, OpenConversation { tab, fresh }| Ok(Chat::of_tab(&env, tab, fresh).await?.snapshot()));
    router.on(get);

    router.on(async |env, SetMode { conversation, mode }| Chat::get(&env, &conversation).await?.set_mode(mode).await);
    router.on(async |env, ControlRun { conversation, control }| {
        Chat::get(&env, &conversation).await?.control(control).await
    });
    router.on(async |env, ListConversations { query }| registry::list(&env, &query).await);
    router.on(async |env, DeleteConversation { conversation }| Chat::delete(&env, &conversation).await);
}

async fn get(env: Rc<Env>, GetConversation { conversation, tab }: GetConversation) -> Result<Conversation> {
    let chat = Chat::get(&env, &conversation).await?;
    if let Some(tab) = tab {
        chat.seat(tab).await?;
    }
    Ok(chat.snapshot())
}
