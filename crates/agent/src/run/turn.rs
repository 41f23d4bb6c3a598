//! One exchange with the model.

use llm::{Finish, Kind, Message, Model, Reply, Tokens, text_calls};
use protocol::{Result, bail, chat::Outcome, traces::TraceKind};
use serde_json::json;

use super::{
    Ending, quick,
    retry::{self, Listener},
};
use crate::{
    Chat,
    context::{Prefix, message_tokens, request_tokens, small, tiny, tokens, untrusted},
    models::{self, Connection},
};

/// Each remedy makes the request smaller or plainer, so a few are always enough.
const MAX_REMEDIES: u32 = 6;
/// Enough for a long form. A model that sends more is running away.
const MAX_CALLS: usize = 50;
const BROKEN_CALL: &str =
    "Your tool call could not be read, so nothing was run. Send it again, whole, outside your reasoning.";

pub(super) enum Said {
    /// They are in the run's queue.
    Calls,
    Answer(Ending),
    /// Nothing usable. The model is told this, and asked again.
    Nothing(&'static str),
}

/// Drops the calls past the limit. The first of them stays, to tell the model so.
fn limit_calls(calls: &mut Vec<llm::Call>) {
    let extra = calls.len().saturating_sub(MAX_CALLS);
    calls.truncate(MAX_CALLS + 1);
    if let Some(call) = calls.get_mut(MAX_CALLS) {
        call.fault =
            Some(format!("A turn holds at most {MAX_CALLS} calls, so the last {extra} were not run. Send fewer."));
    }
}

impl Chat {
    pub(crate) async fn connection(&self) -> Result<Connection> {
        let own = self.driver.model.borrow().clone();
        match own {
            Some(connection) => Ok(connection),
            None => models::active(&self.env).await,
        }
    }

    pub(super) async fn ask(&self, connection: &Connection, prefix: &Prefix) -> Result<Said> {
        let (mut listener, mut remedies) = (Listener::streaming(self), 0);
        self.run(|run| run.steps += 1);
        loop {
            let model = connection.borrow().clone();
            self.fit(&model, prefix).await?;
            let lower = if prefix.is_quick() { quick::lower } else { std::convert::identity };
            let messages: Vec<_> = self.history().iter().map(|logged| lower(logged.message.clone())).collect();
            let nonce = self.head.borrow().nonce.clone();
            let mut plain = model.is_small().then(|| small::without_ids(&nonce, &messages, prefix.picks_from_list()));
            let (mut refs, mut choices) = (Vec::new(), None);
            if let Some(plain) = plain.as_mut().filter(|_| prefix.picks_from_list()) {
                tiny::remind(plain, &self.task());
                choices = Some(self.choices(&prefix.tools).await);
            } else if model.is_constrained() {
                refs = self.refs_in_sight().await;
            }
            let request = llm::Chat {
                refs: &refs,
                choices: choices.as_deref(),
                ..prefix.request(plain.as_ref().unwrap_or(&messages))
            };
            let (started, seq) = (self.env.now(), self.head.borrow().next_seq);
            self.trace_request(&model, &request).await;
            self.flush().await?;
            match retry::ask(&self.env, &model, &request, &mut listener).await {
                Ok(mut reply) => {
                    self.count(&model, &request, &reply);
                    self.gauge.update(|gauge| {
                        reply.tokens.map_or(gauge, |real| gauge.measured(request_tokens(&request), real.input))
                    });
                    self.warn_of_unknown_price().await?;
                    models::learn_once_loaded(&self.env, connection).await;
                    let pages: Vec<_> =
                        messages.iter().flat_map(|message| untrusted::contents(&nonce, message.text())).collect();
                    text_calls::recover(&mut reply, &prefix.tools, &pages);
                    if prefix.is_quick() {
                        quick::recover(&mut reply);
                    }
                    limit_calls(&mut reply.turn.calls);
                    let data = json!({"calls": reply.turn.calls, "thinking": reply.thinking, "finish": reply.finish, "tokens": reply.tokens});
                    self.trace(TraceKind::Response, started, model.name(), &reply.turn.text, data).await;
                    let entry = listener.settle(&reply);
                    return self.record(seq, entry, reply, &model);
                }
                Err(failure) if failure.kind == Kind::BrokenCall => {
                    self.count(&model, &request, &Reply::default());
                    return Ok(Said::Nothing(BROKEN_CALL));
                }
                Err(failure) if remedies < MAX_REMEDIES && self.remedy(failure.kind, connection, prefix, &request) => {
                    remedies += 1
                }
                Err(failure) => return Err(failure.into()),
            }
        }
    }

