//! `/schedule` and `/watch`.

use std::rc::Rc;

use agent::{
    Chat,
    slash::{
        Input, Slash,
        arguments::{flag, trailing},
        home_tab, show, usage,
    },
    slash_command,
};
use protocol::{
    Mode, Result, bail,
    schedules::{Grants, Job, Rule, Schedule, Task},
    text::clip,
};
use runtime::ports::Tab;

use crate::{calendar, requests};

pub const COMMANDS: &[Slash] = &[
    slash_command!("schedule", "[WHEN TASK | --list]", "Run a task on this page later, or again and again", schedule),
    slash_command!("watch", "[--keep] [--secs 30..120] [CONDITION] [/beep]", "Be told when this page changes", watch),
];

/// The address for a job, which runs in an ordinary window and is stored.
async fn job_url(chat: &Chat) -> Result<String> {
    match home_tab(chat).await? {
        Tab { incognito: true, .. } => {
            bail!(Unsupported, "A private window's page cannot be scheduled. Use an ordinary one.")
        }
        tab => Ok(tab.url),
    }
}

async fn schedule(chat: Rc<Chat>, input: Input) -> Result<()> {
    let (env, mode) = (&chat.env, chat.session.mode.get());
    if input.text.is_empty() || flag(&input.text) == ("list".into(), "") {
        let line = |job: Job| {
            let next = job.next_run.map(|at| format!(", next at {}", calendar::show(at, &crate::zone(env))));
            let rule = calendar::describe(&job.schedule.rule, &crate::zone(env));
            format!("{}: {rule}; {:?}{}", job.schedule.title, job.state, next.unwrap_or_default())
        };
        show(&chat, crate::list(env).await?.into_iter().map(line), "Nothing is scheduled.");
        return Ok(());
    }
    let Some((rule, prompt)) = requests::short_form(&input.text, env.now()) else {
        if mode == Mode::Ask {
            bail!(
                InvalidArgument,
                "Start with a time such as \"in 10m\", \"every 2h\" or \"daily 09:00\". In Act, the model reads any wording."
            );
        }
        let task = format!("Do not do this now. Schedule it with schedule_task: {}", input.text);
        return chat.send(&task, input.context, true).await;
    };
    let task = Task::Prompt { prompt: prompt.into(), url: job_url(&chat).await?, mode };
    add(&chat, clip(prompt, 80).into(), task, rule).await
}

async fn watch(chat: Rc<Chat>, input: Input) -> Result<()> {
    let beep = trailing(&input.text, "beep");
    let (mut rest, mut keep, mut seconds) = (beep.map_or(input.text.as_str(), |(before, _)| before), false, 60);
    loop {
        let (flag, after) = flag(rest);
        let (number, after_number) = after.split_once(' ').unwrap_or((after, ""));
        match (flag.as_str(), number.parse()) {
            ("", _) => break,
            ("keep", _) => (keep, rest) = (true, after),
            ("secs", Ok(given @ 30..=120)) => (seconds, rest) = (given, after_number.trim()),
            _ => return usage(&chat, "watch"),
        }
    }
    let title = format!("Watch: {}", clip(if rest.is_empty() { "any change" } else { rest }, 70));
    let task =
        Task::Watch { url: job_url(&chat).await?, condition: rest.into(), keep, beep: beep.is_some(), element: None };
    add(&chat, title, task, Rule::Every { seconds, first: None }).await
}

async fn add(chat: &Chat, title: String, task: Task, rule: Rule) -> Result<()> {
    let job = crate::save(&chat.env, None, Schedule { title, task, rule, grants: Grants::default() }, None).await?;
    chat.inform(requests::announce(&chat.env, &job));
    Ok(())
}
