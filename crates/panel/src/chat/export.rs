//! A conversation as a Markdown file, with its sources as footnotes.

use display::{table::verdict, untrusted::inert};
use leptos::task::spawn_local;
use protocol::{
    Result, SessionId,
    chat::{Body, Conversation, GetConversation, Notice},
    evidence::CheckCitations,
};

use super::{state::PAGE, step::describe};
use crate::{
    app, client, files,
    i18n::{t, tf, variant},
};

pub fn save(conversation: SessionId) {
    spawn_local(async move { app::report(export(conversation).await) });
}

async fn export(id: SessionId) -> Result<()> {
    let Conversation { title, entries, .. } = whole(id).await?;
    let (mut parts, mut sources) = (vec![format!("# {title}")], Vec::new());
    for entry in entries {
        parts.push(match entry.body {
            Body::User { text, context } if context.is_empty() => format!("## {}\n\n{text}", t("chat.you")),
            Body::User { text, context } => {
                format!(
                    "## {}\n\n{text}\n\n*{}*",
                    t("chat.you"),
                    tf("chat.came_with", &[("names", &context.join(", "))])
                )
            }
            Body::Assistant { text, .. } if !text.is_empty() => {
                format!("## Tabwright\n\n{}", with_footnotes(text, &mut sources).await?)
            }
            Body::Step(step) => format!("- {} ({})", describe(&step), variant("step.status", step.status)),
            Body::Notice(Notice::Error { error }) => format!("> {}", error.message),
            Body::Notice(Notice::Info { text }) => text,
            Body::End { outcome, receipt, .. } => {
                format!("{}*{}*", super::receipt::as_markdown(&receipt), variant("outcome", outcome))
            }
            _ => continue,
        });
    }
    if !sources.is_empty() {
        parts.push(format!("## {}\n\n{}", t("table.sources"), sources.join("\n")));
    }
    files::save(&title, "md", inert(&(parts.join("\n\n") + "\n")).as_bytes());
    Ok(())
}

async fn whole(id: SessionId) -> Result<Conversation> {
    let page = |before| client::call(GetConversation { conversation: id.clone(), tab: None, before, last: Some(PAGE) });
    let mut whole = page(None).await?;
    while let Some(first) = whole.entries.first().filter(|_| whole.earlier > 0) {
        let mut earlier = page(Some(first.seq)).await?;
        earlier.entries.append(&mut whole.entries);
        whole = earlier;
    }
    Ok(whole)
}

/// Puts a number in place of each citation, and adds its line to `sources`.
async fn with_footnotes(text: String, sources: &mut Vec<String>) -> Result<String> {
    if !text.contains("[E:") {
        return Ok(text);
    }
    let (mut written, mut done) = (String::new(), 0);
    for citation in client::call(CheckCitations { text: text.clone() }).await? {
        let Some(before) = text.get(done..citation.start) else { continue };
        let mark = format!("[^{}]", sources.len() + 1);
        written += &format!("{before}{mark}");
        done = citation.end;
        let source = citation.source.map(|source| format!("{}, {} ", source.title, source.url)).unwrap_or_default();
        let quote = if citation.quote.is_empty() { String::new() } else { format!("“{}” ", citation.quote) };
        sources.push(format!("{mark}: {source}{quote}({})", verdict(&citation.verdict)).replace('\n', " "));
    }
    Ok(written + text.get(done..).unwrap_or_default())
}