    /// Changes what made the server refuse. Returns whether there was anything to change.
    fn remedy(&self, kind: Kind, connection: &Connection, prefix: &Prefix, refused: &llm::Chat) -> bool {
        let mut model = connection.borrow_mut();
        match kind {
            Kind::Overflow { context: Some(context) } if context < model.context() => {
                model.config.context_tokens = Some(context)
            }
            Kind::Overflow { .. } => {
                self.gauge.update(|gauge| gauge.overflowed(prefix.tokens(), request_tokens(refused)))
            }
            Kind::StaleReasoning => {
                let mut history = self.history().clone();
                let mut changed = false;
                for logged in &mut history {
                    if let Message::Assistant(turn) = &mut logged.message {
                        changed |= !turn.replay.take().is_null();
                    }
                }
                self.rewrite_history(history);
                return changed;
            }
            _ if model.adapt(kind, refused) => {}
            _ => return false,
        }
        self.size_results(&model, prefix);
        true
    }

    /// Adds the turn to the context, and its calls to the journal.
    fn record(&self, seq: u32, entry: Option<u32>, Reply { turn, finish, .. }: Reply, model: &Model) -> Result<Said> {
        if finish == Finish::Refused {
            bail!(
                Provider,
                "{} declined to answer, or its provider's filter stopped it. Reword the task, or pick another model.",
                model.name()
            );
        }
        let (answer, calls) = (turn.text.clone(), turn.calls.clone());
        self.log(seq, Message::Assistant(turn));
        Ok(match finish {
            Finish::BrokenCall => Said::Nothing(BROKEN_CALL),
            _ if !calls.is_empty() => {
                self.run(|run| run.queue = calls.into());
                Said::Calls
            }
            Finish::Paused => Said::Nothing("Go on."),
            _ if answer.is_empty() => Said::Nothing("Your reply was empty. Call a tool, or answer the user."),
            Finish::CutOff => {
                self.inform("The answer was cut off at the model's output limit. Ask it to go on.");
                Said::Answer(Ending { outcome: Outcome::Partial, answer, entry })
            }
            _ => Said::Answer(Ending { outcome: Outcome::Success, answer, entry }),
        })
    }

    /// Adds a reply to the run's usage. Where the server gave no counts, guesses stand in, so that the cap holds.
    pub(crate) fn count(&self, model: &Model, request: &llm::Chat, reply: &Reply) {
        let used = reply.tokens.unwrap_or_else(|| Tokens {
            input: request_tokens(request) as u64,
            output: (message_tokens(&Message::Assistant(reply.turn.clone())) + tokens(&reply.thinking)) as u64,
            ..Tokens::default()
        });
        self.run(|run| {
            let usage = &mut run.usage;
            usage.model_calls += 1;
            usage.input_tokens += used.input;
            usage.cached_tokens += used.cached;
            usage.output_tokens += used.output;
            usage.cost = usage.cost.into_iter().chain(model.cost(&used)).reduce(|sum, cost| sum + cost);
        });
    }

    async fn warn_of_unknown_price(&self) -> Result<()> {
        if self.env.settings().await?.spending_cap.is_some()
            && self.run(|run| run.steps == 1 && run.usage.cost.is_none())
        {
            self.inform(
                "This model's price is not known, so the spending cap cannot apply. Enter its price in Settings.",
            );
        }
        Ok(())
    }

    async fn trace_request(&self, model: &Model, request: &llm::Chat<'_>) {
        let known = request
            .messages
            .iter()
            .rposition(|message| !matches!(message, Message::User { .. }))
            .map_or(0, |at| at + 1);
        let new: Vec<_> = request.messages[known..].iter().map(Message::text).collect();
        let mut data = json!({"messages": request.messages.len(), "estimated_tokens": request_tokens(request)});
        if self.run(|run| run.steps == 1) {
            data["system"] = request.system.into();
            data["tools"] = request.tools.iter().map(|tool| tool.name.as_str()).collect();
        }
        self.trace(TraceKind::Request, self.env.now(), model.name(), &new.join("\n\n"), data).await;
    }
}
