//! Screenshots, videos and printing: at once, or around a run.

use std::rc::Rc;

use agent::{
    Chat,
    slash::{
        Input, Slash,
        arguments::{trailing, words},
        verbatim,
    },
    slash_command,
};
use protocol::{Result, bail, chat::Context, error, ids::TOP_FRAME, page::Print};
use tools::sight;

use super::conversation;

pub const COMMANDS: &[Slash] = &[
    slash_command!("screenshot", "[--full-page] [--save-as NAME]", "Save a picture of the tab", screenshot),
    slash_command!("record", "[--save-as NAME]", "Start or stop a video of the tab", record),
    slash_command!("print", "", "Print the page, or save it as a PDF", print),
];

#[derive(Default)]
struct Options {
    full_page: bool,
    name: Option<String>,
}

fn options(text: &str) -> Result<Options> {
    let (mut options, mut words) = (Options::default(), words(text).into_iter());
    while let Some(word) = words.next() {
        match word.to_lowercase().as_str() {
            "--full-page" => options.full_page = true,
            "--save-as" => {
                options.name =
                    Some(words.next().ok_or_else(|| error!(InvalidArgument, "Give a name after --save-as."))?)
            }
            "--full-screen" | "--transcribe" => {
                bail!(Unsupported, "A video shows the tab alone and has no sound, so there is no {word}. Leave it out.")
            }
            _ => {
                bail!(InvalidArgument, "A capture takes --full-page and --save-as NAME. Put a task before the command.")
            }
        }
    }
    Ok(options)
}

/// Sends a task. If it ends in `/screenshot` or `/record`, its run is captured.
pub async fn send(chat: &Rc<Chat>, text: &str, context: Vec<Context>) -> Result<()> {
    let filmed = trailing(text, "record");
    let Some((task, flags)) = filmed.or_else(|| trailing(text, "screenshot")).filter(|(task, _)| !task.is_empty())
    else {
        return chat.send(&conversation::as_asked(chat, text), context, true).await;
    };
    let (Options { full_page, name }, filmed) = (options(flags)?, filmed.is_some());
    let (chat, task) = (chat.clone(), conversation::as_asked(chat, task));
    let shot = async move |chat: &Chat, name: Option<&str>, when: &str| {
        let name = name.map(|name| format!("{}-{when}", name.trim_end_matches(".png")));
        sight::save_screenshot(&chat.env, agent::direct(&chat.env).key, &chat.session, full_page, name.as_deref()).await
    };
    let before = if filmed {
        sight::start_video(&chat.env, agent::direct(&chat.env).key, &chat.session).await
    } else {
        shot(&chat, name.as_deref(), "before").await
    };
    chat.inform(verbatim(&before?));
    let sent = chat.send(&task, context, true).await;
    chat.env.clone().spawn(async move {
        chat.finished().await.ok();
        let name = name.as_deref();
        let after = if filmed {
            sight::stop_video(&chat.env, &chat.session, name).await
        } else {
            shot(&chat, name, "after").await
        };
        chat.inform(verbatim(&after.unwrap_or_else(|fault| fault.to_string())));
        chat.flush().await.ok();
    });
    sent
}

async fn screenshot(chat: Rc<Chat>, input: Input) -> Result<()> {
    let Options { full_page, name } = options(&input.text)?;
    chat.inform(verbatim(
        &sight::save_screenshot(&chat.env, agent::direct(&chat.env).key, &chat.session, full_page, name.as_deref())
            .await?,
    ));
    Ok(())
}

async fn record(chat: Rc<Chat>, input: Input) -> Result<()> {
    let (env, session, Options { name, .. }) = (&chat.env, &chat.session, options(&input.text)?);
    chat.inform(verbatim(&match sight::is_filming(env, session) {
        true => sight::stop_video(env, session, name.as_deref()).await?,
        false => sight::start_video(env, agent::direct(env).key, session).await?,
    }));
    Ok(())
}

async fn print(chat: Rc<Chat>, _: Input) -> Result<()> {
    let tab = chat.home().ok_or_else(|| error!(NotFound, "This conversation has no tab. Open one first."))?;
    agent::direct(&chat.env).call_page(10_000, &chat.env.ports.pages.frame(tab, TOP_FRAME).await?, &Print {}).await
}
