//! Opt-in records of runs, step by step.

use std::rc::Rc;

use protocol::{
    Event, Result,
    chat::TaskResult,
    error,
    text::clip,
    traces::{DeleteTraces, GetTrace, ListTraces, SCHEMA, Trace, TraceEvent, TraceKind, TraceRun},
};
use runtime::{Env, Router, ports::Write, records::Record};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{Chat, chat::records::key};

const KEPT: usize = 50;
const MAX_TEXT_CHARS: usize = 40_000;

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct StoredRun(TraceRun);

impl Record for StoredRun {
    const TABLE: &'static str = "traces";
    const VERSION: u32 = 1;
}

#[derive(Serialize, Deserialize)]
#[serde(transparent)]
struct StoredEvent(TraceEvent);

impl Record for StoredEvent {
    const TABLE: &'static str = "trace_events";
    const VERSION: u32 = 1;
}

pub fn install(router: &mut Router) {
    router.on(async |env, ListTraces { conversation }| {
        let wanted = |run: &TraceRun| conversation.as_ref().is_none_or(|id| run.conversation == *id);
        Ok(newest_first(&env).await?.into_iter().filter(wanted).collect())
    });
    router.on(get);
    router.on(async |env, DeleteTraces { id }| {
        delete_where(&env, |run| id.as_ref().is_none_or(|id| run.id == *id)).await
    });
}

async fn get(env: Rc<Env>, GetTrace { id }: GetTrace) -> Result<Trace> {
    let missing = || error!(NotFound, "That trace no longer exists. Only the latest {KEPT} are kept.");
    let StoredRun(run) = env.disk().get(&id).await?.ok_or_else(missing)?;
    let events = env.disk().list::<StoredEvent>(&format!("{id}/")).await?;
    Ok(Trace { schema: SCHEMA.into(), run, events: events.into_iter().map(|(_, event)| event.0).collect() })
}

async fn newest_first(env: &Env) -> Result<Vec<TraceRun>> {
    let mut runs: Vec<_> = env.disk().list::<StoredRun>("").await?.into_iter().map(|(_, run)| run.0).collect();
    runs.sort_by_key(|run| std::cmp::Reverse(run.started));
    Ok(runs)
}

pub async fn delete_where(env: &Env, mut unwanted: impl FnMut(&TraceRun) -> bool) -> Result<()> {
    let runs = newest_first(env).await?.into_iter().filter(|run| unwanted(run));
    let writes: Vec<_> = runs
        .flat_map(|run| {
            [Write::delete::<StoredRun>(&run.id), Write::delete_all::<StoredEvent>(&format!("{}/", run.id))]
        })
        .collect();
    if !writes.is_empty() {
        env.disk().write(writes).await?;
        env.events.send(Event::changed("traces"));
    }
    Ok(())
}

impl Chat {
    /// Records something that began at `since`, if traces are on.
    pub(crate) async fn trace(&self, kind: TraceKind, since: u64, title: &str, text: &str, data: Value) {
        if self.is_private() || !self.env.settings().await.is_ok_and(|settings| settings.traces) {
            return;
        }
        let text = clip(&gate::scrub(&self.env, text).await, MAX_TEXT_CHARS).into();
        let data = scrubbed(&self.env, data).await;
        let Some(run) = self.trace_run() else { return };
        let (step, number) = self.run(|run| {
            run.trace_events += 1;
            (run.steps, run.trace_events)
        });
        let event = TraceEvent {
            step,
            time: since,
            duration_ms: self.env.now().saturating_sub(since),
            kind,
            title: title.into(),
            text,
            data,
        };
        self.write(Write::put(&key(&run.id, number), &StoredEvent(event)));
        self.put_trace(run).await;
    }

    /// The heading of the current run's trace.
    pub(crate) fn trace_run(&self) -> Option<TraceRun> {
        let head = self.head.borrow();
        head.run.as_ref().map(|run| TraceRun {
            id: run.id.clone(),
            conversation: self.id().into(),
            task: run.task.clone(),
            url: head.url.clone(),
            model: head.seen.model.clone(),
            mode: self.session.mode.get(),
            started: run.started,
            ended: None,
            outcome: None,
            usage: run.usage,
            answer: String::new(),
        })
    }

    pub(crate) async fn close_trace(&self, run: TraceRun, result: &TaskResult) -> Result<()> {
        let answer = result.error.as_ref().map_or_else(|| result.answer.clone(), ToString::to_string);
        self.put_trace(TraceRun { ended: Some(self.env.now()), outcome: Some(result.outcome), answer, ..run }).await;
        self.flush().await?;
        self.env.events.send(Event::changed("traces"));
        let mut newest = 0..KEPT;
        delete_where(&self.env, |_| newest.next().is_none()).await
    }

    async fn put_trace(&self, mut run: TraceRun) {
        for text in [&mut run.task, &mut run.url, &mut run.answer] {
            *text = gate::scrub(&self.env, text).await;
        }
        self.write(Write::put(&run.id.clone(), &StoredRun(run)));
    }
}

/// Each string by itself, since JSON's escaping would hide a secret from a search of the whole.
async fn scrubbed(env: &Env, mut data: Value) -> Value {
    let mut waiting = vec![&mut data];
    while let Some(value) = waiting.pop() {
        match value {
            Value::String(text) => *text = gate::scrub(env, text).await,
            Value::Array(items) => waiting.extend(items),
            Value::Object(fields) => waiting.extend(fields.values_mut()),
            _ => {}
        }
    }
    data
}
