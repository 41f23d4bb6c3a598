//! `/workflow` and `/teach`.

use std::rc::Rc;

use agent::{
    Chat,
    slash::{
        Input, Slash,
        arguments::{flag, words},
        home_tab, show, usage, verbatim,
    },
    slash_command,
};
use gate::Call;
use protocol::{
    Mode, Result, bail,
    chat::{Context, Outcome},
    error,
    workflows::{RunWorkflow, SavedWorkflow, Values},
};
use serde_json::json;
use tools::files;

use crate::{row_file, store, teach, trail};

pub const COMMANDS: &[Slash] = &[
    slash_command!(
        "workflow",
        "[--save NAME | --run ID [NAME=VALUE…] [--dry] [--again] [--encoding=NAME] | --delete ID | --export ID | --import --file]",
        "Save the last run, or replay a saved one",
        workflow
    ),
    slash_command!("teach", "[--start NAME | --end | --cancel]", "Record yourself doing a task", record),
];

async fn workflow(chat: Rc<Chat>, input: Input) -> Result<()> {
    let (env, (flag, rest)) = (&chat.env, flag(&input.text));
    let named = rest.trim_matches('"');
    let file = input
        .context
        .into_iter()
        .find_map(|item| if let Context::File { base64, .. } = item { Some(base64) } else { None });
    match (flag.as_str(), rest.is_empty()) {
        ("" | "list", true) => {
            let line = |stored: store::Stored| format!("{}: {}", stored.saved.id, stored.saved.workflow.name);
            show(&chat, store::all(env).await?.into_iter().map(line), "There are no saved workflows.");
        }
        ("save", false) => announce(&chat, &trail::save(&chat, named).await?),
        ("run", false) => run(&chat, &input.text, rest, file).await?,
        ("delete", false) => {
            store::delete(env, named).await?;
            chat.inform("The workflow is deleted.");
        }
        ("export", false) => {
            let workflow = store::find(env, named).await?.saved.workflow;
            let (name, bytes) = (format!("{}.json", workflow.name), Rc::new(crate::export(&workflow).into_bytes()));
            let file = files::File { name, mime: "application/json".into(), bytes, ..files::File::default() };
            chat.inform(verbatim(&files::save_for_user(env, file).await?.line()));
        }
        ("import", _) => {
            let file = file.ok_or_else(|| error!(InvalidArgument, "Attach the workflow's file to this message."))?;
            announce(&chat, &crate::import(env, &file).await?);
        }
        _ => return usage(&chat, "workflow"),
    }
    Ok(())
}

/// Replays in this tab or, with an attached CSV file, as a batch.
async fn run(chat: &Rc<Chat>, command: &str, arguments: &str, csv_base64: Option<String>) -> Result<()> {
    if chat.session.mode.get() == Mode::Ask {
        bail!(ReadonlyRejected, "A workflow changes things, and Ask only reads. Switch to Act.");
    }
    let (options, words): (Vec<_>, Vec<_>) = words(arguments).into_iter().partition(|word| word.starts_with("--"));
    let (pairs, name): (Vec<_>, Vec<_>) = words.into_iter().partition(|word| word.contains('='));
    let values: Values =
        pairs.iter().filter_map(|pair| pair.split_once('=')).map(|(k, v)| (k.into(), v.into())).collect();
    let id = store::find(&chat.env, &name.join(" ")).await?.saved.id;
    let (mut batch, mut again) = (RunWorkflow { id, values, csv_base64, ..RunWorkflow::default() }, false);
    for option in &options {
        match option.strip_prefix("--encoding=") {
            Some(encoding) => batch.encoding = Some(encoding.into()),
            None if option == "--dry" => batch.dry = true,
            None if option == "--again" => again = true,
            None => return usage(chat, "workflow"),
        }
    }
    if batch.csv_base64.is_some() || batch.dry {
        let preview = row_file::preview(&chat.env, &batch).await?;
        if preview.ran_at.is_some() && !again && !batch.dry {
            bail!(InvalidArgument, "These rows have already been run. Add --again to run every one once more.");
        }
        let count = crate::start_batch(chat.env.clone(), batch).await?.rows.len();
        chat.inform(format!("Running {count} rows in a tab of their own. Workflows shows each result."));
        return Ok(());
    }
    let RunWorkflow { id, values, .. } = batch;
    let job = async move |chat: Rc<Chat>| {
        let output = chat.step(Call::new("shortcuts_execute", json!({"id": id, "values": values}))).await?;
        Ok((Outcome::Success, verbatim(&output.text)))
    };
    chat.start_job(&format!("/workflow {command}"), true, job).await
}

async fn record(chat: Rc<Chat>, input: Input) -> Result<()> {
    let (env, (flag, name)) = (&chat.env, flag(&input.text));
    match (flag.as_str(), name.is_empty()) {
        ("", true) => {
            let status = teach::status(env)
                .await
                .map(|it| format!("Recording {}: {} steps so far. {}", it.name, it.steps, it.warnings.join(" ")));
            show(&chat, status, "Nothing is being recorded. Start with `/teach --start NAME`.");
        }
        ("start", false) => {
            teach::start(env, home_tab(&chat).await?.id, name.trim_matches('"')).await?;
            chat.inform("Recording. Do the task in this tab, then type `/teach --end`. Passwords are not recorded.");
        }
        ("end" | "cancel", true) => match teach::end(env, flag == "cancel").await? {
            Some(saved) => announce(&chat, &saved),
            None => chat.inform("The recording was thrown away."),
        },
        _ => return usage(&chat, "teach"),
    }
    Ok(())
}

fn announce(chat: &Chat, SavedWorkflow { id, workflow, .. }: &SavedWorkflow) {
    let steps = workflow.steps.iter().enumerate().map(|(index, step)| format!("\n{}. {step}", index + 1));
    let listing = format!("{}, from {}{}", workflow.name, workflow.start_url, steps.collect::<String>());
    chat.inform(format!("Saved. Replay it with `/workflow --run {id}`.\n\n{}", verbatim(&listing)));
}
