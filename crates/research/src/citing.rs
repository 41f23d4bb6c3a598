//! Citations in a chat's answers.

use agent::{Chat, Extension};
use async_trait::async_trait;
use evidence::citations::INSTRUCTION;
use gate::captures;
use protocol::{
    Mode,
    evidence::{Citation, UNVERIFIED, Verdict},
};

pub struct Citing;

#[async_trait(?Send)]
impl Extension for Citing {
    async fn notes(&self, chat: &Chat, _url: &str) -> Vec<String> {
        let keeps = chat.env.settings().await.is_ok_and(|settings| settings.keep_evidence);
        (keeps && chat.session.mode.get() == Mode::Ask && !chat.has_small_model().await)
            .then(|| INSTRUCTION.to_owned())
            .into_iter()
            .collect()
    }

    async fn answer(&self, chat: &Chat, answer: String) -> String {
        let answer = cite_for_small_model(chat, answer).await;
        let checked = async {
            let citations = captures::check(&chat.env, &answer).await?;
            let known: Vec<&str> = citations.iter().filter_map(|c| Some(c.source.as_ref()?.id.as_str())).collect();
            if !known.is_empty() {
                captures::pin(&chat.env, chat.id(), &known).await?;
            }
            Ok::<_, protocol::Error>(citations)
        };
        // With no evidence to be had, every citation is unverified.
        let citations = checked.await.unwrap_or_else(|_| evidence::citations::check(&answer, &[]));
        mark_failures(answer, &citations)
    }
}

/// A small model cannot copy an id and a quote, so code finds the passages.
async fn cite_for_small_model(chat: &Chat, answer: String) -> String {
    const MAX_SOURCES: usize = 4;
    if chat.session.mode.get() != Mode::Ask || !chat.has_small_model().await {
        return answer;
    }
    let sources = captures::get_all(&chat.env, &chat.evidence_in_sight(MAX_SOURCES)).await.unwrap_or_default();
    evidence::attribution::cite(&answer, &chat.task(), &sources)
}

fn mark_failures(mut answer: String, citations: &[Citation]) -> String {
    for Citation { start, .. } in citations.iter().rev().filter(|citation| citation.verdict != Verdict::Verified) {
        if !answer[*start..].starts_with(UNVERIFIED) {
            answer.replace_range(*start..start + "[E:".len(), UNVERIFIED);
        }
    }
    answer
}
