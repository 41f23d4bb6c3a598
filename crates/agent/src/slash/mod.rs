//! The list of slash commands, which the crates above this one fill. Only what a person sends from the panel comes here, and none of it reaches a model as a command.

pub mod arguments;

use std::rc::Rc;

pub use arguments::flag;
use futures::future::LocalBoxFuture;
use protocol::{
    Result, bail,
    chat::{Context, ListSlashCommands, SlashCommand},
    error,
};
use runtime::{Env, Router, ports::Tab};

use crate::{Chat, state};

#[derive(Clone, Copy)]
pub struct Slash {
    pub name: &'static str,
    /// What may follow the name.
    pub usage: &'static str,
    pub summary: &'static str,
    pub run: fn(Rc<Chat>, Input) -> LocalBoxFuture<'static, Result<()>>,
}

pub struct Input {
    /// What follows the name.
    pub text: String,
    pub context: Vec<Context>,
}

/// A [`Slash`] from an `async fn(Rc<Chat>, Input) -> Result<()>`.
#[macro_export]
macro_rules! slash_command {
    ($name:literal, $usage:literal, $summary:literal, $run:expr) => {
        $crate::slash::Slash {
            name: $name,
            usage: $usage,
            summary: $summary,
            run: |chat, input| Box::pin($run(chat, input)),
        }
    };
}

/// Adds commands, which are listed in the order in which they were added.
pub fn register(env: &Env, commands: &[Slash]) {
    state::worker(env).slash_commands.borrow_mut().extend(commands);
}

pub fn all(env: &Env) -> Vec<Slash> {
    state::worker(env).slash_commands.borrow().clone()
}

pub(crate) fn install(router: &mut Router) {
    let listed = |Slash { name, usage, summary, .. }| SlashCommand {
        name: name.into(),
        usage: usage.into(),
        summary: summary.into(),
    };
    router.on(async move |env, _: ListSlashCommands| Ok(all(&env).into_iter().map(listed).collect()));
}

pub fn usage(chat: &Chat, name: &str) -> Result<()> {
    let usage = all(&chat.env).into_iter().find(|command| command.name == name).map(|command| command.usage);
    bail!(InvalidArgument, "That is not how /{name} is used. Type: /{name} {}", usage.unwrap_or_default())
}

/// Markdown that shows `text` as it is. Such text often comes from a page.
pub fn verbatim(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

/// The tab whose panel shows the conversation.
pub async fn home_tab(chat: &Chat) -> Result<Tab> {
    let tab = chat.home().ok_or_else(|| error!(NotFound, "This conversation has no tab. Open one first."))?;
    chat.env.ports.tabs.get(tab).await
}

/// Shows `lines`, or says that there are none.
pub fn show(chat: &Chat, lines: impl IntoIterator<Item = String>, none: &str) {
    let text = lines.into_iter().collect::<Vec<_>>().join("\n");
    chat.inform(if text.is_empty() { none.into() } else { verbatim(&text) });
}
