//! Calls that outlast their client's patience, as one does that waits for the user. Such a call goes on in the browser,
//! its client is told what it waits for, and the client's next attempt takes it up in place of acting again.

use std::time::Duration;

use futures::{
    FutureExt,
    future::{BoxFuture, MaybeDone, maybe_done},
};
use gate::Effect;
use protocol::{
    Error, Event, Result,
    calls::Output,
    command, error,
    prompts::{Prompt, Question},
    text::clip,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tokio::time::Instant;

/// How long an on-demand bridge stays for a call that nobody takes up.
const KEEP: Duration = Duration::from_secs(24 * 60 * 60);
const RESUME: &str = "browser_resume";
const HOW: &str = "Use browser_resume (`tabwright resume`) for its result, or with `stop` to give it up.";

/// A [`ClientCall`](protocol::bridge::ClientCall), and how long its client waits.
#[derive(Serialize, Deserialize)]
pub struct PatientCall {
    pub tool: String,
    #[serde(default)]
    pub args: Value,
    pub patience_ms: Option<u64>,
}
command!(PatientCall => Output, "bridge.call", Bridge);

/// A call that has gone to a browser. Dropping it stops the call.
pub struct Sent {
    tool: String,
    args: Value,
    since: Instant,
    reply: MaybeDone<BoxFuture<'static, Result<Value>>>,
}

impl Sent {
    pub fn new(call: PatientCall, reply: impl Future<Output = Result<Value>> + Send + 'static) -> Self {
        Self { tool: call.tool, args: call.args, since: Instant::now(), reply: maybe_done(reply.boxed()) }
    }

    /// `None` if the deadline comes first.
    pub async fn reply_by(&mut self, deadline: Option<Instant>) -> Option<Result<Value>> {
        match deadline {
            Some(deadline) => tokio::time::timeout_at(deadline, &mut self.reply).await.ok()?,
            None => (&mut self.reply).await,
        }
        std::pin::Pin::new(&mut self.reply).take_output()
    }

    fn has_ended(&mut self) -> bool {
        (&mut self.reply).now_or_never().is_some()
    }

    /// Whether the call would wait its turn behind this one, and so act at some time that its caller did not choose.
    fn is_in_the_way_of(&self, call: &PatientCall) -> bool {
        let (held_tab, tab) = (&self.args["tab"], &call.args["tab"]);
        let on_a_tab = app::registry()
            .find(&call.tool)
            .is_some_and(|tool| tool.spec.effect != Effect::Local && !tool.spec.tabless);
        on_a_tab && (held_tab.is_null() || tab.is_null() || held_tab == tab)
    }
}

pub enum Next {
    Send,
    TakeUp(Sent),
    Answer(Result<Value>),
}

/// One session's held calls, oldest first, and the questions that it has open.
#[derive(Default)]
pub struct Held {
    calls: Vec<Sent>,
    prompts: Vec<Prompt>,
}

impl Held {
    pub fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.prompts.is_empty()
    }

    pub fn kept_until(&self) -> Option<Instant> {
        self.calls.last().map(|call| call.since + KEEP)
    }

    /// A browser that has gone does not say that its questions have closed.
    pub fn forget_prompts(&mut self) {
        self.prompts.clear();
    }

    pub fn hear(&mut self, event: &Event) {
        match event {
            Event::PromptOpened { prompt } => self.prompts.push(prompt.clone()),
            Event::PromptClosed { id } => self.prompts.retain(|prompt| prompt.id != *id),
            _ => {}
        }
    }

    pub fn next_for(&mut self, call: &PatientCall) -> Next {
        if call.tool == RESUME && !self.calls.is_empty() {
            let mut oldest = self.calls.remove(0);
            if call.args["stop"] != true || oldest.has_ended() {
                return Next::TakeUp(oldest);
            }
            let text = format!("Stopped {}. What it had done by then stands, so look at the page.", oldest.tool);
            return Next::Answer(Ok(json!(Output::text(text))));
        }
        if let Some(same) = self.calls.iter().position(|held| held.tool == call.tool && held.args == call.args) {
            return Next::TakeUp(self.calls.remove(same));
        }
        let Some(held) = self.calls.iter_mut().find(|held| held.is_in_the_way_of(call)) else { return Next::Send };
        let state = if held.has_ended() { "has ended, and its result is unread" } else { "has not ended" };
        Next::Answer(Err(error!(Pending, "This call was not made, because your {} {state}. {HOW}", held.tool)))
    }

    /// Keeps the call, and gives what its client is told.
    pub fn hold(&mut self, call: Sent) -> Error {
        let waits = match self.prompts.last() {
            Some(prompt) => format!("waits for the user to answer in the Tabwright panel: {}", about(&prompt.question)),
            None => "is still at work, or waits for the user in the Tabwright panel".into(),
        };
        let told = error!(Pending, "{} has not ended, and goes on. It {waits}. {HOW} Neither acts twice.", call.tool);
        self.calls.push(call);
        told
    }
}

fn about(question: &Question) -> String {
    match question {
        Question::Grant { site, .. } => format!("access to {site}"),
        Question::Flow { to, .. } => format!("sending data to {to}"),
        Question::Commit { site, card, .. } => format!("approval of {} on {site}", clip(&card.target, 120)),
        Question::Handover { site, .. } => format!("a sign-in or a challenge on {site}"),
        _ => "a question".into(),
    }
}

#[cfg(test)]
mod tests {
    use protocol::Code;
    use tokio::sync::oneshot;

    use super::*;

    fn call(tool: &str, args: Value) -> PatientCall {
        PatientCall { tool: tool.into(), args, patience_ms: None }
    }

    /// A click on tab 1 is held. The sender stands for the browser.
    fn holding() -> (Held, oneshot::Sender<Value>) {
        let (browser, reply) = oneshot::channel();
        let mut held = Held::default();
        let sent = Sent::new(call("browser_click", json!({"ref": "e1", "tab": 1})), async { Ok(reply.await.unwrap()) });
        assert_eq!(held.hold(sent).code, Code::Pending);
        (held, browser)
    }

    #[tokio::test]
    async fn the_same_call_or_a_resume_gets_the_result_once() {
        for again in [call("browser_click", json!({"tab": 1, "ref": "e1"})), call(RESUME, json!({}))] {
            let (mut held, browser) = holding();
            browser.send(json!("clicked")).unwrap();
            let Next::TakeUp(mut sent) = held.next_for(&again) else { panic!("it was not taken up") };
            assert_eq!(sent.reply_by(None).await, Some(Ok(json!("clicked"))));
            assert!(matches!(held.next_for(&again), Next::Send));
        }
    }

    #[test]
    fn other_calls_are_refused_on_its_tab_alone() {
        let (mut held, _browser) = holding();
        for args in [json!({"ref": "e2"}), json!({"ref": "e2", "tab": 1})] {
            assert!(matches!(held.next_for(&call("browser_click", args)), Next::Answer(Err(_))));
        }
        for free in [call("browser_click", json!({"ref": "e1", "tab": 2})), call("browser_get_tabs", json!({}))] {
            assert!(matches!(held.next_for(&free), Next::Send));
        }
    }

    #[test]
    fn stop_ends_a_call_but_hides_no_result() {
        let stop = call(RESUME, json!({"stop": true}));
        let (mut held, browser) = holding();
        assert!(matches!(held.next_for(&stop), Next::Answer(Ok(_))));
        assert!(browser.is_closed() && held.is_empty());

        let (mut held, browser) = holding();
        browser.send(json!("clicked")).unwrap();
        assert!(matches!(held.next_for(&stop), Next::TakeUp(_)));
    }
}
