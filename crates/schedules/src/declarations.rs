//! The tools by which a model schedules work.

use gate::{Cx, Declaration, Effect, Output, Spec, Tool, declare};
use protocol::{Result, Tier};
use runtime::notes::Family;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::requests;

pub fn tools() -> Vec<Declaration> {
    vec![declare::<ScheduleTask>(), declare::<ScheduleResume>()]
}

#[derive(Deserialize, JsonSchema)]
pub struct ScheduleTask {
    pub title: String,
    pub prompt: String,
    pub schedule: When,
    pub target: Where,
    pub mode: Option<TaskMode>,
}

#[derive(Deserialize, JsonSchema)]
pub struct When {
    #[serde(rename = "type")]
    pub kind: Repeat,
    /// ISO 8601
    pub run_at: Option<String>,
    pub after_seconds: Option<u32>,
    pub interval_minutes: Option<u32>,
    /// Recur at this local HH:MM
    pub time: Option<String>,
    /// 1=Mon
    #[serde(default)]
    pub weekdays: Vec<u32>,
    #[serde(default)]
    pub month_days: Vec<u32>,
}

#[derive(Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum Repeat {
    Once,
    Recurring,
}

#[derive(Deserialize, JsonSchema)]
pub struct Where {
    #[serde(rename = "type")]
    pub kind: TargetKind,
    pub url: Option<String>,
}

#[derive(Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum TargetKind {
    CurrentTab,
    Url,
}

#[derive(Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "snake_case")]
pub enum TaskMode {
    Ask,
    Act,
}

impl Tool for ScheduleTask {
    const SPEC: Spec = Spec::new("schedule_task", Effect::Write, "Run a self-contained prompt later or repeatedly.")
        .tier(Tier::Mid)
        .family(Family::Schedules);

    async fn run(self, cx: &Cx) -> Result<Output> {
        requests::schedule_task(cx, self).await
    }
}

#[derive(Deserialize, JsonSchema)]
pub struct ScheduleResume {
    pub reason: String,
    pub resume_instruction: String,
    pub after_seconds: Option<u32>,
    pub run_at: Option<String>,
}

impl Tool for ScheduleResume {
    const SPEC: Spec = Spec::new("schedule_resume", Effect::Write, "End this run and resume it in 30 s to 7 days.")
        .tier(Tier::Mid)
        .family(Family::Schedules);

    async fn run(self, cx: &Cx) -> Result<Output> {
        requests::schedule_resume(cx, self).await
    }
}
