//! What the user sends from the panel: a slash command, or else a task. The commands that belong to no feature are here.

pub mod capture;
pub mod conversation;
pub mod switches;
#[cfg(test)]
mod tests;

use std::rc::Rc;

use agent::{
    Chat,
    slash::{Input, all},
};
use protocol::{
    Result, bail,
    chat::{Context, SendMessage},
    text::clip,
};
use runtime::Env;

pub async fn send(
    env: Rc<Env>,
    SendMessage { conversation, text, mut context, replace_from }: SendMessage,
) -> Result<()> {
    let chat = Chat::get(&env, &conversation).await?;
    let typed = match replace_from {
        Some(seq) => chat.replace_from(seq, &text, &mut context).await?,
        None => true,
    };
    if typed { handle(&chat, &text, context).await } else { chat.send(&text, context, false).await }
}

/// Carries out a message that the user typed: a command, or else a task.
async fn handle(chat: &Rc<Chat>, text: &str, context: Vec<Context>) -> Result<()> {
    let command = match text.trim_start().strip_prefix('/') {
        Some(escaped) if escaped.starts_with('/') => return capture::send(chat, escaped, context).await,
        Some(command) => command,
        None => return capture::send(chat, text, context).await,
    };
    let (name, rest) = command.split_once(char::is_whitespace).unwrap_or((command, ""));
    let Some(command) = all(&chat.env).into_iter().find(|command| command.name.eq_ignore_ascii_case(name)) else {
        bail!(
            InvalidArgument,
            "There is no command /{}. /help lists them. To send a slash as text, type two.",
            clip(name, 40)
        );
    };
    (command.run)(chat.clone(), Input { text: rest.trim().into(), context }).await?;
    chat.flush().await
}
