//! Sending a request again after a fault that may pass.

use llm::{Delta, Failure, Kind, Model, Reply};
use protocol::{
    chat::{Body, RunStatus},
    traces::TraceKind,
};
use runtime::Env;
use serde_json::json;

use crate::{Chat, models::client};

const MAX_RETRIES: u32 = 5;
/// A local server that is down is usually not started, and the user should hear so soon.
const MAX_RETRIES_LOCAL: u32 = 2;
const FIRST_WAIT_MS: u64 = 1000;
const MAX_WAIT_MS: u64 = 300_000;

pub async fn ask(
    env: &Env,
    model: &Model,
    request: &llm::Chat<'_>,
    listener: &mut Listener<'_>,
) -> Result<Reply, Failure> {
    let mut attempt = 0;
    loop {
        let started = env.now();
        let failure = match client::stream(env, model, request, |delta| listener.hear(delta)).await {
            Ok(reply) => return Ok(reply),
            Err(failure) => failure,
        };
        attempt += 1;
        let wait = wait_ms(env, model, failure.kind, attempt);
        listener.failed(started, &failure, attempt, wait).await;
        env.ports.clock.sleep(wait.ok_or(failure)?).await;
        listener.set_status(RunStatus::Running);
    }
}

/// None if another try is not worth making.
fn wait_ms(env: &Env, model: &Model, kind: Kind, attempt: u32) -> Option<u64> {
    let mut jitter = [0];
    env.ports.host.random(&mut jitter);
    let back_off = || (FIRST_WAIT_MS + u64::from(jitter[0])) << (attempt - 1);
    match kind {
        Kind::Transient { after_ms } if attempt <= MAX_RETRIES => {
            Some(after_ms.unwrap_or_else(back_off)).filter(|ms| *ms <= MAX_WAIT_MS)
        }
        Kind::Unreachable if attempt <= if model.is_local() { MAX_RETRIES_LOCAL } else { MAX_RETRIES } => {
            Some(back_off())
        }
        _ => None,
    }
}

/// Shows a conversation how a request is going.
pub struct Listener<'a> {
    chat: Option<&'a Chat>,
    streams: bool,
    /// The assistant entry, once there has been something to put in it.
    entry: Option<u32>,
}

impl<'a> Listener<'a> {
    pub fn streaming(chat: &'a Chat) -> Self {
        Self { chat: Some(chat), streams: true, entry: None }
    }

    /// Shows retries, but not the reply.
    pub fn quiet(chat: Option<&'a Chat>) -> Self {
        Self { chat, streams: false, entry: None }
    }

    fn hear(&mut self, delta: Delta) {
        if let Some(chat) = self.chat.filter(|_| self.streams) {
            let seq = *self
                .entry
                .get_or_insert_with(|| chat.post(Body::Assistant { text: String::new(), thinking: String::new() }));
            chat.stream(seq, delta);
        }
    }

    /// Puts the finished reply in the place of what was streamed, and returns its entry.
    pub fn settle(&mut self, reply: &Reply) -> Option<u32> {
        let chat = self.chat?;
        let body = Body::Assistant { text: reply.turn.text.clone(), thinking: reply.thinking.clone() };
        match self.entry.take() {
            Some(seq) => {
                chat.amend(seq, |streamed| *streamed = body);
                Some(seq)
            }
            None => (!reply.turn.text.is_empty()).then(|| chat.post(body)),
        }
    }

    async fn failed(&mut self, started: u64, failure: &Failure, attempt: u32, wait: Option<u64>) {
        let Some(chat) = self.chat else { return };
        chat.trace(
            TraceKind::Error,
            started,
            "model",
            &failure.message,
            json!({"attempt": attempt, "retry_in_ms": wait}),
        )
        .await;
        if let Some(wait) = wait {
            self.entry.inspect(|seq| {
                chat.amend(*seq, |body| *body = Body::Assistant { text: String::new(), thinking: String::new() })
            });
            self.set_status(RunStatus::Retrying {
                attempt,
                until: chat.env.now() + wait,
                reason: failure.message.clone(),
            });
        }
    }

    fn set_status(&self, status: RunStatus) {
        self.chat.iter().filter(|chat| chat.is_running()).for_each(|chat| chat.set_status(status.clone()));
    }
}

/// What was streamed before a Stop or a failure is kept.
impl Drop for Listener<'_> {
    fn drop(&mut self) {
        self.chat.zip(self.entry).inspect(|(chat, seq)| chat.amend(*seq, |_| {}));
    }
}
