//! Commands that turn something on or off.

use std::rc::Rc;

use agent::{
    Chat,
    slash::{Input, Slash, usage},
    slash_command,
};
use protocol::{Result, error, safety::Permission};

use super::capture;

pub const COMMANDS: &[Slash] = &[
    slash_command!("allow-api", "[off | TASK]", "Let this conversation send requests that change things", allow_api),
    slash_command!(
        "dangerously-skip-permissions",
        "[on | off]",
        "Stop asking for grants and cards, in every conversation",
        skip
    ),
    slash_command!("profile", "[on | off]", "Give the model your profile, for filling in forms", profile),
    slash_command!("vision", "[on | off]", "Let the model see screenshots", vision),
    slash_command!("foreground", "[TASK]", "Bring the run's tab to the front", foreground),
];

/// What `on`, `off` or nothing makes of a switch.
fn turned(text: &str, now: bool) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "" => Some(!now),
        "on" => Some(true),
        "off" => Some(false),
        _ => None,
    }
}

async fn allow_api(chat: Rc<Chat>, input: Input) -> Result<()> {
    let switch = turned(&input.text, false);
    gate::set_allow_api(&chat.env, &chat.session, switch != Some(false)).await?;
    chat.inform(match switch {
        Some(false) => "Requests that change things are off.",
        _ => "In Act and Dev, this conversation may send POST, PUT, PATCH and DELETE requests. `/allow-api off` ends that.",
    });
    if switch.is_none() { capture::send(&chat, &input.text, input.context).await } else { Ok(()) }
}

async fn skip(chat: Rc<Chat>, input: Input) -> Result<()> {
    let now = gate::permissions::list(&chat.env).await?.contains(&Permission::SkipPrompts);
    let Some(on) = turned(&input.text, now) else { return usage(&chat, "dangerously-skip-permissions") };
    gate::set_skip_prompts(&chat.env, on).await?;
    chat.inform(if on {
        "**Grants and cards are skipped in every conversation** until you give this command again. Ask still only \
         reads. Data still needs your yes to move between sites, secrets and URLs keep their rules, payments and \
         finance sites keep their cards, and schedules hold only their own grants."
    } else {
        "You are asked for grants and cards again."
    });
    Ok(())
}

async fn profile(chat: Rc<Chat>, input: Input) -> Result<()> {
    let Some(on) = turned(&input.text, chat.env.settings().await?.use_profile) else { return usage(&chat, "profile") };
    let change = |settings: &mut protocol::settings::Settings| {
        settings.use_profile = on;
        Ok(())
    };
    chat.env.update_settings(change).await?;
    chat.inform(if on {
        "The model is given your profile, which you can edit in Settings."
    } else {
        "The model is no longer given your profile. A conversation that has seen it keeps it until `/reset`."
    });
    Ok(())
}

async fn vision(chat: Rc<Chat>, input: Input) -> Result<()> {
    let now = agent::models::active(&chat.env).await?.borrow().vision();
    let Some(on) = turned(&input.text, now) else { return usage(&chat, "vision") };
    let change = |settings: &mut protocol::settings::Settings| {
        let active = settings.models.iter_mut().filter(|model| Some(&model.id) == settings.active_model.as_ref());
        active.for_each(|model| model.vision = Some(on));
        Ok(())
    };
    chat.env.update_settings(change).await?;
    chat.inform(if on { "The model is sent images." } else { "The model is sent no images." });
    Ok(())
}

async fn foreground(chat: Rc<Chat>, input: Input) -> Result<()> {
    let tab = if chat.is_busy() { chat.session.tab.get() } else { chat.home() };
    agent::direct(&chat.env)
        .activate_tab(tab.ok_or_else(|| error!(NotFound, "This conversation has no tab. Open one first."))?)
        .await?;
    if input.text.is_empty() { Ok(()) } else { capture::send(&chat, &input.text, input.context).await }
}
